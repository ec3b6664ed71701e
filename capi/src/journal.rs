//! The journal, which saves a world while it is played.

use core::ffi::c_void;

use vox::save::Journal;
use vox::world::Step;

use crate::handle::{self, Handle, Kind, Site};
use crate::memory;
use crate::saves::{self, PvSaveInfo};
use crate::status::{PvStatus, given, status, tell};
use crate::storage::{Device, PvIsDamageFn, PvStorage, number_of};
use crate::types::PvPos;
use crate::world::{PvWorld, on_world};

pub const PV_JOURNAL_BYTES: usize = 2048;

pub struct PvJournal(Journal<Device>);

impl Handle for PvJournal {
    const KIND: Kind = Kind::Journal;
}

#[repr(C)]
pub struct PvJournalPlace {
    pub start: u32,
    pub end: u32,
    pub slot: u8,
    pub slots: u8,
    pub tear_size: u32,
    pub is_damage: PvIsDamageFn,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_open(
    memory: *mut c_void,
    memory_len: usize,
    storage: Option<&PvStorage>,
    place: Option<&PvJournalPlace>,
    journal: Option<&mut *mut PvJournal>,
) -> PvStatus {
    status(|| {
        let &PvJournalPlace { start, end, slot, slots, tear_size, is_damage } = given(place)?;
        let (device, out) = (Device::new(storage, is_damage, tear_size)?, given(journal)?);
        let site = Site::<_, ()>::new::<PV_JOURNAL_BYTES>(memory, memory_len, 0)?;
        *out = handle::seal(site.handle, || {
            PvJournal(Journal::in_slot(device, start..end, slot, slots.max(1)))
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_scan(
    journal: *mut PvJournal,
    found: Option<&mut u8>,
) -> PvStatus {
    status(|| {
        let found = given(found)?;
        *found = number_of(handle::unique(journal)?.0.scan()?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_inspect(
    journal: *mut PvJournal,
    state: *mut c_void,
    state_capacity: usize,
    info: Option<&mut PvSaveInfo>,
) -> PvStatus {
    status(|| {
        let PvJournal(journal) = handle::unique(journal)?;
        tell(info, journal.inspect()?.into());
        if !state.is_null() {
            journal.read_state(saves::cleared(state, state_capacity)?)?;
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_load(
    journal: *mut PvJournal,
    world: *mut PvWorld,
    scratch: *mut c_void,
    scratch_len: usize,
    found: Option<&mut u8>,
) -> PvStatus {
    status(|| {
        let PvJournal(journal) = handle::unique(journal)?;
        let loaded =
            on_world!(mut world => journal.load(world, memory::scratch(scratch, scratch_len)?))?;
        tell(found, number_of(loaded));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_resume(
    journal: *mut PvJournal,
    world: *mut PvWorld,
    scratch: *mut c_void,
    scratch_len: usize,
    found: Option<&mut u8>,
) -> PvStatus {
    status(|| {
        let PvJournal(journal) = handle::unique(journal)?;
        let loaded =
            on_world!(mut world => journal.resume(world, memory::scratch(scratch, scratch_len)?))?;
        tell(found, number_of(loaded));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_salvage(
    journal: *mut PvJournal,
    found: Option<&mut u8>,
) -> PvStatus {
    status(|| {
        tell(found, number_of(handle::unique(journal)?.0.salvage()?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_start_afresh(journal: *mut PvJournal) -> PvStatus {
    status(|| handle::unique(journal).map(|journal| journal.0.start_afresh()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_delete(journal: *mut PvJournal) -> PvStatus {
    status(|| Ok(handle::unique(journal)?.0.delete()?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_step(
    journal: *mut PvJournal,
    world: *mut PvWorld,
    state: *const c_void,
    state_len: usize,
    budget: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    done: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let (PvJournal(journal), state) =
            (handle::unique(journal)?, memory::bytes(state, state_len)?);
        let step = on_world!(mut world => {
            journal.step(world, state, budget, memory::scratch(scratch, scratch_len)?)
        })?;
        tell(done, step == Step::Done);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_save(
    journal: *mut PvJournal,
    world: *mut PvWorld,
    state: *const c_void,
    state_len: usize,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let (PvJournal(journal), state) =
            (handle::unique(journal)?, memory::bytes(state, state_len)?);
        Ok(on_world!(mut world => {
            journal.save(world, state, memory::scratch(scratch, scratch_len)?)
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_travel(
    journal: *mut PvJournal,
    world: *mut PvWorld,
    min: PvPos,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let PvJournal(journal) = handle::unique(journal)?;
        Ok(on_world!(mut world => {
            journal.travel(world, min.into(), memory::scratch(scratch, scratch_len)?)
        })?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_follow(
    journal: *mut PvJournal,
    world: *mut PvWorld,
    pos: PvPos,
    scratch: *mut c_void,
    scratch_len: usize,
    moved: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let PvJournal(journal) = handle::unique(journal)?;
        let has_moved = on_world!(mut world => {
            journal.follow(world, pos.into(), memory::scratch(scratch, scratch_len)?)
        })?;
        tell(moved, has_moved);
        Ok(())
    })
}
