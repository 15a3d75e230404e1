//! The command line's grammar and help.

mod agent;
mod help;
#[cfg(test)]
mod reference;
mod watching;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use strum::VariantNames;
use tieline_core::{Mode, Permission};
use tieline_hub::OUTPOST_ARGUMENT;
use tieline_machine::client::HUB_ARGUMENT;
use tieline_machine::launch::KEEPER_ARGUMENT;
use tieline_protocol::{DeviceRole, VERBS_NAME};

pub use self::agent::*;
pub use self::watching::*;
pub use self::work::*;
use crate::demo;
use crate::ids::GivenId;

const STATUSES: &str = "Exit status: 0 done or safely queued, 1 refused or failed, 2 usage, \
                        3 still waiting when the time ran out, 4 unconfirmed, 5 the agent is blocked, 6 it is gone.";

/// Links live coding-agent terminals. A terminal is addressed as NAME, PROJECT/NAME or by its id.
#[derive(Parser)]
#[command(name = "tieline", version, after_help = STATUSES)]
struct ForPerson {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    format: Format,
}

/// Talk to other live coding agents. A terminal is addressed as NAME, PROJECT/NAME or by its id.
#[derive(Parser)]
#[command(name = VERBS_NAME, version, after_help = STATUSES)]
struct ForAgent {
    #[command(subcommand)]
    command: AgentCommand,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// The command, and whether JSON is wanted.
pub fn parse(as_agent: bool) -> Result<(Command, bool), clap::Error> {
    if as_agent {
        return ForAgent::try_parse().map(|cli| (Command::Agent(cli.command), cli.format.json));
    }
    let cli = ForPerson::try_parse().map_err(|error| match error.kind() {
        // Only now, so that no other command pays for laying it out.
        ErrorKind::DisplayHelp => help::by_job(ForPerson::command()).try_get_matches().err().unwrap_or(error),
        _ => error,
    })?;
    Ok((cli.command.unwrap_or(Command::Up(Up::default())), cli.format.json))
}

/// The grammars of `tieline` and `tieline-agent`.
pub fn grammars() -> [clap::Command; 2] {
    [ForPerson::command(), ForAgent::command()]
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a terminal that runs COMMAND, and attach to it
    Run(Run),
    /// List the terminals
    Ls,
    /// Show a terminal here; Ctrl-\ detaches, and Ctrl-] twice goes to the next agent that needs you
    Attach {
        /// Without one, you pick it from a list
        terminal: Option<String>,
    },
    /// Follow all agents, what needs you and the conversation, and act on them
    Top,
    /// Count what needs you, and who is working or done; it starts no hub
    Status {
        /// As one line for a status bar or a prompt, which is empty when all is quiet
        #[arg(long)]
        short: bool,
    },
    /// Give an agent a prompt as if you had typed it
    Prompt(Prompt),
    /// Wait until an agent's turn ends, or it is blocked, fails or closes
    Wait(Wait),
    /// Print the messages with their texts, as conversations
    History(History),
    /// Show all that a terminal has changed: commits, edits and new files
    Diff {
        terminal: String,
        /// Only list the files
        #[arg(long)]
        stat: bool,
    },
    /// Commit the work in a terminal's worktree, and bring it into the branch that it came from
    Land(Land),
    /// Start, save or close the team that a tieline.toml describes
    #[command(subcommand)]
    Team(Team),
    /// Give a terminal another name
    Rename { terminal: String, name: String },
    /// Print a terminal's screen, or a closed one's last
    Screen {
        terminal: String,
        /// With the lines that have scrolled off
        #[arg(long)]
        history: bool,
        /// As a recording for testing screen rules, headed by how it is read now
        #[arg(long, conflicts_with = "history")]
        record: bool,
    },
    /// End a terminal's program, and keep it resumable
    Close { terminal: String },
    /// Start a terminal again, with its agent in the same conversation
    Restart {
        terminal: String,
        /// In a new conversation instead
        #[arg(long)]
        fresh: bool,
        #[command(flatten)]
        environment: WhichEnvironment,
    },
    /// Close a terminal and forget it, with its links
    Rm {
        terminal: String,
        /// Even in the middle of a turn or a command, or with a draft
        #[arg(long)]
        force: bool,
    },
    /// Restart a project's closed agents in their conversations, and relink them
    Resume {
        /// Its name or folder [default: the project here]
        project: Option<String>,
        /// Bring back just these
        #[arg(long, value_name = "TERMINAL", value_delimiter = ',')]
        only: Vec<String>,
        /// Pick them from a list
        #[arg(long, conflicts_with = "only")]
        pick: bool,
        #[command(flatten)]
        environment: WhichEnvironment,
    },
    /// Follow a project whose folder was renamed or moved, so that its terminals can be resumed there
    Relocate {
        /// Its old name or folder
        project: String,
        /// Where it is now
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Even if that has terminals, or held the old folder
        #[arg(long)]
        force: bool,
    },
    /// Restore quarantined links: one, a terminal's, or all whose ends are open
    Relink {
        /// A link's id, or a terminal
        id: Option<String>,
        /// Forget them instead, and cancel what waits on them. Only `disconnect` forbids a new link
        #[arg(long)]
        clear: bool,
    },
    #[command(flatten)]
    Agent(AgentCommand),
    /// Make or change the link from one terminal to another
    Connect {
        /// The terminal that may send
        from: String,
        /// The terminal that receives
        to: String,
        /// With `confirm`, each message waits for your approval
        #[arg(long, value_parser = one_of::<Mode>())]
        mode: Option<Mode>,
        /// Grant exactly these [default for a new link: send,ask]
        #[arg(long = "for", value_name = "PERMISSION", value_delimiter = ',', value_parser = one_of::<Permission>())]
        permissions: Vec<Permission>,
    },
    /// Remove the link from one terminal to another; no agent can bring it back
    Disconnect { from: String, to: String },
    /// List the links
    Links,
    /// List what needs you
    Pending,
    /// Approve what `pending` lists, or try again after a failed turn
    Approve {
        /// As `pending` shows it; with --all, a link's id or a terminal
        id: String,
        /// All that is held there, except read access, new agents, set-ups, landings and messages with a warning
        #[arg(long, conflicts_with_all = ["edit", "text"])]
        all: bool,
        /// Edit the message in your editor first
        #[arg(long)]
        edit: bool,
        /// Submit this text instead; `-` reads standard input
        #[arg(long, conflicts_with = "edit", allow_hyphen_values = true)]
        text: Option<OsString>,
    },
    /// Reject, cancel or dismiss what `pending` lists
    Reject {
        /// As `pending` shows it; with --all, a link's id or a terminal
        id: String,
        /// All that waits for your approval there
        #[arg(long)]
        all: bool,
        /// Tell the sender why
        #[arg(long, value_name = "TEXT")]
        because: Option<String>,
    },
    /// Mark an unconfirmed message as received, or one to you as read
    Received { id: GivenId },
    /// Send an unconfirmed message again, or keep trying one that was given up
    Resend { id: GivenId },
    /// Remind an agent of a request that it has not answered
    Nudge { id: GivenId },
    /// Print events, without the messages' texts
    Log {
        /// Only those of this message, link or terminal
        id: Option<String>,
        /// How many of the latest entries
        #[arg(long, default_value_t = 100)]
        limit: u32,
        /// Go on printing them as they happen; with --json, one a line
        #[arg(long, short)]
        follow: bool,
    },
    /// Read or change the settings
    #[command(subcommand)]
    Config(Config),
    /// Check your files, agents and stuck messages, or show what each screen rule sees in a terminal
    Doctor {
        terminal: Option<String>,
        /// Try this agent's rules, whatever runs there
        #[arg(long, value_name = "KIND", requires = "terminal")]
        agent: Option<String>,
        /// Print a bug report about that terminal, for you to read and pass on
        #[arg(long, requires = "terminal", conflicts_with = "agent")]
        report: bool,
    },
    /// Teach Tieline the agent in a terminal, or a known one whose screen has changed
    Learn {
        terminal: String,
        /// Confirm that the agent is idle, with an empty composer
        #[arg(long, short)]
        yes: bool,
    },
    /// Print shell functions that start your agents linked: eval "$(tieline shell-init bash)"
    ShellInit { shell: InitShell },
    /// What those functions call
    #[command(name = SHELL_RUN_ARGUMENT, hide = true)]
    ShellRun {
        #[arg(required = true, last = true)]
        command: Vec<OsString>,
    },
    /// Teach agents that you start by hand to use Tieline
    #[command(subcommand)]
    Skill(Skill),
    /// Let a phone in: show a QR code that pairs one device
    Pair {
        /// With `view` it can only look; with `control` it can also approve, send and type
        #[arg(long, default_value = "control", value_parser = one_of::<DeviceRole>())]
        role: DeviceRole,
        /// Take back the latest code instead
        #[arg(long, conflicts_with = "role")]
        cancel: bool,
    },
    /// List the paired devices
    Devices,
    /// Unpair a device, and cut its connections
    Revoke {
        /// Its name or id, as `devices` shows them
        device: String,
    },
    /// Add, list or remove other machines, reached with your own `ssh`
    #[command(subcommand)]
    Host(Host),
    /// Start the hub and open the page, as `tieline` alone does
    Up(Up),
    /// Stop the hub; terminals keep running
    Down,
    /// Try Tieline with scripted agents, in a home that is thrown away afterwards
    Demo(demo::Options),
    /// Print a script that completes Tieline's commands in your shell
    Completions { shell: Shell },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    ManualPages { folder: PathBuf },
    #[command(name = HUB_ARGUMENT, hide = true)]
    Hub,
    #[command(name = KEEPER_ARGUMENT, hide = true)]
    Keeper,
    #[command(name = OUTPOST_ARGUMENT, hide = true)]
    Outpost { id: Option<u64> },
}

pub const SHELL_RUN_ARGUMENT: &str = "shell-run";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum InitShell {
    Bash,
    Zsh,
    Fish,
}

#[derive(Args)]
pub struct WhichEnvironment {
    /// Use this shell's environment, even if it chooses another endpoint, account, proxy or sandbox
    #[arg(long)]
    pub current_env: bool,
}

#[derive(Args, Default)]
pub struct Up {
    /// Only print the page's address
    #[arg(long)]
    pub no_open: bool,
    /// The port on 127.0.0.1 [default: the last one, or a free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
}

#[derive(Args)]
pub struct Run {
    /// The terminal's name [default: the agent's kind, or the program]
    #[arg(long)]
    pub name: Option<String>,
    /// Run it on this host, in the folder that --project names there [default: your home there]
    #[arg(long, value_name = "NAME")]
    pub host: Option<String>,
    /// The project's folder; only on a host does the command also start there [default: the git root]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The kind of agent, where the command does not show it
    #[arg(long, value_name = "KIND")]
    pub agent: Option<String>,
    /// Take the name of a closed terminal, and give up its saved conversation
    #[arg(long, requires = "name")]
    pub replace: bool,
    /// Start this profile of your settings; COMMAND then gives further arguments
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Run it in a new git worktree, on this branch [default: a new one, named after the terminal]
    #[arg(long, value_name = "BRANCH", num_args = 0..=1)]
    pub worktree: Option<Option<String>>,
    /// Approve the worktree's set-up without being asked
    #[arg(long, short, requires = "worktree")]
    pub yes: bool,
    /// Leave it running in the background
    #[arg(long)]
    pub detach: bool,
    /// An agent, a shell or any program, with its arguments
    #[arg(required_unless_present_any = ["profile", "worktree"], trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

#[derive(Subcommand)]
pub enum Host {
    /// Add a machine that has Tieline installed, and that `ssh` reaches without a prompt
    Add {
        /// What Tieline calls it, as in NAME:project/terminal
        name: String,
        /// As for `ssh`: a name from your configuration, USER@HOST or ssh://USER@HOST:PORT
        #[arg(value_name = "SSH-TARGET")]
        target: String,
        /// Where `tieline` is there, if not on PATH, in ~/.local/bin or in ~/.cargo/bin
        #[arg(long, value_name = "PATH")]
        program: Option<String>,
    },
    /// List the hosts, after another try at those that are unreachable
    Ls,
    /// Remove a host
    Rm {
        name: String,
        /// Even with open terminals. They may keep running, and their messages wait in case you add it again
        #[arg(long)]
        force: bool,
    },
}

#[derive(Subcommand)]
pub enum Config {
    /// Print one setting, or all
    Get { key: Option<String> },
    /// Change a setting
    Set {
        /// Such as links.auto_approve; `config get` lists them
        key: String,
        /// An empty one unsets a model or a role
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
}

#[derive(Clone, Copy, Subcommand)]
pub enum Skill {
    /// Write or update tieline/SKILL.md where each agent looks for it, unless you have edited it
    Install,
    /// Show whether it is there and current, or its folder is `unusable`
    Status,
    /// Remove it
    Uninstall,
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + std::marker::Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS.iter().copied()).try_map(|name| name.parse::<T>())
}
