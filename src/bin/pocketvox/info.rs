//! `pocketvox info`.

use std::path::Path;

use serde_json::{Value, json};

use crate::digest::Digest;
use crate::failure::{Failure, about};
use crate::input::{Format, Input};
use crate::scene::Scene;
use crate::{output, saves};

type Facts = Vec<(&'static str, Value)>;

pub(crate) fn run(path: &Path, as_json: bool) -> Result<(), Failure> {
    let input = Input::read(path)?;
    let mut facts: Facts = vec![
        ("file", json!(path.to_string_lossy())),
        ("format", json!(input.format.name())),
        ("file_bytes", json!(input.bytes.len())),
    ];
    facts.extend(match input.format {
        Format::Save | Format::Banks => about(path, || describe_save(&input))?,
        _ => describe_level(&Scene::load(&input, None)?),
    });
    if as_json {
        return output::print(&facts.into_iter().collect::<Value>().to_string());
    }
    let line = |(name, value): &(&str, Value)| match value {
        Value::String(text) => format!("{name:<14}{text}"),
        Value::Null => format!("{name:<14}none"),
        other => format!("{name:<14}{}", other.to_string().replace(',', ", ")),
    };
    output::print(&facts.iter().map(line).collect::<Vec<_>>().join("\n"))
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
    let mut facts = vec![
        ("cell_type", cell_type(world.cell_bytes())),
        ("edge", json!(world.edge())),
        ("origin", json!(extent.min)),
        ("size", json!(extent.size())),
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

fn describe_save(input: &Input<'_>) -> Result<Facts, Failure> {
    let info = pocketvox::save::inspect(&*saves::extract(input)?)?;
    Ok(vec![
        ("cell_type", cell_type(info.cell_bytes)),
        ("edge", json!(info.edge)),
        ("identity", hex(info.identity)),
        ("window_origin", json!(info.window.min)),
        ("window_size", json!(info.window.size())),
        ("state_bytes", json!(info.state_len)),
        ("change_bytes", json!(info.len - pocketvox::budget::empty_save(info.state_len))),
    ])
}
