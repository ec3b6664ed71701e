//! Meshing against `binary-greedy-meshing` and `block-mesh`. All start from a flat 16³ chunk with a
//! border of one cell, and end with a list of quads.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::ops::ControlFlow;

use binary_greedy_meshing as bgm;
use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{RIGHT_HANDED_Y_UP_CONFIG, UnitQuadBuffer, VoxelVisibility, visible_block_faces};
use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::{Block, Cells, Flat, Region};

use crate::inputs::{hills, levels};
use crate::race::{Table, goal, race};

const PADDED: Region = Region::new([-1; 3], [16; 3]);

#[derive(Clone, Copy)]
struct Cube(u16);

impl block_mesh::Voxel for Cube {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

/// Calls `finish` with the quads of each chunk, and sums what it returns.
fn ours(
    chunks: &[Vec<Block>],
    greedy: bool,
    finish: impl Fn(&[Quad<Block>]) -> usize,
) -> impl FnMut() -> u64 {
    let (mut mesher, mut quads) = (Mesher::<Block, 16>::new(), Vec::new());
    move || {
        let mesh = |cells: &Vec<Block>| {
            quads.clear();
            mesher
                .load_at(
                    &Flat::new(PADDED, black_box(cells)).expect("it is 18³"),
                    [0; 3],
                    Class::air_or_opaque,
                )
                .expect("it is in range");
            let keep = |quad| {
                quads.push(quad);
                ControlFlow::<()>::Continue(())
            };
            let _ = if greedy { mesher.quads(keep) } else { mesher.faces(keep) };
            finish(black_box(&quads)) as u64
        };
        chunks.iter().map(mesh).sum()
    }
}

/// The peer wants z fastest, then x, then y.
fn for_bgm(cells: &[Block]) -> Vec<u16> {
    (0..cells.len()).map(|n| cells[n / 18 % 18 + n / 324 * 18 + n % 18 * 324].raw()).collect()
}

fn greedy_peer(
    chunks: &[Vec<Block>],
    builds_masks: bool,
    finish: impl Fn(&[bgm::Quad]) -> usize,
) -> impl FnMut() -> u64 {
    let chunks: Vec<_> = chunks.iter().map(|cells| for_bgm(cells)).collect();
    let (mut mesher, see_through, no_mask) = (bgm::Mesher::<16>::new(), BTreeSet::new(), [0; 324]);
    move || {
        let mesh = |cells: &Vec<u16>| {
            mesher.clear();
            if builds_masks {
                mesher.fast_mesh(
                    cells,
                    &bgm::compute_opaque_mask::<16>(black_box(cells), &see_through),
                    &no_mask,
                );
            } else {
                mesher.mesh(black_box(cells), &see_through);
            }
            black_box(&mesher.quads).iter().map(|quads| finish(quads) as u64).sum::<u64>()
        };
        chunks.iter().map(mesh).sum()
    }
}

fn compare(table: &mut Table, name: &str, chunks: &[Vec<Block>]) {
    let area = |quads: &[Quad<Block>]| {
        quads.iter().map(|quad| usize::from(quad.size[0]) * usize::from(quad.size[1])).sum()
    };
    let peer_area = |quads: &[bgm::Quad]| {
        quads.iter().map(|quad| (quad.width() * quad.height()) as usize).sum()
    };
    let times = race(
        &mut ours(chunks, true, area),
        [&mut greedy_peer(chunks, true, peer_area), &mut greedy_peer(chunks, false, peer_area)],
    );
    table.add(
        &format!("greedy mesh, {name}"),
        "binary-greedy-meshing",
        goal(2.5, 2.0),
        [times.per(chunks.len(), chunks.len())],
    );
    let (own, theirs) = (ours(chunks, true, <[_]>::len)(), greedy_peer(chunks, true, <[_]>::len)());
    println!("  {own} quads against {theirs}: {:+.1}%", 100.0 * (own as f64 / theirs as f64 - 1.0));

    let cubes: Vec<Vec<_>> =
        chunks.iter().map(|cells| cells.iter().map(|block| Cube(block.raw())).collect()).collect();
    let mut buffer = UnitQuadBuffer::new();
    let mut mesh = |cells: &Vec<Cube>| {
        buffer.reset();
        visible_block_faces(
            black_box(cells),
            &ConstShape3u32::<18, 18, 18>,
            [0; 3],
            [17; 3],
            &RIGHT_HANDED_Y_UP_CONFIG.faces,
            &mut buffer,
        );
        black_box(&buffer).num_quads() as u64
    };
    let times =
        race(&mut ours(chunks, false, <[_]>::len), [&mut || cubes.iter().map(&mut mesh).sum()]);
    table.add(
        &format!("culled mesh, {name}"),
        "block-mesh",
        goal(3.0, 2.5),
        [times.per(chunks.len(), chunks.len())],
    );
}

pub(crate) fn run(table: &mut Table) {
    // Many different chunks, so that the branch predictor cannot learn one.
    let terrain = |n: i32| {
        Region::sized([n % 8 * 16 - 1, -1, n / 8 * 16 - 1], [18; 3])
            .positions()
            .map(hills)
            .collect()
    };
    compare(table, "terrain", &(0..64).map(terrain).collect::<Vec<_>>());
    for (name, world) in levels() {
        let regions = Region::sized([0; 3], [7; 3])
            .positions()
            .filter_map(pocketvox::grid::chunk_cells::<16>);
        let padded = |region: Region| {
            let mut cells = vec![Block::AIR; 18 * 18 * 18];
            world.read_box(region.with_border(1), &mut cells).expect("it is 18³");
            cells
        };
        compare(
            table,
            name,
            &regions
                .filter(|&region| world.solids_in(region).next().is_some())
                .map(padded)
                .collect::<Vec<_>>(),
        );
    }
}
