//! The explorer in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Folder, data};

const ROWS: u16 = 24;
const COLUMNS: u16 = 80;
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

fn pty_size(rows: u16, cols: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

/// Reads on a thread of its own, so that waiting for output can time out.
fn forward_output(mut reader: Box<dyn Read + Send>) -> Receiver<Vec<u8>> {
    let (sender, output) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            if sender.send(buffer[..length].to_vec()).is_err() {
                return;
            }
        }
    });
    output
}

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

/// A pseudo-terminal that runs a shell script, and the screen that its output has drawn.
struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

impl Terminal {
    /// `$P` is passlens. Afterwards the script reports its status, and whether the terminal's modes are as before.
    fn run(script: &str) -> Self {
        let pair = native_pty_system()
            .openpty(pty_size(ROWS, COLUMNS))
            .unwrap();
        let report = r#"echo "status $? $(test $modes = $(stty -g) && echo restored)""#;
        let script = format!("modes=$(stty -g); {script}; {report}; read wait");
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", &script]);
        command.env("P", BINARY);
        command.cwd(data(""));
        pair.slave.spawn_command(command).unwrap();
        Terminal {
            output: forward_output(pair.master.try_clone_reader().unwrap()),
            keyboard: pair.master.take_writer().unwrap(),
            master: pair.master,
            parser: vt100::Parser::new(cells(ROWS), cells(COLUMNS), 0),
        }
    }

    fn resize(&mut self, rows: u16, columns: u16) {
        self.parser
            .screen_mut()
            .set_size(cells(rows), cells(columns));
        self.master.resize(pty_size(rows, columns)).unwrap();
    }

    fn keys(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) -> &mut Self {
        while !self.parser.screen().contents().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!(
                    "`{text}` did not appear on:\n{}",
                    self.parser.screen().contents()
                );
            };
            self.parser.process(&bytes);
        }
        self
    }

    #[track_caller]
    fn ends_with(&mut self, status: u32) {
        let screen = self
            .wait_for(&format!("status {status} restored"))
            .parser
            .screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    }
}

#[test]
fn start_search_resize_quit() {
    let mut terminal = Terminal::run("$P --demo");
    terminal
        .wait_for("[Dashboard]")
        .keys("\x10rank_notes\r")
        .wait_for("4,152 bytes")
        .wait_for("What is known");
    terminal.resize(40, 140);
    terminal.keys("2").wait_for("╮╭").keys("q").ends_with(0);
}

#[test]
fn the_first_frame_comes_without_an_answer_and_a_late_one_changes_the_theme() {
    let mut terminal = Terminal::run("NO_COLOR= COLORTERM=truecolor $P --demo");
    let paper = |terminal: &Terminal| terminal.parser.screen().cell(0, 79).unwrap().bgcolor();
    assert!(matches!(
        paper(terminal.wait_for("? help")),
        vt100::Color::Rgb(..)
    ));
    terminal
        .keys("\x1b]11;rgb:ffff/ffff/ffff\x1b\\2")
        .wait_for("[By size]");
    assert_eq!(paper(&terminal), vt100::Color::Default);
    terminal.keys("q").ends_with(0);
}

#[test]
fn an_escape_and_the_key_behind_it_both_count() {
    let mut terminal = Terminal::run("$P --demo");
    terminal
        .wait_for("[Dashboard]")
        .keys("2/rank")
        .wait_for("1 hit");
    terminal.keys("\x1bj").wait_for("2/40");
    terminal
        .keys("f")
        .wait_for("What is known")
        .keys("\t")
        .wait_for("│›import_notes");
    terminal
        .keys("\x1b\x1b\x1b[B")
        .wait_for("3/40")
        .keys("q")
        .ends_with(0);
}

#[test]
fn keys_work_when_input_is_piped() {
    Terminal::run("cat frames/gcc.su | $P -")
        .wait_for("[Dashboard]")
        .keys("2/größe")
        .wait_for("1 hit")
        .keys("\x03")
        .ends_with(0);
}

#[test]
fn the_screen_is_up_while_loading_and_can_be_left() {
    let folder = Folder::new();
    folder.shell("mkfifo slow");
    Terminal::run(&format!("$P {}", folder.path("slow").display()))
        .wait_for("0 of 1 file")
        .keys("q")
        .ends_with(0);
}

