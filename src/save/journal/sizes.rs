//! What a journal costs. `budget` exports these.

use super::frames;
use crate::storage::log::{FRAME_OVERHEAD, HEAD_LEN, MARK_LEN};

/// The most bytes that an entry takes in a journal, if it takes `entry_bytes` in a whole save.
pub const fn journal_entry(entry_bytes: usize) -> usize {
    entry_bytes.saturating_add(FRAME_OVERHEAD as usize + frames::MAX_POSITION_LEN)
}

/// The most bytes that a commit takes with this much of the game's state, in a memory with this
/// [`tear_size`](crate::save::Storage::tear_size).
pub const fn journal_commit(state_bytes: usize, tear_size: usize) -> usize {
    let frames = (FRAME_OVERHEAD + MARK_LEN) as usize + frames::MAX_WINDOW_LEN;
    // The state and the seal are each padded.
    state_bytes.saturating_add(frames).saturating_add(tear_size.saturating_sub(1).saturating_mul(2))
}

/// The least address range for one slot of a [`Journal`](crate::save::Journal), where `live_bytes` is one commit and an
/// entry for each changed chunk. Give it twice as much or more: the bytes beyond are what is
/// appended between two moves to the other bank.
pub const fn journal(live_bytes: usize, erase_size: usize) -> usize {
    match live_bytes.saturating_add(HEAD_LEN as usize).checked_next_multiple_of(erase_size) {
        Some(bank) => bank.saturating_mul(2),
        None => usize::MAX,
    }
}

/// The address range that [`Banks`](crate::save::Banks) need for a payload of this size.
pub const fn banks(payload_bytes: usize, erase_size: usize) -> usize {
    crate::save::range_for(payload_bytes, erase_size)
}
