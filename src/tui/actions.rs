//! What each key does while browsing.

use std::sync::Arc;

use tui_input::Input;

use super::app::{App, Done, Finder, Mode, Prompt, Purpose, Step};
use super::draw::details;
use super::effects::Effect;
use super::keys::{Action, Motion};
use super::layout::Areas;
use super::trip::{Folding, Place, Tab, Trip};
use crate::view::{Argument, Line, Link, PaneId, Sort};

impl App {
    pub fn act(&mut self, action: Action) {
        let flame = self
            .place
            .as_mut()
            .filter(|place| place.outline.view().is_flame() && self.details_cursor.is_none());
        if let Some(place) = flame {
            if action == Action::Follow {
                self.history.push(place.clone().into());
                place.outline.zoom = place.outline.selected();
            }
            if action == Action::Follow || super::flame::walk(&mut place.outline, action) {
                return;
            }
        }
        match action {
            Action::Quit if self.tabs.values().any(|tab| tab.pane.has_unsaved_work()) => {
                let question =
                    "The flips have not been exported (x does that). Quit anyway? (y/n)".into();
                self.mode = Mode::Prompt(Prompt {
                    question,
                    input: Input::default(),
                    purpose: Purpose::Quit,
                });
            }
            Action::Quit | Action::Abort => self.effects.push(Effect::Quit),
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Help => self.mode = Mode::Help(0),
            Action::Reload => self.load(),
            Action::Pane(number) => self.show(PaneId::NUMBERED[number], None),
            Action::Move(motion) => self.move_by(motion),
            Action::Back => self.go_back(),
            Action::Find => {
                self.mode = Mode::Find(Finder::default());
                self.find("");
            }
            Action::Focus => {
                self.details_cursor = self
                    .details_cursor
                    .xor((!self.details.lines.is_empty()).then_some(0))
            }
            Action::Close | Action::Open | Action::NextHit(_) => self.step(action),
            _ => self
                .place
                .clone()
                .into_iter()
                .for_each(|place| self.act_in(place, action)),
        }
    }

