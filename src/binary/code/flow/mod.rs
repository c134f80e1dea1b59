//! Which functions have their addresses taken, and where those addresses go.
//!
//! This finds the candidates for a call through a pointer. It is apart from the analysis of the stack, and runs only
//! when it is asked for. Unlike that one it may be wrong, so no bound ever rests on it.
//!
//! An address moves between holders, such as a parameter or a member of a struct. One member of all structs of a type
//! is one holder. `walk`, `step`, `memory` and `calling` find the moves in each function, `data` finds the addresses that
//! variables start with, and `graph` follows the moves from each function to the calls.

mod calling;
mod data;
mod graph;
mod halves;
mod memory;
mod results;
mod step;
mod value;
mod walk;

use rayon::prelude::*;

pub use self::results::{Holder, PointerCall, PointerFlow, TakenFunction, Taker};
use self::value::Context;
use super::image::Image;
use super::{decode, relocate, stubs};
use crate::binary::layout::Layout;
use crate::binary::object_file::Object;
use crate::binary::variables::Variables;

/// Follows the pointers to functions in a file. `None` if there is no decoder for its architecture.
pub fn analyse<'a>(object: &Object, layout: &Layout<'a>) -> Option<PointerFlow<'a>> {
    let mut image = Image::new(layout, decode::machine(layout.file)?);
    relocate::apply(&mut image);
    image.stubs = stubs::find(&image);
    let variables = Variables::read(object);
    let context = Context::new(&image, &variables);
    let mut functions: Vec<_> = image.extents.ids().collect();
    functions.retain(|&id| !image.extents[id].is_cold);
    let mut all: Vec<_> = functions
        .into_par_iter()
        .map(|function| walk::walk(&context, function))
        .collect();
    all.push(data::scan(&context));
    Some(graph::follow(&context, all))
}
