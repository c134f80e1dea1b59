//! Every function with all its rows, kept so that any one's page can be made at once.

use std::sync::Arc;

use super::join;
use super::joined::JoinedFunction;
use super::mentions::{Mentions, SectionView, SectionViews};
use super::page::Page;
use crate::view::{self, NamedPane, Pane};

/// All functions that the panes know.
pub struct Catalog {
    panes: Vec<NamedPane>,
    pub sections: SectionViews,
    pub functions: Vec<JoinedFunction>,
}

impl Catalog {
    pub fn new(panes: &[NamedPane]) -> Self {
        let mentions = Mentions::collect(panes, |_| true);
        Catalog {
            panes: panes.to_vec(),
            functions: join::functions(&mentions, |_| true),
            sections: mentions.sections,
        }
    }

    /// The page of one of `functions`.
    pub fn page(&self, function: &JoinedFunction) -> Arc<dyn Pane> {
        let copy = |section: &SectionView| SectionView {
            view: section.view.clone(),
            ..*section
        };
        let sections = self.sections.iter().map(copy).collect();
        view::pane(Page::new(&self.panes, sections, function.clone()))
    }
}
