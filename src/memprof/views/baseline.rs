//! How an older build is made ready to be compared with the present one.

use std::sync::Arc;

use crate::llvm::ir::Module;
use crate::memprof::inputs::MatchInputs;
use crate::memprof::matches::Matches;
use crate::memprof::profile::Profile;
use crate::view::Aligned;

/// Gives `older` the present options, and the present profile or IR if it has none of its own.
///
/// Usually only the code is new, or only the profile, and the two builds share the other.
pub fn align(older: &Matches, present: &Matches, label: &str) -> Aligned<Matches> {
    let rematch = |profile: &Profile, modules: Arc<[Module]>| {
        let inputs = MatchInputs::new(vec![profile.clone()], modules, &[]);
        Some(Matches::new(Arc::new(inputs), present.options))
    };
    let caveat = |lacking: &str| {
        Some(format!(
            "{label} has no {lacking}, so this build's stands in for it."
        ))
    };

    if older.has_ir() && !older.has_profile() && present.has_profile() {
        return Aligned {
            subject: rematch(&present.inputs.profile, older.inputs.modules.clone()),
            caveat: caveat("profile"),
        };
    }
    if older.has_profile() && !older.has_ir() && present.has_ir() {
        return Aligned {
            subject: rematch(&older.inputs.profile, present.inputs.modules.clone()),
            caveat: caveat("IR"),
        };
    }
    // The present profile is matched against nothing, so only the profiles are compared.
    if older.has_profile() && older.has_ir() && present.has_profile() && !present.has_ir() {
        return Aligned {
            subject: rematch(&older.inputs.profile, Arc::new([])),
            caveat: None,
        };
    }
    if older.options == present.options {
        return Aligned::unchanged();
    }
    Aligned {
        subject: Some(older.with_options(present.options)),
        caveat: None,
    }
}
