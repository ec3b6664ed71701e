//! Finding a chunk's delta: a linear hash table, with a chain of deltas from each bucket.
//!
//! The buckets are links of four bytes, which grow down from the buffer's end. The table gains or
//! loses one bucket at a time, which moves the deltas of one chain, so it never stalls to rehash.

use super::delta::{self, NEXT};
use super::{Delta, Deltas, Store, TABLE_SHARE};
use crate::bits::bytes;
use crate::error::{Broken, Invariant};
use crate::grid::Pos;

pub(super) const LINK_LEN: usize = 4;
/// The link that ends a chain. No buffer reaches that far.
pub(super) const END_OF_CHAIN: usize = u32::MAX as usize;

pub(super) struct Table {
    /// The bytes of the buffer that the world uses.
    pub(super) end: usize,
    pub(super) buckets: usize,
    /// One less than the least power of two that is no smaller than `buckets`.
    mask: usize,
}

impl Table {
    pub(super) const NONE: Self = Self { end: 0, buckets: 0, mask: 0 };

    #[inline]
    pub(super) const fn bucket_of(&self, key: u32) -> usize {
        // A product's high byte is its best, and the table looks at the low bits.
        let bucket = key.wrapping_mul(0x9E37_79B1).swap_bytes() as usize & self.mask;
        // A bucket that is yet to come still lies in the one that it will be split from.
        if bucket < self.buckets { bucket } else { bucket & self.mask >> 1 }
    }

    /// Where a bucket's link lies.
    #[inline]
    pub(super) const fn link_at(&self, bucket: usize) -> usize {
        self.end.wrapping_sub(LINK_LEN * (bucket + 1))
    }

    /// Where the buckets start.
    pub(super) const fn start(&self) -> usize {
        self.end - LINK_LEN * self.buckets
    }
}

impl<'a> Deltas<'a> {
    /// The delta that the link at an offset leads to.
    #[inline]
    fn follow(&self, link: usize) -> Option<Delta<'a>> {
        self.at(u32::from_le_bytes(*self.bytes_from(link).first_chunk()?) as usize)
    }

    pub(super) fn chain(self, bucket: usize) -> impl Iterator<Item = Delta<'a>> + use<'a> {
        let first = self.follow(self.state.table.link_at(bucket));
        core::iter::successors(first, move |delta| self.at(delta.next()))
    }

    /// Every delta, in no order.
    pub(crate) fn all(self) -> impl Iterator<Item = Delta<'a>> + use<'a> {
        (0..self.state.table.buckets).flat_map(move |bucket| self.chain(bucket))
    }

    pub(crate) fn find(&self, chunk: Pos) -> Option<Delta<'a>> {
        self.find_in_line(chunk)
    }

    /// [`Self::find`] for `World::get`, where a call would show.
    #[inline(always)]
    pub(crate) fn find_in_line(&self, chunk: Pos) -> Option<Delta<'a>> {
        let key = delta::key_of(chunk);
        let table = &self.state.table;
        let mut delta = self.follow(table.link_at(table.bucket_of(key)))?;
        while !delta.has_key(key) || !delta.is_for(chunk) {
            delta = self.at(delta.next())?;
        }
        Some(delta)
    }

    /// Where the link lies that leads to the delta with this key and offset. A draft has none.
    fn link_to(&self, key: u32, at: usize) -> Option<usize> {
        let mut link = self.state.table.link_at(self.state.table.bucket_of(key));
        while bytes::u32_at(self.bytes_from(link), 0) as usize != at {
            link = self.follow(link)?.at + NEXT;
        }
        Some(link)
    }
}

