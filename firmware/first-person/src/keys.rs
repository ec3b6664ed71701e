//! The console's keys, as the bits of its register.

#[derive(Clone, Copy, Default)]
pub struct Keys(pub u16);

impl Keys {
    pub const A: Self = Self(1 << 0);
    pub const B: Self = Self(1 << 1);
    pub const SELECT: Self = Self(1 << 2);
    pub const START: Self = Self(1 << 3);
    pub const RIGHT: Self = Self(1 << 4);
    pub const LEFT: Self = Self(1 << 5);
    pub const UP: Self = Self(1 << 6);
    pub const DOWN: Self = Self(1 << 7);
    pub const R: Self = Self(1 << 8);
    pub const L: Self = Self(1 << 9);

    pub fn has(self, key: Self) -> bool {
        self.0 & key.0 != 0
    }

    /// 1 for the first key, −1 for the second, and 0 for both or neither.
    pub fn way(self, more: Self, less: Self) -> i32 {
        i32::from(self.has(more)) - i32::from(self.has(less))
    }

    /// Those that were not held before.
    pub fn since(self, before: Self) -> Self {
        Self(self.0 & !before.0)
    }
}
