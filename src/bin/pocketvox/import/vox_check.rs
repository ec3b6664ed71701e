//! The structural check of a MagicaVoxel file.
//!
//! `dot_vox` drops damaged chunks without a word, recurses into nested ones and forgets ids. So it
//! gets only the chunks that pass here, and the ids are kept on the side.

use std::collections::HashMap;

use crate::failure::Failure;

/// Nodes, layers, keyframes and their attributes. It bounds the memory that parsing takes.
const MAX_ITEMS: usize = 400_000;
const MAX_MODEL_EDGE: u32 = 256;

#[derive(Default)]
pub(super) struct Checked {
    /// A file of only the chunks that matter, all sound.
    pub(super) file: Vec<u8>,
    /// From an id to its place among the nodes or layers in the file.
    pub(super) nodes: HashMap<u32, usize>,
    pub(super) layers: HashMap<u32, usize>,
    pub(super) has_materials: bool,
    /// The size that waits for its voxels.
    size: Option<[u32; 3]>,
    items: usize,
}

/// Bytes of the file, which know their offset.
struct Span<'a> {
    bytes: &'a [u8],
    at: usize,
}

fn fault(at: usize, cause: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!("byte {at}: {cause}"))
}

impl<'a> Span<'a> {
    fn take(&mut self, len: u64, what: &str) -> Result<Span<'a>, Failure> {
        let (at, left) = (self.at, self.bytes.len());
        let bytes = usize::try_from(len).ok().and_then(|len| self.bytes.split_off(..len));
        let bytes = bytes.ok_or_else(|| {
            fault(
                at,
                format_args!("the data ends early: {what} needs {len} bytes, and {left} are left"),
            )
        })?;
        self.at += bytes.len();
        Ok(Span { bytes, at })
    }

    fn word(&mut self, what: &str) -> Result<u32, Failure> {
        Ok(self.take(4, what)?.bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    /// A chunk's tag, contents and children.
    fn chunk(&mut self) -> Result<(&'a [u8], Span<'a>, Span<'a>), Failure> {
        let tag = self.take(4, "a chunk's tag")?.bytes;
        let (contents, children) = (self.word("a chunk's size")?, self.word("a chunk's size")?);
        let what = format!("the chunk \"{}\"", tag.escape_ascii());
        Ok((tag, self.take(contents.into(), &what)?, self.take(children.into(), &what)?))
    }
}

pub(super) fn check(bytes: &[u8]) -> Result<Checked, Failure> {
    let mut file = Span { bytes, at: 0 };
    let header = file.take(8, "the header")?.bytes;
    let (b"MAIN", _, mut chunks) = file.chunk()? else {
        return Err(fault(8, "the first chunk is not MAIN"));
    };
    if !file.bytes.iter().all(|&byte| byte == 0) {
        return Err(fault(file.at, "data follows the MAIN chunk, so its size is wrong"));
    }
    let mut checked =
        Checked { file: [header, b"MAIN\0\0\0\0\0\0\0\0"].concat(), ..Checked::default() };
    while !chunks.bytes.is_empty() {
        let (tag, contents, children) = chunks.chunk()?;
        checked.has_materials |= tag == b"MATL" || tag == b"MATT";
        if [b"SIZE", b"XYZI", b"RGBA", b"nTRN", b"nGRP", b"nSHP", b"LAYR"]
            .iter()
            .any(|known| tag == *known)
        {
            if !children.bytes.is_empty() {
                return Err(fault(children.at, "a chunk has children that it cannot have"));
            }
            checked.add_chunk(tag, contents)?;
        }
    }
    if checked.size.is_some() {
        return Err(fault(chunks.at, "the last model has a size but no voxels"));
    }
    let children = (checked.file.len() - 20) as u32;
    checked.file[16..20].copy_from_slice(&children.to_le_bytes());
    Ok(checked)
}

impl Checked {
    fn add_chunk(&mut self, tag: &[u8], mut contents: Span<'_>) -> Result<(), Failure> {
        let (whole, at, start) = (contents.bytes, contents.at, self.file.len() + 12);
        self.file.extend(
            [tag, &(whole.len() as u32).to_le_bytes(), &[0; 4], whole].into_iter().flatten(),
        );
        self.count(1, at)?;
        match tag {
            b"SIZE" => self.check_size(&mut contents),
            b"XYZI" => self.check_voxels(&mut contents),
            b"RGBA" if whole.len() % 4 != 0 || whole.len() > 1024 => {
                Err(fault(at, "the palette is not up to 256 colours of 4 bytes"))
            }
            b"RGBA" => Ok(()),
            _ => self.check_node(tag, &mut contents, start.wrapping_sub(at)),
        }
    }

    fn count(&mut self, items: u32, at: usize) -> Result<u32, Failure> {
        self.items = self.items.saturating_add(items as usize);
        if self.items > MAX_ITEMS {
            return Err(fault(
                at,
                format_args!(
                    "the scene has more than the limit of {MAX_ITEMS} models, nodes and attributes"
                ),
            ));
        }
        Ok(items)
    }

    fn check_size(&mut self, contents: &mut Span<'_>) -> Result<(), Failure> {
        let at = contents.at;
        let size = [contents.word("a size")?, contents.word("a size")?, contents.word("a size")?];
        if size.iter().any(|&len| len > MAX_MODEL_EDGE) {
            return Err(fault(
                at,
                format_args!("a model's size {size:?} is above {MAX_MODEL_EDGE}"),
            ));
        }
        self.size.replace(size).map_or(Ok(()), |_| {
            Err(fault(at, "the model before this one has a size but no voxels"))
        })
    }

    fn check_voxels(&mut self, contents: &mut Span<'_>) -> Result<(), Failure> {
        let at = contents.at;
        let size = self.size.take().ok_or_else(|| fault(at, "a model has voxels but no size"))?;
        let count = contents.word("the voxel count")?;
        if u64::from(count) * 4 != contents.bytes.len() as u64 {
            return Err(fault(
                at,
                format_args!(
                    "the voxel count is {count}, and its chunk holds {}",
                    contents.bytes.len() / 4
                ),
            ));
        }
        for (number, &[x, y, z, colour]) in contents.bytes.as_chunks().0.iter().enumerate() {
            if [x, y, z].iter().zip(size).any(|(&coordinate, len)| u32::from(coordinate) >= len) {
                return Err(fault(
                    at + 4 + 4 * number,
                    format_args!("voxel ({x}, {y}, {z}) lies outside its model of size {size:?}"),
                ));
            } else if colour == 0 {
                return Err(fault(
                    at + 7 + 4 * number,
                    "a voxel has colour 0, and colours start at 1",
                ));
            }
        }
        Ok(())
    }

    /// `shift` leads from an offset in the input to the same byte in the checked file.
    fn check_node(
        &mut self,
        tag: &[u8],
        contents: &mut Span<'_>,
        shift: usize,
    ) -> Result<(), Failure> {
        let (at, id) = (contents.at, contents.word("an id")?);
        let ids = if tag == b"LAYR" { &mut self.layers } else { &mut self.nodes };
        if ids.insert(id, ids.len()).is_some() {
            return Err(fault(at, format_args!("the id {id} is used twice")));
        }
        self.check_attributes(contents, shift)?;
        let fixed_words = match tag {
            b"LAYR" => return contents.word("a layer").map(drop),
            b"nTRN" => 3,
            _ => 0,
        };
        contents.take(4 * fixed_words, "a transform")?;
        for _ in 0..self.count(contents.word("a count")?, at)? {
            if tag != b"nTRN" {
                contents.word("a child")?;
            }
            if tag != b"nGRP" {
                self.check_attributes(contents, shift)?;
            }
        }
        if contents.bytes.is_empty() {
            Ok(())
        } else {
            Err(fault(at, "a node's count leaves part of its chunk unread"))
        }
    }

    fn check_attributes(&mut self, contents: &mut Span<'_>, shift: usize) -> Result<(), Failure> {
        for _ in 0..2 * self.count(contents.word("an attribute count")?, contents.at)? {
            let len = contents.word("a text's length")?;
            let text = contents.take(len.into(), "a text")?;
            // Only names are ever in another encoding, and they are not used.
            if str::from_utf8(text.bytes).is_err() {
                self.file[text.at.wrapping_add(shift)..][..text.bytes.len()].fill(b'?');
            }
        }
        Ok(())
    }
}
