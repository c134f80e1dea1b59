//! The copies of each function in a log whose units cannot be cut apart.
//!
//! Every unit that includes an inline function makes nearly the same decisions in it. So a function whose decisions
//! all come three times has three copies, and each gets a third. A caller inherits from the copy that was finished last.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::logged::{LoggedDecision, MainFileId};
use crate::inlining::model::{InlineFunctionId, Stage};
use crate::symbols::Position;

/// A function, told from the static ones of its name by its main file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Namesake {
    pub symbol: InlineFunctionId,
    home: Option<MainFileId>,
}

/// A function as one unit compiled it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionCopy {
    pub function: Namesake,
    number: usize,
}

impl FunctionCopy {
    pub fn first(self) -> Self {
        FunctionCopy { number: 0, ..self }
    }
}

/// The copies that a decision is about.
pub struct CopiedCall {
    pub caller: FunctionCopy,
    pub callee: FunctionCopy,
}

/// The copies for each of some decisions.
pub struct Copies {
    pub calls: Vec<CopiedCall>,
    pub has_several_units: bool,
}

/// What a decision has in common with its repeats in the same function.
#[derive(PartialEq, Eq, Hash)]
struct DecisionKey<'a> {
    callee: InlineFunctionId,
    is_inlined: bool,
    is_bottom_up: bool,
    position: Option<&'a Position>,
    site: Option<&'a str>,
}

impl<'a> DecisionKey<'a> {
    fn of(logged: &'a LoggedDecision) -> Self {
        DecisionKey {
            callee: logged.decision.callee,
            is_inlined: logged.decision.is_inlined,
            is_bottom_up: logged.is_bottom_up,
            // A site says as much, and a parallel compiler often writes into the position before a message.
            position: logged
                .decision
                .position
                .as_ref()
                .filter(|_| logged.site.is_none()),
            site: logged.site.as_deref(),
        }
    }
}

/// How often one decision comes, and how far its repeats have been dealt out.
#[derive(Default)]
struct Repeats {
    count: usize,
    /// In how many rounds it comes. A function's round ends when another one calls it, since it is finished by then.
    rounds: usize,
    latest_round: Option<usize>,
    /// The copy that got it last, and how often that has it.
    copy: usize,
    in_copy: usize,
}

/// All that the log says of one function.
#[derive(Default)]
struct History<'a> {
    decisions: FxHashMap<DecisionKey<'a>, Repeats>,
    /// How often it is a callee.
    calls: usize,
    copies: usize,
    latest_copy: usize,
}

/// What limits the number of a function's copies.
struct Circumstances {
    main_files: usize,
    is_interleaved: bool,
}

impl Copies {
    pub fn of(decisions: &[LoggedDecision], stage: Stage, is_interleaved: bool) -> Self {
        let mut calls = namesakes(decisions);
        let mut histories = histories(decisions, &calls);
        let main_files: FxHashSet<_> = decisions
            .iter()
            .filter_map(|logged| logged.main_file)
            .collect();
        let circumstances = Circumstances {
            main_files: if stage == Stage::Link {
                1
            } else {
                main_files.len().max(1)
            },
            is_interleaved,
        };
        for (function, history) in &mut histories {
            history.copies = history.count_copies(*function, &circumstances);
        }
        let mut has_several_units = circumstances.main_files > 1;
        for (logged, call) in decisions.iter().zip(&mut calls) {
            if let Some(history) = histories.get_mut(&call.caller.function) {
                call.caller.number = history.deal(logged);
                has_several_units |= call.caller.number > 0;
            }
        }
        choose_callees(decisions, &mut calls);
        Copies {
            calls,
            has_several_units,
        }
    }
}

/// The functions of each decision, all as first copies.
fn namesakes(decisions: &[LoggedDecision]) -> Vec<CopiedCall> {
    // A decision in a header is about the function of that name which was last seen in a main file.
    let mut latest_homes = FxHashMap::default();
    let mut at_home = FxHashSet::default();
    for logged in decisions.iter().filter(|logged| logged.home.is_some()) {
        latest_homes
            .entry(logged.decision.caller)
            .or_insert(logged.home);
        at_home.insert((logged.decision.caller, logged.home));
    }
    let mut calls = Vec::with_capacity(decisions.len());
    for logged in decisions {
        let copy = |symbol, home| FunctionCopy {
            function: Namesake { symbol, home },
            number: 0,
        };
        let caller = logged.decision.caller;
        let callee = logged.decision.callee;
        if at_home.contains(&(caller, logged.main_file)) {
            latest_homes.insert(caller, logged.main_file);
        }
        let caller_home = latest_homes.get(&caller).copied().flatten();
        let mut callee_home = latest_homes.get(&callee).copied().flatten();
        let is_unit_known = logged.is_from_clang && logged.home.is_some();
        if at_home.contains(&(callee, caller_home)) || (callee_home.is_some() && is_unit_known) {
            callee_home = caller_home;
        }
        calls.push(CopiedCall {
            caller: copy(caller, caller_home),
            callee: copy(callee, callee_home),
        });
    }
    calls
}

