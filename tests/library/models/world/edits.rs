//! Each kind of edit, on the world and on its model.

use pocketvox::world::{Base, Stamp, Step};
use pocketvox::{Buffer, Error, Fixed, Flat, Pos, Record, Region, Transform, Voxel, World};

use super::super::world_model::{Chunk, Model};
use super::super::{Dice, Value, read_box, remove_records, set_record};
use super::{Driver, offset};

/// Where a cell of a box of this size lands, counted from the lowest corners: one turn at a time, and then
/// the flips.
pub fn landing(mut pos: Pos, mut size: Pos, transform: Transform) -> Pos {
    for _ in 0..transform.quarter_turns() {
        (pos, size) = ([pos[2], pos[1], size[0] - 1 - pos[0]], [size[2], size[1], size[0]]);
    }
    let flips = [transform.flips_x(), transform.flips_y(), transform.flips_z()];
    [0, 1, 2].map(|a| if flips[a] { size[a] - 1 - pos[a] } else { pos[a] })
}

impl<A: Base<EDGE, Voxel: Value> + Copy, B: Buffer, const EDGE: usize> Driver<A, B, EDGE> {
    pub fn set(&mut self, pos: Pos, value: A::Voxel) {
        let (bound, before) = (self.world.worst_set_bytes(), self.world.used_bytes());
        self.edit(
            self.world.bounds().contains(pos),
            |model| model.set(pos, value),
            |world| world.set(pos, value),
        );
        assert!(self.world.used_bytes() <= before + bound);
    }

    pub fn try_set(&mut self, pos: Pos, value: A::Voxel) {
        self.edit(
            self.world.bounds().contains(pos),
            |model| model.set(pos, value),
            |world| {
                let old = (world.get(pos), world.edits());
                match world.try_set(pos, value) {
                    Err(Error::NeedsMaintenance) => {
                        assert_eq!((world.get(pos), world.edits()), old)
                    }
                    result => return result,
                }
                assert!((0..10_000).any(|_| world.maintain() == Step::Done));
                world.try_set(pos, value)
            },
        );
    }

    /// Many sets in one box, so that lists grow long, palettes wide and boxes empty again.
    pub fn scatter(&mut self, dice: &mut Dice<'_>) {
        let region = dice.region(self.world.bounds()).intersection(self.world.bounds());
        let (stride, values, first) =
            (dice.pick(&[1, 1, 3, 7, 37]), dice.pick(&[0, 1, 1, 2, 5, 70, 300]), dice.below(3));
        for (number, pos) in
            region.positions().step_by(stride).take(dice.pick(&[9, 40, 400])).enumerate()
        {
            let value = number
                .checked_rem(values)
                .map_or(self.base.get(pos).unwrap(), |step| Value::nth((first + step) as u16));
            if self.world.set(pos, value).is_err() {
                return self.set(pos, value);
            }
            self.model.set(pos, value);
        }
    }

    pub fn fill(&mut self, region: Region, value: A::Voxel) {
        let valid = self.world.bounds().encloses(region);
        let changes = !valid || region.positions().any(|pos| self.model.get(pos) != Some(value));
        self.filled.extend(valid.then_some(region));
        let fill =
            |model: &mut Model<_, EDGE>| region.positions().for_each(|pos| model.set(pos, value));
        self.edit(valid, fill, |world| {
            let (edits, result) = (world.edits(), world.fill_box(region, value));
            assert!(changes || (result, world.edits()) == (Ok(()), edits));
            result
        });
    }

    pub fn clear_records(&mut self, region: Region) {
        let clear = |model: &mut Model<_, EDGE>| {
            model.0.values_mut().for_each(|chunk: &mut Chunk<_>| {
                chunk.records.retain(|record| !region.contains(record.0))
            })
        };
        self.edit(self.world.bounds().encloses(region), clear, |world| world.clear_records(region));
    }

