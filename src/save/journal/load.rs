//! Loading the last commit into a world.

use super::fetch::{damage_at, decode};
use super::{Tie, identity};
use crate::codec::stream::Progress;
use crate::error::{Error, Field};
use crate::grid::{Pos, Region};
use crate::save::chunks::Chunks;
use crate::storage::banks::Status;
use crate::storage::log::{Cursor, Flaw, Label, Port, Stop};

/// How far a load has got.
pub(super) struct Load {
    stage: Stage,
    /// Whether the window goes to where it was saved.
    resumes: bool,
    /// Whether the game knows that the save is damaged.
    is_salvaged: bool,
}

enum Stage {
    Closing,
    Scanning,
    /// Reading the save that `Banks` left, with the window at this chunk.
    Whole(Pos),
    /// Reading the chunks in the window.
    Fetching(Cursor),
    /// Looking for a chunk outside it.
    Surveying(Cursor),
    Over,
}

impl Load {
    pub(super) const fn new(resumes: bool) -> Self {
        Self { stage: Stage::Closing, resumes, is_salvaged: false }
    }

    fn begin_survey(&mut self) {
        self.stage = Stage::Surveying(Cursor::new(Region::ALL));
    }
}

impl Tie {
    pub(super) fn load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        load: &mut Load,
    ) -> Result<(), Stop> {
        loop {
            match &mut load.stage {
                &mut Stage::Whole(min) => return self.load_whole(port, world, min),
                Stage::Fetching(cursor) => {
                    self.fetch(port, world, cursor)?;
                    load.begin_survey();
                }
                Stage::Surveying(cursor) => {
                    return self.end_load(port, world, cursor, load.is_salvaged);
                }
                Stage::Over => return Ok(()),
                Stage::Closing | Stage::Scanning => self.begin_load(port, world, load)?,
            }
        }
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn load_whole(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        min: Pos,
    ) -> Result<(), Stop> {
        let reading = &mut self.whole(port)?;
        port.heed(self.clear(world, min))?;
        decode(port, reading, Progress::CHECKSUMMED, &mut |input| world.load_whole(input))?;
        // No chunk of it is in the store yet.
        self.is_replacing = true;
        self.open(world, false);
        Ok(())
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn end_load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        cursor: &mut Cursor,
        is_salvaged: bool,
    ) -> Result<(), Stop> {
        let has_more = self.next_outside(port, world.window(), cursor)?.is_some();
        if let Some(address) = self.store.index.damage.untold.take().filter(|_| !is_salvaged) {
            self.store.contents.flaw = Some(Flaw::damage(address));
            return Err(port.refuse(damage_at(address)));
        }
        self.open(world, has_more);
        Ok(())
    }

    /// Stops following any world, and guards the save until a load has succeeded.
    pub(super) fn close(&mut self) {
        self.token = None;
        self.may_replace = false;
        self.is_replacing = false;
        self.pace.rest = 0;
    }

    fn open(&mut self, world: &mut Chunks<'_>, has_chunks_outside: bool) {
        self.token = self.stamp(world);
        let link = world.link();
        link.absent = if has_chunks_outside { Region::ALL } else { Region::EMPTY };
        link.is_from_save = true;
    }

    /// Makes the world its base, with its window at `min`.
    pub(super) fn clear(&self, world: &mut Chunks<'_>, min: Pos) -> Result<(), Error> {
        // No journal has this token, so none takes the world for the one that it was following.
        self.stamp(world);
        let link = world.link();
        link.was_reset = false;
        link.is_from_save = false;
        link.may_drop = false;
        link.has_holes = false;
        link.absent = Region::EMPTY;
        link.expected = Region::EMPTY;
        world.clear_at(min)
    }

    #[inline(never)] // Its frame would lie under every install, past 2 KiB of stack.
    fn begin_load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Chunks<'_>,
        load: &mut Load,
    ) -> Result<(), Stop> {
        if matches!(load.stage, Stage::Closing) {
            self.close();
            load.is_salvaged = self.store.index.damage.met.is_some();
            self.store.rewind(port);
            load.stage = Stage::Scanning;
        }
        self.refresh(port)?;
        let here = world.window().min;
        if self.store.status() == Status::Empty {
            if world.link().is_from_save {
                port.heed(self.clear(world, here))?;
            }
            load.stage = Stage::Over;
            return Ok(());
        }
        self.check_readable(port)?;
        let saved_window = match self.store.commit() {
            Some(commit) => {
                check_label(port, commit.bank.label, world.label(), commit.bank.start)?;
                commit.notes.window
            }
            None => Some(self.inspect(port)?.window),
        };
        let min = saved_window.filter(|_| load.resumes).map_or(here, |window| window.min);
        let window = port.heed(world.window_at(min))?;
        if self.store.commit().is_none() {
            load.stage = Stage::Whole(min);
        } else {
            port.heed(self.clear(world, min))?;
            load.stage = Stage::Fetching(Cursor::new(window));
        }
        Ok(())
    }
}

fn check_label(
    port: &mut Port<'_>,
    saved: Label,
    current: Label,
    address: u32,
) -> Result<(), Stop> {
    let [saved_cell_bytes, saved_edge, ..] = saved;
    let [cell_bytes, edge, ..] = current;
    if saved_cell_bytes != cell_bytes {
        Err(port.reject(Field::CellType, saved_cell_bytes.into(), address + 6))
    } else if saved_edge != edge {
        Err(port.reject(Field::Edge, saved_edge.into(), address + 7))
    } else if saved != current {
        Err(port.refuse(Error::WrongBase { saved: identity(&saved), current: identity(&current) }))
    } else {
        Ok(())
    }
}
