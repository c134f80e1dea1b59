//! The choice between the two stacks that the inputs of a WebAssembly build may describe.
//!
//! A module's code shows its shadow stack, in linear memory. WAMR's figures, and those of any native code, are of the machine's
//! own stack. No path runs over both, so a pane is made of the inputs for one of them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::join::stem;
use super::model::{Evidence, FrameRecord};
use super::options::StackKind;
use super::read::wasm::WasmFile;
use super::shown_stack::{ShownStack, WamrCalls};
use super::wamr;

/// LLVM rounds every frame on the shadow stack up to a multiple of this.
const FRAME_ALIGNMENT: u64 = 16;

/// The records of one of the stacks.
pub struct ChosenStack {
    pub records: Vec<FrameRecord>,
    pub shown: ShownStack,
}

/// What a compiler's dump is of, judging by its sizes.
#[derive(Clone, Copy, PartialEq)]
enum DumpTarget {
    Wasm,
    Native,
    Wamr,
    Undecided,
}

/// Keeps the records of the `wanted` stack. By default that is the native one, if any input describes it.
pub fn choose(
    records: Vec<FrameRecord>,
    files: &mut [WasmFile],
    wanted: Option<StackKind>,
) -> ChosenStack {
    let of_wasm = dumps_of_wasm(&records, files);
    let (mut shadow, native): (Vec<_>, Vec<_>) = records
        .into_iter()
        .partition(|record| of_wasm.contains(&record.source));
    let has_shadow = files.iter().any(|file| !file.records.is_empty());
    let usual = if native.is_empty() {
        StackKind::Shadow
    } else {
        StackKind::Native
    };
    let mut shown = ShownStack {
        kind: wanted.unwrap_or(usual),
        is_certain: true,
        has_other: has_shadow,
        wamr_calls: WamrCalls::NotNeeded,
    };
    if shown.kind == StackKind::Native {
        shown.is_certain = native
            .iter()
            .any(|record| is_surely_native(record) || wamr::is_native_function(record));
        return ChosenStack {
            records: native,
            shown,
        };
    }
    shown.has_other = !native.is_empty();
    for file in files {
        shadow.append(&mut file.records);
    }
    ChosenStack {
        records: shadow,
        shown,
    }
}

/// The inputs among those of `records` that a compiler wrote while it made `files`.
///
/// A `.su` file or a remark does not name its target. But it lies beside its object, or else has the module's own sizes.
fn dumps_of_wasm(records: &[FrameRecord], files: &[WasmFile]) -> FxHashSet<Arc<str>> {
    let mut by_source = FxHashMap::<&Arc<str>, Vec<&FrameRecord>>::default();
    for record in records {
        by_source.entry(&record.source).or_default().push(record);
    }
    let build = WasmBuild::new(files, records);
    let targets: Vec<(&Arc<str>, DumpTarget)> = by_source
        .into_iter()
        .map(|(source, records)| (source, build.target_of(source, &records)))
        .collect();
    let has = |wanted| targets.iter().any(|&(_, target)| target == wanted);
    // The linker may have dropped all functions of a unit.
    let is_one_build = has(DumpTarget::Wasm) && !has(DumpTarget::Native);
    let mut sources = FxHashSet::default();
    for &(source, target) in &targets {
        if target == DumpTarget::Wasm || (target == DumpTarget::Undecided && is_one_build) {
            sources.insert(source.clone());
        }
    }
    sources
}

/// What dumps are compared with.
struct WasmBuild<'r> {
    /// The frames of the functions with each readable name.
    frames: FxHashMap<&'r str, Vec<u64>>,
    wasm_stems: FxHashSet<&'r str>,
    native_stems: FxHashSet<&'r str>,
}

impl<'r> WasmBuild<'r> {
    fn new(files: &'r [WasmFile], others: &'r [FrameRecord]) -> Self {
        let mut frames = FxHashMap::<_, Vec<_>>::default();
        // Demangling takes time, and a module alone needs none.
        if !others.is_empty() {
            for record in files.iter().flat_map(|file| &file.records) {
                for name in record.names() {
                    let known = frames.entry(name.readable()).or_default();
                    known.extend(record.code.as_ref().map(|code| code.bytes));
                }
            }
        }
        let objects = files.iter().filter(|file| file.is_relocatable);
        let native = others.iter().filter(|one| one.evidence == Evidence::Object);
        WasmBuild {
            frames,
            wasm_stems: objects.map(|file| stem(&file.path)).collect(),
            native_stems: native.map(|record| stem(&record.source)).collect(),
        }
    }

    fn target_of(&self, source: &str, records: &[&FrameRecord]) -> DumpTarget {
        if records.iter().copied().any(wamr::is_native_function) {
            return DumpTarget::Wamr;
        }
        if records.iter().copied().any(is_surely_native) {
            return DumpTarget::Native;
        }
        let is_beside_wasm = self.wasm_stems.contains(stem(source));
        if is_beside_wasm != self.native_stems.contains(stem(source)) {
            return if is_beside_wasm {
                DumpTarget::Wasm
            } else {
                DumpTarget::Native
            };
        }
        let mut equal = 0_usize;
        let mut different = 0;
        for record in records {
            let Some(frames) = self.frames.get(record.name.readable()) else {
                continue;
            };
            // A realigned frame is larger than the compiler says.
            let is_plain = |bytes: &u64| bytes.is_multiple_of(FRAME_ALIGNMENT);
            if frames.iter().any(|&bytes| Some(bytes) == record.bytes) {
                equal += 1;
            } else if record.bytes.is_some() && frames.iter().any(is_plain) {
                different += 1;
            }
        }
        match equal.cmp(&different) {
            std::cmp::Ordering::Greater => DumpTarget::Wasm,
            std::cmp::Ordering::Less => DumpTarget::Native,
            std::cmp::Ordering::Equal => DumpTarget::Undecided,
        }
    }
}

/// Whether a record is from an object file or from GCC, or has a size that no frame on the shadow stack has.
pub fn is_surely_native(record: &FrameRecord) -> bool {
    matches!(record.evidence, Evidence::Linked | Evidence::Object)
        || record.evidence.is_from_gcc()
        || record
            .bytes
            .is_some_and(|bytes| !bytes.is_multiple_of(FRAME_ALIGNMENT))
}
