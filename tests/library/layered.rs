//! The records of bases that lie on one another.

use pocketvox::world::{Air, Base, Layered};
use pocketvox::{Block, Cells, Pos, Record, Region};

/// Three cells in a row, with a record in each. Its cursor moves in steps of `stride`.
#[derive(Clone, Copy)]
struct Signs {
    stride: usize,
}

impl Cells for Signs {
    type Voxel = Block;

    fn bounds(&self) -> Region {
        Region::sized([0; 3], [3, 1, 1])
    }

    fn get(&self, pos: Pos) -> Option<Block> {
        self.bounds().contains(pos).then_some(Block::of::<1>())
    }
}

impl Base<16> for Signs {
    fn identity(&self) -> u32 {
        1
    }

    fn next_record(&self, chunk: Pos, cursor: &mut usize) -> Option<Record<'_>> {
        let number = *cursor / self.stride;
        if chunk != [0; 3] || number == 3 {
            return None;
        }
        *cursor += self.stride;
        Some(Record { pos: [number as i32, 0, 0], kind: 1, payload: b"sign" })
    }
}

type Pile = &'static dyn Base<16, Voxel = Block>;

/// Lays the signs at each of these places, one over another.
fn pile(signs: Signs, places: &[Pos]) -> Pile {
    let mut pile: Pile = Box::leak(Box::new(Air::new()));
    for &place in places {
        pile = Box::leak(Box::new(Layered::new(signs, place, pile).unwrap()));
    }
    pile
}

/// It stops at 1,000, so that a walk without end fails and does not hang.
fn positions_in(base: Pile, chunk: Pos) -> Vec<Pos> {
    let mut cursor = 0;
    let records = std::iter::from_fn(|| base.next_record(chunk, &mut cursor));
    records.take(1000).map(|record| record.pos).collect()
}

fn three_from([x, y, z]: Pos) -> [Pos; 3] {
    [[x, y, z], [x + 1, y, z], [x + 2, y, z]]
}

#[test]
fn a_hundred_pieces_side_by_side_give_each_record_once() {
    let places: Vec<Pos> = (0..100).map(|number| [16 * number, 0, 0]).collect();
    let town = pile(Signs { stride: 1 }, &places);
    for (number, &place) in (0..).zip(&places) {
        assert_eq!(positions_in(town, [number, 0, 0]), three_from(place));
    }
}

#[test]
fn more_pieces_in_one_chunk_than_a_cursor_has_bits_give_each_record_once() {
    let pieces = usize::BITS as i32 + 6;
    let places: Vec<Pos> = (0..pieces).map(|number| [0, number % 16, number / 16]).collect();
    let expected: Vec<Pos> = places.iter().copied().flat_map(three_from).collect();
    assert_eq!(positions_in(pile(Signs { stride: 1 }, &places), [0; 3]), expected);
}

#[test]
fn a_piece_that_is_moved_again_and_again_keeps_its_records() {
    let mut piece = pile(Signs { stride: 1 }, &[[0; 3]]);
    for _ in 0..20 {
        piece = Box::leak(Box::new(Layered::new(piece, [0; 3], Air::new()).unwrap()));
    }
    assert_eq!(positions_in(piece, [0; 3]), three_from([0; 3]));
}

#[test]
fn a_base_may_use_every_bit_of_its_cursor() {
    let places = [[0, 0, 0], [0, 1, 0], [0, 2, 0]];
    let signs = pile(Signs { stride: usize::MAX / 3 }, &places);
    assert_eq!(positions_in(signs, [0; 3]), places.map(three_from).concat());
}
