//! What tells apart rows that would look equal on the screen.
//!
//! Instances of a template share their line and all of their name that fits, and so do the copies of one function in
//! several units.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lazy::Lazy;
use crate::symbols::signature::{keep_start, last_part};
use crate::symbols::{Name, Position};
use crate::view::{Column, InSentence, Need, Tone, Value};

/// The most columns that a distinction may take from the name beside it.
const WIDEST_DISTINCTION: usize = 24;

/// What ends one template argument or parameter.
const DELIMITERS: [char; 5] = ['<', '>', '(', ')', ','];

/// All that may tell a row from its neighbours.
pub struct Appearance {
    pub name: Name,
    /// The caller, where the row names one beside its callee.
    pub caller: Option<Name>,
    pub position: Option<Position>,
    /// The unit or the output that the row is from.
    pub origin: Option<Arc<str>>,
}

/// What rows must share to look equal. Comparing lines first spares demangling nearly every name.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Line { file_name: Box<str>, line: u32 },
    BriefName(String),
}

/// The rows of one list, by what they look like.
#[derive(Default)]
pub struct Lookalikes {
    groups: FxHashMap<Likeness, Vec<Appearance>>,
}

/// The column of distinctions. It stands after the name, and has a text only where one is needed.
pub fn column() -> Column {
    let mut column = Column::text("which", "Which")
        .for_people()
        .in_sentence(InSentence::Omitted);
    column.need = Need::IfRoom;
    column
}

impl Appearance {
    fn likeness(&self) -> Likeness {
        match &self.position {
            Some(position) => Likeness::Line {
                file_name: position.file_name().into(),
                line: position.line,
            },
            None => Likeness::BriefName(self.name.brief()),
        }
    }

    fn looks_like(&self, other: &Appearance) -> bool {
        let are_alike = |one: &Name, other: &Name| one == other || one.brief() == other.brief();
        let are_callers_alike = match (&self.caller, &other.caller) {
            (Some(one), Some(other)) => are_alike(one, other),
            _ => true,
        };
        are_callers_alike && are_alike(&self.name, &other.name)
    }

    fn column(&self) -> u32 {
        self.position.as_ref().map_or(0, |at| at.column)
    }

    /// What tells it from `rivals`: its template arguments, its column or its unit, as far as those are needed.
    pub fn distinction(&self, mut rivals: Vec<&Appearance>) -> Value {
        let mut parts = differences(&self.name, rivals.iter().map(|rival| &rival.name));
        rivals.retain(|rival| rival.name == self.name);
        if let Some(caller) = &self.caller {
            let callers = rivals.iter().filter_map(|rival| rival.caller.as_ref());
            parts.extend(differences(caller, callers));
            rivals.retain(|rival| rival.caller == self.caller);
        }
        if rivals.iter().any(|rival| rival.column() != self.column()) {
            parts.push(format!("column {}", self.column()));
            rivals.retain(|rival| rival.column() == self.column());
        }
        if let Some(origin) = &self.origin
            && rivals.iter().any(|rival| rival.origin != self.origin)
        {
            parts.push(Position::new(origin, 0, 0).brief());
        }
        parts.dedup();
        let text = keep_start(&parts.join(", "), WIDEST_DISTINCTION).into_owned();
        Value::toned(text, Tone::Faint)
    }
}

impl Lookalikes {
    pub fn of(rows: impl IntoIterator<Item = Appearance>) -> Self {
        let mut groups = FxHashMap::<Likeness, Vec<Appearance>>::default();
        for row in rows {
            groups.entry(row.likeness()).or_default().push(row);
        }
        groups.retain(|_, group| group.len() > 1);
        Lookalikes { groups }
    }

    /// Makes the cells of a view's rows. `all` lists those, and is called only once a cell is shown.
    pub fn lazily<M>(all: fn(&M) -> Vec<Appearance>) -> impl Fn(&M, Appearance) -> Option<Value> {
        let lookalikes = Lazy::new();
        move |model, row| {
            let lookalikes = lookalikes.get_or_init_serially(|| Lookalikes::of(all(model)));
            lookalikes.distinction(&row)
        }
    }

