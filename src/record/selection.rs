//! What a trial needs from the panes: the flips, what became of them, and the unit that a row is about.

use std::cmp::Ordering;
use std::path::Path;

use crate::error::{Error, Result};
use crate::inlining::{self, FlipOutcomes, Flips};
use crate::recording::{Recording, Unit};
use crate::symbols::{Name, normalise_path};
use crate::view::NamedPane;
use crate::view::format::counted;
use crate::workspace::Workspace;

/// What a row of any pane tells of its unit.
#[derive(Default)]
pub struct RowPlace {
    /// The files that the row and its ancestors stand in or name, the row's own first.
    pub files: Vec<String>,
    pub function: Option<Name>,
}

/// The flips that the user has made in `panes`.
pub fn flips_of(panes: &[NamedPane]) -> Result<Flips> {
    match NamedPane::find(panes, inlining::PANE) {
        Some(pane) => Flips::of(&**pane),
        None => Ok(Flips::default()),
    }
}

/// Whether the compiler obeyed each of `flips`, in the trial that `panes` show.
pub fn outcomes_of(flips: &Flips, panes: &[NamedPane]) -> FlipOutcomes {
    let pane = NamedPane::find(panes, inlining::PANE);
    pane.map(|pane| flips.outcomes(&**pane)).unwrap_or_default()
}

/// A sentence on how the bytes of code differ from the baseline's.
pub fn change_in_code(workspace: &Workspace) -> Option<String> {
    let bytes =
        |panes: &[NamedPane]| inlining::code_bytes(&**NamedPane::find(panes, inlining::PANE)?);
    let before = bytes(workspace.baseline_panes())?;
    let after = bytes(workspace.panes())?;
    let change = counted(after.abs_diff(before) as usize, "byte");
    Some(match after.cmp(&before) {
        Ordering::Less => format!("The code shrank by {change}."),
        Ordering::Equal => "The code kept its size.".to_owned(),
        Ordering::Greater => format!("The code grew by {change}."),
    })
}

/// The units that a row is about. A source that is compiled twice has two, and a function of a header may have many.
pub fn units_of<'a>(
    place: &RowPlace,
    recording: &'a Recording,
    panes: &[NamedPane],
) -> Result<Vec<&'a Unit>> {
    let mut with_function: Vec<&Unit> = Vec::new();
    if let Some(function) = &place.function
        && let Some(pane) = NamedPane::find(panes, inlining::PANE)
    {
        let dumps = inlining::dumps_with(&**pane, function);
        with_function.extend(
            dumps
                .iter()
                .filter_map(|dump| recording.unit_holding(Path::new(&**dump))),
        );
    }
    for file in &place.files {
        let mut units = recording.manifest.units.iter().collect::<Vec<_>>();
        units.retain(|unit| is_named_by(unit, file, recording));
        // Sources of one name lie in several folders, and the function tells which is meant.
        if units.iter().any(|unit| with_function.contains(unit)) {
            units.retain(|unit| with_function.contains(unit));
        }
        if !units.is_empty() {
            return Ok(units);
        }
    }
    with_function.sort_by_key(|unit| &unit.name);
    with_function.dedup_by_key(|unit| &unit.name);
    if with_function.is_empty() {
        return Err(Error::new(
            "this row is of no one unit; select a function, or a unit in Timing",
        ));
    }
    Ok(with_function)
}

/// Whether `file` is the unit's source or one of its dumps. clang leaves out the first folders of some paths.
fn is_named_by(unit: &Unit, file: &str, recording: &Recording) -> bool {
    let source = unit.source_path();
    let is_source = unit.resolve(file) == source || source.ends_with(&*normalise_path(file));
    !file.is_empty() && (is_source || Path::new(file).parent() == Some(&recording.folder_of(unit)))
}
