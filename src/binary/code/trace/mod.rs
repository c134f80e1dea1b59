//! Finds the constants that some calls are passed, such as the function and the stack size of each task.
//!
//! The walk joins all paths, and so cannot tell which size goes with which function in a loop over a table. A trace runs
//! the few functions that matter with real numbers instead. Where a value comes from a function's own arguments, the trace
//! starts again from each caller. Every call gives at least one [`Sighting`], if only of unknown values.
//!
//! | Files | Their job |
//! | --- | --- |
//! | `request` | What is asked, and what is answered. |
//! | `value`, `cells`, `path`, `effects` | What is known on one path. |
//! | `junctions`, `run`, `visits` | One trace, and what its probes read. |

mod cells;
mod effects;
mod junctions;
mod path;
mod request;
mod run;
mod value;
mod visits;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub use self::effects::{LIBRARY_FUNCTIONS, library_effect};
pub use self::request::{Effect, Member, Probe, Request, Seen, Sighting, Trigger, Wanted};
use self::run::{Care, Outcome, Trace};
use self::value::{Trust, Value};
use self::visits::{Route, Visit};
use super::Analysis;
use super::results::{Site, Target};
use crate::binary::functions::ObjectFunctionId;

/// The most work of all traces of one file, counted in instructions.
const MOST_WORK: u64 = 3_000_000;
/// The most functions in a chain of wrappers.
const LONGEST_CHAIN: usize = 6;

/// The sites of some calls, by the function that makes them.
type Sites = BTreeMap<ObjectFunctionId, BTreeSet<Site>>;

/// A chain of functions, with the routes through it whose values are sought.
struct Job {
    chain: Vec<ObjectFunctionId>,
    routes: Vec<Route>,
    functions: KnownFunctions,
}

/// The functions that shorter routes have found, where only their sizes are still sought.
type KnownFunctions = BTreeMap<Route, Vec<Value>>;

impl Job {
    /// The functions of the longest end of `route` for which they are known.
    fn known_functions(&self, route: &Route) -> Option<&Vec<Value>> {
        (1..route.sites.len()).find_map(|start| {
            self.functions.get(&Route {
                probe: route.probe,
                sites: route.sites[start..].to_vec(),
            })
        })
    }
}

/// The state of answering one request.
struct Search<'s, 'a> {
    analysis: &'s Analysis<'s, 'a>,
    request: &'s Request<'a>,
    jobs: VecDeque<Job>,
    work: u64,
    sightings: Vec<Sighting>,
}

pub fn sightings<'a>(analysis: &Analysis<'_, 'a>, request: &Request<'a>) -> Vec<Sighting> {
    let mut search = Search {
        analysis,
        request,
        jobs: VecDeque::new(),
        work: MOST_WORK,
        sightings: Vec::new(),
    };
    search.add_first_jobs();
    while let Some(job) = search.jobs.pop_front() {
        search.run(&job);
    }
    search.sightings.sort_unstable();
    search.sightings.dedup();
    search.sightings
}

