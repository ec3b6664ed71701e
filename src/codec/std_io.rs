//! `std::io` streams as `embedded-io` ones.

use std::io;

/// Wraps a [`std::io`] reader, writer or file for the codecs. Interrupted calls are retried.
///
/// The codecs make many small calls, so give a file a `BufReader` or `BufWriter` first.
///
/// ```
/// use pocketvox::Chunk10;
/// use pocketvox::codec::FromStd;
///
/// let mut file = std::io::Cursor::new(Vec::new());
/// Chunk10::new().write_vch1(FromStd(&mut file))?;
/// assert!(file.get_ref().starts_with(b"VCH1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct FromStd<T>(pub T);

fn retry<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

impl<T> embedded_io::ErrorType for FromStd<T> {
    type Error = io::Error;
}

impl<T: io::Read> embedded_io::Read for FromStd<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        retry(|| self.0.read(buffer))
    }
}

impl<T: io::Write> embedded_io::Write for FromStd<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match retry(|| self.0.write(bytes))? {
            0 if !bytes.is_empty() => Err(io::ErrorKind::WriteZero.into()),
            count => Ok(count),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        retry(|| self.0.flush())
    }
}

impl<T: io::Seek> embedded_io::Seek for FromStd<T> {
    fn seek(&mut self, to: embedded_io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to.into())
    }
}
