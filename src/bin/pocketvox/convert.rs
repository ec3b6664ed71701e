//! `pocketvox convert`, and writing a scene in each format. Nothing is lost without a word.

use std::path::{Path, PathBuf};

use pocketvox::codec::{FromStd, VwrHeader};
use pocketvox::world::Scratch;
use pocketvox::{Block, Error, PackedVoxel, Pos, Region, StreamError};

use crate::any_world::{AnyWorld, Edge, Raw, blank, with_edge};
use crate::failure::{Failure, about, warn};
use crate::input::{Format, Input};
use crate::scene::Scene;
use crate::units::{dimensions, position};
use crate::{output, verbatim};

/// Where a `.pvx` file of any cell type and edge has its identity.
const IDENTITY_BYTES: std::ops::Range<usize> = 12..16;

const WAY_OUT: &str = "write a .pvx file instead";

/// A file to write, and the format that its extension names.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) path: PathBuf,
    format: Format,
}

impl Target {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let path = PathBuf::from(text);
        let is_named = |format: &Format| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(format.name()))
        };
        let format = [Format::Pvx, Format::Vwr, Format::Vch].into_iter().find(is_named);
        Ok(Self { format: format.ok_or("the name must end in .pvx, .vwr or .vch")?, path })
    }
}

pub(crate) fn run(
    path: &Path,
    target: &Target,
    edge: Option<Edge>,
    identity: Option<u32>,
) -> Result<(), Failure> {
    if target.format == Format::Vwr && edge.is_some_and(|edge| edge != Edge::Ten) {
        return Err(Failure::Usage(format!(
            "a .vwr file always has --edge 10; leave it out, or {WAY_OUT}"
        )));
    } else if target.format != Format::Pvx && identity.is_some() {
        return Err(Failure::Usage("only a .pvx file has an --identity".to_owned()));
    }
    let input = Input::read(path)?;
    let keeps_edge = edge.is_none_or(|edge| input.bytes.get(5) == Some(&(edge as u8)));
    match (input.format, target.format) {
        (Format::Vch, Format::Vch) if keeps_edge => {
            output::write(&target.path, &about(path, || verbatim::vch(&input.bytes))?)
        }
        (Format::Vwr, Format::Vwr) => {
            let (header, file) = about(path, || verbatim::vwr(&input.bytes))?;
            warn_if_too_large(&target.path, header);
            output::write(&target.path, &file)
        }
        _ => {
            let scene = Scene::load(&input, edge)?;
            write_scene(Scene { identity: identity.or(scene.identity), ..scene }, target)
        }
    }
}

pub(crate) fn write_scene(mut scene: Scene, target: &Target) -> Result<(), Failure> {
    let path = &target.path;
    for tag in &scene.unknown_sections {
        warn(
            path,
            format_args!("the section \"{tag}\" is unknown to this release, and is left out"),
        );
    }
    if target.format == Format::Pvx {
        let file = about(path, || Ok(scene.world.to_pvx(&scene.extras())?))?;
        if let (None, Some(old)) = (scene.identity, scene.original_identity)
            && file.get(IDENTITY_BYTES) != Some(&old.to_le_bytes())
        {
            warn(
                path,
                format_args!(
                    "the level gets a new identity, so saves made over {old:08x} will not load"
                ),
            );
        }
        return output::write(path, &file);
    }
    if scene.world.is_packed() {
        scene.world = about(path, || into_blocks(&*scene.world))?;
    }
    if target.format == Format::Vwr { write_vwr(&scene, path) } else { write_vch(&scene, path) }?;
    if scene.colours.is_some() {
        warn(path, format_args!("the colours are left out; to keep them, {WAY_OUT}"));
    }
    Ok(())
}

