//! What the explorer does outside its own screen. Updating state only asks for these.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crossterm::clipboard::CopyToClipboard;

use super::terminal::Screen;

#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Copy(String),
    Edit(PathBuf, u32),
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
        Effect::Edit(path, line) => {
            let editor = ["VISUAL", "EDITOR"]
                .iter()
                .find_map(|name| std::env::var(name).ok().filter(|set| !set.is_empty()));
            let words = editor_command(editor.as_deref().unwrap_or("vi"), &path, line);
            let (program, arguments) = words
                .split_first()
                .ok_or_else(|| io::Error::other("$EDITOR is not a command"))?;
            // Our own standard input may be a pipe.
            let keyboard = std::fs::File::open("/dev/tty")?;
            let status = screen.lend(|| {
                std::process::Command::new(program)
                    .args(arguments)
                    .stdin(keyboard)
                    .status()
            });
            status.map(drop).map_err(|error| {
                io::Error::other(format!("cannot run {}: {error}", program.display()))
            })
        }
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
    let (mut file, line) = (Path::new(".").join(path).into_os_string(), line.max(1));
    match Path::new(program)
        .file_stem()
        .and_then(|stem| stem.to_str())
    {
        Some(name @ ("code" | "codium" | "subl" | "zed" | "hx")) => {
            words.extend(name.starts_with("cod").then(|| "--goto".into()));
            file.push(format!(":{line}"));
        }
        _ => words.push(format!("+{line}").into()),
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
