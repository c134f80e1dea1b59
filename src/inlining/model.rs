//! One translation unit's decisions, and the trees that they make.
//!
//! A function that is inlined brings along what was inlined into it. Such subtrees are shared, never copied: a real
//! build's would expand to a hundred million nodes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::jitted::{JittedCode, TraceGaps};
use super::reasons::Reason;
use crate::id::{Id, IdVec, define_id};
use crate::symbols::{Name, Position};

define_id! {
    /// A unit among those of a build.
    pub UnitId
}

define_id! {
    /// A caller or a callee within one unit.
    pub InlineFunctionId
}

define_id! {
    /// A decision within one unit. Decisions are numbered in the order they were made.
    pub DecisionId
}

define_id! {
    /// A node within one unit.
    pub InlineNodeId
}

/// The radix of tokens and hashes in the XML of CoreCLR's JIT of 2016.
pub const DECIMAL: u32 = 10;
/// The radix of tokens and hashes in the XML of today's JIT.
pub const HEX: u32 = 16;
/// The length of a token that is written in hex.
pub const HEX_TOKEN_DIGITS: usize = 8;
/// What CoreCLR writes for an IL offset that it does not know.
pub const NO_OFFSET: u32 = u32::MAX;

/// The compiler and format that a unit's decisions come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Producer {
    Llvm,
    Gcc,
    /// With the radix of its tokens and hashes.
    CoreClrXml(u32),
    CoreClrText,
    /// The events of the shipping runtime.
    CoreClrTrace,
}

impl Producer {
    pub fn compiler(self) -> &'static str {
        match self {
            Producer::Llvm => "LLVM",
            Producer::Gcc => "GCC",
            Producer::CoreClrXml(_) | Producer::CoreClrText => "CoreCLR",
            Producer::CoreClrTrace => "the .NET runtime",
        }
    }
}

/// The run of a compiler that a unit's decisions were made in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// A compile, which may have left the rest to an LTO link.
    Compile,
    /// A compile that is known to have made machine code.
    CompileToCode,
    /// An LTO link, full or thin.
    Link,
}

/// Whether a decision is the last word on its call.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Final,
    /// A later verdict holds instead. It is not shown, but still marks where the call is in trees that inherit it.
    Overruled,
    /// A later attempt has taken its place in the same tree.
    Replaced,
}

/// CoreCLR's identity of a method. Its text trees have no hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MethodId {
    pub token: Option<u32>,
    pub hash: Option<u32>,
}

/// The compiler's verdict on one call.
#[derive(Clone)]
pub struct Decision {
    pub callee: InlineFunctionId,
    pub caller: InlineFunctionId,
    pub is_inlined: bool,
    pub standing: Standing,
    pub reason: Reason,
    pub cost: Option<InlineCost>,
    /// The call's own frame, `name:line:column`, as LLVM writes it.
    pub site: Option<Box<str>>,
    /// The remark gave no site, and no other call in its function showed how the frame is named and where it starts.
    pub is_site_inferred: bool,
    pub position: Option<Position>,
    /// The IL offset in the dump; in today's JIT that of the statement.
    pub offset: Option<u32>,
    /// That of the call instruction, known from a verbose text tree.
    pub call_offset: Option<u32>,
    pub data: Option<Box<str>>,
    /// `CollectData`, in a replay file.
    pub is_flagged: bool,
    /// It is somewhere within its node's parent, but a trace does not say how deep.
    pub is_parent_uncertain: bool,
    /// A trace says that the callee is refused wherever it is called.
    pub holds_everywhere: bool,
}

/// LLVM's estimate for a call, and the threshold that it had to stay below.
#[derive(Clone, Copy)]
pub struct InlineCost {
    pub cost: i64,
    pub threshold: i64,
}

impl InlineCost {
    /// A cost below this comes only from the bonus of 15,000 that LLVM gives the last call to a static function.
    /// Its other bonuses are at most about 100 each.
    const LAST_CALL_LIMIT: i64 = -2_000;

    /// Whether the callee could be deleted once this call was inlined, which outweighs nearly any size.
    pub fn is_of_last_call(self) -> bool {
        self.cost < Self::LAST_CALL_LIMIT
    }
}

impl Decision {
    /// A decision of which nothing else is known yet.
    pub fn new(
        callee: InlineFunctionId,
        caller: InlineFunctionId,
        is_inlined: bool,
        reason: Reason,
    ) -> Self {
        Decision {
            callee,
            caller,
            is_inlined,
            standing: Standing::Final,
            reason,
            cost: None,
            site: None,
            is_site_inferred: false,
            position: None,
            offset: None,
            call_offset: None,
            data: None,
            is_flagged: false,
            is_parent_uncertain: false,
            holds_everywhere: false,
        }
    }

