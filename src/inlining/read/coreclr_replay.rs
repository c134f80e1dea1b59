//! A file for `JitInlineReplayFile`, opened to be edited further. It is a dump's XML cut down to identities and flags.

use super::coreclr_xml;
use crate::inlining::replay::file::ReplayFile;
use crate::input::{Fault, Input, Log};

pub fn probe(input: &Input) -> bool {
    coreclr_xml::is_forest(input) && !coreclr_xml::probe(input)
}

pub fn read(input: &Input, log: &mut Log) -> Result<ReplayFile, Fault> {
    coreclr_xml::read(input, log).map(ReplayFile::CoreClr)
}
