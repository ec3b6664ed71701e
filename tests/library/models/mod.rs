//! Plain models of the library, and drivers that hold it to them.
//!
//! Each driver takes raw bytes. The fuzz targets feed them from libFuzzer and the tests from
//! proptest. Decoder drivers return what became of the input, so that seeds can be checked.

#[cfg(feature = "art")]
pub mod art;
pub mod banks;
pub mod bmd1;
pub mod entries;
pub mod flash;
pub mod io;
pub mod journal;
pub mod light;
pub mod mesh;
pub mod neighbourhood;
pub mod palette;
#[cfg(feature = "alloc")]
pub mod pvx;
pub mod query;
pub mod save;
pub mod sparse;
pub mod store;
pub mod terrain;
pub mod vch1;
pub mod view;
pub mod vwr;
pub mod widths;
pub mod world;
pub mod world_model;

use arbitrary::{Arbitrary, Unstructured};
use pocketvox::{Block, Cells, Error, Field, PackedVoxel, Pos, Record, Region, Transform, Voxel};

/// Acceptance, or the field at fault.
pub type Outcome = Result<(), Field>;

pub type Packed = Option<PackedVoxel>;
pub type OwnedRecord = (Pos, u16, Vec<u8>);

pub trait Value: Voxel {
    /// Different values for different numbers, with air for 0.
    fn nth(number: u16) -> Self;

    /// The value that a file means by a number, if any.
    fn from_file(number: u32) -> Option<Self>;

    /// What a stamp makes of it.
    fn turned(self, _: Transform) -> Self {
        self
    }
}

impl Value for Block {
    fn nth(number: u16) -> Self {
        Block::from_raw(number.wrapping_mul(40_503))
    }

    fn from_file(number: u32) -> Option<Self> {
        Some(Block::from_raw(number as u16))
    }
}

impl Value for Packed {
    fn nth(number: u16) -> Self {
        PackedVoxel::new(u32::from(number) * 127, Transform::from_bits(number as u8)).ok()
    }

    fn from_file(number: u32) -> Option<Self> {
        let voxel = PackedVoxel::new(number >> 8, Transform::from_bits(number as u8)).ok();
        (number == 0 || voxel.is_some()).then_some(voxel)
    }

    fn turned(self, transform: Transform) -> Self {
        PackedVoxel::new(self?.block_id(), self?.transform().then(transform)).ok()
    }
}

/// Choices taken from a driver's input. Past its end they are all the lowest.
pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self(Unstructured::new(data))
    }

    pub fn has_more(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn any<T: Arbitrary<'a>>(&mut self) -> T {
        self.0.arbitrary().unwrap()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.int_in_range(0..=limit as u32 - 1).unwrap() as usize
    }

    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        self.0.int_in_range(low..=high).unwrap()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Mostly inside `bounds`, sometimes just outside, rarely at the ends of `i32`.
    pub fn pos(&mut self, bounds: Region) -> Pos {
        let mut pos = [0, 1, 2].map(|a| self.between(bounds.min[a], bounds.max[a]));
        if let choice @ 244.. = self.below(256) {
            let (a, around) = (choice % 3, bounds.with_border(1));
            pos[a] = [around.min[a], around.max[a], i32::MIN, i32::MAX][choice % 4];
        }
        pos
    }

    pub fn region(&mut self, bounds: Region) -> Region {
        let (a, b) = (self.pos(bounds), self.pos(bounds));
        if self.below(16) == 15 { Region::new(a, b) } else { Region::at(a).union(Region::at(b)) }
    }

    /// Mostly one of a few values, so that they repeat.
    pub fn value<V: Value>(&mut self) -> V {
        V::nth(match self.below(256) {
            0..64 => 0,
            common @ 64..208 => common as u16 % 6,
            _ => self.any(),
        })
    }

    pub fn payload(&mut self) -> Vec<u8> {
        let len = self.pick(&[0, 1, 1, 3, 9, 40]);
        (self.below(3) as u8..).take(len).collect()
    }
}

pub fn own(record: Record<'_>) -> OwnedRecord {
    (record.pos, record.kind, record.payload.to_vec())
}

pub fn read_box<C: Cells>(source: &C, region: Region) -> Vec<C::Voxel>
where
    C::Voxel: Value,
{
    let mut out = vec![Value::nth(9999); region.volume() as usize];
    source.read_box(region, &mut out).unwrap();
    out
}

/// A cell as light, views and rays see it, which may lie beyond a world's window.
pub fn seen_at<C: Cells>(source: &C, pos: Pos) -> C::Voxel {
    let mut cell = [Voxel::AIR];
    pocketvox::read_extent(source, Region::at(pos), &mut cell).unwrap();
    cell[0]
}

/// All cells, read both ways, which must agree.
pub fn cells_of<C: Cells>(source: &C) -> Vec<C::Voxel>
where
    C::Voxel: Value,
{
    let one_by_one: Vec<_> =
        source.bounds().positions().map(|pos| source.get(pos).unwrap()).collect();
    assert_eq!(read_box(source, source.bounds()), one_by_one);
    one_by_one
}

pub fn distinct<V: Voxel>(cells: &[V]) -> usize {
    cells.iter().collect::<std::collections::BTreeSet<_>>().len()
}

pub fn set_record(records: &mut Vec<OwnedRecord>, new: OwnedRecord) {
    match records.iter_mut().find(|old| (old.0, old.1) == (new.0, new.1)) {
        Some(old) => *old = new,
        None => records.push(new),
    }
}

/// Returns how many were removed.
pub fn remove_records(records: &mut Vec<OwnedRecord>, pos: Pos, kind: Option<u16>) -> usize {
    records.extract_if(.., |old| old.0 == pos && kind.is_none_or(|kind| kind == old.1)).count()
}

pub fn record_bytes(records: &[OwnedRecord]) -> usize {
    records.iter().map(|record| 8 + record.2.len()).sum()
}

pub fn field_of(error: Error) -> Field {
    let Error::Format(format) = error else { panic!("not a format error: {error}") };
    assert!(error.to_string().contains(&format!("byte {}", format.offset)));
    format.field
}

/// Mends the checksum of a level or save at its stated length, so that the parser behind it is reached.
pub fn reseal(file: &mut [u8]) {
    let len = file.get(8..12).map_or(0, |field| u32::from_le_bytes(field.try_into().unwrap()));
    if let Some((body, crc)) = file.get_mut(..len as usize).and_then(<[u8]>::split_last_chunk_mut) {
        *crc = crc32fast::hash(body).to_le_bytes();
    }
}
