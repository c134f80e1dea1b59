//! Roots by depth, each with its worst path drawn to scale and the reasons why that is no bound.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Frames, gaps, sizes, to_scale};
use crate::frames::model::Evidence;
use crate::frames::program::Gap;
use crate::frames::statements::Root;
use crate::view::format::{count, counted, share};
use crate::view::{Column, Compared, Details, Kind, Line, Table, Tone, Value, View};

/// The deepest first.
pub fn all(frames: &Frames) -> Vec<Root> {
    let uncalled = || {
        frames
            .depths()
            .uncalled()
            .into_iter()
            .filter(|&function| frames.program.is_listed(function))
            .map(|function| (function, None))
            .collect()
    };
    let mut roots: Vec<Root> = if frames.chosen_roots.is_empty() && !frames.has_named_roots {
        uncalled()
    } else {
        frames.chosen_roots.clone()
    };
    roots.sort_by_key(|root| {
        (
            Reverse(frames.depth(root.0)),
            frames.program.functions[root.0].name.symbol(),
        )
    });
    roots
}

fn bytes(frames: &Frames, root: usize) -> u64 {
    frames.depth(root).saturating_add(frames.interrupt_overhead)
}

fn rests_on_settings(frames: &Frames, root: usize) -> bool {
    frames.interrupt_overhead > 0 || frames.depths().rests_on_settings(root)
}

/// `at least 520 bytes`
pub fn spell(frames: &Frames, root: usize) -> String {
    let stated = if rests_on_settings(frames, root) {
        ", given the settings file"
    } else {
        ""
    };
    format!(
        "{}{}{stated}",
        if frames.depths().is_bounded(root) {
            ""
        } else {
            "at least "
        },
        counted(bytes(frames, root), "byte")
    )
}

fn verdict(frames: &Frames, (root, budget): Root) -> Option<(&'static str, Tone)> {
    Some(
        match (
            bytes(frames, root) > budget?,
            frames.depths().is_bounded(root),
        ) {
            (true, _) => ("over", Tone::Bad),
            (false, true) => ("fits", Tone::Good),
            (false, false) => ("unknown", Tone::Warning),
        },
    )
}

pub fn failures(frames: &Frames) -> Vec<(usize, String)> {
    let failure = |&(root, budget): &Root| {
        let (verdict, _) = verdict(frames, (root, budget)).filter(|verdict| verdict.0 != "fits")?;
        let relation = if verdict == "over" {
            "is over"
        } else {
            "is not known to fit"
        };
        Some((
            root,
            format!(
                "{} {relation} its budget of {}: {}",
                frames.program.functions[root].name.brief(),
                count(budget?),
                spell(frames, root)
            ),
        ))
    };
    frames.chosen_roots.iter().filter_map(failure).collect()
}

/// What even a bounded figure leaves out.
pub fn allowances(frames: &Frames) -> Vec<&'static str> {
    let (records, pushed) = (&frames.program.records, frames.program.return_address);
    let (may_be_x86, may_be_other) = (pushed != Some(0), pushed.unwrap_or(0) == 0);
    let has_sizes = |of_gcc: bool| {
        records
            .iter()
            .any(|record| record.bytes.is_some() && record.evidence.is_gccs() == of_gcc)
    };
    let lacks_unwind = records.iter().all(|record| record.unwound.is_none());
    let all = [
        (
            frames.interrupt_overhead == 0,
            "interrupts (Cortex-M pushes 32 to 108 bytes)",
        ),
        (
            may_be_x86,
            "on x86-64, a leaf's red zone of up to 128 bytes",
        ),
        (
            has_sizes(false) && pushed.is_none(),
            "on x86, 8 bytes a frame for the return address",
        ),
        (
            has_sizes(false) && may_be_x86,
            "on x86-64, over-aligned locals",
        ),
        (
            has_sizes(false) && may_be_x86 && lacks_unwind,
            "on x86-64, pushed arguments",
        ),
        (
            has_sizes(true) && may_be_other && lacks_unwind,
            "on Arm, register arguments spilled on entry",
        ),
        (
            records.iter().any(|record| record.evidence == Evidence::Ir),
            "calls that code generation adds, such as memcpy",
        ),
    ];
    all.into_iter()
        .filter(|allowance| allowance.0)
        .map(|allowance| allowance.1)
        .collect()
}

/// The frames of one function that follow each other on a path.
#[derive(Clone, Copy)]
struct Step {
    function: usize,
    times: u64,
    above: u64,
    bytes: u64,
}

impl Step {
    fn known_bytes(self, frames: &Frames) -> Option<u64> {
        frames.program.functions[self.function]
            .bytes
            .map(|_| self.bytes)
    }

    fn repeats(self) -> Option<String> {
        (self.times > 1).then(|| format!("{} deep", count(self.times)))
    }
}

