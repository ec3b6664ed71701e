//! A plain parser of journals, written from `docs/journal.md`, and arbitrary bytes as a journal.

use std::collections::BTreeMap;

use pocketvox::save::{self, Journal, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, Field, Pos, Region, World, grid};

use super::super::terrain::Terrain;
use super::super::world_model::{Chunk, Model};
use super::super::{Outcome, field_of, reseal};
use super::{HOME, Roamed};

pub fn crc32c(bytes: &[u8]) -> u32 {
    let bits = bytes.iter().flat_map(|byte| (0..8).map(move |place| u32::from(byte >> place & 1)));
    !bits.fold(!0, |crc, bit| (crc >> 1) ^ (((crc ^ bit) & 1) * 0x82F6_3B78))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn mark(magic: &[u8; 4], sequence: u32, value: u32, offset: usize) -> Vec<u8> {
    let body = [&magic[..], &sequence.to_le_bytes(), &value.to_le_bytes()].concat();
    let crc = crc32c(&[&body[..], &(offset as u32).to_le_bytes()].concat());
    [body, crc.to_le_bytes().to_vec()].concat()
}

fn is_newer(a: u32, b: u32) -> bool {
    (1..1 << 31).contains(&a.wrapping_sub(b))
}

/// Takes three signed numbers off the front.
fn position(bytes: &mut &[u8]) -> Option<Pos> {
    let mut number = || {
        let len = 1 + bytes.iter().take(5).position(|&byte| byte < 0x80)?;
        let digits = bytes.split_off(..len)?;
        let doubled = digits.iter().rfold(0, |sum, &byte| sum * 128 + i64::from(byte % 128));
        i32::try_from(if doubled % 2 == 0 { doubled / 2 } else { -(doubled / 2) - 1 }).ok()
    };
    Some([number()?, number()?, number()?])
}

#[derive(Clone, Debug, Default)]
struct Bank {
    /// If the head's checksum is right.
    sequence: Option<u32>,
    misfit: Option<Field>,
    label: Vec<u8>,
    /// The payloads of the committed entries, and of the last committed state.
    entries: Vec<Vec<u8>>,
    state: Option<Vec<u8>>,
    has_leftovers: bool,
    /// The bytes that could not be followed.
    stop: std::ops::Range<usize>,
    /// The disk's block, if it is one.
    block: Option<usize>,
}

/// Follows a bank. With `mend` it first puts every checksum and link right.
fn follow(bytes: &mut [u8], offset: usize, half: usize, mend: bool) -> Bank {
    let holds = |bytes: &mut [u8], at: usize, expected: &[u8], tolerance: usize| {
        let Some(found) = bytes.get_mut(at..at + expected.len()) else { return false };
        if mend {
            found.copy_from_slice(expected);
        }
        found.iter().zip(expected).filter(|(a, b)| a != b).count() <= tolerance
    };
    let mut bank = Bank { stop: 0..40, ..Bank::default() };
    if !bytes.starts_with(b"JPVX") {
        return bank;
    }
    let crc = crc32c(&bytes[..36]).to_le_bytes();
    if !holds(bytes, 36, &crc, 0) {
        return bank;
    }
    let [sequence, at, distance, write, commit, erase] =
        [12, 16, 20, 24, 28, 32].map(|at| word(bytes, at).unwrap() as usize);
    let sequence = sequence as u32;
    let divides = |a: usize, b: usize| a != 0 && b.is_multiple_of(a);
    let units_nest =
        divides(write, commit) && divides(commit, erase) && (1..=1 << 25).contains(&erase);
    bank.sequence = Some(sequence);
    bank.misfit = match bytes[4] {
        1 if (bytes[5], at, distance) == (1, offset, half) && units_nest => None,
        1 => Some(Field::Range),
        _ => Some(Field::Version),
    };
    if bank.misfit.is_some() {
        return bank;
    }
    (bank.label, bank.block) = (bytes[6..12].to_vec(), (commit > write).then_some(commit));

    let (mut at, mut last_entry, mut checksums, mut batch) = (40, 0u32, crc.to_vec(), Vec::new());
    loop {
        bank.stop = at..at + 8;
        let Some(head) = word(bytes, at) else { return bank };
        let end = at + 12 + head as usize / 2;
        if end > bytes.len() || !holds(bytes, at + 4, &last_entry.to_le_bytes(), 0) {
            return bank;
        }
        bank.stop.end = end;
        let checksum = (crc32c(&bytes[at..end - 4]) ^ sequence).to_le_bytes();
        if !holds(bytes, end - 4, &checksum, 0) {
            return bank;
        }
        checksums.extend(checksum);
        bank.has_leftovers = true;
        let payload = bytes[at + 8..end - 4].to_vec();
        if head % 2 == 0 {
            batch.push(payload);
            (last_entry, at) = (at as u32, end);
            continue;
        }
        let seal = end.next_multiple_of(write);
        if !holds(bytes, seal, &mark(b"SEAL", sequence, crc32c(&checksums), seal), 1) {
            return bank;
        }
        bank.entries.append(&mut batch);
        (bank.state, bank.has_leftovers) = (Some(payload), false);
        at = (seal + 16).next_multiple_of(commit);
        let skip = at.next_multiple_of(erase);
        if skip != at
            && bytes.get(skip..skip + 16) == Some(&mark(b"SKIP", sequence, at as u32, skip))
        {
            at = skip + 16;
        }
    }
}

/// What one slot holds.
#[derive(Debug)]
pub struct Parsed {
    flaw: Option<Field>,
    was_cut: bool,
    live: Option<Bank>,
}

fn parse_or_mend(memory: &mut [u8], erase_size: u32, mend: bool) -> Parsed {
    let half = memory.len() / 2 / erase_size as usize * erase_size as usize;
    let mut banks = [0, half].map(|at| (follow(&mut memory[at..at + half], at, half, mend), at));
    let usable = |bank: &Bank| bank.sequence.filter(|_| bank.misfit.is_none());
    let misfit = banks[1].0.misfit.or(banks[0].0.misfit);
    let mut numbers: Vec<u32> = banks.iter().filter_map(|(bank, _)| bank.sequence).collect();
    if usable(&banks[1].0)
        .is_some_and(|second| usable(&banks[0].0).is_none_or(|first| is_newer(second, first)))
    {
        banks.reverse();
    }

    let (mut live, mut is_damaged, mut is_doubtful, mut was_cut) =
        (None::<Bank>, false, false, false);
    for (bank, start) in banks {
        if live.is_some() && usable(&bank).is_some() {
            break;
        }
        let bytes = &memory[start..start + half];
        let seals: Vec<(u32, usize)> = (bank.stop.start..half.saturating_sub(15))
            .map(|at| (word(bytes, at + 4).unwrap(), at))
            .filter(|&(number, at)| {
                bytes[at] == b'S'
                    && bytes[at..at + 16] == mark(b"SEAL", number, word(bytes, at + 8).unwrap(), at)
            })
            .collect();
        if let Some(newest) =
            seals.iter().map(|seal| seal.0).reduce(|a, b| if is_newer(a, b) { a } else { b })
        {
            numbers.push(newest);
            let counts = match (usable(&bank), &live) {
                (Some(own), _) => !is_newer(own, newest),
                (None, Some(live)) => is_newer(newest, live.sequence.unwrap()),
                (None, None) => true,
            };
            let latest: Vec<_> = seals.iter().filter(|seal| seal.0 == newest).collect();
            let shares_block =
                bank.block.is_some_and(|block| latest[0].1 < bank.stop.end.next_multiple_of(block));
            *(if latest.len() == 1 && shares_block {
                &mut is_doubtful
            } else {
                &mut is_damaged
            }) |= counts;
        }
        if usable(&bank).is_some() {
            was_cut = bank.has_leftovers || (was_cut && bank.state.is_none());
            live = Some(bank).filter(|bank| bank.state.is_some());
        }
    }
    let newest = numbers.into_iter().reduce(|a, b| if is_newer(b, a) { b } else { a });
    let is_newest = live.as_ref().is_some_and(|live| live.sequence == newest);
    let is_damaged = is_damaged || (is_doubtful && live.is_none());
    let flaw = misfit.filter(|_| !is_newest).or(is_damaged.then_some(Field::Frame));
    Parsed { flaw, was_cut: was_cut || is_doubtful || !is_newest, live }
}

pub fn parse(memory: &[u8], erase_size: u32) -> Parsed {
    parse_or_mend(&mut memory.to_vec(), erase_size, false)
}

impl Parsed {
    fn saved(&self) -> Option<&Bank> {
        self.live.as_ref().filter(|live| live.state != Some(Vec::new()))
    }

    pub fn status(&self) -> Status {
        match (self.flaw, self.saved()) {
            (Some(_), _) => Status::Damaged,
            (_, None) => Status::Empty,
            _ if self.was_cut => Status::Recovered,
            _ => Status::Good,
        }
    }

    pub fn state(&self) -> Option<Vec<u8>> {
        let mut rest = &self.saved()?.state.as_ref()?[..];
        position(&mut rest).and(position(&mut rest)).map(|_| rest.to_vec())
    }

    /// Each chunk's last entry, unless one has bad coordinates.
    pub fn entries(&self) -> Option<BTreeMap<Pos, &[u8]>> {
        let entries = self.saved()?.entries.iter().map(Vec::as_slice);
        entries.map(|mut rest| position(&mut rest).map(|chunk| (chunk, rest))).collect()
    }
}

/// The first byte says whether to mend the checksums; the rest is SRAM with one slot.
pub fn decode(data: &[u8]) -> Outcome {
    let mut memory = data.get(1..).unwrap_or_default().to_vec();
    let is_like_banks =
        |at| word(&memory, at).is_some_and(|magic| (magic ^ 0x4258_5650).count_ones() <= 3);
    if memory.len() < 2 * 68 || is_like_banks(0) || is_like_banks(memory.len() / 2) {
        let len = memory.len() as u32;
        let _ = Journal::new(Sram(&mut memory[..]), 0..len).inspect();
        return Ok(());
    }
    parse_or_mend(&mut memory, 1, data[0] != 0);
    let (expected, len) = (parse(&memory, 1), memory.len() as u32);
    if let Some(mut journal) = Journal::in_dump(&mut memory.clone(), 0) {
        let _ = journal.inspect();
    }
    let mut journal = Journal::new(Sram(&mut memory[..]), 0..len);
    assert_eq!(journal.scan(), Ok(expected.status()));
    let outcome = check_load(&mut journal, &expected, expected.flaw);
    if expected.flaw.is_some() {
        let salvaged = Parsed { flaw: None, was_cut: true, ..expected };
        assert_eq!(journal.salvage(), Ok(salvaged.status()));
        let _ = check_load(&mut journal, &salvaged, None);
    }
    outcome
}

fn check_load(
    journal: &mut Journal<Sram<&mut [u8]>>,
    expected: &Parsed,
    flaw: Option<Field>,
) -> Outcome {
    let (mut buffer, scratch) = (vec![0; 1 << 16], &mut Scratch::new());
    let mut world: Roamed<'_> = World::with_window(Terrain::NEW, &mut buffer[..], HOME).unwrap();
    let loaded = journal.load(&mut world, scratch).map_err(Error::from);
    let refused = |field: Field| {
        assert_eq!(loaded.map_err(field_of), Err(field));
        assert_eq!(Model::of_world(&world), Model::of_base(&Terrain::NEW, HOME));
        Err(field)
    };
    if let Some(field) = flaw {
        return refused(field);
    }
    let Some(saved) = expected.saved() else {
        assert_eq!(loaded, Ok(Status::Empty));
        return Ok(());
    };
    match saved.label[..] {
        [2, 4, 0x44, 0x7E, 0, 0] => {}
        [2, 4, ..] => {
            assert!(matches!(loaded, Err(Error::WrongBase { current: 0x7E44, .. })));
            return Ok(());
        }
        [2, ..] => return refused(Field::Edge),
        _ => return refused(Field::CellType),
    }
    let in_range = |entries: &BTreeMap<Pos, _>| {
        entries.keys().all(|&chunk| grid::chunk_cells::<4>(chunk).is_some())
    };
    let Some(entries) = expected.entries().filter(in_range) else {
        let field = field_of(loaded.unwrap_err());
        assert!(matches!(field, Field::Varint | Field::Position));
        return refused(field);
    };
    let contents =
        |chunk: Pos| entry_contents(chunk, entries.get(&chunk).copied().unwrap_or_default());
    let (state, is_sound) =
        (expected.state(), HOME.positions().all(|chunk| contents(chunk).is_some()));
    assert_eq!(loaded.is_ok(), is_sound && state.is_some(), "{loaded:?}");
    loaded.map_err(field_of)?;
    assert_eq!(journal.read_state(&mut vec![0; 1 << 16]).ok(), state.as_deref());

    let visits = entries
        .keys()
        .filter(|chunk| grid::chunk_cells::<4>(chunk.map(|n| n.saturating_mul(2))).is_some());
    for &min in [HOME.min].iter().chain(visits.take(8)) {
        let (from, to) = (world.window(), Region::sized(min, HOME.size()));
        let wanted: Option<BTreeMap<_, _>> =
            to.positions().map(|chunk| Some((chunk, contents(chunk)?))).collect();
        let moved = journal.travel(&mut world, min, scratch).map_err(Error::from);
        assert_eq!(moved.is_ok(), wanted.is_some(), "{moved:?}");
        assert_eq!(world.window(), if moved.is_ok() { to } else { from });
        moved.map_err(field_of)?;
        assert_eq!(Some(Model::of_world(&world).0), wanted);
    }
    Ok(())
}

/// What a chunk holds under an entry, if that is sound. Entries are those of `save::write_changes`,
/// whose own fuzz target holds them to a plain parser.
fn entry_contents(chunk: Pos, entry: &[u8]) -> Option<Chunk<Block>> {
    let mut buffer = vec![0; 1 << 16];
    let mut world =
        World::<_, _, 4>::with_window(Terrain::NEW, &mut buffer[..], Region::at(chunk)).unwrap();
    if !entry.is_empty() {
        let words =
            [32 + entry.len() as i32, 0x7E44, chunk[0], chunk[1], chunk[2]].map(i32::to_le_bytes);
        let mut file = [&b"PVXC\x02\x02\x04\0"[..], words.as_flattened(), entry, &[0; 4]].concat();
        reseal(&mut file);
        save::apply_changes(&mut world, &file, &mut Scratch::new()).ok()?;
    }
    Model::of_world(&world).0.remove(&chunk)
}
