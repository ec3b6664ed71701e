//! Colouring chunks by their bytes, and the legend for it.

use std::collections::HashMap;

use pocketvox::Pos;

use super::canvas::{BACKGROUND, Canvas, Rgb};
use crate::any_world::AnyWorld;

/// It gets lighter all the way, so it also reads without colour vision.
const RAMP: [Rgb; 5] = [
    [62.0, 74.0, 168.0],
    [138.0, 70.0, 176.0],
    [214.0, 88.0, 128.0],
    [250.0, 150.0, 72.0],
    [252.0, 240.0, 120.0],
];
const INK: Rgb = [230.0; 3];
const LEGEND_HEIGHT: usize = 110;
const DOT: usize = 3;

pub(super) struct Heat {
    edge: i32,
    bytes: HashMap<Pos, usize>,
    most: usize,
}

fn ramp(share: f32) -> Rgb {
    let place = share * (RAMP.len() - 1) as f32;
    let below = (place as usize).min(RAMP.len() - 2);
    [0, 1, 2]
        .map(|n| RAMP[below][n] + (RAMP[below + 1][n] - RAMP[below][n]) * (place - below as f32))
}

impl Heat {
    pub(super) fn of(world: &dyn AnyWorld) -> Self {
        let bytes: HashMap<_, _> = world.stored_chunks().into_iter().collect();
        Self { edge: world.edge() as i32, most: bytes.values().copied().max().unwrap_or(1), bytes }
    }

    pub(super) fn colour_at(&self, pos: Pos) -> Rgb {
        let bytes = self.bytes.get(&pos.map(|n| n.div_euclid(self.edge))).copied().unwrap_or(0);
        ramp(bytes as f32 / self.most as f32)
    }

    pub(super) fn with_legend(&self, mut canvas: Canvas) -> Canvas {
        let (top, left, width) = (canvas.height(), canvas.width / 4, canvas.width / 2);
        canvas.pixels.extend(std::iter::repeat_n(BACKGROUND, canvas.width * LEGEND_HEIGHT));
        write_centred(&mut canvas, [left + width / 2, top + 8], "BYTES PER CHUNK");
        for step in 0..=width {
            canvas.fill([left + step, top + 34], [1, 22], ramp(step as f32 / width as f32));
        }
        for quarter in 0..=4 {
            let x = left + width * quarter / 4;
            canvas.fill([x, top + 56], [1, 6], INK);
            write_centred(&mut canvas, [x, top + 68], &(self.most * quarter / 4).to_string());
        }
        canvas
    }
}

/// Five rows of three dots, one octal digit a row. Only the signs that the legend uses.
const fn glyph(sign: char) -> u16 {
    match sign {
        '0' => 0o75557,
        '1' => 0o26227,
        '2' => 0o71747,
        '3' => 0o71717,
        '4' => 0o55711,
        '5' => 0o74717,
        '6' => 0o74757,
        '7' => 0o71122,
        '8' => 0o75757,
        '9' => 0o75717,
        'B' => 0o65656,
        'C' => 0o34443,
        'E' => 0o74647,
        'H' => 0o55755,
        'K' => 0o55655,
        'N' => 0o65555,
        'P' => 0o65644,
        'R' => 0o65655,
        'S' => 0o34216,
        'T' => 0o72222,
        'U' => 0o55557,
        'Y' => 0o55222,
        _ => 0,
    }
}

fn write_centred(canvas: &mut Canvas, [middle, top]: [usize; 2], text: &str) {
    let left = middle - text.len() * 2 * DOT;
    for (place, sign) in text.chars().enumerate() {
        for dot in (0..15).filter(|dot| glyph(sign) >> (14 - dot) & 1 == 1) {
            canvas.fill([left + (4 * place + dot % 3) * DOT, top + dot / 3 * DOT], [DOT; 2], INK);
        }
    }
}
