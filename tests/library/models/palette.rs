//! A palette chunk at any budget, against a flat array and a list of records.

use pocketvox::{Block, Buffer, Cells, Error, Flat, PaletteChunk, Region, budget, grid};

use super::{Dice, OwnedRecord, Packed, Value, cells_of, distinct, own, read_box, record_bytes};

pub fn ops(data: &[u8]) {
    let mut dice = Dice::new(data);
    match dice.below(8) {
        0 => run::<Block, 1>(dice),
        1 | 2 => run::<Block, 3>(dice),
        3 | 4 => run::<Packed, 4>(dice),
        5 | 6 => run::<Block, 7>(dice),
        _ => run::<Block, 10>(dice),
    }
}

#[derive(Clone, PartialEq, Debug)]
struct Model<V> {
    cells: Vec<V>,
    records: Vec<OwnedRecord>,
}

fn run<V: Value, const EDGE: usize>(mut dice: Dice<'_>) {
    let values = dice.pick(&[1, 2, 3, 4, 5, 9, 16, 17, 200, 256, 256]);
    let cell_budget = budget::palette_chunk::<V>(EDGE, values) + dice.below(5);
    #[cfg(feature = "alloc")]
    if values >= 200 && dice.any() {
        // What the vector held before must not pass for its hash.
        return edit::<V, EDGE>(dice, values, vec![0xA5; 2 * cell_budget], usize::MAX);
    }
    edit::<V, EDGE>(dice, values, &mut vec![0xA5; cell_budget][..], cell_budget);
}

fn edit<V: Value, const EDGE: usize>(
    mut dice: Dice<'_>,
    values: usize,
    cells: impl Buffer,
    cell_budget: usize,
) {
    let record_budget = dice.below(120);
    let mut records = vec![0xA5; record_budget];
    let mut chunk = PaletteChunk::<V, EDGE, _, _>::with_buffers(cells, &mut records[..]);
    let bounds = chunk.bounds();
    let blank = Model { cells: vec![V::AIR; EDGE.pow(3)], records: Vec::new() };
    let mut model = blank.clone();

    while dice.has_more() {
        let (mut after, mut inside, mut is_load) = (model.clone(), true, false);
        let mut paint = |region: Region, value| {
            inside = bounds.encloses(region);
            region
                .intersection(bounds)
                .positions()
                .for_each(|pos| after.cells[grid::index::<EDGE>(pos).unwrap()] = value);
        };
        if dice.any() {
            chunk.clear_dirty();
        }
        let mut was_dirty = chunk.is_dirty();
        let op = dice.below(16);
        let result = match op {
            0..8 => {
                let (pos, value) = (dice.pos(bounds), dice.value());
                paint(Region::at(pos), value);
                chunk.set(pos, value)
            }
            8 | 9 => {
                let (region, value) = (dice.region(bounds), dice.value());
                paint(region, value);
                chunk.fill_box(region, value)
            }
            10 => {
                let value = dice.value();
                paint(bounds, value);
                chunk.fill(value);
                Ok(())
            }
            11 => {
                let (values, run) = ((values + dice.below(3)).max(2) - 1, 1 + dice.below(4));
                let cells = (0..EDGE.pow(3))
                    .map(|cell| V::nth((cell / run % values) as u16 + run as u16 % 2));
                (after, is_load) = (Model { cells: cells.collect(), records: Vec::new() }, true);
                let flat =
                    Flat::new(Region::sized([-5, 0, 9], bounds.size()), &after.cells).unwrap();
                if dice.any() {
                    chunk.load_slice(&after.cells)
                } else {
                    chunk.load_from(&flat, [-5, 0, 9])
                }
            }
            12 | 13 => {
                let (pos, kind, payload) = (
                    dice.pos(Region::new([0; 3], [1, 0, 0])),
                    dice.below(2) as u16,
                    dice.payload(),
                );
                inside = bounds.contains(pos);
                super::set_record(&mut after.records, (pos, kind, payload.clone()));
                chunk.set_record(pos, kind, &payload)
            }
            14 => {
                let (pos, kind) = (
                    dice.pos(Region::new([0; 3], [1, 0, 0])),
                    dice.pick(&[Some(0), Some(1), None]),
                );
                inside = bounds.contains(pos);
                let expected = super::remove_records(&mut after.records, pos, kind);
                let removed = kind.map_or_else(
                    || Ok(None),
                    |kind| chunk.remove_record(pos, kind).map(|was| Some(was.into())),
                );
                let removed =
                    removed.and_then(|count| count.map_or_else(|| chunk.remove_records(pos), Ok));
                removed.map(|count| assert_eq!(count, expected))
            }
            _ => {
                chunk.compact();
                assert_eq!(chunk.palette_len(), distinct(&model.cells));
                assert_eq!(Some(chunk.bits_per_cell()), budget::bits_per_cell(chunk.palette_len()));
                Ok(())
            }
        };
        let is_write = op < 14 || after != model;
        let live = distinct(&after.cells);
        let (cell_need, record_need) =
            (budget::palette_chunk::<V>(EDGE, live), record_bytes(&after.records));
        match result {
            Ok(()) => {
                assert!(inside && cell_need <= cell_budget && record_need <= record_budget);
                model = after;
            }
            Err(Error::OutOfBounds) => assert!(!inside),
            Err(Error::TooManyValues { .. }) => assert!(live > 256),
            Err(Error::Full { needed }) if record_need > record_budget => {
                assert_eq!(needed, record_need)
            }
            Err(Error::Full { needed }) => assert!(cell_budget < needed && needed <= cell_need),
            Err(error) => panic!("{error}"),
        }
        if is_load && result.is_err() {
            (model, was_dirty) = (blank.clone(), false);
        }
        assert_eq!(chunk.is_dirty(), was_dirty || result.is_ok() && is_write);
        assert_eq!(
            Model { cells: cells_of(&chunk), records: chunk.records().map(own).collect() },
            model
        );
        let solids = model.cells.iter().filter(|&&value| value != V::AIR).count();
        assert_eq!(
            (chunk.is_uniform(), chunk.is_empty()),
            (distinct(&model.cells) == 1, solids == 0)
        );
        assert_eq!((chunk.solids().count(), chunk.is_blank()), (solids, model == blank));
    }
    let around = Region::new([-1, 0, -1], [EDGE as i32 / 2, EDGE as i32, 1]);
    assert!(
        read_box(&chunk, around)
            .into_iter()
            .eq(around.positions().map(|pos| chunk.get(pos).unwrap_or(V::AIR)))
    );
}
