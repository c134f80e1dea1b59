//! How a view's rows take part in the function page and in the index of functions.

/// What a row's position says of which function it is about, where several have one name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowPosition {
    /// The row sums up all functions of that name.
    Unrelated,
    /// It is most likely in the function's file.
    InItsFile,
    /// It is where the function starts. One function's rows may still differ in their files.
    Start,
    /// It is the definition. Two such rows in different files are of different functions.
    Definition,
}

/// A column of the index: the figure of a function's rows under the key `from`.
#[derive(Clone, Copy, Debug)]
pub struct IndexColumn {
    pub key: &'static str,
    pub title: &'static str,
    /// The key of the view's column that holds the figure. `None` counts the rows.
    pub from: Option<&'static str>,
    /// Whether the rows' figures are added up. If not, the largest is taken, as of a function and its clones.
    pub is_added: bool,
    /// A subject's second figure, which gives way on a narrow screen.
    pub is_optional: bool,
    /// The key of a column within whose values alone figures are added up. The largest of those sums is taken.
    pub added_within: Option<&'static str>,
    /// See [`Column::appended`](super::Column::appended).
    pub is_appended: bool,
}

impl IndexColumn {
    pub const fn largest(key: &'static str, title: &'static str, from: &'static str) -> Self {
        IndexColumn {
            key,
            title,
            from: Some(from),
            is_added: false,
            is_optional: false,
            added_within: None,
            is_appended: false,
        }
    }

    pub const fn sum(key: &'static str, title: &'static str, from: Option<&'static str>) -> Self {
        IndexColumn {
            key,
            title,
            from,
            is_added: true,
            is_optional: false,
            added_within: None,
            is_appended: false,
        }
    }

    pub const fn added_within(self, key: &'static str) -> Self {
        IndexColumn {
            added_within: Some(key),
            ..self
        }
    }

    pub const fn appended(self) -> Self {
        IndexColumn {
            is_appended: true,
            ..self
        }
    }

    pub const fn optional(self) -> Self {
        IndexColumn {
            is_optional: true,
            ..self
        }
    }
}

/// The section of the function page that lists a view's rows about that function.
#[derive(Clone, Copy, Debug)]
pub struct PageSection {
    /// The key of `function`'s JSON that its rows go under.
    pub key: &'static str,
    pub title: &'static str,
    pub row_position: RowPosition,
    /// Its rows' children are part of what the page shows, as the steps of a path are.
    pub is_open: bool,
    /// What the view adds to the index of functions.
    pub index_columns: &'static [IndexColumn],
}

impl PageSection {
    pub const fn new(key: &'static str, title: &'static str, row_position: RowPosition) -> Self {
        PageSection {
            key,
            title,
            row_position,
            is_open: false,
            index_columns: &[],
        }
    }

    pub const fn open(self) -> Self {
        PageSection {
            is_open: true,
            ..self
        }
    }

    pub const fn index_columns(self, index_columns: &'static [IndexColumn]) -> Self {
        PageSection {
            index_columns,
            ..self
        }
    }
}
