//! MagicaVoxel scenes as blocks: the colour index becomes the kind.

use std::collections::HashMap;
use std::path::Path;

use dot_vox::Model;
use pocketvox::{Block, Pos, Region};

use super::vox_check;
use super::vox_graph::{Instance, Layout};
use crate::any_world::Edge;
use crate::failure::{Failure, warn};
use crate::progress::Progress;
use crate::scene::Scene;

/// Voxels of all instances, overlaps included, unless the file itself holds more.
const MAX_PLACED: u64 = 1 << 25;
/// Thinly scattered voxels can cost far more than their number suggests.
const MAX_WORLD_BYTES: usize = 128 << 20;

pub(crate) fn load(path: &Path, bytes: &[u8], edge: Edge) -> Result<Scene, Failure> {
    let checked = vox_check::check(bytes)?;
    let data = dot_vox::load_bytes(&checked.file).map_err(Failure::new)?;
    let layout = Layout::of(&data, &checked)?;
    let placed: u64 =
        layout.instances.iter().map(|instance| instance.model.voxels.len() as u64).sum();
    if placed > MAX_PLACED.max(bytes.len() as u64 / 4) {
        return Err(Failure::new(format_args!(
            "the scene places {placed} voxels, above the limit of {MAX_PLACED}"
        )));
    }
    let mut world = super::world_around(extent(&layout.instances)?, false, edge)?;
    let mut progress = Progress::new("placing voxels", placed);
    for instance in &layout.instances {
        for batch in instance.model.voxels.chunks(1 << 16) {
            for voxel in batch {
                let block = Block::new(u16::from(voxel.i) + 1, 0)?;
                world.set(
                    narrow(instance.place([voxel.x, voxel.y, voxel.z]))?,
                    block.raw().into(),
                )?;
            }
            if world.used_bytes() > MAX_WORLD_BYTES.max(bytes.len()) {
                return Err(Failure::new(
                    "the scene needs more than the limit of 128 MiB; try a smaller --edge",
                ));
            }
            progress.advance(batch.len() as u64);
        }
    }
    drop(progress);
    if layout.hidden_nodes != 0 {
        warn(
            path,
            format_args!("hidden objects and layers are left out (nodes: {})", layout.hidden_nodes),
        );
    }
    if layout.is_animated {
        warn(path, "only the first frame of the animation is used");
    }
    if checked.has_materials {
        warn(path, "materials are left out; only their colours are kept");
    }
    // `dot_vox` counts colours from 0, and the file from 1.
    let colours =
        data.palette.iter().take(255).map(|colour| [colour.r, colour.g, colour.b, colour.a]);
    Ok(Scene {
        colours: Some([[0; 4]].into_iter().chain(colours).collect()),
        ..Scene::new(path, world)
    })
}

fn narrow(pos: [i64; 3]) -> Result<Pos, Failure> {
    match pos.map(i32::try_from) {
        [Ok(x), Ok(y), Ok(z)] => Ok([x, y, z]),
        _ => Err(Failure::new(format_args!("a voxel lands on {pos:?}, beyond 32-bit coordinates"))),
    }
}

/// The box around all voxels, found from each model's own box and not from every voxel placed.
fn extent(instances: &[Instance<'_>]) -> Result<Region, Failure> {
    let (mut all, mut boxes) = (Region::EMPTY, HashMap::<*const Model, Region>::new());
    for instance in instances {
        let voxels = instance
            .model
            .voxels
            .iter()
            .map(|voxel| Region::at([voxel.x, voxel.y, voxel.z].map(i32::from)));
        let own = *boxes
            .entry(instance.model)
            .or_insert_with(|| voxels.fold(Region::EMPTY, |all, voxel| all.union(voxel)));
        for corner in [own.min, own.max].into_iter().filter(|_| !own.is_empty()) {
            all = all.union(Region::at(narrow(instance.place(corner.map(|n| n as u8)))?));
        }
    }
    Ok(all)
}
