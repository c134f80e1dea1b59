//! Puts loops and remarks under headings: by pass and reason, by function, and by file.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::details::advice_on;
use crate::remarks::advice::Advice;
use crate::remarks::set::FunctionId;
use crate::remarks::subject::{Item, Ranking, Remarks, Urgency};
use crate::symbols::{Position, is_library_function, is_library_path, normalise_path};

const UNKNOWN_PASS: &str = "(pass not named)";
/// A message that has no name of its own is known by so many of its first words.
const WORDS_OF_A_REASON: usize = 6;

/// A row of a grouped view.
pub enum GroupRow {
    Group(Group),
    Item(Item),
}

/// Some items under a heading.
pub struct Group {
    pub heading: Heading,
    /// The most important first.
    pub items: Vec<Item>,
    pub count: u64,
    pub missed: u64,
    /// The routine remarks that are in neither figure, so that they rank nothing.
    pub routine: u64,
    /// That of the hottest item.
    pub hotness: Option<u64>,
    /// Those of the items' functions, each counted once.
    pub samples: Option<u64>,
    /// It holds routine remarks alone.
    pub is_routine: bool,
}

/// What the items of a group have in common.
pub enum Heading {
    /// They are of the passes that speak of nearly everything.
    Routine,
    Pass(String),
    Reason(String, Option<&'static Advice>),
    Function(Option<FunctionId>),
    /// The position has no line.
    File(Option<Position>),
}

impl Group {
    fn new(remarks: &Remarks, heading: Heading, items: Vec<Item>) -> Self {
        let mut group = Group {
            heading,
            count: 0,
            missed: 0,
            routine: 0,
            hotness: None,
            samples: None,
            is_routine: remarks.urgency(items[0]) == Urgency::Routine,
            items: Vec::new(),
        };
        let mut functions = FxHashSet::default();
        let counts_routine_apart = group.counts_routine_apart();
        for &item in &items {
            if counts_routine_apart && remarks.urgency(item) == Urgency::Routine {
                group.routine += remarks.count(item);
            } else {
                group.count += remarks.count(item);
                if remarks.is_missed(item) {
                    group.missed += remarks.count(item);
                }
            }
            group.hotness = group.hotness.max(remarks.hotness(item));
            if let Some(samples) = remarks.samples_in(remarks.function(item))
                && functions.insert(remarks.function(item))
            {
                group.samples = Some(samples.saturating_add(group.samples.unwrap_or(0)));
            }
        }
        group.items = items;
        group
    }

    pub fn counts_routine_apart(&self) -> bool {
        !matches!(self.heading, Heading::Pass(_) | Heading::Reason(..))
    }

    fn heat(&self, remarks: &Remarks) -> Option<u64> {
        match remarks.ranking() {
            Ranking::Hotness => self.hotness,
            Ranking::Samples | Ranking::Plain => self.samples,
        }
    }

