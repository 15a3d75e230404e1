//! A message's text, from an argument, standard input or the person's editor.

use std::ffi::OsString;
use std::io::{self, Read};
use std::process::Command;
use std::{env, fs};

use tieline_core::{BODY_LIMIT, Code, Refusal, body_too_large, check_body};

pub fn body(argument: OsString) -> Result<String, Refusal> {
    if argument != "-" {
        return text(argument.into_encoded_bytes());
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(BODY_LIMIT as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Refusal::io("Standard input cannot be read", error))?;
    text(bytes)
}

/// `None` if it was left as it was.
pub fn edited(body: &str) -> Result<Option<String>, Refusal> {
    let edit = || {
        let file = tempfile::Builder::new().prefix("tieline-").suffix(".md").tempfile()?;
        fs::write(&file, format!("{}\n", body.trim_end()))?;
        let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env::var(name).ok());
        let editor = chosen.into_iter().find(|editor| !editor.is_empty()).unwrap_or("vi".to_owned());
        // By convention these variables hold shell words, such as `code --wait`.
        let status =
            Command::new("sh").args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file.path()).status()?;
        if status.success() {
            fs::read(&file)
        } else {
            Err(io::Error::other(format!("the editor ended with {status}")))
        }
    };
    let edited = text(edit().map_err(|error| Refusal::io("Nothing was approved", error))?)?;
    Ok(Some(edited.trim_end().to_owned()).filter(|edited| edited != body.trim_end()))
}

pub fn text(bytes: Vec<u8>) -> Result<String, Refusal> {
    // First, since the cut may have split a character.
    if bytes.len() > BODY_LIMIT {
        return Err(body_too_large());
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let cause = format!(
            "The message is not UTF-8 text: byte {} is invalid.",
            error.utf8_error().valid_up_to() + 1
        );
        Refusal::new(Code::NotUtf8, cause, "Convert it to UTF-8, or send the file with --attach.")
    })?;
    check_body(&text).map(|()| text)
}
