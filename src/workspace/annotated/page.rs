//! A source file as a pane, with a row for each line and below it a row for each mark.

use std::path::Path;
use std::sync::Arc;

use super::join::{self, JoinedFile, NamedFile};
use super::locate::{Locator, Whereabouts};
use super::{age, enclosing, lines};
use crate::symbols::{Name, Position};
use crate::view::figure::Figure;
use crate::view::format::counted;
use crate::view::listing::{ListedLine, ListedRow, Listing, Tag, sentence};
use crate::view::{
    self, Column, Details, FileName, Kind, Line, Mark, NamedPane, Pane, PaneId, Subject, Table,
    Tone, Value, View, ViewDef,
};
use crate::workspace::{Workspace, source_files};

pub const SOURCE: PaneId = PaneId::new("source", "Source");

/// The details are made with every move of the cursor, and a line of a header can have thousands of marks.
const MOST_LISTED_MARKS: usize = 50;

/// A source file with all that the panes know of its lines.
struct SourcePage {
    /// The file as it was asked for.
    file: Arc<str>,
    listing: Arc<Listing>,
    /// What to know before trusting the lines.
    warnings: Vec<String>,
}

/// A row of the page, by the index of its line and of its mark there.
#[derive(Clone, Copy)]
struct SourceRow {
    line: usize,
    mark: Option<usize>,
}

/// The pane of a source file, and what finds that file again in another load.
pub struct OpenedFile {
    pub pane: Arc<dyn Pane>,
    pub name: NamedFile,
}

/// Reads the file of a row that is at `at`, and about `function`. The marks are those of `panes`.
pub fn open(
    workspace: &Workspace,
    panes: &[NamedPane],
    at: &Position,
    function: Option<&Name>,
) -> OpenedFile {
    let mut locator = Locator::new(workspace);
    let marks = marks_of_namesakes(panes, &at.file);
    let name = NamedFile::of_row(at, function, &marks, &mut locator);
    let joined = join::join(&name, marks, &mut locator);
    OpenedFile {
        pane: view::pane(SourcePage::new(workspace, &name, joined)),
        name,
    }
}

impl NamedFile {
    /// Reads the file again, with the marks that `panes` have now.
    pub fn reopen(&self, workspace: &Workspace, panes: &[NamedPane]) -> Arc<dyn Pane> {
        let mut locator = Locator::new(workspace);
        let joined = join::join(self, marks_of_namesakes(panes, &self.file), &mut locator);
        view::pane(SourcePage::new(workspace, self, joined))
    }
}

fn marks_of_namesakes(panes: &[NamedPane], file: &str) -> Vec<Mark> {
    let name = FileName::of(file);
    let mut marks = Vec::new();
    for NamedPane { pane, .. } in panes {
        marks.extend(pane.marks(&name));
    }
    marks
}

impl SourcePage {
    fn new(workspace: &Workspace, name: &NamedFile, joined: JoinedFile) -> Self {
        let mut warnings = Vec::new();
        let text = read(workspace, &joined.whereabouts).unwrap_or_else(|why| {
            warnings.push(why);
            String::new()
        });
        let path = joined.whereabouts.path().filter(|path| path.is_absolute());
        if !text.is_empty() {
            warnings.extend(path.and_then(|path| age::warning(workspace, path, &joined.marks)));
            warnings.extend(beyond_the_end(&text, &joined.marks));
        }
        if !matches!(joined.whereabouts, Whereabouts::Several(_)) {
            for (file, &count) in &joined.in_doubt {
                let marks = counted(count, "mark");
                warnings.push(format!(
                    "Left out: {marks} in {file}, which may be another file of this name."
                ));
            }
        }
        for warning in &mut warnings {
            *warning = format!(
                "{} {}",
                Tone::Warning.mark(),
                workspace.spelling().text(warning)
            );
        }
        let path = path.map(Path::to_owned);
        let file_name = Position::new(&name.file, 0, 0).file_name().to_owned();
        let lines = lines::listed(&file_name, &text, joined.marks);
        SourcePage {
            file: name.file.clone(),
            listing: Arc::new(Listing::new(path, lines)),
            warnings,
        }
    }

    fn row(&self, row: &SourceRow) -> ListedRow<'_> {
        let line = &self.listing.lines[row.line];
        let mark = row.mark.map(|index| &line.marks[index]);
        ListedRow { line, mark }
    }

    /// The mark that says which function the row is about: its own, or else that of the definition around it.
    fn naming_mark(&self, row: &SourceRow) -> Option<&Mark> {
        let listed = self.row(row);
        let enclosing = || enclosing::definition(&self.listing.lines, row.line);
        listed.mark.or_else(enclosing).or(listed.main_mark())
    }
}