    fn act_in(&mut self, place: Place, action: Action) {
        let (view, row) = (place.outline.view().clone(), place.outline.selected());
        let line = self.selected_line().cloned();
        let refold = |folding| Trip {
            folding,
            ..Trip::from(&place)
        };
        match action {
            Action::NextPane(step) => {
                let number =
                    (place.tab.id as isize + step).rem_euclid(PaneId::NUMBERED.len() as isize);
                self.show(PaneId::NUMBERED[number as usize], None);
            }
            Action::NextView(step) => {
                let views = place.tab.pane.views();
                let ahead = |distance: isize| {
                    (place.view as isize + distance * step).rem_euclid(views.len() as isize)
                        as usize
                };
                self.show(
                    place.tab.id,
                    (1..=views.len() as isize)
                        .map(ahead)
                        .find(|&index| views[index].offered),
                );
            }
            Action::OpenSubtree => self.travel(refold(Folding::OpenSubtree)),
            Action::OpenAll => self.travel(refold(Folding::OpenAll)),
            Action::CloseAll => self.travel(refold(Folding::CloseAll)),
            Action::Filter => {
                (self.mode, self.details_cursor) = (Mode::Filter(Input::new(place.filter)), None)
            }
            Action::Sort => {
                let current = place.outline.arrangement.sort.map(|sort| sort.column);
                let mut columns = view.visible_columns().map(|(index, _)| index);
                self.sort(
                    columns
                        .find(|&index| Some(index) > current)
                        .map(|column| Sort::by(&view, column)),
                );
            }
            Action::Reverse => {
                let natural = Sort::by(&view, view.measure_column().unwrap_or(view.label_column()));
                let sort = place.outline.arrangement.sort.unwrap_or(natural);
                self.sort(Some(Sort {
                    descending: !sort.descending,
                    ..sort
                }));
            }
            Action::Follow => match line
                .map_or_else(|| row.and_then(|row| view.rows.link(row)), |line| line.link)
            {
                Some(link) => self.follow(link),
                None if self
                    .selected_line()
                    .is_some_and(|line| line.function.is_some()) =>
                {
                    self.act(Action::Function)
                }
                None if self.details_cursor.is_some() => {}
                None if row.is_some_and(|row| view.rows.has_children(row)) => {
                    drop(place);
                    self.toggle_fold();
                }
                None => self.act(Action::Focus),
            },
            Action::Function => {
                let of_line = line.and_then(|line| Some((line.function?, line.position)));
                match of_line.or_else(|| Some((view.function(row?)?, view.rows.position(row?)))) {
                    Some((name, at)) => {
                        self.open_function(name.symbol().into(), at.map(|at| at.file))
                    }
                    None => self.complain("This row is not about one function."),
                }
            }
            Action::Copy => {
                if let Some(text) = line
                    .map(|line| line.text)
                    .or_else(|| Some(view.label(row?)))
                {
                    let text = crate::view::format::inert(&text).into_owned();
                    self.say(format!("Copied {text}"));
                    self.effects.push(Effect::Copy(text));
                }
            }
            Action::Edit => {
                match (
                    line.and_then(|line| line.position)
                        .or_else(|| view.rows.position(row?)),
                    &self.workspace,
                ) {
                    (Some(position), Some(workspace)) => {
                        match workspace.find_source(&position.file) {
                            Some(path) => self.effects.push(Effect::Edit(path, position.line)),
                            None => self.complain(format!(
                                "Cannot find {}; say where it is with --source-root.",
                                position.file
                            )),
                        }
                    }
                    _ => self.complain("This row has no source position."),
                }
            }
            Action::Export => {
                let formats = [place.tab.pane.exports(), vec!["csv", "json", "md", "txt"]].concat();
                let name = format!(
                    "passlens-{}.{}",
                    place.tab.pane.views()[place.view].name,
                    formats[0]
                );
                let question = format!("Export to (.{}):", formats.join(" ."));
                self.mode = Mode::Prompt(Prompt {
                    question,
                    input: Input::new(name),
                    purpose: Purpose::Export,
                });
            }
            Action::Command(index) => {
                let command = view.commands[index];
                let argument = row.and_then(|row| view.rows.argument(row, index));
                match (command.argument, argument) {
                    (Argument::Typed(question), _) => {
                        let purpose = Purpose::Command(command);
                        self.mode = Mode::Prompt(Prompt {
                            question: question.into(),
                            input: Input::default(),
                            purpose,
                        });
                    }
                    (Argument::Row, None) => self.complain(format!(
                        "That key does not apply to this row ({}).",
                        command.help
                    )),
                    (_, argument) => self.travel(Trip {
                        command: Some((command.id, argument.unwrap_or_default())),
                        ..Trip::from(&place)
                    }),
                }
            }
            _ => {}
        }
    }

    fn selected_line(&self) -> Option<&Line> {
        let rows = details::wrap(self, Areas::of(self).details_text().width);
        self.details.lines.get(rows.get(self.details_cursor?)?.line)
    }

    pub fn move_by(&mut self, motion: Motion) {
        let areas = Areas::of(self);
        if let Some(cursor) = self.details_cursor {
            let text = areas.details_text();
            self.details_cursor = Some(motion.from(
                cursor,
                details::wrap(self, text.width).len(),
                text.height.into(),
            ));
        } else if let Some(Place { outline, .. }) = &mut self.place {
            outline.cursor = motion.from(
                outline.cursor,
                outline.entries.len(),
                areas.rows.height.into(),
            );
        }
    }

