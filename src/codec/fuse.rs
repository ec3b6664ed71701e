//! Stopping a stream for good at its first failure.

use crate::error::{Error, StreamError};

/// A failed call may have moved any number of bytes, so trying it again would garble the file.
#[derive(Debug)]
pub(super) struct Fuse<S> {
    stream: S,
    blown: bool,
}

impl<S> Fuse<S> {
    pub(super) const fn new(stream: S) -> Self {
        Self { stream, blown: false }
    }

    pub(super) const fn check(&self) -> Result<(), Error> {
        if self.blown { Err(Error::Aborted) } else { Ok(()) }
    }

    pub(super) fn run<T, E>(
        &mut self,
        transfer: impl FnOnce(&mut S) -> Result<T, StreamError<E>>,
    ) -> Result<T, StreamError<E>> {
        self.check()?;
        let result = transfer(&mut self.stream);
        self.blown = result.is_err();
        result
    }
}
