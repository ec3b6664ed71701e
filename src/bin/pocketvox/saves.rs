//! `pocketvox diff` and `pocketvox patch`.

use std::borrow::Cow;
use std::path::Path;

use pocketvox::embedded_io::Read;
use pocketvox::level::Level;
use pocketvox::save::{self, Banks, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Cells, Region, Voxel, World, grid};

use crate::any_world::{Edge, with_types};
use crate::convert::{Target, write_scene};
use crate::failure::{Failure, about, warn};
use crate::input::{Format, Input, second_bank};
use crate::output;
use crate::scene::Scene;

/// The save in a file: the file itself, or the newest good copy in a dump of both banks.
pub(crate) fn extract<'a>(input: &'a Input<'_>) -> Result<Cow<'a, [u8]>, Failure> {
    match input.format {
        Format::Save => return Ok(Cow::Borrowed(&input.bytes)),
        Format::Banks => {}
        _ => return Err(Failure::new("this is a level, not a save")),
    }
    let mut memory = without_mirrors(&input.bytes).to_vec();
    let bank_len = second_bank(&memory).unwrap_or(memory.len() / 2);
    let mut banks = Banks::new(Sram(&mut memory[..]), 0..2 * bank_len as u32);
    if banks.scan()? == Status::Recovered {
        warn(input.path, "the newest copy is damaged, so the one before it is used");
    }
    let mut reader = banks.reader()?;
    let mut copy = vec![0; reader.remaining()];
    reader.read_exact(&mut copy).map_err(Failure::new)?;
    Ok(Cow::Owned(copy))
}

/// A chip answers again at addresses past its size, so a dump that is too long repeats it.
fn without_mirrors(mut dump: &[u8]) -> &[u8] {
    loop {
        match dump.split_at(dump.len() / 2) {
            (first, second) if first == second && !first.is_empty() => dump = first,
            _ => return dump,
        }
    }
}

pub(crate) fn diff(base: &Path, edited: &Path, out: &Path) -> Result<(), Failure> {
    output::refuse_inputs(out, &[base, edited])?;
    let base = Scene::open(Some(base), None)?;
    let edge = Edge::new(base.world.edge())?;
    let edited = Scene::open(Some(edited), Some(edge))?;
    let rom = base.world.to_pvx(&base.extras())?;
    let save = about(
        &edited.name,
        || with_types!(base.world.is_packed(), edge, V, EDGE => changes::<V, EDGE>(&rom, &edited)),
    )?;
    if edited.vwr_header.is_some() && edited.vwr_header != base.vwr_header {
        warn(
            &edited.name,
            "its header fields differ from the base's, and a save does not hold them",
        );
    }
    if edited.colours.is_some() && edited.colours != base.colours {
        warn(&edited.name, "its colours differ from the base's, and a save does not hold them");
    }
    output::write(out, &save)
}

fn changes<V: Voxel, const EDGE: usize>(rom: &[u8], edited: &Scene) -> Result<Vec<u8>, Failure> {
    let (level, source) = (Level::<V, EDGE>::open(rom)?, edited.world.typed::<V, EDGE>()?);
    let window = level.window().union(grid::chunks_covering::<EDGE>(edited.world.contents()));
    if window != level.window() {
        warn(
            &edited.name,
            "it reaches outside the base, so the save loads only into a larger window",
        );
    }
    let mut world = World::with_window(level, Vec::new(), window)?;
    for (chunk, cells) in
        window.positions().filter_map(|chunk| Some((chunk, grid::chunk_cells::<EDGE>(chunk)?)))
    {
        let is_air = |air: Option<Region>| air == Some(cells);
        let has_records = world.records_in(cells).chain(source.records_in(cells)).next().is_some();
        if !source.window().contains(chunk) {
            world.put_chunk(chunk, &pocketvox::world::Air::new(), [])?;
        } else if has_records
            || !is_air(world.air_around(cells.min))
            || !is_air(source.air_around(cells.min))
        {
            world.copy_from(source, cells, cells.min)?;
        }
    }
    let mut file = Vec::new();
    save::write(&world, &[], &mut file, &mut Scratch::new())?;
    Ok(file)
}

pub(crate) fn patch(base: &Path, save_path: &Path, target: &Target) -> Result<(), Failure> {
    output::refuse_inputs(&target.path, &[save_path])?;
    let input = Input::read(save_path)?;
    let save = about(save_path, || extract(&input))?;
    let info = about(save_path, || Ok(save::inspect(&*save)?))?;
    let edge = about(save_path, || Edge::new(info.edge))?;
    let base = Scene::open(Some(base), Some(edge))?;
    let rom = base.world.to_pvx(&base.extras())?;
    let scene = about(
        save_path,
        || with_types!(base.world.is_packed(), edge, V, EDGE => patched::<V, EDGE>(base, &rom, &save, info.window)),
    )?;
    if info.state_len != 0 {
        warn(
            save_path,
            format_args!("its {} bytes of game state are no part of a level", info.state_len),
        );
    }
    write_scene(scene, target)
}

fn patched<V: Voxel, const EDGE: usize>(
    base: Scene,
    rom: &[u8],
    save: &[u8],
    window: Region,
) -> Result<Scene, Failure> {
    let level = Level::<V, EDGE>::open(rom)?;
    let mut world = World::with_window(level, Vec::new(), level.window().union(window))?;
    save::load(&mut world, save, &mut Scratch::new())?;
    base.edited(&world)
}
