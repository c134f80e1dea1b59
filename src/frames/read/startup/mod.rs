//! Finds where the stacks of a linked file start, and closes the gaps that only come of starting them.

mod creators;
mod interrupts;
mod kernels;
mod tasks;

use object::{Object, ObjectSymbol, SymbolKind, SymbolSection};

use self::kernels::Kernels;
use crate::binary::code::{Analysis, CallKind, GapKind, Site};
use crate::binary::functions::ElfFunctionId;
use crate::binary::layout::Layout;
use crate::binary::processor::{self, Processor};
use crate::binary::source::SourceLines;
use crate::frames::model::CallSite;
use crate::frames::startup::{CodePlace, DataSymbol, DataSymbols, Startup};
use crate::settings::Settings;

/// A linked file, with what is known of it before its code is analysed.
pub struct StartupReader<'r, 'a, 'd> {
    layout: &'r Layout<'a>,
    lines: Option<&'r SourceLines<'d>>,
    processor: Processor,
    kernels: Kernels<'r>,
}

impl<'r, 'a, 'd> StartupReader<'r, 'a, 'd> {
    pub fn new(
        layout: &'r Layout<'a>,
        lines: Option<&'r SourceLines<'d>>,
        settings: &'r Settings,
    ) -> Self {
        StartupReader {
            layout,
            lines,
            processor: processor::of(layout.file),
            kernels: Kernels::new(layout, settings),
        }
    }

    /// The functions that leave the main stack for the first task, and so never return.
    pub fn starters(&self) -> Vec<ElfFunctionId> {
        let names = self.kernels.all().flat_map(|kernel| &kernel.starts);
        names
            .flat_map(|name| self.kernels.functions(name))
            .collect()
    }

    pub fn read(&self, analysis: &mut Analysis<'_, 'a>) -> Startup {
        let file = self.layout.file;
        let mut startup = Startup {
            entry: analysis
                .function_of(file.entry())
                .filter(|_| file.entry() != 0 || self.processor != Processor::Hosted),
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

    /// Under an operating system, the built-in kernels' functions are in a library that was compiled apart.
    fn may_hold_kernel(&self) -> bool {
        self.processor != Processor::Hosted || self.kernels.has_stated()
    }

    /// A program under an operating system may have a million, so of those only the absolute ones are kept.
    fn data_symbols(&self) -> DataSymbols {
        let wants_all = self.may_hold_kernel();
        let mut symbols = Vec::new();
        for symbol in self.layout.file.symbols() {
            let is_absolute = symbol.section() == SymbolSection::Absolute;
            if (wants_all || is_absolute)
                && matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Unknown)
                && !symbol.is_undefined()
                && let Ok(name) = symbol.name()
                && !name.starts_with(['$', '.'])
            {
                symbols.push(DataSymbol {
                    name: name.into(),
                    value: symbol.address(),
                    size: symbol.size(),
                    is_absolute,
                });
            }
        }
        DataSymbols(symbols)
    }

    fn place(&self, function: ElfFunctionId, site: Site) -> CodePlace<ElfFunctionId> {
        let chain = self
            .lines
            .map(|lines| lines.chain(site))
            .unwrap_or_default();
        let site = if !chain.is_empty() {
            CallSite::Inlined(chain.into())
        } else if site.part == function {
            CallSite::Offset(site.offset)
        } else {
            CallSite::ColdOffset(site.offset)
        };
        CodePlace {
            function,
            site: Some(site),
        }
    }
}
