//! The grid that takes over while agents talk.

use tieline_core::TerminalId;
use tieline_core::layout::{Orchestration, QUIET};

use crate::rig::{millis, seconds};

fn terminals<const COUNT: usize>(numbers: [u64; COUNT]) -> [TerminalId; COUNT] {
    numbers.map(TerminalId::from_bits)
}

#[test]
fn the_asker_comes_first_and_a_pane_keeps_its_terminal_while_there_is_room() {
    let mut orchestration = Orchestration::default();
    orchestration.goes_on(&terminals([1, 2]), seconds(0));
    orchestration.goes_on(&terminals([3, 1]), seconds(1));
    assert_eq!(
        orchestration.layout().unwrap().panes,
        [&terminals([1, 2, 3]).map(Some)[..], &[None]].concat()
    );
    orchestration.goes_on(&terminals([1, 4, 1, 5]), seconds(2));
    assert_eq!(orchestration.layout().unwrap().panes, terminals([1, 5, 3, 4]).map(Some));
}

#[test]
fn the_persons_change_holds_until_the_project_has_been_quiet() {
    let mut orchestration = Orchestration::default();
    orchestration.goes_on(&terminals([1, 2]), seconds(0));
    orchestration.overrule();
    orchestration.goes_on(&terminals([3, 4]), seconds(60));
    assert_eq!(orchestration.layout(), None);
    assert!(!orchestration.is_over(seconds(60) + QUIET - millis(1)));
    assert!(orchestration.is_over(seconds(60) + QUIET));
}
