//! Loading the last commit into a world.

use super::{Job, identity};
use crate::error::{Error, Field};
use crate::grid::Region;
use crate::storage::banks::Status;
use crate::storage::log::{Cursor, Flaw, Label, Port, Stop};

/// How far a load has got.
pub(super) enum Load {
    Beginning,
    /// Reading the save that `Banks` left.
    Whole,
    /// Reading the chunks in the window.
    Fetching(Cursor),
    /// Looking for a chunk outside it.
    Surveying(Cursor),
}

impl Job<'_, '_> {
    /// If it `resumes`, the window goes to where it was saved.
    pub(super) fn load(&mut self, load: &mut Load, resumes: bool) -> Result<(), Stop> {
        if matches!(load, Load::Beginning) {
            self.begin_load(load, resumes)?;
        }
        if let Load::Fetching(cursor) = load {
            self.fetch(cursor)?;
            *load = Load::Surveying(Cursor::new(Region::ALL));
        }
        match load {
            Load::Whole => self.load_whole(),
            Load::Surveying(cursor) => self.end_load(cursor),
            // The slot is empty.
            _ => Ok(()),
        }
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn begin_load(&mut self, load: &mut Load, resumes: bool) -> Result<(), Stop> {
        let Self { engine, port, world } = self;
        engine.close();
        engine.log.rewind(port);
        engine.refresh(port)?;
        let here = world.window().min;
        if engine.log.status() == Status::Empty {
            let is_stale = world.link().is_from_save;
            return if is_stale { port.pass_on(engine.clear(world, here)) } else { Ok(()) };
        }
        let saved = engine.inspect(port, None)?.window;
        if let Some(commit) = engine.log.commit() {
            check_label(port, commit.bank.label, world.label(), commit.bank.start)?;
        }
        // The window's place is missing only if it was lost to damage.
        let min = if resumes && saved != Region::EMPTY { saved.min } else { here };
        port.pass_on(engine.clear(world, min))?;
        *load = match engine.log.commit() {
            Some(_) => Load::Fetching(Cursor::new(world.window())),
            None => Load::Whole,
        };
        Ok(())
    }

    #[inline(never)] // As for `begin_load`.
    fn load_whole(&mut self) -> Result<(), Stop> {
        self.engine.decode_whole(self.port, &mut |input| self.world.load_whole(input))?;
        // No chunk of it is in the log yet.
        self.engine.is_replacing = true;
        self.open(Region::EMPTY);
        Ok(())
    }

    #[inline(never)] // As for `begin_load`.
    fn end_load(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        let log = &mut self.engine.log;
        let window = self.world.window();
        let outside = log.index.next(self.port, cursor, &mut |row| window.contains(row.key))?;
        if let Some(address) = log.index.damage.untold.take().filter(|_| !log.contents.is_salvaged)
        {
            log.contents.flaw = Some(Flaw::damage(address));
            return Err(self.port.reject(Field::Frame, 0, address));
        }
        self.open(if outside.is_some() { Region::ALL } else { Region::EMPTY });
        Ok(())
    }

    /// Follows the world from now on. The chunks in `absent` may be only in the log.
    fn open(&mut self, absent: Region) {
        self.engine.token = self.engine.stamp(&mut self.world);
        self.world.link().evicted = absent;
        self.world.link().is_from_save = true;
    }
}

fn check_label(port: &mut Port<'_>, saved: Label, current: Label, at: u32) -> Result<(), Stop> {
    let [saved_cell_bytes, saved_edge, ..] = saved;
    let [cell_bytes, edge, ..] = current;
    if saved_cell_bytes != cell_bytes {
        Err(port.reject(Field::CellType, saved_cell_bytes.into(), at + 6))
    } else if saved_edge != edge {
        Err(port.reject(Field::Edge, saved_edge.into(), at + 7))
    } else if saved != current {
        Err(port.refuse(Error::WrongBase { saved: identity(&saved), current: identity(&current) }))
    } else {
        Ok(())
    }
}
