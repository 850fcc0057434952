//! What pragmas mean. Each is honoured, or is a hint that cannot change behaviour, or is an error.

use std::collections::BTreeMap;

use tdcc_ir::Visibility;

use super::{
    error::{Fault, Result, fail},
    features::{NO_VECTOR_REGISTERS, Optimization, check_target, optimization},
    lex::{Pos, literal},
};

/// The first words of hints. gcc, too, skips OpenMP and OpenACC unless a flag asks for them.
const HINTS: &str = "omp acc ident message comment warning mark region endregion once unroll \
    nounroll ivdep vector novector simd push_macro pop_macro unused intrinsic function \
    alloca hdrstop diag_default diag_suppress diag_warning coverity lint polyspace PRQA pvs";
/// Those that follow `GCC` or `clang`.
const COMPILER_HINTS: &str = "unroll ivdep novector loop \
    system_header poison dependency pch_preprocess assume_nonnull";

/// What the parser must act on at the pragma's own place.
pub enum Event {
    /// Whether the code that follows may read or change the floating-point environment.
    FenvAccess(bool),
    /// Whether the functions that follow keep out of the vector registers.
    NoVectorRegisters(bool),
    /// The `-W` flags that `#pragma GCC diagnostic` now adds to the command's.
    WarningFlags(Vec<String>),
    Unknown(Pos, String),
}

/// What the pragmas so far have asked for.
#[derive(Default)]
pub struct Pragmas {
    /// The greatest alignment of a member.
    pub pack: Option<u32>,
    saved_packs: Vec<(Option<String>, Option<u32>)>,
    /// The stack of `#pragma GCC visibility`.
    pub visibility: Vec<Visibility>,
    /// The names of `#pragma weak`, each with the one that it is an alias for.
    pub weak: Vec<(String, Option<String>)>,
    /// The names of `#pragma redefine_extname`, each with the one that the linker sees.
    pub link_names: BTreeMap<String, String>,
    pub warning_flags: Vec<String>,
    /// How many warning flags there were at each `push`.
    saved_warnings: Vec<usize>,
    no_vector_registers: bool,
    /// That, at each `push_options`.
    saved_options: Vec<bool>,
    pub events: Vec<Event>,
    /// What is wrong with the first faulty one.
    pub fault: Option<Box<Fault>>,
}

/// The visibility of this name, in an attribute or a pragma.
pub fn visibility(name: &str, at: Pos) -> Result<Visibility> {
    match name {
        "default" => Ok(Visibility::Default),
        "hidden" | "internal" => Ok(Visibility::Hidden),
        "protected" => Ok(Visibility::Protected),
        _ => fail(at, format!("`{name}` is no visibility")),
    }
}

impl Pragmas {
    /// Follows a pragma, whose `text` comes after the word `pragma`.
    pub fn apply(&mut self, text: &str, at: Pos) {
        if let Err(fault) = self.interpret(text.trim(), at) {
            self.fault.get_or_insert(fault);
        }
    }

