//! Meshes that are kept up plane by plane, against whole remeshes, and those against brute force.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher, Quad};
use pocketvox::{Block, Cells, Face, Flat, Pos, Region, grid};

use super::Dice;

type Materials = fn(Block, Block) -> bool;
type Meshes = BTreeMap<Pos, HashSet<Quad<Block>>>;

fn classify(block: Block) -> Class {
    match block.kind() {
        0 | 1 => Class::NotCube,
        2 | 3 => Class::SeeThrough,
        _ => Class::Opaque,
    }
}

/// Kind 2 is water, whose levels join. Kind 3 is glass, whose colours do not.
fn are_one(a: Block, b: Block) -> bool {
    assert!(a != b && [a, b].map(classify) == [Class::SeeThrough; 2]);
    (a.kind(), b.kind()) == (2, 2)
}

fn key(cell: [u8; 3], face: Face) -> u8 {
    (cell[0] / 3 + cell[2] / 2 + face as u8) % 2
}

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    match dice.below(16) {
        0 => run::<1>(3, dice),
        1 | 2 => run::<2>(5, dice),
        3..7 => run::<3>(7, dice),
        7..12 => run::<4>(7, dice),
        12..15 => run::<10>(7, dice),
        _ => run::<32>(3, dice),
    }
}

fn run<const EDGE: usize>(side: i32, mut dice: Dice<'_>) {
    let corners = [-side / 2, -side / 2, -side / 2, 1, i32::MIN, i32::MAX - side + 1];
    let bounds = Region::sized([(); 3].map(|()| dice.pick(&corners)), [side as u32; 3]);
    let mut cells = vec![Block::AIR; bounds.volume() as usize];
    let mut mesher = Box::new(Mesher::<Block, EDGE, Materials>::with_materials(are_one));
    let (style, mut meshes) = (dice.below(3), Meshes::new());
    for _ in 0..if EDGE == 32 { 4 } else { 24 } {
        let corner = dice.pos(bounds);
        let edited = if dice.any() { Region::at(corner) } else { dice.region(bounds) };
        let block = Block::new(dice.pick(&[0, 0, 1, 2, 2, 3, 4, 5]), dice.below(2) as u8).unwrap();
        for (cell, _) in cells.iter_mut().zip(bounds).filter(|(_, pos)| edited.contains(*pos)) {
            *cell = block;
        }
        let (source, mut visited) = (Flat::new(bounds, &cells).unwrap(), BTreeSet::new());
        let done = mesher.remesh_planes(&source, edited, classify, |plane| {
            let (face, layer) = (plane.face(), plane.layer());
            assert!(visited.insert((plane.chunk(), face, layer)), "a plane comes twice");
            let mesh = meshes.entry(plane.chunk()).or_default();
            mesh.retain(|quad| !plane.holds(quad));
            let mut keep = |quad: Quad<Block>| {
                assert!(quad.face == face && quad.cell[face.axis()] == layer && mesh.insert(quad));
                ControlFlow::<()>::Continue(())
            };
            match style {
                0 => plane.faces(keep),
                1 => plane.quads(keep),
                _ => plane.quads_by_key(key, |quad, _| keep(quad)),
            }
        });
        assert_eq!((done, mesher.face_count()), (Ok(ControlFlow::Continue(())), 0));
        assert!(edited.volume() > 1 || visited.len() <= 12);
        meshes.retain(|_, mesh| !mesh.is_empty());
        assert_eq!(meshes, whole_meshes(&mut mesher, &source, style));
        if style == 0 {
            let faces = meshes.iter().flat_map(|(chunk, mesh)| {
                let pos = |quad: &Quad<_>| {
                    [0, 1, 2].map(|a| chunk[a] * EDGE as i32 + i32::from(quad.cell[a]))
                };
                mesh.iter().map(move |quad| (pos(quad), quad.face, quad.value))
            });
            assert_eq!(faces.collect::<BTreeSet<_>>(), visible_faces::<EDGE>(&source));
        }
        if !dice.has_more() {
            break;
        }
    }
}

fn whole_meshes<const EDGE: usize>(
    mesher: &mut Mesher<Block, EDGE, Materials>,
    source: &Flat<'_, Block>,
    style: usize,
) -> Meshes {
    let mut meshes = Meshes::new();
    for chunk in grid::chunks_covering::<EDGE>(source.bounds()) {
        if mesher.load_chunk(source, chunk, classify).is_err() {
            continue;
        }
        let mut keep = |quad| {
            assert!(meshes.entry(chunk).or_default().insert(quad));
            ControlFlow::<()>::Continue(())
        };
        let _ = match style {
            0 => mesher.faces(keep),
            1 => mesher.quads(keep),
            _ => mesher.quads_by_key(key, |quad, _| keep(quad)),
        };
    }
    meshes
}

/// A cell at a time, in the chunks that lie within `i32`.
fn visible_faces<const EDGE: usize>(source: &Flat<'_, Block>) -> BTreeSet<(Pos, Face, Block)> {
    let is_meshed = |pos: &Pos| grid::chunk_cells::<EDGE>(grid::split::<EDGE>(*pos).0).is_some();
    let faces = source
        .bounds()
        .positions()
        .filter(is_meshed)
        .flat_map(|pos| Face::ALL.map(|face| (pos, face)));
    let visible = faces.filter_map(|(pos, face)| {
        let beyond = [0, 1, 2].map(|a| pos[a].wrapping_add(face.normal()[a]));
        let (own, next) = (source.get(pos)?, source.get(beyond).unwrap_or(Block::AIR));
        let is_joined = own == next || (own.kind(), next.kind()) == (2, 2);
        (classify(own) != Class::NotCube && classify(next) != Class::Opaque && !is_joined)
            .then_some((pos, face, own))
    });
    visible.collect()
}
