//! Small values, sizes, floats, storage adapters and messages.

use core::fmt::Display;

use pocketvox::grid::Positions;
use pocketvox::mesh::Class;
use pocketvox::query::{self, Aabb, Ray};
use pocketvox::save::{Geometry, Nor, Sram, Storage};
use pocketvox::world::{Air, Generator};
use pocketvox::{
    Axis, Block, Error, Face, Fixed, PackedVoxel, Pos, Region, StreamError, Transform, VoxelEntry,
    World, budget, grid,
};

use crate::opaque::{self, Opaque};
use crate::{Bytes, Packed};

pub fn all() {
    methods!(Block: new, from_raw, raw, kind, variant, is_air);
    methods!(PackedVoxel: new, block_id, transform, unpack, to_raw, from_raw);
    methods!(Transform: from_bits, bits, quarter_turns, flips_x, flips_y, flips_z);
    functions!(
        Block::of::<1>,
        <Block as TryFrom<Packed>>::try_from,
        <Packed as TryFrom<Block>>::try_from
    );
    functions!(<PackedVoxel as TryFrom<VoxelEntry>>::try_from, Class::air_or_opaque::<Block>);
    methods!(Region: new, at, sized, is_empty, size, volume, contains, encloses, intersection, union, with_border, positions);
    methods!(Positions: next);
    methods!(Axis: others);
    methods!(Face: new, axis, is_positive, normal, opposite);
    functions!(
        grid::split::<10>,
        grid::chunk_cells::<10>,
        grid::chunks_covering::<10>,
        grid::index::<10>,
        grid::position::<10>
    );

    functions!(
        budget::bits_per_cell,
        budget::palette_chunk::<Block>,
        budget::records,
        budget::fixed_chunk::<Block>
    );
    functions!(
        budget::store_slots,
        budget::store::<Block, u16>,
        budget::sparse_chunk::<Block, u16>
    );
    functions!(
        budget::world_reserve::<Block>,
        budget::world_chunk::<Block>,
        budget::scratch::<Block>,
        budget::mesher::<Block>
    );
    functions!(budget::empty_save, budget::entropy::<Opaque>);

    functions!(query::centre, query::from_f32, query::to_f32);
    methods!(Ray: from_f32);
    methods!(Aabb: from_f32);

    methods!(Fixed<8>: new);
    methods!(Air<Block>: new);
    methods!(World<Air<Block>, Bytes, 8>: over_air);
    call!(Generator::new: identity: u32, cell: fn(Pos) -> Block);
    call!(Region::positions: region: &Region; for_each);

    methods!(Geometry: bytewise);
    methods!(Sram<Opaque>: geometry, read, write, erase, sync);
    methods!(Sram<Bytes>: geometry, read, write);
    methods!(Sram<&mut [u8; 64]>: geometry, read, write);
    methods!(Nor<Opaque>: geometry, read, write, erase, sync);
    methods!(StreamError<StreamError<u8>>: flatten);
    functions!(<Error as Display>::fmt);
}
