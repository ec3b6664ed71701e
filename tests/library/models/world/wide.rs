//! Windows of every size, anywhere, against a map of the changed cells.

use std::collections::{BTreeMap, BTreeSet};

use pocketvox::world::{Generator, Scratch};
use pocketvox::{Block, Cells, Error, Pos, Region, World, grid, save};

use super::super::io::written;
use super::super::{Dice, Value, read_box};

pub fn ops(mut dice: Dice<'_>) {
    match dice.below(3) {
        0 => run::<1>(dice),
        1 => run::<5>(dice),
        _ => run::<16>(dice),
    }
}

fn ground([x, y, z]: Pos) -> Block {
    Block::nth(((x ^ y ^ z) & 3) as u16)
}

/// Spots that lie 4,096 chunks apart share their keys, and the ends of `i32` are the ends of the world.
fn coordinate<const EDGE: usize>(dice: &mut Dice<'_>) -> i32 {
    let (lowest, highest) = (i32::MIN / EDGE as i32, i32::MAX / EDGE as i32 - 1);
    dice.pick(&[0, 0, -3, 127, 256, 2047, -2049, 4096, 70_000, lowest, highest])
}

fn run<const EDGE: usize>(mut dice: Dice<'_>) {
    let (dice, base) = (&mut dice, Generator::new(3, ground));
    let size = [(); 3].map(|()| dice.pick(&[1, 2, 3, 300, 4097, 65_536]).min(65_536 / EDGE as u32));
    let mut buffer = vec![0x5A; dice.pick(&[60, 300, 4000])];
    let mut other = buffer.clone();
    let mut world =
        World::<_, _, EDGE>::with_window(base, &mut buffer[..], Region::sized([0; 3], size))
            .unwrap();
    let mut changes = BTreeMap::new();
    // The chunks that have been given for meshing and not touched since, and those edited since a save.
    let (mut meshed, mut unsaved) = (BTreeSet::new(), BTreeSet::new());
    // The count of edits when the boxes of changes were last asked for, and the cells set since.
    let (mut edits, mut untold) = (world.edits(), Vec::new());
    while dice.has_more() {
        let bounds = world.bounds();
        let pos = [0, 1, 2].map(|a| {
            let offset = dice
                .pick(&[0, 0, 0, 256 * EDGE as u32, 4096 * EDGE as u32, u32::MAX])
                .min(bounds.size()[a] - 1);
            (bounds.min[a] + offset as i32)
                .saturating_add(dice.between(-3, 3))
                .clamp(bounds.min[a], bounds.max[a])
        });
        match dice.below(16) {
            0..9 => {
                let (value, old) = (Block::nth(dice.below(5) as u16), world.get(pos));
                match world.set(pos, value) {
                    Ok(()) if old != Some(value) => {
                        changes.insert(pos, value);
                        untold.push(pos);
                        unsaved.insert(grid::split::<EDGE>(pos).0);
                        let touched = grid::chunks_covering::<EDGE>(Region::at(pos).with_border(1));
                        meshed.retain(|&chunk| !touched.contains(chunk));
                    }
                    Ok(()) => {}
                    Err(error) => {
                        assert!(matches!(error, Error::Full { .. }) && world.get(pos) == old)
                    }
                }
            }
            9 | 10 => {
                let min = [(); 3].map(|()| coordinate::<EDGE>(dice));
                if world.travel(min).is_ok() {
                    meshed.retain(|&chunk| world.window().contains(chunk));
                }
            }
            11 | 12 => {
                for _ in 0..dice.pick(&[1, 5, 40]) {
                    let waiting = world.remesh_len();
                    assert!(
                        waiting as u64
                            >= (world.window().volume() - meshed.len() as u64)
                                .min(usize::MAX as u64)
                    );
                    let Some(chunk) = world.take_remesh() else { break };
                    assert!(
                        world.window().contains(chunk)
                            && (waiting == usize::MAX || world.remesh_len() == waiting - 1)
                    );
                    meshed.insert(chunk);
                }
            }
            13 => {
                let file = written(|pipe| save::write(&world, &[], pipe, &mut Scratch::new()));
                let mut loaded =
                    World::<_, _, EDGE>::with_window(base, &mut other[..], world.window()).unwrap();
                save::load(&mut loaded, &file[..], &mut Scratch::new()).unwrap();
                assert_eq!(cells_of(&loaded), cells_of(&world));
                // A box of unsaved chunks may be too large to list.
                let listed: BTreeSet<_> = world.unsaved_chunks().take(10_000).collect();
                assert!(listed.len() == 10_000 || unsaved.is_subset(&listed));
                assert_eq!(world.has_unsaved(), !std::mem::take(&mut unsaved).is_empty());
                world.mark_saved();
            }
            14 => {
                edits = world
                    .changes_since(edits, &mut |told| untold.retain(|&pos| !told.contains(pos)));
                assert_eq!(untold, [[0; 3]; 0]);
            }
            _ => {
                let region = Region::at(pos).with_border(2);
                let expected = |pos| changes.get(&pos).copied().unwrap_or(ground(pos));
                let inside = region
                    .positions()
                    .map(|pos| if bounds.contains(pos) { expected(pos) } else { Block::AIR });
                assert!(read_box(&world, region).into_iter().eq(inside));
                let mut beyond = [Block::AIR; 125];
                pocketvox::read_extent(&world, region, &mut beyond).unwrap();
                assert!(region.positions().zip(beyond).all(|(pos, value)| value == expected(pos)));
            }
        }
        changes.retain(|&pos, value| *value != ground(pos));
        assert_eq!(cells_of(&world), changes);
        let shown = changes.iter().filter(|(pos, _)| world.bounds().contains(**pos));
        assert!(shown.into_iter().all(|(&pos, &value)| world.get(pos) == Some(value)));
    }
}

fn cells_of<F: Fn(Pos) -> Block, const EDGE: usize>(
    world: &World<Generator<F>, &mut [u8], EDGE>,
) -> BTreeMap<Pos, Block> {
    world.changed_chunks().flat_map(|chunk| world.changed_cells(chunk)).collect()
}
