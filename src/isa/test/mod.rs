//! `tdcc isa test`: compares a meaning with a C function.
//!
//! The meaning is evaluated here. The function runs in a program of its own, on the same inputs,
//! so that its crash is only a finding.

mod harness;
mod trial;

use std::path::PathBuf;

use clap::Args;
use tdcc_backend::custom::Extension;
use tdcc_ir::{Cond, Definition, Module, Op, SymbolKind, Type, evaluate_bits};

use self::harness::Harness;
use self::trial::{MEMORY_ADDRESS, Outcome, Trial};
use super::values;
use crate::build;
use crate::error::{Error, Result, fail};
use crate::files;
use crate::flags::Flags;
use crate::input::{Language, Source};

/// The most bytes of memory that a report lists.
const SHOWN_BYTES: usize = 16;

#[derive(Args)]
pub struct Options {
    /// The instruction
    name: String,
    /// The C file. Its function takes and gives what the builtin does
    #[arg(long, value_name = "FILE.c")]
    against: PathBuf,
    /// The function [default: the one named as the instruction, or the file's only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How many inputs to try [default: 100000, or 10000 with memory]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    trials: Option<u32>,
    /// Picks other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    let source = Source { path: options.against.clone(), language: Language::C };
    let (compiler, mut modules) =
        build::for_each_source(flags, &[&source], |compiler, _, text| {
            Ok(compiler.backend(text)?.1)
        })?;
    let (extension, module) = (values::find(compiler.machine, &options.name)?, modules.remove(0));
    let function = choose_function(&module, extension, options)?;
    let custom = extension.custom;
    let is_visible = |name| {
        module.lookup(name).is_some_and(|it| module.symbols[it].kind != SymbolKind::Function)
    };
    let shares_states = custom.reads.iter().chain(custom.writes.0).all(|it| is_visible(it.name));
    if !shares_states && custom.output_count == 0 && !custom.stores {
        fail!(
            "`{}` changes only its states; give {} a variable of each one's name, to compare them",
            options.name,
            source.name()
        );
    }

    let usual = if custom.loads || custom.stores { 10_000 } else { 100_000 };
    let trials = trial::make(
        extension,
        options.trials.unwrap_or(usual) as usize,
        options.seed,
        shares_states,
    )?;
    let harness = Harness { extension, function: &function, shares_states };
    let (outcomes, ending) = harness.run(flags, &options.against, &trials)?;
    let mut results = values::results(extension);
    if !shares_states {
        results.truncate(custom.output_count.into());
    }
    let differs = |(trial, actual): &(&Trial, &Outcome)| {
        let mut values = results.iter().zip(trial.expected.results.iter().zip(&actual.results));
        values.any(|((_, ty), (&a, &b))| !is_same(*ty, a, b))
            || trial.expected.changes != actual.changes
    };
    let report = match (trials.iter().zip(&outcomes).find(differs), trials.get(outcomes.len())) {
        (Some((trial, actual)), _) => {
            let [ours, theirs] = [&trial.expected, actual].map(|it| describe(&results, it));
            let inputs = inputs(extension, trial);
            format!(
                "{} differs from {function}() on:\n{inputs}the meaning gives:\n{ours}{function}() gives:\n{theirs}",
                options.name
            )
        }
        (None, Some(trial)) => {
            let (inputs, ours) = (inputs(extension, trial), describe(&results, &trial.expected));
            format!("{function}() {ending} on:\n{inputs}the meaning gives:\n{ours}")
        }
        (None, None) => {
            let (name, count) = (&options.name, trials.len());
            return files::print(
                format!("{name} agrees with {function}() on {count} inputs\n").as_bytes(),
            );
        }
    };
    files::print(report.as_bytes())?;
    Err(Error::Reported)
}

fn choose_function(module: &Module, extension: &Extension, options: &Options) -> Result<String> {
    let defined: Vec<&str> = (module.symbols.values())
        .filter(|it| it.definition == Definition::Function && it.name != "main")
        .map(|it| it.name.as_str())
        .collect();
    let (own, file) = (extension.record_name(), options.against.display());
    // A static function that nothing calls is not in the module.
    let text =
        String::from_utf8_lossy(&std::fs::read(&options.against).unwrap_or_default()).into_owned();
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_called_so = |name: &str| {
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(is_word) && text[at + name.len()..].trim_start().starts_with('(')
        })
    };
    let is_exported = |name: &&&str| {
        module.lookup(name).is_some_and(|it| module.symbols[it].linkage != tdcc_ir::Linkage::Local)
    };
    let exported: Vec<&str> = defined.iter().filter(is_exported).copied().collect();
    let name = match (&options.function, &exported[..]) {
        (Some(name), _)
            if name.chars().all(is_word) && (defined.contains(&&**name) || is_called_so(name)) =>
        {
            name
        }
        (Some(name), _) => fail!("{file} defines no function `{name}`"),
        (None, _) if defined.contains(&own) => own,
        (None, &[only]) => only,
        (None, _) if is_called_so(own) => own,
        (None, []) => fail!("{file} defines no function `{own}`; name yours with --function"),
        (None, all) => {
            fail!("{file} defines {}, but no `{own}`; choose one with --function", all.join(", "))
        }
    };
    let wanted = extension.c_signature().1.len();
    match module.functions.iter().find(|it| module.symbols[it.symbol].name == name) {
        Some(function) if function.signature.params.len() != wanted => {
            let (given, prototype) =
                (function.signature.params.len(), extension.prototype().unwrap_or_default());
            fail!("`{name}` takes {given} argument(s), but `{own}` has {wanted}: {prototype}")
        }
        _ => Ok(name.to_owned()),
    }
}

/// C does not say which NaN an operation gives, so all count as one.
fn is_same(ty: Type, a: u128, b: u128) -> bool {
    let is_nan = |lane: i64| {
        let lane = (ty.lane(), ty.lane().splat(lane));
        ty.lane().is_float()
            && evaluate_bits(Op::Compare(Cond::FUnordered), Type::I8, &[lane; 2]) == Some(1)
    };
    ty.to_lanes(a).zip(ty.to_lanes(b)).all(|(a, b)| a == b || is_nan(a) && is_nan(b))
}

fn inputs(extension: &Extension, trial: &Trial) -> String {
    let row = |((name, ty), &bits): ((String, Type), &u128)| {
        (format!("  {name}"), Some((ty, bits)), String::new())
    };
    let mut rows: Vec<_> =
        values::parameters(extension).into_iter().zip(&trial.params).map(row).collect();
    for &(address, bytes, bits) in &trial.loads {
        let ty = Type::int(8 * bytes).unwrap_or(Type::V2I64);
        rows.push((format!("  at {address:#x}"), Some((ty, bits)), String::new()));
    }
    values::table(&rows)
}

fn describe(results: &[(String, Type)], outcome: &Outcome) -> String {
    let row = |((name, ty), &bits): (&(String, Type), &u128)| {
        (format!("  {name}"), Some((*ty, ty.truncate(bits))), String::new())
    };
    let mut rows: Vec<_> = results.iter().zip(&outcome.results).map(row).collect();
    for &(offset, byte) in outcome.changes.iter().take(SHOWN_BYTES) {
        rows.push((
            format!("  at {:#x}", MEMORY_ADDRESS + u64::from(offset)),
            Some((Type::I8, byte.into())),
            String::new(),
        ));
    }
    if rows.is_empty() { "  no change\n".into() } else { values::table(&rows) }
}
