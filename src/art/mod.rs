//! Other programs' files: from an editor into ROM, and back out.
//!
//! This is the whole `build.rs` of a game that is drawn in MagicaVoxel:
//!
//! ```no_run
//! fn main() -> Result<(), pocketvox::art::Error> {
//!     let built = pocketvox::art::Import::new().build("castle.vox")?;
//!     built.warnings.iter().for_each(|warning| println!("cargo::warning={warning}"));
//!     Ok(())
//! }
//! ```
//!
//! The game then opens `include_bytes!(concat!(env!("OUT_DIR"), "/castle.pvx"))` as a
//! [`Level<Block, 16>`](crate::level::Level). Turn the feature `art` on under `[build-dependencies]`
//! alone, so that the game itself stays `no_std`.
//!
//! [`Import`] reads any [`Format`] as a [`Scene`], which can be written in another. Nothing in a file
//! is trusted, and `docs/tool.md` lists the limits. What a format cannot hold is an [`Error`] if it
//! is a cell, and otherwise a [`Warning`].

// A file imports only from the rows above its own:
//
//   error, progress
//   format, warning, placement, host_world
//   copy, settings
//   any_world
//   scene
//   canvas, native
//   json, vox
//   import, export
//   build_script

#![allow(clippy::needless_doctest_main)]

mod any_world;
mod build_script;
mod canvas;
mod copy;
mod error;
mod export;
mod format;
mod host_world;
mod import;
mod json;
mod native;
mod placement;
mod progress;
mod scene;
mod settings;
mod vox;
mod warning;

pub use self::any_world::AnyWorld;
pub use self::build_script::Built;
pub use self::error::{Error, ErrorKind};
pub use self::format::{Format, read_file};
pub use self::import::Import;
pub use self::scene::Scene;
pub use self::warning::Warning;
