//! MagicaVoxel and JollyPixel files, sound and hostile.

use pocketvox::level::Level;
use pocketvox::{Block, PackedVoxel, Pos, Voxel, World};

use crate::vox::{Attributes, attributes, chunk, group, model, shape, words};
use crate::{Desk, map};

fn transform(id: i32, child: i32, layer: i32, frame: Attributes<'_>) -> Vec<u8> {
    crate::vox::transform(id, child, layer, &[("_name", b"caf\xE9")], frame)
}

fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    crate::vox::vox(150, chunks)
}

/// The solid cells of an imported file, and the warnings.
fn import<V: Voxel>(file: &[u8]) -> (Vec<(Pos, V)>, String) {
    import_with(file, &[])
}

fn import_with<V: Voxel>(file: &[u8], flags: &[&str]) -> (Vec<(Pos, V)>, String) {
    let desk = Desk::new();
    desk.write("art work.DAT", file);
    let warnings = desk.ok(&[&["convert", "art work.DAT", "out.PVX"], flags].concat()).err;
    let rom = desk.read("out.PVX");
    let mut solids: Vec<_> =
        World::over(Level::<V, 16>::open(&rom).unwrap(), Vec::new()).unwrap().solids().collect();
    solids.sort();
    (solids, warnings)
}

/// The same with each cell's kind or id, for either editor's files.
pub fn kinds(file: &[u8], flags: &[&str]) -> (Vec<(Pos, u32)>, String) {
    if file.starts_with(b"VOX ") {
        let (solids, warnings) = import_with::<Block>(file, flags);
        return (solids.iter().map(|(pos, block)| (*pos, block.kind().into())).collect(), warnings);
    }
    let (solids, warnings) = import_with::<Option<PackedVoxel>>(file, flags);
    (solids.iter().map(|(pos, voxel)| (*pos, voxel.unwrap().block_id())).collect(), warnings)
}

pub fn refused(file: &[u8], cause: &str) {
    let desk = Desk::new();
    desk.write("bad", file);
    let outcome = desk.run_within("ulimit -v 262144", &["info", "bad"]);
    assert!(
        outcome.status == Some(1)
            && outcome.err.starts_with("error: bad: ")
            && outcome.err.contains(cause),
        "{cause}: {}",
        outcome.err
    );
}

#[test]
fn with_no_graph_the_first_model_keeps_its_coordinates_with_y_up() {
    let (solids, warnings) = import(&vox(&[
        model([2, 3, 4], &[[1, 2, 3, 1], [0, 0, 0, 255]]),
        model([1; 3], &[[0, 0, 0, 9]]),
    ]));
    assert_eq!(solids, [([0; 3], Block::of::<255>()), ([1, 3, -2], Block::of::<1>())]);
    assert!(warnings.contains("first frame"));
}

fn scene() -> Vec<u8> {
    vox(&[
        model([4, 2, 1], &[[3, 0, 0, 7]]),
        model([1; 3], &[[0, 0, 0, 8]]),
        shape(50, 0),
        shape(51, 1),
        group(9, &[3, 4, 5, 6]),
        transform(0, 9, -1, &[("_t", b"100 0 0")]),
        // A quarter turn about Z.
        transform(3, 50, 1, &[("_r", b"17"), ("_t", b"0 10 -5")]),
        transform(4, 50, 1, &[]),
        transform(5, 51, 1, &[("_t", b"1 -1 0")]),
        transform(6, 51, 0, &[("_t", b"7 7 7")]),
        chunk("LAYR", &[&words(&[1, 0, -1])]),
        chunk("LAYR", &[&words(&[0]), &attributes(&[("_hidden", b"1")]), &words(&[-1])]),
    ])
}

#[test]
fn a_graph_turns_moves_hides_and_overlaps_whatever_the_order_of_its_ids() {
    let (solids, warnings) = import(&scene());
    assert_eq!(solids, [([100, -5, -11], Block::of::<7>()), ([101, 0, 1], Block::of::<8>())]);
    assert!(warnings.contains("hidden") && warnings.contains("not UTF-8"), "{warnings}");
}

#[test]
fn a_scene_of_2000_by_2000_by_1000_is_within_the_limits() {
    let far = transform(1, 2, 0, &[("_t", b"1999 1999 999")]);
    let file = vox(&[model([1; 3], &[[0, 0, 0, 1]]), group(0, &[1, 2]), far, shape(2, 0)]);
    assert_eq!(
        import(&file).0,
        [([0; 3], Block::of::<1>()), ([1999, 999, -1999], Block::of::<1>())]
    );
}

