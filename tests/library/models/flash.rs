//! A simulated flash that enforces its rules and loses power on demand.

use pocketvox::save::{Geometry, Storage};

pub use self::Fault::{PowerCut, TornWord};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    PowerCut,
    TornWord,
    Glitch,
}

#[derive(Clone, Debug)]
pub struct Flash {
    pub geometry: Geometry,
    pub bytes: Vec<u8>,
    /// Which bytes are erased and not yet written.
    writable: Vec<bool>,
    /// The bytes that can still be written or erased. With none left, a sync fails too.
    pub power: Option<usize>,
    pub work_done: usize,
    pub bytes_read: usize,
    pub synced: bool,
    pub noise: u32,
    /// Whether reading a torn byte is an error, until it is erased.
    pub has_ecc: bool,
    torn: Vec<bool>,
    /// Bytes that no write or erase changes.
    pub worn: std::ops::Range<usize>,
    /// What a cut during a write damages.
    pub tear_size: u32,
    /// Whether it is a disk: erasing changes nothing, and a cut loses any writes since the last sync.
    pub is_disk: bool,
    unsynced: Vec<(usize, Vec<u8>)>,
    /// The reads that succeed before one fails.
    pub good_reads: Option<usize>,
    /// The reads that are right before one has a wrong bit.
    pub right_reads: Option<usize>,
    /// The writes, erases and syncs that succeed before one fails with the power on.
    pub good_writes: Option<usize>,
    pub reads: usize,
    pub bytes_written: usize,
    pub erases: usize,
}

impl Flash {
    pub fn new(geometry: Geometry) -> Self {
        let len = geometry.capacity as usize;
        Self {
            geometry,
            bytes: vec![0xFF; len],
            writable: vec![false; len],
            power: None,
            work_done: 0,
            bytes_read: 0,
            synced: true,
            noise: 1,
            has_ecc: false,
            torn: vec![false; len],
            worn: 0..0,
            tear_size: geometry.write_size,
            is_disk: false,
            unsynced: Vec::new(),
            good_reads: None,
            right_reads: None,
            good_writes: None,
            reads: 0,
            bytes_written: 0,
            erases: 0,
        }
    }

    fn span(&self, address: u32, len: usize, unit: u32) -> std::ops::Range<usize> {
        assert!(
            len != 0 && address.is_multiple_of(unit) && len.is_multiple_of(unit as usize),
            "misaligned"
        );
        assert!(address as usize + len <= self.bytes.len());
        address as usize..address as usize + len
    }

    fn stir(&mut self) {
        self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    }

    /// Ends all faults that are yet to come.
    pub fn calm(&mut self) {
        self.power = None;
        self.good_reads = None;
        self.right_reads = None;
        self.good_writes = None;
    }

    /// Loses what was not synced, as when the plug is pulled between two calls.
    pub fn unplug(&mut self) {
        let _ = self.lose_power();
        self.calm();
    }

    fn lose_power(&mut self) -> Result<(), Fault> {
        for (at, old) in std::mem::take(&mut self.unsynced).into_iter().rev() {
            self.stir();
            if self.noise >> 31 == 0 {
                self.bytes[at..at + old.len()].copy_from_slice(&old);
            }
        }
        Err(PowerCut)
    }

    /// Spends power on one byte. If there is none, the whole unit around it is left with any bits.
    fn spend(&mut self, at: usize, unit: u32) -> Result<(), Fault> {
        self.synced = false;
        if self.power == Some(0) {
            for at in (at - at % unit as usize..).take(unit as usize) {
                self.stir();
                let choices = [self.bytes[at], self.bytes[at], 0xFF, (self.noise >> 16) as u8];
                (self.bytes[at], self.writable[at]) = (choices[self.noise as usize >> 30], false);
                self.torn[at] = self.has_ecc;
            }
            return self.lose_power();
        }
        (self.power, self.work_done) = (self.power.map(|left| left - 1), self.work_done + 1);
        Ok(())
    }
}

/// Counts down, and says when the count has run out. That happens once.
fn is_up(left: &mut Option<usize>) -> bool {
    let is_up = *left == Some(0);
    *left = left.and_then(|left| left.checked_sub(1));
    is_up
}

