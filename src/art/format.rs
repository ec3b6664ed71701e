//! Reading a file, and telling its format by its contents.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::vec::Vec;

use super::error::Error;

/// Files are read whole.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;

const KNOWN: &str =
    "the formats that are read are MagicaVoxel .vox, JollyPixel .json, .pvx, .vwr and .vch";

/// A format that holds a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One VCH1 chunk.
    Vch,
    /// A VWR1 world.
    Vwr,
    /// A [`Level`](crate::level::Level).
    Pvx,
    /// A MagicaVoxel scene.
    Vox,
    /// A JollyPixel map. It is read, and not written.
    Json,
}

impl Format {
    /// The format that a file's first bytes announce.
    ///
    /// # Errors
    /// If it is none of these.
    pub fn of(bytes: &[u8]) -> Result<Self, Error> {
        // Byte-order marks, the zeros of UTF-16 and white space may precede JSON.
        let first_sign = bytes.iter().find(|&&byte| {
            !matches!(byte, 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF) && !byte.is_ascii_whitespace()
        });
        match bytes.first_chunk() {
            Some(b"VCH1") => Ok(Self::Vch),
            Some(b"VWR1") => Ok(Self::Vwr),
            Some(b"PVXL") => Ok(Self::Pvx),
            Some(b"VOX ") => Ok(Self::Vox),
            Some(b"PVXS" | b"PVXB") => Err(Error::unsupported(
                "a save is not a level; `pocketvox patch` makes one from it and its base",
            )),
            Some(b"PVXC") => Err(Error::unsupported(
                "these are one chunk's changes, which only the game that wrote them can apply",
            )),
            _ if first_sign == Some(&b'{') => Ok(Self::Json),
            _ if is_voxlap(bytes) => Err(Error::unsupported(
                "this is Voxlap's .vox, which shares only its extension with MagicaVoxel's",
            )),
            Some(b"PK\x03\x04" | b"PK\x05\x06") => Err(Error::unsupported(
                "this is a zip archive; unpack it, and give the level inside, which JollyPixel \
                 names *.voxelmap.json",
            )),
            None => Err(Error::malformed(format_args!(
                "byte {}: the data ends early, before its magic; {KNOWN}",
                bytes.len()
            ))),
            Some(magic) => Err(Error::malformed(format_args!(
                "byte 0: wrong magic (found \"{}\"); {KNOWN}",
                magic.escape_ascii()
            ))),
        }
    }

    /// The usual extension of its files, without the dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Vch => "vch",
            Self::Vwr => "vwr",
            Self::Pvx => "pvx",
            Self::Vox => "vox",
            Self::Json => "json",
        }
    }
}

/// It has no magic: three sizes, a byte for each cell, and 256 colours of 3 bytes.
fn is_voxlap(bytes: &[u8]) -> bool {
    bytes.split_first_chunk::<12>().is_some_and(|(sizes, rest)| {
        let sizes = sizes.as_chunks().0.iter().map(|&size| u128::from(u32::from_le_bytes(size)));
        let cells: u128 = sizes.product();
        cells != 0 && cells + 768 == rest.len() as u128
    })
}

/// Reads a whole file, as [`Import::open`](super::Import::open) does.
///
/// # Errors
/// If it cannot be read, or is larger than 1 GiB.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    let too_large = || Error::limit("the file is larger than the limit of 1 GiB");
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let stated = file.metadata()?.len();
    if stated > MAX_FILE_BYTES {
        return Err(too_large());
    }
    bytes.try_reserve_exact(stated as usize).map_err(std::io::Error::from)?;
    // A pipe or a device states no length.
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}
