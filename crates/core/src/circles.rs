//! Agents that wait for each other's answers in a circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Each pair is an asker and the one that it waits for. Everybody who is in a circle is in at least
/// one of those returned, which list their members in the order of waiting.
pub fn circles<Agent: Copy + Ord>(waits: &BTreeSet<(Agent, Agent)>) -> Vec<Vec<Agent>> {
    let mut found: Vec<Vec<Agent>> = Vec::new();
    for &(start, _) in waits {
        if !found.iter().flatten().any(|&member| member == start) {
            found.extend(shortest_through(start, waits));
        }
    }
    found
}

fn shortest_through<Agent: Copy + Ord>(start: Agent, waits: &BTreeSet<(Agent, Agent)>) -> Option<Vec<Agent>> {
    let mut awaited_by = BTreeMap::new();
    let mut frontier = VecDeque::from([start]);
    while let Some(current) = frontier.pop_front() {
        for &(_, next) in waits.iter().filter(|(asker, _)| *asker == current) {
            if next == start {
                let mut circle: Vec<Agent> =
                    std::iter::successors(Some(current), |member| awaited_by.get(member).copied()).collect();
                circle.reverse();
                return Some(circle);
            }
            awaited_by.entry(next).or_insert_with(|| {
                frontier.push_back(next);
                current
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_circle_is_found_once_and_a_chain_that_leads_into_one_is_no_part_of_it() {
        let waits = [(0, 1), (1, 3), (3, 2), (2, 1), (4, 5), (5, 4), (5, 6)].into();
        assert_eq!(circles(&waits), [vec![1, 3, 2], vec![4, 5]]);
        assert!(circles(&[(0, 1), (0, 2), (1, 2)].into()).is_empty());
    }
}
