//! Making a world, and asking what has changed in it.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use vox::world::Air;
use vox::{Block, Cells, Error, Pos, Region, World, grid};

use crate::base::{BaseAt, Bases, PvBase, PvGenerator};
use crate::edges::{Edged, Family, for_edge, on_edge};
use crate::handle::{self, Handle, Kind, PV_HANDLE_BYTES, Sealed, Site};
use crate::status::{PvStatus, Refusal, finished, found, given, status};
use crate::types::{PvBox, PvPos};
use crate::{level, memory};

pub(crate) type WorldAt<const EDGE: usize> = World<BaseAt<EDGE>, &'static mut [u8], EDGE>;

pub(crate) struct Worlds;

impl Family for Worlds {
    type At<const EDGE: usize> = WorldAt<EDGE>;
}

pub struct PvWorld(pub(crate) Edged<Worlds>);

impl Handle for PvWorld {
    const KIND: Kind = Kind::World;
}

/// Evaluates an expression on the world behind a pointer, whichever its edge.
macro_rules! on_world {
    (mut $name:ident => $body:expr) => {{
        let $name = &mut $crate::handle::unique($name)?.0;
        $crate::edges::on_edge!($name => $body)
    }};
    ($name:ident => $body:expr) => {{
        let $name = &$crate::handle::shared($name)?.0;
        $crate::edges::on_edge!($name => $body)
    }};
}
pub(crate) use on_world;

static AIR: Air<Block> = Air::new();

/// Refuses what [`start`] would, before the memory is written to: it may still hold a world.
#[inline(never)]
fn check<const EDGE: usize>(window: &Region, buffer: &[u8]) -> Result<(), Refusal> {
    match WorldAt::<EDGE>::new(&AIR, &mut []).reset(*window) {
        Err(Error::Full { needed }) if needed <= buffer.len() => Ok(()),
        Err(Error::Full { needed }) => Err(memory::too_small(PV_HANDLE_BYTES + needed)),
        other => Ok(other?),
    }
}

#[inline(never)]
unsafe fn start(
    place: &mut MaybeUninit<Sealed<PvWorld>>,
    base: &Edged<Bases>,
    buffer: &'static mut [u8],
    window: &Region,
) -> Result<*mut PvWorld, Refusal> {
    let made = on_edge!(base => handle::seal(place, || PvWorld(edged(World::new(*base, buffer)))));
    let world = made;
    on_world!(mut world => world.reset(*window))?;
    Ok(made)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_create(
    memory: *mut c_void,
    memory_len: usize,
    edge: u32,
    window: PvBox,
    generator: Option<&PvGenerator>,
    world: Option<&mut *mut PvWorld>,
) -> PvStatus {
    status(|| {
        let (world, window) = (given(world)?, &window.into());
        let generator = generator.map(|generator| generator.base()).transpose()?;
        let site = Site::new::<PV_HANDLE_BYTES>(memory, memory_len, 0)?;
        let base = for_edge!(edge => {
            check::<EDGE>(window, site.rest)?;
            edged(match generator {
                Some(generator) => site.extra.write(generator) as BaseAt<EDGE>,
                None => &AIR,
            })
        });
        *world = start(site.handle, &base, site.rest, window)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_over_level(
    memory: *mut c_void,
    memory_len: usize,
    level: *const c_void,
    level_len: usize,
    world: Option<&mut *mut PvWorld>,
) -> PvStatus {
    status(|| {
        let (world, file) = (given(world)?, memory::bytes(level, level_len)?);
        let site = Site::new::<PV_HANDLE_BYTES>(memory, memory_len, 0)?;
        let opened = level::open(file)?;
        let level = &opened;
        let window = &on_edge!(level => {
            check::<EDGE>(&level.window(), site.rest)?;
            level.window()
        });
        let base = &level::cells_of(site.extra.write(opened))?;
        *world = start(site.handle, base, site.rest, window)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_over(
    memory: *mut c_void,
    memory_len: usize,
    base: *const PvBase,
    window: Option<&PvBox>,
    world: Option<&mut *mut PvWorld>,
) -> PvStatus {
    status(|| {
        handle::apart(memory, memory_len, base)?;
        let (world, base) = (given(world)?, &handle::shared(base)?.cells);
        let site = Site::<_, ()>::new::<PV_HANDLE_BYTES>(memory, memory_len, 0)?;
        let window = &on_edge!(base => {
            let whole = || grid::chunks_covering::<EDGE>(base.bounds());
            let window = window.map_or_else(whole, |&window| window.into());
            check::<EDGE>(&window, site.rest)?;
            window
        });
        *world = start(site.handle, base, site.rest, window)?;
        Ok(())
    })
}

#[repr(C)]
pub struct PvWorldInfo {
    pub edge: u32,
    pub window: PvBox,
    pub bounds: PvBox,
    pub used_bytes: usize,
    pub free_bytes: usize,
    pub chunks_to_remesh: usize,
    pub edits: u32,
    pub has_unsaved: bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_info(
    world: *const PvWorld,
    info: Option<&mut PvWorldInfo>,
) -> PvStatus {
    status(|| {
        *given(info)? = on_world!(world => PvWorldInfo {
            edge: EDGE as u32,
            window: world.window().into(),
            bounds: world.bounds().into(),
            used_bytes: world.used_bytes(),
            free_bytes: world.free_bytes(),
            chunks_to_remesh: world.remesh_len(),
            edits: world.edits(),
            has_unsaved: world.has_unsaved(),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_reset(world: *mut PvWorld, window: PvBox) -> PvStatus {
    status(|| Ok(on_world!(mut world => world.reset(window.into()))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_take_remesh(
    world: *mut PvWorld,
    chunk: Option<&mut PvPos>,
) -> PvStatus {
    status(|| {
        let chunk = given(chunk)?;
        *chunk = found(on_world!(mut world => world.take_remesh()))?.into();
        Ok(())
    })
}

pub type PvChunkFn =
    Option<extern "C" fn(context: *mut c_void, world: *const PvWorld, chunk: PvPos) -> bool>;

pub(crate) fn visitor(
    world: *const PvWorld,
    visit: PvChunkFn,
    context: *mut c_void,
) -> Result<impl Fn(Pos) -> bool, Refusal> {
    given(visit).map(|visit| move |chunk: Pos| visit(context, world, chunk.into()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_visit_unsaved(
    world: *const PvWorld,
    visit: PvChunkFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = visitor(world, visit, context)?;
        finished(on_world!(world => world.unsaved_chunks().all(visit)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_visit_changed(
    world: *const PvWorld,
    visit: PvChunkFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = visitor(world, visit, context)?;
        finished(on_world!(world => world.changed_chunks().all(visit)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_mark_saved(world: *mut PvWorld) -> PvStatus {
    status(|| {
        on_world!(mut world => world.mark_saved());
        Ok(())
    })
}
