//! What a world promises beyond its model: endless terrain, every budget, marks and limits.

use pocketvox::codec::{Cursor, VwrHeader, VwrReader};
use pocketvox::world::{Air, Base, Generator, Scratch, Step};
use pocketvox::{
    Argument, Block, Cells, Chunk10, Error, Fixed, Flat, PaletteChunk, Pos, Record, Region, World,
    budget,
};

use crate::models::io::{Pipe, refusal, written};
use crate::models::terrain::hills;
use crate::models::{self, Dice, Value, cells_of};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    pub fn pos(&mut self, limit: usize) -> Pos {
        [(); 3].map(|()| self.below(limit) as i32)
    }

    #[cfg(feature = "alloc")]
    pub fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
        items
    }
}

type Cube<const EDGE: usize> = World<Air<Block>, Fixed<8192>, EDGE>;

fn cube<const EDGE: usize>() -> Cube<EDGE> {
    let mut world = World::over_air(Fixed::new(), Region::sized([0; 3], [3; 3])).unwrap();
    assert_eq!(marked(&mut world).len(), 27);
    world
}

fn marked<const EDGE: usize>(world: &mut Cube<EDGE>) -> Vec<Pos> {
    let mut chunks: Vec<_> = std::iter::from_fn(|| world.take_remesh()).collect();
    chunks.sort_by_key(|&[x, y, z]| [z, y, x]);
    chunks
}

#[test]
fn a_walk_of_ten_thousand_cells_finds_every_edit_on_the_way_back() {
    let mut buffer = vec![0; 128 * 1024];
    let mut world = World::<_, _, 8>::with_window(
        Generator::new(9, hills::<Block>),
        &mut buffer[..],
        Region::sized([0; 3], [5, 2, 5]),
    )
    .unwrap();
    let path = |step: i32| [4000 - step, -3 - step % 5, 700 - step / 7];
    for (step, is_digging) in
        (0..10_000).map(|step| (step, true)).chain((0..10_000).rev().map(|step| (step, false)))
    {
        let [x, _, z] = pocketvox::grid::split::<8>(path(step)).0;
        world.travel([x - 2, -1, z - 2]).unwrap();
        let ([x, y, z], marker) = (path(step), Block::nth(10 + step as u16));
        if is_digging {
            world.set([x, y, z], Block::AIR).unwrap();
            world.set([x, y - 1, z], marker).unwrap();
        }
        assert_eq!(
            [y + 1, y, y - 1].map(|y| world.get([x, y, z]).unwrap()),
            [hills([x, y + 1, z]), Block::AIR, marker]
        );
    }
    assert!(world.kept_chunks().count() > 1200);
}

#[test]
fn one_script_at_every_budget_succeeds_or_is_refused_by_the_rules() {
    let mut random = Random(11);
    let script: Vec<u8> = (0..260).map(|_| random.below(256) as u8).collect();
    for kind in [0, 7] {
        let enough = (0..4000)
            .find(|&spare| models::world::run_script(kind, spare, Dice::new(&script)) == 0);
        assert!(enough.is_some_and(|spare| spare > 150), "{enough:?}");
    }
    for len in 0..budget::EMPTY_WORLD {
        assert_eq!(
            World::<Air<Block>, _, 4>::over_air(
                &mut vec![0; len][..],
                Region::sized([0; 3], [3; 3])
            )
            .err(),
            Some(Error::Full { needed: budget::EMPTY_WORLD })
        );
    }
}

#[test]
fn an_edit_marks_the_chunks_that_touch_its_cell_and_no_others() {
    let mut world = cube::<4>();
    for (pos, chunks) in
        [([5, 5, 5], 1), ([4, 5, 5], 2), ([7, 7, 5], 4), ([4, 7, 4], 8), ([0, 0, 11], 1)]
    {
        for value in [Block::nth(1), Block::AIR] {
            world.mark_saved();
            world.set(pos, value).unwrap();
            let expected = pocketvox::grid::chunks_covering::<4>(Region::at(pos).with_border(1))
                .intersection(world.window());
            assert_eq!(
                (marked(&mut world), expected.volume()),
                (expected.positions().collect(), chunks)
            );
            assert!(world.unsaved_chunks().eq([pos.map(|n| n / 4)]));
        }
    }
    let edits = world.edits();
    world.set([5; 3], Block::AIR).unwrap();
    world.set_record([4; 3], 1, b"").unwrap();
    assert_eq!((marked(&mut world), world.edits()), (vec![], edits + 1));
}

