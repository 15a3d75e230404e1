//! Starting one terminal or a whole team again, and waiting for each agent to come up or to fail.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tieline_agents::shell_word;
use tieline_core::text::preview;
use tieline_core::{Code, Refusal, TerminalId, WaitReason};
use tieline_engine::requests::{
    LogRestart, NoteConversation, PlanResume, Presence, PresenceOf, Regroup, RestartPlan, ResumePlan,
};
use tieline_protocol::{
    Agent, Arrival, Description, Examination, Job, Launch, Place, Restarted, Resumed, Return, ReturnOutcome,
    verb,
};
use tokio::sync::Mutex;

use crate::calls::Finish;
use crate::hub::Hub;

/// For an agent to show its composer, or to fail. Several start at once, perhaps just after a reboot.
const ARRIVAL_DEADLINE: Duration = Duration::from_secs(90);
const ARRIVAL_POLL: Duration = Duration::from_millis(50);
/// How many characters are shown of what an agent printed before it gave up.
const LAST_WORDS: usize = 300;
/// A keeper ends with its program. This is for one that a wrapper keeps open.
const FAREWELL_DEADLINE: Duration = Duration::from_secs(2);

/// Two at once, from two tabs or for two linked projects, would start an agent or notify it twice.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

impl Finish<Restarted> for RestartPlan {
    async fn finish(self, hub: &Hub) -> Result<Restarted, Refusal> {
        let Self { host, agent, is_by_hand, conversation, mut next } = self;
        let id = next.id;
        let host = host.as_deref();
        if let Some(agent) = agent {
            // It may have moved to another conversation just now.
            if let Ok(Some(conversation)) = hub.job(host, Job::FindConversation(agent.clone())).await {
                hub.run(NoteConversation { id, conversation }).await?;
            } else if let Some(conversation) = conversation {
                check_transcript(hub, host, agent.clone(), conversation).await?;
            }
            if is_by_hand {
                next.by_hand = hub.job(host, Job::ReadEnvironment(agent)).await.unwrap_or_default();
            }
        }
        // Nothing is closed that could not be opened again.
        let launch = prepare(hub, hub.run(next).await?).await?;
        hub.run(LogRestart(id)).await?;
        hub.ask(verb::Close { target: id.into() }).await?.check_closed()?;
        let resumed = launch.arrival == Arrival::Resumed;
        let terminal = hub.open(launch).await?;
        if resumed {
            await_arrival(hub, id, resumed).await?;
        }
        Ok(Restarted { terminal, resumed })
    }
}

impl Finish<Resumed> for PlanResume {
    async fn finish(self, hub: &Hub) -> Result<Resumed, Refusal> {
        let _lock = ONE_AT_A_TIME.lock().await;
        let ResumePlan { members, launches, left_out } = hub.run(self).await?;
        let returns = launches.into_iter().map(async |(address, launch)| {
            let returned = bring_back(hub, address.id, launch).await;
            let (outcome, text) =
                returned.unwrap_or_else(|refusal| (ReturnOutcome::Failed, refusal.to_string()));
            Return { id: address.id, terminal: address.to_string(), outcome, text }
        });
        hub.run(Regroup { members, returns: [join_all(returns).await, left_out].concat() }).await
    }
}

async fn bring_back(hub: &Hub, id: TerminalId, launch: Launch) -> Result<(ReturnOutcome, String), Refusal> {
    let is_resumed = launch.arrival == Arrival::Resumed;
    hub.open(prepare(hub, launch).await?).await?;
    let obstacle = await_arrival(hub, id, is_resumed).await?;
    let (outcome, text) = match is_resumed {
        true => (ReturnOutcome::Resumed, "It is back in its last saved conversation."),
        false => (
            ReturnOutcome::Fresh,
            "The ledger knows of no conversation to resume, so it has started a new one.",
        ),
    };
    Ok((outcome, obstacle.map_or(text.to_owned(), |obstacle| format!("{text} {obstacle}"))))
}

/// Without its transcript, the running agent is all that still holds the conversation.
async fn check_transcript(
    hub: &Hub,
    host: Option<&str>,
    agent: Agent,
    conversation: String,
) -> Result<(), Refusal> {
    let examination = hub.job::<Examination>(host, Job::ExamineTerminal(agent)).await;
    if examination
        .is_ok_and(|it| it.is_transcript_found == Some(false) || it.empty_conversation == Some(conversation))
    {
        let cause =
            "Its present conversation is not on disk, so it could not come back in it. It is still running.";
        return Err(Refusal::new(Code::CannotResume, cause, "With --fresh, it starts a new one."));
    }
    Ok(())
}

/// Does all that can fail and needs no agent to be ended.
async fn prepare(hub: &Hub, mut launch: Launch) -> Result<Launch, Refusal> {
    let host = launch.host.as_deref();
    let project = launch.project.clone().unwrap_or_default();
    if let Err(refusal) = hub.job::<String>(host, Job::FindFolder(project.clone().into())).await {
        let place = Place { host, path: &project.to_string_lossy() }.to_string();
        let next =
            format!("If it has moved, run `tieline relocate {} NEW-FOLDER`.", shell_word(place.as_ref()));
        return Err(if refusal.code == Code::Io { Refusal { next, ..refusal } } else { refusal });
    }
    hub.job::<Description>(host, Job::Describe(launch.clone())).await?;
    if launch.moved_conversation.is_some() {
        launch.recipe.command = hub.job(host, Job::CarryOver(launch.clone())).await?;
    }
    Ok(launch)
}

/// Returns what still keeps the agent from taking a message.
async fn await_arrival(hub: &Hub, id: TerminalId, is_resumed: bool) -> Result<Option<WaitReason>, Refusal> {
    use WaitReason::{NoContract, Starting, UnknownScreen};
    let deadline = Instant::now() + ARRIVAL_DEADLINE;
    let mut left_at = None;
    let last_screen = loop {
        match hub.run(PresenceOf(id)).await? {
            // One that exits before it is recognised shows as no known agent, until its keeper ends.
            Presence::Present(Some(Starting | UnknownScreen | NoContract)) if Instant::now() < deadline => {}
            Presence::Present(obstacle) => return Ok(obstacle),
            Presence::Left if left_at.get_or_insert_with(Instant::now).elapsed() < FAREWELL_DEADLINE => {}
            Presence::Left => break None,
            Presence::Closed(screen) => break screen,
        }
        tokio::time::sleep(ARRIVAL_POLL).await;
    };
    let words = preview(&last_screen.unwrap_or_default(), LAST_WORDS);
    let shown = if words.is_empty() { words } else { format!(" It showed: {words}") };
    let next = match is_resumed {
        true => "Mend that and try again, or start a new conversation with `tieline restart --fresh`.",
        false => "Mend that, and try again.",
    };
    Err(Refusal::new(Code::CannotStart, format!("It exited as it started.{shown}"), next))
}
