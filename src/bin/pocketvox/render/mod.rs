//! `pocketvox render`: an isometric picture, by colour or by cost.

mod canvas;
mod heat;
mod isometric;

use std::path::PathBuf;

use self::canvas::Rgb;
use self::heat::Heat;
use crate::any_world::Edge;
use crate::failure::Failure;
use crate::output;
use crate::scene::Scene;

#[derive(clap::Args)]
pub(crate) struct Options {
    file: Option<PathBuf>,
    /// Where to write the PNG
    #[arg(short, long, value_name = "PNG")]
    output: PathBuf,
    /// Colour each chunk by the RAM that it takes
    #[arg(long)]
    heat: bool,
    /// The chunk edge [default: the file's, or 16 for .vox and .json]
    #[arg(long)]
    edge: Option<Edge>,
}

pub(crate) fn run(options: &Options) -> Result<(), Failure> {
    output::refuse_inputs(&options.output, options.file.as_deref().as_slice())?;
    let scene = Scene::open(options.file.as_deref(), options.edge)?;
    let canvas = if options.heat {
        let heat = Heat::of(&*scene.world);
        heat.with_legend(isometric::draw(&*scene.world, &|pos, _| heat.colour_at(pos)))
    } else {
        isometric::draw(&*scene.world, &|_, raw| colour_of(&scene, raw))
    };
    output::write_with(&options.output, |sink| canvas.write_png(sink).map_err(Failure::new))
}

/// From the level's table, or else a colour made up from the kind.
fn colour_of(scene: &Scene, raw: u32) -> Rgb {
    let kind = raw >> if scene.world.is_packed() { 8 } else { 4 };
    if let Some(&[red, green, blue, _]) =
        scene.colours.as_ref().and_then(|table| table.get(kind as usize))
    {
        return [red, green, blue].map(f32::from);
    }
    // Steps of the golden angle keep neighbouring kinds apart.
    let hue = (kind % 4096) as f32 * 2.399_963;
    [0.0, 2.1, 4.2].map(|phase: f32| 165.0 + 70.0 * (hue + phase).cos())
}
