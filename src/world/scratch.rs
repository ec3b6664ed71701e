//! One chunk's worth of room outside a world's budget, for streaming chunks in and out.

use core::fmt;

use super::base::Ground;
use super::base_records::BaseRecords;
use super::directory::Home;
use super::editor::Editor;
use super::reader::{AsItIs, Reader};
use super::recipe::Recipe;
use super::slot::{Slack, slot_len};
use super::window::Place;
use crate::bits::{self, bytes};
use crate::cells::Target;
use crate::codec::stream::{Halt, Input, Output};
use crate::error::{Field, Full};
use crate::grid::{self, Crop, Edge, Pos};
use crate::metadata::Record;
use crate::palette::{MAX_VALUES, Survey};
use crate::voxel::Voxel;

/// Room for one chunk, which loading and saving borrow. It holds nothing between calls; its size is
/// [`budget::scratch`](crate::budget::scratch).
#[repr(C)]
pub struct Scratch<V, const EDGE: usize> {
    cells: [[[V; EDGE]; EDGE]; EDGE],
    palette: [V; MAX_VALUES],
}

impl<V: Voxel, const EDGE: usize> Scratch<V, EDGE> {
    /// Unused scratch space. It is all zeros, so in a `static` it takes no flash.
    pub const fn new() -> Self {
        Self { cells: [[[V::AIR; EDGE]; EDGE]; EDGE], palette: [V::AIR; MAX_VALUES] }
    }

    pub(crate) fn erased(&mut self) -> Workbench<'_, V> {
        let cells = self.cells.as_flattened_mut().as_flattened_mut();
        Workbench { edge: Edge::of::<EDGE>(), cells, palette: &mut self.palette }
    }
}

impl<V: Voxel, const EDGE: usize> Default for Scratch<V, EDGE> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V, const EDGE: usize> fmt::Debug for Scratch<V, EDGE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("edge", &EDGE).finish_non_exhaustive()
    }
}

/// A [`Scratch`] with its edge erased.
pub(crate) struct Workbench<'a, V> {
    pub(crate) edge: Edge,
    pub(crate) cells: &'a mut [V],
    pub(crate) palette: &'a mut [V; MAX_VALUES],
}

