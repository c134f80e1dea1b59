//! Checks an LLVM replay file. LLVM stops at a malformed line, and says nothing of one that matches no call.

use rustc_hash::FxHashMap;

use super::llvm::{LINE_COLUMN_MARK, LineKey, ReplayLine, danger};
use super::problem::LintProblem;
use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{Producer, split_frame, split_site, without_discriminator};

const MOST_SIGNATURE_LINES: u32 = 20;

struct Linter<'a> {
    forest: &'a Forest,
    ignores_discriminators: bool,
    /// The last line for a key wins.
    verdicts: FxHashMap<LineKey, (usize, bool)>,
}

pub fn lint(text: &str, forest: &Forest) -> Vec<LintProblem> {
    let (mut problems, mut lines) = (Vec::new(), Vec::new());
    for (number, text) in (1..).zip(text.lines()).filter(|(_, text)| !text.is_empty()) {
        match ReplayLine::parse(text) {
            Some(line) => lines.push((number, text, line)),
            None => {
                let why = match text.trim_start() {
                    text if text.starts_with(['#', '/', ';']) => "Comments are not allowed.",
                    text if text.starts_with('\'') => {
                        "The callee needs `: '` before it; start the line with `replay: `."
                    }
                    text if text.contains("' not inlined into '") => {
                        "A missed remark is no replay line; write `will not be inlined into`, and add the call site."
                    }
                    _ => {
                        "Expected: replay: 'CALLEE' [will not be] inlined into 'CALLER' at callsite SITE;"
                    }
                };
                problems.push(LintProblem::new(
                    number,
                    "refused",
                    format!("LLVM stops with `Invalid remark format`. {why}"),
                ));
            }
        }
    }
    let ignores_discriminators = text.contains(LINE_COLUMN_MARK);
    let verdicts = lines
        .iter()
        .map(|(number, _, line)| (line.key(ignores_discriminators), (*number, line.inlines)))
        .collect();
    let linter = Linter {
        forest,
        ignores_discriminators,
        verdicts,
    };
    for (number, text, line) in &lines {
        let (last, inlines) = linter.verdicts[&line.key(ignores_discriminators)];
        let problem = if inlines != line.inlines {
            Some((
                "overridden",
                format!("Line {last} says the opposite of the same call, and the last line wins."),
            ))
        } else if !line.site.ends_with(|c: char| c.is_ascii_digit())
            && text.matches(';').count() > 1
        {
            Some((
                "semicolon",
                "A `;` in a frame's name ends the site early, so this call cannot be replayed."
                    .into(),
            ))
        } else {
            linter.check(line)
        };
        problems.extend(problem.map(|(code, message)| LintProblem::new(*number, code, message)));
    }
    problems
}

impl Linter<'_> {
    fn says(&self, path: &CallPath) -> Option<bool> {
        self.verdicts
            .get(&ReplayLine::of(self.forest, path, true)?.key(self.ignores_discriminators))
            .map(|verdict| verdict.1)
    }

    fn check(&self, line: &ReplayLine) -> Option<(&'static str, String)> {
        let forest = self.forest;
        forest
            .units
            .iter()
            .find(|unit| unit.producer == Producer::Llvm)?;
        let roots: Vec<CallPath> = (0..forest.roots.len())
            .map(CallPath::of_root)
            .filter(|root| forest.caller(root).name.symbol() == line.caller)
            .collect();
        if roots.is_empty() {
            return Some((
                "no-caller",
                format!(
                    "The remarks have no function {}, so the line is ignored. Callers are linkage names.",
                    line.caller
                ),
            ));
        }
        let mut paths = roots.clone();
        for frame in split_site(&line.site) {
            // The remarks cannot know what lies within a call that only this file gets inlined.
            if paths.iter().any(|path| {
                forest.decision(path).is_some_and(|call| !call.is_inlined)
                    && self.says(path) == Some(true)
            }) {
                return None;
            }
            let is_there = |path: &CallPath| {
                let Some((call, site)) = forest
                    .decision(path)
                    .and_then(|call| Some((call, call.site.as_deref()?)))
                else {
                    return false;
                };
                // An inferred offset may be a few lines out, so the user's own is given the benefit of the doubt.
                let is_near = || {
                    let column = |frame: &str| {
                        without_discriminator(frame)
                            .rsplit(':')
                            .next()
                            .map(str::to_owned)
                    };
                    let frames = split_frame(site).zip(split_frame(frame));
                    frames.is_some_and(|(a, b)| {
                        a.0 == b.0 && a.1.abs_diff(b.1) <= MOST_SIGNATURE_LINES
                    }) && column(site) == column(frame)
                };
                site == frame
                    || (call.is_site_inferred && is_near())
                    || ((self.ignores_discriminators || !call.is_inlined)
                        && without_discriminator(site) == without_discriminator(frame))
            };
            paths = paths
                .iter()
                .flat_map(|path| forest.children(path))
                .filter(is_there)
                .collect();
        }
        paths.retain(|path| forest.function(path).name.symbol() == line.callee);
        if paths.is_empty() {
            let calls = roots
                .iter()
                .flat_map(|root| forest.descend(root, |path| forest.leads_to_own(path)));
            let sites: Vec<_> = calls
                .filter(|path| forest.function(path).name.symbol() == line.callee)
                .map(|path| forest.site(&path))
                .collect();
            let known: Vec<String> = sites.iter().flatten().take(3).cloned().collect();
            let hint = if known.is_empty() {
                "The remarks have no such call in that function.".into()
            } else {
                format!("The remarks have it at: {}", known.join("; "))
            };
            return (!sites.contains(&None)).then(|| {
                (
                    "no-match",
                    format!(
                        "No call has this callee and site, so the line is silently ignored. {hint}"
                    ),
                )
            });
        }
        paths
            .iter()
            .map(|path| self.fault(line, path))
            .reduce(|first, other| other.and(first))?
    }

    fn fault(&self, line: &ReplayLine, path: &CallPath) -> Option<(&'static str, String)> {
        let (forest, call) = (self.forest, self.forest.decision(path)?);
        if call.is_always() && !line.inlines {
            return Some((
                "always-inline",
                "The callee is always_inline, which replay cannot block.".into(),
            ));
        }
        if forest.is_inherited(path) {
            let origin = forest.origin(call)?;
            let message = format!(
                "This call was already inlined in {}, so it never comes up here. Block it there too: {}",
                forest.caller(origin).name.symbol(),
                forest.site(origin)?
            );
            return (self.says(origin) != Some(false)).then_some(("inherited", message));
        }
        let unavailable = call.is_unavailable().then(|| {
            (
                "unavailable",
                "The callee has no definition in this unit.".into(),
            )
        });
        unavailable
            .or_else(|| danger(forest, path).map(|message| ("unsafe", message)))
            .filter(|_| line.inlines)
    }
}
