//! A subject's views, findings and commands, behind one interface.
//!
//! Panes never change. A command makes a new one, off the UI thread, and history simply keeps the old.

use std::any::Any;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use super::{Joining, Tone, Value, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PaneId {
    Overview,
    Frames,
    Matches,
    Graph,
    Inlines,
    Timing,
    /// The page of one function. It has no number key.
    Function,
}

impl PaneId {
    pub const NUMBERED: [PaneId; 6] =
        [PaneId::Overview, PaneId::Frames, PaneId::Matches, PaneId::Graph, PaneId::Inlines, PaneId::Timing];

    pub fn title(self) -> &'static str {
        ["Overview", "Frames", "Matches", "Graph", "Inlines", "Timing", "Function"][self as usize]
    }

    /// As in JSON.
    pub fn key(self) -> &'static str {
        ["overview", "frames", "matches", "graph", "inlines", "timing", "function"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub pane: PaneId,
    pub view: &'static str,
    /// The key of the row to select.
    pub row: Option<String>,
    /// A command and its argument, applied to the pane first.
    pub command: Option<(&'static str, String)>,
}

impl Link {
    pub fn to(pane: PaneId, view: &'static str) -> Self {
        Link { pane, view, row: None, command: None }
    }

    /// The command by which the Graph pane opens a context, given its full hash.
    pub const OPEN_CONTEXT: &str = "open-context";

    pub fn context_in_graph(hash: u64) -> Self {
        Link { command: Some((Link::OPEN_CONTEXT, hash.to_string())), ..Link::to(PaneId::Graph, "diagram") }
    }

    /// The page of the function that `passlens function` would find by this name.
    pub fn function(name: impl ToString) -> Self {
        Link::to(PaneId::Function, "").row(name)
    }

    pub fn row(self, key: impl ToString) -> Self {
        Link { row: Some(key.to_string()), ..self }
    }

    pub fn after(self, command: Command, argument: impl ToString) -> Self {
        Link { command: Some((command.id, argument.to_string())), ..self }
    }
}

/// A key that only some views have.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub id: &'static str,
    pub key: char,
    /// A word or two for the footer.
    pub label: &'static str,
    pub help: &'static str,
    pub argument: Argument,
}

impl Command {
    pub const fn new(id: &'static str, key: char, label: &'static str, help: &'static str, argument: Argument) -> Self {
        Command { id, key, label, help, argument }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    None,
    /// Taken from the selected row.
    Row,
    /// Typed, after this prompt.
    Typed(&'static str),
}

pub struct Outcome<P> {
    pub pane: P,
    pub message: String,
    /// The view to show next, if not the present one.
    pub view: Option<&'static str>,
    /// A move, such as a change of scope, which `Esc` takes back. A setting stays.
    pub is_move: bool,
}

impl<P> Outcome<P> {
    pub fn setting(pane: P, message: impl Into<String>) -> Self {
        Outcome { pane, message: message.into(), view: None, is_move: false }
    }

    pub fn moved(pane: P, message: impl Into<String>) -> Self {
        Outcome { is_move: true, ..Outcome::setting(pane, message) }
    }
}

/// A line of the Overview.
#[derive(Clone)]
pub struct Finding {
    pub tone: Tone,
    pub text: String,
    pub link: Link,
}

impl Finding {
    pub fn new(tone: Tone, text: impl Into<String>, link: Link) -> Self {
        Finding { tone, text: text.into(), link }
    }
}

/// What else a view serves, besides being looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// In the subcommand's JSON even when no view is asked for.
    Reported,
    /// Its rows can be found with the finder.
    Indexed,
    /// The finder knows its rows by their ids only.
    IdsIndexed,
    /// It is of the present build alone, also in a comparison.
    Uncompared,
}

#[derive(Clone, Copy, Debug)]
pub struct ViewInfo {
    /// For `--view`, and the JSON key of its rows.
    pub name: &'static str,
    pub title: &'static str,
    pub roles: &'static [Role],
    /// Set if its rows appear on their function's page.
    pub joining: Option<Joining>,
    /// What its rows are, if the Overview is to tell how they changed.
    pub subject: &'static str,
    /// Whether the loaded inputs give it anything to show. The explorer passes over the others.
    pub offered: bool,
}

pub struct ViewDef<S> {
    info: ViewInfo,
    offered: fn(&S) -> bool,
    build: fn(&Arc<S>) -> View,
}

impl<S> ViewDef<S> {
    pub const fn new(name: &'static str, title: &'static str, build: fn(&Arc<S>) -> View) -> Self {
        ViewDef {
            info: ViewInfo { name, title, roles: &[], joining: None, subject: "", offered: true },
            offered: |_| true,
            build,
        }
    }

    pub const fn roles(mut self, roles: &'static [Role]) -> Self {
        self.info.roles = roles;
        self
    }

    pub const fn joined(mut self, joining: Joining) -> Self {
        self.info.joining = Some(joining);
        self
    }

    pub const fn tracked(mut self, subject: &'static str) -> Self {
        self.info.subject = subject;
        self
    }

    pub const fn when(mut self, offered: fn(&S) -> bool) -> Self {
        self.offered = offered;
        self
    }
}

/// The command that tells a subject that its own format has been written, with the path.
pub const EXPORTED: &str = "exported";

/// A format of the subject's own, beside the table, JSON and CSV that every view has.
pub struct Export<S> {
    /// For `--format`, and the file extension in the explorer.
    pub name: &'static str,
    pub write: fn(&S, &mut dyn Write) -> io::Result<()>,
}

/// An earlier build, made ready to be compared with the present one.
pub struct Aligned<S> {
    /// `None` if it needs no change.
    pub subject: Option<S>,
    /// What to know of it, as a predicate: "has no calls".
    pub caveat: Option<String>,
}

/// What a wing implements.
pub trait Subject: Send + Sync + Sized + 'static {
    const VIEWS: &'static [ViewDef<Self>];
    /// Shown in place of the views when nothing was loaded: the compiler flags that fill the pane.
    const HOW_TO_FILL: &'static str = "";
    const EXPORTS: &'static [Export<Self>] = &[];

    fn is_empty(&self) -> bool {
        false
    }

    /// The view to start with, where the options ask for another than the first.
    fn opening_view(&self) -> Option<&'static str> {
        None
    }

    /// The top-level keys of the subcommand's JSON.
    fn facts(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// Whether leaving would lose what the user has done.
    fn has_unsaved_work(&self) -> bool {
        false
    }

    /// Why the options cannot be applied to these inputs, such as an id that does not exist.
    fn refusal(&self) -> Option<String> {
        None
    }

    /// The checks asked for on the command line that did not pass.
    fn failed_checks(&self) -> Vec<String> {
        Vec::new()
    }

    fn apply(&self, command: &str, _argument: &str) -> Result<Outcome<Self>, String> {
        Err(format!("`{command}` does not apply here"))
    }

    /// The present build with other settings, where a comparison with these is better served by them.
    fn against(&self, _earlier: &[&Self]) -> Option<Self> {
        None
    }

    /// Gives an earlier build the present one's settings. The error is a predicate that says why they cannot be compared.
    fn align(&self, _present: &Self) -> Result<Aligned<Self>, String> {
        Ok(Aligned { subject: None, caveat: None })
    }
}

/// What a presenter sees.
pub trait Pane: Send + Sync {
    fn views(&self) -> &[ViewInfo];
    /// Built on first use, which may take a while.
    fn view(&self, index: usize) -> Arc<View>;
    /// `Some` when the pane is empty.
    fn how_to_fill(&self) -> Option<&'static str>;
    fn facts(&self) -> Vec<(&'static str, Value)>;
    fn findings(&self) -> Vec<Finding>;
    fn has_unsaved_work(&self) -> bool;
    fn refusal(&self) -> Option<String>;
    fn failed_checks(&self) -> Vec<String>;
    fn exports(&self) -> Vec<&'static str>;
    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()>;
    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Arc<dyn Pane>>, String>;
    fn subject(&self) -> &dyn Any;
    fn against(&self, earlier: &[&dyn Pane]) -> Option<Arc<dyn Pane>>;
    fn align(&self, present: &dyn Pane) -> Result<Aligned<Arc<dyn Pane>>, String>;

    /// In a comparison, what changed most.
    fn changes(&self) -> Vec<Finding> {
        Vec::new()
    }

    fn view_index(&self, name: &str) -> Option<usize> {
        self.views().iter().position(|info| info.name == name)
    }

    /// The view that the pane opens with.
    fn first_view(&self) -> usize;

    fn views_with(&self, role: Role) -> Vec<usize> {
        (0..self.views().len()).filter(|&index| self.views()[index].roles.contains(&role)).collect()
    }
}

struct Presented<S> {
    subject: Arc<S>,
    infos: Vec<ViewInfo>,
    built: Vec<OnceLock<Arc<View>>>,
}

pub fn pane<S: Subject>(subject: impl Into<Arc<S>>) -> Arc<dyn Pane> {
    let subject = subject.into();
    let infos = S::VIEWS.iter().map(|def| ViewInfo { offered: (def.offered)(&subject), ..def.info }).collect();
    Arc::new(Presented { subject, infos, built: S::VIEWS.iter().map(|_| OnceLock::new()).collect() })
}

impl<S: Subject> Pane for Presented<S> {
    fn views(&self) -> &[ViewInfo] {
        &self.infos
    }

    fn view(&self, index: usize) -> Arc<View> {
        self.built[index].get_or_init(|| Arc::new((S::VIEWS[index].build)(&self.subject))).clone()
    }

    fn first_view(&self) -> usize {
        let asked_for = self.subject.opening_view().and_then(|name| self.view_index(name));
        asked_for.or_else(|| self.infos.iter().position(|info| info.offered)).unwrap_or(0)
    }

    fn how_to_fill(&self) -> Option<&'static str> {
        self.subject.is_empty().then_some(S::HOW_TO_FILL)
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        self.subject.facts()
    }

    fn findings(&self) -> Vec<Finding> {
        if self.subject.is_empty() { Vec::new() } else { self.subject.findings() }
    }

    fn has_unsaved_work(&self) -> bool {
        self.subject.has_unsaved_work()
    }

    fn refusal(&self) -> Option<String> {
        self.subject.refusal()
    }

    fn failed_checks(&self) -> Vec<String> {
        self.subject.failed_checks()
    }

    fn exports(&self) -> Vec<&'static str> {
        S::EXPORTS.iter().map(|export| export.name).collect()
    }

    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let export = S::EXPORTS.iter().find(|export| export.name == name).ok_or(io::ErrorKind::Unsupported)?;
        (export.write)(&self.subject, out)
    }

    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Arc<dyn Pane>>, String> {
        let Outcome { pane: subject, message, view, is_move } = self.subject.apply(command, argument)?;
        Ok(Outcome { pane: pane::<S>(subject), message, view, is_move })
    }

    fn subject(&self) -> &dyn Any {
        &*self.subject
    }

    fn against(&self, earlier: &[&dyn Pane]) -> Option<Arc<dyn Pane>> {
        let earlier: Vec<&S> = earlier.iter().filter_map(|pane| pane.subject().downcast_ref()).collect();
        self.subject.against(&earlier).map(pane::<S>)
    }

    fn align(&self, present: &dyn Pane) -> Result<Aligned<Arc<dyn Pane>>, String> {
        let Aligned { subject, caveat } =
            self.subject.align(present.subject().downcast_ref().ok_or("is of another pane")?)?;
        Ok(Aligned { subject: subject.map(pane::<S>), caveat })
    }
}
