//! The reasons why a check that found nothing wrong has still not passed.

use super::builds::Build;
use super::recordings;
use super::request::Request;
use super::source::{LoadState, Source};
use crate::input::Origin;
use crate::view::PaneId;

/// What keeps a check from seeing the whole of `builds`, of which the last is the present one.
///
/// `offenders_pane` is filled from warnings, so a build may honestly have nothing for it.
pub fn of(request: &Request, builds: &[Build], offenders_pane: Option<PaneId>) -> Vec<String> {
    let mut doubts = Vec::new();
    let sources = builds.iter().flat_map(|build| build.sources.iter());
    for source in sources {
        if is_lost(source) {
            doubts.push(format!("{} could not be read", source.path));
        } else if source.log.has_loss {
            doubts.push(format!("{} is incomplete", source.path));
        }
    }
    for recording in builds.iter().flat_map(|build| &build.recordings) {
        doubts.extend(recordings::doubts(recording));
    }
    let Some((present, older)) = builds.split_last() else {
        return doubts;
    };
    let is_blank = present.panes.iter().all(|named| named.pane.is_empty());
    if is_blank && offenders_pane.is_none() {
        doubts.push(format!("{} is empty", present.label));
    } else if let Some(baseline) = older.last() {
        for (now, before) in present.panes.iter().zip(&baseline.panes) {
            let is_asked_for = request.only.is_none_or(|only| only == now.id);
            let is_gone = now.pane.is_empty() && !before.pane.is_empty();
            if is_asked_for && is_gone && offenders_pane != Some(now.id) {
                let (label, title) = (&present.label, now.id.title);
                doubts.push(format!("{label} holds nothing for {title}"));
            }
        }
    }
    if let Some(baseline) = request.older.last()
        && is_alias(&baseline.origins, &request.origins)
    {
        let (label, present) = (&baseline.label, &present.label);
        doubts.push(format!("the baseline {label} is {present} itself"));
    }
    doubts
}

/// Whether a file could not be opened or was cut off. One that the user named is an error already.
fn is_lost(source: &Source) -> bool {
    match &source.state {
        LoadState::Failed(fault) => {
            !source.is_error() && (fault.cut_off || source.formats.is_empty())
        }
        _ => false,
    }
}

/// Whether a symbolic link makes one build of the two. Whoever names the same path twice knows that.
fn is_alias(one: &[Origin], other: &[Origin]) -> bool {
    let ([one], [other]) = (one, other) else {
        return false;
    };
    let spelling = |origin: &Origin| std::path::absolute(origin.file()?).ok();
    one.real_path().is_some()
        && one.real_path() == other.real_path()
        && spelling(one) != spelling(other)
}
