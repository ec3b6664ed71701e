//! A level's identity: a CRC-32 of its contents and not of their encoding, so that a better encoder
//! keeps saves valid. `docs/pvx.md` gives the order of the bytes.

use crate::bits::Crc32;
use crate::grid::{Edge, Pos};
use crate::voxel::Voxel;

/// CRC-32's polynomial. As in its register, the highest bit stands for x⁰.
const POLYNOMIAL: u32 = 0xEDB8_8320;
/// Shorter runs of zeros are quicker to hash than to skip.
const ZEROS: [u8; 64] = [0; 64];
/// Entry n is what 2ⁿ zero bytes multiply the register by. A chunk has at most 2¹⁷ bytes.
const ZERO_FACTORS: [u32; 18] = {
    let mut factors = [1 << (31 - 8); 18];
    let mut n = 1;
    while n < factors.len() {
        factors[n] = multiply(factors[n - 1], factors[n - 1]);
        n += 1;
    }
    factors
};

/// The product of two polynomials, modulo [`POLYNOMIAL`].
const fn multiply(mut a: u32, mut b: u32) -> u32 {
    let mut product = 0;
    while a != 0 {
        product ^= (a >> 31) * b;
        a <<= 1;
        b = (b >> 1) ^ ((b & 1) * POLYNOMIAL);
    }
    product
}

pub(super) enum Identity {
    /// The game's own number, which leaves nothing to hash.
    Given(u32),
    Hashed(Crc32),
}

impl Identity {
    pub(super) fn new<V: Voxel>(edge: Edge, given: Option<u32>) -> Self {
        let mut crc = Crc32::NEW;
        crc.update(&[V::BYTES as u8, edge.len() as u8]);
        given.map_or(Self::Hashed(crc), Self::Given)
    }

    /// Hashes every cell of a chunk, in time that follows its solid ones.
    pub(super) fn add_cells<V: Voxel>(&mut self, chunk: Pos, edge: Edge, solids: &[(u16, V)]) {
        let Self::Hashed(crc) = self else { return };
        crc.update(chunk.map(i32::to_le_bytes).as_flattened());
        let mut next = 0;
        for &(index, value) in solids {
            add_zeros(crc, (usize::from(index) - next) * V::BYTES);
            crc.update(&value.to_stored().to_le_bytes()[..V::BYTES]);
            next = usize::from(index) + 1;
        }
        add_zeros(crc, (edge.volume() - next) * V::BYTES);
    }

    pub(super) fn add_records(&mut self, chunk: Pos, list: &[u8]) {
        let Self::Hashed(crc) = self else { return };
        crc.update(chunk.map(i32::to_le_bytes).as_flattened());
        crc.update(list);
    }

    pub(super) const fn value(&self) -> u32 {
        match self {
            Self::Given(identity) => *identity,
            Self::Hashed(crc) => crc.value(),
        }
    }
}

fn add_zeros(crc: &mut Crc32, len: usize) {
    if let Some(zeros) = ZEROS.get(..len) {
        return crc.update(zeros);
    }
    let register = !crc.value();
    let factors = ZERO_FACTORS.iter().enumerate().filter(|(n, _)| (len - 4) >> n & 1 == 1);
    let shifted = factors.fold(register, |register, (_, &factor)| multiply(register, factor));
    // Four bytes are XORed into the register and then shifted as zeros are, so these replace it with
    // `shifted` and stand for the last four zeros.
    crc.update(&(register ^ shifted).to_le_bytes());
}
