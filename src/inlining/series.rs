//! A series of CoreCLR replay files, each of which keeps one more of a method's inlines.

use std::path::{Path, PathBuf};

use super::call_path::{CallPath, RootId};
use super::forest::Forest;
use super::replay::coreclr::MethodPlan;
use super::replay::plan::ReplayPlan;
use crate::error::{Error, Result};
use crate::view::FileWriter;

/// How many candidates an error lists.
const MOST_METHODS_NAMED: usize = 5;

/// Writes every step of the method at `root`, from none of its inlines to all.
pub fn write_series(
    forest: &Forest,
    plan: &ReplayPlan,
    root: RootId,
    path: &Path,
    writer: &dyn FileWriter,
) -> Result<()> {
    let mut plan = plan.clone();
    for step in 0..=last_step(forest, root) {
        plan.coreclr.step(forest, root, step)?;
        writer.write_file(&numbered(path, step), &|out| plan.write(forest, out))?;
    }
    Ok(())
}

/// The step that keeps all of a method's inlines.
pub fn last_step(forest: &Forest, root: RootId) -> usize {
    MethodPlan::of_dump(forest, root).kept.len()
}

/// Puts the number before the extension: `k.xml` becomes `k4.xml`.
pub fn numbered(path: &Path, step: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(step.to_string());
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}

/// The one CoreCLR method among `roots` that a step can be of.
pub fn stepped_method(forest: &Forest, roots: &[RootId]) -> Result<RootId> {
    let mut methods: Vec<CallPath> = roots.iter().map(|&root| CallPath::of_root(root)).collect();
    methods.retain(|root| forest.unit(root).is_coreclr() && !forest.child_nodes(root).is_empty());
    // One method may be in several dumps, such as those of earlier steps; the fullest tree has every step.
    let Some(fullest) = methods.iter().rev().max_by_key(|root| forest.size(root)) else {
        return Err(Error::new("a step needs a CoreCLR method that has inlines"));
    };
    if methods
        .iter()
        .all(|root| forest.caller(root).method == forest.caller(fullest).method)
    {
        return Ok(fullest.root);
    }
    let describe = |root| {
        format!(
            "{} ({})",
            forest.caller(root).name.readable(),
            forest.id(root)
        )
    };
    let names: Vec<String> = methods
        .iter()
        .take(MOST_METHODS_NAMED)
        .map(describe)
        .collect();
    Err(Error::new(format!(
        "a step is of one method; give --function one of these names or ids: {}",
        names.join(", ")
    )))
}
