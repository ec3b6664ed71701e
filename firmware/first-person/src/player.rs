//! The player: walking, jumping, looking and aiming. Speeds are for one frame of thirty a second.

use pocketvox::query::{Aabb, Hit, ONE, Ray};
use pocketvox::{Axis, Block, Cells, Error, Pos};

use crate::angle::{SINE_BITS, cosine, sine};
use crate::blocks::{TO_BUILD, shape_to_aim_at, shape_to_walk_on};
use crate::keys::Keys;

const WIDTH: i64 = ONE * 6 / 10;
const HEIGHT: i64 = ONE * 18 / 10;
const EYE_HEIGHT: i64 = ONE * 16 / 10;
const ARM_LENGTH: i64 = 5 * ONE;

/// Four cells a second.
const WALK: i32 = ONE as i32 * 4 / 30;
const JUMP: i64 = ONE * 3 / 10;
const GRAVITY: i64 = ONE / 32;
const FASTEST_FALL: i64 = ONE;
/// The player walks up a step of one cell with no jump.
const STEP: i64 = ONE;

const TURN: i32 = 2;
const STEEPEST_LOOK: i32 = 60;

pub struct Player {
    body: Aabb,
    /// How fast the body goes up.
    rise: i64,
    is_on_ground: bool,
    /// How far the eye lags below its place, so that it glides up a step.
    eye_lag: i64,
    pub yaw: i32,
    pub pitch: i32,
    /// A place in [`TO_BUILD`].
    chosen: u8,
}

/// What a save holds of the player: the body's lowest corner, the two angles and the chosen block.
pub type State = [u8; 3 * size_of::<i64>() + 3];

impl Player {
    pub fn standing_in(cell: Pos) -> Result<Self, Error> {
        let [x, y, z] = cell.map(|at| i64::from(at) * ONE);
        let margin = (ONE - WIDTH) / 2;
        Self::with_corner([x + margin, y, z + margin])
    }

    fn with_corner([x, y, z]: [i64; 3]) -> Result<Self, Error> {
        let far = [x.saturating_add(WIDTH), y.saturating_add(HEIGHT), z.saturating_add(WIDTH)];
        let body = Aabb::new([x, y, z], far)?;
        Ok(Self { body, rise: 0, is_on_ground: false, eye_lag: 0, yaw: 40, pitch: -6, chosen: 0 })
    }

    pub fn from_state(state: &State) -> Result<Self, Error> {
        let [corner @ .., yaw, pitch, chosen] = *state;
        let corner = corner.as_chunks().0;
        let mut player =
            Self::with_corner(core::array::from_fn(|a| i64::from_le_bytes(corner[a])))?;
        player.yaw = yaw.into();
        player.pitch = (pitch as i8).into();
        player.chosen = chosen;
        Ok(player)
    }

    pub fn to_state(&self) -> State {
        let mut state = State::default();
        let [corner @ .., yaw, pitch, chosen] = &mut state;
        corner.copy_from_slice(self.body.min().map(i64::to_le_bytes).as_flattened());
        *yaw = self.yaw as u8;
        *pitch = self.pitch as u8;
        *chosen = self.chosen;
        state
    }

    pub fn eye(&self) -> [i64; 3] {
        let [x, y, z] = self.body.min();
        [x + WIDTH / 2, y + EYE_HEIGHT - self.eye_lag, z + WIDTH / 2]
    }

    pub fn cell(&self) -> Pos {
        self.eye().map(|at| at.div_euclid(ONE) as i32)
    }

    /// The way the eye looks, with the length of a sine.
    pub fn forward(&self) -> [i32; 3] {
        let level = |part: i32| (part * cosine(self.pitch)) >> SINE_BITS;
        [level(sine(self.yaw)), sine(self.pitch), level(cosine(self.yaw))]
    }

    pub fn block_in_hand(&self) -> Block {
        TO_BUILD[usize::from(self.chosen) % TO_BUILD.len()]
    }

    /// Turns, looks up or down, and takes another block.
    pub fn look(&mut self, held: Keys, pressed: Keys) {
        self.yaw = (self.yaw + TURN * held.way(Keys::LEFT, Keys::RIGHT)) & 255;
        self.pitch += TURN * held.way(Keys::L, Keys::R);
        self.pitch = self.pitch.clamp(-STEEPEST_LOOK, STEEPEST_LOOK);
        if pressed.has(Keys::SELECT) {
            self.chosen = self.chosen.wrapping_add(1);
        }
    }

    pub fn walk(&mut self, held: Keys, cells: &impl Cells<Voxel = Block>) -> Result<(), Error> {
        self.rise = if self.is_on_ground && held.has(Keys::START) {
            JUMP
        } else {
            (self.rise - GRAVITY).max(-FASTEST_FALL)
        };
        let speed = WALK * held.way(Keys::UP, Keys::DOWN);
        let along = |part: i32| i64::from((part * speed) >> SINE_BITS);
        let motion = [along(sine(self.yaw)), self.rise, along(cosine(self.yaw))];

        let slide = self.body.slide(cells, motion, STEP, shape_to_walk_on)?;
        self.body = slide.body;
        self.is_on_ground = slide.on_ground();
        if slide.contacts[Axis::Y].is_some() {
            self.rise = 0;
        }
        self.eye_lag = (self.eye_lag + slide.climbed).min(STEP) * 3 / 4;
        Ok(())
    }

    /// The block under the cross-hair, if it is within reach.
    pub fn aim(&self, cells: &impl Cells<Voxel = Block>) -> Result<Option<Hit<Block>>, Error> {
        Ok(Ray::new(self.eye(), self.forward(), ARM_LENGTH)?.cast_at_shapes(cells, shape_to_aim_at))
    }

    /// The cell to set and its new value, if the player digs or builds there.
    pub fn edit(&self, pressed: Keys, aimed: &Hit<Block>) -> Option<(Pos, Block)> {
        if pressed.has(Keys::A) {
            // The lowest layer stays, so that there is always a floor to see.
            (aimed.pos[1] > 0).then_some((aimed.pos, Block::AIR))
        } else if pressed.has(Keys::B) {
            let free = aimed.before.filter(|&pos| !self.body.cells().contains(pos))?;
            Some((free, self.block_in_hand()))
        } else {
            None
        }
    }
}
