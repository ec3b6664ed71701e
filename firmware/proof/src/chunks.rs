//! Both chunk types and their codecs.

use pocketvox::codec::{
    ChunkView, Cursor, RecordReader, RecordWriter, VwrHeader, VwrReader, VwrRow, VwrWriter,
};
use pocketvox::embedded_io::{Read, Seek};
use pocketvox::sparse::{Borrowed, Inline, Slots, SparseChunk, VoxelStore};
use pocketvox::{Block, Buffer, Cells, Fixed, Flat, PaletteChunk, Pos, Records, Voxel};

use crate::Packed;
use crate::opaque::{self, Opaque};

/// What a chunk needs to be of use.
pub fn palette<V: Voxel, const EDGE: usize, B: Buffer, R: Buffer>() {
    methods!(PaletteChunk<V, EDGE, B, R>: get, set, fill, fill_box, unpack, is_uniform, is_empty, is_blank, is_dirty, clear_dirty);
    methods!(PaletteChunk<V, EDGE, B, R>: compact, palette_len, bits_per_cell, used_bytes, reserved_bytes);
    methods!(PaletteChunk<V, EDGE, B, R>: records, record, set_record, remove_record, remove_records, clear_records);
    methods!(Records: next);
}

pub fn palette_extras<V: Voxel, const EDGE: usize, const B: usize, const R: usize>() {
    methods!(PaletteChunk<V, EDGE, Fixed<B>, Fixed<R>>: new, uniform, with_buffers, from_slice, load_slice, try_clone, read_box, air_around);
    call!(PaletteChunk::load_from: chunk: &mut PaletteChunk<V, EDGE, Fixed<B>, Fixed<R>>, source: &Flat<V>, origin: Pos);
    call!(PaletteChunk::solids: chunk: &PaletteChunk<V, EDGE, Fixed<B>, Fixed<R>>; for_each);
    call!(PartialEq::eq: a: &PaletteChunk<V, EDGE, Fixed<B>, Fixed<R>>, b: &PaletteChunk<V, EDGE, Fixed<B>, Fixed<R>>);
    methods!(Flat<V>: new, get, read_box);
}

pub fn vch1<const EDGE: usize, B: Buffer, R: Buffer>() {
    methods!(PaletteChunk<Block, EDGE, B, R>: vch1_len);
    functions!(
        PaletteChunk::<Block, EDGE, B, R>::write_vch1::<Opaque>,
        PaletteChunk::<Block, EDGE, B, R>::read_vch1::<Opaque>
    );
}

pub fn vch1_extras<const EDGE: usize, B: Buffer, R: Buffer>() {
    functions!(PaletteChunk::<Block, EDGE, B, R>::write_vch1_cells::<Opaque>);
    functions!(PaletteChunk::<Block, EDGE, B, R>::read_vch1_cells::<Opaque>);
    methods!(RecordReader<Opaque>: totals, next_record, read_payload);
    methods!(RecordWriter<Opaque>: begin_record, write_payload, finish);
    methods!(ChunkView<EDGE>: open, get, records, record, palette_len, vch1_len, read_box);
    methods!(Cursor: new, read, seek);
}

pub fn vwr<B: Buffer, R: Buffer>() {
    methods!(VwrHeader: new, chunks, bounds, fits_the_game);
    methods!(VwrRow: chunk, is_stored);
    methods!(VwrReader<Opaque>: open, header, rows_left, next_row);
    functions!(VwrReader::<Opaque>::read_chunk::<B, R>, VwrReader::<Opaque>::read_cells::<B, R>);
    methods!(VwrWriter<Opaque>: new, write_row, finish);
    functions!(VwrWriter::<Opaque>::write_chunk::<B, R>);
}

pub fn sparse<S: Slots, const EDGE: usize>() {
    methods!(VoxelStore<S>: len, is_empty, capacity, max_len, reserved_bytes, get, has, set, delete, clear);
    methods!(VoxelStore<S>: try_reserve, shrink_to_fit, raw_keys, raw_values, home_slot);
    call!(VoxelStore::retain: store: &mut VoxelStore<S>, keep: fn(S::Key, &mut S::Value) -> bool);
    call!(VoxelStore::try_extend: store: &mut VoxelStore<S>, pairs: &VoxelStore<S>);
    call!(VoxelStore::iter: store: &VoxelStore<S>; for_each);
    methods!(SparseChunk<S, EDGE>: linear_index, position, coords, origin, store, len, is_empty, is_dirty, clear_dirty);
    methods!(SparseChunk<S, EDGE>: reserved_bytes, get, set, delete, clear, may_contain, tighten);
    call!(SparseChunk::solids: chunk: &SparseChunk<S, EDGE>; for_each);
    call!(SparseChunk::load_from: chunk: &mut SparseChunk<S, EDGE>, source: &Flat<S::Value>, origin: Pos);
}

pub fn sparse_extras() {
    type Small = Inline<Packed, 8>;
    methods!(Borrowed<Block>: new);
    methods!(VoxelStore<Small>: new, with_slots, try_clone, clone);
    call!(VoxelStore::keys: store: &VoxelStore<Small>; for_each);
    call!(VoxelStore::values: store: &VoxelStore<Small>; for_each);
    methods!(SparseChunk<Small>: new, with_slots, try_clone, entry, set_entry, read_box, air_around);
    call!(SparseChunk::entries: chunk: &SparseChunk<Small>; for_each);
    call!(PartialEq::eq: a: &SparseChunk<Small>, b: &SparseChunk<Borrowed<Packed>>);
}