    /// Whether both are about the same callee at the same source position.
    pub fn is_same_call(&self, other: &Decision) -> bool {
        self.callee == other.callee && self.position == other.position
    }

    /// Whether the callee has no definition in the unit.
    pub fn is_unavailable(&self) -> bool {
        self.reason.is_unavailable()
    }

    /// Whether it was inlined because the callee is `always_inline`.
    pub fn is_always(&self) -> bool {
        self.is_inlined && self.reason.is_always()
    }

    /// The IL offset by which the JIT looks this call up in a replay file.
    pub fn lookup_offset(&self) -> Option<u32> {
        self.call_offset.or(self.offset)
    }
}

/// A decision with the calls below it. Several trees may share one node.
#[derive(Clone)]
pub struct InlineNode {
    /// If it is older than an ancestor's, the node was inherited.
    pub decision: DecisionId,
    pub children: Vec<InlineNodeId>,
    /// Successful inlines below it, saturating.
    pub size: u64,
    /// The latest decision at or below it.
    pub newest: DecisionId,
    /// It may be changed in place only while this is its function's epoch; after that it is shared.
    pub epoch: u32,
}

/// How a function appears in sites.
pub struct SiteFrame {
    pub name: Box<str>,
    /// Offsets count from the line of its name, whereas a remark places a function at its opening brace.
    pub first_line: Option<u32>,
}

/// A caller or a callee, with the tree of the calls in it.
pub struct InlineFunction {
    pub name: Name,
    pub method: MethodId,
    pub position: Option<Position>,
    pub frame: Option<SiteFrame>,
    pub children: Vec<InlineNodeId>,
    /// It changes whenever the function is inlined, since its nodes are shared from then on.
    pub epoch: u32,
    /// It is listed even without children, as a CoreCLR dump lists every method.
    pub is_root: bool,
    /// A method's `HotSize` and the like.
    pub measures: Vec<(&'static str, i64)>,
    /// Set for a compilation in a trace.
    pub jitted: Option<Box<JittedCode>>,
}

impl InlineFunction {
    pub fn new(name: Name) -> Self {
        InlineFunction {
            name,
            method: MethodId::default(),
            position: None,
            frame: None,
            children: Vec::new(),
            epoch: 0,
            is_root: false,
            measures: Vec::new(),
            jitted: None,
        }
    }

    /// The line that the offsets in its sites count from, if a site has shown it.
    pub fn first_line(&self) -> Option<u32> {
        self.frame.as_ref()?.first_line
    }
}

/// The decisions of one translation unit, or of one CoreCLR dump.
pub struct InlineUnit {
    pub path: Arc<str>,
    pub producer: Producer,
    pub stage: Stage,
    /// Its log does not say where units end. If compilers wrote at once, it holds a copy of a function for each.
    pub is_inferred: bool,
    /// GCC counted more inlines than it reported.
    pub lacks_some_inlines: bool,
    pub gaps: TraceGaps,
    pub functions: IdVec<InlineFunctionId, InlineFunction>,
    pub decisions: IdVec<DecisionId, Decision>,
    pub nodes: IdVec<InlineNodeId, InlineNode>,
    /// The names of the values in `Data`.
    pub schema: Vec<String>,
}

impl InlineUnit {
    pub fn new(path: &str, producer: Producer) -> Self {
        InlineUnit {
            path: path.into(),
            producer,
            stage: Stage::Compile,
            is_inferred: false,
            lacks_some_inlines: false,
            gaps: TraceGaps::default(),
            functions: IdVec::default(),
            decisions: IdVec::default(),
            nodes: IdVec::default(),
            schema: Vec::new(),
        }
    }

    pub fn add_function(&mut self, name: Name) -> InlineFunctionId {
        self.functions.push(InlineFunction::new(name))
    }

    /// Adds a decision with a node of its own, for producers that print whole trees. Sizes follow with `count_sizes`.
    pub fn add_leaf(&mut self, parent: Option<InlineNodeId>, decision: Decision) -> InlineNodeId {
        let caller = decision.caller;
        let node = self.nodes.push(InlineNode {
            decision: self.decisions.push(decision),
            children: Vec::new(),
            size: 0,
            // Nothing in a printed tree is inherited, so every node has to count as leading to a new decision.
            newest: DecisionId::from_index(u32::MAX as usize),
            epoch: 0,
        });
        self.children_mut(caller, parent).push(node);
        node
    }