fn histories<'a>(
    decisions: &'a [LoggedDecision],
    calls: &[CopiedCall],
) -> FxHashMap<Namesake, History<'a>> {
    let mut histories = FxHashMap::<Namesake, History>::default();
    for (logged, call) in decisions.iter().zip(calls) {
        let caller = histories.entry(call.caller.function).or_default();
        let round = Some(caller.calls);
        let repeats = caller.decisions.entry(DecisionKey::of(logged)).or_default();
        repeats.count += 1;
        if repeats.latest_round != round {
            repeats.latest_round = round;
            repeats.rounds += 1;
        }
        if call.callee != call.caller {
            histories.entry(call.callee.function).or_default().calls += 1;
        }
    }
    histories
}

impl<'a> History<'a> {
    /// One unit may repeat a decision too, for a macro or a destructor, but not after the function is finished.
    fn count_copies(&self, function: Namesake, circumstances: &Circumstances) -> usize {
        let is_telling = |key: &DecisionKey| key.is_inlined && key.is_bottom_up;
        let has_inlines = self.decisions.keys().any(is_telling);
        let telling = self
            .decisions
            .iter()
            .filter(|(key, _)| is_telling(key) || !has_inlines);
        let repeats: Vec<&Repeats> = telling.map(|(_, repeats)| repeats).collect();
        let rounds = repeats.iter().map(|repeats| repeats.rounds);
        let most = if function.home.is_some() {
            1
        } else {
            circumstances.main_files
        };
        let mut copies = rounds.clone().max().unwrap_or(1).min(most);
        // One file may be compiled twice. A miss does not show that, since it may just have been tried again.
        if has_inlines {
            copies = copies.max(rounds.min().unwrap_or(1));
        }
        if copies > 1 && !circumstances.is_interleaved {
            return copies;
        }
        // Compilers that run side by side repeat a decision within one round.
        let counts = repeats.iter().map(|repeats| repeats.count);
        let mut by_count = counts
            .filter(|&count| count >= copies)
            .min()
            .unwrap_or(1)
            .min(most);
        if self.calls > 0 {
            by_count = by_count.min(self.calls);
        }
        copies.max(by_count)
    }

    /// The copy that gets the function's next decision.
    fn deal(&mut self, logged: &'a LoggedDecision) -> usize {
        let Entry::Occupied(entry) = self.decisions.entry(DecisionKey::of(logged)) else {
            return 0;
        };
        let repeats = entry.into_mut();
        let share = ((repeats.count + self.copies / 2) / self.copies).max(1);
        if repeats.in_copy == share {
            repeats.copy += 1;
            repeats.in_copy = 0;
        }
        // Only few units made it, so it belongs to the one that is at work.
        if repeats.count * 2 <= self.copies && repeats.copy < self.latest_copy {
            repeats.copy = self.latest_copy;
            repeats.in_copy = 0;
        }
        repeats.in_copy += 1;
        let mut copy = repeats.copy;
        if !logged.decision.is_inlined {
            copy = copy.min(self.copies - 1);
        }
        self.latest_copy = self.latest_copy.max(copy);
        copy
    }
}

/// Gives each call the callee's copy that was finished last. Another unit may be halfway through a newer one.
fn choose_callees(decisions: &[LoggedDecision], calls: &mut [CopiedCall]) {
    let mut last_decisions = FxHashMap::default();
    for (index, (logged, call)) in decisions.iter().zip(&*calls).enumerate() {
        if logged.is_bottom_up {
            last_decisions.insert(call.caller, index);
        }
    }
    let mut finished = FxHashMap::default();
    for (index, call) in calls.iter_mut().enumerate() {
        call.callee.number = finished.get(&call.callee.function).copied().unwrap_or(0);
        if last_decisions.get(&call.caller) == Some(&index) {
            finished.insert(call.caller.function, call.caller.number);
        }
    }
}
