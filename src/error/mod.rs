//! The errors that several modules share.
//!
//! Calls that touch no stream return [`Error`]; those that do return [`StreamError`].

mod argument;
mod format;
mod invariant;

use core::convert::Infallible;
use core::fmt;

pub use argument::Argument;
pub use format::{Field, FormatError};
pub(crate) use invariant::{Broken, Invariant};

/// Why a call was refused. Unless the call says otherwise, nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A position or box lies outside the chunk or world.
    OutOfBounds,
    /// The budget is too small, or an allocation failed.
    Full {
        /// The least size, in bytes, that the buffer would need in all.
        needed: usize,
    },
    /// A palette chunk, and so VCH1, holds at most 256 different values.
    TooManyValues {
        /// The chunk's coordinates, if it belongs to a world.
        chunk: Option<[i32; 3]>,
    },
    /// A slice from the caller is too short.
    SliceTooShort {
        /// The elements that it must have.
        needed: usize,
    },
    /// An argument breaks a stated limit.
    Invalid(Argument),
    /// Stored bytes are malformed.
    Format(FormatError),
    /// A writer accepted no more bytes.
    WriteZero,
    /// Saved changes belong to a chunk outside the world's window.
    ChunkOutside {
        /// The chunk's coordinates.
        chunk: [i32; 3],
    },
    /// Saved changes were made over another base.
    WrongBase {
        /// The identity in the save.
        saved: u32,
        /// The identity of the world's base.
        current: u32,
    },
    /// The world was edited between two steps of a transfer. Start it again.
    Edited,
    /// A reader or writer cannot go on, since an earlier call on it failed. Start it again.
    Aborted,
    /// The memory holds no save.
    NoSave,
    /// The save memory took a write and did not keep it: it is worn, protected or absent. The last
    /// good save is untouched.
    NotKept,
    /// The memory holds a save that the journal has not loaded into this world, and saving would
    /// replace it. That includes a card that was swapped. Load it, or call `Journal::start_afresh`.
    NotLoaded,
    /// The call needs a chunk that has left RAM and is only in the world's journal. Move the window
    /// and save through that journal.
    Evicted {
        /// The chunk's coordinates.
        chunk: [i32; 3],
    },
    /// The edit needs room that has to be gathered first. Call
    /// [`World::maintain`](crate::World::maintain), and try again.
    NeedsMaintenance,
    /// The library found its own data inconsistent, and stopped rather than lose any. It is a bug in
    /// pocketvox, unless something else wrote to its memory.
    Inconsistent,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OutOfBounds => f.write_str("the position is out of bounds"),
            Self::Full { needed } => write!(f, "full: at least {needed} bytes are needed"),
            Self::TooManyValues { chunk: None } => f.write_str("more than 256 values in a chunk"),
            Self::TooManyValues { chunk: Some([x, y, z]) } => {
                write!(f, "more than 256 values in chunk ({x}, {y}, {z})")
            }
            Self::SliceTooShort { needed } => write!(f, "the slice needs {needed} elements"),
            Self::Invalid(argument) => argument.fmt(f),
            Self::Format(error) => error.fmt(f),
            Self::WriteZero => f.write_str("the writer accepts no more bytes"),
            Self::ChunkOutside { chunk: [x, y, z] } => {
                write!(f, "saved chunk ({x}, {y}, {z}) lies outside the world's window")
            }
            Self::WrongBase { saved, current } => {
                write!(f, "the save belongs to base {saved:#010x}, not to {current:#010x}")
            }
            Self::Edited => f.write_str("the world was edited between two steps"),
            Self::Aborted => f.write_str("an earlier failure ended this transfer"),
            Self::NoSave => f.write_str("the memory holds no save"),
            Self::NotKept => f.write_str("the save memory did not keep what was written"),
            Self::NotLoaded => f.write_str("saving would replace a save that was not loaded"),
            Self::Evicted { chunk: [x, y, z] } => {
                write!(f, "chunk ({x}, {y}, {z}) is only in the journal, so use the journal's call")
            }
            Self::NeedsMaintenance => f.write_str("the world needs maintenance before this edit"),
            Self::Inconsistent => f.write_str("the library's own data is inconsistent"),
        }
    }
}

