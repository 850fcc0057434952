//! Types, values and records as text, exactly as `llvm-tblgen --print-records` shows them.

use super::{
    AncestryId, ClassId, DefId, Kind, LayoutId, Op, Slot, Store, Symbol, Type, TypeKind, Val,
};
use std::fmt::Write as _;
use std::io;
use std::sync::mpsc::{SendError, SyncSender, sync_channel};

/// The text of each field of a layout, for the last value printed in it. Neighbouring records
/// differ in few fields, so most lines are a plain copy.
type Lines = Vec<(usize, Option<Val>, String)>;

const LONGEST_CACHED_LINE: usize = 1000;
const DEPTH_FOR_ANY_STACK: u16 = 200;
const FLUSH_BYTES: usize = 1 << 16;
const PRINTERS: usize = 2;
const DEFS_PER_RUN: usize = 128;
/// Enough for a whole run of the largest records that LLVM has.
const WAITING_PIECES: usize = 16;

impl Store {
    pub fn type_name(&self, ty: Type) -> String {
        let mut out = String::new();
        self.print_type(&mut out, ty);
        out
    }

    pub fn show(&self, value: Val) -> String {
        let mut out = String::new();
        self.print(&mut out, value);
        out
    }

    /// A value cut short enough for a message.
    pub fn brief(&self, value: Val) -> String {
        const LENGTH: usize = 100;
        let mut out = String::new();
        self.print_up_to(&mut out, value, LENGTH);
        if out.len() > LENGTH {
            out.truncate(out.floor_char_boundary(LENGTH));
            out.push_str("...");
        }
        out
    }

    /// A value and its type, for a message.
    pub fn describe(&self, value: Val) -> String {
        match self.type_of(value) {
            Type::UNSET => "`?`".to_owned(),
            Type::ANY_RECORD => format!("the plain record `{}`", self.brief(value)),
            ty => format!("`{}` of type `{}`", self.brief(value), self.type_name(ty)),
        }
    }

    fn print_type(&self, out: &mut String, ty: Type) {
        match &self.types[ty] {
            TypeKind::Unset => out.push('?'),
            TypeKind::Bit => out.push_str("bit"),
            TypeKind::Int => out.push_str("int"),
            TypeKind::String => out.push_str("string"),
            TypeKind::Dag => out.push_str("dag"),
            TypeKind::Bits(width) => _ = write!(out, "bits<{width}>"),
            TypeKind::List(element) => {
                out.push_str("list<");
                self.print_type(out, *element);
                out.push('>');
            }
            TypeKind::Record(classes) if classes.len() == 1 => {
                out.push_str(self.class_name(classes[0]))
            }
            TypeKind::Record(classes) => {
                out.push('{');
                separated(out, classes, |out, &class| out.push_str(self.class_name(class)));
                out.push('}');
            }
        }
    }

    pub fn print(&self, out: &mut String, value: Val) {
        self.print_up_to(out, value, usize::MAX);
    }

    /// Leaves out the values that would start after byte `limit` of `out`.
    pub fn print_up_to(&self, out: &mut String, value: Val, limit: usize) {
        if value.is_node() && self.values.node(value).depth > DEPTH_FOR_ANY_STACK {
            crate::limits::with_deep_stack(|| self.print_part(out, value, limit))
                .expect("a thread was started to read the value");
        } else {
            self.print_part(out, value, limit);
        }
    }

    fn print_part(&self, out: &mut String, value: Val, limit: usize) {
        match value.kind() {
            _ if out.len() > limit => {}
            Kind::Unset => out.push('?'),
            Kind::Bit(bit) => out.push(if bit { '1' } else { '0' }),
            Kind::SmallInt(int) => _ = write!(out, "{int}"),
            Kind::Text(text) if value.is_code() => out.extend(["[{", &self.symbols[text], "}]"]),
            Kind::Text(text) => out.extend(["\"", &self.symbols[text], "\""]),
            Kind::Def(def) => out.push_str(self.def_name(def)),
            Kind::Node => self.print_node(out, value, limit),
        }
    }

