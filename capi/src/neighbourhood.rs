//! The cells around the player, kept unpacked and lit.
//!
//! ```text
//! | handle | the table of kinds, copied | up to 3 bytes | the columns |
//! ```

use core::ffi::c_void;
use core::mem::MaybeUninit;

use vox::light::Occlusion;
use vox::neighbourhood::{Kind, Layout, Neighbourhood};
use vox::{Argument, Block, Error, budget};

use crate::bodies::{PvBody, PvMove, PvSlide, slide_by};
use crate::handle::{self, Handle, Site};
use crate::light::{optics_of, shade_of};
use crate::memory::{self, ALIGNMENT_BYTES};
use crate::mesh::{Joins, PvJoinsFn, class_of};
use crate::rays::{PvHit, PvRay, cast_by};
use crate::shapes::PvShapeFn;
use crate::status::{PvStatus, finished, given, status, tell};
use crate::types::{PvBlock, PvBox, PvPos, face_of, going_on};
use crate::view::{PvEye, PvSeen};
use crate::world::{PvWorld, on_world};

pub const PV_NEIGHBOURHOOD_HEIGHT: u32 = 32;
pub const PV_NEIGHBOURHOOD_HANDLE_BYTES: usize = 384;

const _: () = assert!(PV_NEIGHBOURHOOD_HEIGHT == vox::neighbourhood::HEIGHT);

/// The room for each kind, as the header's macro counts it.
const KIND_BYTES: usize = 8;
const _: () = assert!(size_of::<Kind<Block>>() + align_of::<Kind<Block>>() <= KIND_BYTES);

pub struct PvNeighbourhood {
    near: Neighbourhood<'static, Block>,
    world: *const PvWorld,
}

impl Handle for PvNeighbourhood {
    const KIND: handle::Kind = handle::Kind::Neighbourhood;
}

#[repr(C)]
pub struct PvKind {
    pub block: PvBlock,
    pub look: u8,
    pub optics: u8,
}

#[repr(C)]
pub struct PvNeighbourhoodPlan {
    pub radius: u32,
    pub floor: i32,
    pub kinds: *const PvKind,
    pub kind_count: usize,
    pub has_separate_light: bool,
}

const fn layout_of(radius: u32, kinds: usize, has_separate_light: bool) -> Layout {
    let layout = Layout::new(radius, kinds);
    if has_separate_light { layout.with_separate_light() } else { layout }
}

