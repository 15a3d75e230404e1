//! Which commands a device may give. Each verb's declaration names the role that it needs.

use tieline_core::{Code, Refusal};
use tieline_protocol::{Command, DeviceRole, PersonVerb, Verb};

/// Returns the command as it is carried out for that role.
pub fn permit(role: DeviceRole, mut command: Command) -> Result<Command, Refusal> {
    match &mut command {
        // The same text, without marking a reply as read.
        Command::Anyone(Verb::Show { id }) if role == DeviceRole::View => {
            command = Command::Anyone(Verb::Status { id: *id })
        }
        // Only the computer starts agents, or says what their environment is.
        Command::Person(PersonVerb::Compose(composition)) if !composition.helpers.is_empty() => {
            require(role, None)?
        }
        Command::Person(PersonVerb::Resume { surroundings, .. })
            if surroundings.environment.is_some() || surroundings.overrides =>
        {
            require(role, None)?
        }
        Command::Person(PersonVerb::Compose(composition)) => composition.keeps_draft = true,
        _ => {}
    }
    require(role, command.rules().device).map(|()| command)
}

pub fn require(role: DeviceRole, least: Option<DeviceRole>) -> Result<(), Refusal> {
    match least {
        Some(least) if least <= role => Ok(()),
        Some(_) => Err(Refusal::new(
            Code::Forbidden,
            "This device may only look.",
            "Pair it again with the role `control`.",
        )),
        None => Err(Refusal::new(Code::Forbidden, "No paired device may do this.", "Do it on the computer.")),
    }
}
