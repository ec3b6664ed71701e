//! Cell values, coordinates and messages.

use std::collections::HashSet;

use pocketvox::{
    Argument, Block, Cells, Error, Flat, PackedVoxel, Region, StreamError, Transform, VoxelEntry,
    grid,
};

use crate::models::{Packed, Value, read_box};

fn packed(id: u32, transform: u8) -> Packed {
    Some(PackedVoxel::new(id, Transform::from_bits(transform)).unwrap())
}

#[test]
fn a_block_is_a_kind_and_a_variant_and_only_zero_is_air() {
    let block = Block::new(0xABC, 0xD).unwrap();
    assert_eq!((block.raw(), block.kind(), block.variant()), (0xABCD, 0xABC, 0xD));
    assert_eq!(Block::new(4095, 15), Ok(Block::from_raw(u16::MAX)));
    assert_eq!(
        (Block::new(4096, 0), Block::new(0, 16)),
        (Err(Argument::Kind.into()), Err(Argument::Variant.into()))
    );
    assert!(Block::AIR.is_air() && !Block::from_raw(1).is_air());
}

#[test]
fn a_packed_voxel_holds_ids_from_one_to_the_maximum() {
    assert_eq!((size_of::<Packed>(), PackedVoxel::MAX_BLOCK_ID), (4, 8_388_607));
    assert_eq!(
        [packed(1, 0), packed(8_388_607, 255), None].map(PackedVoxel::to_raw),
        [0x100, i32::MAX, -1]
    );
    for id in [0, 8_388_608, 1 << 24 | 1, u32::MAX] {
        assert_eq!(
            PackedVoxel::try_from(VoxelEntry { block_id: id, transform: Transform::from_bits(1) }),
            Err(Argument::BlockId.into())
        );
    }
    assert_eq!(
        [-1, i32::MIN, 0x1234].map(PackedVoxel::from_raw),
        [Ok(None), Ok(None), Ok(packed(0x12, 0x34))]
    );
    assert_eq!([0, 255].map(PackedVoxel::from_raw), [Err(Argument::BlockId.into()); 2]);
    assert_eq!(
        packed(7, 9).unwrap().unpack(),
        VoxelEntry { block_id: 7, transform: Transform::from_bits(9) }
    );
}

#[test]
fn a_transform_has_turns_and_then_flips_of_x_z_and_y() {
    let parts = |bits| {
        Some(Transform::from_bits(bits))
            .map(|t| (t.bits(), t.quarter_turns(), t.flips_x(), t.flips_z(), t.flips_y()))
            .unwrap()
    };
    assert_eq!(
        [3, 4, 8, 0xF0].map(parts),
        [
            (3, 3, false, false, false),
            (4, 0, true, false, false),
            (8, 0, false, true, false),
            (0xF0, 0, false, false, true)
        ]
    );
}

#[test]
fn the_cell_types_convert_exactly_or_not_at_all() {
    for block in (0..=u16::MAX).map(Block::from_raw) {
        let expected =
            if (1..16).contains(&block.raw()) { Err(Argument::BlockId.into()) } else { Ok(block) };
        assert_eq!(Packed::try_from(block).and_then(Block::try_from), expected);
    }
    assert_eq!(
        [packed(4096, 0), packed(65_537, 0), packed(1, 16)].map(Block::try_from),
        [Argument::Kind, Argument::Kind, Argument::Variant].map(|a| Err(a.into()))
    );
}

#[test]
fn negative_positions_fall_in_the_chunk_below() {
    let along_x = |(chunk, local): ([i32; 3], [i32; 3])| (chunk[0], local[0]);
    let ten = [-1, -10, -11, i32::MIN, i32::MAX].map(|x| along_x(grid::split::<10>([x, 0, 0])));
    assert_eq!(ten, [(-1, 9), (-1, 0), (-2, 9), (-214_748_365, 2), (214_748_364, 7)]);
    let sixteen = [-1, -16, -17, i32::MIN, i32::MAX].map(|x| along_x(grid::split::<16>([x, 0, 0])));
    assert_eq!(sixteen, [(-1, 15), (-1, 0), (-2, 15), (-(1 << 27), 0), ((1 << 27) - 1, 15)]);
    assert_eq!(
        (
            grid::chunk_cells::<10>([214_748_364, 0, 0]),
            grid::chunk_cells::<10>([0, -214_748_365, 0])
        ),
        (None, None)
    );
    assert_eq!(
        (grid::index::<10>([1, 2, 3]), grid::position::<10>(321), grid::position::<10>(1000)),
        (Some(321), Some([1, 2, 3]), None)
    );
}

