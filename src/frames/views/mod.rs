//! The Frames pane.

mod calls;
mod gaps;
mod roots;
mod sizes;
mod slots;

use super::Options;
use super::depth::Depths;
use super::model::{Evidence, Record};
use super::program::{Gap, Inputs, Program};
use super::statements::{self, Root};
use crate::error::Error;
use crate::lazy::Lazy;
use crate::llvm::ir::Module;
use crate::settings::Settings;
use crate::symbols::PairingKey;
use crate::view::compare::Coverage;
use crate::view::format::{count, counted};
use crate::view::{
    Aligned, Finding, IndexColumn, Link, PageSection, Role, RowPosition, Subject, Tone, Value,
    ViewDef,
};

pub struct Frames {
    program: Program,
    depths: Lazy<Depths>,
    /// Those that the user named.
    chosen_roots: Vec<Root>,
    /// Roots were asked for by name, even if this build, a baseline, has none of them.
    has_named_roots: bool,
    interrupt_overhead: u64,
    checks_budgets: bool,
    refusal: Option<String>,
    /// A root of the settings file is not in the program, so its budget cannot be judged.
    has_lost_budget: bool,
}

impl Frames {
    /// Also returns what there is to say of the settings.
    pub fn new(
        inputs: Inputs,
        modules: &[Module],
        settings: &Settings,
        options: &Options,
    ) -> (Self, Vec<String>) {
        let mut program = Program::new(inputs, modules, options.sizes);
        let (stated, warnings) = if program.has_calls || options.checks_budgets {
            statements::apply(&mut program, settings)
        } else {
            Default::default()
        };
        let (mut chosen_roots, mut refusal) = (Vec::<Root>::new(), None);
        let named = options.root.iter().map(|name| (name, None)).chain(
            options
                .budget
                .iter()
                .map(|(name, bytes)| (name, Some(*bytes))),
        );
        for (name, budget) in named {
            let found = program.find(name);
            refusal = refusal.or_else(|| found.is_empty().then(|| program.no_such(name)));
            for function in found {
                let known = chosen_roots
                    .iter()
                    .chain(&stated)
                    .find(|root| root.0 == function)
                    .and_then(|root| root.1);
                chosen_roots.retain(|root| root.0 != function);
                chosen_roots.push((function, budget.or(known)));
            }
        }
        let has_lost_budget = options.root.is_empty()
            && settings
                .roots
                .iter()
                .any(|(name, budget)| budget.is_some() && program.find(name).is_empty());
        chosen_roots.extend(
            stated
                .into_iter()
                .filter(|root| {
                    options.root.is_empty() && !chosen_roots.iter().any(|known| known.0 == root.0)
                })
                .collect::<Vec<_>>(),
        );
        let (interrupt_overhead, checks_budgets) = (
            settings.interrupt_overhead.map_or(0, |size| size.0),
            options.checks_budgets,
        );
        (
            Frames {
                program,
                depths: Lazy::new(),
                chosen_roots,
                has_named_roots: !options.root.is_empty() || !options.budget.is_empty(),
                interrupt_overhead,
                checks_budgets,
                refusal,
                has_lost_budget,
            },
            warnings,
        )
    }

    fn depths(&self) -> &Depths {
        self.depths
            .get_or_init_serially(|| Depths::new(&self.program))
    }

    fn depth(&self, function: usize) -> u64 {
        self.depths().bytes(&self.program, function)
    }

    fn key(&self, function: usize) -> String {
        let home = self.program.home(function);
        format!(
            "{} {}",
            self.program.functions[function].name.symbol(),
            home.as_ref().map_or("", |at| &at.file)
        )
    }

    fn pairing_key(&self, function: usize) -> PairingKey {
        PairingKey::of_name(&self.program.functions[function].name).at(self.program.home(function))
    }

