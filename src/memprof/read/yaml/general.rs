//! The reader of profiles in any YAML style, through a library.
//!
//! Scalars are taken as text, since LLVM reads `010` as octal and YAML 1.2 does not.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::scalars::{guid, integer};
use crate::error::Error;
use crate::input::{Fault, yaml};
use crate::memprof::counters::Counters;
use crate::memprof::profile::{
    AccessedData, AllocSite, CallSiteEntry, DataAccess, FunctionRecord, Profile, ProfileFrame,
    Site, StackId,
};
use crate::symbols::{Name, Position};

/// An integer, read by LLVM's rules.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct YamlInteger {
    value: u64,
}

impl TryFrom<String> for YamlInteger {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        integer(&text)
            .map(|value| YamlInteger { value })
            .ok_or_else(|| Error::new(format!("`{text}` is not a number")))
    }
}

/// A whole profile.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct Document"
)]
struct YamlProfile {
    heap_profile_records: Option<Vec<YamlRecord>>,
    data_access_profiles: Option<YamlDataAccesses>,
}

/// One function's record.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct Record"
)]
struct YamlRecord {
    #[serde(rename = "GUID")]
    guid: String,
    alloc_sites: Option<Vec<YamlAllocSite>>,
    call_sites: Option<Vec<AnyCallSite>>,
}

/// A context with its counters.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct AllocSite"
)]
struct YamlAllocSite {
    callstack: Vec<YamlFrame>,
    mem_info_block: BTreeMap<String, YamlInteger>,
}

/// A call-site entry.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct CallSite"
)]
struct YamlCallSite {
    frames: Vec<YamlFrame>,
    callee_guids: Option<Vec<String>>,
}

/// A frame of a stack.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct Frame"
)]
struct YamlFrame {
    function: String,
    line_offset: YamlInteger,
    column: YamlInteger,
    is_inline_frame: String,
}

/// The section of data accesses.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct Data"
)]
struct YamlDataAccesses {
    sampled_records: Option<Vec<YamlSampledData>>,
    known_cold_symbols: Option<Vec<String>>,
    known_cold_str_hashes: Option<Vec<YamlInteger>>,
}

/// The accesses to one symbol or string literal.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct Sampled"
)]
struct YamlSampledData {
    symbol: Option<String>,
    hash: Option<YamlInteger>,
    access_count: Option<YamlInteger>,
    locations: Option<Vec<YamlDataLocation>>,
}

/// A line that a sampled record names.
#[derive(Deserialize)]
#[serde(
    rename_all = "PascalCase",
    deny_unknown_fields,
    expecting = "struct Location"
)]
struct YamlDataLocation {
    file_name: String,
    line: YamlInteger,
}

/// A call-site entry in either form. Older releases wrote it as its bare list of frames.
struct AnyCallSite(YamlCallSite);

impl<'de> Deserialize<'de> for AnyCallSite {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(CallSiteVisitor)
            .map(AnyCallSite)
    }
}

/// The reader of an [`AnyCallSite`], which takes a mapping or a list.
struct CallSiteVisitor;

impl<'de> Visitor<'de> for CallSiteVisitor {
    type Value = YamlCallSite;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a call site")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<YamlCallSite, A::Error> {
        YamlCallSite::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, frames: A) -> Result<YamlCallSite, A::Error> {
        Ok(YamlCallSite {
            frames: Vec::deserialize(SeqAccessDeserializer::new(frames))?,
            callee_guids: None,
        })
    }
}

/// Records in the order of the file, each with its function's GUID.
pub type KeyedRecords = Vec<(u64, FunctionRecord)>;

/// Parses a list of records.
pub fn records(text: &str, profile: &mut Profile) -> Result<KeyedRecords, Fault> {
    convert_records(yaml::parse(text)?, profile)
}

/// Parses one or both of the top-level keys. Data accesses go straight into the profile.
pub fn document(text: &str, profile: &mut Profile) -> Result<KeyedRecords, Fault> {
    let document: YamlProfile = yaml::parse(text)?;
    if let Some(accesses) = document.data_access_profiles {
        add_data_accesses(accesses, &mut profile.data);
    }
    convert_records(document.heap_profile_records.unwrap_or_default(), profile)
}

