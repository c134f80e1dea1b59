//! Resolves each call to a function, as a linker would.

use rustc_hash::FxHashMap;

use super::model::{Binding, Record, Target};
use super::program::{Function, Gap, Program};

impl Program {
    pub(super) fn link(&mut self) {
        let mut owners = vec![0; self.records.len()];
        self.functions
            .iter()
            .enumerate()
            .for_each(|(index, function)| {
                function
                    .records
                    .iter()
                    .for_each(|&record| owners[record] = index)
            });
        // `f.cold` runs in the frame of `f`, so it is part of it.
        let by_symbol: FxHashMap<_, _> = self
            .records
            .iter()
            .zip(&owners)
            .filter(|_| self.has_calls)
            .map(|(record, &owner)| {
                (
                    (
                        &*record.source,
                        record.name.symbol(),
                        record.position.as_ref().map(|at| &at.file),
                    ),
                    owner,
                )
            })
            .collect();
        let whole = |record: &Record| {
            let (symbol, file) = (
                record.name.symbol().split_once(".cold")?.0,
                record.position.as_ref().map(|at| &at.file),
            );
            [file, None]
                .into_iter()
                .find_map(|file| by_symbol.get(&(&*record.source, symbol, file)).copied())
        };
        let cold_parts: Vec<(usize, usize)> = self
            .records
            .iter()
            .enumerate()
            .filter_map(|(index, record)| Some((index, whole(record)?)))
            .collect();
        let mut globals: FxHashMap<Box<str>, (Binding, usize)> = FxHashMap::default();
        for (record, &owner) in self
            .records
            .iter()
            .zip(&owners)
            .filter(|(record, _)| self.has_calls && record.binding != Binding::Local)
        {
            for name in [&record.name].into_iter().chain(&record.aliases) {
                let known = globals
                    .entry(name.symbol().into())
                    .or_insert((record.binding, owner));
                // Of two functions that may each be static, neither is known to be the one meant.
                let is_doubtful = known.0 == record.binding
                    && record.binding == Binding::LocalOrWeak
                    && known.1 != owner
                    && !name.symbol().starts_with("_Z");
                *known = if is_doubtful {
                    (known.0, usize::MAX)
                } else if record.binding < known.0 {
                    (record.binding, owner)
                } else {
                    *known
                };
            }
        }
        let mut sources: Vec<(usize, usize)> = Vec::new();
        for &(record, whole) in &cold_parts {
            self.functions[std::mem::replace(&mut owners[record], whole)]
                .records
                .clear();
            sources.push((record, whole));
        }
        for (index, function) in self.functions.iter_mut().enumerate() {
            let source = function
                .records
                .iter()
                .copied()
                .find(|&record| self.records[record].calls.is_some());
            function
                .gaps
                .extend(source.is_none().then_some(Gap::UnknownCalls));
            sources.extend(source.map(|record| (record, index)));
        }
        for (record, caller) in sources {
            for call in self.records[record].calls.iter().flatten() {
                let callee = match &call.target {
                    Target::Sibling(distance) => {
                        let other = record.wrapping_add_signed(*distance);
                        let (name, is_unsure) = (
                            &self.records[other].name,
                            self.records[other].binding == Binding::LocalOrWeak,
                        );
                        self.maybe_overridden.extend(
                            (is_unsure
                                && globals
                                    .get(name.symbol())
                                    .is_some_and(|known| known.0 == Binding::Strong))
                            .then(|| name.clone()),
                        );
                        // A function and its cold part jump to each other, which is no recursion.
                        Some(owners[other]).filter(|&callee| callee != caller || other == record)
                    }
                    Target::Symbol(name) => {
                        let known = globals
                            .entry(name.symbol().into())
                            .or_insert((Binding::Unknown, usize::MAX));
                        if known.1 == usize::MAX {
                            known.1 = self.functions.len();
                            self.functions.push(Function {
                                gaps: vec![Gap::UnknownCallee],
                                ..Function::new(name.clone(), Vec::new())
                            });
                        }
                        Some(known.1)
                    }
                    Target::Indirect => {
                        let function = &mut self.functions[caller];
                        function.indirect_at = function.indirect_at.take().or(call.at.clone());
                        function.gaps.push(Gap::IndirectCall);
                        None
                    }
                };
                self.functions[caller].callees.extend(callee);
            }
        }
        for function in &mut self.functions {
            function.callees.sort_unstable();
            function.callees.dedup();
            function.gaps.dedup();
        }
    }
}
