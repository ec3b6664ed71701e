//! More chunks than RAM or the table holds, full journals, and copies.

use std::collections::BTreeMap;

use pocketvox::save::{CopyError, TableRow};

use super::mistakes::{Game, STONE, WOOD, game, nor, open, restarted, scratch, sram};
use super::*;

/// Puts a stone in chunk after chunk, and saves after each, until that fails. Returns how many are saved.
fn fill_up<S: Storage>(journal: &mut Journal<S>, world: &mut Game) -> i32 {
    let saved = (0..).take_while(|&x| {
        journal.travel(world, [x / 10 * 10, 0, 0], &mut scratch()).unwrap();
        world.set([4 * x, 0, 0], STONE).unwrap();
        journal.save(world, &(x as u16 + 1).to_le_bytes(), &mut scratch()).is_ok()
    });
    saved.count() as i32
}

fn count_stones<S: Storage>(storage: S) -> i32 {
    let (mut journal, mut world) = (open(storage), game());
    assert_eq!(journal.resume(&mut world, &mut scratch()).unwrap(), Status::Good);
    let is_stone = |x: &i32| {
        journal.travel(&mut world, [x / 10 * 10, 0, 0], &mut scratch()).unwrap();
        world.get([4 * x, 0, 0]) == Some(STONE)
    };
    (0..1000).filter(is_stone).count() as i32
}

#[test]
fn any_box_of_chunks_is_found_with_a_table_of_any_size() {
    let mut dice =
        (1..).map(|n: u32| (n.wrapping_mul(0x9E37_79B1) ^ n << 7).wrapping_mul(0x85EB_CA6B) >> 12);
    let mut near = |reach: u32| (dice.next().unwrap() % (2 * reach + 1)) as i32 - reach as i32;
    let (mut flash, mut expected) = (nor(1 << 16, 1024), BTreeMap::new());
    for rows in [8, 300, 8, 40] {
        let table = vec![TableRow::EMPTY; rows];
        let mut journal: Journal<_, 256, _> =
            Journal::with_table(&mut flash, 0..1 << 16, 0, 1, table);
        let mut buffer = [0; 1500];
        let mut world =
            World::<_, _, 4>::over_air(&mut buffer[..], Region::sized([0; 3], [3, 2, 3])).unwrap();
        journal.resume(&mut world, &mut scratch()).unwrap();
        journal.set_commit_spacing(0);
        for turn in 0..250 {
            journal.travel(&mut world, [near(5), near(2), near(5)], &mut scratch()).unwrap();
            for chunk in world.window() {
                assert_eq!(
                    world.get(corner(chunk)),
                    Some(*expected.get(&chunk).unwrap_or(&Block::AIR))
                );
            }
            for _ in 0..2 {
                let chunk = world.window().min.map(|low| low + near(1).abs());
                let block = if near(2) == 0 { Block::AIR } else { Block::nth(1 + turn) };
                world.set(corner(chunk), block).unwrap();
                expected.insert(chunk, block);
            }
            let _ = journal.step(&mut world, &[], 200, &mut scratch()).unwrap();
            if turn % 10 == 9 {
                journal.save(&mut world, &[], &mut scratch()).unwrap();
            }
        }
    }
    assert!(expected.len() > 500);
}

#[test]
fn one_commit_may_have_more_chunks_than_the_table_has_rows() {
    let (mut journal, mut world) = (open(sram(32 * 1024)), game());
    for x in 0..300 {
        world.travel([x, 0, 0]).unwrap();
        world.set([4 * x, 0, 0], STONE).unwrap();
    }
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    assert_eq!(count_stones(journal.storage().clone()), 300);
    world.set([4 * 300, 0, 0], STONE).unwrap();
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    assert_eq!(count_stones(journal.into_storage()), 301);
}

/// Fills the buffer at two places in turn. Returns their lowest chunks' x, and what they hold.
fn two_full_windows<'a, S: Storage>(
    journal: &mut Journal<S>,
    buffer: &'a mut [u8],
) -> (Strip<'a>, [(i32, Model<Block, 4>); 2]) {
    let mut world = World::over_air(buffer, Region::sized([0; 3], [6, 1, 1])).unwrap();
    let houses = [0, 100].map(|home| {
        journal.travel(&mut world, [home, 0, 0], &mut scratch()).unwrap();
        let kinds = (0..).take_while(|&n| {
            world.set_record([4 * home + n % 24, 0, 0], n as u16, &[7; 9]).is_ok()
        });
        assert!(kinds.count() > 20);
        journal.save(&mut world, &[], &mut scratch()).unwrap();
        (home, Model::of_world(&world))
    });
    (world, houses)
}

