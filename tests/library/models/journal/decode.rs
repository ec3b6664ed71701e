//! Arbitrary bytes as a journal.

use std::collections::BTreeMap;

use pocketvox::save::{self, Journal, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, Field, Pos, Region, World, grid};

use super::super::terrain::Terrain;
use super::super::world_model::{Chunk, Model};
use super::super::{Outcome, field_of, reseal};
use super::plain::{Saved, mend, parse};
use super::{HOME, Roamed};

type InSram<'a> = Journal<Sram<&'a mut [u8]>>;

/// The first byte says whether to mend the checksums; the rest is SRAM with one slot.
pub fn decode(data: &[u8]) -> Outcome {
    let mut memory = data.get(1..).unwrap_or_default().to_vec();
    let len = memory.len() as u32;
    let is_like_banks = |at: usize| {
        let magic = memory[at..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
        (magic ^ u32::from_le_bytes(*b"PVXB")).count_ones() <= 3
    };
    if len < 2 * 64 || is_like_banks(0) || is_like_banks(memory.len() / 2) {
        let _ = Journal::new(Sram(&mut memory[..]), 0..len).inspect();
        return Ok(());
    }
    if data[0] != 0 {
        mend(&mut memory);
    }
    if let Some(mut journal) = Journal::in_dump(&mut memory.clone(), 0) {
        let _ = journal.inspect();
    }
    let expected = parse(&memory, 1);
    let journal = &mut Journal::new(Sram(&mut memory[..]), 0..len);
    let mut buffer = vec![0; 1 << 16];
    let world = &mut World::with_window(Terrain::NEW, &mut buffer[..], HOME).unwrap();
    match expected {
        Some(Some(saved)) => check_load(journal, world, &saved),
        Some(None) => {
            assert_eq!(journal.load(world, &mut Scratch::new()), Ok(Status::Empty));
            Ok(())
        }
        None => check_salvage(journal, world),
    }
}

/// Whatever can be salvaged can be saved again, and is then whole to the plain parser too.
fn check_salvage(journal: &mut InSram<'_>, world: &mut Roamed<'_>) -> Outcome {
    let scratch = &mut Scratch::new();
    let outcome = match journal.load(world, scratch).map_err(Error::from) {
        Ok(_) | Err(Error::WrongBase { .. }) => Ok(()),
        Err(error) => Err(field_of(error)),
    };
    if outcome == Err(Field::Frame)
        && journal.salvage().is_ok()
        && journal.load(world, scratch).is_ok()
        && journal.save(world, b"salvaged", scratch).is_ok()
        && let Some(saved) = parse(journal.storage().0, 1)
    {
        let saved = saved.expect("the save is gone");
        assert_eq!(saved.state, b"salvaged");
        assert_eq!(contents(&saved, HOME), Some(Model::of_world(world).0));
    }
    outcome
}

fn check_load(journal: &mut InSram<'_>, world: &mut Roamed<'_>, saved: &Saved) -> Outcome {
    let scratch = &mut Scratch::new();
    assert!(matches!(journal.scan(), Ok(Status::Good | Status::Recovered)));
    assert_eq!(journal.read_state(&mut vec![0; 1 << 16]), Ok(&saved.state[..]));
    let loaded = journal.load(world, scratch).map_err(Error::from);
    if loaded.is_err() {
        assert_eq!(Model::of_world(world), Model::of_base(&Terrain::NEW, HOME));
    }
    match saved.label[..] {
        [2, 4, 0x44, 0x7E, 0, 0] => assert_eq!(loaded.is_ok(), contents(saved, HOME).is_some()),
        [2, 4, ..] => {
            assert!(matches!(loaded, Err(Error::WrongBase { current: 0x7E44, .. })));
            return Ok(());
        }
        [2, ..] => assert_eq!(loaded.map_err(field_of), Err(Field::Edge)),
        _ => assert_eq!(loaded.map_err(field_of), Err(Field::CellType)),
    }
    loaded.map_err(field_of)?;

    let is_in_reach =
        |chunk: &&Pos| grid::chunk_cells::<4>(chunk.map(|n| n.saturating_mul(2))).is_some();
    for &min in [HOME.min].iter().chain(saved.entries.keys().filter(is_in_reach).take(8)) {
        let (from, to) = (world.window(), Region::sized(min, HOME.size()));
        let wanted = contents(saved, to);
        let moved = journal.travel(world, min, scratch).map_err(Error::from);
        assert_eq!(moved.is_ok(), wanted.is_some(), "{moved:?}");
        assert_eq!(world.window(), if moved.is_ok() { to } else { from });
        moved.map_err(field_of)?;
        assert_eq!(Some(Model::of_world(world).0), wanted);
    }
    Ok(())
}

/// What these chunks hold, if their entries are sound.
fn contents(saved: &Saved, chunks: Region) -> Option<BTreeMap<Pos, Chunk<Block>>> {
    let entry = |chunk: Pos| saved.entries.get(&chunk).map_or(&[][..], Vec::as_slice);
    chunks.positions().map(|chunk| Some((chunk, entry_contents(chunk, entry(chunk))?))).collect()
}

/// What a chunk holds under an entry, if that is sound. Entries are those of `save::write_changes`,
/// whose own fuzz target holds them to a plain parser.
fn entry_contents(chunk: Pos, entry: &[u8]) -> Option<Chunk<Block>> {
    let mut buffer = vec![0; 1 << 16];
    let mut world =
        World::<_, _, 4>::with_window(Terrain::NEW, &mut buffer[..], Region::at(chunk)).unwrap();
    if !entry.is_empty() {
        let words =
            [32 + entry.len() as i32, 0x7E44, chunk[0], chunk[1], chunk[2]].map(i32::to_le_bytes);
        let mut file = [&b"PVXC\x02\x02\x04\0"[..], words.as_flattened(), entry, &[0; 4]].concat();
        reseal(&mut file);
        save::apply_changes(&mut world, &file, &mut Scratch::new()).ok()?;
    }
    Model::of_world(&world).0.remove(&chunk)
}
