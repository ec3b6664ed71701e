//! Every allocation fails in turn: each gives an error and leaves a valid value.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use pocketvox::level::{self, Extras};
use pocketvox::sparse::{Growing, VoxelStore};
use pocketvox::world::{Air, Scratch};
use pocketvox::{Block, Error, GrowingChunk, Region, World, save};

struct Rationed;

thread_local! {
    /// The allocations that may still succeed.
    static RATION: Cell<usize> = const { Cell::new(usize::MAX) };
}

// SAFETY: it is the system's allocator, except that it may refuse.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match RATION.replace(RATION.get().saturating_sub(1)) {
            0 => std::ptr::null_mut(),
            _ => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

/// Runs `steps` edits with ever more allocations allowed. A refused one must leave `contents` as it was.
fn fail_each<T, C: PartialEq>(
    new: impl Fn() -> T,
    steps: u16,
    edit: impl Fn(&mut T, u16) -> Result<(), Error>,
    contents: impl Fn(&T) -> C,
) {
    for ration in 0.. {
        let (mut value, mut left) = (new(), ration);
        let refused = (0..steps).find(|&step| {
            let before = contents(&value);
            RATION.set(left);
            let result = edit(&mut value, step);
            left = RATION.replace(usize::MAX);
            result
                .inspect_err(|error| {
                    assert!(matches!(error, Error::Full { .. }) && contents(&value) == before)
                })
                .is_err()
        });
        let Some(step) = refused else { return assert!(ration > 1) };
        edit(&mut value, step).unwrap();
    }
}

fn pos(step: u16) -> [i32; 3] {
    [step % 8, step / 8 % 8, step * 5 % 8].map(i32::from)
}

#[test]
fn a_growing_chunk() {
    let edit = |chunk: &mut GrowingChunk<Block, 8>, step: u16| match step % 9 {
        0 => chunk.set_record(pos(step), 1, b"chest"),
        1 => chunk.try_clone().map(|copy| assert!(copy == *chunk)),
        2 => {
            chunk.compact();
            Ok(())
        }
        _ => chunk.set(pos(step), Block::from_raw(step)),
    };
    fail_each(GrowingChunk::new, 40, edit, |chunk| chunk.try_clone().unwrap());
}

#[test]
fn a_growing_store() {
    let edit = |store: &mut VoxelStore<Growing<Block>>, step: u16| match step % 9 {
        0 => store.try_extend((0..20).map(|key| (100 * step + key, Block::from_raw(1)))),
        1 => store.try_clone().map(|copy| assert!(copy == *store)),
        2 => {
            store.retain(|key, _| key % 2 == 0);
            store.shrink_to_fit();
            Ok(())
        }
        _ => store.set(step, Block::from_raw(step)).map(drop),
    };
    fail_each(VoxelStore::new, 40, edit, |store| store.try_clone().unwrap());
}

#[test]
fn a_growing_world_its_level_and_its_save() {
    type Small = World<Air<Block>, Vec<u8>, 4>;
    let edit = |world: &mut Small, step: u16| match step {
        0 => world.reset(Region::sized([0; 3], [2; 3])),
        5 => world.fill_box(Region::new([1; 3], [6; 3]), Block::from_raw(1)),
        6 => world.set_record(pos(step), 1, &[7; 300]),
        7 => world.copy_within(Region::new([0; 3], [6; 3]), [1; 3]),
        8 => level::write(world, &Extras::default()).map(drop),
        9 => {
            let (mut file, mut copy) = ([0; 1024], Small::over_air(Vec::new(), world.window())?);
            save::write(world, &[], &mut file[..], &mut Scratch::new())?;
            save::load(&mut copy, &file[..], &mut Scratch::new())
                .inspect_err(|_| assert_eq!(copy.solids().count(), 0))?;
            world.compact();
            Ok(())
        }
        _ => world.set(pos(step), Block::from_raw(step)),
    };
    fail_each(
        || Small::new(Air::new(), Vec::new()),
        30,
        edit,
        |world| (world.solids().collect::<Vec<_>>(), world.records().count()),
    );
}
