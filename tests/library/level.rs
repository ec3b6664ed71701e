//! The cartridge format.

use pocketvox::level::{self, Extras, Level};
use pocketvox::world::{Air, Scratch};
use pocketvox::{Block, Field, Region, World, save};

use crate::frozen::BLOCK_LEVEL;
use crate::models::io::written;
use crate::models::{Packed, Value, field_of, pvx, reseal};

type Editable = World<Air<Block>, Vec<u8>, 8>;

fn blank(chunks: [u32; 3]) -> Editable {
    World::over_air(Vec::new(), Region::sized([0; 3], chunks)).unwrap()
}

fn rom(world: &Editable) -> Vec<u8> {
    level::write(world, &Extras::default()).unwrap()
}

#[test]
fn a_small_level_has_the_specified_bytes() {
    let mut world = blank([2, 1, 1]);
    world.fill_box(Region::new([9, 2, 3], [10, 2, 3]), Block::from_raw(0x1234)).unwrap();
    let mut extras = Extras::default();
    extras.identity = Some(0xAABB_CCDD);
    let mut expected = [
        &b"PVXL\x01\x02\x08\0\x4a\0\0\0\xdd\xcc\xbb\xaa"[..],
        &[0; 12],
        b"\x02\0\0\0\x01\0\0\0\x01\0\0\0",
        b"DIRY\x06\0\0\0\x01\0\0\0\x02\0",
        b"CELL\x08\0\0\0\x41\x8c\0\0\0\0\x34\x12",
        &[0; 4],
    ]
    .concat();
    reseal(&mut expected);
    assert_eq!(level::write(&world, &extras).unwrap(), expected);
}

#[test]
fn every_truncation_and_flipped_bit_is_refused_and_every_resealed_one_is_safe() {
    for bit in 0..8 * BLOCK_LEVEL.len() {
        let mut file = BLOCK_LEVEL.to_vec();
        file[bit / 8] ^= 1 << (bit % 8);
        assert!(
            Level::<Block, 8>::open(&file).is_err()
                && Level::<Block, 8>::open(&BLOCK_LEVEL[..bit / 8]).is_err()
        );
        if bit < 8 * 100 || bit % 13 == 0 {
            let _ = pvx::decode(&[&[1], &file[..]].concat());
        }
    }
}

#[test]
fn a_trusted_level_is_refused_only_for_its_header_and_its_length() {
    let open = |file: &[u8]| Level::<Block, 8>::open_trusted(file).map(drop).map_err(field_of);
    let with =
        |at: usize, byte: u8| open(&[&BLOCK_LEVEL[..at], &[byte], &BLOCK_LEVEL[at + 1..]].concat());
    assert_eq!(
        [
            with(0, 0),
            with(4, 2),
            with(5, 4),
            with(6, 10),
            open(&BLOCK_LEVEL[..BLOCK_LEVEL.len() - 1])
        ],
        [Field::Magic, Field::Version, Field::CellType, Field::Edge, Field::Truncated].map(Err)
    );
    assert_eq!(with(BLOCK_LEVEL.len() - 1, !BLOCK_LEVEL[BLOCK_LEVEL.len() - 1]), Ok(()));
}

#[test]
fn inspecting_names_a_cell_type_or_an_edge_that_no_level_has() {
    for (at, byte, field) in [(5, 3, Field::CellType), (6, 0, Field::Edge), (6, 33, Field::Edge)] {
        let mut file = BLOCK_LEVEL.to_vec();
        file[at] = byte;
        assert_eq!(level::inspect(&file).map_err(field_of), Err(Field::Checksum));
        reseal(&mut file);
        assert_eq!(level::inspect(&file).map_err(field_of), Err(field));
    }
}

#[test]
fn another_type_or_edge_is_refused_by_name() {
    assert_eq!(
        Level::<Block, 10>::open(BLOCK_LEVEL).unwrap_err().to_string(),
        "byte 6: wrong chunk edge (found 8, expected 10)"
    );
    assert_eq!(field_of(Level::<Packed, 8>::open(BLOCK_LEVEL).unwrap_err()), Field::CellType);
    assert_eq!(
        (Level::<Block, 8>::EMPTY.get([0; 3]), Level::<Block, 8>::EMPTY.records().count()),
        (None, 0)
    );
}

