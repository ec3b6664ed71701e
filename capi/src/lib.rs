//! pocketvox for C. `include/pocketvox.h` documents each function, and `check-header` holds the two
//! together.
//!
//! - A handle lives in the caller's memory, behind a seal (`handle.rs`).
//! - A world holds its base as a trait object, so a program carries only the bases that it makes.
//! - The edge is a value in C and a type in Rust, so each call matches on it (`edges.rs`).

#![no_std]
#![allow(
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "one rule, at the head of the header, makes every function sound"
)]

mod arrays;
mod banks;
mod base;
mod bodies;
mod budget;
mod cells;
mod changes;
mod detail;
mod edges;
mod files;
mod handle;
mod io;
mod journal;
mod level;
mod light;
mod memory;
mod mesh;
mod neighbourhood;
mod palette;
mod rays;
mod records;
mod saves;
mod shapes;
mod stamps;
mod status;
mod storage;
mod store;
mod types;
mod upkeep;
mod view;
mod window;
mod world;

/// Nothing here can panic, but a `no_std` library must name a handler.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
