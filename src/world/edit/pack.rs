//! Filling a new patch, which starts as zeros: with a copy of the old one, and with cells that are read.

use crate::bits::{self, bytes};
use crate::error::{Broken, Invariant};
use crate::grid::{Crop, Edge, MAX_EDGE};
use crate::palette::{Census, Row, Rows, take_run};
use crate::world::patch::{Form, Layout, Patch};
use crate::world::refusal::Refusal;

/// Copies a list as it is, or a box to a layout that holds all its cells and entries.
#[inline(never)] // Its frame would lie under the sources on the stack.
pub(super) fn copy(old: &Patch<'_>, new: &Layout, patch: &mut [u8]) -> Result<(), Broken> {
    if new.form == Form::List {
        return bytes::put(patch, 0, old.bytes.get(..patch.len()).must()?);
    }
    // The gaps take index 0, so a box that gains them counts its values from 1.
    let added = u32::from(new.has_gaps && !old.layout.has_gaps);
    bytes::put(patch, usize::from(new.value_len) * added as usize, old.palette())?;
    let stream = bytes::tail_mut(patch, new.palette_len());
    let crop = old.layout.crop;
    let (old_width, new_width) = (u32::from(old.layout.width), u32::from(new.width));
    for (number, start) in crop.rows().enumerate() {
        let from = (old.stream(), number * crop.width() * old_width as usize, old_width);
        let to = (&mut *stream, new.crop.index(start).must()? * new_width as usize, new_width);
        bits::copy_fields(from, to, crop.width(), added);
    }
    Ok(())
}

/// Writes the values that a census has counted, after those of the patch that was `kept`.
pub(super) fn add_values(
    layout: &Layout,
    patch: &mut [u8],
    kept: Option<&Patch<'_>>,
    census: &mut Census,
    rows: Rows<'_>,
) -> Result<(), Broken> {
    let mut index = usize::from(layout.has_gaps) + kept.map_or(0, |kept| kept.layout.values());
    let mut written = Ok(());
    census.list(rows, &mut |value| {
        // A source that changes its answers may bring more values than were counted.
        if index < layout.entries.into() && kept.is_none_or(|kept| kept.place_of(value).is_none()) {
            written = written.and(layout.put_value(patch, index, value));
            index += 1;
        }
    });
    written
}

/// Writes the rows that cross a box, to a patch that has all its values and `done` cells so far.
#[inline(never)] // Its row would lie under that of the census on the stack.
pub(super) fn add_rows(
    layout: &Layout,
    edge: Edge,
    patch: &mut [u8],
    mut done: usize,
    crop: Crop,
    rows: Rows<'_>,
) -> Result<(), Refusal> {
    let mut row = [0; MAX_EDGE];
    for line in crop.lines() {
        let stored = rows(line, &mut row);
        if stored != 0 {
            done =
                add_row(layout, edge, patch, done, line, &row, stored).ok_or(Refusal::BadSource)?;
        }
    }
    if done == usize::from(layout.cells) { Ok(()) } else { Err(Refusal::BadSource) }
}

/// Gives how many cells are done then, or `None` for a row that is not as it was measured.
#[inline(never)] // Its indices would lie under the sources on the stack.
fn add_row(
    layout: &Layout,
    edge: Edge,
    patch: &mut [u8],
    mut done: usize,
    [y, z]: [u8; 2],
    row: &Row,
    mut stored: u32,
) -> Option<usize> {
    let first_cell = edge.index([0, y.into(), z.into()])?;
    let mut indices = [0; MAX_EDGE];
    while let Some((value, run)) = take_run(row, &mut stored) {
        let place = Patch { layout: *layout, edge, bytes: patch }.place_of(value)?;
        let index = place + usize::from(layout.has_gaps);
        let items = done..done + run.len();
        done = Some(items.end).filter(|&done| done <= layout.cells.into())?;
        match layout.form {
            Form::Box => indices.get_mut(run)?.fill(index as u16),
            Form::List => {
                for (item, x) in items.zip(run) {
                    layout.put_item(patch, item, first_cell + x, index).ok()?;
                }
            }
        }
    }
    if layout.form == Form::Box {
        let start = layout.crop.index([layout.crop.min[0].into(), y.into(), z.into()])?;
        let indices = bytes::part(&indices, layout.crop.min[0].into(), layout.crop.width());
        bits::pack(
            bytes::tail_mut(patch, layout.palette_len()),
            start,
            layout.width.into(),
            indices,
        );
    }
    Some(done)
}
