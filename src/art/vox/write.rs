//! Writing a scene as a MagicaVoxel file: one group of placed models, and an empty, named model for
//! each marker.
//!
//! `dot_vox` has a writer, but it holds the voxels three times over, and orders attributes by a
//! random hash, so that equal scenes would give different files.

use std::collections::BTreeMap;
use std::io::Write;
use std::vec::Vec;
use std::{format, vec};

use super::check::{MAX_ITEMS, MAX_MODEL_EDGE};
use super::palette::default_colours;
use crate::art::error::{Error, cannot_hold, position};
use crate::art::format::MAX_FILE_BYTES;
use crate::art::placement::Point;
use crate::art::progress::Progress;
use crate::art::scene::Scene;
use crate::art::warning::Warning;
use crate::grid::{Pos, Region};

const VERSION: u32 = 150;
/// The id of no node and no layer.
const NONE: u32 = u32::MAX;
/// What the importer counts for an object, and at most for all else in a file. A file that
/// would pass its limit is not written.
const ITEMS_PER_OBJECT: usize = 9;
const OTHER_ITEMS: usize = 2_000;
const MAX_OBJECTS: usize = (MAX_ITEMS - OTHER_ITEMS) / ITEMS_PER_OBJECT;
/// How far from the origin the editor keeps a cell.
const EDITOR_REACH: i64 = 1_000;

/// One model and its place, in the editor's axes.
struct Object<'a> {
    name: Option<&'a str>,
    min: Point,
    size: [u32; 3],
    voxels: Vec<[u8; 4]>,
}

fn to_editor([x, y, z]: Pos) -> Point {
    [x.into(), -i64::from(z), y.into()]
}

pub(in crate::art) fn write(
    scene: &Scene,
    out: &mut dyn Write,
    warnings: &mut Vec<Warning>,
) -> Result<(), Error> {
    let mut reached = scene.world.contents();
    let mut objects = cut_into_models(scene, reached)?;
    for marker in scene.markers.iter().filter(|marker| !marker.name.is_empty()) {
        objects.push(Object::empty(Some(&marker.name), to_editor(marker.pos)));
        reached = reached.union(Region::at(marker.pos));
    }
    warnings.extend(beyond_the_editor(reached));
    if objects.is_empty() {
        // Other readers expect a model.
        objects.push(Object::empty(None, [0; 3]));
    } else if objects.len() > MAX_OBJECTS {
        return Err(cannot_hold(format_args!(
            "the level needs {} models and markers, above the limit of {MAX_OBJECTS}",
            objects.len()
        )));
    }
    let rest = [graph(&objects)?, palette(scene), materials(scene)].concat();
    let heads: Vec<_> = objects.iter().map(Object::head).collect();
    let models =
        heads.iter().zip(&objects).flat_map(|(head, model)| [head, model.voxels.as_flattened()]);
    let mut parts = models.chain([rest.as_slice()]);
    let len: u64 = parts.clone().map(|part| part.len() as u64).sum();
    let head = [&b"VOX "[..], &words(&[VERSION]), b"MAIN", &words(&[0, len as u32])].concat();
    if head.len() as u64 + len > MAX_FILE_BYTES {
        return Err(too_large());
    }
    out.write_all(&head)?;
    Ok(parts.try_for_each(|part| out.write_all(part))?)
}

/// The warning for a box that the editor would cut, with the least move that brings it in.
fn beyond_the_editor(cells: Region) -> Option<Warning> {
    if cells.is_empty() {
        return None;
    }
    let mut offset = [0; 3];
    for (a, shift) in offset.iter_mut().enumerate() {
        let least = -EDITOR_REACH - i64::from(cells.min[a]);
        let most = EDITOR_REACH - i64::from(cells.max[a]);
        if least > most {
            return Some(Warning::BeyondTheEditor(None));
        }
        *shift = 0.clamp(least, most);
    }
    (offset != [0; 3]).then_some(Warning::BeyondTheEditor(Some(offset)))
}

fn too_large() -> Error {
    cannot_hold("the .vox file would pass the limit of 1 GiB")
}

/// The solid cells, in as few cubes of a model's largest size as a grid from their corner allows.
fn cut_into_models(scene: &Scene, contents: Region) -> Result<Vec<Object<'_>>, Error> {
    let side = i64::from(MAX_MODEL_EDGE);
    let corner = to_editor([contents.min[0], contents.min[1], contents.max[2]]);
    let (mut cubes, mut count) = (BTreeMap::<Point, Vec<[u8; 4]>>::new(), 0);
    let mut progress = Progress::new(scene.report, "cutting models", contents.size()[2].into());
    let mut reached = contents.min[2];
    scene.visit_blocks(&mut |pos, block| {
        let (Ok(colour @ 1..), 0) = (u8::try_from(block.kind()), block.variant()) else {
            return Err(cannot_hold(format_args!(
                "cell {} has kind {} and variant {}, and .vox holds kinds 1 to 255 with no variant",
                position(pos),
                block.kind(),
                block.variant()
            )));
        };
        let point = to_editor(pos);
        let from_corner = [0, 1, 2].map(|a| point[a] - corner[a]);
        let [x, y, z] = from_corner.map(|n| (n % side) as u8);
        cubes.entry(from_corner.map(|n| n / side)).or_default().push([x, y, z, colour]);
        if pos[2] > reached {
            progress.advance(pos[2].abs_diff(reached).into());
            reached = pos[2];
        }
        count += 1;
        if count > MAX_FILE_BYTES / 4 { Err(too_large()) } else { Ok(()) }
    })?;
    let object = |(cube, voxels): (Point, _)| {
        Object::around([0, 1, 2].map(|a| corner[a] + cube[a] * side), voxels)
    };
    Ok(cubes.into_iter().map(object).collect())
}

