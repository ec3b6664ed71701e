//! The methods of [`World`](super::World), by topic. They are the only generic part: each erases its
//! types and calls the store.

mod bulk;
mod cells;
mod marks;
mod memory;
mod records;
mod travel;

pub use self::bulk::Stamp;
