//! `pocketvox render`: an isometric picture, by colour or by cost, or a lit one from an eye.

mod camera;
mod canvas;
mod first_person;
mod heat;
mod isometric;

use std::path::PathBuf;

use pocketvox::{Block, PackedVoxel, Voxel};

use self::camera::Camera;
use self::canvas::{Canvas, Rgb};
use self::first_person::Paint;
use self::heat::Heat;
use crate::any_world::{Edge, with_edge};
use crate::failure::{Failure, about, warn};
use crate::output;
use crate::scene::{Reading, Scene};

/// The transparency of the kinds that `--glass` names.
const GLASS: u8 = 90;

#[derive(clap::Args)]
pub(crate) struct Options {
    file: Option<PathBuf>,
    /// Where to write the PNG
    #[arg(short, long, value_name = "PNG")]
    output: PathBuf,
    /// Colour each chunk by the RAM that it takes
    #[arg(long)]
    heat: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    camera: camera::Options,
}

pub(crate) fn run(options: &Options) -> Result<(), Failure> {
    output::refuse_inputs(&options.output, options.file.as_deref().as_slice())?;
    if options.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::Usage(format!(
            "{}: the picture is a PNG, so its name must end in .png",
            options.output.display()
        )));
    }
    let camera = Camera::new(&options.camera)?;
    let scene = options.reading.open(options.file.as_deref())?;
    let is_packed = scene.world.is_packed();
    let canvas = match &camera {
        Some(camera) if is_packed => {
            let kind_of = |value: Option<PackedVoxel>| value.map_or(0, PackedVoxel::block_id);
            from_eye(&scene, camera, &options.camera, kind_of)?
        }
        Some(camera) => {
            from_eye(&scene, camera, &options.camera, |block: Block| block.kind().into())?
        }
        None if options.heat => {
            let heat = Heat::of(&*scene.world);
            heat.with_legend(isometric::draw(&*scene.world, &|pos, _| heat.colour_at(pos)))
        }
        None => {
            let kind_of = |raw| raw >> if is_packed { 8 } else { 4 };
            isometric::draw(&*scene.world, &|_, raw| colour_of(&scene, kind_of(raw)))
        }
    };
    output::write_with(&options.output, |sink| canvas.write_png(sink).map_err(Failure::new))
}

fn from_eye<V: Voxel>(
    scene: &Scene,
    camera: &Camera,
    options: &camera::Options,
    kind_of: fn(V) -> u32,
) -> Result<Canvas, Failure> {
    let paint = |value| {
        let kind = kind_of(value);
        let mut material = scene.materials.get(kind as usize).copied().unwrap_or_default();
        if options.is_glass(kind) {
            material.transparency = GLASS;
        }
        if options.glows(kind) {
            material.emission = u8::MAX;
        }
        Paint { kind, colour: colour_of(scene, kind), material }
    };
    let (canvas, faces) = about(&scene.name, || {
        with_edge!(Edge::new(scene.world.edge())?, EDGE => {
            Ok(first_person::draw(scene.world.typed::<V, EDGE>()?, camera, &paint)?)
        })
    })?;
    if faces == 0 {
        let cells = scene.world.contents();
        let place = format!("its cells lie from {:?} to {:?}", cells.min, cells.max);
        let place = if cells.is_empty() { "it is empty" } else { &place };
        warn(&scene.name, format_args!("nothing is in view; {place}"));
    }
    Ok(canvas)
}

/// From the level's table, or else a colour made up from the kind.
fn colour_of(scene: &Scene, kind: u32) -> Rgb {
    if let Some(&[red, green, blue, _]) =
        scene.colours.as_ref().and_then(|table| table.get(kind as usize))
    {
        return [red, green, blue].map(f32::from);
    }
    // Steps of the golden angle keep neighbouring kinds apart.
    let hue = (kind % 4096) as f32 * 2.399_963;
    [0.0, 2.1, 4.2].map(|phase: f32| 165.0 + 70.0 * (hue + phase).cos())
}
