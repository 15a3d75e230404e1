//! No query costs more as the past grows. SQLite's own count of steps says so, and no clock.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rusqlite::{Statement, StatementStatus};
use tieline_core::address::Address;
use tieline_core::{
    Evidence, Kind, Link, LinkId, Message, MessageId, Notice, Party, State, TerminalId, WaitReason,
};
use tieline_protocol::{ActivityQuery, Recipe, Topic};

use super::{Ledger, MessageFilter, Result, Terminal};

const ANN: u64 = 1;
const BOB: u64 = 2;
/// Far below what is stored, so that every list is full.
const LIMIT: u32 = 5;
/// More than a batch of expiry, even in the smaller ledger.
const STORIES: u64 = 60;

thread_local! {
    /// The costliest run of each query.
    static STEPS: RefCell<BTreeMap<String, i32>> = RefCell::default();
}

pub(crate) fn count_steps(sql: &str, statement: &Statement) {
    let steps = statement.reset_status(StatementStatus::VmStep);
    STEPS.with_borrow_mut(|all| {
        all.insert(sql.to_owned(), all.get(sql).map_or(steps, |&most| steps.max(most)))
    });
}

fn party(number: u64) -> Party {
    Party::Terminal(TerminalId::from_bits(number))
}

fn add_terminal(ledger: &mut Ledger, number: u64, is_removed: bool) -> Result<TerminalId> {
    let address =
        Address { id: TerminalId::from_bits(number), project: "shop".into(), name: number.to_string() };
    let terminal = Terminal::new(address, "/shop".into(), 1, None, Recipe::default());
    ledger.save_terminal(&Terminal { is_removed, ..terminal.clone() })?;
    Ok(terminal.address.id)
}

/// One of everything that piles up, nearly all of it between the same three parties.
fn add_story(ledger: &mut Ledger, story: u64) -> Result<()> {
    ledger.set_time(story as i64);
    let id = |part| MessageId::from_bits(story * 8 + part);
    let message = |part, kind, from, to| Message {
        state: State::Delivered(Evidence::Transcript),
        ..Message::new(id(part), kind, from, to, "the same words".into(), story as i64)
    };
    let via = party(ANN).terminal();
    for message in [
        Message {
            state: State::Answered(Evidence::Reply),
            ..message(0, Kind::Request, party(ANN), party(BOB))
        },
        Message { reply_to: Some(id(0)), ..message(1, Kind::Reply, party(BOB), party(ANN)) },
        Message { round: Some(id(2)), ..message(2, Kind::Request, party(ANN), party(BOB)) },
        Message { notice: Some(Notice::Nudge(id(2))), ..message(3, Kind::Note, Party::Person, party(BOB)) },
        Message { via, ..message(4, Kind::Request, Party::Person, party(BOB)) },
        Message { reply_to: Some(id(4)), ..message(5, Kind::Reply, party(BOB), Party::Person) },
    ] {
        ledger.add_message(&message, Some(&message.id.to_string()))?;
        ledger.log_step(message.id, "queued", "It is queued.", "It is next in line.")?;
        ledger.index_message(message.id, &message.body)?;
    }
    let gone = add_terminal(ledger, story + 100, true)?;
    ledger.log(Topic::Terminal, super::Subject::Terminal(gone), "removed", "It was removed.")?;
    ledger.add_action(&story.to_string())
}

