//! A plain parser of both versions of the journal, written from `docs/journal.md`.
//!
//! It mends nothing and steps over nothing. Where that would be needed, it gives no answer.

use std::collections::BTreeMap;

use pocketvox::Pos;

use super::super::banks::crc32c;

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn mark(magic: &[u8; 4], sequence: u32, values: &[u32], offset: usize) -> Vec<u8> {
    let words = [sequence].into_iter().chain(values.iter().copied()).flat_map(u32::to_le_bytes);
    let body: Vec<u8> = magic.iter().copied().chain(words).collect();
    let crc = crc32c(&[&body[..], &(offset as u32).to_le_bytes()].concat());
    [body, crc.to_le_bytes().to_vec()].concat()
}

/// Whether bytes start with these, give or take one.
fn is_like(bytes: &[u8], start: &[u8]) -> bool {
    bytes.len() >= start.len() && bytes.iter().zip(start).filter(|(a, b)| a != b).count() <= 1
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

/// What a commit holds.
#[derive(Clone, Debug, Default)]
pub struct Saved {
    pub label: Vec<u8>,
    pub entries: BTreeMap<Pos, Vec<u8>>,
    pub state: Vec<u8>,
}

/// A bank whose head is good.
struct Bank<'a> {
    bytes: &'a mut [u8],
    /// Whether every checksum is put right before it is checked.
    mends: bool,
    version: u8,
    sequence: u32,
    salt: u32,
    /// Those of writing, of a commit and of erasing.
    units: [usize; 3],
}

struct Frame {
    kind: u32,
    payload: Vec<u8>,
    checksum: [u8; 4],
    end: usize,
}

impl Bank<'_> {
    fn holds(&mut self, at: usize, expected: &[u8]) -> bool {
        let Some(found) = self.bytes.get_mut(at..at + expected.len()) else { return false };
        if self.mends {
            found.copy_from_slice(expected);
        }
        found == expected
    }

    fn frame(&mut self, at: usize) -> Option<Frame> {
        let first = word(self.bytes, at)?;
        let (kind, len, header_len, covered_len, tag) = match self.version {
            1 => (2 * (first % 2), first / 2, 8, 8, self.sequence),
            _ => (first % 4, first % (1 << 24) / 4, 6, 3, self.salt.wrapping_add(at as u32)),
        };
        let end = at + header_len + len as usize + 4;
        let header = self.bytes.get(at..end).filter(|_| kind != 3 && (kind != 0 || len != 0))?;
        let payload = header[header_len..header.len() - 4].to_vec();
        let checksum = (crc32c(&[&header[..covered_len], &payload].concat()) ^ tag).to_le_bytes();
        let has_header = match self.version {
            1 => (word(self.bytes, at + 4)? as usize) < at,
            _ => self.holds(at + 3, &(first ^ tag).to_le_bytes()[..3]),
        };
        (has_header && self.holds(end - 4, &checksum)).then_some(Frame {
            kind,
            payload,
            checksum,
            end,
        })
    }

    fn take_in(&self, frame: &Frame, saved: &mut Saved) -> Option<()> {
        let mut rest = &frame.payload[..];
        match frame.kind {
            0 => _ = saved.entries.insert(position(&mut rest)?, rest.to_vec()),
            1 => saved.state = rest.to_vec(),
            _ if rest.is_empty() => saved.state.clear(),
            _ => {
                position(&mut rest).and(position(&mut rest))?;
                if self.version == 1 {
                    saved.state = rest.to_vec();
                }
            }
        }
        Some(())
    }

    /// Reads the run, and returns where the tail starts, or `Some(None)` if the run was never finished.
    fn run(&mut self, saved: &mut Saved) -> Option<Option<usize>> {
        let mark_at = 40usize.next_multiple_of(self.units[0]);
        let start = mark_at + 24usize.next_multiple_of(self.units[0]);
        let found = self.bytes.get(..start)?[mark_at..][..24].to_vec();
        let [sequence, end, last_block, salt] = [4, 8, 12, 16].map(|at| word(&found, at).unwrap());
        if found == [0; 24] || found == [0xFF; 24] {
            return Some(None);
        }
        self.holds(mark_at, &mark(b"RUNS", sequence, &[end, last_block, salt], mark_at))
            .then_some(())?;
        if sequence != self.sequence {
            return Some(None);
        }
        self.salt = salt;
        let mut starts = vec![start];
        while let Some(&at) = starts.last().filter(|&&at| at < end as usize) {
            let frame = self.frame(at).filter(|frame| frame.kind == 0)?;
            let key = position(&mut &frame.payload[..])?;
            saved.entries.keys().all(|earlier| *earlier < key).then_some(())?;
            self.take_in(&frame, saved)?;
            starts.push(frame.end);
        }
        let is_sound =
            starts.last() == Some(&(end as usize)) && starts.contains(&(last_block as usize));
        is_sound.then_some(Some(end as usize))
    }

    fn last_commit(&mut self) -> Option<Option<Saved>> {
        let [write, commit, erase] = self.units;
        let mut draft = Saved { label: self.bytes[6..12].to_vec(), ..Saved::default() };
        let tail = if self.version == 1 { Some(40) } else { self.run(&mut draft)? };
        let Some(mut at) = tail else { return Some(None) };
        let (mut checksums, mut saved) = (self.salt.to_le_bytes().to_vec(), None);
        loop {
            let seal = at.next_multiple_of(write);
            if let Some(frame) = self.frame(at) {
                self.take_in(&frame, &mut draft)?;
                checksums.extend(frame.checksum);
                at = frame.end;
            } else if self.bytes.get(seal..).is_some_and(|rest| rest.starts_with(b"SEAL"))
                && self.holds(seal, &mark(b"SEAL", self.sequence, &[crc32c(&checksums)], seal))
            {
                saved = Some(draft.clone());
                at = (seal + 16).next_multiple_of(commit);
                let unit = at.next_multiple_of(erase);
                let skip = mark(b"SKIP", self.sequence, &[at as u32], unit);
                let found = self.bytes.get(unit..).filter(|_| unit != at).unwrap_or_default();
                if is_like(found, &skip) {
                    found.starts_with(&skip).then_some(())?;
                    at = unit + 16;
                }
            } else {
                break;
            }
        }
        // A seal further on would show damage.
        let own = [*b"SEAL", self.sequence.to_le_bytes()];
        let is_own_seal = |seal: usize| {
            let rest = &self.bytes[seal..];
            let written = mark(b"SEAL", self.sequence, &[word(rest, 8).unwrap_or(0)], seal);
            rest.starts_with(own.as_flattened()) || is_like(rest, &written)
        };
        let mut seals =
            (at..self.bytes.len()).filter(|&seal| is_like(&self.bytes[seal..], b"SEAL"));
        (!seals.any(is_own_seal)).then_some(saved)
    }
}