#[test]
fn an_edit_during_a_rebuild_marks_the_chunk_again() {
    let mut world = cube::<4>();
    world.set([5; 3], Block::nth(1)).unwrap();
    assert_eq!(world.take_remesh(), Some([1; 3]));
    world.set([6; 3], Block::nth(1)).unwrap();
    assert_eq!(marked(&mut world), [[1; 3]]);
}

#[test]
fn a_chest_is_copied_across_a_border_and_a_record_on_air_is_written() {
    let (mut world, mut loaded) = (cube::<10>(), cube::<10>());
    world.set_record([9, 9, 9], 7, b"gold").unwrap();
    world.copy_within(Region::new([8; 3], [9; 3]), [9, 8, 19]).unwrap();
    let file = written(|pipe| world.write_vwr(world.vwr_header()?, pipe, &mut Scratch::new()));
    models::vwr::load(&mut loaded, &file).unwrap();
    assert!(loaded.records().eq([[9, 9, 9], [10, 9, 20]].map(|pos| Record {
        pos,
        kind: 7,
        payload: b"gold"
    })));
    assert_eq!((file.len(), loaded.has_unsaved()), (40 + 27 * 20 + 2 * (154 + 24), false));
}

#[test]
fn a_chunk_holds_a_thousand_values_and_only_what_has_a_palette_refuses_it() {
    let (mut world, cells) = (cube::<10>(), Region::sized([10, 0, 20], [10; 3]));
    cells
        .positions()
        .zip(1..)
        .for_each(|(pos, number)| world.set(pos, Block::nth(number)).unwrap());
    assert!(world.solids().eq(cells.positions().zip((1..).map(Block::nth))));
    let too_many = Err(Error::TooManyValues { chunk: Some([1, 0, 2]) });
    assert_eq!(
        world.write_vch1([1, 0, 2], Pipe::default(), &mut Scratch::new()).map_err(refusal),
        too_many
    );
    assert_eq!(
        world.write_vwr(VwrHeader::new(3), Pipe::default(), &mut Scratch::new()).map_err(refusal),
        too_many
    );
    let mut copy = PaletteChunk::<Block, 10, Fixed<4096>>::new();
    assert_eq!(world.read_chunk([1, 0, 2], &mut copy), too_many);

    cells
        .positions()
        .filter(|pos| pos[0] > 11 || pos[2] == 24)
        .for_each(|pos| world.set(pos, Block::AIR).unwrap());
    let before = cells_of(&world);
    world.compact();
    assert_eq!(
        (cells_of(&world), world.chunk_bytes([1, 0, 2])),
        (before, Some(budget::world_chunk::<Block>([2, 10, 10], 181, 0)))
    );
    assert_eq!(
        models::vch1::decode(&written(|pipe| world.write_vch1(
            [1, 0, 2],
            pipe,
            &mut Scratch::new()
        ))),
        Ok(())
    );
}

#[test]
fn a_load_goes_a_few_chunks_a_call_over_any_base_and_can_start_over() {
    let (file, mut seen) = (written(crate::codec::write_world), [0]);
    let mut reader = VwrReader::open(Cursor::new(&file), &mut seen).unwrap();
    let mut small = World::new(Generator::new(1, |_| Block::nth(2)), Fixed::<70>::new());
    assert!(matches!(
        small.load_vwr(&mut reader, 8, &mut Scratch::new()).map_err(refusal),
        Err(Error::Full { .. })
    ));
    assert_eq!((small.used_bytes(), reader.rows_left()), (budget::EMPTY_WORLD, 8));

    let mut world = World::new(*small.base(), Fixed::<217>::new());
    assert_eq!(
        [3, 3, 3].map(|rows| world.load_vwr(&mut reader, rows, &mut Scratch::new()).unwrap()),
        [Step::Pending, Step::Pending, Step::Done]
    );
    assert_eq!((world.solids().count(), world.records().count(), world.free_bytes()), (2000, 2, 0));
}

