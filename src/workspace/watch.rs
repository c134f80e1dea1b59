//! Waits until a rebuild has changed the inputs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use super::{Request, Workspace, source::Source};
use crate::error::Error;
use crate::input::{self, Origin};
use crate::task::Task;

/// A build writes in bursts, so a load waits for this much quiet, but no longer than `PATIENCE` in all.
const QUIET: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(5);

/// What is still missing after this much quiet was left out on purpose.
const SETTLED: Duration = Duration::from_secs(20);

type Stamp = (PathBuf, u64, Option<SystemTime>);

pub struct Watcher {
    request: Arc<Request>,
    /// The named paths, absolute as in events.
    roots: Vec<PathBuf>,
    /// Our own output, which would otherwise call for a reload each time.
    ignored: Option<PathBuf>,
    watcher: RecommendedWatcher,
    events: Receiver<Event>,
    stamps: Vec<Stamp>,
    /// Written to and not yet closed. Only Linux tells.
    open: FxHashSet<PathBuf>,
    /// The last load, until it has been offered again as settled.
    unsettled: Option<Arc<Workspace>>,
}

pub struct Rebuilt {
    pub workspace: Arc<Workspace>,
    open: FxHashSet<PathBuf>,
    is_settled: bool,
}

fn absolute(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = || {
        Some(
            whole
                .parent()?
                .canonicalize()
                .ok()?
                .join(whole.file_name()?),
        )
    };
    whole.canonicalize().ok().or_else(resolved).unwrap_or(whole)
}

impl Watcher {
    /// To be made before the first load, so that no change falls between the two.
    pub fn new(request: Arc<Request>, output: Option<&Path>) -> Result<Self, Error> {
        let named = request
            .all_origins()
            .filter_map(Origin::file)
            .chain(request.options.settings_file());
        let roots: Vec<PathBuf> = named.map(absolute).collect();
        if roots.is_empty() {
            return Err(Error::new("--watch needs a file or a directory"));
        }
        let ((sender, events), ours) = (mpsc::channel(), roots.clone());
        let forward = move |event: notify::Result<Event>| {
            // Our own reading makes events too.
            let is_write = |event: &Event| !event.kind.is_access() || event.kind == CLOSED;
            let is_ours = |path: &PathBuf| {
                ours.iter()
                    .any(|root| path.starts_with(root) || root.starts_with(path))
            };
            let event = event.ok().filter(|event| {
                is_write(event) && (event.need_rescan() || event.paths.iter().any(is_ours))
            });
            event.into_iter().for_each(|event| drop(sender.send(event)));
        };
        let cannot = |error: notify::Error| Error::new(format!("cannot watch the inputs: {error}"));
        let watcher = notify::recommended_watcher(forward).map_err(cannot)?;
        let (stamps, open, unsettled) = Default::default();
        let mut watcher = Watcher {
            request,
            roots,
            ignored: output.map(absolute),
            watcher,
            events,
            stamps,
            open,
            unsettled,
        };
        watcher.subscribe().map_err(cannot)?;
        watcher.stamps = watcher.stamps();
        Ok(watcher)
    }

    /// Compilers replace files by renaming, and a clean build replaces the folder, so what is above is watched as well.
    fn subscribe(&mut self) -> notify::Result<()> {
        let above = self
            .roots
            .iter()
            .filter_map(|root| root.ancestors().skip(1).find(|folder| folder.is_dir()));
        for folder in above.filter(|folder| {
            !self
                .roots
                .iter()
                .any(|root| root.is_dir() && folder.starts_with(root))
        }) {
            self.watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.roots
            .iter()
            .filter(|root| root.is_dir())
            .try_for_each(|root| self.watcher.watch(root, RecursiveMode::Recursive))
    }

    fn stamps(&self) -> Vec<Stamp> {
        let origins: Vec<_> = self.roots.iter().cloned().map(Origin::File).collect();
        let stamp = |found: input::InputFile| {
            let path = found
                .origin
                .file()
                .filter(|path| Some(*path) != self.ignored.as_deref())?;
            path.metadata()
                .ok()
                .map(|metadata| (path.into(), metadata.len(), metadata.modified().ok()))
        };
        input::discover(&origins)
            .into_iter()
            .filter_map(stamp)
            .collect()
    }

    fn note(&mut self, event: Event) {
        for path in event.paths {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    self.open.insert(path);
                }
                CLOSED | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.open.remove(&path);
                }
                _ => {}
            }
        }
    }
}

