//! Opens one file, recognises its formats, reads them, and notes what became of it.

use super::artifacts::{self, Contents, SubjectPart};
use super::formats::{self, Recognised};
use super::source::{LoadState, PassedOver, Source, SourceFormat};
use super::subjects::SUBJECTS;
use crate::input::{self, FileLocation, Input, InputFile, Limits, Origin};
use crate::loading::Loader;
use crate::view::PaneId;

/// What the files of one build are read with.
pub struct FileReader<'a> {
    pub limits: Limits,
    /// Files that only feed other panes are recognised but not read.
    pub only: Option<PaneId>,
    /// One for each of `SUBJECTS`.
    pub loaders: &'a [Box<dyn Loader>],
}

/// One input, and what was kept of it for the subjects.
pub struct ReadSource {
    pub source: Source,
    pub contents: Contents,
}

impl ReadSource {
    fn not_loaded(source: Source, state: LoadState) -> Self {
        ReadSource {
            source: Source { state, ..source },
            contents: Contents::default(),
        }
    }
}

impl FileReader<'_> {
    /// Returns the file as one input, or as one for each of its `;--- NAME` sections.
    pub fn read_file(&self, file: &InputFile) -> Vec<ReadSource> {
        let source = Source::new(&file.origin, file.named);
        if let Some(obstacle) = &file.obstacle {
            let state = LoadState::PassedOver(PassedOver::because(obstacle));
            return vec![ReadSource::not_loaded(source, state)];
        }
        let is_known_binary = |head: &[u8]| self.is_known_binary(&source.path, head);
        let opened = match input::open(&file.origin, self.limits, is_known_binary) {
            Ok(opened) => opened,
            Err(fault) => return vec![ReadSource::not_loaded(source, LoadState::Failed(fault))],
        };
        let mut inputs = Vec::new();
        for section in opened.sections() {
            let path = format!("{}#{}", source.path, section.name);
            let input = Input {
                path: &path,
                text: section.text,
                ..opened.whole()
            };
            inputs.push(self.read_section(&source, &input, section.lines_before));
        }
        if inputs.iter().all(|read| read.source.formats.is_empty()) {
            inputs = vec![self.read_input(source, &opened.whole(), Some(&file.origin))];
        }
        if let Some(damage) = opened.damage
            && let Some(last) = inputs.last_mut()
        {
            last.source.log.warn(FileLocation::File, damage);
        }
        inputs
    }

    fn is_known_binary(&self, path: &str, head: &[u8]) -> bool {
        let input = Input {
            path,
            text: "",
            bytes: head,
            limits: self.limits,
        };
        !formats::recognise(&input).is_empty()
    }

    fn read_section(&self, file: &Source, input: &Input, lines_before: usize) -> ReadSource {
        let source = Source {
            path: input.path.to_owned(),
            ..file.clone()
        };
        let mut read = self.read_input(source, input, None);
        read.source.shift_lines(lines_before);
        // A test file also has sections for other tools, so one that is not for us is no error.
        if read.source.is_passed_over() {
            read.source.named = false;
        }
        read
    }

    /// `origin` is given where the input is a whole file.
    fn read_input(&self, mut source: Source, input: &Input, origin: Option<&Origin>) -> ReadSource {
        let mut found = formats::recognise(input);
        if found.is_empty() {
            let state = state_of_unrecognised(&mut source, input);
            return ReadSource::not_loaded(source, state);
        }
        note_formats(&mut source, &found);
        found.retain(|found| SUBJECTS[found.subject].is_needed_for(self.only));

        let mut contents = artifacts::read(input, &found, &mut source.log);
        if contents.is_empty()
            && let Some(fault) = contents.faults.pop()
        {
            source.state = LoadState::Failed(fault);
        }
        for fault in contents.faults.drain(..) {
            source.log.warn(fault.note.location, fault.note.message);
        }
        for SubjectPart { subject, part } in std::mem::take(&mut contents.parts) {
            if let Some(part) = self.loaders[subject].receive(part, input, origin) {
                contents.parts.push(SubjectPart { subject, part });
            }
        }
        ReadSource { source, contents }
    }
}

fn note_formats(source: &mut Source, found: &[Recognised]) {
    // The first subject that such a file is mainly for gets its link.
    let mut found = found.to_vec();
    found.sort_by_key(|found| found.format.is_supplementary);
    source.pane = found.first().map(|first| SUBJECTS[first.subject].pane);
    for Recognised { format, .. } in found {
        let format = SourceFormat {
            name: format.name,
            purpose: format.purpose,
        };
        if !source.formats.contains(&format) {
            source.formats.push(format);
        }
    }
}

fn state_of_unrecognised(source: &mut Source, input: &Input) -> LoadState {
    let is_empty = input.bytes.is_empty() && input.text.trim_start().is_empty();
    if !is_empty {
        return LoadState::PassedOver(formats::why_unrecognised(input));
    }
    // With no content to go by, the name is all that tells a lost trace from a stamp file.
    let path = input.path.trim_end_matches(".gz").trim_end_matches(".zst");
    if path.ends_with(".json") || path.ends_with(".time-trace") {
        let warning = "empty; a compile that is interrupted leaves such a trace";
        source.log.warn(FileLocation::File, warning);
        return LoadState::Loaded;
    }
    // A file without functions has an empty `.su`.
    if source.named || path.ends_with(".su") {
        return LoadState::Loaded;
    }
    LoadState::PassedOver(PassedOver::because("empty"))
}
