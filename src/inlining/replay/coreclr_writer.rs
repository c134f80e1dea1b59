//! The writer of files for `JitInlineReplayFile`.
//!
//! The JIT's reader is no XML parser: it wants one element on a line, in a fixed order, and always skips the line after
//! `Offset`. So every inline gets a `CollectData` line, flagged or not.

use std::io::{self, Write};

use super::coreclr::{CoreClrPlan, MethodPlan, has_equal_sibling};
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{HEX, NO_OFFSET, Producer};

/// The reader takes 255 bytes of a line, so indentation must stop somewhere.
const DEEPEST_INDENTED: usize = 40;

pub fn write(plan: &CoreClrPlan, forest: &Forest, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<?xml version=\"1.0\"?>\n<InlineForest>\n<Methods>")?;
    for (&root, method) in &plan.methods {
        if let Some(target) = method.under_study()
            && has_equal_sibling(forest, target)
        {
            return Err(io::Error::other(format!(
                "the last inline, {}, cannot be told from a sibling; choose another target",
                forest.id(target)
            )));
        }
        write_method(forest, &CallPath::of_root(root), method, out)?;
    }
    writeln!(out, "</Methods>\n</InlineForest>")
}

fn write_method(
    forest: &Forest,
    root: &CallPath,
    method: &MethodPlan,
    out: &mut dyn Write,
) -> io::Result<()> {
    let target = method.under_study();
    let mut paths = std::iter::once(root).chain(&method.kept).peekable();
    while let Some(path) = paths.next() {
        let depth = path.steps.len();
        let next_depth = paths.peek().map_or(0, |next| next.steps.len());
        let has_children = next_depth > depth;
        let indent = indentation(depth);
        if let Some(call) = forest.decision(path) {
            open_inline(
                forest,
                path,
                call.lookup_offset(),
                Some(path) == target,
                out,
            )?;
            // A candidate is looked up by its call's offset, and an ancestor by its statement's.
            if has_children && call.lookup_offset() != call.offset {
                writeln!(out, "{indent}  <Inlines />\n{indent}</Inline>")?;
                open_inline(forest, path, call.offset, false, out)?;
            }
        } else {
            writeln!(out, "<Method>")?;
            write_identity(forest, path, out)?;
        }
        if has_children {
            writeln!(out, "{indent}  <Inlines>")?;
        } else {
            writeln!(out, "{indent}  <Inlines />")?;
            close_elements(depth, next_depth, out)?;
        }
    }
    Ok(())
}

fn open_inline(
    forest: &Forest,
    path: &CallPath,
    offset: Option<u32>,
    is_flagged: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let indent = indentation(path.steps.len());
    writeln!(out, "{indent}<Inline>")?;
    write_identity(forest, path, out)?;
    writeln!(
        out,
        "{indent}  <Offset>{}</Offset>",
        offset.unwrap_or(NO_OFFSET)
    )?;
    writeln!(
        out,
        "{indent}  <CollectData>{}</CollectData>",
        u8::from(is_flagged)
    )
}

fn write_identity(forest: &Forest, path: &CallPath, out: &mut dyn Write) -> io::Result<()> {
    let indent = indentation(path.steps.len());
    let method = forest.function(path).method;
    for (tag, number) in [("Token", method.token), ("Hash", method.hash)] {
        let number = number.unwrap_or(0);
        if forest.unit(path).producer == Producer::CoreClrXml(HEX) {
            writeln!(out, "{indent}  <{tag}>{number:08x}</{tag}>")?;
        } else {
            writeln!(out, "{indent}  <{tag}>{number}</{tag}>")?;
        }
    }
    Ok(())
}

/// Closes a leaf, and its ancestors up to the depth at which the next element starts.
fn close_elements(leaf_depth: usize, next_depth: usize, out: &mut dyn Write) -> io::Result<()> {
    for depth in (next_depth..=leaf_depth).rev() {
        let indent = indentation(depth);
        if depth < leaf_depth {
            writeln!(out, "{indent}  </Inlines>")?;
        }
        let tag = if depth == 0 { "Method" } else { "Inline" };
        writeln!(out, "{indent}</{tag}>")?;
    }
    Ok(())
}

fn indentation(depth: usize) -> String {
    "    ".repeat(depth.min(DEEPEST_INDENTED))
}