    fn coverage(&self) -> Coverage {
        let is_warned_of = |function: usize| {
            self.program.is_listed(function)
                && self
                    .program
                    .records_of(function)
                    .all(|it| it.evidence.is_warning())
        };
        if (0..self.program.functions.len()).any(is_warned_of) {
            Coverage::Offenders
        } else {
            Coverage::Whole
        }
    }

    fn link(&self, view: &'static str, function: usize) -> Link {
        Link::to_row(crate::frames::PANE, view, self.key(function))
    }

    fn has_calls(&self) -> bool {
        self.program.has_calls
    }

    fn instrumentation(&self) -> Option<&'static str> {
        let is_runtime = |record: &Record| {
            matches!(
                record.name.symbol(),
                "__memprof_init" | "__asan_init" | "__msan_init" | "__tsan_init"
            )
        };
        self.program
            .records
            .iter()
            .any(is_runtime)
            .then_some("The binary is instrumented: its frames are not those of the real build.")
    }

    /// Whose numbers the sizes are, where that decides what they count.
    fn footing(&self) -> Option<&'static str> {
        let records = &self.program.records;
        let mut words = self.program.functions.iter().filter_map(|function| {
            let record = function
                .records
                .iter()
                .map(|&index| &records[index])
                .find(|record| record.bytes.is_some())?;
            Some(match record.evidence {
                Evidence::LocalsWarning => "locals alone",
                evidence if evidence.is_gccs() => {
                    "GCC's frames, which on x86 hold the return address"
                }
                _ => "LLVM's frames, which never hold the return address",
            })
        });
        words
            .next()
            .filter(|&first| words.all(|other| other == first))
    }
}

impl Subject for Frames {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("frames", "By size", sizes::list)
            .roles(&[Role::Reported, Role::Indexed])
            .tracked("Frames")
            .on_function_page(
                PageSection::new("frames", "Frame", RowPosition::Definition).index_columns(&[
                    IndexColumn::largest("frame", "Frame", "bytes"),
                    IndexColumn::largest("depth", "Depth", "depth").optional(),
                ]),
            ),
        ViewDef::new("paths", "Paths", roots::of_every_function)
            .when(|_| false)
            .on_function_page(
                PageSection::new("depth", "Worst path", RowPosition::InItsFile).open(),
            ),
        ViewDef::new("roots", "Roots", roots::view)
            .tracked("Depths")
            .when(Frames::has_calls),
        ViewDef::new("calls", "Callers and callees", calls::view).when(Frames::has_calls),
        ViewDef::new("gaps", "Gaps", gaps::view).when(Frames::has_calls),
        ViewDef::new("slots", "Slots", slots::view)
            .on_function_page(PageSection::new("slots", "Slots", RowPosition::InItsFile))
            .when(|frames| {
                frames
                    .program
                    .records
                    .iter()
                    .any(|record| !record.slots.is_empty())
            }),
        ViewDef::new("histogram", "Histogram", sizes::histogram),
    ];

    const HOW_TO_FILL: &'static str = "\
Frames shows how much stack each function takes, and how deep the stack can get. To fill it:

  any program   open its ELF file, unstripped
  gcc           -fstack-usage -fcallgraph-info=su
  clang         -fstack-size-section, or -fstack-usage; for slots
                -g -Rpass-analysis=stack-frame-layout
  rustc         -Z emit-stack-sizes, or -C remark=prologepilog
  WAMR          wamrc --stack-usage=FILE, or the log of -v=5, and the .wasm";

    fn is_empty(&self) -> bool {
        self.program.records.is_empty()
    }

    fn refusal(&self) -> Option<Error> {
        self.old_refusal().map(Error::new)
    }

    fn failed_checks(&self) -> Vec<String> {
        let lost = self
            .has_lost_budget
            .then(|| "a budget of the settings file names no function of the program".to_owned());
        if self.checks_budgets {
            roots::failures(self)
                .into_iter()
                .map(|failure| failure.1)
                .chain(lost)
                .collect()
        } else {
            Vec::new()
        }
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        let allowances = ("allowances", roots::allowances(self).into_iter().collect());
        [
            ("return_address", self.program.return_address.into()),
            allowances,
        ]
        .into_iter()
        .filter(|_| self.checks_budgets)
        .collect()
    }

    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>, Error> {
        let aligned = self
            .old_align(present)
            .map_err(|predicate| Error::new(format!("{label} {predicate}")))?;
        Ok(Aligned {
            caveat: aligned
                .caveat
                .map(|predicate| format!("{label} {predicate}.")),
            ..aligned
        })
    }

    fn findings(&self) -> Vec<Finding> {
        let (listed, function) = (sizes::functions(self), |index: usize| {
            &self.program.functions[index]
        });
        let mut findings: Vec<_> = roots::failures(self)
            .into_iter()
            .take(3)
            .map(|(root, text)| Finding::new(Tone::Bad, text, self.link("roots", root)))
            .collect();
        findings.extend(self.instrumentation().map(|text| {
            Finding::new(
                Tone::Warning,
                text,
                Link::to_view(crate::frames::PANE, "frames"),
            )
        }));
        findings.extend(listed.first().and_then(|&index| {
            let text = format!(
                "Largest of {}: {} bytes in {}",
                counted(sizes::count_functions(self), "frame"),
                count(function(index).bytes?),
                function(index).name.brief()
            );
            Some(Finding::new(Tone::Plain, text, self.link("frames", index)))
        }));
        if let Some(&(root, _)) = roots::all(self).first().filter(|_| self.has_calls()) {
            findings.push(Finding::new(
                Tone::Plain,
                format!(
                    "Deepest stack: {} from {}",
                    roots::spell(self, root),
                    function(root).name.brief()
                ),
                self.link("roots", root),
            ));
        }
        let dynamic: Vec<_> = listed
            .into_iter()
            .filter(|&index| function(index).gaps.contains(&Gap::DynamicFrame))
            .collect();
        findings.extend(dynamic.first().map(|&index| {
            Finding::new(
                Tone::Warning,
                format!(
                    "{} can grow at run time, such as {}",
                    counted(dynamic.len(), "frame"),
                    function(index).name.brief()
                ),
                self.link("frames", index),
            )
        }));
        findings
    }
}

