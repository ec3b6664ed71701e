//! What was left out or changed on the way.

use std::fmt;
use std::string::String;

use super::error::position;

/// Something that the user should know, though the work was done. `Display` gives one line, with any
/// names from the file quoted and escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The palette was reordered in the editor, and some kinds are not the indices in the file.
    PaletteReordered,
    /// This many hidden objects or nodes are left out.
    HiddenObjects(usize),
    /// The hidden layer of this name is left out.
    HiddenLayer(String),
    /// This many voxels lie under those of a higher layer.
    CoveredVoxels(usize),
    /// Only the first frame is used.
    Animation,
    /// Some bytes of an object's name are not UTF-8, and each became a question mark.
    NameNotUtf8,
    /// No marker has a name that was given to [`Import::marker_only`](super::Import::marker_only).
    NoSuchMarker(String),
    /// The side data that this phrase names is left out.
    LeftOut(&'static str),
    /// A section of a `.pvx` file with this tag is unknown, and left out.
    UnknownSection([u8; 4]),
    /// The level no longer has this identity, which it was read with.
    NewIdentity(u32),
    /// The level was moved by this much, since the format starts at the origin.
    Moved([i64; 3]),
    /// The game that VWR1 comes from does not load this many chunks an axis.
    TooLargeForTheGame(u8),
    /// A `.vox` file reaches beyond the 1,000 cells from the origin that MagicaVoxel keeps. Moving
    /// it by this much would bring it in, unless it is too wide for that.
    BeyondTheEditor(Option<[i64; 3]>),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PaletteReordered => f.write_str(
                "the palette was reordered, so kinds are the numbers that the editor shows; \
                 --stored-indices gives those in the file",
            ),
            Self::HiddenObjects(count) => {
                write!(f, "hidden objects and layers are left out (nodes: {count})")
            }
            Self::HiddenLayer(name) => write!(f, "the hidden layer {name:?} is left out"),
            Self::CoveredVoxels(count) => {
                write!(f, "voxels under those of a higher layer are left out ({count})")
            }
            Self::Animation => f.write_str("only the first frame of the animation is used"),
            Self::NameNotUtf8 => f.write_str(
                "an object's name is not UTF-8, so its marker has \"?\" in those places",
            ),
            Self::NoSuchMarker(name) => write!(f, "no object is named {name:?}"),
            Self::LeftOut(what) => write!(f, "{what} are left out"),
            Self::UnknownSection(tag) => write!(
                f,
                "the section \"{}\" is unknown to this release, and is left out",
                tag.escape_ascii()
            ),
            Self::NewIdentity(old) => write!(
                f,
                "the level gets a new identity, so saves made over {old:#010x} will not load"
            ),
            Self::Moved(offset) => write!(
                f,
                "the level is moved by {}, since this format starts at the origin",
                position(*offset)
            ),
            Self::TooLargeForTheGame(chunks) => write!(
                f,
                "the game will not load {chunks} chunks an axis, as it stops at 10; pocketvox \
                 reads the file"
            ),
            Self::BeyondTheEditor(remedy) => {
                f.write_str("MagicaVoxel drops what lies over 1,000 cells from the origin; ")?;
                match remedy {
                    Some(offset) => write!(f, "move the level by {} to open it", position(*offset)),
                    None => {
                        f.write_str("the level is too wide for it, but pocketvox reads the file")
                    }
                }
            }
        }
    }
}
