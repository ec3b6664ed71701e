//! A save's entries, spelled byte by byte from the format's description.

use pocketvox::save;
use pocketvox::world::{Air, Scratch};
use pocketvox::{Block, Error, Field, Fixed, Region, World};

use crate::models::io::written;
use crate::models::{cells_of, reseal};

type Room = World<Air<Block>, Fixed<20_000>, 4>;

/// Where the entry starts in one chunk's changes.
const ENTRY: u64 = 28;

fn room() -> Room {
    World::over_air(Fixed::new(), Region::at([0; 3])).unwrap()
}

fn changes_of(world: &Room) -> Vec<u8> {
    let bytes = written(|pipe| save::write_changes(world, [0; 3], pipe, &mut Scratch::new()));
    assert_eq!(save::changes_len(world, [0; 3], &mut Scratch::new()), Ok(bytes.len()));
    bytes
}

fn sealed(entry: &[u8]) -> Vec<u8> {
    let len = (ENTRY as usize + entry.len() + 4) as u32;
    let mut file =
        [b"PVXC\x01\x02\x04\0", &len.to_le_bytes()[..], &[0; 16], entry, &[0; 4]].concat();
    reseal(&mut file);
    file
}

fn apply(entry: &[u8]) -> Result<Room, Error> {
    let mut world = room();
    save::apply_changes(&mut world, &sealed(entry), &mut Scratch::new()).map(|_| world)
}

#[test]
fn numbers_grow_by_a_byte_at_each_seventh_bit() {
    for (number, bytes) in [
        (0, &[0][..]),
        (127, &[0x7F]),
        (128, &[0x80, 1]),
        (16_256, &[0x80, 0x7F]),
        (16_383, &[0xFF, 0x7F]),
        (16_384, &[0x80, 0x80, 1]),
    ] {
        let (mut world, payload) = (room(), vec![7; number.into()]);
        world.set_record([1, 0, 0], number, &payload).unwrap();
        let entry = [&[4, 1, 2], bytes, bytes, &payload].concat();
        assert_eq!(changes_of(&world), sealed(&entry), "{number}");
        assert_eq!(apply(&entry).unwrap().record([1, 0, 0], number), Some(&payload[..]));
    }
}

#[test]
fn each_form_has_its_bytes() {
    let row = Region::sized([0, 1, 2], [4, 1, 1]);
    for (ids, entry) in [
        ([0, 0, 0, 0], &[0][..]),
        ([5, 0, 6, 0], &[1, 36 * 2 + 1, 0x50, 0, 2, 0x60, 0]),
        ([5, 6, 6, 5], &[2, 0x20, 0x88, 1, 0, 1, 0x50, 0, 0x60, 0, 0b0110]),
    ] {
        let mut world = room();
        for (pos, id) in row.positions().zip(ids) {
            world.set(pos, Block::new(id, 0).unwrap()).unwrap();
        }
        assert_eq!(changes_of(&world), sealed(entry));
        assert_eq!(cells_of(&apply(entry).unwrap()), cells_of(&world));
    }
    let raw = apply(&[3, 0x20, 0x88, 0, 0, 0x50, 0, 0x60, 0]).unwrap();
    assert!(raw.solids().eq([([0, 1, 2], Block::of::<5>()), ([1, 1, 2], Block::of::<6>())]));
}

#[test]
fn a_fault_in_an_entry_is_named_with_its_value_and_offset() {
    for (entry, field, found, offset) in [
        (&[][..], Field::Length, 32, 8),
        (&[0, 0], Field::Length, 34, 8),
        (&[3 << 3], Field::Position, 3, ENTRY),
        (&[0x81, 0x80, 0x80, 0x80, 0], Field::Varint, 1, ENTRY),
        (&[1, 63 * 2 + 1, 5, 0, 0, 5, 0], Field::Position, 64, ENTRY + 4),
        (&[3, 4, 0, 0, 0, 5, 0], Field::Crop, 4, ENTRY + 1),
        (&[3, 0, 0, 0, 0x40, 5, 0], Field::Crop, 1 << 30, ENTRY + 1),
        (&[2, 0, 0, 0, 0, 2, 5, 0, 6, 0, 7, 0, 3], Field::Index, 3, ENTRY + 12),
        (&[4, 1, 0x80, 1, 0, 0], Field::RecordCell, 64, ENTRY + 2),
        (&[4, 1, 0, 0x80, 0x80, 4, 0], Field::Varint, 1 << 16, ENTRY + 3),
        (&[4, 1, 0, 0, 0x80, 0x80, 4], Field::Varint, 1 << 16, ENTRY + 4),
    ] {
        let Err(Error::Format(error)) = apply(entry) else { panic!("{entry:?} is no fault") };
        assert_eq!((error.field, error.found, error.offset), (field, found, offset), "{entry:?}");
    }
}
