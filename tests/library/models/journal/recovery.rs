//! Plays, saves, loads and travels, while the power is cut, calls fail, and bits go wrong.

use pocketvox::save::{self, Geometry, Journal};
use pocketvox::world::{Scratch, Step};
use pocketvox::{Error, Field, Pos, StreamError, World, budget};

use super::super::flash::{Fault, Flash, PowerCut};
use super::super::terrain::Terrain;
use super::super::world_model::Model;
use super::super::{Dice, field_of};
use super::{Either, Failure, HOME, Picture, Roamed, is_damage, parse, untouched};

pub(super) fn flash_of(dice: &mut Dice<'_>) -> (Flash, bool) {
    let kind = dice.below(5);
    let (read_size, write_size, erase_size) = match kind {
        0 => (1, 1, 1),
        1 => (1, 1, dice.pick(&[64, 96, 512])),
        2 => (4, 16, 64),
        _ => {
            let (read, write) = (dice.pick(&[1, 4, 16]), dice.pick(&[1, 2, 8, 64, 256]));
            (read, write, read.max(write) * dice.pick(&[3, 4, 32]))
        }
    };
    let capacity = erase_size * (1 + 2 * dice.pick(&[3000u32, 1500, 800]).div_ceil(erase_size));
    let mut flash = Flash::new(Geometry { capacity, read_size, write_size, erase_size });
    if kind == 1 {
        flash.is_disk = true;
        flash.tear_size = erase_size;
    }
    flash.noise = dice.any();
    // The code that corrects errors covers a unit of writing, which no read may exceed.
    flash.has_ecc = dice.any::<bool>() && kind > 1 && read_size <= write_size;
    (flash, kind == 2)
}

/// What the memory may be found to hold.
struct Expected {
    /// The last commit, and those whose steps failed at the very end.
    pictures: Vec<Option<Picture>>,
    rot: Rot,
    /// Whether the game has heard of damage.
    was_told: bool,
    /// The one chunk that rot has cost, or with `None` the state.
    loss: Option<Option<Pos>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Rot {
    /// Bits are misread and bytes wear out instead.
    Never,
    ToCome,
    Flipped,
}

impl Expected {
    /// Lets one chunk or the state be wrong after rot, once the game has been told.
    fn excuses(&mut self, item: Option<Pos>) -> bool {
        self.rot == Rot::Flipped && self.was_told && *self.loss.get_or_insert(item) == item
    }

    /// Looks at all that a journal holds, and requires an expected picture.
    fn check(&mut self, journal: &mut Either) -> Option<Picture> {
        let mut found = journal.picture();
        if let Err(error) = &found {
            // With no commit to go back to, a disk that tore the first one can only look damaged.
            let may_be_torn = journal.flash().is_disk && self.pictures[0].is_none();
            assert!(is_damage(error) && (self.rot == Rot::Flipped || may_be_torn), "{error}");
            self.was_told = true;
            journal.salvage().unwrap();
            found = journal.picture();
        }
        let found = found.unwrap();
        if !self.pictures.contains(&found) {
            let (land, state) = found.as_ref().expect("the save is gone");
            let differences = self.pictures.iter().flatten().map(|picture| {
                let chunks = land.0.keys().filter(|&chunk| land.0[chunk] != picture.0.0[chunk]);
                chunks
                    .map(|&chunk| Some(chunk))
                    .chain((*state != picture.1).then_some(None))
                    .collect()
            });
            let differences: Vec<Vec<_>> = differences.collect();
            let mut single = differences.iter().filter(|items| items.len() == 1);
            assert!(single.any(|items| self.excuses(items[0])), "they differ in {differences:?}");
        }
        found
    }
}

pub fn recovery(data: &[u8]) {
    let dice = &mut Dice::new(data);
    let (mut flash, can_await) = flash_of(dice);
    let mut buffer = vec![0; dice.pick(&[900, 900, 4096])];
    let rot = dice.pick(&[Rot::Never, Rot::Never, Rot::ToCome]);
    let expected = &mut Expected { pictures: vec![None], rot, was_told: false, loss: None };
    loop {
        flash.unplug();
        let found = expected.check(&mut Either::open(flash.clone(), can_await && dice.any()));
        expected.pictures = vec![found.clone()];
        let start = flash.geometry.erase_size as usize;
        assert!(flash.bytes[..start].iter().all(|&byte| byte == 0xFF), "written outside the range");
        if let Some(saved) =
            parse(&flash.bytes[start..], flash.geometry.erase_size).filter(|_| !flash.has_ecc)
        {
            assert_eq!(
                saved.map(|saved| saved.state),
                found.as_ref().map(|picture| picture.1.clone())
            );
        }
        if !dice.has_more() {
            return;
        }
        check_other_layouts(&flash, found.is_some());
        let world = World::with_window(Terrain::NEW, &mut buffer[..], HOME).unwrap();
        let journal = Either::open(flash, can_await && dice.any());
        let mut game = Game { journal, world, now: (untouched(), vec![]), expected };
        game.load();
        while dice.has_more() && game.play(dice) {
            game.check_window();
        }
        flash = game.journal.flash().clone();
    }
}

/// No slot of a range that was divided anew, moved or shortened may pass for empty.
fn check_other_layouts(flash: &Flash, has_save: bool) {
    let Geometry { erase_size, capacity, .. } = flash.geometry;
    let mut layouts = vec![(erase_size..capacity, 2)];
    // A save that lies wholly outside the new range is not seen.
    if capacity >= 7 * erase_size {
        layouts.extend([(0..capacity, 1), (erase_size..capacity - 2 * erase_size, 1)]);
    }
    for (range, slots) in layouts {
        match Journal::in_slot(flash.clone(), range, slots - 1, slots).inspect() {
            Err(StreamError::Refused(Error::Invalid(_))) => {}
            Err(StreamError::Refused(error)) if has_save => {
                assert_eq!(field_of(error), Field::Range)
            }
            other => assert!(!has_save && other.is_err()),
        }
    }
}

fn may_have_committed(error: Failure) -> bool {
    matches!(error, StreamError::Io(_)) || is_damage(&error)
}

struct Game<'a> {
    journal: Either,
    world: Roamed<'a>,
    now: Picture,
    expected: &'a mut Expected,
}

