//! Every way to read a level, in every layout, against the cells that it was made from.

use alloc::vec::Vec;

use super::blob::Form;
use super::{Extras, Level, write};
use crate::cells::{Cells, LastChunk, Mask};
use crate::grid::{self, Pos, Region};
use crate::voxel::{Block, PackedVoxel, Transform, Voxel};
use crate::world::{Base, Generator, World};

struct Random(u32);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((self.0 >> 16) * limit) >> 16
    }

    /// It may reach a cell past `bounds`, and is often thin.
    fn region(&mut self, bounds: Region) -> Region {
        let min = grid::per_axis(|a| bounds.min[a] - 1 + self.below(bounds.size()[a] + 1) as i32);
        Region::sized(min, grid::per_axis(|_| [1, 1, 2, 3, 7, 12, 32][self.below(7) as usize]))
    }
}

fn hash([x, y, z]: Pos) -> u32 {
    let mixed = (x + 61 * y + 4099 * z + 7) as u32;
    (mixed.wrapping_mul(0x9E37_79B9) >> 7).wrapping_mul(mixed | 1).wrapping_mul(0x85EB_CA6B) >> 12
}

/// The numbers of a level whose chunks along x each suit another layout. The second row of chunks is
/// cropped, and ends in air.
fn design<const EDGE: usize>(pos: Pos, values: u32) -> u32 {
    let (chunk, [x, y, z]) = grid::split::<EDGE>(pos);
    let is_cropped = x == 0 || y >= EDGE as i32 - 2 || z == 0 || chunk[0] == 3;
    let line = |u: i32, v: i32| (hash([u / 2, v, 0]) % 5) as i32;
    match chunk[0] {
        _ if chunk[1] == 0 && is_cropped => 0,
        -2 => hash(pos) % values,
        -1 => hash([x, line(y, z), 1]) % values,
        0 => hash([y, line(x, z), 2]) % values,
        1 => hash([z, line(x, y), 3]) % values,
        2 if hash(pos).is_multiple_of(7) => hash([z, x, y]) % values,
        _ => values % 2,
    }
}

/// Returns the layouts that it met.
fn check<V: Voxel, const EDGE: usize>(values: u32, boxes: usize, value: fn(u32) -> V) -> Vec<Form> {
    let window = Region::new([-2, -1, 0], [3, 0, 0]);
    let base = Generator::new(0, |pos| value(design::<EDGE>(pos, values)));
    let world = World::<_, _, EDGE>::with_window(base, Vec::new(), window).unwrap();
    let rom = write(&world, &Extras::default()).unwrap();
    let level = Level::<V, EDGE>::open(&rom).unwrap();
    let (mut random, mut last_chunk) = (Random(values), LastChunk::NONE);
    for _ in 0..boxes {
        let (region, chosen) = (random.region(level.bounds()), random.below(1 << 16));
        let test = |cell: V| chosen >> (cell.to_stored() % 13) & 1 == 1;
        let (mut cells, mut rows) =
            (alloc::vec![value(1); region.volume() as usize], [u32::MAX; 1024]);
        level.read_box(region, &mut cells).unwrap();
        Mask::read(&level, &region, &test, &mut rows);
        for (cells, (row, start)) in cells
            .chunks(region.width())
            .zip(rows.iter().zip(region.positions().step_by(region.width())))
        {
            let expected: Vec<_> =
                (0..cells.len() as i32).map(|x| world.get(grid::add(start, [x, 0, 0]))).collect();
            assert_eq!(
                *row,
                expected
                    .iter()
                    .rfold(0, |bits, cell| bits << 1 | u32::from(cell.is_some_and(test)))
            );
            assert!(expected.iter().map(|cell| cell.unwrap_or(V::AIR)).eq(cells.iter().copied()));
            assert_eq!(
                (level.get(start), level.get_nearby(start, &mut last_chunk)),
                (expected[0], expected[0])
            );
        }
        check_around(&level, region.min, &test);
    }
    (0..12).filter_map(|index| Some(level.chunks.directory.blob(index, V::BYTES)?.form())).collect()
}

fn check_around<V: Voxel, const EDGE: usize>(
    level: &Level<'_, V, EDGE>,
    pos: Pos,
    test: &dyn Fn(V) -> bool,
) {
    if !level.bounds().contains(pos) {
        return assert_eq!(level.air_around(pos), None);
    }
    let (chunk, local) = grid::split::<EDGE>(pos);
    let mut row = alloc::vec![V::AIR; EDGE - local[0] as usize];
    level.read_row(pos, &mut row);
    assert!(
        row.iter().zip(pos[0]..).all(|(&cell, x)| level.get([x, pos[1], pos[2]]) == Some(cell))
    );

    let cells = grid::chunk_cells::<EDGE>(chunk).unwrap();
    let (mut solid, mut all) = (Region::EMPTY, alloc::vec![V::AIR; EDGE.pow(3)]);
    level.read_box(cells, &mut all).unwrap();
    let mut solids = cells.positions().zip(all).filter(|&(_, cell)| cell != V::AIR);
    solids.clone().for_each(|(pos, _)| solid = solid.union(Region::at(pos)));
    assert_eq!(level.air_nearby(pos, &mut { LastChunk::NONE }), level.air_around(pos));
    match level.air_around(pos) {
        Some(air) => {
            assert!(air.contains(pos) && cells.encloses(air) && air.intersection(solid).is_empty())
        }
        None => assert!(solid.contains(pos)),
    }
    let passing = if solids.any(|(_, cell)| test(cell)) { solid } else { Region::EMPTY };
    assert_eq!(level.passing_box(&cells, test), passing);
}

#[test]
fn every_layout_and_width_reads_the_same_every_way() {
    let block = |number| Block::from_raw(number as u16);
    let packed = |number| PackedVoxel::new(number, Transform::IDENTITY).ok();
    for values in [2, 3, 5, 9, 17, 32, 33, 700] {
        let forms = check::<_, 10>(values, 100, block);
        // With two values, a bitmap of exceptions is never smaller than the plain indices.
        let expected = &Form::ALL[..if values == 2 { 4 } else { 5 }];
        assert!(expected.iter().all(|form| forms.contains(form)), "{values} values give {forms:?}");
        check::<_, 3>(values, 40, packed);
    }
    for values in [2, 31, 5000] {
        check::<_, 32>(values, 25, block);
    }
    check::<_, 1>(3, 40, block);
}
