//! Markers, materials, `--origin`, and the way back to MagicaVoxel.

use serde_json::json;

use crate::imports::kinds;
use crate::vox::{dot, material, model, placed, vox};
use crate::{Desk, map};

fn cube(side: u32) -> Vec<u8> {
    let cells = pocketvox::Region::sized([0; 3], [side; 3]).positions();
    model(
        [side as i32; 3],
        &cells.map(|[x, y, z]| [x, y, z, 1 + x % 3].map(|n| n as u8)).collect::<Vec<_>>(),
    )
}

fn marked() -> Vec<u8> {
    let objects = [("keep", "8 8 8"), ("spawn 1", "3 -4 20"), ("spawn 2", "-30 0 0")];
    vox(
        150,
        &[
            cube(16),
            dot(9),
            dot(9),
            placed(&objects),
            material(2, &[("_type", b"_glass"), ("_trans", b"0.6")]),
        ],
    )
}

#[test]
fn info_lists_markers_and_materials_from_the_art_and_from_the_level() {
    let desk = Desk::new();
    desk.write("a.vox", marked());
    assert_eq!(desk.ok(&["convert", "a.vox", "a.pvx", "--edge", "10"]).err, "");
    for file in ["a.vox", "a.pvx"] {
        let info = desk.json(&["info", file]);
        let markers = json!([
            {"name": "keep", "pos": [8, 8, -8]},
            {"name": "spawn 1", "pos": [3, 20, 4]},
            {"name": "spawn 2", "pos": [-30, 0, 0]},
        ]);
        assert_eq!(info["markers"], markers);
        assert_eq!(info["materials"], json!([{"kind": 2, "transparency": 153, "emission": 0}]));
    }
    assert!(desk.ok(&["info", "a.pvx"]).out.contains("\"spawn 1\" at (3, 20, 4)"));
    let warnings = desk.ok(&["convert", "a.pvx", "a.vwr"]).err;
    assert!(
        warnings.contains("markers are left out") && warnings.contains("materials are left out")
    );
    desk.write("plain.json", map(""));
    assert_eq!(desk.json(&["info", "plain.json"])["markers"], json!([]));
}

#[test]
fn objects_that_only_mark_a_place_keep_their_markers_and_lose_their_voxels() {
    assert_eq!(kinds(&marked(), &[]).0.len(), 4098);
    assert_eq!(kinds(&marked(), &["--marker-only", "spawn 2"]).0.len(), 4097);
    let (cells, warnings) =
        kinds(&marked(), &["--marker-only", "spawn*", "--marker-only", "spawn"]);
    assert!(cells.len() == 4096 && warnings.contains("no object is named \"spawn\""), "{warnings}");
    let desk = Desk::new();
    desk.write("a.vox", marked());
    let info = desk.json(&["info", "a.vox", "--marker-only", "*", "--origin", "1,1,1"]);
    assert_eq!((&info["non_air"], &info["markers"][2]["pos"]), (&json!(0), &json!([-30, 0, 0])));
}

#[test]
fn an_origin_lets_a_model_fill_its_chunks_and_budget_says_so() {
    let desk = Desk::new();
    desk.write("a.vox", vox(150, &[cube(32), placed(&[("", "8 8 8")])]));
    let (plain, moved) =
        (desk.json(&["budget", "a.vox"]), desk.json(&["budget", "a.vox", "--origin", "0,0,0"]));
    assert_eq!((&plain["stored_chunks"], &moved["stored_chunks"]), (&json!(27), &json!(8)));
    assert_eq!(plain["ram_bytes_at_origin"], moved["ram_bytes"]);
    assert!(desk.ok(&["budget", "a.vox"]).out.contains("--origin 0,0,0"));
    assert!(!desk.ok(&["budget", "a.vox", "--origin", "-16,0,32"]).out.contains("--origin"));
    desk.fails(2, &["budget", "a.vox", "--origin", "1,2"], "three whole numbers");
    desk.fails(1, &["budget", "a.vox", "--origin", "2147483640,0,0"], "beyond 32-bit");
}

#[test]
fn an_origin_moves_levels_of_every_format_with_their_markers_and_records() {
    let desk = Desk::new();
    desk.write("a.vox", marked());
    desk.ok(&["convert", "a.vox", "direct.pvx", "--origin", "-5,0,7"]);
    desk.ok(&["convert", "a.vox", "a.pvx"]);
    assert!(
        desk.ok(&["convert", "a.pvx", "moved.pvx", "--origin", "-5,0,7"])
            .err
            .contains("new identity")
    );
    assert_eq!(desk.read("moved.pvx"), desk.read("direct.pvx"));
    assert_eq!(desk.json(&["info", "moved.pvx"])["markers"][2]["pos"], json!([-5, 0, 22]));

    desk.ok(&["demo", "-o", "demo.vwr"]);
    assert!(
        desk.ok(&["convert", "demo.vwr", "far.pvx", "--origin", "-100,0,50"])
            .err
            .contains("header")
    );
    desk.ok(&["convert", "far.pvx", "back.vwr", "--origin", "0,0,0"]);
    assert_eq!(desk.digests("back.vwr"), desk.digests("demo.vwr"));
}

