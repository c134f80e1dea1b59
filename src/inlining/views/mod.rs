//! The Inlines pane.

mod calls;
mod details;
mod editing;
mod groups;
mod plan;
mod trees;

use std::sync::Arc;

use super::Options;
use super::forest::{CallPath, Forest};
use super::model::{Producer, Unit};
use super::replay::{self, Opened, Problem, coreclr, llvm};
use crate::error::Error;
use crate::view::format::counted;
use crate::view::legacy::{Argument, OldApply, OldCommand as Command, OldOutcome as Outcome};
use crate::view::{
    Aligned, Export, Finding, IndexColumn, PageSection, Role, RowPosition, Subject, Table, Value,
    ViewDef,
};

const FLIP: Command = Command::new(
    "flip",
    ' ',
    "flip",
    "force or block this call; again to undo",
    Argument::Row,
);
const TARGET: Command = Command::new(
    "target",
    't',
    "target",
    "collect data for this inline",
    Argument::Row,
);
const STEP: Command = Command::new(
    "step",
    'b',
    "step",
    "keep inlines breadth first up to this one",
    Argument::Row,
);
const UNAVAILABLE: Command = Command::new(
    "unavailable",
    'u',
    "unavailable",
    "show or hide calls without a definition",
    Argument::None,
);

#[derive(Clone)]
pub struct Inlines {
    forest: Arc<Forest>,
    options: Options,
    /// The roots to show.
    roots: Arc<Vec<usize>>,
    llvm: llvm::Plan,
    coreclr: coreclr::Plan,
    /// What the flips made from the command line, or an opened file, gave cause to say.
    warnings: Vec<String>,
    refusal: Option<String>,
    problems: Option<Vec<Problem>>,
    has_unexported_flips: bool,
}

impl Inlines {
    pub fn new(units: Vec<Unit>, opened: Vec<Opened>, options: &Options) -> Self {
        let forest = Arc::new(Forest::new(units));
        let roots = Arc::new(options.function.as_deref().map_or_else(
            || (0..forest.roots.len()).collect(),
            |name| forest.roots_named(name),
        ));
        let (llvm, coreclr, warnings) = Default::default();
        let mut inlines = Inlines {
            forest,
            options: options.clone(),
            roots,
            llvm,
            coreclr,
            warnings,
            refusal: None,
            problems: None,
            has_unexported_flips: false,
        };
        inlines.refusal = inlines.start(opened).err();
        inlines
    }

    fn start(&mut self, opened: Vec<Opened>) -> Result<(), String> {
        if let Some(name) = self
            .options
            .function
            .as_ref()
            .filter(|_| self.roots.is_empty())
        {
            return Err(format!(
                "no function named `{name}` has inlining decisions; `passlens search` finds names"
            ));
        }
        opened.into_iter().try_for_each(|file| self.adopt(file))?;
        let Some(asked) = self.options.replay.clone() else {
            return Ok(());
        };
        if let Some(path) = &asked.lint {
            let bytes =
                std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
            self.problems = Some(replay::lint(&bytes, &self.forest));
            return Ok(());
        }
        self.obey(&asked)
    }

    fn has(&self, test: impl Fn(&Unit) -> bool) -> bool {
        self.forest.units.iter().any(test)
    }

    fn has_trees(&self) -> bool {
        self.options.replay.is_none() && !self.forest.roots.is_empty()
    }

    fn is_listed(&self, place: &CallPath) -> bool {
        self.options.unavailable
            || self
                .forest
                .decision(place)
                .is_none_or(|decision| !decision.is_unavailable())
    }

    fn decisions(&self) -> impl Iterator<Item = &CallPath> {
        self.forest
            .decisions()
            .iter()
            .filter(|place| self.roots.binary_search(&place.root).is_ok())
    }

    /// Adds the keys that act on a call.
    fn with_commands<R: Send + Sync + 'static>(
        &self,
        mut table: Table<Inlines, R>,
        place: fn(&R) -> Option<&CallPath>,
    ) -> Table<Inlines, R> {
        let id = move |inlines: &Inlines, row: &R| place(row).map(|place| inlines.forest.id(place));
        table = table.old_command(FLIP, id);
        if self.has(|unit| matches!(unit.producer, Producer::CoreClrXml(_))) {
            table = table.old_command(TARGET, id).old_command(STEP, id);
        }
        table.old_commands(self.has(|unit| !unit.is_coreclr()).then_some(UNAVAILABLE))
    }
}

