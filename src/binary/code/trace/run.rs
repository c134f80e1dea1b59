//! One trace: it runs a function, and the chain of wrappers that it calls, along every path.

use rustc_hash::{FxHashMap, FxHashSet};

use super::junctions::{Junctions, Round, Runner};
use super::path::Path;
use super::request::{Effect, Request, Trigger};
use super::value::{Flags, Value};
use super::visits::Visits;
use super::{effects, visits};
use crate::binary::code::findings::{Returns, Summary};
use crate::binary::code::image::{Image, never_returns};
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Condition, Flow, Instruction, Location, Register, ZeroTest};
use crate::binary::code::results::{Site, Target};
use crate::binary::code::{Analysis, relocate, walk};
use crate::binary::functions::ObjectFunctionId;

/// The most work of one trace, counted in instructions.
const MOST_WORK: u64 = 1_000_000;
/// A function that calls nothing is followed up to this many bytes. It may fill in a struct or return a constant.
const LARGEST_LEAF: u64 = 160;
/// The most rounds of a loop that are kept apart.
const MOST_ROUNDS: u16 = 512;
/// The most paths that a thorough trace keeps apart where they meet.
const MOST_PATHS: usize = 8;
const MOST_NESTED_HELPERS: usize = 8;

/// How closely a trace tells paths apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// All paths are joined where they meet, which is enough for constant arguments.
    Quick,
    /// The rounds of a loop with a probe are kept apart, and so are a few paths within each.
    Thorough,
}

/// What one trace found.
#[derive(Default)]
pub struct Outcome {
    pub visits: Visits,
    /// The calls by which the first function entered the second.
    pub entered: FxHashSet<Site>,
    /// Some path could not be followed to its end.
    pub is_cut_short: bool,
}

/// The state of one trace.
pub struct Trace<'t, 'a> {
    analysis: &'t Analysis<'t, 'a>,
    image: &'t Image<'t, 'a>,
    machine: &'static Machine,
    request: &'t Request<'a>,
    /// Each function calls the next, and the last has the probes.
    chain: &'t [ObjectFunctionId],
    care: Care,
    junctions: Junctions<'t>,
    /// The probes that an address triggers.
    inlined: FxHashMap<u64, Vec<usize>>,
    /// For each function that was asked about, the targets of its jumps through tables.
    switches: FxHashMap<ObjectFunctionId, Vec<(Site, u64)>>,
    outcome: Outcome,
}

impl<'t, 'a> Trace<'t, 'a> {
    pub fn new(
        analysis: &'t Analysis<'t, 'a>,
        request: &'t Request<'a>,
        chain: &'t [ObjectFunctionId],
        care: Care,
    ) -> Self {
        let machine = analysis.image.machine;
        let most_paths = match care {
            Care::Quick => 1,
            Care::Thorough => MOST_PATHS,
        };
        let mut inlined: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (index, probe) in request.probes.iter().enumerate() {
            if let Trigger::Address(address) = probe.trigger {
                inlined.entry(address).or_default().push(index);
            }
        }
        Trace {
            analysis,
            image: &analysis.image,
            machine,
            request,
            chain,
            care,
            junctions: Junctions::new(&analysis.image, most_paths),
            inlined,
            switches: FxHashMap::default(),
            outcome: Outcome::default(),
        }
    }

    /// Runs the trace, and takes what that cost from `work`.
    pub fn run(mut self, work: &mut u64) -> Outcome {
        // A path knows nothing of words that are split over two registers.
        if self.machine.quirks.has_byte_registers {
            self.outcome.is_cut_short = true;
            return self.outcome;
        }
        let limit = work.saturating_sub(MOST_WORK);
        self.junctions.push(Runner {
            path: Path::at_entry(self.image, self.chain[0]),
            at: self.image.extents[self.chain[0]].entry,
            round: Round::default(),
            passes: Vec::new(),
        });
        let mut instruction = Instruction::default();
        let mut running = None;
        while let Some(runner) = running.or_else(|| self.junctions.pop()) {
            if *work <= limit {
                self.outcome.is_cut_short = true;
                break;
            }
            *work = work.saturating_sub(1 + std::mem::take(&mut self.junctions.work));
            running = self.step(runner, &mut instruction);
        }
        self.outcome
    }

