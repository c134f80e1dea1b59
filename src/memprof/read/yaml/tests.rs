//! Tests that the scanner and the library agree, and that damage stays within its record.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::memprof::counters::COUNTER_FIELDS;

/// The records with their frames written out, so that the order of interning does not matter.
fn described(
    profile: &Profile,
    records: impl IntoIterator<Item = (u64, FunctionRecord)>,
) -> Vec<String> {
    let frames = |stack| {
        profile
            .stack(stack)
            .iter()
            .map(|&frame| profile.frame(frame))
            .collect::<Vec<_>>()
    };
    let describe = |(guid, record): (u64, FunctionRecord)| {
        let allocs: Vec<_> = record
            .allocs
            .iter()
            .map(|alloc| (frames(alloc.stack), alloc.counters))
            .collect();
        let calls: Vec<_> = record
            .calls
            .iter()
            .map(|call| (frames(call.stack), &call.callees))
            .collect();
        format!("{guid} {allocs:?} {calls:?}")
    };
    records.into_iter().map(describe).collect()
}

fn read_text(text: &str) -> (Vec<String>, Log) {
    let mut log = Log::default();
    let profile = read(&Input::from_text(text), &mut log).unwrap();
    (described(&profile, profile.records.clone()), log)
}

fn any_guid() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<u64>().prop_map(|guid| format!("{guid:#x}")),
        "_Z[a-z]{1,3}(\\.llvm\\.7|\\.part\\.0)?",
        Just("true".into())
    ]
}

fn any_number(most: u64) -> impl Strategy<Value = String> {
    (0..most, 0..4).prop_map(|(number, style)| match style {
        0 => format!("{number:#x}"),
        1 => format!("0{number:o}"),
        _ => number.to_string(),
    })
}

fn any_frames() -> impl Strategy<Value = String> {
    let frame = (any_guid(), any_number(1 << 32), any_number(200), any::<bool>()).prop_map(|(function, offset, column, inline)| {
        format!("          - {{ Function: {function}, LineOffset: {offset}, Column: {column}, IsInlineFrame: {inline} }}\n")
    });
    vec(frame, 1..4).prop_map(|frames| frames.concat())
}

fn any_record() -> impl Strategy<Value = String> {
    let counters =
        proptest::collection::btree_map(0..COUNTER_FIELDS.len(), any_number(u64::MAX), 1..9);
    let alloc = (any_frames(), counters).prop_map(|(frames, counters)| {
        let counters: String = counters
            .iter()
            .map(|(&field, value)| format!("          {}:  {value}\n", COUNTER_FIELDS[field].name))
            .collect();
        format!("      - Callstack:\n{frames}        MemInfoBlock:\n{counters}")
    });
    let call = (any_frames(), vec(any_guid(), 0..4), any::<bool>()).prop_map(
        |(frames, callees, wraps)| {
            let list = callees.join(if wraps {
                ", \n                    "
            } else {
                ", "
            });
            format!(
                "      - Frames:\n{frames}{}",
                if callees.is_empty() {
                    String::new()
                } else {
                    format!("        CalleeGuids:  [ {list} ]\n")
                }
            )
        },
    );
    (any_guid(), vec(alloc, 0..3), vec(call, 0..3)).prop_map(|(guid, allocs, calls)| {
        let list = |key: &str, items: Vec<String>| {
            if items.is_empty() {
                String::new()
            } else {
                format!("    {key}:\n{}", items.concat())
            }
        };
        format!(
            "  - GUID:  {guid}\n{}{}",
            list("AllocSites", allocs),
            list("CallSites", calls)
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: proptest::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_scanner_reads_what_the_yaml_library_reads(text in any_record()) {
        let (mut scanned, mut parsed) = (Profile::default(), Profile::default());
        let mut rest = text.as_str();
        let record = RecordScanner::default().record(&mut rest, &mut scanned);
        let records = general::records(&text, &mut parsed).unwrap();
        prop_assert_eq!(described(&scanned, record), described(&parsed, records.clone()));
        prop_assert_eq!(rest, "");

        let flat: String = text.lines().map(|line| format!("{}\n", line.trim_start())).collect();
        let restored = general::records(&reindent(&flat), &mut parsed).unwrap();
        prop_assert_eq!(restored, records);
    }
}

const PLAIN: &str = "HeapProfileRecords:
  - GUID: f
    AllocSites:
      - Callstack:
          - { Function: f, LineOffset: 16, Column: 8, IsInlineFrame: true }
        MemInfoBlock:
          TotalSize: 64
    CallSites:
      - Frames:
          - { Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false }
";

#[test]
fn other_styles_read_as_llvms_own() {
    let odd = "---
HeapProfileRecords:
- CallSites:
  - - { Function: f, LineOffset: 1, Column: 2, IsInlineFrame: no }
  AllocSites:
  - MemInfoBlock: { TotalSize: 0x40 }  # keys in any order
    Callstack:
    - Function: 'f.llvm.7'
      LineOffset: 0x10
      Column: 010
      IsInlineFrame: yes
  GUID: \"f\"
make: Leaving directory
";
    let flow = r#"--- {"HeapProfileRecords": [{"GUID": "f", "CallSites": [[{Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false}]],
        "AllocSites": [{Callstack: [{Function: f, LineOffset: 16, Column: 8, IsInlineFrame: true}], MemInfoBlock: {TotalSize: 64}}]}]}"#;
    let pasted: String = odd
        .lines()
        .map(|line| format!("{}\n\n", line.trim_start()))
        .collect();
    for text in [odd, flow, &pasted] {
        assert!(probe(&Input::from_text(text)));
        let (records, log) = read_text(text);
        assert_eq!(
            (records, log.warnings),
            (read_text(PLAIN).0, vec![]),
            "{text}"
        );
    }
}

#[test]
fn a_damaged_record_costs_no_other() {
    let damaged = PLAIN
        .replace("GUID: f", "GUID: g")
        .replace("Column: 8", "Column: eight");
    let (records, log) = read_text(&format!("{damaged}{}", PLAIN.split_once('\n').unwrap().1));
    assert_eq!(records, read_text(PLAIN).0);
    assert_eq!(
        (log.skipped, log.warnings[0].location),
        (1, FileLocation::Line(5))
    );
}

#[test]
fn a_cut_off_profile_loses_its_last_record_and_says_so() {
    let (records, log) = read_text(&format!("{SUMMARY}\n{PLAIN}  - GUID: 0x12"));
    assert_eq!(records, read_text(PLAIN).0);
    assert!(log.warnings[0].message.contains("cut off"));
}
