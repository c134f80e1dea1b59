//! The sites of LLVM's failed inlines, whose remarks give only a source position.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::model::{DecisionId, InlineFunction, InlineFunctionId, InlineUnit};
use super::site::{is_mangled, short_name};

/// A call that was not inlined.
pub struct FailedCall {
    pub decision: DecisionId,
    /// The function whose source holds the call.
    pub container: InlineFunctionId,
}

/// Gives the failures their sites. It needs a whole unit, which shows each function's frame name and first line.
pub fn infer_sites(unit: &mut InlineUnit, failures: &[FailedCall]) {
    let mut frames = unit
        .functions
        .iter()
        .filter_map(|function| function.frame.as_ref());
    let has_linkage_names = frames.any(|frame| is_mangled(&frame.name));
    let brace_lines = usual_brace_lines(&unit.functions);
    for failure in failures {
        let function = &unit.functions[failure.container];
        let decision = &mut unit.decisions[failure.decision];
        let (Some(call), Some(brace)) = (&decision.position, &function.position) else {
            continue;
        };
        let name: Cow<str> = match &function.frame {
            Some(frame) => Cow::Borrowed(&frame.name),
            None if has_linkage_names => Cow::Borrowed(function.name.symbol()),
            None => Cow::Owned(short_name(&function.name)),
        };
        let first_line = function.first_line().unwrap_or_else(|| {
            let usual = brace_lines.get(&*brace.file).copied().unwrap_or(0);
            brace.line.saturating_sub(usual)
        });
        let offset = call.line.wrapping_sub(first_line);
        decision.site = Some(format!("{name}:{offset}:{}", call.column).into());
        decision.is_site_inferred = function.frame.is_none();
    }
}

/// For each file, how many lines below a function's name its brace stands, in the median of those that show it.
fn usual_brace_lines(functions: &[InlineFunction]) -> FxHashMap<&str, u32> {
    let mut distances = FxHashMap::<&str, Vec<u32>>::default();
    for function in functions {
        if let Some(brace) = &function.position
            && let Some(first_line) = function.first_line()
        {
            distances
                .entry(&brace.file)
                .or_default()
                .push(brace.line.saturating_sub(first_line));
        }
    }
    distances
        .into_iter()
        .map(|(file, lines)| (file, median(lines)))
        .collect()
}

fn median(mut values: Vec<u32>) -> u32 {
    let middle = (values.len() - 1) / 2;
    let (_, median, _) = values.select_nth_unstable(middle);
    *median
}
