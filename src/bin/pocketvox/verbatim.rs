//! Rewriting VCH1 and VWR1 in their current versions, with every palette and chunk as it is.

use pocketvox::codec::{Cursor, VwrHeader, VwrReader, VwrWriter};
use pocketvox::{Block, Error, GrowingChunk};

use crate::any_world::{Edge, with_edge};
use crate::failure::Failure;

pub(crate) fn vch(file: &[u8], edge: Edge) -> Result<Vec<u8>, Failure> {
    let mut out = Vec::new();
    with_edge!(edge, EDGE => {
        let mut chunk = GrowingChunk::<Block, EDGE>::new();
        chunk.read_vch1(file)?;
        chunk.write_vch1(&mut out)?;
    });
    Ok(out)
}

/// Shared payloads are written out once for each row, so a small file can ask for a huge one.
const MAX_VWR_BYTES: usize = 1 << 30;

pub(crate) fn vwr(file: &[u8]) -> Result<(VwrHeader, Vec<u8>), Failure> {
    // A bit for each table row, which takes 20 bytes.
    let mut seen = vec![0; file.len() / 160 + 1];
    let mut reader = VwrReader::open(Cursor::new(file), &mut seen)?;
    let (mut chunk, mut rows, mut total) = (GrowingChunk::new(), Vec::new(), 0);
    while let Some(row) = reader.next_row()? {
        if row.is_stored() {
            reader.read_chunk(row, &mut chunk)?;
            rows.push((row, chunk.vch1_len()));
            total += chunk.vch1_len();
        }
        if total > MAX_VWR_BYTES {
            return Err(Error::Full { needed: total }.into());
        }
    }
    rows.sort_by_key(|(row, _)| [2, 1, 0].map(|a| row.chunk()[a]));
    let mut out = Vec::new();
    let (mut writer, mut stored) =
        (VwrWriter::new(&mut out, reader.header())?, rows.iter().peekable());
    for position in reader.header().chunks().positions() {
        writer
            .write_row(stored.next_if(|(row, _)| row.chunk() == position).map(|&(_, len)| len))?;
    }
    for &(row, _) in &rows {
        reader.read_chunk(row, &mut chunk)?;
        writer.write_chunk(&chunk)?;
    }
    writer.finish()?;
    Ok((reader.header(), out))
}