    /// Runs one instruction, and returns the path if it simply goes on.
    fn step(&mut self, mut runner: Runner, instruction: &mut Instruction) -> Option<Runner> {
        let at = runner.at;
        let code = self.image.code(at.address);
        if !relocate::decode(self.image, code, at, instruction) {
            // Where there is no code, a call that never returns came before.
            self.outcome.is_cut_short |= !code.is_empty();
            return None;
        }
        // Its body would be run only once.
        self.outcome.is_cut_short |= instruction.loop_end.is_some();
        let probes = self.inlined.get(&at.address).cloned().unwrap_or_default();
        if (instruction.flow != Flow::Next || !probes.is_empty())
            && let Some(site) = self.own_site(&runner.path, at.address)
        {
            runner.path.innermost_mut().site = site;
        }
        for probe in probes {
            self.visit(probe, &mut runner);
        }
        let path = &mut runner.path;
        for op in &instruction.ops {
            path.run(self.image, op);
        }
        let mut flags = path.flags;
        let mut flow = instruction.flow;
        match (instruction.zero_test, &mut flow) {
            (Some(ZeroTest::SetsFlags(register, bytes)), _) => {
                path.flags = Some(Flags::of_zero_test(path.get(register), bytes));
            }
            (Some(ZeroTest::BranchesIf(test, register, bytes)), Flow::Branch(condition, _)) => {
                flags = Some(Flags::of_zero_test(path.get(register), bytes));
                *condition = test;
            }
            _ => {}
        }
        runner.at = instruction.next;
        match flow {
            Flow::Next => return self.fall_through(runner),
            Flow::Branch(condition, target) => self.branch(runner, flags, condition, target),
            Flow::Call(target, link) => {
                let target = runner.path.read(self.machine, target);
                return self.call(runner, target, link);
            }
            Flow::Jump(target) | Flow::Return(target) => {
                let target = runner.path.read(self.machine, target);
                self.jump(runner, target);
            }
            Flow::Stop => {}
        }
        None
    }

    /// The site of an address, if it is in the innermost function or in a cold part.
    fn own_site(&self, path: &Path, address: u64) -> Option<Site> {
        let part = self.image.function_at(address)?;
        let extent = &self.image.extents[part];
        let offset = (address - extent.range.start) as u32;
        (part == path.innermost().function || extent.is_cold).then_some(Site { part, offset })
    }

    fn fall_through(&mut self, runner: Runner) -> Option<Runner> {
        // The walk has a call here if control really goes on, and that is reported as one that no path reaches.
        let next = self.image.function_starting_at(runner.at.address);
        let is_other = next.is_some_and(|next| {
            next != runner.path.innermost().function && !self.analysis.summaries[next].is_helper
        });
        let has_helpers = !runner.path.innermost().helpers.is_empty();
        (has_helpers || !is_other).then_some(runner)
    }

    fn branch(&mut self, runner: Runner, flags: Option<Flags>, condition: Condition, to: Location) {
        let is_taken = flags.and_then(|flags| flags.decide(condition));
        if is_taken != Some(false) {
            self.go_to(runner.clone(), to);
        }
        if is_taken != Some(true) {
            self.junctions.push(runner);
        }
    }

    fn jump(&mut self, mut runner: Runner, target: Value) {
        if target == Value::ReturnAddress {
            if let Some(next) = runner.path.deactivate(self.machine) {
                runner.at = next;
                self.junctions.push(runner);
            }
            return;
        }
        if let Some(pointer) = target.as_constant() {
            return self.go_to(runner, self.machine.location(pointer));
        }
        let cases = self.cases(&runner.path);
        for &pointer in &cases {
            self.go_to(runner.clone(), self.machine.location(pointer));
        }
        if cases.is_empty() {
            self.tail_call(runner, Target::Unknown);
        }
    }

