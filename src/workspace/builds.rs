//! The present build and the earlier ones, each with its own files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::load::load;
use super::{BuildInputs, NamedPane, Progress, Request, Source};
use crate::input::{self, InputFile, Origin};
use crate::view::format::counted;
use crate::{inlining, timing};

pub struct Build {
    pub label: String,
    pub sources: Arc<Vec<Source>>,
    pub panes: Vec<NamedPane>,
}

impl Build {
    /// `replay --lint` alone names no input, and needs none.
    pub fn is_empty(&self) -> bool {
        !self.label.is_empty()
            && !self
                .sources
                .iter()
                .any(|source| source.is_loaded() && source.formats != ["settings"])
    }

    pub fn errors(&self) -> Vec<String> {
        let is_fatal = |source: &&Source| source.is_error() || (source.named && self.is_empty());
        let mut errors: Vec<_> = self
            .sources
            .iter()
            .filter(is_fatal)
            .filter_map(Source::problem)
            .collect();
        if errors.is_empty() && self.is_empty() {
            errors.push(format!(
                "{}: no compiler output recognised among {}",
                self.label,
                counted(self.sources.len(), "file")
            ));
        }
        errors
    }
}

/// The earlier builds in order, and then the present one.
pub fn load_all(request: &Request, progress: &Progress) -> Vec<Build> {
    progress.report("Listing files".into());
    let all: Vec<BuildInputs> = request
        .earlier
        .iter()
        .cloned()
        .chain([BuildInputs::new(request.origins.clone())])
        .collect();
    let found: Vec<_> = all.iter().map(|build| discover(build, request)).collect();
    progress.expect(found.iter().map(Vec::len).sum());
    // An earlier build is only compared with: nothing is replayed in it, and it is narrowed later, as far as it can be.
    let timing = timing::Options {
        unit: None,
        within: None,
        ..request.timing.clone()
    };
    let earlier = Request {
        timing,
        inlining: inlining::Options {
            replay: None,
            ..request.inlining.clone()
        },
        ..request.clone()
    };
    let build =
        |(index, (BuildInputs { label, .. }, found)): (usize, (BuildInputs, Vec<InputFile>))| {
            let is_present = index == request.earlier.len();
            let (sources, panes) = load(
                if is_present { request } else { &earlier },
                &found,
                is_present,
                progress,
            );
            Build {
                label,
                sources: Arc::new(sources),
                panes,
            }
        };
    all.into_iter().zip(found).enumerate().map(build).collect()
}

/// A build that lies in a folder within this one's, as in `passlens . --baseline old/`, is no part of it.
fn discover(build: &BuildInputs, request: &Request) -> Vec<InputFile> {
    fn folders<'a>(origins: impl Iterator<Item = &'a Origin>) -> Vec<PathBuf> {
        origins
            .filter_map(|origin| origin.file()?.canonicalize().ok())
            .filter(|path| path.is_dir())
            .collect()
    }
    let (own, mut others) = (
        folders(build.origins.iter()),
        folders(request.all_origins()),
    );
    others.retain(|other| !own.iter().any(|own| own.starts_with(other)));
    let mut found = input::discover(&build.origins);
    let is_others = |path: &Path| {
        path.canonicalize()
            .is_ok_and(|path| others.iter().any(|other| path.starts_with(other)))
    };
    found.retain(|found| {
        found.named || others.is_empty() || !found.origin.file().is_some_and(is_others)
    });
    found
}
