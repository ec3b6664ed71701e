//! What the journal needs from a memory, and the memories that come with the library.

mod ecc;
#[cfg(feature = "std")]
mod file;
#[cfg(feature = "embedded-storage")]
mod nor;
mod sram;
mod stream;

use core::fmt::Debug;

pub use ecc::Ecc;
#[cfg(feature = "std")]
pub use file::File;
#[cfg(feature = "embedded-storage")]
pub use nor::Nor;
pub use sram::{ByteAccess, Sram};
pub use stream::Stream;

/// The bytes that pass to and from a memory. Drivers that use DMA need them aligned.
#[derive(Debug)]
#[repr(C, align(4))]
pub(crate) struct Page<const N: usize>(pub(crate) [u8; N]);

impl<const N: usize> Page<N> {
    pub(crate) const NEW: Self = {
        assert!(N >= 1 && N <= 1 << 20, "the page must hold 1 byte to 1 MiB");
        Self([0; N])
    };
}

/// The start of the unit that holds `address`.
pub(crate) fn round_down(address: u32, unit: u32) -> u32 {
    round_up(address + 1, unit) - unit
}

/// `len` raised to a multiple of `unit`, or to `u32::MAX` if there is none.
#[inline(never)] // In each of its callers, it would take 900 bytes of flash more.
pub(crate) fn round_up(len: u32, unit: u32) -> u32 {
    // Nearly every unit is a power of two, which spares the division routine.
    let mask = unit.wrapping_sub(1);
    let rest = if unit & mask == 0 { len & mask } else { len.checked_rem(unit).unwrap_or(len) };
    if rest == 0 { len } else { len.saturating_add(unit.saturating_sub(rest)) }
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

    #[cfg(feature = "embedded-storage")]
    pub(crate) fn of_flash(capacity: usize, read: usize, write: usize, erase: usize) -> Self {
        let [capacity, read_size, write_size, erase_size] =
            [capacity, read, write, erase].map(|bytes| u32::try_from(bytes).unwrap_or(u32::MAX));
        Self { capacity, read_size, write_size, erase_size }
    }
}

/// A memory that keeps its contents with the power off: [`Sram`], [`Stream`], `Nor` with the
/// `embedded-storage` feature, `File` with `std`, or a type of your own.
///
/// The journal writes each unit at most once after erasing it. Every call is aligned to
/// its unit in the [`Geometry`] and lies inside its range. Every buffer starts at an address
/// that is a multiple of 4.
///
/// ```
/// use pocketvox::save::{Geometry, Journal, Status, Storage};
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
/// assert_eq!(Journal::new(Card([0; 1024]), 0..1024).scan(), Ok(Status::Empty));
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

    /// The aligned bytes that a power cut during a write can damage. The journal never writes among
    /// those of its last commit, so each commit takes at least this many.
    ///
    /// By default it is the erase unit, which is right for a disk and safe for all. Flash damages
    /// only the unit being written, so give its write size there.
    fn tear_size(&self) -> u32 {
        self.geometry().erase_size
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

    fn tear_size(&self) -> u32 {
        S::tear_size(self)
    }
}
