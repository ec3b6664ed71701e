//! Materials, and remeshing by planes.

use std::ops::ControlFlow;

use pocketvox::mesh::{Class, Mesher};
use pocketvox::world::Generator;
use pocketvox::{Block, Cells, Error, Face, Flat, Pos, Region};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn a_mesh_kept_up_by_planes_equals_a_whole_remesh(data in vec(any::<u8>(), 0..200)) {
        models::mesh::ops(&data);
    }
}

#[test]
fn a_cell_in_a_chunk_s_corner_gives_twelve_planes_of_four_chunks_until_the_game_stops() {
    let (rock, mut mesher) = (Generator::new(0, |_| Block::of::<1>()), Mesher::<Block, 10>::new());
    let mut planes = Vec::new();
    let _ = mesher.remesh_planes(&rock, Region::at([0, 9, -10]), Class::air_or_opaque, |plane| {
        planes.push((plane.chunk(), plane.face(), plane.layer()));
        ControlFlow::<()>::Continue(())
    });
    assert_eq!(planes.len(), 12);
    planes.retain(|plane| plane.0 != [0, 0, -1]);
    assert_eq!(
        planes,
        [([-1, 0, -1], Face::PosX, 9), ([0, 1, -1], Face::NegY, 0), ([0, 0, -2], Face::PosZ, 9)]
    );

    let mut first = |edited| {
        mesher.remesh_planes(&rock, edited, Class::air_or_opaque, |plane| {
            ControlFlow::Break(format!("{plane:?}"))
        })
    };
    assert_eq!(
        first(Region::new([5; 3], [i32::MAX; 3])),
        Ok(ControlFlow::Break("Plane { chunk: [0, 0, 0], face: PosX, layer: 4, .. }".into()))
    );
    assert_eq!(
        first(Region::new([i32::MIN, 1, 0], [i32::MAX, 0, 0])),
        Ok(ControlFlow::Continue(()))
    );
}

#[test]
fn changed_materials_apply_from_the_next_load() {
    let pond = [Block::of::<1>(), Block::of::<2>()];
    let pond = Flat::new(Region::sized([0; 3], [2, 1, 1]), &pond).unwrap();
    let class = |block: Block| if block.is_air() { Class::NotCube } else { Class::SeeThrough };
    let mut mesher = Mesher::<Block, 4, models::view::Materials>::with_materials(|_, _| true);
    mesher.load_at(&pond, [0; 3], class).unwrap();
    assert_eq!(mesher.face_count(), 10);
    *mesher.materials_mut() = |_, _| false;
    mesher.load_at(&pond, [0; 3], class).unwrap();
    assert_eq!(mesher.face_count(), 12);
}

#[test]
fn a_source_s_error_ends_a_remesh() {
    struct Faulty;

    impl Cells for Faulty {
        type Voxel = Block;

        fn bounds(&self) -> Region {
            Region::ALL
        }

        fn get(&self, _: Pos) -> Option<Block> {
            None
        }

        fn read_box(&self, _: Region, _: &mut [Block]) -> Result<(), Error> {
            Err(Error::OutOfBounds)
        }
    }

    let visit = |_: pocketvox::mesh::Plane<'_, Block, 4>| ControlFlow::Break(());
    assert_eq!(
        Mesher::new().remesh_planes(&Faulty, Region::at([0; 3]), Class::air_or_opaque, visit),
        Err(Error::OutOfBounds)
    );
}