    pub fn stamp(&mut self, dice: &mut Dice<'_>) {
        let (size, bounds) = ([(); 3].map(|()| dice.between(1, 4)), self.world.bounds());
        let piece = Region::sized([7, -9, i32::MAX - 3], size.map(|n| n as u32));
        let (values, first) = (dice.pick(&[1, 2, 7]), dice.below(2));
        let cells: Vec<A::Voxel> = (0..piece.volume() as usize)
            .map(|cell| Value::nth((first + cell % values) as u16))
            .collect();
        let records: Vec<_> = (0..dice.below(3))
            .map(|_| Record { pos: dice.pos(piece), kind: dice.below(2) as u16, payload: b"lid" })
            .collect();
        let (transform, skips_air) =
            (Transform::from_bits(dice.below(32) as u8), dice.any::<bool>());
        let turned =
            if transform.quarter_turns() % 2 == 1 { [size[2], size[1], size[0]] } else { size };
        let slack = [0, 1, 2].map(|a| bounds.size()[a].saturating_sub(turned[a] as u32) + 1);
        let to = dice.pos(Region::sized(bounds.min, slack));
        let target = Region::sized(to, turned.map(|n| n as u32));
        let land =
            |pos| offset(landing(offset(pos, piece.min, [0; 3]), size, transform), [0; 3], to);
        let on_model = |model: &mut Model<_, EDGE>| {
            for (pos, &value) in piece
                .positions()
                .zip(&cells)
                .filter(|(_, value)| !skips_air || **value != A::Voxel::AIR)
            {
                model.set(land(pos), value.turned(transform));
                remove_records(model.records_at(land(pos)), land(pos), None);
            }
            let landed = records.iter().filter(|record| piece.contains(record.pos));
            for record in landed.clone() {
                remove_records(
                    model.records_at(land(record.pos)),
                    land(record.pos),
                    Some(record.kind),
                );
            }
            landed.for_each(|record| {
                model.records_at(land(record.pos)).push((
                    land(record.pos),
                    record.kind,
                    record.payload.to_vec(),
                ))
            });
        };
        let stamp = Stamp::at(to).transformed(transform);
        let valid = bounds.encloses(target) && target.volume() == piece.volume();
        self.edit(valid, on_model, |world| {
            world.stamp(
                &Flat::new(piece, &cells)?,
                records.iter().copied(),
                if skips_air { stamp.skipping_air() } else { stamp },
            )
        });
    }

    pub fn copy(&mut self, dice: &mut Dice<'_>) {
        let (bounds, before, kind) = (self.world.bounds(), self.model.clone(), dice.below(4));
        let from = dice.region(bounds);
        let slack = [0, 1, 2]
            .map(|a| bounds.size()[a].saturating_sub(from.size()[a]).min(bounds.size()[a] - 1) + 1);
        let to = dice.pos(Region::sized(bounds.min, slack));
        let target = Region::sized(to, from.size());
        let valid =
            bounds.encloses(from) && bounds.encloses(target) && target.size() == from.size();
        let source = if kind == 1 { self.base.clone() } else { before };
        let on_model = |model: &mut Model<_, EDGE>| {
            from.positions()
                .for_each(|pos| model.set(offset(pos, from.min, to), source.get(pos).unwrap()));
            if kind != 0 {
                model
                    .0
                    .values_mut()
                    .for_each(|chunk| chunk.records.retain(|record| !target.contains(record.0)));
                for (pos, kind, payload) in source
                    .0
                    .values()
                    .flat_map(|chunk| &chunk.records)
                    .filter(|record| from.contains(record.0))
                {
                    let pos = offset(*pos, from.min, to);
                    model.records_at(pos).push((pos, *kind, payload.clone()));
                }
            }
        };
        self.edit(valid, on_model, |world| match kind {
            0 => world.paste(&Flat::new(bounds, &read_box(world, bounds))?, from, to),
            1 => world.copy_from(
                &World::with_window(*world.base(), Fixed::<48>::new(), world.window())?,
                from,
                to,
            ),
            _ => world.copy_within(from, to),
        });
    }

