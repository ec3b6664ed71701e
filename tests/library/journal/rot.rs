//! Wrong bits, at rest and as they are read, and bytes of the game's that look like the journal's.

use std::ops::Range;

use pocketvox::save::{CopyError, Geometry, Journal, Status, Storage};
use pocketvox::world::Step;
use pocketvox::{Block, Error, StreamError};

use super::mistakes::{Game, STONE, WOOD, card, game, nor, open, restarted, scratch, sram};
use crate::models::flash::{Fault, Flash};
use crate::models::journal::is_damage;
use crate::models::world_model::Model;

const CHUNKS: i32 = 20;

/// Each chunk of two windows has been saved as stone and then as wood, with moves between the banks.
fn played(flash: Flash) -> (Journal<Flash>, Game) {
    let (mut journal, mut world) = (open(flash), game());
    for block in [STONE, WOOD] {
        for x in 0..CHUNKS {
            journal.travel(&mut world, [x / 10 * 10, 0, 0], &mut scratch()).unwrap();
            world.set([4 * x, 0, 0], block).unwrap();
            if x % 3 == 1 {
                journal.save(&mut world, &[x as u8], &mut scratch()).unwrap();
            }
        }
    }
    (journal, world)
}

fn memories() -> [Flash; 3] {
    [sram(1500), nor(1536, 128), card(4096)]
}

/// Walks over all chunks. Returns how many are not wood, and whether it was told of damage.
fn survey(journal: &mut Journal<Flash>, world: &mut Game) -> (usize, bool) {
    let (mut lost, mut was_told) = (0, false);
    for x in 0..CHUNKS {
        if let Err(error) = journal.travel(world, [x / 10 * 10, 0, 0], &mut scratch()) {
            assert!(is_damage(&error), "{error}");
            was_told = true;
            journal.travel(world, [x / 10 * 10, 0, 0], &mut scratch()).unwrap();
        }
        lost += usize::from(world.get([4 * x, 0, 0]) != Some(WOOD));
    }
    (lost, was_told)
}

/// Starts the game, salvaging if it must, and goes on as [`survey`].
fn start(flash: Flash) -> (Journal<Flash>, Game, usize, bool) {
    let (mut journal, mut world) = (open(flash), game());
    let loaded = journal.load(&mut world, &mut scratch());
    if let Err(error) = &loaded {
        assert!(is_damage(error) && journal.scan() == Ok(Status::Damaged), "{error}");
        assert_eq!(journal.save(&mut world, &[], &mut scratch()), Err(Error::NotLoaded.into()));
        assert_eq!(journal.salvage(), Ok(Status::Recovered));
        journal.load(&mut world, &mut scratch()).unwrap();
    }
    let (lost, was_told) = survey(&mut journal, &mut world);
    (journal, world, lost, was_told || loaded.is_err())
}

#[test]
fn one_wrong_byte_costs_at_most_one_chunk_and_the_game_is_told() {
    for flash in memories() {
        let (good, mut losses) = (played(flash).0.into_storage(), 0);
        for at in (0..good.bytes.len()).filter(|&at| good.bytes[at] != 0xFF) {
            let mut flash = good.clone();
            flash.bytes[at] ^= [1 << (at % 8), 0xFF][at / 8 % 2];
            let (mut journal, mut world, lost, was_told) = start(flash);
            assert!(lost <= usize::from(was_told), "byte {at}: {lost} lost");
            losses += lost;
            if was_told {
                journal.save(&mut world, b"on", &mut scratch()).unwrap();
                let (_, _, still_lost, was_told) = start(journal.into_storage());
                assert!(still_lost <= 1 && !was_told, "byte {at}");
            } else {
                assert_eq!(journal.save(&mut world, b"on", &mut scratch()), Ok(()), "byte {at}");
            }
        }
        assert!(losses > 100);
    }
}

#[test]
fn a_misread_bit_costs_nothing() {
    for flash in memories() {
        let good = played(flash).0.into_storage();
        for (right_reads, noise) in
            (0..60).flat_map(|reads| (0..20).map(move |noise| (reads, noise)))
        {
            let mut flash = good.clone();
            flash.right_reads = Some(right_reads);
            flash.noise = noise * 0x0101_0101 + right_reads as u32;
            let (_, _, lost, was_told) = start(flash);
            assert_eq!((lost, was_told), (0, false), "read {right_reads}, noise {noise}");
        }
    }
}

