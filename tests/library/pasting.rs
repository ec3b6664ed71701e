//! Terrain that arrives in slices, against the same terrain pasted at once.

use pocketvox::world::Generator;
use pocketvox::{Block, Cells, Error, Flat, Pos, Region, World};

const ALL: Region = Region::new([-3, -2, -4], [11, 12, 9]);
const WINDOW: Region = Region::new([-1; 3], [1; 3]);

/// Holes, solid layers, and new values in most layers.
fn terrain([x, y, z]: Pos, values: i32) -> Block {
    let is_hole = y > 3 && (x * 7 + z * 3 + y) % 5 == 0;
    let value = if y < 2 { 0 } else { (x * x + 31 * y + 11 * z).rem_euclid(values) };
    Block::from_raw(if is_hole { 0 } else { 1 + value as u16 })
}

#[test]
fn slices_in_any_order_give_the_same_cells_in_the_same_bytes() -> Result<(), Error> {
    let floor = Generator::new(1, |[_, y, _]| Block::from_raw(u16::from(y < -1)));
    for (values, axis, stride) in
        [(1, 1, 1), (5, 1, -1), (5, 2, 1), (9, 0, 1), (70, 1, 7), (400, 2, -1)]
    {
        let cells: Vec<_> = ALL.positions().map(|pos| terrain(pos, values)).collect();
        let source = Flat::new(ALL, &cells)?;
        let mut buffers = [vec![0; 1 << 15], vec![0; 1 << 15]];
        let [mut whole, mut sliced] = buffers
            .each_mut()
            .map(|buffer| World::<_, _, 10>::with_window(&floor, &mut buffer[..], WINDOW).unwrap());
        whole.set_record([1, 1, 1], 1, b"kept")?;
        sliced.set_record([1, 1, 1], 1, b"kept")?;

        whole.paste(&source, ALL, ALL.min)?;
        let count = ALL.size()[axis] as i32;
        for number in 0..count {
            let mut slice = ALL;
            slice.min[axis] += (number * stride).rem_euclid(count);
            slice.max[axis] = slice.min[axis];
            sliced.paste(&source, slice, slice.min)?;
        }
        let expected = |pos| source.get(pos).or(floor.get(pos));
        assert!(sliced.bounds().positions().all(|pos| sliced.get(pos) == expected(pos)));
        assert_eq!(sliced.record([1, 1, 1], 1), Some(&b"kept"[..]));
        whole.compact();
        sliced.compact();
        assert_eq!(sliced.used_bytes(), whole.used_bytes());
    }
    Ok(())
}
