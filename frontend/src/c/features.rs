//! Which attributes and builtins there are, for the parser and for `__has_attribute` and its like.

use tdcc_ir::Module;

use super::{
    Options,
    error::{Fault, Result},
    lex::Pos,
    sema::Sema,
};

/// The attributes that the parser acts on.
const HONOURED: &str = "alias aligned alloc_size always_inline cleanup cold common constructor \
    copy destructor error gnu_inline mode nocommon noinit noinline noipa noreturn optimize \
    packed persistent retain returns_twice section target transparent_union unavailable unused \
    used vector_size visibility warning weak weakref force_align_arg_pointer ifunc naked no_stack_protector \
    ms_abi musttail nocf_check nothrow stack_protect symver _Noreturn maybe_unused";

/// Those that cannot change what a correct program does: promises to the optimiser, advice for
/// warnings and tools, and names for what x86-64 does anyway.
const HINTS: &str = "access alloc_align artificial assume assume_aligned const counted_by \
    deprecated designated_init externally_visible fallthrough fd_arg fd_arg_read fd_arg_write \
    flag_enum flatten format format_arg hot leaf malloc may_alias no_icf no_instrument_function \
    no_profile_instrument_function no_sanitize no_sanitize_address no_address_safety_analysis \
    no_sanitize_coverage no_sanitize_memory \
    no_sanitize_thread no_sanitize_undefined no_split_stack no_stack_limit \
    noclone nodiscard nonnull nonnull_if_nonzero nonstring noplt null_terminated_string_arg \
    pure reproducible returns_nonnull sentinel simd strict_flex_array tainted_args target_clones \
    tls_model uninitialized unsequenced warn_if_not_aligned warn_unused warn_unused_result \
    cdecl fastcall gcc_struct regparm sseregparm stdcall sysv_abi thiscall";

/// gcc's other attributes, which would change the program.
const REFUSED: &str = "cf_check fentry_name fentry_section function_return hardbool indirect_branch \
    indirect_return interrupt ms_hook_prologue ms_struct no_callee_saved_registers \
    no_caller_saved_registers no_reorder nodirect_extern_access patchable_function_entry \
    preserve_none scalar_storage_order strub zero_call_used_regs";

/// The builtins that take more than expressions, or that need to know where they stand.
const PARSED_BUILTINS: &str =
    "va_arg convertvector offsetof choose_expr has_attribute types_compatible_p LINE FILE FUNCTION";

/// What tdcc does with one of gcc's attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Honoured,
    Hint,
    Refused,
}

/// Every attribute that has a name here.
pub fn attributes() -> impl Iterator<Item = (&'static str, Treatment)> {
    [(HINTS, Treatment::Hint), (HONOURED, Treatment::Honoured), (REFUSED, Treatment::Refused)]
        .into_iter()
        .flat_map(|(names, treatment)| names.split(' ').map(move |name| (name, treatment)))
}

/// The same, for one name without its underscores.
pub fn treatment(name: &str) -> Option<Treatment> {
    use std::sync::LazyLock;
    static TABLE: LazyLock<rustc_hash::FxHashMap<&str, Treatment>> =
        LazyLock::new(|| attributes().collect());
    TABLE.get(name).copied()
}

/// A word of an attribute, without the underscores that may surround it.
pub fn bare(word: &str) -> &str {
    word.strip_prefix("__").and_then(|word| word.strip_suffix("__")).unwrap_or(word)
}

/// `__has_attribute`.
pub fn has_attribute(name: &str) -> bool {
    treatment(bare(name)).is_some_and(|it| it != Treatment::Refused)
}

/// `__has_c_attribute`.
pub fn c_attribute_date(scope: Option<&str>, name: &str) -> u32 {
    match (scope.map(bare), bare(name)) {
        (Some("clang"), "musttail") => 1,
        (Some("gnu"), name) => has_attribute(name).into(),
        (None, "deprecated" | "fallthrough" | "maybe_unused" | "nodiscard") => 202311,
        (None, "noreturn" | "_Noreturn" | "reproducible" | "unsequenced") => 202311,
        _ => 0,
    }
}

/// `__has_builtin`, for all but the target's own.
pub fn has_builtin(name: &str) -> bool {
    let stem = name.strip_prefix("__builtin_");
    PARSED_BUILTINS.split(' ').any(|it| Some(it) == stem)
        || Sema::new(&Options::default(), Module::default()).has_builtin(name)
}

/// What an option of the attribute or the pragma `optimize` asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimization {
    Hint,
    StrictFloats,
    NoStackProtector,
}

/// Reads such an option. All but a few only steer the optimiser.
pub fn optimization(option: &str, at: Pos) -> Result<Optimization> {
    let option = option.trim();
    match option.strip_prefix("-f").unwrap_or(option).split('=').next().unwrap_or("") {
        "rounding-math" | "signaling-nans" => Ok(Optimization::StrictFloats),
        "no-stack-protector" => Ok(Optimization::NoStackProtector),
        "trapv"
        | "exceptions"
        | "non-call-exceptions"
        | "pack-struct"
        | "short-enums"
        | "short-wchar"
        | "single-precision-constant"
        | "pcc-struct-return"
        | "stack-protector"
        | "stack-protector-all"
        | "stack-protector-strong"
        | "stack-clash-protection"
        | "trivial-auto-var-init"
        | "patchable-function-entry" => {
            Err(Fault::unsupported(at, &format!("the option `{option}` in `optimize`")))
        }
        _ => Ok(Optimization::Hint),
    }
}

/// The options of `target` that keep a function's own code out of the vector registers.
pub const NO_VECTOR_REGISTERS: [&str; 2] = ["no-sse", "general-regs-only"];

/// Checks an option of the attribute or the pragma `target`. One that allows more instructions
/// needs nothing done: `asm` may hold any, and tdcc's own code runs wherever that does.
pub fn check_target(option: &str, at: Pos) -> Result<()> {
    match option.trim() {
        "no-sse2" | "no-80387" | "fpmath=387" => {
            Err(Fault::unsupported(at, &format!("the option `{option}` in `target`")))
        }
        _ => Ok(()),
    }
}
