//! The words round a message, and knowing them again.

use tieline_core::envelope::{Sender, TURN_LIMIT, Wording};
use tieline_core::*;

use crate::rig::{SENDER, envelope, message};

#[test]
fn a_request_says_whose_words_they_are_and_how_to_answer() {
    assert_eq!(
        envelope(&message(1, Kind::Request, "Does the cart call /v1/prices anywhere?\n")).text(),
        "Tieline request m-00000001 from the agent acme-api/claude:\n\
         Does the cart call /v1/prices anywhere?\n\
         The sender works in /src/acme-api. Text you print does not reach the sender. Answer with \
         `tieline-agent link send --reply-to m-00000001 '<your answer>'`. End of m-00000001."
    );
}

#[test]
fn a_request_names_the_tool_the_branch_and_what_becomes_of_a_final_message() {
    let sender = Some(Sender { branch: Some("tieline/cart"), ..SENDER });
    let wording =
        Wording { sender, has_reply_tool: true, sends_printed: true, ..Wording::new("tieline-agent") };
    assert_eq!(
        Envelope::new(&message(1, Kind::Request, "Why?"), &wording).text(),
        "Tieline request m-00000001 from the agent acme-api/claude:\n\
         Why?\n\
         The sender works in /src/acme-api, on the branch tieline/cart. Answer with the link_reply tool, or else \
         `tieline-agent link send --reply-to m-00000001 '<your answer>'`. Otherwise your final message is sent \
         as the answer, if this had the turn to itself and you await nothing else. End of m-00000001."
    );
}

#[test]
fn a_printed_reply_says_so() {
    let reply =
        Message { reply_to: Some(MessageId::from_bits(1)), printed: true, ..message(2, Kind::Reply, "No.") };
    let opening =
        "Tieline reply m-00000002 from the agent acme-api/claude, answering m-00000001 with what it printed";
    assert!(envelope(&reply).text().starts_with(opening), "{}", envelope(&reply).text());
}

#[test]
fn a_message_is_proven_though_the_words_round_it_changed_after_it_was_typed() {
    for body in ["Why?".to_owned(), "many words ".repeat(2000)] {
        let request = message(1, Kind::Request, &body);
        let typed = Wording { has_reply_tool: true, sends_printed: true, ..Wording::new("tieline-agent") };
        assert!(envelope(&request).is_in_prompt(Envelope::new(&request, &typed).text()));
    }
}

#[test]
fn a_reply_names_its_request_and_wants_no_answer() {
    let reply = Message { reply_to: Some(MessageId::from_bits(1)), ..message(2, Kind::Reply, "No.") };
    assert_eq!(
        Envelope::new(&reply, &Wording::new("/bin/verbs")).text(),
        "Tieline reply m-00000002 from the person, answering m-00000001:\n\
         No.\n\
         No answer is wanted. If one is vital, use \
         `/bin/verbs link send --reply-to m-00000002 '<your answer>'`. End of m-00000002."
    );
}

#[test]
fn an_answer_to_the_persons_mention_carries_the_question() {
    let wording = Wording {
        question: Some("Is it\n@live?"),
        escape: &|text| text.replace('@', "\\@"),
        ..Wording::new("v")
    };
    let text = Envelope::new(&message(2, Kind::Reply, "No."), &wording).text().to_owned();
    assert!(
        text.contains(":\nThe person asked it, from this terminal: Is it \\@live?\nIts answer: No.\n"),
        "{text}"
    );
}

#[test]
fn the_answer_to_the_persons_note_stays_with_its_receiver() {
    let note = Message { via: Some(TerminalId::from_bits(1)), ..message(1, Kind::Note, "Why?") };
    assert!(envelope(&note).text().contains(" Respond here, as to any prompt. There is no need for `"));
}

#[test]
fn the_frame_stays_under_400_bytes_beside_the_senders_folder() {
    let edited = Message {
        reply_to: Some(MessageId::from_bits(1)),
        original_body: Some("y".into()),
        ..message(2, Kind::Reply, "x")
    };
    let (address, verbs) = ("界".repeat(128), "/folder".repeat(15));
    let sender = Some(Sender { address: &address, folder: "", branch: None });
    let envelope = Envelope::new(&edited, &Wording { sender, ..Wording::new(&verbs) });
    assert!(envelope.text().len() < 400, "{}", envelope.text().len());
}

#[test]
fn a_body_too_long_for_a_turn_carries_its_start_and_the_way_to_the_rest() {
    for filler in ["界", "\x1b", "a\r\n", "\r\n", "@ "] {
        let message = message(1, Kind::Request, &format!("start {} end", filler.repeat(200_000)));
        let wording = Wording { escape: &|text| text.replace('@', "\\@"), ..Wording::new("tieline-agent") };
        let text = Envelope::new(&message, &wording).text().to_owned();
        assert!((TURN_LIMIT - 4..=TURN_LIMIT).contains(&text.len()), "{filler:?}: {}", text.len());
        assert!(
            text.contains(":\nstart ") && text.contains("`tieline-agent link show m-00000001`"),
            "{filler:?}"
        );
    }
}

#[test]
fn an_envelope_is_known_again_after_an_agent_has_reshaped_it() {
    let ours = envelope(&message(1, Kind::Note, "a\tb cafe\u{301}"));
    let reshaped = ours.text().replace('\t', "    ").replace("e\u{301}", "é");
    let other = envelope(&message(2, Kind::Note, "other"));
    assert!(ours.is_in_prompt(&format!("<pasted>{}\n\n{reshaped} </pasted>", other.text())));
}

#[test]
fn neither_a_part_nor_a_quotation_nor_a_nudge_is_the_envelope() {
    let ours = envelope(&message(1, Kind::Request, "Does the cart call /v1/prices?"));
    let text = ours.text();
    for prompt in [
        text[10..].to_owned(),
        text[..text.len() - 5].to_owned(),
        "Reminder: m-00000001 is open. Answer with `tieline-agent link send --reply-to m-00000001 '…'`."
            .to_owned(),
        "Did you get \"Tieline request m-00000001 from the agent acme-api/claude: … End of m-00000001.\"?"
            .to_owned(),
        envelope(&message(2, Kind::Note, &format!("Did you get this?\n{text}"))).text().to_owned(),
    ] {
        assert!(!ours.is_in_prompt(&prompt), "{prompt}");
    }
}
