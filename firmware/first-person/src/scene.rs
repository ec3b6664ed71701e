//! The list of what the player sees in one frame.

use core::ops::ControlFlow;

use pocketvox::neighbourhood::Neighbourhood;
use pocketvox::view::{Frustum, View};
use pocketvox::{Block, Error, Face};

use crate::player::Player;

/// How far the player sees, in cells.
pub const RANGE: u32 = 12;

/// The angle across the screen.
pub const DEGREES: u32 = 75;

/// A face of a cube, or a model. All zeros is a valid one.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub struct Thing {
    /// The lowest byte of each of its cell's coordinates, which is enough near the eye.
    pub place: [i8; 3],
    pub face: Face,
    pub block: Block,
    pub light: u8,
    pub is_model: bool,
}

pub fn view_of(player: &Player, screen: [u16; 2]) -> Result<View, Error> {
    View::new(player.eye(), Frustum::looking(player.forward(), DEGREES, screen)?, RANGE)
}

/// The things in view, from near to far. If `room` is too small, the farthest are left out.
// As a function of its own it has a section, by which the linker puts it in the fast RAM.
#[inline(never)]
pub fn gather<'a>(
    near: &Neighbourhood<'_, Block>,
    view: &View,
    room: &'a mut [Thing],
) -> &'a [Thing] {
    let mut free = room.iter_mut();
    let _ = near.faces(view, |seen, light| {
        let Some(thing) = free.next() else { return ControlFlow::Break(()) };
        *thing = Thing {
            place: seen.pos.map(|at| at as i8),
            face: seen.face,
            block: seen.value,
            // The layout keeps one level of light, which both parts give.
            light: light.sky,
            is_model: seen.is_model,
        };
        ControlFlow::Continue(())
    });
    let unused = free.len();
    &room[..room.len() - unused]
}
