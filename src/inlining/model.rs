//! One translation unit's decisions, and the trees that they make.
//!
//! A function that is inlined brings along what was inlined into it. Such subtrees are shared, never copied: a real
//! build's would expand to a hundred million nodes.

use std::sync::Arc;

use super::reasons::Reason;
use crate::symbols::{Name, Position};

/// The radix of tokens and hashes in the XML of CoreCLR's JIT of 2016.
pub const DECIMAL: u32 = 10;
/// The radix of tokens and hashes in the XML of today's JIT.
pub const HEX: u32 = 16;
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
}

impl Producer {
    pub fn compiler(self) -> &'static str {
        match self {
            Producer::Llvm => "LLVM",
            Producer::Gcc => "GCC",
            Producer::CoreClrXml(_) | Producer::CoreClrText => "CoreCLR",
        }
    }
}

/// CoreCLR's identity of a method. Its text trees have no hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MethodId {
    pub token: Option<u32>,
    pub hash: Option<u32>,
}

/// The compiler's verdict on one call.
#[derive(Clone, Default)]
pub struct Decision {
    /// Indices of functions.
    pub callee: usize,
    pub caller: usize,
    pub is_inlined: bool,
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
}

/// LLVM's estimate for a call, and the threshold that it had to stay below.
#[derive(Clone, Copy)]
pub struct InlineCost {
    pub cost: i64,
    pub threshold: i64,
}

impl Decision {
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
#[derive(Clone, Default)]
pub struct InlineNode {
    /// Decisions are numbered in the order they were made. One older than an ancestor was inherited.
    pub decision: u32,
    pub children: Vec<u32>,
    /// Successful inlines below it, saturating.
    pub size: u64,
    /// The latest decision at or below it.
    pub newest: u32,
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
    pub children: Vec<u32>,
    pub epoch: u32,
    /// It is listed even without children, as a CoreCLR dump lists every method.
    pub is_root: bool,
    /// A method's `HotSize` and the like.
    pub measures: Vec<(&'static str, i64)>,
}

/// The decisions of one translation unit, or of one CoreCLR dump.
pub struct InlineUnit {
    pub path: Arc<str>,
    pub producer: Producer,
    pub functions: Vec<InlineFunction>,
    pub decisions: Vec<Decision>,
    pub nodes: Vec<InlineNode>,
    /// The names of the values in `Data`.
    pub schema: Vec<String>,
}

impl InlineUnit {
    pub fn new(path: &str, producer: Producer) -> Self {
        InlineUnit {
            path: path.into(),
            producer,
            functions: Vec::new(),
            decisions: Vec::new(),
            nodes: Vec::new(),
            schema: Vec::new(),
        }
    }

    pub fn add_function(&mut self, name: Name) -> usize {
        self.functions.push(InlineFunction {
            name,
            method: MethodId::default(),
            position: None,
            frame: None,
            children: Vec::new(),
            epoch: 0,
            is_root: false,
            measures: Vec::new(),
        });
        self.functions.len() - 1
    }

    /// Adds a decision with a node of its own, for producers that print whole trees. Sizes follow with `count_sizes`.
    pub fn add_leaf(&mut self, parent: Option<u32>, decision: Decision) -> u32 {
        let id = self.nodes.len() as u32;
        match parent {
            Some(parent) => self.nodes[parent as usize].children.push(id),
            None => self.functions[decision.caller].children.push(id),
        }
        self.nodes.push(InlineNode {
            decision: self.decisions.len() as u32,
            newest: u32::MAX,
            ..InlineNode::default()
        });
        self.decisions.push(decision);
        id
    }

    pub fn count_sizes(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            self.nodes[index].size = self.size_of(&self.nodes[index].children);
        }
    }

    pub fn node(&self, id: u32) -> &InlineNode {
        &self.nodes[id as usize]
    }

    pub fn decision(&self, node: u32) -> &Decision {
        &self.decisions[self.node(node).decision as usize]
    }

    pub fn callee(&self, node: u32) -> &InlineFunction {
        &self.functions[self.decision(node).callee]
    }

    /// The successful inlines among and below `nodes`.
    pub fn size_of(&self, nodes: &[u32]) -> u64 {
        nodes.iter().fold(0, |sum, &node| {
            sum.saturating_add(self.node(node).size)
                .saturating_add(self.decision(node).is_inlined.into())
        })
    }

    pub fn is_coreclr(&self) -> bool {
        matches!(
            self.producer,
            Producer::CoreClrXml(_) | Producer::CoreClrText
        )
    }
}

/// The frames of a site, outermost first. A frame's name may itself hold ` @ `.
pub fn split_site(site: &str) -> Vec<&str> {
    let mut frames = Vec::new();
    let mut start = 0;
    for (at, separator) in site.match_indices(" @ ") {
        if at >= start && site[..at].ends_with(|c: char| c.is_ascii_digit()) {
            frames.push(&site[start..at]);
            start = at + separator.len();
        }
    }
    frames.push(&site[start..]);
    frames.reverse();
    frames
}

pub fn without_discriminator(frame: &str) -> &str {
    frame
        .rsplit_once('.')
        .filter(|(_, number)| number.bytes().all(|byte| byte.is_ascii_digit()))
        .map_or(frame, |(rest, _)| rest)
}

/// Splits a frame into the function's name and the line offset.
pub fn split_frame(frame: &str) -> Option<(&str, u32)> {
    let (name, offset) = frame.rsplit_once(':')?.0.rsplit_once(':')?;
    Some((name, offset.parse().ok()?))
}

/// The radix of the tokens in CoreCLR's XML. A method's token starts with 06, which makes it eight digits in hex and nine in decimal.
pub fn radix(text: &str) -> u32 {
    let first = text
        .split("<Token>")
        .skip(1)
        .map(|rest| rest.split('<').next().unwrap_or_default().trim())
        .find(|token| token.len() >= 8);
    if first.is_some_and(|token| token.len() == 8) {
        HEX
    } else {
        DECIMAL
    }
}

/// Whether a name is mangled for C++ or Rust.
pub fn is_mangled(name: &str) -> bool {
    name.starts_with("_Z") || name.starts_with("_R")
}
