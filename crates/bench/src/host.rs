//! Tieline and tmux behind one face, so that a row does the very same to both.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tieline_agents::Contracts;
use tieline_protocol::{TerminalState, TerminalView};
use tieline_terminal::keeper::HISTORY_LINES;
use tieline_testkit::fake::protocol::PROGRAM;
use tieline_testkit::{Call, Fake, PANE_SIZE, World, install};

use crate::window::Window;
use crate::{Bench, usage};

pub trait Host {
    fn world(&self) -> &World;

    /// Opens a detached terminal for the command that is appended.
    fn launcher(&self, name: &str) -> Call;

    fn attacher(&self, name: &str) -> Call;

    /// The host's own, without its terminals' programs or its attached clients.
    fn processes(&self) -> Result<Vec<u32>>;

    /// Waits until it has taken in the agents that were started.
    fn settle(&self) {}

    fn project(&self) -> PathBuf {
        self.world().project("shop")
    }

    fn agent(&self, number: usize, arguments: &[&str]) -> Fake {
        let name = agent_name(number);
        let launch = self.world().fake_with(self.project(), &name).args(arguments.iter().copied());
        launch.under(self.launcher(&name))
    }

    /// Returns once all are idle.
    fn agents(&self, count: usize, arguments: &[&str]) -> Vec<Fake> {
        let agents = (0..count).map(|number| self.agent(number, arguments)).collect();
        self.settle();
        agents
    }

    /// Returns once the window shows `text`.
    fn attach(&self, name: &str, text: &str) -> Result<Window> {
        let mut window = Window::open(self.attacher(name));
        window.wait_until(text, |screen| screen.text().contains(text))?;
        Ok(window)
    }
}

pub fn agent_name(number: usize) -> String {
    format!("agent-{number}")
}

/// As the world's hub has them.
pub fn contracts(world: &World) -> Contracts {
    Contracts::load(&world.tieline_home().join("agents")).0
}

/// Measures Tieline and then tmux, so that neither runs beside the other.
pub fn each<T>(bench: &Bench, measure: impl Fn(&dyn Host) -> Result<T>) -> Result<(T, T)> {
    let tieline = measure(&Tieline::new(bench)).context("in Tieline")?;
    Ok((tieline, measure(&Tmux::new(bench)?).context("in tmux")?))
}

pub struct Tieline(World);

impl Tieline {
    pub fn new(bench: &Bench) -> Tieline {
        Tieline(bench.world())
    }

    pub fn hub(&self) -> Result<u32> {
        let mut hub = self.0.tieline(["up", "--no-open", "--json"]).ok().json();
        Ok(serde_json::from_value(hub["pid"].take())?)
    }

    pub fn keepers(&self) -> Result<Vec<u32>> {
        let keeper = |terminal: &TerminalView| usage::parent(terminal.pid.context("a terminal has closed")?);
        self.terminals().iter().map(keeper).collect()
    }

    pub fn ledger(&self) -> Result<rusqlite::Connection> {
        Ok(rusqlite::Connection::open(self.0.tieline_home().join("ledger.sqlite"))?)
    }

    fn terminals(&self) -> Vec<TerminalView> {
        serde_json::from_value(self.0.tieline(["ls", "--json"]).ok().json()).expect("`ls` lists terminals")
    }
}

impl Host for Tieline {
    fn world(&self) -> &World {
        &self.0
    }

    /// Whatever it runs, the hub reads its screen as an agent's, which costs more than a shell's.
    fn launcher(&self, name: &str) -> Call {
        self.0.command(self.project(), ["run", "--detach", "--name", name, "--agent", PROGRAM, "--"])
    }

    fn attacher(&self, name: &str) -> Call {
        self.0.command(self.project(), ["attach", name])
    }

    fn processes(&self) -> Result<Vec<u32>> {
        Ok([vec![self.hub()?], self.keepers()?].concat())
    }

    fn settle(&self) {
        let is_idle = |terminal: &TerminalView| terminal.state == TerminalState::Idle;
        self.0.until("every agent to be idle", || self.terminals().iter().all(is_idle).then_some(()));
    }
}

/// One server, with a session for each terminal.
pub struct Tmux {
    world: World,
    program: PathBuf,
}

impl Tmux {
    pub fn new(bench: &Bench) -> Result<Tmux> {
        let world = bench.world();
        let settings = format!("set -g history-limit {HISTORY_LINES}\nset -g status off\n");
        fs::write(world.home().join("tmux.conf"), settings)?;
        Ok(Tmux { world, program: install::tmux()? })
    }

    /// The socket's path is relative, since a deep checkout would make it too long.
    fn call(&self, arguments: &[&str]) -> Call {
        let options = ["-S", "tmux.sock", "-f", "tmux.conf"];
        self.world.program(self.world.home(), &self.program).args(options).args(arguments)
    }
}

impl Host for Tmux {
    fn world(&self) -> &World {
        &self.world
    }

    fn launcher(&self, name: &str) -> Call {
        let columns = PANE_SIZE.columns.to_string();
        let rows = PANE_SIZE.rows.to_string();
        self.call(&["new-session", "-d", "-s", name, "-x", &columns, "-y", &rows])
    }

    fn attacher(&self, name: &str) -> Call {
        self.call(&["attach-session", "-t", name])
    }

    fn processes(&self) -> Result<Vec<u32>> {
        Ok(vec![self.call(&["display-message", "-p", "#{pid}"]).run().ok().stdout.trim().parse()?])
    }
}
