//! When devices are told of new rows in Needs you.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use tieline_core::courier::Time;
use tieline_core::text::preview;
use tieline_core::{DeviceId, Refusal};

use super::pairing::not_paired;
use crate::api::{OwnDevice, Push, Subscription};
use crate::blocking::blocking;
use crate::engine::{Effect, Engine, Outcome};
use crate::ledger::{self, Device};
use crate::push::{self, Delivery, Sender};

/// Rows that come together make one push, and one that the person settles at once makes none.
const GATHERING: Duration = Duration::from_secs(3);
const SHORTEST_GAP: Duration = Duration::from_secs(30);
/// In characters. A push service may answer anything.
const PROBLEM_LENGTH: usize = 200;

/// What a row is about, and what it says.
type Row = (String, String);

#[derive(Default)]
pub struct Pushes {
    /// Those that are no news. A new hub knows none, so it tells of whatever waits.
    known: BTreeSet<Row>,
    news_since: Option<Time>,
    quiet_until: Time,
    /// Those whose push service could not be reached. They are tried again after each gap.
    missed: BTreeSet<DeviceId>,
}

impl Pushes {
    fn is_due(&mut self, rows: BTreeSet<Row>, now: Time) -> bool {
        let known = &mut self.known;
        known.retain(|row| rows.contains(row));
        self.news_since = (*known != rows).then(|| self.news_since.unwrap_or(now));
        let is_due = self.news_since.is_some_and(|since| since + GATHERING <= now && self.quiet_until <= now);
        if is_due {
            (*known, self.news_since, self.quiet_until) = (rows, None, now + SHORTEST_GAP);
        }
        is_due
    }
}

impl Engine {
    pub(crate) fn own_device(&self, id: DeviceId) -> Outcome<OwnDevice> {
        let device = self.ledger.device(id)?.ok_or_else(not_paired)?;
        let key = push::Key::of(&self.home)
            .map_err(|error| Refusal::io("The key for notifications cannot be used", error))?;
        Ok(OwnDevice { device: self.device_view(&device), push_key: key.public() })
    }

    pub(crate) fn subscribe_device(
        &mut self,
        id: DeviceId,
        subscription: Option<Subscription>,
    ) -> Outcome<()> {
        subscription.as_ref().map(push::check).transpose()?;
        let device = self.ledger.device(id)?.ok_or_else(not_paired)?;
        if self.ledger.devices()?.iter().all(|device| device.subscription.is_none()) {
            self.phone.pushes = Pushes { known: self.rows()?, ..Pushes::default() };
        }
        self.phone.push_problems.remove(&id);
        Ok(self.ledger.save_device(&Device { subscription, ..device })?)
    }

    fn rows(&self) -> ledger::Result<BTreeSet<Row>> {
        Ok(self.needs()?.into_iter().map(|need| (need.id, need.reason.text)).collect())
    }

    pub(crate) fn push_news(&mut self) -> ledger::Result<()> {
        let Some(url) = self.phone.server.as_ref().map(|server| server.url.clone()) else { return Ok(()) };
        let mut subscribers: Vec<_> =
            self.ledger.devices()?.into_iter().filter_map(|it| Some((it.id, it.subscription?))).collect();
        if subscribers.is_empty() {
            return Ok(());
        }
        let rows = self.rows()?;
        let (count, now) = (rows.len() as u32, self.now());
        let pushes = &mut self.phone.pushes;
        let has_news = pushes.is_due(rows, now);
        if !has_news && (now < pushes.quiet_until || pushes.missed.is_empty()) {
            return Ok(());
        }
        let missed = std::mem::take(&mut pushes.missed);
        pushes.quiet_until = now + SHORTEST_GAP;
        subscribers.retain(|(id, _)| count > 0 && (has_news || missed.contains(id)));
        let title =
            if count == 1 { "1 thing needs you".to_owned() } else { format!("{count} things need you") };
        let Ok(key) =
            push::Key::of(&self.home).inspect_err(|error| tracing::warn!("no push is sent: {error:#}"))
        else {
            return Ok(());
        };
        let authorities = self.site.environment.get("SSL_CERT_FILE").map(PathBuf::from);
        for (id, subscription) in subscribers {
            let sender = Sender { key: key.clone(), url: url.clone(), authorities: authorities.clone() };
            let (hub, push, to) =
                (self.inbox.clone(), Push { count, title: title.clone() }, subscription.clone());
            self.effects.push(Effect::Spawn(Box::pin(async move {
                let delivery = blocking(move || sender.send(&to, &push)).await;
                hub.change(move |engine| engine.pushed(id, &subscription, delivery)).await.ok();
            })));
        }
        Ok(())
    }

    fn pushed(
        &mut self,
        id: DeviceId,
        subscription: &Subscription,
        delivery: anyhow::Result<Delivery>,
    ) -> Outcome<()> {
        let device =
            self.ledger.device(id)?.filter(|device| device.subscription.as_ref() == Some(subscription));
        let Some(device) = device else { return Ok(()) };
        let problem = match delivery {
            Ok(Delivery::Accepted) => None,
            Ok(Delivery::Gone) => {
                self.ledger.save_device(&Device { subscription: None, ..device })?;
                Some("Its push service has ended the subscription.".to_owned())
            }
            Ok(Delivery::Refused(answer)) => Some(format!("Its push service refused the last one: {answer}")),
            Err(error) => {
                self.phone.pushes.missed.insert(id);
                Some(format!("The last push was not accepted, and is tried again: {error:#}"))
            }
        };
        self.phone.push_problems.remove(&id);
        if let Some(problem) = problem.map(|problem| preview(&problem, PROBLEM_LENGTH)) {
            tracing::warn!(device = %id, "{problem}");
            self.phone.push_problems.insert(id, problem);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rows_that_are_new_and_stay_are_pushed_together_and_seldom() {
        let mut pushes = Pushes::default();
        let mut is_due = |second, ids: &[&str]| {
            pushes.is_due(
                ids.iter().map(|&id| (id.to_owned(), String::new())).collect(),
                Time::from_secs(second),
            )
        };
        let story: [(u64, &[&str], bool); 10] = [
            (0, &[], false),
            (10, &["brief"], false),
            (12, &[], false),
            (20, &["a"], false),
            (22, &["a", "b"], false),
            (23, &["a", "b"], true),
            (30, &["a", "c"], false),
            (52, &["a", "c"], false),
            (53, &["a", "c"], true),
            (99, &["c"], false),
        ];
        for (second, ids, expected) in story {
            assert_eq!(is_due(second, ids), expected, "at {second} s");
        }
    }
}
