//! The fields of a JollyPixel map. They are read straight into lists, so that memory stays within a
//! few times the file's size.

use std::borrow::Cow;
use std::fmt;
use std::format;
use std::string::String;
use std::vec::Vec;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::grid::Pos;
use crate::voxel::{PackedVoxel, Transform};

const MAX_LAYERS: usize = 65_536;

/// All that is read of a map before its version is known.
#[derive(Deserialize)]
pub(super) struct Head {
    pub(super) version: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Map {
    pub(super) chunk_size: Option<f64>,
    pub(super) layers: Layers<Layer>,
    #[serde(default)]
    pub(super) object_layers: Layers<ObjectLayer>,
    #[serde(default)]
    tilesets: Vec<IgnoredAny>,
    #[serde(default)]
    blocks: Vec<IgnoredAny>,
    blocksets: Option<Vec<IgnoredAny>>,
    templates: Option<Vec<IgnoredAny>>,
}

impl Map {
    pub(super) fn has_definitions(&self) -> bool {
        let optional = self.blocksets.iter().chain(&self.templates);
        optional.chain([&self.tilesets, &self.blocks]).any(|list| !list.is_empty())
    }
}

#[derive(Deserialize)]
pub(super) struct Layer {
    pub(super) id: Option<String>,
    #[serde(default)]
    pub(super) name: String,
    pub(super) visible: bool,
    pub(super) opacity: Option<f64>,
    pub(super) position: Option<Position>,
    /// Its place in the stack up to version 3, and from version 4 on.
    pub(super) order: Option<f64>,
    pub(super) rank: Option<String>,
    /// Its voxels up to version 2, and from version 3 on.
    pub(super) voxels: Option<Voxels>,
    #[serde(default)]
    pub(super) palette: Vec<Entry>,
    #[serde(default)]
    pub(super) chunks: Vec<Chunk>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) z: f64,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) at: [Whole<i32>; 3],
    pub(super) runs: Vec<Whole<u64>>,
    pub(super) cells: Option<Vec<Whole<u64>>>,
    pub(super) partners: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct ObjectLayer {
    #[serde(default)]
    pub(super) name: String,
    pub(super) visible: Option<bool>,
    #[serde(default)]
    pub(super) objects: Vec<Object>,
}

#[derive(Deserialize)]
pub(super) struct Object {
    pub(super) name: Option<String>,
    pub(super) visible: Option<bool>,
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) z: f64,
}

#[derive(Deserialize)]
pub(super) struct Entry {
    block: f64,
    #[serde(default)]
    transform: f64,
}

impl Entry {
    pub(super) fn voxel(&self) -> Result<PackedVoxel, String> {
        let transform = whole(self.transform)
            .ok_or_else(|| format!("a transform must lie in 0..=255 (found {})", self.transform))?;
        // No id is 0, so a number that is none gets the same complaint.
        PackedVoxel::new(whole(self.block).unwrap_or(0), Transform::from_bits(transform))
            .map_err(|error| format!("{error} (found {})", self.block))
    }
}

/// JSON has one kind of number, so `3.0` is as good as `3`.
pub(super) fn whole<T: TryFrom<i64>>(number: f64) -> Option<T> {
    (number.fract() == 0.0).then_some(number as i64)?.try_into().ok()
}

#[derive(Clone, Copy)]
pub(super) struct Whole<T>(pub(super) T);

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(input)?;
        whole(number).map(Self).ok_or_else(|| {
            de::Error::custom(format_args!("{number:?} is not a whole number in range"))
        })
    }
}

pub(super) struct Layers<T>(pub(super) Vec<T>);

impl<T> Default for Layers<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Layers<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Layers<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of layers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut layers: A) -> Result<Self, A::Error> {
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

#[derive(Default)]
pub(super) struct Voxels(pub(super) Vec<(Pos, PackedVoxel)>);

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
            let parsed = parse_key(&key).and_then(|pos| Ok((pos, entry.voxel()?)));
            let refuse = |cause| de::Error::custom(format_args!("voxel {key:?}: {cause}"));
            self.0.push(parsed.map_err(refuse)?);
        }
        Ok(self)
    }
}

fn parse_key(key: &str) -> Result<Pos, String> {
    let numbers: Option<Vec<i32>> =
        key.split(',').map(|number| whole(number.trim().parse().ok()?)).collect();
    let pos = numbers.and_then(|list| list.try_into().ok());
    Ok(pos.ok_or("the key is not three 32-bit whole numbers")?)
}

/// UTF-8 or UTF-16 of either order, with or without a byte-order mark. Only names can hold other
/// text, so what is not valid is replaced.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let unit = match bytes {
        [0xFF, 0xFE, ..] | [_, 0, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] | [0, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes),
    };
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|sign| sign.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
