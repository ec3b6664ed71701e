//! A file as a memory.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::{Geometry, Storage};

/// A disk rewrites whole blocks, so the two banks must share none.
const BLOCK: u32 = 4096;

/// [`Storage`] on a file. Its erase unit is 4,096 bytes, so two banks need at least 8,192.
#[derive(Debug)]
pub struct File {
    file: std::fs::File,
    capacity: u32,
}

impl File {
    /// Opens the file, or creates it, and makes it at least `capacity` bytes long. It is locked until it
    /// is dropped, so that a second copy of the game cannot write to it.
    ///
    /// # Errors
    /// The operating system's, which is [`io::ErrorKind::WouldBlock`] if the file is locked.
    pub fn open(path: impl AsRef<Path>, capacity: u32) -> io::Result<Self> {
        let path = path.as_ref();
        let file = std::fs::File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        match file.try_lock().map_err(io::Error::from) {
            // A file system without locks is no reason not to save.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
            locked => locked?,
        }
        if file.metadata()?.len() < capacity.into() {
            file.set_len(capacity.into())?;
            file.sync_all()?;
            // A new file's name is safe only once its folder is synced.
            #[cfg(unix)]
            if let Some(folder) = std::path::absolute(path)?.parent() {
                std::fs::File::open(folder)?.sync_all()?;
            }
        }
        Ok(Self { file, capacity })
    }
}

impl Storage for File {
    type Error = io::Error;

    fn geometry(&self) -> Geometry {
        Geometry { erase_size: BLOCK, ..Geometry::bytewise(self.capacity) }
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(address.into()))?;
        self.file.read_exact(buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(address.into()))?;
        self.file.write_all(bytes)
    }

    fn erase(&mut self, _: u32, _: u32) -> io::Result<()> {
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync_data()
    }
}