fn steps(frames: &Frames, root: usize) -> Vec<Step> {
    let place = |used: &mut u64, run: &[usize]| {
        let (function, times) = (run[0], run.len() as u64);
        let bytes = frames.program.functions[function]
            .cost()
            .saturating_mul(times);
        Some(Step {
            function,
            times,
            bytes,
            above: std::mem::replace(used, used.saturating_add(bytes)),
        })
    };
    frames
        .depths()
        .path(&frames.program, root)
        .chunk_by(|a, b| a == b)
        .scan(0, place)
        .collect()
}

pub fn path_lines(frames: &Frames, root: usize) -> Vec<Line> {
    let line = |step: Step| {
        let figure = step.repeats().map_or(String::new(), |deep| deep + "  ")
            + &step.known_bytes(frames).map_or("?".into(), count);
        Line::function(&frames.program.functions[step.function].name, figure)
            .lead(
                to_scale(step.above, step.bytes, frames.depth(root)) + " ",
                Tone::Cold,
            )
            .at(frames.program.position(step.function).cloned())
            .link(frames.link("calls", step.function))
    };
    steps(frames, root)
        .into_iter()
        .take(1000)
        .map(line)
        .collect()
}

#[derive(Clone, Copy)]
enum Part {
    Whole,
    Frame(Step),
    Reason(Gap, usize),
}

struct Row(Root, Part);

impl Row {
    fn function(&self) -> usize {
        if let Part::Frame(Step { function, .. }) | Part::Reason(_, function) = self.1 {
            function
        } else {
            self.0.0
        }
    }

    fn of_root<V: Into<Value>>(&self, get: impl FnOnce(usize) -> V) -> Value {
        if let Part::Whole = self.1 {
            get(self.0.0).into()
        } else {
            Value::Blank
        }
    }
}

fn details(frames: &Frames, &Row((root, budget), part): &Row) -> Details {
    if let Part::Frame(Step { function, .. }) | Part::Reason(_, function) = part {
        return sizes::details(frames, function);
    }
    let mut details = Details::titled(frames.program.functions[root].name.readable());
    details.field("Depth", spell(frames, root));
    if let Some((budget, (word, tone))) = budget.zip(verdict(frames, (root, budget))) {
        details.push(
            Line::new(
                format!(
                    "{word}: {} of {}",
                    share(bytes(frames, root), budget),
                    counted(budget, "byte")
                ),
                tone,
            )
            .lead("Budget      ", Tone::Faint),
        );
    }
    details.lines.extend(path_lines(frames, root));
    let reason = |reason: (Gap, usize)| {
        Line::new(gaps::message(frames, reason), Tone::Warning).at(gaps::position(frames, reason))
    };
    details.list(
        "Why this is no bound",
        frames
            .depths()
            .reasons(&frames.program, root)
            .into_iter()
            .map(reason),
    );
    details.list(
        "Not counted",
        allowances(frames)
            .into_iter()
            .map(|allowance| Line::new(allowance, Tone::Faint)),
    );
    details
}

pub fn view(frames: &Arc<Frames>) -> View {
    let roots = all(frames);
    let is_few = roots.len() <= 3;
    table(frames, roots, usize::MAX)
        .open_levels(usize::from(is_few))
        .is_walked(move |frames, _| is_few || !frames.chosen_roots.is_empty())
        .finish()
}

/// For the function page, which has room for only the nearest reasons.
pub fn of_every_function(frames: &Arc<Frames>) -> View {
    let budget = |function: usize| {
        frames
            .chosen_roots
            .iter()
            .find(|root| root.0 == function)
            .and_then(|root| root.1)
    };
    let functions = (0..frames.program.functions.len())
        .filter(|&function| frames.has_calls() && frames.program.is_listed(function));
    table(
        frames,
        functions
            .map(|function| (function, budget(function)))
            .collect(),
        3,
    )
    .is_walked(|_, _| false)
    .link(|frames, row| {
        let function = if frames.program.is_listed(row.function()) {
            row.function()
        } else {
            row.0.0
        };
        Some(frames.link("calls", function))
    })
    .finish()
}

