//! gcc's extended `asm`, to the plainer form that the IR has.
//!
//! The IR's operands are registers, constants and memory, each of one scalar and with one
//! constraint. All else becomes those and some more text around the template: a flag output is a
//! `setcc`, x87 operands are loaded and stored, and each label of `asm goto` leads to code that puts
//! its number in a register, on which the caller then branches.

mod constraint;
mod draft;
mod x87;

use tdcc_ir::{AsmDialect, Builder, InlineAsm, Op, TemplatePart, Type, Value, template_parts};

use constraint::Constraint;
use draft::Draft;

/// What an operand holds. The values are there for what the statement reads.
#[derive(Clone, Copy)]
pub enum Content {
    /// An integer, a float or a vector.
    Scalar(Type, Option<Value>),
    /// The low and the high half of a 128-bit integer.
    Wide(Option<[Value; 2]>),
    /// The address of a `long double`, which is not written to.
    LongDouble(Option<Value>),
    /// The address of an object, and its size or 0.
    Memory(Value, u64),
}

/// An operand as the source has it.
pub struct Operand {
    /// What `%[name]` calls it.
    pub name: Option<String>,
    /// As written.
    pub constraint: String,
    /// The register of the variable that it is.
    pub register: Option<String>,
    /// Its value or its place.
    pub content: Content,
}

/// A statement as the source has it.
#[derive(Default)]
pub struct Statement {
    /// As written.
    pub template: String,
    /// It has no colon, so `%` means nothing in its text.
    pub is_basic: bool,
    /// It runs even if its outputs are unused or known.
    pub is_volatile: bool,
    /// The operands that it writes.
    pub outputs: Vec<Operand>,
    /// Those that it only reads.
    pub inputs: Vec<Operand>,
    /// What else it changes.
    pub clobbers: Vec<String>,
    /// The names of the labels that it may jump to.
    pub labels: Vec<String>,
}

/// What a statement leaves.
pub struct Lowered {
    /// The value of each output that is not in memory already.
    pub outputs: Vec<Content>,
    /// With labels, an `i32`: 0 if it took none, and otherwise 1 plus the index of the one it took.
    pub label: Option<Value>,
}

/// Whether a constraint allows nothing but memory.
pub fn wants_address(constraint: &str) -> bool {
    Constraint::alternatives(constraint).iter().all(Constraint::is_only_memory)
}

/// Appends a statement in the dialect that the command line chooses.
pub fn lower(b: &mut Builder, statement: Statement) -> Result<Lowered, String> {
    lower_in(b, statement, None)
}

/// Appends a statement.
pub fn lower_in(
    b: &mut Builder,
    statement: Statement,
    dialect: Option<AsmDialect>,
) -> Result<Lowered, String> {
    let operands: Vec<&Operand> = statement.outputs.iter().chain(&statement.inputs).collect();
    let constraints = constraint::choose(b, &statement, &operands)?;
    let mut draft = Draft::new(b);
    let (spellings, pending) = draft.add_operands(&statement, &operands, &constraints)?;

    let mut template = std::mem::take(&mut draft.before);
    if statement.is_basic {
        template.extend(statement.template.chars().flat_map(escaped));
    } else {
        // gcc numbers the labels as if each `+` added an input.
        let hidden = constraints.iter().filter(|it| it.is_output && it.is_input).count();
        template += &renumber(&statement, &operands, &spellings, operands.len() + hidden)?;
    }
    let label = (!statement.labels.is_empty()).then(|| {
        let (operand, result) = draft.output("=r", Type::I32);
        for number in 0..=statement.labels.len() {
            template += &format!(
                "\n.Lasm%=_{number}:\n{{movl ${number}, %{operand}|mov %{operand}, {number}}}"
            );
            template += if number < statement.labels.len() {
                "\njmp .Lasm%=_end"
            } else {
                "\n.Lasm%=_end:"
            };
        }
        result
    });
    template += &draft.after;

    let names = statement.clobbers.iter().map(|name| name.trim_start_matches(['%', '#']));
    let is_volatile = statement.is_volatile
        || label.is_some()
        || draft.results.is_empty()
        || names.clone().any(|name| name == "memory")
        || draft.constraints.iter().any(|constraint| constraint.starts_with('*'));
    let clobbers = names.filter_map(constraint::clobbered_register).collect();
    let Draft { constraints, args, results, .. } = draft;
    let asm = InlineAsm { template, constraints, clobbers, results, is_volatile, dialect };
    if !asm.has_text() && asm.constraints.is_empty() && asm.clobbers.is_empty() {
        b.effect(Op::Barrier, &[]);
        return Ok(Lowered { outputs: Vec::new(), label: None });
    }
    let asm = asm.leak();
    let results = b.push_results(Op::Asm(asm), &asm.results, &args);
    let outputs = pending.into_iter().map(|output| output.finish(b, &results)).collect();
    Ok(Lowered { outputs, label: label.map(|index| results[index]) })
}

/// Appends a volatile `asm` that may touch any memory, and gives its outputs.
pub(crate) fn instruction(
    b: &mut Builder,
    template: &str,
    operands: Vec<(&str, Content)>,
    clobbers: &[&str],
) -> Vec<Content> {
    let operand = |(constraint, content): (&str, _)| Operand {
        name: None,
        constraint: constraint.into(),
        register: None,
        content,
    };
    let (outputs, inputs) =
        operands.into_iter().map(operand).partition(|it| it.constraint.starts_with(['=', '+']));
    let statement = Statement {
        template: template.into(),
        is_basic: false,
        is_volatile: true,
        outputs,
        inputs,
        clobbers: ["memory"].iter().chain(clobbers).map(|it| it.to_string()).collect(),
        labels: Vec::new(),
    };
    lower(b, statement).expect("the constraints are fixed").outputs
}

/// A character of plain text, as a template spells it.
pub fn escaped(character: char) -> impl Iterator<Item = char> {
    "%{|}".contains(character).then_some('%').into_iter().chain([character])
}

/// What stands for one of the source's operands in the IR's template.
#[derive(Clone, Copy)]
enum Spelling {
    Operand(usize),
    X87(usize),
}

/// The template, with the IR's operands in the place of the source's.
fn renumber(
    statement: &Statement,
    operands: &[&Operand],
    spellings: &[Spelling],
    first_label: usize,
) -> Result<String, String> {
    let mut text = String::new();
    for part in template_parts(&statement.template)? {
        let (modifier, name) = match part {
            TemplatePart::Operand(modifier, name) => (modifier, name),
            TemplatePart::Text(more) => {
                text += more;
                continue;
            }
            TemplatePart::Escape(character) => {
                text.extend(['%', character]);
                continue;
            }
        };
        let named = || operands.iter().position(|it| it.name.as_deref() == Some(name));
        let labelled = || Some(first_label + statement.labels.iter().position(|it| it == name)?);
        let number = match modifier {
            Some('l') => name.parse().ok().or_else(labelled),
            _ => name.parse().ok().or_else(named).or_else(labelled),
        };
        let label = number.and_then(|number| number.checked_sub(first_label));
        text += &match (number.and_then(|number| spellings.get(number)), label) {
            (Some(Spelling::Operand(index)), _) => {
                format!("%{}[{index}]", String::from_iter(modifier))
            }
            (Some(Spelling::X87(depth)), _) => format!("%%st({depth})"),
            (None, Some(index)) if index < statement.labels.len() => {
                format!(".Lasm%=_{}", index + 1)
            }
            _ => return Err(format!("the asm has no operand or label `{name}`")),
        };
    }
    Ok(text)
}
