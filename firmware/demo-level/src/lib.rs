//! The 100³ demo level, at edge 10. Only the form that a program uses ends up in it.

#![no_std]

pub const PVX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/demo.pvx"));
pub const VWR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/demo.vwr"));
/// The same as packed voxels, at edge 16.
pub const PACKED_PVX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/packed.pvx"));
