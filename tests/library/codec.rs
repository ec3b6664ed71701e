//! VCH1 and VWR1, from bytes spelt out by the formats' tables.

use pocketvox::codec::{
    ChunkView, Cursor, RecordHead, RecordTotals, VwrHeader, VwrReader, VwrWriter,
};
use pocketvox::embedded_io::{Read, Seek, SeekFrom};
use pocketvox::{
    Argument, Block, Chunk10, Error, Field, Fixed, PaletteChunk, StreamError, budget, grid,
};

use crate::models::io::{Pipe, refusal, written};
use crate::models::{Value, cells_of, vch1, vwr};

type Small = PaletteChunk<Block, 3, Fixed<64>, Fixed<64>>;

#[rustfmt::skip]
pub const GOLDEN: &[u8] = &[
    b'V', b'C', b'H', b'1', 2, 3, 2, 1, // version 2, edge 3, 2 bits, has records
    3, 0, 0, 0,                         // 3 entries, reserved
    27, 0, 0, 0,                        // cells
    8, 0, 0, 0,                         // index bytes
    22, 0, 0, 0,                        // BMD1 bytes
    0, 0, 0x34, 0x12, 0xCD, 0xAB,       // palette
    0b0000_0100, 0, 0b0000_1000, 0, 0, 0, 0b0001_0000, 0, // cells 1, 9 and 26
    b'B', b'M', b'D', b'1', 1, 0, 0, 0, // version 1, reserved
    1, 0, 0, 0,                         // one record
    5, 0, 0, 0, 0x02, 0x01, 2, 0,       // cell 5, kind 0x0102, 2 bytes
    b'h', b'i',
];

fn golden_chunk() -> Small {
    let mut chunk = Small::new();
    for (pos, raw) in [([1, 0, 0], 0x1234), ([0, 0, 1], 0xABCD), ([2, 2, 2], 0x1234)] {
        chunk.set(pos, Block::from_raw(raw)).unwrap();
    }
    chunk.set_record([2, 1, 0], 0x0102, b"hi").unwrap();
    chunk
}

#[test]
fn a_chunk_writes_and_reads_the_golden_bytes_at_every_split() {
    assert_eq!(written(|pipe| golden_chunk().write_vch1(pipe)), GOLDEN);
    assert_eq!(ChunkView::<3>::open(GOLDEN).unwrap().record([2, 1, 0], 0x0102), Some(&b"hi"[..]));
    for splits in (1..GOLDEN.len()).flat_map(|at| [vec![at], vec![1000, at]]) {
        let (mut chunk, mut pipe) =
            (Small::new(), Pipe { splits, ..Pipe::new(&[GOLDEN, b"next"].concat()) });
        chunk.read_vch1(&mut pipe).unwrap();
        assert!(chunk == golden_chunk() && pipe.position as usize == GOLDEN.len());
    }
}

#[test]
fn every_truncation_and_changed_byte_is_judged_as_a_plain_parser_does() {
    for at in 0..GOLDEN.len() {
        assert_eq!(vch1::decode(&GOLDEN[..at]), Err(Field::Truncated));
        for byte in [0, 1, 2, 4, 0x80, 0xFF] {
            let mut file = GOLDEN.to_vec();
            file[at] = byte;
            let _ = vch1::check::<3>(&file);
        }
    }
}

