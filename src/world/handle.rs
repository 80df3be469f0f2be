//! The names of colliders and bodies.

use crate::handle::Handle;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) Handle);

        impl $name {
            /// The slot, for arrays kept beside the world.
            ///
            /// Slots count up from 0 in order of insertion, and one that was freed is used again.
            /// So a stale handle, such as one in an [`Ended`](super::Event::Ended), may share its
            /// index with a live one. The handles and their [bits](Self::to_bits) always differ.
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0.index()
            }

            /// The handle as a number, for another language or a message. It is never 0, and its
            /// low 32 bits are the [`index`](Self::index).
            #[inline]
            pub fn to_bits(self) -> u64 {
                self.0.to_bits()
            }

            /// The inverse of [`to_bits`](Self::to_bits); `None` for a number that no handle has.
            #[inline]
            pub fn from_bits(bits: u64) -> Option<Self> {
                Handle::from_bits(bits).map(Self)
            }
        }
    };
}

handle! {
    /// Names a collider in a [`CollisionWorld`](super::CollisionWorld), in that world's clones and
    /// in its saved copies. It goes stale when the collider is removed.
    ColliderHandle
}

handle! {
    /// Names a body in a [`CollisionWorld`](super::CollisionWorld), in that world's clones and in
    /// its saved copies. It goes stale when the body is removed.
    BodyHandle
}
