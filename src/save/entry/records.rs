//! An entry's records: those that differ, or a list of them all.

use super::tag::{RecordForm, Version, read_varint, write_varint};
use crate::bits::bytes;
use crate::codec::stream::{Halt, Input, Output};
use crate::error::{Field, FormatError};
use crate::grid::{Edge, Place};
use crate::metadata::HEAD_LEN;
use crate::world::{Engine, HiddenRecords, Key, OwnRecord, Reader, RecordCursor, RecordLists};

/// Version 1 can only list them all, which is also the way for lists too long to compare key by key.
#[inline(never)]
pub(super) fn choose(lists: &RecordLists<'_, '_>, version: Version) -> RecordForm {
    if (lists.hides_base || version == Version::One) && lists.equal_base() {
        RecordForm::Unchanged
    } else if version == Version::Two && (!lists.hides_base || lists.can_compare()) {
        RecordForm::Changes
    } else {
        RecordForm::Listed
    }
}

#[inline(never)]
pub(super) fn write(
    output: &mut Output<'_>,
    lists: &RecordLists<'_, '_>,
    form: RecordForm,
) -> Result<(), Halt> {
    let visit_all = |visit: &mut dyn FnMut(&OwnRecord<'_>)| {
        if form == RecordForm::Changes {
            return lists.visit_changes(visit);
        }
        let (mut cursor, mut finder) = (RecordCursor::START, Finder::NEW);
        while let Some(record) = lists.next(&mut cursor) {
            let is_as_in_base = finder.find(lists, record.key, false) == record.payload;
            visit(&OwnRecord { payload: record.payload.filter(|_| !is_as_in_base), ..record });
        }
    };
    let mut count = 0;
    visit_all(&mut |_| count += 1);
    let mut written = write_varint(output, count);
    visit_all(&mut |record| {
        if written.is_ok() {
            written = write_record(output, record);
        }
    });
    written
}

#[inline(never)]
fn write_record(output: &mut Output<'_>, record: &OwnRecord<'_>) -> Result<(), Halt> {
    write_varint(
        output,
        usize::from(record.key.cell) << 1 | usize::from(record.payload.is_none()),
    )?;
    write_varint(output, record.key.kind.into())?;
    let Some(payload) = record.payload else { return Ok(()) };
    write_varint(output, payload.len())?;
    output.put(payload)
}

/// Finds the base's payloads for keys that come mostly in the base's order.
///
/// A search from the start finds a key's first record, which is the one that counts. Once those have cost
/// more than a few hundred records do, it goes on from the last find, so that time stays linear.
struct Finder {
    cursor: usize,
    credit: usize,
}

impl Finder {
    const NEW: Self = Self { cursor: 0, credit: 1 << 16 };
    /// How far a search looks ahead once the credit is spent, unless it `must_find`.
    const REACH: usize = 32;

    #[inline(never)]
    fn find<'a>(
        &mut self,
        lists: &RecordLists<'a, '_>,
        key: Key,
        must_find: bool,
    ) -> Option<&'a [u8]> {
        let from_start = self.credit != 0;
        for (mut cursor, reach) in
            [(self.cursor, if from_start { 0 } else { Self::REACH }), (0, usize::MAX)]
        {
            for record in core::iter::from_fn(|| lists.next_in_base(&mut cursor)).take(reach) {
                self.credit = self.credit.saturating_sub(1);
                if record.key == key {
                    self.cursor = cursor;
                    return record.payload;
                }
            }
            if !from_start && !must_find {
                break;
            }
        }
        None
    }
}

/// Appends an entry's records to a chunk that is being loaded.
#[inline(never)]
pub(super) fn install(
    input: &mut Input<'_>,
    form: RecordForm,
    engine: &mut Engine<'_>,
    place: &Place,
    hides_all: bool,
) -> Result<(), Halt> {
    if form == RecordForm::Unchanged {
        return Ok(());
    }
    let (mut hidden, mut finder) = (HiddenRecords::NONE, Finder::NEW);
    for _ in 0..read_varint(input)? {
        let (key, mut len) = read_head(input, engine.window().edge)?;
        let mut in_base = None;
        if len.is_none() {
            if form == RecordForm::Listed {
                in_base = finder.find(&engine.beside(place, &[]), key, true);
                len = in_base.map(<[u8]>::len);
            }
            // A listed record that a mended base no longer has is left out.
            if len.is_none()
                && (form == RecordForm::Listed || hidden.insert(&engine.reader(), place, key))
            {
                continue;
            }
        }
        let payload =
            engine.append_record(place, key, len).map_err(|refusal| input.fail(refusal))?;
        match in_base {
            Some(from) => bytes::copy(payload, 0, from),
            None => input.fill(payload)?,
        }
    }
    if form == RecordForm::Listed {
        return Ok(());
    }
    engine.hide_records(place, &hidden, hides_all).map_err(|refusal| input.fail(refusal))
}

/// Checks an entry's records. Gives the bytes that they will take, which are the least if it `is_exact`,
/// and whether the slot then hides the base's.
#[inline(never)]
pub(super) fn measure(
    input: &mut Input<'_>,
    form: RecordForm,
    world: &Reader<'_>,
    place: &Place,
    is_exact: bool,
) -> Result<(usize, bool), Halt> {
    if form == RecordForm::Unchanged {
        return Ok((0, false));
    }
    let (lists, mut finder) = (&world.records_of(place), Finder::NEW);
    let (mut gone, mut replaced) = (HiddenRecords::NONE, HiddenRecords::NONE);
    let (mut own_len, is_few) = (0usize, HiddenRecords::can_number(lists));
    for _ in 0..read_varint(input)? {
        let (key, len) = read_head(input, world.edge())?;
        input.skip(len.unwrap_or(0))?;
        let len = match len {
            None if form == RecordForm::Listed => finder.find(lists, key, true).map(<[u8]>::len),
            None if is_few && gone.insert(world, place, key) => None,
            len => Some(len.unwrap_or(0)),
        };
        if form == RecordForm::Changes && is_few {
            replaced.insert(world, place, key);
        }
        own_len = own_len.saturating_add(len.map_or(0, |len| HEAD_LEN + len));
    }
    if form == RecordForm::Listed {
        return Ok((own_len, true));
    }
    let copied_len = if is_exact && is_few { replaced.shown_len(world, place) } else { usize::MAX };
    Ok((own_len.saturating_add(gone.stored_len().min(copied_len)), copied_len < gone.stored_len()))
}

/// A record's key, and the length of its payload if that follows.
#[inline(never)]
fn read_head(input: &mut Input<'_>, edge: Edge) -> Result<(Key, Option<usize>), Halt> {
    let (offset, first) = (input.offset(), read_varint(input)?);
    if first >> 1 >= edge.volume() {
        return Err(input.fail(FormatError::new(Field::RecordCell, first as u64 >> 1, offset)));
    }
    let key = Key { cell: (first >> 1) as u16, kind: read_short(input)? };
    Ok((key, if first & 1 == 0 { Some(read_short(input)?.into()) } else { None }))
}

fn read_short(input: &mut Input<'_>) -> Result<u16, Halt> {
    let (offset, number) = (input.offset(), read_varint(input)?);
    u16::try_from(number)
        .map_err(|_| input.fail(FormatError::new(Field::Varint, number as u64, offset)))
}
