//! Gathers the events of each thread into compilations.
//!
//! A compilation can run a static constructor, which is compiled in turn, so each thread has a stack of open ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::container::{Event, Header, Item};
use super::events::{Decided, Decoder, JitEvent, Load, Start, TreeChunk};
use super::model::{Compilation, JitTrace, Tier};
use super::trees::{nest, parents_in_tree};
use crate::input::{FileLocation, Log};

/// A compilation that fails never ends, and stays on its stack. Beyond this many, the oldest are taken to be such.
const MOST_OPEN: usize = 256;
const NANOSECONDS_PER_SECOND: u128 = 1_000_000_000;

/// The state of reading one trace's events.
pub struct Gatherer {
    header: Header,
    decoder: Decoder,
    threads: FxHashMap<u64, JitThread>,
    ended: Vec<EndedCompilation>,
    trace: JitTrace,
}

/// What one thread is in the middle of.
#[derive(Default)]
struct JitThread {
    open: Vec<OpenCompilation>,
    /// The tree follows the end of its compilation.
    awaited_tree: Option<AwaitedTree>,
}

/// A compilation that has started.
struct OpenCompilation {
    start: Start,
    start_ticks: u64,
    nested_ticks: u64,
    decisions: Vec<Decided>,
}

/// A compilation whose code has arrived.
struct EndedCompilation {
    open: OpenCompilation,
    load: Load,
    ticks: u64,
    /// The parent of each node of the runtime's tree.
    parents: Option<Vec<usize>>,
}

/// The chunks of a tree that have come so far.
struct AwaitedTree {
    /// An index into the ended compilations.
    compilation: usize,
    next_chunk: u32,
    bytes: Vec<u8>,
}

impl Gatherer {
    pub fn new(header: Header) -> Self {
        Gatherer {
            header,
            decoder: Decoder::default(),
            threads: FxHashMap::default(),
            ended: Vec::new(),
            trace: JitTrace::default(),
        }
    }

    pub fn take(&mut self, item: Item, log: &mut Log) {
        match item {
            Item::Event(event) => self.take_event(&event, log),
            Item::Lost { thread, count } => {
                self.trace.lost_events += count;
                self.abandon(thread);
            }
        }
    }

    fn take_event(&mut self, event: &Event, log: &mut Log) {
        match self.decoder.decode(event.kind, event.payload) {
            Ok(JitEvent::Started(start)) => self.start(event, start),
            Ok(JitEvent::Decided(decided)) => self.decide(event, decided),
            Ok(JitEvent::Loaded(load)) => self.end(event, load),
            Ok(JitEvent::TreeChunk(chunk)) => self.add_chunk(event, &chunk),
            Err(_) => {
                let location = FileLocation::Offset(event.offset);
                log.skip_at(location, "an event of the JIT in this block is damaged");
                self.abandon(event.thread);
            }
        }
    }

    /// Forgets what a thread was compiling, since a tree that lacks events would be a wrong one. Each is counted when
    /// its end finds no start.
    fn abandon(&mut self, thread: u64) {
        self.threads.remove(&thread);
    }

    fn start(&mut self, event: &Event, start: Start) {
        let open = &mut self.threads.entry(event.thread).or_default().open;
        if open.len() == MOST_OPEN {
            open.remove(0);
            self.trace.partial_compilations += 1;
        }
        open.push(OpenCompilation {
            start,
            start_ticks: event.ticks,
            nested_ticks: 0,
            decisions: Vec::new(),
        });
    }

    fn decide(&mut self, event: &Event, decided: Decided) {
        let Some(thread) = self.threads.get_mut(&event.thread) else {
            return;
        };
        // The innermost may have failed. A stub, though, has another name here than at its start.
        let is_named = |open: &OpenCompilation| open.start.name == decided.compiled;
        let named = thread.open.iter().rposition(is_named);
        if let Some(index) = named.or(thread.open.len().checked_sub(1)) {
            thread.open[index].decisions.push(decided);
        }
    }

    fn end(&mut self, event: &Event, load: Load) {
        if !load.is_jitted {
            return;
        }
        let thread = self.threads.entry(event.thread).or_default();
        thread.awaited_tree = None;
        let is_same = |open: &OpenCompilation| open.start.method == load.method;
        let Some(index) = thread.open.iter().rposition(is_same) else {
            self.trace.partial_compilations += 1;
            return;
        };
        let open = thread.open.remove(index);
        self.trace.partial_compilations += thread.open.len() - index;
        thread.open.truncate(index);

        let ticks = event.ticks.saturating_sub(open.start_ticks);
        if let Some(outer) = thread.open.last_mut() {
            outer.nested_ticks = outer.nested_ticks.saturating_add(ticks);
        }
        thread.awaited_tree = Some(AwaitedTree {
            compilation: self.ended.len(),
            next_chunk: 0,
            bytes: Vec::new(),
        });
        self.ended.push(EndedCompilation {
            open,
            load,
            ticks,
            parents: None,
        });
    }

    fn add_chunk(&mut self, event: &Event, chunk: &TreeChunk) {
        let Some(thread) = self.threads.get_mut(&event.thread) else {
            return;
        };
        let Some(mut tree) = thread.awaited_tree.take() else {
            return;
        };
        let compilation = &mut self.ended[tree.compilation];
        if chunk.method != compilation.load.method || chunk.number != tree.next_chunk {
            return;
        }
        tree.bytes.extend(chunk.bytes);
        tree.next_chunk += 1;
        if chunk.is_last {
            compilation.parents = parents_in_tree(&tree.bytes, self.header.pointer_size);
        } else {
            thread.awaited_tree = Some(tree);
        }
    }

    pub fn finish(mut self) -> JitTrace {
        let mut trace = self.trace;
        for thread in self.threads.values() {
            trace.partial_compilations += thread.open.len();
        }
        let rate = u128::from(self.header.ticks_per_second);
        let nanoseconds = |ticks: u64| {
            u64::try_from(u128::from(ticks) * NANOSECONDS_PER_SECOND / rate).unwrap_or(u64::MAX)
        };
        self.ended.sort_by_key(|ended| ended.open.start_ticks);
        let mut compiled_later = FxHashSet::default();
        for ended in self.ended.into_iter().rev() {
            let EndedCompilation { open, load, .. } = ended;
            let is_entry = load.tier != Some(Tier::Osr);
            let nested = nest(&open.decisions, ended.parents.as_deref());
            trace.orphaned_refusals += nested.orphaned_refusals;
            trace.compilations.push(Compilation {
                name: open.start.name,
                token: open.start.token,
                tier: load.tier,
                il_bytes: open.start.il_bytes,
                code_bytes: load.code_bytes,
                nanoseconds: nanoseconds(ended.ticks),
                nested_nanoseconds: nanoseconds(open.nested_ticks.min(ended.ticks)),
                is_final: is_entry && compiled_later.insert(load.method),
                calls: nested.calls,
                is_flat: nested.is_flat,
            });
        }
        trace.compilations.reverse();
        trace
    }
}
