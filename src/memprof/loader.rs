//! The formats that Matches reads, and how its pane is made of them.

use std::sync::Arc;

use rayon::prelude::*;

use super::read::raw::Raw;
use super::{MatchInputs, Matches, Options, Profile, read};
use crate::binary::elf::{self, Image};
use crate::loading::{Format, Loader, Part, Parts, ReadBuild, SourceFault};
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::modules(),
    Format::document("memprof-yaml", read::yaml::probe, |input, log| {
        read::yaml::read(input, log).map(Part::new)
    }),
    Format::document(
        "memprof-raw-listing",
        read::raw_listing::probe,
        |input, log| read::raw_listing::read(input, log).map(Part::new),
    ),
    Format::document("memprof-indexed", read::indexed::probe, |input, log| {
        read::indexed::read(input, log).map(Part::new)
    }),
    Format::document("memprof-raw", read::raw::probe, |input, log| {
        read::raw::read(input, log).map(Part::new)
    }),
    Format::object(|object, _| Ok(Part::new(elf::Image::of(object)))).supplementary(),
];

pub fn loader(options: Options) -> Box<dyn Loader> {
    Box::new(MatchesLoader { options })
}

/// Symbolizes the raw profiles, and merges all profiles into one.
struct MatchesLoader {
    options: Options,
}

impl Loader for MatchesLoader {
    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let images = parts.take::<Image>();
        let mut profiles = parts.take::<Profile>();
        let raw_profiles = parts.take_sourced::<Raw>().into_par_iter();
        let symbolized: Vec<_> = raw_profiles
            .map(|raw| (raw.source, raw.value.symbolize(&images)))
            .collect();
        for (source, outcome) in symbolized {
            match outcome {
                Ok(profile) => profiles.push(profile),
                Err(fault) => build.faults.push(SourceFault { source, fault }),
            }
        }
        let inputs = MatchInputs::new(profiles, build.modules.clone(), &images);
        pane::<Matches>(Matches::new(Arc::new(inputs), self.options))
    }
}
