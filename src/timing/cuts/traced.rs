//! What one unit's trace shows of its headers, with the paths as the compiler spelled them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::id::IdVec;
use crate::symbols::Position;
use crate::timing::build_times::read_trace_again;
use crate::timing::timer_names::{is_header, without_macro_spelling};
use crate::timing::tree::{TimerId, TimerNodeId, TimerTree};
use crate::timing::unit::{StoredReport, TimedUnit};

/// The extensions of the files that clang compiles.
pub const SOURCE_EXTENSIONS: [&str; 9] = ["c", "cc", "cpp", "cxx", "c++", "C", "m", "mm", "cu"];

/// The headers of one trace.
pub struct UnitTrace {
    pub label: String,
    /// The real path of the trace, if it is a file of its own.
    pub path: Option<PathBuf>,
    pub written: Option<SystemTime>,
    /// The source file, if the trace mentions it.
    pub source: Option<String>,
    /// In the order in which they were first entered.
    pub headers: Vec<TracedHeader>,
}

/// A header as one file included it.
pub struct TracedHeader {
    pub path: String,
    /// An index into the headers. `None` stands for the source file.
    pub includer: Option<usize>,
    /// Its time without that of the headers that it includes.
    pub own_time: u64,
    pub count: u64,
}

impl UnitTrace {
    pub fn read(unit: &TimedUnit) -> Result<Self> {
        let mut trace = UnitTrace {
            label: unit.name.label.clone(),
            path: None,
            written: None,
            source: unit.name.traced_source.clone(),
            headers: Vec::new(),
        };
        match &unit.report {
            StoredReport::InMemory(report) => trace.add(&report.tree),
            StoredReport::InFile(file) => {
                let reports = read_trace_again(file)
                    .map_err(|fault| Error::new(fault.note.at(&trace.label)))?;
                if let Some(report) = reports.first() {
                    trace.add(&report.tree);
                }
                trace.path = file.origin.real_path();
                trace.written = trace.path.as_deref().and_then(modified);
            }
        }
        Ok(trace)
    }

    fn add(&mut self, tree: &TimerTree) {
        // A span that straddles another has several nodes.
        let mut indices = FxHashMap::<(Option<usize>, TimerId), usize>::default();
        let mut innermost: IdVec<TimerNodeId, Option<usize>> = vec![None].into();
        for id in tree.ids() {
            let node = &tree[id];
            let mut header = innermost[node.parent];
            if is_header(tree.name(node.timer)) {
                let index = *indices.entry((header, node.timer)).or_insert_with(|| {
                    self.headers.push(TracedHeader {
                        path: tree.detail(node.timer).to_owned(),
                        includer: header,
                        own_time: 0,
                        count: 0,
                    });
                    self.headers.len() - 1
                });
                self.headers[index].count += node.count;
                header = Some(index);
            }
            match header {
                Some(index) => {
                    let time = &mut self.headers[index].own_time;
                    *time = time.saturating_add(node.flat);
                }
                None if self.source.is_none() => self.source = source_parsed_in(tree, node.timer),
                None => {}
            }
            innermost.push(header);
        }
        // A source file that another includes is no unit.
        if self
            .headers
            .iter()
            .any(|header| Some(&header.path) == self.source.as_ref())
        {
            self.source = None;
        }
    }
}

/// The source file of the declaration that a timer parses.
fn source_parsed_in(tree: &TimerTree, timer: TimerId) -> Option<String> {
    if tree.name(timer) != "ParseDeclarationOrFunctionDefinition" {
        return None;
    }
    let position = Position::parse(without_macro_spelling(tree.detail(timer)));
    let (_, extension) = position.file.rsplit_once('.')?;
    SOURCE_EXTENSIONS
        .contains(&extension)
        .then(|| position.file.to_string())
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
