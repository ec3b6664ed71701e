//! The structural check of a MagicaVoxel file.
//!
//! `dot_vox` drops damaged chunks without a word, recurses into nested ones, forgets ids and reads
//! colour 0 as colour 1. So it gets only the graph and the materials, once they pass here. The
//! voxels, which are nearly all of a file, are read where they lie.

use std::collections::HashMap;
use std::format;
use std::vec::Vec;

use crate::art::error::Error;

/// Models, nodes, layers, materials, keyframes and their attributes. It bounds the memory that parsing takes.
pub(super) const MAX_ITEMS: usize = 400_000;
pub(super) const MAX_MODEL_EDGE: u32 = 256;

pub(super) struct Model<'a> {
    pub(super) size: [u32; 3],
    /// x, y, z and the colour's stored index.
    pub(super) listed: &'a [[u8; 4]],
}

impl Model<'_> {
    /// Some writers list an empty cell as colour 0.
    pub(super) fn voxels(&self) -> impl Iterator<Item = ([u8; 3], u8)> {
        self.listed.iter().map(|&[x, y, z, index]| ([x, y, z], index)).filter(|voxel| voxel.1 != 0)
    }
}

#[derive(Default)]
pub(super) struct Checked<'a> {
    /// A file of only the chunks for `dot_vox`, all sound.
    pub(super) file: Vec<u8>,
    pub(super) models: Vec<Model<'a>>,
    /// From an id to its place among the nodes or layers in the file.
    pub(super) nodes: HashMap<u32, usize>,
    pub(super) layers: HashMap<u32, usize>,
    /// From stored index 1 on. A file without them has the editor's default ones.
    pub(super) colours: Option<&'a [[u8; 4]]>,
    /// The contents of `IMAP`, unchecked, since the user may ask to ignore it.
    pub(super) index_map: Option<&'a [u8]>,
    /// The id, type and weight of each `MATT`, which older editors wrote in place of `MATL`.
    pub(super) old_materials: Vec<(u32, u32, f32)>,
    pub(super) has_foreign_name: bool,
    /// The size that waits for its voxels.
    size: Option<[u32; 3]>,
    items: usize,
}

/// Bytes of the file, which know their offset.
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

fn fault(at: usize, cause: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!("byte {at}: {cause}"))
}

impl<'a> Reader<'a> {
    fn take(&mut self, len: u64, what: &str) -> Result<Reader<'a>, Error> {
        let (at, left) = (self.at, self.bytes.len());
        let bytes = usize::try_from(len).ok().and_then(|len| self.bytes.split_off(..len));
        let bytes = bytes.ok_or_else(|| {
            fault(
                at,
                format_args!("the data ends early: {what} needs {len} bytes, and {left} are left"),
            )
        })?;
        self.at += bytes.len();
        Ok(Reader { bytes, at })
    }

    fn word(&mut self, what: &str) -> Result<u32, Error> {
        Ok(self.take(4, what)?.bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    /// A chunk's tag, contents and children.
    fn chunk(&mut self) -> Result<(&'a [u8], Reader<'a>, Reader<'a>), Error> {
        let tag = self.take(4, "a chunk's tag")?.bytes;
        let (contents, children) = (self.word("a chunk's size")?, self.word("a chunk's size")?);
        let what = format!("the chunk \"{}\"", tag.escape_ascii());
        Ok((tag, self.take(contents.into(), &what)?, self.take(children.into(), &what)?))
    }
}

pub(super) fn check(bytes: &[u8]) -> Result<Checked<'_>, Error> {
    let mut file = Reader { bytes, at: 0 };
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
        match tag {
            b"SIZE" | b"XYZI" | b"RGBA" | b"MATL" | b"MATT" | b"nTRN" | b"nGRP" | b"nSHP"
            | b"LAYR" => {
                if !children.bytes.is_empty() {
                    return Err(fault(children.at, "a chunk has children that it cannot have"));
                }
                checked.add_chunk(tag, contents)?;
            }
            b"IMAP" => checked.index_map = Some(contents.bytes),
            b"TDCZ" => {
                return Err(Error::unsupported(
                    "this is Teardown's compressed format (TDCZ), which is not read; use the \
                     MagicaVoxel file that it was made from",
                ));
            }
            _ => {}
        }
    }
    if checked.size.is_some() {
        return Err(fault(chunks.at, "the last model has a size but no voxels"));
    }
    let children = (checked.file.len() - 20) as u32;
    checked.file[16..20].copy_from_slice(&children.to_le_bytes());
    Ok(checked)
}

