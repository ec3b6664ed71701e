//! Why a command stops, and telling the user.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use pocketvox::{Error, StreamError, art};

use crate::terminal::printable;

#[derive(Debug)]
pub(crate) enum Failure {
    /// A bad file or a broken limit.
    Refused(String),
    Usage(String),
    /// The causes have been printed already.
    Reported,
    /// Whoever read our output has seen enough.
    PipeClosed,
}

impl Failure {
    pub(crate) fn new(message: impl Display) -> Self {
        Self::Refused(message.to_string())
    }

    pub(crate) fn report(self) -> ExitCode {
        if let Self::Refused(message) | Self::Usage(message) = &self {
            tell("error", message);
        }
        ExitCode::from(match self {
            Self::PipeClosed => 0,
            Self::Refused(_) | Self::Reported => 1,
            Self::Usage(_) => 2,
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl From<art::Error> for Failure {
    fn from(error: art::Error) -> Self {
        Self::new(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(error)
    }
}

impl<E: std::fmt::Debug + Display> From<StreamError<E>> for Failure {
    fn from(error: StreamError<E>) -> Self {
        match error {
            StreamError::Io(error) => Self::new(error),
            other => Self::new(other),
        }
    }
}

/// Runs `work`, and puts the file's name before what goes wrong in it.
pub(crate) fn about<T>(
    path: &Path,
    work: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, Failure> {
    work().map_err(|failure| match failure {
        Failure::Refused(message) => Failure::new(format_args!("{}: {message}", path.display())),
        other => other,
    })
}

pub(crate) fn warn(path: &Path, message: impl Display) {
    tell("warning", format_args!("{}: {message}", path.display()));
}

fn tell(kind: &str, message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}
