//! The instances of each C++ template and each generic Rust function, with the code that they became.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::inlines::Inlines;
use super::outputs::{CodePlace, OutputFunctionId, Outputs};
use crate::binary::inlined::CodeNodeId;
use crate::symbols::signature::brief;
use crate::symbols::{Name, Position, without_clone_suffix};

/// A template, or a generic function.
pub struct Template {
    /// Its name without arguments, such as `std::vector<>::push_back`.
    pub name: String,
    /// The largest first.
    pub instances: Vec<Instance>,
    pub bytes: TemplateBytes,
}

/// A template with one set of arguments.
pub struct Instance {
    pub name: Name,
    pub position: Option<Position>,
    /// Its functions in the outputs and its inlined copies, in order.
    places: Vec<CodePlace>,
    pub bytes: TemplateBytes,
}

/// The code of a template or of an instance.
#[derive(Clone, Copy, Default)]
pub struct TemplateBytes {
    /// Its own functions and its inlined copies together, with each byte counted once.
    pub all: u64,
    /// Its own functions alone.
    pub out_of_line: u64,
}

/// Code that may be of an instance: a function of the outputs, or all inlined copies of one.
struct Code<'a> {
    name: &'a Name,
    /// The name lacks its scope, so only the position tells its template from others.
    is_ambiguous: bool,
    position: Option<Position>,
    places: Vec<CodePlace>,
}

/// The templates of the functions that are shown, the one with the most bytes first.
pub fn collect(inlines: &Inlines) -> Vec<Template> {
    let outputs = &inlines.outputs;
    let out_of_line = inlines.output_functions().into_iter().map(|id| Code {
        name: &outputs.functions[id].code.name,
        is_ambiguous: false,
        position: outputs.functions[id].code.position(),
        places: vec![CodePlace::root(id)],
    });
    let inlined = inlines.inlined_functions().iter().map(|function| Code {
        name: &function.name,
        is_ambiguous: function.is_ambiguous,
        position: function.definitions.first().cloned(),
        places: function.copies.clone(),
    });
    let all: Vec<Code> = out_of_line.chain(inlined).collect();
    let names: Vec<String> = all.par_iter().map(template_name).collect();
    let mut by_name = FxHashMap::<String, Vec<Code>>::default();
    for (name, code) in names.into_iter().zip(all) {
        by_name.entry(name).or_default().push(code);
    }
    let mut templates: Vec<Template> = by_name
        .into_par_iter()
        .filter_map(|(name, code)| Template::new(name, code, outputs))
        .collect();
    templates.sort_by(|one, other| {
        (Reverse(one.bytes.all), &one.name).cmp(&(Reverse(other.bytes.all), &other.name))
    });
    templates
}

fn template_name(code: &Code) -> String {
    let name = code.name;
    if code.is_ambiguous
        && let Some(position) = &code.position
    {
        return format!("{} at {}", name.brief(), position.brief());
    }
    if name.symbol().starts_with("_R") {
        return brief(&name.readable().replace("::<", "<"));
    }
    name.brief()
}

/// Rust's older symbols leave the arguments out, and tell instances apart by a hash alone.
fn has_hash(name: &Name) -> bool {
    name.symbol().starts_with("_ZN")
        && name.symbol().contains("17h")
        && !name.readable().ends_with(')')
}

/// What all code of one instance shares. The variants of a constructor differ in their symbols, and read alike.
fn instance_key(name: &Name) -> &str {
    if has_hash(name) {
        return without_clone_suffix(name.symbol());
    }
    name.readable().split(" [clone ").next().unwrap_or_default()
}

impl Template {
    /// `None` if the name is that of a plain function, or of its overloads.
    fn new(name: String, code: Vec<Code>, outputs: &Outputs) -> Option<Self> {
        let mut instances = Vec::<Instance>::new();
        let mut indices = FxHashMap::default();
        for code in code {
            let index = *indices
                .entry(instance_key(code.name))
                .or_insert(instances.len());
            if index == instances.len() {
                instances.push(Instance {
                    name: code.name.clone(),
                    position: None,
                    places: Vec::new(),
                    bytes: TemplateBytes::default(),
                });
            }
            let instance = &mut instances[index];
            instance.position = instance.position.take().or(code.position);
            instance.places.extend(code.places);
        }
        let hashed = instances.iter().filter(|instance| has_hash(&instance.name));
        if !name.contains("<>") && hashed.count() < 2 {
            return None;
        }
        let mut places = Vec::new();
        for instance in &mut instances {
            instance.bytes = TemplateBytes::of(&mut instance.places, outputs);
            places.extend(&instance.places);
        }
        instances.sort_by_key(|instance| Reverse(instance.bytes.all));
        Some(Template {
            name,
            instances,
            bytes: TemplateBytes::of(&mut places, outputs),
        })
    }
}

impl Instance {
    /// Its first function in the outputs, unless it is only inlined.
    pub fn function(&self) -> Option<OutputFunctionId> {
        let root = self
            .places
            .iter()
            .find(|place| place.node == CodeNodeId::ROOT)?;
        Some(root.function)
    }

    pub fn inlined_copies(&self) -> usize {
        self.places
            .iter()
            .filter(|place| place.node != CodeNodeId::ROOT)
            .count()
    }
}

impl TemplateBytes {
    fn of(places: &mut [CodePlace], outputs: &Outputs) -> Self {
        places.sort_unstable();
        let roots = places.iter().filter(|place| place.node == CodeNodeId::ROOT);
        TemplateBytes {
            all: outputs.bytes_once(places.iter().copied()),
            out_of_line: outputs.bytes_once(roots.copied()),
        }
    }
}
