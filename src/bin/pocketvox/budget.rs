//! `pocketvox budget`: where a level's bytes go.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pocketvox::{Pos, Region, art, budget};
use serde::Serialize;

use crate::any_world::Edge;
use crate::device::Device;
use crate::failure::{Failure, about};
use crate::progress::Progress;
use crate::scene::{Reading, Scene};
use crate::units::{dimensions, grouped, parse_size, position};
use crate::{output, terminal};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Exit with 1 if a level, fully loaded, needs more RAM than this, such as 96KiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size, requires = "files")]
    limit: Option<u64>,
    /// Show the RAM as a share of this machine's
    #[arg(long, ignore_case = true)]
    device: Option<Device>,
    #[command(flatten)]
    reading: Reading,
    /// Print one JSON object a line for each file
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    file: String,
    #[serde(skip)]
    extent: Region,
    edge: usize,
    cells: u64,
    non_air: u64,
    values: usize,
    records: usize,
    ram_bytes: u64,
    /// With `--origin 0,0,0`, if that is less.
    #[serde(skip_serializing_if = "Option::is_none")]
    ram_bytes_at_origin: Option<u64>,
    directory_bytes: u64,
    voxel_bytes: u64,
    record_bytes: u64,
    reserve_bytes: u64,
    edit_bytes: u64,
    rom_bytes: u64,
    flat_bytes: u64,
    entropy_bytes: u64,
    stored_chunks: usize,
    costliest_chunks: Vec<ChunkCost>,
    edges: Vec<EdgeCost>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<DeviceShare>,
}

#[derive(Serialize)]
struct ChunkCost {
    chunk: Pos,
    bytes: u64,
}

#[derive(Serialize)]
struct EdgeCost {
    edge: usize,
    ram_bytes: u64,
    rom_bytes: u64,
}

#[derive(Serialize)]
struct DeviceShare {
    name: &'static str,
    ram_bytes: u64,
    share: f64,
}

pub(crate) fn run(options: &Options) -> Result<(), Failure> {
    let files: Vec<_> = options.files.iter().map(|file| Some(file.as_path())).collect();
    let mut outcome = Ok(());
    for &file in if files.is_empty() { &[None] } else { &files[..] } {
        if let Err(failure) = check(file, options) {
            failure.report();
            outcome = Err(Failure::Reported);
        }
    }
    outcome
}

fn check(file: Option<&Path>, options: &Options) -> Result<(), Failure> {
    let scene = options.reading.open(file)?;
    about(&scene.name, || {
        let report = Report::of(&scene, options.device)?;
        let text = if options.json { terminal::json(&report)? } else { report.text() };
        // The limit still decides the exit status when nobody reads on.
        output::print(&text).or_else(|failure| {
            if matches!(failure, Failure::PipeClosed) { Ok(()) } else { Err(failure) }
        })?;
        match options.limit {
            Some(limit) if report.ram_bytes > limit => Err(Failure::new(format_args!(
                "needs {} bytes of RAM, {} over the limit of {}",
                grouped(report.ram_bytes),
                grouped(report.ram_bytes - limit),
                grouped(limit)
            ))),
            _ => Ok(()),
        }
    })
}

impl EdgeCost {
    fn of(scene: &art::Scene) -> Result<Self, Failure> {
        let (world, mut extras) = (&*scene.world, scene.extras());
        let _waiting = Progress::waiting("encoding the level", world.used_bytes());
        // Any identity gives the same size, and a given one saves hashing the cells.
        extras.identity = Some(0);
        let rom_bytes = world.to_pvx(&extras)?.len() as u64;
        Ok(Self { edge: world.edge(), ram_bytes: world.used_bytes() as u64, rom_bytes })
    }
}

/// `None` if the solid cells start at the corner of a chunk already.
fn ram_at_origin(scene: &Scene, solid_box: Region) -> Option<u64> {
    let edge = scene.world.edge();
    if solid_box.min.iter().all(|coordinate| coordinate % edge as i32 == 0) {
        return None;
    }
    Some(scene.arranged(edge, Some([0; 3])).ok()?.world.used_bytes() as u64)
}

