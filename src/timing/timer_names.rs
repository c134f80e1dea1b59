//! The names that compilers give their timers, as far as the analyses and views depend on them.
//!
//! A name that only decides how one format is read stays with that format's reader.

/// Clang's timer around all of parsing and semantic analysis.
pub const FRONT_END: &str = "Frontend";

/// Clang's timer around one `#include`. Its detail is the header's path.
pub const HEADER: &str = "Source";

/// Clang's timers around one instantiation. Their detail is the template with its arguments.
pub const INSTANTIATE_CLASS: &str = "InstantiateClass";
pub const INSTANTIATE_FUNCTION: &str = "InstantiateFunction";

/// LLVM's timer around the code generator's passes for one function. Its detail is the symbol.
pub const GENERATE_FUNCTION: &str = "OptFunction";

/// LLVM's timer around the code generator's passes for a whole module. Its detail is the source file.
pub const GENERATE_MODULE: &str = "OptModule";

/// GCC's timer for whatever has none of its own.
pub const GCC_REMAINDER: &str = "rest of compilation";

/// The detail of an optimizer pass that ran on the whole module.
const WHOLE_MODULE: &str = "[module]";

pub fn is_header(name: &str) -> bool {
    name == HEADER
}

pub fn is_instantiation(name: &str) -> bool {
    matches!(name, INSTANTIATE_CLASS | INSTANTIATE_FUNCTION)
}

/// Whether it is a timer of the front end whose detail is a function's qualified name.
pub fn is_front_end_function(name: &str) -> bool {
    matches!(
        name,
        INSTANTIATE_FUNCTION | "CodeGen Function" | "ParseFunctionDefinition" | "ParseTemplate"
    )
}

/// Whether it times a pass of the code generator. Such a timer has the name of the pass as its detail.
pub fn is_code_generator_pass(name: &str) -> bool {
    matches!(name, "RunPass" | "RunLoopPass")
}

/// Whether it times a pass or an analysis of the optimizer. Such a timer has the function as its detail.
pub fn is_optimizer_pass(name: &str) -> bool {
    if is_code_generator_pass(name) || name.ends_with("Passes") {
        return false;
    }
    ["Pass", "Adaptor", "Analysis", "AA"]
        .iter()
        .any(|word| name.contains(word))
}

/// Whether it times a pass that does work of its own, rather than only running other passes.
pub fn is_working_pass(name: &str) -> bool {
    is_code_generator_pass(name) || (is_optimizer_pass(name) && !is_pass_container(name))
}

fn is_pass_container(name: &str) -> bool {
    name.starts_with("PassManager<")
        || name.ends_with("Adaptor")
        || name.ends_with("WrapperPass")
        || name == "DevirtSCCRepeatedPass"
}

/// The name of the pass that a timer with this name and detail measures.
pub fn pass_name<'a>(name: &'a str, detail: &'a str) -> &'a str {
    if is_code_generator_pass(name) {
        detail
    } else {
        name
    }
}

/// The symbol of the one function that a timer of the optimizer or the code generator worked on.
pub fn compiled_symbol<'a>(name: &str, detail: &'a str) -> Option<&'a str> {
    if detail.is_empty() || detail == WHOLE_MODULE {
        return None;
    }
    if name != GENERATE_FUNCTION && !is_optimizer_pass(name) {
        return None;
    }
    let function = match detail.rsplit_once(" in function ") {
        Some((_loop, function)) => function,
        None => detail,
    };
    // A call-graph component is `(f)`; one of several functions belongs to none of them.
    let function = function
        .strip_prefix('(')
        .and_then(|inner| inner.strip_suffix(')'))
        .unwrap_or(function);
    if function.contains([' ', '<']) {
        return None;
    }
    Some(function)
}

/// The source position in a detail, without the place of the macro's spelling that clang may append.
pub fn without_macro_spelling(detail: &str) -> &str {
    match detail.split_once(" <Spelling=") {
        Some((position, _)) => position,
        None => detail,
    }
}
