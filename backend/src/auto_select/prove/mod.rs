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

use std::sync::OnceLock;

use smallvec::SmallVec;
use tdcc_ir::Effects;

use self::bits::{Blaster, Method};
use self::words::{Form, FormId, Forms};
use super::expression::{Expression, Input, extend};
use super::samples;

/// Four registers, an address and two immediates.
const MAX_INPUTS: usize = 7;

/// Diagrams cost as much as thousands of samples, so this many are tried first.
const FURTHER_SAMPLES: usize = 64;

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

/// One for each input of a meaning.
pub type Sources = SmallVec<[Source; 4]>;

/// What `meaning` gives on `sources`, where the inputs of `code` are `leaves`. It has as many bits
/// as the result of `code`.
pub fn evaluate(
    code: &Expression,
    meaning: &Expression,
    sources: &[Source],
    leaves: &[u128],
    scratch: &mut Vec<u128>,
) -> Option<u128> {
    let input = |(source, input): (&Source, &Input)| {
        input.ty.truncate(match *source {
            Source::Constant(bits) => bits,
            Source::Leaf { index, is_signed } => extend(
                leaves[usize::from(index)],
                code.inputs[usize::from(index)].ty.bits(),
                is_signed,
            ),
        })
    };
    let mut inputs = [0; MAX_INPUTS];
    sources.iter().zip(&meaning.inputs).zip(&mut inputs).for_each(|(it, bits)| *bits = input(it));
    Some(meaning.evaluate(&inputs[..sources.len()], scratch)? & code.result_mask())
}

fn has_counterexample(code: &Expression, meaning: &Expression, sources: &[Source]) -> bool {
    let mut scratch = Vec::new();
    (0..FURTHER_SAMPLES).any(|index| {
        let leaves = samples::sample(code, samples::COUNT + index);
        let wanted = code.evaluate(&leaves, &mut scratch);
        wanted.is_some() && wanted != evaluate(code, meaning, sources, &leaves, &mut scratch)
    })
}

/// Whether the low bits of `meaning` on `sources` equal `code` wherever that is defined, and it
/// touches no memory and raises no exception that `code` does not.
pub fn prove(code: &Expression, meaning: &Expression, sources: &[Source]) -> bool {
    decide(code, meaning, sources, &[Method::Shallow, Method::HighestFirst, Method::LowestFirst])
        == Some(true)
}

/// That a meaning computes some code. Most such claims turn out to save nothing, so the costly part
/// of the proof waits until somebody asks.
pub struct Claim {
    code: &'static Expression,
    meaning: &'static Expression,
    pub sources: Sources,
    is_proved: OnceLock<bool>,
}

impl Claim {
    /// None if it is soon seen to be false.
    pub fn new(
        code: &'static Expression,
        meaning: &'static Expression,
        sources: &[Source],
    ) -> Option<Claim> {
        let is_proved = match decide(code, meaning, sources, &[]) {
            Some(false) => return None,
            Some(true) => OnceLock::from(true),
            None => OnceLock::new(),
        };
        Some(Claim { code, meaning, sources: sources.into(), is_proved })
    }

    pub fn is_proved(&self) -> bool {
        *self.is_proved.get_or_init(|| prove(self.code, self.meaning, &self.sources))
    }
}

/// None if neither a proof nor a counterexample is found.
fn decide(
    code: &Expression,
    meaning: &Expression,
    sources: &[Source],
    methods: &[Method],
) -> Option<bool> {
    let mut forms = Forms::default();
    let leaves = code.inputs.iter().enumerate();
    let leaves: Vec<FormId> =
        leaves.map(|(index, &input)| forms.intern(Form::Input(index, input), input.ty)).collect();
    let given = meaning.inputs.iter().zip(sources).map(|(input, source)| match *source {
        Source::Leaf { index, is_signed } => {
            forms.convert(leaves[usize::from(index)], input.ty, is_signed)
        }
        Source::Constant(bits) => forms.intern(Form::Constant(input.ty.truncate(bits)), input.ty),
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
        return Some(true);
    }
    if has_counterexample(code, meaning, sources) {
        return Some(false);
    }
    for &method in methods {
        let mut blaster = Blaster::new(&forms, method);
        for division in with_effects(code, &ours, Effects::MAY_TRAP) {
            blaster.assume_defined(division);
        }
        if holds(&mut |a, b| blaster.are_equal(a, b)) {
            return Some(true);
        }
        if method != Method::Shallow && !blaster.has_given_up() {
            break;
        }
    }
    None
}
