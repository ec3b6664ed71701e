//! Each command on the demo level, and on a hostile desk.

use std::process::{Command, Stdio};

use pocketvox::level::Level;
use pocketvox::save::{self, Journal, Sram};
use pocketvox::world::Scratch;
use pocketvox::{Block, World};

use crate::{Desk, TOOL, map};

fn desk_with_demo() -> Desk {
    let desk = Desk::new();
    desk.ok(&["demo", "-o", "demo.pvx"]);
    desk
}

#[test]
fn the_demo_level_is_worth_a_budget_and_the_readme_shows_it() {
    let (desk, readme) = (Desk::new(), include_str!("../../README.md"));
    let report = desk.json(&["budget"]);
    let number = |key: &str| report[key].as_u64().unwrap();
    assert!(
        number("cells") == 1_000_000
            && number("non_air") >= 20_000
            && number("values") >= 12
            && number("records") > 0
    );
    let text = desk.ok(&["budget", "--device", "GBA"]).out;
    assert!(
        text.contains("pocketvox's RAM") && text.contains("% of the Game Boy Advance's 288 KiB")
    );
    assert!(text.lines().take(10).all(|line| readme.contains(line)), "{text}");
}

#[test]
fn a_limit_guards_every_file_to_the_byte() {
    let desk = desk_with_demo();
    let ram = desk.json(&["budget", "demo.pvx"])["ram_bytes"].as_u64().unwrap();
    desk.write("small.json", map(""));
    assert_eq!(
        desk.ok(&["budget", "demo.pvx", "small.json", "--json", "--limit", &ram.to_string()])
            .out
            .lines()
            .count(),
        2
    );
    desk.fails(
        1,
        &["budget", "demo.pvx", "small.json", "--limit", &(ram - 1).to_string()],
        "demo.pvx: needs",
    );
    desk.fails(1, &["budget", "demo.pvx", "--limit", "1.5 KiB"], "limit of 1,536");
    desk.fails(1, &["budget", "missing", "small.json"], "missing: ");
    for usage in [
        &["budget", "--limit", "96KiB"][..],
        &["budget", "demo.pvx", "--limit", "9 lots"],
        &["convert", "demo.pvx", "out.txt"],
        &["convert", "demo.pvx", "a.vwr", "--edge", "16"],
    ] {
        desk.fails(2, usage, "error");
    }
}

#[test]
fn digests_survive_every_format_and_edge_and_losses_are_named() {
    let desk = desk_with_demo();
    assert!(desk.ok(&["convert", "demo.pvx", "my level.VWR"]).err.contains("colours are left out"));
    for edge in ["8", "32"] {
        desk.ok(&["convert", "my level.VWR", "other.pvx", "--edge", edge, "--identity", "0xabc"]);
        desk.ok(&["convert", "other.pvx", "back.vwr"]);
        assert_eq!(
            (desk.digests("other.pvx"), desk.read("back.vwr")),
            (desk.digests("demo.pvx"), desk.read("my level.VWR"))
        );
    }
    assert!(desk.ok(&["info", "other.pvx"]).out.contains("identity      0x00000abc"));
    assert!(
        desk.ok(&["convert", "other.pvx", "other.pvx", "--edge", "16"])
            .err
            .contains("saves made over 0x00000abc will not load")
    );
    desk.fails(1, &["convert", "demo.pvx", "one.vch"], "write a .pvx file instead");

    let rom = desk.read("demo.pvx");
    let mut tagged = [&rom[..rom.len() - 4], b"GAME\0\0\0\0"].concat();
    tagged[8..12].copy_from_slice(&(rom.len() as u32 + 8).to_le_bytes());
    desk.write("tagged.pvx", [&tagged[..], &crc32fast::hash(&tagged).to_le_bytes()].concat());
    assert!(desk.ok(&["convert", "tagged.pvx", "plain.pvx"]).err.contains("\"GAME\""));
    assert_eq!(desk.read("plain.pvx"), rom);
}

