//! Changes to the replay plan, from keys, from options and from an opened file.

use std::io::{self, Write};

use super::{FLIP, Inlines, TARGET};
use crate::inlining::ReplayOptions;
use crate::inlining::forest::CallPath;
use crate::inlining::replay::Opened;
use crate::inlining::replay::coreclr::Choice;
use crate::view::format::counted;

impl Inlines {
    /// The command by which a presenter asks for one step of a series. Its message is empty unless that is the last.
    pub const STEP_NUMBER: &str = "step-number";

    /// The command that reverses the decisions with these ids, which blanks separate.
    pub const REVERSE: &str = "reverse";

    pub(super) fn adopt(&mut self, file: Opened) -> Result<(), String> {
        match file {
            Opened::Llvm(plan) => {
                self.llvm.ignores_discriminators |= plan.ignores_discriminators;
                self.llvm.lines.extend(plan.lines);
            }
            Opened::CoreClr(units) => {
                for unit in &units {
                    let unknown = self.coreclr.adopt(&self.forest, unit)?;
                    self.warnings.extend((unknown > 0).then(|| {
                        format!(
                            "{}: {} in no loaded dump will not be exported.",
                            unit.path,
                            counted(unknown, "item")
                        )
                    }));
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, place: &CallPath, inlines: bool) -> Result<Vec<String>, String> {
        if self.forest.unit(place).is_coreclr() {
            self.coreclr.set(&self.forest, place, inlines)
        } else {
            self.llvm.set(&self.forest, place, inlines)
        }
    }

    fn target(&mut self, place: &CallPath) -> Result<Vec<String>, String> {
        if !self.forest.unit(place).is_coreclr() {
            return Err("Only CoreCLR has a data-collection target.".into());
        }
        self.coreclr.target(&self.forest, place)
    }

    fn the_method(&self) -> Result<usize, String> {
        let methods = self
            .roots
            .iter()
            .map(|&root| CallPath::of_root(root))
            .filter(|root| self.forest.unit(root).is_coreclr());
        let with_inlines: Vec<CallPath> = methods
            .filter(|root| !self.forest.child_nodes(root).is_empty())
            .collect();
        let Some(first) = with_inlines.first() else {
            return Err("a step needs a CoreCLR method that has inlines".into());
        };
        // One method may be in several dumps, such as those of earlier steps; the fullest tree has every step.
        if with_inlines
            .iter()
            .all(|root| self.forest.caller(root).method == self.forest.caller(first).method)
        {
            let size = |root: &&CallPath| {
                self.forest
                    .unit(root)
                    .size_of(self.forest.child_nodes(root))
            };
            return Ok(with_inlines
                .iter()
                .rev()
                .max_by_key(size)
                .unwrap_or(first)
                .root);
        }
        let names: Vec<_> = with_inlines
            .iter()
            .take(5)
            .map(|root| {
                format!(
                    "{} ({})",
                    self.forest.caller(root).name.readable(),
                    self.forest.id(root)
                )
            })
            .collect();
        Err(format!(
            "a step is of one method; give --function one of these names or ids: {}",
            names.join(", ")
        ))
    }

    pub(super) fn obey(&mut self, asked: &ReplayOptions) -> Result<(), String> {
        let (forest, mut targeted) = (self.forest.clone(), Vec::new());
        let mut warnings = Vec::new();
        if let Some(count) = asked.step.or(asked.series.then_some(0)) {
            let method = self.the_method()?;
            warnings = self.coreclr.step(&forest, method, count)?;
        }
        for (ids, inlines) in [(&asked.block, false), (&asked.force, true)] {
            for id in ids {
                warnings.extend(self.set(&forest.find(id)?, inlines)?);
            }
        }
        for place in asked
            .target
            .iter()
            .map(|id| forest.find(id))
            .collect::<Result<std::collections::BTreeSet<_>, _>>()?
        {
            if targeted.contains(&place.root) {
                return Err(format!(
                    "two targets in {}; the JIT collects data for one inline a method",
                    forest.caller(&place).name.readable()
                ));
            }
            targeted.push(place.root);
            warnings.extend(self.target(&place)?);
        }
        self.warnings.extend(warnings);
        let is_idle = asked.force.is_empty()
            && asked.block.is_empty()
            && self.llvm.lines.is_empty()
            && self.coreclr.0.is_empty();
        if is_idle && !asked.restores_baseline {
            Err("nothing to replay; give --force, --block, --target, --step, --series, --baseline or --lint".into())
        } else {
            Ok(())
        }
    }

    /// Whether the plan has this call inlined, where it says anything.
    pub(super) fn planned(&self, place: &CallPath) -> Option<bool> {
        place.node()?;
        self.coreclr
            .0
            .get(&place.root)
            .map(|choice| choice.kept.contains(place))
            .or_else(|| self.llvm.verdict(&self.forest, place))
    }

    /// The method's inlines as planned, or as they were.
    pub(super) fn choice(&self, root: usize) -> std::borrow::Cow<'_, Choice> {
        self.coreclr.0.get(&root).map_or_else(
            || std::borrow::Cow::Owned(Choice::of_dump(&self.forest, root)),
            std::borrow::Cow::Borrowed,
        )
    }

    pub(super) fn edit(&mut self, command: &str, argument: &str) -> Result<String, String> {
        let forest = self.forest.clone();
        if command == Inlines::STEP_NUMBER {
            let (root, count) = (self.the_method()?, argument.parse().unwrap_or(0));
            let is_last = count == Choice::of_dump(&forest, root).kept.len();
            return self
                .coreclr
                .step(&forest, root, count)
                .map(|_| if is_last { "last" } else { "" }.into());
        }
        if command == Inlines::REVERSE {
            for place in argument.split_whitespace().map(|id| forest.find(id)) {
                let place = place?;
                let was_inlined = forest
                    .decision(&place)
                    .is_some_and(|decision| !decision.is_inlined);
                // One call that cannot be replayed should not cost the others.
                let warnings = self
                    .set(&place, was_inlined)
                    .unwrap_or_else(|why| vec![format!("{}: {why}", forest.id(&place))]);
                self.warnings.extend(warnings);
            }
            return Ok(String::new());
        }
        let place = forest.find(argument)?;
        let name = forest.function(&place).name.brief();
        let (done, warnings) = if command == FLIP.id {
            let inlines = !self
                .planned(&place)
                .or(forest.decision(&place).map(|decision| decision.is_inlined))
                .unwrap_or(false);
            (
                format!(
                    "{name} will {}be inlined here.",
                    if inlines { "" } else { "not " }
                ),
                self.set(&place, inlines)?,
            )
        } else if command == TARGET.id {
            (
                format!("Data will be collected for {name}."),
                self.target(&place)?,
            )
        } else {
            let whole = Choice::of_dump(&forest, place.root);
            let number = whole
                .breadth_first()
                .iter()
                .position(|other| **other == place)
                .filter(|_| forest.unit(&place).is_coreclr());
            let number = number.ok_or("A step ends at a successful CoreCLR inline.")? + 1;
            (
                format!("Step {number}: data will be collected for {name}."),
                self.coreclr.step(&forest, place.root, number)?,
            )
        };
        self.has_unexported_flips = !self.llvm.lines.is_empty() || !self.coreclr.0.is_empty();
        let hint = (warnings.is_empty() && self.has_unexported_flips)
            .then(|| "x exports the replay file.".to_owned());
        Ok([done]
            .into_iter()
            .chain(warnings)
            .chain(hint)
            .collect::<Vec<_>>()
            .join(" "))
    }

    pub(super) fn all_warnings(&self) -> Vec<String> {
        [self.warnings.clone(), self.coreclr.cautions(&self.forest)].concat()
    }

    pub(super) fn write_replay(&self, out: &mut dyn Write) -> io::Result<()> {
        match (self.llvm.lines.is_empty(), self.coreclr.0.is_empty()) {
            (false, false) => Err(io::Error::other(
                "one file cannot hold flips for both LLVM and CoreCLR",
            )),
            (true, false) => self.coreclr.write(&self.forest, out),
            (true, true) if self.options.replay.is_none() => Err(io::Error::other(
                "nothing is flipped yet; Space flips the selected call",
            )),
            (_, true) => self.llvm.write(out),
        }
    }

    /// Compiler arguments, and environment variables.
    pub(super) fn how_to_apply(&self, path: &str) -> (Vec<String>, Vec<String>) {
        let Some(&root) = self.coreclr.0.keys().next() else {
            return (self.llvm.flags(path), Vec::new());
        };
        // Today's runtime takes either prefix; that of 2016 only the older.
        let is_old = self.forest.unit(&CallPath::of_root(root)).producer
            == crate::inlining::model::Producer::CoreClrXml(10);
        let settings = [
            "JitInlinePolicyReplay=1".into(),
            format!("JitInlineReplayFile={path}"),
            "JitInlineDumpData=1".into(),
            "JitInlineDumpXml=1".into(),
        ];
        (
            Vec::new(),
            settings
                .iter()
                .map(|setting: &String| {
                    format!("{}_{setting}", if is_old { "COMPlus" } else { "DOTNET" })
                })
                .collect(),
        )
    }

    pub(super) fn instruction(&self, path: &str) -> String {
        let (flags, environment) = self.how_to_apply(path);
        let quote = |word: &String| match word.split_once('=') {
            Some((name, value)) => {
                format!("{name}={}", shlex::try_quote(value).unwrap_or_default())
            }
            None => word.clone(),
        };
        let words: Vec<String> = flags.iter().chain(&environment).map(quote).collect();
        format!(
            "{} with: {}",
            if flags.is_empty() { "Run" } else { "Compile" },
            words.join(" ")
        )
    }
}
