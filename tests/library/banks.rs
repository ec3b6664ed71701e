//! Banks, and whole saves in them.

use pocketvox::embedded_io::{Read, Write};
use pocketvox::save::{self, Banks, Geometry, Saving, Sram, Status, Storage};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Argument, Block, Error, Region, StreamError, World, budget};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::Value;
use crate::models::banks::{boot, store};
use crate::models::flash::{Flash, PowerCut};
use crate::models::save::{Game, new_game};
use crate::models::world_model::Model;

const NOR: Geometry =
    Geometry { capacity: 64 + 2 * 192, read_size: 4, write_size: 16, erase_size: 64 };

fn edit(world: &mut Game, number: u16) {
    world.set([-(number as i32), -2, 1], Block::nth(10 + number)).unwrap();
}

#[test]
fn power_is_cut_at_every_byte_of_a_save_and_again_during_the_next() {
    for (geometry, earlier_saves) in [(NOR, 0), (NOR, 2), (Geometry::bytewise(201), 2)] {
        let mut flash = Flash::new(geometry);
        (0..earlier_saves).for_each(|_| store(&mut flash, &mut new_game(), b"old", 1).unwrap());
        cut_everywhere(&flash, 1, &|flash| cut_everywhere(flash, 2, &|_| ()));
    }
}

fn cut_everywhere(start: &Flash, number: u16, afterwards: &dyn Fn(&Flash)) {
    let old = boot(&mut start.clone()).1;
    for power in 0.. {
        let mut flash = start.clone();
        let mut world = boot(&mut flash).0;
        edit(&mut world, number);
        flash.power = Some(power);
        let result = store(&mut flash, &mut world, b"new", usize::MAX);
        let (found, new) = (boot(&mut flash).1, Some((Model::of_world(&world), b"new".to_vec())));
        assert!(
            found == new || (found == old && result == Err(StreamError::Io(PowerCut))),
            "cut after {power} bytes"
        );
        afterwards(&flash);
        if result.is_ok() {
            return assert!(power > 100);
        }
    }
}

fn bank(sequence: u32, payload: u8) -> Vec<u8> {
    let body = [&b"PVXB"[..], &sequence.to_le_bytes(), &[1, 0, 0, 0, payload]].concat();
    [&body[..], &crc32c(&body).to_le_bytes()].concat()
}

fn crc32c(bytes: &[u8]) -> u32 {
    let bits = bytes.iter().flat_map(|byte| (0..8).map(move |place| u32::from(byte >> place & 1)));
    !bits.fold(!0, |crc, bit| (crc >> 1) ^ (((crc ^ bit) & 1) * 0x82F6_3B78))
}

#[test]
fn a_banks_checksum_tells_one_valid_save_from_another() {
    let image = |state: &[u8]| {
        let mut flash = Flash::new(Geometry::bytewise(201));
        store(&mut flash, &mut new_game(), state, 1).unwrap();
        flash
    };
    let mut torn = image(b"new");
    torn.bytes[13..64].copy_from_slice(&image(b"old").bytes[13..64]);
    assert_eq!(Banks::new(torn, 1..201).scan(), Ok(Status::Damaged));
}

fn found_in(memory: &mut [u8]) -> (Status, Option<u8>) {
    let len = memory.len() as u32;
    let (mut banks, mut payload) = (Banks::new(Sram(memory), 0..len), [0; 2]);
    (
        banks.scan().unwrap(),
        banks.reader().ok().map(|mut reader| {
            (reader.read(&mut payload).unwrap() == 1).then_some(payload[0]).unwrap()
        }),
    )
}

#[test]
fn the_sequence_number_wraps_round() {
    let mut memory = [bank(u32::MAX - 2, 1), bank(u32::MAX - 1, 2)].concat();
    for (payload, sequence) in (3..).zip([u32::MAX, 0, 1, 2]) {
        let mut banks = Banks::new(Sram(&mut memory[..]), 0..34);
        let mut writer = banks.writer(1).unwrap();
        writer.write_all(&[payload]).unwrap();
        writer.flush().unwrap();
        writer.commit().unwrap();
        assert_eq!(memory[17 * usize::from(1 - payload % 2)..][..17], bank(sequence, payload));
        assert_eq!(found_in(&mut memory), (Status::Good, Some(payload)));
    }
}

