//! Mending the light of one column.
//!
//! Light has one rule: a cell has the level of its source, or one less than its brightest neighbour
//! if it lets light in. A column whose light changes makes its neighbours dirty. Only one lighting
//! obeys the rule everywhere, so this ends there from any start. Light that has lost its source
//! fades by itself.

use super::columns::Columns;
use super::planes::{Levels, light_mut};
use super::ring::Offset;
use super::{HEIGHT, Neighbourhood, REACH};
use crate::bits::lowest_bit;
use crate::error::Invariant;
use crate::voxel::Voxel;

const FULL: usize = REACH as usize;

/// For each level, the cells that have at least that much light. Level 0 is not used.
type AtLeast = [u32; FULL + 1];

/// The slots of those of the four columns beside one that have been read.
type Beside = [Option<usize>; 4];

impl<V: Voxel> Neighbourhood<'_, V> {
    pub(super) fn relight(&mut self, slot: usize) {
        if self.columns.unread.has(slot) {
            return;
        }
        let mut lamps = [0; FULL + 1];
        let blockers = if self.columns.has_special_optics.has(slot) {
            self.look_up_optics(slot, &mut lamps)
        } else {
            self.columns.column(slot).opaque()
        };
        self.columns.relight(slot, blockers, lamps);
    }

    /// Returns a column's cells that block light, and notes those that glow at their levels.
    fn look_up_optics(&self, slot: usize, lamps: &mut AtLeast) -> u32 {
        // A run of one kind starts at the bottom, and wherever a digit differs from the one below.
        let planes = self.columns.kinds(slot);
        let mut starts = planes.fold(1, |starts, plane| starts | plane ^ plane << 1);
        let mut blockers = 0;
        while starts != 0 {
            let y = lowest_bit(starts) as u32 % HEIGHT;
            starts &= starts - 1;
            let below_next_run = !starts & starts.wrapping_sub(1);
            let run = u32::MAX << y & below_next_run;

            let optics = self.kind_at(self.columns.column(slot), y).optics;
            lamps[usize::from(optics.glow).min(FULL)] |= run;
            if optics.blocks {
                blockers |= run;
            }
        }
        blockers
    }
}

impl Columns<'_> {
    fn relight(&mut self, slot: usize, blockers: u32, mut lamps: AtLeast) {
        let Offset { x, z } = self.ring.offset_in(slot);
        let beside = [
            self.find(Offset { x: x - 1, z }),
            self.find(Offset { x: x + 1, z }),
            self.find(Offset { x, z: z - 1 }),
            self.find(Offset { x, z: z + 1 }),
        ];
        let sunlit = if self.roofed.has(slot) { 0 } else { above_all(blockers) };
        if self.block_light.is_empty() {
            lamps[FULL] |= sunlit;
            self.mend(Channel::Sky, slot, &beside, blockers, &lamps);
        } else {
            let mut sun = [0; FULL + 1];
            sun[FULL] = sunlit;
            self.mend(Channel::Sky, slot, &beside, blockers, &sun);
            self.mend(Channel::Block, slot, &beside, blockers, &lamps);
        }
    }

    /// Applies the rule to one channel of a column, and marks the neighbours that may have to follow.
    fn mend(
        &mut self,
        channel: Channel,
        slot: usize,
        beside: &Beside,
        blockers: u32,
        sources: &AtLeast,
    ) {
        let mut from_beside = [0; FULL + 1];
        for &other in beside.iter().flatten() {
            if let Some(levels) = self.levels(channel, other) {
                add_one_less(&mut from_beside, levels);
            }
        }
        let new = spread(sources, &from_beside, !blockers);
        let Some(old) = self.levels(channel, slot) else { return };
        let changed = (new[0] ^ old[0]) | (new[1] ^ old[1]) | (new[2] ^ old[2]);
        if changed == 0 {
            return;
        }
        *old = new;

        for &other in beside.iter().flatten() {
            let Some(&mut [ones, twos, fours]) = self.levels(channel, other) else { continue };
            // Only a source has full light, and what blocks light takes none from beside it.
            let not_full = changed & !(ones & twos & fours);
            let is_open = not_full & !self.column(other).opaque() != 0;
            if is_open || (not_full != 0 && self.has_special_optics.has(other)) {
                self.dirty.set(other, true);
            }
        }
    }

    fn levels(&mut self, channel: Channel, slot: usize) -> Option<&mut Levels> {
        let levels = match channel {
            Channel::Sky => self.planes.get_mut(slot).map(light_mut),
            Channel::Block => self.block_light.get_mut(slot),
        };
        levels.must().ok()
    }
}

#[derive(Clone, Copy)]
enum Channel {
    /// Sky light, with block light too unless the two are kept apart.
    Sky,
    Block,
}

/// The cells that lie above the highest of these.
fn above_all(mut cells: u32) -> u32 {
    for distance in [1, 2, 4, 8, 16] {
        cells |= cells >> distance;
    }
    !cells
}

/// Adds the light that a neighbour passes on: a level of at least n + 1 there gives n.
fn add_one_less(lit: &mut AtLeast, &[ones, twos, fours]: &Levels) {
    lit[1] |= fours | twos;
    lit[2] |= fours | twos & ones;
    lit[3] |= fours;
    lit[4] |= fours & (twos | ones);
    lit[5] |= fours & twos;
    lit[6] |= fours & twos & ones;
}

/// Spreads light up and down a column, from the brightest level to the faintest.
fn spread(sources: &AtLeast, from_beside: &AtLeast, open: u32) -> Levels {
    let mut lit = *sources;
    for level in (1..FULL).rev() {
        let brighter = lit[level + 1];
        lit[level] |= brighter | (brighter << 1 | brighter >> 1 | from_beside[level]) & open;
    }
    // A digit of a level changes at each multiple of its weight.
    let ones = lit[1] ^ lit[2] ^ lit[3] ^ lit[4] ^ lit[5] ^ lit[6] ^ lit[7];
    let twos = lit[2] ^ lit[4] ^ lit[6];
    [ones, twos, lit[4]]
}
