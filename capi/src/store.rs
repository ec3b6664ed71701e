//! The sparse store: a hash table from a cell's index to a packed voxel.

use core::ffi::c_void;

use vox::sparse::{Borrowed, Key, VoxelStore};
use vox::{Argument, Error, PackedVoxel};

use crate::handle::{self, Handle, Kind, Site};
use crate::memory::{self, Plain};
use crate::status::{PvStatus, Refusal, finished, given, status, tell};

pub const PV_ABSENT: i32 = -1;
const _: () = assert!(PV_ABSENT == PackedVoxel::VOXEL_ABSENT);

/// The three bytes that align the slots are among them.
pub(crate) const HANDLE_BYTES: usize = 26 + size_of::<[usize; 8]>();

type Cell = Option<PackedVoxel>;
type Table<K> = VoxelStore<Borrowed<'static, Cell, K>>;

enum Keyed {
    Narrow(Table<u16>),
    Wide(Table<u32>),
}

pub struct PvStore(Keyed);

impl Handle for PvStore {
    const KIND: Kind = Kind::Store;
}

/// Evaluates an expression on a table, whichever its keys.
macro_rules! on_table {
    ($keyed:expr, $name:ident => $body:expr) => {
        match $keyed {
            Keyed::Narrow($name) => $body,
            Keyed::Wide($name) => $body,
        }
    };
}

/// `usize::MAX` for a table that cannot be.
#[unsafe(no_mangle)]
pub extern "C" fn pv_store_bytes(slots: usize, key_bytes: u32) -> usize {
    if !matches!(key_bytes, 2 | 4) || !slots.is_power_of_two() || !(2..=1 << 30).contains(&slots) {
        return usize::MAX;
    }
    slots.saturating_mul(key_bytes as usize + size_of::<Cell>()).saturating_add(HANDLE_BYTES)
}

/// The values lie first, since they have the stricter alignment.
unsafe fn table<K: Key + Plain>(
    bytes: &'static mut [u8],
    slots: usize,
) -> Result<Table<K>, Refusal> {
    let values = memory::aligned::<Cell>(bytes.as_mut_ptr().cast(), bytes.len(), 0)?;
    values.write_bytes(0, slots);
    let keys = memory::slice(values.add(slots).cast::<K>(), slots)?;
    Ok(VoxelStore::with_slots(Borrowed::new(keys, core::slice::from_raw_parts_mut(values, slots))?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_store_create(
    memory: *mut c_void,
    memory_len: usize,
    slots: usize,
    key_bytes: u32,
    store: Option<&mut *mut PvStore>,
) -> PvStatus {
    status(|| {
        const HEAD: usize = HANDLE_BYTES - memory::ALIGNMENT_BYTES;
        let (out, needed) = (given(store)?, pv_store_bytes(slots, key_bytes));
        if needed == usize::MAX {
            return Err(Error::Invalid(Argument::Slots).into());
        }
        let site = Site::<_, ()>::new::<HEAD>(memory, memory_len, needed - HEAD)?;
        let keyed = match key_bytes {
            2 => Keyed::Narrow(table(site.rest, slots)?),
            _ => Keyed::Wide(table(site.rest, slots)?),
        };
        *out = handle::seal(site.handle, || PvStore(keyed));
        Ok(())
    })
}

/// A key that is too large becomes the one that marks free slots, which no table holds or takes.
fn key_of<K: Key + TryFrom<u32>>(key: u32) -> K {
    key.try_into().unwrap_or(K::FREE)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_store_get(
    store: *const PvStore,
    key: u32,
    voxel: Option<&mut i32>,
) -> PvStatus {
    status(|| {
        let cell = on_table!(&handle::shared(store)?.0, table => table.get(key_of(key)));
        *given(voxel)? = PackedVoxel::to_raw(cell);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_store_set(
    store: *mut PvStore,
    key: u32,
    voxel: i32,
    is_new: Option<&mut bool>,
) -> PvStatus {
    status(|| {
        let cell = PackedVoxel::from_raw(voxel)?;
        tell(
            is_new,
            on_table!(&mut handle::unique(store)?.0, table => table.set(key_of(key), cell))?,
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_store_clear(store: *mut PvStore) -> PvStatus {
    status(|| handle::unique(store).map(|store| on_table!(&mut store.0, table => table.clear())))
}

#[repr(C)]
pub struct PvStoreInfo {
    pub len: usize,
    pub max_len: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_store_info(
    store: *const PvStore,
    info: Option<&mut PvStoreInfo>,
) -> PvStatus {
    status(|| {
        *given(info)? = on_table!(&handle::shared(store)?.0, table => {
            PvStoreInfo { len: table.len(), max_len: table.max_len() }
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pv_store_visit(
    store: *const PvStore,
    visit: Option<extern "C" fn(context: *mut c_void, key: u32, voxel: i32) -> bool>,
    context: *mut c_void,
) -> PvStatus {
    status(|| {
        let visit = given(visit)?;
        let visit = |key: u32, cell| visit(context, key, PackedVoxel::to_raw(cell));
        finished(on_table!(&handle::shared(store)?.0, table => {
            table.iter().all(|(key, cell)| visit(Into::into(key), cell))
        }))
    })
}
