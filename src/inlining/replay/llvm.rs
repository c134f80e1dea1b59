//! Files for `-cgscc-inline-replay`. A line's key is its callee and its site, compared as text.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{Decision, Producer, Unit, split_site, without_discriminator};
use crate::view::format::counted;

/// LLVM ignores what follows the `;`. This is put there so that the file says which format it needs.
pub const LINE_COLUMN_MARK: &str = "; format=LineColumn";
const MOST_LINES: usize = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub callee: String,
    pub caller: String,
    pub site: String,
    pub inlines: bool,
}

impl Line {
    /// As LLVM splits it. `None` stops the compile.
    pub fn parse(text: &str) -> Option<Line> {
        let (head, site) = text.split_once(" at callsite ")?;
        let blocked = head.split_once("' will not be inlined into '");
        let (callee, caller) = blocked.or_else(|| head.split_once("' inlined into '"))?;
        let (callee, caller) = (
            callee.rsplit_once(": '")?.1,
            caller.rsplit_once('\'').map_or(caller, |(name, _)| name),
        );
        let site = site.split(';').next()?;
        let line = Line {
            callee: callee.into(),
            caller: caller.into(),
            site: site.into(),
            inlines: blocked.is_none(),
        };
        [callee, caller, site]
            .iter()
            .all(|part| !part.is_empty())
            .then_some(line)
    }

    pub fn of(forest: &Forest, place: &CallPath, inlines: bool) -> Option<Line> {
        let [callee, caller] = [forest.function(place), forest.caller(place)]
            .map(|function| function.name.symbol().into());
        Some(Line {
            callee,
            caller,
            site: forest.site(place)?,
            inlines,
        })
    }

    pub fn key(&self, ignores_discriminators: bool) -> (String, String) {
        let plain = || {
            split_site(&self.site)
                .into_iter()
                .rev()
                .map(without_discriminator)
                .collect::<Vec<_>>()
                .join(" @ ")
        };
        (
            self.callee.clone(),
            if ignores_discriminators {
                plain()
            } else {
                self.site.clone()
            },
        )
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Plan {
    pub lines: Vec<Line>,
    pub ignores_discriminators: bool,
}

/// Linkage names in sites come with the flag that also makes discriminators.
fn may_have_discriminators(unit: &Unit) -> bool {
    let mut sites = unit
        .decisions
        .iter()
        .filter_map(|decision| decision.site.as_deref());
    sites.any(|site| {
        without_discriminator(site) != site || site.starts_with("_Z") || site.starts_with("_R")
    })
}

/// Why it would be unsafe to force this call.
pub fn danger(forest: &Forest, place: &CallPath) -> Option<String> {
    let (decision, name) = (forest.decision(place)?, &forest.function(place).name);
    let is_variadic =
        decision.reason.to_lowercase().contains("vararg") || name.readable().contains("...)");
    is_variadic.then(|| {
        format!(
            "{} is variadic. Replay skips the check for that, and the result is broken code.",
            name.brief()
        )
    })
}

/// The places where the same call stands, in its own function and in all that inherit it.
fn instances(forest: &Forest, place: &CallPath) -> Vec<CallPath> {
    let Some(decision) = forest.decision(place) else {
        return Vec::new();
    };
    let names = |unit: &'_ Unit, decision: &Decision| {
        [decision.callee, decision.caller].map(|function| unit.functions[function].name.clone())
    };
    let (own, mut found) = (forest.unit(place), Vec::new());
    // Another unit has its own copy of an inline function, and makes the same decision there.
    let is_same = |unit: &Unit, other: &Decision| match std::ptr::eq(unit, own) {
        true => std::ptr::eq(other, decision),
        false => {
            other.is_inlined
                && other.site == decision.site
                && names(unit, other) == names(own, decision)
        }
    };
    for (index, unit) in forest
        .units
        .iter()
        .enumerate()
        .filter(|(_, unit)| unit.decisions.iter().any(|other| is_same(unit, other)))
    {
        let mut parents: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        unit.nodes.iter().zip(0..).for_each(|(node, id)| {
            node.children
                .iter()
                .for_each(|&child| parents.entry(child).or_default().push(id))
        });
        let mut leads_there = vec![false; unit.nodes.len()];
        let mut pending: Vec<u32> = (0..unit.nodes.len() as u32)
            .filter(|&node| is_same(unit, unit.decision(node)))
            .collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut leads_there[node as usize], true) {
                pending.extend(parents.get(&node).into_iter().flatten());
            }
        }
        for root in (0..forest.roots.len()).filter(|&root| forest.roots[root].unit == index) {
            let below = forest.descend(&CallPath::of_root(root), |place| {
                place.node().is_some_and(|node| leads_there[node as usize])
            });
            let room = (MOST_LINES + 1).saturating_sub(found.len());
            found.extend(
                below
                    .filter(|place| {
                        forest
                            .decision(place)
                            .is_some_and(|other| is_same(unit, other))
                    })
                    .take(room)
                    .collect::<Vec<_>>(),
            );
        }
    }
    found.sort_by_key(|place| (forest.is_inherited(place), place.steps.len()));
    found
}

