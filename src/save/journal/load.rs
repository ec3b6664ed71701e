//! Reading the journal: its state, its chunks into a world, and single chunks back from it.

use super::followed::Followed;
use super::frames::{Source, Span, Stored, address_of, settle};
use super::front::Work;
use super::locate::Filter;
use super::stubs::Stubbing;
use super::{Book, Draft};
use crate::codec::stream::Progress;
use crate::error::{Error, Field, Invariant};
use crate::grid::{Place, Pos, Region};
use crate::save::read::load_erased;
use crate::save::{self, Info};
use crate::storage::banks::Status;
use crate::storage::log::{Bank, Commit, FrameCheck, Hash, Label, Port, Stop};
use crate::world::Step;

/// How far a load has got. Both walks go from the newest entry back, so that each chunk is read
/// once, and the world never holds more than it will in the end.
pub(super) enum Loading {
    Beginning {
        /// Whether the window goes to where it was saved.
        resumes: bool,
    },
    /// The save that `Banks` left.
    Whole,
    Outside(Stubbing),
    Inside(u32),
    /// Hashing what is left of the state.
    State(Option<Span>, Hash),
    Over,
}

impl Book {
    /// The save that `Banks` left, ready to be read in one piece.
    fn whole<'a, 'b>(&self, port: &'a mut Port<'b>) -> Result<Source<'a, 'b>, Stop> {
        let (address, len) = self.contents.whole.must()?;
        port.expect_reads(address, len)?;
        Ok(Source(port, Span { address, len }))
    }

    /// The window and the game's state in a commit.
    fn state_of(port: &mut Port<'_>, commit: &Commit) -> Result<(Region, Span), Stop> {
        let mut span = Span::payload(&commit.bank, &commit.state);
        Ok((span.window(port)?, span))
    }

    #[inline(never)]
    pub(super) fn inspect(&self, port: &mut Port<'_>) -> Result<Info, Stop> {
        self.check_readable(port)?;
        let Some(commit) = self.commit() else {
            let info = save::inspect(self.whole(port)?);
            return settle(port, info);
        };
        let (window, state) = Self::state_of(port, commit)?;
        let [cell_bytes, edge, identity @ ..] = commit.bank.label;
        Ok(Info {
            len: commit.end as usize,
            identity: u32::from_le_bytes(identity),
            window,
            edge: edge.into(),
            cell_bytes: cell_bytes.into(),
            state_len: state.len as usize,
        })
    }

    /// Reads the game's state to the start of `buffer`, and returns its length.
    #[inline(never)]
    pub(super) fn read_state(&self, port: &mut Port<'_>, buffer: &mut [u8]) -> Result<usize, Stop> {
        self.check_readable(port)?;
        let Some(commit @ Commit { bank, state: frame, .. }) = self.commit() else {
            let len = save::read_state(self.whole(port)?, buffer).map(<[u8]>::len);
            return settle(port, len);
        };
        port.expect_reads(frame.payload_at(bank), frame.len())?;
        FrameCheck::new(bank, frame).finish(port, bank)?;
        let state = Self::state_of(port, commit)?.1;
        let needed = state.len as usize;
        let room =
            buffer.get_mut(..needed).ok_or_else(|| port.refuse(Error::SliceTooShort { needed }))?;
        port.fill(state.address, room, 0).map(|()| needed)
    }

    /// Stops following any world, and guards the save until a load has succeeded.
    fn close(&mut self) {
        if self.draft != Draft::Nothing || self.is_busy {
            self.lose_draft();
        }
        (self.token, self.is_open, self.is_busy, self.repointing) = (0, false, false, None);
        (self.backlog, self.pace, self.taken) = (usize::MAX, 1, Filter::EMPTY);
    }