#[test]
fn unknown_sections_are_skipped_and_known_ones_cannot_repeat() {
    let with_section = |section: &[u8]| {
        let mut file = [&BLOCK_LEVEL[..40], section, &BLOCK_LEVEL[40..], b"padding"].concat();
        file[8..12].copy_from_slice(&((BLOCK_LEVEL.len() + section.len()) as u32).to_le_bytes());
        reseal(&mut file);
        pvx::decode(&[&[0], &file[..]].concat())
    };
    assert_eq!(
        [&b"NEW!\x03\0\0\0abc"[..], b"RGBA\0\0\0\0"].map(with_section),
        [Ok(()), Err(Field::Section)]
    );
}

#[test]
fn an_empty_chunk_costs_about_a_bit_and_an_equal_one_little_more() {
    let mut world = blank([40; 3]);
    let empty = rom(&world).len();
    assert!(empty < 64_000 / 7);
    world.fill_box(Region::sized([0; 3], [320, 3, 320]), Block::nth(1)).unwrap();
    assert_eq!(rom(&world).len(), empty + 8 + 1);
    assert_eq!(pvx::decode(&[&[0], &rom(&world)[..]].concat()), Ok(()));
    assert!(Level::<Block, 8>::open(&rom(&blank([0; 3]))).unwrap().window().is_empty());
}

#[test]
fn the_bytes_depend_on_the_contents_alone_and_the_identity_on_all_of_them() {
    let (mut first, mut second) = (blank([2; 3]), blank([2; 3]));
    let cells: Vec<_> =
        Region::sized([5; 3], [5; 3]).positions().zip((0..7).cycle().map(Block::nth)).collect();
    cells.iter().for_each(|&(pos, block)| first.set(pos, block).unwrap());
    second.fill_box(second.bounds(), Block::nth(99)).unwrap();
    second.bounds().positions().for_each(|pos| second.set(pos, first.get(pos).unwrap()).unwrap());
    assert_eq!(rom(&first), rom(&second));

    let identity = |world: &Editable| Level::<Block, 8>::open(&rom(world)).unwrap().identity();
    first.set([6; 3], Block::nth(8)).unwrap();
    let before = identity(&second);
    second.set_record([0; 3], 1, b"").unwrap();
    assert!(identity(&first) != before && identity(&second) != before);
}

#[test]
fn a_save_survives_a_mended_level_that_keeps_its_identity() {
    let (mut design, mut extras) = (blank([1; 3]), Extras::default());
    extras.identity = Some(7);
    design.set_record([1; 3], 1, b"tpyo").unwrap();
    design.set_record([2; 3], 1, b"cut later").unwrap();
    let old = level::write(&design, &extras).unwrap();
    let mut world = World::over(Level::<Block, 8>::open(&old).unwrap(), Vec::new()).unwrap();
    world.set([0; 3], Block::nth(1)).unwrap();
    world.set_record([0; 3], 2, b"mine").unwrap();
    let (file, changes) = (
        written(|pipe| save::write(&world, &[], pipe, &mut Scratch::new())),
        written(|pipe| save::write_changes(&world, [0; 3], pipe, &mut Scratch::new())),
    );

    design.set([5; 3], Block::nth(2)).unwrap();
    design.set_record([1; 3], 1, b"typo").unwrap();
    design.remove_records([2; 3]).unwrap();
    let mended = level::write(&design, &extras).unwrap();
    for is_whole in [true, false] {
        let mut world = World::over(Level::<Block, 8>::open(&mended).unwrap(), Vec::new()).unwrap();
        if is_whole {
            save::load(&mut world, &file[..], &mut Scratch::new()).unwrap();
        } else {
            save::apply_changes(&mut world, &changes, &mut Scratch::new()).unwrap();
        }
        assert!(
            world.solids().count() == 2
                && world.records().map(|record| record.payload).eq([b"typo", b"mine"])
        );
    }
}

#[test]
fn a_world_over_a_level_of_a_million_cells_starts_in_a_kibibyte() {
    let rom = level::write(
        &World::<Air<Block>, _, 10>::over_air(Vec::new(), Region::sized([0; 3], [10; 3])).unwrap(),
        &Extras::default(),
    )
    .unwrap();
    let mut buffer = [0; pocketvox::budget::EMPTY_WORLD];
    assert!(
        World::over(Level::<Block, 10>::open(&rom).unwrap(), &mut buffer[..])
            .unwrap()
            .reserved_bytes()
            <= 1024
    );
}
