//! Images and files that the person pastes or drops, saved where only they can read them.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Query, State};
use serde::Deserialize;
use tieline_core::{Code, Refusal};

use super::files::off_the_runtime;
use super::{Answer, Hub};
use crate::api::Upload;
use crate::home::private_folder;

const SIZE_LIMIT: usize = 25 * 1024 * 1024;
/// Of a long name the end is kept, since its extension tells an agent what the file is.
const NAME_LIMIT: usize = 120;

#[derive(Deserialize)]
pub(super) struct Named {
    #[serde(default)]
    name: String,
}

pub(super) async fn save(
    State(hub): State<Hub>,
    Query(Named { name }): Query<Named>,
    body: Body,
) -> Answer<Upload> {
    let bytes = to_bytes(body, SIZE_LIMIT).await.map_err(|_| {
        Refusal::new(
            Code::BodyTooLarge,
            "The file is over 25 MiB, or did not arrive whole.",
            "Give its path instead.",
        )
    })?;
    let path = off_the_runtime(move || write(&hub.home.uploads(), &plain_name(&name), &bytes)).await;
    let failed = |error| {
        Refusal::new(Code::Io, format!("The file cannot be saved: {error}."), "Mend that and try again.")
    };
    Ok(Json(Upload { path: path.map_err(failed)?.to_string_lossy().into_owned() }))
}

fn write(uploads: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let folder = uploads.join(format!("{:08x}", rand::random::<u32>()));
    private_folder(&folder)?;
    let path = folder.join(name);
    File::options().write(true).create_new(true).mode(0o600).open(&path)?.write_all(bytes).map(|()| path)
}

/// The path goes into prompts and shells, so its name needs no quoting and leads nowhere else.
fn plain_name(name: &str) -> String {
    let plain = name.replace(|it: char| !it.is_alphanumeric() && !"._-".contains(it), "-");
    let end = plain[plain.ceil_char_boundary(plain.len().saturating_sub(NAME_LIMIT))..]
        .trim_start_matches(['.', '-']);
    if end.is_empty() { "file" } else { end }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::plain_name;

    #[test]
    fn a_name_keeps_its_words_and_its_extension_and_nothing_else() {
        assert_eq!(plain_name("画面 2026 `id`.png"), "画面-2026--id-.png");
        assert_eq!(plain_name("../../.ssh/config"), "ssh-config");
        assert_eq!(plain_name(".."), "file");
        assert!(plain_name(&format!("{}.png", "界".repeat(200))).len() <= super::NAME_LIMIT);
    }
}