#[test]
fn a_scan_tells_no_save_from_a_good_one_from_a_damaged_one() {
    for blank in [0, 0xFF, 0x5A] {
        assert_eq!(found_in(&mut [blank; 34]), (Status::Empty, None));
        assert_eq!(found_in(&mut [bank(0, 1), vec![blank; 17]].concat()), (Status::Good, Some(1)));
        assert_eq!(
            found_in(&mut [vec![blank; 17], bank(5, 1)].concat()),
            (Status::Recovered, Some(1))
        );
    }
    for bit in 0..17 * 8 {
        let damaged = |mut bank: Vec<u8>| {
            bank[bit / 8] ^= 1 << (bit % 8);
            bank
        };
        assert_eq!(
            found_in(&mut [bank(0, 1), damaged(bank(1, 2))].concat()),
            (Status::Recovered, Some(1))
        );
        assert_eq!(
            found_in(&mut [damaged(bank(0, 1)), vec![0; 17]].concat()),
            (Status::Damaged, None)
        );
        assert_eq!(
            found_in(&mut [vec![0; 17], damaged(bank(3, 1))].concat()),
            (Status::Damaged, None)
        );
        let (status, payload) = found_in(&mut [damaged(bank(4, 1)), bank(5, 2)].concat());
        assert!(payload == Some(2) && (status == Status::Good || (32..64).contains(&bit)));
    }
}

#[test]
fn ranges_that_do_not_suit_the_storage_and_payloads_that_do_not_fit_are_refused() {
    let capacity = |geometry, range| Banks::new(Flash::new(geometry), range).capacity();
    assert_eq!((capacity(NOR, 0..448), budget::banks(176, 64)), (Ok(176), 384));
    let odd = [
        Geometry { read_size: 0, ..NOR },
        Geometry { write_size: 48, ..NOR },
        Geometry { capacity: 2048, write_size: 512, ..NOR },
    ];
    let wrong = [(NOR, 32..448), (NOR, 0..512), (NOR, 0..127), (Geometry::bytewise(31), 0..31)];
    for (geometry, range) in
        wrong.into_iter().chain(odd.map(|geometry| (geometry, 0..geometry.capacity)))
    {
        assert_eq!(capacity(geometry, range), Err(Argument::Geometry.into()));
    }

    let mut banks = Banks::new(Flash::new(NOR), 0..448);
    assert_eq!(banks.writer(177).err(), Some(Error::Full { needed: 512 }.into()));
    let mut writer = banks.writer(2).unwrap();
    assert_eq!(
        (writer.write(b"abc"), writer.write(b"a")),
        (Err(Argument::Announced.into()), Ok(1))
    );
    assert_eq!(writer.commit(), Err(Argument::Announced.into()));
    assert_eq!(banks.into_storage().work_done, 0);
    assert_eq!(Sram(&mut [0; 4][..]).write(3, b"ab"), Err(Error::OutOfBounds));
}

#[test]
fn a_step_after_an_edit_says_so_and_the_older_copy_survives() {
    let mut flash = Flash::new(Geometry { capacity: 64 + 2 * 1024, ..NOR });
    store(&mut flash, &mut new_game(), b"old", 1).unwrap();
    let (mut world, old) = boot(&mut flash);
    world.fill_box(Region::new([-1, -1, 0], [0, 0, 0]), Block::nth(7)).unwrap();
    let (start, mut reading_back) = (flash, 0);
    for steps in 0.. {
        let (mut flash, new) = (start.clone(), Some((Model::of_world(&world), vec![7; 600])));
        let (mut banks, mut saving) =
            (Banks::new(&mut flash, 64..64 + 2048), Saving::new(&world, &[7; 600]));
        if (0..steps)
            .any(|_| saving.step(&mut world, &mut banks, 0, &mut Scratch::new()) == Ok(Step::Done))
        {
            assert_eq!(
                (
                    reading_back,
                    steps >= 12,
                    saving.step(&mut world, &mut banks, 1, &mut Scratch::new())
                ),
                (2, true, Ok(Step::Done))
            );
            break;
        }
        world.set([0; 3], Block::nth(20 + steps)).unwrap();
        assert_eq!(
            saving.step(&mut world, &mut banks, 1, &mut Scratch::new()),
            Err(Error::Edited.into())
        );
        // In the last steps, the new copy is whole and is being read back.
        let found = boot(&mut flash.clone()).1;
        reading_back += usize::from(found != old);
        assert!(world.has_unsaved() && if reading_back == 0 { found == old } else { found == new });
    }
}

