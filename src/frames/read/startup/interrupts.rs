//! The handlers of a linked file, and the main stack that they share with its entry.

use object::{Object, ObjectSection, ObjectSymbol};

use super::reader::StartupReader;
use crate::binary::code::{Analysis, CallKind, FunctionCode, GapKind, Target, VectorTable};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::processor::Processor;
use crate::frames::startup::{
    CodePlace, DataSymbols, Doubt, DoubtKind, Handler, Interrupts, Startup,
};
use crate::settings::StatedBudget;

/// What a Cortex-M pushes, with the word that may align it.
const BASIC_FRAME: u64 = 36;
/// The same with the registers of the floating-point unit.
const FPU_FRAME: u64 = 108;
/// The vectors in which kernels switch tasks.
const SVCALL: u64 = 11;
const PENDSV: u64 = 14;
/// No AVR has more levels of interrupts, so a handler of many vectors is not on the stack more often.
const MOST_AVR_LEVELS: usize = 4;
/// Where the linker puts an AVR's RAM.
const AVR_RAM: u64 = 0x80_0000;
/// Start-up code is no longer than this, unless `main` is inlined into it.
const LONGEST_START: u64 = 256;

/// How linker scripts give the size of the main stack. The first that a file has counts.
const MAIN_STACKS: [&str; 11] = [
    "_Min_Stack_Size",
    "__StackTop - __StackLimit",
    "_estack - _sstack",
    "_stack_start - _stack_end",
    "__stack_size",
    "__stack_size__",
    "__STACK_SIZE",
    "_stack_size",
    "Stack_Size",
    "STACK_SIZE",
    "z_interrupt_stacks",
];

impl StartupReader<'_, '_, '_> {
    pub(super) fn add_interrupts(&self, analysis: &mut Analysis, startup: &mut Startup) {
        let found = match self.processor {
            Processor::CortexM { has_fpu } => {
                startup.frame_bytes = if has_fpu { FPU_FRAME } else { BASIC_FRAME };
                analysis.vector_table().map(|table| Interrupts {
                    handlers: read_vectors(analysis, &table, startup),
                    ..Interrupts::default()
                })
            }
            Processor::Riscv { .. } => self.traps(analysis, startup),
            Processor::Avr { has_levels } => read_jumps(analysis, has_levels, startup),
            Processor::Hosted | Processor::Other => return,
        };
        startup.has_main_stack = true;
        let Some(mut interrupts) = found else {
            return;
        };
        let mut budgets = MAIN_STACKS
            .iter()
            .filter_map(|text| text.parse::<StatedBudget>().ok());
        let stated = budgets.find(|budget| startup.symbols.bytes(budget).is_ok());
        interrupts.budget = stated.or_else(|| self.free_ram(&startup.symbols));
        startup.interrupts = Some(interrupts);
        for (id, function) in self.layout.functions.entries() {
            // The C library's start-up code loads the stack pointer once more.
            if Some(id) == startup.entry || function.names.contains(&"_start") {
                allow_loading_stack_pointer(&mut analysis.functions[id], function.size);
            }
        }
    }

    /// An AVR's stack has all RAM above the variables, unless a heap grows there too.
    fn free_ram(&self, symbols: &DataSymbols) -> Option<StatedBudget> {
        let mut functions = self.layout.functions.iter();
        if !matches!(self.processor, Processor::Avr { .. })
            || functions.any(|function| function.names.contains(&"malloc"))
        {
            return None;
        }
        let file = self.layout.file;
        let top = file.symbol_by_name("__stack")?.address() | AVR_RAM;
        let in_ram = file
            .sections()
            .filter(|section| (AVR_RAM..=top).contains(&section.address()));
        let ends = in_ram.map(|section| section.address().saturating_add(section.size()));
        let above_symbol: StatedBudget = "__stack - _end".parse().ok()?;
        let bytes = symbols.bytes(&above_symbol).ok()?;
        // A section of the user's may lie above `_end`.
        match ends.max().map(|end| top.saturating_sub(end)) {
            Some(free) if free < bytes => Some(StatedBudget::Bytes(free)),
            _ => Some(above_symbol),
        }
    }

    /// A RISC-V handler saves what it needs in its own frame.
    fn traps(&self, analysis: &Analysis, startup: &Startup) -> Option<Interrupts> {
        let starters = self.starters();
        let mut handlers = Vec::new();
        for function in analysis.trap_handlers() {
            let is_whole = !analysis.functions[function].is_fragment;
            if is_whole && Some(function) != startup.entry && !starters.contains(&function) {
                let halts = false;
                handlers.push(Handler { function, halts });
            }
        }
        (!handlers.is_empty() || startup.scheduler.is_some()).then_some(Interrupts {
            handlers,
            ..Interrupts::default()
        })
    }
}

