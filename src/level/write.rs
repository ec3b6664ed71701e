//! Writing a world as a level.

use alloc::vec::Vec;

use super::append::{append, append_ranked, append_stream, collect, push};
use super::distinct::Distinct;
use super::encode::append_blob;
use super::{HEADER_LEN, MAGIC, sections};
use crate::bits::{Crc32, width_for};
use crate::buffer::Buffer;
use crate::cells::Target;
use crate::codec::stream::{Output, Progress};
use crate::codec::{Preamble, VwrHeader};
use crate::error::{Argument, Error, Full};
use crate::grid::Place;
use crate::voxel::Voxel;
use crate::world::{Base, Reader, World, head_of};

/// What a level may carry besides cells and records. Start from the default, then set fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras<'a> {
    /// Red, green, blue and alpha for each block kind or id.
    pub colours: Option<&'a [[u8; 4]]>,
    /// The header of the VWR1 file that the world came from.
    pub vwr_header: Option<VwrHeader>,
    /// The game's own identity for the level, so that old saves still load after it is mended.
    /// Without one, it is a checksum of the cells and records.
    pub identity: Option<u32>,
}

/// Encodes a world's window as a `.pvx` file. Equal contents give equal bytes, so it suits a
/// `build.rs`.
///
/// ```
/// use pocketvox::level::{self, Extras, Level};
/// use pocketvox::{Block, Region, World};
///
/// let mut world = World::<_, _, 16>::over_air(Vec::new(), Region::sized([0; 3], [8, 2, 8]))?;
/// world.fill_box(Region::sized([0; 3], [128, 4, 128]), Block::of::<1>())?;
///
/// let rom = level::write(&world, &Extras::default())?;
/// assert!(rom.len() < 100);
/// assert_eq!(Level::<Block, 16>::open(&rom)?.get([100, 3, 100]), Some(Block::of::<1>()));
/// # Ok::<(), pocketvox::Error>(())
/// ```
///
/// # Errors
/// [`Error::Full`] if an allocation fails, or [`Error::Invalid`] for a bad VWR1 header or a file of
/// 4 GiB.
pub fn write<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    extras: &Extras<'_>,
) -> Result<Vec<u8>, Error> {
    write_erased(&world.reader(), extras)
}

fn write_erased<V: Voxel>(world: &Reader<'_, V>, extras: &Extras<'_>) -> Result<Vec<u8>, Error> {
    let vwr_header = extras.vwr_header.map(VwrHeader::to_bytes).transpose()?;
    let contents = Contents::of(world)?;
    let (directory, cells) = contents.share_blobs()?;
    let records = contents.record_section()?;
    let sections = [
        (sections::DIRECTORY, Some(directory.as_slice())),
        (sections::CELLS, Some(cells.as_slice())),
        (sections::RECORDS, records.as_deref()),
        (sections::COLOURS, extras.colours.map(<[[u8; 4]]>::as_flattened)),
        (sections::VWR_HEADER, vwr_header.as_ref().map(|header| header.as_slice())),
    ];
    let sections = sections.iter().filter_map(|&(tag, bytes)| Some((tag, bytes?)));
    let body_len: u64 =
        sections.clone().map(|(_, bytes)| (sections::HEAD_LEN + bytes.len()) as u64).sum();
    let len = u32::try_from(body_len + (HEADER_LEN + Preamble::CRC_LEN) as u64)
        .map_err(|_| Argument::FileSize)?;
    let mut file = collect(core::iter::repeat_n(0, len as usize))?;
    Output::run(&mut file.as_mut_slice(), Progress::CHECKSUMMED, |output| {
        let identity = extras.identity.unwrap_or(contents.identity.value());
        Preamble::new::<V>(world.window.edge, len, identity).write(output, MAGIC)?;
        Preamble::write_window(output, world.window.chunks())?;
        for (tag, bytes) in sections {
            output.put(&tag)?;
            output.put(&(bytes.len() as u32).to_le_bytes())?;
            output.put(bytes)?;
        }
        Preamble::write_checksum(output)
    })?;
    Ok(file)
}

