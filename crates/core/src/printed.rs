//! When a turn's final message may be sent as the answer that its agent did not send.

use crate::turn::FinishedTurn;
use crate::{Kind, Message, Party};

/// Why a final message stays where it was printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Withheld {
    #[strum(to_string = "the turn also held words that were not the asker's")]
    OtherWords,
    #[strum(to_string = "the person wrote to the agent after it, and the whole turn was not watched")]
    Unwatched,
    #[strum(to_string = "the turn also held another sender's request")]
    AnotherRequest,
    #[strum(to_string = "the agent still awaits an answer of its own")]
    AwaitsPeer,
    #[strum(to_string = "the agent still awaits work in the background")]
    AwaitsBackground,
}

/// `held` is every message that the turn held, with each nudge replaced by its request. `own` is the
/// open messages that the agent has sent. A nudge may well find the agent waiting for what an earlier
/// turn started, and its final message then only says so.
pub fn check(
    turn: &FinishedTurn,
    request: &Message,
    was_nudged: bool,
    held: &[Message],
    own: &[Message],
) -> Result<(), Withheld> {
    // The person's requests from two terminals are answered in two places.
    let is_from_the_asker = |message: &Message| (message.from, message.via) == (request.from, request.via);
    let is_from_the_person = |message: &Message| message.from == Party::Person && message.notice.is_none();
    let mut others = held.iter().filter(|message| !is_from_the_asker(message));

    if turn.has_other_words || others.clone().any(is_from_the_person) {
        Err(Withheld::OtherWords)
    } else if turn.has_unwatched_keys {
        Err(Withheld::Unwatched)
    } else if others.any(|message| message.kind == Kind::Request) {
        Err(Withheld::AnotherRequest)
    } else if awaits_peer_for(request, own) {
        Err(Withheld::AwaitsPeer)
    } else if turn.awaits_background || (was_nudged && turn.has_background) {
        Err(Withheld::AwaitsBackground)
    } else {
        Ok(())
    }
}

/// Ending its turn is how an agent waits for an answer that it needs for its own.
pub fn awaits_peer_for(request: &Message, own: &[Message]) -> bool {
    own.iter().any(|sent| sent.kind == Kind::Request && sent.sent_at >= request.sent_at)
}
