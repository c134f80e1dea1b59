//! Waits until a rebuild has changed the inputs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use super::{Progress, Request, Source, Workspace};
use crate::input::{self, Origin};

/// A build writes in bursts, so a load waits for this much quiet, but no longer than `PATIENCE` in all.
const QUIET: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(5);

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
}

pub struct Rebuilt {
    pub workspace: Arc<Workspace>,
    open: FxHashSet<PathBuf>,
}

fn absolute(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    whole.canonicalize().ok().or_else(resolved).unwrap_or(whole)
}

impl Watcher {
    /// To be made before the first load, so that no change falls between the two.
    pub fn new(request: Arc<Request>, output: Option<&Path>) -> Result<Self, String> {
        let named = request.all_origins().filter_map(Origin::file).chain(request.frames.config.as_deref());
        let roots: Vec<PathBuf> = named.map(absolute).collect();
        if roots.is_empty() {
            return Err("--watch needs a file or a directory".into());
        }
        let ((sender, events), ours) = (mpsc::channel(), roots.clone());
        let forward = move |event: notify::Result<Event>| {
            // Our own reading makes events too.
            let is_write = |event: &Event| !event.kind.is_access() || event.kind == CLOSED;
            let is_ours = |path: &PathBuf| ours.iter().any(|root| path.starts_with(root) || root.starts_with(path));
            let event =
                event.ok().filter(|event| is_write(event) && (event.need_rescan() || event.paths.iter().any(is_ours)));
            event.into_iter().for_each(|event| drop(sender.send(event)));
        };
        let cannot = |error: notify::Error| format!("cannot watch the inputs: {error}");
        let watcher = notify::recommended_watcher(forward).map_err(cannot)?;
        let (stamps, open) = Default::default();
        let mut watcher = Watcher { request, roots, ignored: output.map(absolute), watcher, events, stamps, open };
        watcher.subscribe().map_err(cannot)?;
        watcher.stamps = watcher.stamps();
        Ok(watcher)
    }

    /// Compilers replace files by renaming, and a clean build replaces the folder, so what is above is watched as well.
    fn subscribe(&mut self) -> notify::Result<()> {
        let above = self.roots.iter().filter_map(|root| root.ancestors().skip(1).find(|folder| folder.is_dir()));
        for folder in above.filter(|folder| !self.roots.iter().any(|root| root.is_dir() && folder.starts_with(root))) {
            self.watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.roots
            .iter()
            .filter(|root| root.is_dir())
            .try_for_each(|root| self.watcher.watch(root, RecursiveMode::Recursive))
    }

    fn stamps(&self) -> Vec<Stamp> {
        let origins: Vec<_> = self.roots.iter().cloned().map(Origin::File).collect();
        let stamp = |found: input::Found| {
            let path = found.origin.file().filter(|path| Some(*path) != self.ignored.as_deref())?;
            path.metadata().ok().map(|metadata| (path.into(), metadata.len(), metadata.modified().ok()))
        };
        input::discover(&origins).into_iter().filter_map(stamp).collect()
    }

    fn note(&mut self, event: Event) {
        for path in event.paths {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => drop(self.open.insert(path)),
                CLOSED | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => drop(self.open.remove(&path)),
                _ => {}
            }
        }
    }
}

const CLOSED: EventKind = EventKind::Access(AccessKind::Close(AccessMode::Write));

/// Sleeps until the next rebuild, and loads it.
impl Iterator for Watcher {
    type Item = Rebuilt;

    fn next(&mut self) -> Option<Rebuilt> {
        loop {
            let (mut event, was_open) = (self.events.recv().ok(), self.open.clone());
            event.as_ref()?;
            let start = Instant::now();
            while let Some(next) = event {
                self.note(next);
                event = (start.elapsed() < PATIENCE).then(|| self.events.recv_timeout(QUIET).ok()).flatten();
            }
            // A folder that is being deleted cannot be watched; the one above it tells when it is back.
            let _ = self.subscribe();
            let stamps = self.stamps();
            if stamps != self.stamps || !was_open.is_subset(&self.open) {
                self.stamps = stamps;
                let workspace = Workspace::load(&self.request, &Progress::default());
                return Some(Rebuilt { workspace, open: self.open.clone() });
            }
        }
    }
}

impl Rebuilt {
    /// Why this looks like a build that is still under way, so that `shown` is better kept.
    pub fn unfinished(&self, shown: &Workspace) -> Option<String> {
        let now: rustc_hash::FxHashMap<&str, &Source> =
            self.workspace.all_sources().map(|it| (it.path.as_str(), it)).collect();
        let is_cut = |before: &&Source| {
            let Some(now) = now.get(before.path.as_str()) else { return false };
            let is_open = || now.file.as_ref().is_some_and(|file| self.open.contains(&absolute(file)));
            let has_new_damage = now.log.warnings.len() > before.log.warnings.len();
            // A unit whose last function was deleted has an empty file too, but that costs one stale row at worst.
            let has_less =
                now.log.records < before.log.records && (now.log.records == 0 || has_new_damage || is_open());
            before.is_loaded() && (!now.is_loaded() || has_less)
        };
        let emptied = shown.panes().iter().zip(self.workspace.panes());
        let mut emptied =
            emptied.filter(|((_, before), (_, now))| before.how_to_fill().is_none() && now.how_to_fill().is_some());
        let cut = shown.all_sources().find(is_cut).map(|source| format!("{} is missing or half written", source.path));
        cut.or_else(|| emptied.next().map(|((id, _), _)| format!("the inputs of {} are gone", id.title())))
            .or_else(|| self.workspace.errors().into_iter().find(|_| self.workspace.is_useless()))
    }
}