impl Store<'_> {
    #[inline(never)] // Its eight copies would take flash.
    fn set_link(&mut self, link: usize, to: usize) -> Result<(), Broken> {
        *self.bytes_from(link).first_chunk_mut::<LINK_LEN>().must()? = (to as u32).to_le_bytes();
        Ok(())
    }

    fn get_link(&self, link: usize) -> usize {
        bytes::u32_at(self.buffer.bytes(), link) as usize
    }

    /// Hands `change` the offset of every delta. It may remove that delta, and must move none.
    pub(crate) fn change_each(
        &mut self,
        change: &mut dyn FnMut(&mut Self, usize) -> Result<(), Broken>,
    ) -> Result<(), Broken> {
        for bucket in 0..self.state.table.buckets {
            let mut at = self.get_link(self.state.table.link_at(bucket));
            while at != END_OF_CHAIN {
                let next = self.get_link(at + NEXT);
                change(self, at)?;
                at = next;
            }
        }
        Ok(())
    }

    /// Leaves one empty bucket, at the end of a buffer of this length.
    pub(super) fn clear_table(&mut self, end: usize) -> Result<(), Broken> {
        self.state.table = Table { end, buckets: 1, mask: 0 };
        self.set_link(self.state.table.link_at(0), END_OF_CHAIN)
    }

    /// Moves the buckets to the end of a buffer that grows or shrinks.
    pub(super) fn move_table(&mut self, end: usize) -> Result<(), Broken> {
        let len = LINK_LEN * self.state.table.buckets;
        bytes::shift(self.buffer.bytes_mut(), self.state.table.start(), end - len, len)?;
        self.state.table.end = end;
        Ok(())
    }

    /// Puts a delta at the front of its chain.
    pub(super) fn link(&mut self, at: usize) -> Result<(), Broken> {
        let table = &self.state.table;
        let link = table.link_at(table.bucket_of(self.delta_at(at)?.key()));
        self.set_link(at + NEXT, self.get_link(link))?;
        self.set_link(link, at)
    }

    pub(super) fn unlink(&mut self, at: usize) -> Result<(), Broken> {
        let delta = self.delta_at(at)?;
        let link = self.deltas().link_to(delta.key(), at).must()?;
        self.set_link(link, delta.next())
    }

    /// Moves a delta or a draft, and keeps its chain whole.
    pub(super) fn relocate(&mut self, from: usize, to: usize, len: usize) -> Result<(), Broken> {
        if let Some(link) = self.deltas().link_to(self.delta_at(from)?.key(), from) {
            self.set_link(link, to)?;
        }
        bytes::shift(self.buffer.bytes_mut(), from, to, len)
    }

    /// Brings the number of buckets towards what suits the buffer once `len` more bytes are taken. There
    /// is always one for four deltas. More make chains shorter, so they get a part of what is free.
    pub(super) fn balance_table(&mut self, len: usize) -> Result<(), Broken> {
        let deltas = self.state.heap.deltas + 1;
        let spare = self.state.unused().saturating_sub(len + TABLE_SHARE);
        let wanted = (deltas / 4 + spare / (4 * LINK_LEN)).min(2 * deltas) + 1;
        // When deltas go, the table follows slowly. Only the bytes that it must give up cannot wait.
        let most = deltas / 4 + spare / (2 * LINK_LEN) + 1;
        while self.state.table.buckets > most {
            self.remove_bucket()?;
        }
        for _ in 0..3 {
            let table = &self.state.table;
            let has_room = table.start() - self.state.heap.top >= LINK_LEN + len;
            if table.buckets > wanted + 1 {
                self.remove_bucket()?;
            } else if table.buckets < wanted && has_room {
                self.add_bucket()?;
            }
        }
        Ok(())
    }

    /// Adds a bucket in the four bytes below the others, which must be free.
    fn add_bucket(&mut self) -> Result<(), Broken> {
        let table = &mut self.state.table;
        let new = table.buckets;
        table.buckets += 1;
        if new > table.mask {
            table.mask = 2 * table.mask + 1;
        }
        let source = new & table.mask >> 1;
        self.set_link(self.state.table.link_at(new), END_OF_CHAIN)?;
        self.rehash(source)
    }

    fn remove_bucket(&mut self) -> Result<(), Broken> {
        let table = &mut self.state.table;
        table.buckets -= 1;
        let last = table.buckets;
        if last == (table.mask >> 1) + 1 {
            table.mask >>= 1;
        }
        self.rehash(last)
    }

    /// Puts each delta of a bucket's chain in the bucket that it now belongs to.
    fn rehash(&mut self, bucket: usize) -> Result<(), Broken> {
        let link = self.state.table.link_at(bucket);
        let mut at = self.get_link(link);
        self.set_link(link, END_OF_CHAIN)?;
        while at != END_OF_CHAIN {
            let next = self.get_link(at + NEXT);
            self.link(at)?;
            at = next;
        }
        Ok(())
    }
}
