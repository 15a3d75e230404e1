//! Stopping the hub, the agents' skill and their models.

use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use tieline_engine::requests::{ModelsPlan, SkillPlan, Stopped};
use tieline_machine::{blocking, skill, succession};
use tieline_protocol::{SkillCopy, environment};

use crate::calls::Finish;
use crate::hub::Hub;

impl Finish<u32> for Stopped {
    async fn finish(self, hub: &Hub) -> Result<u32, Refusal> {
        succession::dismiss(hub.home());
        Ok(std::process::id())
    }
}

impl Finish<Vec<SkillCopy>> for SkillPlan {
    async fn finish(self, hub: &Hub) -> Result<Vec<SkillCopy>, Refusal> {
        let local = hub.local.clone();
        Ok(blocking(move || {
            skill::carry_out(self.action, &local.home, &local.contracts(), &self.environment)
        })
        .await)
    }
}

impl Finish<Option<Vec<String>>> for ModelsPlan {
    async fn finish(self, _: &Hub) -> Result<Option<Vec<String>>, Refusal> {
        let name = self.contract.name.clone();
        let environment = environment::pairs(&self.environment);
        blocking(move || self.contract.list_models(&environment)).await.map_err(|error| {
            let cause = format!("{name} did not list its models: {}.", harmless_line(&error.to_string()));
            Refusal::new(Code::Io, cause, "Type the model's name instead.")
        })
    }
}
