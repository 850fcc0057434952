//! A function's header and its body.

use super::{
    attributes::FUNCTION,
    constants::{self, Form, Value},
    instruction::{Effect, Operands, convention},
    metadata::{self, Roots},
    module::{CONSTANTS_BLOCK, Global, METADATA_BLOCK, Module, UNNAMED},
    stream::{Entry, Stream},
    text::{Id, Ty, Typed, Writer, pick, put, when},
    types::Kind,
};

/// The text of a declaration or a definition.
pub fn text(module: &Module, function: &Global) -> Option<Vec<u8>> {
    // The zeros are a collector, data before and in the code, an address space and a partition's name.
    let [
        ty,
        calls,
        _,
        linkage,
        attributes,
        align,
        section,
        visibility,
        0,
        unnamed,
        0,
        _,
        _,
        0,
        personality,
        _,
        0,
        _,
        0,
        ..,
    ] = function.fields
    else {
        return None;
    };
    let (writer, signature) = (&mut Writer::new(module), module.types.get(Ty(ty))?);
    let (Kind::Function { is_variadic }, [result, parameters @ ..]) =
        (signature.kind, &signature.parts[..])
    else {
        return None;
    };
    writer.values.extend(parameters.iter().map(|&ty| Value { ty, form: Form::Local }));
    let mut attached = Vec::new();
    let body = match function.body.clone() {
        Some(block) => Some(writer.body(block, &mut attached)?),
        None => None,
    };

    writer.define_files(module.nodes.len()..module.nodes.len() + writer.nodes.len())?;
    put!(writer, if body.is_some() { "define " } else { "declare " });
    writer.linkage(linkage, visibility)?;
    put!(
        writer,
        convention(calls)?,
        module.attributes.text(attributes, 0)?,
        " ",
        *result,
        " ",
        function.id,
        "("
    );
    writer.list((0..).zip(parameters), |writer, (index, &ty)| {
        put!(writer, ty, module.attributes.text(attributes, index + 1)?);
        if body.is_some() {
            put!(writer, " ", Id(module.values.len() as u64 + index));
        }
        Some(())
    })?;
    put!(writer, when(is_variadic, if parameters.is_empty() { "..." } else { ", ..." }), ") ");
    put!(writer, pick(&UNNAMED, unnamed)?, module.attributes.text(attributes, FUNCTION)?);
    writer.placement(section, align, " ")?;
    if let Some(id) = personality.checked_sub(1) {
        let personality: Typed = writer.typed(id)?;
        put!(writer, " personality ", personality);
    }
    writer.attachments(&attached, " ")?;
    match body {
        Some(body) => {
            writer.text.reserve(body.len() + 8);
            put!(writer, " {", &body[..], "\n}\n")
        }
        None => put!(writer, "\n"),
    }
    Some(std::mem::take(&mut writer.text))
}

impl<'a> Writer<'a> {
    /// The lines of a body, each with a line break before it. `attached` gets the function's metadata.
    fn body(&mut self, mut block: Stream<'a>, attached: &mut Vec<u64>) -> Option<Vec<u8>> {
        let (mut operands, mut weights) = (Vec::new(), Vec::new());
        // Where each instruction starts in the text.
        let mut starts = Vec::new();
        let (mut blocks, mut is_in_block, mut has_bundle, mut location) = (0, false, false, 0..0);
        loop {
            match (block.next(&mut operands)?, &operands[..]) {
                (Entry::End, _) => break,
                (Entry::Block(CONSTANTS_BLOCK, inner), _) => {
                    constants::read(inner, &self.module.types, &mut self.values)?
                }
                (Entry::Block(METADATA_BLOCK, inner), _) => {
                    metadata::read(inner, &mut self.nodes, &mut Roots::default())?
                }
                (Entry::Block(16, mut inner), _) => inner.for_each(|_, _, operands| {
                    let (instruction, pairs) = operands.split_at(operands.len() % 2);
                    let is_weights = |pair: &&[u64; 2]| {
                        self.module.kinds.get(&pair[0]).is_some_and(|it| it == b"prof")
                    };
                    match instruction.first() {
                        Some(&index) => weights.extend(
                            pairs.as_chunks().0.iter().find(is_weights).map(|it| (index, it[1])),
                        ),
                        None => attached.extend(pairs),
                    }
                    Some(())
                })?,
                // Local names, the order of uses, the users of labels, and variables for a debugger.
                (Entry::Block(14 | 18, _) | Entry::Record(60..=66), _) => {}
                (Entry::Block(..), _) => return None,
                (Entry::Record(1), &[count]) => self.block_count = count,
                (Entry::Record(33), _) => self.text.extend_from_within(location.clone()),
                (Entry::Record(35), &[line, _, scope, ..]) => {
                    let start = self.text.len();
                    put!(self, ", ");
                    self.location(Some(line), scope.checked_sub(1)?)?;
                    location = start..self.text.len();
                }
                (Entry::Record(55), _) => has_bundle = true,
                (Entry::Record(code), operands) => {
                    starts.push(self.text.len());
                    if !is_in_block {
                        put!(self, "\n", blocks, ":");
                        blocks += 1;
                    }
                    put!(self, "\n  ");
                    let Effect { result, ends_block } = self.instruction(
                        code,
                        Operands::new(self, operands),
                        std::mem::take(&mut has_bundle),
                    )?;
                    self.values.extend(result.map(|ty| Value { ty, form: Form::Local }));
                    is_in_block = !ends_block;
                }
            }
        }
        (blocks == self.block_count).then_some(())?;

        if weights.is_empty() {
            return Some(std::mem::take(&mut self.text));
        }
        // The weights come last in the block, but belong at the ends of their lines.
        let (lines, mut done) = (std::mem::take(&mut self.text), 0);
        for (index, node) in weights {
            let end = starts.get((index as usize).checked_add(1)?).copied().unwrap_or(lines.len());
            put!(self, lines.get(done..end)?, ", !prof ");
            self.metadata(node, false)?;
            done = end;
        }
        put!(self, &lines[done..]);
        Some(std::mem::take(&mut self.text))
    }
}
