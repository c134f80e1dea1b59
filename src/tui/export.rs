//! Writes the open view, or its subject's own format, to a file, and has a pane save the user's work.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::app::App;
use super::message::{Done, Exported};
use super::mode::Question;
use super::navigation::{Navigation, OpenView};
use super::tasks::TaskKind;
use crate::error::Result;
use crate::task::Task;
use crate::view::{FileWriter, Spelling, format, write};
use crate::workspace::Workspace;

/// The extensions that every view can be written with. Any other gives a text table too.
const EXTENSIONS: [&str; 4] = ["csv", "json", "md", "txt"];

impl App {
    pub fn ask_for_export_path(&mut self, open: &OpenView) {
        let mut extensions = open.tab.pane.exports();
        extensions.extend(EXTENSIONS);
        let view = open.tab.pane.views()[open.view].name;
        let suggestion = format!("passlens-{view}.{}", extensions[0]);
        let text = format!("Export to (.{}):", extensions.join(" ."));
        self.ask(Question::ExportPath, text, &suggestion);
    }

    /// Checks the path that the user typed. That asks the file system, so it is a task.
    pub fn check_export_path(&mut self, typed: &str) {
        let Some(workspace) = self.workspace.clone() else {
            return;
        };
        let typed = typed.to_owned();
        self.tasks.start(TaskKind::Key, move |_| {
            let path = expand_home(&typed);
            match workspace.may_write(&path) {
                Ok(()) => Done::MayExport {
                    exists: path.exists(),
                    path,
                },
                Err(refusal) => Done::Failed(refusal),
            }
        });
    }

    pub fn export_or_ask(&mut self, path: PathBuf, exists: bool) {
        if exists {
            let text = format!("{} exists. Replace it? (y/n)", path.display());
            self.ask(Question::MayOverwrite(path), text, "");
        } else {
            self.export(path);
        }
    }

    pub fn export(&mut self, path: PathBuf) {
        let (Some(workspace), Some(open)) = (self.workspace.clone(), self.open.clone()) else {
            return;
        };
        self.tasks.start(TaskKind::Export, move |task| {
            match export(&workspace, &open, &path, task) {
                Ok(exported) => Done::Exported(exported),
                Err(error) => Done::Failed(error),
            }
        });
    }

    /// Has the pane save the user's work. Keys wait for that, so that none changes what is being saved.
    pub fn save(&mut self, open: &OpenView) {
        let pane = open.tab.pane.clone();
        let navigation = Navigation::within(open);
        let hides_library = self.hides_library;
        self.start_navigating(move |cancel| {
            navigation.after(pane.save()?).run(hides_library, cancel)
        });
    }

    pub fn finish_export(&mut self, exported: Exported) {
        self.say(exported.message);
        // If the user has changed the pane during the export, there is work that the file lacks.
        let Some(after) = exported.after else { return };
        if !self.tabs.holds(&exported.before) {
            return;
        }
        if let Some(command) = after.last_command() {
            self.note_setting(after.id(), command);
        }
        self.tabs.set(after.clone());
        if let Some(open) = &mut self.open
            && open.tab.id() == after.id()
        {
            // It is set at once, since a key may replace or stop the task that shows it.
            open.tab = after;
            let navigation = Navigation::within(open);
            self.navigate(navigation);
        }
    }
}

fn expand_home(typed: &str) -> PathBuf {
    if let Some(rest) = typed.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    PathBuf::from(typed)
}

fn export(workspace: &Workspace, open: &OpenView, path: &Path, task: &Task) -> Result<Exported> {
    let extension = path.extension().and_then(|extension| extension.to_str());
    let extension = extension.unwrap_or_default();
    workspace.write_file(path, &|file| {
        let mut out = io::BufWriter::new(WatchedWriter {
            file,
            task,
            written: 0,
        });
        write_view(&mut out, open, extension, workspace.spelling())?;
        out.flush()
    })?;

    let mut exported = Exported {
        message: format!("Wrote {}", path.display()),
        before: open.tab.clone(),
        after: None,
    };
    if open.tab.pane.exports().contains(&extension)
        && let Some(command) = open.tab.pane.after_export(path)
    {
        let mut tab = open.tab.clone();
        if let Some(message) = tab.apply(&command)?.message {
            exported.message = message;
        }
        exported.after = Some(tab);
    }
    Ok(exported)
}

fn write_view(
    out: &mut dyn Write,
    open: &OpenView,
    extension: &str,
    spelling: Spelling,
) -> io::Result<()> {
    let pane = &open.tab.pane;
    if pane.exports().contains(&extension) {
        return pane.export(extension, out);
    }
    let arrangement = &open.outline.arrangement;
    let mut options = write::Options {
        spelling,
        ..write::Options::default()
    };
    match extension {
        "json" => {
            let views = [(pane.views()[open.view].name, arrangement.clone())];
            write::json(out, &pane.facts(), &views, options)
        }
        "csv" => write::csv(out, arrangement, options),
        "md" => write::markdown(out, arrangement, &[], options),
        _ => {
            options.top = Some(usize::MAX);
            write::table(out, arrangement, options)
        }
    }
}

/// A file that reports its size as the task's progress, and fails once the task is cancelled.
struct WatchedWriter<'a> {
    file: &'a mut dyn Write,
    task: &'a Task,
    written: u64,
}

impl Write for WatchedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.task.cancel.is_set() {
            return Err(io::Error::other("the export was stopped"));
        }
        let count = self.file.write(bytes)?;
        self.written += count as u64;
        self.task.progress.set_activity(format::size(self.written));
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
