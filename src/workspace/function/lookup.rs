//! Finds the function that a name from the user means.

use std::sync::Arc;

use super::index::FunctionList;
use super::join;
use super::joined::JoinedFunction;
use super::mentions::{Mentions, guid_in};
use super::page::Page;
use crate::error::{Error, Result};
use crate::symbols::{
    Identity, Name, ends_dotnet_name, is_same_file, near_names, parse_id, profile_guid, split_file,
};
use crate::view::{self, NamedPane, Pane};

/// What a name has found: a function's page, or the functions to choose from.
pub enum FunctionMatch {
    One(Arc<Page>),
    Several(Arc<FunctionList>),
}

impl FunctionMatch {
    pub fn pane(&self) -> Arc<dyn Pane> {
        match self {
            FunctionMatch::One(page) => view::pane::<Page>(page.clone()),
            FunctionMatch::Several(list) => view::pane::<FunctionList>(list.clone()),
        }
    }

    /// For each function, a name that finds it and no other.
    pub fn references(&self) -> Vec<String> {
        match self {
            FunctionMatch::One(page) => vec![page.function.reference()],
            FunctionMatch::Several(list) => list
                .functions
                .iter()
                .map(JoinedFunction::reference)
                .collect(),
        }
    }
}

/// Finds a function by its symbol, its readable name whole or in part, or its GUID, perhaps after `FILE:`.
///
/// Of several statics, the one in the file `near` is taken.
pub fn find(panes: &[NamedPane], wanted: &str, near: Option<&str>) -> Result<FunctionMatch> {
    let mentions = Mentions::collect(panes, |_| true);
    if mentions.spellings.is_empty() {
        return Err(Error::new("the inputs say nothing of single functions"));
    }
    let mut name = WantedName::parse(wanted);
    // A symbol may itself look like a file and a name.
    if name.file.is_some() && mentions.names().any(|known| known.symbol() == wanted) {
        name.file = None;
        name.text = wanted;
    }
    let mut found = name.best_matches(&mentions);
    if found.is_empty() {
        let names = near_names(mentions.names(), name.text);
        return Err(Error::new(format!(
            "no function is named `{wanted}`; near names: {names}"
        )));
    }
    if let Some(near) = near
        && found.iter().any(|function| is_in_file(function, near))
    {
        found.retain(|function| is_in_file(function, near));
    }
    if found.len() == 1 {
        let page = Page::new(panes, mentions.sections, found.remove(0));
        return Ok(FunctionMatch::One(Arc::new(page)));
    }
    Ok(FunctionMatch::Several(Arc::new(FunctionList {
        summary: format!("{} functions go by the name {wanted}", found.len()),
        sections: mentions.sections,
        functions: found.into(),
    })))
}

/// A name as the user typed it.
struct WantedName<'a> {
    file: Option<&'a str>,
    /// What follows the file.
    text: &'a str,
    /// The text as a number, if it is one.
    guid: Option<u64>,
}

impl<'a> WantedName<'a> {
    fn parse(wanted: &'a str) -> Self {
        let (file, text) = split_file(wanted.trim());
        WantedName {
            file,
            text,
            guid: parse_id(text),
        }
    }

    /// The functions that match in the most exact way in which any does.
    fn best_matches(&self, mentions: &Mentions) -> Vec<JoinedFunction> {
        let identity = match mentions
            .names()
            .find(|name| self.is_symbol_or_guid_of(name))
        {
            Some(known) => Identity::of(known),
            None => Identity::of(&Name::new(self.text)),
        };
        let all = join::functions(mentions, |name| identity.may_end_alike(name));

        let by_symbol = self.select(&all, |function| {
            function
                .spellings
                .iter()
                .any(|name| self.is_symbol_or_guid_of(name))
        });
        if !by_symbol.is_empty() {
            return by_symbol;
        }
        let by_readable_name = self.select(&all, |function| {
            function
                .spellings
                .iter()
                .any(|name| name.readable() == self.text)
        });
        if !by_readable_name.is_empty() {
            return by_readable_name;
        }
        let by_signature = self.select_by_signature(&all, &identity);
        if !by_signature.is_empty() {
            return by_signature;
        }
        self.select_by_ending(&all, &identity)
    }

    fn is_symbol_or_guid_of(&self, name: &Name) -> bool {
        let has_guid = |guid| profile_guid(name.symbol()) == guid || guid_in(name) == Some(guid);
        name.symbol() == self.text || self.guid.is_some_and(has_guid)
    }

    /// The functions that agree with the name. If it gives types, only those that agree best.
    fn select_by_signature(
        &self,
        all: &[JoinedFunction],
        identity: &Identity,
    ) -> Vec<JoinedFunction> {
        let agreement = |function: &JoinedFunction| function.identity.agreement(identity);
        let least = if identity.has_types() {
            all.iter().filter_map(agreement).max().unwrap_or(0)
        } else {
            0
        };
        self.select(all, |function| {
            agreement(function).is_some_and(|score| score >= least)
        })
    }

    /// The functions that have the name within some class or namespace.
    fn select_by_ending(&self, all: &[JoinedFunction], identity: &Identity) -> Vec<JoinedFunction> {
        let ending = format!(":{}", identity.base);
        self.select(all, |function| {
            let own = &function.identity;
            let ends_so =
                own.base.ends_with(&ending) || ends_dotnet_name(&own.base, &identity.base);
            ends_so && own.agreement_past_name(identity).is_some()
        })
    }

    /// The functions that pass `test`, and are in the wanted file if one was named.
    fn select(
        &self,
        all: &[JoinedFunction],
        test: impl Fn(&JoinedFunction) -> bool,
    ) -> Vec<JoinedFunction> {
        all.iter()
            .filter(|function| test(function))
            .filter(|function| self.file.is_none_or(|file| is_in_file(function, file)))
            .cloned()
            .collect()
    }
}

fn is_in_file(function: &JoinedFunction, file: &str) -> bool {
    function
        .file
        .as_ref()
        .is_some_and(|own| is_same_file(own, file))
}
