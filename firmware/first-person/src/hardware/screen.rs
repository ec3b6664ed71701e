//! Two pages of 120 × 80 pixels in 15-bit colour, which the hardware shows at twice the size.

use super::{read, write};
use crate::colours::{halved, mixed};

pub const WIDTH: usize = 120;
pub const HEIGHT: usize = 80;

const CONTROL: usize = 0x0400_0000;
const LINE: usize = 0x0400_0006;
const SCALE_X: usize = 0x0400_0020;
const SCALE_Y: usize = 0x0400_0026;

/// Mode 5, with its one background on.
const MODE: u16 = 0x0405;
const SHOW_SECOND_PAGE: u16 = 0x10;
const PAGES: [usize; 2] = [0x0600_0000, 0x0600_A000];

/// A row of mode 5 has 160 pixels, of which the first [`WIDTH`] are shown.
#[repr(C, align(4))]
pub struct Row([u16; 160]);

impl Row {
    /// Fills the pixels from `left` up to `right`, two with each store.
    pub fn fill(&mut self, left: usize, right: usize, colour: u16) {
        if left >= right || right > WIDTH {
            return;
        }
        // The ends may lie in the middle of a word, so they are written alone.
        self.0[left] = colour;
        self.0[right - 1] = colour;
        let words = self.0.as_mut_ptr().cast::<u32>();
        for word in left.div_ceil(2)..right / 2 {
            // SAFETY: the word lies in the row, which is aligned.
            unsafe { words.add(word).write_volatile(u32::from(colour) * 0x1_0001) };
        }
    }

    /// Mixes a colour into the pixels from `left` up to `right`, two at a time.
    pub fn tint(&mut self, left: usize, right: usize, colour: u16) {
        if left >= right || right > WIDTH {
            return;
        }
        if left % 2 == 1 {
            self.0[left] = mixed(self.0[left], colour);
        }
        if right % 2 == 1 {
            self.0[right - 1] = mixed(self.0[right - 1], colour);
        }
        let half_colour = halved(u32::from(colour) * 0x1_0001);
        let words = self.0.as_mut_ptr().cast::<u32>();
        for word in left.div_ceil(2)..right / 2 {
            // SAFETY: as in `fill`.
            unsafe { words.add(word).write_volatile(halved(words.add(word).read()) + half_colour) };
        }
    }
}

/// There must be only one.
pub struct Screen {
    shows_second_page: bool,
}

impl Screen {
    pub fn new() -> Self {
        // In 256ths of a page's pixel for each of the screen's.
        write(SCALE_X, 128);
        write(SCALE_Y, 128);
        write(CONTROL, MODE);
        Self { shows_second_page: false }
    }

    /// The page that is not shown.
    pub fn hidden_page(&mut self) -> &mut [Row; HEIGHT] {
        let page = PAGES[usize::from(!self.shows_second_page)];
        // SAFETY: a page has 128 rows, and only the screen hands one out. Video memory cannot store
        // single bytes, and a row stores none.
        unsafe { &mut *(page as *mut [Row; HEIGHT]) }
    }

    /// Waits until the screen has been drawn to its end, and then swaps the pages.
    pub fn flip(&mut self) {
        wait_for_blank();
        self.shows_second_page = !self.shows_second_page;
        write(CONTROL, if self.shows_second_page { MODE | SHOW_SECOND_PAGE } else { MODE });
    }
}

pub(super) fn wait_for_blank() {
    const FIRST_BLANK_LINE: u16 = 160;
    while read(LINE) >= FIRST_BLANK_LINE {}
    while read(LINE) < FIRST_BLANK_LINE {}
}
