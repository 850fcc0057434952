//! Custom mnemonics in inline assembly. A plain use becomes a site, as a builtin's does, and any
//! other is left to the macros.

use std::collections::BTreeSet;

use tdcc_ir::{Function, Module, Op};

use super::{Emitter, text_only};
use crate::custom::statement::{Mnemonics, Named};
use crate::custom::{Isa, Mode, Origin, macros};
use crate::listing::{AsmText, Item, Listing, Raw, Site};
use crate::output::Syntax;

/// The mnemonics that a unit's assembly text may use, and what it does use.
pub fn read(
    isa: &Isa,
    module: &Module,
    functions: &[Function],
    syntax: Syntax,
) -> (Mnemonics, BTreeSet<Named>) {
    let nodes = functions.iter().flat_map(|function| function.nodes.values());
    let templates = nodes.filter_map(|node| match node.op {
        // Of `{att|intel}`, each part may start a statement.
        Op::Asm(asm) => Some(asm.template.replace(['{', '|', '}'], ";")),
        _ => None,
    });
    let texts: Vec<String> =
        module.assembly.iter().map(|it| it.text.clone()).chain(templates).collect();
    let mnemonics = Mnemonics::new(isa, syntax, texts.iter().map(String::as_str));
    let used = texts.iter().flat_map(|text| mnemonics.used_in(text)).collect();
    (mnemonics, used)
}

impl Emitter<'_> {
    /// Makes sites of the plain uses in inline assembly, and tells the macros where the others are.
    pub(super) fn find_uses_in_asm(&self, module: &Module, listing: &mut Listing) {
        let Some(mnemonics) = &self.mnemonics else { return };
        let isa = self.machine.isa();
        for item in std::mem::take(&mut listing.items) {
            let Item::Asm(asm) = item else {
                listing.items.push(item);
                continue;
            };
            let syntax = if asm.is_intel { Syntax::Intel } else { Syntax::Att };
            let (mut uses, mut start) = (mnemonics.plain_uses(isa, &asm.text, syntax), 0);
            uses.retain(|(range, ..)| {
                asm.symbols.iter().all(|(at, _)| !(range.start..=range.end).contains(at))
            });
            let add_text = |listing: &mut Listing, range: std::ops::Range<usize>| {
                let symbols =
                    asm.symbols.iter().filter(|(at, _)| (range.start..=range.end).contains(at));
                let symbols = symbols.map(|&(at, symbol)| (at - range.start, symbol)).collect();
                let piece = AsmText { text: asm.text[range].into(), symbols, ..*asm };
                let is_custom = |named| matches!(named, Named::Extension(_));
                let lists = self.settings.mode != Mode::Bare
                    && mnemonics.used_in(&piece.text).any(is_custom);
                let origin = |origin: &Origin| {
                    text_only(format!(
                        ".purgem tdcc_origin\n{}",
                        macros::origin_macro(origin).trim_end()
                    ))
                };
                listing
                    .items
                    .extend(lists.then(|| origin(&self.origin(module, listing.symbol, ""))));
                listing.items.extend((!piece.text.is_empty()).then(|| Item::Asm(Box::new(piece))));
                listing.items.extend(lists.then(|| origin(&Origin::default())));
            };
            for (range, index, operands) in uses {
                add_text(listing, std::mem::replace(&mut start, range.end)..range.start);
                let instruction = isa.extensions()[index].custom.instruction as usize;
                // The statements around it may use any register.
                let site = Site {
                    instruction,
                    operands,
                    free_registers: Vec::new(),
                    code: Raw::default(),
                };
                listing.items.push(Item::Custom(Box::new(site)));
            }
            add_text(listing, start..asm.text.len());
        }
    }
}