#[unsafe(no_mangle)]
pub extern "C" fn pv_neighbourhood_bytes(
    radius: u32,
    kinds: usize,
    has_separate_light: bool,
) -> usize {
    budget::neighbourhood(layout_of(radius, kinds, has_separate_light))
        .saturating_add(kinds.saturating_mul(KIND_BYTES))
        .saturating_add(PV_NEIGHBOURHOOD_HANDLE_BYTES + ALIGNMENT_BYTES)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_create(
    memory: *mut c_void,
    memory_len: usize,
    world: *const PvWorld,
    plan: Option<&PvNeighbourhoodPlan>,
    neighbourhood: Option<&mut *mut PvNeighbourhood>,
) -> PvStatus {
    status(|| {
        let out = given(neighbourhood)?;
        let &PvNeighbourhoodPlan { radius, floor, kinds, kind_count, has_separate_light } =
            given(plan)?;
        handle::shared(world)?;
        handle::apart(memory, memory_len, world)?;
        let needed = pv_neighbourhood_bytes(radius, kind_count, has_separate_light);
        if needed == usize::MAX {
            let is_too_wide = radius > vox::neighbourhood::MAX_RADIUS;
            return Err(Error::Invalid(if is_too_wide {
                Argument::Radius
            } else {
                Argument::Kinds
            })
            .into());
        }
        let listed = memory::list(kinds, kind_count)?;
        let behind_handle = needed - PV_NEIGHBOURHOOD_HANDLE_BYTES;
        let mut site =
            Site::<_, ()>::new::<PV_NEIGHBOURHOOD_HANDLE_BYTES>(memory, memory_len, behind_handle)?;
        site.unseal();

        let table_bytes = kind_count * KIND_BYTES;
        let start = site.rest.as_mut_ptr().cast::<c_void>();
        let table = memory::aligned::<MaybeUninit<Kind<Block>>>(start, table_bytes, 0)?;
        for (number, &PvKind { block, look, optics }) in listed.iter().enumerate() {
            (*table.add(number)).write(Kind::new(
                Block::from_raw(block),
                class_of(look),
                optics_of(optics),
            ));
        }
        let layout = layout_of(radius, kind_count, has_separate_light);
        let columns = memory::scratch_of(
            start.byte_add(table_bytes),
            behind_handle - table_bytes,
            layout.words(),
        )?;
        let near =
            Neighbourhood::new(layout, memory::list(table.cast(), kind_count)?, floor, columns)?;
        *out = handle::seal(site.handle, || PvNeighbourhood { near, world });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_restart(
    neighbourhood: *mut PvNeighbourhood,
    floor: i32,
) -> PvStatus {
    status(|| Ok(handle::unique(neighbourhood)?.near.restart(floor)?))
}

#[repr(C)]
pub struct PvProgress {
    pub bounds: PvBox,
    pub read: u32,
    pub is_settled: bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_step(
    neighbourhood: *mut PvNeighbourhood,
    player: PvPos,
    budget: u32,
    progress: Option<&mut PvProgress>,
) -> PvStatus {
    status(|| {
        let &mut PvNeighbourhood { ref mut near, world } = handle::unique(neighbourhood)?;
        let made = on_world!(world => near.step(world, player.into(), budget));
        tell(
            progress,
            PvProgress {
                bounds: near.bounds().into(),
                read: made.read,
                is_settled: made.is_settled,
            },
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_view(
    neighbourhood: *const PvNeighbourhood,
    eye: Option<&PvEye>,
    joins: PvJoinsFn,
    emit: Option<extern "C" fn(context: *mut c_void, seen: *const PvSeen, shade: u32) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let (near, emit) = (&handle::shared(neighbourhood)?.near, given(emit)?);
        let view = given(eye)?.view(Joins(joins, context))?;
        let ended = near.faces(&view, |seen, light| {
            going_on(emit(context, &seen.into(), shade_of(light, Occlusion::default())))
        });
        finished(ended.is_continue())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_light(
    neighbourhood: *const PvNeighbourhood,
    cell: PvPos,
    shade: Option<&mut u32>,
) -> PvStatus {
    status(|| {
        let (near, out) = (&handle::shared(neighbourhood)?.near, given(shade)?);
        *out = shade_of(near.light(cell.into()).ok_or(Error::OutOfBounds)?, Occlusion::default());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_occlusion(
    neighbourhood: *const PvNeighbourhood,
    cell: PvPos,
    face: u8,
    shade: Option<&mut u32>,
) -> PvStatus {
    status(|| {
        let (near, out) = (&handle::shared(neighbourhood)?.near, given(shade)?);
        *out = shade_of(Default::default(), near.occlusion(cell.into(), face_of(face)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_cast_ray(
    neighbourhood: *const PvNeighbourhood,
    ray: Option<&PvRay>,
    shape: PvShapeFn,
    context: *mut c_void,
    hit: Option<&mut PvHit>,
) -> PvStatus {
    status(|| {
        let &PvNeighbourhood { ref near, world } = handle::shared(neighbourhood)?;
        on_world!(world => cast_by(&near.over(world), ray, shape, context, hit))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_neighbourhood_slide(
    neighbourhood: *const PvNeighbourhood,
    body: Option<&mut PvBody>,
    wish: Option<&PvMove>,
    shape: PvShapeFn,
    context: *mut c_void,
    slide: Option<&mut PvSlide>,
) -> PvStatus {
    status(|| {
        let &PvNeighbourhood { ref near, world } = handle::shared(neighbourhood)?;
        on_world!(world => slide_by(&near.over(world), body, wish, shape, context, slide))
    })
}
