//! What a column says of itself. The layers above act on these declarations, never on a column's key or title.

/// The key under which programs get a function's symbol, beside its readable `name`.
pub const SYMBOL_KEY: &str = "symbol";

/// How a column's values read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A function: the column that carries the tree. Data formats get it as both `symbol` and `name`.
    Symbol,
    /// The column that carries the tree, when its rows are not all functions.
    Label,
    /// The column that carries the tree, when it holds prose.
    Sentence,
    Text,
    /// Line art, which is useless when cut.
    Drawing,
    Id,
    Count,
    /// Bytes, rounded to KiB and so on for people.
    Size,
    Seconds,
    Percent,
    Real,
}

/// Who gets to see a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    Everywhere,
    /// On screen and in text tables.
    ToPeople,
    /// In JSON and CSV.
    ToPrograms,
    Nowhere,
}

/// What a column means when two builds are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compared {
    /// A position or a share, which may shift while nothing changes.
    Not,
    /// An id that each build gives afresh, so that not even the details mention its change.
    Renumbered,
    /// With the label, it says what the row is of.
    AsIdentity,
    /// It shows what it was when its row has changed, but is never the reason for that.
    Alongside,
    Exactly,
    /// It varies between identical builds, as times do.
    Roughly,
    /// Such as cold or inlined. When it flips, the whole of the row counts as changed.
    AsVerdict,
    /// The comparison added it: it holds the change of the figure that rows are ranked by.
    Difference,
}

/// How soon a column gives way on a narrow screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Always,
    /// Only once names could no longer be told apart.
    IfRoom,
    Optional,
}

/// How a cell reads on the function page, where a row is one line and its column headings are out of sight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InSentence {
    /// Text stands alone, and a number follows its title. The row's main figure needs no title if it has a unit.
    Usual,
    Omitted,
    /// It always follows its title, as in `into main`.
    Titled,
    /// It follows its title in a row of the page's own function, and stands alone in the rows below that.
    TitledInTopRow,
    /// It says that the figure beside it is only a minimum.
    MinimumMark,
    /// A sign such as `✓`, which goes in front of the next cell.
    Sign,
}

/// One column of a view.
#[derive(Clone, Debug)]
pub struct Column {
    /// The JSON key and CSV heading. Part of the command-line contract.
    pub key: &'static str,
    /// The JSON object that it is nested in. In CSV its heading is `group.key`.
    pub group: Option<&'static str>,
    pub title: &'static str,
    pub kind: Kind,
    pub shown: Shown,
    /// Drawn with a bar. The first such column is the view's measure.
    pub bar: bool,
    /// The filter looks here.
    pub filtered: bool,
    /// The finder does too.
    pub searched: bool,
    pub need: Need,
    pub compared: Compared,
    pub in_sentence: InSentence,
    /// The key of a flag without which the figure is only a minimum.
    pub exact_if: Option<&'static str>,
    /// It was added to a view that was released without it. See [`Column::appended`].
    pub is_appended: bool,
}

impl Column {
    pub fn new(kind: Kind, key: &'static str, title: &'static str) -> Self {
        let searched = matches!(kind, Kind::Symbol | Kind::Label | Kind::Sentence | Kind::Id);
        let compared = match kind {
            Kind::Count | Kind::Size => Compared::Exactly,
            Kind::Seconds | Kind::Real => Compared::Roughly,
            _ => Compared::Not,
        };
        let in_sentence = match kind {
            Kind::Id | Kind::Percent | Kind::Drawing => InSentence::Omitted,
            _ => InSentence::Usual,
        };
        Column {
            key,
            group: None,
            title,
            kind,
            shown: Shown::Everywhere,
            bar: false,
            filtered: searched,
            searched,
            need: Need::Always,
            compared,
            in_sentence,
            exact_if: None,
            is_appended: false,
        }
    }

    pub fn symbol(title: &'static str) -> Self {
        Column::new(Kind::Symbol, SYMBOL_KEY, title)
    }

    pub fn label(key: &'static str, title: &'static str) -> Self {
        Column::new(Kind::Label, key, title)
    }

    pub fn text(key: &'static str, title: &'static str) -> Self {
        Column::new(Kind::Text, key, title)
    }

    pub fn count(key: &'static str, title: &'static str) -> Self {
        Column::new(Kind::Count, key, title)
    }

