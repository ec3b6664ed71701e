//! Reading banks.

use pocketvox::embedded_io::Read;
use pocketvox::save::{Banks, Geometry, Sram, Status};
use pocketvox::{Argument, StreamError};

use crate::models::banks::{copy, holding};
use crate::models::flash::{Fault, Flash};

const NOR: Geometry =
    Geometry { capacity: 64 + 2 * 192, read_size: 4, write_size: 16, erase_size: 64 };

fn bank(sequence: u32, payload: u8) -> Vec<u8> {
    copy(sequence, &[payload])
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
    for older in [u32::MAX - 1, u32::MAX, 0] {
        let mut copies = [bank(older, 1), bank(older.wrapping_add(1), 2)];
        assert_eq!(found_in(&mut copies.concat()), (Status::Good, Some(2)));
        copies.reverse();
        assert_eq!(found_in(&mut copies.concat()), (Status::Good, Some(2)));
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
fn ranges_that_do_not_suit_the_storage_are_refused() {
    let scan = |geometry, range| Banks::new(Flash::new(geometry), range).scan();
    assert_eq!(scan(NOR, 0..448), Ok(Status::Empty));
    let odd = [
        Geometry { read_size: 0, ..NOR },
        Geometry { write_size: 48, ..NOR },
        Geometry { capacity: 2048, write_size: 512, ..NOR },
    ];
    let wrong = [(NOR, 32..448), (NOR, 0..512), (NOR, 0..127), (Geometry::bytewise(31), 0..31)];
    for (geometry, range) in
        wrong.into_iter().chain(odd.map(|geometry| (geometry, 0..geometry.capacity)))
    {
        assert_eq!(scan(geometry, range), Err(Argument::Geometry.into()));
    }
}

#[test]
fn a_payload_is_read_in_the_storages_units_through_any_page_and_a_failed_read_is_passed_on() {
    let payload: Vec<u8> = (0..150).collect();
    let mut flash = Flash::new(NOR);
    flash.bytes[64..].copy_from_slice(&holding(384, &[b"old", &payload]));
    let mut banks = Banks::<_, 21>::with_page(flash, 64..448);
    banks.storage_mut().good_reads = Some(2);
    assert_eq!(banks.scan(), Err(StreamError::Io(Fault::Glitch)));
    let mut read = [0; 150];
    banks.reader().unwrap().read_exact(&mut read).unwrap();
    assert_eq!(read[..], payload);
}
