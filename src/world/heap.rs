//! Placing slots in the buffer behind the directory.
//!
//! Every free byte is zero, so a hole of any size needs no bookkeeping. A rover moves round the
//! buffer. Where the hole before it is too small, it slides the next slot down and so joins two
//! holes. An allocation therefore pays for a little compaction and never waits for a whole one, and
//! it succeeds whenever the free bytes add up.

use super::directory::{self, ENTRY_LEN, Home, MAX_BUFFER};
use super::editor::Editor;
use super::slot::Slot;
use crate::bits::bytes;
use crate::error::Full;
use crate::voxel::Voxel;

/// The zeros at the start of `bytes[at..]`, counted up to `most`.
fn zeros(bytes: &[u8], at: usize, most: usize) -> usize {
    let rest = bytes::tail(bytes, at);
    let rest = rest.get(..most).unwrap_or(rest);
    let words = rest.as_chunks::<{ size_of::<usize>() }>().0;
    let whole = size_of::<usize>()
        * words.iter().take_while(|&&word| usize::from_ne_bytes(word) == 0).count();
    whole + bytes::tail(rest, whole).iter().take_while(|&&byte| byte == 0).count()
}

impl<V: Voxel> Editor<'_, V> {
    pub(super) fn heap(&mut self) -> &mut [u8] {
        let bytes = self.buffer.bytes_mut();
        let len = bytes.len().min(MAX_BUFFER);
        bytes::part_mut(bytes, 0, len)
    }

    fn heap_start(&self) -> usize {
        self.state.window.len() * ENTRY_LEN
    }

    /// Makes sure that `extra` more bytes are free.
    #[inline(never)]
    pub(super) fn reserve(&mut self, extra: usize) -> Result<(), Full> {
        let needed = self.state.used.saturating_add(extra);
        if needed > MAX_BUFFER {
            return Err(Full(needed));
        }
        // A buffer that can grow does so early: with few holes, the rover slides a lot.
        let slots = needed - self.heap_start();
        if extra != 0
            && self.heap().len() < needed + slots / 8
            && self.buffer.ensure(needed + slots / 2).is_ok()
        {
            return Ok(());
        }
        self.buffer.ensure(needed)
    }

    /// Takes `len` reserved bytes. Other slots may move.
    #[inline(always)]
    pub(super) fn allocate(&mut self, len: usize) -> usize {
        // From the start of the heap, one sweep meets every hole.
        if !self.open_hole(len, 0) {
            self.state.rover = self.heap_start();
            let opened = self.open_hole(len, 0);
            debug_assert!(opened);
        }
        self.state.used += len;
        self.state.rover += len;
        self.state.rover - len
    }

    /// Slides slots down until a hole of `len` bytes that ends after `past` lies at the rover.
    #[inline(never)]
    fn open_hole(&mut self, len: usize, past: usize) -> bool {
        let mut start = self.state.rover;
        let heap = self.heap();
        let mut end = start;
        let opened = loop {
            end += zeros(
                heap,
                end,
                if end > past { len.saturating_sub(end - start) } else { usize::MAX },
            );
            if end - start >= len && end > past {
                break true;
            } else if end >= heap.len() {
                break end - start >= len;
            }
            let slot = Slot::read::<V>(heap, end);
            let slot_len = slot.len::<V>();
            if start != end {
                bytes::shift(heap, end, start, slot_len);
                let vacated = slot_len.min(end - start);
                bytes::part_mut(heap, end + slot_len - vacated, vacated).fill(0);
                directory::rehome(heap, slot.owner, Home::Slot(start));
            }
            (start, end) = (start + slot_len, end + slot_len);
        };
        self.state.rover = start;
        opened
    }

    /// Gives back the `len` bytes at `at`.
    pub(super) fn release(&mut self, at: usize, len: usize) {
        bytes::part_mut(self.heap(), at, len).fill(0);
        self.state.used -= len;
    }

    /// Adds `extra` reserved bytes to the end of a slot, which may move.
    #[inline(never)]
    pub(super) fn extend(&mut self, slot: &mut Slot, extra: usize) {
        let len = slot.len::<V>();
        if zeros(self.heap(), slot.at + len, extra) < extra {
            if self.heap().len() - self.state.used >= len + extra {
                return self.relocate(slot, extra);
            }
            self.squeeze_in(slot, extra);
        }
        self.state.used += extra;
        if (slot.at + 1..slot.at + len + extra).contains(&self.state.rover) {
            self.state.rover = slot.at + len + extra;
        }
    }

    fn relocate(&mut self, slot: &mut Slot, extra: usize) {
        let len = slot.len::<V>();
        let to = self.allocate(len + extra);
        self.refresh(slot);
        bytes::shift(self.heap(), slot.at, to, len);
        self.release(slot.at, len);
        directory::rehome(self.heap(), slot.owner, Home::Slot(to));
        slot.at = to;
    }

    /// With no room for a second copy: opens a hole further on, and moves it back to the slot.
    #[cold]
    fn squeeze_in(&mut self, slot: &mut Slot, extra: usize) {
        self.state.rover = self.heap_start();
        let opened = self.open_hole(extra, slot.at);
        debug_assert!(opened);
        self.refresh(slot);
        let (end, hole) = (slot.at + slot.len::<V>(), self.state.rover);
        let heap = self.heap();
        bytes::shift(heap, end, end + extra, hole - end);
        bytes::part_mut(heap, end, extra).fill(0);
        let mut at = end + extra;
        while at < hole + extra {
            let moved = Slot::read::<V>(heap, at);
            directory::rehome(heap, moved.owner, Home::Slot(at));
            at += moved.len::<V>();
        }
        self.state.rover = hole + extra;
    }

    /// Looks up where a slot is, after others were allocated.
    fn refresh(&mut self, slot: &mut Slot) {
        if let Home::Slot(at) = self.home(slot.owner) {
            slot.at = at;
        }
    }

    /// Joins all free bytes at the end of the buffer.
    pub(super) fn defragment(&mut self) {
        self.state.rover = self.heap_start();
        self.open_hole(usize::MAX, 0);
    }
}
