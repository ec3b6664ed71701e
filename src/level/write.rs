//! Writing a world as a level.

use alloc::string::String;
use alloc::vec::Vec;

use super::append::{append, append_ranked, append_stream, collect, push};
use super::distinct::Distinct;
use super::encode::{append_blob, solids_of};
use super::identity::Identity;
use super::markers::{Marker, marker_section};
use super::materials::{Material, material_section};
use super::{HEADER_LEN, MAGIC, sections};
use crate::bits::width_for;
use crate::buffer::Buffer;
use crate::cells::Cells;
use crate::codec::stream::{Output, Progress};
use crate::codec::{Preamble, VwrHeader};
use crate::error::{Argument, Error, Full, Invariant};
use crate::grid::{self, Edge, Pos, Window};
use crate::metadata::{Head, Record};
use crate::voxel::Voxel;
use crate::world::{Base, World};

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
    /// Named cells, for [`Level::marker`](super::Level::marker).
    pub markers: &'a [Marker<String>],
    /// The material of each block kind or id, for [`Level::material`](super::Level::material).
    pub materials: &'a [Material],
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
/// [`Error::Full`] if an allocation fails, or [`Error::Invalid`] for a bad VWR1 header, a marker's
/// name over 65,535 bytes, or a file of 4 GiB.
pub fn write<A: Base<EDGE>, B: Buffer, const EDGE: usize>(
    world: &World<A, B, EDGE>,
    extras: &Extras<'_>,
) -> Result<Vec<u8>, Error> {
    let window = Window::new(Edge::of::<EDGE>(), world.window())?;
    let identity = Identity::new::<A::Voxel>(window.edge, extras.identity);
    let mut contents = Contents::new(window.edge, identity)?;
    let mut cells = collect(core::iter::repeat_n(A::Voxel::AIR, window.edge.volume()))?;
    for (index, chunk) in window.chunks().positions().enumerate() {
        let region = window.edge.cells_at(window.edge.origin(chunk));
        if world.air_around(region.min).is_some_and(|air| air.encloses(region)) {
            push(&mut contents.stored, false)?;
        } else {
            world.read_box(region, &mut cells)?;
            contents.add_cells(chunk, &cells)?;
        }
        contents.add_records(index, chunk, &mut world.records_in(region))?;
    }
    write_file::<A::Voxel>(&window, &contents, extras)
}

fn write_file<V: Voxel>(
    window: &Window,
    contents: &Contents,
    extras: &Extras<'_>,
) -> Result<Vec<u8>, Error> {
    let vwr_header = extras.vwr_header.map(VwrHeader::to_bytes).transpose()?;
    let (directory, cells) = contents.share_blobs()?;
    let records = contents.record_section()?;
    let markers = marker_section(extras.markers)?;
    let materials = material_section(extras.materials)?;
    let sections = [
        (sections::DIRECTORY, Some(directory.as_slice())),
        (sections::CELLS, Some(cells.as_slice())),
        (sections::RECORDS, records.as_deref()),
        (sections::COLOURS, extras.colours.map(<[[u8; 4]]>::as_flattened)),
        (sections::VWR_HEADER, vwr_header.as_ref().map(|header| header.as_slice())),
        (sections::MARKERS, (!markers.is_empty()).then_some(&markers)),
        (sections::MATERIALS, (!materials.is_empty()).then_some(&materials)),
    ];
    let sections = sections.iter().filter_map(|&(tag, bytes)| Some((tag, bytes?)));
    let body_len: u64 =
        sections.clone().map(|(_, bytes)| (sections::HEAD_LEN + bytes.len()) as u64).sum();
    let len = u32::try_from(body_len + (HEADER_LEN + Preamble::CRC_LEN) as u64)
        .map_err(|_| Argument::FileSize)?;
    let mut file = collect(core::iter::repeat_n(0, len as usize))?;
    Output::run(&mut file.as_mut_slice(), Progress::CHECKSUMMED, |output| {
        Preamble::new::<V>(window.edge, len, contents.identity.value()).write(output, MAGIC)?;
        Preamble::write_window(output, window.chunks())?;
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
    edge: Edge,
    stored: Vec<bool>,
    blobs: Vec<u8>,
    blob_ends: Vec<usize>,
    record_rows: Vec<u8>,
    record_lists: Vec<u8>,
    identity: Identity,
}

impl Contents {
    fn new(edge: Edge, identity: Identity) -> Result<Self, Full> {
        Ok(Self {
            edge,
            stored: Vec::new(),
            blobs: Vec::new(),
            blob_ends: collect([0])?,
            record_rows: Vec::new(),
            record_lists: Vec::new(),
            identity,
        })
    }

    fn add_cells<V: Voxel>(&mut self, chunk: Pos, cells: &[V]) -> Result<(), Error> {
        let solids = collect(solids_of(cells))?;
        push(&mut self.stored, !solids.is_empty())?;
        if !solids.is_empty() {
            append_blob(&mut self.blobs, self.edge, cells, &solids)?;
            push(&mut self.blob_ends, self.blobs.len())?;
            self.identity.add_cells(chunk, self.edge, &solids);
        }
        Ok(())
    }

    fn add_records(
        &mut self,
        index: usize,
        chunk: Pos,
        records: &mut dyn Iterator<Item = Record<'_>>,
    ) -> Result<(), Error> {
        let before = self.record_lists.len();
        for record in records {
            let cell = self.edge.index(grid::sub(record.pos, self.edge.origin(chunk))).must()?;
            let head = Head::new(cell, record.kind, record.payload)?;
            append(&mut self.record_lists, &head.to_bytes())?;
            append(&mut self.record_lists, record.payload)?;
        }
        if self.record_lists.len() > before {
            append_stream(&mut self.record_rows, 32, [index, self.record_lists.len()])?;
            self.identity.add_records(chunk, &self.record_lists[before..]);
        }
        Ok(())
    }

    /// The directory section and the cells section.
    fn share_blobs(&self) -> Result<(Vec<u8>, Vec<u8>), Full> {
        let blob = |number: usize| &self.blobs[self.blob_ends[number]..self.blob_ends[number + 1]];
        let Distinct { numbers, firsts } = Distinct::of(self.blob_ends.len() - 1, blob)?;
        let mut cells = Vec::new();
        let mut offsets = Vec::new();
        for &first in &firsts {
            push(&mut offsets, cells.len())?;
            append(&mut cells, blob(first))?;
        }
        let mut directory = Vec::new();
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
