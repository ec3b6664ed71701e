//! The palette chunk and its codec against `palettevec`, `fastlanes`, a flat array and `memcpy`.

use std::hint::black_box;

use fastlanes::BitPacking;
use palettevec::PaletteVec;
use palettevec::index_buffer::aligned::AlignedIndexBuffer;
use palettevec::palette::Palette;
use palettevec::palette::hybrid::HybridPalette;
use palettevec::palette::vec::VecPalette;
use pocketvox::{Block, Buffer, Fixed, GrowingChunk, PaletteChunk, Pos, grid};

use crate::inputs::{Random, block, terrain};
use crate::race::{NO_GOAL, Table, Times, goal, race};

const QUERIES: usize = 1 << 15;
/// One set in this many brings a value that is not in the palette.
const NEW_VALUE_PERIOD: usize = 256;

/// A palette size for each width from 1 to 8. Most leave indices unused, so decoding must check.
const SIZES: [usize; 8] = [2, 3, 7, 13, 27, 50, 100, 200];

type Chunk<const EDGE: usize> = PaletteChunk<Block, EDGE, Fixed<4608>>;
type Peer<P> = PaletteVec<Block, P, AlignedIndexBuffer>;
type Hashed = HybridPalette<1, Block>;
type Hybrid = HybridPalette<16, Block>;
type Listed = VecPalette<Block>;

struct Case<const EDGE: usize> {
    cells: Vec<Block>,
    chunk: Chunk<EDGE>,
    /// Everyone starts from a position, as a game does.
    queries: Vec<([u8; 3], Block)>,
}

fn pos(query: [u8; 3]) -> Pos {
    query.map(i32::from)
}

fn build<P: Palette<Block>>(cells: &[Block]) -> Peer<P> {
    let mut peer = Peer::filled(cells[0], cells.len());
    cells.iter().enumerate().for_each(|(index, value)| peer.set(index, value));
    peer
}

fn push<P: Palette<Block>>(cells: &[Block]) -> Peer<P> {
    let mut peer = Peer::new();
    cells.iter().for_each(|value| peer.push_ref(value));
    peer
}

fn raw(cell: Option<&Block>) -> u64 {
    cell.map_or(0, |block| block.raw().into())
}

impl<const EDGE: usize> Case<EDGE> {
    fn new(values: usize) -> Self {
        let (cells, mut random) = (terrain(EDGE, values), Random(values as u64));
        let chunk = Chunk::from_slice(&cells).expect("it fits");
        assert_eq!(chunk.palette_len(), values);
        let queries = (0..QUERIES)
            .map(|_| ([(); 3].map(|()| random.below(EDGE) as u8), block(random.below(values))));
        let mut queries: Vec<_> = queries.collect();
        // A value that the chunk has never held comes in, and is overwritten half a period later.
        for (number, period) in queries.chunks_exact_mut(NEW_VALUE_PERIOD).enumerate() {
            period[0].1 = block(values + number);
            period[NEW_VALUE_PERIOD / 2].0 = period[0].0;
        }
        Self { cells, chunk, queries }
    }

    fn index(query: [u8; 3]) -> usize {
        grid::index::<EDGE>(pos(query)).unwrap_or(usize::MAX)
    }

    fn sum(&self, get: impl Fn([u8; 3]) -> u64) -> u64 {
        self.queries.iter().map(|&(query, _)| get(query)).sum()
    }

    fn get(&self, against_flat: bool) -> Times {
        let ours = &mut || self.sum(|query| raw(self.chunk.get(pos(query)).as_ref()));
        let (hybrid, listed) = (build::<Hybrid>(&self.cells), build::<Listed>(&self.cells));
        let times = if against_flat {
            race(ours, [&mut || self.sum(|query| raw(self.cells.get(Self::index(query))))])
        } else {
            race(
                ours,
                [&mut || self.sum(|query| raw(hybrid.get(Self::index(query)))), &mut || {
                    self.sum(|query| raw(listed.get(Self::index(query))))
                }],
            )
        };
        times.per(QUERIES, QUERIES)
    }

