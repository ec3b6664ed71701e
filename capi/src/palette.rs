//! Palette chunks: one dense chunk on its own.

use core::ffi::c_void;

use vox::{Block, Error, PaletteChunk, Region};

use crate::arrays::{Array, PvArray};
use crate::edges::{Edged, Family, for_edge, on_edge};
use crate::handle::{self, Handle, Kind, Site};
use crate::io::{PvReader, PvWriter, Source};
use crate::memory;
use crate::records::{self, PvRecord, PvRecordFn};
use crate::status::{PV_INVALID, PvStatus, finished, found, given, status};
use crate::types::{PvBlock, PvBox, PvPos};
use crate::world::PvWorld;

/// A game may hold thousands, so the handle is no larger than the machine's pointers make it.
pub(crate) const HANDLE_BYTES: usize = 23 + size_of::<[usize; 6]>();

pub(crate) struct Palettes;

impl Family for Palettes {
    type At<const EDGE: usize> = PaletteChunk<Block, EDGE, &'static mut [u8], &'static mut [u8]>;
}

pub struct PvPalette(Edged<Palettes>);

impl Handle for PvPalette {
    const KIND: Kind = Kind::Palette;
}

/// Evaluates an expression on the chunk behind a pointer, whichever its edge.
macro_rules! on_palette {
    (mut $name:ident => $body:expr) => {{
        let $name = &mut handle::unique($name)?.0;
        on_edge!($name => $body)
    }};
    ($name:ident => $body:expr) => {{
        let $name = &handle::shared($name)?.0;
        on_edge!($name => $body)
    }};
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_create(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    record_bytes: usize,
    palette: Option<&mut *mut PvPalette>,
) -> PvStatus {
    status(|| {
        let site = Site::<_, ()>::new::<HANDLE_BYTES>(memory, memory_len, record_bytes)?;
        let (records, cells) = site.rest.split_at_mut_checked(record_bytes).ok_or(PV_INVALID)?;
        let (out, chunk) =
            (given(palette)?, for_edge!(edge => edged(PaletteChunk::with_buffers(cells, records))));
        *out = handle::seal(site.handle, || PvPalette(chunk));
        Ok(())
    })
}

#[repr(C)]
pub struct PvPaletteInfo {
    pub edge: u32,
    pub entries: u32,
    pub bits_per_cell: u32,
    pub used_bytes: usize,
    pub vch1_len: usize,
    pub is_dirty: bool,
    pub is_empty: bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_info(
    palette: *const PvPalette,
    info: Option<&mut PvPaletteInfo>,
) -> PvStatus {
    status(|| {
        *given(info)? = on_palette!(palette => PvPaletteInfo {
            edge: EDGE as u32,
            entries: palette.palette_len() as u32,
            bits_per_cell: palette.bits_per_cell(),
            used_bytes: palette.used_bytes(),
            vch1_len: palette.vch1_len(),
            is_dirty: palette.is_dirty(),
            is_empty: palette.is_empty(),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_get(
    palette: *const PvPalette,
    pos: PvPos,
    block: Option<&mut PvBlock>,
) -> PvStatus {
    status(|| {
        let block = given(block)?;
        *block = on_palette!(palette => palette.get(pos.into())).ok_or(Error::OutOfBounds)?.raw();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_set(
    palette: *mut PvPalette,
    pos: PvPos,
    block: PvBlock,
) -> PvStatus {
    status(|| Ok(on_palette!(mut palette => palette.set(pos.into(), Block::from_raw(block)))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_fill_box(
    palette: *mut PvPalette,
    cells: PvBox,
    block: PvBlock,
) -> PvStatus {
    status(|| {
        Ok(on_palette!(mut palette => palette.fill_box(cells.into(), Block::from_raw(block)))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_read_array(
    palette: *const PvPalette,
    cells: PvBox,
    array: Option<&PvArray>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let array = Array::new(array, cells.into())?;
        on_palette!(palette => array.fill_from(palette, scratch, scratch_len))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_load_array(
    palette: *mut PvPalette,
    array: Option<&PvArray>,
) -> PvStatus {
    status(|| {
        Ok(on_palette!(mut palette => {
            let array = &Array::new(array, Region::sized([0; 3], [EDGE as u32; 3]))?;
            array.check_kinds()?;
            palette.load_from(array, [0; 3])
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_compact(palette: *mut PvPalette) -> PvStatus {
    status(|| {
        on_palette!(mut palette => palette.compact());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_clear_dirty(palette: *mut PvPalette) -> PvStatus {
    status(|| {
        on_palette!(mut palette => palette.clear_dirty());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_record_get(
    palette: *const PvPalette,
    pos: PvPos,
    kind: u16,
    record: Option<&mut PvRecord>,
) -> PvStatus {
    status(|| {
        let record = given(record)?;
        let payload = found(on_palette!(palette => palette.record(pos.into(), kind)))?;
        *record = PvRecord::new(pos, kind, payload);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_record_set(
    palette: *mut PvPalette,
    pos: PvPos,
    kind: u16,
    payload: *const c_void,
    len: usize,
) -> PvStatus {
    status(|| {
        let payload = memory::bytes(payload, len)?;
        Ok(on_palette!(mut palette => palette.set_record(pos.into(), kind, payload))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_record_remove(
    palette: *mut PvPalette,
    pos: PvPos,
    kind: u16,
) -> PvStatus {
    status(|| {
        found(on_palette!(mut palette => palette.remove_record(pos.into(), kind))?.then_some(()))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_visit_records(
    palette: *const PvPalette,
    visit: PvRecordFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = records::visitor(visit, context)?;
        finished(on_palette!(palette => palette.records()).all(visit))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_vch1_read(
    palette: *mut PvPalette,
    file: Option<&PvReader>,
) -> PvStatus {
    status(|| {
        let file = Source::new(file)?;
        Ok(on_palette!(mut palette => palette.read_vch1(file))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_palette_vch1_write(
    palette: *const PvPalette,
    writer: Option<&PvWriter>,
) -> PvStatus {
    status(|| {
        let writer = PvWriter::checked(writer)?;
        Ok(on_palette!(palette => palette.write_vch1(writer))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_chunk_put(
    world: *mut PvWorld,
    chunk: PvPos,
    palette: *const PvPalette,
) -> PvStatus {
    status(|| {
        let (world, palette) = (&mut handle::unique(world)?.0, &handle::shared(palette)?.0);
        Ok(on_edge!(world, palette => world.put_chunk(chunk.into(), palette, palette.records()))?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_chunk_read(
    world: *const PvWorld,
    chunk: PvPos,
    palette: *mut PvPalette,
) -> PvStatus {
    status(|| {
        let (world, palette) = (&handle::shared(world)?.0, &mut handle::unique(palette)?.0);
        Ok(on_edge!(world, palette => world.read_chunk(chunk.into(), palette))?)
    })
}
