//! Why a request ended early.

use tieline_core::{Code, Refusal};

use crate::ledger;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
}

/// What nobody asked for cannot be refused, and returns a [`ledger::Result`] instead.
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
