//! The remarks of every pass in a file from `-fsave-optimization-record`, in YAML or as a bitstream.

use super::llvm_loops::LoopCollector;
use crate::input::Log;
use crate::llvm::remarks::Remark;
use crate::loading::{Part, RemarkReader, UnknownForm};
use crate::remarks::join::RecordedRemarks;
use crate::remarks::set::{Function, FunctionId, RelatedPlace, RemarkKey, RemarkSet};
use crate::symbols::Name;

/// The argument whose position is only that of the remark's own function.
const OWN_FUNCTION_KEY: &str = "Caller";

pub fn start(_path: &str) -> Box<dyn RemarkReader> {
    Box::new(RecordReader::default())
}

/// The reader of one file.
#[derive(Default)]
struct RecordReader {
    set: RemarkSet,
    loops: LoopCollector,
    /// That of the latest remark, which the next is nearly always about too.
    function: Option<FunctionId>,
}

impl RemarkReader for RecordReader {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        let set = &mut self.set;
        if set.name(self.function).map_or("", Name::symbol) != remark.function {
            self.loops.end_function(set);
            self.function = None;
            if !remark.function.is_empty() {
                let name = Name::new(&remark.function);
                self.function = Some(set.intern_function(Function::Named(name)));
            }
        }
        let key = RemarkKey {
            kind: remark.kind,
            pass: Some(set.strings.intern(remark.pass)),
            reason: set.strings.intern(remark.name),
            function: self.function,
            place: remark.position.as_ref().map(|at| set.intern_place(at)),
            message: set.strings.intern(remark.message),
        };
        let id = set.add(key, 1, remark.hotness);
        for argument in remark.arguments {
            if let Some(position) = &argument.position
                && argument.key != OWN_FUNCTION_KEY
                && argument.position != remark.position
            {
                let related = RelatedPlace {
                    remark: id,
                    role: set.strings.intern(argument.key),
                    place: set.intern_place(position),
                };
                set.related.insert(related);
            }
        }
        self.loops.add(set, id);
        Ok(())
    }

    fn finish(mut self: Box<Self>, log: &mut Log) -> Part {
        self.loops.end_function(&mut self.set);
        // The records that other subjects have counted are among these.
        log.records = log.records.max(self.set.total() as usize);
        Part::new(RecordedRemarks(self.set))
    }
}
