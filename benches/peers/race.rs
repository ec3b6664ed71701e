//! Timing rivals in turn, and the table of ratios.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

const ROUNDS: usize = 15;
const ROUND_TIME: Duration = Duration::from_micros(700);

/// One run of some work. It returns a digest of its answers.
pub(crate) type Rival<'a> = &'a mut dyn FnMut() -> u64;

#[derive(Clone, Copy)]
pub(crate) struct Times {
    pub(crate) ours: f64,
    pub(crate) peer: f64,
}

/// The median time of `ours`, and that of the fastest of the peer's configurations.
pub(crate) fn race<'a, const N: usize>(ours: Rival<'a>, peers: [Rival<'a>; N]) -> Times {
    let mut rivals: Vec<_> = [ours].into_iter().chain(peers).collect();
    let answers: Vec<_> = rivals.iter_mut().map(|rival| rival()).collect();
    assert!(answers.iter().all(|&answer| answer == answers[0]), "the answers differ: {answers:?}");
    let time = |rival: &mut Rival<'_>, runs: u32| {
        let start = Instant::now();
        (0..runs).for_each(|_| _ = black_box(black_box(&mut *rival)()));
        start.elapsed().as_secs_f64() / f64::from(runs)
    };
    let runs: Vec<_> = rivals
        .iter_mut()
        .map(|rival| (ROUND_TIME.as_secs_f64() / time(rival, 3)).ceil() as u32)
        .collect();
    let mut samples = vec![Vec::new(); rivals.len()];
    for _ in 0..ROUNDS {
        for ((rival, &runs), samples) in rivals.iter_mut().zip(&runs).zip(&mut samples) {
            samples.push(time(rival, runs));
        }
    }
    let mut medians = samples
        .iter_mut()
        .map(|samples| *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    Times { ours: medians.next().unwrap_or(f64::NAN), peer: medians.fold(f64::INFINITY, f64::min) }
}

impl Times {
    /// For rivals that did different amounts of work.
    pub(crate) fn per(self, ours: usize, peer: usize) -> Self {
        Self { ours: self.ours / ours as f64, peer: self.peer / peer as f64 }
    }
}

/// A row that is shown without a goal.
pub(crate) const NO_GOAL: f64 = 0.0;

pub(crate) const fn goal(simd: f64, portable: f64) -> f64 {
    if cfg!(feature = "simd") { simd } else { portable }
}

pub(crate) struct Table {
    tsv: String,
}

impl Table {
    pub(crate) fn new() -> Self {
        println!(
            "Kernels: {}. The ratio is the peer's time over ours.\n",
            if cfg!(feature = "simd") { "simd" } else { "portable" }
        );
        println!(
            "{:<52}{:<26}{:>11}{:>11}{:>8}{:>8}",
            "case", "peer", "ours, ns", "peer, ns", "ratio", "goal"
        );
        Self { tsv: "case\tpeer\tratio\tgoal\n".to_owned() }
    }

    /// Adds the geometric mean of some races.
    pub(crate) fn add(
        &mut self,
        case: &str,
        peer: &str,
        goal: f64,
        races: impl IntoIterator<Item = Times>,
    ) {
        let races: Vec<_> = races.into_iter().collect();
        let mean = |time: fn(&Times) -> f64| {
            (races.iter().map(|times| time(times).ln()).sum::<f64>() / races.len() as f64).exp()
        };
        let (ours, theirs) = (mean(|times| times.ours) * 1e9, mean(|times| times.peer) * 1e9);
        let ratio = theirs / ours;
        let shown = if goal == NO_GOAL { "-".to_owned() } else { format!("{goal:.3}") };
        println!(
            "{case:<52}{peer:<26}{ours:>11.2}{theirs:>11.2}{ratio:>8.3}{shown:>8}{}",
            if ratio < goal { "  MISS" } else { "" }
        );
        self.tsv += &format!("{case}\t{peer}\t{ratio:.4}\t{goal:.4}\n");
    }

    pub(crate) fn write_tsv(&self) -> std::io::Result<()> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target");
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join("peers.tsv"), &self.tsv)
    }
}
