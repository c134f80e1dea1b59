//! A pane as the user has set it, with the commands that can set it so again after a reload.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::symbols::{Name, Position};
use crate::view::{Command, NamedPane, Outcome, Pane, PaneId};
use crate::workspace::{self, FUNCTION, NamedFile, SOURCE, Workspace};

/// How to make a tab from any workspace. It holds nothing of a build, so it can outlive one.
#[derive(Clone)]
pub struct Recipe {
    pub id: PaneId,
    /// For the function page, a name that finds its function and no other.
    function: Option<String>,
    /// For the source view, its file.
    file: Option<NamedFile>,
    commands: Vec<Command>,
}

/// A pane, and how it was made.
#[derive(Clone)]
pub struct Tab {
    pub pane: Arc<dyn Pane>,
    pub recipe: Recipe,
    /// While a move has narrowed the pane: the whole one, with the same settings.
    unnarrowed: Option<Box<Tab>>,
}

/// A tab that was made from a recipe.
pub struct RemadeTab {
    pub tab: Tab,
    /// Why some of the recipe's commands no longer apply.
    pub dropped: Vec<Error>,
}

impl Tab {
    pub fn new(id: PaneId, pane: Arc<dyn Pane>) -> Self {
        Tab {
            pane,
            recipe: Recipe {
                id,
                function: None,
                file: None,
                commands: Vec::new(),
            },
            unnarrowed: None,
        }
    }

    /// The page of the function with this name. Of several statics, the one in the file `near` is taken.
    pub fn of_function(tabs: &Tabs, name: &str, near: Option<&str>) -> Result<Self> {
        let found = workspace::find_function(&tabs.unnarrowed_panes(), name, near)?;
        let mut tab = Tab::new(FUNCTION, found.pane());
        tab.recipe.function = Some(match &found.references()[..] {
            [only] => only.clone(),
            _ => name.to_owned(),
        });
        Ok(tab)
    }

    /// The source view of the file of a row that is at `at`, and about `function`.
    pub fn of_source(
        workspace: &Workspace,
        tabs: &Tabs,
        at: &Position,
        function: Option<&Name>,
    ) -> Self {
        let opened = workspace::open_source(workspace, &tabs.unnarrowed_panes(), at, function);
        let mut tab = Tab::new(SOURCE, opened.pane);
        tab.recipe.file = Some(opened.name);
        tab
    }

    /// Follows `recipe` in `workspace`. The function page and the source view are made from `tabs`, which must be that
    /// workspace's.
    pub fn remake(recipe: &Recipe, workspace: &Workspace, tabs: &Tabs) -> Result<RemadeTab> {
        let mut tab = match (&recipe.function, &recipe.file, workspace.pane(recipe.id)) {
            (Some(name), ..) => Tab::of_function(tabs, name, None)?,
            (None, Some(file), _) => {
                let mut tab = Tab::new(SOURCE, file.reopen(workspace, &tabs.unnarrowed_panes()));
                tab.recipe.file = Some(file.clone());
                tab
            }
            (None, None, Some(pane)) => Tab::new(recipe.id, pane.clone()),
            (None, None, None) => return Err(Error::new("there is no such pane")),
        };
        let dropped = tab.apply_all(&recipe.commands);
        Ok(RemadeTab { tab, dropped })
    }

    pub fn id(&self) -> PaneId {
        self.recipe.id
    }

    /// Whether both hold the very same pane.
    pub fn is_same(&self, other: &Tab) -> bool {
        Arc::ptr_eq(&self.pane, &other.pane)
    }

    /// The tab without the moves that have narrowed it, if any have.
    pub fn unnarrowed(&self) -> Option<&Tab> {
        self.unnarrowed.as_deref()
    }

    /// The command that was applied last.
    pub fn last_command(&self) -> Option<&Command> {
        self.recipe.commands.last()
    }

    pub fn apply(&mut self, command: &Command) -> Result<Outcome<Arc<dyn Pane>>> {
        let outcome = self.pane.apply(command)?;
        if outcome.is_move && self.unnarrowed.is_none() {
            self.unnarrowed = Some(Box::new(self.clone()));
        }
        if !outcome.is_move
            && let Some(unnarrowed) = &mut self.unnarrowed
        {
            unnarrowed.apply(command)?;
        }
        self.pane = outcome.next.clone();
        self.recipe.commands.push(command.clone());
        Ok(outcome)
    }

    /// Applies those of `commands` that apply, and returns why the others do not. One that a later command has
    /// superseded is no loss, and is not mentioned.
    pub fn apply_all(&mut self, commands: &[Command]) -> Vec<Error> {
        let mut dropped = Vec::new();
        for (index, command) in commands.iter().enumerate() {
            let Err(error) = self.apply(command) else {
                continue;
            };
            let mut later = commands[index + 1..].iter();
            if !later.any(|later| later.supersedes(command)) {
                dropped.push(error);
            }
        }
        dropped
    }
}

/// The latest tab of each pane: the workspace's panes in their order, and then perhaps the function page and the
/// source view.
#[derive(Clone, Default)]
pub struct Tabs(Vec<Tab>);

impl Tabs {
    pub fn get(&self, id: PaneId) -> Option<&Tab> {
        self.iter().find(|tab| tab.id() == id)
    }

    /// Adds the tab, in place of any other of its pane.
    pub fn set(&mut self, tab: Tab) {
        match self.0.iter_mut().find(|known| known.id() == tab.id()) {
            Some(known) => *known = tab,
            None => self.0.push(tab),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tab> {
        self.0.iter()
    }

    /// Whether this is the latest tab of its pane.
    pub fn holds(&self, tab: &Tab) -> bool {
        self.get(tab.id()).is_some_and(|own| own.is_same(tab))
    }

    /// The panes with the user's settings. The function page must see all of each, so none is narrowed.
    pub fn unnarrowed_panes(&self) -> Vec<NamedPane> {
        let named = |tab: &Tab| NamedPane {
            id: tab.id(),
            pane: tab.unnarrowed().unwrap_or(tab).pane.clone(),
        };
        self.iter().map(named).collect()
    }
}
