//! The tagged sections of a level. Unknown tags are skipped.

use super::{HEADER_LEN, markers, materials};
use crate::bits::bytes::{tail, u32_at};
use crate::codec::stream::{Input, Progress};
use crate::codec::{Cursor, VwrHeader};
use crate::error::{Error, Field, FormatError};

pub(super) type Tag = [u8; 4];

pub(super) const DIRECTORY: Tag = *b"DIRY";
pub(super) const CELLS: Tag = *b"CELL";
pub(super) const RECORDS: Tag = *b"RECS";
pub(super) const COLOURS: Tag = *b"RGBA";
pub(super) const VWR_HEADER: Tag = *b"VWRH";
pub(super) const MARKERS: Tag = *b"MRKS";
pub(super) const MATERIALS: Tag = *b"MTLS";

const KNOWN: [Tag; 7] = [DIRECTORY, CELLS, RECORDS, COLOURS, VWR_HEADER, MARKERS, MATERIALS];

/// The bytes of a tag and a length.
pub(super) const HEAD_LEN: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    pub(super) bytes: &'a [u8],
    /// Where they start in the file.
    pub(super) at: usize,
}

impl Section<'_> {
    #[cold]
    pub(super) fn error(&self, field: Field, found: usize, at: usize) -> FormatError {
        FormatError::new(field, found as u64, (self.at + at) as u64)
    }

    pub(super) fn wrong_size(&self) -> FormatError {
        FormatError::new(Field::Section, self.bytes.len() as u64, self.at as u64 - 4)
    }
}

/// A level's sections. [`Self::find`] checks that they fill it with no known tag twice.
#[derive(Clone, Copy)]
pub(super) struct Sections<'a>(&'a [u8]);

impl<'a> Sections<'a> {
    pub(super) const NONE: Self = Self(&[]);

    /// The sections as they are. Whatever reads them must then bear any bytes.
    pub(super) const fn unchecked(body: &'a [u8]) -> Self {
        Self(body)
    }

    pub(super) fn find(body: &'a [u8]) -> Result<Self, FormatError> {
        let sections = Self(body);
        let mut end = HEADER_LEN;
        let mut seen = 0u32;
        for (tag, section) in sections.iter() {
            let bit = KNOWN.iter().position(|&known| known == tag).map_or(0, |place| 1 << place);
            if seen & bit != 0 {
                return Err(wrong_tag(tag, end));
            }
            match tag {
                MARKERS => markers::check(&section)?,
                MATERIALS => materials::check(&section)?,
                _ => {}
            }
            seen |= bit;
            end = section.at + section.bytes.len();
        }
        if end != body.len() {
            return Err(FormatError::new(Field::Section, u32_at(body, end + 4).into(), end as u64));
        }
        Ok(sections)
    }

    fn iter(&self) -> impl Iterator<Item = (Tag, Section<'a>)> + use<'a> {
        let body = self.0;
        let mut at = HEADER_LEN;
        core::iter::from_fn(move || {
            let (head, rest) = tail(body, at).split_first_chunk::<HEAD_LEN>()?;
            let section =
                Section { bytes: rest.get(..u32_at(head, 4) as usize)?, at: at + HEAD_LEN };
            at = section.at + section.bytes.len();
            Some((*head.first_chunk()?, section))
        })
    }

    pub(super) fn get(&self, wanted: Tag) -> Option<Section<'a>> {
        self.iter().find(|(tag, _)| *tag == wanted).map(|(_, section)| section)
    }

    /// The contents of a section that is left out when it would be empty.
    pub(super) fn bytes(&self, tag: Tag) -> &'a [u8] {
        self.get(tag).map_or(&[], |section| section.bytes)
    }

    pub(super) fn required(&self, tag: Tag) -> Result<Section<'a>, FormatError> {
        self.get(tag).ok_or(wrong_tag(tag, self.0.len()))
    }

    pub(super) fn colours(&self) -> Result<Option<&'a [[u8; 4]]>, FormatError> {
        let Some(section) = self.get(COLOURS) else { return Ok(None) };
        match section.bytes.as_chunks() {
            (colours, []) => Ok(Some(colours)),
            _ => Err(section.wrong_size()),
        }
    }

    pub(super) fn vwr_header(&self) -> Result<Option<VwrHeader>, Error> {
        let Some(Section { bytes, at }) = self.get(VWR_HEADER) else { return Ok(None) };
        Ok(Some(Input::run(&mut Cursor::new(bytes), Progress::at(at as u64), VwrHeader::read)?.0))
    }

    pub(super) fn unknown(&self) -> impl Iterator<Item = (Tag, &'a [u8])> + use<'a> {
        self.iter()
            .filter(|(tag, _)| !KNOWN.contains(tag))
            .map(|(tag, section)| (tag, section.bytes))
    }
}

/// The error for a section that is missing, or is there twice.
fn wrong_tag(tag: Tag, at: usize) -> FormatError {
    FormatError::new(Field::Section, u32::from_le_bytes(tag).into(), at as u64)
}
