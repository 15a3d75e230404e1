//! Who is signed in to the page.
//!
//! Each `tieline up` issues a token. Browsers send a cookie to every port of a host, so the cookie
//! is only the token's hash, and opens only the page's own files. What is stored is the hash of
//! that in turn, so neither can be had by reading the ledger.

use crate::secrets::random_key;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A browser holds one token, which each sign-in replaces, so older ones are nobody's.
const REMEMBERED: usize = 100;

#[derive(Clone, Default)]
pub struct Keys(Arc<Mutex<Vec<String>>>);

impl Keys {
    pub fn new(fingerprints: Vec<String>) -> Self {
        Self(Arc::new(Mutex::new(fingerprints)))
    }

    pub fn fingerprints(&self) -> Vec<String> {
        self.lock().clone()
    }

    pub fn issue(&self) -> String {
        let token = random_key();
        let mut fingerprints = self.lock();
        fingerprints.insert(0, hash(&cookie_for(&token)));
        fingerprints.truncate(REMEMBERED);
        token
    }

    pub(super) fn accept_token(&self, token: &str) -> bool {
        self.accept_cookie(&cookie_for(token))
    }

    pub(super) fn accept_cookie(&self, cookie: &str) -> bool {
        self.lock().contains(&hash(cookie))
    }

    fn lock(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn cookie_for(token: &str) -> String {
    hash(token)
}

fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}
