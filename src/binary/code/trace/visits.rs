//! The values that the probes of one trace read.

use std::collections::BTreeMap;

use super::path::Path;
use super::request::{Probe, Wanted};
use super::value::{Trust, Value};
use crate::binary::code::image::Image;
use crate::binary::code::results::Site;
use crate::binary::parameters::Whereabouts;

/// What a probe read on one path.
#[derive(Clone, Copy, PartialEq)]
pub struct Visit {
    /// If it is a number, it is a pointer to a function.
    pub function: Value,
    pub size: Value,
}

impl Visit {
    pub const UNKNOWN: Visit = Visit {
        function: Value::Unknown,
        size: Value::Unknown,
    };

    pub fn is_known(self) -> bool {
        matches!(
            (self.function, self.size),
            (Value::Number(_), Value::Number(_))
        )
    }
}

/// A probe with the calls that lead to it, one in each function of a chain.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub probe: usize,
    pub sites: Vec<Site>,
}

/// The different visits of each route, in the order in which they were made.
#[derive(Default)]
pub struct Visits {
    indices: BTreeMap<Route, usize>,
    lists: Vec<Vec<Visit>>,
}

impl Visits {
    /// Returns a small number that stands for the route.
    pub fn add(&mut self, probe: usize, sites: Vec<Site>, visit: Visit) -> usize {
        let route = Route { probe, sites };
        let index = *self.indices.entry(route).or_insert(self.lists.len());
        self.lists.resize(self.indices.len(), Vec::new());
        if !self.lists[index].contains(&visit) {
            self.lists[index].push(visit);
        }
        index
    }

    /// The visits of a route, without those that a loop of unknown length made past the end of its table.
    pub fn of(&self, image: &Image, route: &Route) -> Vec<Visit> {
        let Some(&index) = self.indices.get(route) else {
            return Vec::new();
        };
        let table = |visit: &Visit| match visit.function {
            Value::Number(number) => Some(image.object(number.read_at?)),
            _ => None,
        };
        let mut visits = self.lists[index].clone();
        let has_no_end = visits.iter().any(|visit| visit.function == Value::Unknown);
        if has_no_end && let Some(first) = visits.first().and_then(table) {
            visits.retain(|visit| table(visit).is_none_or(|table| table == first));
        }
        visits
    }
}

pub fn read(image: &Image, path: &mut Path, probe: &Probe) -> Visit {
    let function = match value(image, path, probe.function) {
        Value::Number(mut number) => {
            // Debug information may leave out the bit that marks Thumb code.
            if let Whereabouts::Constant(_) = probe.function.whereabouts {
                number.value |= image.machine.mode_bits;
            }
            let address = image.machine.location(number.value).address;
            let is_defined = image.function_starting_at(address).is_some();
            if !is_defined || !image.is_function(number.value) {
                return Visit::UNKNOWN;
            }
            Value::Number(number)
        }
        other => other.lost(Value::Unknown),
    };
    let size = match value(image, path, probe.size) {
        number @ Value::Number(_) => number,
        other => other.lost(Value::Unknown),
    };
    Visit { function, size }
}

fn value(image: &Image, path: &mut Path, wanted: Wanted) -> Value {
    let machine = image.machine;
    let value = match wanted.whereabouts {
        Whereabouts::Argument(index) => path.argument(image, index),
        Whereabouts::Constant(constant) => Value::constant(machine.wrap(constant)),
        Whereabouts::Register { number, plus } => match machine.dwarf_register(number) {
            Some(register) => path.offset(machine, path.get(register), plus as u64),
            None => Value::Unknown,
        },
        Whereabouts::InFrame | Whereabouts::Unknown => Value::Unknown,
    };
    match (wanted.member, value) {
        (None, _) => value,
        (_, Value::Number(number)) if number.value == 0 && number.trust != Trust::Initial => value,
        (Some(member), _) => {
            let address = path.offset(machine, value, member.offset);
            path.load(image, address, member.bytes)
        }
    }
}
