//! What each key does while browsing.

use tui_input::Input;

use super::app::App;
use super::bookmark::HistoryEntry;
use super::effects::Effect;
use super::finder::Finder;
use super::history::NO_FUNCTION;
use super::keys::{Action, Motion};
use super::layout::areas::Areas;
use super::layout::details;
use super::message::Done;
use super::mode::{Mode, Question};
use super::navigation::{Folding, Navigation, OpenView};
use super::outline::Outline;
use super::palette::Palette;
use super::tasks::TaskKind;
use super::{dashboard, flame};
use crate::error::Error;
use crate::symbols::Position;
use crate::view::{CommandSource, Line, Link, Sort, format};
use crate::workspace::{numbered_panes, source_files};

impl App {
    pub fn act(&mut self, action: Action) {
        if self.act_in_flame_chart(action)
            || self.act_in_dashboard(action)
            || self.act_in_source(action)
        {
            return;
        }
        match action {
            Action::Quit => self.quit(),
            Action::Abort => self.effects.push(Effect::Quit),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Stop => self.stop_all_tasks(),
            Action::Help => self.mode = Mode::Help { scroll: 0 },
            Action::TryFlips => self.try_flips(),
            Action::EndTrial(verdict) => self.end_trial(verdict),
            Action::Reload => self.load(),
            Action::Pane(index) => self.show_numbered_pane(index),
            Action::NextPane(step) => self.show_next_pane(step),
            Action::NextView(step) => self.show_next_view(step),
            Action::Move(motion) => self.move_by(motion),
            Action::Back => self.go_back(),
            Action::Find => {
                self.mode = Mode::Find(Finder::default());
                self.find("");
            }
            Action::Palette => self.mode = Mode::Palette(Palette::new(self)),
            Action::Focus => self.switch_focus(),
            Action::Close => self.close_row(),
            Action::Open => self.open_row(),
            Action::Follow => self.follow_selection_link(),
            Action::NextHit(step) => self.select_next_hit(step),
            _ => {
                if let Some(open) = self.open.clone() {
                    self.act_in_view(&open, action);
                }
            }
        }
    }

    /// The actions that need a view on the screen.
    fn act_in_view(&mut self, open: &OpenView, action: Action) {
        let refolded = |folding| Navigation::within(open).folded(folding);
        match action {
            Action::HideLibrary => self.switch_library(open),
            Action::OpenSubtree => self.navigate(refolded(Folding::OpenSubtree)),
            Action::OpenAll => self.navigate(refolded(Folding::OpenAll)),
            Action::CloseAll => self.navigate(refolded(Folding::CloseAll)),
            Action::Filter => {
                self.mode = Mode::Filter(Input::new(open.filter.clone()));
                self.details_cursor = None;
            }
            Action::Sort => self.sort(next_sort(&open.outline)),
            Action::Reverse => self.sort(Some(reversed_sort(&open.outline))),
            Action::Function => self.open_selected_function(&open.outline),
            Action::Source => self.open_source(&open.outline),
            Action::Copy => self.copy(&open.outline),
            Action::Edit => self.edit_source(&open.outline),
            Action::TryFlags => self.ask_for_trial_flags(&open.outline),
            Action::Export => self.ask_for_export_path(open),
            Action::Command(binding) => self.run_binding(open, binding),
            _ => {}
        }
    }

    /// In a flame chart the arrows walk the tiles and Enter zooms. Returns whether the action was one of those.
    fn act_in_flame_chart(&mut self, action: Action) -> bool {
        let Some(open) = &mut self.open else {
            return false;
        };
        if !open.outline.view().is_flame() || self.details_cursor.is_some() {
            return false;
        }
        if action == Action::Follow {
            self.history.push(HistoryEntry::new(open.clone()));
            open.outline.zoom = open.outline.selected();
            return true;
        }
        flame::walk(&mut open.outline, action)
    }

    /// On the dashboard the arrows walk the cards. Returns whether the action was one of those.
    fn act_in_dashboard(&mut self, action: Action) -> bool {
        let area = Areas::of(self).list;
        match &mut self.open {
            Some(open) if self.details_cursor.is_none() => {
                dashboard::walk(&mut open.outline, action, area)
            }
            _ => false,
        }
    }

    fn quit(&mut self) {
        let unsaved = self.tabs.iter().find_map(|tab| tab.pane.unsaved_work());
        if let Some(unsaved) = unsaved {
            let text = format!("{unsaved} Quit anyway? (y/n)");
            self.ask(Question::MayQuit, text, "");
        } else {
            self.effects.push(Effect::Quit);
        }
    }

