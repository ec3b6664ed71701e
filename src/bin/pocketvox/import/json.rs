//! JollyPixel maps as packed voxels.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use pocketvox::{PackedVoxel, Pos, Region, Transform};
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::any_world::{Edge, Raw};
use crate::failure::{Failure, warn};
use crate::progress::Progress;
use crate::scene::Scene;

const MAX_LAYERS: usize = 65_536;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Map {
    version: f64,
    layers: Layers,
    #[serde(default)]
    tilesets: Vec<IgnoredAny>,
    #[serde(default)]
    blocks: Vec<IgnoredAny>,
    #[serde(default)]
    object_layers: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(default)]
    name: String,
    visible: bool,
    opacity: Option<f64>,
    order: f64,
    voxels: Voxels,
}

#[derive(Deserialize)]
struct Entry {
    block: f64,
    #[serde(default)]
    transform: f64,
}

/// Read straight into lists, so that memory stays below the file's size.
#[derive(Default)]
struct Voxels(Vec<(Pos, PackedVoxel)>);

#[derive(Default)]
struct Layers(Vec<Layer>);

impl<'de> Deserialize<'de> for Layers {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Layers {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of layers")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut layers: A) -> Result<Self, A::Error> {
        while let Some(layer) = layers.next_element()? {
            if self.0.len() == MAX_LAYERS {
                return Err(de::Error::custom(format_args!(
                    "more than the limit of {MAX_LAYERS} layers"
                )));
            }
            self.0.push(layer);
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Voxels {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Voxels {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("voxels by their \"x,y,z\"")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, entry)) = entries.next_entry::<String, Entry>()? {
            let parsed = parse_voxel(&key, &entry);
            self.0.push(
                parsed
                    .map_err(|cause| de::Error::custom(format_args!("voxel {key:?}: {cause}")))?,
            );
        }
        Ok(self)
    }
}

/// JSON has one kind of number, so `3.0` is as good as `3`.
fn whole<T: TryFrom<i64>>(number: f64) -> Option<T> {
    (number.fract() == 0.0).then_some(number as i64)?.try_into().ok()
}

fn parse_voxel(key: &str, entry: &Entry) -> Result<(Pos, PackedVoxel), String> {
    let numbers: Option<Vec<i32>> =
        key.split(',').map(|number| whole(number.trim().parse().ok()?)).collect();
    let pos = numbers
        .and_then(|list| list.try_into().ok())
        .ok_or("the key is not three 32-bit whole numbers")?;
    let transform = whole(entry.transform)
        .ok_or_else(|| format!("a transform must lie in 0..=255 (found {})", entry.transform))?;
    let voxel = PackedVoxel::new(whole(entry.block).unwrap_or(0), Transform::from_bits(transform));
    Ok((pos, voxel.map_err(|error| format!("{error} (found {})", entry.block))?))
}

/// UTF-8 or UTF-16 of either order, with or without a byte-order mark. Only names can hold other
/// text, so what is not valid is replaced.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let unit = match bytes {
        [0xFF, 0xFE, ..] | [_, 0, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] | [0, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes),
    };
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|sign| sign.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

pub(crate) fn load(path: &Path, bytes: &[u8], edge: Edge) -> Result<Scene, Failure> {
    let parsed = serde_json::from_str(decode(bytes).trim_start_matches('\u{feff}'));
    let map: Map = parsed
        .map_err(|error| Failure::new(format_args!("not a sound JollyPixel map: {error}")))?;
    if map.version != 1.0 {
        return Err(Failure::new(format_args!(
            "unknown JollyPixel version (found {}, expected 1)",
            map.version
        )));
    }
    let (mut shown, hidden): (Vec<_>, Vec<_>) = map
        .layers
        .0
        .iter()
        .partition(|layer| layer.visible && layer.opacity.is_none_or(|opacity| opacity > 0.0));
    shown.sort_by(|a, b| a.order.total_cmp(&b.order));
    let voxels = shown.iter().flat_map(|layer| &layer.voxels.0);
    let mut world = super::world_around(
        voxels.clone().fold(Region::EMPTY, |all, &(pos, _)| all.union(Region::at(pos))),
        true,
        edge,
    )?;
    let (mut progress, mut covered) =
        (Progress::new("placing voxels", voxels.clone().count() as u64), 0);
    for &(pos, voxel) in voxels {
        covered += usize::from(world.get(pos) != 0);
        world.set(pos, Some(voxel).raw())?;
        progress.advance(1);
    }
    drop(progress);
    for layer in hidden.iter().filter(|layer| !layer.voxels.0.is_empty()) {
        warn(path, format_args!("the hidden layer {:?} is left out", layer.name));
    }
    if covered != 0 {
        warn(path, format_args!("voxels under those of a higher layer are left out ({covered})"));
    }
    if map.tilesets.len() + map.blocks.len() + map.object_layers.len() != 0 {
        warn(
            path,
            "tilesets, block definitions and object layers are left out; only voxels are kept",
        );
    }
    Ok(Scene::new(path, world))
}