/// The text of the file, or else a sentence on why there is none.
fn read(workspace: &Workspace, whereabouts: &Whereabouts) -> Result<String, String> {
    let path = match whereabouts {
        Whereabouts::Found(path) | Whereabouts::Guessed(path) => path,
        Whereabouts::Missing(_) if source_files::is_demo(&workspace.request) => {
            return Err("The demo has only its own source files, and this is none of them.".into());
        }
        Whereabouts::Missing(_) => {
            return Err("This file was not found; --source-root says where to look.".into());
        }
        Whereabouts::Several(paths) => {
            let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            return Err(format!(
                "The row does not say which file this is; --source-root can choose among {}",
                paths.join(", ")
            ));
        }
    };
    match source_files::read(&workspace.request, &path.to_string_lossy()) {
        Ok(text) if text.is_empty() => Err("This file is empty, or is not text.".into()),
        Ok(text) => Ok(text),
        Err(fault) => Err(format!("This file cannot be read: {}", fault.note.message)),
    }
}

fn beyond_the_end(text: &str, marks: &[Mark]) -> Option<String> {
    let length = text.lines().count();
    let last = marks.iter().map(|mark| mark.position.line).max()?;
    (last as usize > length).then(|| {
        let lines = counted(length, "line");
        format!(
            "This is not the file that was compiled: it has {lines}, and a mark on line {last}."
        )
    })
}

impl Subject for SourcePage {
    const VIEWS: &'static [ViewDef<Self>] = &[ViewDef::new("source", "Lines and marks", view)];
}

fn view(page: &Arc<SourcePage>) -> View {
    let rows = (0..page.listing.lines.len()).map(|line| SourceRow { line, mark: None });
    let title = match &page.listing.path {
        Some(path) => path.to_string_lossy().into_owned(),
        None => page.file.to_string(),
    };
    Table::new(page, rows)
        .summary(title)
        .notes(Tone::Warning, page.warnings.iter().cloned())
        .when_empty("There are no lines to show.")
        .figure(Figure::Listing(page.listing.clone()))
        .column(Column::text("marks", "Marks"), |page, row| {
            tags(page.row(row))
        })
        .column(Column::only_filtered("kind"), |page, row| {
            page.row(row).mark.map(|mark| mark.kind.word)
        })
        .column(Column::count("line", "Line"), |page, row| {
            page.row(row).line.number
        })
        .column(Column::only_filtered("number"), |page, row| {
            let number = page.row(row).line.number;
            row.mark.is_none().then(|| Value::Id(number.into()))
        })
        .column(
            Column::new(Kind::Sentence, "text", "Source"),
            |page, row| {
                let ListedRow { line, mark } = page.row(row);
                mark.map_or_else(|| line.code.clone(), sentence)
            },
        )
        .children(children)
        .key(key)
        .link(|page, row| Some(page.row(row).main_mark()?.row.link()))
        .function(|page, row| page.naming_mark(row)?.function.clone())
        .position(|page, row| Some(Position::new(&page.file, page.row(row).line.number, 0)))
        .details(|page, row| details(page.row(row)))
        .finish()
}

fn children(page: &SourcePage, row: &SourceRow) -> Vec<SourceRow> {
    if row.mark.is_some() {
        return Vec::new();
    }
    let indices = 0..page.row(row).line.marks.len();
    let child = |index| SourceRow {
        mark: Some(index),
        ..*row
    };
    indices.map(child).collect()
}

fn key(page: &SourcePage, row: &SourceRow) -> String {
    let ListedRow { line, mark } = page.row(row);
    match mark {
        Some(mark) => format!("{} {} {}", mark.kind.word, mark.position.column, mark.about),
        None => line.number.to_string(),
    }
}

fn tags(row: ListedRow) -> String {
    if let Some(mark) = row.mark {
        return Tag::of_one(mark).to_string();
    }
    let tags: Vec<String> = row.line.tags().iter().map(Tag::to_string).collect();
    tags.join(", ")
}

/// A mark has the details of its row. A line has a link for each of its marks, and then its code, which may be cut above.
fn details(ListedRow { line, mark }: ListedRow) -> Details {
    if let Some(mark) = mark {
        return mark.row.details();
    }
    let mut details = Details::default();
    let listed = &line.marks[..line.marks.len().min(MOST_LISTED_MARKS)];
    let tags: Vec<String> = listed
        .iter()
        .map(|mark| Tag::of_one(mark).to_string())
        .collect();
    let width = tags.iter().map(|tag| tag.chars().count()).max();
    let width = width.unwrap_or(0);
    for (mark, tag) in listed.iter().zip(tags) {
        details.push(Line {
            function: mark.function.clone(),
            ..Line::new(sentence(mark), Tone::Plain)
                .lead(format!("{tag:>width$} "), mark.kind.tone)
                .link(mark.row.link())
        });
    }
    if line.marks.is_empty() {
        details.say(Tone::Faint, "No pane has a mark on this line.");
    } else if listed.len() < line.marks.len() {
        let rest = line.marks.len() - listed.len();
        details.say(Tone::Faint, format!("and {rest} more; l unfolds them"));
    }
    details.append(code_details(line));
    if let [only] = &line.marks[..] {
        details.append(only.row.details());
    }
    details
}

fn code_details(line: &ListedLine) -> Details {
    let mut details = Details::default();
    let code = line.code.trim_start();
    if !code.is_empty() {
        details.push(Line {
            tokens: Some(line.highlighter.clone().line(code)),
            ..Line::new(code, Tone::Strong).lead(format!("{} ", line.number), Tone::Faint)
        });
    }
    details
}
