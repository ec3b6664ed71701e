//! Tests of the library through its public API.

mod budget;
mod codec;
mod entries;
mod faults;
mod frozen;
mod layers;
#[cfg(feature = "alloc")]
mod level;
mod models;
mod palette;
mod properties;
mod query;
mod save;
mod sparse;
mod values;
mod world;

#[cfg(feature = "alloc")]
mod corpus;
#[cfg(feature = "alloc")]
#[path = "../common/manifest.rs"]
mod manifest;
