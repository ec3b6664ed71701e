//! Other editors' files. Nothing in them is trusted.

pub(crate) mod json;
pub(crate) mod vox;
mod vox_check;
mod vox_graph;

use pocketvox::{Error, Region};

use crate::any_world::{AnyWorld, Edge, blank};
use crate::failure::Failure;
use crate::units::dimensions;

/// An empty world that covers `cells`.
fn world_around(cells: Region, packed: bool, edge: Edge) -> Result<Box<dyn AnyWorld>, Failure> {
    blank(packed, edge, cells).map_err(|error| match error {
        Error::Invalid(limit) => Failure::new(format_args!(
            "the scene spans {} cells, too many at edge {}: {limit}; move its parts closer or use a larger --edge",
            dimensions(cells),
            edge as usize
        )),
        other => other.into(),
    })
}