#[test]
fn an_error_names_the_field_the_value_and_the_offset() {
    for (at, byte, message) in [
        (3, b'2', "byte 0: wrong magic (found \"VCH2\")"),
        (4, 3, "byte 4: unknown version (found 3)"),
        (5, 16, "byte 5: wrong chunk edge (found 16, expected 3)"),
        (6, 4, "byte 6: the bits per cell do not suit the palette count (found 4, expected 2)"),
        (7, 3, "byte 7: unknown flags (found 3)"),
        (9, 1, "byte 8: the palette count is out of range (found 259)"),
        (11, 1, "byte 10: a reserved field is not zero (found 256)"),
        (14, 1, "byte 12: the cell count is not the edge cubed (found 65563)"),
        (16, 7, "byte 16: the index size does not suit the bits per cell (found 7)"),
        (
            20,
            11,
            "byte 20: the size of the record section does not suit its flag or header (found 11)",
        ),
        (35, 0xC0, "byte 35: an index points past the palette (found 3)"),
        (41, b'2', "byte 38: wrong magic on the record section (found \"BMD2\")"),
        (42, 2, "byte 42: unknown version of the record section (found 2)"),
        (44, 1, "byte 44: a reserved field is not zero (found 1)"),
        (
            49,
            0xFF,
            "byte 46: the record count does not fill the record section exactly (found 4278190081)",
        ),
        (52, 1, "byte 50: a record's cell lies outside the chunk (found 65541)"),
        (56, 3, "byte 56: a record's payload runs past its section (found 3)"),
    ] {
        let mut file = GOLDEN.to_vec();
        file[at] = byte;
        assert_eq!(Small::new().read_vch1(&file[..]).unwrap_err().to_string(), message);
    }
    assert_eq!(
        ChunkView::<3>::open(&GOLDEN[..33]).unwrap_err().to_string(),
        "byte 33: the data ends early"
    );
}

#[test]
fn a_uniform_chunk_is_written_with_one_bit_and_read_in_both_forms_and_versions() {
    let one_bit =
        [&b"VCH1\x02\x0a\x01\0\x01\0\0\0\xe8\x03\0\0\x80\0\0\0\0\0\0\0\x32\0"[..], &[0; 128]]
            .concat();
    let no_bits = b"VCH1\x02\x0a\0\0\x01\0\0\0\xe8\x03\0\0\0\0\0\0\0\0\0\0\x32\0".to_vec();
    let version_1 = [&b"VCH1\x01"[..], &one_bit[5..20], &one_bit[24..]].concat();
    for file in [&one_bit, &no_bits, &version_1] {
        let mut chunk = PaletteChunk::<Block, 10, Fixed<0>>::new();
        chunk.read_vch1(&file[..]).unwrap();
        assert_eq!((chunk.get([9; 3]), chunk.bits_per_cell()), (Some(Block::from_raw(50)), 0));
        assert_eq!(
            (written(|pipe| chunk.write_vch1(pipe)), vch1::decode(file)),
            (one_bit.clone(), Ok(()))
        );
    }
}

#[test]
fn padding_is_ignored_and_a_bad_index_is_found_at_every_width() {
    fn check<const EDGE: usize>() {
        let cells = EDGE.pow(3);
        for values in
            [1, 2, 3, 5, 9, 17, 33, 65, 129, 255].into_iter().filter(|&values| values < cells)
        {
            let blocks: Vec<_> =
                (0..cells).map(|index| Block::nth((index % values) as u16)).collect();
            let chunk = PaletteChunk::<Block, EDGE, Fixed<4608>>::from_slice(&blocks).unwrap();
            let mut file = written(|pipe| chunk.write_vch1(pipe));
            let (start, bits) = (8 * (24 + 2 * values), usize::from(file[6]));
            let set_bits = |file: &mut [u8], range: std::ops::Range<usize>| {
                range.for_each(|bit| file[bit / 8] |= 1 << (bit % 8))
            };
            let end = 8 * file.len();
            set_bits(&mut file, start + cells * bits..end);
            assert_eq!(vch1::check::<EDGE>(&file), Ok(()));
            for cell in
                (0..cells).filter(|cell| values != 2 && (cell % 37 == 0 || cell + 70 > cells))
            {
                let mut damaged = file.clone();
                set_bits(&mut damaged, start + cell * bits..start + (cell + 1) * bits);
                let Err(Error::Format(error)) = ChunkView::<EDGE>::open(&damaged) else {
                    panic!("cell {cell} passed")
                };
                assert_eq!(
                    (error.field, error.offset as usize),
                    (Field::Index, (start + cell * bits) / 8)
                );
            }
        }
    }
    check::<3>();
    check::<10>();
    check::<16>();
}

