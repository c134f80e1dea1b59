//! Reads every input of one build on all cores, and hands the parts to their subjects.

use std::sync::Arc;

use rayon::prelude::*;

use super::formats::{self, Part};
use super::{LoadState, NamedPane, Progress, Request, Source};
use crate::input::{self, FileLocation, Input, InputFile, Origin};
use crate::view::{PaneId, pane};
use crate::{frames, graph, inlining, memprof, timing};

pub const NOTHING_FOUND: &str = "no compiler output that passlens reads was found in it";

struct Loader<'a> {
    request: &'a Request,
    /// Timing is summed as it is read, so that memory does not grow with the number of traces.
    timing: timing::Collector,
}

/// Every build gets the present one's settings file, but only the present one answers for what that names.
pub fn load(
    request: &Request,
    found: &[InputFile],
    is_present: bool,
    progress: &Progress,
) -> (Vec<Source>, Vec<NamedPane>) {
    let loader = Loader {
        request,
        timing: timing::Collector::new(request.raw_names),
    };
    let read = |found: &InputFile| {
        progress.report(found.origin.label());
        let read = loader.read_file(found);
        progress.finish_file();
        read
    };
    let read: Vec<_> = found
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(read)
        .collect();
    progress.report("Joining what was read".into());

    let (mut sources, mut stack, mut modules, mut profiles) = (
        Vec::new(),
        frames::Inputs::default(),
        Vec::new(),
        Vec::new(),
    );
    let (mut raw_profiles, mut images, mut dots, mut hints) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut units, mut replays) = (Vec::new(), Vec::new());
    for (source, parts) in read {
        for part in parts {
            match part {
                Part::Frames(more) => stack.records.extend(more),
                Part::WasmNames(names) => stack.wasm_names.push(names),
                Part::Modules(more) => modules.extend(more),
                Part::Profile(profile) => profiles.push(*profile),
                Part::RawProfile(raw) => raw_profiles.push((sources.len(), raw)),
                Part::Image(image) => images.push(image),
                Part::Dot(dot) => dots.push(dot),
                Part::HintedSizes(more) => hints.extend(more),
                Part::Inlines(more) => units.extend(more),
                // One that merely lies in a directory is an old export, not a wish.
                Part::Replay(replay) => replays.extend(source.named.then_some(replay)),
                Part::Timing(_) => {}
            }
        }
        sources.push(source);
    }
    for (source, symbolized) in raw_profiles
        .into_par_iter()
        .map(|(source, raw)| (source, raw.symbolize(&images)))
        .collect::<Vec<_>>()
    {
        match symbolized {
            Ok(profile) => profiles.push(profile),
            Err(fault) => sources[source].status = LoadState::Failed(fault),
        }
    }
    let inputs = Arc::new(memprof::MatchInputs::new(profiles, modules.into(), &images));
    let build = loader.timing.finish();
    let (settings, settings_source) = super::settings::load(request).unzip();
    let (frames, warnings) = frames::Frames::new(
        stack,
        &inputs.modules,
        &settings.unwrap_or_default(),
        &request.frames,
    );
    if let Some(mut source) = settings_source.filter(|_| is_present) {
        warnings
            .into_iter()
            .for_each(|warning| source.log.warn(FileLocation::File, warning));
        sources.retain(|other| {
            other.is_loaded()
                || other
                    .file
                    .as_ref()
                    .and_then(|file| file.canonicalize().ok())
                    != source
                        .file
                        .as_ref()
                        .and_then(|file| file.canonicalize().ok())
        });
        sources.push(source);
    }
    let panes = vec![
        (PaneId::Frames, pane::<frames::Frames>(frames)),
        (
            PaneId::Matches,
            pane::<memprof::Matches>(memprof::Matches::new(inputs.clone(), request.matching)),
        ),
        (
            PaneId::Graph,
            pane::<graph::Graphs>(graph::Graphs::new(
                graph::Stages::new(inputs, dots, hints, request.matching),
                &request.graph,
            )),
        ),
        (
            PaneId::Inlines,
            pane::<inlining::Inlines>(inlining::Inlines::new(units, replays, &request.inlining)),
        ),
        (
            PaneId::Timing,
            pane::<timing::Timing>(timing::Timing::new(build, &request.timing)),
        ),
    ];
    (sources, panes)
}

