//! Ways to drive the explorer, and to read its state.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use tempfile::TempDir;

use crate::tui::driver::{Explorer, key_events};
use crate::tui::message::Message;
use crate::tui::navigation::OpenView;
use crate::tui::tasks::TaskKind;
use crate::view::PaneId;

impl Explorer {
    pub(super) fn demo() -> Self {
        Explorer::open(&["--demo"], 80, 24)
    }

    /// The column and the row of the first place where `text` is on the screen.
    #[track_caller]
    pub(super) fn place_of(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        for (row, line) in (0..).zip(screen.lines()) {
            if let Some(offset) = line.find(text) {
                return (line[..offset].chars().count() as u16, row);
            }
        }
        panic!("`{text}` is not on the screen:\n{screen}");
    }

    pub(super) fn click_on(&mut self, text: &str) -> &mut Self {
        let (column, row) = self.place_of(text);
        let kind = MouseEventKind::Down(MouseButton::Left);
        self.send(vec![Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        })])
    }

    pub(super) fn selected(&self) -> (PaneId, String) {
        let open = self.open_view();
        (
            open.tab.id(),
            open.outline.view().label(open.outline.selected().unwrap()),
        )
    }

    #[track_caller]
    pub(super) fn shows(&mut self, text: &str) -> &mut Self {
        assert!(
            self.screen().contains(text),
            "`{text}` is not on the screen:\n{}",
            self.screen()
        );
        self
    }

    pub(super) fn open_view(&self) -> &OpenView {
        self.app.open.as_ref().unwrap()
    }

    /// Types keys, and delivers no result of any task.
    pub(super) fn press(&mut self, keys: &str) -> &mut Self {
        self.app.receive(Message::Events(key_events(keys)));
        self
    }

    /// Waits for the result of the running task of this kind, and delivers it. Other results stay undelivered.
    #[track_caller]
    pub(super) fn finish(&mut self, kind: TaskKind) -> &mut Self {
        let result = self.result_of(kind);
        self.app.receive(result);
        self
    }

    /// Waits for the result of the running task of this kind, and returns it undelivered.
    #[track_caller]
    pub(super) fn result_of(&mut self, kind: TaskKind) -> Message {
        let wanted = self
            .app
            .tasks
            .get(kind)
            .expect("no such task is running")
            .id;
        let mut others = Vec::new();
        let result = loop {
            match self.messages.recv().unwrap() {
                Message::Done(id, done) if id == wanted => break Message::Done(id, done),
                other => others.push(other),
            }
        };
        for other in others {
            self.app.tasks.sender().send(other).unwrap();
        }
        result
    }

    /// Delivers results until no task is running.
    pub(super) fn settle(&mut self) -> &mut Self {
        self.send(Vec::new())
    }

    #[track_caller]
    pub(super) fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            !screen.contains(text),
            "`{text}` is on the screen:\n{screen}"
        );
        self
    }
}

/// A build folder with three frames and their source, which a test can change.
pub struct SmallBuild {
    folder: TempDir,
}

impl SmallBuild {
    pub fn new() -> Self {
        let build = SmallBuild {
            folder: tempfile::tempdir().unwrap(),
        };
        build.rebuild(500);
        build
    }

    /// Writes the build with a frame of this size for `parse_body`, whose source says so too.
    pub fn rebuild(&self, bytes: u32) {
        let frames = [
            "a.c:1:1:parse_head\t900\tstatic\n",
            &format!("a.c:2:1:parse_body\t{bytes}\tstatic\n"),
            "a.c:3:1:main\t8\tstatic\n",
        ];
        std::fs::write(self.path("a.su"), frames.concat()).unwrap();
        let source = format!("// head\nchar buffer[{bytes}];\n// main\n");
        std::fs::write(self.path("a.c"), source).unwrap();
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    /// An explorer on the first row of the Frames pane.
    pub fn explore(&self) -> Explorer {
        let mut explorer = Explorer::open(&[&self.path("a.su")], 140, 40);
        explorer.keys("2");
        explorer
    }
}