#[test]
fn a_window_that_fitted_once_can_be_entered_again_from_one_as_full() {
    let (mut journal, mut buffer) = (open(sram(32 * 1024)), [0; 1200]);
    let (mut world, houses) = two_full_windows(&mut journal, &mut buffer);
    for ((home, house), good_reads) in houses.iter().cycle().zip(0..40) {
        let before = Model::of_world(&world);
        journal.storage_mut().good_reads = Some(good_reads / 2);
        if journal.travel(&mut world, [*home, 0, 0], &mut scratch()).is_err() {
            assert_eq!(Model::of_world(&world), before);
        }
        journal.storage_mut().calm();
        journal.travel(&mut world, [*home, 0, 0], &mut scratch()).unwrap();
        assert_eq!(&Model::of_world(&world), house);
    }
}

#[test]
fn damage_on_the_way_back_from_a_failed_move_of_the_window_is_told() {
    for good_reads in 0..40 {
        let (mut journal, mut buffer) = (open(sram(32 * 1024)), [0; 1200]);
        let (mut world, [_, (home, house)]) = two_full_windows(&mut journal, &mut buffer);
        let memory = &mut journal.storage_mut().bytes;
        let last_record = memory.windows(9).rposition(|bytes| bytes == [7; 9]).unwrap();
        memory[last_record] ^= 1;
        journal.storage_mut().good_reads = Some(good_reads);
        let away = journal.travel(&mut world, [0; 3], &mut scratch());
        journal.storage_mut().calm();
        let back = [(); 2].map(|()| journal.travel(&mut world, [home, 0, 0], &mut scratch()));
        let saved = journal.save(&mut world, &[], &mut scratch());
        let mut errors = [away, back[0], back[1], saved].into_iter().filter_map(Result::err);
        let was_told = errors.any(|error| models::journal::is_damage(&error));
        assert!(was_told || Model::of_world(&world) == house, "{good_reads} reads");
    }
}

#[test]
fn a_journal_tells_how_full_it_is_and_a_full_one_takes_a_commit_that_makes_it_smaller() {
    let (mut journal, mut world) = (open(sram(32 * 1024)), game());
    assert!(journal.usage().is_ok_and(|usage| usage.used < 100 && usage.capacity == 16 * 1024));
    // Version 1 held 818.
    let saved = fill_up(&mut journal, &mut world);
    assert!(saved >= 818 && journal.usage().unwrap().used > 16 * 1024 - 40, "{saved}");
    assert_eq!(count_stones(journal.storage().clone()), saved);

    let work_done = journal.storage().work_done;
    let mut steps = (0..200).map(|_| journal.step(&mut world, &[0; 2], 128, &mut scratch()));
    assert!(steps.any(|step| matches!(step, Err(StreamError::Refused(Error::Full { .. })))));
    assert_eq!(journal.storage().work_done, work_done);

    for x in saved - 15..=saved {
        journal.travel(&mut world, [x / 10 * 10, 0, 0], &mut scratch()).unwrap();
        world.set([4 * x, 0, 0], Block::AIR).unwrap();
    }
    journal.save(&mut world, &[0; 2], &mut scratch()).unwrap();
    assert_eq!(count_stones(journal.into_storage()), saved - 15);
}

#[test]
fn a_full_journal_of_version_1_loads_and_carries_on_through_power_cuts() {
    let mut start = sram(8192);
    start.bytes = include_bytes!("../frozen/full-1.journal").to_vec();
    assert_eq!(count_stones(start.clone()), 204);
    for power in (0..).step_by(397) {
        let (mut journal, mut world) = (open(start.clone()), game());
        journal.resume(&mut world, &mut scratch()).unwrap();
        journal.storage_mut().power = Some(power);
        world.set([4 * 204, 0, 0], STONE).unwrap();
        let saved = journal.save(&mut world, b"v2", &mut scratch());
        journal.storage_mut().calm();
        assert_eq!(count_stones(journal.storage_mut()), 204 + i32::from(saved.is_ok()));
        if saved.is_ok() {
            break;
        }
    }
}

#[test]
fn a_full_save_is_copied_to_a_larger_journal_where_its_world_goes_on() {
    let mut small = open(sram(4096));
    let saved = fill_up(&mut small, &mut game());
    let mut world = restarted_through(&mut small);
    world.set([4 * saved, 0, 0], STONE).unwrap();
    world.set_record([4 * saved, 0, 0], 1, &[1; 99]).unwrap();
    small.save(&mut world, &[], &mut scratch()).unwrap_err();

    let too_small = small.copy_to(&mut open(nor(2048, 256)));
    assert!(matches!(
        too_small,
        Err(CopyError::Target(StreamError::Refused(Error::Full { needed: 4096.. })))
    ));

    let (mut large, mut other) = (open(nor(16 * 1024, 1024)), game());
    other.set([1; 3], WOOD).unwrap();
    large.save(&mut other, &[], &mut scratch()).unwrap();
    assert_eq!(small.copy_to(&mut large), Err(CopyError::Target(Error::NotLoaded.into())));
    large.start_afresh();
    for power in (0..).step_by(211) {
        large.storage_mut().power = Some(power);
        if small.copy_to(&mut large).is_ok() {
            break;
        }
        assert_eq!(restarted(large.storage()).get([1; 3]), Some(WOOD));
    }
    large.storage_mut().calm();
    assert_eq!(large.read_state(&mut [0; 2]).unwrap(), (saved as u16).to_le_bytes());
    assert_eq!(count_stones(large.storage().clone()), saved);

    large.save(&mut world, &[], &mut scratch()).unwrap();
    assert_eq!(count_stones(large.into_storage()), saved + 1);
    assert_eq!(small.save(&mut world, &[], &mut scratch()), Err(Error::NotLoaded.into()));
}

