//! The grouping of records into functions.
//!
//! Two records of the same kind are never of one function: they are statics, or copies of an inline function, or a weak
//! definition and its strong rival. So the kinds are added one at a time, and each group takes one record of a kind.
//!
//! An object that is linked into two programs has a group in each, since its calls may lead elsewhere in each. Those
//! groups share the object's records.

mod likeness;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::likeness::stem;
use self::likeness::{
    DefinitionLine, IdentifiedRecord, JoinScore, RecordLikeness, definition_line, likeness,
};
use super::model::{Evidence, FrameRecord, LinkedShape, RecordId};
use crate::id::{IdVec, define_id};
use crate::symbols::{Identity, Position};

/// Among more namesakes than this, a record is compared only with those of its own unit or file, if there are any.
const MANY_NAMESAKES: usize = 64;

define_id! {
    /// A group of records that are of one function.
    GroupId
}

/// The records of one function.
pub struct Group {
    /// The most exact comes first.
    pub records: Vec<RecordId>,
    /// The largest of the records that fit as well as one that was chosen, if it is larger than that.
    pub rival: Option<RecordId>,
}

/// The records of each function.
pub fn group(records: &IdVec<RecordId, FrameRecord>) -> Vec<Group> {
    let mut by_kind = BTreeMap::<Evidence, Vec<RecordId>>::new();
    for (id, record) in records.entries() {
        by_kind.entry(record.evidence).or_default().push(id);
    }
    if by_kind.len() < 2 {
        let alone = |id| Group {
            records: vec![id],
            rival: None,
        };
        return records.ids().map(alone).collect();
    }
    let identities: Vec<Identity> = records
        .par_iter()
        .map(|record| Identity::of(&record.name))
        .collect();
    let mut grouping = RecordGroups {
        records,
        identities: &identities.into(),
        groups: IdVec::default(),
        by_symbol: FxHashMap::default(),
        by_base_name: FxHashMap::default(),
        by_line: FxHashMap::default(),
        by_name_and_place: FxHashMap::default(),
        first_twins: IdVec::default(),
        by_shape: FxHashMap::default(),
        rivals: FxHashMap::default(),
    };
    for members in by_kind.into_values() {
        let pairs = grouping.pairs(&members);
        let chosen = grouping.choose_groups(&pairs);
        grouping.note_rivals(&pairs, &chosen);
        for record in members {
            match chosen.get(&record) {
                Some(groups) => {
                    for &group in groups {
                        grouping.add(record, group);
                    }
                }
                None => grouping.start_group(record),
            }
        }
    }
    let groups = grouping.groups.ids().zip(grouping.groups);
    groups
        .map(|(id, records)| Group {
            records,
            rival: grouping.rivals.get(&id).copied(),
        })
        .collect()
}

/// The groups so far, with indexes to find those that a record may belong to.
struct RecordGroups<'a> {
    records: &'a IdVec<RecordId, FrameRecord>,
    identities: &'a IdVec<RecordId, Identity>,
    groups: IdVec<GroupId, Vec<RecordId>>,
    by_symbol: FxHashMap<&'a str, Vec<GroupId>>,
    by_base_name: FxHashMap<&'a str, Vec<GroupId>>,
    by_line: FxHashMap<DefinitionLine<'a>, Vec<GroupId>>,
    /// By the base name, with the stem of an input or the name of a source file.
    by_name_and_place: FxHashMap<(&'a str, &'a str), Vec<GroupId>>,
    /// For each group, the first one that looks the same in another linked file, or else itself.
    first_twins: IdVec<GroupId, GroupId>,
    by_shape: FxHashMap<LinkedShape<'a>, GroupId>,
    rivals: FxHashMap<GroupId, RecordId>,
}

/// A record, and a group that it may belong to. The most alike sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    score: Reverse<JoinScore>,
    record: RecordId,
    group: GroupId,
}

/// The groups that each record is added to.
type ChosenGroups = FxHashMap<RecordId, Vec<GroupId>>;

