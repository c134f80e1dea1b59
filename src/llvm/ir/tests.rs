//! Tests of the scanner, the metadata parser and linking, on small modules.

use super::*;
use crate::id::Id;
use crate::input::FileLocation;
use crate::symbols::Position;

fn scan_with_log(text: &str) -> (Module, Log) {
    let mut log = Log::default();
    let module = scanner::scan_module(text, text, &mut log);
    (module, log)
}

fn scan_valid(text: &str) -> Module {
    let (module, log) = scan_with_log(text);
    assert_eq!(log.warnings, []);
    module
}

fn function_id(module: &Module, symbol: &str) -> IrFunctionId {
    let mut ids = module.functions.ids();
    ids.find(|&id| module.functions[id].name.symbol() == symbol)
        .unwrap()
}

fn calls_of<'a>(module: &'a Module, symbol: &str) -> &'a [IrCall] {
    module.calls_of(&module.functions[function_id(module, symbol)])
}

const KINDS_OF_CALL: &str = r#"
target triple = "x86_64-unknown-linux-gnu"
@other_name = dso_local alias void (i32), ptr @later
define internal fastcc noundef ptr @"a\22b"(i64 noundef %size, ptr align 8 %callback) {
  tail call void @later(i32 noundef 1)
  call void @later(i64 1)
  call void @other_name(i32 1)
  call void @llvm.trap()
  %1 = notail call i32 (ptr, ...) @printf(ptr @format, i32 2)
  call void %callback()
  call void asm sideeffect "nop", ""()
  ret ptr null
}
define linkonce_odr void @later(i32 %0) {
  ret void
}
declare i32 @printf(ptr, ...)
"#;

#[test]
fn a_header_gives_name_type_and_linkage() {
    let module = scan_valid(KINDS_OF_CALL);
    let headers: Vec<_> = module
        .functions
        .iter()
        .map(|function| {
            (
                function.name.symbol(),
                &*function.signature,
                function.linkage,
            )
        })
        .collect();
    let expected = [
        ("a\"b", "ptr(i64,ptr)", Linkage::Local),
        ("later", "void(i32)", Linkage::Weak),
        ("printf", "i32(ptr,...)", Linkage::Strong),
    ];
    assert_eq!(headers, expected);
    assert_eq!(module.definitions().count(), 2);
    assert_eq!(module.triple, "x86_64-unknown-linux-gnu");
}

#[test]
fn a_call_is_direct_only_by_the_functions_own_name_and_type() {
    let module = scan_valid(KINDS_OF_CALL);
    let later = function_id(&module, "later");
    let calls: Vec<_> = calls_of(&module, "a\"b")
        .iter()
        .map(|call| {
            (
                call.callee,
                call.alias.as_ref().map(|alias| alias.symbol()),
                call.is_tail,
            )
        })
        .collect();
    let expected = [
        (IrCallee::Direct(later), None, true),
        (IrCallee::Cast(later), None, false),
        (IrCallee::Cast(later), Some("other_name"), false),
        (
            IrCallee::Direct(function_id(&module, "printf")),
            None,
            false,
        ),
        (IrCallee::Indirect, Some("callback"), false),
        (IrCallee::Assembly, None, false),
    ];
    assert_eq!(calls, expected);
    assert!(calls_of(&module, "later").is_empty());
}

#[test]
fn a_damaged_call_is_skipped_and_a_cut_is_reported() {
    let (module, log) = scan_with_log("define void @f() {\n  call @g(\n  call void @g()\n");
    assert_eq!(calls_of(&module, "f").len(), 1);
    assert_eq!(log.skipped, 1);
    let lines: Vec<_> = log.warnings.iter().map(|note| note.location).collect();
    assert_eq!(lines, [FileLocation::Line(2), FileLocation::Line(3)]);
}

#[test]
fn a_log_is_split_before_each_later_module() {
    let first = "*** IR Dump ***\n; ModuleID = 'a'\n";
    let second = "; ModuleID = 'b'\n";
    assert_eq!(
        split_into_modules(&format!("{first}{second}")),
        [first, second]
    );
}

