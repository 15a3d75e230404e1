//! Keeping the copy that a message shares, and giving it out.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tieline_core::{Artifact, Code, Form, Message, MessageId, Party, Refusal};

use crate::api::{Attachment, Bytes, Draft, Purpose, Sharing};
use crate::artifact::{LIMIT, plain_name};
use crate::blocking::blocking;
use crate::engine::waiting::Awaited;
use crate::engine::{Engine, Outcome};
use crate::private::private_folder;

const TITLE_LIMIT: usize = 1024;
const PIXELS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// What a message says of its attachment.
pub fn describe(Attachment { name, bytes: Bytes(bytes) }: &Attachment) -> Result<Artifact, Refusal> {
    if bytes.len() as u64 > LIMIT {
        let cause = format!("An artifact has at most {} MiB.", LIMIT >> 20);
        return Err(Refusal::new(Code::TooLarge, cause, "Share a smaller part."));
    }
    Ok(Artifact { name: plain_name(name), size: bytes.len() as u32, form: form_of(bytes) })
}

/// Whether a repeat of a send names the same file as the first, or like it none.
pub fn carries(first: &Message, attachment: Option<&Attachment>) -> bool {
    first.artifact.as_ref().map(|artifact| artifact.name.clone()) == attachment.map(|it| plain_name(&it.name))
}

impl Engine {
    pub(crate) fn share(&mut self, sender: Party, sharing: Sharing) -> Outcome<Awaited> {
        let Sharing { target, title, attachment, key } = sharing;
        if title.len() > TITLE_LIMIT {
            let next = "Send a longer text with `link send --attach`.";
            return Err(Refusal::new(Code::TooLarge, "An artifact's title has at most 1 KiB.", next).into());
        }
        let note = Draft::new(Purpose::Note { target }, title, Some(key));
        self.send(sender, Draft { attachment: Some(attachment), ..note })
    }

    pub(crate) fn store_attachment(
        &self,
        message: &Message,
        attachment: Option<&Attachment>,
    ) -> Result<(), Refusal> {
        let Some((path, attachment)) = self.artifact_path(message).zip(attachment) else { return Ok(()) };
        store(&path, &attachment.bytes.0).map_err(|error| {
            fs::remove_file(&path).ok();
            Refusal::io(format_args!("The copy cannot be kept at {}", path.display()), error)
        })
    }

    /// The ledger has the body too, so a copy that cannot be written is no reason to hold the message.
    pub(crate) fn store_body(&self, message: &Message) {
        let (path, body) = (self.body_path(message.id), message.body.as_bytes());
        if fs::read(&path).is_ok_and(|stored| stored == body) {
            return;
        }
        // The person may have edited it since it was stored.
        fs::remove_file(&path).ok();
        if let Err(error) = store(&path, body) {
            tracing::warn!(?path, %error, "cannot store a copy of a long message");
        }
    }

    pub(crate) fn body_path(&self, id: MessageId) -> PathBuf {
        self.home.artifacts().join(id.to_string()).join(format!("{id}.txt"))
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
