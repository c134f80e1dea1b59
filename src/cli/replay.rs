//! What `replay` does beyond printing its pane.

use std::path::Path;
use std::sync::Arc;

use crate::inlining::Inlines;
use crate::view::compare::BASELINE;
use crate::view::{Pane, Value};
use crate::workspace::Workspace;

/// With a baseline, the file also puts back each decision that has flipped since.
pub fn restore_baseline(
    workspace: &Workspace,
    pane: Arc<dyn Pane>,
) -> Result<Arc<dyn Pane>, String> {
    let restores = workspace
        .request
        .inlining
        .replay
        .as_ref()
        .is_some_and(|asked| asked.restores_baseline);
    let Some(calls) = pane
        .view_index("calls")
        .filter(|_| restores)
        .map(|index| pane.view(index))
    else {
        return Ok(pane);
    };
    let cell = |row, group, key| {
        calls
            .column_within(group, key)
            .map_or(Value::Unknown, |column| calls.rows.cell(row, column))
    };
    let flip = |&row| match (
        cell(row, Some(BASELINE), "inlined"),
        cell(row, None, "inlined"),
    ) {
        (Value::Flag(before), Value::Flag(now)) if before != now => {
            Some(cell(row, None, "id").words().to_owned())
        }
        _ => None,
    };
    let ids: Vec<String> = calls.rows.children(None).iter().filter_map(flip).collect();
    Ok(pane.apply(Inlines::REVERSE, &ids.join(" "))?.pane)
}

pub fn write_files(workspace: &Workspace, pane: &dyn Pane) -> Result<(), String> {
    let asked = workspace.request.inlining.replay.as_ref();
    let Some((asked, path)) = asked.and_then(|asked| Some((asked, asked.write.as_ref()?))) else {
        return Ok(());
    };
    let write_one =
        |pane: &dyn Pane, path: &Path| workspace.write_file(path, |out| pane.export("replay", out));
    if !asked.series {
        return write_one(pane, path);
    }
    for number in 0.. {
        let step = pane.apply(Inlines::STEP_NUMBER, &format!("{number}"))?;
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(
            "{number}{}",
            path.extension().map_or(String::new(), |extension| format!(
                ".{}",
                extension.display()
            ))
        ));
        write_one(&*step.pane, &path.with_file_name(name))?;
        if !step.message.is_empty() {
            break;
        }
    }
    Ok(())
}