/// `bytes` from `offset`, of a whole that fills `WIDTH` columns.
fn to_scale(offset: u64, bytes: u64, whole: u64) -> String {
    const WIDTH: usize = 16;
    let fraction = |part: u64| part as f64 / whole.max(1) as f64;
    let before = ((fraction(offset) * WIDTH as f64) as usize).min(WIDTH - 1);
    "·".repeat(before)
        + &crate::view::format::bar(
            fraction(bytes) * WIDTH as f64 / (WIDTH - before) as f64,
            WIDTH - before,
        )
        .replace(' ', "·")
}

impl Frames {
    fn old_refusal(&self) -> Option<String> {
        self.refusal.clone()
    }

    fn old_align(&self, present: &Self) -> Result<Aligned<Self>, String> {
        let has = |frames: &Frames| {
            if frames.has_calls() {
                "knows the calls"
            } else {
                "knows no calls"
            }
        };
        let calls =
            (self.has_calls() != present.has_calls() && !self.is_empty() && !present.is_empty())
                .then(|| {
                    format!(
                        "{} and this build {}, so their depths cannot be compared",
                        has(self),
                        has(present)
                    )
                });
        let footings = self
            .footing()
            .zip(present.footing())
            .filter(|(own, other)| own != other);
        let footing =
            footings.map(|(own, other)| format!("measures {own}, and this build {other}"));
        match (calls, footing) {
            (Some(calls), _) if present.checks_budgets => Err(calls),
            (_, Some(footing)) if footing.contains("locals") => Err(footing),
            (calls, footing) => Ok(Aligned {
                subject: None,
                caveat: calls.or(footing),
            }),
        }
    }
}
