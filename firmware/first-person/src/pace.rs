//! Thirty frames a second, and how much of a frame is left for other work.

use crate::hardware::{Clock, REFRESH, Screen, log};

const FRAME: u32 = 2 * REFRESH;

/// About the most cycles that a small step of the neighbourhood takes, and a step of the save.
const LONGEST_STEP: u32 = 22_000;
const LONGEST_SAVE: u32 = 120_000;

/// After this many frames with no time to save, a frame is late rather than the save.
const MOST_FRAMES_UNSAVED: u32 = 15;

const FRAMES_BETWEEN_REPORTS: u32 = 32;

pub struct Pace {
    clock: Clock,
    frame_start: u32,
    frames_unsaved: u32,
    frames: u32,
    late_frames: u32,
    /// The frames that were drawn before all columns in range had been read.
    frames_with_gaps: u32,
}

impl Pace {
    pub fn new() -> Self {
        let clock = Clock::start();
        let frame_start = clock.now();
        Self {
            clock,
            frame_start,
            frames_unsaved: 0,
            frames: 0,
            late_frames: 0,
            frames_with_gaps: 0,
        }
    }

    fn time_left(&self) -> u32 {
        FRAME.saturating_sub(self.clock.since(self.frame_start))
    }

    pub fn has_time_for_a_step(&self) -> bool {
        self.time_left() > LONGEST_STEP
    }

    pub fn has_time_to_save(&mut self) -> bool {
        let is_time = self.time_left() > LONGEST_SAVE || self.frames_unsaved >= MOST_FRAMES_UNSAVED;
        self.frames_unsaved = if is_time { 0 } else { self.frames_unsaved + 1 };
        is_time
    }

    /// Shows the hidden page when its frame is over, and begins the next.
    pub fn show(&mut self, screen: &mut Screen, is_complete: bool) {
        // A quick frame lets the first refresh pass.
        while self.time_left() > REFRESH / 2 {}
        screen.flip();
        let took = self.clock.since(self.frame_start);
        self.frame_start = self.frame_start.wrapping_add(took);

        if self.frames == 0 {
            log(format_args!("first picture after {took} cycles"));
        } else if took > FRAME + REFRESH / 2 {
            self.late_frames += 1;
        }
        self.frames_with_gaps += u32::from(!is_complete);
        self.frames += 1;
        if self.frames.is_multiple_of(FRAMES_BETWEEN_REPORTS) {
            let Self { frames, late_frames, frames_with_gaps, .. } = self;
            log(format_args!("frames {frames} late {late_frames} with gaps {frames_with_gaps}"));
        }
    }
}
