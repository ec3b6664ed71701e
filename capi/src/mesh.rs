//! Quads: of a whole chunk, or of the planes that an edit can alter.

use core::cell::Cell;
use core::ffi::c_void;
use core::ops::ControlFlow;

use vox::mesh::{Class, Materials, Mesher, Quad};
use vox::{Axis, Block, Error, Face, Pos, grid};

use crate::budget::joining_mesher_bytes;
use crate::memory;
use crate::status::{PvStatus, Refusal, finished, given, status, tell};
use crate::types::{PvBlock, PvBox, PvPos};
use crate::world::{PvWorld, WorldAt, on_world};

pub const PV_NOT_CUBE: u8 = 0;
pub const PV_SEE_THROUGH: u8 = 1;
#[allow(dead_code, reason = "any number that is none of the others counts as it")]
pub const PV_OPAQUE: u8 = 2;
pub const PV_MODEL: u8 = 3;

pub type PvClassifyFn = Option<extern "C" fn(context: *mut c_void, block: PvBlock) -> u8>;

pub(crate) const fn class_of(number: u8) -> Class {
    match number {
        PV_NOT_CUBE => Class::NotCube,
        PV_SEE_THROUGH => Class::SeeThrough,
        PV_MODEL => Class::Model,
        _ => Class::Opaque,
    }
}

pub(crate) fn classifier(classify: PvClassifyFn, context: *mut c_void) -> impl Fn(Block) -> Class {
    move |block| match classify {
        Some(classify) => class_of(classify(context, block.raw())),
        None => Class::air_or_opaque(block),
    }
}

pub type PvJoinsFn = Option<extern "C" fn(context: *mut c_void, a: PvBlock, b: PvBlock) -> bool>;

pub(crate) struct Joins(pub(crate) PvJoinsFn, pub(crate) *mut c_void);

impl Materials<Block> for Joins {
    fn are_one(&self, a: Block, b: Block) -> bool {
        self.0.is_some_and(|joins| joins(self.1, a.raw(), b.raw()))
    }
}

#[repr(C)]
pub struct PvQuad {
    pub corners: [[u8; 3]; 4],
    pub key: u32,
    pub block: PvBlock,
    pub face: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PvMeshing {
    pub context: *mut c_void,
    pub classify: PvClassifyFn,
    pub key: Option<extern "C" fn(context: *mut c_void, cell: PvPos, face: u8) -> u32>,
    pub emit: Option<extern "C" fn(context: *mut c_void, quad: *const PvQuad) -> bool>,
    pub greedy: bool,
}

/// Takes one chunk's quads to the caller's callbacks.
struct Outlet {
    how: PvMeshing,
    origin: Pos,
    taken: Cell<usize>,
}

impl Outlet {
    fn new<const EDGE: usize>(how: PvMeshing, chunk: Pos) -> Self {
        Self { how, origin: chunk.map(|at| at.wrapping_mul(EDGE as i32)), taken: Cell::new(0) }
    }

    #[inline(never)]
    fn key(&self, cell: [u8; 3], face: Face) -> u32 {
        let cell = || Axis::ALL.map(|a| self.origin[a].wrapping_add(cell[a].into())).into();
        self.how.key.map_or(0, |key| key(self.how.context, cell(), face as u8))
    }

    #[inline(never)]
    fn emit(&self, quad: Quad<Block>, key: u32) -> ControlFlow<()> {
        let (block, face) = (quad.value.raw(), quad.face as u8);
        let quad = PvQuad { corners: quad.corners(), key, block, face };
        if self.how.emit.is_some_and(|emit| !emit(self.how.context, &quad)) {
            return ControlFlow::Break(());
        }
        self.taken.set(self.taken.get() + 1);
        ControlFlow::Continue(())
    }

