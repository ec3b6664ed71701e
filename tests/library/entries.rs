//! A save's entries, spelled byte by byte from the format's description.

use pocketvox::save;
use pocketvox::world::{Air, Scratch};
use pocketvox::{Block, Error, Field, Fixed, Region, World};

use crate::models::io::written;
use crate::models::{cells_of, reseal};

type Room = World<Air<Block>, Fixed<40_000>, 4>;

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

fn sealed(version: u8, entry: &[u8]) -> Vec<u8> {
    let len = (ENTRY as usize + entry.len() + 4) as u32;
    let mut file =
        [b"PVXC", &[version, 2, 4, 0], &len.to_le_bytes()[..], &[0; 16], entry, &[0; 4]].concat();
    reseal(&mut file);
    file
}

fn apply(version: u8, entry: &[u8]) -> Result<Room, Error> {
    let mut world = room();
    save::apply_changes(&mut world, &sealed(version, entry), &mut Scratch::new()).map(|_| world)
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
        assert_eq!(changes_of(&world), sealed(2, &entry), "{number}");
        for loaded in [1, 2].map(|version| apply(version, &entry).unwrap()) {
            assert_eq!(loaded.record([1, 0, 0], number), Some(&payload[..]));
        }
    }
}

const ROW: Region = Region::sized([0, 1, 2], [4, 1, 1]);

fn with_ids(region: Region, ids: &[u16]) -> Room {
    let mut world = room();
    for (pos, &id) in region.positions().zip(ids.iter().cycle()) {
        world.set(pos, Block::new(id, 0).unwrap()).unwrap();
    }
    world.compact();
    world
}

#[test]
fn each_form_has_its_bytes() {
    let floor = Region::sized([0, 1, 0], [4, 1, 4]);
    for (world, entry) in [
        (room(), &[0][..]),
        (with_ids(ROW, &[5, 0, 6, 6]), &[1, 0x80 | (36 * 4 + 1), 1, 0x50, 0, 4 + 1, 0x60, 0, 2]),
        (with_ids(floor, &[5, 6, 6, 5]), &[2, 0x20, 0x80, 1, 6, 1, 0x50, 0, 0x60, 0, 0x66, 0x66]),
        (with_ids(floor, &[5, 5, 0, 5]), &[2, 0x20, 0x80, 1, 0x46, 0, 0x50, 0, 0xBB, 0xBB]),
    ] {
        assert_eq!(changes_of(&world), sealed(2, entry));
        assert_eq!(cells_of(&apply(2, entry).unwrap()), cells_of(&world));
    }
    let raw = apply(2, &[3, 3, 0x20, 0x88, 0, 0, 0x50, 0, 0x60, 0]).unwrap();
    assert_eq!(cells_of(&raw), cells_of(&with_ids(ROW, &[5, 6, 0, 0])));
}

#[test]
fn each_form_of_version_1_is_read() {
    for (ids, entry) in [
        ([0, 0, 0, 0], &[0][..]),
        ([5, 0, 6, 0], &[1, 36 * 2 + 1, 0x50, 0, 2, 0x60, 0]),
        ([5, 6, 6, 5], &[2, 0x20, 0x88, 1, 0, 1, 0x50, 0, 0x60, 0, 0b0110]),
        ([5, 6, 0, 0], &[3, 0x20, 0x88, 0, 0, 0x50, 0, 0x60, 0]),
    ] {
        assert_eq!(cells_of(&apply(1, entry).unwrap()), cells_of(&with_ids(ROW, &ids)));
    }
}

#[test]
fn a_fault_in_an_entry_is_named_with_its_value_and_offset() {
    let version_2 = [
        (&[3, 16][..], Field::Flags, 16, ENTRY + 1),
        (&[1, 0x80 | (63 * 4 + 1), 1, 5, 0, 2], Field::Position, 64, ENTRY + 5),
        (&[3, 3, 0, 0, 0, 0x40, 5, 0], Field::Crop, 1 << 30, ENTRY + 2),
        (&[2, 0, 0, 0, 0x40, 1, 5, 0, 6, 0, 3], Field::Index, 3, ENTRY + 10),
    ];
    let version_1 = [
        (&[][..], Field::Length, 32, 8),
        (&[0, 0], Field::Length, 1, ENTRY + 1),
        (&[3 << 3], Field::Position, 3, ENTRY),
        (&[0x81, 0x80, 0x80, 0x80, 0], Field::Varint, 1, ENTRY),
        (&[1, 63 * 2 + 1, 5, 0, 0, 5, 0], Field::Position, 64, ENTRY + 4),
        (&[3, 4, 0, 0, 0, 5, 0], Field::Crop, 4, ENTRY + 1),
        (&[3, 0, 0, 0, 0x40, 5, 0], Field::Crop, 1 << 30, ENTRY + 1),
        (&[2, 0, 0, 0, 0, 2, 5, 0, 6, 0, 7, 0, 3], Field::Index, 3, ENTRY + 12),
        (&[4, 1, 0x80, 1, 0, 0], Field::RecordCell, 64, ENTRY + 2),
        (&[4, 1, 0, 0x80, 0x80, 4, 0], Field::Varint, 1 << 16, ENTRY + 3),
        (&[4, 1, 0, 0, 0x80, 0x80, 4], Field::Varint, 1 << 16, ENTRY + 4),
    ];
    let faults =
        version_1.map(|fault| (1, fault)).into_iter().chain(version_2.map(|fault| (2, fault)));
    for (version, (entry, field, found, offset)) in faults {
        let Err(Error::Format(error)) = apply(version, entry) else {
            panic!("{entry:?} is no fault")
        };
        assert_eq!((error.field, error.found, error.offset), (field, found, offset), "{entry:?}");
    }
}
