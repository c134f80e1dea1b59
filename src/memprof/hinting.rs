//! What LLVM attaches to one allocation call, given the contexts that match it.
//!
//! LLVM walks a trie of the contexts' stacks. Sorted by stack ids, the contexts below any trie node are one range, so
//! ranges stand in for nodes here.

use std::ops::Range;

use super::contexts::ProfiledContextId;
use super::matching::Spelling;
use super::options::{Options, Temperature};
use super::profile::{AllocSite, Profile};

/// What became of a context.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Single,
    Dominant,
    Ignored,
    Kept,
    Trimmed,
    Pruned,
    /// With the percentage of cold bytes at that call site.
    Discarded(f32),
    Unlisted,
}

impl Fate {
    pub fn code(self) -> &'static str {
        self.words().0
    }

    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Fate::Single => (
                "single",
                "all contexts of this allocation agree, so the call itself is hinted",
            ),
            Fate::Dominant => (
                "dominant",
                "enough of the bytes are cold that the whole call is hinted cold",
            ),
            Fate::Ignored => (
                "ignored",
                "the call is hinted otherwise than this context would have it",
            ),
            Fate::Kept => ("kept", "listed in !memprof with its whole stack"),
            Fate::Trimmed => (
                "trimmed",
                "listed in !memprof, cut where its temperature becomes certain",
            ),
            Fate::Pruned => (
                "pruned",
                "not cold, and not needed to tell the cold contexts apart",
            ),
            Fate::Discarded(_) => (
                "discarded",
                "not cold, at a call site whose bytes are mostly cold",
            ),
            Fate::Unlisted => (
                "unlisted",
                "its stack ends where cold and not-cold contexts still mix",
            ),
        }
    }
}

pub struct Member {
    /// The full stack id, after salvage.
    pub id: u64,
    pub context: ProfiledContextId,
    /// Other contexts that salvage gave the same id.
    pub merged: Vec<ProfiledContextId>,
    pub alloc: AllocSite,
    pub temperature: Temperature,
    pub fate: Fate,
    /// How many frames of its stack are in the IR.
    pub frames_kept: usize,
}

impl Member {
    pub fn new(
        id: u64,
        context: ProfiledContextId,
        alloc: AllocSite,
        temperature: Temperature,
    ) -> Self {
        Member {
            id,
            context,
            merged: Vec::new(),
            alloc,
            temperature,
            fate: Fate::Unlisted,
            frames_kept: 0,
        }
    }

    fn is_cold(&self) -> bool {
        self.temperature == Temperature::Cold
    }
}

/// An entry of `!memprof`: the first `length` frames that these members share.
pub struct Mib {
    pub members: Range<usize>,
    pub length: usize,
    pub is_cold: bool,
}

pub struct Hinting {
    /// `None` is LLVM's "ambiguous".
    pub attribute: Option<Temperature>,
    pub members: Vec<Member>,
    pub mibs: Vec<Mib>,
    /// The members that `-memprof-report-hinted-sizes` prints, in its order.
    pub reported: Vec<usize>,
}

impl Hinting {
    pub fn word(&self) -> &'static str {
        self.attribute.map_or("ambiguous", Temperature::word)
    }

    /// All bytes, and the cold ones.
    pub fn bytes(&self) -> (u64, u64) {
        let Bytes { all, cold } = Bytes::of(&self.members);
        (all, cold)
    }
}

#[derive(Clone, Copy, Default)]
struct Bytes {
    all: u64,
    cold: u64,
}

impl Bytes {
    fn of(members: &[Member]) -> Self {
        let one = |member: &Member| Bytes {
            all: member.alloc.counters.bytes,
            cold: if member.is_cold() {
                member.alloc.counters.bytes
            } else {
                0
            },
        };
        members.iter().map(one).fold(Bytes::default(), Bytes::plus)
    }

    fn plus(self, other: Bytes) -> Self {
        Bytes {
            all: self.all.saturating_add(other.all),
            cold: self.cold.saturating_add(other.cold),
        }
    }

    fn is_mostly_cold(self, percent: u32) -> bool {
        percent < 100 && u128::from(self.cold) * 100 >= u128::from(percent) * u128::from(self.all)
    }
}