    fn show_numbered_pane(&mut self, index: usize) {
        if let Some(&pane) = numbered_panes().get(index) {
            self.show(pane, None);
        }
    }

    fn show_next_pane(&mut self, step: isize) {
        let Some(from) = self.destination() else {
            return;
        };
        let panes = numbered_panes();
        // The function page has no number, and stands after the last.
        let current = panes.iter().position(|&pane| pane == from.pane);
        let current = current.unwrap_or(panes.len());
        self.show_numbered_pane(around(current, step, panes.len()));
    }

    fn show_next_view(&mut self, step: isize) {
        let Some(from) = self.destination() else {
            return;
        };
        let Some(tab) = self.tabs.get(from.pane) else {
            return;
        };
        let views = tab.pane.views();
        let next = (1..=views.len() as isize)
            .map(|distance| around(from.view, distance * step, views.len()))
            .find(|&index| views[index].offered);
        self.show(from.pane, next);
    }

    fn switch_library(&mut self, open: &OpenView) {
        self.hides_library = !self.hides_library;
        self.say(if self.hides_library {
            "System and library code is hidden in every pane. Totals still include it."
        } else {
            "System and library code is shown."
        });
        self.navigate(Navigation::within(open));
    }

    fn switch_focus(&mut self) {
        let enters_details = self.details_cursor.is_none() && !self.details.lines.is_empty();
        self.details_cursor = enters_details.then_some(0);
    }

    /// The line of the details that has the cursor, while they have the focus.
    pub fn selected_line(&self) -> Option<&Line> {
        let cursor = self.details_cursor?;
        let rows = details::rows(self, Areas::of(self).details_text().width);
        self.details.lines.get(rows.get(cursor)?.line)
    }

    pub fn move_by(&mut self, motion: Motion) {
        let areas = Areas::of(self);
        if let Some(cursor) = self.details_cursor {
            let area = areas.details_text();
            let length = details::rows(self, area.width).len();
            self.details_cursor = Some(motion.target(cursor, length, area.height.into()));
        } else if let Some(OpenView { outline, .. }) = &mut self.open {
            let length = outline.entries.len();
            outline.cursor = motion.target(outline.cursor, length, areas.rows.height.into());
        }
    }

    /// The outline on the screen, if it has a selected row.
    fn selected_outline(&mut self) -> Option<&mut Outline> {
        let outline = &mut self.open.as_mut()?.outline;
        outline.selected().is_some().then_some(outline)
    }

    /// Leaves the details, or else closes the selected row, or else goes to its parent.
    fn close_row(&mut self) {
        if self.details_cursor.take().is_some() {
            return;
        }
        let Some(outline) = self.selected_outline() else {
            return;
        };
        if outline.is_open(outline.cursor) {
            outline.close();
        } else {
            outline.select_parent();
        }
    }

    /// Opens the selected row, or if it is open goes to its first child.
    fn open_row(&mut self) {
        if self.details_cursor.is_some() {
            return;
        }
        let Some(outline) = self.selected_outline() else {
            return;
        };
        if outline.is_open(outline.cursor) {
            outline.cursor += 1;
        } else {
            outline.open();
        }
    }

    pub fn toggle_fold(&mut self) {
        let Some(outline) = self.selected_outline() else {
            return;
        };
        if outline.is_open(outline.cursor) {
            outline.close();
        } else {
            outline.open();
        }
    }

    fn select_next_hit(&mut self, step: isize) {
        let Some(outline) = self.selected_outline() else {
            return;
        };
        if !outline.select_hit(step) {
            self.complain("No hits; press / to filter.");
        }
        self.details_cursor = None;
    }

    pub fn sort(&mut self, sort: Option<Sort>) {
        let Some(open) = &self.open else { return };
        let navigation = Navigation::within(open).sorted(sort);
        let message = match sort.map(|sort| &open.outline.view().columns[sort.column]) {
            Some(column) if column.title.is_empty() => format!("Sorted by {}.", column.key),
            Some(column) => format!("Sorted by {}.", column.title),
            None => "In the view's own order.".to_owned(),
        };
        self.say(message);
        self.navigate(navigation);
    }

    pub fn filter(&mut self, filter: &str) {
        if let Some(open) = &self.open {
            self.navigate(Navigation::within(open).filtered(filter));
        }
    }