impl<'a> RecordGroups<'a> {
    /// The groups that records of one kind may belong to, the most alike first.
    fn pairs(&self, members: &[RecordId]) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for &record in members {
            for &group in self.nearest_candidates(record).into_iter().flatten() {
                if let Some(score) = self.score(group, record) {
                    let score = Reverse(score);
                    pairs.push(Pair {
                        score,
                        record,
                        group,
                    });
                }
            }
        }
        pairs.sort_unstable();
        pairs
    }

    /// Where nothing tells which of two records is a group's, remembers the larger.
    fn note_rivals(&mut self, pairs: &[Pair], chosen: &ChosenGroups) {
        let records = self.records;
        for equals in pairs.chunk_by(|a, b| a.score == b.score) {
            if equals.len() == 1 {
                continue;
            }
            let mut taken = FxHashMap::default();
            for &Pair { record, group, .. } in equals {
                if let Some(groups) = chosen.get(&record)
                    && groups.contains(&group)
                {
                    taken.insert(group, record);
                }
            }
            for &Pair { record, group, .. } in equals {
                if let Some(largest) = taken.get_mut(&group)
                    && records[record].bytes > records[*largest].bytes
                {
                    *largest = record;
                    self.rivals.insert(group, record);
                }
            }
        }
    }

    /// Gives each group one record. A record that fits no free group is left out.
    fn choose_groups(&self, pairs: &[Pair]) -> ChosenGroups {
        let mut chosen = ChosenGroups::default();
        let mut is_taken: IdVec<GroupId, bool> = vec![false; self.groups.len()].into();
        // Twins are most likely of one object, so at first they get only one record between them.
        let mut are_twins_served = is_taken.clone();
        for may_serve_again in [false, true] {
            for &Pair { record, group, .. } in pairs {
                let twins = self.first_twins[group];
                let is_free = !is_taken[group] && (may_serve_again || !are_twins_served[twins]);
                if is_free && !chosen.contains_key(&record) {
                    is_taken[group] = true;
                    are_twins_served[twins] = true;
                    chosen.insert(record, vec![group]);
                }
            }
        }
        for &Pair { record, group, .. } in pairs {
            if !is_taken[group]
                && let Some(groups) = chosen.get_mut(&record)
                && self.first_twins[groups[0]] == self.first_twins[group]
            {
                is_taken[group] = true;
                groups.push(group);
            }
        }
        chosen
    }

    fn nearest_candidates(&self, id: RecordId) -> Option<&Vec<GroupId>> {
        let all = self.candidates(id)?;
        if all.len() <= MANY_NAMESAKES {
            return Some(all);
        }
        let base_name = self.identities[id].base.as_str();
        for place in places(&self.records[id]) {
            if let Some(near) = self.by_name_and_place.get(&(base_name, place))
                && near.len() < all.len()
                && near.iter().any(|&group| self.score(group, id).is_some())
            {
                return Some(near);
            }
        }
        Some(all)
    }

    fn candidates(&self, id: RecordId) -> Option<&Vec<GroupId>> {
        let records = self.records;
        let identity = &self.identities[id];
        let symbol = records[id].name.symbol();
        let same_symbol = self.by_symbol.get(symbol);
        if identity.exact.is_some() && same_symbol.is_some() {
            return same_symbol;
        }
        let same_name = self
            .by_base_name
            .get(identity.base.as_str())
            .or(same_symbol);
        // GCC cuts some C++ names down to `)`, and writes lambdas its own way; then only the line is left.
        if same_name.is_none() && symbol.contains(')') {
            return self.by_line.get(&definition_line(&records[id])?);
        }
        same_name
    }

    /// The best score of `record` with a member of `group`, unless it conflicts with any of them.
    fn score(&self, group: GroupId, record: RecordId) -> Option<JoinScore> {
        let mut best = None;
        for &member in &self.groups[group] {
            match likeness(self.identified(member), self.identified(record)) {
                RecordLikeness::Conflict => return None,
                RecordLikeness::Unrelated => {}
                RecordLikeness::Alike(score) => best = best.max(Some(score)),
            }
        }
        best
    }

    fn identified(&self, id: RecordId) -> IdentifiedRecord<'a> {
        IdentifiedRecord {
            record: &self.records[id],
            identity: &self.identities[id],
        }
    }

    fn start_group(&mut self, id: RecordId) {
        let group = self.groups.push(Vec::new());
        let record: &'a FrameRecord = &self.records[id];
        let mut first_twin = group;
        if let Some(shape) = record.linked_shape() {
            let first = *self.by_shape.entry(shape).or_insert(group);
            if first != group && self.records[self.groups[first][0]].source != record.source {
                first_twin = first;
            }
        }
        self.first_twins.push(first_twin);
        self.add(id, group);
    }

    fn add(&mut self, id: RecordId, group: GroupId) {
        self.groups[group].push(id);
        let record: &'a FrameRecord = &self.records[id];
        for name in record.names() {
            push_once(self.by_symbol.entry(name.symbol()).or_default(), group);
        }
        let base_name = &self.identities[id].base;
        push_once(self.by_base_name.entry(base_name).or_default(), group);
        for place in places(record) {
            push_once(
                self.by_name_and_place
                    .entry((base_name, place))
                    .or_default(),
                group,
            );
        }
        if let Some(line) = definition_line(record) {
            push_once(self.by_line.entry(line).or_default(), group);
        }
    }
}

