//! Finds where the stacks of a linked file start, and closes the gaps that only come of starting them.

mod creators;
mod interrupts;
mod kernels;
mod reader;
mod tasks;

pub use self::reader::StartupReader;
use crate::binary::code::{Analysis, CallKind, GapKind};
use crate::binary::container;
use crate::binary::processor::Processor;
use crate::frames::startup::Startup;

impl<'a> StartupReader<'_, 'a, '_> {
    pub fn read(&self, analysis: &mut Analysis<'_, 'a>) -> Startup {
        let entry = container::entry(self.layout.file);
        let mut startup = Startup {
            entry: analysis
                .function_of(entry)
                .filter(|_| entry != 0 || self.processor != Processor::Hosted),
            symbols: self.data_symbols(),
            ..Startup::default()
        };
        self.add_tasks(analysis, &mut startup);
        self.add_interrupts(analysis, &mut startup);
        for starter in self.starters() {
            let code = &mut analysis.functions[starter];
            code.calls.retain(|call| call.kind == CallKind::Call);
            code.gaps.retain(|gap| {
                use GapKind::*;
                !matches!(
                    gap.kind,
                    StackPointer | UnknownReturn | RanOffEnd | IndirectJump
                )
            });
        }
        startup
    }
}
