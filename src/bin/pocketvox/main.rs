//! The host tool: inspects, converts, budgets and draws levels, on the library's public API alone.

#![forbid(unsafe_code)]

mod any_world;
mod budget;
mod convert;
mod demo;
mod device;
mod digest;
mod failure;
mod info;
mod input;
mod output;
mod progress;
mod render;
mod saves;
mod scene;
mod terminal;
mod units;
mod verbatim;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::convert::Target;
use crate::failure::Failure;
use crate::scene::Reading;

/// Voxel levels for small machines: what they cost, and the way from an art file to a cartridge.
///
/// Reads .vch, .vwr, .pvx, MagicaVoxel .vox and JollyPixel .json files, whatever they are named.
/// Exits with 0 on success, 1 for a bad file or a broken limit, and 2 for a usage error.
#[derive(Parser)]
#[command(name = "pocketvox", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what levels cost in RAM and ROM, or the demo level with no file
    Budget(budget::Options),
    /// Validate and describe a level, chunk or save
    Info {
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        /// The slot to read in a journal's dump
        #[arg(long, value_name = "N", default_value_t = 0)]
        slot: u8,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write a level in the format that OUT's extension names: .pvx, .vox, .vwr or .vch
    Convert(convert::Options),
    /// Draw a level, or the demo level with no file, as a PNG: isometric, or lit from an eye
    Render(render::Options),
    /// Write the save that turns BASE into EDITED
    Diff {
        base: PathBuf,
        edited: PathBuf,
        /// Where to write the save
        #[arg(short, long, value_name = "SAVE")]
        output: PathBuf,
    },
    /// Apply a save to its base, and write the result as a level
    Patch {
        base: PathBuf,
        /// A save, or a dump of both banks or of a journal
        save: PathBuf,
        /// The slot to read in a journal's dump
        #[arg(long, value_name = "N", default_value_t = 0)]
        slot: u8,
        #[command(flatten)]
        reading: Reading,
        /// Where to write the level: .pvx, .vox, .vwr or .vch
        #[arg(short, long, value_name = "OUT", value_parser = Target::parse)]
        output: Target,
    },
    /// Write the demo level to a file
    Demo {
        /// Where to write it: .pvx, .vox or .vwr
        #[arg(short, long, value_name = "OUT", value_parser = Target::parse)]
        output: Target,
    },
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Budget(options) => budget::run(&options),
        Command::Info { file, json, slot, reading } => info::run(&file, json, slot, &reading),
        Command::Convert(options) => convert::run(&options),
        Command::Render(options) => render::run(&options),
        Command::Diff { base, edited, output } => saves::diff(&base, &edited, &output),
        Command::Patch { base, save, slot, reading, output } => {
            saves::patch(&base, &save, slot, &reading, &output)
        }
        Command::Demo { output } => convert::write_scene(Reading::default().open(None)?, &output),
    }
}

/// A usage error quotes the arguments, so it is made from printable ones.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let shown = std::env::args_os().map(|text| terminal::printable(&text.to_string_lossy()));
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    run(parse_arguments().command).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