    fn set_peer<P: Palette<Block>>(&self) -> impl FnMut() -> u64 {
        let mut peer = build::<P>(&self.cells);
        move || {
            self.queries.iter().for_each(|(query, value)| peer.set(Self::index(*query), value));
            (0..64).map(|index| raw(peer.get(index))).sum()
        }
    }

    fn set(&self, against_flat: bool) -> Times {
        self.set_in(self.chunk.clone(), against_flat)
    }

    fn set_growing(&self) -> Times {
        self.set_in(GrowingChunk::from_slice(&self.cells).expect("it fits"), false)
    }

    fn set_in(
        &self,
        mut chunk: PaletteChunk<Block, EDGE, impl Buffer, impl Buffer>,
        against_flat: bool,
    ) -> Times {
        let mut flat = self.cells.clone();
        let ours = &mut || {
            self.queries
                .iter()
                .for_each(|&(query, value)| chunk.set(pos(query), value).expect("it fits"));
            (0..64)
                .map(|index| {
                    raw(grid::position::<EDGE>(index).and_then(|pos| chunk.get(pos)).as_ref())
                })
                .sum()
        };
        let on_flat = &mut || {
            self.queries.iter().for_each(|&(query, value)| flat[Self::index(query)] = value);
            (0..64).map(|index| raw(flat.get(index))).sum()
        };
        let times = if against_flat {
            race(ours, [on_flat])
        } else {
            race(
                ours,
                [
                    &mut self.set_peer::<Hashed>(),
                    &mut self.set_peer::<Hybrid>(),
                    &mut self.set_peer::<Listed>(),
                ],
            )
        };
        times.per(QUERIES, QUERIES)
    }

    fn build(&self) -> Times {
        let (cells, last) = (&self.cells[..], EDGE * EDGE + 3);
        // The peer allocates and frees its buffers each time, so this side does too.
        let ours = &mut || {
            let chunk = GrowingChunk::<Block, EDGE>::from_slice(black_box(cells)).expect("it fits");
            raw(black_box(chunk).get([3, 0, 1]).as_ref())
        };
        race(
            ours,
            [
                &mut || raw(black_box(build::<Hybrid>(cells)).get(last)),
                &mut || raw(black_box(build::<Listed>(cells)).get(last)),
                &mut || raw(black_box(push::<Hybrid>(cells)).get(last)),
                &mut || raw(black_box(push::<Listed>(cells)).get(last)),
            ],
        )
    }

    /// Against indices of `WIDTH` bits in blocks of 1,024, which take `BYTES` bytes.
    fn unpack<const WIDTH: usize, const BYTES: usize>(&self) -> Times {
        assert_eq!(self.chunk.bits_per_cell() as usize, WIDTH);
        let palette: [Block; 256] = std::array::from_fn(block);
        let pack = |cells: &[Block]| {
            let mut packed = [0u8; BYTES];
            BitPacking::pack::<WIDTH, BYTES>(
                &std::array::from_fn(|n| cells.get(n).map_or(0, |block| block.kind() as u8)),
                &mut packed,
            );
            packed
        };
        let packed: Vec<_> = self.cells.chunks(1024).map(pack).collect();
        let (mut ours, mut theirs, mut slots) =
            (vec![Block::AIR; self.cells.len()], vec![Block::AIR; self.cells.len()], [0u8; 1024]);
        let times = race(
            &mut || black_box(&self.chunk).unpack(black_box(&mut ours)).map_or(1, |()| 0),
            [&mut || {
                let palette = black_box(&palette);
                for (packed, out) in packed.iter().zip(black_box(&mut theirs).chunks_mut(1024)) {
                    BitPacking::unpack::<WIDTH, BYTES>(packed, &mut slots);
                    out.iter_mut()
                        .zip(&slots)
                        .for_each(|(cell, &slot)| *cell = palette[usize::from(slot)]);
                }
                0
            }],
        );
        assert!(ours == self.cells && theirs == self.cells);
        times
    }

