//! The journal: its commits, and what is left of them after a fault.

#[cfg(feature = "embedded-storage-async")]
mod awaited;
mod memories;
mod mistakes;
mod pace;
mod room;
mod rot;
mod sd_card;
mod slots;

use pocketvox::embedded_io::{ErrorKind, ErrorType, Read, Seek, SeekFrom, Write};
use pocketvox::save::{self, Geometry, Journal, Sram, Status, Storage, Stream};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Argument, Block, Error, Field, Pos, Region, StreamError, World, budget};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::flash::{Fault, Flash, PowerCut};
use crate::models::io::refusal;
use crate::models::journal::{Either, Failure, HOME, LAND, Picture, Roamed, parse, untouched};
use crate::models::terrain::Terrain;
use crate::models::world_model::Model;
use crate::models::{self, Value, field_of};

const NOR: Geometry =
    Geometry { capacity: 64 + 2 * 448, read_size: 4, write_size: 16, erase_size: 64 };
const SRAM: Geometry = Geometry::bytewise(1 + 2 * 300);

fn world(buffer: &mut [u8]) -> Roamed<'_> {
    World::with_window(Terrain::NEW, buffer, HOME).unwrap()
}

fn corner(chunk: Pos) -> Pos {
    chunk.map(|n| 4 * n + 1)
}

fn finish(journal: &mut Either, world: &mut Roamed<'_>, state: &[u8]) -> Result<(), Failure> {
    while journal.step(world, state, 60)? == Step::Pending {}
    Ok(())
}

fn found_in(flash: &Flash) -> Option<Picture> {
    let mut flash = flash.clone();
    flash.calm();
    Either::open(flash, false).picture().unwrap()
}

/// Starts the game, changes a chunk at home and one away, and saves. Returns what it meant to save.
fn visit(flash: &mut Flash, number: u8, is_awaited: bool) -> (Picture, Result<(), Failure>) {
    let (mut land, mut buffer) =
        (found_in(flash).map_or_else(untouched, |found| found.0), [0; 1024]);
    let (mut journal, mut world) = (Either::open(flash.clone(), is_awaited), world(&mut buffer));
    journal.load(&mut world).unwrap();
    for chunk in [HOME.min, [-3 + 4 * i32::from(number % 2), -1, 1]] {
        journal.travel(&mut world, chunk).unwrap();
        world.set(corner(chunk), Block::nth(10 + u16::from(number))).unwrap();
        land.0.extend(Model::of_world(&world).0);
    }
    let result = finish(&mut journal, &mut world, &[number]);
    *flash = journal.flash().clone();
    ((land, vec![number]), result)
}

fn saved(geometry: Geometry, visits: u8) -> Flash {
    let mut flash = Flash::new(geometry);
    (0..visits).for_each(|number| visit(&mut flash, number, false).1.unwrap());
    flash
}

fn cut_everywhere(start: &Flash, number: u8, stride: usize, afterwards: &dyn Fn(&Flash)) {
    let old = found_in(start);
    for power in (0..).step_by(stride) {
        let mut flash = start.clone();
        flash.power = Some(power);
        let (new, result) = visit(&mut flash, number, false);
        let found = found_in(&flash);
        let was_cut = result == Err(StreamError::Io(PowerCut));
        assert!(
            found == Some(new) || (found == old && was_cut),
            "cut after {power} bytes: {result:?}"
        );
        afterwards(&flash);
        if result.is_ok() {
            return assert!(power > 100);
        }
    }
}

#[test]
fn power_is_cut_at_every_byte_of_a_commit_and_of_a_move_and_again_during_the_next() {
    for (geometry, has_ecc) in [(SRAM, false), (NOR, false), (NOR, true)] {
        let mut sides = Vec::new();
        for visits in 0..4 {
            let mut flash = saved(geometry, visits);
            flash.has_ecc = has_ecc;
            let stride = |flash: &Flash| 61 + flash.work_done % 17;
            cut_everywhere(&flash, visits, 1, &|flash| {
                if flash.work_done % 4 == 0 {
                    cut_everywhere(flash, 9, stride(flash), &|_| ());
                }
            });
            visit(&mut flash, visits, false).1.unwrap();
            sides.push(flash.bytes.windows(4).filter(|magic| magic == b"JPVX").count());
        }
        assert_eq!((sides[1], sides[3]), (1, 2), "both an append and a move were cut");
    }
}

