//! The sum of all reports, with one root for each kind. It is work done, not elapsed time.

use std::collections::BTreeMap;

use super::report::{Kind, Report};
use crate::symbols::normalise_path;

pub struct Build {
    pub roots: BTreeMap<Kind, Report>,
    raw_names: bool,
}

impl Build {
    pub fn new(raw_names: bool) -> Self {
        Build { roots: BTreeMap::new(), raw_names }
    }

    pub fn add(&mut self, reports: Vec<Report>) {
        // One header reached as `./a.h` and `src/../a.h` is one timer.
        let is_path = |name: &str, detail: &str| !self.raw_names && name == "Source" && detail.contains("./");
        for report in reports {
            let blank = || Report { kind: report.kind.clone(), has_counts: true, ..Report::new("", report.kind.clock) };
            let root = self.roots.entry(report.kind.clone()).or_insert_with(blank);
            root.merge(&report, |name, detail| is_path(name, detail).then(|| normalise_path(detail).into_owned()));
        }
    }
}
