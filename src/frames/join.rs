//! Finds the records that are of one function. Two of the same kind never are: they are statics, or copies of an inline
//! function, or a weak definition and its strong rival.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::{Binding, Evidence, Record};
use crate::symbols::{Identity, clone_kind};

/// `src/a` for `src/a.su`, `src/a.c.o` and `src/a.opt.yaml`.
pub fn stem(path: &str) -> &str {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    &path[..path[name..].find('.').map_or(path.len(), |dot| name + dot)]
}

/// How likely two records are of one function: `None` if they cannot be, and `Some(None)` if nothing speaks for it.
fn likeness(
    (a, a_is): (&Record, &Identity),
    (b, b_is): (&Record, &Identity),
) -> Option<Option<impl Ord + Copy + use<>>> {
    let places = a.position.as_ref().zip(b.position.as_ref());
    let is_same_line = places
        .is_some_and(|(a, b)| a.file_name() == b.file_name() && a.line == b.line && a.line > 0);
    let (is_same_symbol, is_same_stem) = (
        a.name == b.name || a.aliases.contains(&b.name),
        stem(&a.source) == stem(&b.source),
    );
    // An ELF file knows a static's translation unit, and not the header that it may be defined in.
    let is_elsewhere = places.is_some_and(|(a, b)| {
        a.file_name() != b.file_name()
            && (a.line > 0 && b.line > 0 || !(a.file.contains(".h") || b.file.contains(".h")))
    });
    let is_other_static = a.binding == Binding::Local
        && a.evidence != Evidence::Linked
        && places.is_none()
        && !is_same_stem
        && b.binding == Binding::Local;
    let is_signature =
        |record: &Record| record.name.symbol().contains('(') || record.name.symbol().contains(')');
    let is_other_clone = !is_signature(a)
        && !is_signature(b)
        && clone_kind(a.name.symbol()) != clone_kind(b.name.symbol());
    let is_other_symbol = a_is.exact.is_some() && b_is.exact.is_some() && !is_same_symbol;
    let agreement = a_is
        .agreement(b_is)
        .or((is_same_line || is_same_symbol).then_some(0));
    let size = |record: &Record| record.bytes.or(record.unwound.map(|unwound| unwound.bytes));
    let nearness = Reverse(size(a).zip(size(b)).map(|(a, b)| a.abs_diff(b)));
    (!(is_elsewhere || is_other_static || is_other_clone || is_other_symbol)).then(|| {
        Some((
            is_same_symbol,
            is_same_stem,
            is_same_line,
            agreement?,
            nearness,
        ))
    })
}

/// The records of each function, the most exact first.
pub fn group(records: &[Record]) -> Vec<Vec<usize>> {
    let mut by_kind = BTreeMap::<Evidence, Vec<usize>>::new();
    records
        .iter()
        .enumerate()
        .for_each(|(index, record)| by_kind.entry(record.evidence).or_default().push(index));
    if by_kind.len() < 2 {
        return (0..records.len()).map(|index| vec![index]).collect();
    }
    let identities: Vec<Identity> = records
        .par_iter()
        .map(|record| Identity::of(&record.name))
        .collect();
    let line = |index: usize| {
        records[index]
            .position
            .as_ref()
            .filter(|at| at.line > 0)
            .map(|at| (at.file_name(), at.line))
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let (mut by_symbol, mut by_base, mut by_line) = (
        FxHashMap::<&str, Vec<usize>>::default(),
        FxHashMap::<&str, Vec<usize>>::default(),
        FxHashMap::<_, Vec<usize>>::default(),
    );
    for members in by_kind.into_values() {
        let candidates = |&index: &usize| {
            let (record, identity) = (&records[index], &identities[index]);
            // GCC cuts some C++ names down to `)`, and spells lambdas its own way; then only the place is left.
            let by_place = || {
                line(index)
                    .filter(|_| record.name.symbol().contains(')'))
                    .and_then(|line| by_line.get(&line))
            };
            let found = by_symbol
                .get(record.name.symbol())
                .filter(|_| identity.exact.is_some())
                .or_else(|| by_base.get(identity.base.as_str()))
                .or_else(|| by_symbol.get(record.name.symbol()))
                .or_else(by_place);
            let score = |&group: &usize| {
                let scores = groups[group].iter().map(|&other| {
                    likeness((&records[other], &identities[other]), (record, identity))
                });
                Some((
                    Reverse(scores.collect::<Option<Vec<_>>>()?.into_iter().max()??),
                    index,
                    group,
                ))
            };
            found
                .into_iter()
                .flatten()
                .filter_map(score)
                .collect::<Vec<_>>()
        };
        let mut pairs: Vec<_> = members.iter().flat_map(candidates).collect();
        pairs.sort_unstable();
        let (mut places, mut is_taken) = (FxHashMap::default(), vec![false; groups.len()]);
        for (_, index, group) in pairs {
            if !places.contains_key(&index) && !std::mem::replace(&mut is_taken[group], true) {
                places.insert(index, group);
            }
        }
        for index in members {
            let group = places.get(&index).copied().unwrap_or(groups.len());
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(index);
            let enter =
                |list: &mut Vec<usize>| list.extend((list.last() != Some(&group)).then_some(group));
            [&records[index].name]
                .into_iter()
                .chain(&records[index].aliases)
                .for_each(|name| enter(by_symbol.entry(name.symbol()).or_default()));
            enter(by_base.entry(&identities[index].base).or_default());
            line(index)
                .into_iter()
                .for_each(|line| enter(by_line.entry(line).or_default()));
        }
    }
    groups
}
