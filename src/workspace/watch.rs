//! Waits until a rebuild has changed the inputs.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loaded::Workspace;
use super::request::Request;
use super::settings;
use super::source::Source;
use super::watched_paths::{OwnOutput, WatchedPaths, absolute};
use crate::error::{Error, Result};
use crate::input::{self, FileIdentity, Origin};
use crate::task::Task;

/// A build writes in bursts, so a load waits for this much quiet.
const QUIET: Duration = Duration::from_millis(250);

/// A load waits no longer than this for quiet, since a long build may never pause.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// What is still missing after this much quiet was left out on purpose.
const SETTLED: Duration = Duration::from_secs(20);

/// The event of a writer closing its file.
const CLOSED: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));

/// What shows that a file has changed, without reading it.
#[derive(PartialEq)]
struct FileStamp {
    path: PathBuf,
    identity: FileIdentity,
    size: u64,
    modified: Option<SystemTime>,
}

/// An iterator that sleeps until the next rebuild, and loads it. A load comes again once all has been quiet for long.
pub struct Watcher {
    request: Arc<Request>,
    /// The notifier's thread shares them, to drop the events of other files.
    paths: Arc<RwLock<WatchedPaths>>,
    own_output: OwnOutput,
    notifier: RecommendedWatcher,
    events: Receiver<Event>,
    /// The inputs as they were at the last load.
    stamps: Vec<FileStamp>,
    /// The files that were written to and not yet closed. Only Linux reports that.
    open_files: FxHashSet<PathBuf>,
    /// The last load, until it has been offered again as settled.
    unsettled: Option<Arc<Workspace>>,
}

impl Watcher {
    /// Starts to watch. Call it before the first load, so that no change falls between the two.
    pub fn new(request: Arc<Request>, output: Option<&Path>) -> Result<Self> {
        if request.all_origins().all(|origin| origin.file().is_none())
            && request.options.settings_file().is_none()
        {
            return Err(Error::new("--watch needs a file or a directory"));
        }
        let (sender, events) = mpsc::channel();
        let paths = Arc::new(RwLock::new(WatchedPaths::of(&request, &[])));
        let watched = paths.clone();
        let forward = move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            let paths = watched.read().unwrap_or_else(PoisonError::into_inner);
            if may_change_inputs(&event, &paths) {
                // This fails only when the watcher is gone.
                let _ = sender.send(event);
            }
        };
        let mut watcher = Watcher {
            request,
            paths,
            own_output: OwnOutput::new(output),
            notifier: notify::recommended_watcher(forward).map_err(cannot_watch)?,
            events,
            stamps: Vec::new(),
            open_files: FxHashSet::default(),
            unsettled: None,
        };
        watcher.subscribe().map_err(cannot_watch)?;
        watcher.stamps = watcher.read_stamps();
        Ok(watcher)
    }

    /// Watches the named folders, and the folder above each named path.
    ///
    /// The one above is needed because compilers replace files by renaming, and a clean build replaces the folder.
    fn subscribe(&mut self) -> notify::Result<()> {
        let paths = WatchedPaths::of(&self.request, &self.list_files());
        *self.paths.write().unwrap_or_else(PoisonError::into_inner) = paths.clone();
        let folders: Vec<&PathBuf> = paths.roots.iter().filter(|root| root.is_dir()).collect();
        for root in paths.all() {
            if let Some(above) = root.ancestors().skip(1).find(|path| path.is_dir())
                && !folders.iter().any(|folder| above.starts_with(folder))
            {
                self.notifier.watch(above, RecursiveMode::NonRecursive)?;
            }
        }
        for folder in folders {
            self.notifier.watch(folder, RecursiveMode::Recursive)?;
        }
        Ok(())
    }

    /// The files of all builds, and those that settings may be in.
    fn list_files(&self) -> Vec<input::InputFile> {
        let mut origins: Vec<Origin> = self.request.all_origins().cloned().collect();
        for path in settings::candidates(&self.request) {
            origins.push(Origin::File(path));
        }
        input::discover(&origins, &[])
    }

    fn read_stamps(&self) -> Vec<FileStamp> {
        let mut stamps = Vec::new();
        // A named link may come to lead to another build whose files are listed already.
        let named = self.request.all_origins().filter_map(Origin::file);
        let found = self.list_files();
        for path in named.chain(found.iter().filter_map(|found| found.origin.file())) {
            if !self.own_output.includes(path)
                && let Ok(metadata) = path.metadata()
            {
                // A folder's own size and time change with our output in it.
                let is_file = metadata.is_file();
                stamps.push(FileStamp {
                    path: path.into(),
                    identity: FileIdentity::from(&metadata),
                    size: if is_file { metadata.len() } else { 0 },
                    modified: metadata.modified().ok().filter(|_| is_file),
                });
            }
        }
        stamps
    }

    /// Waits for an event. While the last load has not settled, it gives up after `SETTLED`.
    fn wait_for_event(&self) -> Option<Event> {
        match self.unsettled {
            Some(_) => self.events.recv_timeout(SETTLED).ok(),
            None => self.events.recv().ok(),
        }
    }

    /// Takes the events of the burst that starts with `first`.
    fn wait_for_quiet(&mut self, first: Event) {
        let start = Instant::now();
        self.track_open_files(first);
        while start.elapsed() < LONGEST_WAIT
            && let Ok(event) = self.events.recv_timeout(QUIET)
        {
            self.track_open_files(event);
        }
    }

    fn track_open_files(&mut self, event: Event) {
        for path in event.paths {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_))
                    if cfg!(target_os = "linux") && !self.own_output.includes(&path) =>
                {
                    self.open_files.insert(path);
                }
                CLOSED | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.open_files.remove(&path);
                }
                _ => {}
            }
        }
    }

    /// The paths, as shown to the user, of the workspace's inputs that are still being written.
    fn open_sources(&self, workspace: &Workspace) -> FxHashSet<String> {
        if self.open_files.is_empty() {
            return FxHashSet::default();
        }
        let is_open = |file: &Path| self.open_files.contains(&absolute(file));
        workspace
            .all_sources()
            .filter(|source| source.file.as_deref().is_some_and(is_open))
            .map(|source| source.path.clone())
            .collect()
    }
}