    fn interpret(&mut self, text: &str, at: Pos) -> Result<()> {
        let words = text.split(|c: char| c.is_whitespace() || "(),=;\"".contains(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
        let quoted = || text.split('"').skip(1).step_by(2).flat_map(|it| it.split(','));
        match words[..] {
            [] => {}
            ["pack", ref arguments @ ..] => self.pack(arguments, at)?,
            ["weak", name] => self.weak.push((name.into(), None)),
            ["weak", name, target] => self.weak.push((name.into(), Some(target.into()))),
            ["redefine_extname", old, new] => drop(self.link_names.insert(old.into(), new.into())),
            ["GCC", "visibility", "push", name] => self.visibility.push(visibility(name, at)?),
            ["GCC", "visibility", "pop"] => drop(self.visibility.pop()),
            ["GCC" | "clang", "diagnostic", action, ..] => self.diagnostic(action, quoted().next()),
            ["GCC", "target", ..] => {
                quoted().try_for_each(|option| check_target(option, at))?;
                if quoted().any(|option| NO_VECTOR_REGISTERS.contains(&option.trim())) {
                    self.forbid_vector_registers(true);
                }
            }
            ["GCC", "push_options"] => self.saved_options.push(self.no_vector_registers),
            ["GCC", "pop_options"] => {
                let saved = self.saved_options.pop();
                self.forbid_vector_registers(saved.unwrap_or(self.no_vector_registers));
            }
            ["GCC", "reset_options"] => self.forbid_vector_registers(false),
            ["GCC", "optimize", ..] => {
                for option in quoted() {
                    match optimization(option, at)? {
                        Optimization::StrictFloats => self.events.push(Event::FenvAccess(true)),
                        Optimization::NoStackProtector => {
                            return Err(Fault::unsupported(at, "`no-stack-protector` in a pragma"));
                        }
                        Optimization::Hint => {}
                    }
                }
            }
            ["STDC", "FENV_ACCESS", switch @ ("ON" | "OFF" | "DEFAULT")] => {
                self.events.push(Event::FenvAccess(switch == "ON"));
            }
            // These permit what tdcc never does, or ask for what it always does.
            ["STDC", "FP_CONTRACT" | "CX_LIMITED_RANGE", _]
            | ["STDC", "FENV_ROUND", "FE_DYNAMIC"]
            | ["STDC", "FLOAT_CONST_DECIMAL64", "OFF" | "DEFAULT"]
            | ["scalar_storage_order", "default" | "little-endian" | "little", ..]
            | ["ms_struct", "off" | "reset"] => {}
            ["GCC" | "clang", word, ..] if is_among(COMPILER_HINTS, word) => {}
            [word, ..] if is_among(HINTS, word) => {}
            ["STDC" | "scalar_storage_order" | "ms_struct" | "weak" | "redefine_extname", ..] => {
                return Err(Fault::unsupported(at, &format!("`#pragma {text}`")));
            }
            _ => self.events.push(Event::Unknown(at, text.to_owned())),
        }
        Ok(())
    }

    fn forbid_vector_registers(&mut self, forbids: bool) {
        self.no_vector_registers = forbids;
        self.events.push(Event::NoVectorRegisters(forbids));
    }

    fn diagnostic(&mut self, action: &str, flag: Option<&str>) {
        let flags = &mut self.warning_flags;
        match (action, flag.and_then(|flag| flag.strip_prefix("-W"))) {
            ("push", _) => self.saved_warnings.push(flags.len()),
            ("pop", _) => flags.truncate(self.saved_warnings.pop().unwrap_or(0)),
            ("ignored", Some(name)) => flags.push(format!("-Wno-{name}")),
            ("warning", Some(name)) => {
                flags.extend([format!("-W{name}"), format!("-Wno-error={name}")]);
            }
            ("error", Some(name)) => flags.push(format!("-Werror={name}")),
            _ => {}
        }
        self.events.push(Event::WarningFlags(flags.clone()));
    }

    fn pack(&mut self, arguments: &[&str], at: Pos) -> Result<()> {
        let (numbers, names): (Vec<&str>, Vec<&str>) =
            arguments.iter().partition(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let label = names.get(1).map(|name| name.to_string());
        match (&names[..], numbers.len()) {
            ([], 0) => self.pack = None,
            ([], 1) | (["show"], 0) => {}
            (["push"] | ["push", _], 0 | 1) => self.saved_packs.push((label, self.pack)),
            // gcc and clang disagree on what a number after `pop` does.
            (["pop"] | ["pop", _], 0) => {
                // As in gcc, a label that was never pushed pops the last.
                let saved = &mut self.saved_packs;
                let named = saved.iter().rposition(|it| label.is_some() && it.0 == label);
                saved.truncate(named.map_or(saved.len(), |index| index + 1));
                self.pack = saved.pop().map_or(self.pack, |it| it.1);
            }
            _ => {
                return fail(
                    at,
                    "`#pragma pack` takes a number, `push`, or `pop` without a number",
                );
            }
        }
        match numbers.first().map(|number| literal::number(number.as_bytes())) {
            None => {}
            Some(Ok(literal::Number::Int(bytes @ (0 | 1 | 2 | 4 | 8 | 16), _))) => {
                self.pack = Some(bytes as u32).filter(|&bytes| bytes != 0);
            }
            Some(_) => return fail(at, "`#pragma pack` needs 1, 2, 4, 8 or 16"),
        }
        Ok(())
    }
}
