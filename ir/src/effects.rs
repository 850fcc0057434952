//! What an operation does besides giving its results. Each operation declares this, in its row or
//! in its intrinsic's record, and nothing is guessed from its type.

use std::ops::{BitOr, BitOrAssign};

/// A set of effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects(pub u8);

impl Effects {
    /// The results depend on the arguments alone.
    pub const PURE: Effects = Effects(0);
    /// Reads ordinary memory.
    pub const READS: Effects = Effects(1);
    /// Writes ordinary memory.
    pub const WRITES: Effects = Effects(1 << 1);
    /// Reads state that has no address, so that only calls and `WRITES_STATE` can change it.
    pub const READS_STATE: Effects = Effects(1 << 2);
    /// Changes such state.
    pub const WRITES_STATE: Effects = Effects(1 << 3);
    /// Is never removed, merged, or reordered with another that is volatile.
    pub const VOLATILE: Effects = Effects(1 << 4);
    /// May stop the program, so it must not run where the program would not run it.
    pub const MAY_TRAP: Effects = Effects(1 << 5);
    /// May raise a floating-point exception, which the program can test for or trap on.
    pub const RAISES: Effects = Effects(1 << 6);
    /// Every effect.
    pub const CALL: Effects = Effects((1 << 7) - 1);

    /// Whether it has all of `others`.
    #[inline]
    pub const fn contains(self, others: Effects) -> bool {
        self.0 & others.0 == others.0
    }

    /// Whether it has any of `others`.
    #[inline]
    pub const fn intersects(self, others: Effects) -> bool {
        self.0 & others.0 != 0
    }

    /// The same, less `others`.
    pub const fn without(self, others: Effects) -> Effects {
        Effects(self.0 & !others.0)
    }

    /// The weakest [`Effect`] that covers them all.
    #[inline]
    pub const fn summary(self) -> Effect {
        use Effects as E;
        match self {
            E::PURE => Effect::Pure,
            _ if self.0 & (E::WRITES.0 | E::WRITES_STATE.0 | E::VOLATILE.0) != 0 => Effect::Writes,
            _ if self.0 & (E::READS.0 | E::READS_STATE.0) != 0 => Effect::Reads,
            _ => Effect::MayTrap,
        }
    }
}

impl BitOr for Effects {
    type Output = Effects;

    #[inline]
    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        self.0 |= other.0;
    }
}

/// How far an operation may move: a coarse view of its [`Effects`], where state counts as memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Depends on its arguments alone.
    Pure,
    /// Pure, and removable when unused, but it must not run where the program would not run it.
    MayTrap,
    /// Reads memory. Removable when unused.
    Reads,
    /// Stays where it is, and may change memory.
    Writes,
}
