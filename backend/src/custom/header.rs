//! C headers: each builtin as a portable function, or as a declaration for clang.

use std::fmt::Write;

use tdcc_ir::{Effects, Type};
use tdcc_tables::{CustomKind, CustomOperand, State};

use super::c_code::{CPrinter, once};
use super::{Extension, Isa};

const VECTOR: &str = "\
/* The type of a comparison is the one that gcc converts to and from any vector of its size. */
typedef long long tdcc_halves __attribute__((__vector_size__(16)));
typedef __typeof__((tdcc_halves){0} != (tdcc_halves){1}) tdcc_v128;
";

/// The type that C gives to a register.
pub fn c_type(ty: Type) -> &'static str {
    match ty {
        Type::I8 => "signed char",
        Type::I16 => "short",
        Type::I32 => "int",
        Type::I64 => "long long",
        Type::F32 => "float",
        Type::F64 => "double",
        _ => "tdcc_v128",
    }
}

impl Isa {
    /// A header that defines each builtin in plain C, for other compilers.
    pub fn c_definitions(&self) -> String {
        let (mut printer, mut functions) =
            (CPrinter::new("tdcc_load(", "tdcc_store("), String::new());
        for (extension, head) in self.builtins() {
            let custom = extension.custom;
            for state in custom.reads.iter().chain(custom.writes.0) {
                let definition = once(&state.symbol(), &state_variable(state));
                functions += if functions.contains(&definition) { "" } else { &definition };
            }
            let comment = extension.meaning_text().replace("*/", "* /");
            let body = extension.c_body(&mut printer);
            let definition = format!("/* {comment} */\nstatic __inline__ {head} {{\n{body}}}\n");
            functions += &once(extension.builtin, &definition);
        }
        printer.printed += &functions;
        let title = "/* Made by `tdcc isa header`: the custom instructions, in C. */\n";
        [title, &printer.prelude(), &self.vector_type(), &functions].concat()
    }

    /// A header that declares each builtin, so that clang passes its calls on in LLVM IR.
    pub fn c_declarations(&self) -> String {
        let mut text =
            String::from("/* Made by `tdcc isa header --declare`, for `clang -include`. */\n");
        text += &self.vector_type();
        for (extension, head) in self.builtins() {
            let promise = match extension.custom.effects.without(Effects::RAISES) {
                _ if extension.custom.output_count != 1 => "",
                Effects::PURE => "__const__, ",
                effects if (Effects::READS | Effects::READS_STATE).contains(effects) => {
                    "__pure__, "
                }
                _ => "",
            };
            _ = writeln!(text, "__attribute__(({promise}__nothrow__)) {head};");
        }
        text
    }

    fn vector_type(&self) -> String {
        let mut operands = self.builtins().flat_map(|it| it.0.custom.operands.0);
        if operands.any(|it| it.ty.is_vector()) { once("v128", VECTOR) } else { String::new() }
    }

    fn builtins(&self) -> impl Iterator<Item = (&Extension, String)> {
        self.extensions().iter().filter_map(|extension| Some((extension, extension.prototype()?)))
    }
}

/// The same variable as in code that tdcc compiles.
fn state_variable(state: &State) -> String {
    let (name, bytes) = (state.symbol(), state.ty.bytes());
    let attributes = format!("__weak__, __visibility__(\"default\"), __aligned__({bytes})");
    let (bits, count) = (state.ty.lane().bits(), state.ty.lanes());
    format!("__attribute__(({attributes})) __thread tdcc_u{bits} {name}[{count}];\n")
}

impl Extension {
    /// The number of the builtin's argument that each input is.
    pub fn argument_numbers(&self) -> Vec<usize> {
        match self.custom.intrinsic {
            Some((_, arguments)) => arguments.iter().map(|&it| it.into()).collect(),
            None => (0..self.custom.inputs().len()).collect(),
        }
    }

