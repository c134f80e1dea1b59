//! Writes the files of `replay --write`.

use std::path::Path;

use crate::inlining::{Inlines, ReplayOptions};
use crate::view::{Pane, write};
use crate::workspace::Workspace;

pub fn write_files(workspace: &Workspace, pane: &dyn Pane, asked: &ReplayOptions) -> Result<(), String> {
    let Some(path) = &asked.write else { return Ok(()) };
    let write_one = |pane: &dyn Pane, path: &Path| {
        workspace.may_write(path)?;
        write::atomically(path, |out| pane.export("replay", out))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    };
    if !asked.series {
        return write_one(pane, path);
    }
    for number in 0.. {
        let step = pane.apply(Inlines::STEP_NUMBER, &format!("{number}"))?;
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(
            "{number}{}",
            path.extension().map_or(String::new(), |extension| format!(".{}", extension.display()))
        ));
        write_one(&*step.pane, &path.with_file_name(name))?;
        if !step.message.is_empty() {
            break;
        }
    }
    Ok(())
}