    /// Where the walk found that the latest jump can lead.
    fn cases(&mut self, path: &Path) -> Vec<u64> {
        let (function, site) = (path.innermost().function, path.innermost().site);
        let summaries = &self.analysis.summaries;
        let switches = self.switches.entry(function);
        let jumps = switches.or_insert_with(|| walk::switches(self.image, summaries, function));
        let here = jumps.iter().filter(|(from, _)| *from == site);
        here.map(|&(_, pointer)| pointer).collect()
    }

    /// The function that starts at a location, unless its code runs in its caller's frame.
    fn callee(&self, location: Location) -> Option<Target<'a>> {
        let image = self.image;
        if let Some(id) = image.function_starting_at(location.address) {
            let is_part = self.analysis.summaries[id].is_helper || image.extents[id].is_cold;
            let is_wanted =
                self.chain[1..].contains(&id) || self.effect(Target::Function(id)).is_some();
            return (is_wanted || !is_part).then_some(Target::Function(id));
        }
        if let Some(name) = image.external(image.beyond_stub(location.address)) {
            return Some(Target::Symbol(name));
        }
        let has_no_code = image.code(location.address).is_empty();
        has_no_code.then_some(Target::Address(location.address))
    }

    fn go_to(&mut self, mut runner: Runner, location: Location) {
        let is_own = self.own_site(&runner.path, location.address).is_some();
        let helpers = &mut runner.path.innermost_mut().helpers;
        if is_own {
            helpers.clear();
        } else if let Some(index) = helpers.iter().position(|&back| back == location) {
            helpers.truncate(index);
        } else if let Some(callee) = self.callee(location) {
            return self.tail_call(runner, callee);
        }
        runner.at = location;
        self.junctions.push(runner);
    }

    fn call(
        &mut self,
        mut runner: Runner,
        target: Value,
        link: Option<Register>,
    ) -> Option<Runner> {
        let Some(pointer) = target.as_constant() else {
            return self.pass_over(runner, Target::Unknown);
        };
        let location = self.machine.location(pointer);
        match self.callee(location) {
            Some(callee) if link == self.machine.link => {
                let back = runner.at;
                self.enter_or_pass_over(runner, callee, Some(back))
            }
            _ if runner.path.innermost().helpers.len() == MOST_NESTED_HELPERS => {
                self.outcome.is_cut_short = true;
                None
            }
            _ => {
                let back = Value::constant(self.machine.pointer(runner.at));
                runner.path.link(self.machine, link, back);
                // Thumb-1 also uses `bl` as a far jump within a function.
                if self.own_site(&runner.path, location.address).is_none() {
                    runner.path.innermost_mut().helpers.push(runner.at);
                }
                runner.at = location;
                self.junctions.push(runner);
                None
            }
        }
    }

    /// Jumps to a function, which returns to wherever the return address points.
    fn tail_call(&mut self, mut runner: Runner, callee: Target<'a>) {
        let back = runner.path.unlink(self.machine);
        let stack_pointer = runner.path.stack_pointer(self.machine);
        if back == Value::ReturnAddress {
            // A jump that leaves the frame standing is a switch that could not be read.
            self.outcome.is_cut_short |= stack_pointer != runner.path.innermost().top;
            let depth = runner.path.activations.len();
            match self.enter_or_pass_over(runner, callee, None) {
                Some(runner) if runner.path.activations.len() > depth => {
                    self.junctions.push(runner)
                }
                Some(runner) => self.jump(runner, Value::ReturnAddress),
                None => {}
            }
        } else if let Some(pointer) = back.as_constant() {
            // A veneer or a stub of the linkage table has passed the call on.
            runner.at = self.machine.location(pointer);
            let back = runner.at;
            runner
                .path
                .innermost_mut()
                .helpers
                .pop_if(|last| *last == back);
            if let Some(runner) = self.enter_or_pass_over(runner, callee, Some(back)) {
                self.junctions.push(runner);
            }
        } else {
            self.outcome.is_cut_short = true;
        }
    }

    fn enter_or_pass_over(
        &mut self,
        mut runner: Runner,
        callee: Target<'a>,
        returns_to: Option<Location>,
    ) -> Option<Runner> {
        let Target::Function(function) = callee else {
            return self.pass_over(runner, callee);
        };
        let depth = runner.path.activations.len();
        let is_next = self.is_on_chain(&runner.path) && self.chain.get(depth) == Some(&function);
        if is_next && depth == 1 {
            self.outcome.entered.insert(runner.path.innermost().site);
        }
        if !is_next && (self.effect(callee).is_some() || !self.is_small_leaf(function)) {
            return self.pass_over(runner, callee);
        }
        let path = &mut runner.path;
        path.activate(self.machine, function, returns_to);
        path.link(self.machine, self.machine.link, Value::ReturnAddress);
        runner.at = self.image.extents[function].entry;
        Some(runner)
    }

    fn is_on_chain(&self, path: &Path) -> bool {
        let functions = path.activations.iter().map(|active| active.function);
        functions.eq(self.chain.iter().copied().take(path.activations.len()))
    }

    fn is_small_leaf(&self, function: ObjectFunctionId) -> bool {
        let code = &self.analysis.functions[function];
        code.calls.is_empty()
            && code.gaps.is_empty()
            && self.image.size_in_file(function) <= LARGEST_LEAF
    }

    fn effect(&self, callee: Target) -> Option<Effect> {
        let mut effects = self.request.effects.iter();
        let (_, effect) = effects.find(|(target, _)| *target == callee)?;
        Some(*effect)
    }

    /// Accounts for a call without following it. The path ends if the callee never returns.
    fn pass_over(&mut self, mut runner: Runner, callee: Target<'a>) -> Option<Runner> {
        for (index, probe) in self.request.probes.iter().enumerate() {
            if probe.trigger == Trigger::Call(callee) {
                self.visit(index, &mut runner);
            }
        }
        let summary = match callee {
            Target::Function(id) => self.analysis.summaries[id],
            Target::Symbol(name) if never_returns(name) => Summary::NEVER_RETURNS,
            _ => Summary::default(),
        };
        if summary.returns == Returns::Never {
            return None;
        }
        match self.effect(callee) {
            Some(effect) => effects::apply(self.image, &mut runner.path, effect),
            None => runner.path.forget_memory_after_call(self.machine),
        }
        let path = &mut runner.path;
        path.forget_registers_after_call(self.machine, summary.keeps);
        let top = path.stack_pointer(self.machine) + i64::from(summary.pops);
        path.set(self.machine.stack_pointer, Value::Stack(top));
        Some(runner)
    }

    /// Reads the values of a probe, if the path is in the last function of the chain.
    fn visit(&mut self, probe: usize, runner: &mut Runner) {
        let path = &mut runner.path;
        if path.activations.len() != self.chain.len() || !self.is_on_chain(path) {
            return;
        }
        let values = visits::read(self.image, path, &self.request.probes[probe]);
        let sites = path.activations.iter().map(|active| active.site).collect();
        let place = self.outcome.visits.add(probe, sites, values);
        if self.care == Care::Quick {
            return;
        }
        runner.passes.resize(runner.passes.len().max(place + 1), 0);
        let count = &mut runner.passes[place];
        // Once the function is unknown, more rounds would tell nothing.
        *count = match values.function {
            Value::Number(_) => MOST_ROUNDS.min(*count + 1),
            _ => MOST_ROUNDS,
        };
        runner.round = Round {
            place,
            count: *count,
        };
    }
}
