//! Why the ledger could not do what it was asked.

use rusqlite::ErrorCode;
use rusqlite::types::FromSqlError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    /// The id came from the ledger itself, so its row should be there.
    #[error("it has nothing under {0}")]
    Missing(String),
    #[error("one of its values is malformed: {0}")]
    Malformed(Box<dyn std::error::Error + Send + Sync>),
    #[error("it was overwritten while it was open")]
    Overwritten,
}

impl Error {
    pub(crate) fn missing(id: impl ToString) -> Self {
        Self::Missing(id.to_string())
    }

    pub(crate) fn malformed(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Malformed(error.into())
    }

    /// The disk took no more. SQLite reports a quota or a limit on file size as a failure of I/O.
    pub fn is_failed_write(&self) -> bool {
        let Self::Sqlite(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
    }
}

impl From<FromSqlError> for Error {
    fn from(error: FromSqlError) -> Self {
        Self::malformed(error)
    }
}
