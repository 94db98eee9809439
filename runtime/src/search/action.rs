//! What a tool does, and how well that suits what a request asks for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Read,
    Create,
    Update,
    Delete,
    /// A change of another kind, such as merging or paying.
    Other,
}

impl Action {
    /// The factor on the score of a tool that does this, for a request that asks for `wanted`.
    pub(super) fn suits(self, wanted: &[Self]) -> f32 {
        let factors = wanted.iter().map(|&wanted| self.suits_one(wanted));
        // Without a verb, the harmless reading is the likelier one.
        factors.reduce(f32::max).unwrap_or(match self {
            Self::Read => 1.0,
            Self::Delete => 0.65,
            _ => 0.8,
        })
    }

    fn suits_one(self, wanted: Self) -> f32 {
        match (wanted, self) {
            _ if wanted == self => 1.0,
            (Self::Read, _) => 0.35,
            (_, Self::Read) => 0.5,
            (Self::Other, Self::Delete) => 0.6,
            (Self::Other, _) => 0.9,
            (_, Self::Other) => 0.75,
            (_, Self::Delete) | (Self::Delete, _) => 0.4,
            _ => 0.65,
        }
    }
}
