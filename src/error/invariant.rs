//! The one way to state an invariant.

/// Proof that an invariant was found broken. It becomes [`Error::Inconsistent`](super::Error).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Broken;

/// Something that is absent or false only if the library has a bug.
pub(crate) trait Invariant<T> {
    /// Tests and fuzzers stop here. A release build gets an error, to pass on wherever data is at
    /// stake.
    fn must(self) -> Result<T, Broken>;
}

impl<T> Invariant<T> for Option<T> {
    #[cfg_attr(debug_assertions, track_caller)]
    fn must(self) -> Result<T, Broken> {
        debug_assert!(self.is_some(), "an invariant is broken");
        self.ok_or(Broken)
    }
}

impl Invariant<()> for bool {
    #[cfg_attr(debug_assertions, track_caller)]
    fn must(self) -> Result<(), Broken> {
        self.then_some(()).must()
    }
}

impl From<Broken> for super::Error {
    fn from(_: Broken) -> Self {
        Self::Inconsistent
    }
}

impl<E> From<Broken> for super::StreamError<E> {
    fn from(broken: Broken) -> Self {
        Self::Refused(broken.into())
    }
}
