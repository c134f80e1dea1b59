//! All that is known of one call.

use super::{Inlines, trees};
use crate::inlining::forest::CallPath;
use crate::inlining::reasons;
use crate::symbols::Position;
use crate::view::format::{bar, counted, real};
use crate::view::{Details, Line, Tone};

pub fn position(inlines: &Inlines, place: &CallPath) -> Option<Position> {
    inlines
        .forest
        .decision(place)
        .map_or(&inlines.forest.caller(place).position, |decision| {
            &decision.position
        })
        .clone()
}

/// A column's name, its value, and by how much that differs from the step before.
pub type Datum = (String, String, Option<f64>);

pub fn data(inlines: &Inlines, place: &CallPath) -> Option<Vec<Datum>> {
    let forest = &inlines.forest;
    let named = |place: &CallPath| {
        let values = forest
            .decision(place)?
            .data
            .as_deref()?
            .split(',')
            .map(|value| value.trim().to_owned());
        Some(
            forest
                .unit(place)
                .schema
                .iter()
                .cloned()
                .zip(values)
                .filter(|(name, _)| !name.is_empty())
                .collect::<Vec<_>>(),
        )
    };
    let (own, root) = (named(place)?, place.ancestor(0));
    // The step before is the same method with one inline fewer. Only the method's own measures are comparable.
    let is_previous = |other: &CallPath| {
        forest.caller(other).method == forest.caller(&root).method
            && trees::size(inlines, other) + 1 == trees::size(inlines, &root)
    };
    let before = (0..forest.roots.len())
        .map(CallPath::of_root)
        .find(is_previous)
        .map(|previous| &forest.caller(&previous).measures);
    let datum = |(name, value): (String, String)| {
        let measure = if name == "Version" {
            "InlineCount"
        } else {
            &name
        };
        let earlier = before
            .and_then(|measures| measures.iter().find(|(known, _)| *known == measure))
            .map(|&(_, earlier)| earlier as f64);
        let change = earlier
            .zip(value.parse::<f64>().ok())
            .map(|(earlier, now)| now - earlier);
        (name, value, change)
    };
    Some(own.into_iter().map(datum).collect())
}

fn study(details: &mut Details, inlines: &Inlines, root: usize) {
    let (forest, choice) = (&inlines.forest, inlines.choice(root));
    let Some((target, last)) = choice
        .under_study()
        .zip(choice.kept.last())
        .filter(|(target, last)| target != last)
    else {
        return;
    };
    let [target, last] = [target, last].map(|place| {
        format!(
            "{} ({})",
            forest.function(place).name.brief(),
            trees::site(inlines, place).unwrap_or_default()
        )
    });
    let role = if inlines.coreclr.0.contains_key(&root) {
        "The inline under study"
    } else {
        "The last step's inline"
    };
    details.say(
        Tone::Warning,
        format!("{role} is {target}, but the JIT's last is {last}. Without a flag, Data describes that one."),
    );
}

pub fn of(inlines: &Inlines, place: &CallPath) -> Details {
    let (forest, function) = (&inlines.forest, inlines.forest.function(place));
    let mut details = Details::titled(function.name.readable());
    if let Some(decision) = forest.decision(place) {
        let (mark, verdict, tone) = if decision.is_inlined {
            ("✓ ", "Inlined", Tone::Good)
        } else {
            ("✗ ", "Not inlined", Tone::Bad)
        };
        details.push(
            Line::new(
                format!(
                    "{verdict}: {}. {}",
                    decision.reason,
                    reasons::meaning(&decision.reason)
                ),
                Tone::Plain,
            )
            .lead(mark, tone),
        );
        if let Some((cost, threshold)) = decision.cost {
            let gauge = bar(cost as f64 / threshold.max(1) as f64, 10).replace(' ', "·");
            let bonus = if cost < -10_000 {
                "; the last call of a local function gets a large bonus"
            } else {
                ""
            };
            details.field(
                "Cost",
                format!("{gauge} {cost} against a threshold of {threshold}{bonus}"),
            );
        }
        if forest.is_inherited(place) {
            let origin = forest.origin(decision);
            let text = format!(
                "Inherited: decided in {}",
                forest.unit(place).functions[decision.caller].name.brief()
            );
            details.push(
                Line::new(text, Tone::Plain)
                    .link(origin.map(|origin| trees::link(inlines, origin))),
            );
        }
        let inferred = if decision.is_site_inferred {
            " (inferred)"
        } else {
            ""
        };
        details.field_if(
            "Site",
            forest
                .site(place)
                .or_else(|| trees::site(inlines, place))
                .map(|site| site + inferred),
        );
        details.field_if(
            "Order",
            trees::numbers(inlines, place)
                .map(|(depth, breadth)| format!("{depth} depth first, {breadth} breadth first")),
        );
    } else {
        details.field(
            "Inlines",
            format!(
                "{}, inherited ones too",
                counted(trees::size(inlines, place), "call")
            ),
        );
        details.field("Unit", &forest.unit(place).path);
    }
    if forest.unit(place).is_coreclr() {
        study(&mut details, inlines, place.root);
    }
    details.field_if("At", position(inlines, place));
    details.field("Id", forest.id(place));
    details.field_if(
        "Token",
        function.method.token.map(|token| format!("{token:08x}")),
    );
    details.field_if(
        "Hash",
        function.method.hash.map(|hash| format!("{hash:08x}")),
    );
    details.list(
        "Measures",
        function
            .measures
            .iter()
            .map(|(name, value)| Line::item(*name, value.to_string())),
    );
    let datum = |(name, value, change): Datum| {
        let change = change.map_or(String::new(), |change| {
            format!(
                " ({}{} from the step before)",
                if change < 0.0 { "" } else { "+" },
                real(change)
            )
        });
        Line::item(name, value + &change)
    };
    details.list(
        "Data",
        data(inlines, place)
            .unwrap_or_default()
            .into_iter()
            .map(datum),
    );
    details
}