impl<'a> Search<'_, 'a> {
    fn add_first_jobs(&mut self) {
        let mut routes: BTreeMap<ObjectFunctionId, Vec<Route>> = BTreeMap::new();
        for (index, probe) in self.request.probes.iter().enumerate() {
            let mut places = match probe.trigger {
                Trigger::Call(target) => self.calls_of(target),
                Trigger::Address(address) => self.instruction_at(address),
            };
            places.retain(|function, _| !probe.except_in.contains(function));
            for (function, sites) in places {
                let of_function = routes.entry(function).or_default();
                of_function.extend(sites.into_iter().map(|site| Route {
                    probe: index,
                    sites: vec![site],
                }));
            }
        }
        for (function, routes) in routes {
            let chain = vec![function];
            let functions = BTreeMap::new();
            self.jobs.push_back(Job {
                chain,
                routes,
                functions,
            });
        }
    }

    fn calls_of(&self, target: Target<'a>) -> Sites {
        let mut sites = Sites::new();
        for (caller, code) in self.analysis.functions.entries() {
            for call in &code.calls {
                if call.target == target && !code.is_fragment {
                    sites.entry(caller).or_default().insert(call.site);
                }
            }
        }
        sites
    }

    fn instruction_at(&self, address: u64) -> Sites {
        let Some(site) = self.analysis.site_at(address) else {
            return Sites::new();
        };
        let mut functions = self.analysis.functions.entries();
        let mut function = site.part;
        if self.analysis.functions[site.part].is_fragment
            && let Some((whole, _)) = functions.find(|(_, code)| code.followed.contains(&site.part))
        {
            function = whole;
        }
        Sites::from([(function, BTreeSet::from([site]))])
    }

    fn trace(&mut self, job: &Job, care: Care) -> Outcome {
        Trace::new(self.analysis, self.request, &job.chain, care).run(&mut self.work)
    }

    fn run(&mut self, job: &Job) {
        let quick = self.trace(job, Care::Quick);
        let mut thorough = None;
        let mut callers = None;
        let mut functions = job.functions.clone();
        let mut for_callers = Vec::new();
        for route in &job.routes {
            let mut visits = self.visits(&quick, route);
            let mut is_traced_further = self.is_for_callers(job, &visits, &mut callers);
            if !is_traced_further && !visits.iter().all(|visit| visit.is_known()) {
                let thorough = thorough.get_or_insert_with(|| self.trace(job, Care::Thorough));
                if !thorough.is_cut_short || quick.is_cut_short {
                    visits = self.visits(thorough, route);
                    is_traced_further = self.is_for_callers(job, &visits, &mut callers);
                }
            }
            if is_traced_further {
                for_callers.push(route);
                let found = visits.iter().map(|visit| visit.function);
                if found
                    .clone()
                    .all(|function| matches!(function, Value::Number(_)))
                {
                    functions.insert(route.clone(), found.collect());
                }
            }
            if !is_traced_further || self.analysis.is_entered_otherwise(job.chain[0]) {
                self.add_sightings(job, route, &visits);
            }
        }
        self.add_jobs_of_callers(job, callers.unwrap_or_default(), &for_callers, &functions);
    }

    /// Whether traces from the callers can tell more than `visits` do. `callers` is filled in when it is first needed.
    fn is_for_callers(&mut self, job: &Job, visits: &[Visit], callers: &mut Option<Sites>) -> bool {
        let lacks_function = visits
            .iter()
            .any(|visit| visit.function == Value::FromCaller);
        // One size that no caller can know leaves the task without any.
        let lacks_size = visits.iter().any(|visit| visit.size == Value::FromCaller)
            && visits.iter().all(|visit| visit.size != Value::Unknown);
        (lacks_function || lacks_size)
            && !callers
                .get_or_insert_with(|| self.callers_to_trace(job))
                .is_empty()
    }

    /// The visits of a route, with an unknown one if there may be others.
    fn visits(&self, outcome: &Outcome, route: &Route) -> Vec<Visit> {
        let mut visits = outcome.visits.of(&self.analysis.image, route);
        // A wrapper may choose among several calls by its arguments.
        let is_ruled_out = route.sites.len() > 1 && outcome.entered.contains(&route.sites[0]);
        if outcome.is_cut_short || (visits.is_empty() && !is_ruled_out) {
            visits.push(Visit::UNKNOWN);
        }
        visits
    }

    /// The calls of a chain's first function. There are none if they are recursive, or if the search is at a limit.
    fn callers_to_trace(&mut self, job: &Job) -> Sites {
        if job.chain.len() == LONGEST_CHAIN || self.work == 0 {
            return Sites::new();
        }
        self.work = self
            .work
            .saturating_sub(self.analysis.functions.len() as u64);
        let callers = self.calls_of(Target::Function(job.chain[0]));
        if callers.keys().any(|caller| job.chain.contains(caller)) {
            return Sites::new();
        }
        callers
    }

    fn add_jobs_of_callers(
        &mut self,
        job: &Job,
        callers: Sites,
        routes: &[&Route],
        functions: &KnownFunctions,
    ) {
        for (caller, sites) in callers {
            let mut routes = routes.to_vec();
            routes.retain(|route| !self.request.probes[route.probe].except_in.contains(&caller));
            if routes.is_empty() {
                continue;
            }
            let mut longer = Job {
                chain: [&[caller], &job.chain[..]].concat(),
                routes: Vec::new(),
                functions: functions.clone(),
            };
            for site in sites {
                longer.routes.extend(routes.iter().map(|route| Route {
                    probe: route.probe,
                    sites: [&[site], &route.sites[..]].concat(),
                }));
            }
            self.jobs.push_back(longer);
        }
    }

    fn add_sightings(&mut self, job: &Job, route: &Route, visits: &[Visit]) {
        for visit in visits {
            let functions = match job.known_functions(route) {
                Some(known) if visit.function == Value::Unknown => known.as_slice(),
                _ => std::slice::from_ref(&visit.function),
            };
            for &function in functions {
                self.sightings.push(Sighting {
                    probe: route.probe,
                    caller: job.chain[0],
                    site: route.sites[0],
                    function: seen(function),
                    size: seen(visit.size),
                });
            }
        }
    }
}

fn seen(value: Value) -> Seen {
    match value {
        Value::Number(number) if number.trust == Trust::Initial => Seen::Initial(number.value),
        Value::Number(number) => Seen::Constant(number.value),
        _ => Seen::Unknown,
    }
}