#[test]
fn a_step_with_another_world_of_as_many_edits_is_refused() {
    let edits: [fn(&mut Game); 6] = [
        |world| world.set([0; 3], Block::nth(7)).unwrap(),
        |world| world.set([0; 3], Block::nth(8)).unwrap(),
        |world| world.set([1, 0, 0], Block::nth(7)).unwrap(),
        |world| world.fill_box(Region::new([0; 3], [1, 0, 0]), Block::nth(7)).unwrap(),
        |world| world.set_record([0; 3], 5, b"a").unwrap(),
        |world| world.set_record([0; 3], 5, b"b").unwrap(),
    ];
    let game = |number: usize| {
        let mut world = new_game();
        edits[number](&mut world);
        edit(&mut world, 3);
        world
    };
    for (first, second) in (0..36).map(|pair| (pair / 6, pair % 6)) {
        let (mut world, mut memory, scratch) = (game(first), [0; 512], &mut Scratch::new());
        let (mut banks, mut saving) =
            (Banks::new(Sram(&mut memory[..]), 0..512), Saving::new(&world, b""));
        assert_eq!(saving.step(&mut world, &mut banks, 1, scratch), Ok(Step::Pending));
        assert_eq!(
            saving.step(&mut game(second), &mut banks, usize::MAX, scratch),
            if first == second { Ok(Step::Done) } else { Err(Error::Edited.into()) }
        );
    }
}

#[test]
fn a_save_that_another_write_interrupts_starts_over() {
    let (mut world, mut memory, scratch) = (new_game::<Block>(), [0; 256], &mut Scratch::default());
    let (mut banks, mut saving) =
        (Banks::new(Sram(&mut memory[..]), 0..256), Saving::new(&world, b"mine"));
    assert_eq!(saving.step(&mut world, &mut banks, 1, scratch), Ok(Step::Pending));
    drop(banks.writer(52).unwrap());
    assert_eq!(saving.step(&mut world, &mut banks, 1, scratch), Err(Error::Aborted.into()));
    assert_eq!(saving.step(&mut world, &mut banks, usize::MAX, scratch), Ok(Step::Done));
    assert_eq!(
        save::read_state(banks.reader().unwrap(), &mut [0; 3]).map_err(Error::from),
        Err(Error::SliceTooShort { needed: 4 })
    );
}

#[test]
fn a_save_owns_its_state_and_shares_its_storage_with_the_game() {
    let (mut buffer, mut memory, scratch) = ([0; 64], [0; 300], &mut Scratch::<Block, 4>::new());
    let mut world = World::over_air(&mut buffer, Region::at([0; 3])).unwrap();
    world.set([1, 2, 3], Block::of::<1>()).unwrap();
    assert_eq!(world.used_bytes() + world.free_bytes(), 64);
    let mut banks = Banks::new(Sram(&mut memory), 0..256);
    let mut saving = Saving::new(&world, 7u16.to_le_bytes());
    while saving.step(&mut world, &mut banks, 1, scratch) == Ok(Step::Pending) {
        banks.storage_mut().write(299, b"!").unwrap();
    }
    assert_eq!(save::read_state(banks.reader().unwrap(), &mut [0; 2]).unwrap(), [7, 0]);
    assert_eq!(banks.storage_mut().write(300, b"!"), Err(Error::OutOfBounds));
    assert_eq!(memory[299], b'!');
}

fn played() -> Game {
    let mut world = new_game();
    edit(&mut world, 1);
    world.set_record([2; 3], 300, b"sign").unwrap();
    world
}

