//! Reads one input for all the subjects that want it. What they share is parsed once, and handed to each.

use super::formats::Recognised;
use crate::binary::container;
use crate::binary::object_file::Object;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::llvm::ir::{self, Module};
use crate::llvm::remarks::{self, Remark};
use crate::loading::{Part, Reader, RemarkReader, UnknownForm};
use crate::settings::Settings;

/// All that the readers made of one input.
#[derive(Default)]
pub struct Contents {
    pub parts: Vec<SubjectPart>,
    pub modules: Vec<Module>,
    /// Why some readers made nothing of it.
    pub faults: Vec<Fault>,
    /// Why no reader was given it, although it is in one of their formats.
    pub of_no_use: Option<String>,
}

/// A part, and the subject that it is for.
pub struct SubjectPart {
    /// The index in `SUBJECTS`.
    pub subject: usize,
    pub part: Part,
}

/// A subject's reader of remarks, while the file is read.
struct RemarkListener {
    subject: usize,
    reader: Box<dyn RemarkReader>,
}

/// The readers of one file's YAML remarks, and what they want parsed.
#[derive(Default)]
pub struct YamlListeners {
    listeners: Vec<RemarkListener>,
    wanted: remarks::yaml::Wanted,
}

/// The reader of one form of IR.
type ReadModules = fn(&Input, &mut Log) -> Result<Vec<Module>, Fault>;

/// Reads `input` as each of `formats`.
pub fn read(input: &Input, formats: &[Recognised], settings: &Settings, log: &mut Log) -> Contents {
    let mut contents = Contents::default();
    let is_object = |found: &Recognised| matches!(found.format.reader, Reader::Object(_));
    let object = formats.iter().any(is_object).then(|| Object::parse(input));
    if let Some(Ok(object)) = &object {
        contents.of_no_use = container::why_of_no_use(object);
        if contents.of_no_use.is_some() {
            return contents;
        }
    }
    let mut read_modules: Option<ReadModules> = None;
    let mut yaml_listeners = YamlListeners::default();
    let mut bitstream_listeners = Vec::new();
    let mut text_listeners = Vec::new();
    for found in formats {
        let subject = found.subject;
        match found.format.reader {
            Reader::Own(read) => contents.add(subject, read(input, log)),
            Reader::Object(read) => {
                if let Some(Ok(object)) = &object {
                    contents.add(subject, read(object, settings, log));
                }
            }
            Reader::Modules => read_modules = Some(ir::read),
            Reader::Bitcode => read_modules = Some(ir::bitcode::read),
            // A trace has been read from its stream, and never comes here.
            Reader::JitTrace(_) => {}
            Reader::YamlRemarks { .. } | Reader::AllYamlRemarks { .. } => {
                yaml_listeners.add(found, input.path);
            }
            Reader::BitstreamRemarks { start } => {
                let reader = start(input.path);
                bitstream_listeners.push(RemarkListener { subject, reader });
            }
            Reader::TextRemarks { start } => {
                let reader = start(input.path);
                text_listeners.push(RemarkListener { subject, reader });
            }
        }
    }
    if let Some(Err(fault)) = object {
        contents.faults.push(fault);
    }
    if let Some(read_modules) = read_modules {
        match read_modules(input, log) {
            Ok(modules) => contents.modules = modules,
            Err(fault) => contents.faults.push(fault),
        }
    }
    yaml_listeners.read(input.text, log);
    if !bitstream_listeners.is_empty()
        && let Err(fault) = stream_bitstream_remarks(input, &mut bitstream_listeners, log)
    {
        contents.faults.push(fault);
        bitstream_listeners.clear();
    }
    if !text_listeners.is_empty() {
        stream_text_remarks(input, &mut text_listeners, log);
    }
    yaml_listeners.finish(&mut contents, log);
    for listener in bitstream_listeners.into_iter().chain(text_listeners) {
        contents.add(listener.subject, Ok(listener.reader.finish(log)));
    }
    contents
}

impl Contents {
    fn add(&mut self, subject: usize, read: Result<Part, Fault>) {
        match read {
            Ok(part) => self.parts.push(SubjectPart { subject, part }),
            Err(fault) => self.faults.push(fault),
        }
    }

    /// Whether no reader made anything of the input.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.modules.is_empty()
    }
}

impl YamlListeners {
    /// Starts the reader of a format, and returns whether it is one of YAML remarks.
    pub fn add(&mut self, found: &Recognised, path: &str) -> bool {
        let start = match found.format.reader {
            Reader::YamlRemarks { passes, start } => {
                self.wanted.passes.extend(passes);
                start
            }
            Reader::AllYamlRemarks { start } => {
                self.wanted.is_every_pass = true;
                start
            }
            _ => return false,
        };
        self.listeners.push(RemarkListener {
            subject: found.subject,
            reader: start(path),
        });
        true
    }

    pub fn read(&mut self, text: &str, log: &mut Log) {
        if self.listeners.is_empty() {
            return;
        }
        let mut lines = scan::LineCounter::default();
        remarks::yaml::read(text, &self.wanted, |offset, remark| {
            if let Err(UnknownForm(problem)) = hand_out_if_whole(remark, &mut self.listeners) {
                log.skip(lines.line_at(text, offset), problem);
            }
        });
    }

    pub fn wanted(&self) -> &remarks::yaml::Wanted {
        &self.wanted
    }

    /// Hands out a batch that was parsed from `text`, and returns whether every remark could be read.
    pub fn take_all(&mut self, batch: &mut remarks::yaml::Batch, text: &str) -> bool {
        let mut is_all_read = true;
        batch.visit(text, &mut |_offset, remark| {
            is_all_read &= hand_out_if_whole(remark, &mut self.listeners).is_ok();
        });
        is_all_read
    }

    pub fn finish(self, contents: &mut Contents, log: &mut Log) {
        for listener in self.listeners {
            contents.add(listener.subject, Ok(listener.reader.finish(log)));
        }
    }
}

fn stream_bitstream_remarks(
    input: &Input,
    listeners: &mut [RemarkListener],
    log: &mut Log,
) -> Result<(), Fault> {
    remarks::bitstream::read(input, |offset, remark| {
        if let Err(UnknownForm(problem)) = hand_out_if_whole(remark, listeners) {
            log.skip_at(FileLocation::Offset(offset), problem);
        }
    })
}

fn hand_out_if_whole(
    remark: Option<&Remark>,
    listeners: &mut [RemarkListener],
) -> Result<(), UnknownForm> {
    let remark = remark.ok_or(UnknownForm("the remark is cut off or damaged"))?;
    hand_out(remark, listeners)
}

fn stream_text_remarks(input: &Input, listeners: &mut [RemarkListener], log: &mut Log) {
    for (number, line) in input.lines() {
        let Some(remark) = remarks::text::parse(line) else {
            for listener in listeners.iter_mut() {
                listener.reader.read_other_line(line);
            }
            continue;
        };
        if let Err(UnknownForm(problem)) = hand_out(&remark, listeners) {
            log.skip(number, problem);
        }
    }
}

/// Gives a remark to every listener. It counts as skipped once, however many cannot read it.
fn hand_out(remark: &Remark, listeners: &mut [RemarkListener]) -> Result<(), UnknownForm> {
    let mut outcome = Ok(());
    for listener in listeners {
        if let Err(problem) = listener.reader.read_remark(remark) {
            outcome = Err(problem);
        }
    }
    outcome
}
