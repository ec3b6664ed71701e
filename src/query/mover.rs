//! The course of a slide, as a series of probes: short straight moves that are tried against the cells.
//!
//! The move is cut into legs of at most a cell, so the work grows with its length and not with the box
//! around it. A leg is probed until it ends or all its axes are stopped. A wall may start a climb:
//!
//! ```text
//! Leg ── a low wall ──► Support ──► Headroom ──► Ahead ── free ──► Leg
//!                                       ▲           │
//!                                       └─ a wall ──┘
//! ```
//!
//! The caller reads the cells between its steps, so that the source's stack and this do not add up.

use super::impact::{Impact, Time};
use super::{Aabb, Contact, FRACTION_BITS, MAX_DISTANCE, ONE, SKIN, Shape, Slide};
use crate::error::Argument;
use crate::grid::{Axis, Face, Pos, Region, per_axis};

/// A leg meets at most two boxes along each level axis.
const STEPS_IN_A_LEG: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Probe {
    /// What is left of the leg.
    Leg,
    /// A hair down, for something to stand on.
    Support,
    /// Up to the top of the wall.
    Headroom,
    /// A hair on, towards where the wall was.
    Ahead,
}

#[derive(Clone, Copy)]
struct Obstacle<V> {
    impact: Impact,
    pos: Pos,
    value: V,
    shape: Shape,
}

pub(super) struct Mover<'a, V> {
    start: &'a Aabb,
    motion: &'a [i64; 3],
    step: i64,
    moved: [i64; 3],
    climbed: i64,
    /// While it climbs, the wall's axis has the wall.
    contacts: [Option<Contact<V>>; 3],
    legs_begun: u16,
    steps_left: u8,
    probe: Probe,
    leg: [i32; 3],
    /// The axis of the wall that it climbs, how far it has risen, and how much more it tries.
    wall: Axis,
    risen: i32,
    rise: i32,
    /// The cells that the probe passes, the one in hand, and what it meets first among them.
    cells: Region,
    pub(super) pos: Pos,
    first: Option<Obstacle<V>>,
}

impl<'a, V: Copy> Mover<'a, V> {
    #[inline(always)]
    pub(super) const fn new(start: &'a Aabb, motion: &'a [i64; 3], step: i64) -> Self {
        Self {
            start,
            motion,
            step,
            moved: [0; 3],
            climbed: 0,
            contacts: [None; 3],
            legs_begun: 0,
            steps_left: 0,
            probe: Probe::Leg,
            leg: [0; 3],
            wall: Axis::X,
            risen: 0,
            rise: 0,
            cells: Region::at([0; 3]),
            pos: [0; 3],
            first: None,
        }
    }

    fn longest(&self) -> u64 {
        self.motion.iter().fold(0, |longest, part| part.unsigned_abs().max(longest))
    }

    #[inline(never)]
    pub(super) fn check(&self) -> Result<(), Argument> {
        if self.longest() > MAX_DISTANCE as u64 || !(0..=MAX_DISTANCE).contains(&self.step) {
            return Err(Argument::Distance);
        }
        let fits = Axis::ALL.into_iter().all(|a| self.start.moved(a, self.motion[a]).is_ok());
        fits.then_some(()).ok_or(Argument::Coordinate)
    }

    #[inline(never)]
    pub(super) fn finish(&self) -> Slide<V> {
        Slide {
            body: self.body(),
            moved: self.moved,
            contacts: self.contacts,
            climbed: self.climbed,
        }
    }

    #[inline(never)]
    fn body(&self) -> Aabb {
        let shifted = |corner: &[i64; 3]| per_axis(|a| corner[a] + self.moved[a]);
        Aabb { min: shifted(&self.start.min), max: shifted(&self.start.max) }
    }

    fn way(&self) -> [i32; 3] {
        match self.probe {
            Probe::Leg => self.leg,
            Probe::Support => [0, -SKIN as i32, 0],
            Probe::Headroom => [0, self.rise, 0],
            Probe::Ahead => per_axis(|a| if a == self.wall { self.leg[a].signum() } else { 0 }),
        }
    }

    /// Goes on to the next cell that it must know about. Says false when the move is over.
    #[inline(never)]
    pub(super) fn next_cell(&mut self, bounds: &dyn Fn() -> Region) -> bool {
        for axis in Axis::ALL {
            if self.pos[axis] < self.cells.max[axis] {
                self.pos[axis] += 1;
                return true;
            }
            self.pos[axis] = self.cells.min[axis];
        }
        loop {
            self.end_probe();
            while self.leg == [0; 3] {
                if !self.begin_leg() {
                    return false;
                }
            }
            if self.begin_probe(&bounds()) {
                return true;
            }
        }
    }