    fn print_node(&self, out: &mut String, value: Val, limit: usize) {
        let (node, operands) = (self.values.node(value), self.values.operands(value));
        let print = |out: &mut String, value: &Val| self.print_part(out, *value, limit);
        let bare = |value: Val| self.text_of(value).unwrap_or_default();
        let infix = |out: &mut String, middle: &str, end: &str| {
            print(out, &operands[0]);
            out.push_str(middle);
            print(out, &operands[1]);
            out.push_str(end);
        };
        let pair = |out: &mut String, pair: &[Val]| {
            print(out, &pair[0]);
            out.push_str(": ");
            print(out, &pair[1]);
        };
        match node.op {
            Op::BigInt => _ = write!(out, "{}", self.values.as_int(value).unwrap_or_default()),
            Op::Bits => {
                out.push_str("{ ");
                separated(out, operands.iter().rev(), |out, bit| match bit.as_bit() {
                    Some(bit) => out.push(if bit { '1' } else { '0' }),
                    None => print(out, bit),
                });
                out.push_str(" }");
            }
            Op::List => {
                out.push('[');
                separated(out, operands, print);
                out.push(']');
            }
            Op::Dag => {
                let named = |out: &mut String, pair: &[Val], sign: &str| {
                    print(out, &pair[0]);
                    if pair[1] != Val::UNSET {
                        out.extend([sign, bare(pair[1])]);
                    }
                };
                out.push('(');
                named(out, operands, if self.is_modern() { ":$" } else { ":" });
                out.push_str(if operands.len() > 2 { " " } else { "" });
                separated(out, operands[2..].chunks(2), |out, pair| named(out, pair, ":$"));
                out.push(')');
            }
            Op::Variable => out.push_str(bare(operands[0])),
            Op::AnonymousName => _ = write!(out, "anonymous_{}", operands[0].as_index()),
            Op::BitOf => infix(out, "{", "}"),
            Op::Element | Op::Slice => infix(out, "[", "]"),
            Op::Span => infix(out, "...", ""),
            Op::FieldOf => {
                print(out, &operands[0]);
                out.extend([".", bare(operands[1])]);
            }
            Op::Instance => {
                out.extend([self.class_name(ClassId(operands[1].as_index() as u32)), "<"]);
                separated(out, operands[2..].chunks(2), pair);
                out.push('>');
            }
            op => {
                let (ty, operands) = match op {
                    Op::Cast | Op::GetDagArg => (Some(node.ty), operands),
                    Op::IsA | Op::Exists | Op::Instances => {
                        (Some(Type(operands[1].as_index() as u32)), &operands[..1])
                    }
                    _ => (None, operands),
                };
                out.extend(["!", op.name()]);
                if let Some(ty) = ty {
                    out.push('<');
                    self.print_type(out, ty);
                    out.push('>');
                }
                out.push('(');
                if op == Op::Cond {
                    separated(out, operands.chunks(2), pair);
                } else {
                    separated(out, operands.iter().enumerate(), |out, (index, operand)| {
                        match (op, index) {
                            (Op::Foreach | Op::Filter, 0) | (Op::Foldl, 2 | 3) => {
                                out.push_str(bare(*operand))
                            }
                            _ => print(out, operand),
                        }
                    });
                }
                out.push(')');
            }
        }
    }

    fn print_binding(&self, out: &mut String, ty: Type, name: Symbol, value: Val) {
        if value.is_code() {
            out.push_str("code");
        } else {
            self.print_type(out, ty);
        }
        out.extend([" ", &self.symbols[name], " = "]);
        self.print(out, value);
    }

    /// A line for each field, with those declared by `field` first.
    fn blank_lines(&self, layout: LayoutId) -> Lines {
        let slots = &self[layout].slots;
        let mut lines: Lines = (0..slots.len()).map(|index| (index, None, String::new())).collect();
        lines.sort_by_key(|&(index, ..)| !slots[index].is_loose);
        lines
    }