/// Every chunk encoded, before equal ones are shared.
struct Contents {
    stored: Vec<bool>,
    blobs: Vec<u8>,
    blob_ends: Vec<usize>,
    record_rows: Vec<u8>,
    record_lists: Vec<u8>,
    /// Taken over the contents and not their encoding, so that a better encoder keeps saves valid.
    identity: Crc32,
}

impl Contents {
    fn of<V: Voxel>(world: &Reader<'_, V>) -> Result<Self, Full> {
        let edge = world.window.edge;
        let mut contents = Self {
            stored: Vec::new(),
            blobs: Vec::new(),
            blob_ends: collect([0])?,
            record_rows: Vec::new(),
            record_lists: Vec::new(),
            identity: Crc32::NEW,
        };
        contents.identity.update(&[V::BYTES as u8, edge.len() as u8]);
        let mut cells = collect(core::iter::repeat_n(V::AIR, edge.volume()))?;
        for place in world.window.places(world.window.chunks()) {
            let before = contents.blobs.len();
            if world.extent(&place).volume() != 0 {
                world.write_to(&mut Target::exact(place.cells, &mut cells));
                append_blob(&mut contents.blobs, edge, &cells)?;
            }
            push(&mut contents.stored, contents.blobs.len() > before)?;
            if contents.blobs.len() > before {
                push(&mut contents.blob_ends, contents.blobs.len())?;
                contents.hash_position(&place);
                cells.iter().for_each(|value| {
                    contents.identity.update(&value.to_stored().to_le_bytes()[..V::BYTES])
                });
            }
            contents.add_records(world, &place)?;
        }
        Ok(contents)
    }

    fn hash_position(&mut self, place: &Place) {
        place.chunk.iter().for_each(|coordinate| self.identity.update(&coordinate.to_le_bytes()));
    }

    fn add_records<V: Voxel>(&mut self, world: &Reader<'_, V>, place: &Place) -> Result<(), Full> {
        let before = self.record_lists.len();
        for record in world.records(place) {
            append(&mut self.record_lists, &head_of(world, place, record).to_bytes())?;
            append(&mut self.record_lists, record.payload)?;
        }
        if self.record_lists.len() > before {
            append_stream(&mut self.record_rows, 32, [place.index, self.record_lists.len()])?;
            self.hash_position(place);
            self.identity.update(&self.record_lists[before..]);
        }
        Ok(())
    }

    /// The directory section and the cells section.
    fn share_blobs(&self) -> Result<(Vec<u8>, Vec<u8>), Full> {
        let blob = |number: usize| &self.blobs[self.blob_ends[number]..self.blob_ends[number + 1]];
        let Distinct { numbers, firsts } = Distinct::of(self.blob_ends.len() - 1, blob)?;
        let (mut directory, mut cells, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for &first in &firsts {
            push(&mut offsets, cells.len())?;
            append(&mut cells, blob(first))?;
        }
        append_stream(&mut directory, 32, [firsts.len()])?;
        append_ranked(&mut directory, &self.stored)?;
        if firsts.len() < numbers.len() {
            append_stream(&mut directory, width_for(firsts.len()), numbers)?;
        }
        append_stream(&mut directory, width_for(cells.len()).min(32), offsets)?;
        Ok((directory, cells))
    }

    fn record_section(&self) -> Result<Option<Vec<u8>>, Full> {
        if self.record_rows.is_empty() {
            return Ok(None);
        }
        let mut section = Vec::new();
        append_stream(&mut section, 32, [self.record_rows.len() / 8])?;
        append(&mut section, &self.record_rows)?;
        append(&mut section, &self.record_lists)?;
        Ok(Some(section))
    }
}