    /// Enter: follows the link of the selected line or row. A row without one is folded, or else shows its details.
    fn follow_selection_link(&mut self) {
        if self.details_cursor.is_some() {
            self.follow_selected_line();
            return;
        }
        let Some(outline) = self.selected_outline() else {
            return;
        };
        let Some(row) = outline.selected() else {
            return;
        };
        let view = outline.view().clone();
        if let Some(link) = view.rows.link(row) {
            self.follow(link);
        } else if view.rows.has_children(row) {
            self.toggle_fold();
        } else {
            self.switch_focus();
        }
    }

    fn follow_selected_line(&mut self) {
        let Some(line) = self.selected_line().cloned() else {
            return;
        };
        if let Some(link) = line.link {
            self.follow(link);
        } else if line.function.is_some() {
            self.act(Action::Function);
        }
    }

    fn open_selected_function(&mut self, outline: &Outline) {
        let view = outline.view();
        if let Some(line) = self.selected_line()
            && let Some(name) = &line.function
        {
            let near = line.position.as_ref().map(|at| at.file.clone());
            self.open_function(name.symbol().into(), near);
        } else if let Some(function) = outline.selected_function() {
            self.open_function(function.name.symbol().into(), function.near);
        } else if let Some(row) = outline.selected()
            && let Some(Link::View(link)) = view.rows.link(row)
            && link.row.is_some()
        {
            // A finding is about whatever its row is about.
            self.open_linked_function(link);
        } else {
            self.complain(NO_FUNCTION);
        }
    }

    fn copy(&mut self, outline: &Outline) {
        let view = outline.view();
        let lines = match (self.selected_line(), outline.selected()) {
            (Some(line), _) => vec![line.text.clone()],
            (None, Some(row)) => match view.rows.details(row) {
                Some(details) if !details.to_copy.is_empty() => details.to_copy,
                _ => vec![view.label(row)],
            },
            (None, None) => return,
        };
        let lines: Vec<_> = lines.iter().map(|line| format::inert(line)).collect();
        self.say(format!("Copied {}", lines.join("  ")));
        self.effects.push(Effect::Copy(lines.join("\n")));
    }

    fn selected_position(&self, outline: &Outline) -> Option<Position> {
        let of_line = self.selected_line().and_then(|line| line.position.clone());
        of_line.or_else(|| outline.view().rows.position(outline.selected()?))
    }

    fn edit_source(&mut self, outline: &Outline) {
        let Some(Position { file, line, .. }) = self.selected_position(outline) else {
            self.complain("This row has no source position.");
            return;
        };
        let request = self.request.clone();
        self.tasks.start(TaskKind::Key, move |_| {
            match source_files::find(&request, &file) {
                Some(path) => Done::SourceFound { path, line },
                None => Done::Failed(Error::new(format!(
                    "cannot find {file}; say where it is with --source-root"
                ))),
            }
        });
    }

    /// Acts on one of the view's own keys, given by its index.
    fn run_binding(&mut self, open: &OpenView, index: usize) {
        let view = open.outline.view();
        let binding = &view.bindings[index];
        let command = match &binding.source {
            CommandSource::Fixed(command) => Some(command.clone()),
            CommandSource::Row => {
                let row = open.outline.selected();
                row.and_then(|row| view.rows.command(row, index))
            }
            CommandSource::Save => {
                self.save(open);
                return;
            }
            CommandSource::Prompt { question, parse } => {
                self.ask(Question::Argument(parse.clone()), question.clone(), "");
                return;
            }
        };
        match command {
            Some(command) => self.navigate(Navigation::within(open).after(command)),
            None => self.complain(format!(
                "That key does not apply to this row ({}).",
                binding.shortcut.help
            )),
        }
    }
}

/// The index `step` places on from `index`, in a list of `length` that goes round.
fn around(index: usize, step: isize, length: usize) -> usize {
    (index as isize + step).rem_euclid(length as isize) as usize
}

/// By the next visible column. After the last comes the view's own order.
fn next_sort(outline: &Outline) -> Option<Sort> {
    let view = outline.view();
    let current = outline.arrangement.sort.map(|sort| sort.column);
    let mut columns = view.visible_columns().map(|(index, _)| index);
    let next = columns.find(|&index| Some(index) > current)?;
    Some(Sort::by(view, next))
}

fn reversed_sort(outline: &Outline) -> Sort {
    let view = outline.view();
    let main_column = view.measure_column().unwrap_or(view.label_column());
    let sort = outline.arrangement.sort;
    let sort = sort.unwrap_or(Sort::by(view, main_column));
    Sort {
        descending: !sort.descending,
        ..sort
    }
}
