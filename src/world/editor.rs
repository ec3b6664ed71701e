//! Changing a world, with its types erased: the state, the marks and starting afresh.

use super::base::Ground;
use super::directory::{self, ENTRY_LEN, Entry, Home, MAX_BUFFER, Mark};
use super::reader::Reader;
use super::slot::Slot;
use crate::bits::bytes;
use crate::buffer::sealed::Bytes;
use crate::error::Full;
use crate::grid::{Edge, Place, Pos, Region, Window, per_axis};
use crate::voxel::Voxel;

/// What a world keeps outside its buffer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct State {
    pub(super) window: Window,
    /// The bytes of the directory and of all slots.
    pub(super) used: usize,
    /// Where the next search for a hole starts. It is never inside a slot.
    pub(super) rover: usize,
    pub(super) edits: u32,
    pub(super) to_remesh: u32,
    /// No chunk below this index is marked for remeshing.
    pub(super) first_to_remesh: usize,
    pub(super) unsaved: u32,
    /// Whether any slot may be loose or cached.
    pub(super) has_slack: bool,
}

impl State {
    pub(super) const fn new(edge: Edge) -> Self {
        let window = Window::empty(edge);
        Self {
            window,
            used: 0,
            rover: 0,
            edits: 0,
            to_remesh: 0,
            first_to_remesh: 0,
            unsaved: 0,
            has_slack: false,
        }
    }

    #[inline]
    pub(super) fn mark_remesh(&mut self, buffer: &mut [u8], index: usize) {
        if directory::set_mark(buffer, index, Mark::Remesh, true) {
            self.to_remesh += 1;
            self.first_to_remesh = self.first_to_remesh.min(index);
        }
    }

    #[inline]
    pub(super) fn mark_unsaved(&mut self, buffer: &mut [u8], index: usize) {
        self.unsaved += u32::from(directory::set_mark(buffer, index, Mark::Unsaved, true));
        self.edits = self.edits.wrapping_add(1);
    }

    /// [`Self::mark_around`] for one cell, by steps from its own chunk's index.
    #[inline(never)]
    pub(super) fn mark_around_cell(
        &mut self,
        buffer: &mut [u8],
        index: usize,
        pos: Pos,
        local: Pos,
    ) {
        let (cells, last) = (self.window.cells(), self.window.edge.len() as i32 - 1);
        let below = per_axis(|a| usize::from(local[a] == 0 && pos[a] != cells.min[a]));
        let above = per_axis(|a| usize::from(local[a] == last && pos[a] != cells.max[a]));
        let [_, row, layer] = self.window.strides();
        let first = index - below[0] - below[1] * row - below[2] * layer;
        for z in 0..1 + below[2] + above[2] {
            for y in 0..1 + below[1] + above[1] {
                for x in 0..1 + below[0] + above[0] {
                    self.mark_remesh(buffer, first + x + y * row + z * layer);
                }
            }
        }
    }

    /// Marks the chunks whose meshes can depend on these cells.
    #[inline(never)]
    pub(super) fn mark_around(&mut self, buffer: &mut [u8], cells: Region) {
        let window = self.window;
        window.visit(window.chunks_touching(cells.with_border(1)), &mut |place| {
            self.mark_remesh(buffer, place.index)
        });
    }
}

pub(crate) struct Editor<'a, V> {
    pub(super) state: &'a mut State,
    pub(super) buffer: &'a mut dyn Bytes,
    pub(crate) base: &'a dyn Ground<V>,
}

impl<V: Voxel> Editor<'_, V> {
    pub(crate) fn reader(&self) -> Reader<'_, V> {
        Reader::new(&self.state.window, self.buffer.bytes(), self.base)
    }

    pub(crate) fn window(&self) -> &Window {
        &self.state.window
    }

    pub(super) fn home(&self, index: usize) -> Home {
        Entry::read(self.buffer.bytes(), index).home()
    }

    #[inline(never)]
    pub(super) fn slot(&self, index: usize) -> Option<Slot> {
        let Home::Slot(at) = self.home(index) else { return None };
        Some(Slot::read::<V>(self.buffer.bytes(), at))
    }

    /// Frees a chunk's slot, if it has one, and points the chunk somewhere else.
    #[inline(never)]
    pub(super) fn replace(&mut self, index: usize, home: Home) {
        if let Some(slot) = self.slot(index) {
            self.release(slot.at, slot.len::<V>());
        }
        directory::rehome(self.heap(), index, home);
    }

    /// Notes an edit of a chunk that changed its part of these cells.
    #[inline(never)]
    pub(crate) fn touch(&mut self, place: &Place, cells: &Region) {
        let buffer = self.buffer.bytes_mut();
        self.state.mark_unsaved(buffer, place.index);
        self.state.mark_around(buffer, cells.intersection(place.cells));
    }

    /// Takes another window, with every chunk as in the base.
    pub(super) fn reset(&mut self, window: Window) -> Result<(), Full> {
        self.buffer
            .ensure((window.len() * ENTRY_LEN).max(self.buffer.reserved().min(MAX_BUFFER)))?;
        self.state.window = window;
        self.clear();
        Ok(())
    }

    /// Makes every chunk the base's.
    #[inline(never)]
    pub(crate) fn clear(&mut self) {
        let State { window, edits, .. } = *self.state;
        let (chunks, used) = (window.len(), window.len() * ENTRY_LEN);
        let edits = edits.wrapping_add(1);
        *self.state = State {
            window,
            used,
            rover: used,
            edits,
            to_remesh: chunks as u32,
            ..State::new(window.edge)
        };
        let heap = self.heap();
        bytes::tail_mut(heap, used).fill(0);
        (0..chunks).for_each(|index| Entry::FRESH.write(heap, index));
    }
}