    fn emit_face(&self, quad: Quad<Block>) -> ControlFlow<()> {
        self.emit(quad, self.key(quad.cell, quad.face))
    }
}

fn mesh<const EDGE: usize, M: Materials<Block>>(
    world: &WorldAt<EDGE>,
    chunk: Pos,
    how: PvMeshing,
    mesher: &mut Mesher<Block, EDGE, M>,
    count: Option<&mut usize>,
) -> Result<(), Refusal> {
    let cells = grid::chunk_cells::<EDGE>(chunk).filter(|_| world.window().contains(chunk));
    let origin = cells.ok_or(Error::OutOfBounds)?.min;
    mesher.load_at(world, origin, classifier(how.classify, how.context))?;
    let outlet = &Outlet::new::<EDGE>(how, chunk);
    let flow = if how.greedy {
        mesher.quads_by_key(|cell, face| outlet.key(cell, face), |quad, key| outlet.emit(quad, key))
    } else {
        mesher.faces(|quad| outlet.emit_face(quad))
    };
    tell(count, outlet.taken.get());
    finished(flow.is_continue())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_mesh(
    world: *const PvWorld,
    chunk: PvPos,
    meshing: Option<&PvMeshing>,
    scratch: *mut c_void,
    scratch_len: usize,
    count: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let how = *given(meshing)?;
        on_world!(world => {
            let mesher: &mut Mesher<Block, EDGE> = memory::scratch(scratch, scratch_len)?;
            mesh(world, chunk.into(), how, mesher, count)
        })
    })
}

/// A mesher with a callback inside it, which is why it is larger than that of [`pv_mesh`].
#[inline(never)]
unsafe fn joining<'a, const EDGE: usize>(
    joins: Joins,
    scratch: *mut c_void,
    len: usize,
) -> Result<&'a mut Mesher<Block, EDGE, Joins>, Refusal> {
    type Joining<const EDGE: usize> = Mesher<Block, EDGE, Joins>;
    let needed = const {
        assert!(size_of::<Joining<EDGE>>() + align_of::<Joins>() <= joining_mesher_bytes(EDGE));
        joining_mesher_bytes(EDGE)
    };
    // Any bytes will do for the rest, and a new mesher would pass through the stack.
    let mesher = &mut *memory::aligned::<Joining<EDGE>>(scratch, len, needed)?;
    *mesher.materials_mut() = joins;
    Ok(mesher)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_mesh_joining(
    world: *const PvWorld,
    chunk: PvPos,
    meshing: Option<&PvMeshing>,
    joins: PvJoinsFn,
    scratch: *mut c_void,
    scratch_len: usize,
    count: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let how = *given(meshing)?;
        let joins = Joins(joins, how.context);
        on_world!(world => {
            mesh(world, chunk.into(), how, joining(joins, scratch, scratch_len)?, count)
        })
    })
}

pub type PvPlaneFn =
    Option<extern "C" fn(context: *mut c_void, chunk: PvPos, face: u8, layer: u8) -> bool>;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_remesh_planes(
    world: *const PvWorld,
    edited: PvBox,
    meshing: Option<&PvMeshing>,
    joins: PvJoinsFn,
    begin: PvPlaneFn,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let (how, begin) = (*given(meshing)?, given(begin)?);
        let (joins, classify) = (Joins(joins, how.context), classifier(how.classify, how.context));
        let flow = on_world!(world => {
            let mesher = joining::<EDGE>(joins, scratch, scratch_len)?;
            mesher.remesh_planes(world, edited.into(), classify, |plane| {
                let outlet = &Outlet::new::<EDGE>(how, plane.chunk());
                let key = |cell, face| outlet.key(cell, face);
                if !begin(how.context, plane.chunk().into(), plane.face() as u8, plane.layer()) {
                    ControlFlow::Break(())
                } else if how.greedy {
                    plane.quads_by_key(key, |quad, key| outlet.emit(quad, key))
                } else {
                    plane.faces(|quad| outlet.emit_face(quad))
                }
            })
        })?;
        finished(flow.is_continue())
    })
}