#[test]
fn a_commit_has_the_documented_bytes_and_holds_only_what_changed() {
    let (mut buffer, mut sram, scratch) = ([0; 512], [0; 1024], &mut Scratch::<Block, 4>::new());
    let mut world = World::over_air(&mut buffer, Region::sized([-1, 0, 0], [2, 1, 2])).unwrap();
    let mut journal = Journal::new(Sram(&mut sram), 0..1024);
    let mut used = Vec::new();
    for (pos, state) in
        [(Some([-1, 0, 4]), b"a"), (None, b"a"), (None, b"b"), (Some([1, 0, 0]), b"b")]
    {
        pos.into_iter().for_each(|pos| world.set(pos, Block::of::<1>()).unwrap());
        assert_eq!(journal.step(&mut world, state, 256, scratch), Ok(Step::Done));
        used.push(journal.inspect().unwrap().len);
    }
    let (window, state, seal) = (10 + 6, 10 + 1, 16);
    let entry = used[3] - used[2] - seal;
    assert_eq!(used[..3], [64 + entry + window + state + seal, used[0], used[0] + state + seal]);
    assert!(entry <= budget::journal_entry(entry - 13));
    assert!(window + state + seal <= budget::journal_commit(1, 1));

    let words = [1, 0, 512, 1, 1, 1].map(u32::to_le_bytes);
    assert_eq!(sram[..36], [&b"JPVX\x02\x01\x02\x04\0\0\0\0"[..], words.as_flattened()].concat());
    assert_eq!(sram[40..56], *b"RUNS\x01\0\0\0\x40\0\0\0\x40\0\0\0");
    assert_eq!(sram[64 + 6..][..3], [1, 0, 2]);
    assert_eq!(sram[64 + entry..][..3], [6 * 4 + 2, 0, 0]);
    assert_eq!(sram[64 + entry + 6..][..6], [1, 0, 0, 4, 2, 4]);
    assert_eq!(parse(&sram, 1).unwrap().unwrap().state, b"b");
}

/// Fills each chunk of the land with many values, which takes more than 1,000 bytes.
fn build_everywhere(journal: &mut Either, world: &mut Roamed<'_>) -> Picture {
    let mut land = untouched();
    for chunk in LAND.positions() {
        journal.travel(world, [chunk[0].min(1), chunk[1], chunk[2]]).unwrap();
        for (pos, number) in Model::<Block, 4>::cells(chunk).positions().zip(0..) {
            world.set(pos, Block::nth(20 + number % 30)).unwrap();
        }
        land.0.extend(Model::of_world(world).0);
        finish(journal, world, b"built").unwrap();
    }
    (land, b"built".to_vec())
}

#[test]
fn chunks_leave_ram_and_come_back_and_a_failed_read_changes_nothing() {
    let geometry = Geometry { capacity: 64 + 2 * 4096, ..NOR };
    for is_awaited in [false, true] {
        let mut buffer = [0; 900];
        let (mut journal, mut world) =
            (Either::open(Flash::new(geometry), is_awaited), world(&mut buffer));
        let picture = build_everywhere(&mut journal, &mut world);
        assert!(found_in(journal.flash()) == Some(picture.clone()));
        assert!(matches!(save::len(&world, 0, &mut Scratch::new()), Err(Error::Evicted { .. })));
        assert!(matches!(world.travel(LAND.min), Err(Error::Evicted { .. })));

        let (mut failures, erases) = (0, journal.flash().erases);
        for chunk in
            LAND.positions().filter(|chunk| chunk[0] % 2 != 0).collect::<Vec<_>>().repeat(2)
        {
            for good_reads in 0.. {
                let before = Model::of_world(&world);
                journal.flash().good_reads = Some(good_reads);
                let Err(error) = journal.travel(&mut world, chunk) else { break };
                assert!(
                    error == StreamError::Io(Fault::Glitch) && Model::of_world(&world) == before
                );
                failures += 1;
            }
            assert!(
                Model::of_world(&world).0.iter().all(|(chunk, cells)| picture.0.0[chunk] == *cells)
            );
        }
        assert!(failures > 12 && !world.has_unsaved() && journal.flash().erases == erases);

        let mut other = Journal::new(Flash::new(geometry), 0..geometry.capacity);
        let step = other.step(&mut world, &[], 1, &mut Scratch::new());
        assert!(matches!(step, Err(StreamError::Refused(Error::Evicted { .. }))));
    }
}

#[test]
fn a_worn_byte_gives_an_error_and_keeps_the_last_commit() {
    let mut refused = 0;
    for worn in 1..SRAM.capacity as usize {
        let (mut flash, mut stored) = (Flash::new(SRAM), None);
        flash.worn = worn..worn + 1;
        for number in 0..4 {
            match visit(&mut flash, number, false) {
                (new, Ok(())) => stored = Some(new),
                (_, Err(error)) => {
                    assert_eq!(error, Error::NotKept.into());
                    refused += 1;
                }
            }
            assert!(found_in(&flash) == stored, "byte {worn}, save {number}");
        }
    }
    assert!(refused > 300);
}