impl Iterator for Watcher {
    type Item = Rebuilt;

    fn next(&mut self) -> Option<Rebuilt> {
        while let Some(event) = self.wait_for_event() {
            let open_before = self.open_files.clone();
            self.wait_for_quiet(event);
            // A folder that is being deleted cannot be watched; the one above it reports when it is back.
            let _ = self.subscribe();
            let stamps = self.read_stamps();
            let has_closed_a_file = !open_before.is_subset(&self.open_files);
            if stamps != self.stamps || has_closed_a_file {
                self.stamps = stamps;
                let workspace = Workspace::load(&self.request, &Task::default());
                self.unsettled = Some(workspace.clone());
                return Some(Rebuilt {
                    open_sources: self.open_sources(&workspace),
                    workspace,
                    is_settled: false,
                });
            }
        }
        let workspace = self.unsettled.take()?;
        Some(Rebuilt {
            open_sources: self.open_sources(&workspace),
            workspace,
            is_settled: true,
        })
    }
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::new(format!("cannot watch the inputs: {error}"))
}

fn may_change_inputs(event: &Event, paths: &WatchedPaths) -> bool {
    // Our own reading makes events too.
    if event.kind.is_access() && event.kind != CLOSED {
        return false;
    }
    event.need_rescan() || event.paths.iter().any(|path| paths.is_touched_by(path))
}

/// The inputs as they were loaded after a change. Its methods touch no file, so the explorer's thread may call them.
pub struct Rebuilt {
    pub workspace: Arc<Workspace>,
    /// The `path` of each input that is still being written.
    open_sources: FxHashSet<String>,
    /// Nothing has changed for `SETTLED` since the load.
    is_settled: bool,
}

impl Rebuilt {
    /// Whether this is another load than the one that is shown.
    pub fn is_news(&self, shown: &Arc<Workspace>) -> bool {
        !Arc::ptr_eq(&self.workspace, shown)
    }

    /// Why this looks like a build that is still under way, so that `shown` is better kept.
    pub fn unfinished(&self, shown: &Workspace) -> Option<String> {
        let by_path: FxHashMap<&str, &Source> = self
            .workspace
            .all_sources()
            .map(|source| (source.path.as_str(), source))
            .collect();
        for before in shown.all_sources() {
            let now = by_path.get(before.path.as_str()).copied();
            if self.is_incomplete(before, now) {
                return Some(format!("{} is missing or half written", before.path));
            }
        }
        for (before, now) in shown.panes().iter().zip(self.workspace.panes()) {
            if !self.is_settled && !before.pane.is_empty() && now.pane.is_empty() {
                return Some(format!("the inputs of {} are gone", before.id.title));
            }
        }
        if self.workspace.is_useless() {
            return self.workspace.errors().first().map(Error::to_string);
        }
        None
    }

    /// Whether an input has lost records that the build is likely to bring back.
    fn is_incomplete(&self, before: &Source, now: Option<&Source>) -> bool {
        let Some(now) = now else {
            return before.log.records > 0 && !self.is_settled;
        };
        if !before.is_loaded() || now.log.records >= before.log.records {
            return false;
        }
        let has_new_warnings = now.log.warnings.len() > before.log.warnings.len();
        let is_damaged = now.log.records == 0 || has_new_warnings;
        (is_damaged && !self.is_settled) || self.open_sources.contains(&now.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_file_is_waited_for_until_the_build_has_settled() {
        let folder = tempfile::tempdir().unwrap();
        let write =
            |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let request = Arc::new(Request {
            origins: vec![Origin::File(folder.path().into())],
            ..Request::default()
        });
        let load = || Workspace::load(&request, &Task::default());
        write("a.su", "a.c:1:1:f\t8\tstatic\n");
        write("b.su", "b.c:1:1:g\t8\tstatic\n");
        let shown = load();
        let is_unfinished = |is_settled| {
            let rebuilt = Rebuilt {
                workspace: load(),
                open_sources: FxHashSet::default(),
                is_settled,
            };
            rebuilt.unfinished(&shown).is_some()
        };
        let waits = || [false, true].map(is_unfinished);
        assert_eq!(waits(), [false, false]);
        write("b.su", "");
        assert_eq!(waits(), [true, false]);
        std::fs::remove_file(folder.path().join("b.su")).unwrap();
        assert_eq!(waits(), [true, false]);
    }
}