#[test]
fn a_rebuild_is_loaded_in_place_unless_it_is_half_written() {
    let folder = Folder::new();
    let frames = |bytes: u32| {
        format!(
            "a.c:1:1:parse_head\t900\tstatic\na.c:5:1:parse_body\t{bytes}\tstatic\na.c:9:1:main\t8\tstatic\n"
        )
    };
    folder.write("build/a.su", frames(500));
    let mut terminal = Terminal::run(&format!(
        "cd {}; $P --watch build",
        folder.path("").display()
    ));
    terminal
        .wait_for("[Dashboard]")
        .keys("2/parse\rj")
        .wait_for("500 bytes");
    folder.write("build/a.su", frames(1234));
    terminal
        .wait_for("1,234 bytes")
        .wait_for("/parse · 2 hits · 1/2");
    folder.write("build/a.su", &frames(7)[..18]);
    terminal
        .wait_for("build/a.su is missing or half written")
        .wait_for("1,234 bytes");
    folder.shell("rm -r build");
    terminal
        .wait_for("Waiting for the build")
        .keys("f")
        .wait_for("What is known");
    folder.write("build/a.su", frames(4321));
    terminal
        .wait_for("4,321")
        .wait_for("f Function")
        .keys("\x1b")
        .wait_for("/parse · 2 hits")
        .wait_for("4,321 bytes");
    terminal.keys("q").ends_with(0);
}

#[test]
fn a_watched_report_is_printed_again() {
    let folder = Folder::new();
    folder.write("a.su", "a.c:1:1:before\t8\tstatic\n");
    let mut terminal = Terminal::run(&format!(
        "$P frames --watch {}",
        folder.path("a.su").display()
    ));
    terminal.wait_for("before");
    folder
        .write("new", "a.c:1:1:after\t8\tstatic\n")
        .shell("mv new a.su");
    terminal.wait_for("after").keys("\x03");
}

#[test]
fn a_slow_subcommand_shows_its_progress_and_clears_it() {
    let folder = Folder::new();
    folder.shell("mkfifo slow");
    let mut terminal = Terminal::run(&format!("$P frames {}", folder.path("slow").display()));
    terminal.wait_for("0/1 files");
    folder.write("slow", "a.c:1:1:arrived\t8\tstatic\n");
    terminal.wait_for("arrived").ends_with(0);
    assert!(!terminal.parser.screen().contents().contains("files"));
}

#[test]
fn a_signal_restores_the_terminal() {
    let folder = Folder::new();
    let mut terminal = Terminal::run(&format!(
        "sh -c 'echo $$ > {}; exec $P --demo'",
        folder.path("pid").display()
    ));
    terminal.wait_for("[Dashboard]");
    folder.shell("kill -TERM $(cat pid)");
    terminal.ends_with(143);
}

#[test]
fn an_unrecognised_file_ends_the_explorer_with_its_name() {
    Terminal::run("$P memprof/tiny.cpp")
        .wait_for("tiny.cpp: no compiler output")
        .ends_with(2);
}

#[test]
fn the_editor_gets_the_terminal_and_gives_it_back() {
    let editor = r#"VISUAL= EDITOR='sh -c "echo editing \$0 \$1; read line"'"#;
    let mut terminal = Terminal::run(&format!("cd memprof; {editor} $P profile.yaml module.ll"));
    terminal
        .wait_for("[Dashboard]")
        .keys("3e")
        .wait_for("editing +")
        .wait_for("./tiny.cpp")
        .keys("done\r");
    terminal.wait_for("[Contexts]").keys("q").ends_with(0);
}

#[test]
fn a_closed_terminal_ends_the_program_although_its_wrapper_traps_the_signal() {
    let pair = native_pty_system()
        .openpty(pty_size(ROWS, COLUMNS))
        .unwrap();
    let mut command = CommandBuilder::new("bash");
    command.args(["-c", "trap : HUP; $P --demo; :"]);
    command.env("P", BINARY);
    let mut wrapper = pair.slave.spawn_command(command).unwrap();
    let mut reader = pair.master.try_clone_reader().unwrap();
    let mut parser = vt100::Parser::new(cells(ROWS), cells(COLUMNS), 0);
    while !parser.screen().contents().contains("[Dashboard]") {
        let mut buffer = [0; 4096];
        let length = reader.read(&mut buffer).unwrap();
        parser.process(&buffer[..length]);
    }
    drop((reader, pair));
    let (sender, ended) = mpsc::channel();
    std::thread::spawn(move || sender.send(wrapper.wait().is_ok()));
    assert_eq!(ended.recv_timeout(PATIENCE), Ok(true));
}
