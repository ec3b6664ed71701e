//! VWR1 parsed the plain way, against the chunk reader and a world.

use std::collections::BTreeMap;

use pocketvox::codec::{Cursor, VwrHeader, VwrReader};
use pocketvox::world::{Air, Scratch, Step};
use pocketvox::{Block, Error, Fixed, PaletteChunk, Pos, World};

use super::io::{Pipe, refusal, written};
use super::vch1::{self, Parsed, number, numbers, require, take};
use super::{Outcome, cells_of, field_of, own};

type Chunks = BTreeMap<Pos, Option<Parsed>>;

fn parse(file: &[u8]) -> Option<(VwrHeader, Chunks)> {
    let rest = &mut &*file;
    require(take(rest, 4)? == b"VWR1")?;
    let [version, edge, side, flags, count, table, _] = numbers(rest, [1, 1, 1, 1, 4, 4, 4])?;
    require(edge == 10 && side >= 1 && flags <= 1 && count == side.pow(3))?;
    let mut header = VwrHeader::new(side as u8);
    header.game_flag = flags == 1;
    if version == 1 {
        require(take(rest, 12)? == [0; 12])?;
    } else {
        let [sky, music, _, mission, spawn @ ..] = numbers(rest, [1, 1, 2, 4, 4, 4, 4])?;
        require(
            version == 2 && (spawn == [0; 3] || spawn.iter().all(|n| (1..=10 * side).contains(n))),
        )?;
        (header.sky, header.music, header.mission) = (sky as u8, music as u8, mission as u32);
        header.spawn = (spawn != [0; 3]).then(|| spawn.map(|n| n as i32 - 1));
    }
    require(table >= (file.len() - rest.len()) as u64)?;
    let (rows, mut chunks) = (&mut file.get(table as usize..)?, Chunks::new());
    for _ in 0..count {
        let [offset, size, position @ ..] = numbers(rows, [8, 4, 2, 2, 2])?;
        let chunk = match number(rows, 2)? & 1 {
            1 => None,
            _ => Some(vch1::parse::<10>(take(
                &mut file.get(usize::try_from(offset).ok()?..)?,
                size,
            )?)?),
        };
        require(
            position.iter().all(|&n| n < side)
                && chunks.insert(position.map(|n| n as i32), chunk).is_none(),
        )?;
    }
    Some((header, chunks))
}

fn read_chunks(
    file: &[u8],
    mut visit: impl FnMut(Pos, Vec<Block>, Vec<super::OwnedRecord>),
) -> Result<VwrHeader, Error> {
    let (mut seen, mut records) = (vec![0xFF; file.len()], vec![0; file.len()]);
    let mut chunk = PaletteChunk::with_buffers(Fixed::<1512>::new(), &mut records[..]);
    let mut reader = VwrReader::open(Pipe::choppy(file), &mut seen).map_err(refusal)?;
    while let Some(row) = reader.next_row().map_err(refusal)? {
        reader.read_chunk(row, &mut chunk).map_err(refusal)?;
        visit(row.chunk(), cells_of(&chunk), chunk.records().map(own).collect());
    }
    Ok(reader.header())
}

pub fn load<B: pocketvox::Buffer>(
    world: &mut World<Air<Block>, B, 10>,
    file: &[u8],
) -> Result<VwrHeader, Error> {
    let mut seen = vec![0; file.len()];
    let mut reader = VwrReader::open(Cursor::new(file), &mut seen)?;
    while world.load_vwr(&mut reader, 3, &mut Scratch::new())? == Step::Pending {}
    Ok(reader.header())
}

pub fn decode(file: &[u8]) -> Outcome {
    // Rows may share a chunk, so a world can be larger than its file.
    let mut buffer = vec![0; (file.len() / 20 * file.len()).clamp(64, 1 << 21)];
    let mut world = World::new(Air::new(), &mut buffer[..]);
    let loaded = load(&mut world, file);
    let Some((header, chunks)) = parse(file) else {
        let error = read_chunks(file, |_, _, _| ()).unwrap_err();
        assert!(loaded == Err(error) || matches!(loaded, Err(Error::Full { .. })));
        assert_eq!((world.solids().count(), world.records().count()), (0, 0));
        return Err(field_of(error));
    };
    let same = |chunk: Pos, cells: Vec<Block>, records: Vec<_>| match &chunks[&chunk] {
        Some(model) => assert!(cells == model.cells && records == model.records),
        None => assert!(cells.iter().all(|block| block.is_air()) && records.is_empty()),
    };
    assert_eq!(read_chunks(file, same), Ok(header));
    if !matches!(loaded, Err(Error::Full { .. })) {
        assert_eq!(loaded, Ok(header));
        assert_eq!(
            read_chunks(&written(|pipe| world.write_vwr(header, pipe, &mut Scratch::new())), same),
            Ok(header)
        );
    }
    Ok(())
}