#[test]
fn palette_and_width_agree_after_erasing_with_and_without_compaction() {
    let mut chunk =
        PaletteChunk::<Block, 10, Fixed<{ budget::palette_chunk::<Block>(10, 17) }>>::new();
    for (range, keeps) in [(1..17, true), (3..17, false)] {
        range.for_each(|n| {
            chunk
                .set(grid::position::<10>(n).unwrap(), Block::nth(if keeps { n as u16 } else { 0 }))
                .unwrap()
        });
    }
    for (entries, bits) in [(17, 5), (3, 2)] {
        let file = written(|pipe| chunk.write_vch1(pipe));
        assert_eq!(
            (file[8], file[6], vch1::parse::<10>(&file).unwrap().cells),
            (entries, bits, cells_of(&chunk))
        );
        chunk.compact();
    }
}

#[test]
fn the_longest_payload_passes_in_pieces_and_can_be_skipped() {
    let payload: Vec<u8> = (0..u16::MAX).map(|n| (n % 251) as u8).collect();
    let (long, short) = (
        RecordHead { pos: [1, 1, 1], kind: 3, len: u16::MAX },
        RecordHead { pos: [0; 3], kind: 4, len: 1 },
    );
    let totals = RecordTotals { count: 2, payload_bytes: 65_536 };
    let file = written(|pipe| {
        let mut writer = golden_chunk().write_vch1_cells(pipe, totals)?;
        writer.begin_record(long)?;
        payload.chunks(100).try_for_each(|piece| writer.write_payload(piece))?;
        writer.begin_record(short)?;
        writer.write_payload(b"!")?;
        Ok(writer.finish()?)
    });
    assert_eq!(
        vch1::parse::<3>(&file).unwrap().records,
        [([1; 3], 3, payload), ([0; 3], 4, b"!".to_vec())]
    );
    assert_eq!(vch1::decode(&file), Ok(()));

    let mut reader = Small::new().read_vch1_cells(&file[..]).unwrap();
    assert_eq!(
        (reader.totals(), reader.next_record(), reader.next_record(), reader.next_record()),
        (totals, Ok(Some(long)), Ok(Some(short)), Ok(None))
    );
    let mut reader = Small::new().read_vch1_cells(&file[..500]).unwrap();
    assert!(reader.next_record().is_ok() && reader.next_record().is_err());
    assert_eq!(reader.next_record(), Err(Error::Aborted.into()));
}

#[test]
fn a_record_writer_refuses_what_was_not_announced() {
    let start = |count, payload_bytes| {
        Small::new()
            .write_vch1_cells(Pipe::default(), RecordTotals { count, payload_bytes })
            .map_err(refusal)
    };
    let (head, wrong) =
        (RecordHead { pos: [0; 3], kind: 0, len: 2 }, Err(StreamError::from(Argument::Announced)));
    assert_eq!(
        (start(0, 1).err(), start(u32::MAX, 0).err()),
        (Some(Argument::Announced.into()), Some(Argument::Payload.into()))
    );
    let most = (1 << 30) - pocketvox::budget::records(1, 0) as u32;
    assert_eq!(
        (start(1, most).err(), start(1, most + 1).err()),
        (None, Some(Argument::Payload.into()))
    );
    assert_eq!(
        (start(0, 0).unwrap().finish(), start(1, 0).unwrap().finish()),
        (Ok(()), Err(Argument::Announced.into()))
    );
    assert_eq!(start(1, 1).unwrap().begin_record(head), wrong);
    let mut writer = start(2, 2).unwrap();
    assert_eq!(
        writer.begin_record(RecordHead { pos: [3, 0, 0], ..head }),
        Err(Error::OutOfBounds.into())
    );
    writer.begin_record(head).unwrap();
    assert_eq!(
        (writer.write_payload(b"abc"), writer.begin_record(RecordHead { len: 0, ..head })),
        (wrong, wrong)
    );
    let mut writer = start(1, 2).unwrap();
    writer.begin_record(head).unwrap();
    assert_eq!(writer.finish(), Err(Argument::Announced.into()));
}

fn header() -> VwrHeader {
    let mut header = VwrHeader::new(2);
    (header.sky, header.music, header.mission, header.spawn) =
        (7, 3, 0x0102_0304, Some([0, 9, 19]));
    header
}