#[cfg(feature = "std")]
#[test]
fn a_file_keeps_its_banks_between_openings() {
    let path = std::env::temp_dir().join(format!("pocketvox-banks-{}", std::process::id()));
    let mut world = played();
    for status in [Status::Empty, Status::Good, Status::Good] {
        let mut banks = Banks::new(save::File::open(&path, 8192).unwrap(), 0..8192);
        assert_eq!(banks.storage().geometry().erase_size, 4096, "the banks share no disk block");
        assert_eq!(banks.scan().unwrap(), status);
        assert_eq!(
            Saving::new(&world, &[])
                .step(&mut world, &mut banks, usize::MAX, &mut Scratch::new())
                .unwrap(),
            Step::Done
        );
        save::load(&mut world, banks.reader().unwrap(), &mut Scratch::new()).unwrap();
    }
    std::fs::remove_file(path).unwrap();
    assert_eq!(Model::of_world(&world), Model::of_world(&played()));
}

#[cfg(feature = "embedded-storage")]
#[test]
fn a_nor_flash_driver_is_used_within_its_rules() {
    use crate::models::flash::driver::Driver;

    let (mut flash, mut world) = (Flash::new(NOR), played());
    let mut banks = Banks::new(save::Nor(Driver(&mut flash)), 64..448);
    (0..3).for_each(|_| {
        assert_eq!(
            Saving::new(&world, &[]).step(&mut world, &mut banks, usize::MAX, &mut Scratch::new()),
            Ok(Step::Done)
        )
    });
    let (mut banks, mut loaded) = (Banks::new(banks.into_storage(), 64..448), new_game());
    assert_eq!(banks.scan(), Ok(Status::Good));
    save::load(&mut loaded, banks.reader().unwrap(), &mut Scratch::new()).unwrap();
    assert_eq!(Model::of_world(&loaded), Model::of_world(&world));
    assert_eq!(boot(&mut flash).1, Some((Model::of_world(&world), vec![])));
}

#[test]
fn a_save_is_done_only_if_it_loads_whichever_byte_is_worn() {
    for geometry in [NOR, Geometry::bytewise(201)] {
        let mut refused = 0;
        for worn in 0..geometry.capacity as usize {
            let (mut flash, mut world, mut stored) = (Flash::new(geometry), new_game(), None);
            flash.worn = worn..worn + 1;
            for number in 0..4 {
                edit(&mut world, number);
                match store(&mut flash, &mut world, b"state", 1) {
                    Ok(()) => stored = Some((Model::of_world(&world), b"state".to_vec())),
                    Err(error) => {
                        assert_eq!(error, Error::NotKept.into());
                        refused += 1;
                    }
                }
                assert!(boot(&mut flash).1 == stored, "byte {worn}, save {number}");
            }
        }
        assert!(refused > 300);
    }
}

#[test]
fn a_chip_that_takes_no_writes_does_not_pass_its_old_copy_off_as_the_new() {
    let (mut flash, mut world) = (Flash::new(NOR), new_game());
    (0..2).for_each(|_| store(&mut flash, &mut world, b"old", 1).unwrap());
    flash.worn = 0..usize::MAX;
    assert_eq!(store(&mut flash, &mut world, b"new", 1), Err(Error::NotKept.into()));
    assert_eq!(Banks::new(&mut flash, 64..448).delete(), Err(Error::NotKept.into()));
}

