//! Calls over the hub's socket or an outpost's, which cost far less than a process for each.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tieline_protocol::Command;
use tieline_testkit::World;

use crate::member::Member;

/// Only a hub that hangs takes this long.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Line<'a> {
    world: &'a World,
    socket: PathBuf,
}

/// As that agent, on its machine, or else as the person.
pub struct Call<'a>(pub Option<&'a Member>, pub Command);

impl<'a> Line<'a> {
    pub fn to(world: &'a World) -> Self {
        Self { world, socket: world.hub_socket() }
    }

    /// Makes them all at once, and repeats each that a hub did not live to answer.
    pub fn call_all<View: DeserializeOwned>(&self, calls: &[Call]) -> Vec<View> {
        let mut answers: Vec<Option<View>> = calls.iter().map(|_| None).collect();
        self.world.until("a hub to answer", || {
            let unanswered = answers.iter_mut().zip(calls).filter(|(answer, _)| answer.is_none());
            let dialled: Vec<_> = unanswered.map(|(answer, call)| (answer, self.dial(call))).collect();
            dialled.into_iter().for_each(|(answer, stream)| *answer = stream.and_then(hear));
            let are_all_in = answers.iter().all(Option::is_some);
            if !are_all_in {
                // Keepers rightly grow slow to bring back a hub that dies so often.
                self.world.tieline(["whoami"]).ok();
            }
            are_all_in.then_some(())
        });
        answers.into_iter().flatten().collect()
    }

    pub fn call<View: DeserializeOwned>(&self, command: impl Into<Command>) -> View {
        self.call_all(&[Call(None, command.into())]).remove(0)
    }

    pub fn dial(&self, Call(agent, command): &Call) -> Option<UnixStream> {
        let ticket = agent.map(|agent| &agent.ticket);
        let mut stream = UnixStream::connect(agent.map_or(&self.socket, |agent| &agent.hub)).ok()?;
        stream.set_read_timeout(Some(DEADLINE)).ok()?;
        let call = json!({ "ticket": ticket, "as_agent": ticket.is_some(), "command": command });
        stream.write_all(format!("{call}\n").as_bytes()).ok().map(|()| stream)
    }
}

fn hear<View: DeserializeOwned>(stream: UnixStream) -> Option<View> {
    let response: Value = serde_json::from_str(&BufReader::new(stream).lines().next()?.ok()?).ok()?;
    let view = response["outcome"].get("Ok").unwrap_or_else(|| panic!("refused: {response}"));
    Some(View::deserialize(view).expect("the command's view"))
}