    pub fn size(key: &'static str, title: &'static str) -> Self {
        Column::new(Kind::Size, key, title)
    }

    pub fn percent(key: &'static str, title: &'static str) -> Self {
        Column::new(Kind::Percent, key, title)
    }

    /// A column for JSON and CSV alone.
    pub fn data(key: &'static str) -> Self {
        Column::text(key, key).hidden_if(true)
    }

    /// A column of signs such as `✓` and `✗`, for people.
    pub fn sign() -> Self {
        Column::text("mark", "")
            .for_people()
            .in_sentence(InSentence::Sign)
    }

    /// A column for people that says "at least" or "or more" beside a figure that is only a minimum.
    pub fn minimum_mark() -> Self {
        Column::text("bound", "")
            .for_people()
            .in_sentence(InSentence::MinimumMark)
    }

    /// A column of ids that each build gives afresh.
    pub fn renumbered_id() -> Self {
        Column::text("id", "Id")
            .compared(Compared::Renumbered)
            .in_sentence(InSentence::Omitted)
    }

    /// A column that only gives the filter more to look at.
    pub fn only_filtered(key: &'static str) -> Self {
        Column {
            shown: Shown::Nowhere,
            ..Column::text(key, "").filtered()
        }
    }

    /// Keeps it out of JSON and CSV.
    pub fn for_people(mut self) -> Self {
        self.shown = Shown::ToPeople;
        self
    }

    /// Keeps an uninformative column off the screen, while programs can still rely on its key.
    pub fn hidden_if(mut self, hidden: bool) -> Self {
        if hidden {
            self.shown = match self.shown {
                Shown::Everywhere | Shown::ToPrograms => Shown::ToPrograms,
                Shown::ToPeople | Shown::Nowhere => Shown::Nowhere,
            };
        }
        self
    }

    pub fn bar(mut self) -> Self {
        self.bar = true;
        self
    }

    /// Lets the finder and the filter look here.
    pub fn searched(mut self) -> Self {
        self.searched = true;
        self.filtered()
    }

    /// Lets the filter look here.
    pub fn filtered(mut self) -> Self {
        self.filtered = true;
        self
    }

    /// Makes it the first to give way on a narrow screen.
    pub fn optional(mut self) -> Self {
        self.need = Need::Optional;
        self
    }

    pub fn compared(mut self, compared: Compared) -> Self {
        self.compared = compared;
        self
    }

    pub fn in_sentence(mut self, in_sentence: InSentence) -> Self {
        self.in_sentence = in_sentence;
        self
    }

    /// Says that the figure is only a minimum in rows where the column with the key `flag` is false.
    pub fn exact_if(mut self, flag: &'static str) -> Self {
        self.exact_if = Some(flag);
        self
    }

    /// Puts it after all other columns of a CSV file, also after `level` and the baseline's. Scripts count columns, so
    /// one that is added to a released view needs this.
    pub fn appended(mut self) -> Self {
        self.is_appended = true;
        self
    }

    /// A copy for programs, nested in a JSON object.
    pub fn within(self, group: &'static str) -> Self {
        Column {
            group: Some(group),
            shown: Shown::ToPrograms,
            bar: false,
            filtered: false,
            searched: false,
            ..self
        }
    }

    /// `key` behind the column's group, as in CSV and for `--sort`.
    pub fn full_key(&self, key: &str) -> String {
        match self.group {
            Some(group) => format!("{group}.{key}"),
            None => key.to_owned(),
        }
    }

    /// Whether a difference in it makes its row a changed one.
    pub fn is_compared(&self) -> bool {
        matches!(
            self.compared,
            Compared::Exactly | Compared::Roughly | Compared::AsVerdict
        )
    }

    /// Whether people see it.
    pub fn is_visible(&self) -> bool {
        matches!(self.shown, Shown::Everywhere | Shown::ToPeople)
    }

    /// Whether programs get it.
    pub fn is_data(&self) -> bool {
        matches!(self.shown, Shown::Everywhere | Shown::ToPrograms)
    }

    /// Whether it can carry the tree.
    pub fn is_label(&self) -> bool {
        matches!(self.kind, Kind::Symbol | Kind::Label | Kind::Sentence)
    }

    pub fn is_numeric(&self) -> bool {
        matches!(
            self.kind,
            Kind::Count | Kind::Size | Kind::Seconds | Kind::Percent | Kind::Real
        )
    }
}
