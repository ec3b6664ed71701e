//! A store of bytes by key, safe from power cuts. It knows no cell.
//!
//! ```text
//! range: | slot 0 | slot 1 | … | slot 0 | slot 1 | … |, a bank of each slot in each half
//! bank:  | head | run mark | entries in key order | entry | state | seal | entry | seal | torn …
//!                            the run, searched      the tail, indexed by a table in RAM
//!                            where it lies
//! ```
//!
//! - Frames count once a seal follows them. A seal is written only after all before it was synced
//!   and read back, so one behind a bad frame proves damage, where a power cut would have left none.
//! - Nothing in a frame is used before its checksum holds.
//! - After a restart nothing is written in the last commit's erase unit, since a torn word can look
//!   erased. The tail goes on in the next unit, behind a skip.
//! - A move merges the run and the tail into the other bank. The old bank stays whole until the
//!   new one has a seal. `states.rs` has every state and transition.
//!
//! Every operation can be called again after [`Stop::Wait`], which is all that awaited flash needs.
//! For that, code notes its progress before it turns from one place in the memory to another.
//!
//! `docs/journal.md` gives the bytes.

mod append;
mod clear;
mod cursor;
#[cfg(feature = "embedded-storage-async")]
mod deferred;
mod device;
mod format;
mod frame;
mod index;
mod inspection;
mod layout;
mod merge;
mod port;
mod position;
mod replay;
mod scan;
mod search;
mod states;
mod table;
mod verify;
mod walk;
mod writer;

pub(crate) use append::Room;
pub(crate) use cursor::Cursor;
#[cfg(feature = "embedded-storage-async")]
pub(crate) use deferred::Deferred;
pub(crate) use device::{Device, Direct, Stop};
pub(crate) use format::{Hash, Label, RUN_START, SEAL_LEN};
pub(crate) use frame::{FRAME_OVERHEAD, Heading, Reading, Value};
pub(crate) use layout::{Layout, Site};
pub(crate) use port::{Port, PortState};
pub(crate) use position::{MAX_POSITION_LEN, MAX_WINDOW_LEN};
pub(crate) use replay::Notes;
pub(crate) use scan::Flaw;
pub(crate) use states::{Moved, Store};
pub use table::TableRow;
pub(crate) use writer::Allowance;
