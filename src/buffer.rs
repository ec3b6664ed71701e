//! The bytes that a chunk or world lives in: fixed, borrowed or growing.

use core::fmt;

use crate::error::Full;

/// A byte budget: [`Fixed<N>`], a borrowed slice or array, or with `alloc` a `Vec<u8>` that grows.
/// Sealed.
///
/// What the buffer held before does not matter, and it needs no alignment.
pub trait Buffer: sealed::Bytes {}

/// A buffer that can be made from nothing: [`Fixed<N>`] or `Vec<u8>`. Sealed.
pub trait OwnedBuffer: Buffer + Sized {
    /// The buffer before anything is stored in it.
    const NEW: Self;
}

pub(crate) mod sealed {
    use super::Full;

    /// The part of [`Buffer`](super::Buffer) that logic uses, with the capacity erased.
    pub trait Bytes {
        /// The bytes made usable so far.
        fn bytes(&self) -> &[u8];

        fn bytes_mut(&mut self) -> &mut [u8];

        /// Makes at least `len` bytes usable, keeping those that are.
        fn ensure(&mut self, len: usize) -> Result<(), Full>;

        /// The bytes set aside, usable or not.
        fn reserved(&self) -> usize;

        /// How many of the reserved bytes lie outside the value itself.
        fn outside(&self) -> usize {
            self.reserved()
        }

        fn can_grow(&self) -> bool {
            false
        }

        /// Gives back what lies past `len`, if there is an allocator to take it.
        fn release(&mut self, _len: usize) {}
    }
}

/// `N` bytes stored inline, for a `static` or the stack.
///
/// It takes `N` rounded up to a multiple of 4, plus 4, on every target.
#[derive(Clone)]
pub struct Fixed<const N: usize>(heapless::Vec<u8, N, u32>);

impl<const N: usize> Fixed<N> {
    /// An unused buffer.
    pub const fn new() -> Self {
        Self(heapless::Vec::new())
    }
}

impl<const N: usize> Default for Fixed<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> fmt::Debug for Fixed<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fixed<{N}>")
    }
}

impl<const N: usize> Buffer for Fixed<N> {}

impl<const N: usize> OwnedBuffer for Fixed<N> {
    const NEW: Self = Self::new();
}

impl<const N: usize> sealed::Bytes for Fixed<N> {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    fn ensure(&mut self, len: usize) -> Result<(), Full> {
        if len <= self.0.len() { Ok(()) } else { grow_fixed(&mut self.0, len) }
    }

    fn reserved(&self) -> usize {
        N
    }

    fn outside(&self) -> usize {
        0
    }
}

fn grow_fixed(bytes: &mut heapless::VecView<u8, u32>, len: usize) -> Result<(), Full> {
    bytes.resize(len, 0).map_err(|_| Full(len))
}

impl Buffer for &mut [u8] {}

impl sealed::Bytes for &mut [u8] {
    fn bytes(&self) -> &[u8] {
        self
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        self
    }

    fn ensure(&mut self, len: usize) -> Result<(), Full> {
        if len <= self.len() { Ok(()) } else { Err(Full(len)) }
    }

    fn reserved(&self) -> usize {
        self.len()
    }
}

impl<const N: usize> Buffer for &mut [u8; N] {}

impl<const N: usize> sealed::Bytes for &mut [u8; N] {
    fn bytes(&self) -> &[u8] {
        *self
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        *self
    }

    fn ensure(&mut self, len: usize) -> Result<(), Full> {
        self.as_mut_slice().ensure(len)
    }

    fn reserved(&self) -> usize {
        N
    }
}

#[cfg(feature = "alloc")]
mod growing {
    use alloc::vec::Vec;

    use super::{Buffer, Full, OwnedBuffer, sealed};

    impl Buffer for Vec<u8> {}

    impl OwnedBuffer for Vec<u8> {
        const NEW: Self = Self::new();
    }

    impl sealed::Bytes for Vec<u8> {
        fn bytes(&self) -> &[u8] {
            self
        }

        fn bytes_mut(&mut self) -> &mut [u8] {
            self
        }

        fn ensure(&mut self, len: usize) -> Result<(), Full> {
            if len > self.capacity() {
                // An eighth more keeps repeated growth linear without doubling the RAM.
                let roomy = len.max(self.capacity() + self.capacity() / 8);
                self.try_reserve_exact(roomy - self.len())
                    .or_else(|_| self.try_reserve_exact(len - self.len()))
                    .map_err(|_| Full(len))?;
            }
            self.resize(len.max(self.len()), 0);
            Ok(())
        }

        fn reserved(&self) -> usize {
            self.capacity()
        }

        fn can_grow(&self) -> bool {
            true
        }

        fn release(&mut self, len: usize) {
            // `shrink_to_fit` would abort if the allocator failed.
            let mut smaller = Self::new();
            if len < self.capacity() && smaller.try_reserve_exact(len).is_ok() {
                smaller.extend(self.iter().take(len));
                *self = smaller;
            }
        }
    }
}
