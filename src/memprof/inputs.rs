//! The merged profile and the modules that it is matched against.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::{ContextTable, ProfiledContext, ProfiledContextId};
use super::merge::merge;
use super::profile::{AllocSite, Profile, StackId};
use crate::binary::elf::Image;
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::llvm::ir::{Module, ModuleId, SubprogramId};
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
        let (mut profile, notes) = merge(profiles);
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

    fn collect_names(&self) -> FxHashMap<u64, Name> {
        let used = guids(&self.profile);
        let mut names = self.profile.names.clone();
        for module in self.modules.iter() {
            let known = module
                .functions
                .iter()
                .map(|function| &function.name)
                .chain(module.subprograms.iter().map(|sub| &sub.name));
            for name in known {
                let stem = canonical(name.symbol());
                names.entry(md5_id(stem)).or_insert_with(|| {
                    if stem == name.symbol() {
                        name.clone()
                    } else {
                        Name::new(stem)
                    }
                });
            }
        }
        // A profile made with other flags than the IR knows its functions by other spellings.
        if used.iter().any(|guid| !names.contains_key(guid)) {
            for sub in self.modules.iter().flat_map(|module| &module.subprograms) {
                let before_static = sub.name.symbol().replacen("_ZL", "_Z", 1);
                for spelling in [
                    &sub.short_name,
                    sub.name
                        .symbol()
                        .split(".__uniq.")
                        .next()
                        .unwrap_or_default(),
                    &before_static,
                ] {
                    names.extend(
                        Some(md5_id(spelling))
                            .filter(|guid| used.contains(guid) && !names.contains_key(guid))
                            .map(|guid| (guid, Name::new(spelling))),
                    );
                }
            }
        }
        names
    }
}

fn subprogram_guids(module: &Module) -> IdVec<SubprogramId, u64> {
    let guids: Vec<u64> = module
        .subprograms
        .par_iter()
        .map(|subprogram| md5_id(subprogram.name.symbol()))
        .collect();
    guids.into()
}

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
    if !nameless.is_empty() {
        let found = images
            .par_iter()
            .flat_map_iter(Image::names)
            .filter(|name| nameless.contains(&profile_guid(name)));
        for name in found.collect::<Vec<_>>() {
            profile.add_name(name);
        }
    }
}
