//! What every verb has in common: an answer of its own type, and rules on who may call it.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Command, DeviceRole, Draft, ENDLESS_WAIT, FanOut, PersonVerb, Purpose, Sharing, Verb, Wait};

/// How long `--wait` lasts for the person unless they say otherwise. An agent's is shorter.
pub const LONGEST_DEFAULT_WAIT: Duration = Duration::from_secs(10 * 60);

/// One of the structs in [`crate::verb`].
pub trait Request: Into<Command> + Send + 'static {
    type Answer: Serialize + DeserializeOwned + Send + 'static;
    const RULES: Rules;
}

/// Carries out one kind of request. [`Command::dispatch`] needs one that takes every kind.
pub trait Dispatcher<R, Output> {
    fn handle(self, request: R) -> Output;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callers {
    Anyone,
    /// The person, and agents in Tieline's terminals.
    Insiders,
    Person,
}

/// A verb starts from the strictest of these, and its declaration names what differs.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub callers: Callers,
    /// The least role with which a paired device may call it. With `None`, only the computer may.
    pub device: Option<DeviceRole>,
    pub works_on_a_full_disk: bool,
    /// Carried out twice, it does no more than once, so a client repeats it if the hub goes away.
    pub is_repeatable: bool,
    pub is_slow: bool,
}

impl Rules {
    pub const fn new(callers: Callers) -> Self {
        Self { callers, device: None, works_on_a_full_disk: false, is_repeatable: true, is_slow: false }
    }

    /// It needs links, which an agent outside Tieline does not have.
    pub const fn not_from_outside(self) -> Self {
        Self { callers: Callers::Insiders, ..self }
    }

    pub const fn any_device(self) -> Self {
        Self { device: Some(DeviceRole::View), ..self }
    }

    pub const fn control_device(self) -> Self {
        Self { device: Some(DeviceRole::Control), ..self }
    }

    /// It changes nothing, or nothing that a later hub could not find out for itself.
    pub const fn on_a_full_disk(self) -> Self {
        Self { works_on_a_full_disk: true, ..self }
    }

    pub const fn not_repeatable(self) -> Self {
        Self { is_repeatable: false, ..self }
    }

    /// It waits for programs to start, which may take minutes.
    pub const fn slow(self) -> Self {
        Self { is_slow: true, ..self }
    }
}

impl Command {
    /// How long the hub may rightly keep the caller waiting, beyond the time to do the work.
    pub fn longest_wait(&self) -> Duration {
        match self {
            Self::Anyone(verb) => verb.longest_wait(),
            Self::Person(PersonVerb::AwaitSetup { .. }) => ENDLESS_WAIT,
            Self::Person(PersonVerb::Await(awaiting)) => awaiting.timeout.unwrap_or(ENDLESS_WAIT),
            Self::Person(_) if self.rules().is_slow => LONGEST_DEFAULT_WAIT,
            Self::Person(_) => Duration::ZERO,
        }
    }

    /// It may print messages that would otherwise be typed.
    pub fn takes_messages(&self) -> bool {
        matches!(self, Self::Anyone(verb) if matches!(verb, Verb::Inbox | Verb::Step) || verb.wait().is_some())
    }
}

impl Verb {
    /// The key and the text of a send, which can be carried out later without its caller.
    pub fn as_send(&self) -> Option<(&str, &str)> {
        match self {
            Self::Send(Draft { key, body, .. })
            | Self::FanOut(FanOut { key, body, .. })
            | Self::Delegate(crate::Delegation { key, task: body, .. })
            | Self::Share(Sharing { key, title: body, .. }) => Some((key, body)),
            _ => None,
        }
    }

