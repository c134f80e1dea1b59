//! Nests the decisions of one compilation.
//!
//! Successes arrive depth first, but all name the compiled method as their inliner. Only the tree that
//! `DOTNET_RichDebugInfo=1` adds gives their depth. Its node 0 is the method, and its node k the k-th success.
//!
//! A refusal that names another inliner was met while that callee was being read, and comes just before its success.
//! Any other is made in the same walk as the successes, and only its place between two of them tells where it is.

use super::events::Decided;
use super::model::{Call, Verdict};
use crate::input::Cursor;

/// The node of the compiled method. As a link it means that there is none.
const METHOD: usize = 0;

/// The calls of one compilation.
#[derive(Default)]
pub struct Nested {
    pub calls: Vec<Call>,
    pub is_flat: bool,
    pub orphaned_refusals: usize,
}

/// A node of the runtime's tree.
struct Links {
    first_child: usize,
    next_sibling: usize,
}

/// The parent of each node of the runtime's tree, if that is whole and in depth-first order. .NET 8 loses some links.
pub fn parents_in_tree(bytes: &[u8], pointer_size: usize) -> Option<Vec<usize>> {
    let nodes = read_links(bytes, pointer_size)?;
    let mut parents = vec![None; nodes.len()];
    *parents.first_mut()? = Some(METHOD);
    for (parent, links) in nodes.iter().enumerate() {
        let mut child = links.first_child;
        while child != METHOD {
            if parents.get_mut(child)?.replace(parent).is_some() {
                return None;
            }
            child = nodes[child].next_sibling;
        }
    }
    let parents: Vec<usize> = parents.into_iter().collect::<Option<_>>()?;
    is_depth_first(&parents).then_some(parents)
}

fn read_links(bytes: &[u8], pointer_size: usize) -> Option<Vec<Links>> {
    let mut fields = Cursor::new(bytes);
    let count = fields.u32().ok()?;
    let _mappings = fields.u32().ok()?;
    let mut nodes = Vec::new();
    for _ in 0..count {
        let _method = fields.take(pointer_size).ok()?;
        // The runtime writes garbage here.
        let _il_offset = fields.u32().ok()?;
        nodes.push(Links {
            first_child: fields.u32().ok()? as usize,
            next_sibling: fields.u32().ok()? as usize,
        });
    }
    Some(nodes)
}

/// Whether each node's parent is on the path to the node before it.
fn is_depth_first(parents: &[usize]) -> bool {
    let mut path = vec![METHOD];
    for (node, parent) in parents.iter().enumerate().skip(1) {
        while path.pop_if(|last| last != parent).is_some() {}
        if path.is_empty() {
            return false;
        }
        path.push(node);
    }
    true
}

/// Nests `decisions` by the runtime's tree. Without one that fits them, the successes become a flat list.
pub fn nest(decisions: &[Decided], parents: Option<&[usize]>) -> Nested {
    let is_success = |decided: &&Decided| matches!(decided.verdict, Verdict::Inlined);
    let successes: Vec<&Decided> = decisions.iter().filter(is_success).collect();
    let parents = parents.filter(|parents| parents.len() == successes.len() + 1);
    let parent_of = |node: usize| {
        parents
            .and_then(|all| all.get(node).copied())
            .unwrap_or(METHOD)
    };

    let mut nested = Nested {
        is_flat: parents.is_none() && successes.len() > 1,
        ..Nested::default()
    };
    // The index in `calls` of each node so far. The method is no call.
    let mut call_of_node = vec![None];
    let mut held: Vec<&Decided> = Vec::new();
    for decided in decisions {
        let next_node = call_of_node.len();
        let last_node = next_node - 1;
        // A call between two successes is on the path from the last one up to this node, so this node holds it.
        let highest = parent_of(next_node);
        if is_success(&decided) {
            let is_uncertain = parents.is_none() && last_node != METHOD;
            let own = Some(nested.calls.len());
            nested.add(decided, call_of_node[highest], is_uncertain);
            call_of_node.push(own);
            for refusal in held.drain(..) {
                if refusal.inliner == decided.callee {
                    nested.add(refusal, own, false);
                } else {
                    nested.orphaned_refusals += 1;
                }
            }
        } else if decided.inliner != decided.compiled {
            held.push(decided);
        } else {
            nested.orphaned_refusals += held.drain(..).count();
            // Two instances of a generic method have one name, so the inliner may be the next success.
            let next_success = successes.get(last_node);
            let may_be_early = next_success.is_some_and(|next| next.callee == decided.inliner);
            let is_uncertain = highest != last_node || may_be_early;
            nested.add(decided, call_of_node[highest], is_uncertain);
        }
    }
    nested.orphaned_refusals += held.len();
    nested
}

impl Nested {
    fn add(&mut self, decided: &Decided, parent: Option<usize>, is_parent_uncertain: bool) {
        self.calls.push(Call {
            callee: decided.callee.clone(),
            verdict: decided.verdict.clone(),
            parent,
            is_parent_uncertain,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbols::Name;

    /// Nests the events of the method `M`. `+a` is a success, `-a` a refusal, and `-a@b` one that names `b` as inliner.
    fn nested(events: &str, parents: Option<&[usize]>) -> String {
        let decided = |event: &str| {
            let (callee, inliner) = event[1..].split_once('@').unwrap_or((&event[1..], "M"));
            let refused = Verdict::Refused {
                reason: "".into(),
                holds_everywhere: false,
            };
            Decided {
                compiled: Name::new("M"),
                inliner: Name::new(inliner),
                callee: Name::new(callee),
                verdict: if event.starts_with('+') {
                    Verdict::Inlined
                } else {
                    refused
                },
            }
        };
        let decisions: Vec<Decided> = events.split(' ').map(decided).collect();
        let calls = nest(&decisions, parents).calls;
        let describe = |call: &Call| {
            let parent = call
                .parent
                .map_or("M", |parent| calls[parent].callee.symbol());
            let doubt = if call.is_parent_uncertain { "?" } else { "" };
            format!("{parent}/{}{doubt}", call.callee.symbol())
        };
        calls.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_refusal_goes_under_the_highest_node_that_may_hold_it() {
        assert_eq!(
            nested("-w +a -x +b -y +c -z", Some(&[0, 0, 1, 1])),
            "M/w M/a a/x a/b a/y? a/c M/z?"
        );
    }

    #[test]
    fn an_early_refusal_waits_for_its_inliner() {
        assert_eq!(nested("-x@a +a -y@lost -lost", None), "M/a a/x M/lost?");
        assert_eq!(nested("-x +M", None), "M/x? M/M");
    }

    #[test]
    fn a_tree_of_another_size_is_not_used() {
        assert_eq!(nested("+a +b", Some(&[0, 0, 1, 2])), "M/a M/b?");
    }

    #[test]
    fn a_tree_with_a_lost_link_a_circle_or_a_wild_link_is_refused() {
        let parents = |links: &[[u32; 2]]| {
            let mut words = vec![links.len() as u32, 0];
            for [child, sibling] in links {
                words.extend([0, 0, *child, *sibling]);
            }
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            parents_in_tree(&bytes, 4)
        };
        assert_eq!(
            parents(&[[3, 0], [2, 0], [0, 0], [0, 1]]),
            Some(vec![0, 0, 1, 0])
        );
        assert_eq!(parents(&[[2, 0], [0, 0], [0, 0]]), None);
        assert_eq!(parents(&[[1, 0], [0, 1]]), None);
        assert_eq!(parents(&[[0, 0], [2, 0], [1, 0]]), None);
        assert_eq!(parents(&[[9, 0]]), None);
    }
}
