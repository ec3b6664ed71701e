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
        Geometry::of_flash(self.0.capacity(), F::READ_SIZE, F::WRITE_SIZE, F::ERASE_SIZE)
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

    fn tear_size(&self) -> u32 {
        self.geometry().write_size
    }
}
