//! What cargo calls in place of rustc while it is recorded. It adds the flags that fill the panes, and keeps each
//! crate's dumps in a folder of the crate's own.
//!
//! rustc has no stable option for its timers, or for remarks that name their function. `RUSTC_BOOTSTRAP` unlocks those
//! for the one crate, and `-Zallow-features=` keeps the language as the stable compiler has it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::flags::RUSTC_FLAGS;
use super::inputs::{Digest, Inputs};
use super::process::shell_status;
use super::stand_in::NOT_FOUND;
use crate::recording::{BuildCommand, Unit};

/// The name by which cargo calls passlens.
pub const WRAPPER: &str = "passlens-rustc";
/// The variable that names the folder for the crates.
pub const CRATES_VARIABLE: &str = "PASSLENS_CRATES";
/// The file in that folder that holds the `ExtraFlags` of some crates, by their ids.
pub const EXTRA_FLAGS_FILE: &str = "extra-flags";

/// The kinds of crate whose output is linked, and so holds code that passlens can read.
const LINKED_TYPES: [&str; 3] = ["bin", "cdylib", "dylib"];

/// What a trial adds to a crate's command.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ExtraFlags {
    pub flags: Vec<String>,
    /// The text of the replay file, if one of the flags names it.
    pub flips: String,
}

/// What is known of one run of rustc. It lies beside the crate's folder.
#[derive(Serialize, Deserialize)]
pub struct CrateNote {
    /// Its `output` is the crate's id, which is also the name of its folder.
    pub unit: Unit,
    /// It is a build script or a procedural macro, and so no part of the program.
    pub runs_in_build: bool,
    pub is_library: bool,
    pub is_linked: bool,
    pub outputs: Vec<PathBuf>,
    /// The outputs of the crates that it uses.
    pub externs: Vec<PathBuf>,
    pub extra: ExtraFlags,
}

/// The fields that matter here of the lines that rustc prints for cargo.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RustcMessage {
    artifact: Option<PathBuf>,
    emit: String,
    level: String,
    message: String,
}

/// rustc's arguments, with the program first.
struct Arguments(Vec<String>);

/// Runs the rustc that comes first in `arguments`.
pub fn wrap(arguments: &[OsString]) -> ExitCode {
    match run(arguments) {
        Ok(status) => shell_status(status).into(),
        Err(error) => {
            // `eprintln!` would panic on a closed pipe.
            let _ = writeln!(
                io::stderr(),
                "passlens: error: cannot record rustc: {error}"
            );
            NOT_FOUND.into()
        }
    }
}

fn run(arguments: &[OsString]) -> io::Result<ExitStatus> {
    let (rustc, rest) = arguments.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(rustc);
    command.args(rest);
    let words = arguments
        .iter()
        .map(|word| word.to_string_lossy().into_owned());
    let arguments = Arguments(words.collect());
    // cargo and build scripts also call rustc to learn what it can do, and must get its plain answer.
    let name = std::env::var("CARGO_CRATE_NAME").ok();
    let name = name.filter(|name| arguments.values("--crate-name").any(|value| value == name));
    let (Some(name), Some(crates)) = (name, std::env::var_os(CRATES_VARIABLE)) else {
        return Err(command.exec());
    };

    let id = arguments.crate_id(&name);
    let folder = Path::new(&crates).join(&id);
    let note_file = folder.with_extension("json");
    // Recordings have hard links to the old files, so those must not be written to.
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    fs::write(&note_file, "")?;
    let mut extras: BTreeMap<String, ExtraFlags> =
        serde_json::from_slice(&fs::read(folder.with_file_name(EXTRA_FLAGS_FILE))?)?;
    let mut note = arguments.note(&name, &id, extras.remove(&id).unwrap_or_default())?;
    if !note.runs_in_build {
        add_flags(&mut command, &arguments, &name, &folder)?;
        command.args(&note.extra.flags);
    }
    let status = compile(&mut command, &arguments, &mut note, &folder)?;
    fs::write(note_file, serde_json::to_vec(&note)?)?;
    Ok(status)
}

fn add_flags(
    command: &mut Command,
    arguments: &Arguments,
    name: &str,
    folder: &Path,
) -> io::Result<()> {
    let has_debug_info = arguments
        .codegen("debuginfo")
        .is_some_and(|level| ["2", "full"].contains(&level));
    for flag in RUSTC_FLAGS {
        if !(has_debug_info && flag.starts_with("-Cdebuginfo")) {
            command.arg(flag);
        }
    }
    let mut remark_folder = OsString::from("-Zremark-dir=");
    remark_folder.push(folder);
    command
        .arg(remark_folder)
        .args(["-Cstrip=none", "-Ztime-passes"]);
    if arguments.codegen("split-debuginfo").is_some() {
        command.arg("-Csplit-debuginfo=off");
    }

    let bootstrap = std::env::var("RUSTC_BOOTSTRAP").ok();
    if bootstrap.as_deref() != Some("1") {
        command.env("RUSTC_BOOTSTRAP", name);
    }
    let version = Command::new(command.get_program())
        .arg("-V")
        .output()?
        .stdout;
    let version = String::from_utf8_lossy(&version);
    if bootstrap.is_none() && !version.contains("-nightly") && !version.contains("-dev") {
        command.arg("-Zallow-features=");
    }
    Ok(())
}

