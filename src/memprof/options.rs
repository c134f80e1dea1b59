//! LLVM's options, under LLVM's names and with its defaults.

use clap::{Args, FromArgMatches};

use super::counters::Counters;
use crate::error::Error;
use crate::view::{Tone, Value};

/// Declares [`Options`]. Each switch takes `--flag` and `--flag=BOOL` as LLVM's do, which needs many attributes.
macro_rules! options {
    (numbers { $($(#[$number_doc:meta])* $number:ident: $type:ty = $default:literal, $number_flag:literal;)* }
     switches { $($(#[$switch_doc:meta])* $switch:ident, $switch_flag:literal;)* }) => {
        /// The options of matching and hinting.
        #[derive(Args, Clone, Copy, Debug, PartialEq)]
        #[group(id = "matching")]
        pub struct Options {
            $($(#[$number_doc])*
            #[arg(long = $number_flag, value_name = "N", default_value = $default, help_heading = "Matches")]
            pub $number: $type,)*
            $($(#[$switch_doc])*
            #[arg(long = $switch_flag, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
            #[arg(action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new(), value_name = "BOOL")]
            #[arg(hide_default_value = true, hide_possible_values = true, help_heading = "Matches")]
            pub $switch: bool,)*
            /// Exit 1 if less than this share of the hintable bytes is matched
            #[arg(long, value_name = "PERCENT", value_parser = parse_percent, help_heading = "Matches")]
            pub min_matched: Option<f64>,
        }
    };
}

options! {
    numbers {
        /// Cold needs fewer accesses per byte and second than this
        cold_density: f32 = "0.05", "memprof-lifetime-access-density-cold-threshold";
        /// Cold needs a mean lifetime of at least this many whole seconds
        cold_lifetime: u32 = "200", "memprof-ave-lifetime-cold-threshold";
        /// Hot needs more accesses per byte and second than this
        hot_density: u32 = "1000", "memprof-min-ave-lifetime-access-density-hot-threshold";
        /// Hint a whole allocation cold when this percentage of its bytes is
        matching_cold_percent: u32 = "100", "memprof-matching-cold-threshold";
        /// Discard not-cold contexts at a call site when this percentage of its bytes is cold
        callsite_cold_percent: u32 = "100", "memprof-callsite-cold-threshold";
    }
    switches {
        /// Tell hot contexts from other not-cold ones
        use_hot_hints, "memprof-use-hot-hints";
        /// Move drifted profile locations to where the IR now has the call
        salvage, "memprof-salvage-stale-profile";
        /// Also match calls of operator new that already carry a hint
        match_hot_cold_new, "memprof-match-hot-cold-new";
        /// Do not prune not-cold contexts
        keep_all_not_cold, "memprof-keep-all-not-cold-contexts";
        /// With --format llvm: print the hinting lines too
        report_hinted_sizes, "memprof-report-hinted-sizes";
        /// With --format llvm: print each matched allocation's stack ids
        print_matched_alloc_stack, "memprof-print-matched-alloc-stack";
        /// With --format llvm: print each definition's GUID
        print_function_guids, "memprof-print-function-guids";
        /// Accepted as opt takes it; --format llvm always prints these lines
        print_match_info, "memprof-print-match-info";
    }
}

fn parse_percent(text: &str) -> Result<f64, Error> {
    match text.trim_end_matches('%').parse() {
        Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(percent),
        _ => Err(Error::new("expected a percentage from 0 to 100")),
    }
}

impl Default for Options {
    fn default() -> Self {
        let no_flags = Options::augment_args(clap::Command::new("")).get_matches_from([""]);
        Options::from_arg_matches(&no_flags).expect("every option has a default")
    }
}

/// The class that LLVM gives a context, by how long its memory lives and how densely it is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Temperature {
    Cold,
    NotCold,
    Hot,
}

impl Temperature {
    /// The word that LLVM writes in attributes and reports.
    pub fn word(self) -> &'static str {
        match self {
            Temperature::Cold => "cold",
            Temperature::NotCold => "notcold",
            Temperature::Hot => "hot",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Temperature::Cold => Tone::Cold,
            Temperature::NotCold => Tone::Plain,
            Temperature::Hot => Tone::Hot,
        }
    }
}

impl From<Temperature> for Value {
    fn from(temperature: Temperature) -> Self {
        Value::toned(temperature.word(), temperature.tone())
    }
}

impl Options {
    /// Whether the mean lifetime is long enough for a cold context.
    ///
    /// It is compared in `f32`, as LLVM has it: a context on a threshold can fall the other way in `f64`.
    pub fn lives_long(&self, counters: &Counters) -> bool {
        counters.lifetime_ms() >= self.cold_lifetime.wrapping_mul(1000) as f32
    }

    /// The temperature that LLVM, given these options, finds for a context with these counters.
    ///
    /// This follows `getAllocType` in LLVM's `lib/ProfileData/MemProfCommon.cpp`.
    pub fn temperature(&self, counters: &Counters) -> Temperature {
        if counters.density() < self.cold_density && self.lives_long(counters) {
            Temperature::Cold
        } else if self.use_hot_hints && counters.density() > self.hot_density as f32 {
            Temperature::Hot
        } else {
            Temperature::NotCold
        }
    }
}