    fn unpack_against_flat(&self) -> Times {
        let (mut ours, mut theirs) =
            (vec![Block::AIR; self.cells.len()], vec![Block::AIR; self.cells.len()]);
        let times = race(
            &mut || black_box(&self.chunk).unpack(black_box(&mut ours)).map_or(1, |()| 0),
            [&mut || {
                black_box(&mut theirs).copy_from_slice(black_box(&self.cells));
                0
            }],
        );
        assert_eq!(ours, theirs);
        times
    }

    fn codec(&self, decodes: bool) -> Times {
        let mut file = Vec::new();
        self.chunk.write_vch1(&mut file).expect("a vector takes it");
        let (mut encoded, mut copied, mut decoded) =
            (vec![0; file.len()], vec![0; file.len()], Chunk::<EDGE>::new());
        let ours = &mut || {
            if decodes {
                black_box(&mut decoded).read_vch1(black_box(&file[..])).is_err().into()
            } else {
                black_box(&self.chunk).write_vch1(black_box(&mut encoded[..])).is_err().into()
            }
        };
        let times = race(
            ours,
            [&mut || {
                black_box(&mut copied[..]).copy_from_slice(black_box(&file));
                0
            }],
        );
        assert!(copied == file && if decodes { decoded == self.chunk } else { encoded == file });
        times
    }
}

fn run_edge<const EDGE: usize>(table: &mut Table, has_goals: bool) {
    let cases = SIZES.map(Case::<EDGE>::new);
    let mut add = |name: &str, peer: &str, goal: f64, races: &mut dyn Iterator<Item = Times>| {
        table.add(&format!("{name}, {EDGE}³"), peer, if has_goals { goal } else { NO_GOAL }, races);
    };
    add("palette get", "palettevec", 1.8, &mut cases.iter().map(|case| case.get(false)));
    add(
        "palette set, up to 16 entries",
        "palettevec",
        goal(3.0, 2.0),
        &mut cases[..4].iter().map(|case| case.set(false)),
    );
    add(
        "palette set, 200 entries",
        "palettevec",
        goal(1.0, 0.5),
        &mut [cases[7].set(false)].into_iter(),
    );
    add(
        "growing palette set, up to 16 entries",
        "palettevec",
        NO_GOAL,
        &mut cases[..4].iter().map(Case::set_growing),
    );
    add(
        "growing palette set, 200 entries",
        "palettevec",
        1.0,
        &mut [cases[7].set_growing()].into_iter(),
    );
    let narrow = [
        cases[0].unpack::<1, 128>(),
        cases[1].unpack::<2, 256>(),
        cases[2].unpack::<3, 384>(),
        cases[3].unpack::<4, 512>(),
    ];
    add("unpack, up to 4 bits", "fastlanes and a look-up", goal(4.0, 1.5), &mut narrow.into_iter());
    let wide = [
        cases[4].unpack::<5, 640>(),
        cases[5].unpack::<6, 768>(),
        cases[6].unpack::<7, 896>(),
        cases[7].unpack::<8, 1024>(),
    ];
    add("unpack, 5 to 8 bits", "fastlanes and a look-up", goal(1.3, 1.0), &mut wide.into_iter());
    add("build from a flat array", "palettevec", 6.0, &mut cases.iter().map(Case::build));
    add("VCH1 encode", "memcpy", 0.5, &mut cases.iter().map(|case| case.codec(false)));
    add("VCH1 decode", "memcpy", goal(0.3, 0.25), &mut cases.iter().map(|case| case.codec(true)));
    if has_goals {
        add("palette get", "flat array", NO_GOAL, &mut cases.iter().map(|case| case.get(true)));
        add(
            "palette set, up to 16 entries",
            "flat array",
            NO_GOAL,
            &mut cases[..4].iter().map(|case| case.set(true)),
        );
        add("unpack", "memcpy", NO_GOAL, &mut cases.iter().map(Case::unpack_against_flat));
    }
}

pub(crate) fn run(table: &mut Table) {
    run_edge::<16>(table, true);
    run_edge::<10>(table, false);
}