impl<'a> Object<'a> {
    const fn empty(name: Option<&'a str>, min: Point) -> Self {
        Self { name, min, size: [1; 3], voxels: Vec::new() }
    }

    /// The smallest model that holds these voxels, which count from `corner`.
    fn around(corner: Point, mut voxels: Vec<[u8; 4]>) -> Self {
        let mut object = Self::empty(None, corner);
        for a in 0..3 {
            let (low, high) = voxels
                .iter()
                .fold((u8::MAX, 0), |(low, high), voxel| (voxel[a].min(low), voxel[a].max(high)));
            voxels.iter_mut().for_each(|voxel| voxel[a] -= low);
            object.min[a] += i64::from(low);
            object.size[a] = u32::from(high - low) + 1;
        }
        Self { voxels, ..object }
    }

    /// All of the model that comes before its voxels.
    fn head(&self) -> Vec<u8> {
        let count = self.voxels.len() as u32;
        let size = chunk(b"SIZE", &[&words(&self.size)]);
        [&size[..], b"XYZI", &words(&[4 + 4 * count, 0, count])].concat()
    }

    /// A transform with this id, and the shape under it with the next.
    fn nodes(&self, id: u32, model: u32) -> Result<Vec<u8>, Error> {
        // The editor places a model by its middle.
        let [x, y, z] = [0, 1, 2].map(|a| self.min[a] + i64::from(self.size[a] / 2));
        if i32::try_from(y).is_err() {
            return Err(cannot_hold(format_args!("z = {} is beyond the coordinates of .vox", -y)));
        }
        let name = self.name.map(|name| ("_name", name));
        let frame = attributes(&[("_t", &format!("{x} {y} {z}"))]);
        let links = words(&[id + 1, NONE, 0, 1]);
        let transform =
            chunk(b"nTRN", &[&words(&[id]), &attributes(name.as_slice()), &links, &frame]);
        Ok([transform, chunk(b"nSHP", &[&words(&[id + 1, 0, 1, model, 0])])].concat())
    }
}

fn graph(objects: &[Object<'_>]) -> Result<Vec<u8>, Error> {
    let ids: Vec<u32> = (0..objects.len() as u32).map(|model| 2 + 2 * model).collect();
    let mut chunks = vec![
        chunk(b"nTRN", &[&words(&[0, 0, 1, NONE, NONE, 1, 0])]),
        chunk(b"nGRP", &[&words(&[1, 0, ids.len() as u32]), &words(&ids)]),
    ];
    for ((object, &id), model) in objects.iter().zip(&ids).zip(0..) {
        chunks.push(object.nodes(id, model)?);
    }
    chunks.push(chunk(b"LAYR", &[&words(&[0, 0, NONE])]));
    Ok(chunks.concat())
}

/// Kinds that have no colour get the editor's default one.
fn palette(scene: &Scene) -> Vec<u8> {
    let mut colours = default_colours();
    colours.resize(256, [0; 4]);
    let own = scene.colours.iter().flatten().skip(1).copied();
    colours[..255].iter_mut().zip(own).for_each(|(to, from)| *to = from);
    chunk(b"RGBA", &[colours.as_flattened()])
}

fn materials(scene: &Scene) -> Vec<u8> {
    let chunks = (1..=255).zip(scene.materials.iter().skip(1)).filter_map(|(id, material)| {
        let [clear, glow] = [material.transparency, material.emission]
            .map(|amount| format!("{:.4}", f32::from(amount) / 255.0));
        let (clear, glow) = (clear.as_str(), glow.as_str());
        let list: &[_] = match (material.is_glass(), material.glows()) {
            (false, false) => return None,
            (true, false) => &[("_type", "_glass"), ("_trans", clear), ("_alpha", clear)],
            (false, true) => &[("_type", "_emit"), ("_emit", glow)],
            (true, true) => {
                &[("_type", "_blend"), ("_trans", clear), ("_alpha", clear), ("_emit", glow)]
            }
        };
        let finishes = scene.finishes.iter().filter(|finish| u32::from(finish.kind) == id);
        let finishes: Vec<_> =
            finishes.map(|finish| (finish.name, format!("{}", finish.amount))).collect();
        let mut list = list.to_vec();
        list.extend(finishes.iter().map(|(name, amount)| (*name, amount.as_str())));
        Some(chunk(b"MATL", &[&words(&[id]), &attributes(&list)]))
    });
    chunks.flatten().collect()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn chunk(tag: &[u8; 4], contents: &[&[u8]]) -> Vec<u8> {
    let contents = contents.concat();
    [tag, &words(&[contents.len() as u32, 0])[..], &contents].concat()
}

fn attributes(pairs: &[(&str, &str)]) -> Vec<u8> {
    let mut bytes = words(&[pairs.len() as u32]);
    for text in pairs.iter().flat_map(|&(key, value)| [key, value]) {
        bytes.extend(words(&[text.len() as u32]));
        bytes.extend(text.as_bytes());
    }
    bytes
}
