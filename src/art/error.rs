//! Why a file cannot be read or written.

use std::fmt::{self, Display};
use std::path::Path;
use std::string::{String, ToString};
use std::{format, io};

use crate::error::{self, StreamError};
use crate::grid::Region;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io(io::ErrorKind),
    /// The file is damaged, or of no known format.
    Malformed,
    /// A file of a kind or version that is not read, or cells that the output's format cannot hold.
    Unsupported,
    /// The file passes one of the stated limits.
    Limit,
    /// The level needs more RAM than [`Import::ram_limit`](super::Import::ram_limit) allows.
    OverBudget {
        /// The bytes that it needs.
        needed: usize,
    },
    /// The settings contradict each other, or leave open a choice that saves depend on.
    Settings,
    /// The result failed its own check, which is a bug in pocketvox.
    Inconsistent,
}

/// A kind, and a message that names the cause. `Debug` gives the message too, since that is what a
/// `main` prints.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// What kind of thing went wrong.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(super) fn malformed(message: impl Display) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(super) fn unsupported(message: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(super) fn limit(message: impl Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(super) fn settings(message: impl Display) -> Self {
        Self::new(ErrorKind::Settings, message)
    }

    /// Says where it happened.
    pub(super) fn within(self, place: impl Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// Names the file, in quotes and with any control characters escaped.
    pub(super) fn about(self, path: &Path) -> Self {
        self.within(format_args!("{path:?}"))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<error::Error> for Error {
    fn from(error: error::Error) -> Self {
        let kind = match error {
            error::Error::Format(_) => ErrorKind::Malformed,
            error::Error::Full { .. } | error::Error::Invalid(_) => ErrorKind::Limit,
            error::Error::TooManyValues { .. } => return cannot_hold(error),
            error::Error::WriteZero => ErrorKind::Io(io::ErrorKind::WriteZero),
            _ => ErrorKind::Inconsistent,
        };
        Self::new(kind, error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }
}

impl From<StreamError<io::Error>> for Error {
    fn from(error: StreamError<io::Error>) -> Self {
        match error {
            StreamError::Io(error) => error.into(),
            StreamError::Refused(error) => error.into(),
        }
    }
}

/// For cells that the output's format has no room for.
pub(super) fn cannot_hold(cause: impl Display) -> Error {
    Error::unsupported(format_args!("{cause}; write a .pvx file instead"))
}

pub(super) fn position(pos: [impl Display; 3]) -> String {
    let [x, y, z] = pos;
    format!("({x}, {y}, {z})")
}

pub(super) fn dimensions(region: Region) -> String {
    let [x, y, z] = [0, 1, 2].map(|a| u64::from(region.max[a].abs_diff(region.min[a])) + 1);
    format!("{x} × {y} × {z}")
}
