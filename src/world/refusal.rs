//! Why the store turns an edit down.

use crate::error::{Argument, Broken, Error, StreamError};

/// The few errors that arise inside an edit. It fits two registers, where [`Error`] would take stack and
/// flash in every call that passes it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// With the length that the buffer would need.
    Full(usize),
    NeedsMaintenance,
    TooManyRecords,
    /// A source or a base has failed, or has changed its answers.
    BadSource,
    Broken,
}

impl From<Broken> for Refusal {
    fn from(_: Broken) -> Self {
        Self::Broken
    }
}

impl<E> From<Refusal> for StreamError<E> {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.into())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Full(needed) => Self::Full { needed },
            Refusal::NeedsMaintenance => Self::NeedsMaintenance,
            Refusal::TooManyRecords => Argument::Payload.into(),
            Refusal::BadSource => Argument::ImpureBase.into(),
            Refusal::Broken => Self::Inconsistent,
        }
    }
}
