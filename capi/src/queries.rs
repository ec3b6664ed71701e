//! Quads, rays and boxes.

use core::ffi::c_void;
use core::ops::ControlFlow;

use vox::mesh::{Class, Mesher};
use vox::query::{Aabb, Ray};
use vox::{Axis, Block, Error, Face};

use crate::memory;
use crate::status::{PV_INVALID, PV_NOT_FOUND, PV_STOPPED, PvStatus, Refusal, given, status};
use crate::types::{PvBlock, PvPos};
use crate::world::{PvWorld, WorldOf, on_world};

pub const PV_NOT_CUBE: u8 = 0;
pub const PV_SEE_THROUGH: u8 = 1;
pub const PV_OPAQUE: u8 = 2;

/// Faces are numbered -X, +X, -Y, +Y, -Z, +Z from 0. This is none of them.
pub const PV_NO_FACE: u8 = 255;

/// The length of one cell in rays and boxes.
pub const PV_ONE: i64 = 65536;
const _: () = assert!(PV_ONE == vox::query::ONE);

/// A rectangle of faces, in its chunk's own coordinates.
#[repr(C)]
pub struct PvQuad {
    /// Counter-clockwise as seen from outside.
    pub corners: [[u8; 3]; 4],
    pub key: u32,
    pub block: PvBlock,
    pub face: u8,
}

/// How to mesh. Every callback may be null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvMeshing {
    pub context: *mut c_void,
    /// `PV_NOT_CUBE`, `PV_SEE_THROUGH` or `PV_OPAQUE`. Without it, all but air is opaque.
    pub classify: Option<extern "C" fn(context: *mut c_void, block: PvBlock) -> u8>,
    /// Faces merge only if their keys, such as their light, are equal. `cell` is in the world.
    pub key: Option<extern "C" fn(context: *mut c_void, cell: PvPos, face: u8) -> u32>,
    /// Takes a quad, and returns whether to go on. Without it, quads are only counted.
    pub emit: Option<extern "C" fn(context: *mut c_void, quad: *const PvQuad) -> bool>,
    /// Whether to merge faces at all.
    pub greedy: bool,
}

/// Meshes a chunk with `pv_mesher_bytes` of scratch space. `count`, which may be null, gets the
/// number of quads that were taken. Gives `PV_STOPPED` if `emit` refused one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_mesh(
    world: Option<&PvWorld>,
    chunk: PvPos,
    meshing: Option<&PvMeshing>,
    scratch: *mut c_void,
    scratch_len: usize,
    count: Option<&mut usize>,
) -> PvStatus {
    status(
        || on_world!(world => mesh(world, chunk, *given(meshing)?, unsafe { memory::scratch(scratch, scratch_len) }?, count.unwrap_or(&mut 0))),
    )
}

fn mesh<const EDGE: usize>(
    world: &WorldOf<EDGE>,
    chunk: PvPos,
    how: PvMeshing,
    mesher: &mut Mesher<Block, EDGE>,
    count: &mut usize,
) -> Result<(), Refusal> {
    let cells = vox::grid::chunk_cells::<EDGE>(chunk.into())
        .filter(|_| world.window().contains(chunk.into()));
    let origin = cells.ok_or(Error::OutOfBounds)?.min;
    mesher.load_at(world, origin, |block| {
        match how.classify.map(|classify| classify(how.context, block.raw())) {
            None => Class::air_or_opaque(block),
            Some(PV_NOT_CUBE) => Class::NotCube,
            Some(PV_SEE_THROUGH) => Class::SeeThrough,
            Some(PV_OPAQUE..) => Class::Opaque,
        }
    })?;
    let key = |cell: [u8; 3], face: Face| {
        how.key.map_or(0, |key| {
            key(how.context, Axis::ALL.map(|a| origin[a] + i32::from(cell[a])).into(), face as u8)
        })
    };
    *count = 0;
    let mut emit = |quad: vox::mesh::Quad<Block>, key| {
        let quad =
            PvQuad { corners: quad.corners(), key, block: quad.value.raw(), face: quad.face as u8 };
        if how.emit.is_some_and(|emit| !emit(how.context, &quad)) {
            return ControlFlow::Break(Refusal(PV_STOPPED));
        }
        *count += 1;
        ControlFlow::Continue(())
    };
    let flow = if how.greedy {
        mesher.quads_by_key(key, emit)
    } else {
        mesher.faces(|quad| emit(quad, key(quad.cell, quad.face)))
    };
    flow.break_value().map_or(Ok(()), Err)
}

