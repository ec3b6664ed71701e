//! Edits that must change nothing or take no room, the widest chunk, and saves over a mended base.

use pocketvox::world::{Air, Base, Generator, Scratch};
use pocketvox::{Block, Cells, Error, Fixed, Pos, Record, Region, World, grid, save};

use crate::models::io::written;

const STONE: Block = Block::of::<1>();

/// Stone that cannot be read beyond x = 2.
struct Scratched;

impl Cells for Scratched {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Region::sized([0; 3], [4; 3])
    }

    fn get(&self, _: Pos) -> Option<Block> {
        Some(STONE)
    }

    fn read_box(&self, region: Region, out: &mut [Block]) -> Result<(), Error> {
        out.fill(STONE);
        if region.max[0] > 2 { Err(Error::WriteZero) } else { Ok(()) }
    }
}

impl Base<4> for Scratched {
    fn identity(&self) -> u32 {
        1
    }
}

#[test]
fn a_source_that_cannot_be_read_gives_its_error_and_changes_nothing() {
    let window = Region::sized([0; 3], [2, 1, 1]);
    let mut world = World::<_, _, 4>::over_air(Fixed::<256>::new(), window).unwrap();
    world.fill_box(world.bounds(), Block::of::<2>()).unwrap();
    let edits = world.edits();
    assert_eq!(world.paste(&Scratched, Scratched.bounds(), [2, 0, 0]), Err(Error::WriteZero));
    assert_eq!(world.put_chunk([0; 3], &Scratched, []), Err(Error::WriteZero));
    assert!(world.bounds().positions().all(|pos| world.get(pos) == Some(Block::of::<2>())));
    assert_eq!(world.edits(), edits);
}

#[test]
fn a_fill_that_changes_nothing_is_no_edit_even_in_a_full_buffer() {
    let (rock, window) = (Generator::new(1, |_| STONE), Region::sized([0; 3], [2, 1, 1]));
    let mut world = World::<_, _, 4>::with_window(rock, Fixed::<8>::new(), window).unwrap();
    while world.take_remesh().is_some() {}
    let edits = world.edits();
    assert_eq!(world.fill_box(Region::new([1; 3], [6, 2, 2]), STONE), Ok(()));
    assert_eq!((world.edits(), world.has_unsaved(), world.remesh_len()), (edits, false, 0));
}

#[test]
fn every_cell_of_the_largest_chunk_can_differ_and_still_be_set() {
    let numbered = |pos| Block::from_raw(1 + grid::index::<32>(pos).unwrap() as u16);
    let cells: Vec<_> = Region::sized([0; 3], [32; 3]).positions().map(numbered).collect();
    let mut buffer = vec![0; 1 << 18];
    let mut world =
        World::<Air<Block>, _, 32>::over_air(&mut buffer[..], Region::at([0; 3])).unwrap();
    world.put_chunk([0; 3], &pocketvox::Flat::new(world.bounds(), &cells).unwrap(), []).unwrap();
    for value in [Block::from_raw(50_000), Block::from_raw(50_001), Block::AIR, numbered([9; 3])] {
        world.set([9; 3], value).unwrap();
        assert_eq!(world.get([9; 3]), Some(value));
    }
    assert!(world.bounds().positions().all(|pos| world.get(pos) == Some(numbered(pos))));
}

#[test]
fn a_cell_that_takes_ever_new_values_does_not_widen_its_chunk_again_and_again() {
    let mut world =
        World::<_, _, 16>::over_air(Fixed::<16_384>::new(), Region::at([0; 3])).unwrap();
    for (pos, number) in world.bounds().positions().zip((1..=40).cycle()) {
        world.set(pos, Block::from_raw(number)).unwrap();
    }
    let before = world.used_bytes();
    for number in 100..400 {
        world.set([9; 3], Block::from_raw(number)).unwrap();
        // The reserve grows with the delta.
        assert!(
            world.used_bytes() <= before + 2 * (2 * 24),
            "only the palette grows, to 64 values"
        );
    }
}

/// A yard with a chest and a sign. Its second edition has a key in the middle, and the sign elsewhere.
struct Yard {
    is_mended: bool,
}

const KEY: (Pos, Block) = ([4, 1, 4], Block::of::<9>());
const CHEST: Record<'_> = Record { pos: [0, 1, 0], kind: 1, payload: b"gold" };

impl Cells for Yard {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Region::sized([0; 3], [10; 3])
    }

    fn get(&self, pos: Pos) -> Option<Block> {
        let ground = if pos[1] == 0 { STONE } else { Block::AIR };
        Some(if self.is_mended && pos == KEY.0 { KEY.1 } else { ground })
    }
}

impl Base<10> for Yard {
    fn identity(&self) -> u32 {
        7
    }

    fn next_record(&self, _: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let sign = Record { pos: [9, 1, self.is_mended.into()], kind: 2, payload: b"Keep out" };
        *cursor += 1;
        [CHEST, sign].get(*cursor - 1).copied()
    }
}