fn table(frames: &Arc<Frames>, roots: Vec<Root>, most_reasons: usize) -> Table<Frames, Row> {
    let (bounded, has_budgets) = (
        roots
            .iter()
            .filter(|root| frames.depths().is_bounded(root.0))
            .count(),
        roots.iter().any(|root| root.1.is_some()),
    );
    let deepest = roots
        .iter()
        .map(|root| bytes(frames, root.0))
        .max()
        .unwrap_or(0);
    let overridden = frames.program.maybe_overridden.first().map(|name| {
        format!(
            "{} is defined twice; if one is weak, only the ELF tells which is called.",
            name.brief()
        )
    });
    Table::new(frames, roots.iter().map(|&root| Row(root, Part::Whole)))
        .summary(format!("{}, {bounded} bounded", counted(roots.len(), "root")))
        .notes(
            Tone::Warning,
            (!frames.has_calls())
                .then_some("No calls are known. Load the ELF, .ci files (gcc -fcallgraph-info=su) or optimized IR."),
        )
        .notes(Tone::Warning, overridden)
        .notes(Tone::Faint, has_budgets.then(|| format!("Not counted: {}.", allowances(frames).join("; "))))
        .ordered_from(1).is_explanation(|_, row| matches!(row.1, Part::Reason(..)))
        .coverage(frames.coverage())
        .column(Column::minimum_mark(), |frames, row| {
            row.of_root(|root| if frames.depths().is_bounded(root) { "" } else { "at least" })
        })
        .column(Column::count("bytes", "Bytes").exact_if("bounded"), |frames, row| match row.1 {
            Part::Frame(step) => step.known_bytes(frames).into(),
            _ => row.of_root(|root| bytes(frames, root)),
        })
        .column(
            Column::new(Kind::Drawing, "gauge", if has_budgets { "Of its budget" } else { "" }).for_people(),
            move |frames, &Row((root, budget), part)| {
                let whole = budget.unwrap_or(if has_budgets { 0 } else { deepest }).max(bytes(frames, root));
                match part {
                    Part::Whole if has_budgets && budget.is_none() => Value::Blank,
                    Part::Whole => Value::toned(
                        to_scale(0, bytes(frames, root), whole),
                        verdict(frames, (root, budget)).map_or(Tone::Plain, |verdict| verdict.1),
                    ),
                    Part::Frame(step) => Value::toned(to_scale(step.above, step.bytes, whole), Tone::Cold),
                    Part::Reason(..) => Value::Blank,
                }
            },
        )
        .column(Column::symbol("Root, and its worst path"), |frames, row| match row.1 {
            Part::Reason(gap, function) => Value::toned(gaps::message(frames, (gap, function)) + ".", Tone::Warning),
            _ => frames.program.functions[row.function()].name.clone().into(),
        })
        .column(Column::text("verdict", "Verdict").compared(Compared::AsVerdict).filtered(), |frames, row| {
            row.of_root(|_| verdict(frames, row.0).map(|(word, tone)| Value::toned(word, tone)))
        })
        .column(
            Column::count("budget", "Budget").compared(Compared::Not).optional().hidden_if(!has_budgets),
            |_, row| row.of_root(|_| row.0.1),
        )
        .column(Column::text("given", "").for_people().optional(), |frames, row| match row.1 {
            Part::Frame(step) => step.repeats().into(),
            _ => row.of_root(|root| rests_on_settings(frames, root).then_some("by settings")),
        })
        .column(Column::data("bounded").compared(Compared::Exactly), |frames, row| {
            row.of_root(|root| frames.depths().is_bounded(root))
        })
        .column(Column::data("rests_on_settings"), |frames, row| row.of_root(|root| rests_on_settings(frames, root)))
        .column(Column::data("path").compared(Compared::Exactly), |frames, row| {
            let frame = |index: usize| {
                let function = &frames.program.functions[index];
                Value::Record(vec![
                    ("symbol", Value::text(function.name.symbol())),
                    ("name", function.name.clone().into()),
                    ("bytes", function.bytes.into()),
                    ("cost", function.cost().into()),
                ])
            };
            row.of_root(|root| Value::from_iter(frames.depths().path(&frames.program, root).into_iter().map(frame)))
        })
        .column(Column::data("reasons"), |frames, row| {
            let reason = |reason: (Gap, usize)| {
                let (symbol, message) =
                    (Value::text(frames.program.functions[reason.1].name.symbol()), gaps::message(frames, reason));
                Value::Record(vec![
                    ("code", gaps::code(reason.0).into()),
                    ("symbol", symbol),
                    ("location", gaps::position(frames, reason).into()),
                    ("message", message.into()),
                ])
            };
            row.of_root(|root| Value::from_iter(frames.depths().reasons(&frames.program, root).into_iter().map(reason)))
        })
        .children(move |frames, &Row(root, part)| {
            let frames_of = || steps(frames, root.0).into_iter().map(Part::Frame);
            let reasons = || {
                frames
                    .depths()
                    .reasons(&frames.program, root.0)
                    .into_iter()
                    .map(|(gap, function)| Part::Reason(gap, function))
            };
            if let Part::Whole = part {
                frames_of().chain(reasons().take(most_reasons)).map(|part| Row(root, part)).collect()
            } else {
                Vec::new()
            }
        })
        .has_children(|_, row| matches!(row.1, Part::Whole))
        .key(|frames, row| {
            frames.key(row.function()) + if let Part::Reason(gap, _) = row.1 { gaps::code(gap) } else { "" }
        })
        .pairing_key(|frames, row| match row.1 {
            Part::Reason(gap, function) => gaps::pairing_key(frames, (gap, function)),
            _ => frames.pairing_key(row.function()),
        })
        .function(|frames, row| Some(frames.program.functions[row.function()].name.clone()))
        .position(|frames, row| {
            if let Part::Reason(gap, function) = row.1 {
                gaps::position(frames, (gap, function))
            } else {
                frames.program.position(row.function()).cloned()
            }
        })
        .details(details)
}
