//! Where the parameters of some functions are, by DWARF, when the optimizer has inlined them or changed their arguments.

use std::ops::Range;

use gimli::{AttributeValue, Operation, UnitOffset};

use super::functions::LAST_DROPPED_ADDRESS;
use super::split_dwarf::DwarfBytes;

type Dwarf<'a> = gimli::Dwarf<DwarfBytes<'a>>;
type Unit<'a> = gimli::Unit<DwarfBytes<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<DwarfBytes<'a>>;

/// An instance refers to its definition through no more entries than this.
const MOST_ORIGINS: usize = 4;
const EVERYWHERE: Range<u64> = 0..u64::MAX;

/// Where a value is at some point of the code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    /// Where the calling convention puts the argument with this index.
    Argument(u8),
    Constant(u64),
    /// It is the register with this number of DWARF's, plus a constant.
    Register {
        number: u16,
        plus: i64,
    },
    /// It is somewhere in the function's frame, or among the arguments on the stack.
    InFrame,
    Unknown,
}

/// The whereabouts of a parameter in each range of addresses where they are known.
pub type Locations = Vec<(Range<u64>, Whereabouts)>;

/// The code of a function, or one inlined copy of it.
pub struct Instance {
    /// The index of its name among those that were asked for.
    pub name: usize,
    pub start: u64,
    pub ranges: Vec<Range<u64>>,
    pub is_inlined: bool,
    /// In the order of the source.
    pub parameters: Vec<Locations>,
}

impl Instance {
    pub fn whereabouts(&self, parameter: u8, address: u64) -> Whereabouts {
        let mut locations = self.locations(parameter).iter();
        let found = locations.find(|(range, _)| range.contains(&address));
        found.map_or(Whereabouts::Unknown, |&(_, whereabouts)| whereabouts)
    }

    /// Where a caller puts a parameter of a function whose arguments the optimizer may have removed or changed.
    pub fn at_call(&self, parameter: u8) -> Whereabouts {
        let is_passed = |index| {
            let whereabouts = self.whereabouts(index, self.start);
            matches!(
                whereabouts,
                Whereabouts::Register { .. } | Whereabouts::InFrame
            )
        };
        match self.whereabouts(parameter, self.start) {
            Whereabouts::InFrame if (0..parameter).all(is_passed) => {
                Whereabouts::Argument(parameter)
            }
            whereabouts => whereabouts,
        }
    }

    /// The addresses from which a parameter has new whereabouts.
    pub fn changes(&self, parameter: u8) -> impl Iterator<Item = u64> {
        let locations = self.locations(parameter).iter();
        locations.map(|(range, _)| {
            if *range == EVERYWHERE {
                self.start
            } else {
                range.start
            }
        })
    }

    fn locations(&self, parameter: u8) -> &[(Range<u64>, Whereabouts)] {
        self.parameters
            .get(usize::from(parameter))
            .map_or(&[], Vec::as_slice)
    }
}

/// The instances of the functions with some names, but for those that are inlined into another of them.
pub fn instances(dwarf: &Dwarf, names: &[&str]) -> Vec<Instance> {
    let mut reader = InstanceReader {
        dwarf,
        names,
        units: Vec::new(),
    };
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        reader.units.extend(dwarf.unit(header));
    }
    let mut found = Vec::new();
    for unit in 0..reader.units.len() {
        reader.read_unit(unit, &mut found);
    }
    found
}

/// An entry, by the index of its unit and its offset there.
#[derive(Clone, Copy, PartialEq)]
struct EntryId {
    unit: usize,
    offset: UnitOffset,
}

/// All units, since link-time optimization makes entries refer from one to another.
struct InstanceReader<'r, 'a> {
    dwarf: &'r Dwarf<'a>,
    names: &'r [&'r str],
    units: Vec<Unit<'a>>,
}