/// All that runs at a start, for a call, for the page or as a chore. Only a terminal that comes or goes
/// reads all of its open messages.
fn run_every_query(ledger: &mut Ledger) -> Result<()> {
    let ann = TerminalId::from_bits(ANN);
    let bob = TerminalId::from_bits(BOB);
    let id = MessageId::from_bits(0);
    ledger.terminals()?;
    ledger.pending_helpers()?;
    ledger.terminals_called("1")?;
    ledger.terminal_named("/shop", "1")?;
    let unstarted = add_terminal(ledger, 3, false)?;
    ledger.discard_terminal(unstarted)?;
    ledger.save_link(&Link::between(LinkId::from_bits(1), ann, bob))?;
    ledger.link_between(ann, bob)?;
    ledger.links_of(ann)?;
    ledger.forget_links_of(ann)?;

    let message = ledger.message(id)?.expect("the first story's");
    ledger.save_state(&message)?;
    ledger.save_edit(&message)?;
    ledger.mark_read_by_person(id)?;
    ledger.oldest_unread(None, LIMIT)?;
    ledger.has_step(id, "read")?;
    ledger.replies_to(id)?;
    ledger.round(id)?;
    ledger.notices_about(id)?;
    ledger.all_on_their_way(Ok)?;
    ledger.latest(MessageFilter::OpenVia(ann), LIMIT, Ok)?;
    ledger.renamings()?;
    for from in [Party::Person, party(ANN), party(BOB)] {
        ledger.message_with_key(from, "new")?;
        ledger.has_expired_send(from, "new")?;
        ledger.on_their_way_to(from)?;
        ledger.count_on_their_way(from, party(BOB))?;
        ledger.count_waiting_for_person(from, LIMIT)?;
        ledger.has_waiting_for(&WaitReason::Approval, from, party(BOB))?;
        ledger.count_sent_since(from, party(BOB), i64::MAX)?;
        for filter in
            [MessageFilter::OpenFrom(from), MessageFilter::OpenTo(from), MessageFilter::SettledFrom(from)]
        {
            ledger.latest(filter, LIMIT, Ok)?;
        }
    }
    for filter in [
        MessageFilter::Settled,
        MessageFilter::Unanswered,
        MessageFilter::AskedOfPerson,
        MessageFilter::SettledVia(ann),
        MessageFilter::SettledVia(bob),
    ] {
        ledger.latest(filter, LIMIT, Ok)?;
    }

    ledger.timeline(id)?;
    ledger.latest_position()?;
    ledger.was_named_since(ann, i64::MAX)?;
    ledger.has_namesake_left_since(&ledger.known_terminal(ann)?.address, i64::MAX)?;
    for subject in [None, Some(ann.to_string())] {
        ledger.log_entries(subject.as_deref(), LIMIT)?;
    }
    for (topic, search) in [(None, ""), (Some(Topic::Setting), ""), (None, "same wor"), (None, "absent")] {
        ledger.feed(&ActivityQuery { topic, search: search.into(), before: None, limit: LIMIT })?;
    }

    let recent = ledger.latest_position()? - 20;
    ledger.log_entries_after(None, recent, LIMIT)?;
    ledger.ids_starting_with("m-0", LIMIT)?;
    for ends in [&[][..], &[party(ANN)], &[party(3)], &[party(ANN), party(BOB)], &[party(ANN), party(3)]] {
        ledger.latest_between(ends, "", LIMIT)?;
        ledger.next_between(ends, "", recent, LIMIT)?;
        ledger.next_between(ends, "same", recent, LIMIT)?;
    }
    ledger.latest_between(&[party(ANN)], "same", LIMIT)?;

    let mut walk = ledger.walk_open(None, |_, _| ())?;
    while let Some(after) = walk.continue_value() {
        walk = ledger.walk_open(Some(after), |_, _| ())?;
    }
    for cutoff in [0, i64::MAX] {
        let after = ledger.expire_messages(cutoff, &[], None)?.continue_value();
        let _ = (
            ledger.expire_messages(cutoff, &[], after)?,
            ledger.expire_events(cutoff)?,
            ledger.expire_actions(cutoff)?,
        );
    }
    Ok(())
}

fn steps_with(stories: u64) -> Result<BTreeMap<String, i32>> {
    let mut ledger = Ledger::in_memory();
    STEPS.take();
    ledger.begin(false)?;
    for number in [ANN, BOB] {
        add_terminal(&mut ledger, number, false)?;
    }
    (0..stories).try_for_each(|story| add_story(&mut ledger, story))?;
    run_every_query(&mut ledger)?;
    Ok(STEPS.take())
}

#[test]
fn no_query_takes_more_steps_in_a_ledger_ten_times_as_large() {
    let small = steps_with(STORIES).unwrap();
    let large = steps_with(10 * STORIES).unwrap();
    let grown: Vec<_> = large.iter().filter(|&(sql, &steps)| steps > 2 * small[sql]).collect();
    assert!(grown.is_empty(), "{grown:#?}");
}
