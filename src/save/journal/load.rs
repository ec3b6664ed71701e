//! Reading the journal: its state, its chunks into a world, and single chunks back from it.

use super::followed::Followed;
use super::frames::{Source, Span, Stored, address_of, settle};
use super::locate::{Batch, Filter};
use super::{Book, Draft};
use crate::codec::stream::{Input, Progress};
use crate::error::{Error, Field, Invariant};
use crate::grid::{Pos, Region};
use crate::save::{self, Info};
use crate::storage::log::{Bank, Commit, FrameCheck, Hash, Label, Port, Stop};

/// How far a load has got. Both walks go from the newest entry back, so that each chunk is read
/// once, and the world never holds more than it will in the end.
pub(super) enum Loading {
    Beginning,
    /// Making stubs, from this entry on.
    Outside(u32),
    Inside(u32),
    /// Hashing what is left of the state.
    State(Option<Span>, Hash),
}

impl Book {
    /// The save that `Banks` left, ready to be read in one piece.
    pub(super) fn whole<'a, 'b>(&self, port: &'a mut Port<'b>) -> Result<Source<'a, 'b>, Stop> {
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

    /// Widens `extent` to the chunks of the entries from `next` back.
    pub(super) fn extend(
        &self,
        port: &mut Port<'_>,
        next: &mut Option<u32>,
        extent: &mut Region,
    ) -> Result<(), Stop> {
        self.check_readable(port)?;
        let Some(commit) = self.commit() else {
            *extent = self.inspect(port)?.window;
            return Ok(());
        };
        let next = next.get_or_insert(commit.state.previous);
        while *next != 0 {
            let entry = Stored::at(port, &commit.bank, *next)?;
            (*extent, *next) = (extent.union(Region::at(entry.chunk)), entry.frame.previous);
        }
        Ok(())
    }

    /// Stops following any world, and guards the save until a load has succeeded.
    pub(super) fn close(&mut self) {
        if self.draft != Draft::Nothing || self.is_busy {
            self.lose_draft();
        }
        (self.token, self.is_open, self.is_busy, self.repointing) = (0, false, false, None);
        (self.backlog, self.taken) = (usize::MAX, Filter::EMPTY);
    }

    #[inline(always)]
    pub(super) fn load(
        &mut self,
        port: &mut Port<'_>,
        world: &mut Followed<'_>,
        loading: &mut Loading,
    ) -> Result<(), Stop> {
        loop {
            let commit = self.commit().must()?;
            match loading {
                Loading::Beginning => {
                    check_label(port, &commit.bank, world.label())?;
                    world.engine.clear();
                    *loading = Loading::Outside(commit.state.previous);
                }
                Loading::Outside(0) => {
                    world.engine.visit_outside(&mut |store, kept| {
                        if kept.address == 0 {
                            store.forget(kept);
                        }
                        true
                    });
                    *loading = Loading::Inside(commit.state.previous);
                }
                Loading::Outside(next) => make_stubs(port, world, &commit.bank, next)?,
                Loading::Inside(0) => *loading = Loading::State(None, Hash::NEW),
                Loading::Inside(next) => {
                    let entry = &Stored::at(port, &commit.bank, *next)?;
                    if world.engine.is_clean(&entry.chunk) {
                        install(port, world, &commit.bank, entry)?;
                    }
                    *next = entry.frame.previous;
                }
                Loading::State(span, hash) => return self.finish_load(port, world, span, hash),
            }
        }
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
        while let Some(index) = world.engine.store.first_due() {
            world.engine.store.set_due(index, false);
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

/// Makes stubs for one batch of chunks outside the window, unless a newer entry has made them. For
/// now, one with no address stands for a chunk that is the base's again.
#[inline(never)]
fn make_stubs(
    port: &mut Port<'_>,
    world: &mut Followed<'_>,
    bank: &Bank,
    next: &mut u32,
) -> Result<(), Stop> {
    let (mut batch, window) = (Batch::new(), world.window());
    let gathered =
        batch.gather(port, bank, next, &mut { u32::MAX }, &mut |chunk| !window.contains(*chunk));
    world.engine.visit_outside(&mut |_, kept| {
        batch.take(&kept.chunk);
        !batch.is_empty()
    });
    while let Some((chunk, address)) = &batch.pop() {
        world.add_stub(chunk, *address).map_err(|error| port.refuse(error))?;
    }
    gathered
}

/// Checks an entry, and gives it to its chunk.
#[inline(always)]
pub(super) fn install(
    port: &mut Port<'_>,
    world: &mut Followed<'_>,
    bank: &Bank,
    entry: &Stored,
) -> Result<(), Stop> {
    check(port, bank, entry)?;
    let Span { address, len } = entry.changes;
    let installed =
        Input::run(&mut Source(port, entry.changes), Progress::at(address.into()), |input| {
            input.limit = (address + len).into();
            world.install(&entry.chunk, input)
        });
    settle(port, installed)
}

#[inline(never)]
fn check(port: &mut Port<'_>, bank: &Bank, entry: &Stored) -> Result<(), Stop> {
    port.expect_reads(bank.start + entry.frame.offset, entry.frame.len())?;
    FrameCheck::new(bank, &entry.frame).finish(port, bank)
}
