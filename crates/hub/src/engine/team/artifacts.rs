//! Keeping the copy that a message shares, and giving it out.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tieline_core::{Artifact, Code, Form, Kind, Message, MessageId, Party, Refusal, check_body};

use super::repeat_of;
use crate::api::{Bytes, Sharing};
use crate::artifact::{LIMIT, plain_name};
use crate::blocking::blocking;
use crate::engine::waiting::Awaited;
use crate::engine::{Engine, Outcome};
use crate::private::private_folder;

const TITLE_LIMIT: usize = 1024;
const PIXELS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

impl Engine {
    pub(crate) fn share(&mut self, sender: Party, sharing: Sharing) -> Outcome<Awaited> {
        let Sharing { target, title, name, bytes: Bytes(bytes), key } = sharing;
        if let Some(first) = self.sent_with(sender, &key)?.first() {
            let is_alike = first.artifact.as_ref().is_some_and(|artifact| artifact.name == plain_name(&name))
                && self.was_sent_alone(first, Kind::Note, &target);
            return Ok(Awaited::Receipt(repeat_of(first, is_alike)?));
        }
        check_body(&title)?;
        if title.len() > TITLE_LIMIT || bytes.len() as u64 > LIMIT {
            let cause = "An artifact has at most 25 MiB, and its title 1 KiB.";
            return Err(
                Refusal::new(Code::TooLarge, cause, "Share less, and explain it with `link send`.").into()
            );
        }
        let receiver = Party::Terminal(self.resolve_open(sender, &target)?);
        let artifact =
            Some(Artifact { name: plain_name(&name), size: bytes.len() as u32, form: form_of(&bytes) });
        let mut message = Message { artifact, ..self.new_message(Kind::Note, sender, receiver, title)? };
        let link = self.check_way(&mut message)?;
        let path = self.artifact_path(&message).expect("it has an artifact");
        store(&path, &bytes).map_err(|error| {
            fs::remove_file(&path).ok();
            Refusal::io(format_args!("The copy cannot be kept at {}", path.display()), error)
        })?;
        Ok(Awaited::Receipt(self.post_over(link, &message, &key)?))
    }

    pub(crate) fn fetch(
        &self,
        caller: Party,
        id: MessageId,
    ) -> Outcome<impl Future<Output = Result<Bytes, Refusal>> + use<>> {
        let message = self.readable_message(caller, id)?;
        let Some(path) = self.artifact_path(&message) else {
            return Err(Refusal::new(
                Code::WrongState,
                format!("{id} shares no artifact."),
                format!("`link show {id}` prints it."),
            )
            .into());
        };
        let lost = move |path: &Path, error: io::Error| {
            let (code, cause) = match error.kind() {
                io::ErrorKind::NotFound => (
                    Code::Expired,
                    format!("The artifact of {id} has expired under `retention.file_days`, or was deleted."),
                ),
                _ => (Code::Io, format!("{} cannot be read: {error}.", path.display())),
            };
            Refusal::new(code, cause, "Ask for it to be shared again.")
        };
        Ok(blocking(move || fs::read(&path).map(Bytes).map_err(|error| lost(&path, error))))
    }

    pub(crate) fn artifact_path(&self, message: &Message) -> Option<PathBuf> {
        Some(self.home.artifacts().join(message.id.to_string()).join(&message.artifact.as_ref()?.name))
    }
}

/// On disk before the message that names it.
fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("a copy has a folder of its own");
    private_folder(folder)?;
    let mut file = File::options().write(true).create_new(true).mode(0o400).open(path)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    folder.ancestors().take(2).try_for_each(|folder| File::open(folder)?.sync_all())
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