#[test]
fn chunks_of_every_edge_open_and_what_a_format_cannot_hold_is_refused() {
    let desk = Desk::new();
    desk.write("a.json", map(r#""-1,2,3": {"block": 5, "transform": 2}"#));
    for edge in ["8", "10", "16", "32"] {
        assert!(
            desk.ok(&["convert", "a.json", "a.vch", "--edge", edge])
                .err
                .contains("moved by (1, 0, 0)")
        );
        desk.ok(&["convert", "a.vch", "b.vch"]);
        assert_eq!(
            (desk.json(&["info", "b.vch"])["edge"].to_string(), desk.read("b.vch")),
            (edge.to_owned(), desk.read("a.vch"))
        );
    }
    desk.write("wide.json", map(r#""1,2,3": {"block": 4096}"#));
    desk.fails(1, &["convert", "wide.json", "a.vwr"], "cell (1, 2, 3) is no 16-bit block");
    let many: Vec<_> = (0..300)
        .map(|n| format!(r#""{},{},{}": {{"block": {}}}"#, n % 10, n / 10 % 10, n / 100, n + 1))
        .collect();
    desk.write("many.json", map(&many.join(",")));
    desk.fails(
        1,
        &["convert", "many.json", "a.vwr"],
        "more than 256 values in chunk (0, 0, 0); write a .pvx",
    );
    desk.write("far.json", map(r#""0,0,0": {"block": 1}, "100,0,0": {"block": 1}"#));
    assert!(
        !desk.path("a.vwr").exists()
            && desk.ok(&["convert", "far.json", "a.vwr"]).err.contains("the game will not load")
    );
}

#[test]
fn a_games_save_is_patched_in_and_diffed_out_again() {
    let (desk, scratch) = (desk_with_demo(), &mut Scratch::new());
    let rom = desk.read("demo.pvx");
    let mut world = World::over(Level::<Block, 10>::open(&rom).unwrap(), Vec::new()).unwrap();
    // The journal takes only the start of the memory.
    let (mut sram, mut file) = ([0xFF; 3072], Vec::new());
    let mut journal = Journal::new(Sram(&mut sram[..]), 0..2048);
    for x in [50, 51] {
        world.set([x, 90, 50], Block::of::<3>()).unwrap();
        world.remove_records([62, 15, 46]).unwrap();
        journal.save(&mut world, b"state", scratch).unwrap();
    }
    desk.write("player.srm", sram);
    assert_eq!(desk.json(&["info", "player.srm"])["state_bytes"], 5);
    assert!(
        desk.ok(&["patch", "demo.pvx", "player.srm", "-o", "edited.vwr"])
            .err
            .contains("5 bytes of game state")
    );
    desk.ok(&["diff", "demo.pvx", "edited.vwr", "-o", "a.sav"]);
    save::write(&world, &[], &mut file, scratch).unwrap();
    assert_eq!(
        (desk.read("a.sav"), &desk.json(&["info", "a.sav"])["format"]),
        (file, &"save".into())
    );
    desk.fails(
        1,
        &["patch", "edited.vwr", "a.sav", "-o", "b.pvx"],
        "a.sav: the save belongs to base",
    );
    desk.fails(1, &["budget", "a.sav"], "pocketvox patch");
}

#[test]
fn pictures_show_the_level_and_heat_adds_a_legend() {
    let desk = Desk::new();
    desk.write("a.json", map(r#""0,0,0": {"block": 1}, "40,0,0": {"block": 2}"#));
    let [plain, heat] = [&[][..], &["--heat"]].map(|flags| {
        desk.ok(&[&["render", "a.json", "-o", "a.png"], flags].concat());
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(desk.read("a.png"))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        assert!(pixels.chunks(3).filter(|pixel| *pixel != &pixels[..3]).count() > 3000);
        pixels.len()
    });
    assert!(heat > plain);
}

#[test]
fn a_failed_write_loses_nothing_and_leaves_nothing_behind() {
    let desk = desk_with_demo();
    let before = desk.read("demo.pvx");
    std::fs::create_dir(desk.path("folder.pvx")).unwrap();
    desk.fails(1, &["info", "folder.pvx"], "folder.pvx: ");
    desk.fails(1, &["convert", "demo.pvx", "folder.pvx"], "is a folder");
    desk.fails(1, &["convert", "demo.pvx", "nowhere/a.pvx"], "nowhere/a.pvx: ");
    desk.fails(2, &["render", "demo.pvx", "-o", "./demo.pvx"], "would replace an input");
    desk.fails(2, &["diff", "demo.pvx", "demo.pvx", "-o", "demo.pvx"], "would replace an input");
    desk.ok(&["convert", "demo.pvx", "demo.pvx"]);
    if cfg!(target_os = "linux") {
        // A limit on file size fails a write as a full disk does.
        assert_eq!(
            desk.run_within("trap '' XFSZ && ulimit -f 4", &["convert", "demo.pvx", "demo.pvx"])
                .status,
            Some(1)
        );
    }
    assert_eq!(
        (desk.read("demo.pvx"), std::fs::read_dir(desk.0.path()).unwrap().count()),
        (before, 2)
    );
}

#[test]
fn a_closed_pipe_is_no_error_and_does_not_hide_a_broken_limit() {
    let desk = Desk::new();
    desk.write("a.json", map(r#""0,0,0": {"block": 1}"#));
    for (arguments, status) in
        [(&["info", "a.json"][..], 0), (&["budget", "a.json", "--limit", "1"], 1)]
    {
        let closed = std::io::pipe().unwrap().1;
        assert_eq!(
            desk.outcome(Command::new(TOOL).args(arguments).stdout(Stdio::from(closed))).status,
            Some(status)
        );
    }
}

#[test]
fn a_new_identity_is_a_warning_only_when_it_differs() {
    let desk = Desk::new();
    desk.ok(&["demo", "-o", "level.pvx"]);
    desk.ok(&["diff", "level.pvx", "level.pvx", "-o", "nothing.sav"]);
    assert_eq!(desk.ok(&["patch", "level.pvx", "nothing.sav", "-o", "same.pvx"]).err, "");
    assert_eq!(desk.read("same.pvx"), desk.read("level.pvx"));
    let rechunked = desk.ok(&["convert", "level.pvx", "other.pvx", "--edge", "16"]);
    assert!(rechunked.err.contains("a new identity"), "{}", rechunked.err);
}
