//! Saves and their banks.

use std::cell::Cell;

use pocketvox::embedded_io::{Read, Write};
use pocketvox::save::{self, Banks, Geometry, Saving, Sram, Status, Storage};
use pocketvox::world::{Air, Generator, Scratch, Step};
use pocketvox::{Argument, Block, Error, Field, Fixed, Pos, Region, StreamError, World, budget};

use crate::models::flash::{Flash, PowerCut};
use crate::models::io::{refusal, written};
use crate::models::save::{Game, WINDOW, boot, decode, new_game, store};
use crate::models::terrain::Terrain;
use crate::models::world_model::Model;
use crate::models::{Value, field_of, reseal};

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
    for steps in 0.. {
        let (mut banks, mut saving) =
            (Banks::new(&mut flash, 64..64 + 2048), Saving::new(&world, &[7; 600]));
        if (0..steps)
            .any(|_| saving.step(&mut world, &mut banks, 0, &mut Scratch::new()) == Ok(Step::Done))
        {
            assert_eq!(
                (steps, saving.step(&mut world, &mut banks, 1, &mut Scratch::new())),
                (10, Ok(Step::Done))
            );
            break;
        }
        world.set([0; 3], Block::nth(20 + steps)).unwrap();
        assert_eq!(
            saving.step(&mut world, &mut banks, 1, &mut Scratch::new()),
            Err(Error::Edited.into())
        );
        assert!(world.has_unsaved() && boot(&mut flash).1 == old);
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

fn edited_game() -> Game {
    let mut world = new_game();
    edit(&mut world, 1);
    world.fill_box(Region::sized([0; 3], [4, 4, 3]), Block::nth(4)).unwrap();
    world.set([1; 3], Block::nth(5)).unwrap();
    world.set([2; 3], Block::AIR).unwrap();
    world.set_record([2; 3], 300, b"sign").unwrap();
    world
}

#[test]
fn every_truncation_and_flipped_bit_is_refused_and_every_resealed_one_is_safe() {
    let (world, scratch) = (edited_game(), &mut Scratch::new());
    for file in [
        written(|pipe| save::write(&world, b"state", pipe, scratch)),
        written(|pipe| save::write_changes(&world, [0; 3], pipe, scratch)),
    ] {
        for bit in 0..8 * file.len() {
            assert!(decode(&[&[0], &file[..bit / 8]].concat()).is_err());
            let mut input = [&[0], &file[..]].concat();
            input[1 + bit / 8] ^= 1 << (bit % 8);
            let outcome = decode(&input);
            assert!(if bit < 8 * 12 { outcome.is_err() } else { outcome == Err(Field::Checksum) });
            input[0] = 1;
            let _ = decode(&input);
        }
    }
}

#[test]
fn a_load_that_fails_says_why_and_leaves_the_base() {
    let file = written(|pipe| save::write(&edited_game(), &[], pipe, &mut Scratch::new()));
    fn load<A: pocketvox::world::Base<EDGE>, const EDGE: usize, const N: usize>(
        base: A,
        window: Region,
        file: &[u8],
    ) -> Error {
        let mut world = World::with_window(base, Fixed::<N>::new(), window).unwrap();
        let error = refusal(save::load(&mut world, file, &mut Scratch::new()).unwrap_err());
        assert_eq!(world.used_bytes() as u64, 4 * window.volume());
        error
    }
    assert_eq!(
        load::<_, 4, 99>(Air::<Block>::new(), WINDOW, &file),
        Error::WrongBase { saved: 0x7E44, current: 0 }
    );
    assert_eq!(
        load::<_, 4, 99>(Terrain::<Block>::NEW, Region::at([-1, -1, 0]), &file),
        Error::ChunkOutside { chunk: [0; 3] }
    );
    assert!(matches!(
        load::<_, 4, 99>(Terrain::<Block>::NEW, WINDOW, &file),
        Error::Full { needed: 100.. }
    ));
    assert_eq!(field_of(load::<_, 5, 99>(Terrain::<Block>::NEW, WINDOW, &file)), Field::Edge);
    assert_eq!(
        field_of(load::<_, 4, 99>(Terrain::<crate::models::Packed>::NEW, WINDOW, &file)),
        Field::CellType
    );

    let mut moved = World::<_, _, 4>::with_window(
        Terrain::<Block>::NEW,
        Fixed::<512>::new(),
        WINDOW.with_border(1),
    )
    .unwrap();
    save::load(&mut moved, &file[..], &mut Scratch::new()).unwrap();
    let info = save::inspect(&file[..]).unwrap();
    assert_eq!(
        (info.len, info.window, info.edge, info.cell_bytes, moved.get([1; 3])),
        (file.len(), WINDOW, 4, 2, Some(Block::nth(5)))
    );
}

#[test]
fn a_base_that_changes_during_a_save_never_replaces_a_good_one_with_a_bad_one() {
    let (honest_answers, mut refused) = (Cell::new(usize::MAX), 0);
    let fickle = Generator::new(1, |[x, ..]: Pos| {
        let is_honest = honest_answers.replace(honest_answers.get().saturating_sub(1)) != 0;
        Block::nth(if is_honest { 1 } else { 2 + x as u16 })
    });
    let game =
        || World::<_, _, 4>::with_window(fickle, Fixed::<512>::new(), Region::at([0; 3])).unwrap();
    for (cells, value) in [([1; 3], 2), ([3, 3, 2], 2), ([4, 1, 1], 9), ([4; 3], 3)] {
        for answers in 0.. {
            let (mut memory, scratch) = ([0; 512], &mut Scratch::new());
            let (mut world, mut banks) = (game(), Banks::new(Sram(&mut memory), 0..512));
            let mut save = |world: &mut World<_, _, 4>, state| {
                Saving::new(world, state).step(world, &mut banks, usize::MAX, scratch)
            };
            assert_eq!(save(&mut world, b"old"), Ok(Step::Done));
            world.fill_box(Region::sized([0; 3], cells), Block::nth(value)).unwrap();

            honest_answers.set(answers);
            let result = save(&mut world, b"new");
            let stayed_honest = honest_answers.replace(usize::MAX) != 0;
            let expected = match result {
                Ok(Step::Done) => b"new",
                _ => {
                    assert_eq!(result, Err(Argument::ImpureBase.into()), "after {answers}");
                    refused += 1;
                    b"old"
                }
            };
            assert_eq!(save::read_state(banks.reader().unwrap(), &mut [0; 3]).unwrap(), expected);
            save::load(&mut game(), banks.reader().unwrap(), scratch).unwrap();
            if stayed_honest {
                break;
            }
        }
    }
    assert!(refused > 0);
}

#[test]
fn each_chunk_takes_the_smallest_of_its_forms() {
    let change_bytes = |cells: Region, values: u16| {
        let mut world =
            World::<Air<Block>, _, 8>::over_air(Fixed::<4096>::new(), Region::at([0; 3])).unwrap();
        cells
            .positions()
            .zip(0..)
            .for_each(|(pos, n)| world.set(pos, Block::nth(1 + n % values)).unwrap());
        save::len(&world, 0, &mut Scratch::new()).unwrap() - budget::empty_save(0)
    };
    let row = |len| Region::sized([0; 3], [len, 1, 1]);
    assert_eq!(
        [change_bytes(row(2), 1), change_bytes(row(3), 1), change_bytes(row(3), 3)],
        [1 + 6, 1 + 7, 1 + 9]
    );
    assert_eq!(
        [change_bytes(row(8), 8), change_bytes(row(8), 6), change_bytes(row(8), 5)],
        [1 + 20, 1 + 20, 1 + 18]
    );
    assert_eq!(
        [256, 257].map(|values| change_bytes(Region::sized([0; 3], [8; 3]), values)),
        [1 + 1028; 2]
    );
    assert_eq!(
        save::len(&new_game::<Block>(), usize::MAX, &mut Scratch::new()),
        Err(Argument::FileSize.into())
    );
}

#[test]
fn a_state_cannot_reach_past_the_end_of_its_save() {
    const STATE_LEN_AT: usize = 40;
    let mut file =
        written(|pipe| save::write(&new_game::<Block>(), b"abc", pipe, &mut Scratch::new()));
    assert_eq!(save::inspect(&file[..]).unwrap().state_len, 3);
    file[STATE_LEN_AT] = 4;
    reseal(&mut file);
    let Err(StreamError::Refused(Error::Format(error))) = save::inspect(&file[..]) else {
        panic!("the state's length passed")
    };
    assert_eq!((error.field, error.found, error.offset), (Field::Length, 4, STATE_LEN_AT as u64));
}

#[cfg(feature = "std")]
#[test]
fn a_file_keeps_its_banks_between_openings() {
    let path = std::env::temp_dir().join(format!("pocketvox-banks-{}", std::process::id()));
    let mut world = edited_game();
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
    assert_eq!(Model::of_world(&world), Model::of_world(&edited_game()));
}

#[cfg(feature = "embedded-storage")]
#[test]
fn a_nor_flash_driver_is_used_within_its_rules() {
    use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

    struct Driver<'a>(&'a mut Flash);

    impl ErrorType for Driver<'_> {
        type Error = NorFlashErrorKind;
    }

    impl ReadNorFlash for Driver<'_> {
        const READ_SIZE: usize = 4;

        fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Self::Error> {
            self.0.read(address, buffer).map_err(|_| NorFlashErrorKind::Other)
        }

        fn capacity(&self) -> usize {
            self.0.bytes.len()
        }
    }

    impl NorFlash for Driver<'_> {
        const WRITE_SIZE: usize = 16;
        const ERASE_SIZE: usize = 64;

        fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
            self.0.erase(from, to - from).map_err(|_| NorFlashErrorKind::Other)
        }

        fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
            self.0.write(address, bytes).map_err(|_| NorFlashErrorKind::Other)
        }
    }

    let (mut flash, mut world) = (Flash::new(NOR), edited_game());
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
