//! A `.pvx` parser written from `docs/pvx.md` alone. It unpacks everything, a bit at a time.

use std::collections::BTreeMap;

use pocketvox::{Pos, Region};

use crate::models::OwnedRecord;

pub struct Plain {
    pub window: Region,
    pub identity: u32,
    /// The stored numbers of all cells of each blob, and which blob each solid chunk has.
    pub blobs: Vec<Vec<u32>>,
    pub chunks: BTreeMap<Pos, usize>,
    pub records: Vec<OwnedRecord>,
    pub colours: Option<Vec<u8>>,
    /// Whether it has sections whose contents this parser does not judge.
    pub has_others: bool,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn number(bytes: &mut &[u8], len: usize) -> Option<u64> {
    Some(bytes.split_off(..len)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn count(bytes: &mut &[u8], len: usize) -> Option<usize> {
    number(bytes, len).map(|number| number as usize)
}

/// `len` numbers below `limit`.
fn stream(bytes: &mut &[u8], len: usize, limit: usize) -> Option<Vec<usize>> {
    let width = (0..).find(|width| 1u64 << width >= limit as u64)?;
    let packed = bytes.split_off(..(len * width).div_ceil(8))?;
    let bit = |at: usize| usize::from(packed[at / 8] >> (at % 8) & 1);
    let field = |index: usize| (0..width).map(|place| bit(index * width + place) << place).sum();
    (0..len).map(field).map(|field: usize| (field < limit).then_some(field)).collect()
}

/// The places of the set bits.
fn ranked(bytes: &mut &[u8], len: usize) -> Option<Vec<usize>> {
    let flags = stream(bytes, len, 2)?;
    let set: Vec<_> = (0..len).filter(|&place| flags[place] == 1).collect();
    let counts = stream(bytes, len.saturating_sub(1) / 128, len)?;
    require(
        counts
            .iter()
            .zip(1..)
            .all(|(&count, block)| count == set.partition_point(|&at| at < block * 128)),
    )?;
    Some(set)
}

fn place(index: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    [index % width, index / width % height, index / width / height]
}

fn blob(bytes: &mut &[u8], cell_bytes: usize, edge: usize) -> Option<Vec<u32>> {
    let head = number(bytes, 6)?;
    let field = |first: usize, len: usize| (head >> first & ((1 << len) - 1)) as usize;
    let (min, size) = ([0, 5, 10].map(|at| field(at, 5)), [15, 20, 25].map(|at| field(at, 5) + 1));
    let (layout, entries, volume) = (field(30, 3), field(33, 15) + 1, size.iter().product());
    require((0..3).all(|a| min[a] + size[a] <= edge) && entries <= volume)?;
    let rows = if (1..=3).contains(&layout) { count(bytes, 2)? } else { 0 };
    let palette: Vec<_> =
        (0..entries).map(|_| Some(number(bytes, cell_bytes)? as u32)).collect::<Option<_>>()?;
    require(
        cell_bytes == 2
            || palette.iter().all(|&value| value == 0 || (1 << 8..1 << 31).contains(&value)),
    )?;
    let slots = match layout {
        0 => stream(bytes, volume, entries)?,
        1..=3 => {
            let (axis, [u, v]) = (layout - 1, [[1, 2], [0, 2], [0, 1]][layout - 1]);
            require((1..=size[u] * size[v]).contains(&rows))?;
            let numbers = stream(bytes, size[u] * size[v], rows)?;
            let indices = stream(bytes, rows * size[axis], entries)?;
            let cells = (0..volume).map(|index| place(index, size));
            cells
                .map(|cell| indices[numbers[cell[u] + cell[v] * size[u]] * size[axis] + cell[axis]])
                .collect()
        }
        4 if entries > 1 => {
            let (mut slots, exceptions) = (vec![0; volume], ranked(bytes, volume)?);
            let indices = stream(bytes, exceptions.len(), entries - 1)?;
            exceptions.iter().zip(indices).for_each(|(&cell, index)| slots[cell] = index + 1);
            slots
        }
        _ => return None,
    };
    let mut cells = vec![0; edge.pow(3)];
    for (index, slot) in slots.into_iter().enumerate() {
        let [x, y, z] = [0, 1, 2].map(|a| min[a] + place(index, size)[a]);
        cells[x + (y + z * edge) * edge] = palette[slot];
    }
    Some(cells)
}

fn records(
    mut bytes: &[u8],
    edge: usize,
    chunk_at: impl Fn(usize) -> Option<Pos>,
) -> Option<Vec<OwnedRecord>> {
    let rows =
        (0..count(&mut bytes, 4)?).map(|_| Some((count(&mut bytes, 4)?, count(&mut bytes, 4)?)));
    let (rows, mut records, mut start): (Vec<_>, _, _) =
        (rows.collect::<Option<_>>()?, Vec::new(), 0);
    require(rows.is_sorted_by(|a, b| a.0 < b.0))?;
    for (index, end) in rows {
        let (chunk, mut list) = (chunk_at(index)?, bytes.get(start..end)?);
        while !list.is_empty() {
            let (cell, kind, len) =
                (count(&mut list, 4)?, count(&mut list, 2)?, count(&mut list, 2)?);
            require(cell < edge.pow(3))?;
            let pos = [0, 1, 2].map(|a| chunk[a] * edge as i32 + place(cell, [edge; 3])[a] as i32);
            records.push((pos, kind as u16, list.split_off(..len)?.to_vec()));
        }
        start = end;
    }
    require(start == bytes.len()).map(|()| records)
}

fn window(bytes: &mut &[u8], edge: usize) -> Option<Region> {
    let mut three =
        || Some([number(bytes, 4)?, number(bytes, 4)?, number(bytes, 4)?].map(|n| n as u32));
    let (min, size) = (three()?.map(|n| n as i32), three()?);
    if size == [0; 3] {
        return Some(Region::EMPTY);
    }
    for a in 0..3 {
        let (first, len) = (i64::from(min[a]) * edge as i64, i64::from(size[a]) * edge as i64);
        require(
            (1..=1 << 16).contains(&len) && first >= i32::MIN.into() && first + len <= 1 << 31,
        )?;
    }
    Some(Region::sized(min, size)).filter(|window| window.volume() <= 1 << 24)
}

pub fn parse(file: &[u8], cell_bytes: usize, edge: usize) -> Option<Plain> {
    let mut bytes =
        file.strip_prefix(&[b'P', b'V', b'X', b'L', 1, cell_bytes as u8, edge as u8, 0])?;
    let (body, crc) = file.get(..count(&mut bytes, 4)?)?.split_last_chunk()?;
    require(crc32fast::hash(body) == u32::from_le_bytes(*crc))?;
    let mut bytes = body.get(12..)?;
    let (identity, window) = (number(&mut bytes, 4)? as u32, window(&mut bytes, edge)?);
    let (mut sections, mut has_others) = (BTreeMap::new(), false);
    while !bytes.is_empty() {
        let (tag, len) = (bytes.split_off(..4)?, count(&mut bytes, 4)?);
        let is_repeated = sections.insert(tag, bytes.split_off(..len)?).is_some();
        let is_judged = matches!(tag, b"DIRY" | b"CELL" | b"RECS" | b"RGBA");
        require(!(is_judged && is_repeated))?;
        has_others |= !is_judged;
    }
    let section = |tag: &[u8]| sections.get(tag).copied();
    let (chunk_count, size) = (window.volume() as usize, window.size().map(|n| n as usize));
    let chunk_at = |index| {
        (index < chunk_count)
            .then(|| [0, 1, 2].map(|a| window.min[a] + place(index, size)[a] as i32))
    };

    let (mut directory, all_blobs) = (section(b"DIRY")?, section(b"CELL")?);
    let (blob_count, solid) = (count(&mut directory, 4)?, ranked(&mut directory, chunk_count)?);
    require(blob_count <= solid.len())?;
    let numbers = match blob_count < solid.len() {
        true => stream(&mut directory, solid.len(), blob_count)?,
        false => (0..blob_count).collect(),
    };
    let (mut rest, mut blobs) = (all_blobs, Vec::new());
    for offset in stream(&mut directory, blob_count, all_blobs.len())? {
        require(offset == all_blobs.len() - rest.len())?;
        blobs.push(blob(&mut rest, cell_bytes, edge)?);
    }
    let colours = section(b"RGBA").map(<[u8]>::to_vec);
    require(
        directory.is_empty()
            && rest.is_empty()
            && colours.as_ref().is_none_or(|all| all.len() % 4 == 0),
    )?;
    let chunks = solid.into_iter().filter_map(chunk_at).zip(numbers).collect();
    let records =
        section(b"RECS").map_or(Some(Vec::new()), |bytes| records(bytes, edge, chunk_at))?;
    Some(Plain { window, identity, blobs, chunks, records, colours, has_others })
}
