//! Checking the sections, the directory and every blob, so that each cell reads as it was written.

use super::blob::{Blob, Form, Head, line_count};
use super::ranked::{self, Ranked};
use super::read::Chunks;
use super::records;
use super::sections::{self, Section, Sections};
use crate::bits::{self, bytes, packed_len, width_for};
use crate::error::{Error, Field, FormatError};

/// Checks every known section of a file whose chunks have been laid out. `is_stored` says whether a
/// number is a value of the cell type.
pub(super) fn level(
    body: &[u8],
    chunks: &Chunks<'_>,
    is_stored: fn(u32) -> bool,
) -> Result<(), Error> {
    let sections = Sections::find(body)?;
    sections.colours()?;
    sections.vwr_header()?;
    directory(&sections, chunks, is_stored)?;
    if let Some(section) = sections.get(sections::RECORDS) {
        records::check(&section, &chunks.window)?;
    }
    Ok(())
}

fn directory(
    sections: &Sections<'_>,
    level: &Chunks<'_>,
    is_stored: fn(u32) -> bool,
) -> Result<(), FormatError> {
    let section = &sections.required(sections::DIRECTORY)?;
    let cells = &sections.required(sections::CELLS)?;
    let Chunks { window, directory, .. } = level;
    let mut at = 4 + ranked::stored_len(window.len());
    if section.bytes.len() < at {
        return Err(section.wrong_size());
    }
    let stored = Ranked::new(bytes::tail(section.bytes, 4), window.len());
    let chunks = stored.total().map_err(|found| section.error(Field::Directory, found, 4))?;
    let blobs = bytes::u32_at(section.bytes, 0) as usize;
    if blobs > chunks || (blobs == 0 && chunks != 0) {
        return Err(section.error(Field::Directory, blobs, 0));
    }
    if blobs < chunks {
        at = stream(section, at, chunks, blobs, Field::Directory)?;
    }
    let offset_width = width_for(cells.bytes.len());
    if section.bytes.len() - at != packed_len(blobs, offset_width) {
        return Err(section.wrong_size());
    }
    // Blobs lie in their order with no gaps, so each is checked once however often it is used.
    let mut end = 0;
    for number in 0..blobs {
        let offset = directory.offset(number);
        if offset != end {
            let offset_at = at + number * offset_width as usize / 8;
            return Err(section.error(Field::Directory, offset, offset_at));
        }
        end = blob(cells, end, level, is_stored)?;
    }
    if end == cells.bytes.len() { Ok(()) } else { Err(cells.wrong_size()) }
}

/// Checks the blob at `at` in its section, and returns where it ends.
fn blob(
    section: &Section<'_>,
    at: usize,
    level: &Chunks<'_>,
    is_stored: fn(u32) -> bool,
) -> Result<usize, FormatError> {
    let cell_bytes = usize::from(level.cell_bytes);
    let head = Head::at(section.bytes, at);
    let blob = Blob::parse(section.bytes, at, cell_bytes);
    let bad_layout = || section.error(Field::Layout, head.form_code.into(), at + 3);
    let (count, cells) = (head.entries, blob.crop.volume());
    if usize::from(head.form_code) >= Form::ALL.len() || blob.body_at > section.bytes.len() {
        return Err(bad_layout());
    } else if !blob.crop.fits(level.window.edge) {
        return Err(section.error(Field::Crop, head.crop_bits as usize, at));
    } else if count > cells {
        return Err(section.error(Field::PaletteCount, count, at + 4));
    }
    for entry_at in (0..count).map(|index| blob.palette_at + index * cell_bytes) {
        let stored =
            bits::wide_field_at(bytes::tail(section.bytes, entry_at), 0, 8 * cell_bytes as u32);
        if !is_stored(stored) {
            return Err(section.error(Field::Value, stored as usize, entry_at));
        }
    }
    let body = bytes::tail(section.bytes, blob.body_at);
    let rows = head.rows;
    let (indices_at, indices, limit) = match blob.form() {
        Form::Plain => (blob.body_at, cells, count),
        Form::Rows(axis) if (1..=line_count(blob.crop.size, axis)).contains(&rows) => {
            let lines = line_count(blob.crop.size, axis);
            let end = stream(section, blob.body_at, lines, rows, Field::Layout)?;
            (end, rows * usize::from(blob.crop.size[axis]), count)
        }
        Form::Exceptions if count > 1 && ranked::stored_len(cells) <= body.len() => {
            let total = Ranked::new(body, cells).total();
            let exceptions =
                total.map_err(|found| section.error(Field::Layout, found, blob.body_at))?;
            (blob.body_at + ranked::stored_len(cells), exceptions, count - 1)
        }
        _ => return Err(bad_layout()),
    };
    stream(section, indices_at, indices, limit, Field::Index)
}

/// Checks `fields` numbers below `limit`, as narrow as that allows, and returns where they end.
fn stream(
    section: &Section<'_>,
    at: usize,
    fields: usize,
    limit: usize,
    field: Field,
) -> Result<usize, FormatError> {
    let width = width_for(limit);
    let stream = bytes::tail(section.bytes, at)
        .get(..packed_len(fields, width))
        .ok_or_else(|| section.wrong_size())?;
    match bits::first_at_least(stream, fields, width, limit) {
        Some(bad) => {
            Err(section.error(field, bits::get(stream, bad, width), at + bad * width as usize / 8))
        }
        None => Ok(at + stream.len()),
    }
}
