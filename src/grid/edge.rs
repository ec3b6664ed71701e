//! A chunk's edge as a run-time value, with division by it as a multiplication.
//!
//! Small cores call a routine even for `/ 10`, and reading or writing a cell must not.

use super::{MAX_EDGE, Pos, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))] // It then travels in one register.
pub(crate) struct Edge {
    len: u8,
    /// Twice the shift, plus 1 if the reciprocal was rounded down, which adding 1 to the dividend
    /// makes up for.
    rounding: u8,
    reciprocal: u16,
}

impl Edge {
    #[inline(always)]
    pub(crate) const fn of<const EDGE: usize>() -> Self {
        const {
            assert!(EDGE >= 1 && EDGE <= MAX_EDGE, "the edge must lie in 1..=32");
            Self::new(EDGE as u32)
        }
    }

    /// It divides, so reading and writing cells must not use it.
    pub(crate) const fn checked(len: u8) -> Option<Self> {
        if len >= 1 && len as usize <= MAX_EDGE { Some(Self::new(len as u32)) } else { None }
    }

    /// One of the two 16-bit roundings of 1 / len is exact for all 16-bit dividends.
    #[inline(always)]
    const fn new(len: u32) -> Self {
        let log = 31 - (len | 1).leading_zeros();
        if len.is_power_of_two() {
            return Self { len: len as u8, rounding: 2 * log as u8, reciprocal: 1 };
        }
        let shift = 16 + log;
        let round_up = len - (1 << shift) % len <= 1 << log;
        let reciprocal = ((1u32 << shift) / len) as u16 + round_up as u16;
        Self { len: len as u8, rounding: 2 * shift as u8 + !round_up as u8, reciprocal }
    }

    #[inline(always)]
    pub(crate) const fn len(self) -> usize {
        self.len as usize
    }

    pub(crate) const fn volume(self) -> usize {
        self.len() * self.len() * self.len()
    }

    /// The cells of a chunk whose lowest corner is `origin`.
    #[inline]
    pub(crate) const fn cells_at(self, origin: Pos) -> Region {
        Region::new(origin, super::add(origin, [self.len as i32 - 1; 3]))
    }

    /// The lowest corner of a chunk that is known to lie within `i32`.
    pub(crate) const fn origin(self, chunk: Pos) -> Pos {
        let len = self.len as i32;
        [chunk[0].wrapping_mul(len), chunk[1].wrapping_mul(len), chunk[2].wrapping_mul(len)]
    }

    /// Quotient and remainder of a number below 65,536.
    #[inline(always)]
    pub(crate) const fn divide(self, dividend: u32) -> (u32, u32) {
        debug_assert!(dividend < 1 << 16);
        let (shift, bias) = (self.rounding >> 1, self.rounding as u32 & 1);
        let quotient = ((dividend + bias) * self.reciprocal as u32) >> shift;
        (quotient, dividend - quotient * self.len as u32)
    }

    /// A cell's chunk and its place in that, anywhere in `i32`.
    pub(crate) fn split(self, [x, y, z]: Pos) -> (Pos, Pos) {
        let (x, y, z) = (self.split_one(x), self.split_one(y), self.split_one(z));
        ([x.0, y.0, z.0], [x.1, y.1, z.1])
    }

    /// The chunks that hold any of these cells.
    pub(crate) fn chunks_covering(self, cells: &Region) -> Region {
        if cells.is_empty() {
            return Region::EMPTY;
        }
        Region::new(self.split(cells.min).0, self.split(cells.max).0)
    }

    fn split_one(self, coordinate: i32) -> (i32, i32) {
        // Inverting its bits mirrors a negative number onto the chunks from 0 up.
        let sign = coordinate >> 31;
        let number = (coordinate ^ sign) as u32;
        let (quotient, rest) =
            if number < 1 << 16 { self.divide(number) } else { self.divide_long(number) };
        (quotient as i32 ^ sign, (rest as i32 ^ sign) + (sign & self.len as i32))
    }

    /// Long division by digits of 11 bits. A remainder has at most 5, so each step fits 16.
    #[cold]
    fn divide_long(self, number: u32) -> (u32, u32) {
        let (mut quotient, mut rest) = (0, 0);
        for shift in [22, 11, 0] {
            let step = self.divide(rest << 11 | number >> shift & 0x7FF);
            quotient = quotient << 11 | step.0;
            rest = step.1;
        }
        (quotient, rest)
    }

    #[inline(always)]
    pub(crate) const fn index(self, local: Pos) -> Option<usize> {
        let (len, x, y, z) = (self.len as u32, local[0] as u32, local[1] as u32, local[2] as u32);
        let inside =
            if len.is_power_of_two() { x | y | z < len } else { x < len && y < len && z < len };
        if inside { Some((x + (y + z * len) * len) as usize) } else { None }
    }

    pub(crate) const fn position(self, index: usize) -> Pos {
        let (row, x) = self.divide(index as u32);
        let (z, y) = self.divide(row);
        [x as i32, y as i32, z as i32]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_edge_splits_any_coordinate_as_a_division_does() {
        let spread = (0..3000i32).map(|n| n.wrapping_mul(0x3779_79B1) >> (n % 32));
        for coordinate in spread.chain([i32::MIN, i32::MAX, -65_537, -65_536, 65_535, 65_536]) {
            for len in 1..=MAX_EDGE as i32 {
                let expected = (coordinate.div_euclid(len), coordinate.rem_euclid(len));
                assert_eq!(Edge::new(len as u32).split_one(coordinate), expected);
            }
        }
    }

    #[test]
    fn every_edge_divides_every_16_bit_number_exactly() {
        for len in 1..=MAX_EDGE as u32 {
            let edge = Edge::new(len);
            for dividend in 0..1 << 16 {
                assert_eq!(edge.divide(dividend), (dividend / len, dividend % len));
            }
        }
    }
}
