//! A window that moves, and the bases made for endless terrain.

use std::cell::Cell;

use pocketvox::world::{Base, BoxGenerator, Canvas, Generator, Layered, Scratch};
use pocketvox::{Argument, Block, Cells, Fixed, Pos, Region, World, save};

use crate::models::io::written;
use crate::models::terrain::{Terrain, hills};
use crate::models::{Value, read_box};

type Roamer = World<Terrain<Block>, Fixed<4096>, 8>;

fn roamer(size: [u32; 3]) -> Roamer {
    World::with_window(Terrain::NEW, Fixed::new(), Region::sized([0, -1, 0], size)).unwrap()
}

#[test]
fn a_block_outlives_a_walk_a_save_and_a_reload() {
    let (mut world, torch) = (roamer([3, 2, 3]), Block::nth(9));
    world.set([3, -4, 3], torch).unwrap();
    let used = world.used_bytes();
    world.travel([1000, -1, -1000]).unwrap();
    assert!(world.kept_chunks().eq([[0, -1, 0]]));
    assert_eq!(world.used_bytes(), used);

    let file = written(|pipe| save::write(&world, &[], pipe, &mut Scratch::new()));
    let mut loaded = roamer([1; 3]);
    loaded.travel([-50; 3]).unwrap();
    save::load(&mut loaded, &file[..], &mut Scratch::new()).unwrap();
    loaded.travel([0, -1, 0]).unwrap();
    assert_eq!((loaded.get([3, -4, 3]), loaded.kept_chunks().count()), (Some(torch), 0));
}

#[test]
fn the_window_follows_a_player_and_not_one_who_paces_over_a_border() {
    for size in [[3, 1, 3], [4, 2, 5]] {
        let mut world = roamer(size);
        for x in -100..100 {
            world.follow([x, -4, 4]).unwrap();
            assert!(world.bounds().encloses(Region::new([x - 4, -4, 0], [x + 4, -4, 8])));
            let moves = (0..6).filter(|step| world.follow([x + step % 2, -4, 4]).unwrap());
            assert!(moves.count() <= 1, "at {x}");
        }
        for end in [i32::MIN, i32::MAX] {
            assert_eq!(world.follow([end; 3]), Ok(true));
            assert!(world.bounds().contains([end; 3]));
        }
    }
}

#[test]
fn a_box_generator_runs_once_for_a_box_over_many_chunks() {
    let columns = Cell::new(0);
    let base = BoxGenerator::new(71, |canvas: &mut Canvas<'_, '_, Block>| {
        for [x, z] in canvas.columns() {
            columns.set(columns.get() + 1);
            canvas.fill(Region::new([x, i32::MIN, z], [x, x ^ z, z]), Block::nth(1));
        }
    });
    let window = Region::sized([0; 3], [2, 3, 2]);
    let world = World::<_, _, 8>::with_window(base, Fixed::<4>::new(), window).unwrap();
    let expected = world.bounds().positions().map(|[x, y, z]| Block::nth((y <= x ^ z).into()));
    assert!(read_box(&world, world.bounds()).into_iter().eq(expected));
    assert_eq!((columns.get(), Base::<8>::identity(world.base())), (16 * 16, 71));
}

/// A hollow cube with a record in a corner.
#[derive(Clone, Copy)]
struct Hut;

impl Cells for Hut {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Region::sized([0; 3], [5; 3])
    }

    fn get(&self, pos: Pos) -> Option<Block> {
        let is_wall = pos.iter().any(|n| n % 4 == 0);
        self.bounds().contains(pos).then_some(Block::nth(7 * u16::from(is_wall)))
    }
}

impl Base<4> for Hut {
    fn identity(&self) -> u32 {
        5
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<pocketvox::Record<'_>> {
        *cursor += 1;
        (chunk == [1; 3] && *cursor == 1).then_some(pocketvox::Record {
            pos: [4; 3],
            kind: 3,
            payload: b"bed",
        })
    }
}

#[test]
fn a_piece_lies_on_another_base_and_carves_it_where_asked() {
    let (ground, offset) = (Generator::new(1, hills::<Block>), [-2, -6, 1]);
    let placed = Layered::new(Hut, offset, ground).unwrap();
    for (base, is_carved) in [(placed, false), (placed.carving(Region::ALL), true)] {
        let window = Region::new([-2; 3], [1; 3]);
        let world = World::<_, _, 4>::with_window(base, Fixed::<256>::new(), window).unwrap();
        let expected = world.bounds().positions().map(|pos| {
            let own = Hut.get([0, 1, 2].map(|a| pos[a] - offset[a]));
            own.filter(|&block| is_carved || block != Block::AIR).unwrap_or(hills(pos))
        });
        assert!(crate::models::cells_of(&world).into_iter().eq(expected));
        assert!(world.records().map(|record| record.pos).eq([[2, -2, 5]]));
    }
    let moved = Layered::new(Hut, [0; 3], ground).unwrap();
    assert_ne!(Base::<4>::identity(&placed), Base::<4>::identity(&moved));
    assert_eq!(Layered::new(Hut, [i32::MAX; 3], ground).err(), Some(Argument::Coordinate.into()));
}
