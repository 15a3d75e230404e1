//! Calling the hub: by its socket, starting it if need be, or by the spool from inside a sandbox.

mod start;

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tieline_core::{Code, Refusal, TerminalId};

pub use self::start::{HUB_ARGUMENT, report_start};
use crate::api::{Call, Command, PersonVerb, Response, Ticket};
use crate::launch::Caller;
use crate::{Home, spool};

/// For a hub to start, or for an old one to let go of its lock.
const START_DEADLINE: Duration = Duration::from_secs(20);
const RETRY_PAUSE: Duration = Duration::from_millis(10);
/// Beyond the wait that the command itself asks for.
const ANSWER_DEADLINE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Client {
    home: Home,
    as_agent: bool,
    warn: fn(&str),
}

impl Client {
    /// `warn` is told of mistakes in the person's files.
    pub fn new(home: Home, as_agent: bool, warn: fn(&str)) -> Self {
        Self { home, as_agent, warn }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// From here on it is never taken for the person, whatever the binary was called.
    pub fn into_agent(self) -> Self {
        Self { as_agent: true, ..self }
    }

    /// Whether this process runs in that terminal, by its own account.
    pub fn is_inside(&self, terminal: TerminalId) -> bool {
        Ticket::from_environment().and_then(|ticket| ticket.terminal()) == Some(terminal)
    }

    pub fn call<View: DeserializeOwned>(&self, command: impl Into<Command>) -> Result<View, Refusal> {
        let command = command.into();
        let response = match self.exchange(&command) {
            // The hub went away before it answered, so the next one is asked.
            Err(Failure::Lost(error)) if has_gone(&error) && command.is_repeatable() => {
                self.exchange(&command)
            }
            response => response,
        };
        let response = response.map_err(|failure| match failure {
            Failure::Refused(refusal) => refusal,
            Failure::Lost(error) => self.unreachable(&error),
        })?;
        response.warnings.iter().for_each(|warning| (self.warn)(warning));
        serde_json::from_value(response.outcome?).map_err(|error| crate::server::not_understood(&error))
    }

    /// Stops the hub, if one runs, and returns its process id once it is gone.
    pub fn stop_hub(&self) -> Result<Option<u32>, Refusal> {
        if UnixStream::connect(self.home.hub_socket()).is_err_and(|error| is_absent(&error)) {
            return Ok(None);
        }
        let pid = self.call(PersonVerb::Down)?;
        let deadline = Instant::now() + START_DEADLINE;
        while tieline_agents::process::is_alive(pid) {
            if Instant::now() > deadline {
                return Err(self.unreachable(&io::Error::other("it was told to stop, and has not")));
            }
            std::thread::sleep(RETRY_PAUSE);
        }
        Ok(Some(pid))
    }

    fn exchange(&self, command: &Command) -> Result<Response, Failure> {
        let deadline = Instant::now() + START_DEADLINE;
        loop {
            match UnixStream::connect(self.home.hub_socket()) {
                Ok(stream) => return self.over_socket(stream, command).map_err(Failure::Lost),
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    return self.over_spool(command, &error).map_err(Failure::Refused);
                }
                Err(error) if is_absent(&error) && Instant::now() < deadline => {
                    start::hub(&self.home).map_err(Failure::Refused)?;
                }
                Err(error) => return Err(Failure::Refused(self.unreachable(&error))),
            }
        }
    }

    fn over_socket(&self, mut stream: UnixStream, command: &Command) -> io::Result<Response> {
        let call =
            Call { ticket: Ticket::from_environment(), as_agent: self.as_agent, command: command.clone() };
        stream.set_read_timeout(Some(ANSWER_DEADLINE.saturating_add(command.longest_wait())))?;
        stream.write_all((serde_json::to_string(&call)? + "\n").as_bytes())?;
        let mut line = String::new();
        if BufReader::new(stream).read_line(&mut line)? == 0 {
            return Err(io::Error::new(ErrorKind::UnexpectedEof, "it stopped before it answered"));
        }
        Ok(serde_json::from_str(&line)?)
    }

    /// A denial says nothing of whether a hub runs, so this never starts one.
    fn over_spool(&self, command: &Command, denial: &io::Error) -> Result<Response, Refusal> {
        let ticket = Ticket::from_environment();
        let Some((terminal, ticket)) = ticket.as_ref().and_then(|ticket| Some((ticket.terminal()?, ticket)))
        else {
            let cause =
                format!("The hub's socket is denied here ({denial}), and this is no Tieline terminal.");
            let next = "Run it in an agent that `tieline run` started, with its environment intact.";
            return Err(Refusal::new(Code::UnknownCaller, cause, next));
        };
        let spool = self.home.spool(terminal);
        spool::call(&spool, ticket, command).map_err(|error| {
            let cause = format!(
                "This sandbox denies sockets, and the call through {} failed: {error}.",
                spool.display()
            );
            let next = "Ask the person to run `tieline up`, or to let the sandbox write to that folder.";
            Refusal::new(Code::HubUnreachable, cause, next)
        })
    }

    fn unreachable(&self, error: &io::Error) -> Refusal {
        let next = format!("Try again; {} may say more.", self.home.log().display());
        Refusal::new(Code::HubUnreachable, format!("The hub did not answer: {error}."), next)
    }
}

impl Caller for Client {
    fn home(&self) -> &Home {
        &self.home
    }

    async fn ask<View: DeserializeOwned>(&self, verb: PersonVerb) -> Result<View, Refusal> {
        self.call(verb)
    }
}

enum Failure {
    Refused(Refusal),
    /// The call may have had its effect.
    Lost(io::Error),
}

fn has_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe)
}

/// Nothing listens at the socket.
pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::NotADirectory)
}