/// Says whether a block stops a ray or a box. If it is null, all but air does.
pub type PvBlocksFn = Option<extern "C" fn(context: *mut c_void, block: PvBlock) -> bool>;

fn predicate(blocks: PvBlocksFn, context: *mut c_void) -> impl Fn(Block) -> bool {
    move |block| blocks.map_or(!block.is_air(), |blocks| blocks(context, block.raw()))
}

/// Lengths are in units of `PV_ONE`. The direction has any length but 0, and the reach is at most
/// 32,768 cells.
#[repr(C)]
pub struct PvRay {
    pub origin: [i64; 3],
    pub reach: i64,
    pub direction: [i32; 3],
}

#[repr(C)]
pub struct PvHit {
    pub distance: i64,
    pub pos: PvPos,
    /// The cell that the ray came from, or `pos` if it started there.
    pub before: PvPos,
    pub block: PvBlock,
    /// The face that it entered by, or `PV_NO_FACE`.
    pub face: u8,
}

/// Finds the first cell that stops a ray, or gives `PV_NOT_FOUND`.
#[unsafe(no_mangle)]
pub extern "C" fn pv_cast_ray(
    world: Option<&PvWorld>,
    ray: Option<&PvRay>,
    blocks: PvBlocksFn,
    context: *mut c_void,
    hit: Option<&mut PvHit>,
) -> PvStatus {
    status(|| {
        let (ray, out) = (given(ray)?, given(hit)?);
        let ray = Ray::new(ray.origin, ray.direction, ray.reach)?;
        let hit = on_world!(world => ray.cast(world, predicate(blocks, context)))
            .ok_or(Refusal(PV_NOT_FOUND))?;
        let (before, face) =
            (hit.before.unwrap_or(hit.pos).into(), hit.face.map_or(PV_NO_FACE, |face| face as u8));
        *out = PvHit {
            distance: hit.distance,
            pos: hit.pos.into(),
            before,
            block: hit.value.raw(),
            face,
        };
        Ok(())
    })
}

/// A box in units of `PV_ONE` that includes `min` and excludes `max`.
#[repr(C)]
pub struct PvBody {
    pub min: [i64; 3],
    pub max: [i64; 3],
}

/// Tells whether a body reaches into a cell that blocks.
#[unsafe(no_mangle)]
pub extern "C" fn pv_body_touches(
    world: Option<&PvWorld>,
    body: Option<&PvBody>,
    blocks: PvBlocksFn,
    context: *mut c_void,
    touches: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let (body, touches) = (given(body)?, given(touches)?);
        *touches = on_world!(world => Aabb::new(body.min, body.max)?.touches(world, predicate(blocks, context)));
        Ok(())
    })
}

/// Shortens `distance` to what a body can move along axis 0, 1 or 2.
#[unsafe(no_mangle)]
pub extern "C" fn pv_body_sweep(
    world: Option<&PvWorld>,
    body: Option<&PvBody>,
    axis: u32,
    blocks: PvBlocksFn,
    context: *mut c_void,
    distance: Option<&mut i64>,
) -> PvStatus {
    status(|| {
        let (body, distance, axis) = (
            given(body)?,
            given(distance)?,
            *Axis::ALL.get(axis as usize).ok_or(Refusal(PV_INVALID))?,
        );
        *distance = on_world!(world => Aabb::new(body.min, body.max)?.sweep(world, axis, *distance, predicate(blocks, context)))?;
        Ok(())
    })
}
