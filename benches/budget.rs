//! Times `pocketvox budget` on its hardest small input: 100,000 voxels scattered over a 1,000³ box.
//!
//! `POCKETVOX_TOOL` may name another build of the tool.

use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

const LIMIT: Duration = Duration::from_secs(5);

fn scattered_map() -> String {
    let mut state = 1u64;
    let mut below = |end: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % end
    };
    let mut voxel = |_| {
        let [x, y, z, block] = [1000, 1000, 1000, 255].map(&mut below);
        format!(r#""{x},{y},{z}": {{"block": {}}}"#, block + 1)
    };
    let voxels = (0..100_000).map(&mut voxel).collect::<Vec<_>>().join(",");
    format!(
        r#"{{"version": 1, "layers": [{{"visible": true, "order": 0, "voxels": {{{voxels}}}}}]}}"#
    )
}

fn main() -> std::io::Result<ExitCode> {
    let map = tempfile::NamedTempFile::new()?;
    std::fs::write(&map, scattered_map())?;
    let tool = std::env::var_os("POCKETVOX_TOOL").unwrap_or(env!("CARGO_BIN_EXE_pocketvox").into());
    let start = Instant::now();
    let status = Command::new(tool).arg("budget").arg(map.path()).stdout(Stdio::null()).status()?;
    let taken = start.elapsed();
    println!("budget on 100,000 scattered voxels: {taken:.1?}, and the limit is {LIMIT:?}");
    Ok(if status.success() && taken <= LIMIT { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
