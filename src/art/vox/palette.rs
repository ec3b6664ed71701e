//! Colours and materials, under the numbers that the artist sees.
//!
//! Reordering a palette in the editor changes no voxel. It writes `IMAP`, whose byte k is the stored
//! index of the colour that is shown as k + 1.

use std::vec;
use std::vec::Vec;

use dot_vox::DotVoxData;

use super::check::Checked;
use crate::art::error::Error;
use crate::art::scene::Finish;
use crate::level::Material;
use crate::voxel::Block;

pub(super) struct Palette {
    /// By stored index.
    blocks: [Block; 256],
    /// These two by kind.
    pub(super) colours: Vec<[u8; 4]>,
    pub(super) materials: Vec<Material>,
    pub(super) finishes: Vec<Finish>,
    pub(super) changes_a_kind: bool,
    pub(super) loses_a_material: bool,
}

impl Palette {
    pub(super) fn of(
        data: &DotVoxData,
        checked: &Checked<'_>,
        used: &[bool; 256],
        as_stored: bool,
    ) -> Result<Self, Error> {
        let unmoved: Vec<u8> = (1..=255).collect();
        let shown = match checked.index_map.filter(|_| !as_stored) {
            None => &unmoved,
            Some(map) if map.len() == 256 => &map[..255],
            Some(_) => return Err(bad_index_map("does not have 256 bytes")),
        };
        let mut palette = Self {
            blocks: [Block::AIR; 256],
            colours: Vec::new(),
            materials: vec![Material::default(); 256],
            finishes: Vec::new(),
            changes_a_kind: false,
            loses_a_material: false,
        };
        let default = default_colours();
        let stored_colours = checked.colours.unwrap_or(&default);
        let (materials, mut colours) = (stored_materials(data, checked), vec![Some([0; 4])]);
        for (kind, stored) in (1..).zip(shown.iter().map(|&stored| usize::from(stored))) {
            if used[stored] && !palette.blocks[stored].is_air() {
                return Err(bad_index_map(format_args!("lists colour {stored} twice")));
            }
            palette.blocks[stored] = Block::new(kind, 0)?;
            colours
                .push(stored.checked_sub(1).and_then(|place| stored_colours.get(place)).copied());
            palette.materials[usize::from(kind)] = materials[stored].kept;
            palette.changes_a_kind |= used[stored] && stored != usize::from(kind);
            palette.loses_a_material |= used[stored] && materials[stored].has_more;
            if used[stored] {
                palette.finishes.extend(materials[stored].finishes(kind));
            }
        }
        if let Some(stored) = (1..256).find(|&index| used[index] && palette.blocks[index].is_air())
        {
            return Err(bad_index_map(format_args!("has no place for colour {stored}")));
        }
        // A short palette gives a short table, in which a colour that it lacks is clear.
        while colours.pop_if(|colour| colour.is_none()).is_some() {}
        palette.colours = colours.into_iter().map(Option::unwrap_or_default).collect();
        while palette.materials.pop_if(|last| *last == Material::default()).is_some() {}
        Ok(palette)
    }

    pub(super) fn raw(&self, stored: u8) -> u32 {
        self.blocks[usize::from(stored)].raw().into()
    }
}

/// The editor's, from index 1 on.
pub(super) fn default_colours() -> Vec<[u8; 4]> {
    dot_vox::DEFAULT_PALETTE.iter().map(Into::into).collect()
}

fn bad_index_map(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!(
        "the palette's order (IMAP) {cause}; --stored-indices ignores it"
    ))
}

/// One of the editor's materials.
#[derive(Clone, Copy, Default)]
struct Surface {
    kept: Material,
    /// Whether it is also something that a level does not keep, such as metal.
    has_more: bool,
    /// A lamp's power and a glass's refraction, unless they are what the editor starts with.
    power: Option<f32>,
    refraction: Option<f32>,
}

const POWER: &str = "_flux";
const REFRACTION: &str = "_ior";
const USUAL_REFRACTION: f32 = 0.3;

impl Surface {
    /// `amount` gives an attribute as a share from 0 to 1. The editor keeps the attributes of every
    /// type that a colour has had, so only those of its present type count.
    fn of(kind: &str, amount: &dyn Fn(&str) -> Option<f32>) -> Self {
        let first_of = |keys: &[&str]| {
            keys.iter().find_map(|key| amount(key)).map(|share| (share * 255.0).round() as u8)
        };
        // Older files have one weight for whatever the type is.
        let of_its_type =
            |keys: &[&str]| first_of(keys).or(first_of(&["_weight"])).unwrap_or(255).max(1);
        let in_a_blend = |keys: &[&str]| first_of(keys).unwrap_or(0);
        let (clear, glow) = (&["_trans", "_alpha"], &["_emit"]);
        let (transparency, emission, has_more) = match kind {
            "_diffuse" => (0, 0, false),
            "_glass" => (of_its_type(clear), 0, false),
            "_emit" => (0, of_its_type(glow), false),
            "_blend" => (in_a_blend(clear), in_a_blend(glow), in_a_blend(&["_metal"]) != 0),
            _ => (0, 0, true),
        };
        Self {
            kept: Material { transparency, emission },
            has_more,
            power: amount(POWER).filter(|&power| emission != 0 && power != 0.0),
            refraction: amount(REFRACTION)
                .filter(|&refraction| transparency != 0 && refraction != USUAL_REFRACTION),
        }
    }

    fn finishes(&self, kind: u16) -> impl Iterator<Item = Finish> {
        let amounts = [(POWER, self.power), (REFRACTION, self.refraction)].into_iter();
        amounts.filter_map(move |(name, amount)| Some(Finish { kind, name, amount: amount? }))
    }
}

fn stored_materials(data: &DotVoxData, checked: &Checked<'_>) -> [Surface; 256] {
    let old = checked.old_materials.iter().map(|&(id, kind, weight)| {
        let kind =
            ["_diffuse", "_metal", "_glass", "_emit"].get(kind as usize).unwrap_or(&"unknown");
        (id, Surface::of(kind, &|key| (key == "_weight").then_some(weight)))
    });
    let new = data.materials.iter().map(|material| {
        let amount = |key: &str| material.properties.get(key)?.trim().parse().ok();
        (material.id, Surface::of(material.material_type().unwrap_or("_diffuse"), &amount))
    });
    let mut surfaces = [Surface::default(); 256];
    // The editor also writes a material 0 or 256, which no voxel can have.
    for (id, surface) in old.chain(new).filter(|(id, _)| (1..256).contains(id)) {
        surfaces[id as usize] = surface;
    }
    surfaces
}
