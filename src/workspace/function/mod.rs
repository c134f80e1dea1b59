//! One function's rows from every pane. It needs nothing from a subject but views that say how they are joined.

mod index;
mod join;
mod mentions;
mod page;
mod sentence;
mod statics;

use std::sync::Arc;

pub use index::view as index;
pub use page::Page;

use self::join::Function;
use self::mentions::Mentions;
use crate::error::Error;
use crate::symbols::{
    Identity, Name, is_same_file, near_names, parse_id, profile_guid, split_file,
};
use crate::view::NamedPane;
use crate::view::{self, Pane};

pub const FUNCTION: view::PaneId = view::PaneId::new("function", "Function");

pub enum FunctionMatch {
    One(Arc<Page>),
    Several(Arc<index::Index>),
}

impl FunctionMatch {
    pub fn pane(&self) -> Arc<dyn Pane> {
        match self {
            FunctionMatch::One(page) => view::pane::<Page>(page.clone()),
            FunctionMatch::Several(candidates) => view::pane::<index::Index>(candidates.clone()),
        }
    }

    /// For each function, a name that finds it and no other.
    pub fn references(&self) -> Vec<String> {
        match self {
            FunctionMatch::One(page) => vec![page.function.reference()],
            FunctionMatch::Several(candidates) => candidates
                .functions
                .iter()
                .map(Function::reference)
                .collect(),
        }
    }
}

/// `wanted` is a symbol, a readable name whole or in part, or a GUID, perhaps after `FILE:`. Of several statics, the
/// one in the file `near` is taken.
pub fn find(panes: &[NamedPane], wanted: &str, near: Option<&str>) -> Result<FunctionMatch, Error> {
    let mentions = Mentions::collect(panes, |_| true);
    let (file, text) = split_file(wanted.trim());
    let id = parse_id(text);
    let is_meant = |name: &Name| {
        name.symbol() == text
            || id.is_some_and(|id| {
                profile_guid(name.symbol()) == id || mentions::guid_in(name) == Some(id)
            })
    };
    let known = mentions
        .spellings
        .iter()
        .map(|spelling| &spelling.name)
        .find(|name| is_meant(name));
    let identity = Identity::of(known.unwrap_or(&Name::new(text)));
    let all = join::functions(&mentions, |name| identity.may_end_alike(name));
    let agreement = |function: &Function| function.identity.agreement(&identity);
    let best = all
        .iter()
        .filter_map(agreement)
        .max()
        .filter(|_| identity.has_types());
    // CoreCLR has one colon between class and method.
    let tail = format!(":{}", identity.base);
    let tests: [&dyn Fn(&Function) -> bool; 4] = [
        &|function| function.spellings.iter().any(is_meant),
        &|function| {
            function
                .spellings
                .iter()
                .any(|name| name.readable() == text)
        },
        &|function| agreement(function).is_some() && agreement(function) >= best,
        &|function| {
            function.identity.base.ends_with(&tail)
                && function.identity.agreement_past_name(&identity).is_some()
        },
    ];
    let is_in = |function: &Function, file: &str| {
        function
            .file
            .as_ref()
            .is_some_and(|own| is_same_file(own, file))
    };
    let passing = |test: &&dyn Fn(&Function) -> bool| {
        all.iter()
            .filter(|function| test(function) && file.is_none_or(|file| is_in(function, file)))
            .cloned()
            .collect()
    };
    let mut found: Vec<Function> = tests
        .iter()
        .map(passing)
        .find(|found: &Vec<_>| !found.is_empty())
        .unwrap_or_default();
    if let Some(near) = near.filter(|near| found.iter().any(|function| is_in(function, near))) {
        found.retain(|function| is_in(function, near));
    }
    match found.pop() {
        None if mentions.spellings.is_empty() => {
            Err(Error::new("the inputs say nothing of single functions"))
        }
        None => {
            let names = near_names(
                mentions.spellings.iter().map(|spelling| &spelling.name),
                text,
            );
            Err(Error::new(format!(
                "no function is named `{wanted}`; near names: {names}"
            )))
        }
        Some(function) if found.is_empty() => Ok(FunctionMatch::One(Arc::new(Page::new(
            mentions.shelves,
            function,
        )))),
        Some(last) => {
            found.push(last);
            let summary = format!("{} functions go by the name {wanted}", found.len());
            Ok(FunctionMatch::Several(Arc::new(index::Index {
                shelves: mentions.shelves,
                functions: found,
                summary,
            })))
        }
    }
}
