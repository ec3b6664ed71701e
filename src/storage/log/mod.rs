//! An append-only log in two banks, whose frames count once a commit follows them.
//!
//! ```text
//! range: | slot 0 | slot 1 | … | slot 0 | slot 1 | … |, a bank of each slot in each half
//! bank:  | head | frame | frame | state, seal | frame | state, seal | frame, torn …
//! ```
//!
//! - A seal is written only after all before it was synced and read back. So a seal behind a bad
//!   frame proves damage, where a power cut would have left none.
//! - Nothing is written in a bank's last erase unit after a restart, since a torn word can look
//!   erased. The log goes on in the next unit, behind a skip.
//! - Each frame names the entry before it, so that the newest entries can be found first.
//! - After any failure it goes on in the other bank. The live bank stays whole until then.
//!
//! Every operation can be called again after [`Stop::Wait`], and goes on where it was. That is all
//! that asynchronous flash needs. `docs/journal.md` gives the bytes.

mod cursor;
#[cfg(feature = "embedded-storage-async")]
mod deferred;
mod format;
mod layout;
mod port;
mod scan;
mod search;
mod tail;

pub(crate) use cursor::{Frame, FrameCheck};
#[cfg(feature = "embedded-storage-async")]
pub(crate) use deferred::Deferred;
pub(crate) use format::{Bank, FRAME_OVERHEAD, HEAD_LEN, Hash, Kind, Label, MARK_LEN};
pub(crate) use layout::{Layout, Site};
pub(crate) use port::{Device, Direct, Held, Port, Stop};
pub(crate) use scan::{Commit, Contents, Scan};
pub(crate) use tail::{Room, Tail};
