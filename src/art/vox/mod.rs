//! MagicaVoxel scenes as blocks: the colour's number becomes the kind.
//!
//! Z is up there, so (x, y, z) becomes (x, z, −y), which keeps the handedness.

mod check;
mod graph;
mod palette;
mod write;

use std::collections::HashMap;

use self::graph::{Instance, Layout};
use self::palette::Palette;
pub(super) use self::write::write;
use super::canvas::{Canvas, Drawn, Outline, Rules};
use super::error::Error;
use super::import::Import;
use super::warning::Warning;
use crate::grid::Region;

/// From this version on, the earlier of two overlapping objects wins.
const EARLIER_WINS_FROM: u32 = 200;
const MAX_MODEL_EDGE: u32 = 256;

struct Model<'a> {
    size: [u32; 3],
    /// x, y, z and the colour's stored index.
    listed: &'a [[u8; 4]],
}

impl Model<'_> {
    /// Some writers list an empty cell as colour 0.
    fn voxels(&self) -> impl Iterator<Item = ([u8; 3], u8)> {
        self.listed.iter().map(|&[x, y, z, index]| ([x, y, z], index)).filter(|voxel| voxel.1 != 0)
    }
}

pub(super) fn read(bytes: &[u8], import: &Import, rules: Rules) -> Result<Drawn, Error> {
    let mut checked = check::check(bytes)?;
    let data = dot_vox::load_bytes(&std::mem::take(&mut checked.file)).map_err(Error::malformed)?;
    let mut layout = Layout::of(&data, &checked, import)?;
    let (outline, used) = survey(&layout.instances);
    let as_stored = import.stored_indices || rules == Rules::FirstRelease;
    let palette = Palette::of(&data, &checked, &used, as_stored)?;
    let mut canvas = Canvas::new(import, &outline, false, bytes.len())?;
    layout.markers.iter().try_for_each(|&(name, point)| canvas.mark(name, point))?;

    let earlier_wins = data.version >= EARLIER_WINS_FROM && rules == Rules::Current;
    if earlier_wins {
        layout.instances.reverse();
    }
    let mut order_matters = false;
    for (number, instance) in layout.instances.iter().enumerate() {
        for (voxel, index) in instance.model.voxels() {
            let (point, raw) = (instance.place(voxel), palette.raw(index));
            if earlier_wins && number != 0 && !order_matters {
                order_matters = ![0, raw].contains(&canvas.get(point));
            }
            canvas.put(point, raw)?;
        }
    }

    let mut scene = canvas.finish();
    let warnings = [
        (layout.hidden_nodes != 0, Warning::HiddenObjects(layout.hidden_nodes)),
        (layout.is_animated, Warning::Animation),
        (checked.has_foreign_name, Warning::NameNotUtf8),
        (palette.changes_a_kind, Warning::PaletteReordered),
        (palette.loses_a_material, Warning::LeftOut("materials other than glass and glow")),
    ];
    scene
        .warnings
        .extend(warnings.into_iter().filter_map(|(holds, warning)| holds.then_some(warning)));
    (scene.colours, scene.materials) = (Some(palette.colours), palette.materials);
    // The first release refused colour 0.
    let rules_matter = (order_matters || palette.changes_a_kind) && !checked.has_colour_zero;
    Ok(Drawn { scene, rules_matter })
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
