//! Angles in 256ths of a turn, with no floats at run time.

/// The bits of fraction in a sine.
pub const SINE_BITS: u32 = 14;

static SINES: [i16; 256] = {
    let mut sines = [0; 256];
    let mut angle = 0;
    while angle < 128 {
        // Bhaskara's formula for half a turn is right to a part in 600.
        let product = (angle * (128 - angle)) as i32;
        let sine = ((16 * product) << SINE_BITS) / (5 * 128 * 128 - 4 * product);
        sines[angle] = sine as i16;
        sines[angle + 128] = -sine as i16;
        angle += 1;
    }
    sines
};

pub fn sine(angle: i32) -> i32 {
    SINES[angle as usize % 256].into()
}

pub fn cosine(angle: i32) -> i32 {
    sine(angle + 64)
}