/// `None` for a head that is bad or made for another place, and `Some(None)` where there is none.
fn bank(bytes: &mut [u8], offset: usize, mends: bool) -> Option<Option<Bank<'_>>> {
    let has_magic = |magic: &[u8]| bytes.windows(4).any(|found| is_like(found, magic));
    if !bytes.starts_with(b"JPVX") {
        return (!has_magic(b"JPVX") && !has_magic(b"SEAL")).then_some(None);
    }
    let [sequence, at, half, write, commit, erase] =
        [12, 16, 20, 24, 28, 32].map(|at| word(bytes, at).unwrap() as usize);
    let divides = |a: usize, b: usize| a != 0 && b.is_multiple_of(a);
    let suits = (bytes[5], at, half) == (1, offset, bytes.len())
        && divides(write, commit)
        && divides(commit, erase)
        && (1..=1 << 25).contains(&erase);
    let (version, salt) = (bytes[4], crc32c(&bytes[..36]));
    let mut bank = Bank {
        bytes,
        mends,
        version,
        sequence: sequence as u32,
        salt,
        units: [write, commit, erase],
    };
    (bank.holds(36, &salt.to_le_bytes()) && suits && matches!(version, 1 | 2)).then_some(Some(bank))
}

fn parse_or_mend(memory: &mut [u8], erase_size: u32, mends: bool) -> Option<Option<Saved>> {
    let half = memory.len() / 2 / erase_size as usize * erase_size as usize;
    let has_stray_head = (1..memory.len()).any(|at| at != half && is_like(&memory[at..], b"JPVX"));
    let (first, second) = memory[..2 * half].split_at_mut(half);
    let banks = [bank(first, 0, mends), bank(second, half, mends)];
    let is_plain = banks.iter().all(Option::is_some);
    let mut banks: Vec<_> = banks.into_iter().flatten().flatten().collect();
    if let [first, second] = &banks[..]
        && (1..1 << 31).contains(&second.sequence.wrapping_sub(first.sequence))
    {
        banks.reverse();
    }
    let mut newest = None;
    for bank in &mut banks {
        newest = bank.last_commit()?;
        if newest.is_some() {
            break;
        }
    }
    // A range with no commit is searched for a save of another layout.
    let is_plain = is_plain && (newest.is_some() || !has_stray_head);
    is_plain.then_some(newest.filter(|saved| saved.label != [0; 6]))
}

/// The last commit of a range with one slot, or `Some(None)` if it is empty.
pub fn parse(memory: &[u8], erase_size: u32) -> Option<Option<Saved>> {
    parse_or_mend(&mut memory.to_vec(), erase_size, false)
}

/// Puts every checksum right that can be reached, so that a fuzzer gets past them.
pub fn mend(memory: &mut [u8]) {
    parse_or_mend(memory, 1, true);
}
