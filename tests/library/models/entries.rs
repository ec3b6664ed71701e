//! A plain parser of saves and of one chunk's changes, written from `docs/saves.md`.

use std::collections::BTreeSet;

use pocketvox::world::Base;
use pocketvox::{Pos, Region, grid};

use super::Value;
use super::world_model::{Chunk, Model};

const EDGE: usize = 4;

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    fn number(&mut self, len: usize) -> Option<u32> {
        Some(self.take(len)?.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    fn pos(&mut self) -> Option<Pos> {
        Some([self.number(4)? as i32, self.number(4)? as i32, self.number(4)? as i32])
    }

    fn varint(&mut self) -> Option<usize> {
        let len = 1 + self.0.iter().take(4).position(|&byte| byte < 128)?;
        Some(self.take(len)?.iter().rfold(0, |number, &byte| number << 7 | usize::from(byte & 127)))
    }

    fn value<V: Value>(&mut self) -> Option<V> {
        V::from_file(self.number(size_of::<V>())?)
    }
}

/// Each chunk that the file names, in its order and as the file makes it; `None` if the file is not valid
/// over this base.
pub fn parse<V: Value>(
    file: &[u8],
    base: &impl Base<EDGE, Voxel = V>,
) -> Option<Vec<(Pos, Chunk<V>)>> {
    let len = Bytes(file.get(8..)?).number(4)? as usize;
    let (body, crc) = file.get(..len)?.split_last_chunk()?;
    let rest = &mut Bytes(body);
    let (magic, version) = (rest.take(4)?, rest.number(1)?);
    let is_ours = rest.take(3)? == [size_of::<V>() as u8, EDGE as u8, 0]
        && rest.take(8)?[4..] == base.identity().to_le_bytes();
    if !is_ours || !(1..=2).contains(&version) || crc32fast::hash(body).to_le_bytes() != *crc {
        return None;
    }
    let first = rest.pos()?;
    if magic == b"PVXC" {
        let entry = entry(rest, version, base, |skipped, named| {
            (skipped == 0 && named.is_none()).then_some(first)
        })?;
        return rest.0.is_empty().then(|| vec![entry]);
    }
    let size = rest.pos()?.map(|n| n as u32);
    let window = Region::sized(first, size);
    let fits = size.iter().all(|&chunks| chunks as usize <= 65_536 / EDGE);
    let is_in_range =
        [window.min, window.max].iter().all(|&chunk| grid::chunk_cells::<EDGE>(chunk).is_some());
    if magic != b"PVXS" || window.size() != size || !(window.is_empty() || fits && is_in_range) {
        return None;
    }
    let state_len = rest.number(4)?;
    rest.take(state_len as usize)?;
    let (mut chunks, mut next) = (Vec::new(), 0);
    while !rest.0.is_empty() {
        chunks.push(entry(rest, version, base, |skipped, named| {
            if named.is_some() {
                return named.filter(|_| skipped == 0);
            }
            let (index, [x, y, _]) = (next + skipped as u64, size.map(u64::from));
            next = index + 1;
            let offset = (index < window.volume() && window.volume() <= 1 << 24)
                .then(|| [index % x, index / x % y, index / x / y])?;
            Some([0, 1, 2].map(|a| first[a] + offset[a] as i32))
        })?);
    }
    Some(chunks)
}

fn entry<V: Value>(
    rest: &mut Bytes<'_>,
    version: u32,
    base: &impl Base<EDGE, Voxel = V>,
    locate: impl FnOnce(usize, Option<Pos>) -> Option<Pos>,
) -> Option<(Pos, Chunk<V>)> {
    let tag = rest.varint()?;
    let more = if version == 2 && tag & 3 == 3 {
        rest.number(1).filter(|&more| more < 16)? as usize
    } else {
        tag & 3
    };
    let chunk = locate(tag >> 3, if more & 8 == 0 { None } else { Some(rest.pos()?) })?;
    let origin = grid::chunk_cells::<EDGE>(chunk)?.min;
    let mut own = Model::<V, EDGE>::of_base(base, Region::at(chunk)).0.remove(&chunk)?;
    match more & 3 {
        0 => {}
        1 => singles(rest, version, &mut own.cells)?,
        form => boxed(rest, version, form == 3, &mut own.cells)?,
    }
    if tag & 4 != 0 {
        let (is_listed, in_base) =
            (version == 1 || more & 4 != 0, std::mem::take(&mut own.records));
        let mut named = BTreeSet::new();
        for _ in 0..rest.varint()? {
            let first = rest.varint()?;
            let local = grid::position::<EDGE>(first >> 1)?;
            let key =
                ([0, 1, 2].map(|a| origin[a] + local[a]), u16::try_from(rest.varint()?).ok()?);
            named.insert(key);
            if first & 1 == 0 {
                let len = u16::try_from(rest.varint()?).ok()?;
                own.records.push((key.0, key.1, rest.take(len.into())?.to_vec()));
            } else if is_listed {
                own.records
                    .extend(in_base.iter().find(|record| (record.0, record.1) == key).cloned());
            }
        }
        own.records.extend(
            in_base
                .into_iter()
                .filter(|record| !is_listed && !named.contains(&(record.0, record.1))),
        );
    }
    Some((chunk, own))
}

fn singles<V: Value>(rest: &mut Bytes<'_>, version: u32, cells: &mut [V]) -> Option<()> {
    let (mut next, mut value) = (0, V::AIR);
    loop {
        let step = rest.varint()?;
        let (skipped, is_same) =
            if version == 1 { (step / 2, false) } else { (step / 4, step & 2 != 0) };
        if !is_same {
            value = rest.value()?;
        }
        *cells.get_mut(next + skipped)? = value;
        next += skipped + 1;
        if step & 1 == 0 {
            return Some(());
        }
    }
}

fn boxed<V: Value>(
    rest: &mut Bytes<'_>,
    version: u32,
    is_raw: bool,
    cells: &mut [V],
) -> Option<()> {
    let head = rest.number(4)?;
    let has_gaps = match head >> 30 {
        0 => false,
        1 if version == 2 && !is_raw => true,
        _ => return None,
    };
    let field = |place: usize| head >> (5 * place) & 31;
    let region = Region::sized([0, 1, 2].map(|a| field(a) as i32), [3, 4, 5].map(|a| field(a) + 1));
    let numbers: Vec<_> = region.positions().map(grid::index::<EDGE>).collect::<Option<_>>()?;
    if is_raw {
        return numbers
            .into_iter()
            .try_for_each(|cell| rest.value().map(|value| cells[cell] = value));
    }
    let values: Vec<V> = (0..=rest.number(1)?).map(|_| rest.value()).collect::<Option<_>>()?;
    if version == 2 && super::distinct(&values) != values.len() {
        return None;
    }
    let palette: Vec<_> =
        has_gaps.then_some(None).into_iter().chain(values.into_iter().map(Some)).collect();
    let width = palette.len().next_power_of_two().ilog2() as usize;
    let stream = rest.take((numbers.len() * width).div_ceil(8))?;
    for (number, cell) in numbers.into_iter().enumerate() {
        let bits = (number * width..(number + 1) * width)
            .map(|bit| usize::from(stream[bit / 8] >> (bit % 8) & 1));
        cells[cell] =
            palette.get(bits.rfold(0, |index, bit| index << 1 | bit))?.unwrap_or(cells[cell]);
    }
    Some(())
}
