//! Making a world, moving its window, and asking what has changed.

use core::ffi::c_void;

use vox::level::Level;
use vox::{Cells, Error, Region, World};

use crate::base::{AnyBase, PvGenerator};
use crate::memory;
use crate::status::{
    PV_BAD_EDGE, PV_NOT_FOUND, PV_NULL, PV_STOPPED, PV_TOO_SMALL, PvStatus, Refusal, given, status,
};
use crate::types::{PvBox, PvPos};

pub(crate) type WorldOf<const EDGE: usize> = World<AnyBase<EDGE>, &'static mut [u8], EDGE>;

/// A world. It lives in the memory that it was made in.
#[allow(private_interfaces, reason = "C sees only a pointer")]
pub enum PvWorld {
    Ten(WorldOf<10>),
    Sixteen(WorldOf<16>),
}

/// Evaluates an expression on the world behind a pointer, whichever its edge.
macro_rules! on_world {
    ($name:ident => $body:expr) => {
        match $crate::status::given($name)? {
            $crate::world::PvWorld::Ten($name) => $body,
            $crate::world::PvWorld::Sixteen($name) => $body,
        }
    };
}
pub(crate) use on_world;

fn opened<const EDGE: usize>(
    base: AnyBase<EDGE>,
    buffer: &'static mut [u8],
    window: Option<PvBox>,
) -> Result<WorldOf<EDGE>, Refusal> {
    let window =
        window.map_or_else(|| vox::grid::chunks_covering::<EDGE>(base.bounds()), Region::from);
    World::with_window(base, buffer, window).map_err(|error| match error {
        Error::Full { .. } => Refusal(PV_TOO_SMALL),
        other => other.into(),
    })
}

/// Makes a world over the chunks of `window`, in `memory`: `pv_world_bytes` and then the room for
/// changes. With a null `generator` it lies over air.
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
        let (world, (place, buffer)) =
            (given(world)?, unsafe { memory::handle(memory, memory_len) }?);
        *world = place.write(match (edge, generator.copied()) {
            (_, Some(PvGenerator { cell: None, .. })) => return Err(Refusal(PV_NULL)),
            (10, base) => PvWorld::Ten(opened(
                base.map_or(AnyBase::Air, AnyBase::Generator),
                buffer,
                Some(window),
            )?),
            (16, base) => PvWorld::Sixteen(opened(
                base.map_or(AnyBase::Air, AnyBase::Generator),
                buffer,
                Some(window),
            )?),
            _ => return Err(Refusal(PV_BAD_EDGE)),
        });
        Ok(())
    })
}

/// Checks a .pvx level of blocks and makes a world over all of it, at the level's edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_world_over_level(
    memory: *mut c_void,
    memory_len: usize,
    level: *const c_void,
    level_len: usize,
    world: Option<&mut *mut PvWorld>,
) -> PvStatus {
    status(|| {
        let (world, level) = (given(world)?, unsafe { memory::bytes(level, level_len) }?);
        let (place, buffer) = unsafe { memory::handle(memory, memory_len) }?;
        *world = place.write(match level.get(6) {
            Some(16) => {
                PvWorld::Sixteen(opened(AnyBase::Level(Level::open(level)?), buffer, None)?)
            }
            _ => PvWorld::Ten(opened(AnyBase::Level(Level::open(level)?), buffer, None)?),
        });
        Ok(())
    })
}

/// What a world covers and uses.
#[repr(C)]
pub struct PvWorldInfo {
    pub edge: u32,
    /// In chunks.
    pub window: PvBox,
    /// In cells.
    pub bounds: PvBox,
    pub used_bytes: usize,
    pub free_bytes: usize,
    /// How many chunks `pv_take_remesh` has to give.
    pub chunks_to_remesh: usize,
    /// It moves with every edit.
    pub edits: u32,
    pub has_unsaved: bool,
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_world_info(
    world: Option<&PvWorld>,
    info: Option<&mut PvWorldInfo>,
) -> PvStatus {
    status(|| {
        let edge = if matches!(world, Some(PvWorld::Ten(_))) { 10 } else { 16 };
        *given(info)? = on_world!(world => PvWorldInfo {
            edge,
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

/// Drops every change and takes a new window, in chunks.
#[unsafe(no_mangle)]
pub extern "C" fn pv_world_reset(world: Option<&mut PvWorld>, window: PvBox) -> PvStatus {
    status(|| Ok(on_world!(world => world.reset(window.into()))?))
}

/// Gives every chunk its smallest form. Edits do so by themselves before they report `PV_FULL`.
#[unsafe(no_mangle)]
pub extern "C" fn pv_world_compact(world: Option<&mut PvWorld>) -> PvStatus {
    status(|| {
        on_world!(world => world.compact());
        Ok(())
    })
}

/// Is handed a chunk, and returns whether to go on.
pub type PvChunkFn =
    Option<extern "C" fn(context: *mut c_void, world: *const PvWorld, chunk: PvPos) -> bool>;

/// Moves the window so that its lowest chunk is `min`. First `store` gets each changed or unsaved
/// chunk that would leave, to keep with `pv_changes_write`. If it returns false, nothing moves.
#[unsafe(no_mangle)]
pub extern "C" fn pv_world_move_window(
    world: Option<&mut PvWorld>,
    min: PvPos,
    store: PvChunkFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        // The callback needs the whole handle, so it is called before the world is borrowed to move.
        let (store, shared) = (given(store)?, world.as_deref());
        let handle = given(shared)?;
        on_world!(shared => {
            let next = Region::sized(min.into(), shared.window().size());
            let mut unsaved = shared.unsaved_chunks().peekable();
            for chunk in shared.window().positions() {
                let is_unsaved = unsaved.next_if_eq(&chunk).is_some();
                if !next.contains(chunk) && (is_unsaved || shared.is_changed(chunk) == Some(true)) && !store(context, handle, chunk.into()) {
                    return Err(Refusal(PV_STOPPED));
                }
            }
        });
        on_world!(world => world.move_window(min.into(), |_, _| Ok(())))
    })
}

/// Takes one chunk off the set of those to remesh, or gives `PV_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn pv_take_remesh(
    world: Option<&mut PvWorld>,
    chunk: Option<&mut PvPos>,
) -> PvStatus {
    status(|| {
        let chunk = given(chunk)?;
        *chunk = on_world!(world => world.take_remesh()).ok_or(Refusal(PV_NOT_FOUND))?.into();
        Ok(())
    })
}

/// Hands `visit` each chunk that was edited since the last save or load.
#[unsafe(no_mangle)]
pub extern "C" fn pv_visit_unsaved(
    world: Option<&PvWorld>,
    visit: PvChunkFn,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let (visit, handle) = (given(visit)?, given(world)?);
        let finished = on_world!(world => world.unsaved_chunks().all(|chunk| visit(context, handle, chunk.into())));
        finished.then_some(()).ok_or(Refusal(PV_STOPPED))
    })
}

/// Clears the unsaved marks, once a save from `pv_save_write` is safely stored.
#[unsafe(no_mangle)]
pub extern "C" fn pv_mark_saved(world: Option<&mut PvWorld>) -> PvStatus {
    status(|| {
        on_world!(world => world.mark_saved());
        Ok(())
    })
}
