//! The variables that choose an agent's endpoint, account, proxy or sandbox.

use glob::{MatchOptions, Pattern};

use crate::Contract;

/// They decide where the traffic of any agent, and of its commands, goes.
const FOR_EVERY_AGENT: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "AWS_PROFILE",
    "AWS_ACCESS_KEY_ID",
    "AWS_*REGION",
];
/// For a contract that lists none of its own, as for an agent that takes any vendor's models.
const BY_CONVENTION: &[&str] = &[
    "*_API_KEY",
    "*_AUTH_TOKEN",
    "*_OAUTH_TOKEN",
    "*_BASE_URL",
    "*_API_BASE",
    "*_ENDPOINT",
    "*_SANDBOX",
    "AWS_BEARER_TOKEN_*",
    "GOOGLE_CLOUD_*",
    "GOOGLE_APPLICATION_CREDENTIALS",
];

impl Contract {
    pub fn is_account_variable(&self, name: &str) -> bool {
        // Proxies are named in either case.
        let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
        let fits = |pattern: &str| Pattern::new(pattern).is_ok_and(|it| it.matches_with(name, options));
        let is_its_own = match &self.account_variables {
            Some(own) => own.iter().any(|pattern| fits(pattern)),
            None => BY_CONVENTION.iter().copied().any(fits),
        };
        is_its_own
            || self.path_variables.iter().any(|it| it == name)
            || FOR_EVERY_AGENT.iter().copied().any(fits)
    }
}