#[test]
fn damage_during_play_ends_no_saving_and_loses_no_later_commit() {
    for at in (0..1500).step_by(7) {
        let (mut journal, mut world, ..) = start(played(sram(1500)).0.into_storage());
        journal.load(&mut world, &mut scratch()).unwrap();
        journal.storage_mut().bytes[at] ^= 0x10;
        let mut was_told = false;
        for number in 0..30 {
            world.set([41, 1, 1], Block::new(3 + number, 0).unwrap()).unwrap();
            if let Err(error) = journal.save(&mut world, &[], &mut scratch()) {
                assert!(is_damage(&error) && !was_told, "byte {at}: {error}");
                was_told = true;
            }
            if number % 10 == 0 || number == 29 {
                let (_, loaded, lost, is_told) = start(journal.storage().clone());
                assert_eq!(loaded.get([41, 1, 1]), world.get([41, 1, 1]), "byte {at}");
                assert!(lost <= usize::from(was_told || is_told), "byte {at}");
            }
        }
        assert!(!start(journal.into_storage()).3, "a move has left byte {at} behind");
    }
}

#[test]
fn a_failed_flush_and_then_a_power_cut_leave_the_last_commit_or_the_new() {
    for flash in [sram(600), card(2048)] {
        for (good_writes, power) in
            (0..14).flat_map(|good| (0..2400).step_by(37).map(move |power| (good, power)))
        {
            let (mut journal, mut world) = (open(flash.clone()), game());
            journal.save(&mut world, b"old", &mut scratch()).unwrap();
            world.reset(world.window()).unwrap();
            journal.storage_mut().good_writes = Some(good_writes);
            let _ = journal.save(&mut world, b"new", &mut scratch());
            journal.storage_mut().good_writes = None;
            journal.storage_mut().power = Some(if flash.is_disk { power } else { power / 20 });
            let _ = journal.save(&mut world, b"new", &mut scratch());
            let mut flash = journal.into_storage();
            flash.unplug();
            let state = open(flash).read_state(&mut [0; 3]).map(<[u8]>::to_vec);
            assert!(
                matches!(state.as_deref(), Ok(b"old" | b"new")),
                "{good_writes}, {power}: {state:?}"
            );
        }
    }
}

#[test]
fn a_record_that_holds_a_save_at_its_own_offsets_is_only_a_record() {
    let first_commit = || {
        let (mut journal, mut world) = (open(sram(4096)), game());
        world.set([0; 3], STONE).unwrap();
        journal.save(&mut world, &[], &mut scratch()).unwrap();
        (journal, world)
    };
    // A twin with the same history writes the very frames that would be right for these addresses.
    let (mut twin, mut world) = first_commit();
    for number in 0..8 {
        world.set([number; 3].map(|n| n % 4), WOOD).unwrap();
        twin.save(&mut world, &[number as u8], &mut scratch()).unwrap();
    }
    let end = first_commit().0.inspect().unwrap().len;
    for (header_len, power) in (10..30).flat_map(|len| [(len, Some(560)), (len, None)]) {
        let (mut journal, mut world) = first_commit();
        let copy = &twin.storage().bytes[end + header_len..][..300];
        world.set_record([8, 0, 0], 1, copy).unwrap();
        journal.storage_mut().power = power;
        let step = journal.step(&mut world, &[], 999, &mut scratch());
        let loaded = restarted(journal.storage());
        assert_eq!(loaded.get([0; 3]), Some(STONE));
        assert_eq!(loaded.record([8, 0, 0], 1), (step == Ok(Step::Done)).then_some(copy));
    }
}

#[test]
fn a_state_that_has_not_changed_is_not_written_again() {
    let (mut journal, mut world) = (open(sram(1 << 20)), game());
    for number in 0..100 {
        world.set([0; 3], Block::new(1 + number, 0).unwrap()).unwrap();
        journal.save(&mut world, &[7; 3400], &mut scratch()).unwrap();
    }
    assert!(journal.storage().bytes_written < 8000, "{}", journal.storage().bytes_written);
}

#[test]
fn a_state_that_rots_during_play_is_told_once_and_saved_again() {
    let (mut journal, mut world) = (open(sram(1024)), game());
    journal.save(&mut world, b"inventory", &mut scratch()).unwrap();
    let at = journal.inspect().unwrap().len - 16 - 4 - 1;
    journal.storage_mut().bytes[at] ^= 1;
    assert!(journal.read_state(&mut [0; 9]).is_err_and(|error| is_damage(&error)));
    assert_eq!(journal.read_state(&mut [0; 9]), Ok(&[][..]));
    journal.save(&mut world, b"inventory", &mut scratch()).unwrap();
    assert_eq!(open(journal.into_storage()).read_state(&mut [0; 9]), Ok(&b"inventory"[..]));
}

