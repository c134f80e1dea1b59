//! The formats that Matches reads, and how its pane is made of them.

use std::sync::Arc;

use rayon::prelude::*;

use super::inputs::MatchInputs;
use super::matches::Matches;
use super::options::Options;
use super::profile::Profile;
use super::read::raw::RawProfile;
use super::read::symbolize::symbolize;
use super::read::{indexed, raw, raw_listing, yaml};
use crate::binary::object_file::Image;
use crate::llvm::ir::bitcode;
use crate::loading::{Format, Loader, Part, Parts, ReadBuild, SourceFault};
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::modules(),
    Format::bitcode(bitcode::probe),
    Format::document("memprof-yaml", yaml::probe, |input, log| {
        yaml::read(input, log).map(Part::new)
    }),
    Format::document("memprof-raw-listing", raw_listing::probe, |input, log| {
        raw_listing::read(input, log).map(Part::new)
    }),
    Format::document("memprof-indexed", indexed::probe, |input, log| {
        indexed::read(input, log).map(Part::new)
    }),
    Format::document("memprof-raw", raw::probe, |input, log| {
        raw::read(input, log).map(Part::new)
    }),
    Format::object(|object, _, log| Ok(Part::new(Image::of(object, log)))).supplementary(),
];

pub fn loader(options: Options) -> Box<dyn Loader> {
    Box::new(MatchesLoader { options })
}

/// The loader of Matches. It symbolizes the raw profiles, and merges all profiles into one.
struct MatchesLoader {
    options: Options,
}

impl Loader for MatchesLoader {
    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let images = parts.take::<Image>();
        let mut profiles = parts.take::<Profile>();
        let raw_profiles = parts.take_sourced::<RawProfile>().into_par_iter();
        let symbolized: Vec<_> = raw_profiles
            .map(|raw| (raw.source, symbolize(&raw.value, &images)))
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