/// The stem of a record's input, and the name of its source file.
fn places(record: &FrameRecord) -> impl Iterator<Item = &str> {
    let file_name = record.position.as_ref().map(Position::file_name);
    std::iter::once(stem(&record.source)).chain(file_name)
}

fn push_once(groups: &mut Vec<GroupId>, group: GroupId) {
    if groups.last() != Some(&group) {
        groups.push(group);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::id::Id;
    use crate::symbols::Name;

    fn record(evidence: Evidence, symbol: &str, position: &str) -> FrameRecord {
        FrameRecord {
            position: Some(Position::parse(position)),
            ..FrameRecord::new(Name::new(symbol), 16, evidence, &"dump".into())
        }
    }

    fn groups(records: Vec<FrameRecord>) -> Vec<Vec<usize>> {
        let indices = |group: Group| group.records.into_iter().map(Id::index).collect();
        group(&records.into()).into_iter().map(indices).collect()
    }

    #[test]
    fn records_of_one_kind_stay_apart() {
        let copy = record(Evidence::GccStackUsage, "f", "a.h:1");
        let linked = record(Evidence::Linked, "f", "a.c");
        assert_eq!(
            groups(vec![copy.clone(), copy, linked]),
            [vec![2, 0], vec![1]]
        );
    }

    #[test]
    fn statics_are_joined_by_their_files() {
        let records = vec![
            record(Evidence::Linked, "f", "a.c"),
            record(Evidence::Linked, "f", "b.c"),
            record(Evidence::GccStackUsage, "f", "b.c:3"),
            record(Evidence::GccStackUsage, "f", "a.c:3"),
        ];
        assert_eq!(groups(records), [[0, 3], [1, 2]]);
    }

    #[test]
    fn a_clone_is_not_its_original() {
        let records = vec![
            record(Evidence::Linked, "f.part.0", "a.c"),
            record(Evidence::GccStackUsage, "f", "a.c:3"),
        ];
        assert_eq!(groups(records), [[0], [1]]);
    }

    #[test]
    fn a_name_that_gcc_cut_is_joined_by_its_line() {
        let records = vec![
            record(Evidence::CallGraphInfo, "_Z5tracePKcz", "a.cpp:3"),
            record(Evidence::GccStackUsage, ")", "a.cpp:3"),
        ];
        assert_eq!(groups(records), [[0, 1]]);
    }
}
