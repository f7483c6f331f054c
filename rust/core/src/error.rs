//! The error type of the whole crate. Control flow reads an error's kind, and never its text.

use std::borrow::Cow;
use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The result is no longer needed, or its inputs changed meanwhile. It is not reported.
    Cancelled,
    /// The caller passed a value that is out of range or not finite.
    InvalidArgument,
    /// The caller asked for more than a documented limit.
    LimitExceeded,
    /// A valid edit was not applied, because of the log's state or a server's decision.
    Rejected,
    /// A builder or field could not produce terrain.
    Source,
    /// A file or packet is unreadable, malformed or unsupported.
    Decode,
    Timeout,
    Panicked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// For the user: a clause with no final period.
    message: Cow<'static, str>,
}

macro_rules! define_constructors {
    ($($name:ident => $kind:ident),*) => {
        $(#[cold]
        pub fn $name(message: impl Into<Cow<'static, str>>) -> Error {
            Error { kind: ErrorKind::$kind, message: message.into() }
        })*
    };
}

impl Error {
    define_constructors!(
        cancelled => Cancelled,
        invalid_argument => InvalidArgument,
        limit_exceeded => LimitExceeded,
        rejected => Rejected,
        source => Source,
        decode => Decode,
        timeout => Timeout,
        panicked => Panicked
    );

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether the call was wrong, and not the terrain.
    pub fn is_caller_error(&self) -> bool {
        matches!(self.kind, ErrorKind::InvalidArgument | ErrorKind::LimitExceeded)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