    #[inline(never)]
    fn begin_leg(&mut self) -> bool {
        let legs = self.longest().div_ceil(ONE as u64) as i64;
        if i64::from(self.legs_begun) == legs {
            return false;
        }
        let [from, to] = [0, 1].map(|more| Time::new(i64::from(self.legs_begun) + more, legs));
        for axis in Axis::ALL.into_iter().filter(|&axis| self.contacts[axis].is_none()) {
            self.leg[axis] = (to.of(self.motion[axis]) - from.of(self.motion[axis])) as i32;
        }
        self.legs_begun += 1;
        self.steps_left =
            if self.step > 0 && self.motion[Axis::Y] <= 0 { STEPS_IN_A_LEG } else { 0 };
        true
    }

    /// Says whether the probe passes any cell of the source.
    #[inline(never)]
    fn begin_probe(&mut self, bounds: &Region) -> bool {
        let (body, way) = (self.body(), self.way());
        let cell = |length: i64, more: i32| {
            ((length + i64::from(more)) >> FRACTION_BITS).clamp(i32::MIN.into(), i32::MAX.into())
                as i32
        };
        let low = per_axis(|a| cell(body.min[a], way[a].min(0)));
        let high = per_axis(|a| cell(body.max[a] - 1, way[a].max(0)));
        self.cells = Region::new(low, high).intersection(*bounds);
        self.pos = self.cells.min;
        !self.cells.is_empty()
    }

    /// Takes in that the cell in hand blocks.
    #[inline(never)]
    pub(super) fn consider(&mut self, value: V, shape: Shape) {
        let body = &self.body();
        if let Some(impact) = Impact::of(body, &body.core(), &self.way(), &shape.at(self.pos))
            && self.first.as_ref().is_none_or(|first| impact.precedes(&first.impact))
        {
            self.first = Some(Obstacle { impact, pos: self.pos, value, shape });
        }
    }

    #[inline(never)]
    fn end_probe(&mut self) {
        match (self.probe, &self.first.take()) {
            (Probe::Leg, obstacle) => self.follow_leg(obstacle.as_ref()),
            (Probe::Support, Some(_)) => self.probe = Probe::Headroom,
            (Probe::Headroom, None) => {
                self.moved[Axis::Y] += i64::from(self.rise);
                (self.risen, self.probe) = (self.risen + self.rise, Probe::Ahead);
            }
            (Probe::Ahead, None) => {
                self.climbed += i64::from(core::mem::take(&mut self.risen));
                (self.contacts[self.wall], self.probe) = (None, Probe::Leg);
            }
            (Probe::Ahead, Some(wall)) if self.aim_over(wall) => self.probe = Probe::Headroom,
            _ => {
                self.moved[Axis::Y] -= i64::from(core::mem::take(&mut self.risen));
                (self.leg[self.wall], self.probe) = (0, Probe::Leg);
            }
        }
    }

    /// Ends the leg, stops an axis or starts a climb.
    fn follow_leg(&mut self, obstacle: Option<&Obstacle<V>>) {
        for axis in Axis::ALL {
            let whole = self.leg[axis].into();
            let distance = obstacle.map_or(whole, |obstacle| obstacle.impact.time.of(whole));
            self.moved[axis] += distance;
            self.leg[axis] -= distance as i32;
        }
        let Some(wall @ &Obstacle { impact: Impact { axis, .. }, pos, value, .. }) = obstacle
        else {
            return;
        };
        self.contacts[axis] =
            Some(Contact { pos, value, face: Face::new(axis, self.leg[axis] < 0) });
        if axis != Axis::Y && self.steps_left > 0 && self.aim_over(wall) {
            (self.wall, self.steps_left, self.probe) = (axis, self.steps_left - 1, Probe::Support);
        } else {
            self.leg[axis] = 0;
        }
    }

    /// Says whether a wall's top is within the step, and leaves the body within `i32` cells.
    #[inline(never)]
    fn aim_over(&mut self, wall: &Obstacle<V>) -> bool {
        let body = self.body();
        let rise = wall.shape.at(wall.pos).max[Axis::Y] - body.min[Axis::Y];
        let most = (self.step + SKIN).min(i32::MAX.into()) - i64::from(self.risen);
        self.rise = rise as i32;
        (1..=most).contains(&rise) && body.moved(Axis::Y, rise).is_ok()
    }
}
