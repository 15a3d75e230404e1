//! One module for each group of commands.

mod bulk;
mod config;
mod doctor;
mod files;
mod history;
mod hosts;
mod hub;
pub mod landing;
mod learn;
pub mod link;
mod links;
mod manual;
mod opening;
mod pending;
mod phone;
mod recovery;
mod scripting;
mod shell;
mod skill;
pub mod team;
mod team_file;
mod terminals;

use tieline_core::Refusal;
use tieline_machine::client::Client;
use tieline_protocol::HistoryQuery;

pub use self::hub::open_browser;
use crate::cli::{AgentCommand, Command, History, Prompt, Wait};
use crate::report::Report;
use crate::{demo, ids, mcp, stranded, top};

pub type Outcome = Result<Report, Refusal>;

pub fn run(client: &Client, command: Command, json: bool) -> Outcome {
    match command {
        Command::Run(run) => block_on(opening::run(client, run)),
        Command::Ls => {
            terminals::list(client).or_else(|refusal| block_on(stranded::reach(client, None, refusal)))
        }
        Command::Attach { terminal } => block_on(terminals::attach(client, terminal)),
        Command::Top => block_on(top::run(client, json)),
        Command::Status { short } => block_on(scripting::status(client, short)),
        Command::Prompt(Prompt { terminal, text, wait, timeout }) => {
            scripting::prompt(client, terminal, text, wait, timeout)
        }
        Command::Wait(Wait { terminal, until, timeout }) => scripting::wait(client, terminal, until, timeout),
        Command::History(History { ends, search, follow, limit }) => {
            let query = HistoryQuery { ends, search: search.unwrap_or_default(), after: None, limit };
            if follow {
                block_on(history::follow_history(client, query, json))
            } else {
                history::history(client, query)
            }
        }
        Command::Diff { terminal, stat } => landing::diff(client, terminal, stat, json),
        Command::Land(land) => landing::land(client, land),
        Command::Team(command) => team_file::run(client, command),
        Command::Rename { terminal, name } => terminals::rename(client, terminal, name),
        Command::Screen { terminal, history, record } => {
            block_on(terminals::screen(client, terminal, history, record))
        }
        Command::Close { terminal } => terminals::close(client, terminal),
        Command::Restart { terminal, fresh, environment } => {
            recovery::restart(client, terminal, fresh, &environment)
        }
        Command::Rm { terminal, force } => recovery::remove(client, terminal, force),
        Command::Resume { project, only, pick, environment } => {
            block_on(recovery::resume(client, project, only, pick, &environment))
        }
        Command::Relocate { project, folder, force } => recovery::relocate(client, project, &folder, force),
        Command::Relink { id, clear } => {
            recovery::relink(client, id.map(|id| ids::whole_or_name(client, id)).transpose()?, clear)
        }
        Command::Agent(AgentCommand::Whoami) => link::whoami(client),
        Command::Agent(AgentCommand::Link(command)) => link::run(client, command, json),
        Command::Agent(AgentCommand::Mcp { messaging }) => block_on(mcp::serve(client.clone(), messaging)),
        Command::Connect { from, to, mode, permissions } => {
            links::connect(client, from, to, mode, permissions)
        }
        Command::Disconnect { from, to } => links::disconnect(client, from, to),
        Command::Links => links::list(client),
        Command::Pending => pending::list(client),
        Command::Approve { id, all: true, .. } => bulk::approve(client, ids::whole_or_name(client, id)?),
        Command::Approve { id, edit, text, .. } => {
            pending::approve(client, ids::whole(client, id)?, edit, text)
        }
        Command::Reject { id, all: true, because } => {
            bulk::reject(client, ids::whole_or_name(client, id)?, because)
        }
        Command::Reject { id, because, .. } => pending::reject(client, ids::whole(client, id)?, because),
        Command::Received { id } => pending::received(client, id.whole(client)?),
        Command::Resend { id } => pending::resend(client, id.whole(client)?),
        Command::Nudge { id } => pending::nudge(client, id.whole(client)?),
        Command::Log { id, limit, follow } => {
            let subject = id.map(|id| ids::whole_or_name(client, id)).transpose()?;
            if follow {
                block_on(history::follow_log(client, subject, limit, json))
            } else {
                history::log(client, subject, limit)
            }
        }
        Command::Config(command) => config::run(client, command),
        Command::Doctor { terminal: None, .. } => doctor::diagnose(client),
        Command::Doctor { terminal: Some(terminal), report: true, .. } => doctor::report(client, terminal),
        Command::Doctor { terminal: Some(terminal), agent, .. } => {
            block_on(doctor::screen(client, terminal, agent))
        }
        Command::Learn { terminal, yes } => learn::run(client, terminal, yes),
        Command::ShellInit { shell } => shell::init(client, shell),
        Command::ShellRun { command } => block_on(shell::run(client, command)),
        Command::Skill(command) => skill::run(client, command),
        Command::Pair { cancel: true, .. } => phone::cancel_pairing(client),
        Command::Pair { role, .. } => phone::pair(client, role),
        Command::Devices => phone::devices(client),
        Command::Revoke { device } => phone::revoke(client, device),
        Command::Host(command) => hosts::run(client, command),
        Command::Up(up) => hub::up(client, up),
        Command::Down => hub::down(client),
        Command::Demo(options) => demo::run(client, options),
        Command::Completions { shell } => manual::completions(shell),
        Command::ManualPages { folder } => manual::write_pages(&folder),
        Command::Hub => hub::serve(client.home()),
        Command::Keeper => terminals::keep(),
        Command::Outpost { id } => hosts::outpost(client.home(), id),
    }
}

/// Only the commands that need a runtime pay for one.
fn block_on(command: impl Future<Output = Outcome>) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| Refusal::io("Tieline cannot start", error))?;
    let outcome = runtime.block_on(command);
    // A read of standard input may never return.
    runtime.shutdown_background();
    outcome
}
