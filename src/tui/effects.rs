//! What the explorer does outside its own screen. Updating state only asks for these.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crossterm::clipboard::CopyToClipboard;

use super::terminal::Screen;

/// Editors that take `--goto FILE:LINE`.
const GOTO_EDITORS: [&str; 2] = ["code", "codium"];
/// Editors that take `FILE:LINE`. All others are given `+LINE FILE`.
const COLON_EDITORS: [&str; 3] = ["subl", "zed", "hx"];

/// Something to be done to the terminal or the process.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    /// Puts text on the clipboard.
    Copy(String),
    /// Opens a file in the user's editor.
    Edit {
        path: PathBuf,
        line: u32,
    },
}

pub fn perform(effect: Effect, screen: &mut Screen) -> io::Result<()> {
    match effect {
        Effect::Quit => Ok(()),
        Effect::Suspend => {
            screen.lend(|| signal_hook::low_level::raise(signal_hook::consts::SIGTSTP))
        }
        Effect::Copy(text) => {
            crossterm::execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
        }
        Effect::Edit { path, line } => run_editor(&path, line, screen),
    }
}

fn chosen_editor() -> String {
    for variable in ["VISUAL", "EDITOR"] {
        if let Ok(editor) = std::env::var(variable)
            && !editor.is_empty()
        {
            return editor;
        }
    }
    "vi".to_owned()
}

fn run_editor(path: &Path, line: u32, screen: &mut Screen) -> io::Result<()> {
    let words = editor_command(&chosen_editor(), path, line);
    let Some((program, arguments)) = words.split_first() else {
        return Err(io::Error::other("$EDITOR is not a command"));
    };
    // Our own standard input may be a pipe.
    let keyboard = std::fs::File::open("/dev/tty")?;
    let mut command = std::process::Command::new(program);
    command.args(arguments).stdin(keyboard);
    match screen.lend(|| command.status()) {
        Ok(_) => Ok(()),
        Err(error) => Err(io::Error::other(format!(
            "cannot run {}: {error}",
            program.display()
        ))),
    }
}

/// The path comes from an input, so no shell sees it, and it starts with `/` or `./`: never an option or `+command`.
fn editor_command(editor: &str, path: &Path, line: u32) -> Vec<OsString> {
    let mut words: Vec<OsString> = shlex::split(editor)
        .unwrap_or_default()
        .into_iter()
        .map(Into::into)
        .collect();
    let Some(program) = words.first() else {
        return words;
    };
    let name = Path::new(program)
        .file_stem()
        .and_then(|stem| stem.to_str());
    let name = name.unwrap_or_default();
    let mut file = Path::new(".").join(path).into_os_string();
    let line = line.max(1);
    if GOTO_EDITORS.contains(&name) {
        words.push("--goto".into());
        file.push(format!(":{line}"));
    } else if COLON_EDITORS.contains(&name) {
        file.push(format!(":{line}"));
    } else {
        words.push(format!("+{line}").into());
    }
    words.push(file);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_one_argument_and_never_an_option() {
        assert_eq!(
            editor_command("vim -R", "-c q; x.c".as_ref(), 7),
            ["vim", "-R", "+7", "./-c q; x.c"]
        );
        assert_eq!(
            editor_command("code -w", "/src/a.c".as_ref(), 0),
            ["code", "-w", "--goto", "/src/a.c:1"]
        );
    }
}
