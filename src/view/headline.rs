//! The one figure that a pane is known by on the dashboard, and the chart that goes with it.

use super::figure::Work;
use super::{Kind, Tone, Value, View, format};

/// A pane's main figure. A subject that declares none gets the number of rows in its first view.
#[derive(Clone)]
pub struct Headline {
    /// What is measured. The figures of two builds are set side by side only if this is the same.
    pub key: String,
    pub figure: Value,
    pub kind: Kind,
    /// The true figure may be larger.
    pub is_minimum: bool,
    /// The words after the figure, as in `87.1% of bytes matched`.
    pub caption: String,
    /// The view whose top rows go with it. `None` stands for the pane's first.
    pub view: Option<&'static str>,
    /// The parts of a whole, for the chart. Without any, the chart shows how that view's measure is spread.
    pub shares: Vec<Share>,
}

/// One part of a whole.
#[derive(Clone)]
pub struct Share {
    pub title: &'static str,
    pub amount: f64,
    pub meaning: ShareMeaning,
}

/// What a share gets its colour from.
#[derive(Clone, Copy)]
pub enum ShareMeaning {
    Tone(Tone),
    Work(Work),
}

impl Headline {
    pub fn new(
        key: &str,
        kind: Kind,
        figure: impl Into<Value>,
        caption: impl Into<String>,
    ) -> Self {
        Headline {
            key: key.to_owned(),
            figure: figure.into(),
            kind,
            is_minimum: false,
            caption: caption.into(),
            view: None,
            shares: Vec::new(),
        }
    }

    /// The number of top rows of a view with this title.
    pub(super) fn counting_rows(view: &View, title: &str) -> Self {
        let rows = view.rows.children(None).len();
        let noun = if rows == 1 { "row" } else { "rows" };
        Headline::new("rows", Kind::Count, rows, format!("{noun} in {title}"))
    }

    pub fn with_rows_of(mut self, view: &'static str) -> Self {
        self.view = Some(view);
        self
    }

    /// Adds a part to the chart, unless there is nothing of it.
    pub fn share(mut self, title: &'static str, amount: u64, tone: Tone) -> Self {
        self.push_share(title, amount, ShareMeaning::Tone(tone));
        self
    }

    pub fn share_of_work(mut self, work: Work, amount: u64) -> Self {
        self.push_share(work.title(), amount, ShareMeaning::Work(work));
        self
    }

    fn push_share(&mut self, title: &'static str, amount: u64, meaning: ShareMeaning) {
        if amount > 0 {
            let amount = amount as f64;
            self.shares.push(Share {
                title,
                amount,
                meaning,
            });
        }
    }

    /// The figure as people read it: `3.05 s`, or `≥ 4,528`.
    pub fn text(&self) -> String {
        let sign = if self.is_minimum { "≥ " } else { "" };
        format!("{sign}{}", format::cell(&self.figure, self.kind, false))
    }
}
