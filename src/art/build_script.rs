//! Turning a file into a level while a game is built.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::vec::Vec;
use std::{env, fs};

use super::error::{Error, ErrorKind};
use super::format::Format;
use super::import::Import;
use super::warning::Warning;
use crate::level::{self, LevelInfo};

/// A level that a build script has written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built {
    /// The `.pvx` file.
    pub path: PathBuf,
    /// Its cell type, edge, identity, window and length.
    pub level: LevelInfo,
    /// The smallest world buffer that holds it fully loaded.
    pub ram_bytes: usize,
    /// What was left out or changed. Print each after `cargo::warning=` to see it in the build.
    pub warnings: Vec<Warning>,
}

/// For a `build.rs`.
impl Import {
    /// Makes `castle.pvx` in cargo's `OUT_DIR` from `art/castle.vox`, or a file of any other
    /// [`Format`]. The level is opened and compared with the art before it is written.
    ///
    /// It prints one line, which tells cargo to run the script again when the file changes.
    ///
    /// # Errors
    /// As [`Self::open`], or if the level cannot be written.
    pub fn build(&self, art: impl AsRef<Path>) -> Result<Built, Error> {
        let level = art.as_ref().with_extension(Format::Pvx.extension());
        // A path with no last part is a folder, which reading refuses.
        self.build_as(art, level.file_name().unwrap_or_default())
    }

    /// [`Self::build`] with another name for the level. A relative one lies in `OUT_DIR`.
    ///
    /// # Errors
    /// The same.
    pub fn build_as(&self, art: impl AsRef<Path>, level: impl AsRef<Path>) -> Result<Built, Error> {
        let (art, path) = (art.as_ref(), in_out_dir(level.as_ref())?);
        watch(art).map_err(|error| error.about(art))?;
        let scene = self.open(art)?;
        let (mut pvx, mut warnings) = (Vec::new(), scene.warnings.clone());
        warnings.extend(scene.write(Format::Pvx, &mut pvx).map_err(|error| error.about(art))?);
        if scene.world.equals_level(&pvx) != Ok(true) {
            let error = Error::new(ErrorKind::Inconsistent, "the level differs from the art");
            return Err(error.about(art));
        }
        write(&path, art, &pvx).map_err(|error| error.about(&path))?;
        Ok(Built {
            path,
            level: level::inspect(&pvx)?,
            ram_bytes: scene.world.used_bytes(),
            warnings,
        })
    }
}

fn in_out_dir(path: &Path) -> Result<PathBuf, Error> {
    match env::var_os("OUT_DIR") {
        _ if path.is_absolute() => Ok(path.into()),
        Some(folder) => Ok(Path::new(&folder).join(path)),
        None => Err(Error::new(
            ErrorKind::Io(io::ErrorKind::NotFound),
            "OUT_DIR is not set; outside a build script, give the level an absolute path",
        )),
    }
}

fn watch(art: &Path) -> Result<(), Error> {
    // Cargo reads lines of UTF-8, so the rest of such a name would be lost or taken for an order.
    let name = art.to_str().filter(|name| !name.contains(char::is_control)).ok_or_else(|| {
        Error::unsupported("cargo can watch only a name of UTF-8 with no control characters")
    })?;
    Ok(writeln!(io::stdout(), "cargo::rerun-if-changed={name}")?)
}

fn write(path: &Path, art: &Path, pvx: &[u8]) -> Result<(), Error> {
    if fs::canonicalize(path).ok() == Some(fs::canonicalize(art)?) {
        return Err(Error::unsupported("the level would replace the art; name another file"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(fs::write(path, pvx)?)
}
