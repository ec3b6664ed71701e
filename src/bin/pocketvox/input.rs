//! Reading a file, and telling its format by its contents.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::failure::Failure;

/// Files are read whole.
const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Vch,
    Vwr,
    Pvx,
    Vox,
    Json,
    Save,
    /// A dump of save memory with two banks.
    Banks,
}

impl Format {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Vch => "vch",
            Self::Vwr => "vwr",
            Self::Pvx => "pvx",
            Self::Vox => "vox",
            Self::Json => "json",
            Self::Save => "save",
            Self::Banks => "banks",
        }
    }

    fn of(bytes: &[u8]) -> Result<Self, Failure> {
        // Byte-order marks, the zeros of UTF-16 and white space may precede JSON.
        let first_sign = bytes.iter().find(|&&byte| {
            !matches!(byte, 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF) && !byte.is_ascii_whitespace()
        });
        Ok(match bytes.first_chunk() {
            Some(b"VCH1") => Self::Vch,
            Some(b"VWR1") => Self::Vwr,
            Some(b"PVXL") => Self::Pvx,
            Some(b"VOX ") => Self::Vox,
            Some(b"PVXS") => Self::Save,
            Some(b"PVXB") => Self::Banks,
            Some(b"PVXC") => {
                return Err(Failure::new(
                    "these are one chunk's changes, which only the game that wrote them can apply",
                ));
            }
            _ if first_sign == Some(&b'{') => Self::Json,
            _ if second_bank(bytes).is_some() => Self::Banks,
            None => {
                return Err(Failure::new(format_args!(
                    "byte {}: the data ends early, before its magic",
                    bytes.len()
                )));
            }
            Some(magic) => {
                let known = "VCH1, VWR1, .pvx, a save, MagicaVoxel or JollyPixel";
                return Err(Failure::new(format_args!(
                    "byte 0: wrong magic (found \"{}\"); this is not {known}",
                    magic.escape_ascii()
                )));
            }
        })
    }
}

/// Where the second bank of a dump starts: in the middle, or before it at a whole erase unit.
pub(crate) fn second_bank(dump: &[u8]) -> Option<usize> {
    (1..=dump.len() / 2).rfind(|&at| dump[at..].starts_with(b"PVXB"))
}

pub(crate) struct Input<'a> {
    pub(crate) path: &'a Path,
    pub(crate) format: Format,
    pub(crate) bytes: Vec<u8>,
}

impl<'a> Input<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self, Failure> {
        crate::failure::about(path, || {
            let too_large = || Failure::new("the file is larger than the limit of 1 GiB");
            let (file, mut bytes) = (File::open(path)?, Vec::new());
            if file.metadata()?.len() > MAX_FILE_BYTES {
                return Err(too_large());
            }
            if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
                return Err(too_large());
            }
            Ok(Self { path, format: Format::of(&bytes)?, bytes })
        })
    }
}
