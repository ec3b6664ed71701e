//! The importers against plain models, markers and materials in a level, and the build script's call.

#[path = "../common/vox.rs"]
mod vox;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use pocketvox::art::{ErrorKind, Format, Import, Scene, Warning};
use pocketvox::level::{self, Extras, Level, Marker, Material};
use pocketvox::{Block, Error, Field, PackedVoxel, Pos, Region, Transform, World};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use self::vox::{
    chunk, dot, group, material, model, placed, shape, swapped, transform, vox, words,
};
use crate::models::art::{self as models, cells};

/// One of the 48 turns and mirrorings, and a move.
type Frame = (usize, u8, [i32; 3]);

fn frame() -> impl Strategy<Value = Frame> {
    (0..6usize, 0..8u8, [-4..4, -4..4, -4..4])
}

const COLUMNS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

fn node(id: i32, name: &str, (columns, signs, [x, y, z]): Frame) -> Vec<u8> {
    let turn =
        (COLUMNS[columns][0] | COLUMNS[columns][1] << 2 | usize::from(signs) << 4).to_string();
    let frame = [("_r", turn.as_bytes()), ("_t", &format!("{x} {y} {z}").into_bytes())];
    transform(id, id + 1, -1, &[("_name", name.as_bytes())], &frame)
}

/// The cell of a point that goes through these frames, innermost first.
fn landing(point: [f64; 3], frames: [Frame; 2]) -> Pos {
    let apply = |point: [f64; 3], (columns, signs, by): Frame| {
        let sign = |row: usize| if signs >> row & 1 == 1 { -1.0 } else { 1.0 };
        [0, 1, 2].map(|row| sign(row) * point[COLUMNS[columns][row]] + f64::from(by[row]))
    };
    let [x, y, z] = frames.into_iter().fold(point, apply).map(|n| n.floor() as i32);
    [x, z, -y]
}

/// A layer's height, its position, and the values of a chunk of 4³ cells at a place.
type Layer = (u8, [i32; 3], [i32; 3], Vec<u32>);

fn map(version: u8, layers: &[Layer], as_gaps: bool) -> String {
    let layer = |(number, (height, [x, y, z], at, values)): (usize, &Layer)| {
        let solids = || {
            Region::sized(at.map(|n| 4 * n), [4; 3])
                .positions()
                .zip(values)
                .enumerate()
                .filter(|(_, (_, value))| **value != 0)
        };
        let mut layer =
            json!({"visible": true, "position": {"x": x, "y": y, "z": z}, "order": height});
        (layer["rank"], layer["id"]) = (json!(height.to_string()), json!((9 - number).to_string()));
        if version < 3 {
            let entries = solids()
                .map(|(_, ([x, y, z], value))| (format!("{x},{y},{z}"), json!({"block": value})));
            layer["voxels"] = entries.collect();
            return layer;
        }
        let listed: Vec<_> = values.iter().filter(|&&value| value != 0 || !as_gaps).collect();
        let runs: Vec<_> =
            listed.chunk_by(PartialEq::eq).flat_map(|run| [run.len() as u32, *run[0]]).collect();
        layer["palette"] = json!([{"block": 1}, {"block": 2}]);
        layer["chunks"] = json!([{"at": at, "runs": runs}]);
        if as_gaps {
            let gaps = solids()
                .scan(0, |next, (index, _)| Some(index - std::mem::replace(next, index + 1)));
            layer["chunks"][0]["cells"] = gaps.collect();
        }
        layer
    };
    let layers: Vec<_> = layers.iter().enumerate().map(layer).collect();
    json!({"version": version, "chunkSize": 4, "layers": layers}).to_string()
}

/// 64 values, in runs that cross rows and layers.
fn chunk_values() -> impl Strategy<Value = Vec<u32>> {
    vec((1..20usize, prop_oneof![Just(0), 0..3u32]), 0..8).prop_map(|runs| {
        let values = runs.into_iter().flat_map(|(len, value)| std::iter::repeat_n(value, len));
        values.chain(std::iter::repeat(0)).take(64).collect()
    })
}

