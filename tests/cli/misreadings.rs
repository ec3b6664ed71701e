//! Files that are easily read wrongly, or refused for the wrong reason.

use std::path::PathBuf;

use pocketvox::level::Level;
use pocketvox::{Block, Pos};

use crate::imports::{kinds, refused};
use crate::vox::{chunk, dot, model, placed, swapped, vox, words};
use crate::{Desk, manifest, map};

fn overlap(version: i32, first: u8, second: u8) -> Vec<u8> {
    vox(version, &[dot(first), dot(second), placed(&[("", "0 0 0"), ("", "0 0 0")])])
}

/// A map whose layers are visible, and have these other fields.
fn layers(version: u8, layers: &[&str]) -> Vec<u8> {
    let layers: Vec<_> =
        layers.iter().map(|rest| format!(r#"{{"visible": true, {rest}}}"#)).collect();
    format!(r#"{{"chunkSize": 4, "layers": [{}], "version": {version}}}"#, layers.join(",")).into()
}

fn voxel_at_zero(block: u32, fields: &str) -> String {
    format!(r#"{fields}, "voxels": {{"0,0,0": {{"block": {block}, "transform": 0}}}}"#)
}

fn chunk_at_zero(block: u32, fields: &str) -> String {
    let chunks = r#""chunks": [{"at": [0, 0, 0], "cells": [0], "runs": [1, 1]}]"#;
    format!(r#"{fields}, "palette": [{{"block": {block}, "transform": 0}}], {chunks}"#)
}

fn raised_roof() -> Vec<u8> {
    let roof = voxel_at_zero(2, r#""order": 1, "position": {"x": -3, "y": 40, "z": 1}"#);
    layers(1, &[&roof, &voxel_at_zero(1, r#""order": 0"#)])
}

fn tied(version: u8) -> Vec<u8> {
    layers(version, &[&voxel_at_zero(1, r#""order": -0.0"#), &voxel_at_zero(2, r#""order": 0"#)])
}

#[test]
fn from_version_200_the_earlier_of_two_objects_wins() {
    assert_eq!(kinds(&overlap(150, 1, 2), &[]).0, [([0; 3], 2)]);
    assert_eq!(kinds(&overlap(200, 1, 2), &[]).0, [([0; 3], 1)]);
}

#[test]
fn colour_zero_is_an_empty_cell_that_hides_nothing_and_takes_no_room() {
    let holed = model([40, 1, 1], &[[20, 0, 0, 0], [21, 0, 0, 1], [39, 0, 0, 0]]);
    let file = vox(150, &[dot(9), holed, placed(&[("", "0 0 0"), ("", "0 0 0")])]);
    assert_eq!(kinds(&file, &[]).0, [([0; 3], 9), ([1, 0, 0], 1)]);
    let desk = Desk::new();
    desk.write("a.vox", file);
    assert_eq!(desk.json(&["info", "a.vox"])["size"].to_string(), "[16,16,16]");
}

#[test]
fn a_reordered_palette_gives_the_kinds_and_colours_that_the_artist_sees() {
    let colours: Vec<_> = (1..=255).chain([0]).flat_map(|index| [index, 0, 0, 255]).collect();
    let file = |colour| vox(150, &[dot(colour), chunk("RGBA", &[&colours]), swapped(3, 200)]);
    let (cells, warnings) = kinds(&file(200), &[]);
    assert!(cells == [([0; 3], 3)] && warnings.contains("--stored-indices"), "{warnings}");
    assert_eq!(kinds(&file(200), &["--stored-indices"]), (vec![([0; 3], 200)], String::new()));
    assert_eq!(kinds(&file(7), &[]), (vec![([0; 3], 7)], String::new()));

    let desk = Desk::new();
    desk.write("a.vox", file(200));
    desk.ok(&["convert", "a.vox", "a.pvx"]);
    let rom = desk.read("a.pvx");
    let table = Level::<Block, 16>::open(&rom).unwrap().colours().unwrap();
    assert_eq!([3, 4, 200].map(|kind| table[kind][0]), [200, 4, 3]);
}

#[test]
fn a_palette_order_that_makes_no_sense_is_refused_unless_it_is_ignored() {
    for (order, cause) in [(&[5; 256][..], "twice"), (&[1; 256], "no place"), (&[5], "256 bytes")] {
        let file = vox(150, &[dot(5), chunk("IMAP", &[order])]);
        refused(&file, cause);
        assert_eq!(kinds(&file, &["--stored-indices"]).0, [([0; 3], 5)]);
    }
}

#[test]
fn other_formats_that_end_in_vox_are_named() {
    refused(
        &vox(150, &[chunk("SIZE", &[&words(&[1; 3])]), chunk("TDCZ", &[&[0; 20]])]),
        "Teardown",
    );
    refused(&[words(&[2, 3, 4]), vec![255; 24 + 768]].concat(), "Voxlap");
}

#[test]
fn a_layers_position_moves_its_voxels() {
    assert_eq!(kinds(&raised_roof(), &[]).0, [([-3, 40, 1], 2), ([0; 3], 1)]);
}

#[test]
fn among_tied_layers_the_first_wins() {
    for version in [1, 2] {
        assert_eq!(kinds(&tied(version), &[]).0, [([0; 3], 1)]);
    }
    let file = layers(3, &[&chunk_at_zero(1, r#""order": 5"#), &chunk_at_zero(2, r#""order": 5"#)]);
    assert_eq!(kinds(&file, &[]).0, [([0; 3], 1)]);
}

#[test]
fn ranks_compare_byte_by_byte_and_then_by_id() {
    let stack = [("Z", "z"), ("a", "10"), ("a", "9"), ("B0", "z")].into_iter().zip(1..);
    let stack: Vec<_> = stack
        .map(|((rank, id), block)| {
            chunk_at_zero(block, &format!(r#""rank": "{rank}", "id": "{id}""#))
        })
        .collect();
    let file = layers(4, &stack.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(kinds(&file, &[]).0, [([0; 3], 3)]);
}

#[test]
fn chunks_come_as_runs_over_all_cells_or_over_the_solid_ones() {
    let layer = r#""rank": "V", "position": {"x": 0, "y": 9, "z": 0},
        "palette": [{"block": 5}, {"block": 6}], "chunks": [
        {"at": [-1, 0, 0], "runs": [15, 0, 2, 2, 47, 0]},
        {"at": [0, 0, 2], "cells": [1, 0, 60], "runs": [2, 1, 1, 2], "partners": [0]}]"#;
    let (cells, warnings) = kinds(&layers(4, &[layer]), &[]);
    let expected =
        [([-4, 9, 1], 6), ([-1, 12, 0], 6), ([1, 9, 8], 5), ([2, 9, 8], 5), ([3, 12, 11], 6)];
    assert!(cells == expected && warnings.contains("second voxels"), "{cells:?} {warnings}");
}

#[test]
fn a_later_version_is_refused_by_its_number_whatever_its_shape() {
    refused(br#"{"layers": {"strata": 7}, "version": 6}"#, "version (found 6, expected 1 to 5)");
}

#[test]
fn version_5_is_read_as_version_4_is() {
    let file = layers(5, &[&chunk_at_zero(7, r#""rank": "a""#)]);
    assert_eq!(kinds(&file, &[]).0, [([0; 3], 7)]);
}

#[test]
fn an_archive_is_named_and_an_unknown_file_is_told_what_is_read() {
    refused(b"PK\x03\x04\x14\0\0\0", "zip archive");
    for unknown in [&b""[..], b"v 1", b"glTF\x02\0\0\0"] {
        refused(unknown, "MagicaVoxel .vox, JollyPixel .json, .pvx, .vwr and .vch");
    }
}

#[test]
fn runs_are_held_to_their_chunk_and_to_the_limits_before_they_are_expanded() {
    let file = |size: &str, chunk: &str| {
        let layer = format!(
            r#""order": 0, "palette": [{{"block": 1}}], "chunks": [{{"at": [0, 0, 0], {chunk}}}]"#
        );
        String::from_utf8(layers(3, &[&layer])).unwrap().replace(": 4,", &format!(": {size},"))
    };
    for (size, chunk, cause) in [
        ("65536", r#""runs": [281474976710656, 1]"#, "above the limit of 33554432"),
        ("4", r#""runs": [1e18, 1, 9e18, 1, 9e18, 1]"#, "and it has 64"),
        ("4", r#""runs": [63, 1]"#, "cover 63 cells"),
        ("4", r#""runs": [0, 1, 64, 1]"#, "length 0"),
        ("4", r#""runs": [-1, 1, 65, 1]"#, "not a whole number"),
        ("4", r#""runs": [64]"#, "no value"),
        ("4", r#""runs": [64, 2]"#, "value 2"),
        ("4", r#""runs": [1, 0], "cells": [0]"#, "value 0"),
        ("4", r#""runs": [2, 1], "cells": [63, 0]"#, "run past"),
        ("4", r#""runs": [1e9, 1], "cells": [0]"#, "and it has 1"),
        ("6", r#""runs": [216, 1]"#, "power of two"),
        ("4194304", r#""runs": [1, 1]"#, "power of two up to"),
    ] {
        refused(file(size, chunk).as_bytes(), cause);
    }
    let mostly_air = file("65536", r#""runs": [1, 1, 281474976710655, 0]"#);
    assert_eq!(kinds(mostly_air.as_bytes(), &[]).0, [([0; 3], 1)]);
}

#[test]
#[cfg(unix)]
fn no_name_reaches_the_terminal_with_its_control_characters() {
    let (desk, name) = (Desk::new(), "a\x1b[2J\u{9b}0m\x7f\r\u{202e}.vox");
    let animated = vox(150, &[dot(1), dot(2)]);
    desk.write(name, animated);
    desk.write("named.vox", vox(150, &[dot(1), placed(&[(name, "0 0 0")])]));
    let (missing, output) = (format!("no{name}"), format!("{name}.txt"));
    for arguments in [
        &["info", name][..],
        &["info", name, "--json"],
        &["budget", name, "--limit", "1"],
        &["budget", name, "--json"],
        &["info", "named.vox"],
        &["info", &missing],
        &["convert", name, &output],
        &["render", name, "-o", name],
    ] {
        let outcome = desk.run(arguments);
        let text = outcome.out + &outcome.err;
        let is_raw = |sign: char| sign.is_control() && sign != '\n' || sign == '\u{202e}';
        assert!(text.contains("[2J") && !text.contains(is_raw), "{arguments:?}: {text:?}");
    }
    assert_eq!(desk.json(&["info", name])["file"], name);
}

#[test]
fn a_chunk_that_would_leave_the_coordinates_is_refused_as_that() {
    let desk = Desk::new();
    for end in [i32::MIN, i32::MAX] {
        let file = map(&format!(r#""0,{end},0": {{"block": 1}}"#));
        desk.write("a.json", &file);
        let cause = format!("the chunk around (0, {end}, 0) reaches beyond 32-bit coordinates");
        desk.fails(1, &["convert", "a.json", "a.pvx", "--edge", "10"], &cause);
        assert_eq!(kinds(file.as_bytes(), &[]).0, [([0, end, 0], 1)]);
        desk.ok(&["budget", "a.json"]);
        desk.ok(&["convert", "a.json", "a.vwr"]);
        desk.ok(&["convert", "a.json", "a.pvx", "--edge", "10", "--origin", "0,0,0"]);
    }
}

#[test]
#[ignore = "needs POCKETVOX_CORPUS"]
fn every_case_gives_its_manifests_result() {
    // They lie beside the corpus, unless POCKETVOX_CASES names another folder.
    let folder = std::env::var_os("POCKETVOX_CASES")
        .map_or_else(|| manifest::corpus("../cases"), PathBuf::from);
    let folder = std::path::absolute(folder).unwrap();
    for row in manifest::manifest(folder.to_str().unwrap(), "manifest.tsv") {
        let file = std::fs::read(folder.join(&row["file"])).unwrap();
        if row["cells"] == "-" {
            refused(&file, &row["refusal_names"]);
            continue;
        }
        let cell = |text: &str| -> (Pos, u32) {
            let numbers: Vec<i32> = text.split([',', '=']).map(|n| n.parse().unwrap()).collect();
            (numbers[..3].try_into().unwrap(), numbers[3] as u32)
        };
        let mut expected: Vec<_> = row["cells"].split(' ').map(cell).collect();
        expected.sort();
        assert_eq!(kinds(&file, &[]).0, expected, "{}", row["file"]);
    }
}
