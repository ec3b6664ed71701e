//! A VCH1 chunk read where it lies.

use super::bmd1::{self, Section};
use super::header::Header;
use super::stream::{Input, Progress};
use super::vch1;
use crate::bits::bytes::part;
use crate::cells::{Cells, Target};
use crate::error::Error;
use crate::grid::{Crop, Edge, Pos, Region};
use crate::metadata::{self, Records};
use crate::palette::{Packed, Palette};
use crate::voxel::Block;

/// A VCH1 chunk in ROM, checked once and then read with no copy.
///
/// ```
/// use pocketvox::codec::ChunkView;
/// use pocketvox::{Block, Chunk10};
///
/// let mut rom = [0; 160];
/// Chunk10::uniform(Block::of::<3>()).write_vch1(&mut rom[..])?;
///
/// let view = ChunkView::<10>::open(&rom)?;
/// assert_eq!(view.get([9, 9, 9]), Some(Block::of::<3>()));
/// assert_eq!(view.vch1_len(), 154);
/// # Ok::<(), pocketvox::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ChunkView<'a, const EDGE: usize> {
    cells: Packed<'a, Block>,
    records: &'a [u8],
    len: usize,
}

impl<'a, const EDGE: usize> ChunkView<'a, EDGE> {
    /// Checks the chunk at the start of `bytes`. What follows it is ignored.
    ///
    /// # Errors
    /// [`Error::Format`].
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let (cells, records, len) = parse(bytes, Edge::of::<EDGE>())?;
        Ok(Self { cells, records, len })
    }

    /// The cell at `pos`, or `None` outside the chunk.
    pub fn get(&self, pos: Pos) -> Option<Block> {
        Edge::of::<EDGE>().index(pos).map(|_| self.cells.get(pos))
    }

    /// All records, in the file's order.
    pub const fn records(&self) -> Records<'a> {
        Records::new(self.records, Edge::of::<EDGE>(), [0; 3])
    }

    /// The payload of the first record with this key.
    pub fn record(&self, pos: Pos, kind: u16) -> Option<&'a [u8]> {
        metadata::payload_of(self.records(), pos, kind)
    }

    /// The entries in the palette, unused ones included.
    pub const fn palette_len(&self) -> usize {
        self.cells.palette.len()
    }

    /// The bytes that the chunk takes, and so where the next one starts.
    pub const fn vch1_len(&self) -> usize {
        self.len
    }
}

/// Runs the stream decoder's own checks over the slice, so that the two cannot disagree.
fn parse(bytes: &[u8], edge: Edge) -> Result<(Packed<'_, Block>, &[u8], usize), Error> {
    Ok(Input::run(&mut super::Cursor::new(bytes), Progress::START, |input| {
        let header = Header::read(input, edge)?;
        let mut take = |len: usize| {
            let at = input.offset() as usize;
            input.skip(len).map(|()| part(bytes, at, len))
        };
        let palette = Palette::new(take(2 * header.count)?);
        let indices = take(header.index_len())?;
        vch1::check_indices(input, &header, indices, edge.volume(), 0)?;
        let mut section = Section::open(input, edge, header.section_len)?;
        while let Some(head) = section.next(input)? {
            input.skip(head.len.into())?;
        }
        let end = input.offset() as usize;
        let records_len = (header.section_len as usize).saturating_sub(bmd1::HEAD_LEN);
        let cells = Packed { crop: Crop::whole(edge), width: header.width, indices, palette };
        Ok((cells, part(bytes, end - records_len, records_len), end))
    })?)
}

impl<const EDGE: usize> Cells for ChunkView<'_, EDGE> {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Edge::of::<EDGE>().cells_at([0; 3])
    }

    fn get(&self, pos: Pos) -> Option<Block> {
        Self::get(self, pos)
    }

    fn read_line(&self, line: &Region, out: &mut [u32]) -> Result<(), Error> {
        crate::cells::read_singly(self, line, out)
    }

    fn read_box(&self, region: Region, out: &mut [Block]) -> Result<(), Error> {
        self.cells.write_to([0; 3], &mut Target::new(region, out)?);
        Ok(())
    }
}