    pub fn edit_records(&mut self, dice: &mut Dice<'_>) {
        let bounds = self.world.bounds();
        let known = self
            .model
            .0
            .values()
            .chain(self.base.0.values())
            .flat_map(|chunk| &chunk.records)
            .nth(dice.below(24));
        let (pos, kind, payload) =
            known.cloned().unwrap_or_else(|| (dice.pos(bounds), dice.below(2) as u16, vec![]));
        let (choice, valid) = (dice.below(5), bounds.contains(pos));
        if choice < 3 {
            let payload = if choice == 0 { payload } else { dice.payload() };
            let set = |model: &mut Model<_, EDGE>| {
                set_record(model.records_at(pos), (pos, kind, payload.clone()))
            };
            return self.edit(valid, set, |world| {
                world
                    .set_record(pos, kind, &payload)
                    .map(|()| assert_eq!(world.record(pos, kind), Some(&payload[..])))
            });
        }
        let key = Some(kind).filter(|_| choice == 3);
        let count = if valid {
            remove_records(&mut self.model.records_at(pos).clone(), pos, key)
        } else {
            0
        };
        let remove = |model: &mut Model<_, EDGE>| {
            assert_eq!(remove_records(model.records_at(pos), pos, key), count)
        };
        self.edit(valid, remove, |world| match key {
            Some(kind) => world.remove_record(pos, kind).map(|was| assert_eq!(was, count != 0)),
            None => world.remove_records(pos).map(|removed| assert_eq!(removed, count)),
        });
    }

    /// Mostly a cell that has records.
    fn cell_for_records(&self, dice: &mut Dice<'_>) -> (Pos, u16) {
        let known = self.model.0.values().flat_map(|chunk| &chunk.records).nth(dice.below(12));
        known.map_or_else(|| (dice.pos(self.world.bounds()), 0), |record| (record.0, record.1))
    }

    pub fn set_with_records(&mut self, dice: &mut Dice<'_>) {
        let ((pos, _), value) = (self.cell_for_records(dice), dice.value());
        let records: Vec<_> =
            (0..dice.below(3)).map(|_| (dice.below(2) as u16, dice.payload())).collect();
        let set = |model: &mut Model<_, EDGE>| {
            model.set(pos, value);
            remove_records(model.records_at(pos), pos, None);
            model
                .records_at(pos)
                .extend(records.iter().map(|(kind, payload)| (pos, *kind, payload.clone())));
        };
        self.edit(self.world.bounds().contains(pos), set, |world| {
            world.set_with_records(
                pos,
                value,
                records.iter().map(|(kind, payload)| (*kind, &payload[..])),
            )
        });
    }

    pub fn open_record(&mut self, dice: &mut Dice<'_>) {
        let ((pos, kind), byte) = (self.cell_for_records(dice), dice.below(2) as u8);
        self.opened.push(pos);
        let change = |model: &mut Model<_, EDGE>| {
            let found =
                model.records_at(pos).iter_mut().find(|record| (record.0, record.1) == (pos, kind));
            found.into_iter().for_each(|record| record.2.fill(byte));
        };
        self.edit(self.world.bounds().contains(pos), change, |world| {
            world
                .record_mut(pos, kind)
                .map(|found| found.into_iter().for_each(|payload| payload.fill(byte)))
        });
    }

    pub fn put(&mut self, chunk: Pos, dice: &mut Dice<'_>) {
        let (values, first) = (dice.pick(&[1, 2, 5, 33, 70, 256, 257, 343]), dice.below(2));
        let cells: Vec<A::Voxel> =
            (0..EDGE.pow(3)).map(|cell| Value::nth((first + cell % values) as u16)).collect();
        let flat = Flat::new(Model::<A::Voxel, EDGE>::cells([0; 3]), &cells).unwrap();
        let records = vec![Record { pos: [1, 0, 2], kind: 1, payload: b"chest" }; dice.below(3)];
        let replace = |model: &mut Model<_, EDGE>| {
            let origin = Model::<A::Voxel, EDGE>::cells(chunk).min;
            let records = records.iter().map(|record| {
                (offset(record.pos, [0; 3], origin), record.kind, record.payload.to_vec())
            });
            model.0.insert(chunk, Chunk { cells: cells.clone(), records: records.collect() });
        };
        self.edit(self.world.window().contains(chunk), replace, |world| {
            world.put_chunk(chunk, &flat, records.clone())
        });
    }
}
