//! How few bits a box of cells could take.

use crate::cells::Cells;
use crate::grid::Region;
use crate::voxel::Voxel;

/// The zero-order entropy of a box of cells, in bits a cell: the least that any code needs if it
/// knows how common each value is but nothing of where. Cells outside the bounds are not counted.
///
/// It is a yardstick, and layouts that see shapes can beat it. It takes a pass over the box for
/// every 32 different values.
pub fn entropy<C: Cells>(cells: &C, region: Region) -> f32 {
    let region = region.intersection(cells.bounds());
    let (total, mut bits, mut floor) = (region.volume() as f32, 0.0, None);
    loop {
        // The smallest values above the floor, sorted, each with its count.
        let mut batch = [None::<(C::Voxel, u32)>; 32];
        let values = region.positions().filter_map(|pos| cells.get(pos));
        values.filter(|&value| Some(value) > floor).for_each(|value| count(&mut batch, value));
        for &(_, times) in batch.iter().flatten() {
            bits += times as f32 / total * libm::log2f(total / times as f32);
        }
        let [.., Some((largest, _))] = batch else { return bits };
        floor = Some(largest);
    }
}

fn count<V: Voxel>(batch: &mut [Option<(V, u32)>], value: V) {
    let mut carried = (value, 1);
    for place in batch {
        match place {
            Some((held, times)) if *held == value => return *times = times.saturating_add(1),
            Some(held) if held.0 > carried.0 => core::mem::swap(held, &mut carried),
            Some(_) => {}
            None => return *place = Some(carried),
        }
    }
}
