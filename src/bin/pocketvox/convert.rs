//! `pocketvox convert`, and writing a scene to a file.

use std::path::PathBuf;

use pocketvox::art::{Format, Warning};

use crate::any_world::Edge;
use crate::failure::{Failure, about, warn};
use crate::input::{self, Input};
use crate::progress::Progress;
use crate::scene::{Reading, Scene};
use crate::{output, verbatim};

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
            path.extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case(format.extension()))
        };
        let format =
            [Format::Pvx, Format::Vox, Format::Vwr, Format::Vch].into_iter().find(is_named);
        Ok(Self { format: format.ok_or("the name must end in .pvx, .vox, .vwr or .vch")?, path })
    }
}

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[arg(value_name = "OUT", value_parser = Target::parse, conflicts_with = "output")]
    target: Option<Target>,
    /// OUT, given as the other commands take it
    #[arg(short, long, value_name = "OUT", value_parser = Target::parse)]
    output: Option<Target>,
    #[command(flatten)]
    reading: Reading,
}

pub(crate) fn run(options: &Options) -> Result<(), Failure> {
    let Options { input: path, target, output, reading } = options;
    let Some(target) = target.as_ref().or(output.as_ref()) else {
        return Err(Failure::Usage("name the file to write: pocketvox convert IN OUT".to_owned()));
    };
    if target.format == Format::Vwr && reading.edge.is_some_and(|edge| edge != Edge::Ten) {
        return Err(Failure::Usage(
            "a .vwr file always has --edge 10; leave it out, or write a .pvx file instead"
                .to_owned(),
        ));
    } else if target.format != Format::Pvx && reading.identity.is_some() {
        return Err(Failure::Usage("only a .pvx file has an --identity".to_owned()));
    }
    let input = Input::read(path)?;
    let stays = input.format == input::Format::Level(target.format) && !reading.moves();
    if stays && target.format == Format::Vwr {
        let (header, file) = about(path, || verbatim::vwr(&input.bytes))?;
        if !header.fits_the_game() {
            warn(&target.path, Warning::TooLargeForTheGame(header.chunks_per_axis));
        }
        return output::write(&target.path, &file);
    } else if stays && target.format == Format::Vch {
        let edge = Edge::new(Scene::load(&input, &Reading::default().import())?.world.edge())?;
        if reading.edge.is_none_or(|wanted| wanted == edge) {
            return output::write(
                &target.path,
                &about(path, || verbatim::vch(&input.bytes, edge))?,
            );
        }
    }
    write_scene(Scene::load(&input, &reading.import())?, target)
}

pub(crate) fn write_scene(scene: Scene, target: &Target) -> Result<(), Failure> {
    if target.format == Format::Vox {
        // The artist's objects, layers and cameras would be gone.
        output::refuse_inputs(&target.path, &[&scene.name])?;
    }
    let mut warnings = Vec::new();
    output::write_with(&target.path, |sink| {
        let _waiting = Progress::waiting("writing", scene.world.used_bytes());
        warnings = scene.write(target.format, sink)?;
        Ok(())
    })?;
    warnings.iter().for_each(|warning| warn(&target.path, warning));
    Ok(())
}
