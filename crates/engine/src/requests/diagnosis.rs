//! What the engine knows for a diagnosis. The hub adds what only each machine can tell.

use tieline_core::{Party, WaitReason};
use tieline_protocol::{ActionView, Agent, Check, Environment, TerminalView, Trouble, Verdict, verb};

use crate::terminals::OpenTerminal;
use crate::{Engine, Handle, Outcome, launching, terminals};

pub struct DiagnosisPlan {
    pub terminals: Vec<RunningAgent>,
    pub troubles: Vec<Trouble>,
    pub environment: Environment,
}

pub struct BugReportPlan {
    pub terminal: TerminalView,
    pub running: Option<RunningAgent>,
    pub environment: Environment,
}

pub struct RunningAgent {
    pub address: String,
    pub host: Option<String>,
    pub agent: Agent,
    pub screen: Check,
    /// It has had a turn, so it should have begun a transcript.
    pub has_worked: bool,
}

impl Handle for verb::Troubles {
    type Output = Vec<Trouble>;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        troubles(engine)
    }
}

impl Handle for verb::Diagnose {
    type Output = DiagnosisPlan;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let mut terminals: Vec<_> =
            engine.cx.terminals.all().filter_map(|it| running_agent(engine, it)).collect();
        terminals.sort_by(|a, b| a.address.cmp(&b.address));
        let environment = engine.cx.config.environment_in(&self.surroundings).clone();
        Ok(DiagnosisPlan { terminals, troubles: troubles(engine)?, environment })
    }
}

impl Handle for verb::BugReport {
    type Output = BugReportPlan;

    fn handle(self, engine: &mut Engine, caller: Party) -> Outcome<Self::Output> {
        let open = terminals::resolve_open(&engine.cx, caller, &self.target)?;
        Ok(BugReportPlan {
            terminal: engine.views().terminal(&open.record),
            running: running_agent(engine, open),
            environment: launching::inherited(&engine.cx, open.record.host(), &self.surroundings),
        })
    }
}

fn troubles(engine: &Engine) -> Outcome<Vec<Trouble>> {
    Ok(engine.views().troubles()?.into_iter().chain(engine.alerts.trouble(&engine.cx)).collect())
}

fn running_agent(engine: &Engine, open: &OpenTerminal) -> Option<RunningAgent> {
    let go_there = vec![ActionView::open_terminal(open.id())];
    let screen = match engine.views().obstacle(open.id()) {
        Some(WaitReason::UnknownScreen) => {
            let text = "No rule recognises it, so nothing is typed there.";
            let actions = [vec![ActionView::learn(open.id())], go_there].concat();
            Check { actions, ..Check::new("Screen", Verdict::Failed, text) }
        }
        Some(reason) if reason.is_unread() => Check::new("Screen", Verdict::Failed, reason.to_string()),
        Some(reason @ WaitReason::Dialog { .. }) => {
            Check { actions: go_there, ..Check::new("Screen", Verdict::Note, reason.to_string()) }
        }
        Some(reason @ (WaitReason::Starting | WaitReason::HostUnreachable | WaitReason::Unresponsive)) => {
            Check::new("Screen", Verdict::Note, reason.to_string())
        }
        _ => Check::new("Screen", Verdict::Ok, "It is recognised."),
    };
    Some(RunningAgent {
        address: open.record.address.to_string(),
        host: open.record.host().map(str::to_owned),
        agent: open.running_agent()?,
        screen,
        has_worked: open.attention.has_worked,
    })
}
