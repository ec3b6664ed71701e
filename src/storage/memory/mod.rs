//! What banks and the journal need from a memory, and the memories that come with the library.

mod ecc;
#[cfg(feature = "std")]
mod file;
#[cfg(feature = "embedded-storage")]
mod nor;
mod sram;

use core::fmt::Debug;

pub use ecc::Ecc;
#[cfg(feature = "std")]
pub use file::File;
#[cfg(feature = "embedded-storage")]
pub use nor::Nor;
pub use sram::{ByteAccess, Sram};

/// The bytes that pass to and from a memory. Drivers that use DMA need them aligned.
#[derive(Debug)]
#[repr(C, align(4))]
pub(crate) struct Page<const N: usize>(pub(crate) [u8; N]);

/// `len` raised to a multiple of `unit`. The caller knows that the result fits.
pub(crate) fn round_up(len: u32, unit: u32) -> u32 {
    len.checked_rem(unit).filter(|&rest| rest != 0).map_or(len, |rest| len + (unit - rest))
}

/// The sizes of a memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub struct Geometry {
    /// The whole memory.
    pub capacity: u32,
    /// Every read's address and length is a multiple of this.
    pub read_size: u32,
    /// Every write's address and length is a multiple of this.
    pub write_size: u32,
    /// Every erase's address and length is a multiple of this. It must cover whatever a power cut
    /// can damage at once, so that the two banks share none of it.
    pub erase_size: u32,
}

impl Geometry {
    /// A memory whose bytes are independent of each other.
    pub const fn bytewise(capacity: u32) -> Self {
        Self { capacity, read_size: 1, write_size: 1, erase_size: 1 }
    }
}

/// A memory that keeps its contents with the power off: [`Sram`], `Nor` with the
/// `embedded-storage` feature, `File` with `std`, or a type of your own.
///
/// [`Banks`](crate::save::Banks) writes each unit at most once after erasing it. Every call is aligned to
/// its unit in the [`Geometry`] and lies inside the banks' range. Every buffer starts at an address
/// that is a multiple of 4.
///
/// ```
/// use pocketvox::save::{Banks, Geometry, Status, Storage};
///
/// /// A memory card of eight 128-byte frames.
/// struct Card([u8; 1024]);
///
/// #[derive(Debug, PartialEq)]
/// struct NoSuchFrame;
///
/// impl Card {
///     fn frames(&mut self, address: u32, len: usize) -> Result<&mut [u8], NoSuchFrame> {
///         self.0.get_mut(address as usize..address as usize + len).ok_or(NoSuchFrame)
///     }
/// }
///
/// impl Storage for Card {
///     type Error = NoSuchFrame;
///
///     fn geometry(&self) -> Geometry {
///         Geometry { capacity: 1024, read_size: 128, write_size: 128, erase_size: 128 }
///     }
///
///     fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), NoSuchFrame> {
///         self.frames(address, buffer.len()).map(|frames| buffer.copy_from_slice(frames))
///     }
///
///     fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), NoSuchFrame> {
///         self.frames(address, bytes.len()).map(|frames| frames.copy_from_slice(bytes))
///     }
///
///     fn erase(&mut self, _: u32, _: u32) -> Result<(), NoSuchFrame> {
///         Ok(())
///     }
///
///     fn sync(&mut self) -> Result<(), NoSuchFrame> {
///         Ok(())
///     }
/// }
///
/// assert_eq!(Banks::new(Card([0; 1024]), 0..1024).scan(), Ok(Status::Empty));
/// ```
pub trait Storage {
    /// What the driver reports.
    type Error: Debug;

    /// The sizes. They must not change.
    fn geometry(&self) -> Geometry;

    /// Fills `buffer` from `address`.
    ///
    /// # Errors
    /// The driver's.
    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Self::Error>;

    /// Writes to erased addresses.
    ///
    /// # Errors
    /// The driver's.
    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error>;

    /// Makes `len` bytes ready to be written. A memory that needs no erasing does nothing.
    ///
    /// # Errors
    /// The driver's.
    fn erase(&mut self, address: u32, len: u32) -> Result<(), Self::Error>;

    /// Returns once all that was written would survive a power cut.
    ///
    /// # Errors
    /// The driver's.
    fn sync(&mut self) -> Result<(), Self::Error>;

    /// Whether this error from [`Self::read`] means that the data there is lost until it is erased,
    /// as with a torn word in flash with ECC. Such data counts as damaged, and may be written over.
    /// By default no error does. [`Ecc`] adds this to a memory that you did not write.
    fn is_damage(&self, _error: &Self::Error) -> bool {
        false
    }
}

impl<S: Storage + ?Sized> Storage for &mut S {
    type Error = S::Error;

    fn geometry(&self) -> Geometry {
        S::geometry(self)
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), S::Error> {
        S::read(self, address, buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), S::Error> {
        S::write(self, address, bytes)
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), S::Error> {
        S::erase(self, address, len)
    }

    fn sync(&mut self) -> Result<(), S::Error> {
        S::sync(self)
    }

    fn is_damage(&self, error: &S::Error) -> bool {
        S::is_damage(self, error)
    }
}
