//! What the targets in `tests/fuzz` run. A result is thrown away: the fuzzer looks for panics, hangs and greed.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::binary::code;
use crate::binary::layout::Layout;
use crate::binary::object_file::Object;
use crate::input::{Input, Limits};
use crate::symbols::{Identity, Name, PairingKey};
use crate::task::{Cancel, Task};
use crate::view::syntax::Highlighter;
use crate::view::{Arrangement, Pane, Query, Value, View, write};
use crate::workspace::{Request, Workspace};
use crate::{cli, record, timing};

/// A view may be endless, so only its first rows are looked at.
const MOST_ROWS: usize = 40;
/// An export may be as long, so it ends when it has filled this many bytes.
const EXPORTED_BYTES: usize = 1 << 16;

/// A command line of the explorer, which is parsed only once.
pub struct Inputs(Arc<Request>);

impl Inputs {
    pub fn new(arguments: &[&str]) -> Self {
        let request = cli::request(arguments).expect("a valid command line");
        Inputs(Arc::new(request))
    }

    /// Loads the files as they are now, and shows every view that has anything.
    pub fn explore(&self) {
        let workspace = Workspace::load(&self.0, &Task::default());
        workspace.errors();
        workspace.warnings();
        for named in workspace.panes() {
            if !named.pane.is_empty() {
                show_pane(&*named.pane);
            }
        }
    }
}

fn show_pane(pane: &dyn Pane) {
    pane.facts();
    pane.failed_checks();
    for (index, info) in pane.views().iter().enumerate() {
        if info.offered {
            show_view(pane.view(index));
        }
    }
    for name in pane.exports() {
        let _filled = pane.export(name, &mut &mut vec![0; EXPORTED_BYTES][..]);
    }
}

fn show_view(view: Arc<View>) {
    let mut rows = VecDeque::from_iter(view.rows.children(None).iter().copied());
    for _ in 0..MOST_ROWS {
        let Some(row) = rows.pop_front() else {
            break;
        };
        for column in 0..view.columns.len() {
            view.text(row, column, false);
        }
        view.details(row);
        view.pairing_key(row);
        rows.extend(view.rows.children(Some(row)));
    }
    let options = write::Options {
        top: Some(3),
        width: Some(80),
        ..write::Options::default()
    };
    let arrangement = Arrangement::new(view, None, "", &Cancel::default());
    write::table(&mut io::sink(), &arrangement, options).expect("a sink takes all");
}

/// Follows the code of an object file, and the pointers to its functions.
pub fn analyse_code(bytes: &[u8]) {
    let input = Input {
        path: "input",
        text: "",
        bytes,
        limits: Limits::default(),
        debug_files: &[],
        fragments: None,
    };
    let object = Object::parse(&input).expect("an object file");
    let layout = Layout::new(&object.file);
    code::analyse(&layout, None, &[]).expect("a decoder");
    code::flow::analyse(&object, &layout);
}

/// Demangles, shortens and compares two names, one to a line.
pub fn names(text: &str) {
    let (one, other) = text.split_once('\n').unwrap_or((text, text));
    let (one, other) = (Name::new(one), Name::new(other));
    one.brief();
    PairingKey::of_name(&one);
    let identity = Identity::of(&one);
    identity.agreement(&Identity::of(&other));
    identity.may_be(&other);
}

/// Filters a text by the query in its first line.
pub fn query(text: &str) {
    let (query, searched) = text.split_once('\n').unwrap_or((text, text));
    let query = Query::parse(query);
    for is_fuzzy in [false, true] {
        query.matches(&[Value::text(searched), 48_u64.into()], is_fuzzy);
        query.marks(searched, is_fuzzy);
    }
}

/// Colours a source file, and finds its includes.
pub fn source(text: &str) {
    for file_name in ["a.cpp", "a.rs"] {
        let mut highlighter = Highlighter::for_file(file_name);
        for line in text.lines() {
            highlighter.line(line);
        }
    }
    timing::fuzz::directives(text);
}

pub fn command_line(text: &str) {
    record::fuzz::command_line(text);
}

pub fn compile_commands(file: &Path) {
    record::fuzz::database(file);
    timing::fuzz::database(file);
}
