//! Getting from one place to the next: applying a command, building the view, sorting, filtering, finding the row.
//! Any of that can be slow, so a trip runs on its own thread and the explorer only receives the result.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Entry, Outline};
use crate::view::{Arrangement, Cancel, Outcome, Pane, PaneId, RowId, Sort, View, walk};
use crate::workspace::Workspace;

pub type Call = (&'static str, String);

/// A pane, with the commands that made it, so that they can be applied again after a reload.
#[derive(Clone)]
pub struct Tab {
    pub id: PaneId,
    pub pane: Arc<dyn Pane>,
    pub trail: Vec<Call>,
    /// While a move has narrowed the pane: the whole one, with the same settings.
    whole: Option<Box<Tab>>,
}

impl Tab {
    pub fn new(id: PaneId, pane: Arc<dyn Pane>) -> Self {
        Tab {
            id,
            pane,
            trail: Vec::new(),
            whole: None,
        }
    }

    /// The page of the function with this name. Its trail holds a name that finds it again.
    pub fn of_function(
        workspace: &Workspace,
        tabs: &[Tab],
        name: &str,
        near: Option<&str>,
    ) -> Result<Self, String> {
        let panes: Vec<_> = tabs
            .iter()
            .map(|tab| (tab.id, tab.whole().pane.clone()))
            .collect();
        let found = workspace.function(&panes, name, near)?;
        let reference =
            <[String; 1]>::try_from(found.references()).map_or_else(|_| name.into(), |[only]| only);
        Ok(Tab {
            trail: vec![("function", reference)],
            ..Tab::new(PaneId::Function, found.pane())
        })
    }

    fn whole(&self) -> &Tab {
        self.whole.as_deref().unwrap_or(self)
    }

    fn apply(&mut self, call: &Call) -> Result<Outcome<Arc<dyn Pane>>, String> {
        let outcome = self.pane.apply(call.0, &call.1)?;
        self.whole = match self.whole.take() {
            None if outcome.is_move => Some(Box::new(self.clone())),
            Some(whole) if !outcome.is_move => {
                Some(Box::new(whole.replay(std::slice::from_ref(call))))
            }
            whole => whole,
        };
        self.pane = outcome.pane.clone();
        self.trail.push(call.clone());
        Ok(outcome)
    }

    /// A command that no longer applies, such as a scope whose id is gone, is dropped.
    pub fn replay(mut self, calls: &[Call]) -> Self {
        for call in calls {
            let _ = self.apply(call);
        }
        self
    }
}

/// All that `Esc` restores.
#[derive(Clone)]
pub struct Place {
    pub tab: Tab,
    pub view: usize,
    pub filter: String,
    pub outline: Outline,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    Keep,
    /// As the view starts.
    Reset,
    OpenAll,
    CloseAll,
    OpenSubtree,
}

pub struct Trip {
    pub tab: Tab,
    pub replay: Vec<Call>,
    pub command: Option<Call>,
    pub view: usize,
    pub filter: String,
    pub sort: Option<Sort>,
    pub folding: Folding,
    /// Selection and folding are carried over from here.
    pub like: Option<Outline>,
    /// The key of the row to select.
    pub row: Option<String>,
    /// Whether `Esc` should lead back.
    pub is_move: bool,
}

pub struct Arrival {
    pub place: Place,
    pub message: String,
    pub is_move: bool,
    /// A setting that was changed on the way.
    pub setting: Option<Call>,
}

impl Trip {
    pub fn to(tab: Tab, view: usize) -> Self {
        let (filter, replay) = Default::default();
        Trip {
            tab,
            replay,
            command: None,
            view,
            filter,
            sort: None,
            folding: Folding::Reset,
            like: None,
            row: None,
            is_move: false,
        }
    }

    pub fn from(place: &Place) -> Self {
        let Place {
            tab,
            view,
            filter,
            outline,
        } = place.clone();
        Trip {
            filter,
            sort: outline.arrangement.sort,
            folding: Folding::Keep,
            like: Some(outline),
            ..Trip::to(tab, view)
        }
    }

    pub fn run(mut self, cancel: &Cancel) -> Result<Arrival, String> {
        self.tab = self.tab.replay(&self.replay);
        let (mut message, mut setting) = (String::new(), None);
        if let Some(call) = self.command.take() {
            let outcome = self.tab.apply(&call)?;
            let view = outcome
                .view
                .filter(|_| self.row.is_none())
                .and_then(|name| outcome.pane.view_index(name));
            if let Some(view) = view.filter(|&view| view != self.view) {
                self = Trip {
                    is_move: true,
                    ..Trip::to(self.tab, view)
                };
            }
            self.is_move |= outcome.is_move;
            (message, setting) = (outcome.message, Some(call).filter(|_| !outcome.is_move));
        }
        if let Some(whole) = self
            .tab
            .whole
            .clone()
            .filter(|_| self.row.is_some() && self.find_row(cancel).is_none())
        {
            self.tab = *whole;
        }
        if !self
            .tab
            .pane
            .views()
            .get(self.view)
            .is_some_and(|view| view.offered)
        {
            self = Trip {
                is_move: self.is_move,
                ..Trip::to(self.tab.clone(), self.tab.pane.first_view())
            };
        }
        let mut outline = self.outline(cancel);
        if self.row.is_some() {
            match self.find_row(cancel) {
                Some(row) => drop(outline.reveal(row)),
                None => message = "This view has no row for that.".into(),
            }
        }
        let place = Place {
            tab: self.tab,
            view: self.view,
            filter: self.filter,
            outline,
        };
        Ok(Arrival {
            place,
            message,
            is_move: self.is_move,
            setting,
        })
    }

    fn find_row(&self, cancel: &Cancel) -> Option<RowId> {
        let (view, key) = (self.tab.pane.view(self.view), self.row.as_ref()?);
        let has_key = |row: &RowId| view.key(*row) == *key;
        let on_top = view.rows.children(None).iter().copied().find(has_key);
        on_top.or_else(|| walk(&view, cancel).0.into_iter().find(has_key))
    }

    fn outline(&self, cancel: &Cancel) -> Outline {
        if let (Folding::OpenSubtree, Some(like)) = (self.folding, &self.like) {
            let mut outline = like.clone();
            outline.open_subtree(cancel);
            return outline;
        }
        let view = self.tab.pane.view(self.view);
        let sort = self.sort.filter(|sort| sort.column < view.columns.len());
        let arrangement = Arrangement::new(view.clone(), sort, &self.filter, cancel);
        let mut twins = self.like.as_ref().map(|like| Twins {
            old: like.view(),
            new: &view,
            levels: Default::default(),
        });
        let mut kept_open = FxHashSet::default();
        if let (Folding::Keep, Some(like), Some(twins)) = (self.folding, &self.like, &mut twins) {
            kept_open.extend(like.open_rows().filter_map(|row| twins.of(row)));
        }
        let is_open = |entry: Entry| match self.folding {
            Folding::OpenAll => view.rows.is_walked(entry.row),
            Folding::CloseAll => false,
            Folding::Keep | Folding::OpenSubtree => kept_open.contains(&entry.row),
            Folding::Reset if arrangement.filtered.is_some() => arrangement.leads_to_hit(entry.row),
            Folding::Reset => {
                (entry.depth as usize) < view.open_levels && view.rows.is_walked(entry.row)
            }
        };
        let mut outline = Outline::new(arrangement.clone(), is_open, cancel);
        if self.folding == Folding::Reset && arrangement.filtered.is_some() {
            outline.select_hit(0);
        } else if let (Some(like), Some(twins)) = (&self.like, &mut twins) {
            let mut path = like
                .selected()
                .map_or_else(Vec::new, |row| like.view().path(row));
            path.truncate(if self.folding == Folding::CloseAll {
                1
            } else {
                usize::MAX
            });
            // Someone at the top who changes the order wants to see the new top.
            let stays_on_top = like.cursor == 0 && like.arrangement.sort != sort;
            if let Some(row) = path
                .into_iter()
                .map_while(|row| twins.of(row))
                .last()
                .filter(|_| !stays_on_top)
            {
                outline.reveal(row);
            }
            outline.scroll = outline
                .cursor
                .saturating_sub(like.cursor.saturating_sub(like.scroll));
        }
        outline
    }
}

/// Finds the rows of an old view in its successor, by their keys.
struct Twins<'a> {
    old: &'a Arc<View>,
    new: &'a Arc<View>,
    levels: FxHashMap<Option<RowId>, FxHashMap<String, RowId>>,
}

impl Twins<'_> {
    fn of(&mut self, row: RowId) -> Option<RowId> {
        if Arc::ptr_eq(self.old, self.new) {
            return Some(row);
        }
        let mut twin = None;
        for step in self.old.path(row) {
            let index = || {
                self.new
                    .rows
                    .children(twin)
                    .iter()
                    .rev()
                    .map(|&row| (self.new.key(row), row))
                    .collect()
            };
            twin = Some(
                *self
                    .levels
                    .entry(twin)
                    .or_insert_with(index)
                    .get(&self.old.key(step))?,
            );
        }
        twin
    }
}