fn read_vectors(
    analysis: &mut Analysis,
    table: &VectorTable,
    startup: &mut Startup,
) -> Vec<Handler> {
    startup.entry = Some(table.reset);
    let mut handlers = Vec::new();
    for vector in &table.vectors {
        match vector.handler {
            // An unused vector may start the program afresh.
            Some(function) if function == table.reset => {}
            Some(function) => {
                if startup.scheduler.is_some() {
                    allow_switching(&mut analysis.functions[function], vector.number);
                }
                let halts = halts(analysis, function);
                handlers.push(Handler { function, halts });
            }
            None => startup
                .doubts
                .push(unnamed_handler(vector.number, table.reset)),
        }
    }
    handlers
}

/// The vectors of an AVR are jumps. The return address that it pushes is part of a handler's frame.
fn read_jumps(analysis: &Analysis, has_levels: bool, startup: &mut Startup) -> Option<Interrupts> {
    let vectors = analysis.jump_vectors();
    let reset = (*vectors.first()?)?;
    startup.entry = Some(reset);
    let mut interrupts = Interrupts::default();
    for (number, &vector) in (0..).zip(&vectors).skip(1) {
        let Some(function) = vector else {
            startup.doubts.push(unnamed_handler(number, reset));
            continue;
        };
        let halts = halts(analysis, function);
        let times = interrupts
            .handlers
            .iter()
            .filter(|handler| handler.function == function);
        if function != reset && times.count() < MOST_AVR_LEVELS {
            interrupts.handlers.push(Handler { function, halts });
        }
    }
    let handlers: Vec<_> = interrupts
        .handlers
        .iter()
        .map(|handler| handler.function)
        .collect();
    interrupts.never_nest = !has_levels && !analysis.may_allow_interrupts(&handlers);
    Some(interrupts)
}

fn halts(analysis: &Analysis, handler: ObjectFunctionId) -> bool {
    analysis.never_returns(handler) && analysis.functions[handler].gaps.is_empty()
}

fn unnamed_handler(vector: u64, reset: ObjectFunctionId) -> Doubt<ObjectFunctionId> {
    Doubt {
        kind: DoubtKind::UnnamedHandler(vector),
        place: CodePlace {
            function: reset,
            site: None,
        },
    }
}

/// A kernel's switch returns from the exception by a value that it loads from the next task's stack.
fn allow_switching(code: &mut FunctionCode, vector: u64) {
    if vector == SVCALL || vector == PENDSV {
        code.gaps.retain(|gap| gap.kind != GapKind::UnknownReturn);
    }
    // A handler of system calls may really jump through a table.
    if vector == PENDSV {
        code.gaps.retain(|gap| gap.kind != GapKind::IndirectJump);
        code.calls
            .retain(|call| call.target != Target::Unknown || call.kind == CallKind::Call);
    }
}

/// Start-up code points the stack pointer at the top of the main stack, which is where its depth counts from.
fn allow_loading_stack_pointer(code: &mut FunctionCode, size: u64) {
    let first_call = code.calls.first().map(|call| call.site);
    code.gaps.retain(|gap| {
        let is_early = size <= LONGEST_START || first_call.is_none_or(|call| gap.site < call);
        gap.kind != GapKind::StackPointer || !is_early
    });
}
