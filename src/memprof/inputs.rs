//! The merged profile and the modules that it is matched against.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::{ContextTable, ProfiledContext, ProfiledContextId};
use super::merge::{MergedProfile, merge};
use super::profile::{AllocSite, Profile, Site, StackId};
use crate::binary::object_file::Image;
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::llvm::ir::{DebugLocation, Module, ModuleId, SubprogramId};
use crate::symbols::{Name, canonical, md5_id, profile_guid};

/// The profile and the IR of one build, which the Matches and Graph subjects share. Either may be empty.
pub struct MatchInputs {
    /// All loaded profiles, merged into one.
    pub profile: Profile,
    /// The profile's contexts, the largest first.
    pub contexts: IdVec<ProfiledContextId, ProfiledContext>,
    context_of_stack: IdVec<StackId, ProfiledContextId>,
    /// The loaded modules, which a [`ModuleId`] indexes.
    pub modules: Arc<[Module]>,
    subprogram_guids: IdVec<ModuleId, IdVec<SubprogramId, u64>>,
    /// What was done to the profiles that the user should know.
    pub notes: Vec<String>,
    names: Lazy<FxHashMap<u64, Name>>,
}

impl MatchInputs {
    /// Merges the profiles. The binaries in `images` supply the names of functions that a profile has only a GUID for.
    pub fn new(profiles: Vec<Profile>, modules: Arc<[Module]>, images: &[Image]) -> Self {
        let MergedProfile { mut profile, notes } = merge(profiles);
        name_from_binaries(&mut profile, images);
        let ContextTable {
            contexts,
            context_of_stack,
        } = ContextTable::new(&profile);
        let subprogram_guids = modules.iter().map(subprogram_guids).collect();
        MatchInputs {
            profile,
            contexts,
            context_of_stack,
            modules,
            subprogram_guids,
            notes,
            names: Lazy::new(),
        }
    }

    /// The context that an allocation entry of the profile belongs to.
    pub fn context_of(&self, alloc: &AllocSite) -> ProfiledContextId {
        self.context_of_stack[alloc.stack]
    }

    /// The GUID by which LLVM looks for a subprogram's frames in the profile.
    pub fn subprogram_guid(&self, module: ModuleId, subprogram: SubprogramId) -> u64 {
        self.subprogram_guids[module][subprogram]
    }

    /// The name of the function with this GUID, if a profile, a module or a binary has it.
    pub fn known_name(&self, guid: u64) -> Option<&Name> {
        self.names
            .get_or_init_serially(|| self.collect_names())
            .get(&guid)
    }

    /// The name of the function with this GUID, or else the GUID in hex, as `llvm-profdata` prints it.
    pub fn name_or_guid(&self, guid: u64) -> Name {
        self.known_name(guid)
            .cloned()
            .unwrap_or_else(|| Name::new(&format!("{guid:#x}")))
    }

    /// A location in one of the modules, as LLVM would look for it in the profile.
    pub fn site_of(&self, module: ModuleId, location: DebugLocation) -> Site {
        let guid = self.subprogram_guid(module, location.subprogram);
        Site::at(&self.modules[module], location, guid)
    }

    fn collect_names(&self) -> FxHashMap<u64, Name> {
        let mut names = self.profile.names.clone();
        for module in self.modules.iter() {
            for function in &module.functions {
                add_canonical_name(&mut names, &function.name);
            }
            for subprogram in &module.subprograms {
                add_canonical_name(&mut names, &subprogram.name);
            }
        }
        let used = guids(&self.profile);
        if used.iter().any(|guid| !names.contains_key(guid)) {
            self.add_variant_names(&mut names, &used);
        }
        names
    }

    /// Names those of the `used` GUIDs that a function of the IR would have if it were built with other flags: without
    /// linkage names, without unique names, or not static.
    fn add_variant_names(&self, names: &mut FxHashMap<u64, Name>, used: &FxHashSet<u64>) {
        for subprogram in self.modules.iter().flat_map(|module| &module.subprograms) {
            let symbol = subprogram.name.symbol();
            let not_static = symbol.replacen("_ZL", "_Z", 1);
            for variant in [
                &subprogram.short_name,
                without_unique_suffix(symbol),
                &not_static,
            ] {
                let guid = md5_id(variant);
                if used.contains(&guid) {
                    names.entry(guid).or_insert_with(|| Name::new(variant));
                }
            }
        }
    }
}

/// A symbol without the suffix that `-funique-internal-linkage-names` adds.
pub fn without_unique_suffix(symbol: &str) -> &str {
    match symbol.split_once(".__uniq.") {
        Some((stem, _)) => stem,
        None => symbol,
    }
}

fn add_canonical_name(names: &mut FxHashMap<u64, Name>, name: &Name) {
    let stem = canonical(name.symbol());
    names.entry(md5_id(stem)).or_insert_with(|| {
        if stem == name.symbol() {
            name.clone()
        } else {
            Name::new(stem)
        }
    });
}

fn subprogram_guids(module: &Module) -> IdVec<SubprogramId, u64> {
    let guids: Vec<u64> = module
        .subprograms
        .par_iter()
        .map(|subprogram| md5_id(subprogram.name.symbol()))
        .collect();
    guids.into()
}

/// Every GUID that has a frame or a record in the profile.
fn guids(profile: &Profile) -> FxHashSet<u64> {
    profile
        .frames
        .iter()
        .map(|frame| frame.site.guid)
        .chain(profile.records.keys().copied())
        .collect()
}

fn name_from_binaries(profile: &mut Profile, images: &[Image]) {
    let mut nameless = guids(profile);
    nameless.retain(|guid| !profile.names.contains_key(guid));
    if nameless.is_empty() {
        return;
    }
    let found: Vec<_> = images
        .par_iter()
        .flat_map_iter(Image::names)
        .filter(|name| nameless.contains(&profile_guid(name)))
        .collect();
    for name in found {
        profile.add_name(name);
    }
}
