//! The [`Image`] of a Mach-O, COFF or PE file. `sections` lays it out, and `fields` applies an object's relocations,
//! which `macho` and `coff` translate.

mod coff;
mod fields;
mod macho;
mod sections;

use rustc_hash::FxHashMap;

pub use self::sections::{add_sections, add_variables};
use super::image::Image;
use super::probes::Probe;
use crate::binary::container::Container;
use crate::binary::container::links::{Links, Word};

/// How far the made-up slots of an object lie beyond its made-up symbols, so that no offset from one reaches them.
const SLOTS_DISTANCE: u64 = 1 << 29;

/// An image, while what its linker or loader would do is done to it.
struct Linker<'i, 'l, 'a> {
    image: &'i mut Image<'l, 'a>,
    externals: FxHashMap<&'a str, u64>,
    /// The made-up word that holds each address.
    slots: FxHashMap<u64, u64>,
}

/// Applies the relocations of an object, or what the loader does to a linked file.
pub fn relocate(image: &mut Image) {
    let mut linker = Linker {
        image,
        externals: FxHashMap::default(),
        slots: FxHashMap::default(),
    };
    let layout = linker.image.layout;
    match layout.container {
        _ if !layout.is_relocatable() => linker.load(Links::of(layout.file)),
        Container::MachO => macho::relocate(&mut linker),
        _ => coff::relocate(&mut linker),
    }
    for (id, function) in layout.functions.entries() {
        let mut names = function.names.iter();
        if let Some(probe) = names.find_map(|name| Probe::named(name, image.machine)) {
            image
                .stack_probes
                .insert(image.extents[id].range.start, probe);
        }
    }
    sections::trim_tables(image);
}

impl<'a> Linker<'_, '_, 'a> {
    fn load(&mut self, links: Links<'a>) {
        for stub in links.stubs {
            let target = self.external(stub.name);
            self.image.stubs.insert(stub.address, target);
        }
        if links.is_incomplete {
            return self.forget_data();
        }
        for (place, word) in links.words {
            let address = match word {
                Word::Address(address) => address,
                Word::Symbol(name) => self.external(name),
                Word::Unknown => {
                    self.forget(place, self.image.machine.word);
                    continue;
                }
            };
            self.image.loaded_words.insert(place, address);
        }
    }

    fn forget_data(&mut self) {
        let image = &mut *self.image;
        for region in image.regions.iter().filter(|region| !region.is_code) {
            image.unknown_bytes.insert(region.start, region.end());
        }
        // What could not be read may well lead to other files.
        image.add_external("");
    }

    fn forget(&mut self, place: u64, bytes: u8) {
        let end = place.saturating_add(bytes.into());
        self.image.unknown_bytes.insert(place, end);
    }

    /// The made-up address of a symbol that is left to the linker or the loader.
    fn external(&mut self, name: &'a str) -> u64 {
        let image = &mut *self.image;
        *self.externals.entry(name).or_insert_with(|| {
            let address = image.add_external(name);
            image.has_landing_pads |= sections::is_personality(name);
            if let Some(probe) = Probe::named(name, image.machine) {
                image.stack_probes.insert(address, probe);
            }
            address
        })
    }

    /// The made-up address of a word that holds `target`, as one in the table of imports or of global offsets does.
    fn slot(&mut self, target: u64) -> u64 {
        let image = &mut *self.image;
        let distance = SLOTS_DISTANCE + 8 * self.slots.len() as u64;
        *self.slots.entry(target).or_insert_with(|| {
            let slot = image.externals_start.wrapping_add(distance);
            image.loaded_words.insert(slot, target);
            slot
        })
    }
}