/// Runs rustc, and keeps its messages, the list of its inputs and its program.
fn compile(
    command: &mut Command,
    arguments: &Arguments,
    note: &mut CrateNote,
    folder: &Path,
) -> io::Result<ExitStatus> {
    let unit = &mut note.unit;
    let mut log = File::create(folder.join(unit.log_name()))?;
    let started = SystemTime::now();
    let mut rustc = command.stderr(Stdio::piped()).spawn()?;
    let messages = rustc.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut programs = Vec::new();
    // cargo starts on the next crate as soon as it hears of this one's metadata, so each line is passed on at once.
    for line in BufReader::new(messages).split(b'\n') {
        let mut line = line?;
        line.push(b'\n');
        let message: RustcMessage = serde_json::from_slice(&line).unwrap_or_default();
        match message.artifact {
            Some(file) if message.emit == "dep-info" => {
                fs::copy(file, folder.join(unit.depfile_name()))?;
            }
            Some(file) => {
                let is_rlib = file
                    .extension()
                    .is_some_and(|extension| extension == "rlib");
                if message.emit == "link" && arguments.is_linked() && !is_rlib {
                    programs.push(file.clone());
                }
                note.outputs.push(file);
            }
            None => log.write_all(&line)?,
        }
        if message.level == "error" {
            unit.error
                .get_or_insert(format!("error: {}", message.message));
        }
        if !line.starts_with(b"time:") {
            io::stderr().write_all(&line)?;
        }
    }
    let status = rustc.wait()?;
    unit.milliseconds = started.elapsed().unwrap_or_default().as_millis() as u64;
    unit.inputs_digest = Inputs::of(unit, folder).digest_since(started);
    if !status.success() {
        unit.error
            .get_or_insert(format!("rustc ended with {status}"));
    }
    if note.runs_in_build {
        return Ok(status);
    }
    for program in &programs {
        let mut copy = folder.join(&unit.name);
        copy.set_extension(program.extension().unwrap_or_default());
        // Some linkers write over their last output, which a hard link would share.
        fs::copy(program, copy)?;
    }
    Ok(status)
}

impl Arguments {
    /// The values of an option that cargo gives as two arguments.
    fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.0.windows(2).filter(move |pair| pair[0] == option);
        pairs.map(|pair| pair[1].as_str())
    }

    /// The value of `-C NAME=VALUE`.
    fn codegen(&self, name: &str) -> Option<&str> {
        let words = self.0.iter().map(|word| word.trim_start_matches("-C"));
        words
            .rev()
            .find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }

    fn is_linked(&self) -> bool {
        let mut types = self.values("--crate-type");
        self.0.iter().any(|word| word == "--test") || types.any(|kind| LINKED_TYPES.contains(&kind))
    }

    /// Two runs have one id if they write the same files.
    fn crate_id(&self, name: &str) -> String {
        let mut digest = Digest::default();
        digest.add(self.codegen("extra-filename").unwrap_or_default());
        for value in self.values("--out-dir").chain(self.values("--crate-type")) {
            digest.add(value);
        }
        format!("{name}-{}", digest.finish())
    }

    fn note(&self, name: &str, id: &str, extra: ExtraFlags) -> io::Result<CrateNote> {
        let source = self.0.iter().find(|word| word.ends_with(".rs"));
        let command = BuildCommand {
            directory: std::env::current_dir()?,
            arguments: self.0.clone(),
            environment: BTreeMap::new(),
        };
        let mut unit = Unit::new(
            command,
            source.cloned().unwrap_or_default(),
            Some(id.to_owned()),
        );
        unit.name = name.to_owned();
        let is_macro = self.values("--crate-type").any(|kind| kind == "proc-macro");
        let externs = self
            .values("--extern")
            .filter_map(|value| value.split_once('='));
        Ok(CrateNote {
            unit,
            runs_in_build: is_macro || name.starts_with("build_script_"),
            is_library: self.values("--crate-type").any(|kind| kind != "bin"),
            is_linked: self.is_linked(),
            outputs: Vec::new(),
            externs: externs.map(|(_, file)| file.into()).collect(),
            extra,
        })
    }
}
