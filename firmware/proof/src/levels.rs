//! Levels and meshes.

use core::ops::ControlFlow;

use pocketvox::level::{self, Level};
use pocketvox::mesh::{Class, Mesher, Plane, Quad};
use pocketvox::{Block, Cells, Face, Region, World};

use crate::opaque::Opaque;
use crate::{Bytes, Rom};

type Joins = fn(Block, Block) -> bool;

pub fn all() {
    functions!(level::inspect);
    methods!(Level<Block, 10>: open_trusted, piece);
    methods!(Mesher<Block, 10, Joins>: with_materials, materials_mut, face_count);
    planes::<Opaque, 2>();
    planes::<World<Rom, Bytes, 10>, 10>();
}

fn planes<C: Cells<Voxel = Block>, const EDGE: usize>() {
    type Emit = fn(Quad<Block>) -> ControlFlow<()>;
    call!(Mesher::remesh_planes: mesher: &mut Mesher<Block, EDGE, Joins>, source: &C, edited: Region, classify: fn(Block) -> Class, visit: fn(Plane<Block, EDGE>) -> ControlFlow<()>);
    methods!(Plane<Block, EDGE>: chunk, face, layer, holds);
    call!(Plane::faces: plane: Plane<Block, EDGE>, emit: Emit);
    call!(Plane::quads: plane: Plane<Block, EDGE>, emit: Emit);
    call!(Plane::quads_by_key: plane: Plane<Block, EDGE>, key: fn([u8; 3], Face) -> u8, emit: fn(Quad<Block>, u8) -> ControlFlow<()>);
}