#[test]
fn boxes_at_the_ends_of_i32_neither_wrap_nor_panic() {
    assert_eq!(
        (Region::ALL.size(), Region::ALL.volume(), Region::ALL.with_border(1)),
        ([u32::MAX; 3], u64::MAX, Region::ALL)
    );
    assert_eq!(Region::sized([i32::MAX - 1; 3], [5; 3]).positions().count(), 8);
    assert!(
        Region::sized([i32::MIN; 3], [4, 0, 4]).is_empty()
            && Region::EMPTY.with_border(3).is_empty()
    );
    assert_eq!(
        Flat::new(Region::ALL, &[Block::AIR]).err(),
        Some(Error::SliceTooShort { needed: usize::MAX })
    );
}

#[test]
fn a_flat_array_reads_as_air_beyond_its_box() {
    let bounds = Region::sized([-1, 2, 0], [3, 2, 2]);
    let cells: Vec<Block> = (1..=12).map(Block::nth).collect();
    let (flat, around) = (Flat::new(bounds, &cells).unwrap(), bounds.with_border(1));
    let cell = |pos| bounds.into_iter().position(|own| own == pos).map(|index| cells[index]);
    assert!(around.into_iter().all(|pos| flat.get(pos) == cell(pos)));
    for region in [bounds, around, Region::new([0, 3, -1], [4, 3, 0])] {
        let expected: Vec<_> =
            region.into_iter().map(|pos| cell(pos).unwrap_or(Block::AIR)).collect();
        assert_eq!(read_box(&flat, region), expected);
    }
}

#[test]
fn every_error_has_a_message_of_its_own_with_its_figures() {
    use Argument::*;
    let arguments = [
        BlockId,
        Kind,
        Variant,
        Payload,
        Key,
        Slots,
        Window,
        ChunksPerAxis,
        Spawn,
        Announced,
        ImpureBase,
        FileSize,
        Direction,
        Coordinate,
        Distance,
        Geometry,
        Slot,
        Shape,
        Range,
        FieldOfView,
        Sky,
    ];
    let plain = [
        Error::OutOfBounds,
        Error::WriteZero,
        Error::Edited,
        Error::Aborted,
        Error::NoSave,
        Error::NotKept,
        Error::NotLoaded,
        Error::NeedsMaintenance,
        Error::Inconsistent,
        Error::TooManyValues { chunk: None },
    ];
    let messages: HashSet<_> =
        arguments.map(Error::from).iter().chain(&plain).map(Error::to_string).collect();
    assert_eq!(messages.len(), arguments.len() + plain.len());
    for (error, figures) in [
        (Error::Full { needed: 77 }, "77 bytes"),
        (Error::SliceTooShort { needed: 78 }, "78"),
        (Error::TooManyValues { chunk: Some([1, -2, 3]) }, "(1, -2, 3)"),
        (Error::ChunkOutside { chunk: [4, 5, 6] }, "(4, 5, 6)"),
        (Error::Evicted { chunk: [-7, 8, 9] }, "(-7, 8, 9)"),
        (Error::WrongBase { saved: 0xAB, current: 0xCD }, "0x000000ab, not to 0x000000cd"),
    ] {
        assert!(StreamError::<()>::from(error).to_string().contains(figures), "{error}");
    }
    assert_eq!(StreamError::Io("worn out").to_string(), "I/O error: \"worn out\"");
}

#[test]
fn debug_output_gives_the_sizes_and_leaves_out_the_cells() {
    use pocketvox::world::{BoxGenerator, Canvas, Generator, Scratch};

    let painted = BoxGenerator::new(8, |_: &mut Canvas<'_, '_, Block>| ());
    let shown: [(&dyn std::fmt::Debug, _); 5] = [
        (&pocketvox::Fixed::<64>::default(), "Fixed<64>"),
        (&pocketvox::mesh::Mesher::<Block, 10>::new(), "Mesher { edge: 10, .. }"),
        (&Scratch::<Block, 4>::new(), "Scratch { edge: 4, .. }"),
        (&Generator::new(7, |_| Block::AIR), "Generator { identity: 7, .. }"),
        (&painted, "BoxGenerator { identity: 8, .. }"),
    ];
    for (value, expected) in shown {
        assert_eq!(format!("{value:?}"), expected);
    }
}

#[cfg(feature = "arbitrary")]
#[test]
fn arbitrary_values_are_valid() {
    use arbitrary::Unstructured;
    use pocketvox::{Fixed, PaletteChunk};

    let bytes: Vec<u8> = (0..4000u32).map(|n| (n * n / 7) as u8 | 1).collect();
    let mut input = Unstructured::new(&bytes);
    let voxel: PackedVoxel = input.arbitrary().unwrap();
    assert_eq!(PackedVoxel::try_from(voxel.unpack()), Ok(voxel));
    let chunk: PaletteChunk<Block, 5, Fixed<200>, Fixed<200>> = input.arbitrary().unwrap();
    assert!(!chunk.is_uniform());
    assert_eq!(
        crate::models::vch1::check::<5>(&crate::models::io::written(|pipe| chunk.write_vch1(pipe))),
        Ok(())
    );
}