impl Report {
    fn of(scene: &Scene, device: Option<Device>) -> Result<Self, Failure> {
        let (world, extent) = (&*scene.world, scene.extent());
        let (mut counts, mut solid_box) = (BTreeMap::<u32, u64>::new(), Region::EMPTY);
        world.solids_in(extent, &mut |pos, raw| {
            *counts.entry(raw).or_default() += 1;
            solid_box = solid_box.union(Region::at(pos));
        });
        let (cells, non_air) = (extent.volume(), counts.values().sum::<u64>());
        let shares = counts.values().copied().chain([cells - non_air]).filter(|&count| count != 0);
        let entropy_bits: f64 =
            shares.map(|count| count as f64 * (cells as f64 / count as f64).log2()).sum();

        let records = world.records();
        let record_bytes = world.record_bytes() as u64;
        let reserve_bytes = world.reserve_bytes() as u64;
        let directory_bytes = budget::EMPTY_WORLD as u64;
        let mut chunks = world.stored_chunks();
        chunks.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));

        let EdgeCost { ram_bytes, rom_bytes, .. } = EdgeCost::of(scene)?;
        let edge_cost = |edge: Edge| {
            if edge as usize == world.edge() {
                return Some(EdgeCost { edge: world.edge(), ram_bytes, rom_bytes });
            }
            // An edge too small for so large a level is not on offer.
            let other = scene.arranged(edge as usize, None).ok()?;
            EdgeCost::of(&other).ok()
        };
        // The largest edge tends to take the most memory, so it goes first, while the heap is tidy.
        let mut edges: Vec<_> = Edge::ALL.into_iter().rev().filter_map(edge_cost).collect();
        edges.reverse();
        let share = |(name, kib): (&'static str, u64)| DeviceShare {
            name,
            ram_bytes: kib * 1024,
            share: ram_bytes as f64 / (kib * 1024) as f64,
        };
        Ok(Self {
            file: scene.name.to_string_lossy().into_owned(),
            extent,
            edge: world.edge(),
            cells,
            non_air,
            values: counts.len(),
            records: records.len(),
            ram_bytes,
            ram_bytes_at_origin: ram_at_origin(scene, solid_box).filter(|&bytes| bytes < ram_bytes),
            directory_bytes,
            voxel_bytes: ram_bytes - directory_bytes - record_bytes - reserve_bytes,
            record_bytes,
            reserve_bytes,
            edit_bytes: world.worst_set_bytes() as u64,
            rom_bytes,
            flat_bytes: cells * world.cell_bytes() as u64,
            entropy_bytes: (entropy_bits / 8.0).ceil() as u64,
            stored_chunks: chunks.len(),
            costliest_chunks: chunks
                .iter()
                .take(5)
                .map(|&(chunk, bytes)| ChunkCost { chunk, bytes: bytes as u64 })
                .collect(),
            edges,
            device: device.map(Device::name_and_kib).map(share),
        })
    }

    fn text(&self) -> String {
        let each = |bytes: u64, of: u64| {
            if of == 0 { "-".to_owned() } else { format!("{:.3}", bytes as f64 / of as f64) }
        };
        let row = |name: &str, bytes: u64| {
            format!(
                "  {name:<30}{:>14}{:>10}{:>11}",
                grouped(bytes),
                each(bytes, self.cells),
                each(bytes, self.non_air)
            )
        };
        let (size, solids) = (dimensions(self.extent), grouped(self.non_air));
        let mut lines = vec![
            format!(
                "{}: {size} cells, {solids} solid; values: {}; records: {}",
                terminal::printable(&self.file),
                self.values,
                self.records
            ),
            String::new(),
            format!(
                "  {:<30}{:>14}{:>10}{:>11}",
                format!("At edge {}", self.edge),
                "bytes",
                "per cell",
                "per solid"
            ),
            row("RAM, fully loaded", self.ram_bytes),
            row("  an empty world", self.directory_bytes),
            row(&format!("  stored chunks ({})", self.stored_chunks), self.voxel_bytes),
            row("  records", self.record_bytes),
            row("  reserve, kept free", self.reserve_bytes),
            row("ROM, as .pvx", self.rom_bytes),
            row("A flat array", self.flat_bytes),
            row("Zero-order entropy", self.entropy_bytes),
            String::new(),
            format!("  One more edit needs at most {} bytes more.", grouped(self.edit_bytes)),
            "  Over a .pvx in ROM, RAM holds only what changes, and a reserve as large as the largest of that."
                .to_owned(),
        ];
        if let Some(bytes) = self.ram_bytes_at_origin {
            lines.push(format!(
                "  With --origin 0,0,0 it would take {} bytes of RAM, {} less; old saves would not fit.",
                grouped(bytes),
                grouped(self.ram_bytes - bytes)
            ));
        }
        if let Some(DeviceShare { name, ram_bytes, share }) = self.device {
            lines.push(format!(
                "  Fully loaded, it takes {:.1}% of the {name}'s {} KiB.",
                100.0 * share,
                grouped(ram_bytes / 1024)
            ));
        }
        lines.push(format!("\n  {:<6}{:>14}{:>14}", "Edge", "RAM", "ROM"));
        lines.extend(self.edges.iter().map(|cost| {
            format!(
                "  {:<6}{:>14}{:>14}",
                cost.edge,
                grouped(cost.ram_bytes),
                grouped(cost.rom_bytes)
            )
        }));
        if !self.costliest_chunks.is_empty() {
            lines.push(format!("\n  {:<20}{:>14}", "Costliest chunks", "RAM"));
            lines.extend(
                self.costliest_chunks.iter().map(|cost| {
                    format!("  {:<20}{:>14}", position(cost.chunk), grouped(cost.bytes))
                }),
            );
        }
        lines.push("\n  This is pocketvox's RAM; another engine's will differ.\n".to_owned());
        lines.join("\n")
    }
}