impl Plan {
    /// What the file says of this call.
    pub fn verdict(&self, forest: &Forest, place: &CallPath) -> Option<bool> {
        let callee = forest.function(place).name.symbol();
        let mut about_callee = self
            .lines
            .iter()
            .rev()
            .filter(|line| line.callee == callee)
            .peekable();
        let key = about_callee
            .peek()
            .and_then(|_| Line::of(forest, place, true))?
            .key(self.ignores_discriminators);
        about_callee
            .find(|line| line.key(self.ignores_discriminators) == key)
            .map(|line| line.inlines)
    }

    /// Makes the call inlined or not, and returns what the user should know. Asking for what the compiler does anyway
    /// takes the call's lines out.
    pub fn set(
        &mut self,
        forest: &Forest,
        place: &CallPath,
        inlines: bool,
    ) -> Result<Vec<String>, String> {
        let decision = forest
            .decision(place)
            .ok_or("That is a function; choose one of its calls.")?;
        let (unit, name) = (forest.unit(place), forest.function(place).name.brief());
        if unit.producer != Producer::Llvm {
            return Err("GCC has no inline replay.".into());
        }
        let places = if decision.is_inlined {
            instances(forest, place)
        } else {
            vec![place.clone()]
        };
        let lines: Option<Vec<Line>> = places
            .iter()
            .map(|place| Line::of(forest, place, inlines))
            .collect();
        let lines =
            lines.ok_or("The call's site is not known. Compile with -gline-tables-only, and load the YAML remarks.")?;
        let keys: rustc_hash::FxHashSet<_> = lines
            .iter()
            .map(|line| line.key(self.ignores_discriminators))
            .collect();
        let before = self.lines.len();
        self.lines
            .retain(|line| !keys.contains(&line.key(self.ignores_discriminators)));
        if inlines == decision.is_inlined {
            let already = format!(
                "{name} is {}inlined there already.",
                if inlines { "" } else { "not " }
            );
            return Ok((before == self.lines.len())
                .then_some(already)
                .into_iter()
                .collect());
        }
        let at = place.steps.len() - 1;
        let twins = forest
            .children(&place.ancestor(at))
            .iter()
            .filter(|other| {
                forest.site(other) == forest.site(place)
                    && forest.function(other).name == forest.function(place).name
            })
            .count();
        let is_forced_never = inlines && decision.cost.is_none() && !decision.is_unavailable();
        let warnings = [
            decision.is_always().then(|| format!("{name} is always_inline, which replay cannot block.")),
            decision
                .is_unavailable()
                .then(|| format!("{name} has no definition in this unit, so forcing it has no effect.")),
            lines.iter().any(|line| line.site.contains(';')).then(|| {
                "A frame's name holds `;`, which ends the site early, so LLVM will not find this call.".into()
            }),
            danger(forest, place).filter(|_| inlines).or(is_forced_never.then(|| {
                format!(
                    "LLVM refused this for a reason other than cost ({}); replay overrides that unchecked.",
                    decision.reason
                )
            })),
            decision.is_site_inferred.then(|| {
                "The site is inferred. If the line has no effect, correct its offset: it counts from the line of the function's name."
                    .into()
            }),
            (decision.is_site_inferred && lines[0].site.contains('<')).then(|| {
                "The frame's name is inferred from a template's symbol, and clang may spell it otherwise.".into()
            }),
            (twins > 1).then(|| format!("{twins} calls share this site, and flip together.")),
            (lines.len() > 1).then(|| {
                format!(
                    "It takes {}: the call comes up again wherever its caller is inlined.",
                    counted(lines.len(), "line")
                )
            }),
            (lines.len() > MOST_LINES).then(|| "There are yet more such places, which are not written.".into()),
        ];
        // A failure's remark has no discriminator, so only a format without them can name the call.
        self.ignores_discriminators |= inlines && may_have_discriminators(unit);
        self.lines.extend(lines);
        Ok(warnings.into_iter().flatten().collect())
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for line in &self.lines {
            let (verb, site) = (
                if line.inlines {
                    "inlined"
                } else {
                    "will not be inlined"
                },
                line.key(self.ignores_discriminators).1,
            );
            let end = if self.ignores_discriminators {
                LINE_COLUMN_MARK
            } else {
                ";"
            };
            let text = format!(
                "replay: '{}' {verb} into '{}' at callsite {site}{end}",
                line.callee, line.caller
            );
            writeln!(out, "{}", crate::view::format::inert(&text))?;
        }
        Ok(())
    }

    /// For clang. rustc takes each option as `-Cllvm-args=OPTION`.
    pub fn flags(&self, path: &str) -> Vec<String> {
        let format = self
            .ignores_discriminators
            .then(|| "-cgscc-inline-replay-format=LineColumn".into());
        [format!("-cgscc-inline-replay={path}")]
            .into_iter()
            .chain(format)
            .flat_map(|option| ["-mllvm".into(), option])
            .collect()
    }
}