#[test]
fn a_full_memory_keeps_the_last_commit_and_is_not_worn_by_further_tries() {
    let (mut flash, mut buffer) = (Flash::new(NOR), [0; 4096]);
    let old = visit(&mut flash, 0, false).0;
    let (mut journal, mut world) = (Either::open(flash, false), world(&mut buffer));
    journal.load(&mut world).unwrap();
    world.set_record(corner(HOME.min), 7, &[7; 500]).unwrap();
    let full = |result: Result<(), Failure>| match result {
        Err(StreamError::Refused(Error::Full { needed })) => needed,
        other => panic!("{other:?}"),
    };
    let at_least = full(finish(&mut journal, &mut world, &[]));
    let work_done = journal.flash().work_done;
    let needed = full(finish(&mut journal, &mut world, &[]));
    assert!(2 * 448 < at_least && at_least <= needed && journal.flash().work_done == work_done);
    assert!(found_in(journal.flash()) == Some(old) && world.has_unsaved());

    world.remove_records(corner(HOME.min)).unwrap();
    assert_eq!(finish(&mut journal, &mut world, b"fits"), Ok(()));
    assert_eq!(found_in(journal.flash()).unwrap().1, b"fits");
}

#[test]
fn the_range_that_an_error_or_the_budget_names_is_enough() {
    let try_in = |len: usize| {
        let (mut buffer, mut sram) = ([0; 1024], vec![0; len]);
        let (mut world, scratch) = (world(&mut buffer), &mut Scratch::new());
        world.set_record(corner(HOME.min), 7, &[7; 200]).unwrap();
        let entry_bytes = save::len(&world, 0, scratch).unwrap() - budget::empty_save(0);
        let mut journal = Journal::new(Sram(&mut sram[..]), 0..len as u32);
        let _ = journal.save(&mut world, b"state", scratch);
        (journal.save(&mut world, b"state", scratch).map_err(Error::from), entry_bytes)
    };
    let (Err(Error::Full { needed }), entry_bytes) = try_in(200) else { panic!("it fitted") };
    assert!(try_in(needed).0.is_ok() && try_in(needed - 1).0.is_err());
    assert!(
        needed
            <= budget::journal(
                budget::journal_entry(entry_bytes) + budget::journal_commit(5, 1),
                1
            )
    );
    assert_eq!(try_in(111).0, Err(Argument::Geometry.into()));
    assert_eq!((budget::journal_entry(100), budget::journal_commit(5, 1)), (100 + 25, 5 + 60));
}

#[test]
fn it_never_replaces_a_save_that_it_did_not_load_unless_told_to() {
    let start = saved(SRAM, 2);
    let open = || Journal::new(start.clone(), 1..SRAM.capacity);
    let (mut buffer, mut small, scratch) = ([0; 1024], [0; 24], &mut Scratch::new());

    let (mut journal, mut cramped) = (open(), world(&mut small));
    assert_eq!(journal.step(&mut cramped, &[], 1, scratch), Err(Error::NotLoaded.into()));
    assert!(matches!(
        refusal(journal.load(&mut cramped, scratch).unwrap_err()),
        Error::Full { .. }
    ));
    assert_eq!(journal.save(&mut cramped, &[], scratch), Err(Error::NotLoaded.into()));
    assert_eq!(Model::of_world(&cramped), Model::of_base(&Terrain::NEW, HOME));

    let mut stranger = World::with_window(Air::<Block>::new(), &mut buffer[..], HOME).unwrap();
    assert_eq!(
        journal.load(&mut stranger, scratch),
        Err(Error::WrongBase { saved: 0x7E44, current: 0 }.into())
    );
    assert_eq!(journal.save(&mut stranger, &[], scratch), Err(Error::NotLoaded.into()));
    assert_eq!(journal.storage().work_done, start.work_done);

    journal.start_afresh();
    journal.save(&mut world(&mut buffer), b"new", scratch).unwrap();
    assert!(found_in(journal.storage()) == Some((untouched(), b"new".to_vec())));
}