impl<V: Voxel> Workbench<'_, V> {
    /// Reads a box of one chunk and lists its values in the order of their first appearance.
    /// Returns their number, or `None` above 256.
    #[inline(never)]
    pub(crate) fn take_box(
        &mut self,
        world: &Reader<'_, V>,
        place: &Place,
        crop: Crop,
    ) -> Option<usize> {
        let cells = bytes::part_mut(self.cells, 0, crop.volume());
        for (number, start) in crop.rows().enumerate() {
            world.read_own(
                place,
                &start,
                bytes::part_mut(cells, number * crop.width(), crop.width()),
            );
        }
        let (mut count, mut previous) = (0, None);
        for &value in cells.iter() {
            if previous.replace(value) != Some(value)
                && !bytes::part(self.palette, 0, count).contains(&value)
            {
                *self.palette.get_mut(count)? = value;
                count += 1;
            }
        }
        Some(count)
    }

    /// Writes the palette of [`Self::take_box`], and the indices of its `cells` cells.
    #[inline(never)]
    pub(crate) fn write_indexed(
        &self,
        output: &mut Output<'_>,
        cells: usize,
        count: usize,
        width: u32,
    ) -> Result<(), Halt> {
        let palette = bytes::part(self.palette, 0, count);
        palette.iter().try_for_each(|&value| write_value(output, value))?;
        let mut slot = 0;
        // Eight indices fill whole bytes.
        for first in (0..cells).step_by(8) {
            let group = bytes::part(self.cells, first, (cells - first).min(8));
            let mut packed = [0; 8];
            for (place, value) in group.iter().enumerate() {
                if palette.get(slot) != Some(value) {
                    slot = palette.iter().position(|entry| entry == value).unwrap_or(0);
                }
                bits::put(&mut packed, place, width, slot);
            }
            output.put(bytes::part(&packed, 0, bits::packed_len(group.len(), width)))?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn read_palette(&mut self, input: &mut Input<'_>, count: usize) -> Result<(), Halt> {
        for entry in self.palette.iter_mut().take(count) {
            *entry = read_value(input)?;
        }
        Ok(())
    }

    /// Fills the cells from the base, by rows, which takes less stack than one call for the box.
    #[inline(never)]
    pub(crate) fn take_base(&mut self, base: &dyn Ground<V>, place: &Place) {
        for (number, start) in Crop::whole(self.edge).rows().enumerate() {
            let row = bytes::part_mut(self.cells, number * self.edge.len(), self.edge.len());
            base.read_row(&grid::add(start, place.cells.min), row);
        }
    }
}

#[inline(never)]
pub(crate) fn write_value<V: Voxel>(output: &mut Output<'_>, value: V) -> Result<(), Halt> {
    output.put(bytes::part(&value.to_stored().to_le_bytes(), 0, V::BYTES))
}

#[inline(never)]
pub(crate) fn read_value<V: Voxel>(input: &mut Input<'_>) -> Result<V, Halt> {
    let mut field = [0; 4];
    input.fill(bytes::part_mut(&mut field, 0, V::BYTES))?;
    let stored = u32::from_le_bytes(field);
    if V::is_stored(stored) {
        Ok(V::from_stored(stored))
    } else {
        Err(input.reject(Field::Value, stored, V::BYTES))
    }
}

impl<V: Voxel> Editor<'_, V> {
    /// Replaces a chunk with the bench's cells, and the base's records or none.
    #[inline(always)]
    pub(crate) fn put_cells(
        &mut self,
        place: &Place,
        bench: &Workbench<'_, V>,
        keeps_base_records: bool,
    ) -> Result<(), Full> {
        self.put(place, &OnBench { bench, keeps_base_records })
    }

    /// Replaces a chunk with the bench's cells, in a slot that records can be appended to.
    #[inline(always)]
    pub(crate) fn open_chunk(
        &mut self,
        place: &Place,
        bench: &Workbench<'_, V>,
    ) -> Result<(), Full> {
        self.with_room(|editor| {
            editor.build(place, &OnBench { bench, keeps_base_records: false }, Some(Slack::None))
        })
    }

    /// Makes sure that [`Self::open_chunk`] and this many bytes of records will fit.
    #[inline(never)]
    pub(crate) fn reserve_chunk(
        &mut self,
        place: &Place,
        bench: &Workbench<'_, V>,
        records_len: usize,
    ) -> Result<(), Full> {
        let len = self.slot_len_for(place, bench, records_len);
        self.with_room(|editor| {
            editor.reserve(len.saturating_sub(editor.reader().stored_len(place.index)))
        })
    }

    #[inline(never)]
    fn slot_len_for(&self, place: &Place, bench: &Workbench<'_, V>, records_len: usize) -> usize {
        let mut survey = Survey::new();
        self.job(place, &OnBench { bench, keeps_base_records: false }).survey(&mut survey);
        slot_len::<V>(survey.layout, records_len)
    }

    /// Ends [`Self::open_chunk`]: with its records, the chunk may have turned out to need no slot.
    #[inline(never)]
    pub(crate) fn close_chunk(&mut self, place: &Place) {
        if !self.revert_if_base(place, &AsItIs)
            && self
                .slot(place.index)
                .is_some_and(|slot| slot.layout.count == 0 && slot.records_len == 0)
        {
            self.replace(place.index, Home::Air);
        }
    }

    /// Copies a chunk of the base to RAM. Other copies are not evicted for it.
    pub(super) fn cache(
        &mut self,
        place: &Place,
        bench: &mut Workbench<'_, V>,
    ) -> Result<(), Full> {
        if self.home(place.index) != Home::Base {
            return Ok(());
        }
        // A costly generator gets the whole chunk in one call.
        self.base.read_all(&mut Target::exact(place.cells, bench.cells));
        let recipe = OnBench { bench, keeps_base_records: true };
        self.build(place, &recipe, Some(Slack::Cached)).or_else(|_| {
            self.reclaim(false);
            self.build(place, &recipe, Some(Slack::Cached))
        })
    }
}

struct OnBench<'a, V> {
    bench: &'a Workbench<'a, V>,
    keeps_base_records: bool,
}

impl<V: Voxel> Recipe<V> for OnBench<'_, V> {
    fn read_row(&self, _: &Reader<'_, V>, _: &Place, start: &Pos, row: &mut [V]) {
        bytes::copy(
            row,
            0,
            bytes::part(self.bench.cells, self.bench.edge.index(*start).unwrap_or(0), row.len()),
        );
    }

    fn visit_records(
        &self,
        world: &Reader<'_, V>,
        place: &Place,
        visit: &mut dyn FnMut(&Record<'_>),
    ) {
        if self.keeps_base_records {
            BaseRecords::new(world.base, place).visit(visit);
        }
    }

    fn reads_world(&self) -> bool {
        false
    }
}