#[test]
fn a_lost_sector_is_told_wherever_a_commit_lies_behind_it() {
    let (mut journal, _) = played(nor(1536, 128));
    let (len, good) = (journal.inspect().unwrap().len, journal.into_storage());
    let sequence = |bank: &usize| good.bytes[bank + 12];
    let live = [0, 768].into_iter().max_by_key(sequence).unwrap();
    for (sector, fill) in (0..(len - 16) / 128).flat_map(|sector| [(sector, 0), (sector, 0xFF)]) {
        let mut flash = good.clone();
        flash.bytes[live + 128 * sector..][..128].fill(fill);
        let (_, _, _, was_told) = start(flash);
        assert!(was_told, "sector {sector}");
    }
}

#[test]
fn one_wrong_byte_costs_a_journal_of_version_1_no_more() {
    let mut losses = 0;
    for at in (0..8192).filter(|at| at % 4096 < 60 || at % 4096 > 4000 || at % 61 == 0) {
        let mut journal = open(sram(8192));
        journal.storage_mut().bytes = include_bytes!("../frozen/full-1.journal").to_vec();
        journal.storage_mut().bytes[at] ^= 1 << (at % 8);
        let was_told = journal.scan() == Ok(Status::Damaged);
        journal.salvage().unwrap();
        let window = pocketvox::Region::sized([0; 3], [204, 1, 1]);
        let mut world = Game::over_air(pocketvox::Fixed::new(), window).unwrap();
        journal.load(&mut world, &mut scratch()).unwrap();
        let lost = (0..204).filter(|x| world.get([4 * x, 0, 0]) != Some(STONE)).count();
        assert!(lost <= usize::from(was_told), "byte {at}: {lost} lost");
        losses += lost;
    }
    assert!(losses > 50);
}

/// A journal that has saved a record and a state. Since then, one bit of these bytes has flipped.
fn rotted_in(bytes: &[u8]) -> (Journal<Flash>, Game) {
    let (mut journal, mut world) = (open(sram(4096)), game());
    world.set_record([0; 3], 1, b"chest").unwrap();
    journal.save(&mut world, b"state", &mut scratch()).unwrap();
    flip(&mut journal, bytes);
    (journal, world)
}

#[test]
fn a_damaged_chunk_that_ram_still_has_is_saved_again_whichever_call_met_it() {
    for is_copied in [false, true] {
        let (mut journal, mut world) = rotted_in(b"chest");
        if is_copied {
            let mut target = open(sram(4096));
            journal.copy_to(&mut target).unwrap_err();
            journal.copy_to(&mut target).unwrap();
            journal = target;
        } else {
            assert!(is_damage(&journal.extent().unwrap_err()));
        }
        while journal.step(&mut world, b"state", 128, &mut scratch()).unwrap() == Step::Pending {}
        assert_eq!(Model::of_world(&restarted(journal.storage())), Model::of_world(&world));
    }
}

#[test]
fn a_damaged_state_stops_only_the_first_copy() {
    let ((mut journal, world), mut target) = (rotted_in(b"state"), open(sram(4096)));
    let first = journal.copy_to(&mut target);
    assert!(matches!(first, Err(CopyError::Source(error)) if is_damage(&error)));
    journal.copy_to(&mut target).unwrap();
    assert_eq!(target.read_state(&mut [0; 5]), Ok(&[][..]));
    assert_eq!(Model::of_world(&restarted(target.storage())), Model::of_world(&world));
}

#[test]
fn damage_is_told_even_if_the_call_that_met_it_fails_for_another_cause() {
    for good_writes in 0..12 {
        let (mut journal, mut world) = rotted_in(b"chest");
        // A failed write makes the next commit move to the other bank, which meets the damage.
        journal.storage_mut().good_writes = Some(0);
        journal.save(&mut world, b"new", &mut scratch()).unwrap_err();
        journal.storage_mut().good_writes = Some(good_writes);
        let saves = [(); 3].map(|()| journal.save(&mut world, b"new", &mut scratch()));
        let told = saves.iter().filter(|saved| saved.as_ref().is_err_and(is_damage));
        assert_eq!(told.count(), 1, "{good_writes} writes: {saves:?}");
    }
}

fn flip(journal: &mut Journal<Flash>, bytes: &[u8]) {
    let memory = &mut journal.storage_mut().bytes;
    let at = memory.windows(bytes.len()).rposition(|found| found == bytes).unwrap();
    memory[at] ^= 1;
}

/// A sign is in the window. A chest is only in the journal, and has rotted there.
fn with_a_rotted_chest_far_away() -> (Journal<Flash>, Game) {
    let (mut journal, mut world) = (open(sram(1024)), game());
    world.set_record([0; 3], 1, b"chest").unwrap();
    journal.travel(&mut world, [50, 0, 0], &mut scratch()).unwrap();
    world.set_record([200, 0, 0], 1, b"sign").unwrap();
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    journal.load(&mut world, &mut scratch()).unwrap();
    flip(&mut journal, b"chest");
    (journal, world)
}

