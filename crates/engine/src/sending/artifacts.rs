//! Describing and storing the copy that a message shares, and noticing when it is lost.

use tieline_core::text::preview;
use tieline_core::{
    ARTIFACT_LIMIT, Artifact, Code, Form, Message, Party, Refusal, TerminalId, safe_file_name,
};
use tieline_protocol::{Attachment, Bytes};

use crate::delivery::Delivery;
use crate::{Context, ledger, messages};

/// How many of the files that a diff leaves out are named, and in how many characters each.
const MOST_LEFT_OUT: usize = 20;
const LEFT_OUT_LENGTH: usize = 120;
const PIXELS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// What a message says of its attachment.
pub fn describe(
    Attachment { name, bytes: Bytes(bytes), left_out }: &Attachment,
) -> Result<Artifact, Refusal> {
    if bytes.len() as u64 > ARTIFACT_LIMIT {
        let cause = format!("An artifact has at most {} MiB.", ARTIFACT_LIMIT >> 20);
        return Err(Refusal::new(Code::TooLarge, cause, "Share a smaller part."));
    }
    let (named, rest) = left_out.split_at(left_out.len().min(MOST_LEFT_OUT));
    let rest = (!rest.is_empty()).then(|| format!("{} more", rest.len()));
    Ok(Artifact {
        name: safe_file_name(name),
        size: bytes.len() as u32,
        form: form_of(bytes),
        left_out: named.iter().map(|file| preview(file, LEFT_OUT_LENGTH)).chain(rest).collect(),
        digest: Some(Artifact::digest_of(bytes)),
    })
}

/// Whether a repeat of a send has the same file as the first, or like it none.
pub fn carries(first: &Message, attachment: Option<&Attachment>) -> bool {
    match (&first.artifact, attachment) {
        (Some(first), Some(Attachment { name, bytes: Bytes(bytes), .. })) => {
            first.name == safe_file_name(name) && first.describes(bytes)
        }
        (first, attachment) => first.is_none() && attachment.is_none(),
    }
}

/// Stores a copy for each of the messages, or none.
pub fn store(
    cx: &mut Context,
    messages: &[&Message],
    attachment: Option<&Attachment>,
) -> Result<(), Refusal> {
    let Some(Attachment { bytes: Bytes(bytes), .. }) = attachment else { return Ok(()) };
    let paths: Vec<_> = messages.iter().filter_map(|message| messages::artifact_path(cx, message)).collect();
    let quota_mib = cx.settings().artifacts.quota_mib.get();
    cx.machine.store_artifacts(&paths, bytes, quota_mib)
}

/// Rewords the messages to a terminal whose copies have gone or come back. Call it just before any can go in.
pub fn check_copies(cx: &mut Context, delivery: &mut Delivery, receiver: TerminalId) -> ledger::Result<()> {
    if cx.terminals.note_room_for_bodies(receiver, cx.machine.can_store_a_body()) {
        delivery.sync_all_to(cx, receiver)?;
    }
    if cx.terminals.get(receiver).is_none_or(|open| open.shares.are_none()) {
        return Ok(());
    }
    let mut shares = cx.ledger.on_their_way_to(Party::Terminal(receiver))?;
    shares.retain(|message| message.artifact.is_some());
    let is_lost = |message: &&Message| {
        let copy = messages::artifact_path(cx, message).zip(message.artifact.as_ref());
        !copy.is_some_and(|(path, artifact)| cx.machine.has_copy(&path, artifact))
    };
    let lost = shares.iter().filter(is_lost).map(|message| message.id).collect();
    if cx.terminals.note_shares(receiver, shares.is_empty(), lost) {
        delivery.sync_all_to(cx, receiver)?;
    }
    Ok(())
}

fn form_of(bytes: &[u8]) -> Form {
    let image =
        infer::get(bytes).map(|kind| kind.mime_type()).filter(|media_type| PIXELS.contains(media_type));
    match image {
        Some(media_type) => Form::Image { media_type: media_type.to_owned() },
        None if bytes.starts_with(b"diff --git ") => Form::Diff,
        None if str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')) => Form::Text,
        None => Form::Binary,
    }
}
