//! How far a walk over a layered base's records has got, in the one `usize` that it is given.
//!
//! The walk takes the chunk underneath, and then up to eight chunks of the top. Each of those has a
//! cursor of its own, which is packed above a tag:
//!
//! ```text
//! | inner cursor                            | 0 |   underneath; a pile of pieces costs a bit for each
//! | inner cursor   | 0 | source, in 4 bits  | 1 |
//! | records given  | 1 | source, in 4 bits  | 1 |   when the inner cursor does not fit
//! ```
//!
//! The last form must walk its source from the start for each record. It is slow, and always right.

use crate::metadata::Record;

const IS_TAGGED: usize = 1;
const SOURCE_SHIFT: u32 = 1;
const SOURCE_MASK: usize = 15;
const IS_COUNT: usize = 1 << 5;
const TAG_BITS: u32 = 6;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Under,
    /// One of the top's chunks, by its number among those that land in the chunk.
    Top(usize),
}

impl Source {
    pub(super) const fn next(self) -> Self {
        match self {
            Self::Under => Self::Top(0),
            Self::Top(number) => Self::Top(number + 1),
        }
    }
}

#[derive(Clone, Copy)]
enum Position {
    /// The source's own cursor.
    Inner(usize),
    /// How many records the source has given.
    Count(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) source: Source,
    position: Position,
}

/// A source's `next_record`, for one chunk.
type Walk<'a, 'b> = &'a dyn Fn(&mut usize) -> Option<Record<'b>>;

impl Cursor {
    pub(super) const fn at_start_of(source: Source) -> Self {
        Self { source, position: Position::Inner(0) }
    }

    pub(super) const fn unpack(packed: usize) -> Self {
        if packed & IS_TAGGED == 0 {
            return Self { source: Source::Under, position: Position::Inner(packed >> 1) };
        }
        let source = match packed >> SOURCE_SHIFT & SOURCE_MASK {
            0 => Source::Under,
            number => Source::Top(number - 1),
        };
        let position = match packed & IS_COUNT {
            0 => Position::Inner(packed >> TAG_BITS),
            _ => Position::Count(packed >> TAG_BITS),
        };
        Self { source, position }
    }

    pub(super) const fn pack(self) -> usize {
        let tag = match self.source {
            Source::Under => IS_TAGGED,
            Source::Top(number) => IS_TAGGED | (number + 1) << SOURCE_SHIFT,
        };
        match (self.source, self.position) {
            (Source::Under, Position::Inner(inner)) => inner << 1,
            (Source::Top(_), Position::Inner(inner)) => inner << TAG_BITS | tag,
            (_, Position::Count(count)) => count << TAG_BITS | IS_COUNT | tag,
        }
    }

    /// The source's next record.
    pub(super) fn next<'b>(&mut self, walk: Walk<'_, 'b>) -> Option<Record<'b>> {
        match self.position {
            Position::Inner(mut inner) => {
                let record = walk(&mut inner)?;
                self.position = if inner <= self.largest_inner() {
                    Position::Inner(inner)
                } else {
                    Position::Count(count_up_to(inner, walk))
                };
                Some(record)
            }
            Position::Count(count) => {
                self.position = Position::Count(count + 1);
                let mut inner = 0;
                core::iter::from_fn(|| walk(&mut inner)).nth(count)
            }
        }
    }

    const fn largest_inner(self) -> usize {
        match self.source {
            Source::Under => usize::MAX >> 1,
            Source::Top(_) => usize::MAX >> TAG_BITS,
        }
    }
}

/// How many records a source gives until its cursor is `end`.
fn count_up_to(end: usize, walk: Walk<'_, '_>) -> usize {
    let mut inner = 0;
    let mut count = 0;
    while inner != end && walk(&mut inner).is_some() {
        count += 1;
    }
    count
}
