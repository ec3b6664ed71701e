//! Telling damaged data from a failed read.

use super::{Geometry, Storage};

/// A memory with error-correcting codes, such as the flash inside many microcontrollers.
///
/// There, a word that a power cut tore gives a read error until it is erased. The function names
/// those errors, so that the word counts as damaged and the save before it loads. Every other read
/// error stops the call, since the data behind it may be the newest save.
///
/// On some chips, reading a torn word raises a fault or an NMI. The driver must then catch that, clear
/// it, and return an error from `read`. Otherwise one power cut stops the game at every start.
///
/// ```
/// # #[cfg(feature = "embedded-storage")] {
/// use embedded_storage::nor_flash::NorFlash;
/// use pocketvox::save::{Ecc, Nor, Storage};
///
/// #[derive(Debug)]
/// enum DriverError {
///     Uncorrectable,
///     Busy,
/// }
///
/// fn memory(driver: impl NorFlash<Error = DriverError>) -> impl Storage {
///     Ecc(Nor(driver), |error: &DriverError| matches!(error, DriverError::Uncorrectable))
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct Ecc<S, F>(pub S, pub F);

impl<S: Storage, F: Fn(&S::Error) -> bool> Storage for Ecc<S, F> {
    type Error = S::Error;

    fn geometry(&self) -> Geometry {
        self.0.geometry()
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), S::Error> {
        self.0.read(address, buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), S::Error> {
        self.0.write(address, bytes)
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), S::Error> {
        self.0.erase(address, len)
    }

    fn sync(&mut self) -> Result<(), S::Error> {
        self.0.sync()
    }

    fn is_damage(&self, error: &S::Error) -> bool {
        self.1(error)
    }

    fn tear_size(&self) -> u32 {
        self.0.tear_size()
    }
}
