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
    /// An id, a position or a share, which may shift while nothing changes.
    Not,
    /// With the label, it says what the row is of.
    AsIdentity,
    /// It shows what it was when its row has changed, but is never the reason for that.
    Alongside,
    Exactly,
    /// It varies between identical builds, as times do.
    Roughly,
    /// Such as cold or inlined. When it flips, the whole of the row counts as changed.
    AsVerdict,
}

/// How soon a column gives way on a narrow screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Always,
    /// Only once names could no longer be told apart.
    IfRoom,
    Optional,
}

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
    /// The key of a flag without which the figure is only a minimum.
    pub exact_if: Option<&'static str>,
}

impl Column {
    pub fn new(kind: Kind, key: &'static str, title: &'static str) -> Self {
        let searched = matches!(kind, Kind::Symbol | Kind::Label | Kind::Sentence | Kind::Id);
        let compared = match kind {
            Kind::Count | Kind::Size => Compared::Exactly,
            Kind::Seconds | Kind::Real => Compared::Roughly,
            _ => Compared::Not,
        };
        let (shown, need) = (Shown::Everywhere, Need::Always);
        Column {
            key,
            group: None,
            title,
            kind,
            shown,
            bar: false,
            filtered: searched,
            searched,
            need,
            compared,
            exact_if: None,
        }
    }

    pub fn symbol(title: &'static str) -> Self {
        Column::new(Kind::Symbol, "symbol", title)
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

    pub fn for_people(self) -> Self {
        Column {
            shown: Shown::ToPeople,
            ..self
        }
    }

    /// Keeps an uninformative column off the screen, while programs can still rely on its key.
    pub fn hidden_if(self, hidden: bool) -> Self {
        match self.shown {
            Shown::Everywhere if hidden => Column {
                shown: Shown::ToPrograms,
                ..self
            },
            Shown::ToPeople if hidden => Column {
                shown: Shown::Nowhere,
                ..self
            },
            _ => self,
        }
    }

    pub fn bar(self) -> Self {
        Column { bar: true, ..self }
    }

    pub fn searched(self) -> Self {
        Column {
            searched: true,
            ..self.filtered()
        }
    }

    pub fn filtered(self) -> Self {
        Column {
            filtered: true,
            ..self
        }
    }

    /// A column that only gives the filter more to look at.
    pub fn only_filtered(key: &'static str) -> Self {
        Column {
            shown: Shown::Nowhere,
            ..Column::text(key, "").filtered()
        }
    }

    pub fn optional(self) -> Self {
        Column {
            need: Need::Optional,
            ..self
        }
    }

    pub fn compared(self, compared: Compared) -> Self {
        Column { compared, ..self }
    }

    pub fn exact_if(self, flag: &'static str) -> Self {
        Column {
            exact_if: Some(flag),
            ..self
        }
    }

    /// A copy for programs, nested in an object.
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

    /// As in CSV and for `--sort`.
    pub fn full_key(&self, key: &str) -> String {
        self.group
            .map_or(key.into(), |group| format!("{group}.{key}"))
    }

    pub fn is_compared(&self) -> bool {
        matches!(
            self.compared,
            Compared::Exactly | Compared::Roughly | Compared::AsVerdict
        )
    }

    pub fn is_visible(&self) -> bool {
        matches!(self.shown, Shown::Everywhere | Shown::ToPeople)
    }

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
