//! What a journal costs. `budget` exports these.

use super::LEAST_ROWS;
use crate::storage::log::{FRAME_OVERHEAD, MAX_POSITION_LEN, MAX_WINDOW_LEN, RUN_START, SEAL_LEN};

/// With more chunks than this for each row, moves between the banks come so often that entries wait.
const CHUNKS_FOR_A_ROW: usize = 24;

/// The most bytes that an entry takes in a journal, if it takes `entry_bytes` in a whole save.
pub const fn journal_entry(entry_bytes: usize) -> usize {
    entry_bytes.saturating_add(FRAME_OVERHEAD as usize + MAX_POSITION_LEN)
}

/// The most bytes that a commit takes with this much of the game's state, in a memory with this
/// [`tear_size`](crate::save::Storage::tear_size).
pub const fn journal_commit(state_bytes: usize, tear_size: usize) -> usize {
    let frames = (2 * FRAME_OVERHEAD + SEAL_LEN) as usize + MAX_WINDOW_LEN;
    // The frames and the seal are each padded.
    state_bytes.saturating_add(frames).saturating_add(tear_size.saturating_sub(1).saturating_mul(2))
}

/// The least address range for one slot of a [`Journal`](crate::save::Journal), where `live_bytes` is
/// one commit and an entry for each changed chunk. Give it twice as much or more: the bytes beyond are
/// what is appended between two moves to the other bank.
pub const fn journal(live_bytes: usize, erase_size: usize) -> usize {
    // A bank's head and its run mark each fill whole units of writing, which are at most a page.
    const PAGE: usize = 256;
    let padding = if erase_size <= 8 {
        0
    } else if erase_size < PAGE {
        2 * erase_size
    } else {
        2 * PAGE - RUN_START as usize
    };
    match live_bytes
        .saturating_add(RUN_START as usize + padding)
        .checked_next_multiple_of(erase_size)
    {
        Some(bank) => bank.saturating_mul(2),
        None => usize::MAX,
    }
}

/// The changed chunks that a journal serves well with a table of this many rows. The default has 64.
/// With more chunks it works as before, but writes more for each edit and commits less often.
pub const fn journal_chunks(rows: usize) -> usize {
    rows.saturating_mul(CHUNKS_FOR_A_ROW)
}

/// The rows of a table that serves this many changed chunks well. A [row](crate::save::TableRow)
/// takes 20 bytes.
pub const fn journal_table(chunks: usize) -> usize {
    let rows = chunks.div_ceil(CHUNKS_FOR_A_ROW);
    if rows < LEAST_ROWS { LEAST_ROWS } else { rows }
}