#[test]
fn damaged_and_hostile_scenes_are_refused_with_their_cause() {
    (4..scene().len()).step_by(7).for_each(|len| refused(&scene()[..len], "ends early"));
    let dot = || model([1; 3], &[[0, 0, 0, 1]]);
    let doubling = |levels: i32, model: Vec<u8>| {
        (0..levels)
            .map(|id| group(id, &[id + 1, id + 1]))
            .chain([shape(levels, 0), model])
            .collect()
    };
    let moved = |text: &[u8]| {
        vec![dot(), group(0, &[1, 2]), transform(1, 2, 0, &[("_t", text)]), shape(2, 0)]
    };
    for (chunks, cause) in [
        (
            vec![chunk("SIZE", &[&words(&[1; 3])]), chunk("XYZI", &[&words(&[i32::MAX, 0])])],
            "byte 56: the voxel count",
        ),
        (vec![model([1; 3], &[[0, 1, 0, 1]])], "outside its model"),
        (vec![dot(), chunk("MATL", &[&words(&[1, 1])])], "ends early"),
        (vec![model([1, -1, 1], &[])], "above 256"),
        (vec![dot(), transform(0, 1, 0, &[("_r", b"0")]), shape(1, 0)], "no rotation"),
        (vec![dot(), transform(0, 1, 0, &[]), group(1, &[0])], "loops"),
        (vec![dot(), transform(0, 1, 0, &[])], "no node 1"),
        (vec![dot(), shape(0, 1)], "model 1"),
        (vec![dot(), shape(0, 0), shape(0, 0)], "used twice"),
        (vec![chunk("nGRP", &[&words(&[0, 0, i32::MAX])])], "limit"),
        (doubling(40, dot()), "multiplies"),
        (doubling(17, model([1; 3], &[[0, 0, 0, 1]; 1000])), "places"),
        (moved(b"2000000000 0 0"), "move its parts closer"),
        (moved(b"1 2"), "no translation"),
    ] {
        refused(&vox(&chunks), cause);
    }
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let nested = (1..=50_000)
        .rev()
        .flat_map(|depth| [b"NEST".to_vec(), words(&[0, 12 * (depth - 1)])].concat())
        .collect();
    let chain = (0..50_000).map(|id| group(id, &[id + 1])).chain([
        shape(50_000, 0),
        model([1; 3], &[[0, 0, 0, 1]]),
        nested,
    ]);
    assert_eq!(import(&vox(&chain.collect::<Vec<_>>())).0, [([0; 3], Block::of::<1>())]);
    refused(format!("{{\"tilesets\": {}", "[".repeat(100_000)).as_bytes(), "JollyPixel");
}

#[test]
fn a_map_composites_its_layers_however_it_was_saved() {
    let text = r#"{"version": 1, "layers": [
        {"name": "top", "visible": true, "order": 2, "voxels": {" -1, 2 ,3": {"block": 70000, "transform": 5}}},
        {"name": "caché", "visible": false, "order": 9, "voxels": {"0,0,0": {"block": 9, "transform": 0}}},
        {"name": "clear", "visible": true, "opacity": 0, "order": 8, "voxels": {"0,0,0": {"block": 8, "transform": 0}}},
        {"name": "ground", "visible": true, "order": 1, "offset": {"x": 5}, "voxels": {"-1,2,3": {"block": 1}, "0,0,0": {"block": 2.0}}}]}"#;
    let expected = [([-1, 2, 3], 70_000 << 8 | 5), ([0; 3], 2 << 8)]
        .map(|(pos, raw)| (pos, PackedVoxel::from_raw(raw).unwrap()));
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for file in [
        text.into(),
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
    ] {
        let (solids, warnings) = import(&file);
        assert!(
            solids == expected
                && warnings.contains("\"caché\"")
                && warnings.contains("higher layer"),
            "{warnings}"
        );
    }
}

#[test]
fn damaged_and_hostile_maps_are_refused_with_their_cause() {
    for (text, cause) in [
        (map(r#""1,2": {"block": 1}"#), "voxel \"1,2\": the key"),
        (map(r#""1,2,3": {"block": 0}"#), "block id"),
        (map(r#""1,2,3": {"block": 1, "transform": 256}"#), "transform"),
        (map(r#""0,0,0": {"block": 1}, "9999,9999,9999": {"block": 1}"#), "move its parts closer"),
        (map("").replace("1,", "1.5,"), "version"),
        (map("").replace("1,", "4,"), "needs a `rank`"),
        (map("").replace("1,", "3,"), "no `voxels`"),
        (map("").replace("0,", r#"0, "position": {"x": 0.5},"#), "its position"),
        (map("")[..40].to_owned(), "line 1"),
    ] {
        refused(text.as_bytes(), cause);
    }
}
