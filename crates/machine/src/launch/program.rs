//! Whether a terminal's program could be started, as far as that can be told without trying.

use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_protocol::Recipe;

use crate::{Home, succession};

/// The system reads no more of a script's first line.
const FIRST_LINE_BYTES: u64 = 256;
/// What a terminal gets whose environment names none.
pub(super) const DEFAULT_PATH: &str = "/usr/bin:/bin";

pub(super) fn check(
    home: &Home,
    Recipe { command, environment, .. }: &Recipe,
    folder: &Path,
) -> Result<(), Refusal> {
    let path = environment.get("PATH").map_or(DEFAULT_PATH.as_ref(), |path| path.as_os_str());
    let find = |program: &OsStr| match which::which_in(program, Some(path), folder) {
        Ok(file) if is_blank(&file) => Err(cannot_start(program, &"its file is empty or damaged")),
        found => found.map_err(|_| not_found(program)),
    };
    if let Some(interpreter) = interpreter_of(&find(&command[0])?) {
        find(interpreter.as_ref())?;
    }
    let gone =
        |error: io::Error| cannot_start(&command[0], &format!("Tieline's own binary is gone: {error}"));
    succession::keeper_binary(home).map(drop).map_err(gone)
}

/// A full disk or a power cut during an update leaves such a file, which a shell would run as an empty script.
fn is_blank(program: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(program).and_then(|file| file.take(FIRST_LINE_BYTES).read_to_end(&mut start));
    read.is_ok() && start.iter().all(|&byte| byte == 0)
}

fn interpreter_of(script: &Path) -> Option<String> {
    let line = BufReader::new(File::open(script).ok()?.take(FIRST_LINE_BYTES)).lines().next()?.ok()?;
    match line.strip_prefix("#!")?.split_whitespace().collect::<Vec<_>>()[..] {
        [env, program] if env.ends_with("/env") => Some(program.to_owned()),
        [program, ..] => Some(program.to_owned()),
        [] => None,
    }
}

pub(super) fn not_found(program: &OsStr) -> Refusal {
    let cause = format!("The command `{}` does not exist.", harmless_line(&program.to_string_lossy()));
    Refusal::new(
        Code::CommandNotFound,
        cause,
        "Check its spelling, and that it is installed and on your PATH.",
    )
}

pub(super) fn cannot_start(program: &OsStr, cause: &dyn Display) -> Refusal {
    let cause = format!("`{}` cannot be started: {cause}.", harmless_line(&program.to_string_lossy()));
    Refusal::new(Code::CannotStart, cause, "Mend that and try again.")
}