    /// The cell of one of the rows.
    pub fn distinction(&self, row: &Appearance) -> Option<Value> {
        let group = self.groups.get(&row.likeness())?;
        let rivals = group.iter().filter(|other| row.looks_like(other));
        Some(row.distinction(rivals.collect()))
    }
}

/// The arguments at which `name` parts from `others`, in order.
fn differences<'a>(name: &Name, others: impl Iterator<Item = &'a Name>) -> Vec<String> {
    let readable = name.readable();
    let mut offsets = Vec::new();
    let mut has_twin = false;
    for other in others.filter(|&other| other != name) {
        if other.readable() == readable {
            has_twin = true;
        } else {
            offsets.push(common_length(readable, other.readable()));
        }
    }
    offsets.sort_unstable();
    offsets.dedup();
    let mut parts: Vec<String> = offsets
        .into_iter()
        .map(|offset| argument_at(readable, offset).to_owned())
        .collect();
    if has_twin {
        parts.push(variant(name.symbol()).to_owned());
    }
    parts.retain(|part| !part.is_empty());
    parts
}

fn common_length(one: &str, other: &str) -> usize {
    let pairs = one.bytes().zip(other.bytes());
    one.floor_char_boundary(pairs.take_while(|(one, other)| one == other).count())
}

/// The template argument or the parameter at `offset`, without its scope and its own arguments.
fn argument_at(readable: &str, mut offset: usize) -> &str {
    // A name that goes on where the other ends a list differs by what comes next.
    if readable[offset..].starts_with([',', '<', '(']) {
        offset += 1;
    }
    let start = readable[..offset].rfind(DELIMITERS).map_or(0, |at| at + 1);
    let rest = &readable[start..];
    let argument = &rest[..rest.find(DELIMITERS).unwrap_or(rest.len())];
    last_part(argument.trim())
}

/// What differs between symbols that read alike: the start of Rust's hash, or else nothing that is worth reading.
fn variant(symbol: &str) -> &str {
    const SHOWN: usize = "h1234".len();
    let hash_start = symbol.rfind("17h").map(|at| at + "17".len());
    hash_start
        .and_then(|start| symbol.get(start..start + SHOWN))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The distinctions of rows that are each written as `NAME@POSITION@UNIT`.
    fn distinctions(rows: &[&str]) -> Vec<String> {
        let appearance = |row: &&str| {
            let fields: Vec<&str> = row.split('@').collect();
            Appearance {
                name: Name::new(fields[0]),
                caller: None,
                position: Some(Position::parse(fields[1])),
                origin: Some(fields[2].into()),
            }
        };
        let lookalikes = Lookalikes::of(rows.iter().map(appearance));
        let cell = |row| Value::from(lookalikes.distinction(&appearance(row)));
        rows.iter().map(|row| cell(row).words().into()).collect()
    }

    #[test]
    fn instances_are_told_apart_by_the_arguments_in_which_they_differ() {
        let rows = [
            "Map<int, app::Key>::get()@map.h:7@a.cpp",
            "Map<int, char*>::get()@map.h:7@a.cpp",
            "Map<long, char*>::get()@map.h:7@a.cpp",
            "Map<long, char*>::put()@map.h:7@a.cpp",
        ];
        assert_eq!(distinctions(&rows), ["int, Key", "int, char*", "long", ""]);
    }

    #[test]
    fn rows_of_one_function_are_told_apart_by_column_and_by_unit() {
        let rows = ["f@f.h:3:5@src/a.c", "f@f.h:3:5@src/b.c", "f@f.h:3:9@b.c"];
        assert_eq!(
            distinctions(&rows),
            ["column 5, a.c", "column 5, b.c", "column 9"]
        );
    }
}
