//! Which commands a device may give. What is not named here is for the computer alone.

use tieline_core::{Code, Refusal};

use crate::api::{Command, Composition, DeviceRole, PersonVerb, Verb};

/// Returns the command as it is carried out for that role.
pub fn permit(role: DeviceRole, command: Command) -> Result<Command, Refusal> {
    match command {
        // The same text, without marking a reply as read.
        Command::Anyone(Verb::Show { id }) if role == DeviceRole::View => Ok(Verb::Status { id }.into()),
        Command::Person(PersonVerb::Compose(composition))
            if role == DeviceRole::Control && composition.helpers.is_empty() =>
        {
            Ok(PersonVerb::Compose(Composition { keeps_draft: true, ..composition }).into())
        }
        command => require(role, least_role(&command)).map(|()| command),
    }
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

fn least_role(command: &Command) -> Option<DeviceRole> {
    use PersonVerb::*;
    match command {
        Command::Anyone(Verb::Status { .. })
        | Command::Person(
            Terminals | Links | Pending | Activity(_) | Conversation { .. } | LastScreen { .. },
        ) => Some(DeviceRole::View),
        Command::Anyone(Verb::Show { .. } | Verb::Cancel { .. })
        | Command::Person(
            Approve { .. }
            | Reject { .. }
            | Received { .. }
            | Answer { .. }
            | TryAgain { .. }
            | Resend { .. }
            | Nudge { .. }
            | Relink { .. }
            | Clear { .. }
            | Seen { .. }
            | SetEditing { .. },
        ) => Some(DeviceRole::Control),
        // Only the computer starts agents.
        Command::Person(Compose(composition)) if composition.helpers.is_empty() => Some(DeviceRole::Control),
        Command::Person(Resume { surroundings, .. })
            if surroundings.environment.is_none() && !surroundings.overrides =>
        {
            Some(DeviceRole::Control)
        }
        _ => None,
    }
}