#[test]
fn damage_that_a_save_met_before_it_was_refused_as_full_is_told_by_the_next() {
    let (mut journal, mut world) = with_a_rotted_chest_far_away();
    world.set_record([204, 0, 0], 1, &[7; 600]).unwrap();
    let refused = journal.save(&mut world, &[], &mut scratch());
    assert!(matches!(refused, Err(StreamError::Refused(Error::Full { .. }))));
    world.remove_records([204, 0, 0]).unwrap();
    assert!(journal.save(&mut world, &[], &mut scratch()).is_err_and(|error| is_damage(&error)));
    assert_eq!(journal.save(&mut world, &[], &mut scratch()), Ok(()));
}

#[test]
fn hearing_of_one_damaged_chunk_does_not_let_a_load_pass_over_another() {
    let (mut journal, mut world) = with_a_rotted_chest_far_away();
    assert!(is_damage(&journal.extent().unwrap_err()));
    flip(&mut journal, b"sign");
    assert!(journal.load(&mut world, &mut scratch()).is_err_and(|error| is_damage(&error)));
    assert_eq!(journal.salvage(), Ok(Status::Recovered));
    assert_eq!(journal.load(&mut world, &mut scratch()), Ok(Status::Recovered));
}

#[test]
fn damage_that_was_told_before_the_last_commit_does_not_let_a_copy_pass_over_more() {
    let (mut journal, mut world) = with_a_rotted_chest_far_away();
    assert!(is_damage(&journal.extent().unwrap_err()));
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    flip(&mut journal, b"sign");
    let copied = journal.copy_to(&mut open(sram(1024)));
    assert!(matches!(copied, Err(CopyError::Source(error)) if is_damage(&error)));
}

#[test]
fn a_wiped_header_in_the_sorted_run_hides_no_other_chunk() {
    // A copy has every chunk in its run, which follows a head of 64 bytes.
    let mut copy = open(sram(3000));
    played(sram(1500)).0.copy_to(&mut copy).unwrap();
    let good = copy.into_storage();
    let mut losses = 0;
    for at in 64..64 + 15 * CHUNKS as usize {
        let (mut journal, mut world) = (open(good.clone()), game());
        journal.load(&mut world, &mut scratch()).unwrap();
        journal.storage_mut().bytes[at..at + 3].iter_mut().for_each(|byte| *byte ^= 0x5A);
        // A load has fetched the first window already, so only a new start meets damage there.
        let (lost_in_play, _) = survey(&mut journal, &mut world);
        let (_, _, lost, was_told) = start(journal.into_storage());
        assert!(lost_in_play <= 2 && lost <= 2 * usize::from(was_told), "byte {at}: {lost} lost");
        losses += lost;
    }
    assert!(losses > 100);
}

/// A memory whose reads with these numbers fail as those of a torn word do.
struct Flaky(Flash, Range<usize>);

impl Storage for Flaky {
    type Error = Fault;

    fn geometry(&self) -> Geometry {
        self.0.geometry
    }

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Fault> {
        self.0.read(address, buffer)?;
        if self.1.contains(&self.0.reads) { Err(Fault::TornWord) } else { Ok(()) }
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

    fn is_damage(&self, error: &Fault) -> bool {
        self.0.is_damage(error)
    }
}

#[test]
fn a_word_that_is_unreadable_for_a_moment_cuts_no_moved_or_copied_chunk_short() {
    let (mut journal, mut world) = (open(nor(4096, 2048)), game());
    world.set_record([0; 3], 1, &[7; 700]).unwrap();
    journal.save(&mut world, &[], &mut scratch()).unwrap();
    let good = journal.into_storage();
    for (first, count) in (1..40).flat_map(|first| [1, 2, 3].map(|count| (first, count))) {
        for is_copy in [false, true] {
            let (mut journal, mut world) = (open(Flaky(good.clone(), 0..0)), game());
            journal.load(&mut world, &mut scratch()).unwrap();
            let first = journal.storage().0.reads + first;
            journal.storage_mut().1 = first..first + count;
            // The bank is one erase unit, so the first commit after a restart is a move.
            world.set([5, 0, 0], STONE).unwrap();
            let mut target = open(sram(4096));
            let is_done = match is_copy {
                true => journal.copy_to(&mut target).is_ok(),
                false => journal.save(&mut world, &[], &mut scratch()).is_ok(),
            };
            // Whatever is reported may cost the chunk. Otherwise it must have come through whole.
            if is_done {
                let saved = if is_copy { target.storage() } else { &journal.storage().0 };
                assert_eq!(restarted(saved).record([0; 3], 1), Some(&[7; 700][..]));
            }
        }
    }
}
