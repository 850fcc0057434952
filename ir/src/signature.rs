//! Signatures. Front ends classify aggregates; the code generator picks registers and stack places.

use super::Type;

/// A [`Signature`] that a function's calls use.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sig(u32);
cranelift_entity::entity_impl!(Sig, "sig");

/// How a function is called. A call's signature lists every argument that the call passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// One for each argument. Front ends widen integers below 32 bits where the ABI expects it.
    pub params: Vec<Param>,
    /// Each comes in a register. A result in memory is a first pointer parameter, which is also returned.
    pub results: Vec<Type>,
    /// It also gives a `long double`. A call then takes one last argument, not among `params`, with
    /// the address to store it at; a return gives the address that holds it, last.
    pub returns_f80: bool,
    /// With `returns_f80`: there are two, 16 bytes apart, as in a `_Complex long double`.
    pub f80_pair: bool,
    /// The function takes `...`, or the call is to one that may.
    pub variadic: bool,
    /// The call may return again later, as `setjmp` does.
    pub returns_twice: bool,
    /// The call must become a jump, at every level. If it cannot, that is an error.
    pub must_tail: bool,
    /// The callee of this indirect call need not be marked as the target of a branch.
    pub no_track: bool,
    /// If there are any, unwinding may end this call, and its last two results tell: the exception,
    /// which is 0 after a return, and the action that was taken. Then its other results mean
    /// nothing. An action is [`Signature::CLEANUP`], or 1 plus an index into the module's
    /// [`catch_types`](super::Module::catch_types).
    pub unwind_actions: Vec<u32>,
}

/// One argument of a [`Signature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    /// The type of the IR value.
    pub ty: Type,
    /// How it travels.
    pub passing: Passing,
}

/// How an argument travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// In the next free register, or else on the stack.
    Direct,
    /// As one unit with the next parameter: both in registers, or both on the stack.
    WithNext {
        /// The unit's alignment on the stack: 8 or 16.
        align: u32,
    },
    /// The value is an address. The callee gets the address of a copy among the stack arguments.
    Copy {
        /// The bytes to copy.
        size: u32,
        /// The copy's alignment.
        align: u32,
    },
}

impl From<Type> for Param {
    fn from(ty: Type) -> Param {
        Param { ty, passing: Passing::Direct }
    }
}

impl Signature {
    /// The action that stops for any exception, but must pass it on.
    pub const CLEANUP: u32 = 0;
    /// The results that a call with [`unwind_actions`](Self::unwind_actions) has last.
    pub const UNWIND_RESULTS: [Type; 2] = [Type::I64, Type::I32];

    /// Makes a call stop unwinding.
    pub fn catch(&mut self, actions: Vec<u32>) {
        self.results.extend(Self::UNWIND_RESULTS);
        self.unwind_actions = actions;
    }

    /// The results that the callee gives.
    pub fn callee_results(&self) -> &[Type] {
        let added = if self.unwind_actions.is_empty() { 0 } else { Self::UNWIND_RESULTS.len() };
        &self.results[..self.results.len().saturating_sub(added)]
    }

    /// Where each `long double` result lies from the address of the first.
    pub fn f80_offsets(&self) -> &'static [i32] {
        &[0, 16][..usize::from(self.returns_f80) + usize::from(self.f80_pair)]
    }

    /// A signature whose arguments are all direct.
    pub fn new(params: &[Type], results: &[Type]) -> Signature {
        Signature {
            params: params.iter().map(|&ty| ty.into()).collect(),
            results: results.to_vec(),
            ..Self::default()
        }
    }
}
