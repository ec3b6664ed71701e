//! Arguments as people type them, and as they paste them from the tool's own output.

use crate::vox::{dot, placed, vox};
use crate::{Desk, map};

fn desk_with_a_dot() -> Desk {
    let desk = Desk::new();
    desk.write("a.json", map(r#""1,2,3": {"block": 5}"#));
    desk
}

#[test]
fn a_position_may_have_the_brackets_that_the_tool_prints() {
    let desk = desk_with_a_dot();
    for origin in ["-4,0,7", "[-4, 0, 7]", " (-4, 0, 7) "] {
        let info = desk.json(&["info", "a.json", "--origin", origin]);
        assert_eq!(info["piece_origin"].to_string(), "[-4,0,7]");
    }
    desk.fails(2, &["info", "a.json", "--origin", "[1, 2, 3)"], "three whole numbers");
}

#[test]
fn a_size_may_have_commas_between_thousands_and_nowhere_else() {
    let desk = Desk::new();
    desk.ok(&["demo", "-o", "demo.pvx"]);
    for limit in ["1,024", "1,024 bytes", "1KiB"] {
        desk.fails(1, &["budget", "demo.pvx", "--limit", limit], "over the limit of 1,024");
    }
    desk.fails(2, &["budget", "demo.pvx", "--limit", "1,5MiB"], "between thousands");
    desk.fails(2, &["budget", "demo.pvx", "--limit", "98.304"], "no fraction");
}

#[test]
fn lists_of_kinds_and_points_may_have_spaces() {
    let desk = Desk::new();
    desk.write("a.vox", vox(150, &[dot(5), dot(6), placed(&[("", "0 0 0"), ("", "1 0 0")])]));
    let picture = |flags: &[&str]| {
        let eye = ["--eye", "[1, 2, 9]", "--look", "(1, 0, 0)", "--range", "12"];
        desk.ok(&[&["render", "a.vox", "-o", "a.png"], &eye[..], flags].concat());
        desk.read("a.png")
    };
    let both = picture(&["--glass", "5, 6"]);
    assert!(both == picture(&["--glass", "5", "--glass", "6"]));
    assert!(both != picture(&["--glass", "5"]));
}

#[test]
fn a_device_is_known_in_any_case_and_by_the_name_that_is_printed() {
    let desk = desk_with_a_dot();
    let name =
        |device| desk.json(&["budget", "a.json", "--device", device])["device"]["name"].take();
    for device in ["ds", "nds", "NDS", "nintendo ds"] {
        assert_eq!(name(device), "Nintendo DS");
    }
}

#[test]
fn every_machine_of_the_c_library_is_a_device() {
    let desk = desk_with_a_dot();
    let rows = include_str!("../../docs/c.md").lines().filter(|line| line.contains("-none-"));
    let machines: Vec<_> =
        rows.filter_map(|row| row.strip_prefix("| ")?.split(' ').next()).collect();
    assert!(machines.len() > 5, "{machines:?}");
    for machine in machines {
        desk.ok(&["budget", "a.json", "--device", machine]);
    }
}

#[test]
fn convert_takes_its_output_as_the_other_commands_do() {
    let desk = desk_with_a_dot();
    desk.ok(&["convert", "a.json", "first.pvx"]);
    desk.ok(&["convert", "a.json", "-o", "second.pvx"]);
    assert_eq!(desk.read("second.pvx"), desk.read("first.pvx"));
    desk.fails(2, &["convert", "a.json"], "convert IN OUT");
    desk.fails(2, &["convert", "a.json", "b.pvx", "-o", "c.pvx"], "cannot be used");
}

#[test]
fn a_picture_is_not_written_under_another_formats_name() {
    let desk = desk_with_a_dot();
    desk.fails(2, &["render", "a.json", "-o", "a.jpg"], "must end in .png");
    assert!(!desk.path("a.jpg").exists());
    desk.ok(&["render", "a.json", "-o", "a.PNG"]);
}
