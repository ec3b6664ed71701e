//! `pocketvox info`.

use std::path::Path;

use pocketvox::level::{Marker, Material};
use serde_json::{Value, json};

use crate::digest::Digest;
use crate::failure::{Failure, about};
use crate::input::{Format, Input};
use crate::output;
use crate::saves::Saved;
use crate::scene::{Reading, Scene};
use crate::terminal::{self, printable};
use crate::units::position;

type Facts = Vec<(&'static str, Value)>;

pub(crate) fn run(path: &Path, as_json: bool, slot: u8, reading: &Reading) -> Result<(), Failure> {
    let mut input = Input::read(path)?;
    let mut facts: Facts = vec![
        ("file", json!(path.to_string_lossy())),
        ("format", json!(input.format.name())),
        ("file_bytes", json!(input.bytes.len())),
    ];
    let scene = match input.format {
        Format::Level(_) => Some(Scene::load(&input, &reading.import())?),
        _ => None,
    };
    facts.extend(match &scene {
        Some(scene) => describe_level(scene),
        None => about(path, || describe_save(&mut input, slot))?,
    });
    if as_json {
        facts.extend(scene.iter().flat_map(annotations));
        return output::print(&terminal::json(&facts.into_iter().collect::<Value>())?);
    }
    let shown = facts.into_iter().map(|(name, value)| match value {
        // Without its prefix, a number that is pasted into a build script would be read as decimal.
        Value::String(digits) if name == "identity" => (name, format!("0x{digits}")),
        Value::String(text) => (name, text),
        Value::Null => (name, "none".to_owned()),
        other => (name, other.to_string().replace(',', ", ")),
    });
    let lines = shown.chain(scene.iter().flat_map(annotation_lines));
    let lines: Vec<_> =
        lines.map(|(name, text)| format!("{name:<14}{}", printable(&text))).collect();
    output::print(&lines.join("\n"))
}

/// The kinds that are glass or glow.
fn materials(scene: &Scene) -> impl Iterator<Item = (usize, Material)> {
    let all = scene.materials.iter().copied().enumerate();
    all.filter(|(_, material)| material.is_glass() || material.glows())
}

fn annotations(scene: &Scene) -> Facts {
    let markers =
        scene.markers.iter().map(|Marker { name, pos }| json!({"name": name, "pos": pos}));
    let materials = materials(scene).map(|(kind, Material { transparency, emission })| {
        json!({"kind": kind, "transparency": transparency, "emission": emission})
    });
    vec![("markers", markers.collect()), ("materials", materials.collect())]
}

fn annotation_lines(scene: &Scene) -> impl Iterator<Item = (&'static str, String)> {
    let markers = scene.markers.iter();
    let markers =
        markers.map(|Marker { name, pos }| ("marker", format!("{name:?} at {}", position(*pos))));
    markers.chain(materials(scene).map(|(kind, Material { transparency, emission })| {
        ("material", format!("kind {kind}: transparency {transparency}, emission {emission}"))
    }))
}

fn cell_type(cell_bytes: usize) -> Value {
    json!(if cell_bytes == 2 { "block" } else { "packed" })
}

fn hex(number: u32) -> Value {
    json!(format!("{number:08x}"))
}

fn describe_level(scene: &Scene) -> Facts {
    let (world, extent) = (&*scene.world, scene.extent());
    let digest = Digest::of(world, extent);
    let piece = Some(world.contents()).filter(|piece| !piece.is_empty());
    let mut facts = vec![
        ("cell_type", cell_type(world.cell_bytes())),
        ("edge", json!(world.edge())),
        ("origin", json!(extent.min)),
        ("size", json!(extent.size())),
        ("piece_origin", json!(piece.map(|piece| piece.min))),
        ("piece_size", json!(piece.map(|piece| piece.size()))),
        ("non_air", json!(digest.non_air)),
        ("records", json!(digest.records)),
        ("blocks_crc32", hex(digest.blocks_crc32)),
        ("meta_crc32", hex(digest.meta_crc32)),
    ];
    facts.extend(scene.identity.map(|identity| ("identity", hex(identity))));
    facts.extend(scene.colours.as_ref().map(|colours| ("colours", json!(colours.len()))));
    if let Some(header) = scene.vwr_header {
        facts.extend([
            ("game_flag", json!(header.game_flag)),
            ("sky", json!(header.sky)),
            ("music", json!(header.music)),
            ("mission", json!(header.mission)),
            ("spawn", json!(header.spawn)),
        ]);
    }
    facts
}

fn describe_save(input: &mut Input<'_>, slot: u8) -> Result<Facts, Failure> {
    let mut save = Saved::open(input, slot)?;
    let info = save.inspect()?;
    let size = match save {
        Saved::Whole(_) => {
            ("change_bytes", json!(info.len - pocketvox::budget::empty_save(info.state_len)))
        }
        Saved::Journal(_) => ("used_bytes", json!(info.len)),
    };
    Ok(vec![
        ("cell_type", cell_type(info.cell_bytes)),
        ("edge", json!(info.edge)),
        ("identity", hex(info.identity)),
        ("window_origin", json!(info.window.min)),
        ("window_size", json!(info.window.size())),
        ("state_bytes", json!(info.state_len)),
        size,
    ])
}