#[test]
fn limits_are_refused_and_change_nothing() {
    let (mut world, chunk) = (cube::<10>(), Chunk10::new());
    world.set([1; 3], Block::nth(1)).unwrap();
    for window in
        [Region::sized([0; 3], [6554, 1, 1]), Region::at([214_748_364, 0, 0]), Region::ALL]
    {
        assert_eq!(world.reset(window), Err(Argument::Window.into()));
    }
    assert_eq!(world.travel([i32::MAX, 0, 0]), Err(Argument::Window.into()));
    let long = Record { pos: [0; 3], kind: 0, payload: &[0; 65_536] };
    assert_eq!(
        [world.set_record(long.pos, 0, long.payload), world.put_chunk([0; 3], &chunk, [long])],
        [Err(Argument::Payload.into()); 2]
    );
    assert_eq!(
        world.put_chunk([0; 3], &chunk, [Record { pos: [10, 0, 0], payload: b"", ..long }]),
        Err(Error::OutOfBounds)
    );
    assert_eq!(
        world.paste(&Flat::new(Region::EMPTY, &[]).unwrap(), Region::at([0; 3]), [0; 3]),
        Err(Error::OutOfBounds)
    );
    assert_eq!(
        world.write_vwr(VwrHeader::new(2), Pipe::default(), &mut Scratch::new()).map_err(refusal),
        Err(Error::OutOfBounds)
    );
    assert_eq!(
        format!("{world:?}"),
        format!("World {{ edge: 10, window: {:?}, used_bytes: 38, edits: 2, .. }}", world.window())
    );

    world.reset_over(Air::default(), Region::sized([0; 3], [256, 1, 1])).unwrap();
    assert_eq!(
        (world.vwr_header(), world.reserved_bytes()),
        (Err(Argument::ChunksPerAxis.into()), size_of_val(&world))
    );
    assert_eq!(
        World::<_, _, 8>::over(Air::<Block>::new(), Fixed::<0>::new()).err(),
        Some(Argument::Window.into())
    );
}

#[test]
fn a_faulty_base_gives_wrong_cells_but_no_panic() {
    struct Faulty(std::cell::Cell<u16>);

    impl Cells for Faulty {
        type Voxel = Block;

        fn bounds(&self) -> Region {
            Region::sized([0; 3], [4; 3])
        }

        fn get(&self, _: Pos) -> Option<Block> {
            Some(Block::nth(self.0.replace(self.0.get().wrapping_add(1)) % 61))
        }
    }

    impl Base<4> for Faulty {
        fn identity(&self) -> u32 {
            1
        }

        fn next_record(&self, _: Pos, cursor: &mut usize) -> Option<Record<'_>> {
            *cursor += 1;
            (*cursor == 1).then_some(Record { pos: [99; 3], kind: 0, payload: b"" })
        }
    }

    let base = Faulty(0.into());
    let mut world = World::over(&base, Fixed::<1024>::new()).unwrap();
    world.set([1; 3], Block::nth(500)).unwrap();
    assert_eq!(models::read_box(&world, world.bounds()).len(), 64);
    assert_eq!(
        (world.records().count(), world.get([1; 3]), Base::identity(world.base())),
        (0, Some(Block::nth(500)), 1)
    );
}

