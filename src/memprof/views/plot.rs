//! The Plot view: each context by its lifetime and access density, beside the thresholds.

use std::sync::Arc;

use super::contexts::{self, ContextColumns};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::matches::Matches;
use crate::memprof::options::{Options, Temperature};
use crate::view::View;
use crate::view::figure::{Axis, Figure, Plot, Point};

pub fn view(matches: &Arc<Matches>) -> View {
    // The largest come last, and so stay on top.
    let smallest_first = matches.inputs.contexts.ids().rev();
    let plot = Plot {
        title: "Accesses per byte and second, by lifetime:  * cold  o notcold  ^ hot".into(),
        x: lifetime_axis(&matches.options),
        y: density_axis(&matches.options),
        points: smallest_first
            .map(|context| point(matches, context))
            .collect(),
    };
    contexts::table(matches, ContextColumns::LifetimeAndDensity)
        .figure(Figure::Plot(plot))
        .finish()
}

fn lifetime_axis(options: &Options) -> Axis {
    let cold = options.cold_lifetime;
    Axis {
        key: "lifetime",
        unit: " s",
        rules: vec![(f64::from(cold), format!("cold ≥ {cold} s"))],
    }
}

fn density_axis(options: &Options) -> Axis {
    let cold = options.cold_density;
    let mut rules = vec![(f64::from(cold), format!("cold < {cold}"))];
    if options.use_hot_hints {
        let hot = options.hot_density;
        rules.push((f64::from(hot), format!("hot > {hot}")));
    }
    Axis {
        key: "density",
        unit: "",
        rules,
    }
}

fn point(matches: &Matches, context: ProfiledContextId) -> Point {
    let counters = matches.counters(context);
    let temperature = matches.temperature(context);
    let glyph = match temperature {
        Temperature::Cold => '*',
        Temperature::NotCold => 'o',
        Temperature::Hot => '^',
    };
    Point {
        x: counters.lifetime_seconds(),
        y: counters.density().into(),
        glyph,
        tone: temperature.tone(),
    }
}