const CLOSED: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));

/// Sleeps until the next rebuild, and loads it. It comes a second time once all has been quiet for long.
impl Iterator for Watcher {
    type Item = Rebuilt;

    fn next(&mut self) -> Option<Rebuilt> {
        loop {
            let first = match self.unsettled {
                Some(_) => self.events.recv_timeout(SETTLED).ok(),
                None => self.events.recv().ok(),
            };
            let (mut event @ Some(_), was_open) = (first, self.open.clone()) else {
                return Some(Rebuilt {
                    workspace: self.unsettled.take()?,
                    open: self.open.clone(),
                    is_settled: true,
                });
            };
            let start = Instant::now();
            while let Some(next) = event {
                self.note(next);
                event = (start.elapsed() < PATIENCE)
                    .then(|| self.events.recv_timeout(QUIET).ok())
                    .flatten();
            }
            // A folder that is being deleted cannot be watched; the one above it tells when it is back.
            let _ = self.subscribe();
            let stamps = self.stamps();
            if stamps != self.stamps || !was_open.is_subset(&self.open) {
                self.stamps = stamps;
                let workspace = Workspace::load(&self.request, &Task::default());
                self.unsettled = Some(workspace.clone());
                return Some(Rebuilt {
                    workspace,
                    open: self.open.clone(),
                    is_settled: false,
                });
            }
        }
    }
}

impl Rebuilt {
    pub fn is_news(&self, shown: &Arc<Workspace>) -> bool {
        !Arc::ptr_eq(&self.workspace, shown)
    }

    /// Why this looks like a build that is still under way, so that `shown` is better kept.
    pub fn unfinished(&self, shown: &Workspace) -> Option<String> {
        let now: rustc_hash::FxHashMap<&str, &Source> = self
            .workspace
            .all_sources()
            .map(|it| (it.path.as_str(), it))
            .collect();
        let is_cut = |before: &&Source| {
            let Some(now) = now.get(before.path.as_str()) else {
                return before.log.records > 0 && !self.is_settled;
            };
            let is_open = || {
                now.file
                    .as_ref()
                    .is_some_and(|file| self.open.contains(&absolute(file)))
            };
            let has_new_damage = now.log.warnings.len() > before.log.warnings.len();
            let is_damaged = !self.is_settled && (now.log.records == 0 || has_new_damage);
            before.is_loaded() && now.log.records < before.log.records && (is_damaged || is_open())
        };
        let emptied = shown.panes().iter().zip(self.workspace.panes());
        let mut emptied = emptied.filter(|(before, now)| {
            !self.is_settled && !before.pane.is_empty() && now.pane.is_empty()
        });
        let cut = shown
            .all_sources()
            .find(is_cut)
            .map(|source| format!("{} is missing or half written", source.path));
        cut.or_else(|| {
            emptied
                .next()
                .map(|(before, _)| format!("the inputs of {} are gone", before.id.title))
        })
        .or_else(|| {
            self.workspace
                .errors()
                .into_iter()
                .find(|_| self.workspace.is_useless())
                .map(|error| error.to_string())
        })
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
        let request = Arc::new(crate::cli::request(&[folder.path().to_str().unwrap()]).unwrap());
        let load = || Workspace::load(&request, &Task::default());
        write("a.su", "a.c:1:1:f\t8\tstatic\n");
        write("b.su", "b.c:1:1:g\t8\tstatic\n");
        let shown = load();
        let waits = || {
            [false, true].map(|is_settled| {
                Rebuilt {
                    workspace: load(),
                    open: Default::default(),
                    is_settled,
                }
                .unfinished(&shown)
                .is_some()
            })
        };
        assert_eq!(waits(), [false, false]);
        write("b.su", "");
        assert_eq!(waits(), [true, false]);
        std::fs::remove_file(folder.path().join("b.su")).unwrap();
        assert_eq!(waits(), [true, false]);
    }
}