fn into_blocks(packed: &dyn AnyWorld) -> Result<Box<dyn AnyWorld>, Failure> {
    let mut blocks = blank(false, Edge::new(packed.edge())?, packed.bounds())?;
    blocks.put_records(&packed.records())?;
    let mut converted = Ok(());
    packed.solids_in(packed.bounds(), &mut |pos, raw| {
        let block = <Option<PackedVoxel>>::from_raw(raw).and_then(Block::try_from);
        let written = block.and_then(|block| blocks.set(pos, block.raw().into()));
        converted = converted.and(written.map_err(|error| (pos, error)));
    });
    converted.map_err(|(pos, error)| {
        Failure::new(format_args!("cell {} is no 16-bit block: {error}; {WAY_OUT}", position(pos)))
    })?;
    Ok(blocks)
}

/// How far to move `contents` so that it lies between 0 and `side`. It stays where it can.
fn offset_into(contents: Region, side: u32, path: &Path) -> Result<Pos, Failure> {
    if contents.size().iter().any(|&cells| cells > side) {
        let size = dimensions(contents);
        return Err(Failure::new(format_args!(
            "{}: the level spans {size} cells, and this file holds {side} an axis; {WAY_OUT}",
            path.display()
        )));
    }
    let fits = |a: usize| contents.min[a] >= 0 && contents.max[a] < side as i32;
    let offset = [0, 1, 2].map(|a| if fits(a) { 0 } else { contents.min[a].saturating_neg() });
    if offset != [0; 3] {
        warn(
            path,
            format_args!(
                "the level is moved by {}, since this format starts at the origin",
                position(offset)
            ),
        );
    }
    Ok(offset)
}

fn too_many_values(error: StreamError<std::io::Error>) -> Failure {
    match error {
        StreamError::Refused(error @ Error::TooManyValues { .. }) => {
            Failure::new(format_args!("{error}; {WAY_OUT}"))
        }
        other => other.into(),
    }
}

fn warn_if_too_large(path: &Path, header: VwrHeader) {
    if !header.fits_the_game() {
        warn(
            path,
            format_args!(
                "the game will not load {} chunks an axis, as it stops at 10; pocketvox reads the file",
                header.chunks_per_axis
            ),
        );
    }
}

fn write_vwr(scene: &Scene, path: &Path) -> Result<(), Failure> {
    let contents = scene.world.contents();
    let offset = offset_into(contents, u32::from(u8::MAX) * VwrHeader::EDGE as u32, path)?;
    let side = (0..3)
        .map(|a| (contents.max[a] + offset[a]) / VwrHeader::EDGE as i32 + 1)
        .fold(1, i32::max) as u8;
    let mut header = scene.vwr_header.unwrap_or(VwrHeader::new(side));
    // A level that is a cube at the origin already stays that cube, air and all.
    let bounds = scene.world.bounds();
    let own_side = u8::try_from(scene.world.window().size()[0]).unwrap_or(0);
    let own_side = if VwrHeader::new(own_side).bounds() == bounds { own_side } else { 0 };
    header.chunks_per_axis = header.chunks_per_axis.max(side).max(own_side);
    header.spawn = header.spawn.map(|spawn| [0, 1, 2].map(|a| spawn[a].saturating_add(offset[a])));
    warn_if_too_large(path, header);
    output::write_with(path, |sink| {
        let world = scene.world.rechunk(Edge::Ten, header.bounds(), offset)?;
        world
            .typed::<Block, 10>()?
            .write_vwr(header, FromStd(sink), &mut Scratch::new())
            .map_err(too_many_values)
    })
}

fn write_vch(scene: &Scene, path: &Path) -> Result<(), Failure> {
    let edge = Edge::new(scene.world.edge())?;
    let offset = offset_into(scene.world.contents(), edge as u32, path)?;
    if scene.vwr_header.is_some() {
        warn(path, "the world's header fields are left out");
    }
    output::write_with(path, |sink| {
        let world = scene.world.rechunk(edge, Region::sized([0; 3], [edge as u32; 3]), offset)?;
        with_edge!(edge, EDGE => world.typed::<Block, EDGE>()?.write_vch1([0; 3], FromStd(sink), &mut Scratch::new())).map_err(too_many_values)
    })
}
