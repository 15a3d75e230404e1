//! A lookout's first connection to its keeper, and what it tells if there is none to be had.

use std::time::Duration;

use rustix::process::{Pid, Signal};
use tieline_terminal::client::Connection;
use tieline_terminal::keeper::Ending;

use super::{Brief, News};
use crate::socket::is_absent;
use crate::{Home, keepers, secrets};

pub(super) const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// A keeper answers within milliseconds, unless it is stopped or the machine is all but frozen.
pub(super) const ANSWER_DEADLINE: Duration = Duration::from_secs(5);

/// Returns the connection, or else the last news.
pub(super) async fn reach(home: &Home, brief: &Brief, tell: &impl Fn(News)) -> Result<Connection, News> {
    // After a reboot, other processes may have these ids.
    let program = brief.program_pid.filter(|&program| keepers::keeper_of(program) == brief.keeper_pid);
    let opening = keepers::open(home, brief.id, brief.generation, program);
    tokio::pin!(opening);
    let opened = match tokio::time::timeout(ANSWER_DEADLINE, &mut opening).await {
        Ok(opened) => opened,
        Err(_) => {
            tell(News::Unresponsive);
            opening.await
        }
    };
    match opened {
        Ok(keeper) => Ok(keeper),
        Err(error) if is_absent(&error) => {
            tell_ending(home, brief, None, tell);
            Err(News::Gone)
        }
        Err(error) => {
            tracing::warn!(terminal = %brief.id, %error, "cannot reach the keeper");
            if let Some(keeper) = program.and_then(keepers::keeper_of) {
                tell(News::Unresponsive);
                if let Some(keeper) = Pid::from_raw(keeper.cast_signed()).filter(|_| brief.is_closing) {
                    rustix::process::kill_process(keeper, Signal::TERM).ok();
                }
            }
            tokio::time::sleep(RETRY_PAUSE).await;
            Err(News::Lost)
        }
    }
}

/// What the keeper left, or else what the lookout has `seen`: a keeper that is killed leaves nothing.
pub(super) fn tell_ending(home: &Home, brief: &Brief, seen: Option<Ending>, tell: &impl Fn(News)) {
    if let Some(Ending { exit, screen }) = Ending::read(&home.ending(brief.id, brief.generation)).or(seen) {
        tell(News::Ending(Ending { exit, screen: secrets::mask(screen.trim_end()) }));
    }
}
