//! What an edit works on while it is under way. On small machines it lies in the world and not on the
//! stack, which has 1 KiB for the longest chain of calls.

use super::Engine;
use super::plan::{Depth, Plan};
use crate::bits::SlotSet;
use crate::error::Invariant;
use crate::grid::{Place, Region};
use crate::palette::{Row, Survey};
use crate::world::store::{Refusal, Slot};

type RecordTidier = fn(&mut Engine<'_>, &mut Work, Depth, bool);

/// It holds no data from one step of an edit to the next.
pub(in crate::world) struct Work {
    /// On small machines it is set only once a slot may have records, so that a game with none links
    /// none of that code.
    pub(super) tidy_records: Option<RecordTidier>,
    pub(super) place: Place,
    pub(super) old: Slot,
    pub(super) plan: Plan,
    pub(super) room: Room,
}

#[allow(clippy::large_enum_variant, reason = "there is no heap to put the larger in")]
pub(super) enum Room {
    Survey(Survey),
    Rows(Row, SlotSet),
}

impl Work {
    /// How many a world holds.
    pub(in crate::world) const IN_WORLD: usize = (usize::BITS < 64) as usize;

    const RECORD_TIDIER: RecordTidier =
        |engine, work, depth, may_grow| engine.tidy_records(work, depth, may_grow);

    pub(in crate::world) const NEW: Self = Self {
        tidy_records: if Self::IN_WORLD == 0 { Some(Self::RECORD_TIDIER) } else { None },
        place: Place { index: 0, chunk: [0; 3], cells: Region::at([0; 3]) },
        old: Slot::blank(0, 0, 0),
        plan: Plan::new(Slot::blank(0, 0, 0)),
        room: Room::Survey(Survey::NEW),
    };

    pub(super) const fn expect_records(&mut self) {
        self.tidy_records = Some(Self::RECORD_TIDIER);
    }
}

impl Room {
    #[inline(never)]
    pub(super) fn survey(&mut self) -> &mut Survey {
        loop {
            match self {
                Self::Survey(survey) => return survey,
                Self::Rows(..) => *self = const { Self::Survey(Survey::NEW) },
            }
        }
    }

    #[inline(never)]
    pub(super) fn rows(&mut self) -> (&mut Row, &mut SlotSet) {
        loop {
            match self {
                Self::Rows(row, set) => return (row, set),
                Self::Survey(_) => *self = const { Self::Rows([0; _], SlotSet::EMPTY) },
            }
        }
    }
}

impl Engine<'_> {
    /// Lends the work to `job`, which must not make room.
    #[inline(always)]
    pub(super) fn with_work<T>(
        &mut self,
        job: impl FnOnce(&mut Self, &mut Work) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        if Work::IN_WORLD == 0 {
            return job(self, &mut { Work::NEW });
        }
        let work = self.work.take().must()?;
        let result = job(self, work);
        self.work = Some(work);
        result
    }

    /// Makes the slot of the chunk at `index` the old one, and the start of the plan.
    #[inline(never)]
    pub(super) fn take_slot(&self, work: &mut Work, index: usize) {
        work.old = self.store.blocks().slot(index);
        work.plan = Plan::new(work.old);
    }

    /// [`Self::take_slot`], with its place.
    #[inline(never)]
    pub(super) fn take_chunk(&self, work: &mut Work, place: &Place) {
        work.place = *place;
        self.take_slot(work, place.index);
    }
}
