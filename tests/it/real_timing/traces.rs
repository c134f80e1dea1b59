//! Time traces from other tools and other systems.

use serde_json::json;

use crate::support::{Folder, cells};

/// A trace with one span of a millisecond for each detail.
fn trace(name: &str, details: &[&str]) -> String {
    let mut events = Vec::new();
    for (index, detail) in details.iter().enumerate() {
        events.push(json!({"ph": "X", "ts": index * 1000, "dur": 1000, "name": name, "args": {"detail": detail}}));
    }
    json!({"traceEvents": events}).to_string()
}

#[test]
fn a_bare_list_of_events_is_a_trace_even_if_it_is_not_closed() {
    let events = r#"[{"name": "a.o", "ph": "X", "ts": 0, "dur": 1000000, "pid": 0, "tid": 0},
        {"name": "b.o", "ph": "X", "ts": "0", "dur": "2000000", "pid": "0", "tid": "worker"}"#;
    let folder = Folder::new();
    for end in ["]", ",\n]", ",\n", ""] {
        folder.write("t.json", format!("{events}{end}"));
        assert_eq!(
            cells(&folder.json("timing t.json")["roots"], "producer total"),
            ["unnamed trace 3.0"]
        );
    }
    folder.run("timing t.json").says("not closed");
    folder.write("t.json", format!("{events}, {{\"name"));
    folder.run("timing t.json").exits(2).says("cut off");
}

#[test]
fn a_windows_header_is_one_row_in_any_case_and_with_either_slash() {
    let folder = Folder::new();
    folder
        .write(
            "a.json",
            trace("Source", &[r"c:\kits\um\..\windows.h", "C:/Kits/Windows.h"]),
        )
        .write("b.json", trace("Source", &[r"C:\Kits\WINDOWS.H"]));
    let headers = cells(
        &folder.json("timing . --view headers")["headers"],
        "name cumulative unit_count",
    );
    assert_eq!(headers, ["C:/Kits/Windows.h 0.003 2"]);
}

#[test]
fn unix_headers_differ_by_case() {
    let folder = Folder::new();
    folder.write(
        "a.json",
        trace("Source", &["net/xt_MARK.h", "net/xt_mark.h"]),
    );
    let headers = cells(&folder.json("timing . --view headers")["headers"], "name");
    assert_eq!(headers, ["net/xt_MARK.h", "net/xt_mark.h"]);
}

#[test]
fn units_that_took_equally_long_are_listed_by_name_in_any_order_of_reading() {
    let folder = Folder::new();
    for unit in ["a", "b", "c", "d", "e"] {
        folder.write(unit, trace("InstantiateClass", &["box<int>"]));
    }
    for order in ["a b c d e", "e d c b a"] {
        let report = folder.json(&format!("timing {order} --view templates"));
        assert_eq!(cells(&report["templates"], "units"), [r#"["a","b","c"]"#]);
    }
}

#[test]
fn a_windows_header_is_paired_in_any_case_and_with_either_slash() {
    let now = [r"C:\Program Files\um\Windows.h", r"inc\Foo.h", "Bar.h"];
    let before = ["c:/program files/UM/windows.H", "INC/foo.h", "bar.h"];
    let folder = Folder::new();
    folder
        .write("now.json", trace("Source", &now))
        .write("before.json", trace("Source", &before));
    for view in ["headers", "tree", "bottom-up", "flat --by detail"] {
        let report = folder
            .json(&format!(
                "timing now.json --baseline before.json --view {view}"
            ))
            .to_string();
        assert!(!report.contains(r#""status":"added""#), "{view}: {report}");
    }
}
