//! Who is signed in to the page.
//!
//! Each `tieline up` issues a token. A browser is started with a code that can be traded for it once, since
//! every local user can read a command line. Browsers send a cookie to every port of a host, so the cookie
//! is only the token's hash, and opens only the page's own files. What is stored is the hash of that in turn,
//! so neither can be had by reading the ledger. Times are Unix milliseconds.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tieline_engine::requests::Expiries;
use tieline_protocol::random_key;

/// A browser holds one token, which each sign-in replaces, so older ones are nobody's.
const REMEMBERED: usize = 100;
const HOUR: i64 = 60 * 60 * 1000;
/// For a token or a code to be used for the first time.
const FIRST_USE: i64 = HOUR;
/// A token expires when it has not been used for this long.
const IDLE_LIFE: i64 = 30 * 24 * HOUR;

#[derive(Default)]
pub struct Keys(Mutex<Issued>);

#[derive(Default)]
struct Issued {
    expiries: Expiries,
    has_changed: bool,
    /// The token that each code stands for, and when the code expires.
    codes: HashMap<String, (String, i64)>,
}

pub struct SignIn {
    pub token: String,
    pub code: String,
}

impl Keys {
    pub fn restore(&self, expiries: Expiries) {
        self.lock().expiries = expiries;
    }

    /// What must be stored, if that has changed since the last call.
    pub fn take_changes(&self) -> Option<Expiries> {
        let mut issued = self.lock();
        std::mem::take(&mut issued.has_changed).then(|| issued.expiries.clone())
    }

    pub fn issue(&self, now: i64) -> SignIn {
        let token = random_key();
        let code = random_key();
        let mut issued = self.lock();
        issued.codes.retain(|_, (_, expiry)| now < *expiry);
        issued.codes.insert(code.clone(), (token.clone(), now + FIRST_USE));
        let mut kept: Vec<_> =
            std::mem::take(&mut issued.expiries).into_iter().filter(|it| now < it.1).collect();
        kept.sort_by_key(|&(_, expiry)| std::cmp::Reverse(expiry));
        issued.expiries = kept.into_iter().take(REMEMBERED - 1).collect();
        issued.expiries.insert(hash(&cookie_for(&token)), now + FIRST_USE);
        issued.has_changed = true;
        SignIn { token, code }
    }

    pub(super) fn redeem(&self, code: &str, now: i64) -> Option<String> {
        self.lock().codes.remove(code).filter(|&(_, expiry)| now < expiry).map(|(token, _)| token)
    }

    pub(super) fn accept_token(&self, token: &str, now: i64) -> bool {
        let Issued { expiries, has_changed, .. } = &mut *self.lock();
        let Some(expiry) = expiries.get_mut(&hash(&cookie_for(token))).filter(|expiry| now < **expiry) else {
            return false;
        };
        // At most once an hour, since each change is a write to disk.
        if *expiry < now + IDLE_LIFE - HOUR {
            *expiry = now + IDLE_LIFE;
            *has_changed = true;
        }
        true
    }

    pub(super) fn accept_cookie(&self, cookie: &str, now: i64) -> bool {
        self.lock().expiries.get(&hash(cookie)).is_some_and(|&expiry| now < expiry)
    }

    fn lock(&self) -> MutexGuard<'_, Issued> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn expiry_if_used_now() -> i64 {
    jiff::Timestamp::now().as_millisecond() + IDLE_LIFE
}

pub(super) fn cookie_for(token: &str) -> String {
    hash(token)
}

fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_lasts_only_while_it_is_used() {
        let keys = Keys::default();
        let [used, unused] = [keys.issue(0), keys.issue(0)];
        assert!(keys.accept_token(&used.token, FIRST_USE - 1));
        assert!(
            !keys.accept_token(&unused.token, FIRST_USE) && keys.redeem(&unused.code, FIRST_USE).is_none()
        );

        let after_a_restart = Keys::default();
        after_a_restart.restore(keys.take_changes().unwrap());
        assert!(after_a_restart.accept_token(&used.token, IDLE_LIFE));
        assert!(after_a_restart.accept_cookie(&cookie_for(&used.token), 2 * IDLE_LIFE - 1));
        assert!(!after_a_restart.accept_token(&used.token, 2 * IDLE_LIFE));
    }
}
