//! Writing a scene in each format. Nothing is lost without a word.

use std::boxed::Box;
use std::io::Write;
use std::vec::Vec;

use super::any_world::{AnyWorld, any_blank};
use super::error::{Error, cannot_hold, dimensions};
use super::format::Format;
use super::host_world::with_edge;
use super::scene::Scene;
use super::vox;
use super::warning::Warning;
use crate::codec::{FromStd, VwrHeader};
use crate::grid::{self, Pos, Region};
use crate::level::{self, Material};
use crate::stored::Stored;
use crate::voxel::Block;
use crate::world::Scratch;

impl Scene {
    /// Writes a file, and returns what its format could not keep. Importing a `.vox` file gives the
    /// same cells at the same coordinates; VCH1 and VWR1 move a level that lies below the origin.
    ///
    /// # Errors
    /// If the format cannot hold a cell, or is JollyPixel's; or the error of `out`. Part of the file
    /// may have been written.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<Vec<Warning>, Error> {
        let unknown = self.unknown_sections.iter().copied().map(Warning::UnknownSection);
        let mut warnings: Vec<_> = unknown.collect();
        match format {
            Format::Pvx => self.write_pvx(out, &mut warnings),
            Format::Vox => vox::write(self, out, &mut warnings),
            Format::Vwr => self.write_vwr(out, &mut warnings),
            Format::Vch => self.write_vch(out, &mut warnings),
            Format::Json => Err(Error::unsupported("JollyPixel maps are read, and not written")),
        }?;
        warnings.extend(self.left_out_of(format).map(Warning::LeftOut));
        Ok(warnings)
    }

    fn left_out_of(&self, format: Format) -> impl Iterator<Item = &'static str> {
        let (is_vox, is_vch) = (format == Format::Vox, format == Format::Vch);
        let only_cells = is_vch || format == Format::Vwr;
        let colours = self.colours.as_ref().map_or(0, Vec::len);
        let materials = self.materials.iter().rposition(|&kind| kind != Material::default());
        let losses = [
            (only_cells && self.colours.is_some(), "the colours"),
            (only_cells && !self.markers.is_empty(), "the markers"),
            (only_cells && materials.is_some(), "the materials"),
            (!is_vox && !self.finishes.is_empty(), "the lamps' power and the glass's refraction"),
            ((is_vch || is_vox) && self.vwr_header.is_some(), "the world's header fields"),
            (is_vox && !self.world.records().is_empty(), "the records"),
            (
                is_vox && self.markers.iter().any(|marker| marker.name.is_empty()),
                "nameless markers",
            ),
            (
                is_vox && (colours > 256 || materials > Some(255)),
                "the colours and materials of kinds above 255",
            ),
        ];
        losses.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what))
    }

    fn write_pvx(&self, out: &mut dyn Write, warnings: &mut Vec<Warning>) -> Result<(), Error> {
        let file = self.world.to_pvx(&self.extras())?;
        if let (None, Some(old)) = (self.identity, self.original_identity)
            && level::inspect(&file)?.identity != old
        {
            warnings.push(Warning::NewIdentity(old));
        }
        Ok(out.write_all(&file)?)
    }

    fn write_vwr(&self, out: &mut dyn Write, warnings: &mut Vec<Warning>) -> Result<(), Error> {
        let contents = self.world.contents();
        let offset = offset_into(contents, u32::from(u8::MAX) * VwrHeader::EDGE as u32, warnings)?;
        let last = grid::add(contents.max, offset).into_iter().fold(0, i32::max);
        let side = (last / VwrHeader::EDGE as i32 + 1) as u8;
        let mut header = self.vwr_header.unwrap_or(VwrHeader::new(side));
        // A level that is a cube at the origin already stays that cube, air and all.
        let own_side = u8::try_from(self.world.window().size()[0]).ok();
        let own_side =
            own_side.filter(|&side| VwrHeader::new(side).bounds() == self.world.bounds());
        header.chunks_per_axis =
            own_side.into_iter().fold(header.chunks_per_axis.max(side), u8::max);
        header.spawn = header.spawn.map(|spawn| grid::add(spawn, offset));
        if !header.fits_the_game() {
            warnings.push(Warning::TooLargeForTheGame(header.chunks_per_axis));
        }
        let world = self.as_blocks(VwrHeader::EDGE, header.bounds(), offset)?;
        Ok(world.typed::<Block, 10>()?.write_vwr(header, FromStd(out), &mut Scratch::new())?)
    }

    fn write_vch(&self, out: &mut dyn Write, warnings: &mut Vec<Warning>) -> Result<(), Error> {
        let edge = self.world.edge();
        let offset = offset_into(self.world.contents(), edge as u32, warnings)?;
        let world = self.as_blocks(edge, Region::sized([0; 3], [edge as u32; 3]), offset)?;
        with_edge!(edge, EDGE => {
            let world = world.typed::<Block, EDGE>()?;
            Ok(world.write_vch1([0; 3], FromStd(out), &mut Scratch::new())?)
        })
    }

    /// A copy in 16-bit blocks, moved by `offset`, that covers `cells`.
    fn as_blocks(
        &self,
        edge: usize,
        cells: Region,
        offset: Pos,
    ) -> Result<Box<dyn AnyWorld>, Error> {
        if !self.world.is_packed() {
            return self.world.rechunk(edge, cells, offset, self.report);
        }
        let mut blocks = any_blank(false, self.world.edge(), self.world.bounds())?;
        blocks.put_records(&self.world.records())?;
        self.visit_blocks(&mut |pos, block| Ok(blocks.set(pos, block.to_stored())?))?;
        blocks.rechunk(edge, cells, offset, self.report)
    }
}

/// How far to move `contents` so that it lies between 0 and `side`. It stays where it can.
fn offset_into(contents: Region, side: u32, warnings: &mut Vec<Warning>) -> Result<Pos, Error> {
    if contents.size().iter().any(|&cells| cells > side) {
        return Err(cannot_hold(format_args!(
            "the level spans {} cells, and this file holds {side} an axis",
            dimensions(contents)
        )));
    }
    let fits = |a: usize| contents.min[a] >= 0 && contents.max[a] < side as i32;
    let offset = [0, 1, 2].map(|a| if fits(a) { 0 } else { -i64::from(contents.min[a]) });
    if offset != [0; 3] {
        warnings.push(Warning::Moved(offset));
    }
    Ok(offset.map(|n| n as i32))
}
