//! Where in the directory to look for marks, so that a search costs what lies between them.

/// A range of chunk indices.
#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Span {
    pub(in crate::world) start: usize,
    pub(in crate::world) end: usize,
}

impl Span {
    pub(in crate::world) const EMPTY: Self = Self { start: usize::MAX, end: 0 };

    pub(in crate::world) const fn all(chunks: usize) -> Self {
        Self { start: 0, end: chunks }
    }

    pub(in crate::world) const fn is_empty(&self) -> bool {
        self.start >= self.end
    }

    #[inline]
    pub(in crate::world) fn include(&mut self, index: usize) {
        (self.start, self.end) = (self.start.min(index), self.end.max(index + 1));
    }

    /// Takes off the lowest index.
    #[inline]
    pub(in crate::world) fn pop(&mut self) -> Option<usize> {
        let first = Some(self.start).filter(|_| !self.is_empty());
        *self = if self.start.saturating_add(1) < self.end {
            Self { start: self.start + 1, ..*self }
        } else {
            Self::EMPTY
        };
        first
    }
}
