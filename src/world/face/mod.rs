//! The methods of [`World`](super::World), by topic. They are the only generic part: each erases its
//! types and calls the engine.

mod bulk;
mod cells;
mod marks;
mod memory;
mod records;
#[cfg(test)]
mod tests;
mod travel;

pub use self::bulk::Stamp;
