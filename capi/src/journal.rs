//! The journal, which saves a world while it is played.

use core::ffi::c_void;

use vox::budget;
use vox::save::{CopyError, Journal, TableRow};
use vox::world::Step;

use crate::handle::{self, Handle, Kind, Site};
use crate::memory::{self, ALIGNMENT_BYTES};
use crate::saves::{self, PvSaveInfo};
use crate::status::{PV_INVALID, PvStatus, Refusal, given, status, tell};
use crate::storage::{Device, PvIsDamageFn, PvStorage, number_of};
use crate::types::PvPos;
use crate::world::{PvWorld, on_world};

pub const PV_JOURNAL_HANDLE_BYTES: usize = 2304;

const PAGE: usize = 256;

/// All of its memory behind the handle is its table.
pub struct PvJournal(Journal<Device, PAGE, &'static mut [TableRow]>);

#[unsafe(no_mangle)]
pub extern "C" fn pv_journal_bytes_for(chunks: usize) -> usize {
    let table = budget::journal_table(chunks).saturating_mul(size_of::<TableRow>());
    table.saturating_add(PV_JOURNAL_HANDLE_BYTES + ALIGNMENT_BYTES)
}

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

/// As many empty rows as fit, however the memory is aligned.
unsafe fn table_in(memory: &'static mut [u8]) -> Result<&'static mut [TableRow], Refusal> {
    let rows = memory.len().saturating_sub(ALIGNMENT_BYTES) / size_of::<TableRow>();
    let first = memory::aligned::<TableRow>(memory.as_mut_ptr().cast(), memory.len(), 0)?;
    (0..rows).for_each(|row| first.add(row).write(TableRow::EMPTY));
    Ok(core::slice::from_raw_parts_mut(first, rows))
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
        let least = pv_journal_bytes_for(0) - PV_JOURNAL_HANDLE_BYTES;
        let site = Site::<_, ()>::new::<PV_JOURNAL_HANDLE_BYTES>(memory, memory_len, least)?;
        let table = table_in(site.rest)?;
        *out = handle::seal(site.handle, || {
            PvJournal(Journal::with_table(device, start..end, slot, slots.max(1), table))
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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_set_commit_spacing(
    journal: *mut PvJournal,
    steps: u16,
) -> PvStatus {
    status(|| handle::unique(journal).map(|journal| journal.0.set_commit_spacing(steps)))
}

#[repr(C)]
pub struct PvUsage {
    pub used: usize,
    pub capacity: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_usage(
    journal: *mut PvJournal,
    usage: Option<&mut PvUsage>,
) -> PvStatus {
    status(|| {
        let (out, usage) = (given(usage)?, handle::unique(journal)?.0.usage()?);
        *out = PvUsage { used: usage.used, capacity: usage.capacity };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_journal_copy(
    journal: *mut PvJournal,
    target: *mut PvJournal,
) -> PvStatus {
    status(|| {
        if !journal.is_null() && journal == target {
            return Err(PV_INVALID.into());
        }
        let copied = handle::unique(journal)?.0.copy_to(&mut handle::unique(target)?.0);
        copied.map_err(|(CopyError::Source(error) | CopyError::Target(error))| error.into())
    })
}