fn add_data_accesses(accesses: YamlDataAccesses, data: &mut Vec<DataAccess>) {
    for sampled in accesses.sampled_records.unwrap_or_default() {
        data.push(convert_sampled(sampled));
    }
    for symbol in accesses.known_cold_symbols.unwrap_or_default() {
        data.push(DataAccess::known_cold(data_symbol(&symbol)));
    }
    for hash in accesses.known_cold_str_hashes.unwrap_or_default() {
        data.push(DataAccess::known_cold(AccessedData::Literal(hash.value)));
    }
}

fn convert_sampled(sampled: YamlSampledData) -> DataAccess {
    let data = match sampled.symbol {
        Some(symbol) => data_symbol(&symbol),
        None => AccessedData::Literal(sampled.hash.map_or(0, |hash| hash.value)),
    };
    let count = sampled.access_count.map_or(0, |count| count.value);
    let locations = sampled
        .locations
        .iter()
        .flatten()
        .map(|location| Position::new(&location.file_name, location.line.value as u32, 0))
        .collect();
    DataAccess {
        data,
        count: Some(count),
        locations,
    }
}

/// A global, without the suffix that ThinLTO gives one that it promotes.
fn data_symbol(symbol: &str) -> AccessedData {
    let stem = symbol.split(".llvm.").next().unwrap_or_default();
    AccessedData::Symbol(Name::new(stem))
}

fn convert_records(records: Vec<YamlRecord>, profile: &mut Profile) -> Result<KeyedRecords, Fault> {
    let mut converted = Vec::new();
    for written in records {
        let function = guid(&written.guid, profile)?;
        let mut record = FunctionRecord::default();
        for alloc in written.alloc_sites.unwrap_or_default() {
            record.allocs.push(convert_alloc(&alloc, profile)?);
        }
        for AnyCallSite(call) in written.call_sites.unwrap_or_default() {
            let entry = convert_call(&call, profile)?;
            if !call.frames.is_empty() {
                record.calls.push(entry);
            }
        }
        converted.push((function, record));
    }
    Ok(converted)
}

fn convert_alloc(alloc: &YamlAllocSite, profile: &mut Profile) -> Result<AllocSite, Fault> {
    let mut counters = Counters::default();
    for (name, number) in &alloc.mem_info_block {
        let is_known = counters.set(name, number.value);
        if !is_known {
            return Err(Fault::file(format!("there is no counter `{name}`")));
        }
    }
    if alloc.callstack.is_empty() {
        return Err(Fault::file("an allocation has an empty call stack"));
    }
    let stack = convert_stack(&alloc.callstack, profile)?;
    Ok(AllocSite { stack, counters })
}

fn convert_call(call: &YamlCallSite, profile: &mut Profile) -> Result<CallSiteEntry, Fault> {
    let stack = convert_stack(&call.frames, profile)?;
    let mut callees = Vec::new();
    for callee in call.callee_guids.iter().flatten() {
        callees.push(guid(callee, profile)?);
    }
    Ok(CallSiteEntry { stack, callees })
}

fn convert_stack(frames: &[YamlFrame], profile: &mut Profile) -> Result<StackId, Fault> {
    let mut ids = Vec::new();
    for frame in frames {
        let site = Site {
            guid: guid(&frame.function, profile)?,
            offset: line_or_column(frame.line_offset.value)?,
            column: line_or_column(frame.column.value)?,
        };
        let is_inline = boolean(&frame.is_inline_frame)?;
        ids.push(profile.add_frame(ProfileFrame { site, is_inline }));
    }
    Ok(profile.add_stack(&ids))
}

fn line_or_column(value: u64) -> Result<u32, Fault> {
    u32::try_from(value)
        .map_err(|_| Fault::file(format!("{value} is too large for a line or column")))
}

fn boolean(text: &str) -> Result<bool, Fault> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "on" => Ok(true),
        "false" | "no" | "n" | "off" => Ok(false),
        other => Err(Fault::file(format!("`{other}` is neither true nor false"))),
    }
}
