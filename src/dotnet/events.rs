//! The payloads of the JIT's events. The runtime lists no fields for them, so they are known by provider and number.

use rustc_hash::FxHashMap;

use super::model::{Tier, Verdict};
use super::names::method_name;
use crate::input::{Cursor, Fault};
use crate::symbols::Name;

const RUNTIME: &str = "Microsoft-Windows-DotNETRuntime";
const PRIVATE_RUNTIME: &str = "Microsoft-Windows-DotNETRuntimePrivate";

/// The flag of a loaded method that the JIT compiled, as opposed to a precompiled one.
const IS_JITTED: u32 = 8;
const TIER_SHIFT: u32 = 7;
const TIER_MASK: u32 = 7;
/// The bit of a chunk's number that marks the last.
const LAST_CHUNK: u32 = 1 << 31;

/// The events that are read, under the runtime's names for them.
#[derive(Clone, Copy)]
pub enum EventKind {
    MethodJittingStarted,
    MethodJitInliningSucceeded,
    MethodJitInliningFailed,
    MethodLoadVerbose,
    JitRichDebugInfo,
}

impl EventKind {
    pub fn of(provider: &str, number: u32) -> Option<Self> {
        match (provider, number) {
            (RUNTIME, 143) => Some(EventKind::MethodLoadVerbose),
            (RUNTIME, 145) => Some(EventKind::MethodJittingStarted),
            (RUNTIME, 185) => Some(EventKind::MethodJitInliningSucceeded),
            (RUNTIME, 192) => Some(EventKind::MethodJitInliningFailed),
            (PRIVATE_RUNTIME, 189) => Some(EventKind::JitRichDebugInfo),
            _ => None,
        }
    }
}

/// A decoded event.
pub enum JitEvent<'a> {
    Started(Start),
    Decided(Decided),
    Loaded(Load),
    TreeChunk(TreeChunk<'a>),
}

/// The start of a compilation.
pub struct Start {
    /// The runtime's handle, which tells apart the instances of a generic method.
    pub method: u64,
    pub token: u32,
    pub il_bytes: u32,
    pub name: Name,
}

/// The verdict on one call.
pub struct Decided {
    pub compiled: Name,
    /// The compiled method, except for a refusal that was met while a callee was being read.
    pub inliner: Name,
    pub callee: Name,
    pub verdict: Verdict,
}

/// The arrival of a method's code, which ends its compilation.
pub struct Load {
    pub method: u64,
    pub code_bytes: u32,
    pub tier: Option<Tier>,
    pub is_jitted: bool,
}

/// A piece of the inline tree of the method that a thread compiled last.
pub struct TreeChunk<'a> {
    pub method: u64,
    pub number: u32,
    pub is_last: bool,
    pub bytes: &'a [u8],
}

/// Decodes events. It spells each method once, however often that comes up.
#[derive(Default)]
pub struct Decoder {
    /// By the bytes of type, name and signature.
    names: FxHashMap<Box<[u8]>, Name>,
}

impl Decoder {
    pub fn decode<'a>(
        &mut self,
        kind: EventKind,
        payload: &'a [u8],
    ) -> Result<JitEvent<'a>, Fault> {
        let fields = &mut Cursor::new(payload);
        Ok(match kind {
            EventKind::MethodJittingStarted => JitEvent::Started(self.start(fields)?),
            EventKind::MethodJitInliningSucceeded => JitEvent::Decided(self.success(fields)?),
            EventKind::MethodJitInliningFailed => JitEvent::Decided(self.refusal(fields)?),
            EventKind::MethodLoadVerbose => JitEvent::Loaded(load(fields)?),
            EventKind::JitRichDebugInfo => JitEvent::TreeChunk(tree_chunk(fields)?),
        })
    }

    fn start(&mut self, fields: &mut Cursor) -> Result<Start, Fault> {
        let method = fields.u64()?;
        let _module = fields.u64()?;
        Ok(Start {
            method,
            token: fields.u32()?,
            il_bytes: fields.u32()?,
            name: self.method(fields)?,
        })
    }

    fn success(&mut self, fields: &mut Cursor) -> Result<Decided, Fault> {
        Ok(Decided {
            compiled: self.method(fields)?,
            inliner: self.method(fields)?,
            callee: self.method(fields)?,
            verdict: Verdict::Inlined,
        })
    }

    /// A refusal has the fields of a success, and two more.
    fn refusal(&mut self, fields: &mut Cursor) -> Result<Decided, Fault> {
        let mut decided = self.success(fields)?;
        decided.verdict = Verdict::Refused {
            holds_everywhere: fields.u32()? != 0,
            reason: utf16_text(fields)?.into(),
        };
        Ok(decided)
    }

    fn method(&mut self, fields: &mut Cursor) -> Result<Name, Fault> {
        let mut start = *fields;
        let owner = utf16_bytes(fields)?;
        let name = utf16_bytes(fields)?;
        let signature = utf16_bytes(fields)?;
        let key = start.take(fields.offset - start.offset)?;
        if let Some(known) = self.names.get(key) {
            return Ok(known.clone());
        }
        let spelled = method_name(&decoded(owner), &decoded(name), &decoded(signature));
        let spelled = Name::new(&spelled);
        self.names.insert(key.into(), spelled.clone());
        Ok(spelled)
    }
}

fn load(fields: &mut Cursor) -> Result<Load, Fault> {
    let method = fields.u64()?;
    let _module = fields.u64()?;
    let _address = fields.u64()?;
    let code_bytes = fields.u32()?;
    let _token = fields.u32()?;
    let flags = fields.u32()?;
    Ok(Load {
        method,
        code_bytes,
        tier: Tier::from_number((flags >> TIER_SHIFT) & TIER_MASK),
        is_jitted: flags & IS_JITTED != 0,
    })
}

fn tree_chunk<'a>(fields: &mut Cursor<'a>) -> Result<TreeChunk<'a>, Fault> {
    let _runtime_instance = fields.integer(2)?;
    let method = fields.u64()?;
    let _native_version = fields.u64()?;
    let _il_version = fields.u64()?;
    let number = fields.u32()?;
    let size = fields.u32()?;
    Ok(TreeChunk {
        method,
        number: number & !LAST_CHUNK,
        is_last: number & LAST_CHUNK != 0,
        bytes: fields.take(size as usize)?,
    })
}

/// Reads a string of UTF-16 that ends in a zero unit.
pub fn utf16_text(fields: &mut Cursor) -> Result<String, Fault> {
    Ok(decoded(utf16_bytes(fields)?))
}

/// Reads such a string, and returns its bytes without the zero.
fn utf16_bytes<'a>(fields: &mut Cursor<'a>) -> Result<&'a [u8], Fault> {
    let mut ahead = *fields;
    let (units, _) = ahead.take(fields.remaining())?.as_chunks::<2>();
    let Some(length) = units.iter().position(|unit| *unit == [0, 0]) else {
        return Err(fields.fault("corrupt: a string does not end"));
    };
    let bytes = fields.take(2 * length)?;
    fields.take(2)?;
    Ok(bytes)
}

fn decoded(utf16: &[u8]) -> String {
    let (text, _) = encoding_rs::UTF_16LE.decode_without_bom_handling(utf16);
    text.into_owned()
}
