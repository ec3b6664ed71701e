//! Saves on streams and in banks, and single chunks' changes.

use core::ffi::c_void;

use vox::embedded_io::Read;
use vox::save::{self, Banks, Saving, Status};
use vox::world::Step;

use crate::io::{PvReader, PvStorage, PvWriter, Source};
use crate::memory;
use crate::status::{PV_INVALID, PvStatus, Refusal, given, status};
use crate::types::{PvBox, PvPos};
use crate::world::{PvWorld, on_world};

/// Gives the exact size of a save with this much of the game's own state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_len(
    world: Option<&PvWorld>,
    state_len: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    len: Option<&mut usize>,
) -> PvStatus {
    status(|| {
        let len = given(len)?;
        *len = on_world!(world => save::len(world, state_len, unsafe { memory::scratch(scratch, scratch_len) }?))?;
        Ok(())
    })
}

/// Writes what differs from the world's base, with the game's own state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_write(
    world: Option<&PvWorld>,
    state: *const c_void,
    state_len: usize,
    writer: Option<&PvWriter>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let (state, writer) =
            (unsafe { memory::bytes(state, state_len) }?, PvWriter::checked(writer)?);
        Ok(
            on_world!(world => save::write(world, state, writer, unsafe { memory::scratch(scratch, scratch_len) }?))?,
        )
    })
}

/// Replaces the world's changes with a save's. A failure leaves the world as its base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_load(
    world: Option<&mut PvWorld>,
    file: Option<&PvReader>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| unsafe { load(world, Source::new(file)?, scratch, scratch_len) })
}

unsafe fn load(
    world: Option<&mut PvWorld>,
    reader: impl Read<Error: Into<Refusal>>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> Result<(), Refusal> {
    on_world!(world => save::load(world, reader, unsafe { memory::scratch(scratch, scratch_len) }?))?;
    Ok(())
}

/// What a save says about itself.
#[repr(C)]
pub struct PvSaveInfo {
    /// The world's window at the time. A game with a moving window resets to it before loading.
    pub window: PvBox,
    pub identity: u32,
    pub state_len: usize,
}

impl From<save::Info> for PvSaveInfo {
    fn from(info: save::Info) -> Self {
        Self { window: info.window.into(), identity: info.identity, state_len: info.state_len }
    }
}

/// Verifies a save without a world, and fills `info` and the game's `state`. Either may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_save_inspect(
    file: Option<&PvReader>,
    state: *mut c_void,
    state_capacity: usize,
    info: Option<&mut PvSaveInfo>,
) -> PvStatus {
    status(|| {
        report(save::inspect(Source::new(file)?)?, info);
        unsafe { read_state(Source::new(file)?, state, state_capacity) }
    })
}

fn report(found: save::Info, info: Option<&mut PvSaveInfo>) {
    if let Some(info) = info {
        *info = found.into();
    }
}

unsafe fn read_state(
    reader: impl Read<Error: Into<Refusal>>,
    state: *mut c_void,
    capacity: usize,
) -> Result<(), Refusal> {
    if !state.is_null() {
        save::read_state(reader, unsafe { memory::cleared(state.cast(), capacity) }?)?;
    }
    Ok(())
}

/// Writes what differs from the base in one chunk, with its coordinates and a checksum.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_changes_write(
    world: Option<&PvWorld>,
    chunk: PvPos,
    writer: Option<&PvWriter>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        Ok(
            on_world!(world => save::write_changes(world, chunk.into(), PvWriter::checked(writer)?, unsafe { memory::scratch(scratch, scratch_len) }?))?,
        )
    })
}

/// Puts back a chunk from `pv_changes_write`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_changes_apply(
    world: Option<&mut PvWorld>,
    changes: *const c_void,
    changes_len: usize,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| {
        let changes = unsafe { memory::bytes(changes, changes_len) }?;
        on_world!(world => save::apply_changes(world, changes, unsafe { memory::scratch(scratch, scratch_len) }?))?;
        Ok(())
    })
}

/// Two copies of a save, so that a power cut during a write leaves the older one.
pub struct PvBanks {
    banks: Banks<PvStorage>,
    saving: Option<Saving<&'static [u8]>>,
}

/// Nothing has been saved.
pub const PV_BANKS_EMPTY: u8 = 0;
/// The newest copy is good.
pub const PV_BANKS_GOOD: u8 = 1;
/// The newest copy is damaged or was cut short, and the one before it is good.
pub const PV_BANKS_RECOVERED: u8 = 2;
/// Something was saved, but no copy is good.
pub const PV_BANKS_DAMAGED: u8 = 3;

/// Opens the banks between two addresses, with `PV_HANDLE_BYTES` of `memory`, and tells in `found`
/// what they hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_open(
    memory: *mut c_void,
    memory_len: usize,
    storage: Option<&PvStorage>,
    start: u32,
    end: u32,
    found: Option<&mut u8>,
    banks: Option<&mut *mut PvBanks>,
) -> PvStatus {
    status(|| {
        let storage =
            given(storage.filter(|storage| storage.read.is_some() && storage.write.is_some()))?;
        let (found, banks, (place, _)) =
            (given(found)?, given(banks)?, unsafe { memory::handle(memory, memory_len) }?);
        let opened = place.write(PvBanks { banks: Banks::new(*storage, start..end), saving: None });
        *found = match opened.banks.scan()? {
            Status::Empty => PV_BANKS_EMPTY,
            Status::Good => PV_BANKS_GOOD,
            Status::Recovered => PV_BANKS_RECOVERED,
            _ => PV_BANKS_DAMAGED,
        };
        *banks = opened;
        Ok(())
    })
}

/// Starts to save the world as it is now. `state` must stay as it is until the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_begin(
    banks: Option<&mut PvBanks>,
    world: Option<&PvWorld>,
    state: *const c_void,
    state_len: usize,
) -> PvStatus {
    status(|| {
        given(banks)?.saving = Some(
            on_world!(world => Saving::new(world, unsafe { memory::bytes(state, state_len) }?)),
        );
        Ok(())
    })
}

/// Measures or writes up to `chunks` changed chunks; call it until it is `done`, which also clears
/// the unsaved marks. After `PV_EDITED`, begin again; after `PV_ABORTED` the next step starts over.
/// `PV_FULL` comes before anything is erased.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_step(
    banks: Option<&mut PvBanks>,
    world: Option<&mut PvWorld>,
    chunks: usize,
    scratch: *mut c_void,
    scratch_len: usize,
    done: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let (PvBanks { banks, saving }, done) = (given(banks)?, given(done)?);
        let steps = saving.as_mut().ok_or(Refusal(PV_INVALID))?;
        *done = on_world!(world => steps.step(world, banks, chunks, unsafe { memory::scratch(scratch, scratch_len) }?))?
            == Step::Done;
        saving.take_if(|_| *done);
        Ok(())
    })
}

/// As `pv_save_load`, from the newest good copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_load(
    banks: Option<&mut PvBanks>,
    world: Option<&mut PvWorld>,
    scratch: *mut c_void,
    scratch_len: usize,
) -> PvStatus {
    status(|| unsafe { load(world, given(banks)?.banks.reader()?, scratch, scratch_len) })
}

/// As `pv_save_inspect`, on the newest good copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_banks_inspect(
    banks: Option<&mut PvBanks>,
    state: *mut c_void,
    state_capacity: usize,
    info: Option<&mut PvSaveInfo>,
) -> PvStatus {
    status(|| {
        let banks = &mut given(banks)?.banks;
        report(save::inspect(banks.reader()?)?, info);
        unsafe { read_state(banks.reader()?, state, state_capacity) }
    })
}
