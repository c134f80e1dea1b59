//! Opens one file, recognises its formats, reads them, and notes what became of it.

use std::path::PathBuf;

use super::artifacts::{self, Contents, SubjectPart};
use super::copies::{CopySearch, LogDigest};
use super::formats::{self, Recognised};
use super::large_remarks::{self, LargeRemarks};
use super::long_line::LongLine;
use super::source::{LoadState, PassedOver, Source, SourceFormat};
use super::subjects::SUBJECTS;
use super::unread::count_unread;
use crate::dotnet;
use crate::input::{
    self, Archive, DocumentRuns, Fault, FileLocation, Input, InputFile, InputStream, Limits, Log,
    Obstacle, Opened, Origin,
};
use crate::loading::{Format, Loader, Reader};
use crate::settings::Settings;
use crate::view::PaneId;

/// What the files of one build are read with.
#[derive(Clone, Copy)]
pub struct FileReader<'a> {
    pub limits: Limits,
    /// Files that only feed other panes are recognised but not read.
    pub only: Option<PaneId>,
    /// One for each of `SUBJECTS`.
    pub loaders: &'a [Box<dyn Loader>],
    pub settings: &'a Settings,
    pub copy_search: CopySearch,
    /// Objects and programs are recognised but not read.
    pub skips_machine_code: bool,
    /// See [`Input::debug_files`].
    pub debug_files: &'a [PathBuf],
}

/// One input, and what was kept of it for the subjects.
pub struct ReadSource {
    pub source: Source,
    pub contents: Contents,
    /// Set for a log that may be a copy of another. No loader has seen its parts yet.
    pub held_back: Option<Box<HeldBack>>,
    /// Set for an input that was read as a whole, and not as one section of several.
    pub origin: Option<Origin>,
    pub is_binary: bool,
    /// Set for an archive whose members are still to be read.
    pub archive: Option<Box<Archive>>,
}

/// What is kept of a log until all files are read.
pub struct HeldBack {
    pub digest: LogDigest,
    origin: Origin,
}

impl ReadSource {
    fn new(source: Source, contents: Contents) -> Self {
        ReadSource {
            source,
            contents,
            held_back: None,
            origin: None,
            is_binary: false,
            archive: None,
        }
    }

    pub fn not_loaded(source: Source, state: LoadState) -> Self {
        ReadSource::new(Source { state, ..source }, Contents::default())
    }

    /// Whether it is an object or a program, be it read or only recognised.
    pub fn is_machine_code(&self) -> bool {
        let is_own = |format: &Format| self.source.format_names().contains(&format.name);
        formats::all().any(|one| is_machine_code(one.format) && is_own(one.format))
    }

    /// Drops all that was read, since another input counts in its place.
    pub fn pass_over(&mut self, reason: PassedOver) {
        self.source.state = LoadState::PassedOver(reason);
        self.source.log = Log::default();
        self.contents = Contents::default();
        self.held_back = None;
    }
}

