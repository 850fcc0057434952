//! Which parts of the registers hold something that is read later.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use cranelift_entity::{EntityRef, SecondaryMap};
use regalloc2::{PReg, PRegSet, RegClass};

use super::{Block, Exit, Inst, Physical};
use crate::allocate::until_settled;

const BANK_SIZE: usize = 16;
/// How many registers hold values.
pub(super) const REGISTERS: usize = 2 * BANK_SIZE;

/// A register's index below [`REGISTERS`].
#[inline]
pub(super) fn number(register: PReg) -> usize {
    register.class() as usize * BANK_SIZE + register.hw_enc()
}

/// The register of such an index.
#[inline]
pub(super) fn numbered(number: usize) -> PReg {
    PReg::new(number % BANK_SIZE, if number < BANK_SIZE { RegClass::Int } else { RegClass::Float })
}

/// A set of registers, of the upper halves of general ones, and of the flags.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Units(u64);

impl Units {
    pub const NONE: Units = Units(0);
    pub const FLAGS: Units = Units(1 << 63);

    /// The low 32 bits of a general register, or all of another.
    #[inline]
    pub fn low(register: PReg) -> Units {
        Units(1 << number(register))
    }

    #[inline]
    pub fn high(register: PReg) -> Units {
        Units(u64::from(register.class() == RegClass::Int) << (REGISTERS + register.hw_enc()))
    }

    #[inline]
    pub fn whole(register: PReg) -> Units {
        Units::low(register) | Units::high(register)
    }

    pub fn of(registers: PRegSet) -> Units {
        registers.into_iter().fold(Units::NONE, |all, register| all | Units::whole(register))
    }

    #[inline]
    pub fn meets(self, other: Units) -> bool {
        self.0 & other.0 != 0
    }

    /// The registers of which it has a part.
    #[inline]
    pub fn registers(self) -> impl Iterator<Item = PReg> {
        let mut bits = self.0 as u32 | u32::from((self.0 >> REGISTERS) as u16);
        std::iter::from_fn(move || {
            let next = (bits != 0).then(|| numbered(bits.trailing_zeros() as usize));
            bits &= bits.wrapping_sub(1);
            next
        })
    }

    /// From what is live after an instruction to what is live before it.
    #[inline]
    pub fn before(self, inst: &Inst) -> Units {
        (self - inst.writes) | inst.reads
    }
}

impl BitOr for Units {
    type Output = Units;

    #[inline]
    fn bitor(self, other: Units) -> Units {
        Units(self.0 | other.0)
    }
}

impl BitOrAssign for Units {
    #[inline]
    fn bitor_assign(&mut self, other: Units) {
        self.0 |= other.0;
    }
}

impl BitAnd for Units {
    type Output = Units;

    #[inline]
    fn bitand(self, other: Units) -> Units {
        Units(self.0 & other.0)
    }
}

impl Sub for Units {
    type Output = Units;

    #[inline]
    fn sub(self, other: Units) -> Units {
        Units(self.0 & !other.0)
    }
}

/// What is live at the start of each block.
pub(crate) struct Liveness(pub(super) SecondaryMap<Block, Units>);

impl Liveness {
    /// What is live after a block's last instruction.
    pub fn at_end(&self, function: &Physical, block: Block) -> Units {
        let data = &function.blocks[block];
        let own = if let Exit::Branch(_) = data.exit { Units::FLAGS } else { Units::NONE };
        data.successors.iter().fold(own, |all, &successor| all | self.0[successor])
    }
}

impl Physical<'_> {
    pub fn liveness(&self) -> Liveness {
        let mut live = Liveness(self.block_map(Units::NONE));
        let mut written = self.block_map(Units::NONE);
        for &block in &self.order {
            for inst in self.blocks[block].insts.iter().rev() {
                live.0[block] = live.0[block].before(inst);
                written[block] |= inst.writes;
            }
        }
        let predecessors = self.predecessors();
        until_settled(self.blocks.len(), true, |index| {
            let block = Block::new(index);
            let new = (live.at_end(self, block) - written[block]) | live.0[block];
            let has_changed = std::mem::replace(&mut live.0[block], new) != new;
            predecessors[block].iter().filter(move |_| has_changed).map(|it| it.index())
        });
        live
    }
}
