//! The steps of Ninja and cargo.

use crate::support::{Folder, cells, data};

/// Model-written: a generator, two compiles of which one is slow, and a link.
const ONE_RUN: &str = "# ninja log v5\n0\t1000\t0\tgen.h\ta\n1000\t2000\t0\tquick.o\tb\n\
    1000\t5000\t0\tslow.o\tc\n5000\t7000\t0\tapp\td\n";

fn sample(name: &str) -> String {
    std::fs::read_to_string(data(name)).unwrap()
}

#[test]
fn an_output_has_its_latest_time_and_a_command_counts_once() {
    let report = Folder::new().json("timing @timing/ninja-v5.log");
    assert_eq!(
        cells(&report["steps"], "name time kind in_last_run"),
        [
            "parse.o 0.904 compile false",
            "app 0.508 link true",
            "print.o 0.303 compile true",
            "gen/table.c 0.204 other false",
            "main.o 0.203 compile false",
            "table.o 0.104 compile false",
        ]
    );
    assert_eq!(report["steps"][3]["other_outputs"][0], "gen/table.h");
}

#[test]
fn the_last_run_is_found_in_every_version_and_after_recompacting() {
    for name in ["v5-recompacted", "v6", "v7-recompacted"] {
        let report = Folder::new().json(&format!("timing @timing/ninja-{name}.log"));
        let mut steps = cells(&report["steps"], "name in_last_run");
        assert_eq!(steps.len(), 6, "{name}");
        steps.retain(|step| step.ends_with("true"));
        assert_eq!(steps, ["app true", "print.o true"], "{name}");
    }
}

#[test]
fn idle_time_is_blamed_on_the_steps_that_ran_then() {
    let folder = Folder::new();
    folder.write("build/.ninja_log", ONE_RUN);
    let report = folder.json("timing build --view idle");
    assert_eq!(cells(&report["logs"], "elapsed slots idle"), ["7.0 2 6.0"]);
    assert_eq!(
        cells(&report["idle"], "start end idle"),
        ["2.0 7.0 5.0", "0.0 1.0 1.0"]
    );
    assert_eq!(
        cells(&report["idle"][0]["children"], "name idle"),
        ["slow.o 3.0", "app 2.0"]
    );
    folder
        .run("timing build")
        .exits(0)
        .prints("at least 42.9% idle")
        .prints("▄▆████████▅▄");
}

#[test]
fn a_log_changes_nothing_of_what_traces_say() {
    let folder = Folder::new();
    folder.write("build/a.json", sample("timing/trace.json"));
    let table = folder.run("timing build").stdout;
    let alone = folder.json("timing build");
    folder.write("build/.ninja_log", ONE_RUN);
    let mut with_log = folder.json("timing build");
    with_log.as_object_mut().unwrap().remove("logs").unwrap();
    assert_eq!(with_log, alone);
    assert_eq!(folder.run("timing build").stdout, table);
}

#[test]
fn steps_are_compared_also_where_one_build_has_no_traces() {
    let folder = Folder::new();
    folder.write("old/.ninja_log", ONE_RUN);
    folder.write("new/.ninja_log", ONE_RUN.replace("7000", "9000"));
    let slowest = || {
        cells(
            &folder.json("timing new --baseline old --view steps")["steps"],
            "name change",
        )[0]
        .clone()
    };
    assert_eq!(slowest(), "app 2.0");
    folder.write("new/a.json", sample("timing/trace.json"));
    assert_eq!(slowest(), "app 2.0");
    folder
        .run("timing new --baseline old --view steps --max-growth 1s")
        .exits(1);
    folder
        .run("timing old --baseline new --max-growth 1s")
        .exits(1);
    folder
        .run("timing new/a.json --baseline old")
        .exits(2)
        .says("only the steps of a build system");
}

#[test]
fn a_copy_of_a_log_counts_once() {
    let folder = Folder::new();
    folder.write("build/.ninja_log", ONE_RUN);
    folder.write("build/saved/.ninja_log", ONE_RUN);
    folder.run("timing build").prints("4 steps");
}

