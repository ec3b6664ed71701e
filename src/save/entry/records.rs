//! An entry's records: those that differ, or a list of them all.

use super::read::refuse;
use super::tag::{RecordForm, Version, read_varint, write_varint};
use crate::bits::{SlotSet, bytes};
use crate::codec::stream::{Halt, Input, Output};
use crate::error::{Field, FormatError};
use crate::grid::{Edge, Place};
use crate::metadata::HEAD_LEN;
use crate::world::{Engine, HiddenRecords, Key, OwnRecord, OwnRecords, RecordCursor, RecordLists};

/// Version 1 can only list them all, which is also the way for lists too long to compare key by key.
#[inline(always)]
pub(super) fn choose(lists: &RecordLists<'_, '_>, version: Version) -> RecordForm {
    if (lists.hides_base || version == Version::One) && lists.equal_base() {
        RecordForm::Unchanged
    } else if version == Version::Two
        && (!lists.hides_base || lists.differences(&mut { SlotSet::EMPTY }).is_some())
    {
        RecordForm::Changes
    } else {
        RecordForm::Listed
    }
}

#[inline(always)]
pub(super) fn write(
    output: &mut Output<'_>,
    lists: &RecordLists<'_, '_>,
    form: RecordForm,
) -> Result<(), Halt> {
    if form == RecordForm::Listed {
        write_all(output, lists)
    } else if lists.hides_base {
        let needed = &mut { SlotSet::EMPTY };
        lists.differences(needed);
        write_differences(output, lists, needed)
    } else {
        write_varint(output, OwnRecords(lists.own).count())?;
        OwnRecords(lists.own).try_for_each(|record| write_record(output, &record))
    }
}

#[inline(never)]
fn write_all(output: &mut Output<'_>, lists: &RecordLists<'_, '_>) -> Result<(), Halt> {
    let (mut cursor, mut finder) = (RecordCursor::START, Finder::NEW);
    write_varint(output, core::iter::from_fn(|| lists.next(&mut cursor)).count())?;
    cursor = RecordCursor::START;
    while let Some(record) = &mut lists.next(&mut cursor) {
        record.payload.take_if(|payload| finder.find(lists, record.key, false) == Some(payload));
        write_record(output, record)?;
    }
    Ok(())
}

#[inline(never)]
fn write_differences(
    output: &mut Output<'_>,
    lists: &RecordLists<'_, '_>,
    needed: &SlotSet,
) -> Result<(), Halt> {
    write_varint(output, needed.len())?;
    let gone = lists.in_base().map(|record| OwnRecord { payload: None, ..record });
    let mut numbered = OwnRecords(lists.own).chain(gone).zip(0..=u8::MAX);
    numbered.try_for_each(|(record, number)| {
        if needed.contains(number) { write_record(output, &record) } else { Ok(()) }
    })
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
    let list = &mut Incoming {
        left: read_varint(input)?,
        form,
        hidden: HiddenRecords::NONE,
        finder: Finder::NEW,
        key: Key { cell: 0, kind: 0 },
        len: None,
        in_base: None,
    };
    while list.next(input, engine, place)? {
        engine
            .with_room(|engine| engine.append_record(place, list.key, list.len.map(usize::from)))
            .map_err(|refusal| refuse(input, refusal))?;
        list.fill(input, engine, place)?;
    }
    if list.form == RecordForm::Listed {
        return Ok(());
    }
    engine.hide_records(place, &list.hidden, hides_all).map_err(|refusal| refuse(input, refusal))
}

/// The rest of an entry's records.
struct Incoming<'a> {
    left: usize,
    form: RecordForm,
    hidden: HiddenRecords,
    finder: Finder,
    /// The one to append: its key, the length of its payload unless it is gone, and the payload if that
    /// is the base's.
    key: Key,
    len: Option<u16>,
    in_base: Option<&'a [u8]>,
}

impl<'a> Incoming<'a> {
    /// Reads on to the next one that the slot has to take, and says whether there is one.
    #[inline(never)]
    fn next(
        &mut self,
        input: &mut Input<'_>,
        engine: &Engine<'a>,
        place: &Place,
    ) -> Result<bool, Halt> {
        let lists = &engine.beside(place);
        while let Some(left) = self.left.checked_sub(1) {
            let (key, len) = read_head(input, lists.edge)?;
            (self.left, self.key, self.len, self.in_base) =
                (left, key, len.map(|len| len as u16), None);
            if len.is_some() {
                return Ok(true);
            } else if self.form == RecordForm::Listed {
                // A listed record that a mended base no longer has is left out.
                if let Some(payload) = self.finder.find(lists, key, true) {
                    (self.len, self.in_base) = (Some(payload.len() as u16), Some(payload));
                    return Ok(true);
                }
            } else if !self.hidden.insert(lists, key) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives the record that was appended its payload.
    #[inline(never)]
    fn fill(
        &self,
        input: &mut Input<'_>,
        engine: &mut Engine<'_>,
        place: &Place,
    ) -> Result<(), Halt> {
        let payload = engine.last_payload(place.index, self.len.map_or(0, usize::from));
        self.in_base.inspect(|from| bytes::copy(payload, 0, from));
        if self.in_base.is_some() { Ok(()) } else { input.fill(payload) }
    }
}

/// Checks an entry's records. Gives the bytes that they will take, which are the least if it `is_exact`,
/// and whether the slot then hides the base's.
#[inline(never)]
pub(super) fn measure(
    input: &mut Input<'_>,
    form: RecordForm,
    lists: &RecordLists<'_, '_>,
    is_exact: bool,
) -> Result<(usize, bool), Halt> {
    if form == RecordForm::Unchanged {
        return Ok((0, false));
    }
    let mut finder = Finder::NEW;
    let (mut gone, mut replaced) = (HiddenRecords::NONE, HiddenRecords::NONE);
    let (mut own_len, is_few) = (0usize, lists.base_is_short());
    for _ in 0..read_varint(input)? {
        let (key, len) = read_head(input, lists.edge)?;
        input.skip(len.unwrap_or(0))?;
        let len = match len {
            None if form == RecordForm::Listed => finder.find(lists, key, true).map(<[u8]>::len),
            None if is_few && gone.insert(lists, key) => None,
            len => Some(len.unwrap_or(0)),
        };
        if form == RecordForm::Changes && is_few {
            replaced.insert(lists, key);
        }
        own_len = own_len.saturating_add(len.map_or(0, |len| HEAD_LEN + len));
    }
    if form == RecordForm::Listed {
        return Ok((own_len, true));
    }
    let copied_len = if is_exact && is_few { replaced.shown_len(lists) } else { usize::MAX };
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