    /// Sets the size of every node that `add_leaf` made.
    pub fn count_sizes(&mut self) {
        for node in self.nodes.ids().rev() {
            self.nodes[node].size = self.size_of(&self.nodes[node].children);
        }
    }

    /// The children of `parent`, or without one those of the function itself.
    pub fn children_mut(
        &mut self,
        function: InlineFunctionId,
        parent: Option<InlineNodeId>,
    ) -> &mut Vec<InlineNodeId> {
        match parent {
            Some(parent) => &mut self.nodes[parent].children,
            None => &mut self.functions[function].children,
        }
    }

    pub fn node(&self, node: InlineNodeId) -> &InlineNode {
        &self.nodes[node]
    }

    pub fn decision(&self, node: InlineNodeId) -> &Decision {
        &self.decisions[self.nodes[node].decision]
    }

    pub fn callee(&self, node: InlineNodeId) -> &InlineFunction {
        &self.functions[self.decision(node).callee]
    }

    /// The successful inlines among and below `nodes`.
    pub fn size_of(&self, nodes: &[InlineNodeId]) -> u64 {
        let mut size: u64 = 0;
        for &node in nodes {
            size = size.saturating_add(self.node(node).size);
            size = size.saturating_add(self.decision(node).is_inlined.into());
        }
        size
    }

    /// The calls without a definition among and below `nodes`, saturating. A shared subtree is walked only once.
    pub fn unavailable_among(&self, nodes: &[InlineNodeId]) -> u64 {
        let mut counts = FxHashMap::<InlineNodeId, u64>::default();
        let sum = |counts: &FxHashMap<InlineNodeId, u64>, nodes: &[InlineNodeId]| {
            nodes
                .iter()
                .map(|node| counts[node])
                .fold(0, u64::saturating_add)
        };
        let mut pending = nodes.to_vec();
        while let Some(&node) = pending.last() {
            let children = &self.node(node).children;
            let before = pending.len();
            pending.extend(children.iter().filter(|child| !counts.contains_key(child)));
            if pending.len() > before {
                continue;
            }
            let decision = self.decision(node);
            let is_left = decision.is_unavailable() && decision.standing == Standing::Final;
            counts.insert(node, sum(&counts, children).saturating_add(is_left.into()));
            pending.pop();
        }
        sum(&counts, nodes)
    }

    /// Whether an LTO link may have gone on with its functions.
    pub fn awaits_link(&self) -> bool {
        !self.is_coreclr() && self.stage == Stage::Compile
    }

    pub fn is_rust(&self) -> bool {
        let mut positions = self
            .decisions
            .iter()
            .filter_map(|decision| decision.position.as_ref());
        positions
            .next()
            .is_some_and(|position| position.file.ends_with(".rs"))
    }

    /// Whether a miss stays one, with no further word, wherever its caller is inlined.
    pub fn is_never_retried(&self, miss: &Decision) -> bool {
        miss.is_unavailable() || self.producer == Producer::Gcc
    }

    pub fn is_coreclr(&self) -> bool {
        matches!(
            self.producer,
            Producer::CoreClrXml(_) | Producer::CoreClrText | Producer::CoreClrTrace
        )
    }

    pub fn is_trace(&self) -> bool {
        self.producer == Producer::CoreClrTrace
    }

    /// Whether it has a tree in which the depth of the inlines is unknown.
    pub fn has_flat_list(&self) -> bool {
        self.compilations().any(|code| code.is_flat)
    }

    /// The compilations of a trace. Other units have none.
    pub fn compilations(&self) -> impl Iterator<Item = &JittedCode> {
        let functions = self.functions.iter().take_while(|_| self.is_trace());
        functions.filter_map(|function| function.jitted.as_deref())
    }
}

/// Tells the units of one file apart: the second becomes `PATH#2`.
pub fn number_units(units: &mut [InlineUnit]) {
    for (unit, number) in units.iter_mut().zip(1..).skip(1) {
        unit.path = format!("{}#{number}", unit.path).into();
    }
}

/// The radix of the tokens in CoreCLR's XML.
///
/// A method's token starts with 06, which makes it eight digits in hex and nine in decimal.
pub fn radix(text: &str) -> u32 {
    let mut tokens = text
        .split("<Token>")
        .skip(1)
        .map(|rest| rest.split('<').next().unwrap_or_default().trim());
    match tokens.find(|token| token.len() >= HEX_TOKEN_DIGITS) {
        Some(token) if token.len() == HEX_TOKEN_DIGITS => HEX,
        _ => DECIMAL,
    }
}
