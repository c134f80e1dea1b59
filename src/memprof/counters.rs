//! The counters that a profile holds for each context, which LLVM calls a `MemInfoBlock`.

/// The counters that decide a temperature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counters {
    /// The number of allocations.
    pub count: u32,
    pub bytes: u64,
    /// In milliseconds, summed over the allocations.
    pub total_lifetime: u64,
    /// In hundredths of an access per byte and second, summed over the allocations.
    pub total_density: u64,
}

/// The runtime multiplies densities by this, to keep two decimal places in an integer.
const DENSITY_SCALE: f32 = 100.0;

/// A counter as the file formats know it.
#[derive(Clone, Copy)]
pub struct CounterField {
    pub name: &'static str,
    /// Its size in a binary profile, in bytes.
    pub width: usize,
}

impl CounterField {
    const fn new(name: &'static str, width: usize) -> Self {
        CounterField { name, width }
    }
}

/// Every counter in the order of their ids, which start at 1.
pub const COUNTER_FIELDS: [CounterField; 27] = [
    CounterField::new("AllocCount", 4),
    CounterField::new("TotalAccessCount", 8),
    CounterField::new("MinAccessCount", 8),
    CounterField::new("MaxAccessCount", 8),
    CounterField::new("TotalSize", 8),
    CounterField::new("MinSize", 4),
    CounterField::new("MaxSize", 4),
    CounterField::new("AllocTimestamp", 4),
    CounterField::new("DeallocTimestamp", 4),
    CounterField::new("TotalLifetime", 8),
    CounterField::new("MinLifetime", 4),
    CounterField::new("MaxLifetime", 4),
    CounterField::new("AllocCpuId", 4),
    CounterField::new("DeallocCpuId", 4),
    CounterField::new("NumMigratedCpu", 4),
    CounterField::new("NumLifetimeOverlaps", 4),
    CounterField::new("NumSameAllocCpu", 4),
    CounterField::new("NumSameDeallocCpu", 4),
    CounterField::new("DataTypeId", 8),
    CounterField::new("TotalAccessDensity", 8),
    CounterField::new("MinAccessDensity", 4),
    CounterField::new("MaxAccessDensity", 4),
    CounterField::new("TotalLifetimeAccessDensity", 8),
    CounterField::new("MinLifetimeAccessDensity", 4),
    CounterField::new("MaxLifetimeAccessDensity", 4),
    CounterField::new("AccessHistogramSize", 4),
    CounterField::new("AccessHistogram", 8),
];

/// Whether LLVM has a counter of this name.
pub fn is_counter(name: &str) -> bool {
    COUNTER_FIELDS.iter().any(|field| field.name == name)
}

impl Counters {
    /// Stores a counter if it is one that is kept, and returns whether LLVM has a counter of that name at all.
    pub fn set(&mut self, name: &str, value: u64) -> bool {
        match name {
            "AllocCount" => self.count = value as u32,
            "TotalSize" => self.bytes = value,
            "TotalLifetime" => self.total_lifetime = value,
            "TotalLifetimeAccessDensity" => self.total_density = value,
            _ => return is_counter(name),
        }
        true
    }

    pub fn add(&mut self, other: Counters) {
        self.count = self.count.saturating_add(other.count);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.total_lifetime = self.total_lifetime.saturating_add(other.total_lifetime);
        self.total_density = self.total_density.saturating_add(other.total_density);
    }

    /// Mean accesses per byte and second of lifetime.
    pub fn density(&self) -> f32 {
        self.total_density as f32 / self.count as f32 / DENSITY_SCALE
    }

    /// The mean lifetime in seconds, for showing.
    pub fn lifetime_seconds(&self) -> f64 {
        f64::from(self.lifetime_ms()) / 1e3
    }

    /// The mean lifetime, in the precision in which LLVM compares it.
    pub fn lifetime_ms(&self) -> f32 {
        self.total_lifetime as f32 / self.count as f32
    }
}
