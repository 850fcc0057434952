//! Terms as a dag again. A term that is used twice gets a name.

use tdcc_ir::Op;

use super::{Meaning, Term, TermKind};
use crate::Type;

/// The longest dag that an explanation writes out again inside its users.
const SHORT: usize = 32;

/// Prints terms of one meaning, and remembers which it has named.
struct Printer<'a> {
    terms: &'a [Term],
    /// How each term is written once it has a name.
    names: Vec<Option<String>>,
    uses: Vec<u32>,
    /// A table's name has a checksum of its entries after it.
    identifies_tables: bool,
}

impl<'a> Printer<'a> {
    /// `params` says how each parameter is written.
    fn new(meaning: &'a Meaning, params: &[String]) -> Self {
        let terms = meaning.terms.0;
        let mut uses = vec![0; terms.len()];
        let args = terms.iter().flat_map(|term| term.kind.args());
        args.chain(meaning.results.0).for_each(|&arg| uses[arg as usize] += 1);
        let name = |term: &Term| match term.kind {
            TermKind::FromInput(index) => Some(params[usize::from(index)].clone()),
            TermKind::Literal(bits) => Some(literal(term.ty.lane(), bits)),
            _ => None,
        };
        Printer { terms, names: terms.iter().map(name).collect(), uses, identifies_tables: false }
    }

    /// One term, with all below it that has no name yet.
    fn print(&mut self, root: u32) -> String {
        enum Step {
            Term(u32),
            Text(String),
        }
        let (mut text, mut steps) = (String::new(), vec![Step::Term(root)]);
        while let Some(step) = steps.pop() {
            let index = match step {
                Step::Term(index) if self.names[index as usize].is_none() => index as usize,
                Step::Term(index) => {
                    text.extend(self.names[index as usize].as_deref());
                    continue;
                }
                Step::Text(piece) => {
                    text += &piece;
                    continue;
                }
            };
            let Term { ty, kind } = &self.terms[index];
            let (args, states_type) = (kind.args(), self.states_type(index));
            if states_type {
                text += &format!("({ty} ");
            }
            text += &match kind {
                TermKind::LookedUp(table, entries, _) if self.identifies_tables => {
                    let add = |sum: u64, &entry: &i64| {
                        (sum ^ entry as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29)
                    };
                    let sum = entries.iter().fold(ty.lane().bits().into(), add);
                    format!("(lookup {table}#{:08x}, ", sum as u32)
                }
                TermKind::LookedUp(table, ..) => format!("(lookup {table}, "),
                TermKind::Applied(op, _) => format!("({} ", op.name()),
                _ => unreachable!("a leaf has a name"),
            };
            let mut end = String::from(if states_type { "))" } else { ")" });
            // A name for `(bitconvert $a)` would be harder to read than the term itself.
            let is_leaf = |&arg: &u32| self.terms[arg as usize].kind.args().is_empty();
            if self.uses[index] > 1 && !args.iter().all(is_leaf) {
                end += &format!(":$t{index}");
                self.names[index] = Some(format!("$t{index}"));
            }
            steps.push(Step::Text(end));
            for (position, &arg) in args.iter().enumerate().rev() {
                steps.push(Step::Term(arg));
                steps.extend((position > 0).then(|| Step::Text(", ".into())));
            }
        }
        text
    }

    /// Where a type does not follow from the arguments, it is written.
    fn states_type(&self, index: usize) -> bool {
        let Term { ty, kind: TermKind::Applied(op, args) } = self.terms[index] else {
            return false;
        };
        let arg = |position: usize| self.terms[args[position] as usize];
        match op {
            Op::Store | Op::CondStore => false,
            Op::Load | Op::CondLoad => true,
            _ if ty.is_vector() && matches!(arg(0).kind, TermKind::Literal(_)) => true,
            Op::Compare(_) => false,
            _ => ty != arg(usize::from(op == Op::Select)).ty,
        }
    }
}

fn literal(lane: Type, bits: i64) -> String {
    match (lane, bits) {
        (Type::F32, _) => format!("\"{:?}\"", f32::from_bits(bits as u32)),
        (Type::F64, _) => format!("\"{:?}\"", f64::from_bits(bits as u64)),
        (_, -255..=255) => bits.to_string(),
        _ => format!("{:#X}", lane.unsigned(bits)),
    }
}

impl Meaning {
    /// The whole dag, with these spellings of its parameters and its results.
    pub fn print(&self, params: &[String], results: &[String], is_one_value: bool) -> String {
        let mut printer = Printer { identifies_tables: true, ..Printer::new(self, params) };
        if is_one_value {
            return printer.print(self.results[0]);
        }
        let set = |(name, &term)| format!("(set {name}, {})", printer.print(term));
        let mut writes: Vec<String> = results.iter().zip(self.results.0).map(set).collect();
        writes.extend(self.stores.iter().map(|&store| printer.print(store)));
        match &writes[..] {
            [only] => only.clone(),
            _ => format!("(parallel {})", writes.join(", ")),
        }
    }

    /// Each term that is computed, by its number, as a dag. A long one has a name after it, by
    /// which the later ones refer to it.
    pub fn steps(&self, params: &[String]) -> Vec<(usize, String)> {
        let mut printer = Printer::new(self, params);
        let uses = std::mem::replace(&mut printer.uses, vec![0; self.terms.len()]);
        let step = |index: usize| {
            let text = printer.print(index as u32);
            let given =
                self.names.iter().find(|it| it.0 as usize == index).map(|it| format!("${}", it.1));
            let is_result = self.results.contains(&(index as u32));
            let is_long = text.len() > SHORT && uses[index] > u32::from(is_result);
            let name = given.or(is_long.then(|| format!("$t{index}")));
            let line = name.as_ref().map_or(text.clone(), |name| format!("{text}:{name}"));
            printer.names[index] = name.or(Some(text));
            (index, line)
        };
        (0..self.terms.len())
            .filter(|&index| !self.terms[index].kind.args().is_empty())
            .map(step)
            .collect()
    }
}
