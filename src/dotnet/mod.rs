//! What the shipping .NET runtime tells of its JIT in a `.nettrace` file.
//!
//! A trace may be full of other events, so it is read as a stream. `container` cuts it into events, `events` decodes
//! those of the JIT, `compilations` gathers them by thread, and `trees` nests the calls of each compilation.

mod compilations;
mod container;
mod events;
mod model;
mod names;
mod trees;

use std::io::Read;

use crate::input::{Fault, FileLocation, Input, Log};
use compilations::Gatherer;
use container::{Container, Ending};
pub use model::{Compilation, JitTrace, Tier, Verdict};

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(container::MAGIC)
}

/// Reads a trace. One that breaks off keeps what its whole blocks hold.
pub fn read(stream: impl Read, log: &mut Log) -> Result<JitTrace, Fault> {
    let mut container = Container::open(stream)?;
    let mut gatherer = Gatherer::new(container.header);
    let ending = container.read_events(&mut |item| gatherer.take(item, log));
    let mut trace = gatherer.finish();
    log.records = trace.compilations.len();
    if trace.lost_events > 0 {
        let message = format!(
            "the runtime lost {} events, so methods may be missing; raise DOTNET_EventPipeCircularMB",
            trace.lost_events
        );
        log.warn_of_loss(FileLocation::File, message);
    }
    let fault = match ending {
        Ending::Whole => return Ok(trace),
        Ending::Early(fault) => fault,
    };
    if trace.compilations.is_empty() {
        return Err(fault);
    }
    let message = format!(
        "{}; methods compiled after this are missing",
        fault.note.message
    );
    log.warn_of_loss(fault.note.location, message);
    trace.is_cut_off = true;
    Ok(trace)
}
