//! A function's language-specific data area: the table in which a personality routine looks up
//! where to go on when it unwinds through a call. The format is the one that gcc's routines read.

use gimli::leb128::write::Leb128;
use tdcc_ir::{Module, Symbol};

use crate::listing::CallSite;

pub const SECTION: &str = ".gcc_except_table";

/// How the unwind information points at a table, and at a variable that holds an address.
pub const RELATIVE: u8 = gimli::DW_EH_PE_pcrel.0 | gimli::DW_EH_PE_sdata4.0;
pub const INDIRECT: u8 = gimli::DW_EH_PE_indirect.0 | RELATIVE;

/// A part of the table. All but `Bytes` take 4 bytes, so the layout needs no addresses.
pub enum Field<P> {
    Bytes(Vec<u8>),
    /// From one place in the code, or else from the function's start, to another.
    Distance(Option<P>, P),
    /// A symbol's address, minus that of the field.
    Relative(Symbol),
}

fn size<P>(fields: &[Field<P>]) -> u64 {
    let size = |field: &Field<P>| if let Field::Bytes(bytes) = field { bytes.len() } else { 4 };
    fields.iter().map(size).sum::<usize>() as u64
}

fn number<P>(value: u64) -> Field<P> {
    Field::Bytes(Leb128::unsigned(value).bytes().to_vec())
}

/// The table of a function with these call sites.
pub fn table<P: Copy>(module: &Module, sites: &[CallSite<P>]) -> Vec<Field<P>> {
    let null = || Field::Bytes(vec![0; 4]);
    let (mut entries, mut actions) = (Vec::new(), Vec::new());
    for CallSite { code, landing_pad, actions: chain } in sites {
        let only_cleans_up = chain.iter().all(|&selector| selector == 0);
        entries.extend([
            Field::Distance(None, code.start),
            Field::Distance(Some(code.start), code.end),
            landing_pad.map_or_else(null, |pad| Field::Distance(None, pad)),
            number(if only_cleans_up { 0 } else { actions.len() as u64 + 1 }),
        ]);
        for (index, &selector) in chain.iter().enumerate().filter(|_| !only_cleans_up) {
            actions.extend_from_slice(Leb128::signed(selector.into()).bytes());
            // The distance to the next action.
            actions.push(u8::from(index + 1 < chain.len()));
        }
    }

    let mut body = vec![Field::Bytes(vec![gimli::DW_EH_PE_udata4.0]), number(size(&entries))];
    body.extend(entries);
    body.push(Field::Bytes(actions));
    // A selector counts the types back from the table's end.
    let selectors = || sites.iter().flat_map(|site| &site.actions).map(|&it| it as usize);
    let mut types = vec![None; selectors().max().unwrap_or(0)];
    for index in selectors().filter_map(|selector| selector.checked_sub(1)) {
        types[index] = module.catch_types[index];
    }
    body.extend(types.iter().rev().map(|symbol| symbol.map_or_else(null, Field::Relative)));

    let omitted = gimli::DW_EH_PE_omit.0;
    let mut table = match types.is_empty() {
        true => vec![Field::Bytes(vec![omitted, omitted])],
        false => vec![Field::Bytes(vec![omitted, INDIRECT]), number(size(&body))],
    };
    table.extend(body);
    table
}