#[test]
fn damage_is_reported_with_its_line() {
    let folder = Folder::new();
    folder.write("cut", format!("{ONE_RUN}7000\t71"));
    folder
        .run("timing cut")
        .says("cut:6: record skipped")
        .prints("4 steps");
    folder.write("future", ONE_RUN.replace("v5", "v8"));
    folder
        .run("timing future")
        .exits(2)
        .says("future:1: version 8");
}

#[test]
fn cargo_gives_its_units_and_its_jobs() {
    let report = Folder::new().json("timing @timing/cargo-timing.html");
    assert_eq!(
        cells(&report["logs"], "system elapsed slots"),
        ["cargo 0.85 2"]
    );
    assert_eq!(
        cells(&report["steps"], "name time kind")[..2],
        [
            "prices v0.2.0 0.5 compile",
            "tables v0.2.0 build-script 0.31 compile+link"
        ]
    );
}

/// Model-written, in the layout of older versions.
fn cargo_page(day: u32, version: &str, start: f64, duration: f64) -> String {
    format!(
        "<html>\n<title>Cargo Build Timings</title>\n<td>Build start:</td><td>2024-01-0{day}T10:00:00Z</td>\n\
        const UNIT_DATA = [{{\"name\": \"shop\", \"version\": \"{version}\", \"target\": \"\", \"start\": {start}, \
        \"duration\": {duration}, \"rmeta_time\": 0.0}}];\n"
    )
}

#[test]
fn the_newest_of_cargos_reports_with_work_counts_and_a_crate_outlasts_its_version() {
    let folder = Folder::new();
    folder.write("new/1.html", cargo_page(1, "1.0.0", 0.1, 9.0));
    folder.write("new/2.html", cargo_page(2, "1.1.0", 0.1, 4.0));
    folder.write("new/copy.html", cargo_page(2, "1.1.0", 0.1, 4.0));
    folder.write("new/fresh.html", cargo_page(3, "1.1.0", 0.0, 0.0));
    folder.write("old.html", cargo_page(1, "1.0.0", 0.1, 9.0));
    let report = folder.json("timing new --baseline old.html");
    assert_eq!(cells(&report["steps"], "name change"), ["shop v1.1.0 -5.0"]);
}

/// A page with one job, and these units as `NAME START DURATION`.
fn cargo_page_of(units: &[&str]) -> String {
    let unit = |unit: &&str| {
        let [name, start, duration] = unit.split(' ').collect::<Vec<_>>()[..] else {
            unreachable!()
        };
        format!(r#"{{"name": "{name}", "version": "1", "start": {start}, "duration": {duration}}}"#)
    };
    let units: Vec<_> = units.iter().map(unit).collect();
    format!(
        "<title>Cargo Build Timings</title>\n<td>Max concurrency:</td><td>2 (jobs=1 ncpu=2)</td>\n\
        const UNIT_DATA = [{}];\n",
        units.join(", ")
    )
}

#[test]
fn steps_that_overlap_by_cargos_rounding_need_no_second_slot() {
    let folder = Folder::new();
    folder.write("a.html", cargo_page_of(&["a 0.1 2.01", "b 2.1 3.0"]));
    assert_eq!(cells(&folder.json("timing a.html")["logs"], "slots"), ["1"]);
}

#[test]
fn a_crate_that_was_up_to_date_is_not_removed() {
    let folder = Folder::new();
    let old = cargo_page_of(&["fresh 0.1 2.0", "gone 2.1 1.0", "app 3.1 3.0"]);
    folder.write("old.html", old);
    folder.write("new.html", cargo_page_of(&["fresh 0 0", "app 0.1 3.0"]));
    let report = folder.json("timing new.html --baseline old.html");
    assert_eq!(
        cells(&report["steps"], "name status"),
        ["gone v1 removed", "app v1 same"]
    );
}
