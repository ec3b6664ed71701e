//! `pocketvox render --eye`.

use crate::{Desk, map};

/// Two blocks to the right of the eye's line, one behind the other.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("a.json", map(r#""1,0,-4": {"block": 1}, "1,0,-5": {"block": 2}"#));
    desk
}

#[test]
fn a_first_person_picture_shows_blocks_where_they_stand_and_through_glass() {
    let desk = desk();
    let camera = ["--eye", "0.5,0.5,0", "--look", "0.5,0.5,-9", "--fov", "90"];
    let flags: [&[&str]; 3] = [&[], &["--glass", "1"], &["--glass", "1", "--glow", "2"]];
    let [plain, glass, lamp] = flags.map(|flags| {
        desk.ok(&[&["render", "a.json", "-o", "a.png"][..], &camera, flags].concat());
        let file = std::io::Cursor::new(desk.read("a.png"));
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut pixels).unwrap();
        assert_eq!((frame.width, frame.height), (1200, 675));
        pixels[337 * 3600..][..3600].chunks(3).map(<[u8]>::to_vec).collect::<Vec<_>>()
    });
    // At a focal length of 600, the blocks span 0.5 / 5 to 1.5 / 3 of it right of the middle.
    let covered: Vec<_> = (0..1200).filter(|&x| plain[x] != plain[1199 - x] && x >= 600).collect();
    assert_eq!(covered, (660..900).collect::<Vec<_>>());
    let brightness = |pixel: &[u8]| pixel.iter().map(|&part| u32::from(part)).sum::<u32>();
    assert!(glass[750] != plain[750] && brightness(&lamp[750]) > brightness(&glass[750]));
}

#[test]
fn a_camera_that_is_wrong_or_sees_nothing_is_told_so() {
    let desk = desk();
    let render = |flags: &[&'static str]| [&["render", "a.json", "-o", "a.png"], flags].concat();
    desk.fails(2, &render(&["--eye", "1,2,3"]), "--look");
    desk.fails(2, &render(&["--eye", "1,2,3", "--look", "1,2,3"]), "another point");
    for point in ["1,2", "1,2,NaN", "1,2,3e9"] {
        desk.fails(2, &render(&["--eye", point, "--look", "0,0,0"]), "three numbers");
    }
    let away = desk.ok(&render(&["--eye", "-1,0,0", "--look", "-1,0,9"]));
    assert!(away.err.contains("nothing is in view"), "{}", away.err);
}