    pub fn children(&self, remarks: &Remarks) -> Vec<GroupRow> {
        match self.heading {
            Heading::Routine => rows(passes(remarks, &self.items)),
            Heading::Pass(_) => rows(reasons(remarks, &self.items)),
            Heading::Reason(..) => self.items.iter().copied().map(GroupRow::Item).collect(),
            Heading::Function(_) | Heading::File(_) => {
                let (mut notable, routine) = split_off_routine(remarks, &self.items);
                if matches!(self.heading, Heading::File(_)) {
                    notable.sort_by_cached_key(|&item| {
                        remarks.position(item).map(|at| (at.line, at.column))
                    });
                }
                let mut children: Vec<GroupRow> = notable.into_iter().map(GroupRow::Item).collect();
                children.extend(rows(passes(remarks, &routine)));
                children
            }
        }
    }
}

fn rows(groups: Vec<Group>) -> Vec<GroupRow> {
    groups.into_iter().map(GroupRow::Group).collect()
}

/// The items that are notable, and those that are routine.
fn split_off_routine(remarks: &Remarks, items: &[Item]) -> (Vec<Item>, Vec<Item>) {
    items
        .iter()
        .partition(|&&item| remarks.urgency(item) != Urgency::Routine)
}

/// The items with each `key`, in the order in which the keys first occur.
fn split_by<Key: Hash + Eq>(items: &[Item], key: impl Fn(Item) -> Key) -> Vec<Vec<Item>> {
    let mut index_of_key = FxHashMap::default();
    let mut lists: Vec<Vec<Item>> = Vec::new();
    for &item in items {
        let index = *index_of_key.entry(key(item)).or_insert(lists.len());
        if index == lists.len() {
            lists.push(Vec::new());
        }
        lists[index].push(item);
    }
    lists
}

/// The notable passes, and then one group of all the routine ones.
pub fn by_pass(remarks: &Remarks) -> Vec<GroupRow> {
    let (notable, routine) = split_off_routine(remarks, &remarks.items());
    let mut groups = passes(remarks, &notable);
    if !routine.is_empty() {
        groups.push(Group::new(remarks, Heading::Routine, routine));
    }
    rows(groups)
}

fn passes(remarks: &Remarks, items: &[Item]) -> Vec<Group> {
    let pass = |item| remarks.pass(item).unwrap_or(UNKNOWN_PASS);
    let group =
        |items: Vec<Item>| Group::new(remarks, Heading::Pass(pass(items[0]).to_owned()), items);
    let mut groups: Vec<Group> = split_by(items, pass).into_iter().map(group).collect();
    groups.sort_by_cached_key(|group| {
        let has_loops = group.items.iter().any(|item| matches!(item, Item::Loop(_)));
        (
            !has_loops,
            Reverse((group.heat(remarks), group.missed, group.count)),
        )
    });
    groups
}

fn reasons(remarks: &Remarks, items: &[Item]) -> Vec<Group> {
    let group = |items: Vec<Item>| {
        let heading = Heading::Reason(
            reason(remarks, items[0]).into_owned(),
            advice_on(remarks, items[0]),
        );
        Group::new(remarks, heading, items)
    };
    let lists = split_by(items, |item| reason(remarks, item));
    let mut groups: Vec<Group> = lists.into_iter().map(group).collect();
    groups.sort_by_key(|group| Reverse((group.heat(remarks), group.missed, group.count)));
    groups
}

/// The words for an item's reason: our own, or the pass's name for it, or else the start of its message.
fn reason(remarks: &Remarks, item: Item) -> Cow<'_, str> {
    if let Some(advice) = advice_on(remarks, item) {
        return advice.title.into();
    }
    let id = match item {
        Item::Remark(id) => id,
        Item::Loop(id) => {
            let one = &remarks.loops[id];
            match one.main_remark.filter(|_| one.is_missed()) {
                Some(main) => main,
                None => return one.verdict.words().into(),
            }
        }
    };
    match remarks.set.strings.get(remarks.set.remarks[id].key.reason) {
        "" => first_words(remarks.set.message(id)).into(),
        name => name.into(),
    }
}

/// The start of a message, with an ellipsis in place of each run of numbers and names.
fn first_words(message: &str) -> String {
    let is_plain = |word: &str| {
        word.chars()
            .all(|letter| letter.is_alphabetic() || "-,.:".contains(letter))
    };
    let words = message
        .split_whitespace()
        .map(|word| if is_plain(word) { word } else { "…" });
    let mut words: Vec<&str> = words.collect();
    words.dedup();
    words.truncate(WORDS_OF_A_REASON);
    words.join(" ")
}

pub fn by_function(remarks: &Remarks) -> Vec<GroupRow> {
    let lists = split_by(&remarks.items(), |item| remarks.function(item));
    let group = |items: Vec<Item>| {
        Group::new(
            remarks,
            Heading::Function(remarks.function(items[0])),
            items,
        )
    };
    by_importance(remarks, lists.into_iter().map(group).collect())
}

pub fn by_file(remarks: &Remarks) -> Vec<GroupRow> {
    let file = |item| remarks.position(item).map(|at| at.file);
    let group = |items: Vec<Item>| {
        let position = file(items[0]).map(|path| Position::new(&normalise_path(&path), 0, 0));
        Group::new(remarks, Heading::File(position), items)
    };
    let lists = split_by(&remarks.items(), file);
    by_importance(remarks, lists.into_iter().map(group).collect())
}

/// Puts the hottest first, then the project's own, and then those with the most misses.
fn by_importance(remarks: &Remarks, mut groups: Vec<Group>) -> Vec<GroupRow> {
    groups.sort_by_cached_key(|group| {
        let is_nameless = matches!(group.heading, Heading::Function(None) | Heading::File(None));
        let is_library = match &group.heading {
            Heading::Function(id) => remarks.set.name(*id).is_some_and(is_library_function),
            Heading::File(Some(at)) => is_library_path(&at.file),
            _ => false,
        };
        (
            is_nameless,
            Reverse(group.heat(remarks)),
            is_library,
            Reverse((group.missed, group.count, group.routine)),
        )
    });
    rows(groups)
}