pub fn hint(
    mut members: Vec<Member>,
    profile: &Profile,
    spelling: &Spelling,
    options: &Options,
) -> Hinting {
    let ids = |member: &Member| {
        profile
            .stack(member.alloc.stack)
            .iter()
            .map(|&frame| spelling.id(frame))
    };
    members.sort_by(|a, b| ids(a).cmp(ids(b)));
    let bytes = Bytes::of(&members);
    let (attribute, fate) =
        if bytes.cold < bytes.all && bytes.is_mostly_cold(options.matching_cold_percent) {
            (Temperature::Cold, Fate::Dominant)
        } else if members
            .iter()
            .all(|member| member.temperature == members[0].temperature)
        {
            (members[0].temperature, Fate::Single)
        } else if !members.iter().any(Member::is_cold) {
            (Temperature::NotCold, Fate::Single)
        } else {
            let mut hinting = Hinting {
                attribute: None,
                members,
                mibs: Vec::new(),
                reported: Vec::new(),
            };
            hinting.build(
                |member, depth| {
                    profile
                        .stack(member.alloc.stack)
                        .get(depth)
                        .map(|&frame| spelling.id(frame))
                },
                options,
            );
            return hinting;
        };
    for member in &mut members {
        member.fate = if member.temperature == attribute {
            fate
        } else {
            Fate::Ignored
        };
    }
    Hinting {
        attribute: Some(attribute),
        reported: (0..members.len()).collect(),
        members,
        mibs: Vec::new(),
    }
}

/// A trie node that has both temperatures below it, and whose children are being visited.
struct Mixed {
    unvisited: Range<usize>,
    length: usize,
    first_mib: usize,
    /// Of every MIB made below it, dropped ones too.
    bytes: Bytes,
}

impl Hinting {
    fn build(&mut self, id_at: impl Fn(&Member, usize) -> Option<u64>, options: &Options) {
        let mut path = vec![Mixed {
            unvisited: 0..self.members.len(),
            length: 1,
            first_mib: 0,
            bytes: Bytes::default(),
        }];
        while let Some(node) = path.last_mut() {
            if node.unvisited.is_empty() {
                let bytes = node.bytes;
                self.filter(node, options);
                path.pop();
                path.last_mut()
                    .into_iter()
                    .for_each(|parent| parent.bytes = parent.bytes.plus(bytes));
                continue;
            }
            let (start, length) = (node.unvisited.start, node.length + 1);
            let id = id_at(&self.members[start], node.length);
            node.unvisited.start += self.members[node.unvisited.clone()]
                .partition_point(|member| id_at(member, node.length) == id);
            let range = start..node.unvisited.start;
            let is_cold = self.members[start].is_cold();
            if id.is_none() {
                continue;
            } else if self.members[range.clone()]
                .iter()
                .any(|member| member.is_cold() != is_cold)
            {
                path.push(Mixed {
                    unvisited: range,
                    length,
                    first_mib: self.mibs.len(),
                    bytes: Bytes::default(),
                });
                continue;
            }
            node.bytes = node.bytes.plus(Bytes::of(&self.members[range.clone()]));
            for member in &mut self.members[range.clone()] {
                (member.fate, member.frames_kept) = (
                    if id_at(member, length).is_some() {
                        Fate::Trimmed
                    } else {
                        Fate::Kept
                    },
                    length,
                );
            }
            self.mibs.push(Mib {
                members: range,
                length,
                is_cold,
            });
        }
    }

    /// Drops the not-cold MIBs below `node` that cloning does not need.
    fn filter(&mut self, node: &Mixed, options: &Options) {
        let discards =
            node.bytes.cold > 0 && node.bytes.is_mostly_cold(options.callsite_cold_percent);
        if !discards && options.keep_all_not_cold {
            return;
        }
        let is_deeper = |mib: &Mib| mib.length > node.length + 1;
        let mut keeps_first = !self.mibs[node.first_mib..]
            .iter()
            .any(|mib| !mib.is_cold && is_deeper(mib));
        let is_dropped = |mib: &mut Mib| {
            !mib.is_cold && (discards || !(is_deeper(mib) || std::mem::take(&mut keeps_first)))
        };
        let fate = if discards {
            Fate::Discarded((node.bytes.cold as f64 * 100.0 / node.bytes.all as f64) as f32)
        } else {
            Fate::Pruned
        };
        for index in self
            .mibs
            .extract_if(node.first_mib.., is_dropped)
            .flat_map(|mib| mib.members)
        {
            (self.members[index].fate, self.members[index].frames_kept) = (fate, 0);
            self.reported.push(index);
        }
    }
}