#[test]
fn a_wide_scene_at_negative_coordinates_comes_back_from_vox() {
    let desk = Desk::new();
    let voxels: Vec<_> = (0..1000)
        .map(|n| {
            format!(
                r#""{},{},{}": {{"block": {}}}"#,
                n - 1200,
                n * 7 % 300 - 290,
                -n * 13 % 600,
                n % 255 + 1
            )
        })
        .collect();
    desk.write("wide.json", map(&voxels.join(",")));
    desk.ok(&["convert", "wide.json", "first.vox"]);
    assert_eq!(kinds(&desk.read("first.vox"), &[]).0, kinds(&desk.read("wide.json"), &[]).0);
    desk.write("marked.vox", marked());
    for art in ["first.vox", "marked.vox"] {
        desk.ok(&["convert", art, "a.pvx"]);
        let warnings = desk.ok(&["convert", "a.pvx", "back.VOX"]).err;
        assert_eq!(warnings.lines().count(), usize::from(art == "first.vox"), "{warnings}");
        assert_eq!(desk.ok(&["convert", "back.VOX", "b.pvx"]).err, "");
        assert_eq!(desk.read("b.pvx"), desk.read("a.pvx"));
    }
}

#[test]
fn a_players_save_opens_in_the_editor() {
    let desk = Desk::new();
    desk.write("base.vox", vox(150, &[dot(1), placed(&[("spawn", "1 -1 1")])]));
    desk.write("edited.vox", vox(150, &[dot(7), placed(&[("", "2 -3 4")])]));
    desk.ok(&["diff", "base.vox", "edited.vox", "-o", "a.sav"]);
    desk.fails(2, &["patch", "base.vox", "a.sav", "-o", "base.vox"], "would replace an input");
    desk.ok(&["patch", "base.vox", "a.sav", "-o", "player.vox"]);
    assert_eq!(kinds(&desk.read("player.vox"), &[]).0, [([2, 4, 3], 7)]);
    assert_eq!(desk.json(&["info", "player.vox"])["markers"][0]["pos"], json!([1, 1, 1]));
}

#[test]
fn what_vox_cannot_hold_is_an_error_for_cells_and_a_warning_for_the_rest() {
    let desk = Desk::new();
    for (voxel, cause) in [
        (r#""1,2,3": {"block": 256}"#, "cell (1, 2, 3) has kind 256"),
        (r#""1,2,3": {"block": 1, "transform": 1}"#, "variant 1"),
        (r#""1,2,3": {"block": 70000}"#, "no 16-bit block"),
        (r#""0,0,-2147483648": {"block": 1}"#, "beyond the coordinates"),
    ] {
        desk.write("a.json", map(voxel));
        desk.fails(1, &["convert", "a.json", "a.vox"], cause);
        assert!(!desk.path("a.vox").exists());
    }
    desk.ok(&["demo", "-o", "demo.vwr"]);
    let warnings = desk.ok(&["convert", "demo.vwr", "a.vox"]).err;
    assert!(warnings.contains("records are left out") && warnings.contains("header"), "{warnings}");
    desk.write("empty.json", map(""));
    desk.ok(&["convert", "empty.json", "a.vox"]);
    assert_eq!(desk.json(&["info", "a.vox"])["non_air"], 0);
}

#[test]
fn a_lamps_power_returns_to_vox_and_is_named_where_it_is_lost() {
    let desk = Desk::new();
    let lamp = material(1, &[("_type", b"_emit"), ("_emit", b"1"), ("_flux", b"4")]);
    let glass = material(2, &[("_type", b"_glass"), ("_trans", b"1"), ("_ior", b"0.5")]);
    let objects = placed(&[("", "0 0 0"), ("", "1 0 0")]);
    desk.write("a.vox", vox(150, &[dot(1), dot(2), objects, lamp, glass]));
    assert_eq!(desk.ok(&["convert", "a.vox", "b.vox"]).err, "");
    for kept in [&b"_flux\x01\x00\x00\x004"[..], b"_ior\x03\x00\x00\x000.5"] {
        assert!(desk.read("b.vox").windows(kept.len()).any(|bytes| bytes == kept));
    }
    assert!(desk.ok(&["convert", "a.vox", "a.pvx"]).err.contains("lamps' power"));
}

#[test]
fn a_vox_file_that_the_editor_would_cut_comes_with_a_warning() {
    let desk = Desk::new();
    let warnings = |first: i32, last: i32| {
        let voxels = format!(r#""{first},0,0": {{"block": 1}}, "{last},0,0": {{"block": 1}}"#);
        desk.write("a.json", map(&voxels));
        desk.ok(&["convert", "a.json", "a.vox"]).err
    };
    assert_eq!(warnings(-1000, 1000), "");
    assert!(warnings(0, 1800).contains("move the level by (-800, 0, 0)"));
    assert!(warnings(-1001, 1000).contains("too wide"));
}

#[test]
fn info_gives_the_piece_without_the_padding_of_its_chunks() {
    let desk = Desk::new();
    desk.write("a.json", map(r#""-1,0,-1": {"block": 1}, "1,2,1": {"block": 1}"#));
    desk.ok(&["convert", "a.json", "a.pvx"]);
    let info = desk.json(&["info", "a.pvx"]);
    assert_eq!(info["size"], json!([32, 16, 32]));
    assert_eq!(info["piece_origin"], json!([-1, 0, -1]));
    assert_eq!(info["piece_size"], json!([3, 3, 3]));
}
