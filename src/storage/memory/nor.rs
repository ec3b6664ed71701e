//! NOR flash through `embedded-storage`.

use embedded_storage::nor_flash::NorFlash;

use super::{Geometry, Storage};

/// [`Storage`] on any `embedded_storage::nor_flash::NorFlash` driver. Wrap it in
/// [`Ecc`](super::Ecc) if reading a torn word is an error.
#[derive(Debug)]
pub struct Nor<F>(pub F);

impl<F: NorFlash> Storage for Nor<F> {
    type Error = F::Error;

    fn geometry(&self) -> Geometry {
        let size = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX);
        Geometry {
            capacity: size(self.0.capacity()),
            read_size: size(F::READ_SIZE),
            write_size: size(F::WRITE_SIZE),
            erase_size: size(F::ERASE_SIZE),
        }
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), F::Error> {
        self.0.read(address, buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), F::Error> {
        self.0.write(address, bytes)
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), F::Error> {
        self.0.erase(address, address.saturating_add(len))
    }

    /// The driver's calls return only once the flash has finished.
    fn sync(&mut self) -> Result<(), F::Error> {
        Ok(())
    }
}