impl Game<'_> {
    /// Does one thing, and says whether the power is still on.
    fn play(&mut self, dice: &mut Dice<'_>) -> bool {
        let flash = self.journal.flash();
        match dice.below(72) {
            0..22 => self.edit(dice),
            22..34 => self.travel(dice),
            34..52 => {
                return self.step(dice.pick(&[1, 40, 200, 700, usize::MAX]))
                    != Err(StreamError::Io(PowerCut));
            }
            52..58 => {
                let mut steps = (0..20_000).map(|_| self.step(usize::MAX));
                let last =
                    steps.find(|step| *step != Ok(Step::Pending)).expect("it never finishes");
                return last != Err(StreamError::Io(PowerCut));
            }
            58..60 => self.now.1 = vec![dice.any(); dice.pick(&[0, 1, 5, 5, 300])],
            60..62 => {
                let scale = dice.pick(&[60, 300, 2000]);
                flash.power = Some(dice.below(scale));
            }
            62 => flash.good_reads = Some(dice.below(24)),
            63 => flash.good_writes = Some(dice.below(12)),
            64..67 => self.spoil(dice),
            67 if dice.any() => self.reset(),
            67 => return self.delete(),
            68 => self.load_whole(),
            69 => self.load(),
            _ => return false,
        }
        true
    }

    fn spoil(&mut self, dice: &mut Dice<'_>) {
        let flash = self.journal.flash();
        let written: Vec<_> =
            (0..flash.bytes.len()).filter(|&at| flash.bytes[at] != 0xFF).collect();
        match self.expected.rot {
            Rot::Never if dice.below(3) != 0 => flash.right_reads = Some(dice.below(24)),
            Rot::Never => {
                let worn = dice.below(flash.bytes.len());
                flash.worn = worn..worn + dice.pick(&[0, 1, 1, 30]);
            }
            Rot::ToCome if written.len() > 200 => {
                flash.bytes[dice.pick(&written)] ^= 1 << dice.below(8);
                self.expected.rot = Rot::Flipped;
            }
            _ => {}
        }
    }

    fn check_window(&mut self) {
        // An edit is refused while the window has holes, and then its cells mean nothing.
        let pos = self.world.bounds().min;
        if matches!(self.world.record_mut(pos, 999), Err(Error::Evicted { .. })) {
            return;
        }
        for (chunk, contents) in Model::of_world(&self.world).0 {
            if self.now.0.0[&chunk] != contents {
                assert!(self.expected.excuses(Some(chunk)), "chunk {chunk:?} is wrong");
                self.now.0.0.insert(chunk, contents);
            }
        }
    }

    /// Notes that the game has heard of damage, which there must be.
    fn hear(&mut self, error: &Failure) {
        assert!(is_damage(error) && self.expected.rot == Rot::Flipped, "{error}");
        self.expected.was_told = true;
    }

    /// Loads as often as it takes. After each error nothing may be saved.
    fn load(&mut self) {
        for _ in 0..5 {
            let Err(error) = self.journal.resume(&mut self.world) else {
                return self.take_in_loaded();
            };
            assert_eq!(
                Model::of_world(&self.world),
                Model::of_base(&Terrain::NEW, self.world.window())
            );
            if self.expected.pictures.iter().all(Option::is_some) {
                let written = self.journal.flash().work_done;
                assert!(self.journal.step(&mut self.world, &[], 99).is_err());
                assert_eq!(self.journal.flash().work_done, written);
            }
            if error != StreamError::Io(Fault::Glitch) {
                assert!(is_damage(&error), "{error}");
                self.expected.was_told = true;
                let _ = self.journal.salvage();
            }
        }
        panic!("it never loads");
    }

    /// Goes on from whichever commit has been loaded.
    fn take_in_loaded(&mut self) {
        let seen = Model::of_world(&self.world);
        let Flash { good_reads, right_reads, .. } = *self.journal.flash();
        self.journal.flash().good_reads = None;
        self.journal.flash().right_reads = None;
        let loaded = self.expected.check(&mut self.journal);
        if loaded.is_none() {
            self.world.reset(HOME).unwrap();
        }
        if let Some((land, _)) = &loaded {
            let mut wrong = seen.0.keys().filter(|&chunk| seen.0[chunk] != land.0[chunk]);
            assert!(wrong.all(|&chunk| self.expected.excuses(Some(chunk))));
        }
        // Looking at all of it has tied the journal to another world.
        self.journal.resume(&mut self.world).unwrap();
        self.now = loaded.unwrap_or((untouched(), vec![]));
        self.journal.flash().good_reads = good_reads;
        self.journal.flash().right_reads = right_reads;
    }

    /// Replaces the world by a whole save of its window.
    fn load_whole(&mut self) {
        let (mut buffer, mut file, scratch) = ([0; 512], [0; 512], &mut Scratch::new());
        let mut other =
            World::with_window(Terrain::NEW, &mut buffer[..], self.world.window()).unwrap();
        other.set(other.bounds().max, pocketvox::Block::of::<9>()).unwrap();
        save::write(&other, &[], &mut file[..], scratch).unwrap();
        save::load(&mut self.world, &file[..], scratch).unwrap();
        self.now.0 = untouched();
        self.now.0.0.extend(Model::of_world(&other).0);
    }

    fn edit(&mut self, dice: &mut Dice<'_>) {
        let (world, value) = (&mut self.world, dice.value());
        let (pos, chunk) = (dice.pos(world.bounds()), dice.pos(world.window()));
        let before = Model::of_world(world);
        let _ = match dice.below(8) {
            0 | 1 => world.fill_box(dice.region(world.bounds()), value),
            2 => world.set_record(pos, 1, &dice.payload()),
            3 => world.revert_chunk(chunk),
            4 if dice.any() => world.remove_records(pos).map(drop),
            4 => {
                world.mark_saved();
                Ok(())
            }
            _ => world.set(pos, value),
        };
        let after = Model::of_world(world).0.into_iter();
        self.now.0.0.extend(after.filter(|(chunk, contents)| before.0[chunk] != *contents));
    }

    fn travel(&mut self, dice: &mut Dice<'_>) {
        let (to, from) = ([dice.between(-3, 1), -1, dice.between(0, 1)], self.world.window());
        let written = self.journal.flash().work_done;
        let moved = self.journal.travel(&mut self.world, to);
        assert_eq!(self.world.window().min, if moved.is_ok() { to } else { from.min });
        assert_eq!(self.journal.flash().work_done, written);
        match moved {
            Ok(())
            | Err(StreamError::Io(Fault::Glitch) | StreamError::Refused(Error::Full { .. })) => {}
            Err(error) => self.hear(&error),
        }
    }

    fn step(&mut self, bytes: usize) -> Result<Step, Failure> {
        let Flash { erases, bytes_written, .. } = *self.journal.flash();
        let step = self.journal.step(&mut self.world, &self.now.1, bytes);
        let flash = self.journal.flash();
        let Geometry { read_size, write_size, erase_size, .. } = flash.geometry;
        assert!(flash.erases <= erases + 1 || erase_size == 1);
        let unit = read_size.max(write_size) as usize;
        let least = 2 * budget::journal_entry(400) + budget::journal_commit(self.now.1.len(), unit);
        assert!(flash.bytes_written - bytes_written <= bytes.max(least).saturating_add(5 * unit));
        let has_written = flash.bytes_written != bytes_written;
        match step {
            Ok(Step::Done) => {
                assert!(!self.world.has_unsaved());
                self.expected.pictures = vec![Some(self.now.clone())];
            }
            // A step can commit, and then go on to a move that fails or is not over.
            Ok(_)
            | Err(StreamError::Io(_) | StreamError::Refused(Error::NotKept | Error::Full { .. })) =>
                {}
            Err(error) => self.hear(&error),
        }
        if has_written && !self.world.has_unsaved() || step.is_err_and(may_have_committed) {
            let now = Some(self.now.clone());
            self.expected
                .pictures
                .extend(Some(now).filter(|now| self.expected.pictures.last() != Some(now)));
        }
        step
    }

    fn reset(&mut self) {
        self.world.reset(self.world.window()).unwrap();
        self.now.0 = untouched();
    }

    fn delete(&mut self) -> bool {
        self.reset();
        let deleted = self.journal.delete();
        match deleted {
            Ok(()) => self.expected.pictures = vec![None],
            Err(StreamError::Refused(error)) => {
                assert!(matches!(error, Error::NotKept | Error::Full { .. }))
            }
            Err(StreamError::Io(_)) => self.expected.pictures.push(None),
        }
        // After a failed deletion the save is not loaded, so the game starts again.
        deleted.is_ok()
    }
}
