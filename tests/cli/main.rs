//! Tests of the tool, as a user runs it.

mod art;
mod commands;
mod corpus;
mod dumps;
mod first_person;
mod imports;
#[path = "../common/manifest.rs"]
mod manifest;
mod mending;
mod misreadings;
mod typing;
#[path = "../common/vox.rs"]
mod vox;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

const TOOL: &str = env!("CARGO_BIN_EXE_pocketvox");

/// A fresh folder that the tool runs in.
struct Desk(tempfile::TempDir);

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn outcome(&self, command: &mut Command) -> Outcome {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Outcome { status: output.status.code(), out, err }
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        self.outcome(Command::new(TOOL).args(arguments))
    }

    /// Runs under the limits that a shell's `ulimit` sets, where there is one.
    fn run_within(&self, limits: &str, arguments: &[&str]) -> Outcome {
        if !cfg!(target_os = "linux") {
            return self.run(arguments);
        }
        self.outcome(
            Command::new("sh")
                .args(["-c", &format!("{limits} && exec \"$0\" \"$@\""), TOOL])
                .args(arguments),
        )
    }

    fn ok(&self, arguments: &[&str]) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments:?}: {}", outcome.err);
        outcome
    }

    fn fails(&self, status: i32, arguments: &[&str], cause: &str) {
        let outcome = self.run(arguments);
        assert!(
            outcome.status == Some(status) && outcome.err.contains(cause),
            "{arguments:?}: {:?} {}",
            outcome.status,
            outcome.err
        );
    }

    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat()).out).unwrap()
    }

    fn digests(&self, file: &str) -> [String; 4] {
        let info = self.json(&["info", file]);
        ["non_air", "records", "blocks_crc32", "meta_crc32"]
            .map(|key| info[key].to_string().replace('"', ""))
    }
}

/// A JollyPixel map of one layer.
fn map(voxels: &str) -> String {
    format!(
        r#"{{"version": 1, "layers": [{{"name": "a", "visible": true, "order": 0, "voxels": {{{voxels}}}}}]}}"#
    )
}
