//! The core modules within a component.

use wasmparser::{Parser, Payload, Result};

/// The ids of a component's sections.
const CORE_MODULE_SECTION: u8 = 1;
const COMPONENT_SECTION: u8 = 4;

/// A module or a component, and where in the file it starts.
#[derive(Clone, Copy)]
pub struct Embedded<'a> {
    pub bytes: &'a [u8],
    pub offset: u64,
}

/// Every core module of `file`. If that is no component, it is the only one itself.
pub fn core_modules(file: &[u8]) -> Result<Vec<Embedded<'_>>> {
    let mut modules = Vec::new();
    let mut pending = vec![Embedded {
        bytes: file,
        offset: 0,
    }];
    while let Some(next) = pending.pop() {
        if !Parser::is_component(next.bytes) {
            modules.push(next);
            continue;
        }
        for payload in Parser::new(next.offset).parse_all(next.bytes) {
            if let Payload::UnknownSection {
                id: CORE_MODULE_SECTION | COMPONENT_SECTION,
                contents,
                range,
            } = payload?
            {
                pending.push(Embedded {
                    bytes: contents,
                    offset: range.start,
                });
            }
        }
    }
    Ok(modules)
}
