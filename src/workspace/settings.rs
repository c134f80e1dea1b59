//! Finds and reads the settings file.

use std::path::Path;

use super::{LoadState, Request, Source};
use crate::input::{self, Origin};
use crate::settings::{self, FILE_NAME, Settings};
use crate::view::PaneId;

/// A file that cannot be read gives empty settings, and a source that says why.
pub fn load(request: &Request) -> Option<(Settings, Source)> {
    let named = || request.origins.iter().filter_map(Origin::file);
    let is_about_stacks =
        request.only.is_none_or(|pane| pane == PaneId::Frames) && named().next().is_some();
    let candidates = named().map(|path| {
        if path.ends_with(FILE_NAME) {
            path.into()
        } else {
            path.join(FILE_NAME)
        }
    });
    let found = || {
        candidates
            .chain([Path::new(FILE_NAME).into()])
            .find(|path| is_about_stacks && path.is_file())
    };
    let origin = Origin::File(request.frames.config.clone().or_else(found)?);
    let source = Source {
        formats: vec!["settings"],
        ..Source::new(&origin, true)
    };
    Some(
        match input::open(&origin, request.limits, |_| false)
            .and_then(|opened| settings::read(&opened.whole()))
        {
            Ok(settings) => (settings, source),
            Err(fault) => (
                Settings::default(),
                Source {
                    status: LoadState::Failed(fault),
                    ..source
                },
            ),
        },
    )
}
