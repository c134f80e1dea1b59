//! A linked file, as the searches for its tasks and its handlers see it.

use object::{Object, ObjectSymbol, SymbolKind, SymbolSection};

use super::kernels::Kernels;
use crate::binary::code::Site;
use crate::binary::functions::ObjectFunctionId;
use crate::binary::layout::Layout;
use crate::binary::processor::{self, Processor};
use crate::binary::source::SourceLines;
use crate::frames::model::CallSite;
use crate::frames::startup::{CodePlace, DataSymbol, DataSymbols};
use crate::settings::Settings;

/// A linked file, with what is known of it before its code is analysed.
pub struct StartupReader<'r, 'a, 'd> {
    pub(super) layout: &'r Layout<'a>,
    pub(super) lines: Option<&'r SourceLines<'d>>,
    pub(super) processor: Processor,
    pub(super) kernels: Kernels<'r>,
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
    pub fn starters(&self) -> Vec<ObjectFunctionId> {
        let names = self.kernels.all().flat_map(|kernel| &kernel.starts);
        names
            .flat_map(|name| self.kernels.functions(name))
            .collect()
    }

    /// Under an operating system, the built-in kernels' functions are in a library that was compiled apart.
    pub(super) fn may_hold_kernel(&self) -> bool {
        self.processor != Processor::Hosted || self.kernels.has_stated()
    }

    /// A program under an operating system may have a million, so of those only the absolute ones are kept.
    pub(super) fn data_symbols(&self) -> DataSymbols {
        let wants_all = self.may_hold_kernel();
        // The linker moves an AVR's RAM out of the way of its code, except in the symbol for the stack's top.
        let address_mask = match self.processor {
            Processor::Avr { .. } => u16::MAX.into(),
            _ => u64::MAX,
        };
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
                    value: symbol.address() & address_mask,
                    size: symbol.size(),
                    is_absolute,
                });
            }
        }
        DataSymbols(symbols)
    }

    pub(super) fn place(
        &self,
        function: ObjectFunctionId,
        site: Site,
    ) -> CodePlace<ObjectFunctionId> {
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
