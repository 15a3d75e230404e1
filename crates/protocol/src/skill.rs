//! The Agent Skills file, which briefs agents that were started by hand.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SkillAction {
    Install,
    Status,
    Uninstall,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SkillCopy {
    pub path: String,
    /// The kinds that load it.
    pub agents: Vec<String>,
    pub state: SkillState,
    /// Why it is unusable.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SkillState {
    Missing,
    Current,
    Outdated,
    #[strum(to_string = "yours, so left alone")]
    Yours,
    Unusable,
}