fn stored_chunk() -> PaletteChunk<Block, 10, Fixed<0>, Fixed<16>> {
    let mut chunk = PaletteChunk::uniform(Block::nth(1));
    chunk.set_record([1, 0, 0], 2, b"x").unwrap();
    chunk
}

/// A world of eight chunks, of which the second and the last are stored.
pub fn write_world(pipe: &mut Pipe) -> Result<(), StreamError<pocketvox::embedded_io::ErrorKind>> {
    let mut writer = VwrWriter::new(pipe, header())?;
    (0..8).try_for_each(|row| {
        writer.write_row([1, 7].contains(&row).then(|| stored_chunk().vch1_len()))
    })?;
    (0..2).try_for_each(|_| writer.write_chunk(&stored_chunk()))?;
    Ok(writer.finish()?)
}

#[test]
fn a_world_file_has_the_golden_header_and_rows() {
    let file = written(write_world);
    assert_eq!(file[..20], *b"VWR1\x02\x0a\x02\x01\x08\0\0\0\x28\0\0\0\xc8\0\0\0");
    assert_eq!(file[20..40], *b"\x07\x03\0\0\x04\x03\x02\x01\x01\0\0\0\x0a\0\0\0\x14\0\0\0");
    assert_eq!(file[40..60], *b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\0");
    assert_eq!(file[60..80], *b"\xc8\0\0\0\0\0\0\0\xaf\0\0\0\x01\0\0\0\0\0\0\0");
    assert_eq!(file[180..200], *b"\x77\x01\0\0\0\0\0\0\xaf\0\0\0\x01\0\x01\0\x01\0\0\0");
    assert_eq!((file.len(), vwr::decode(&file)), (550, Ok(())));
    assert!(VwrHeader::new(10).fits_the_game() && !VwrHeader::new(11).fits_the_game());

    let mut version_1 = file.clone();
    version_1[4] = 1;
    assert_eq!(vwr::decode(&version_1), Err(Field::Reserved));
    version_1[20..32].fill(0);
    assert_eq!(vwr::decode(&version_1), Ok(()));
}

#[test]
fn a_damaged_world_file_is_judged_as_a_plain_parser_does_and_names_the_chunk() {
    let file = written(write_world);
    let changed = |at: usize, byte| [&file[..at], &[byte], &file[at + 1..]].concat();
    for at in 0..230 {
        assert!(vwr::decode(&file[..at]).is_err());
        [0, 1, 21, 0xFF].into_iter().for_each(|byte| _ = vwr::decode(&changed(at, byte)));
    }
    for (at, byte, start) in [
        (5, 16, "byte 5: wrong chunk edge (found 16, expected 10)"),
        (36, 21, "byte 36: the spawn"),
        (64, 1, "chunk (1, 0, 0): byte 60: a table row's offset"),
        (68, 174, "chunk (1, 0, 0): byte 68: a table row's size"),
        (72, 0, "chunk (0, 0, 0): byte 72: a table row repeats"),
        (75, 1, "byte 74: a table row's position lies outside the world (found 256)"),
        (405, 4, "chunk (1, 1, 1): byte 405: an index"),
    ] {
        let mut world = pocketvox::World::new(pocketvox::world::Air::new(), Fixed::<512>::new());
        let message = vwr::load(&mut world, &changed(at, byte)).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn a_world_file_of_air_ends_with_its_table() {
    let file = written(|pipe| {
        let mut writer = VwrWriter::new(pipe, header())?;
        (0..8).try_for_each(|_| writer.write_row(None))?;
        Ok(writer.finish()?)
    });
    assert_eq!((file.len(), vwr::decode(&file)), (200, Ok(())));
    assert_eq!(vwr::decode(&file[..199]), Err(Field::TableOffset));
}

#[test]
fn a_world_reader_asks_for_its_bits_and_streams_records() {
    let (file, mut seen, mut chunk) = (written(write_world), [0], Chunk10::new());
    assert_eq!(
        VwrReader::open(Cursor::new(&file), &mut []).err(),
        Some(Error::SliceTooShort { needed: 1 }.into())
    );
    let (mut reader, mut kinds) =
        (VwrReader::open(Cursor::new(&file), &mut seen).unwrap(), Vec::new());
    while let Some(row) = reader.next_row().unwrap() {
        kinds.push(
            reader
                .read_cells(row, &mut chunk)
                .unwrap()
                .map(|mut records| records.next_record().unwrap().unwrap().kind),
        );
        assert_eq!(chunk.is_empty(), !row.is_stored());
    }
    assert_eq!(kinds, [None, Some(2), None, None, None, None, None, Some(2)]);
}

#[test]
fn a_world_writer_refuses_bad_headers_and_chunks_that_differ_from_the_table() {
    let start = |header| VwrWriter::new(Pipe::default(), header).map_err(refusal);
    let (mut outside, wrong) = (header(), Err(StreamError::from(Argument::Announced)));
    outside.spawn = Some([20, 0, 0]);
    assert_eq!(
        (start(VwrHeader::new(0)).err(), start(outside).err()),
        (Some(Argument::ChunksPerAxis.into()), Some(Argument::Spawn.into()))
    );

    let mut writer = start(header()).unwrap();
    assert_eq!(writer.write_row(Some(0)), wrong);
    writer.write_row(Some(175)).unwrap();
    assert_eq!(writer.write_chunk(&stored_chunk()), wrong);
    (1..8).for_each(|row| writer.write_row((row == 1).then_some(154)).unwrap());
    assert_eq!(writer.write_row(None), wrong);
    writer.write_chunk(&Chunk10::new()).unwrap();
    writer.write_chunk(&stored_chunk()).unwrap();
    assert_eq!(writer.write_chunk(&Chunk10::new()), wrong);
    assert_eq!(
        (writer.finish(), start(header()).unwrap().finish()),
        (Err(Argument::Announced.into()), Err(Argument::Announced.into()))
    );
}

#[test]
fn a_cursor_seeks_from_either_end_and_reads_nothing_past_it() {
    let (mut cursor, mut pair) = (Cursor::new(b"abcde"), [0; 2]);
    let moves = [SeekFrom::End(-2), SeekFrom::Current(-9), SeekFrom::Start(u64::MAX)]
        .map(|to| (cursor.seek(to).unwrap(), cursor.read(&mut pair).unwrap()));
    assert_eq!((moves, pair), ([(3, 2), (0, 2), (u64::MAX, 0)], *b"ab"));
}

#[cfg(feature = "std")]
#[test]
fn std_streams_work_and_their_errors_pass_through() {
    use pocketvox::codec::FromStd;
    use pocketvox::embedded_io::Write;

    struct Interrupting(bool, &'static [u8]);

    impl std::io::Read for Interrupting {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0 = !self.0;
            if self.0 {
                Err(std::io::ErrorKind::Interrupted.into())
            } else {
                std::io::Read::read(&mut self.1, buffer)
            }
        }
    }

    let mut chunk = Small::new();
    chunk.read_vch1(FromStd(Interrupting(false, GOLDEN))).unwrap();
    let mut out = FromStd(std::io::BufWriter::new(Vec::new()));
    chunk.write_vch1(&mut out).unwrap();
    out.flush().unwrap();
    assert_eq!(out.0.get_ref(), GOLDEN);
    assert!(
        matches!(chunk.write_vch1(FromStd(&mut [0u8; 9][..])), Err(StreamError::Io(error)) if error.kind() == std::io::ErrorKind::WriteZero)
    );
    assert_eq!(
        VwrReader::open(FromStd(std::io::Cursor::new(written(write_world))), &mut [0])
            .unwrap()
            .header(),
        header()
    );
}

#[test]
fn every_reader_reports_a_cut_in_the_indices_before_a_bad_index() {
    // One palette entry at one bit a cell, so any set bit is a bad index.
    let mut file = b"VCH1\x01\x0A\x01\0\x01\0\0\0\xE8\x03\0\0\x80\0\0\0\x07\0".to_vec();
    file.extend([1; 128]);
    assert_eq!(vch1::decode(&file), Err(Field::Index));
    for len in 0..file.len() {
        assert_eq!(vch1::decode(&file[..len]), Err(Field::Truncated));
    }
}