    fn step(&mut self, action: Action) {
        let Some(Place { outline, .. }) = self
            .place
            .as_mut()
            .filter(|place| place.outline.selected().is_some())
        else {
            return;
        };
        match action {
            Action::Close if self.details_cursor.is_some() => {}
            Action::Open if self.details_cursor.is_some() => return,
            Action::Close if outline.is_open(outline.cursor) => outline.close(),
            Action::Close => outline.select_parent(),
            Action::Open if outline.is_open(outline.cursor) => outline.cursor += 1,
            Action::Open => drop(outline.open()),
            Action::NextHit(step) if !outline.select_hit(step) => {
                self.complain("No hits; press / to filter.")
            }
            _ => {}
        }
        self.details_cursor = None;
    }

    pub fn toggle_fold(&mut self) {
        let is_open = self
            .place
            .as_ref()
            .is_some_and(|place| place.outline.is_open(place.outline.cursor));
        self.step(if is_open { Action::Close } else { Action::Open });
    }

    pub fn sort(&mut self, sort: Option<Sort>) {
        let Some(place) = &self.place else { return };
        let trip = Trip {
            sort,
            ..Trip::from(place)
        };
        let title = sort
            .map(|sort| &place.outline.view().columns[sort.column])
            .map(|column| {
                if column.title.is_empty() {
                    column.key
                } else {
                    column.title
                }
            });
        self.say(title.map_or("In the view's own order.".into(), |title| {
            format!("Sorted by {title}.")
        }));
        self.travel(trip);
    }

    pub fn filter(&mut self, filter: &str) {
        if let Some(place) = &self.place {
            self.travel(Trip {
                filter: filter.into(),
                folding: Folding::Reset,
                ..Trip::from(place)
            });
        }
    }

    /// Goes to a view as it was left; without one, to the pane's latest.
    pub fn show(&mut self, id: PaneId, view: Option<usize>) {
        let Some(tab) = self.tabs.get(&id).cloned() else {
            return;
        };
        let mut places = self.visited.iter().chain(&self.place);
        match places
            .rfind(|place| place.tab.id == id && view.is_none_or(|view| view == place.view))
            .cloned()
        {
            Some(place) if Arc::ptr_eq(&place.tab.pane, &tab.pane) => self.arrive(place),
            Some(place) => self.travel(Trip {
                tab,
                ..Trip::from(&place)
            }),
            None => self.travel(Trip::to(tab.clone(), view.unwrap_or(tab.pane.first_view()))),
        }
    }

    fn open_function(&mut self, name: String, near: Option<Arc<str>>) {
        let Some(workspace) = self.workspace.clone() else {
            return;
        };
        let tabs: Vec<Tab> = self.tabs.values().cloned().collect();
        self.start(move |cancel| {
            let tab = Tab::of_function(&workspace, &tabs, &name, near.as_deref());
            tab.and_then(|tab| {
                Trip {
                    is_move: true,
                    ..Trip::to(tab, 0)
                }
                .run(cancel)
            })
            .map_or_else(Done::Failed, Done::Arrived)
        });
    }

    pub fn follow(&mut self, link: Link) {
        if link.pane == PaneId::Function {
            return self.open_function(link.row.unwrap_or_default(), None);
        }
        let Some(tab) = self.tabs.get(&link.pane).cloned() else {
            return;
        };
        let view = tab.pane.view_index(link.view).unwrap_or(0);
        self.travel(Trip {
            command: link.command,
            row: link.row,
            is_move: true,
            ..Trip::to(tab, view)
        });
    }

    fn go_back(&mut self) {
        if self.details_cursor.take().is_some() {
            return;
        }
        if self
            .place
            .as_ref()
            .is_some_and(|place| !place.filter.is_empty() && place.outline.zoom.is_none())
        {
            return self.filter("");
        }
        match self.history.pop() {
            Some(Step {
                place,
                settings,
                is_outdated: true,
            }) => self.revisit(Trip {
                replay: settings,
                ..Trip::from(&place)
            }),
            Some(Step {
                place, settings, ..
            }) if settings.is_empty() => self.arrive(place),
            Some(Step {
                place, settings, ..
            }) => self.travel(Trip {
                replay: settings,
                ..Trip::from(&place)
            }),
            None => self.say("Nothing to go back to; q quits."),
        }
    }
}
