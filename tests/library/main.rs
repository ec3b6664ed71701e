//! Tests of the library through its public API.

#[cfg(feature = "art")]
mod art;
mod banks;
mod beyond;
mod budget;
mod codec;
mod costs;
mod edits;
mod entries;
mod faults;
mod frozen;
mod journal;
mod layered;
mod layers;
#[cfg(feature = "alloc")]
mod level;
mod light;
mod mesh;
mod models;
mod movement;
mod neighbourhood;
mod palette;
mod pasting;
mod properties;
mod query;
mod save;
mod sparse;
mod stamps;
mod travel;
mod values;
mod view;
mod workloads;
mod world;

#[cfg(feature = "alloc")]
mod corpus;
#[cfg(feature = "alloc")]
#[path = "../common/manifest.rs"]
mod manifest;