const INLINED_ALLOCATION: &str = r#"
define void @outer() !dbg !2 {
  %1 = invoke ptr @_Znwm(i64 8)
          to label %2 unwind label %3, !dbg !5, !memprof !7, !callsite !{i64 -1, i64 2}
}
declare ptr @_Znwm(i64)
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DIFile(filename: "../a.cc", directory: "/src/build")
!2 = distinct !DISubprogram(name: "outer", file: !1, line: 20)
!3 = distinct !DISubprogram(name: "inner", linkageName: "_Z5innerv", file: !1, line: 10)
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 11)
!5 = !DILocation(line: 12, column: 7, scope: !4, inlinedAt: !6)
!6 = distinct !DILocation(line: 25, column: 3, scope: !2)
!7 = !{!8, !{!{i64 -1, i64 2, i64 4}, !"notcold"}}
!8 = !{!{i64 -1, i64 2, i64 3}, !"cold", !{i64 -2, i64 400}}
"#;

#[test]
fn an_inline_chain_runs_from_the_innermost_function() {
    let module = scan_valid(INLINED_ALLOCATION);
    let call = &calls_of(&module, "outer")[0];
    let chain: Vec<_> = module
        .inline_chain(call)
        .map(|at| {
            (
                module.subprogram(at).name.symbol(),
                module.line_offset(at),
                at.column,
            )
        })
        .collect();
    assert_eq!(chain, [("_Z5innerv", 2, 7), ("outer", 5, 3)]);
    assert_eq!(
        module.position_in_caller(call),
        Some(Position::new("/src/a.cc", 25, 3))
    );
}

#[test]
fn memprof_attachments_hold_unsigned_ids_and_sizes() {
    let module = scan_valid(INLINED_ALLOCATION);
    let call = &calls_of(&module, "outer")[0];
    assert_eq!(*call.stack_ids, [u64::MAX, 2]);
    let [cold, not_cold] = &*call.mibs else {
        panic!("expected two MIBs");
    };
    let size = ContextSize {
        full_stack_id: u64::MAX - 1,
        bytes: 400,
    };
    assert!(cold.is_cold);
    assert_eq!(cold.stack_ids, [u64::MAX, 2, 3]);
    assert_eq!(cold.sizes, [size]);
    assert!(!not_cold.is_cold);
    assert_eq!(not_cold.sizes, []);
}

#[test]
fn debug_information_needs_its_version_flag() {
    let module = scan_valid(&INLINED_ALLOCATION.replace("Debug Info Version", "Other"));
    assert_eq!(calls_of(&module, "outer")[0].location, None);
    assert!(module.subprograms.is_empty());
}

#[test]
fn looping_or_undefined_metadata_gives_no_location() {
    for (valid, damaged) in [
        ("scope: !2)", "scope: !2, inlinedAt: !5)"),
        ("scope: !3,", "scope: !4,"),
        ("inlinedAt: !6", "inlinedAt: !99"),
    ] {
        let (module, _) = scan_with_log(&INLINED_ALLOCATION.replace(valid, damaged));
        assert_eq!(calls_of(&module, "outer")[0].location, None, "{damaged}");
    }
}

/// Links one module for each linkage, each with an `@f` and a caller of it. Returns the module that each call reaches.
fn modules_reached(linkages: &[&str]) -> Vec<usize> {
    let mut modules = Vec::new();
    for linkage in linkages {
        let caller = "define internal void @caller() {\ncall void @f()\n}";
        modules.push(scan_valid(&format!(
            "define {linkage} void @f() {{\n}}\n{caller}"
        )));
    }
    let linked = LinkedModules::link(&modules, |_| true);
    let mut reached = Vec::new();
    for caller in linked.definitions() {
        for call in linked.calls(caller) {
            reached.push(linked.callee(caller, call).unwrap().module.index());
        }
    }
    reached
}

#[test]
fn linking_keeps_the_first_strong_definition_or_else_the_first_weak_one() {
    assert_eq!(modules_reached(&["weak", "linkonce_odr"]), [0, 0]);
    assert_eq!(
        modules_reached(&["weak", "external", "external"]),
        [1, 1, 1]
    );
}

#[test]
fn a_local_function_is_seen_only_by_its_own_module() {
    assert_eq!(modules_reached(&["internal", "weak", "private"]), [0, 1, 2]);
}
