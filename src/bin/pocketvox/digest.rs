//! Checksums of a level's contents, which do not depend on its format or its chunks.

use crc32fast::Hasher;
use pocketvox::{Pos, Region};

use crate::any_world::AnyWorld;
use crate::progress::Progress;

pub(crate) struct Digest {
    pub(crate) non_air: u64,
    pub(crate) records: usize,
    /// Of every cell, little-endian: x fastest, then y, then z.
    pub(crate) blocks_crc32: u32,
    /// Of every record as BMD1 stores it, stably sorted by flat index and kind.
    pub(crate) meta_crc32: u32,
}

impl Digest {
    pub(crate) fn of(world: &dyn AnyWorld, extent: Region) -> Self {
        let index = |pos: Pos| {
            (0..3).rfold(0, |index, a| {
                index * u64::from(extent.size()[a]) + u64::from(pos[a].abs_diff(extent.min[a]))
            })
        };
        let (size, edge) = (world.cell_bytes(), world.edge() as i32);
        let (mut cells, mut next, mut non_air) = (Hasher::new(), 0, 0);
        let chunks = world.stored_chunks();
        let mut progress = Progress::new("summing cells", (chunks.len() * world.edge()) as u64);
        // One layer of one row of chunks at a time, which keeps the sorting small.
        for slab in chunks.chunk_by(|a, b| a.0[2] == b.0[2]) {
            for (z, row) in (0..edge)
                .flat_map(|z| slab.chunk_by(|a, b| a.0[1] == b.0[1]).map(move |row| (z, row)))
            {
                let mut solids = Vec::new();
                for [x, y, first_z] in row.iter().map(|(chunk, _)| chunk.map(|n| n * edge)) {
                    let layer = Region::sized([x, y, first_z + z], [edge as u32, edge as u32, 1]);
                    world.solids_in(layer.intersection(extent), &mut |pos, raw| {
                        solids.push((index(pos), raw))
                    });
                }
                solids.sort_unstable();
                for (at, raw) in solids {
                    add_zeros(&mut cells, (at - next) * size as u64);
                    cells.update(&raw.to_le_bytes()[..size]);
                    (next, non_air) = (at + 1, non_air + 1);
                }
                progress.advance(row.len() as u64);
            }
        }
        add_zeros(&mut cells, (extent.volume() - next) * size as u64);

        let (mut records, mut meta) = (world.records(), Hasher::new());
        records.sort_by_key(|record| (index(record.pos), record.kind));
        for record in &records {
            meta.update(&(index(record.pos) as u32).to_le_bytes());
            meta.update(
                [record.kind, record.payload.len() as u16].map(u16::to_le_bytes).as_flattened(),
            );
            meta.update(record.payload);
        }
        Self {
            non_air,
            records: records.len(),
            blocks_crc32: cells.finalize(),
            meta_crc32: meta.finalize(),
        }
    }
}

/// Long runs take logarithmic time, so a scene of billions of empty cells is quick.
fn add_zeros(crc: &mut Hasher, len: u64) {
    static ZEROS: [u8; 4096] = [0; 4096];
    if len <= ZEROS.len() as u64 {
        return crc.update(&ZEROS[..len as usize]);
    }
    // Zeros only shift the register, which is the checksum inverted; `combine` does that shift.
    let mut register = Hasher::new_with_initial(!crc.clone().finalize());
    register.combine(&Hasher::new_with_initial_len(0, len));
    *crc = Hasher::new_with_initial(!register.finalize());
}
