//! Proves that a meaning computes what a piece of a program does, by bringing both to a normal form.
//!
//! `words` is quick, and settles code that has the meaning's own operations in some order. `bits`
//! settles the rest. Either may fail to prove what is true, and neither proves what is false.

mod bdd;
mod bits;
mod circuits;
#[cfg(test)]
mod tests;
mod words;

use tdcc_ir::Effects;

use self::bits::{Blaster, FirstBit};
use self::words::{Form, FormId, Forms};
use super::expression::{Expression, mask};

/// What an input of the meaning is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An input of the program's piece, cut or extended to fit.
    Leaf {
        /// Which.
        index: u8,
        /// How it is extended, if it is narrower.
        is_signed: bool,
    },
    /// These bits.
    Constant(u128),
}

/// Whether the low bits of `meaning` on `sources` equal `code` wherever that is defined, and it
/// touches no memory and raises no exception that `code` does not.
pub fn prove(code: &Expression, meaning: &Expression, sources: &[Source]) -> bool {
    let mut forms = Forms::default();
    let leaves = code.inputs.iter().enumerate();
    let leaves: Vec<FormId> =
        leaves.map(|(index, &input)| forms.intern(Form::Input(index, input), input.ty)).collect();
    let given = meaning.inputs.iter().zip(sources).map(|(input, source)| match *source {
        Source::Leaf { index, is_signed } => {
            forms.convert(leaves[usize::from(index)], input.ty, is_signed)
        }
        Source::Constant(bits) => {
            forms.intern(Form::Constant(bits & mask(input.ty.bits())), input.ty)
        }
    });
    let given: Vec<FormId> = given.collect();
    let (ours, theirs) = (forms.add(code, &leaves), forms.add(meaning, &given));
    let wanted = ours[ours.len() - 1];
    let result = forms.convert(theirs[theirs.len() - 1], code.root().ty, false);

    let with_effects = |expression: &Expression, ids: &[FormId], effects: Effects| {
        let terms = expression.terms.iter().zip(ids);
        terms.filter(|it| it.0.op.effects().intersects(effects)).map(|it| *it.1).collect::<Vec<_>>()
    };
    let visible = Effects::READS | Effects::RAISES;
    let (allowed, done) =
        (with_effects(code, &ours, visible), with_effects(meaning, &theirs, visible));
    let holds = |are_equal: &mut dyn FnMut(FormId, FormId) -> bool| {
        are_equal(wanted, result)
            && done.iter().all(|&step| allowed.iter().any(|&other| are_equal(step, other)))
    };
    if holds(&mut |a, b| a == b) {
        return true;
    }
    for first_bit in [FirstBit::Highest, FirstBit::Lowest] {
        let mut blaster = Blaster::new(&forms, first_bit);
        for division in with_effects(code, &ours, Effects::MAY_TRAP) {
            blaster.assume_defined(division);
        }
        let is_proved = holds(&mut |a, b| blaster.are_equal(a, b));
        if is_proved || !blaster.has_given_up() {
            return is_proved;
        }
    }
    false
}
