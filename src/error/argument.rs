//! The limits that a caller's argument can break.

use core::fmt;

/// The argument at fault in an [`Error::Invalid`](crate::Error::Invalid).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Argument {
    /// A packed voxel's block id is 0 or above 8,388,607.
    BlockId,
    /// A block's kind is above 4,095.
    Kind,
    /// A block's variant is above 15.
    Variant,
    /// A record's payload is longer than 65,535 bytes, or a chunk's records pass 1 GiB.
    Payload,
    /// A store's key is the largest value of its type, which marks free slots.
    Key,
    /// Borrowed key and value slices differ in length, or it is not a power of two.
    Slots,
    /// A window passes 65,536 cells on an axis or the range of `i32`, or a level 16,777,216 chunks.
    Window,
    /// A VWR1 world would have no chunks, or more than 255 on an axis.
    ChunksPerAxis,
    /// A VWR1 spawn lies outside its world.
    Spawn,
    /// What was given to a writer differs from what was announced to it.
    Announced,
    /// A base or the source of an edit gave two different answers for one cell.
    ImpureBase,
    /// A level or save would pass 4 GiB.
    FileSize,
    /// A ray's direction is zero, NaN or infinite.
    Direction,
    /// A coordinate is NaN or lies outside the range of cells, or a box is inside out.
    Coordinate,
    /// A distance is NaN or passes 32,768 cells, or a ray's reach is negative.
    Distance,
    /// An address range does not suit the sizes of its storage.
    Geometry,
    /// A `Stream` was given a `std::fs::File`, which it cannot sync.
    Unsynced,
    /// A journal has no slots, or none of this number.
    Slot,
    /// A block's shape is empty, or leaves its cell.
    Shape,
    /// A view's range passes 255 cells.
    Range,
    /// A field of view lies outside 1 to 179 degrees, or a screen has no pixels.
    FieldOfView,
    /// The sky lies more than 131,072 cells above what is to be lit.
    Sky,
    /// A neighbourhood's radius passes 37 columns.
    Radius,
    /// A neighbourhood's kinds are too few or too many, do not start with air, or do not rise by value.
    Kinds,
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BlockId => "a block id must lie in 1..=8388607",
            Self::Kind => "a block's kind must be at most 4095",
            Self::Variant => "a block's variant must be at most 15",
            Self::Payload => "a payload holds at most 65535 bytes, and a chunk 1 GiB of records",
            Self::Key => "the largest key is reserved for free slots",
            Self::Slots => "keys and values must have one length, a power of two",
            Self::Window => {
                "a window spans at most 65536 cells an axis, within i32, and a level 16777216 chunks"
            }
            Self::ChunksPerAxis => "VWR1 holds 1 to 255 chunks an axis",
            Self::Spawn => "the spawn lies outside the world",
            Self::Announced => "the writer was given something other than what was announced",
            Self::ImpureBase => "a base or a source changed its cells while they were being read",
            Self::FileSize => "a file holds less than 4 GiB",
            Self::Direction => "a direction must be finite and not zero",
            Self::Coordinate => "coordinates must lie within i32 cells, the lower corner first",
            Self::Distance => "a distance is at most 32768 cells, and a reach is not negative",
            Self::Geometry => "the range does not suit the storage's read, write and erase sizes",
            Self::Unsynced => "a Stream cannot sync a std::fs::File, so use save::File",
            Self::Slot => "the journal has no such slot",
            Self::Shape => "a shape lies within 0..=16 on each axis, the lower corner first",
            Self::Range => "a view's range is at most 255 cells",
            Self::FieldOfView => "a field of view is 1 to 179 degrees, on a screen with pixels",
            Self::Sky => {
                "the sky must lie at most 131072 cells up; give an endless source its height"
            }
            Self::Radius => "a neighbourhood's radius is at most 37 columns",
            Self::Kinds => {
                "kinds start with air, rise by value, and number from 2 to the layout's, at most 256"
            }
        })
    }
}
