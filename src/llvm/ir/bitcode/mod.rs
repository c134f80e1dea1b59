//! The reader of LLVM bitcode, from `-flto`, `-emit-llvm -c`, `llvm-as` or rustc.
//!
//! ```text
//! BC C0 DE
//! IDENTIFICATION_BLOCK   the producer, such as "LLVM22.1.0"
//! MODULE_BLOCK           types, globals, constants and metadata, and then a FUNCTION_BLOCK for each definition
//! STRTAB_BLOCK           the names of the globals of the modules before it
//! ```
//!
//! It follows `BitcodeReader.cpp` and `MetadataLoader.cpp`, and gives the model that the module's text would give.
//! `globals` reads what a module has outside its functions, `body` reads each function on some core, and `assemble`
//! joins them.

mod allowance;
mod assemble;
mod body;
mod constants;
mod container;
mod globals;
mod metadata;
#[cfg(test)]
mod tests;
mod types;

use rayon::prelude::*;

use self::allowance::Allowance;
use self::body::Body;
use self::container::{Container, StoredModule};
use self::globals::Globals;
use super::module::Module;
use crate::input::{Fault, Input, Log};
use crate::llvm::bitstream::Damage;

/// A function takes microseconds to read, so a thread is not worth waking for fewer.
const FEWEST_BODIES_FOR_A_THREAD: usize = 64;

/// Whether the input is bitcode, or an object file with bitcode in it.
pub fn probe(input: &Input) -> bool {
    Container::of(input.bytes).is_some()
}

/// Whether the input is bitcode that may be what code was generated from, and not only an input of LTO.
pub fn probe_final(input: &Input) -> bool {
    let Some(container) = Container::of_bare(input.bytes) else {
        return false;
    };
    let Ok(modules) = container.modules() else {
        return true;
    };
    !modules.iter().any(|one| globals::has_summary(&one.block))
}

/// Reads every module of the input.
pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Module>, Fault> {
    let container = Container::of(input.bytes).ok_or_else(|| Fault::file("not LLVM bitcode"))?;
    let mut allowance = Allowance::for_file(input.bytes.len());
    let mut modules = Vec::new();
    for stored in container.modules()? {
        let read = read_module(&stored, &mut allowance);
        let module = read.map_err(|damage| container.fault(&damage, &stored.producer))?;
        if let Some(mut module) = module {
            // What an object carries beside its code is kept for LTO.
            module.is_unoptimized |= container.is_embedded;
            modules.push(module);
        }
    }
    super::name_modules(&mut modules, input.path);
    for module in &modules {
        log.records += module.definitions().count();
    }
    Ok(modules)
}

/// Gives `None` for what ThinLTO writes for its own link, which has a module's summary and no code.
fn read_module(stored: &StoredModule, allowance: &mut Allowance) -> Result<Option<Module>, Damage> {
    let globals = Globals::read(stored, allowance)?;
    if globals.is_only_summary() {
        return Ok(None);
    }
    let definitions = globals.definitions(&stored.block)?;
    let bodies: Vec<Result<Body, Damage>> = definitions
        .par_iter()
        .with_min_len(FEWEST_BODIES_FOR_A_THREAD)
        .map(|definition| Body::read(definition, &globals))
        .collect();
    // Collected apart, so that it is always the first damage that is reported.
    let bodies: Vec<Body> = bodies.into_iter().collect::<Result<_, _>>()?;
    let module = assemble::assemble(&globals, &bodies, allowance);
    allowance.check(&stored.block)?;
    Ok(Some(module))
}
