//! rustc's diagnostics as JSON, which are read as the text that they render.
//!
//! cargo caches the first form in `.fingerprint/*/output-*`, and prints the second with `--message-format=json`.
//!
//! ```text
//! {"$message_type":"diagnostic","level":"note","rendered":"note: a.rs:6:40 inline (success): ...\n\n"}
//! {"reason":"compiler-message","message":{"level":"note","rendered":"note: a.rs:6:40 ...\n\n"}}
//! ```

use serde::Deserialize;

use super::scan;

const RENDERED_KEY: &str = "\"rendered\":";

/// The field that matters here of a diagnostic as rustc prints it.
#[derive(Deserialize)]
struct RustcDiagnostic {
    rendered: String,
}

/// A diagnostic of rustc's as cargo wraps it.
#[derive(Deserialize)]
struct CargoMessage {
    message: RustcDiagnostic,
}

/// The lines that rendering added to a text, by which messages still give the line numbers of the file.
#[derive(Default)]
pub struct AddedLines(Vec<usize>);

impl AddedLines {
    /// The line of the file that gave this line of the text.
    pub fn line_in_file(&self, line: usize) -> usize {
        line - self.0.partition_point(|&added| added <= line)
    }
}

/// A copy of `text` with each diagnostic rendered, if it has any.
pub fn render_diagnostics(text: &str, added: &mut AddedLines) -> Option<String> {
    scan::lines_with(text, RENDERED_KEY).find_map(render)?;
    let mut result = String::new();
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let Some(rendered) = render(line) else {
            result.push_str(line);
            continue;
        };
        for (part_index, part) in rendered.trim_end().split('\n').enumerate() {
            if part_index > 0 {
                let line_in_file = index + 1;
                let previous_line = line_in_file + added.0.len();
                added.0.push(previous_line + 1);
            }
            result.extend(anstream::adapter::strip_str(part.trim_end_matches('\r')));
            result.push('\n');
        }
    }
    Some(result)
}

fn render(line: &str) -> Option<String> {
    if !line.trim_ascii_start().starts_with('{') {
        return None;
    }
    if let Ok(diagnostic) = serde_json::from_str::<RustcDiagnostic>(line) {
        return Some(diagnostic.rendered);
    }
    let wrapped: CargoMessage = serde_json::from_str(line).ok()?;
    Some(wrapped.message.rendered)
}
