//! Why a request ended early.

use std::fmt::Display;
use std::path::Path;

use tieline_core::{Code, Refusal};

use crate::ledger;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
}

/// The result of a request. A step that has no caller to refuse returns a [`ledger::Result`] instead.
pub type Outcome<T> = Result<T, Failure>;

pub fn refuse<T>(code: Code, cause: impl Into<String>, next: impl Into<String>) -> Outcome<T> {
    Err(Refusal::new(code, cause, next).into())
}

/// For a step whose refusal its caller deals with, while a failure of the ledger goes on up.
pub fn catch_refusal<T>(outcome: Outcome<T>) -> ledger::Result<Result<T, Refusal>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(Failure::Refused(refusal)) => Ok(Err(refusal)),
        Err(Failure::Ledger(error)) => Err(error),
    }
}

pub fn ledger_refusal(path: &Path, cause: &dyn Display) -> Refusal {
    let cause = format!("The ledger {} cannot be used: {cause}.", path.display());
    Refusal::new(Code::Ledger, cause, "Mend that, and try again.")
}
