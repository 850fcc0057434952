//! gcc's notation for constraints and clobbers.

use tdcc_ir::Builder;

use super::{Content, Operand, Statement};

const MEMORY: &str = "moV<>gX";
const GENERAL: &str = "rqQRlabcdSDAUpgX";
const VECTOR: &str = "xvgX";
const X87: &str = "tuf";
const CONSTANT: &str = "insEFGCIJKLMNOeZ";

/// The registers that a clobber may give by gcc's own numbers.
const NUMBERED: [&str; 8] = ["ax", "dx", "cx", "bx", "si", "di", "bp", "sp"];

/// Past this many general registers, operands that may be in memory are.
const MAX_REGISTERS: usize = 13;

/// One alternative of an operand's constraint.
#[derive(Clone, Default)]
pub struct Constraint {
    pub is_input: bool,
    pub is_output: bool,
    pub is_early: bool,
    /// The letters; a register in braces; `@cc` and a condition; or the number of an output.
    pub body: String,
}

impl Constraint {
    pub fn alternatives(text: &str) -> Vec<Constraint> {
        let is_output = text.contains(['=', '+']);
        let alternative = |part: &str| {
            let part = part.split('#').next().unwrap_or_default();
            let body = part.replace(['=', '+', '&', '%', '?', '!', '*', '^', '$', ' ', '\t'], "");
            let body = match body.as_str() {
                "Yz" => "{xmm0}",
                "Yi" | "Yt" | "Y2" | "Yv" => "x",
                "Ws" => "s",
                "{st}" | "{st(0)}" => "t",
                "{st(1)}" => "u",
                flag if flag.starts_with("{@") => flag.trim_matches(['{', '}']),
                other => other,
            };
            let is_input = !is_output || text.contains('+');
            Constraint { is_input, is_output, is_early: part.contains('&'), body: body.into() }
        };
        text.split(',').map(alternative).collect()
    }

    fn has_any(&self, letters: &str) -> bool {
        !self.body.starts_with(['{', '@', '[']) && self.body.contains(|it| letters.contains(it))
    }

    pub fn allows_memory(&self) -> bool {
        self.has_any(MEMORY)
    }

    pub fn allows_general(&self) -> bool {
        self.has_any(GENERAL) || self.body.starts_with('{') && !self.allows_vector()
    }

    pub fn allows_vector(&self) -> bool {
        self.has_any(VECTOR) || self.body.starts_with('{') && self.body.contains("mm")
    }

    pub fn allows_x87(&self) -> bool {
        self.has_any(X87)
    }

    pub fn allows_constant(&self) -> bool {
        self.has_any(CONSTANT)
    }

    /// The output whose place an input shares.
    pub fn tied(&self) -> Option<usize> {
        self.body.parse().ok()
    }

    /// The condition of a flag output.
    pub fn flag(&self) -> Option<&str> {
        self.body.strip_prefix("@cc")
    }

    pub fn is_only_memory(&self) -> bool {
        self.allows_memory() && !self.allows_register() && !self.allows_constant()
    }

    fn allows_register(&self) -> bool {
        self.allows_general() || self.allows_vector() || self.allows_x87()
    }

    fn takes(&self, b: &Builder, content: Content) -> bool {
        match content {
            Content::Memory(..) => self.allows_memory(),
            Content::Scalar(_, Some(value)) if b.function.op(value).is_constant() => true,
            _ => !self.allows_constant() || self.allows_register() || self.allows_memory(),
        }
    }
}

/// Each operand's constraint, from the first alternative that suits them all.
pub fn choose(
    b: &Builder,
    statement: &Statement,
    operands: &[&Operand],
) -> Result<Vec<Constraint>, String> {
    let all: Vec<_> = operands.iter().map(|it| Constraint::alternatives(&it.constraint)).collect();
    let count = all.iter().map(Vec::len).min().unwrap_or(1);
    let suits =
        |&at: &usize| all.iter().zip(operands).all(|(own, it)| own[at].takes(b, it.content));
    let alternative = (0..count).find(suits).unwrap_or(0);
    let mut chosen: Vec<Constraint> = all.iter().map(|own| own[alternative].clone()).collect();

    for (index, (constraint, operand)) in chosen.iter_mut().zip(operands).enumerate() {
        let written = &operand.constraint;
        if constraint.is_output != (index < statement.outputs.len()) {
            return Err(format!("`{written}`: outputs, and only they, start with `=` or `+`"));
        }
        if let Some(name) = constraint.body.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            let output = statement.outputs.iter().position(|it| it.name.as_deref() == Some(name));
            constraint.body = output.ok_or(format!("the asm has no output `{name}`"))?.to_string();
        }
        // gcc lets an input be tied or take another place, and the tie is always right.
        let digits = constraint.body.matches(|it: char| it.is_ascii_digit()).collect::<String>();
        if constraint.has_any("0123456789") {
            constraint.body = digits;
        }
        if let Some(register) = operand.register.as_ref().filter(|_| constraint.allows_register()) {
            let named = format!("{{{}}}", register.trim_start_matches(['%', '#']));
            constraint.body = Constraint::alternatives(&named).remove(0).body;
        }
        let is_letter =
            |it| [MEMORY, GENERAL, VECTOR, X87, CONSTANT].iter().any(|all| all.contains(it));
        let is_known = match constraint.tied() {
            Some(output) => output < statement.outputs.len() && !constraint.is_output,
            None if constraint.flag().is_some() => !constraint.is_input,
            None => constraint.body.starts_with('{') || constraint.body.contains(is_letter),
        };
        if !is_known || constraint.has_any("YB") {
            return Err(format!("the constraint `{written}` is not supported"));
        }
    }

    let needs_register = |(constraint, operand): &(&Constraint, &&Operand)| match operand.content {
        Content::Scalar(_, Some(value)) if b.function.as_const(value).is_some() => {
            constraint.allows_general() && !constraint.allows_constant()
        }
        _ => constraint.allows_general(),
    };
    let clobbered = statement.clobbers.iter().filter_map(|name| clobbered_register(name));
    let clobbered = clobbered.filter(|name| !name.contains("mm")).count();
    if chosen.iter().zip(operands).filter(needs_register).count() + clobbered > MAX_REGISTERS {
        for constraint in chosen.iter_mut().filter(|it| it.allows_memory()) {
            constraint.body = if constraint.has_any("gin") { "im" } else { "m" }.into();
        }
    }
    Ok(chosen)
}

/// The register that a clobber names, unless generated code keeps nothing there.
pub fn clobbered_register(name: &str) -> Option<String> {
    let (stem, number) = name.split_at(name.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    match (stem, number.parse::<u32>()) {
        (
            "memory" | "cc" | "flags" | "eflags" | "dirflag" | "fpsr" | "fpcr" | "redzone" | "st",
            _,
        ) => None,
        ("mm" | "k" | "tmm", Ok(_)) | ("xmm" | "ymm" | "zmm", Ok(16..32)) => None,
        _ if name.starts_with("st(") => None,
        ("", Ok(number @ ..8)) => Some(NUMBERED[number as usize].to_owned()),
        _ => Some(name.to_owned()),
    }
}