    /// The words by which a send names its receivers.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let (whole, list) = match self {
            Self::Send(Draft {
                purpose: Purpose::Request { target, .. } | Purpose::Note { target }, ..
            })
            | Self::Share(Sharing { target, .. }) => (Some(target), None),
            Self::FanOut(FanOut { targets, .. }) => (Some(targets), Some(targets.split(','))),
            _ => (None, None),
        };
        whole.map(String::as_str).into_iter().chain(list.into_iter().flatten()).map(str::trim)
    }

    /// A host that is cut off keeps it for the hub. Unheard, `Printed` would have its messages typed again.
    pub fn is_kept_while_cut_off(&self) -> bool {
        self.as_send().is_some() || matches!(self, Self::Printed { .. })
    }

    /// A hash of the verb, by which a repeat is recognised.
    pub fn fingerprint(&self) -> String {
        blake3::hash(&serde_json::to_vec(self).expect("a verb is plain data")).to_hex()[..32].to_owned()
    }

    pub fn longest_wait(&self) -> Duration {
        if matches!(self, Self::RequestLanding { .. }) {
            return LONGEST_DEFAULT_WAIT;
        }
        self.wait().map_or(Duration::ZERO, |wait| wait.timeout.unwrap_or(LONGEST_DEFAULT_WAIT))
    }

    fn wait(&self) -> Option<Wait> {
        match self {
            Self::Send(draft) => draft.purpose.wait(),
            Self::FanOut(FanOut { wait, .. })
            | Self::Round { wait, .. }
            | Self::Delegate(crate::Delegation { wait, .. }) => *wait,
            _ => None,
        }
    }
}

/// Makes each declaration into a struct that implements [`Request`], and into a variant of its group's enum,
/// which is its form on the wire. A declaration is `Name { fields } -> Answer, rules;`. One with a single
/// argument that is a struct of its own is `Name(name: Type)`.
macro_rules! verbs {
    ($(
        $(#[$group_meta:meta])*
        $group:ident as $callers:ident {$(
            $(#[$meta:meta])*
            $name:ident
            $({ $($(#[$field_meta:meta])* $field:ident: $field_type:ty),* $(,)? })?
            $(($argument:ident: $argument_type:ty))?
            -> $answer:ty $(, $rule:ident)*;
        )*}
    )*) => {
        #[derive(Clone, Debug, Serialize, Deserialize, TS)]
        #[serde(rename_all = "snake_case")]
        pub enum Command {
            $($callers($group),)*
        }

        impl Command {
            pub fn rules(&self) -> Rules {
                match self {
                    $($(Self::$callers($group::$name { .. }) => $name::RULES,)*)*
                }
            }

            pub fn dispatch<H, Output>(self, handler: H) -> Output
            where
                $($(H: Dispatcher<$name, Output>,)*)*
            {
                match self {
                    $($(Self::$callers($group::$name $({ $($field),* })? $(($argument))?) => {
                        handler.handle($name { $($($field),*)? $($argument)? })
                    })*)*
                }
            }

            #[cfg(test)]
            pub(crate) fn declare_answers(declarations: &mut crate::typescript::Declarations) {
                $($(declarations.add_answer::<$group, $answer>(stringify!($name));)*)*
            }
        }

        $(
            $(#[$group_meta])*
            #[derive(Clone, Debug, Serialize, Deserialize, TS)]
            #[serde(rename_all = "snake_case")]
            pub enum $group {$(
                $(#[$meta])*
                $name $({ $($(#[$field_meta])* $field: $field_type),* })? $(($argument_type))?,
            )*}

            $(
                pub struct $name {
                    $($(pub $field: $field_type),*)?
                    $(pub $argument: $argument_type)?
                }

                impl Request for $name {
                    type Answer = $answer;
                    const RULES: Rules = Rules::new(Callers::$callers) $(.$rule())*;
                }

                impl From<$name> for Command {
                    fn from($name { $($($field),*)? $($argument)? }: $name) -> Self {
                        Self::$callers($group::$name $({ $($field),* })? $(($argument))?)
                    }
                }
            )*
        )*
    };
}

pub(crate) use verbs;
