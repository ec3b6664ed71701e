//! Levels in ROM, and what the artist left in them.

use core::ffi::{CStr, c_char, c_void};

use vox::Block;
use vox::level::{self, Level};

use crate::base::{BaseAt, Bases, PV_BASE_BYTES, PvBase};
use crate::edges::{EDGES, Edged, Family, for_edge, on_edge};
use crate::handle::{self, Site};
use crate::memory;
use crate::status::{PV_BAD_HANDLE, PV_NULL, PvStatus, Refusal, finished, found, given, status};
use crate::types::{PvBox, PvPos};

pub(crate) struct Levels;

impl Family for Levels {
    type At<const EDGE: usize> = Level<'static, Block, EDGE>;
}

pub(crate) type AnyLevel = Edged<Levels>;

/// The edge to open a file at. One that this build lacks is opened at another, which gives the
/// first fault in the file, be it the edge or not.
#[inline(never)]
fn edge_of(file: &[u8]) -> u32 {
    let edge = level::inspect(file).ok().map(|info| info.edge.into());
    edge.filter(|edge| EDGES.contains(edge)).unwrap_or(EDGES[0])
}

pub(crate) fn open(file: &'static [u8]) -> Result<AnyLevel, Refusal> {
    Ok(for_edge!(edge_of(file) => edged(Level::open(file)?)))
}

#[inline(never)]
fn open_trusted(file: &'static [u8]) -> Result<AnyLevel, Refusal> {
    Ok(for_edge!(edge_of(file) => edged(Level::open_trusted(file)?)))
}

pub(crate) fn cells_of(level: &'static AnyLevel) -> Result<Edged<Bases>, Refusal> {
    Ok(on_edge!(level => edged(level as BaseAt<EDGE>)))
}

unsafe fn keep(
    memory: *mut c_void,
    memory_len: usize,
    level: AnyLevel,
    out: Option<&mut *const PvBase>,
) -> Result<(), Refusal> {
    let (out, site) = (given(out)?, Site::new::<PV_BASE_BYTES>(memory, memory_len, 0)?);
    let level = &*site.extra.write(level);
    let cells = cells_of(level)?;
    *out = handle::seal(site.handle, || PvBase { cells, level: Some(level) });
    Ok(())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_open(
    memory: *mut c_void,
    memory_len: usize,
    file: *const c_void,
    file_len: usize,
    level: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| keep(memory, memory_len, open(memory::bytes(file, file_len)?)?, level))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_open_trusted(
    memory: *mut c_void,
    memory_len: usize,
    file: *const c_void,
    file_len: usize,
    level: Option<&mut *const PvBase>,
) -> PvStatus {
    status(|| keep(memory, memory_len, open_trusted(memory::bytes(file, file_len)?)?, level))
}

/// Evaluates an expression on the level behind a pointer, whichever its edge.
macro_rules! on_level {
    ($name:ident => $body:expr) => {{
        let $name = handle::shared($name)?.level.ok_or(PV_BAD_HANDLE)?;
        on_edge!($name => $body)
    }};
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_piece(
    level: *const PvBase,
    cells: Option<&mut PvBox>,
) -> PvStatus {
    status(|| {
        let (cells, piece) = (given(cells)?, on_level!(level => level.piece()));
        *cells = found((!piece.is_empty()).then_some(piece))?.into();
        Ok(())
    })
}

#[repr(C)]
pub struct PvColour {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
    pub alpha: u8,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_colours(
    level: *const PvBase,
    colours: Option<&mut *const PvColour>,
    count: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let (colours, count) = (given(colours)?, given(count)?);
        let table = found(on_level!(level => level.colours()))?;
        (*colours, *count) = (table.as_ptr().cast(), table.len());
        Ok(())
    })
}

#[repr(C)]
pub struct PvMaterial {
    pub transparency: u8,
    pub emission: u8,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_material(
    level: *const PvBase,
    kind: u16,
    material: Option<&mut PvMaterial>,
) -> PvStatus {
    status(|| {
        let listed = on_level!(level => level.material(kind.into()));
        *given(material)? =
            PvMaterial { transparency: listed.transparency, emission: listed.emission };
        Ok(())
    })
}

#[repr(C)]
pub struct PvMarker {
    pub pos: PvPos,
    pub name: *const c_char,
    pub name_len: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_marker(
    level: *const PvBase,
    name: *const c_char,
    pos: Option<&mut PvPos>,
) -> PvStatus {
    status(|| {
        if name.is_null() {
            return Err(PV_NULL.into());
        }
        let (pos, name) = (given(pos)?, CStr::from_ptr(name).to_str().ok());
        *pos = found(on_level!(level => name.and_then(|name| level.marker(name))))?.into();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_level_visit_markers(
    level: *const PvBase,
    visit: Option<extern "C" fn(context: *mut c_void, marker: *const PvMarker) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = given(visit)?;
        let visit = |name: &str, pos: vox::Pos| {
            let (name, name_len) = (name.as_ptr().cast(), name.len());
            visit(context, &PvMarker { pos: pos.into(), name, name_len })
        };
        finished(on_level!(level => level.markers().all(|marker| visit(marker.name, marker.pos))))
    })
}
