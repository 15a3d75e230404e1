//! Keeping the copy that a message shares, and giving it out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tieline_core::text::preview;
use tieline_core::{Artifact, Code, Form, Message, MessageId, Party, Refusal};

use crate::api::{Attachment, Bytes, Draft, Purpose, Sharing};
use crate::artifact::{LIMIT, safe_file_name};
use crate::blocking::blocking;
use crate::engine::waiting::Awaited;
use crate::engine::{Engine, Outcome};
use crate::machine::stored_files;

const TITLE_LIMIT: usize = 1024;
/// How many of the files that a diff leaves out are named, and in how many characters each.
const MOST_LEFT_OUT: usize = 20;
const LEFT_OUT_LENGTH: usize = 120;
const PIXELS: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// What a message says of its attachment.
pub fn describe(
    Attachment { name, bytes: Bytes(bytes), left_out }: &Attachment,
) -> Result<Artifact, Refusal> {
    if bytes.len() as u64 > LIMIT {
        let cause = format!("An artifact has at most {} MiB.", LIMIT >> 20);
        return Err(Refusal::new(Code::TooLarge, cause, "Share a smaller part."));
    }
    let (named, rest) = left_out.split_at(left_out.len().min(MOST_LEFT_OUT));
    let rest = (!rest.is_empty()).then(|| format!("{} more", rest.len()));
    Ok(Artifact {
        name: safe_file_name(name),
        size: bytes.len() as u32,
        form: form_of(bytes),
        left_out: named.iter().map(|file| preview(file, LEFT_OUT_LENGTH)).chain(rest).collect(),
        digest: Some(digest_of(bytes)),
    })
}

/// Whether a repeat of a send has the same file as the first, or like it none.
pub fn carries(first: &Message, attachment: Option<&Attachment>) -> bool {
    match (&first.artifact, attachment) {
        (Some(first), Some(Attachment { name, bytes: Bytes(bytes), .. })) => {
            (first.name == safe_file_name(name) && first.size as usize == bytes.len())
                && first.digest.as_ref().is_none_or(|digest| *digest == digest_of(bytes))
        }
        (first, attachment) => first.is_none() && attachment.is_none(),
    }
}

fn digest_of(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].to_owned()
}

impl Engine {
    pub(crate) fn share(&mut self, sender: Party, sharing: Sharing) -> Outcome<Awaited> {
        let Sharing { target, title, attachment, concern, key } = sharing;
        if title.len() > TITLE_LIMIT {
            let next = "Send a longer text with `link send --attach`.";
            return Err(Refusal::new(Code::TooLarge, "An artifact's title has at most 1 KiB.", next).into());
        }
        let note = Draft::new(Purpose::Note { target }, title, Some(key));
        self.send(sender, Draft { attachment: Some(attachment), concern, ..note })
    }

    /// A copy for each of the messages, or none.
    pub(crate) fn store_attachment(
        &mut self,
        messages: &[&Message],
        attachment: Option<&Attachment>,
    ) -> Result<(), Refusal> {
        let Some(Attachment { bytes: Bytes(bytes), .. }) = attachment else { return Ok(()) };
        let total = self.size_within_quota((bytes.len() * messages.len()) as u64)?;
        let paths: Vec<PathBuf> = messages.iter().filter_map(|message| self.artifact_path(message)).collect();
        for path in &paths {
            stored_files::store_artifact(path, bytes).map_err(|error| {
                paths.iter().for_each(|path| drop(fs::remove_file(path)));
                Refusal::io(format_args!("The copy cannot be kept at {}", path.display()), error)
            })?;
        }
        self.size_of_artifacts = Some(total);
        Ok(())
    }

    /// Returns the size of all copies with the new ones. The folder is measured only before a refusal.
    fn size_within_quota(&self, added: u64) -> Result<u64, Refusal> {
        let quota = self.files.settings.artifacts.quota_mib;
        let with_added =
            |size: u64| Some(size + added).filter(|&total| total <= u64::from(quota.get()) << 20);
        let total = self.size_of_artifacts.and_then(with_added);
        total.or_else(|| with_added(stored_files::size_of_artifacts(&self.home))).ok_or_else(|| {
            let next = format!(
                "The person can delete old ones from {}, or change `artifacts.quota_mib` or `retention.file_days`.",
                self.home.artifacts().display()
            );
            Refusal::new(Code::QuotaFull, format!("The stored artifacts would take more than {quota} MiB."), next)
        })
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
        let size = message.artifact.map(|artifact| artifact.size as usize);
        let whole = move |bytes: Vec<u8>| match Some(bytes.len()) == size {
            true => Ok(Bytes(bytes)),
            false => Err(io::Error::other("it is no longer as it was shared")),
        };
        Ok(blocking(move || fs::read(&path).and_then(whole).map_err(|error| lost(&path, error))))
    }

    pub(crate) fn artifact_path(&self, message: &Message) -> Option<PathBuf> {
        Some(self.home.artifacts().join(message.id.to_string()).join(&message.artifact.as_ref()?.name))
    }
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
