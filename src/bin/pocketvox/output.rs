//! Writing files so that a failure loses nothing, and printing without a panic.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::failure::{Failure, about};

pub(crate) type Sink<'a> = BufWriter<&'a File>;

/// Lets `fill` write a temporary file, which takes the place of `path` once it is whole.
pub(crate) fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut Sink<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    about(path, || {
        // A link keeps pointing at the file, and the file keeps its permissions.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(Failure::new("this is a folder or a device, not a file"));
        }
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let temporary = tempfile::Builder::new()
            .prefix(".pocketvox-")
            .make_in(path.parent().unwrap_or(&path), create)?;
        let mut sink = BufWriter::new(temporary.as_file());
        fill(&mut sink)?;
        sink.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        if let Some(old) = old {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        temporary.persist(&path).map_err(|error| error.error)?;
        Ok(())
    })
}

/// For an output that cannot stand in for its inputs, as a save or a picture cannot for a level.
pub(crate) fn refuse_inputs(path: &Path, inputs: &[&Path]) -> Result<(), Failure> {
    let is_input =
        |real| inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == real));
    if fs::canonicalize(path).is_ok_and(is_input) {
        return Err(Failure::Usage(format!(
            "{}: the output would replace an input; name another file",
            path.display()
        )));
    }
    Ok(())
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with(path, |sink| Ok(sink.write_all(bytes)?))
}

pub(crate) fn print(text: &str) -> Result<(), Failure> {
    writeln!(io::stdout(), "{text}").map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::new(format_args!("standard output: {error}")),
    })
}
