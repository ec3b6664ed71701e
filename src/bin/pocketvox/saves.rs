//! `pocketvox diff` and `pocketvox patch`.

use std::borrow::Cow;
use std::path::Path;

use pocketvox::embedded_io::Read;
use pocketvox::level::Level;
use pocketvox::save::{self, Banks, Info, Journal, Sram, Status};
use pocketvox::world::Scratch;
use pocketvox::{Argument, Cells, Error, Region, Voxel, World, grid};

use crate::any_world::{Edge, with_types};
use crate::convert::{Target, write_scene};
use crate::failure::{Failure, about, warn};
use crate::input::{Format, Input, second_bank};
use crate::output;
use crate::scene::{Reading, Scene};

/// The save in a file.
pub(crate) enum Saved<'a> {
    Whole(Cow<'a, [u8]>),
    Journal(Box<Journal<Sram<&'a mut [u8]>>>),
}

impl<'a> Saved<'a> {
    /// The file itself, the newest good copy in a dump of both banks, or a slot in a journal's dump.
    pub(crate) fn open(input: &'a mut Input<'_>, slot: u8) -> Result<Self, Failure> {
        match input.format {
            Format::Level(_) => Err(Failure::new("this is a level, not a save")),
            Format::Journal => {
                open_journal(input, slot).map(|journal| Self::Journal(journal.into()))
            }
            _ if slot != 0 => Err(Failure::new("only a journal has slots")),
            Format::Save => Ok(Self::Whole(Cow::Borrowed(&input.bytes))),
            Format::Banks => newest_copy(input).map(|copy| Self::Whole(copy.into())),
        }
    }

    pub(crate) fn inspect(&mut self) -> Result<Info, Failure> {
        Ok(match self {
            Self::Whole(save) => save::inspect(&**save)?,
            Self::Journal(journal) => journal.inspect()?,
        })
    }

    /// The chunks that a load would leave in a journal.
    fn extent(&mut self) -> Result<Region, Failure> {
        Ok(match self {
            Self::Whole(_) => Region::EMPTY,
            Self::Journal(journal) => journal.extent()?,
        })
    }

    fn load<V: Voxel, const EDGE: usize>(
        &mut self,
        world: &mut World<Level<'_, V, EDGE>, Vec<u8>, EDGE>,
    ) -> Result<(), Failure> {
        match self {
            Self::Whole(save) => save::load(world, &**save, &mut Scratch::new())?,
            Self::Journal(journal) => _ = journal.load(world, &mut Scratch::new())?,
        }
        Ok(())
    }
}

fn open_journal<'a>(
    input: &'a mut Input<'_>,
    slot: u8,
) -> Result<Journal<Sram<&'a mut [u8]>>, Failure> {
    let mut journal = Journal::in_dump(&mut input.bytes, slot).ok_or(Error::NoSave)?;
    let status = journal.scan().map_err(|error| match Error::from(error) {
        Error::Invalid(Argument::Geometry) => {
            Failure::new("the file ends before its journal does; dump the whole save memory")
        }
        error => error.into(),
    })?;
    match status {
        Status::Recovered => {
            warn(input.path, "a newer commit was cut short, so the one before it is used")
        }
        Status::Damaged => {
            let damage = journal.inspect().err().map_or(Error::NoSave, Error::from);
            if journal.salvage()? != Status::Recovered {
                return Err(damage.into());
            }
            warn(input.path, format_args!("{damage}; the rest of the save is used"));
        }
        _ => {}
    }
    // A scan checks only what was saved last, so the rest is read here.
    if let Err(damage) = journal.extent() {
        warn(input.path, format_args!("{damage}; the rest of the save is used"));
    }
    Ok(journal)
}

fn newest_copy(input: &Input<'_>) -> Result<Vec<u8>, Failure> {
    let mut memory = without_mirrors(&input.bytes).to_vec();
    let bank_len = second_bank(&memory).unwrap_or(memory.len() / 2);
    let mut banks = Banks::new(Sram(&mut memory[..]), 0..2 * bank_len as u32);
    if banks.scan()? == Status::Recovered {
        warn(input.path, "the newest copy is damaged, so the one before it is used");
    }
    let mut reader = banks.reader()?;
    let mut copy = vec![0; reader.remaining()];
    reader.read_exact(&mut copy).map_err(Failure::new)?;
    Ok(copy)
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
    if !edited.markers.is_empty() && edited.markers != base.markers {
        warn(&edited.name, "its markers differ from the base's, and a save does not hold them");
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

pub(crate) fn patch(
    base: &Path,
    save_path: &Path,
    slot: u8,
    reading: &Reading,
    target: &Target,
) -> Result<(), Failure> {
    output::refuse_inputs(&target.path, &[save_path])?;
    let input = &mut Input::read(save_path)?;
    let mut save = about(save_path, move || Saved::open(input, slot))?;
    let info = about(save_path, || save.inspect())?;
    let edge = about(save_path, || Edge::new(info.edge))?;
    let base = Reading { edge: reading.edge.or(Some(edge)), ..reading.clone() }.open(Some(base))?;
    let rom = base.world.to_pvx(&base.extras())?;
    let scene = about(
        save_path,
        || with_types!(base.world.is_packed(), edge, V, EDGE => patched::<V, EDGE>(base, &rom, &mut save, info.window)),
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
    save: &mut Saved<'_>,
    window: Region,
) -> Result<Scene, Failure> {
    let level = Level::<V, EDGE>::open(rom)?;
    // The player may have built where the window no longer is.
    let window = level.window().union(window).union(save.extent()?);
    let mut world = World::with_window(level, Vec::new(), window)?;
    save.load(&mut world)?;
    let reached =
        world.kept_chunks().map(Region::at).fold(world.window(), |all, chunk| all.union(chunk));
    if reached != world.window() {
        world.reset(reached)?;
        save.load(&mut world)?;
    }
    base.edited(&world)
}