impl Loader<'_> {
    fn read_file(&self, found: &InputFile) -> Vec<(Source, Vec<Part>)> {
        let source = Source::new(&found.origin, found.named);
        if let Some(obstacle) = &found.obstacle {
            return vec![(
                Source {
                    status: LoadState::PassedOver(obstacle.clone()),
                    ..source
                },
                Vec::new(),
            )];
        }
        let blank = Input {
            path: &source.path,
            text: "",
            bytes: &[],
            limits: self.request.limits,
        };
        let opened = match input::open(&found.origin, self.request.limits, |head| {
            formats::is_known_binary(head, &blank)
        }) {
            Ok(opened) => opened,
            Err(fault) => {
                return vec![(
                    Source {
                        status: LoadState::Failed(fault),
                        ..source
                    },
                    Vec::new(),
                )];
            }
        };
        let mut read = Vec::new();
        for section in opened.sections() {
            let path = format!("{}#{}", source.path, section.name);
            let input = Input {
                path: &path,
                text: section.text,
                ..opened.whole()
            };
            let (mut source, parts) = self.read(
                Source {
                    path: path.clone(),
                    ..source.clone()
                },
                &input,
                None,
            );
            source.shift_lines(section.lines_before);
            // A test file also has sections for other tools.
            source.named &= !matches!(source.status, LoadState::PassedOver(_));
            read.push((source, parts));
        }
        if read.iter().all(|(source, _)| source.formats.is_empty()) {
            read = vec![self.read(source.clone(), &opened.whole(), Some(&found.origin))];
        }
        if let Some(((source, _), damage)) = read.last_mut().zip(opened.damage) {
            source.log.warn(FileLocation::File, damage);
        }
        read
    }

    fn read(
        &self,
        mut source: Source,
        input: &Input,
        origin: Option<&Origin>,
    ) -> (Source, Vec<Part>) {
        let (mut parts, mut faults, mut attempts) = (Vec::new(), Vec::new(), 0);
        for format in formats::recognise(input) {
            source
                .formats
                .extend(Some(format.name).filter(|name| !source.formats.contains(name)));
            source.panes.extend(format.panes);
            if self
                .request
                .only
                .is_some_and(|pane| !format.panes.contains(&pane))
            {
                continue;
            }
            attempts += 1;
            match (format.read)(input, &mut source.log) {
                Ok(Part::Timing(reports)) => self.timing.add(reports, input, origin),
                Ok(part) => parts.push(part),
                Err(fault) => faults.push(fault),
            }
        }
        let has_failed = attempts > 0 && faults.len() == attempts;
        // Two readers of one format find the same damage.
        faults.dedup();
        if source.formats.is_empty() || has_failed {
            source.status = faults
                .pop()
                .map_or_else(|| unrecognised(&mut source, input), LoadState::Failed);
        }
        for fault in faults {
            source.log.warn(fault.note.location, fault.note.message);
        }
        (source, parts)
    }
}

fn unrecognised(source: &mut Source, input: &Input) -> LoadState {
    if let Some(advice) = formats::advice(input) {
        return LoadState::PassedOver(advice);
    }
    let path = input.path.trim_end_matches(".gz").trim_end_matches(".zst");
    let reason = match input.text.trim_start().bytes().next() {
        None if input
            .bytes
            .iter()
            .skip(1)
            .step_by(2)
            .take(16)
            .all(|&byte| byte == 0)
            && input.bytes.first() > Some(&8) =>
        {
            "binary, or UTF-16 without a byte order mark; if it is text, save it as UTF-8"
        }
        None if !input.bytes.is_empty() => "a binary file of no format that passlens reads",
        // With no content to go by, the name is all that tells a lost trace from a stamp file.
        None if path.ends_with(".json") || path.ends_with(".time-trace") => {
            source.log.warn(
                FileLocation::File,
                "empty; a compile that is interrupted leaves such a trace",
            );
            return LoadState::Loaded;
        }
        None if source.named || path.ends_with(".su") => return LoadState::Loaded,
        None => "empty",
        Some(b'{') => "JSON, but no time trace or timer report",
        Some(_) => NOTHING_FOUND,
    };
    LoadState::PassedOver(reason.into())
}