#[test]
fn a_mend_shows_inside_the_players_fence_and_beside_an_opened_chest() {
    let mut played = World::over(Yard { is_mended: false }, Fixed::<1024>::new()).unwrap();
    let (plot, inside) = (Region::new([1; 3], [8, 2, 8]), Region::new([2, 1, 2], [7, 2, 7]));
    let fence = plot.positions().filter(|&pos| !inside.contains(pos));
    fence.clone().for_each(|pos| played.set(pos, Block::of::<5>()).unwrap());
    played.set_record(CHEST.pos, CHEST.kind, b"").unwrap();
    let file = written(|pipe| save::write(&played, &[], pipe, &mut Scratch::new()));

    let mut mended = World::over(Yard { is_mended: true }, Fixed::<1024>::new()).unwrap();
    save::load(&mut mended, &file[..], &mut Scratch::new()).unwrap();
    assert!(fence.into_iter().all(|pos| mended.get(pos) == Some(Block::of::<5>())));
    assert_eq!(mended.get(KEY.0), Some(KEY.1));
    assert_eq!(
        [(CHEST.pos, 1), ([9, 1, 0], 2), ([9, 1, 1], 2)]
            .map(|(pos, kind)| mended.record(pos, kind)),
        [Some(&b""[..]), None, Some(b"Keep out")]
    );
}

#[test]
fn a_new_block_does_not_inherit_a_dug_out_chest_and_a_refusal_leaves_both() {
    let mut world = World::over(Yard { is_mended: false }, Fixed::<100>::new()).unwrap();
    world.set(CHEST.pos, Block::of::<54>()).unwrap();
    let refused = world.set_with_records(CHEST.pos, STONE, [(2, &[7; 90][..])]);
    assert!(matches!(refused, Err(Error::Full { .. })));
    assert_eq!(
        (world.get(CHEST.pos), world.record(CHEST.pos, 1)),
        (Some(Block::of::<54>()), Some(CHEST.payload))
    );
    world.set_with_records(CHEST.pos, STONE, []).unwrap();
    assert_eq!((world.get(CHEST.pos), world.record(CHEST.pos, 1)), (Some(STONE), None));
}

#[test]
fn a_source_that_changes_its_answers_is_refused_and_changes_nothing() {
    let (honest_answers, mut refused) = (std::cell::Cell::new(0usize), 0);
    let fickle = Generator::new(1, |[x, y, z]: Pos| {
        let is_honest = honest_answers.replace(honest_answers.get().saturating_sub(1)) != 0;
        Block::from_raw(if is_honest { (x ^ y ^ z) as u16 & 1 } else { 2 + x as u16 })
    });
    for answers in 0..200 {
        let mut world =
            World::<_, _, 4>::over_air(Fixed::<512>::new(), Region::at([0; 3])).unwrap();
        honest_answers.set(answers);
        if let Err(error) = world.put_chunk([0; 3], &fickle, []) {
            assert_eq!(
                (error, world.solids().count()),
                (pocketvox::Argument::ImpureBase.into(), 0)
            );
            refused += 1;
        }
    }
    assert!(refused > 0);
}

#[test]
fn a_search_takes_what_the_base_cannot_read_for_air() {
    let window = Region::at([0; 3]);
    let world = World::<_, _, 4>::with_window(Scratched, Fixed::<64>::new(), window).unwrap();
    assert_eq!(world.solids().count(), 0);
}

#[test]
fn a_set_at_a_corner_of_eight_far_chunks_reaches_the_stated_bound() {
    let window = Region::sized([1 << 20; 3], [2; 3]);
    let mut world = World::<_, _, 4>::over_air(Fixed::<512>::new(), window).unwrap();
    while world.take_remesh().is_some() {}
    let bound = world.used_bytes() + world.worst_set_bytes();
    world.set(world.bounds().min.map(|n| n + 4), STONE).unwrap();
    assert_eq!(world.used_bytes(), bound);
}

#[test]
fn compacting_gives_back_the_reserve_of_a_chunk_that_is_gone() {
    let new = || {
        let window = Region::sized([0; 3], [2, 1, 1]);
        World::<_, _, 4>::over_air(Fixed::<1024>::new(), window).unwrap()
    };
    let (mut world, mut plain) = (new(), new());
    for (pos, kind) in Region::sized([0; 3], [4; 3]).positions().zip(1..) {
        world.set(pos, Block::new(kind, 0).unwrap()).unwrap();
    }
    for world in [&mut world, &mut plain] {
        world.set([5, 0, 0], STONE).unwrap();
        world.revert_chunk([0; 3]).unwrap();
        world.mark_saved();
        while world.take_remesh().is_some() {}
        world.compact();
    }
    assert_eq!(world.reserve_bytes(), plain.reserve_bytes());
}

#[test]
fn a_mark_with_no_room_is_kept_however_many_chunks_have_been_taken() {
    let window = Region::sized([0; 3], [3, 3, 3]);
    for (taken, chunk) in (0..27).flat_map(|taken| window.positions().map(move |at| (taken, at))) {
        // The buffer holds one changed cell and the reserve, and so few of its neighbours' marks.
        let mut world = World::<_, _, 4>::over_air(Fixed::<48>::new(), window).unwrap();
        (0..taken).for_each(|_| _ = world.take_remesh());
        world.set(chunk.map(|n| 4 * n), STONE).unwrap();
        let marked: Vec<_> = std::iter::from_fn(|| world.take_remesh()).collect();
        let touched = Region::new(chunk.map(|n| n - 1), chunk).intersection(window);
        assert!(touched.positions().all(|at| marked.contains(&at)), "{taken}, {chunk:?}");
    }
}