    #[inline(never)]
    pub(super) fn load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        work: &mut Work,
    ) -> Result<(), Stop> {
        loop {
            match &mut work.loading {
                Loading::Beginning { resumes: resumes @ true } => {
                    self.restore_window(port, world)?;
                    *resumes = false;
                }
                Loading::Beginning { .. } => self.begin_load(port, world, &mut work.loading)?,
                Loading::Whole => return self.load_whole(port, world),
                Loading::Outside(stubbing) => {
                    let commit = self.commit().must()?;
                    if stubbing.advance(port, world, commit, &mut work.batch)? == Step::Done {
                        work.loading = Loading::Inside(commit.state.previous);
                    }
                }
                Loading::Inside(0) => work.loading = Loading::State(None, Hash::NEW),
                Loading::Inside(next) => {
                    if let Some(target) = aim_inside(
                        port,
                        world,
                        &self.commit().must()?.bank,
                        next,
                        &mut work.target,
                    )? {
                        install(port, world, target)?;
                    }
                }
                Loading::State(span, hash) => return self.finish_load(port, world, span, hash),
                Loading::Over => return Ok(()),
            }
        }
    }

    #[inline(never)]
    fn restore_window(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
    ) -> Result<(), Stop> {
        if self.status() == Status::Empty {
            return Ok(());
        }
        self.close();
        let min = self.inspect(port)?.window.min;
        world.reset_at(&min).map_err(|error| port.refuse(error))
    }

    #[inline(never)]
    fn begin_load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        loading: &mut Loading,
    ) -> Result<(), Stop> {
        if self.status() == Status::Empty {
            *loading = Loading::Over;
            return Ok(());
        }
        self.close();
        self.check_readable(port)?;
        *loading = match self.commit() {
            Some(commit) => {
                check_label(port, &commit.bank, world.label())?;
                world.engine.clear();
                Loading::Outside(Stubbing::new(commit))
            }
            None => Loading::Whole,
        };
        Ok(())
    }

    #[inline(never)]
    fn load_whole(&mut self, port: &mut Port<'_>, world: &mut Followed<'_>) -> Result<(), Stop> {
        let span = self.whole(port)?.1;
        span.feed(port, Progress::CHECKSUMMED, |input| {
            load_erased(input, &mut world.engine, world.bench)
        })?;
        self.is_open = true;
        Ok(())
    }

    #[inline(never)]
    fn finish_load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        span: &mut Option<Span>,
        hash: &mut Hash,
    ) -> Result<(), Stop> {
        let commit = self.commit().must()?;
        let span = match span {
            Some(span) => span,
            None => span.insert(Self::state_of(port, commit)?.1),
        };
        while span.len != 0 {
            let piece = port.piece(span.address, span.len, 0)?;
            hash.update(piece);
            span.skip(piece.len() as u32);
        }
        let words = [commit.bank.start + commit.end, commit.fingerprint()];
        (self.state_hash, self.is_open) = (*hash, true);
        while let Some(index) = world.engine.store.next_due(0) {
            world.engine.store.take_due(index);
        }
        world.engine.store.mark_saved();
        self.stamp(world, words);
        Ok(())
    }

    /// The entry that a chunk's address leads to, and its bank.
    #[inline(never)]
    pub(super) fn stored(
        &self,
        port: &mut Port<'_>,
        chunk: &Pos,
        address: u32,
    ) -> Result<(Bank, Stored), Stop> {
        let banks =
            [self.commit().map(|commit| &commit.bank), self.repointing.as_ref().map(|it| &it.old)];
        let bank = *banks
            .into_iter()
            .flatten()
            .find(|bank| address_of(bank, address >> 1) == address)
            .must()?;
        let entry = Stored::at(port, &bank, address >> 1)?;
        if entry.chunk != *chunk {
            return Err(port.reject(
                Field::Position,
                entry.chunk[0] as u32,
                entry.frame.payload_at(&bank),
            ));
        }
        Ok((bank, entry))
    }
}

#[inline(never)]
fn check_label(
    port: &mut Port<'_>,
    bank: &Bank,
    [cell_bytes, edge, current @ ..]: Label,
) -> Result<(), Stop> {
    let [saved_cell_bytes, saved_edge, saved @ ..] = bank.label;
    let [saved, current] = [saved, current].map(u32::from_le_bytes);
    if saved_cell_bytes != cell_bytes {
        Err(port.reject(Field::CellType, saved_cell_bytes.into(), bank.start + 6))
    } else if saved_edge != edge {
        Err(port.reject(Field::Edge, saved_edge.into(), bank.start + 7))
    } else if saved != current {
        Err(port.refuse(Error::WrongBase { saved, current }))
    } else {
        Ok(())
    }
}

/// An entry that was checked, and the place that it is for.
pub(super) struct Target {
    place: Place,
    changes: Span,
}

impl Target {
    /// Once this has passed, the entry can be read with no wait.
    #[inline(never)]
    pub(super) fn of(
        port: &mut Port<'_>,
        world: &Followed<'_>,
        bank: &Bank,
        entry: &Stored,
    ) -> Result<Self, Stop> {
        port.expect_reads(bank.start + entry.frame.offset, entry.frame.len())?;
        FrameCheck::new(bank, &entry.frame).finish(port, bank)?;
        Ok(Self { place: world.engine.place_for(&entry.chunk).must()?, changes: entry.changes })
    }
}

/// Goes past the entry at `next`, and aims at it if it is the newest of a chunk in the window.
#[inline(never)]
fn aim_inside<'a>(
    port: &mut Port<'_>,
    world: &Followed<'_>,
    bank: &Bank,
    next: &mut u32,
    target: &'a mut Option<Target>,
) -> Result<Option<&'a Target>, Stop> {
    let entry = &Stored::at(port, bank, *next)?;
    *target = world
        .engine
        .is_clean(&entry.chunk)
        .then(|| Target::of(port, world, bank, entry))
        .transpose()?;
    *next = entry.frame.previous;
    Ok(target.as_ref())
}

#[inline(never)]
pub(super) fn install(
    port: &mut Port<'_>,
    world: &mut Followed<'_>,
    Target { place, changes }: &Target,
) -> Result<(), Stop> {
    changes.feed(port, Progress::at(changes.address.into()), |input| {
        input.limit = (changes.address + changes.len).into();
        world.install(place, input)
    })
}
