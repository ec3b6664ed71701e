//! An isometric view of the box around the player, painted from back to front.

use gba_hardware::{Frame, HEIGHT, WIDTH, set_colour};
use pocketvox::{Block, Cells, Error, Region};

use crate::Game;
use crate::player::Player;

const SIDE: usize = 19;
const TALL: usize = 13;
pub const CELLS: usize = SIDE * SIDE * TALL;
/// The player's feet inside the box.
const CENTRE: [usize; 3] = [SIDE / 2, 6, SIDE / 2];

/// The screen has colours for this many kinds of block. Higher kinds share the last.
const KINDS: u8 = 82;
const BODY: u8 = KINDS;
const HEAD: u8 = KINDS + 1;
const TARGET: u8 = KINDS + 2;

/// Half a cube's width and the height of its side, in pixels.
const HALF: usize = 6;
const RISE: usize = 6;

/// Each kind has three colour numbers: for its top, its +Z side and its +X side.
pub fn set_colours(kinds: &[[u8; 4]]) {
    let extras = [(BODY, [230, 40, 200, 255]), (HEAD, [255, 214, 170, 255]), (TARGET, [255; 4])];
    for (kind, [red, green, blue, _]) in (0..KINDS).zip(kinds.iter().copied()).chain(extras) {
        for (face, light) in (0..).zip([256, 208, 160]) {
            set_colour(
                3 * kind + face,
                [red, green, blue].map(|channel| (u32::from(channel) * light / 256) as u8),
            );
        }
    }
    warn(false);
}

/// Turns the sky red while the game is not being saved.
pub fn warn(is_on: bool) {
    set_colour(0, if is_on { [120, 16, 16] } else { [24, 28, 48] });
}

fn shade(block: Block) -> u8 {
    block.kind().min(u16::from(KINDS - 1)) as u8
}

pub fn digest(cells: &[Block; CELLS]) -> u32 {
    cells
        .iter()
        .fold(0, |digest: u32, block| digest.rotate_left(5).wrapping_add(block.raw().into()))
}

pub fn draw(
    world: &Game,
    player: &Player,
    cells: &mut [Block; CELLS],
    frame: &mut Frame,
) -> Result<(), Error> {
    let origin = [0, 1, 2].map(|a| player.feet[a] - CENTRE[a] as i32);
    world.read_box(Region::sized(origin, [SIDE as u32, TALL as u32, SIDE as u32]), cells)?;
    let target = player.target(world).map(|pos| [0, 1, 2].map(|a| (pos[a] - origin[a]) as usize));
    frame.0.as_flattened_mut().fill(0);
    let rows = cells.as_chunks::<SIDE>().0;
    for (z, y) in (0..SIDE).flat_map(|z| (0..TALL).map(move |y| (z, y))) {
        let row = &rows[z * TALL + y];
        let (above, before) =
            (rows.get(z * TALL + y + 1).filter(|_| y + 1 < TALL), rows.get((z + 1) * TALL + y));
        for (x, block) in row.iter().enumerate().filter(|(_, block)| !block.is_air()) {
            let open = |neighbour: Option<&Block>| neighbour.is_none_or(|block| block.is_air());
            let faces = [
                open(above.map(|row| &row[x])),
                open(before.map(|row| &row[x])),
                open(row.get(x + 1)),
            ];
            if faces != [false; 3] {
                cube(frame, place([x, y, z]), shade(*block), faces);
            }
        }
    }
    // Drawn last, so that walls never hide them.
    if let Some(cell) = target {
        cube(frame, place(cell), TARGET, [true, false, false]);
    }
    cube(frame, place(CENTRE), BODY, [true; 3]);
    cube(frame, place([CENTRE[0], CENTRE[1] + 1, CENTRE[2]]), HEAD, [true; 3]);
    cube(frame, [6, HEIGHT - 18], shade(player.material()), [true; 3]);
    Ok(())
}

/// The top left corner of a cell's picture. One that lies off the screen wraps round to far away.
fn place([x, y, z]: [usize; 3]) -> [usize; 2] {
    [WIDTH / 2 - HALF + x * HALF - z * HALF, (58 + (x + z) * HALF / 2).wrapping_sub(y * RISE)]
}

fn cube(
    frame: &mut Frame,
    [left, top]: [usize; 2],
    kind: u8,
    [has_top, has_front, has_side]: [bool; 3],
) {
    let Some(lines) = frame.0.get_mut(top..).and_then(<[_]>::first_chunk_mut::<{ HALF + RISE }>)
    else {
        return;
    };
    for column in 0..HALF {
        // The top is a diamond, and the sides hang from its lower edges.
        let (from, to) = (HALF / 2 - column.div_ceil(2), HALF / 2 + column.div_ceil(2));
        for (x, is_open, colour) in [
            (left + column, has_front, 3 * kind + 1),
            (left + 2 * HALF - 1 - column, has_side, 3 * kind + 2),
        ] {
            if has_top {
                lines[from..to].iter_mut().for_each(|line| line[x] = 3 * kind);
            }
            if is_open {
                lines[to..to + RISE].iter_mut().for_each(|line| line[x] = colour);
            }
        }
    }
}