#[test]
fn a_copy_is_not_done_while_it_lacks_chunks_that_were_written_but_not_committed() {
    let (mut source, mut target, mut world) = (open(sram(4096)), open(sram(4096)), game());
    source.save(&mut world, &[], &mut scratch()).unwrap();
    world.set([0; 3], STONE).unwrap();
    assert_eq!(source.step(&mut world, &[], 1, &mut scratch()), Ok(Step::Pending));
    source.copy_to(&mut target).unwrap();
    while target.step(&mut world, &[], 128, &mut scratch()).unwrap() == Step::Pending {}
    assert_eq!(restarted(target.storage()).get([0; 3]), Some(STONE));
}

/// A world that has only its window in RAM, which holds the next chunk to be filled.
fn restarted_through(journal: &mut Journal<Flash>) -> Game {
    let mut world = game();
    journal.resume(&mut world, &mut scratch()).unwrap();
    let next = u16::from_le_bytes(journal.read_state(&mut [0; 2]).unwrap().try_into().unwrap());
    journal.travel(&mut world, [next.into(), 0, 0], &mut scratch()).unwrap();
    world
}

#[cfg(feature = "embedded-storage-async")]
#[test]
fn an_awaited_journal_is_copied_too() {
    use crate::models::flash::awaited::{Driver, block_on};

    let geometry = Geometry { capacity: 4096, ..NOR };
    let mut filled = open(Flash::new(geometry));
    let saved = fill_up(&mut filled, &mut game());
    let awaited = |flash| save::AsyncJournal::<_, 1024>::new(Driver(flash), 0..4096);
    let mut target = awaited(Flash::new(geometry));
    block_on(awaited(filled.into_storage()).copy_to(&mut target)).unwrap();
    assert_eq!(count_stones(target.into_storage().0), saved);
}

#[test]
fn edits_are_refused_while_neither_window_could_be_read() {
    /// Every read fails from a count on.
    struct Dying(Flash, usize);

    impl Storage for Dying {
        type Error = Fault;

        fn geometry(&self) -> Geometry {
            self.0.geometry()
        }

        fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
            self.1 = self.1.checked_sub(1).ok_or(Fault::Glitch)?;
            self.0.read(address, buffer)
        }

        fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Fault> {
            self.0.write(address, bytes)
        }

        fn erase(&mut self, address: u32, len: u32) -> Result<(), Fault> {
            self.0.erase(address, len)
        }

        fn sync(&mut self) -> Result<(), Fault> {
            self.0.sync()
        }
    }

    let (mut journal, mut buffer) = (open(Dying(sram(8192), usize::MAX)), [0; 1200]);
    let (mut world, houses) = two_full_windows(&mut journal, &mut buffer);
    let mut refusals = 0;
    for good_reads in 0..30 {
        journal.storage_mut().1 = good_reads;
        if journal.travel(&mut world, [0; 3], &mut scratch()).is_err() {
            let is_refused =
                matches!(world.record_mut([400, 0, 0], 999), Err(Error::Evicted { .. }));
            assert!(is_refused || Model::of_world(&world) == houses[1].1);
            refusals += usize::from(is_refused);
        }
        journal.storage_mut().1 = usize::MAX;
        journal.travel(&mut world, [100, 0, 0], &mut scratch()).unwrap();
        assert_eq!(Model::of_world(&world), houses[1].1);
    }
    assert!(refusals > 0);
}

#[test]
fn a_commit_makes_room_for_an_edit_that_was_just_refused() {
    let (mut journal, scratch) = (open(sram(8192)), &mut Scratch::new());
    let mut world =
        World::<_, _, 4>::over_air(pocketvox::Fixed::<128>::new(), Region::at([0; 3])).unwrap();
    journal.save(&mut world, &[], scratch).unwrap();
    let refused = (0..100).find(|&x| {
        journal.travel(&mut world, [x, 0, 0], scratch).unwrap();
        world.set([4 * x, 0, 0], STONE).is_err()
    });
    journal.save(&mut world, &[], scratch).unwrap();
    assert_eq!(world.set([4 * refused.unwrap(), 0, 0], STONE), Ok(()));
}