impl core::error::Error for Error {}

impl From<FormatError> for Error {
    fn from(error: FormatError) -> Self {
        Self::Format(error)
    }
}

impl From<Argument> for Error {
    fn from(argument: Argument) -> Self {
        Self::Invalid(argument)
    }
}

/// Why a call that reads or writes a stream failed. Bytes already read or written stay so.
///
/// For slices and [`Sram`](crate::save::Sram), `?` turns it into a plain [`Error`]. One more `From`
/// carries all of those into a game's own error:
///
/// ```
/// use pocketvox::{Chunk10, Error, StreamError};
///
/// #[derive(Debug, PartialEq)]
/// struct GameError(Error);
///
/// impl<E> From<StreamError<E>> for GameError
/// where
///     Error: From<StreamError<E>>,
/// {
///     fn from(error: StreamError<E>) -> Self {
///         Self(error.into())
///     }
/// }
///
/// fn export(chunk: &Chunk10, file: &mut [u8]) -> Result<(), GameError> {
///     Ok(chunk.write_vch1(file)?)
/// }
/// assert_eq!(export(&Chunk10::new(), &mut [0; 4]), Err(GameError(Error::WriteZero)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum StreamError<E> {
    /// The stream's own error, unchanged.
    Io(E),
    /// The stream worked, and pocketvox refused the call.
    Refused(Error),
}

impl<E: fmt::Debug> fmt::Display for StreamError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Flash drivers promise only `Debug`.
            Self::Io(error) => write!(f, "I/O error: {error:?}"),
            Self::Refused(error) => error.fmt(f),
        }
    }
}

impl<E: fmt::Debug> core::error::Error for StreamError<E> {}

impl<E: fmt::Debug> embedded_io::Error for StreamError<E> {
    fn kind(&self) -> embedded_io::ErrorKind {
        embedded_io::ErrorKind::Other
    }
}

impl<E> From<Error> for StreamError<E> {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl<E> From<FormatError> for StreamError<E> {
    fn from(error: FormatError) -> Self {
        Self::Refused(error.into())
    }
}

impl<E> From<Argument> for StreamError<E> {
    fn from(argument: Argument) -> Self {
        Self::Refused(argument.into())
    }
}

/// Lets `?` turn the failure of reading a slice into a plain [`Error`].
impl From<StreamError<Infallible>> for Error {
    fn from(error: StreamError<Infallible>) -> Self {
        let StreamError::Refused(error) = error;
        error
    }
}

/// Lets `?` turn the failure of writing to a slice into a plain [`Error`].
impl From<StreamError<embedded_io::SliceWriteError>> for Error {
    fn from(error: StreamError<embedded_io::SliceWriteError>) -> Self {
        match error {
            StreamError::Io(_) => Self::WriteZero,
            StreamError::Refused(error) => error,
        }
    }
}

/// Lets `?` turn the failure of a save in [`Sram`](crate::save::Sram) into a plain [`Error`].
impl From<StreamError<Error>> for Error {
    fn from(error: StreamError<Error>) -> Self {
        let (StreamError::Io(error) | StreamError::Refused(error)) = error;
        error
    }
}

/// Lets `?` turn the failure of a load from [`Sram`](crate::save::Sram) into a plain [`Error`].
impl From<StreamError<StreamError<Error>>> for Error {
    fn from(error: StreamError<StreamError<Error>>) -> Self {
        error.flatten().into()
    }
}

impl<E> StreamError<StreamError<E>> {
    /// Joins the errors of a call that ran on the reader of [`Banks`](crate::save::Banks).
    pub fn flatten(self) -> StreamError<E> {
        match self {
            Self::Io(inner) => inner,
            Self::Refused(error) => StreamError::Refused(error),
        }
    }
}

/// [`Error::Full`] alone. It fits a register, which keeps deep call chains small.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub, reason = "sealed traits name it")]
pub struct Full(pub usize);

impl From<Full> for Error {
    fn from(Full(needed): Full) -> Self {
        Self::Full { needed }
    }
}