impl<'a> Checked<'a> {
    fn add_chunk(&mut self, tag: &[u8], mut contents: Reader<'a>) -> Result<(), Error> {
        let (len, at) = (contents.bytes.len(), contents.at);
        self.count(1, at)?;
        match tag {
            b"SIZE" => self.check_size(&mut contents),
            b"XYZI" => self.add_voxels(&mut contents),
            b"MATT" => {
                let mut word = || contents.word("a material");
                self.old_materials.push((word()?, word()?, f32::from_bits(word()?)));
                Ok(())
            }
            b"RGBA" if len % 4 != 0 || len > 1024 => {
                Err(fault(at, "the palette is not up to 256 colours of 4 bytes"))
            }
            b"RGBA" => {
                self.colours = Some(contents.bytes.as_chunks().0);
                Ok(())
            }
            b"MATL" => {
                let shift = self.pass_on(tag, &contents);
                contents.word("a material's id")?;
                self.check_attributes(&mut contents, shift).map(drop)
            }
            _ => {
                let shift = self.pass_on(tag, &contents);
                self.check_node(tag, &mut contents, shift)
            }
        }
    }

    /// Adds a chunk to the file. The result leads from an offset in the input to the same byte there.
    fn pass_on(&mut self, tag: &[u8], contents: &Reader<'_>) -> usize {
        self.file.extend([tag, &(contents.bytes.len() as u32).to_le_bytes(), &[0; 4]].concat());
        let shift = self.file.len().wrapping_sub(contents.at);
        self.file.extend(contents.bytes);
        shift
    }

    fn count(&mut self, items: u32, at: usize) -> Result<u32, Error> {
        self.items = self.items.saturating_add(items as usize);
        if self.items > MAX_ITEMS {
            return Err(Error::limit(format_args!(
                "byte {at}: the scene has more than the limit of {MAX_ITEMS} models, nodes and \
                 attributes"
            )));
        }
        Ok(items)
    }

    fn check_size(&mut self, contents: &mut Reader<'_>) -> Result<(), Error> {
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

    fn add_voxels(&mut self, contents: &mut Reader<'a>) -> Result<(), Error> {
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
        let listed = contents.bytes.as_chunks().0;
        for (number, &[x, y, z, colour]) in listed.iter().enumerate() {
            let is_outside =
                [x, y, z].iter().zip(size).any(|(&place, len)| u32::from(place) >= len);
            if is_outside && colour != 0 {
                return Err(fault(
                    at + 4 + 4 * number,
                    format_args!("voxel ({x}, {y}, {z}) lies outside its model of size {size:?}"),
                ));
            }
        }
        self.models.push(Model { size, listed });
        Ok(())
    }

    fn check_node(
        &mut self,
        tag: &[u8],
        contents: &mut Reader<'_>,
        shift: usize,
    ) -> Result<(), Error> {
        let (at, id) = (contents.at, contents.word("an id")?);
        let ids = if tag == b"LAYR" { &mut self.layers } else { &mut self.nodes };
        if ids.insert(id, ids.len()).is_some() {
            return Err(fault(at, format_args!("the id {id} is used twice")));
        }
        self.has_foreign_name |= self.check_attributes(contents, shift)? && tag == b"nTRN";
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

    /// Says whether any text was not UTF-8. Only names are ever in another encoding.
    fn check_attributes(&mut self, contents: &mut Reader<'_>, shift: usize) -> Result<bool, Error> {
        let mut is_foreign = false;
        for _ in 0..2 * self.count(contents.word("an attribute count")?, contents.at)? {
            let len = contents.word("a text's length")?;
            let text = contents.take(len.into(), "a text")?;
            let mut at = text.at.wrapping_add(shift);
            for piece in text.bytes.utf8_chunks() {
                at += piece.valid().len();
                self.file[at..][..piece.invalid().len()].fill(b'?');
                at += piece.invalid().len();
                is_foreign |= !piece.invalid().is_empty();
            }
        }
        Ok(is_foreign)
    }
}