impl Subject for Inlines {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("functions", "Trees", trees::view)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("inlines", "Inlined here", RowPosition::Definition)
                    .open()
                    .index_columns(&[IndexColumn::largest("inlines", "Inlines", "inlines")]),
            )
            .when(Inlines::has_trees),
        ViewDef::new("callees", "Inlined into", groups::callees)
            .roles(&[Role::Indexed])
            .when(Inlines::has_trees),
        ViewDef::new("misses", "Misses", groups::misses).when(Inlines::has_trees),
        ViewDef::new("calls", "Calls", calls::view)
            .tracked("Calls")
            .on_function_page(
                PageSection::new("inlines", "Calls to it", RowPosition::InItsFile).index_columns(
                    &[IndexColumn::sum("inlined_into", "Inlined", Some("inlined")).optional()],
                ),
            )
            .when(Inlines::has_trees),
        ViewDef::new("findings", "Lint", plan::problems)
            .roles(&[Role::Uncompared])
            .when(|inlines| inlines.problems.is_some()),
        ViewDef::new("replay", "Replay file", plan::view).roles(&[Role::Uncompared]),
    ];

    const HOW_TO_FILL: &'static str = "\
Inlines shows what was inlined and why not, and writes replay files. To fill it:

  clang     -gline-tables-only -fsave-optimization-record
              -mllvm -inline-cost-full
            or the messages of -Rpass=inline -Rpass-missed=inline
  rustc     the messages of -Cdebuginfo=1 -Cremark=inline
  gcc       the messages of -fopt-info-inline-all
  CoreCLR   DOTNET_JitInlineDumpXml=1, with a checked JIT";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "replay",
        write: Inlines::write_replay,
    }];

    fn is_empty(&self) -> bool {
        self.forest.roots.is_empty() && self.problems.is_none() && self.llvm.lines.is_empty()
    }

    fn after_export(&self, path: &std::path::Path) -> Option<crate::view::Command> {
        Some(crate::view::Command::new(crate::view::legacy::stringly::<
            Inlines,
        >(
            "exported", path.display()
        )))
    }

    /// With a baseline, the replay file also puts back each decision that has flipped since.
    fn beside(self: &Arc<Self>, older: &[Arc<Self>]) -> Option<Self> {
        self.options
            .replay
            .as_ref()
            .filter(|asked| asked.restores_baseline)?;
        let (present, baseline) = (
            Arc::new(calls::view(self)),
            Arc::new(calls::view(older.last()?)),
        );
        let inlined = present.column("inlined")?;
        let mut pairs = crate::view::compare::paired_top_rows(&present, &baseline);
        pairs.retain(|pair| {
            present.rows.cell(pair.present, inlined) != baseline.rows.cell(pair.baseline, inlined)
        });
        let ids: Vec<String> = pairs.iter().map(|pair| present.key(pair.present)).collect();
        Some(
            OldApply::apply(&**self, Inlines::REVERSE, &ids.join(" "))
                .ok()?
                .pane,
        )
    }

    fn write_files(&self, writer: &dyn crate::view::FileWriter) -> Result<(), Error> {
        let asked = self.options.replay.as_ref();
        let Some((asked, path)) = asked.and_then(|asked| Some((asked, asked.write.as_ref()?)))
        else {
            return Ok(());
        };
        if !asked.series {
            return writer.write_file(path, &|out| self.write_replay(out));
        }
        for number in 0.. {
            let step = self
                .apply(Inlines::STEP_NUMBER, &format!("{number}"))
                .map_err(Error::new)?;
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!(
                "{number}{}",
                path.extension().map_or(String::new(), |extension| format!(
                    ".{}",
                    extension.display()
                ))
            ));
            writer.write_file(&path.with_file_name(name), &|out| {
                step.pane.write_replay(out)
            })?;
            if !step.message.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn has_unsaved_work(&self) -> bool {
        self.has_unexported_flips
    }

    fn refusal(&self) -> Option<Error> {
        self.old_refusal().map(Error::new)
    }

    fn failed_checks(&self) -> Vec<String> {
        self.problems
            .iter()
            .filter(|problems| !problems.is_empty())
            .map(|problems| format!("the replay file has {}", counted(problems.len(), "problem")))
            .collect()
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        match &self.options.replay {
            None => vec![("unavailable", trees::unavailable(self).into())],
            Some(asked) => {
                let path = asked
                    .write
                    .as_ref()
                    .map_or("FILE".into(), |path| path.display().to_string());
                let (flags, environment) = self.how_to_apply(&path);
                vec![
                    ("flags", flags.into_iter().collect()),
                    ("environment", environment.into_iter().collect()),
                    ("warnings", self.all_warnings().into_iter().collect()),
                ]
            }
        }
    }

    fn findings(&self) -> Vec<Finding> {
        groups::findings(self)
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
}

impl Inlines {
    fn old_refusal(&self) -> Option<String> {
        self.refusal.clone()
    }

    fn old_align(&self, present: &Self) -> Result<Aligned<Self>, String> {
        let compiler = |inlines: &Inlines| {
            inlines
                .forest
                .units
                .first()
                .map(|unit| match unit.producer {
                    Producer::Llvm => "LLVM",
                    Producer::Gcc => "GCC",
                    Producer::CoreClrXml(_) | Producer::CoreClrText => "CoreCLR",
                })
        };
        if let Some((own, other)) = compiler(self)
            .zip(compiler(present))
            .filter(|(own, other)| own != other)
        {
            return Err(format!(
                "holds {own}'s decisions, and this build {other}'s, whose calls are named otherwise"
            ));
        }
        let options = Options {
            unavailable: present.options.unavailable,
            ..self.options.clone()
        };
        Ok(Aligned {
            subject: Some(Inlines {
                options,
                ..self.clone()
            }),
            caveat: None,
        })
    }
}

impl OldApply for Inlines {
    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Self>, String> {
        let mut next = self.clone();
        let message = match command {
            "exported" => {
                next.has_unexported_flips = false;
                format!("Wrote {argument}. {}", self.instruction(argument))
            }
            _ if command == UNAVAILABLE.id => {
                next.options.unavailable ^= true;
                format!(
                    "Calls without a definition are {}.",
                    if next.options.unavailable {
                        "shown"
                    } else {
                        "hidden"
                    }
                )
            }
            _ => next.edit(command, argument)?,
        };
        Ok(Outcome::setting(next, message))
    }
}
