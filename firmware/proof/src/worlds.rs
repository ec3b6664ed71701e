//! Worlds, and all that stands on them.

use core::ops::ControlFlow;

use pocketvox::embedded_io::Read;
use pocketvox::level::Level;
use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::query::{Aabb, Ray};
use pocketvox::save::{self, BankReader, Banks};
use pocketvox::world::{Base, BoxGenerator, Canvas, Layered, Scratch, Stamp};
use pocketvox::{
    Axis, Block, Buffer, Cells, Face, Fixed, Flat, Pos, Records, Region, Transform, Voxel, World,
};

use crate::opaque::{self, Opaque};

pub fn world<A: Base<EDGE>, B: Buffer, const EDGE: usize>() {
    methods!(World<A, B, EDGE>: new, with_window, over, reset, reset_over, base, window, bounds, get, set, read_box, air_around, extent, read_into, piece, changes_since);
    methods!(World<A, B, EDGE>: fill_box, copy_within, record, set_record, record_mut, remove_record, remove_records);
    methods!(World<A, B, EDGE>: take_remesh, remesh_len, has_unsaved, mark_saved, is_changed, edits);
    methods!(World<A, B, EDGE>: used_bytes, free_bytes, reserved_bytes, chunk_bytes, worst_set_bytes, compact, reserve_bytes, revert_chunk);
    functions!(
        World::<A, B, EDGE>::copy_from::<A, B, EDGE>,
        World::<A, B, EDGE>::read_chunk::<Fixed<536>, Fixed<64>>
    );
    call!(World::paste: world: &mut World<A, B, EDGE>, source: &Flat<A::Voxel>, from: Region, to: Pos);
    call!(World::put_chunk: world: &mut World<A, B, EDGE>, chunk: Pos, cells: &Flat<A::Voxel>, records: Records);
    methods!(World<A, B, EDGE>: try_set, maintain, travel, follow, clear_records);
    call!(World::stamp: world: &mut World<A, B, EDGE>, piece: &Flat<A::Voxel>, records: Records, stamp: Stamp);
    call!(World::find: world: &World<A, B, EDGE>, region: Region, test: fn(A::Voxel) -> bool; for_each);
    call!(World::stamp_with: world: &mut World<A, B, EDGE>, piece: &Flat<A::Voxel>, records: Records, stamp: Stamp, turn: fn(A::Voxel, Transform) -> A::Voxel);
    call!(World::set_with_records: world: &mut World<A, B, EDGE>, pos: Pos, value: A::Voxel, records: [(u16, &[u8]); 2]);
    call!(World::changed_cells: world: &World<A, B, EDGE>, chunk: Pos; for_each);
    call!(World::changed_chunks: world: &World<A, B, EDGE>; for_each);
    call!(World::kept_chunks: world: &World<A, B, EDGE>; for_each);
    call!(World::solids: world: &World<A, B, EDGE>; for_each);
    call!(World::solids_in: world: &World<A, B, EDGE>, region: Region; for_each);
    call!(World::records: world: &World<A, B, EDGE>; for_each);
    call!(World::records_in: world: &World<A, B, EDGE>, region: Region; for_each);
    call!(World::unsaved_chunks: world: &World<A, B, EDGE>; for_each);
}

pub fn streams<A: Base<10, Voxel = Block>, B: Buffer>() {
    methods!(World<A, B, 10>: vwr_header);
    functions!(
        World::<A, B, 10>::write_vch1::<Opaque>,
        World::<A, B, 10>::load_vwr::<Opaque>,
        World::<A, B, 10>::write_vwr::<Opaque>
    );
}

pub fn level<V: Voxel, const EDGE: usize>() {
    methods!(Level<V, EDGE>: open, window, bounds, get, colours, vwr_header, identity, read_box, air_around, next_record);
    call!(Level::unknown_sections: level: &Level<V, EDGE>; for_each);
    call!(Level::records: level: &Level<V, EDGE>; for_each);
}

pub fn save<A: Base<EDGE>, B: Buffer, const EDGE: usize>() {
    functions!(
        save::len::<A, B, EDGE>,
        save::write::<A, B, EDGE, Opaque>,
        save::load::<A, B, EDGE, Opaque>
    );
    functions!(save::inspect::<Opaque>, save::read_state::<Opaque>);
    functions!(
        save::changes_len::<A, B, EDGE>,
        save::write_changes::<A, B, EDGE, Opaque>,
        save::apply_changes::<A, B, EDGE>
    );
    methods!(Banks<Opaque>: new, with_page, storage, storage_mut, into_storage, scan, reader);
    methods!(BankReader<Opaque>: remaining, read);
    methods!(Scratch<A::Voxel, EDGE>: new);
}

pub fn mesh<C: Cells<Voxel = Block>, const EDGE: usize>() {
    type Emit = fn(Quad<Block>) -> ControlFlow<()>;
    methods!(Mesher<Block, EDGE>: new, face_count, quad_count);
    methods!(Quad<Block>: corners);
    call!(Mesher::load_chunk: mesher: &mut Mesher<Block, EDGE>, source: &C, chunk: Pos, classify: fn(Block) -> Class);
    call!(Mesher::load_at: mesher: &mut Mesher<Block, EDGE>, source: &C, origin: Pos, classify: fn(Block) -> Class);
    call!(Mesher::faces: mesher: &mut Mesher<Block, EDGE>, emit: Emit);
    call!(Mesher::quads: mesher: &mut Mesher<Block, EDGE>, emit: Emit);
    call!(Mesher::quads_by_key: mesher: &mut Mesher<Block, EDGE>, key: fn([u8; 3], Face) -> u8, emit: fn(Quad<Block>, u8) -> ControlFlow<()>);
}

pub fn query<C: Cells<Voxel = Block>>() {
    methods!(Ray: new);
    methods!(Aabb: new, min, max, cells, moved);
    call!(Ray::cast: ray: &Ray, cells: &C, accepts: fn(Block) -> bool);
    call!(Aabb::touches: body: &Aabb, cells: &C, blocks: fn(Block) -> bool);
    call!(Aabb::sweep: body: &Aabb, cells: &C, axis: Axis, distance: i64, blocks: fn(Block) -> bool);
}

pub fn pieces() {
    type Painted = BoxGenerator<Block>;
    type Castle = Layered<Level<'static, Block, 10>, Painted>;
    methods!(BoxGenerator<Block>: new);
    methods!(Canvas<Block>: region, set, fill);
    call!(Canvas::columns: canvas: &Canvas<Block>; for_each);
    methods!(Layered<Level<'static, Block, 10>, Painted>: new, carving, top, marker);
    methods!(World<Castle, Fixed<64>, 10>: get, set, read_box, air_around);
    call!(World::solids: world: &World<Castle, Fixed<64>, 10>; for_each);
    methods!(Stamp: at, part, transformed, skipping_air);
    methods!(Transform: turned, mirrored, then);
    functions!(pocketvox::budget::changed_cells::<Block>, pocketvox::budget::far_chunks);
}
