//! Turns the kernels' creating functions into probes for a trace, also where the optimizer has inlined or changed them.

use object::{Object, ObjectSection};

use super::reader::StartupReader;
use crate::binary::code::trace::{self, Effect, Member, Probe, Request, Trigger, Wanted};
use crate::binary::code::{Analysis, Target};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::parameters::{Instance, Whereabouts};
use crate::settings::kernels::{Argument, Creator, Field, Kernel};
use crate::symbols::clone_kind;

/// A creating function of some kernel.
#[derive(Clone, Copy)]
pub struct KernelCreator<'k> {
    pub kernel: &'k Kernel,
    name: &'k str,
    pub creator: &'k Creator,
}

/// What a probe stands for.
#[derive(Clone, Copy)]
pub struct ProbeOrigin<'k> {
    pub of: KernelCreator<'k>,
    /// The start of the inlined copy that it is in. Several probes may watch one copy.
    pub copy: Option<u64>,
}

/// The request for a trace, while it is built and when it is done.
#[derive(Default)]
pub struct Probes<'k, 'a> {
    pub request: Request<'a>,
    /// One for each probe.
    pub origins: Vec<ProbeOrigin<'k>>,
    /// The creating functions that the file defines.
    pub defined: Vec<ObjectFunctionId>,
    /// One of them that shows link-time optimization, and that no debug information describes.
    pub undescribed: Option<ObjectFunctionId>,
    /// The bytes in a pointer.
    word: u8,
}

impl<'k, 'a> Probes<'k, 'a> {
    /// `find` says where an argument is.
    fn add(
        &mut self,
        origin: ProbeOrigin<'k>,
        trigger: Trigger<'a>,
        find: impl Fn(u8) -> Whereabouts,
    ) {
        let wanted = |argument: Option<Argument>, field: Option<Field>, bytes: u8| Wanted {
            whereabouts: argument
                .map_or(Whereabouts::Constant(0), |argument| find(argument.index())),
            member: field.map(|field| member(field, self.word, bytes)),
        };
        let creator = origin.of.creator;
        self.request.probes.push(Probe {
            trigger,
            function: wanted(Some(creator.entry), creator.entry_at, self.word),
            size: wanted(creator.size, creator.size_at, SIZE_BYTES),
            except_in: Vec::new(),
        });
        self.origins.push(origin);
    }

    /// Watches an inlined copy wherever its function or its size moves, since unrolling makes one copy run in several places.
    fn add_inlined(&mut self, of: KernelCreator<'k>, instance: &Instance) {
        let entry = of.creator.entry.index();
        let mut addresses: Vec<u64> = instance.changes(entry).collect();
        if let Some(size) = of.creator.size {
            addresses.extend(instance.changes(size.index()));
        }
        addresses.retain(|&address| {
            !matches!(
                instance.whereabouts(entry, address),
                Whereabouts::InFrame | Whereabouts::Unknown
            )
        });
        addresses.sort_unstable();
        addresses.dedup();
        if addresses.is_empty() {
            addresses.push(instance.start);
        }
        let copy = Some(instance.start);
        for address in addresses {
            let find = |index| instance.whereabouts(index, address);
            self.add(ProbeOrigin { of, copy }, Trigger::Address(address), find);
        }
    }
}

/// The bytes in a member that holds a size, unless its kernel says otherwise.
pub const SIZE_BYTES: u8 = 4;

pub fn member(field: Field, word: u8, usual_bytes: u8) -> Member {
    Member {
        offset: field.offset(word),
        bytes: field.bytes.map_or(usual_bytes, |width| width.0),
    }
}

/// Whether an inlined copy calls one of `functions`. A call shows its arguments better than debug information does.
fn calls_any(analysis: &Analysis, copy: &Instance, functions: &[ObjectFunctionId]) -> bool {
    let Some(holder) = analysis.site_at(copy.start) else {
        return false;
    };
    analysis.functions[holder.part].calls.iter().any(|call| {
        let address = analysis.address_of(call.site);
        matches!(call.target, Target::Function(callee) if functions.contains(&callee))
            && copy.ranges.iter().any(|range| range.contains(&address))
    })
}

