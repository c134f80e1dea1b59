//! Folds WAMR's stubs and wrappers under their functions, and gives all three the wasm name.

use super::program::Program;
use crate::binary::wasm;
use crate::symbols::Name;

impl Program {
    /// `aot_func#N` is the body, unless there is an `aot_func_internal#N`; then it is a stub that checks the stack.
    pub(super) fn fold_wamr(&mut self, names: Option<&wasm::Names>) {
        let source = |program: &Program, index: usize| {
            program
                .records_of(index)
                .find(|record| record.bytes.is_some())
                .map(|record| record.source.clone())
        };
        let mut families = std::collections::BTreeMap::<_, [Option<usize>; 3]>::new();
        for (index, function) in self.functions.iter().enumerate() {
            let Some((prefix, rest)) = function.name.symbol().split_once('#') else {
                continue;
            };
            let role = if rest.ends_with("_wrapper") {
                2
            } else {
                usize::from(!prefix.ends_with("_internal"))
            };
            if let Ok(number) = rest.trim_end_matches("_wrapper").parse::<u64>() {
                let member = &mut families.entry((source(self, index), number)).or_default()[role];
                *member = member.or(Some(index));
            }
        }
        for ((_, number), members) in families {
            let body = members[0].or(members[1]);
            for (member, role) in members
                .into_iter()
                .zip(["", "stub", "wrapper"])
                .filter_map(|(member, role)| Some((member?, role)))
            {
                let function = &mut self.functions[member];
                function.folded_under = body.filter(|&body| body != member);
                if let Some(name) = names
                    .and_then(|names| names.get(&number))
                    .map(|name| Name::new(name))
                {
                    let readable = if body == Some(member) {
                        name.readable().to_owned()
                    } else {
                        format!("{} ({role})", name.readable())
                    };
                    function.name = Name::shown_as(function.name.symbol(), &readable);
                }
            }
        }
    }
}