    fn print_body(
        &self,
        out: &mut String,
        ancestry: AncestryId,
        slots: &[Slot],
        values: &[Val],
        lines: &mut Lines,
    ) {
        out.push_str(if self[ancestry].all.is_empty() { " {" } else { " {\t//" });
        self[ancestry].all.iter().for_each(|&class| out.extend([" ", self.class_name(class)]));
        out.push('\n');
        for (index, printed, line) in lines {
            let value = values[*index];
            if *printed == Some(value) {
                out.push_str(line);
                continue;
            }
            let (slot, start) = (slots[*index], out.len());
            out.push_str(if slot.is_loose { "  field " } else { "  " });
            self.print_binding(out, slot.ty, slot.name, value);
            out.push_str(";\n");
            if out.len() - start <= LONGEST_CACHED_LINE {
                *printed = Some(value);
                line.clear();
                line.push_str(&out[start..]);
            }
        }
        out.push_str("}\n");
    }

    fn print_def_with(&self, out: &mut String, def: DefId, lines: &mut Lines) {
        let def = &self[def];
        out.push_str(&self.symbols[def.name]);
        self.print_body(out, def.ancestry, &self[def.layout].slots, &def.values, lines);
    }

    /// A def's name, superclasses and fields.
    pub fn show_def(&self, def: DefId) -> String {
        let mut out = String::new();
        self.print_def_with(&mut out, def, &mut self.blank_lines(self[def].layout));
        out
    }

    pub fn defs_by_name(&self) -> Vec<DefId> {
        let mut defs: Vec<_> =
            self.def_order.iter().map(|&def| (self.def_name(def), def)).collect();
        defs.sort_unstable();
        defs.into_iter().map(|(_, def)| def).collect()
    }

    /// Two more threads print the defs, a run of them each in turn.
    pub fn print_records(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let defs = self.defs_by_name();
        let runs = defs.chunks(DEFS_PER_RUN);
        std::thread::scope(|scope| {
            let start = |first| {
                let (sender, receiver) = sync_channel(WAITING_PIECES);
                let runs = runs.clone().skip(first).step_by(PRINTERS);
                let print = move || self.print_runs(runs, &sender);
                std::thread::Builder::new().spawn_scoped(scope, print).map(|_| receiver)
            };
            let printers = (0..PRINTERS).map(start).collect::<io::Result<Vec<_>>>()?;
            self.print_classes(sink)?;
            for printer in printers.iter().cycle().take(runs.len()) {
                for piece in printer.iter().map_while(|piece| piece) {
                    sink.write_all(piece.as_bytes())?;
                }
            }
            Ok(())
        })
    }

    /// Sends the text of each run in pieces, and then `None`.
    fn print_runs<'d>(
        &self,
        runs: impl Iterator<Item = &'d [DefId]>,
        sender: &SyncSender<Option<String>>,
    ) -> Result<(), SendError<Option<String>>> {
        let mut cache: Vec<Option<Lines>> = vec![None; self.layouts.len()];
        for run in runs {
            let mut defs = run.iter().peekable();
            while defs.peek().is_some() {
                let mut out = String::with_capacity(FLUSH_BYTES * 3 / 2);
                while let Some(&def) = defs.next_if(|_| out.len() < FLUSH_BYTES) {
                    let layout = self[def].layout;
                    let lines =
                        cache[layout.0 as usize].get_or_insert_with(|| self.blank_lines(layout));
                    out.push_str("def ");
                    self.print_def_with(&mut out, def, lines);
                }
                sender.send(Some(out))?;
            }
            sender.send(None)?;
        }
        Ok(())
    }

    fn print_classes(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let mut classes: Vec<_> = self.classes.iter().collect();
        classes.sort_unstable_by_key(|class| &self.symbols[class.template.name]);
        let out = &mut String::from("------------- Classes -----------------\n");
        for class in classes {
            out.extend(["class ", &self.symbols[class.template.name]]);
            if !class.template.parameters.is_empty() {
                out.push('<');
                separated(out, &class.template.parameters, |out, p| {
                    self.print_binding(out, p.ty, p.qualified, p.default)
                });
                out.push('>');
            }
            let body = &class.body;
            self.print_body(
                out,
                body.ancestry,
                &self[body.layout].slots,
                &body.values,
                &mut self.blank_lines(body.layout),
            );
            if out.len() >= FLUSH_BYTES {
                sink.write_all(out.as_bytes())?;
                out.clear();
            }
        }
        out.push_str("------------- Defs -----------------\n");
        sink.write_all(out.as_bytes())
    }
}

fn separated<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut print: impl FnMut(&mut String, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        print(out, item);
    }
}