impl<'r, 'a> StartupReader<'r, 'a, '_> {
    pub(super) fn probes(&self, analysis: &Analysis<'_, 'a>) -> Probes<'r, 'a> {
        let mut creators = Vec::new();
        for kernel in self.kernels.all() {
            for (name, creator) in &kernel.creates {
                // Stated kernels come first, so they win where two kernels describe one function.
                if creators
                    .iter()
                    .all(|known: &KernelCreator| known.name != name)
                {
                    creators.push(KernelCreator {
                        kernel,
                        name,
                        creator,
                    });
                }
            }
        }
        let instances = self.instances(&creators);
        let mut probes = Probes {
            word: analysis.word(),
            ..Probes::default()
        };
        for (index, &of) in creators.iter().enumerate() {
            let instances: Vec<_> = instances
                .iter()
                .filter(|instance| instance.name == index)
                .collect();
            for target in self.targets(analysis, of.name) {
                let attributes = of.creator.size.filter(|_| of.creator.size_at.is_some());
                let effect = Effect::WritesHandles(attributes.map(Argument::index));
                probes.request.effects.push((target, effect));
                self.add_calls(analysis, &mut probes, of, target, &instances);
            }
        }
        for instance in instances.iter().filter(|instance| instance.is_inlined) {
            if !calls_any(analysis, instance, &probes.defined) {
                probes.add_inlined(creators[instance.name], instance);
            }
        }
        // One creating function may call another, and then the outer call is the one that counts.
        for (probe, origin) in probes.request.probes.iter_mut().zip(&probes.origins) {
            let excepted = origin.of.creator.except_in.iter();
            probe
                .except_in
                .extend(excepted.flat_map(|name| self.kernels.functions(name)));
            probe.except_in.extend(&probes.defined);
        }
        self.add_effects(analysis, &mut probes.request);
        probes
    }

    /// The debug information of the creating functions.
    fn instances(&self, creators: &[KernelCreator]) -> Vec<Instance> {
        let names: Vec<&str> = creators.iter().map(|creator| creator.name).collect();
        if let Some(lines) = self.lines
            && self.may_hold_kernel()
            && names.iter().any(|name| lines.mentions(name))
        {
            return lines.instances(&names);
        }
        Vec::new()
    }

    fn targets(&self, analysis: &Analysis<'_, 'a>, name: &str) -> Vec<Target<'a>> {
        let imports = analysis.imports().iter().filter(|&&import| import == name);
        let defined = self.kernels.functions(name).map(Target::Function);
        defined
            .chain(imports.take(1).map(|&import| Target::Symbol(import)))
            .collect()
    }

    fn add_calls(
        &self,
        analysis: &Analysis<'_, 'a>,
        probes: &mut Probes<'r, 'a>,
        of: KernelCreator<'r>,
        target: Target<'a>,
        instances: &[&Instance],
    ) {
        let origin = ProbeOrigin { of, copy: None };
        let trigger = Trigger::Call(target);
        let Target::Function(id) = target else {
            return probes.add(origin, trigger, Whereabouts::Argument);
        };
        probes.defined.push(id);
        let function = &self.layout.functions[id];
        let mut own = instances.iter().filter(|instance| !instance.is_inlined);
        let instance = own.find(|instance| analysis.function_of(instance.start) == Some(id));
        // GCC renames a function whose arguments it changes. LLVM does not, but only changes one that is local.
        let is_clone = self.is_clone(id);
        let is_internal = function.is_local && self.may_hold_kernel();
        if is_internal && !of.creator.is_static && instance.is_none() {
            probes.undescribed = Some(id);
        }
        if !(is_clone || (is_internal && self.is_from_llvm())) {
            return probes.add(origin, trigger, Whereabouts::Argument);
        }
        match instance {
            Some(instance) => probes.add(origin, trigger, |index| instance.at_call(index)),
            None => {
                // Only the entry is guessed to be where it was. A wrong entry is noticed, and a wrong size would not be.
                let entry = of.creator.entry.index();
                probes.add(origin, trigger, |index| {
                    if index == entry && of.creator.entry_at.is_none() {
                        Whereabouts::Argument(index)
                    } else {
                        Whereabouts::Unknown
                    }
                });
            }
        }
    }

    /// Whether LLVM may have compiled some of the file. Only a comment that names GCC alone rules that out.
    fn is_from_llvm(&self) -> bool {
        let section = self.layout.file.section_by_name(".comment");
        let comment = section
            .and_then(|section| section.data().ok())
            .unwrap_or_default();
        let mut tools = comment
            .split(|&byte| byte == 0)
            .filter(|tool| !tool.is_empty());
        comment.is_empty() || tools.any(|tool| !tool.starts_with(b"GCC"))
    }

    fn add_effects(&self, analysis: &Analysis<'_, 'a>, request: &mut Request<'a>) {
        if request.probes.is_empty() {
            return;
        }
        let mut add = |name: &str, effect: Effect| {
            for target in self.targets(analysis, name) {
                // A clone may have lost arguments.
                if !matches!(target, Target::Function(id) if self.is_clone(id)) {
                    request.effects.push((target, effect));
                }
            }
        };
        for name in trace::LIBRARY_FUNCTIONS {
            add(name, trace::library_effect(name));
        }
        for kernel in self.kernels.all() {
            let attributes = &kernel.attributes;
            for name in &attributes.init {
                add(name, Effect::Sets(None));
            }
            for (name, size) in &attributes.set_size {
                add(name, Effect::Sets(Some(size.index())));
            }
            for name in &attributes.others {
                add(name, Effect::Nothing);
            }
        }
    }

    fn is_clone(&self, function: ObjectFunctionId) -> bool {
        let mut names = self.layout.functions[function].names.iter();
        names.all(|name| !clone_kind(name).is_empty())
    }
}