#[test]
fn eight_players_far_apart_build_in_one_small_world() {
    let (mut buffer, base) = ([0; 16 * 1024], Generator::new(9, hills::<Block>));
    let window = Region::sized([0, -8, 0], [4096, 16, 4096]);
    let mut world = World::<_, _, 16>::with_window(base, &mut buffer, window).unwrap();
    assert_eq!(
        (world.bounds().size(), world.used_bytes()),
        ([65_536, 256, 65_536], budget::EMPTY_WORLD)
    );
    let random = &mut Random(8);
    let homes = [[0, 0], [65_500, 65_500], [0, 65_500], [32_760, 32_760]]
        .into_iter()
        .chain((0..4).map(|_| [(); 2].map(|()| random.below(65_000) as i32)));
    let houses: Vec<_> = homes.map(|[x, z]| Region::sized([x, -2, z], [12, 6, 12])).collect();
    let wall = |house: &Region, pos: Pos| {
        Block::nth(if (0..3).any(|a| [house.min[a], house.max[a]].contains(&pos[a])) {
            10 + (pos[1] & 3) as u16
        } else {
            0
        })
    };
    // They take turns, a block each.
    for number in 0..houses[0].volume() as usize {
        for house in &houses {
            let pos = house.positions().nth(number).unwrap();
            world.set(pos, wall(house, pos)).unwrap();
        }
    }
    let file = written(|pipe| pocketvox::save::write(&world, &[], pipe, &mut Scratch::new()));
    pocketvox::save::load(&mut world, &file[..], &mut Scratch::new()).unwrap();
    for house in &houses {
        assert!(house.positions().all(|pos| world.get(pos) == Some(wall(house, pos))));
    }
}

#[test]
fn once_maintenance_is_done_no_set_asks_for_it() {
    let (mut world, random) = (cube::<10>(), &mut Random(5));
    let (mut asked, mut refused) = (0, 0);
    for number in 0..6000 {
        let (pos, block) = (random.pos(30), Block::nth(random.below(9) as u16));
        let mut result = Err(Error::NeedsMaintenance);
        if number % 2 == 0 {
            result = world.try_set(pos, block);
            asked += usize::from(result == Err(Error::NeedsMaintenance));
        }
        if result == Err(Error::NeedsMaintenance) {
            while world.maintain() == Step::Pending {}
            result = world.try_set(pos, block);
        }
        match result {
            Ok(()) => assert_eq!(world.get(pos), Some(block)),
            Err(Error::Full { .. }) => refused += 1,
            Err(error) => panic!("{error}"),
        }
    }
    assert!(asked > 10 && refused > 10, "{asked}, {refused}");
}

#[test]
fn marks_that_nobody_takes_give_way_and_none_is_lost() {
    let window = Region::sized([0; 3], [20, 1, 20]);
    let mut world = World::<_, _, 4>::over_air(Fixed::<128>::new(), window).unwrap();
    while world.take_remesh().is_some() {}
    let visited = Region::new([2, 0, 3], [17, 0, 15]);
    for [x, _, z] in visited {
        world.set([4 * x, 0, 4 * z], Block::nth(1)).unwrap();
        world.set([4 * x, 0, 4 * z], Block::AIR).unwrap();
    }
    let unsaved: Vec<_> = world.unsaved_chunks().collect();
    let marked: Vec<_> = std::iter::from_fn(|| world.take_remesh()).collect();
    assert!(visited.positions().all(|chunk| unsaved.contains(&chunk) && marked.contains(&chunk)));
    world.mark_saved();
    assert_eq!((world.has_unsaved(), world.used_bytes()), (false, budget::EMPTY_WORLD));
}

#[test]
fn a_move_asks_only_for_the_meshes_that_it_changes() {
    let window = Region::sized([0; 3], [7, 3, 7]);
    let mut world = World::<Air<Block>, _, 8>::over_air(Fixed::<4>::new(), window).unwrap();
    while world.take_remesh().is_some() {}
    world.travel([1, 0, 0]).unwrap();
    // The new side, the one that was a side, and the one that has become a side.
    let layers: std::collections::BTreeSet<_> =
        (0..3 * 21).map(|_| world.take_remesh().unwrap()[0]).collect();
    assert_eq!((layers, world.take_remesh()), ([1, 6, 7].into(), None));
}
