//! VCH1 parsed the plain way, against the stream decoder, the view and a fixed chunk.

use pocketvox::codec::ChunkView;
use pocketvox::{Block, Error, Fixed, PaletteChunk, budget, grid};

use super::io::{Pipe, refusal, written};
use super::{Outcome, OwnedRecord, cells_of, field_of, own, record_bytes};

pub struct Parsed {
    pub cells: Vec<Block>,
    pub records: Vec<OwnedRecord>,
    pub entries: usize,
    pub len: usize,
}

pub fn take<'a>(rest: &mut &'a [u8], len: u64) -> Option<&'a [u8]> {
    rest.split_off(..usize::try_from(len).ok()?)
}

pub fn number(rest: &mut &[u8], len: u64) -> Option<u64> {
    Some(take(rest, len)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

pub fn numbers<const N: usize>(rest: &mut &[u8], lens: [u64; N]) -> Option<[u64; N]> {
    lens.iter().map(|&len| number(rest, len)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn require(rule: bool) -> Option<()> {
    rule.then_some(())
}

pub fn parse<const EDGE: usize>(file: &[u8]) -> Option<Parsed> {
    let rest = &mut &*file;
    require(take(rest, 4)? == b"VCH1")?;
    let [version, edge, bits, flags, entries, reserved, cells, index_bytes] =
        numbers(rest, [1, 1, 1, 1, 2, 2, 4, 4])?;
    let section_bytes = if version == 2 { number(rest, 4)? } else { 0 };
    let least_bits = (1..=8).find(|bits| 1 << bits >= entries)?;
    require(
        matches!(version, 1 | 2) && edge == EDGE as u64 && reserved == 0 && cells == edge.pow(3),
    )?;
    require(entries >= 1 && (bits == least_bits || (entries, bits) == (1, 0)))?;
    require(
        flags == u64::from(section_bytes > 0) && index_bytes == (cells * bits).div_ceil(64) * 8,
    )?;
    let palette = (0..entries).map(|_| number(rest, 2)).collect::<Option<Vec<_>>>()?;
    let indices = take(rest, index_bytes)?;
    let bit = |at: u64| usize::from(indices[at as usize / 8] >> (at % 8) & 1);
    let cell = |cell: u64| {
        palette.get((0..bits).map(|place| bit(cell * bits + place) << place).sum::<usize>())
    };
    let cells =
        (0..cells).map(|n| Some(Block::from_raw(*cell(n)? as u16))).collect::<Option<_>>()?;
    let records =
        if flags == 1 { parse_section::<EDGE>(take(rest, section_bytes)?)? } else { Vec::new() };
    Some(Parsed { cells, records, entries: palette.len(), len: file.len() - rest.len() })
}

fn parse_section<const EDGE: usize>(mut section: &[u8]) -> Option<Vec<OwnedRecord>> {
    let rest = &mut section;
    require(take(rest, 4)? == b"BMD1" && numbers(rest, [2, 2])? == [1, 0])?;
    let mut records = Vec::new();
    for _ in 0..number(rest, 4)? {
        let [cell, kind, len] = numbers(rest, [4, 2, 2])?;
        records.push((
            grid::position::<EDGE>(cell as usize)?,
            kind as u16,
            take(rest, len)?.to_vec(),
        ));
    }
    rest.is_empty().then_some(records)
}

pub fn decode(file: &[u8]) -> Outcome {
    match file.get(5) {
        Some(3) => check::<3>(file),
        Some(16) => check::<16>(file),
        _ => check::<10>(file),
    }
}

pub fn check<const EDGE: usize>(file: &[u8]) -> Outcome {
    let (mut cells, mut records) =
        (vec![0xA5; budget::palette_chunk::<Block>(EDGE, 256)], vec![0xA5; file.len() + 70_000]);
    let mut chunk =
        PaletteChunk::<Block, EDGE, _, _>::with_buffers(&mut cells[..], &mut records[..]);
    chunk.fill(Block::from_raw(77));
    let mut pipe = Pipe::choppy(file);
    let streamed = chunk.read_vch1(&mut pipe).map_err(refusal);
    let viewed = ChunkView::<EDGE>::open(file);
    let mut fixed = PaletteChunk::<Block, EDGE, Fixed<536>, Fixed<64>>::new();
    let in_fixed = fixed.read_vch1(file).map_err(Error::from);
    let passed = pass_records::<EDGE>(file);
    assert_eq!(streamed, viewed.map(drop));
    assert_eq!(streamed, passed.clone().map(drop));

    let Some(model) = parse::<EDGE>(file) else {
        assert!(chunk.is_blank() && !chunk.is_dirty() && fixed.is_blank());
        assert!(in_fixed == streamed || matches!(in_fixed, Err(Error::Full { .. })));
        return Err(field_of(streamed.unwrap_err()));
    };
    let view = viewed.unwrap();
    assert_eq!(
        (pipe.position as usize, view.vch1_len(), view.palette_len()),
        (model.len, model.len, model.entries)
    );
    assert!(cells_of(&chunk) == model.cells && cells_of(&view) == model.cells && !chunk.is_dirty());
    assert!(
        chunk.records().map(own).eq(model.records.clone()) && view.records().eq(chunk.records())
    );
    assert_eq!(passed.unwrap(), model.records);
    let fits = budget::palette_chunk::<Block>(EDGE, model.entries) <= 536
        && record_bytes(&model.records) <= 64;
    assert!(if fits {
        fixed == chunk
    } else {
        matches!(in_fixed, Err(Error::Full { .. })) && fixed.is_blank()
    });

    let mut expected = model.cells;
    for step in 0..3 {
        let again = written(|pipe| chunk.write_vch1(pipe));
        let reparsed = parse::<EDGE>(&again).unwrap();
        assert!(
            reparsed.cells == expected
                && reparsed.records == model.records
                && again.len() == chunk.vch1_len()
        );
        assert!(cells_of(&ChunkView::<EDGE>::open(&again).unwrap()) == expected);
        let (cell, value) = (
            file.len() * (step + 1) % expected.len(),
            Block::from_raw(file.len() as u16 + step as u16),
        );
        match chunk.set(grid::position::<EDGE>(cell).unwrap(), value) {
            Ok(()) => expected[cell] = value,
            Err(error) => assert_eq!(
                (error, super::distinct(&expected)),
                (Error::TooManyValues { chunk: None }, 256)
            ),
        }
        if step == 1 {
            chunk.compact();
            assert_eq!(chunk.palette_len(), super::distinct(&expected));
        }
    }
    Ok(())
}

fn pass_records<const EDGE: usize>(file: &[u8]) -> Result<Vec<OwnedRecord>, Error> {
    let mut chunk = PaletteChunk::<Block, EDGE, Fixed<4608>>::new();
    let (mut reader, mut records) = (chunk.read_vch1_cells(file)?, Vec::new());
    while let Some(head) = reader.next_record()? {
        let mut payload = Vec::new();
        while let piece @ [_, ..] = reader.read_payload(&mut [0; 97])? {
            payload.extend(piece);
        }
        records.push((head.pos, head.kind, payload));
    }
    Ok(records)
}
