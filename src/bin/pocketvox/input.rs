//! Reading a file, and telling its format by its contents.

use std::path::Path;

use pocketvox::art;
use pocketvox::save::Journal;

use crate::failure::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Level(art::Format),
    Save,
    /// A dump of save memory with two banks.
    Banks,
    /// A dump of save memory with a journal.
    Journal,
}

impl Format {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Level(format) => format.extension(),
            Self::Save => "save",
            Self::Banks => "banks",
            Self::Journal => "journal",
        }
    }

    fn of(bytes: &mut [u8]) -> Result<Self, Failure> {
        match art::Format::of(bytes) {
            Ok(format) => Ok(Self::Level(format)),
            Err(_) if bytes.starts_with(b"PVXS") => Ok(Self::Save),
            // Its range may still hold banks that it has carried over.
            Err(_) if Journal::in_dump(bytes, 0).is_some() => Ok(Self::Journal),
            Err(_) if bytes.starts_with(b"PVXB") || second_bank(bytes).is_some() => Ok(Self::Banks),
            Err(error) => Err(error.into()),
        }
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
            let mut bytes = art::read_file(path)?;
            Ok(Self { path, format: Format::of(&mut bytes)?, bytes })
        })
    }
}
