//! What agents may delegate. None of it limits the person.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::{Code, Party, Refusal};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub allow: Allow,
    /// The kinds of agent that may be started. If it is empty, every kind may.
    pub kinds: Vec<String>,
    pub at_once: NonZeroU32,
    pub depth: NonZeroU32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allow {
    Ask,
    Always,
    Never,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            allow: Allow::Ask,
            kinds: Vec::new(),
            at_once: const { NonZeroU32::new(4).unwrap() },
            depth: NonZeroU32::MIN,
        }
    }
}

impl Limits {
    /// `depth` counts the agents above the delegator. `helpers` counts those that agents have delegated to,
    /// and that are open or await approval.
    pub fn check(&self, kind: &str, depth: u32, helpers: usize) -> Result<(), Refusal> {
        let refused = |cause: &str, next: &str| Err(Refusal::new(Code::DelegationRefused, cause, next));
        let instead = "Do it yourself, or ask an open agent with `link send`.";
        if self.allow == Allow::Never {
            return refused("The person does not let agents delegate.", instead);
        }
        if !self.kinds.is_empty() && !self.kinds.iter().any(|allowed| allowed == kind) {
            let cause = format!("The person does not let agents start `{kind}`.");
            let others = format!("Use one of: {}.", self.kinds.join(", "));
            return refused(&cause, if self.kinds.concat().is_empty() { instead } else { &others });
        }
        if depth >= self.depth.get() {
            let most = self.depth;
            let cause =
                format!("Another agent started you, and the person lets delegation go only {most} deep.");
            return refused(&cause, instead);
        }
        if helpers >= self.at_once.get() as usize {
            let most = self.at_once;
            let cause =
                format!("{helpers} delegated agents are open or await approval, and the limit is {most}.");
            let next = "Give the task to one of them with `link send`, or ask the person to close one.";
            return refused(&cause, next);
        }
        Ok(())
    }

    pub fn needs_approval(&self, delegator: Party) -> bool {
        delegator != Party::Person && self.allow == Allow::Ask
    }
}
