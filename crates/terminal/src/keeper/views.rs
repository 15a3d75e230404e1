//! Builds views for those who want one, and notices when a view would differ.

use std::time::Duration;

use tokio::time::Instant;

use super::peer::{Peer, PeerId};
use super::program::has_ended;
use super::serve::Keeper;
use crate::protocol::{Event, View};

/// No event tells that a program read a key or changed the foreground job. So after any activity the
/// keeper looks again, at intervals that grow fourfold up to the last of these.
const KEY_RECHECK: Duration = Duration::from_millis(8);
const JOB_RECHECK: Duration = Duration::from_millis(128);
const LAST_RECHECK: Duration = Duration::from_millis(512);

pub struct Watch {
    pub interval: Duration,
    /// The view that the client has, with its age rounded by [`comparable`].
    last: Option<View>,
    shown_at: Instant,
    stale: bool,
}

#[derive(Default)]
pub struct ScreenState {
    facts: Facts,
    /// When to look again, and the interval that led there.
    recheck: Option<(Instant, Duration)>,
}

/// What a view holds beside the screen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Facts {
    foreground: Option<u32>,
    unfocused: bool,
    keys: u64,
    has_unread_key: bool,
}

impl Watch {
    pub fn new(interval: Duration) -> Self {
        Self { interval, last: None, shown_at: Instant::now(), stale: false }
    }
}

impl Keeper {
    pub(super) fn view(&mut self) -> View {
        let now = Instant::now();
        self.observe(now);
        let Facts { foreground, unfocused, keys, .. } = self.sight.facts;
        let since_last_key = self.typing.since_last_key(now);
        View { screen: self.emulator.shared_screen(), foreground, unfocused, keys, since_last_key }
    }

    pub(super) fn send_view(&mut self, id: PeerId) {
        let view = self.view();
        if let Some(peer) = self.peers.get_mut(&id) {
            show(peer, view, Instant::now());
        }
    }

    pub(super) fn screen_changed(&mut self) {
        self.recheck_soon();
        self.mark_stale();
    }

    pub(super) fn recheck_soon(&mut self) {
        let interval = if self.typing.has_unread_key() { KEY_RECHECK } else { JOB_RECHECK };
        self.sight.recheck = Some((Instant::now() + interval, interval));
    }

    /// Reads the facts afresh, which is cheap.
    pub(super) fn observe(&mut self, now: Instant) {
        if self.typing.has_unread_key() && !self.program.has_unread_input() {
            self.typing.caught_up(now);
        }
        // A program that is killed cannot clear its reports, and the next one would be judged by them.
        if self.emulator.forget_reports(has_ended) {
            self.mark_stale();
        }
        let facts = Facts {
            // As under a shell, a suspended job is not in the foreground.
            foreground: if self.presence.is_suspended() { None } else { self.program.foreground() },
            unfocused: self.is_unfocused(),
            keys: self.typing.keys(),
            has_unread_key: self.typing.has_unread_key(),
        };
        if facts != self.sight.facts {
            self.sight.facts = facts;
            self.mark_stale();
        }
        let is_awaited = facts.has_unread_key && self.peers.values().any(|peer| peer.watch.is_some());
        self.sight.recheck = match self.sight.recheck {
            Some((at, _)) if now < at => self.sight.recheck,
            Some((_, interval)) if interval < LAST_RECHECK => Some((now + interval * 4, interval * 4)),
            _ => is_awaited.then_some((now + LAST_RECHECK, LAST_RECHECK)),
        };
    }

    pub(super) fn publish(&mut self, now: Instant) {
        if self.update_ends.is_none() {
            self.publish_to(|peer| due(peer).is_some_and(|at| at <= now));
        }
    }

    pub(super) fn publish_last(&mut self) {
        self.publish_to(|peer| peer.watch.is_some());
    }

    pub(super) fn views_deadline(&self) -> Option<Instant> {
        let recheck = self.sight.recheck.map(|(at, _)| at);
        if self.update_ends.is_some() {
            return recheck;
        }
        self.peers.values().filter_map(due).chain(recheck).min()
    }

    fn publish_to(&mut self, wants: impl Fn(&Peer) -> bool) {
        if !self.peers.values().any(&wants) {
            return;
        }
        let view = self.view();
        let now = Instant::now();
        let current = Some(comparable(&view));
        for peer in self.peers.values_mut().filter(|peer| wants(peer)) {
            match &mut peer.watch {
                Some(watch) if watch.last == current => watch.stale = false,
                _ => show(peer, view.clone(), now),
            }
        }
    }

    fn mark_stale(&mut self) {
        self.peers.values_mut().filter_map(|peer| peer.watch.as_mut()).for_each(|watch| watch.stale = true);
    }
}

/// A client that has not taken its last view gets no more until it has.
fn due(peer: &Peer) -> Option<Instant> {
    let watch = peer.watch.as_ref().filter(|watch| watch.stale && peer.outbox.backlog() == 0)?;
    watch.shown_at.checked_add(watch.interval)
}

fn show(peer: &mut Peer, view: View, now: Instant) {
    if let Some(watch) = &mut peer.watch {
        watch.last = Some(comparable(&view));
        watch.shown_at = now;
        watch.stale = false;
    }
    peer.outbox.send(&Event::View(Box::new(view)));
}

/// Time passing is no change, but the reading of a key is.
fn comparable(view: &View) -> View {
    View { since_last_key: view.since_last_key.filter(Duration::is_zero), ..view.clone() }
}
