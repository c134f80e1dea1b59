//! The merged profile and the modules that it is matched against.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contexts::{Context, contexts};
use super::merge::merge;
use super::profile::{AllocSite, Profile};
use crate::binary::elf::Image;
use crate::lazy::Lazy;
use crate::llvm::ir::Module;
use crate::symbols::{Name, canonical, md5_id, profile_guid};

pub struct MatchInputs {
    pub profile: Profile,
    /// Largest first.
    pub contexts: Vec<Context>,
    /// For each stack of the profile that is a context, its index.
    context_of: Vec<u32>,
    pub modules: Arc<[Module]>,
    /// For each module, the GUID of each subprogram.
    pub guids: Vec<Vec<u64>>,
    /// What was done to the profiles that the user should know.
    pub notes: Vec<String>,
    names: Lazy<FxHashMap<u64, Name>>,
}

impl MatchInputs {
    pub fn new(profiles: Vec<Profile>, modules: Arc<[Module]>, images: &[Image]) -> Self {
        let (mut profile, notes) = merge(profiles);
        name_from_binaries(&mut profile, images);
        let (contexts, context_of) = contexts(&profile);
        let guids = modules
            .iter()
            .map(|module| {
                module
                    .subprograms
                    .par_iter()
                    .map(|sub| md5_id(sub.name.symbol()))
                    .collect()
            })
            .collect();
        MatchInputs {
            profile,
            contexts,
            context_of,
            modules,
            guids,
            notes,
            names: Lazy::new(),
        }
    }

    pub fn context_of(&self, alloc: &AllocSite) -> usize {
        self.context_of[alloc.stack.0 as usize] as usize
    }

    pub fn known_name(&self, guid: u64) -> Option<&Name> {
        self.names
            .get_or_init_serially(|| self.collect_names())
            .get(&guid)
    }

    /// The GUID in hex, as `llvm-profdata` prints it, where nothing loaded has the name.
    pub fn name(&self, guid: u64) -> Name {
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
            profile.name(name);
        }
    }
}
