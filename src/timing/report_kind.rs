//! What the numbers of a report measure, and who measured them.

use std::fmt;

/// Times are counted in billionths of a second, and weights in thousandths of a sample.
const TICKS_PER_SECOND: f64 = 1e9;
const TICKS_PER_SAMPLE: f64 = 1e3;
pub const TICKS_PER_MICROSECOND: u64 = 1000;

pub fn ticks(seconds: f64) -> u64 {
    (seconds * TICKS_PER_SECOND).round() as u64
}

pub fn seconds(ticks: u64) -> f64 {
    ticks as f64 / TICKS_PER_SECOND
}

/// Which time is measured.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clock {
    #[default]
    Wall,
    /// User and system time
    Cpu,
}

impl Clock {
    /// Its name in JSON and for `--clock`.
    pub fn name(self) -> &'static str {
        match self {
            Clock::Wall => "wall",
            Clock::Cpu => "cpu",
        }
    }

    pub fn other(self) -> Clock {
        match self {
            Clock::Wall => Clock::Cpu,
            Clock::Cpu => Clock::Wall,
        }
    }
}

/// A tool, and which of its outputs a report is. Producers are ordered by their names, such as `clang trace`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReportProducer {
    name: String,
    tool: String,
    is_trace: bool,
}

impl ReportProducer {
    /// A tool's only or usual report.
    pub fn new(tool: &str) -> Self {
        ReportProducer {
            name: tool.into(),
            tool: tool.into(),
            is_trace: false,
        }
    }

    /// One of a tool's several outputs, which must not be added to the others.
    pub fn with_output(tool: &str, output: &str) -> Self {
        ReportProducer {
            name: format!("{tool} {output}"),
            tool: tool.into(),
            is_trace: false,
        }
    }

    /// A tool's time trace.
    pub fn trace(tool: &str) -> Self {
        ReportProducer {
            is_trace: true,
            ..ReportProducer::with_output(tool, "trace")
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_same_tool(&self, other: &ReportProducer) -> bool {
        self.tool == other.tool
    }

    pub fn is_trace(&self) -> bool {
        self.is_trace
    }
}

impl fmt::Display for ReportProducer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// What the figures of a report count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeUnit {
    Seconds,
    /// Weights without a unit.
    Samples,
    /// Those of the processor's time-stamp counter, whose rate is unknown. A tick is one cycle.
    Cycles,
}

impl TimeUnit {
    /// Its name in JSON. That of samples and of cycles also follows an amount.
    pub fn name(self) -> &'static str {
        match self {
            TimeUnit::Seconds => "s",
            TimeUnit::Samples => "samples",
            TimeUnit::Cycles => "cycles",
        }
    }
}

/// What must be equal for two reports to be added up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReportKind {
    pub producer: ReportProducer,
    pub clock: Clock,
    pub unit: TimeUnit,
}

impl ReportKind {
    /// A phrase such as `CPU time from GCC`.
    pub fn describe(&self) -> String {
        let measure = match self.clock_of_times() {
            Some(Clock::Wall) => "wall time",
            Some(Clock::Cpu) => "CPU time",
            None => self.unit.name(),
        };
        format!("{measure} from {}", self.producer)
    }

    /// The clock, if the figures are seconds.
    pub fn clock_of_times(&self) -> Option<Clock> {
        (self.unit == TimeUnit::Seconds).then_some(self.clock)
    }

    pub fn is_samples(&self) -> bool {
        self.unit == TimeUnit::Samples
    }

    /// Converts an amount in its unit to ticks.
    pub fn ticks(&self, amount: f64) -> u64 {
        (amount * self.ticks_per_unit()).round() as u64
    }

    /// Converts ticks to an amount in its unit.
    pub fn amount(&self, ticks: u64) -> f64 {
        ticks as f64 / self.ticks_per_unit()
    }

    fn ticks_per_unit(&self) -> f64 {
        match self.unit {
            TimeUnit::Seconds => TICKS_PER_SECOND,
            TimeUnit::Samples => TICKS_PER_SAMPLE,
            TimeUnit::Cycles => 1.0,
        }
    }
}
