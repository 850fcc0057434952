//! `tdcc isa explain`: the value of each node of a meaning.

use clap::Args;
use tdcc_backend::custom::Memory;
use tdcc_ir::{Op, Type};
use tdcc_tables::{CustomKind, TermKind};

use super::values;
use crate::compile::load_machine;
use crate::error::{Result, fail};
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
pub struct Options {
    /// The instruction
    name: String,
    /// The inputs in order; then each state that it reads and what each load finds, which are 0 if
    /// left out. Write 7, -7, 0x7, 0b111, 1.5, or lanes as [1,-2,3,4]
    #[arg(value_name = "VALUE", allow_negative_numbers = true)]
    values: Vec<String>,
}

/// Gives each load the next of the user's values. One that does not happen takes none.
struct Loads<'a> {
    values: std::slice::Iter<'a, String>,
    types: Vec<Type>,
    fault: Option<String>,
}

impl Memory for Loads<'_> {
    fn load(&mut self, _: u64, bytes: u32) -> u128 {
        let Some(text) = self.values.next() else { return 0 };
        let at = self.types.iter().position(|ty| ty.bytes() == bytes);
        let ty = self.types.remove(at.expect("each load has a term"));
        values::parse(text, ty).unwrap_or_else(|| {
            self.fault = Some(format!("`{text}` is no value for a load of {ty}"));
            0
        })
    }

    fn store(&mut self, _: u64, _: u32, _: u128) {}
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    let extension = values::find(load_machine(&flags.own.isa)?, &options.name)?;
    let (custom, meaning) = (extension.custom, extension.custom.meaning);
    let parameters = values::parameters(extension);
    let is_load = |kind| matches!(kind, TermKind::Applied(Op::Load | Op::CondLoad, _));
    let types: Vec<Type> =
        meaning.terms.iter().filter(|it| is_load(it.kind)).map(|it| it.ty).collect();
    let (least, given) = (custom.inputs().len(), options.values.len());
    if !(least..=parameters.len() + types.len()).contains(&given) {
        let loads = types.iter().map(|ty| format!("the {ty} that is loaded"));
        let mut names = parameters.iter().map(|it| it.0.clone()).chain(loads);
        let needed: Vec<String> = names.by_ref().take(least).collect();
        let optional: String = names.map(|name| format!(", perhaps {name}")).collect();
        fail!(
            "`{}` takes {least} value(s), not {given}: {}{optional}",
            options.name,
            needed.join(", ")
        );
    }

    let (mut texts, mut params) = (options.values.iter(), Vec::new());
    for (index, (name, ty)) in parameters.iter().enumerate() {
        let text = texts.next().map_or("0", String::as_str);
        let Some(bits) = values::parse(text, *ty) else {
            fail!("`{text}` is no value for {name}, which is {ty}")
        };
        if let Some(CustomKind::Immediate { min, max }) =
            custom.inputs().get(index).map(|it| it.kind)
            && ![ty.signed(bits as i64), bits as i64].iter().any(|it| (min..=max).contains(it))
        {
            fail!("{name} is an immediate from {min} to {max}, not {text}");
        }
        params.push(bits);
    }
    let mut loads = Loads { values: texts, types, fault: None };
    let terms = extension.evaluate_terms(&params, &mut loads);
    if let Some(fault) = loads.fault {
        fail!("{fault}");
    }

    let value = |term: u32| terms[term as usize].unwrap_or(0);
    let names: Vec<String> = parameters.iter().map(|it| it.0.clone()).collect();
    let row = |((name, ty), bits): ((String, Type), u128)| (name, Some((ty, bits)), String::new());
    let mut rows: Vec<_> = parameters.into_iter().zip(params).map(row).collect();
    for (index, text) in meaning.steps(&names) {
        let term = meaning.terms[index];
        rows.push(match (term.kind, term.kind.args()) {
            (TermKind::Applied(Op::CondLoad | Op::CondStore, _), &[guard, ..])
                if value(guard) == 0 =>
            {
                (text, None, "does not happen".into())
            }
            (TermKind::Applied(Op::Store | Op::CondStore, _), &[.., stored, address]) => {
                let ty = meaning.terms[stored as usize].ty;
                (text, Some((ty, value(stored))), format!("to {:#x}", value(address)))
            }
            (kind, &[.., address]) if is_load(kind) => {
                (text, Some((term.ty, value(index as u32))), format!("from {:#x}", value(address)))
            }
            _ => row(((text, term.ty), value(index as u32))),
        });
    }
    let results =
        values::results(extension).into_iter().map(|(name, ty)| (format!("-> {name}"), ty));
    rows.extend(results.zip(meaning.results.iter().map(|&term| value(term))).map(row));
    files::print(values::table(&rows).as_bytes())
}
