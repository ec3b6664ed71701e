//! Battery-backed RAM, a byte at a time.

use super::{Geometry, Storage};
use crate::error::Error;

/// Single-byte access to a memory. A borrowed slice or array serves where any access will do.
///
/// A Game Boy Advance's SRAM allows no wider access, and can be read only by code that runs from RAM.
/// The section `.iwram` is copied there by the start-up code of `agb` and of `firmware/gba`.
///
/// ```no_run
/// use pocketvox::save::{ByteAccess, Journal, Sram};
///
/// struct Cartridge;
/// const SRAM: *mut u8 = 0x0e00_0000 as *mut u8;
///
/// /// Build it with optimisation, or the read becomes a call to code in the cartridge.
/// #[cfg_attr(target_os = "none", unsafe(link_section = ".iwram"))]
/// #[inline(never)]
/// unsafe fn read_from_ram(address: *const u8) -> u8 {
///     // SAFETY: the caller passes a mapped address.
///     unsafe { address.read_volatile() }
/// }
///
/// impl ByteAccess for Cartridge {
///     fn capacity(&self) -> u32 {
///         32 * 1024
///     }
///
///     fn load(&mut self, address: u32) -> u8 {
///         // SAFETY: the address is below the capacity, and all of that is mapped.
///         unsafe { read_from_ram(SRAM.add(address as usize)) }
///     }
///
///     fn store(&mut self, address: u32, byte: u8) {
///         // SAFETY: as in `load`.
///         unsafe { SRAM.add(address as usize).write_volatile(byte) }
///     }
/// }
///
/// let journal = Journal::new(Sram(Cartridge), 0..32 * 1024);
/// ```
pub trait ByteAccess {
    /// The bytes in the memory.
    fn capacity(&self) -> u32;

    /// The byte at an address below the capacity.
    fn load(&mut self, address: u32) -> u8;

    /// Writes the byte at an address below the capacity.
    fn store(&mut self, address: u32, byte: u8);

    /// Fills `buffer` from addresses below the capacity. Override it where one loop is quicker than
    /// many calls, as when the code must run from RAM.
    fn load_many(&mut self, first: u32, buffer: &mut [u8]) {
        (0..).zip(buffer).for_each(|(step, byte)| *byte = self.load(first + step));
    }

    /// Writes to addresses below the capacity, lowest first.
    fn store_many(&mut self, first: u32, bytes: &[u8]) {
        (0..).zip(bytes).for_each(|(step, &byte)| self.store(first + step, byte));
    }
}

impl ByteAccess for &mut [u8] {
    fn capacity(&self) -> u32 {
        u32::try_from(self.len()).unwrap_or(u32::MAX)
    }

    fn load(&mut self, address: u32) -> u8 {
        crate::bits::bytes::u8_at(self, address as usize)
    }

    fn store(&mut self, address: u32, byte: u8) {
        crate::bits::bytes::store(self, address as usize, 1, byte.into());
    }
}

impl<const N: usize> ByteAccess for &mut [u8; N] {
    fn capacity(&self) -> u32 {
        u32::try_from(N).unwrap_or(u32::MAX)
    }

    fn load(&mut self, address: u32) -> u8 {
        self.as_mut_slice().load(address)
    }

    fn store(&mut self, address: u32, byte: u8) {
        self.as_mut_slice().store(address, byte);
    }
}

/// [`Storage`] on a memory that needs no erasing and no sync. Its only error is
/// [`Error::OutOfBounds`].
#[derive(Debug)]
pub struct Sram<M>(pub M);

impl<M: ByteAccess> Sram<M> {
    fn check(&self, first: u32, len: usize) -> Result<(), Error> {
        let end = u32::try_from(len).ok().and_then(|len| first.checked_add(len));
        end.filter(|&end| end <= self.0.capacity()).map(drop).ok_or(Error::OutOfBounds)
    }
}

impl<M: ByteAccess> Storage for Sram<M> {
    type Error = Error;

    fn geometry(&self) -> Geometry {
        Geometry::bytewise(self.0.capacity())
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Error> {
        self.check(address, buffer.len()).map(|()| self.0.load_many(address, buffer))
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
        self.check(address, bytes.len()).map(|()| self.0.store_many(address, bytes))
    }

    fn erase(&mut self, _: u32, _: u32) -> Result<(), Error> {
        Ok(())
    }

    fn sync(&mut self) -> Result<(), Error> {
        Ok(())
    }
}
