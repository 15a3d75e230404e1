//! The sandboxed end of the spool.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tieline_protocol::{Command, Response, Ticket, random_key};

use super::{REQUEST, RESPONSE, publish, signed_part};
use crate::private::open_in_temp;

/// A running hub takes a request within milliseconds, and one that crashed is back within a second or two.
const PICK_UP: Duration = Duration::from_secs(5);
/// Beyond the wait that the command itself asks for.
const ANSWER: Duration = Duration::from_secs(30);
/// A sandbox may deny file notifications too, so the caller polls: briskly at first.
const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub fn call(spool: &Path, ticket: &Ticket, command: &Command) -> io::Result<Response> {
    let name = random_key();
    let path = |extension| spool.join(&name).with_extension(extension);
    let json = serde_json::to_vec(command)?;
    let signature = ticket.sign(&signed_part(&name, &json)).to_hex();
    publish(&open_in_temp(spool)?, &name, REQUEST, &[signature.as_bytes(), b"\n", &json].concat())?;

    let began = Instant::now();
    loop {
        if let Ok(response) = fs::read(path(RESPONSE)) {
            fs::remove_file(path(RESPONSE))?;
            return Ok(serde_json::from_slice(&response)?);
        }
        let waited = began.elapsed();
        if waited > PICK_UP && fs::remove_file(path(REQUEST)).is_ok() {
            return Err(io::Error::other("nothing took the request, so it was withdrawn and had no effect"));
        }
        if waited > ANSWER.saturating_add(command.longest_wait()) {
            return Err(io::Error::other(
                "the request was taken but not answered, so it may have had its effect",
            ));
        }
        thread::sleep((waited / 10).clamp(FIRST_PAUSE, LONGEST_PAUSE));
    }
}