fn covering(cells: &BTreeMap<Pos, u32>) -> Region {
    cells.keys().fold(Region::EMPTY, |all, &pos| all.union(Region::at(pos)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_scene_lands_where_plain_geometry_puts_it(
        version in prop_oneof![Just(150), Just(200)],
        outer in frame(),
        objects in vec((frame(), [1..5u8, 1..5u8, 1..5u8], vec(0..4u8, 64)), 1..5),
    ) {
        let ids: Vec<_> = (0..objects.len() as i32).map(|number| 2 + 2 * number).collect();
        let mut chunks = vec![node(0, "", outer), group(1, &ids), swapped(2, 9)];
        let (mut expected, mut markers) = (BTreeMap::new(), Vec::new());
        for ((inner, size, colours), id) in objects.into_iter().zip(ids) {
            let places = Region::sized([0; 3], size.map(u32::from)).positions();
            let voxels: Vec<_> = places.zip(colours).map(|([x, y, z], colour)| [x as u8, y as u8, z as u8, colour]).collect();
            chunks.extend([model(size.map(i32::from), &voxels), node(id, &format!("n{id}"), inner), shape(id + 1, id / 2 - 1)]);
            markers.push(Marker { name: format!("n{id}"), pos: landing([0.5; 3], [inner, outer]) });
            for voxel in voxels.iter().filter(|voxel| voxel[3] != 0) {
                let pos = landing([0, 1, 2].map(|a| f64::from(voxel[a]) + 0.5 - f64::from(size[a] / 2)), [inner, outer]);
                if version == 150 || !expected.contains_key(&pos) {
                    expected.insert(pos, [0, 1, 9, 3][usize::from(voxel[3])] << 4);
                }
            }
        }
        let file = vox(version, &chunks);
        let scene = Import::new().read(&file).unwrap();
        prop_assert_eq!(scene.world.window(), pocketvox::grid::chunks_covering::<16>(covering(&expected)));
        prop_assert_eq!((cells(&scene), scene.markers), (expected, markers));
        prop_assert_eq!(models::import(&file), Ok(()));
    }

    #[test]
    fn a_map_of_any_version_shows_its_highest_layers(
        version in 1..=5u8,
        as_gaps: bool,
        layers in vec((0..3u8, [-2..2, -2..2, -2..2], [-1..1, -1..1, -1..1], chunk_values()), 0..5),
    ) {
        let mut expected = BTreeMap::new();
        for height in [2, 1, 0] {
            for (_, position, at, values) in layers.iter().filter(|layer| layer.0 == height) {
                let places = Region::sized([0, 1, 2].map(|a| 4 * at[a] + position[a]), [4; 3]).positions();
                for (pos, value) in places.zip(values).filter(|(_, value)| **value != 0) {
                    expected.entry(pos).or_insert(value << 8);
                }
            }
        }
        let file = map(version, &layers, as_gaps);
        let scene = Import::new().read(file.as_bytes()).unwrap();
        prop_assert_eq!(cells(&scene), expected);
        // It moves the art by the box around its runs, which the model's check of `origin` tests.
        prop_assert_eq!(models::import(file.as_bytes()), Ok(()));
    }

    #[test]
    fn a_scene_in_other_chunks_has_the_same_contents_in_the_least_ram(
        boxes in vec(([-40..30, -9..9, -9..9], [1..3u32, 1..9u32, 1..3u32], 0..4u16), 0..12),
        edge in prop::sample::select(vec![8, 10, 16, 32]),
        origin in prop::option::of([-20..20, -20..20, -20..20]),
    ) {
        let mut world = World::<_, _, 7>::over_air(Vec::new(), Region::new([-6, -2, -2], [5, 2, 2])).unwrap();
        for &(min, size, kind) in &boxes {
            world.fill_box(Region::sized(min, size), Block::new(kind, 0).unwrap()).unwrap();
        }
        world.set_record([30, 12, 0], 1, b"on air").unwrap();
        let solids: BTreeMap<_, _> = world.solids().map(|(pos, block)| (pos, u32::from(block.raw()))).collect();
        let corner = covering(&solids).union(Region::at([30, 12, 0])).min;
        let shift = |pos: Pos| origin.map_or(pos, |origin| [0, 1, 2].map(|a| pos[a] - corner[a] + origin[a]));
        let scene = Scene::new(&world).unwrap().arranged(edge, origin).unwrap();
        prop_assert!(cells(&scene).into_iter().eq(solids.iter().map(|(&pos, &raw)| (shift(pos), raw))));
        prop_assert_eq!(scene.world.records()[0].pos, shift([30, 12, 0]));
        let rom = level::write(&world, &Extras::default()).unwrap();
        let piece = Level::<Block, 7>::open(&rom).unwrap().piece();
        prop_assert_eq!(piece, covering(&solids).union(Region::at([30, 12, 0])));
        world.compact();
        prop_assert_eq!(Scene::new(&world).unwrap().world.used_bytes(), world.used_bytes());
    }

    #[test]
    fn the_identity_is_the_checksum_of_every_cell(solids in vec(([0..32, 0..32, 0..32], 1..u16::MAX), 1..40)) {
        let mut world = World::<_, _, 32>::over_air(Vec::new(), Region::at([0; 3])).unwrap();
        solids.into_iter().for_each(|(pos, raw)| world.set(pos, Block::from_raw(raw)).unwrap());
        let values = world.bounds().positions().flat_map(|pos| world.get(pos).unwrap().raw().to_le_bytes());
        let contents: Vec<u8> = [2, 32].into_iter().chain([0; 12]).chain(values).collect();
        let rom = level::write(&world, &Extras::default()).unwrap();
        prop_assert_eq!(level::inspect(&rom).unwrap().identity, crc32fast::hash(&contents));
    }
}

fn annotated(markers: &[Marker<String>], materials: &[Material]) -> Result<Vec<u8>, Error> {
    let mut world = World::<_, _, 8>::over_air(Vec::new(), Region::at([0; 3]))?;
    world.set([1, 2, 3], Block::of::<1>())?;
    let mut extras = Extras::default();
    (extras.markers, extras.materials) = (markers, materials);
    level::write(&world, &extras)
}

#[test]
fn a_level_lends_its_markers_and_materials_and_keeps_its_identity() {
    let listed = [("spawn", [i32::MIN, 0, 7]), ("", [0; 3]), ("clé", [1; 3]), ("spawn", [2; 3])];
    let markers = listed.map(|(name, pos)| Marker { name: name.to_owned(), pos });
    let (plain, lamp) = (Material::default(), Material { transparency: 0, emission: 9 });
    let (rom, bare) =
        (annotated(&markers, &[plain, lamp, plain]).unwrap(), annotated(&[], &[plain]).unwrap());
    let [level, bare] = [&rom, &bare].map(|rom| Level::<Block, 8>::open(rom).unwrap());
    assert!(level.markers().map(|marker| (marker.name, marker.pos)).eq(listed));
    assert_eq!(
        ["spawn", "clé", "Spawn"].map(|name| level.marker(name)),
        [Some(listed[0].1), Some([1; 3]), None]
    );
    assert_eq!([0, 1, 2, u32::MAX].map(|kind| level.material(kind)), [plain, lamp, plain, plain]);
    let shown = format!(
        "Level {{ edge: 8, window: {:?}, identity: {:#010x}, .. }}",
        bare.window(),
        bare.identity()
    );
    assert_eq!(format!("{level:?}"), shown);
    assert!(level.materials().eq([plain, lamp]) && lamp.glows() && !lamp.is_glass());
    assert_eq!(
        (bare.markers().count(), bare.materials().len(), bare.identity()),
        (0, 0, level.identity())
    );
    assert_eq!(level.unknown_sections().count(), 0);
    assert!(annotated(&[Marker { name: "x".repeat(65_536), pos: [0; 3] }], &[]).is_err());
}

#[test]
fn damaged_markers_and_materials_are_refused_when_the_level_is_opened() {
    let bare = annotated(&[], &[]).unwrap();
    let with = |tag: &[u8], contents: &[u8]| {
        let mut rom =
            [&bare[..bare.len() - 4], tag, &words(&[contents.len() as i32]), contents].concat();
        let len = rom.len() as u32 + 4;
        rom[8..12].copy_from_slice(&len.to_le_bytes());
        rom.extend(crc32fast::hash(&rom).to_le_bytes());
        Level::<Block, 8>::open(&rom).map(|level| level.marker("ab")).map_err(|error| match error {
            Error::Format(error) => error.field,
            other => panic!("{other}"),
        })
    };
    let marker = |rest: &[u8]| [&words(&[1, -2, 3]), rest].concat();
    assert_eq!(with(b"MRKS", &marker(b"\x02\0ab")), Ok(Some([1, -2, 3])));
    for rest in [&b"\x03\0ab"[..], b"\x01\0ab", b"\x02\0a\xFF", b"\x02"] {
        assert_eq!(with(b"MRKS", &marker(rest)), Err(Field::Section));
    }
    assert_eq!(
        (with(b"MTLS", &[1, 2]), with(b"MTLS", &[1, 2, 3])),
        (Ok(None), Err(Field::Section))
    );
}

#[test]
fn a_file_without_colours_has_the_default_ones_and_a_short_palette_stays_short() {
    let colours =
        |chunks: &[Vec<u8>]| Import::new().read(&vox(150, chunks)).unwrap().colours.unwrap();
    let default = colours(&[dot(1)]);
    assert_eq!(
        (default.len(), &default[..3]),
        (256, &[[0; 4], [255; 4], [255, 255, 204, 255]][..])
    );
    assert_eq!(colours(&[dot(9), chunk("RGBA", &[&[7; 4]])]), [[0; 4], [7; 4]]);
}

#[test]
fn materials_follow_their_type_and_their_colour() {
    let old_glow = chunk("MATT", &[&words(&[6, 3]), &0.2f32.to_le_bytes(), &words(&[0])]);
    let read = |colour| {
        let chunks = [
            dot(colour),
            material(1, &[("_type", b"_glass"), ("_trans", b"0"), ("_emit", b"1")]),
            material(2, &[("_type", b"_emit"), ("_weight", b"0.4")]),
            material(3, &[("_type", b"_blend"), ("_alpha", b"1"), ("_emit", b"7")]),
            material(4, &[("_type", b"_metal"), ("_trans", b"1")]),
            material(5, &[("_emit", b"1")]),
            material(256, &[("_type", b"_glass")]),
            old_glow.clone(),
            swapped(2, 7),
        ];
        Import::new().read(&vox(150, &chunks)).unwrap()
    };
    let found: Vec<_> =
        read(1).materials.iter().map(|kind| [kind.transparency, kind.emission]).collect();
    assert_eq!(found, [[0, 0], [1, 0], [0, 0], [255, 255], [0, 0], [0, 0], [0, 51], [0, 102]]);
    assert!(read(1).warnings.is_empty() && matches!(read(4).warnings[..], [Warning::LeftOut(_)]));
}

#[test]
fn a_maps_visible_objects_mark_the_cells_that_they_lie_in() {
    let object = |name: &str, visible| json!({"name": name, "visible": visible, "x": -0.5, "y": 2, "z": 7.9});
    let file = json!({"version": 2, "layers": [], "objectLayers": [
        {"name": "play", "visible": true, "objects": [object("spawn", true), object("off", false), object("", true)]},
        {"name": "notes", "visible": false, "objects": [object("todo", true)]},
    ]});
    let scene = Import::new().read(file.to_string().as_bytes()).unwrap();
    assert_eq!(scene.markers, [Marker { name: "spawn".to_owned(), pos: [-1, 2, 7] }]);
    assert!(
        matches!(&scene.warnings[..], [Warning::HiddenLayer(name), Warning::HiddenObjects(1), Warning::LeftOut(_)] if name == "notes")
    );
    let far = file.to_string().replace("7.9", "1e300");
    assert_eq!(Import::new().read(far.as_bytes()).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_graph_cannot_multiply_a_name_past_the_limit() {
    let doubling = (0..16).map(|id| group(id, &[id + 1, id + 1]));
    let named = transform(16, 17, -1, &[("_name", &[b'x'; 1000])], &[]);
    let file = vox(150, &doubling.chain([named, shape(17, 0), dot(1)]).collect::<Vec<_>>());
    assert!(Import::new().read(&file).unwrap_err().to_string().contains("32 MiB"));
}

#[test]
fn a_vox_file_is_written_only_if_it_can_be_read_again() {
    let mut scene = Import::new().read(&vox(150, &[dot(1)])).unwrap();
    scene.materials = vec![Material { transparency: 1, emission: 1 }; 256];
    scene.markers = vec![Marker { name: "m".to_owned(), pos: [0; 3] }; 44_221];
    let mut file = Vec::new();
    scene.write(Format::Vox, &mut file).unwrap();
    assert_eq!(Import::new().read(&file).unwrap().markers.len(), 44_221);
    scene.markers.push(scene.markers[0].clone());
    assert_eq!(scene.write(Format::Vox, &mut file).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_file_that_is_not_art_is_refused_for_what_it_is() {
    let (size, one) = (chunk("SIZE", &[&words(&[1; 3])]), vox(150, &[dot(1)]));
    let layers = format!(
        r#"{{"version": 1, "layers": [{}]}}"#,
        vec![r#"{"visible": true, "voxels": {}}"#; 65_537].join(",")
    );
    let refused: [(&[u8], _); 9] = [
        (b"PVXS", "a save is not a level"),
        (b"PVXC", "one chunk's changes"),
        (&[b"VOX \x96\0\0\0", &size[..]].concat(), "the first chunk is not MAIN"),
        (&[&one[..], b"more"].concat(), "data follows the MAIN chunk"),
        (&vox(150, &[dot(1), size.clone()]), "the last model has a size but no voxels"),
        (&vox(150, &[size.clone(), dot(1)]), "the model before this one has a size"),
        (br#"{"version": 1, "layers": 5}"#, "expected a list of layers"),
        (br#"{"version": 1, "layers": [{"voxels": 5}]}"#, "expected voxels by their"),
        (layers.as_bytes(), "limit of 65536 layers"),
    ];
    for (file, cause) in refused {
        let message = Import::default().read(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn stored_indices_ignore_the_order_of_the_editors_palette() {
    let file = vox(150, &[dot(1), swapped(1, 5)]);
    let kinds = [false, true].map(|stored| {
        let scene = Import::new().stored_indices(stored).read(&file).unwrap();
        scene.world.typed::<Block, 16>().unwrap().solids().next().unwrap().1.kind()
    });
    assert_eq!(kinds, [5, 1]);
}

#[test]
fn settings_that_would_put_saves_at_risk_are_refused() {
    let kind = |import: Import| {
        import.read(&vox(150, &[dot(1), swapped(1, 5)])).err().map(|error| error.kind())
    };
    let own = || Import::new().identity(1);
    assert_eq!(kind(own()), Some(ErrorKind::Settings));
    assert_eq!(kind(own().stored_indices(false).origin([0; 3])), Some(ErrorKind::Settings));
    assert_eq!(kind(own().stored_indices(false).offset([1; 3])), None);
    assert_eq!(kind(Import::new().offset([1; 3]).origin([0; 3])), Some(ErrorKind::Settings));
}

#[test]
fn a_scene_names_its_own_cells_and_edge_when_asked_for_others() {
    let scene = Import::new().read(&vox(150, &[dot(1)])).unwrap();
    assert_eq!(
        scene.world.typed::<Option<PackedVoxel>, 8>().unwrap_err().to_string(),
        "the level holds 16-bit blocks at edge 16, and not packed voxels at edge 8"
    );
}

#[test]
fn packed_voxels_keep_their_records_when_written_as_blocks() {
    let mut world = World::<_, _, 8>::over_air(Vec::new(), Region::at([0; 3])).unwrap();
    world.set([1, 2, 3], PackedVoxel::new(9, Transform::IDENTITY).ok()).unwrap();
    world.set_record([1, 2, 3], 4, b"gold").unwrap();
    let scene = Import::new().read(&level::write(&world, &Extras::default()).unwrap()).unwrap();
    let mut file = Vec::new();
    scene.write(Format::Vch, &mut file).unwrap();
    let again = Import::new().read(&file).unwrap();
    let blocks = again.world.typed::<Block, 8>().unwrap();
    assert_eq!(blocks.get([1, 2, 3]), Some(Block::of::<9>()));
    assert_eq!(blocks.record([1, 2, 3], 4), Some(&b"gold"[..]));
}

#[test]
fn each_format_has_its_usual_extension() {
    let formats = [Format::Vch, Format::Vwr, Format::Pvx, Format::Vox, Format::Json];
    assert_eq!(formats.map(Format::extension), ["vch", "vwr", "pvx", "vox", "json"]);
}

#[test]
fn progress_rises_and_ends_at_the_whole() {
    static SEEN: Mutex<Vec<(u64, u64)>> = Mutex::new(Vec::new());
    let file = vox(150, &[model([3, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 1], [2, 0, 0, 1]])]);
    Import::new()
        .progress(|_, done, total| SEEN.lock().unwrap().push((done, total)))
        .read(&file)
        .unwrap();
    assert_eq!(*SEEN.lock().unwrap(), [(1, 3), (2, 3), (3, 3)]);
}

#[test]
fn a_build_writes_a_checked_level_or_fails_on_its_budget() {
    let folder =
        PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("art-{}", std::process::id()));
    let (art, out) = (folder.join("a room.vox"), folder.join("levels/room.pvx"));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(&art, vox(200, &[dot(1), dot(2), placed(&[("", "5 5 5"), ("spawn", "5 5 7")])]))
        .unwrap();
    let import = Import::new()
        .edge(10)
        .offset([-5, -5, 5])
        .marker_only("spawn")
        .marker_only("exit")
        .identity(7);

    let built = import.build_as(&art, &out).unwrap();
    let rom = std::fs::read(&built.path).unwrap();
    let level = Level::<Block, 10>::open(&rom).unwrap();
    assert_eq!(
        (level.marker("spawn"), level.identity(), built.level.len as usize),
        (Some([0, 2, 0]), 7, rom.len())
    );
    assert_eq!(
        [[0; 3], [0, 2, 0]].map(|pos| level.get(pos)),
        [Some(Block::of::<1>()), Some(Block::AIR)]
    );
    assert_eq!(built.warnings, [Warning::NoSuchMarker("exit".to_owned())]);

    std::fs::remove_file(&out).unwrap();
    let error = import.clone().ram_limit(built.ram_bytes - 1).build_as(&art, &out).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverBudget { needed: built.ram_bytes });
    assert!(format!("{error:?}").contains("a room.vox\": needs") && !out.exists());
    import.clone().ram_limit(built.ram_bytes).build_as(&art, &out).unwrap();

    let kind = |art: PathBuf, out: &PathBuf| import.build_as(art, out).unwrap_err().kind();
    assert_eq!(kind(folder.join("none.vox"), &out), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert_eq!(kind(folder.join("a\ncargo::error=b"), &out), ErrorKind::Unsupported);
    assert_eq!(kind(art.clone(), &art), ErrorKind::Unsupported);
    // Cargo gives `OUT_DIR` only to a package with a build script.
    assert!(import.build(&art).unwrap_err().to_string().contains("OUT_DIR is not set"));
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn the_fuzzers_seeds_are_read_or_refused_as_their_names_say() {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus/art_import");
    // A packaged crate has no fuzzers.
    for seed in std::fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let expected = match seed.file_name().to_string_lossy().split('-').collect::<Vec<_>>()[..] {
            ["seed", "malformed", ..] => Err(ErrorKind::Malformed),
            ["seed", "unsupported", ..] => Err(ErrorKind::Unsupported),
            ["seed", "limit", ..] => Err(ErrorKind::Limit),
            ["seed", ..] => Ok(()),
            _ => continue,
        };
        assert_eq!(models::import(&std::fs::read(seed.path()).unwrap()), expected, "{seed:?}");
    }
}