#[cfg(feature = "embedded-storage")]
#[test]
fn a_torn_word_is_damage_only_where_the_storage_says_so() {
    use crate::models::flash::{Fault, TornWord, driver::Driver};

    let mut start = Flash::new(NOR);
    start.has_ecc = true;
    (0..2).for_each(|_| store(&mut start, &mut new_game(), b"old", 1).unwrap());
    let mut unreadable = 0;
    // Two sectors are erased, and then at least 64 bytes written.
    for power in 1..192 {
        let (mut flash, mut world) = (start.clone(), played());
        flash.power = Some(power);
        assert_eq!(store(&mut flash, &mut world, b"new", 1), Err(StreamError::Io(PowerCut)));
        flash.power = None;

        let work_done = flash.work_done;
        let mut plain = Banks::new(save::Nor(Driver(&mut flash)), 64..448);
        if plain.scan() == Err(StreamError::Io(TornWord)) {
            assert_eq!(plain.writer(1).err(), Some(StreamError::Io(TornWord)));
            assert_eq!(plain.delete(), Err(StreamError::Io(TornWord)));
            unreadable += 1;
        }
        assert_eq!(flash.work_done, work_done);

        let memory = save::Ecc(save::Nor(Driver(&mut flash)), |error: &Fault| *error == TornWord);
        let mut banks = Banks::new(memory, 64..448);
        assert_eq!(save::read_state(banks.reader().unwrap(), &mut [0; 3]).unwrap(), b"old");
        let mut saving = Saving::new(&world, b"new");
        let step = saving.step(&mut world, &mut banks, usize::MAX, &mut Scratch::new());
        assert_eq!((step, banks.scan()), (Ok(Step::Done), Ok(Status::Good)));
    }
    assert_eq!(unreadable, 63 + 64);
}

#[test]
fn a_deletion_that_is_cut_leaves_the_newest_save_or_none_and_no_later_cut_brings_one_back() {
    for (geometry, saves) in [(NOR, 1), (NOR, 2), (Geometry::bytewise(201), 1), (NOR, 3)] {
        let (mut start, range) = (Flash::new(geometry), geometry.erase_size..geometry.capacity);
        (0..saves).for_each(|n| store(&mut start, &mut new_game(), &[n; 3], 1).unwrap());
        let newest = boot(&mut start).1;
        for power in 0.. {
            let mut flash = start.clone();
            flash.power = Some(power);
            let result = Banks::new(&mut flash, range.clone()).delete();
            let found = boot(&mut flash).1;
            assert!(found.is_none() || (found == newest && result.is_err()), "cut at {power}");
            if found.is_none() {
                assert_eq!(Banks::new(&mut flash, range.clone()).scan(), Ok(Status::Empty));
                for power in 0..140 {
                    let mut flash = flash.clone();
                    flash.power = Some(power);
                    let _ = store(&mut flash, &mut new_game(), b"new", usize::MAX);
                    assert!(boot(&mut flash).1.is_none_or(|(_, state)| state == b"new"));
                }
            }
            if result.is_ok() {
                break;
            }
        }
    }
}

#[test]
fn the_page_is_aligned_whatever_lies_beside_it() {
    /// Its size is odd, and its DMA wants whole words.
    struct Card([u8; 65]);

    impl Storage for Card {
        type Error = Error;

        fn geometry(&self) -> Geometry {
            Geometry::bytewise(65)
        }

        fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Error> {
            assert!(buffer.as_ptr().addr().is_multiple_of(4));
            Sram(&mut self.0).read(address, buffer)
        }

        fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Error> {
            assert!(bytes.as_ptr().addr().is_multiple_of(4));
            Sram(&mut self.0).write(address, bytes)
        }

        fn erase(&mut self, _: u32, _: u32) -> Result<(), Error> {
            Ok(())
        }

        fn sync(&mut self) -> Result<(), Error> {
            Ok(())
        }
    }

    fn check<const PAGE: usize>() {
        let mut banks = Banks::<_, PAGE>::with_page(Card([0; 65]), 0..64);
        assert_eq!(banks.writer(0).unwrap().commit(), Ok(()));
    }
    check::<1>();
    check::<7>();
    check::<256>();
}

#[test]
fn a_step_reads_back_a_bounded_piece() {
    let mut banks = Banks::new(Flash::new(Geometry::bytewise(8192)), 0..8192);
    let (mut world, mut total) = (played(), 0);
    let mut saving = Saving::new(&world, [7; 3000]);
    loop {
        let step = saving.step(&mut world, &mut banks, 1, &mut Scratch::new()).unwrap();
        let read = std::mem::take(&mut banks.storage_mut().bytes_read);
        assert!(read <= 256);
        total += read;
        if step == Step::Done {
            return assert!(total > 3000);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, max_shrink_time: 5000, ..ProptestConfig::default() })]

    #[test]
    fn cuts_torn_words_and_worn_bytes_leave_the_old_save_or_the_new(data in vec(any::<u8>(), 0..400)) {
        crate::models::banks::recovery(&data);
    }
}
