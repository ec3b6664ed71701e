//! The one interface through which the log reads, writes and erases. It erases the memory's type,
//! so that the logic is in flash once.

use crate::error::Broken;
use crate::storage::memory::{Geometry, Storage};

/// Why an operation did not finish. It fits a register, which keeps deep call chains small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The memory failed, and the device has its error.
    Io,
    /// As `Io`, for a read whose error means damage.
    Unreadable,
    /// The device has work to await. Then the operation is to be called again.
    #[cfg_attr(not(feature = "embedded-storage-async"), expect(dead_code))]
    Wait,
    /// The step's allowance is spent. The next step is to call the operation again.
    Later,
    /// The cause is in the port.
    Refused,
    /// An invariant is broken.
    Broken,
}

impl From<Broken> for Stop {
    fn from(_: Broken) -> Self {
        Self::Broken
    }
}

/// [`Storage`], where any call but a write may ask to wait.
pub(crate) trait Device {
    /// The sizes, and the [`Storage::tear_size`].
    fn geometry(&self) -> (Geometry, u32);
    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Stop>;
    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop>;
    fn erase(&mut self, address: u32, len: u32) -> Result<(), Stop>;
    fn sync(&mut self) -> Result<(), Stop>;

    /// The most bytes that can be read or written without a wait in between.
    fn reach(&self) -> u32 {
        u32::MAX
    }

    /// After this, reads among these bytes do not wait.
    fn expect_reads(&mut self, _address: u32, _len: u32) -> Result<(), Stop> {
        Ok(())
    }

    /// Comes before each run of writes.
    fn expect_writes(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Comes before each call of the journal, since the last may have been dropped midway.
    fn begin_call(&mut self) {}

    /// Makes the next read go to the memory itself.
    fn forget_reads(&mut self) {}
}

/// A memory whose calls block.
#[derive(Debug)]
pub(crate) struct Direct<S: Storage> {
    pub(crate) storage: S,
    pub(crate) error: Option<S::Error>,
}

impl<S: Storage> Direct<S> {
    fn keep(&mut self, result: Result<(), S::Error>) -> Result<(), Stop> {
        result.map_err(|error| {
            self.error = Some(error);
            Stop::Io
        })
    }
}

impl<S: Storage> Device for Direct<S> {
    fn geometry(&self) -> (Geometry, u32) {
        (self.storage.geometry(), self.storage.tear_size())
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Stop> {
        let result = self.storage.read(address, buffer);
        let is_damage = result.as_ref().is_err_and(|error| self.storage.is_damage(error));
        self.keep(result).map_err(|stop| if is_damage { Stop::Unreadable } else { stop })
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Stop> {
        let result = self.storage.write(address, bytes);
        self.keep(result)
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Stop> {
        let result = self.storage.erase(address, len);
        self.keep(result)
    }

    fn sync(&mut self) -> Result<(), Stop> {
        let result = self.storage.sync();
        self.keep(result)
    }
}
