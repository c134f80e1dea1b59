//! A profile in any YAML style. Scalars are taken as text, since LLVM reads `010` as octal and YAML 1.2 does not.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Records, guid, integer};
use crate::input::{Fault, yaml};
use crate::memprof::profile::{self, Counters, DataAccess, Profile, Site, StackId};
use crate::symbols::{Name, Position};

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Number(u64);

impl TryFrom<String> for Number {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        integer(&text)
            .map(Number)
            .ok_or_else(|| format!("`{text}` is not a number"))
    }
}

macro_rules! mappings {
    ($(struct $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {
        $(#[derive(Deserialize)]
        #[serde(rename_all = "PascalCase", deny_unknown_fields)]
        struct $name { $($(#[$attribute])* $field: $type),* })*
    };
}

mappings! {
    struct Document { heap_profile_records: Option<Vec<Record>>, data_access_profiles: Option<Data> }
    struct Record { #[serde(rename = "GUID")] guid: String, alloc_sites: Option<Vec<AllocSite>>, call_sites: Option<Vec<AnyCallSite>> }
    struct AllocSite { callstack: Vec<Frame>, mem_info_block: BTreeMap<String, Number> }
    struct CallSite { frames: Vec<Frame>, callee_guids: Option<Vec<String>> }
    struct Frame { function: String, line_offset: Number, column: Number, is_inline_frame: String }
    struct Data { sampled_records: Option<Vec<Sampled>>, known_cold_symbols: Option<Vec<String>>, known_cold_str_hashes: Option<Vec<Number>> }
    struct Sampled { symbol: Option<String>, hash: Option<Number>, access_count: Option<Number>, locations: Option<Vec<Location>> }
    struct Location { file_name: String, line: Number }
}

/// Older releases wrote a call site as its bare list of frames.
struct AnyCallSite(CallSite);

impl<'de> Deserialize<'de> for AnyCallSite {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = CallSite;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a call site")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<CallSite, A::Error> {
                CallSite::deserialize(MapAccessDeserializer::new(map))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, frames: A) -> Result<CallSite, A::Error> {
                Ok(CallSite {
                    frames: Vec::deserialize(SeqAccessDeserializer::new(frames))?,
                    callee_guids: None,
                })
            }
        }
        deserializer.deserialize_any(Either).map(AnyCallSite)
    }
}

/// A list of records.
pub fn records(text: &str, profile: &mut Profile) -> Result<Records, Fault> {
    convert(yaml::parse(text)?, profile).map_err(Fault::file)
}

/// One or both of the top-level keys.
pub fn document(text: &str, profile: &mut Profile) -> Result<Records, Fault> {
    let Document {
        heap_profile_records,
        data_access_profiles,
    } = yaml::parse(text)?;
    if let Some(data) = data_access_profiles {
        let symbol = |name: String| Name::new(name.split(".llvm.").next().unwrap_or_default());
        for Sampled {
            symbol: name,
            hash,
            access_count,
            locations,
        } in data.sampled_records.unwrap_or_default()
        {
            let locations = locations
                .iter()
                .flatten()
                .map(|at| Position::new(&at.file_name, at.line.0 as u32, 0))
                .collect();
            let data = name.map(symbol).ok_or(hash.map_or(0, |hash| hash.0));
            profile.data.push(DataAccess {
                data,
                count: Some(access_count.map_or(0, |count| count.0)),
                locations,
            });
        }
        let symbols = data
            .known_cold_symbols
            .into_iter()
            .flatten()
            .map(|name| Ok(symbol(name)));
        let cold = symbols.chain(
            data.known_cold_str_hashes
                .into_iter()
                .flatten()
                .map(|hash| Err(hash.0)),
        );
        profile.data.extend(cold.map(|data| DataAccess {
            data,
            count: None,
            locations: Vec::new(),
        }));
    }
    convert(heap_profile_records.unwrap_or_default(), profile).map_err(Fault::file)
}

fn convert(records: Vec<Record>, profile: &mut Profile) -> Result<Records, String> {
    let mut converted = Vec::new();
    for record in records {
        let mut out = profile::Record::default();
        let function = guid(&record.guid, profile)?;
        for alloc in record.alloc_sites.unwrap_or_default() {
            let mut counters = Counters::default();
            if let Some((name, _)) = alloc
                .mem_info_block
                .iter()
                .find(|(name, value)| !counters.set(name, value.0))
            {
                return Err(format!("there is no counter `{name}`"));
            }
            if alloc.callstack.is_empty() {
                return Err("an allocation has an empty call stack".into());
            }
            out.allocs.push(profile::AllocSite {
                stack: stack(&alloc.callstack, profile)?,
                counters,
            });
        }
        for AnyCallSite(call) in record.call_sites.unwrap_or_default() {
            let stack = stack(&call.frames, profile)?;
            let callees = call
                .callee_guids
                .iter()
                .flatten()
                .map(|callee| guid(callee, profile))
                .collect::<Result<_, _>>()?;
            out.calls
                .extend((!call.frames.is_empty()).then_some(profile::CallSite { stack, callees }));
        }
        converted.push((function, out));
    }
    Ok(converted)
}

fn stack(frames: &[Frame], profile: &mut Profile) -> Result<StackId, String> {
    let mut ids = Vec::new();
    for frame in frames {
        let narrow = |number: &Number| {
            u32::try_from(number.0)
                .map_err(|_| format!("{} is too large for a line or column", number.0))
        };
        let site = Site {
            guid: guid(&frame.function, profile)?,
            offset: narrow(&frame.line_offset)?,
            column: narrow(&frame.column)?,
        };
        let is_inline = match frame.is_inline_frame.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "on" => true,
            "false" | "no" | "n" | "off" => false,
            other => return Err(format!("`{other}` is neither true nor false")),
        };
        ids.push(profile.add_frame(profile::ProfileFrame { site, is_inline }));
    }
    Ok(profile.add_stack(&ids))
}