impl Storage for Flash {
    type Error = Fault;

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
        let span = self.span(address, buffer.len(), self.geometry.read_size);
        assert!(buffer.as_ptr().addr().is_multiple_of(4));
        if is_up(&mut self.good_reads) {
            return Err(Fault::Glitch);
        }
        self.reads += 1;
        self.bytes_read += span.len();
        if self.torn[span.clone()].contains(&true) {
            buffer.fill(0xEC);
            return Err(TornWord);
        }
        buffer.copy_from_slice(&self.bytes[span]);
        if is_up(&mut self.right_reads) {
            self.stir();
            buffer[(self.noise >> 8) as usize % buffer.len()] ^= 1 << (self.noise >> 29);
        }
        Ok(())
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
        let span = self.span(address, bytes.len(), self.geometry.write_size);
        assert!(bytes.as_ptr().addr().is_multiple_of(4));
        if self.is_disk {
            self.unsynced.push((span.start, self.bytes[span.clone()].to_vec()));
        }
        self.bytes_written += bytes.len();
        for (at, &byte) in span.zip(bytes) {
            assert!(self.writable[at], "written without an erase");
            self.spend(at, self.tear_size)?;
            let kept = if self.worn.contains(&at) { self.bytes[at] } else { byte };
            (self.bytes[at], self.writable[at]) = (kept, false);
        }
        if is_up(&mut self.good_writes) { Err(Fault::Glitch) } else { Ok(()) }
    }

    fn erase(&mut self, address: u32, len: u32) -> Result<(), Fault> {
        if is_up(&mut self.good_writes) {
            return Err(Fault::Glitch);
        }
        self.erases += (len / self.geometry.erase_size) as usize;
        for at in self.span(address, len as usize, self.geometry.erase_size) {
            self.spend(at, self.geometry.erase_size)?;
            // A unit of one byte stands for SRAM, where the old bytes stay.
            let stays = self.geometry.erase_size == 1 || self.is_disk || self.worn.contains(&at);
            let erased = if stays { self.bytes[at] } else { 0xFF };
            (self.bytes[at], self.writable[at], self.torn[at]) = (erased, true, false);
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<(), Fault> {
        self.synced = self.power != Some(0);
        if !self.synced {
            return self.lose_power();
        }
        if is_up(&mut self.good_writes) {
            self.synced = false;
            return Err(Fault::Glitch);
        }
        self.unsynced.clear();
        Ok(())
    }

    fn tear_size(&self) -> u32 {
        self.tear_size
    }

    fn is_damage(&self, error: &Fault) -> bool {
        *error == TornWord
    }
}

/// The flash behind a driver of `embedded-storage`, with units of 4, 16 and 64 bytes.
#[cfg(feature = "embedded-storage")]
pub mod driver {
    use embedded_storage::nor_flash::{
        ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
    };

    use super::{Fault, Flash, Storage};

    pub struct Driver<'a>(pub &'a mut Flash);

    impl NorFlashError for Fault {
        fn kind(&self) -> NorFlashErrorKind {
            NorFlashErrorKind::Other
        }
    }

    impl ErrorType for Driver<'_> {
        type Error = Fault;
    }

    impl ReadNorFlash for Driver<'_> {
        const READ_SIZE: usize = 4;

        fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
            self.0.read(address, buffer)
        }

        fn capacity(&self) -> usize {
            self.0.bytes.len()
        }
    }

    impl NorFlash for Driver<'_> {
        const WRITE_SIZE: usize = 16;
        const ERASE_SIZE: usize = 64;

        fn erase(&mut self, from: u32, to: u32) -> Result<(), Fault> {
            self.0.erase(from, to - from)
        }

        fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
            self.0.write(address, bytes)
        }
    }
}

/// The flash behind a driver of `embedded-storage-async` with the same units, whose every call
/// yields once.
#[cfg(feature = "embedded-storage-async")]
pub mod awaited {
    use std::pin::pin;
    use std::task::{Context, Poll, Waker};

    use embedded_storage_async::nor_flash::{ErrorType, NorFlash, ReadNorFlash};

    use super::{Fault, Flash, Storage};

    #[derive(Debug)]
    pub struct Driver(pub Flash);

    async fn pause() {
        let mut is_first = true;
        std::future::poll_fn(|_| {
            if std::mem::take(&mut is_first) { Poll::Pending } else { Poll::Ready(()) }
        })
        .await
    }

    /// Polls a future at most this many times.
    pub fn poll<T>(future: impl Future<Output = T>, times: usize) -> Option<T> {
        let mut future = pin!(future);
        (0..times).find_map(|_| {
            match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(value) => Some(value),
                Poll::Pending => None,
            }
        })
    }

    pub fn block_on<T>(future: impl Future<Output = T>) -> T {
        poll(future, 1_000_000).expect("it waits for ever")
    }

    impl ErrorType for Driver {
        type Error = Fault;
    }

    impl ReadNorFlash for Driver {
        const READ_SIZE: usize = 4;

        async fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
            assert!(buffer.as_ptr().addr().is_multiple_of(4));
            pause().await;
            self.0.read(address, buffer)
        }

        fn capacity(&self) -> usize {
            self.0.bytes.len()
        }
    }

    impl NorFlash for Driver {
        const WRITE_SIZE: usize = 16;
        const ERASE_SIZE: usize = 64;

        async fn erase(&mut self, from: u32, to: u32) -> Result<(), Fault> {
            let erased = self.0.erase(from, to - from);
            pause().await;
            erased
        }

        async fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
            assert!(bytes.as_ptr().addr().is_multiple_of(4));
            let written = self.0.write(address, bytes);
            pause().await;
            written
        }
    }
}
