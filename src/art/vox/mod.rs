//! MagicaVoxel scenes as blocks: the colour's number becomes the kind.
//!
//! Z is up there, so (x, y, z) becomes (x, z, −y), which keeps the handedness.

mod check;
mod graph;
mod palette;
mod write;

use std::collections::HashMap;

use self::check::Model;
use self::graph::{Instance, Layout};
use self::palette::Palette;
pub(super) use self::write::write;
use super::canvas::{Canvas, Outline};
use super::error::Error;
use super::scene::Scene;
use super::settings::Settings;
use super::warning::Warning;
use crate::grid::Region;

/// From this version on, the earlier of two overlapping objects wins.
const EARLIER_WINS_FROM: u32 = 200;

pub(super) fn read(bytes: &[u8], settings: &Settings) -> Result<Scene, Error> {
    let mut checked = check::check(bytes)?;
    let data = dot_vox::load_bytes(&std::mem::take(&mut checked.file)).map_err(Error::malformed)?;
    let mut layout = Layout::of(&data, &checked, settings)?;
    let (outline, used) = survey(&layout.instances);
    let as_stored = settings.stored_indices == Some(true);
    let palette = Palette::of(&data, &checked, &used, as_stored)?;
    if palette.changes_a_kind {
        settings.allow_reordered_palette()?;
    }
    let mut canvas = Canvas::new(settings, &outline, false, bytes.len())?;
    layout.markers.iter().try_for_each(|&(name, point)| canvas.mark(name, point))?;

    // What is drawn last wins.
    if data.version >= EARLIER_WINS_FROM {
        layout.instances.reverse();
    }
    for instance in &layout.instances {
        for (voxel, index) in instance.model.voxels() {
            canvas.put(instance.place(voxel), palette.raw(index))?;
        }
    }

    let mut scene = canvas.finish();
    let warnings = [
        (layout.hidden_nodes != 0, Warning::HiddenObjects(layout.hidden_nodes)),
        (layout.is_animated, Warning::Animation),
        (checked.has_foreign_name, Warning::NameNotUtf8),
        (palette.changes_a_kind && settings.stored_indices.is_none(), Warning::PaletteReordered),
        (palette.loses_a_material, Warning::LeftOut("materials other than glass and glow")),
    ];
    scene
        .warnings
        .extend(warnings.into_iter().filter_map(|(holds, warning)| holds.then_some(warning)));
    scene.colours = Some(palette.colours);
    scene.materials = palette.materials;
    scene.finishes = palette.finishes;
    Ok(scene)
}

/// What the instances place, and which stored indices they use. Each model is read once, however
/// often it is placed.
fn survey(instances: &[Instance<'_>]) -> (Outline, [bool; 256]) {
    let (mut outline, mut used) = (Outline::default(), [false; 256]);
    let mut boxes = HashMap::<*const Model<'_>, Region>::new();
    for instance in instances {
        let own = *boxes.entry(instance.model).or_insert_with(|| {
            instance.model.voxels().fold(Region::EMPTY, |all, (voxel, index)| {
                used[usize::from(index)] = true;
                all.union(Region::at(voxel.map(i32::from)))
            })
        });
        for corner in [own.min, own.max].into_iter().filter(|_| !own.is_empty()) {
            outline.include(instance.place(corner.map(|n| n as u8)));
        }
        outline.voxels += instance.model.listed.len() as u64;
    }
    (outline, used)
}