    /// The inputs, in the order of the builtin's arguments.
    fn arguments(&self) -> Vec<&'static CustomOperand> {
        let mut arguments: Vec<_> =
            self.argument_numbers().into_iter().zip(self.custom.inputs()).collect();
        arguments.sort_by_key(|it| it.0);
        arguments.into_iter().map(|it| it.1).collect()
    }

    /// The builtin's result in C, and its parameters: the ins, and a pointer to a second output.
    pub fn c_signature(&self) -> (&'static str, Vec<String>) {
        let input = |operand: &CustomOperand| match operand.kind {
            CustomKind::Register { .. } => format!("{} ", c_type(operand.ty)),
            CustomKind::Immediate { .. } => "int ".into(),
            CustomKind::Memory if self.custom.stores => "void *".into(),
            CustomKind::Memory => "const void *".into(),
        };
        let outputs = self.custom.outputs();
        let further = outputs.iter().skip(1).map(|_| "void *".into());
        let params = self.arguments().into_iter().map(input).chain(further);
        (outputs.first().map_or("void", |it| c_type(it.ty)), params.collect())
    }

    /// The builtin's C prototype, if there is a builtin.
    pub fn prototype(&self) -> Option<String> {
        let (result, params) = self.c_signature();
        let params: Vec<_> = (0..).zip(params).map(|(index, ty)| format!("{ty}x{index}")).collect();
        let params = if params.is_empty() { "void".into() } else { params.join(", ") };
        (!self.builtin.is_empty()).then(|| format!("{result} {}({params})", self.builtin))
    }

    fn c_body(&self, printer: &mut CPrinter<'_>) -> String {
        let custom = self.custom;
        let (mut text, mut params) = (String::new(), Vec::new());
        let lanes_of = |state: &State| {
            let name = state.symbol();
            (0..state.ty.lanes()).map(move |index| format!("{name}[{index}]"))
        };
        let as_bits = |ty: Type| format!("union {{ {} f; tdcc_u{} u; }}", c_type(ty), ty.bits());
        for (input, number) in custom.inputs().iter().zip(self.argument_numbers()) {
            match input.ty {
                ty if ty.is_vector() => {
                    params.extend([0, 1].map(|half| format!("x{number}[{half}]")))
                }
                ty if ty.is_float() => {
                    _ = writeln!(text, "    {} in{number} = {{x{number}}};", as_bits(ty));
                    params.push(format!("in{number}.u"));
                }
                _ => params.push(format!("x{number}")),
            }
        }
        params.extend(custom.reads.iter().flat_map(lanes_of));
        let (statements, results) = printer.statements(self.scalar_function(), &params);
        text += &statements;

        let (mut results, mut outputs) = (results.into_iter(), Vec::new());
        let mut next = || results.next().expect("each result has an expression");
        for (number, output) in custom.outputs().iter().enumerate() {
            outputs.push(match output.ty {
                ty if ty.is_vector() => {
                    _ = writeln!(
                        text,
                        "    tdcc_halves out{number} = {{(tdcc_s64){}, (tdcc_s64){}}};",
                        next(),
                        next()
                    );
                    format!("(tdcc_v128)out{number}")
                }
                ty if ty.is_float() => {
                    _ = writeln!(
                        text,
                        "    {} out{number};\n    out{number}.u = {};",
                        as_bits(ty),
                        next()
                    );
                    format!("out{number}.f")
                }
                ty => format!("(tdcc_s{}){}", ty.bits(), next()),
            });
        }
        for place in custom.writes.iter().flat_map(lanes_of) {
            _ = writeln!(text, "    {place} = {};", next());
        }
        if let Some(second) = outputs.get(1) {
            // The place may be of either signedness, or a pointer.
            let (ty, number) = (c_type(custom.outputs()[1].ty), custom.inputs().len());
            _ = writeln!(
                text,
                "    {ty} second = {second};\n    __builtin_memcpy(x{number}, &second, sizeof second);"
            );
        }
        text.extend(outputs.first().map(|first| format!("    return {first};\n")));
        text
    }
}
