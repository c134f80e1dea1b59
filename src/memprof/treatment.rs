//! What hinting does with each context of an allocation call, and the words for that.

/// What became of a context when its allocation call was hinted. [`Treatment::meaning`] describes each case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Treatment {
    Single,
    Dominant,
    Ignored,
    Kept,
    Trimmed,
    Pruned,
    Discarded {
        /// The share of cold bytes at the call site where it was discarded.
        cold_percent: f32,
    },
    Unlisted,
}

impl Treatment {
    /// Its word in reports, which is LLVM's where LLVM has one.
    pub fn code(self) -> &'static str {
        match self {
            Treatment::Single => "single",
            Treatment::Dominant => "dominant",
            Treatment::Ignored => "ignored",
            Treatment::Kept => "kept",
            Treatment::Trimmed => "trimmed",
            Treatment::Pruned => "pruned",
            Treatment::Discarded { .. } => "discarded",
            Treatment::Unlisted => "unlisted",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Treatment::Single => {
                "all contexts of this allocation agree, so the call itself is hinted"
            }
            Treatment::Dominant => {
                "enough of the bytes are cold that the whole call is hinted cold"
            }
            Treatment::Ignored => "the call is hinted otherwise than this context would have it",
            Treatment::Kept => "listed in !memprof with its whole stack",
            Treatment::Trimmed => "listed in !memprof, cut where its temperature becomes certain",
            Treatment::Pruned => "not cold, and not needed to tell the cold contexts apart",
            Treatment::Discarded { .. } => "not cold, at a call site whose bytes are mostly cold",
            Treatment::Unlisted => "its stack ends where cold and not-cold contexts still mix",
        }
    }
}