impl<'a> InstanceReader<'_, 'a> {
    fn read_unit(&self, index: usize, found: &mut Vec<Instance>) {
        let mut entries = self.units[index].entries();
        let mut within = None;
        while let Ok(Some(entry)) = entries.next_dfs() {
            within = within.filter(|&depth| entry.depth() > depth);
            let is_inlined = entry.tag() == gimli::DW_TAG_inlined_subroutine;
            if within.is_some() || !(is_inlined || entry.tag() == gimli::DW_TAG_subprogram) {
                continue;
            }
            let id = EntryId {
                unit: index,
                offset: entry.offset(),
            };
            if let Some(start) = self.start(index, entry)
                && start > LAST_DROPPED_ADDRESS
                && let Some(instance) = self.instance(id, start, is_inlined)
            {
                within = Some(entry.depth());
                found.push(instance);
            }
        }
    }

    fn start(&self, unit: usize, entry: &Entry<'a>) -> Option<u64> {
        let unit = &self.units[unit];
        if let Some(value) = entry.attr_value(gimli::DW_AT_entry_pc)
            && let Ok(Some(address)) = self.dwarf.attr_address(unit, value)
        {
            return Some(address);
        }
        let first = self.dwarf.die_ranges(unit, entry).ok()?.next().ok()??;
        Some(first.begin)
    }

    fn instance(&self, id: EntryId, start: u64, is_inlined: bool) -> Option<Instance> {
        let definition = *self.origins(id).last()?;
        let name = self.entry(definition)?.attr_value(gimli::DW_AT_name)?;
        let name = self
            .dwarf
            .attr_string(&self.units[definition.unit], name)
            .ok()?;
        let name = self
            .names
            .iter()
            .position(|wanted| wanted.as_bytes() == name.slice())?;

        let declared = self.parameters(definition);
        let mut parameters = vec![Locations::new(); declared.len()];
        for parameter in self.parameters(id) {
            let origin = *self.origins(parameter).last()?;
            if let Some(index) = declared.iter().position(|&other| other == origin) {
                parameters[index] = self.locations(parameter).unwrap_or_default();
            }
        }
        let mut list = self
            .dwarf
            .die_ranges(&self.units[id.unit], &self.entry(id)?)
            .ok()?;
        let mut ranges = Vec::new();
        while let Ok(Some(range)) = list.next() {
            ranges.push(range.begin..range.end);
        }
        Some(Instance {
            name,
            start,
            ranges,
            is_inlined,
            parameters,
        })
    }

    fn entry(&self, id: EntryId) -> Option<Entry<'a>> {
        self.units[id.unit].entry(id.offset).ok()
    }

    /// An entry, and then each that the one before is an instance of.
    fn origins(&self, id: EntryId) -> Vec<EntryId> {
        let all = std::iter::successors(Some(id), |&id| self.origin(id));
        all.take(MOST_ORIGINS).collect()
    }

    fn origin(&self, id: EntryId) -> Option<EntryId> {
        match self.entry(id)?.attr_value(gimli::DW_AT_abstract_origin)? {
            AttributeValue::UnitRef(offset) => Some(EntryId { offset, ..id }),
            AttributeValue::DebugInfoRef(offset) => {
                let is_before = |unit: &Unit| unit.header.debug_info_offset() <= Some(offset);
                let unit = self.units.partition_point(is_before).checked_sub(1)?;
                let offset = offset.to_unit_offset(&self.units[unit].header)?;
                Some(EntryId { unit, offset })
            }
            _ => None,
        }
    }

    fn parameters(&self, function: EntryId) -> Vec<EntryId> {
        let mut parameters = Vec::new();
        if let Ok(mut tree) = self.units[function.unit].entries_tree(Some(function.offset))
            && let Ok(root) = tree.root()
        {
            let mut children = root.children();
            while let Ok(Some(child)) = children.next() {
                if child.entry().tag() == gimli::DW_TAG_formal_parameter {
                    let offset = child.entry().offset();
                    parameters.push(EntryId { offset, ..function });
                }
            }
        }
        parameters
    }

    fn locations(&self, parameter: EntryId) -> Option<Locations> {
        let unit = &self.units[parameter.unit];
        let entry = self.entry(parameter)?;
        if let Some(constant) = entry.attr_value(gimli::DW_AT_const_value) {
            return Some(vec![(
                EVERYWHERE,
                Whereabouts::Constant(constant.udata_value()?),
            )]);
        }
        let location = entry.attr_value(gimli::DW_AT_location)?;
        if let Some(expression) = location.exprloc_value() {
            return Some(vec![(EVERYWHERE, self.whereabouts(unit, expression)?)]);
        }
        let mut list = self.dwarf.attr_locations(unit, location).ok()??;
        let mut locations = Locations::new();
        while let Ok(Some(item)) = list.next() {
            if item.range.begin < item.range.end
                && let Some(whereabouts) = self.whereabouts(unit, item.data)
            {
                locations.push((item.range.begin..item.range.end, whereabouts));
            }
        }
        Some(locations)
    }

    /// Only the simplest expressions are understood.
    fn whereabouts(
        &self,
        unit: &Unit<'a>,
        expression: gimli::Expression<DwarfBytes<'a>>,
    ) -> Option<Whereabouts> {
        let mut operations = expression.operations(unit.encoding());
        let first = operations.next().ok()??;
        let second = operations.next().ok()?;
        if operations.next().ok()?.is_some() {
            return None;
        }
        if let (Operation::Register { register }, None) = (&first, &second) {
            return Some(Whereabouts::Register {
                number: register.0,
                plus: 0,
            });
        }
        if let (Operation::FrameOffset { .. } | Operation::RegisterOffset { .. }, None) =
            (&first, &second)
        {
            return Some(Whereabouts::InFrame);
        }
        if second != Some(Operation::StackValue) {
            return None;
        }
        Some(match first {
            Operation::UnsignedConstant { value } => Whereabouts::Constant(value),
            Operation::SignedConstant { value } => Whereabouts::Constant(value as u64),
            Operation::Address { address } => Whereabouts::Constant(address),
            Operation::AddressIndex { index } => {
                Whereabouts::Constant(self.dwarf.address(unit, index).ok()?)
            }
            Operation::RegisterOffset {
                register, offset, ..
            } => Whereabouts::Register {
                number: register.0,
                plus: offset,
            },
            _ => return None,
        })
    }
}
