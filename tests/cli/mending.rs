//! Art that changes after a game has shipped with an identity of its own.

use serde_json::json;

use crate::imports::kinds;
use crate::vox::{dot, placed, swapped, vox};
use crate::{Desk, map};

#[test]
fn an_origin_with_an_identity_is_refused_and_the_offset_given_makes_the_same_level() {
    let desk = Desk::new();
    desk.write("a.vox", vox(150, &[dot(1), dot(2), placed(&[("", "5 7 -3"), ("spawn", "9 2 4")])]));
    desk.write("a.json", map(r#""5,-3,-7": {"block": 1}, "9,4,-2": {"block": 2}"#));
    desk.ok(&["convert", "a.vox", "a.pvx"]);
    for art in ["a.vox", "a.json", "a.pvx"] {
        let refused = ["convert", art, "b.pvx", "--origin", "1,0,0", "--identity", "1"];
        desk.fails(1, &refused, ".offset([-4, 3, 7]) in a build script, or with --offset -4,3,7");
        desk.ok(&["convert", art, "by origin.pvx", "--origin", "1,0,0"]);
        desk.ok(&["convert", art, "by offset.pvx", "--offset", "-4,3,7"]);
        assert_eq!(desk.read("by offset.pvx"), desk.read("by origin.pvx"));
    }
    assert!(!desk.path("b.pvx").exists());
    desk.fails(2, &["info", "a.vox", "--origin", "0,0,0", "--offset", "0,0,0"], "cannot be used");
    desk.fails(1, &["info", "a.vox", "--offset", "2147483647,0,0"], "beyond 32-bit");
}

#[test]
fn art_that_grows_stays_in_place_under_a_save() {
    let desk = Desk::new();
    let build = |voxels: &str, level: &str| {
        desk.write("art.json", map(voxels));
        desk.ok(&["convert", "art.json", level, "--offset", "-5,0,0", "--identity", "1"]);
    };
    build(r#""5,0,0": {"block": 1}"#, "shipped.pvx");
    build(r#""5,0,0": {"block": 1}, "5,1,0": {"block": 9}"#, "played.pvx");
    build(r#""5,0,0": {"block": 1}, "-20,0,0": {"block": 2}"#, "grown.pvx");
    desk.ok(&["diff", "shipped.pvx", "played.pvx", "-o", "a.sav"]);
    desk.ok(&["patch", "grown.pvx", "a.sav", "-o", "now.vox"]);
    let expected = [([-25, 0, 0], 2), ([0, 0, 0], 1), ([0, 1, 0], 9)];
    assert_eq!(kinds(&desk.read("now.vox"), &[]).0, expected);
}

#[test]
fn with_an_identity_a_reordered_palette_needs_a_choice() {
    let desk = Desk::new();
    let file = vox(150, &[dot(200), swapped(3, 200)]);
    desk.write("a.vox", &file);
    desk.fails(1, &["convert", "a.vox", "a.pvx", "--identity", "1"], "--shown-indices");
    for (choice, kind) in [("--stored-indices", 200), ("--shown-indices", 3)] {
        let silent = (vec![([0; 3], kind)], String::new());
        assert_eq!(kinds(&file, &["--identity", "1", choice]), silent);
    }
    let unused_colours_moved = vox(150, &[dot(7), swapped(3, 200)]);
    assert_eq!(kinds(&unused_colours_moved, &["--identity", "1"]).0, [([0; 3], 7)]);
}

#[test]
fn an_identity_is_printed_as_a_build_script_and_the_flag_both_take_it() {
    let desk = Desk::new();
    desk.write("a.json", map(""));
    let report = desk.ok(&["info", "a.json", "--identity", "10"]).out;
    assert!(report.contains("identity      0x00000010"), "{report}");
    let pasted = desk.json(&["info", "a.json", "--identity", "0x00000010"]);
    assert_eq!(pasted["identity"], json!("00000010"));
}