impl FileReader<'_> {
    /// Returns the file as one input, or as one for each of its `;--- NAME` sections.
    pub fn read_file(&self, file: &InputFile) -> Vec<ReadSource> {
        let mut source = Source::new(&file.origin, file.named);
        if let Some(obstacle) = &file.obstacle {
            return vec![ReadSource::not_loaded(source, state_behind(obstacle))];
        }
        let stream = match InputStream::open(&file.origin, self.limits) {
            Ok(stream) => stream,
            Err(fault) => return vec![ReadSource::not_loaded(source, LoadState::Failed(fault))],
        };
        if let Some(runs) = DocumentRuns::open(&stream, large_remarks::SHAPE)
            && let Some(read) = self.read_large_remarks(&source, &file.origin, runs)
        {
            return vec![read];
        }
        if let Some(read) = self.read_long_line(&source, &file.origin, &stream) {
            return vec![read];
        }
        if let Some(warning) = stream.warning() {
            source.log.warn(FileLocation::File, warning);
        }
        let head = Input {
            bytes: stream.head(),
            ..self.without_text(&source.path)
        };
        if dotnet::probe(&head) {
            let found = formats::recognise(&head).formats;
            return vec![self.read_jit_trace(source, &found, stream)];
        }
        let is_wanted = |head: &[u8]| self.is_wanted_binary(&source.path, head);
        let mut opened = match input::read_whole(stream, is_wanted) {
            Ok(opened) => opened,
            Err(fault) => return vec![ReadSource::not_loaded(source, LoadState::Failed(fault))],
        };
        if let Some(archive) = opened.archive.take() {
            let mut read = ReadSource::new(source, Contents::default());
            read.archive = Some(Box::new(archive));
            return vec![read];
        }
        let mut inputs = self.read_sections(&source, &opened);
        if inputs.iter().all(|read| read.source.formats.is_empty()) {
            let whole = Input {
                debug_files: self.debug_files,
                ..opened.whole()
            };
            inputs = vec![self.read_input(source, &whole, Some(&file.origin))];
        }
        for read in &mut inputs {
            read.source
                .renumber_lines(|line| opened.added_lines.line_in_file(line));
        }
        if let Some(damage) = &opened.damage
            && let Some(last) = inputs.last_mut()
        {
            last.source.log.warn(FileLocation::File, damage);
        }
        inputs
    }

    fn read_large_remarks(
        &self,
        file: &Source,
        origin: &Origin,
        runs: DocumentRuns,
    ) -> Option<ReadSource> {
        let input = self.without_text(&file.path);
        let remarks = LargeRemarks::recognise(&input, runs)?;
        let mut source = file.clone();
        note_formats(&mut source, &remarks.formats);
        let needed = self.needed(&remarks.formats);
        let mut contents = remarks.read(&file.path, &needed, self.only, &mut source.log)?;
        self.hand_over(&mut contents, &input, Some(origin));
        Some(ReadSource::new(source, contents))
    }

    fn read_long_line(
        &self,
        file: &Source,
        origin: &Origin,
        stream: &InputStream,
    ) -> Option<ReadSource> {
        let input = self.without_text(&file.path);
        let document = LongLine::recognise(&input, stream)?;
        let mut source = file.clone();
        note_formats(&mut source, &[document.found]);
        let is_needed = !self.needed(&[document.found]).is_empty();
        let mut contents = document.read(&input, is_needed, &mut source.log)?;
        self.hand_over(&mut contents, &input, Some(origin));
        Some(ReadSource::new(source, contents))
    }

    /// Reads a .NET trace once, for all the subjects in `found`.
    fn read_jit_trace(
        &self,
        mut source: Source,
        found: &[Recognised],
        stream: InputStream,
    ) -> ReadSource {
        note_formats(&mut source, found);
        let needed = self.needed(found);
        if needed.is_empty() {
            return ReadSource::not_loaded(source, LoadState::Loaded);
        }
        let trace = match dotnet::read(stream.into_reader(), &mut source.log) {
            Ok(trace) => trace,
            Err(fault) => return ReadSource::not_loaded(source, LoadState::Failed(fault)),
        };
        if trace.compilations.is_empty() {
            let reason = PassedOver::because(
                "a .NET trace that holds no compilation; `passlens flags dotnet` prints the environment that adds them",
            );
            return ReadSource::not_loaded(source, LoadState::PassedOver(reason));
        }
        let mut contents = Contents::default();
        for Recognised { subject, format } in needed {
            if let Reader::JitTrace(read) = format.reader {
                let part = read(&trace, &source.path);
                contents.parts.push(SubjectPart { subject, part });
            }
        }
        self.hand_over(&mut contents, &self.without_text(&source.path), None);
        ReadSource::new(source, contents)
    }

    fn without_text<'p>(&self, path: &'p str) -> Input<'p> {
        Input {
            path,
            text: "",
            bytes: &[],
            limits: self.limits,
            debug_files: &[],
            fragments: None,
        }
    }

    /// Those of an input's formats that must be read.
    fn needed(&self, found: &[Recognised]) -> Vec<Recognised> {
        if self.skips_machine_code && found.iter().any(|found| is_machine_code(found.format)) {
            return Vec::new();
        }
        let mut needed = found.to_vec();
        needed.retain(|found| {
            found.is_needed_for(self.only) && self.loaders[found.subject].wants_parts()
        });
        needed
    }

    /// Whether an input would be read if it had one of the formats that pass `test`.
    pub fn needs_any(&self, test: impl Fn(&Format) -> bool) -> bool {
        formats::all().any(|one| test(one.format) && !self.needed(&[one]).is_empty())
    }

    /// Reads each section, and the text above the first if that holds anything.
    fn read_sections(&self, file: &Source, opened: &Opened) -> Vec<ReadSource> {
        let mut inputs = Vec::new();
        let sections = opened.sections();
        if sections.is_empty() {
            return inputs;
        }
        let above = Input {
            text: opened.above_sections(),
            ..opened.whole()
        };
        let read = self.read_section(file, &above, 0);
        if !read.source.formats.is_empty() || read.source.log.skipped > 0 {
            inputs.push(read);
        }
        for section in sections {
            let path = format!("{}#{}", file.path, section.name);
            let input = Input {
                path: &path,
                text: section.text,
                ..opened.whole()
            };
            inputs.push(self.read_section(file, &input, section.lines_before));
        }
        inputs
    }

    /// Of an object or bitcode that no pane needs, the head is enough to recognise it.
    fn is_wanted_binary(&self, path: &str, head: &[u8]) -> bool {
        let input = Input {
            bytes: head,
            ..self.without_text(path)
        };
        let found = formats::recognise(&input).formats;
        if found.iter().any(|found| is_compiled(found.format)) {
            return !self.needed(&found).is_empty();
        }
        !found.is_empty()
    }

    fn read_section(&self, file: &Source, input: &Input, lines_before: usize) -> ReadSource {
        let source = Source {
            path: input.path.to_owned(),
            ..file.clone()
        };
        let mut read = self.read_input(source, input, None);
        read.source.renumber_lines(|line| line + lines_before);
        // A test file also has sections for other tools, so one that is not for us is no error.
        if read.source.is_passed_over() {
            read.source.named = false;
        }
        read
    }

    /// `origin` is given where the input is a whole file.
    fn read_input(&self, mut source: Source, input: &Input, origin: Option<&Origin>) -> ReadSource {
        let recognition = formats::recognise(input);
        let found = &recognition.formats;
        if found.is_empty() {
            count_unread(input, found, self.only, &mut source.log);
            let state = state_of_unrecognised(&mut source, input);
            return ReadSource::not_loaded(source, state);
        }
        note_formats(&mut source, found);
        let mut contents =
            artifacts::read(input, &self.needed(found), self.settings, &mut source.log);
        if let Some(reason) = contents.of_no_use {
            source.formats.clear();
            source.pane = None;
            let mut read = ReadSource::new(source, Contents::default());
            read.pass_over(PassedOver::OtherCode(reason));
            return read;
        }
        if !recognition.is_pure_document {
            count_unread(input, found, self.only, &mut source.log);
        }
        if contents.is_empty()
            && let Some(fault) = contents.faults.pop()
        {
            source.state = LoadState::Failed(fault);
        }
        for fault in contents.faults.drain(..) {
            source.log.warn(fault.note.location, fault.note.message);
        }
        let mut held_back = None;
        if let Some(origin) = origin
            && let Some(digest) = self.copy_search.digest(input.text, found)
        {
            let origin = origin.clone();
            held_back = Some(Box::new(HeldBack { digest, origin }));
        } else {
            self.hand_over(&mut contents, input, origin);
        }
        ReadSource {
            held_back,
            origin: origin.cloned(),
            is_binary: input.text.is_empty(),
            ..ReadSource::new(source, contents)
        }
    }

    /// Shows the loaders the parts of a log that has turned out to be no copy.
    pub fn release(&self, read: &mut ReadSource) {
        if let Some(held_back) = read.held_back.take() {
            let input = self.without_text(&read.source.path);
            self.hand_over(&mut read.contents, &input, Some(&held_back.origin));
        }
    }

    fn hand_over(&self, contents: &mut Contents, input: &Input, origin: Option<&Origin>) {
        for SubjectPart { subject, part } in std::mem::take(&mut contents.parts) {
            if let Some(part) = self.loaders[subject].receive(part, input, origin) {
                contents.parts.push(SubjectPart { subject, part });
            }
        }
    }
}

/// Whether it is what a compiler writes for a linker.
pub fn is_compiled(format: &Format) -> bool {
    matches!(format.reader, Reader::Object(_) | Reader::Bitcode)
}

fn is_machine_code(format: &Format) -> bool {
    matches!(format.reader, Reader::Object(_))
}

fn state_behind(obstacle: &Obstacle) -> LoadState {
    match obstacle {
        Obstacle::Unwanted(reason) => LoadState::PassedOver(PassedOver::because(reason)),
        Obstacle::Scaffolding(reason) => LoadState::PassedOver(PassedOver::Scaffolding(reason)),
        Obstacle::SameAs(other) => LoadState::PassedOver(PassedOver::Duplicate(other.clone())),
        Obstacle::Unreadable(error) => LoadState::Failed(Fault::file(error)),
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
    if source.log.skipped > 0 {
        return LoadState::PassedOver(PassedOver::because(
            "it looks like compiler output, but none of it could be read",
        ));
    }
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
