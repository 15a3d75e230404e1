//! Pairing and revoking devices, and their push subscriptions.

use tieline_core::text::preview;
use tieline_core::{DeviceId, Party};
use tieline_protocol::{DeviceView, PairRequest, Paired, Pairing, PhoneView, Subscription, verb};

use crate::ledger::Device;
use crate::pushes::Pushes;
use crate::{DeviceSession, Engine, Handle, Operation, Outcome, devices};

/// In characters. A push service may answer anything.
const PROBLEM_LENGTH: usize = 200;

impl Handle for verb::Devices {
    type Output = PhoneView;

    fn handle(self, Engine { cx, devices, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(devices.view(cx)?)
    }
}

impl Handle for verb::Pair {
    type Output = Pairing;

    fn handle(self, engine: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let enabled = engine.devices.enable(&mut engine.cx);
        // After a refusal, what is served goes back to what the settings say.
        engine.reload_files()?;
        enabled?;
        engine.devices.invite(&engine.cx, self.role)
    }
}

impl Handle for verb::CancelPairing {
    type Output = PhoneView;

    fn handle(self, Engine { cx, devices, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        devices.cancel_invitation();
        Ok(devices.view(cx)?)
    }
}

impl Handle for verb::Revoke {
    type Output = DeviceView;

    fn handle(self, Engine { cx, devices, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        let device = devices::resolve(cx, &self.device)?;
        devices.revoke(cx, &device)?;
        cx.must_be_stored = cx.is_disk_full;
        Ok(devices.device_view(&device))
    }
}

/// A device offers a code, along with any tokens that it holds.
pub struct PairDevice {
    pub request: PairRequest,
    pub tokens: Vec<String>,
}

impl Operation for PairDevice {
    type Output = Paired;
    const READS_FILES: bool = true;

    fn run(self, Engine { cx, devices, .. }: &mut Engine) -> Outcome<Self::Output> {
        devices.pair(cx, &self.request, &self.tokens)
    }
}

/// Finds the device that one of these tokens belongs to.
pub struct Authenticate(pub Vec<String>);

impl Operation for Authenticate {
    type Output = DeviceSession;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, devices, .. }: &mut Engine) -> Outcome<Self::Output> {
        devices.authenticate(cx, &self.0)
    }
}

/// What a device is told of itself.
pub struct DescribeDevice(pub DeviceId);

impl Operation for DescribeDevice {
    type Output = DeviceView;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, devices, .. }: &mut Engine) -> Outcome<Self::Output> {
        Ok(devices.device_view(&devices::find(cx, self.0)?))
    }
}

/// With no subscription, the device is no longer notified.
pub struct Subscribe {
    pub device: DeviceId,
    pub subscription: Option<Subscription>,
}

impl Operation for Subscribe {
    type Output = ();

    fn run(self, engine: &mut Engine) -> Outcome<Self::Output> {
        let device = devices::find(&engine.cx, self.device)?;
        if engine.cx.ledger.devices()?.iter().all(|device| device.subscription.is_none()) {
            engine.pushes = Pushes::starting_now(&engine.cx, engine.views())?;
        }
        engine.devices.set_push_problem(self.device, None);
        Ok(engine.cx.ledger.save_device(&Device { subscription: self.subscription, ..device })?)
    }
}

pub enum PushOutcome {
    Accepted,
    /// The subscription has ended.
    Gone,
    /// Sending it again would not help. It holds the status and the start of the answer.
    Refused(String),
    /// The push service could not be reached, or failed.
    Failed(String),
}

/// What came of a push.
pub struct Pushed {
    pub device: DeviceId,
    pub subscription: Subscription,
    pub outcome: PushOutcome,
}

impl Operation for Pushed {
    type Output = ();

    fn run(self, Engine { cx, devices, pushes, .. }: &mut Engine) -> Outcome<Self::Output> {
        let device = cx.ledger.device(self.device)?;
        let Some(device) = device.filter(|it| it.subscription.as_ref() == Some(&self.subscription)) else {
            return Ok(());
        };
        let problem = match self.outcome {
            PushOutcome::Accepted => None,
            PushOutcome::Gone => {
                cx.ledger.save_device(&Device { subscription: None, ..device })?;
                Some("Its push service has ended the subscription.".to_owned())
            }
            PushOutcome::Refused(answer) => Some(format!("Its push service refused the last one: {answer}")),
            PushOutcome::Failed(error) => {
                pushes.try_again(self.device);
                Some(format!("The last push was not accepted, and is tried again: {error}"))
            }
        };
        let problem = problem.map(|problem| preview(&problem, PROBLEM_LENGTH));
        problem.iter().for_each(|problem| tracing::warn!(device = %self.device, "{problem}"));
        devices.set_push_problem(self.device, problem);
        Ok(())
    }
}
