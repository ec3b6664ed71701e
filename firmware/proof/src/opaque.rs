//! A caller's type of which the optimiser knows nothing: it may return anything.

use core::hint::black_box;

use embedded_storage::nor_flash::{self, NorFlash, NorFlashErrorKind, ReadNorFlash};
use pocketvox::embedded_io::{ErrorKind, ErrorType, Read, Seek, SeekFrom, Write};
use pocketvox::save::{ByteAccess, Geometry, Storage};
use pocketvox::{Block, Cells, Error, Pos, Region};

pub struct Opaque;

pub fn consume<T>(value: T) {
    black_box(value);
}

/// Implements methods that hand their arguments over and return `$result`, as far as anyone knows.
macro_rules! unknown {
    ($(fn $name:ident($owner:ty $(, $argument:ident: $kind:ty)*) -> $output:ty = $result:expr;)*) => {
        $(fn $name(self: $owner $(, $argument: $kind)*) -> $output {
            $(black_box($argument);)*
            black_box($result)
        })*
    };
}

impl ErrorType for Opaque {
    type Error = ErrorKind;
}

impl Read for Opaque {
    unknown! { fn read(&mut Self, buffer: &mut [u8]) -> Result<usize, ErrorKind> = Ok(0); }
}

impl Write for Opaque {
    unknown! {
        fn write(&mut Self, bytes: &[u8]) -> Result<usize, ErrorKind> = Ok(0);
        fn flush(&mut Self) -> Result<(), ErrorKind> = Ok(());
    }
}

impl Seek for Opaque {
    unknown! { fn seek(&mut Self, to: SeekFrom) -> Result<u64, ErrorKind> = Ok(0); }
}

impl Cells for Opaque {
    type Voxel = Block;

    unknown! {
        fn bounds(&Self) -> Region = Region::ALL;
        fn get(&Self, pos: Pos) -> Option<Block> = None;
        fn read_box(&Self, region: Region, out: &mut [Block]) -> Result<(), Error> = Ok(());
        fn air_around(&Self, pos: Pos) -> Option<Region> = None;
    }
}

impl Storage for Opaque {
    type Error = ErrorKind;

    unknown! {
        fn geometry(&Self) -> Geometry = Geometry::bytewise(0);
        fn read(&mut Self, address: u32, buffer: &mut [u8]) -> Result<(), ErrorKind> = Ok(());
        fn write(&mut Self, address: u32, bytes: &[u8]) -> Result<(), ErrorKind> = Ok(());
        fn erase(&mut Self, address: u32, len: u32) -> Result<(), ErrorKind> = Ok(());
        fn sync(&mut Self) -> Result<(), ErrorKind> = Ok(());
        fn tear_size(&Self) -> u32 = 0;
        fn is_damage(&Self, error: &ErrorKind) -> bool = false;
    }
}

impl ByteAccess for Opaque {
    unknown! {
        fn capacity(&Self) -> u32 = 0;
        fn load(&mut Self, address: u32) -> u8 = 0;
        fn store(&mut Self, address: u32, byte: u8) -> () = ();
    }
}

impl nor_flash::ErrorType for Opaque {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Opaque {
    const READ_SIZE: usize = 4;

    unknown! {
        fn read(&mut Self, address: u32, buffer: &mut [u8]) -> Result<(), NorFlashErrorKind> = Ok(());
        fn capacity(&Self) -> usize = 0;
    }
}

impl NorFlash for Opaque {
    const WRITE_SIZE: usize = 256;
    const ERASE_SIZE: usize = 4096;

    unknown! {
        fn erase(&mut Self, from: u32, to: u32) -> Result<(), NorFlashErrorKind> = Ok(());
        fn write(&mut Self, address: u32, bytes: &[u8]) -> Result<(), NorFlashErrorKind> = Ok(());
    }
}
