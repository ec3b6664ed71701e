//! An editor's core: stamps, cut and paste, and undo and redo in fixed buffers.
//!
//! `cargo run --example editor`

use heapless::{Deque, Vec};
use pocketvox::world::{Air, Scratch, Stamp};
use pocketvox::{Axis, Block, Error, Fixed, Flat, Record, Region, Transform, World, grid, save};

const EDGE: usize = 8;
const HISTORY_BYTES: usize = 1024;

type Site = World<Air<Block>, Fixed<2048>, EDGE>;

/// A stack of pictures, each of the changes in a box of chunks. It forgets the oldest to make room.
#[derive(Default)]
struct History {
    /// Each chunk's changes, after their length as a u16.
    bytes: Vec<u8, HISTORY_BYTES>,
    /// The chunks of each picture, and its length.
    pictures: Deque<(Region, usize), 16>,
}

impl History {
    fn push(
        &mut self,
        site: &Site,
        chunks: Region,
        scratch: &mut Scratch<Block, EDGE>,
    ) -> Result<(), Error> {
        let lens = chunks.positions().map(|chunk| Ok(2 + save::changes_len(site, chunk, scratch)?));
        let len = lens.sum::<Result<usize, Error>>()?;
        if len > HISTORY_BYTES {
            return Err(Error::Full { needed: len });
        }
        while self.pictures.is_full() || self.bytes.len() + len > HISTORY_BYTES {
            let (_, oldest) = self.pictures.pop_front().expect("the bytes belong to pictures");
            self.bytes.drain(..oldest);
        }
        let start = self.bytes.len();
        self.bytes.resize(start + len, 0).expect("room was made");
        self.pictures.push_back((chunks, len)).expect("room was made");
        let mut room = &mut self.bytes[start..];
        for chunk in chunks.positions() {
            let len = save::changes_len(site, chunk, scratch)? as u16;
            room.split_off_mut(..2).expect("it was measured").copy_from_slice(&len.to_le_bytes());
            save::write_changes(site, chunk, &mut room, scratch)?;
        }
        Ok(())
    }

    /// Puts the newest picture back into the site.
    fn restore(
        &mut self,
        site: &mut Site,
        scratch: &mut Scratch<Block, EDGE>,
    ) -> Result<(), Error> {
        let Some(&(chunks, len)) = self.pictures.back() else { return Ok(()) };
        // With the chunks freed first, what fitted before fits again.
        chunks.positions().try_for_each(|chunk| site.revert_chunk(chunk))?;
        let mut at = self.bytes.len() - len;
        while at < self.bytes.len() {
            save::apply_changes(site, &self.bytes[at + 2..], scratch)?;
            at += 2 + usize::from(u16::from_le_bytes([self.bytes[at], self.bytes[at + 1]]));
        }
        self.pictures.pop_back();
        self.bytes.truncate(self.bytes.len() - len);
        Ok(())
    }
}

struct Editor {
    site: Site,
    undone: History,
    done: History,
    scratch: Scratch<Block, EDGE>,
}

impl Editor {
    /// Makes one step of the history out of any edits within `cells`.
    fn edit(
        &mut self,
        cells: Region,
        edits: impl FnOnce(&mut Site) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.done.push(&self.site, grid::chunks_covering::<EDGE>(cells), &mut self.scratch)?;
        if let Err(error) = edits(&mut self.site) {
            self.done.restore(&mut self.site, &mut self.scratch)?;
            return Err(error);
        }
        self.undone = History::default();
        Ok(())
    }

    fn undo(&mut self) -> Result<(), Error> {
        step(&mut self.site, &mut self.done, &mut self.undone, &mut self.scratch)
    }

    fn redo(&mut self) -> Result<(), Error> {
        step(&mut self.site, &mut self.undone, &mut self.done, &mut self.scratch)
    }

    fn show(&self, title: &str) {
        println!("{title}: {} chests", self.site.records().count());
        for z in 0..4 {
            let sign =
                |x| ['.', '#', 'C'][usize::from(self.site.get([x, 0, z]).map_or(0, Block::kind))];
            println!("  {}", String::from_iter((0..24).map(sign)));
        }
    }
}

fn step(
    site: &mut Site,
    from: &mut History,
    to: &mut History,
    scratch: &mut Scratch<Block, EDGE>,
) -> Result<(), Error> {
    let Some(&(chunks, _)) = from.pictures.back() else { return Ok(()) };
    to.push(site, chunks, scratch)?;
    from.restore(site, scratch)
}

fn main() -> Result<(), Error> {
    let site = World::over_air(Fixed::new(), Region::sized([0; 3], [3, 1, 1]))?;
    let (done, undone) = Default::default();
    let mut editor = Editor { site, done, undone, scratch: Scratch::new() };

    // A piece can as well be a `Level` in ROM, or part of another world.
    let (air, wall, chest) = (Block::AIR, Block::of::<1>(), Block::of::<2>());
    let cells = [wall, wall, wall, wall, wall, chest, air, air];
    let nook = Flat::new(Region::sized([0; 3], [4, 1, 2]), &cells)?;
    let contents = [Record { pos: [1, 0, 1], kind: 1, payload: b"gold" }];

    let mirrored = Transform::IDENTITY.mirrored(Axis::X);
    for (x, transform) in [(0, Transform::IDENTITY), (6, mirrored), (12, Transform::turned(1))] {
        let stamp = Stamp::at([x, 0, 0]).transformed(transform).skipping_air();
        editor
            .edit(Region::sized([x, 0, 0], [4, 1, 4]), |site| site.stamp(&nook, contents, stamp))?;
    }
    editor.show("Stamped plain, mirrored and turned");

    let (cut, to) = (Region::sized([0; 3], [4, 1, 2]), [18, 0, 2]);
    editor.edit(cut.union(Region::sized(to, cut.size())), |site| {
        site.copy_within(cut, to)?;
        site.fill_box(cut, air)?;
        site.clear_records(cut)
    })?;
    editor.show("The first one cut and pasted");

    editor.undo()?;
    editor.undo()?;
    editor.show("Two steps undone");
    editor.redo()?;
    editor.show("One redone");
    assert_eq!(editor.site.record([1, 0, 1], 1), Some(&b"gold"[..]));
    assert_eq!(editor.site.records().count(), 3);
    Ok(())
}
