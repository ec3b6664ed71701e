//! Filling a new patch, which starts as zeros: with a copy of the old one, and with cells that are read.

use crate::bits::{self, bytes};
use crate::error::{Broken, Invariant};
use crate::grid::MAX_EDGE;
use crate::palette::{Census, Row, Rows, sorted_place, take_run};
use crate::world::patch::{Form, Layout, Patch};
use crate::world::refusal::Refusal;

/// Copies a list as it is, or a box to a layout that holds all its cells and entries.
#[inline(never)] // Its frame would otherwise lie under the sources of the packer.
pub(super) fn copy_patch(old: &Patch<'_>, new: &Layout, patch: &mut [u8]) -> Result<(), Broken> {
    if new.form == Form::List {
        return bytes::put(patch, 0, old.bytes.get(..patch.len()).must()?);
    }
    // The gaps take entry 0, so a box that gains them counts its values from 1.
    let shift = u32::from(new.has_gaps && !old.layout.has_gaps);
    bytes::put(patch, usize::from(new.value_len) * shift as usize, old.palette())?;
    let stream = bytes::tail_mut(patch, new.palette_len());
    let (crop, from_width, to_width) =
        (old.layout.crop, u32::from(old.layout.width), u32::from(new.width));
    let mut from = 0;
    for [y, z] in crop.lines() {
        let to =
            new.crop.index([crop.min[0].into(), y.into(), z.into()]).must()? * to_width as usize;
        bits::copy_fields(
            (old.stream(), from, from_width),
            (stream, to, to_width),
            crop.width(),
            shift,
        );
        from += crop.width() * from_width as usize;
    }
    Ok(())
}

/// A patch that is being written.
pub(super) struct Packer<'a> {
    layout: &'a Layout,
    patch: &'a mut [u8],
    old: &'a Patch<'a>,
    /// Whether it holds a copy of the old patch. If not, its palette is sorted.
    has_old: bool,
    /// The cells that it stores so far.
    done: usize,
}

impl<'a> Packer<'a> {
    pub(super) fn new(
        layout: &'a Layout,
        patch: &'a mut [u8],
        old: &'a Patch<'a>,
        has_old: bool,
    ) -> Self {
        Self {
            layout,
            patch,
            old,
            has_old,
            done: if has_old { old.layout.cells.into() } else { 0 },
        }
    }

    /// Writes the values and the cells that a census has counted.
    pub(super) fn pack(&mut self, census: &mut Census, rows: Rows<'_>) -> Result<(), Refusal> {
        let layout = self.layout;
        let mut entry =
            usize::from(layout.has_gaps) + if self.has_old { self.old.layout.values() } else { 0 };
        let mut written = Ok(());
        census.list(rows, &mut |value| {
            if entry < usize::from(layout.entries)
                && !(self.has_old && self.old.entry_of(value).is_some())
            {
                written = written.and(layout.put_value(self.patch, entry, value));
                entry += 1;
            }
        });
        written?;
        // A box of one value has no indices.
        if layout.stream_len() == 0 {
            return Ok(());
        }
        self.pack_rows(census, rows)
    }

    #[inline(never)] // Its row would lie under that of the census on the stack.
    fn pack_rows(&mut self, census: &Census, rows: Rows<'_>) -> Result<(), Refusal> {
        let mut row = [0; MAX_EDGE];
        for line in census.crop.lines() {
            let stored = rows(line, &mut row);
            if stored != 0 {
                self.pack_row(line, &row, stored)?;
            }
        }
        if self.done == usize::from(self.layout.cells) { Ok(()) } else { Err(Refusal::BadSource) }
    }

    #[inline(never)] // Its entries would lie under the sources on the stack.
    fn pack_row(&mut self, [y, z]: [u8; 2], row: &Row, mut stored: u32) -> Result<(), Refusal> {
        let layout = self.layout;
        let first_cell = self.old.edge.index([0, y.into(), z.into()]).must()?;
        let mut entries = [0; MAX_EDGE];
        while let Some((value, places)) = take_run(row, &mut stored) {
            let entry = self.entry_of(value).ok_or(Refusal::BadSource)?;
            let first_item = self.done;
            self.done += places.len();
            if self.done > usize::from(layout.cells) {
                return Err(Refusal::BadSource);
            }
            if layout.form == Form::Box {
                entries.get_mut(places).must()?.fill(entry as u16);
                continue;
            }
            for (number, x) in (first_item..).zip(places) {
                layout.put_item(self.patch, number, first_cell + x, entry)?;
            }
        }
        if layout.form == Form::Box {
            let start = layout.crop.index([layout.crop.min[0].into(), y.into(), z.into()]);
            let entries = bytes::part(&entries, layout.crop.min[0].into(), layout.crop.width());
            let stream = bytes::tail_mut(self.patch, layout.palette_len());
            bits::pack(stream, start.ok_or(Refusal::BadSource)?, layout.width.into(), entries);
        }
        Ok(())
    }

    fn entry_of(&self, value: u32) -> Option<usize> {
        let patch = Patch { layout: *self.layout, edge: self.old.edge, bytes: self.patch };
        if self.has_old {
            return patch.entry_of(value);
        }
        let gap = usize::from(self.layout.has_gaps);
        Some(gap + sorted_place(self.layout.values(), value, |place| patch.value(gap + place))?)
    }
}