#[test]
fn a_new_world_over_the_same_base_replaces_everything_and_the_old_one_is_then_refused() {
    let (mut first, mut second) = ([0; 512], [0; 512]);
    let mut journal = Either::open(Flash::new(SRAM), false);
    let mut worlds = [world(&mut first), world(&mut second)];
    for (world, chunk) in worlds.iter_mut().zip([HOME.min, HOME.max]) {
        world.set(corner(chunk), Block::nth(7)).unwrap();
        finish(&mut journal, world, &[]).unwrap();
        let mut land = untouched();
        land.0.extend(Model::of_world(world).0);
        assert!(found_in(journal.flash()) == Some((land, vec![])));
    }
    assert_eq!(finish(&mut journal, &mut worlds[0], &[]), Err(Error::NotLoaded.into()));
}

type Strip<'a> = World<Air<Block>, &'a mut [u8], 4>;

/// A world over air whose window is one chunk.
fn strip(buffer: &mut [u8]) -> Strip<'_> {
    World::over_air(buffer, Region::at([0; 3])).unwrap()
}

#[test]
fn chunks_of_a_new_world_never_leave_ram_for_the_entries_of_the_old() {
    let (mut buffer, mut sram, scratch) = ([0; 2048], vec![0; 1 << 14], &mut Scratch::new());
    let (mut journal, mut world) =
        (Journal::new(Sram(&mut sram[..]), 0..1 << 14), strip(&mut buffer));
    let build = |world: &mut Strip<'_>, block| {
        world.reset(world.window()).unwrap();
        for x in 0..50 {
            world.travel([x, 0, 0]).unwrap();
            world.set([4 * x, 0, 0], block).unwrap();
        }
    };
    build(&mut world, Block::nth(1));
    journal.save(&mut world, &[], scratch).unwrap();

    // One short step has not yet come to most chunks when the buffer runs short.
    build(&mut world, Block::nth(2));
    assert_eq!(journal.step(&mut world, &[], 1, scratch), Ok(Step::Pending));
    for _ in 0..2 {
        for kind in 2..200 {
            let _ = world.set_record([4 * 49, 0, 0], kind, &[0; 8]);
        }
        journal.follow(&mut world, [4 * 49, 0, 0], scratch).unwrap();
    }
    world.remove_records([4 * 49, 0, 0]).unwrap();
    journal.save(&mut world, &[], scratch).unwrap();
    for x in 0..50 {
        journal.travel(&mut world, [x, 0, 0], scratch).unwrap();
        assert_eq!(world.get([4 * x, 0, 0]), Some(Block::nth(2)), "chunk {x}");
    }
}

#[test]
fn a_failed_read_and_then_a_power_cut_leave_the_last_commit_or_the_new() {
    for geometry in [SRAM, NOR] {
        let start = saved(geometry, 1);
        let allowed = [found_in(&start), Some((untouched(), b"new".to_vec()))];
        for (good_reads, power) in (0..4).flat_map(|reads| (0..200).map(move |left| (reads, left)))
        {
            let (mut journal, mut buffer) = (Either::open(start.clone(), false), [0; 512]);
            let mut world = world(&mut buffer);
            journal.load(&mut world).unwrap();
            world.reset(HOME).unwrap();
            journal.flash().good_reads = Some(good_reads);
            let _ = finish(&mut journal, &mut world, b"new");
            (journal.flash().good_reads, journal.flash().power) = (None, Some(power));
            let _ = finish(&mut journal, &mut world, b"new");
            assert!(
                allowed.contains(&found_in(journal.flash())),
                "{good_reads} reads, {power} bytes"
            );
        }
    }
}

#[test]
fn the_plain_parser_reads_whole_journals_of_both_versions() {
    let old = parse(include_bytes!("../frozen/full-1.journal"), 1).unwrap().unwrap();
    assert_eq!((old.entries.len(), old.state), (204, vec![204, 0]));
    for visits in 1..8 {
        let new = parse(&saved(NOR, visits).bytes[64..], 64).unwrap().unwrap();
        assert_eq!(
            (new.entries.len(), new.state),
            (usize::from(visits.min(2)) + 1, vec![visits - 1])
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn every_fault_leaves_the_last_commit_or_the_new(data in vec(any::<u8>(), 0..1000)) {
        models::journal::recovery(&data);
    }

    #[test]
    fn a_load_in_steps_is_saved_whatever_comes_between(data in vec(any::<u8>(), 0..200)) {
        models::journal::loading(&data);
    }

    #[test]
    fn damaged_journals_are_judged_as_a_plain_parser_does(
        visits in 1..5u8,
        is_mended in any::<bool>(),
        flips in vec((1..601usize, any::<u8>()), 0..4),
    ) {
        let mut input = saved(SRAM, visits).bytes;
        input[0] = is_mended.into();
        flips.iter().for_each(|&(at, bits)| input[at] ^= bits);
        let _ = models::journal::decode(&input);
    }
}
