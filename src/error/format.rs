//! What is wrong with stored bytes, and where.

use core::fmt;

/// Malformed bytes: the field, the value found there, and its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FormatError {
    /// The field at fault.
    pub field: Field,
    /// The value in the field. For [`Field::Truncated`], the length of the data.
    pub found: u64,
    /// The field's offset in bytes from the start of the file.
    pub offset: u64,
    /// The right value, where there is only one and it fits a byte.
    pub expected: Option<u8>,
    /// The chunk that the field belongs to, inside a VWR1 world.
    pub chunk: Option<[u8; 3]>,
}

impl FormatError {
    pub(crate) const fn new(field: Field, found: u64, offset: u64) -> Self {
        Self { field, found, offset, expected: None, chunk: None }
    }

    pub(crate) const fn expecting(self, expected: u8) -> Self {
        Self { expected: Some(expected), ..self }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([x, y, z]) = self.chunk {
            write!(f, "chunk ({x}, {y}, {z}): ")?;
        }
        write!(f, "byte {}: {}", self.offset, self.field.complaint())?;
        match self.field {
            Field::Truncated => return Ok(()),
            Field::Magic | Field::RecordMagic => {
                write!(f, " (found \"{}\"", (self.found as u32).to_le_bytes().escape_ascii())
            }
            Field::Checksum => write!(f, " (found {:08x}", self.found),
            _ => write!(f, " (found {}", self.found),
        }?;
        match self.expected {
            Some(expected) => write!(f, ", expected {expected})"),
            None => f.write_str(")"),
        }
    }
}

impl core::error::Error for FormatError {}

/// Declares [`Field`], with each complaint as both its documentation and its message.
macro_rules! fields {
    ($($name:ident: $complaint:literal,)*) => {
        /// The part of a file that a [`FormatError`] is about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Field {
            $(#[doc = concat!("Reported as: ", $complaint, ".")] $name,)*
        }

        impl Field {
            const fn complaint(self) -> &'static str {
                match self {
                    $(Self::$name => $complaint,)*
                }
            }
        }
    };
}

fields! {
    Truncated: "the data ends early",
    Magic: "wrong magic",
    Version: "unknown version",
    Edge: "wrong chunk edge",
    Flags: "unknown flags",
    Reserved: "a reserved field is not zero",
    Bits: "the bits per cell do not suit the palette count",
    PaletteCount: "the palette count is out of range",
    CellCount: "the cell count is not the edge cubed",
    IndexBytes: "the index size does not suit the bits per cell",
    Index: "an index points past the palette",
    RecordBytes: "the size of the record section does not suit its flag or header",
    RecordMagic: "wrong magic on the record section",
    RecordVersion: "unknown version of the record section",
    RecordCount: "the record count does not fill the record section exactly",
    RecordCell: "a record's cell lies outside the chunk",
    RecordLength: "a record's payload runs past its section",
    ChunksPerAxis: "the world has no chunks per axis",
    ChunkCount: "the chunk count is not the chunks per axis cubed",
    Spawn: "the spawn is incomplete or outside the world",
    TableOffset: "the table overlaps the header or runs past the end of the file",
    RowPosition: "a table row's position lies outside the world",
    RowRepeated: "a table row repeats an earlier position",
    RowOffset: "a table row's offset lies outside the file",
    RowSize: "a table row's size cuts its chunk short or runs past the end of the file",
    Checksum: "the checksum does not match, so the data is damaged",
    CellType: "wrong bytes per cell, so another cell type",
    Length: "the stated length does not match the contents",
    Window: "the window is too large or out of range",
    Section: "a section is missing, repeated or of the wrong size",
    Directory: "the chunk directory contradicts itself",
    Layout: "a chunk's layout is unknown or contradicts its size",
    Crop: "a box reaches outside its chunk",
    Value: "a value is not a valid cell",
    Varint: "a number is too long",
    Position: "a change lies outside its window or chunk",
    Frame: "the journal is damaged here",
    Range: "the journal was made for another range or number of slots",
}
