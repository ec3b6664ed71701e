//! An endless base with hills, caves, a known sky and records.

use std::marker::PhantomData;

use pocketvox::world::Base;
use pocketvox::{Cells, Pos, Record, Region, grid};

use super::Value;

#[derive(Clone, Copy)]
pub struct Terrain<V>(PhantomData<V>);

impl<V> Terrain<V> {
    pub const NEW: Self = Self(PhantomData);
}

pub fn hills<V: Value>([x, y, z]: Pos) -> V {
    let noise = (x.wrapping_mul(73) ^ y.wrapping_mul(191) ^ z.wrapping_mul(41)).rem_euclid(23);
    let height = (x >> 1).wrapping_add(z >> 2).rem_euclid(4) - 2;
    V::nth(match noise {
        _ if y > height => 0,
        0 => 0,
        1 => 3,
        _ => 1 + u16::from(y == height),
    })
}

impl<V: Value> Cells for Terrain<V> {
    type Voxel = V;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    fn get(&self, pos: Pos) -> Option<V> {
        Some(hills(pos))
    }

    fn air_around(&self, pos: Pos) -> Option<Region> {
        Some(Region::new([i32::MIN, 2, i32::MIN], [i32::MAX; 3])).filter(|sky| sky.contains(pos))
    }
}

impl<V: Value, const EDGE: usize> Base<EDGE> for Terrain<V> {
    fn identity(&self) -> u32 {
        0x7E44
    }

    /// Every third chunk has some, with one key twice.
    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let (step, kind, payload): (_, _, &[u8]) =
            *[(0, 0, &[0][..]), (1, 1, &[1, 2, 3]), (0, 0, &[])].get(*cursor)?;
        *cursor += 1;
        let [x, y, z] = grid::chunk_cells::<EDGE>(chunk)?.min;
        (chunk.iter().map(|&n| i64::from(n)).sum::<i64>() % 3 == 0).then_some(Record {
            pos: [x + step, y, z],
            kind,
            payload,
        })
    }
}

/// Another base with every cell and record changed, a record more in each chunk, and the same identity.
#[derive(Clone, Copy)]
pub struct Mended<A>(pub A);

impl<A: Cells<Voxel: Value>> Cells for Mended<A> {
    type Voxel = A::Voxel;

    fn bounds(&self) -> Region {
        Region::ALL
    }

    fn get(&self, pos: Pos) -> Option<A::Voxel> {
        Some(Value::nth(60_000 + (pos[0] & 1) as u16))
    }
}

impl<A: Base<EDGE, Voxel: Value>, const EDGE: usize> Base<EDGE> for Mended<A> {
    fn identity(&self) -> u32 {
        self.0.identity()
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let Some(mut inner) = cursor.checked_sub(1) else {
            *cursor = 1;
            return Some(Record {
                pos: grid::chunk_cells::<EDGE>(chunk)?.max,
                kind: 77,
                payload: b"key",
            });
        };
        let record = self.0.next_record(chunk, &mut inner);
        *cursor = inner + 1;
        record.map(|record| Record { payload: b"mended", ..record })
    }
}
