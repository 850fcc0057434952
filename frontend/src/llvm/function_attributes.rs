//! Attributes of functions and calls. Each is honoured, is on a list of hints, or is an error.

use rustc_hash::FxHashMap;
use tdcc_ir::{FunctionAttributes, Inlining, StackProtector};

use super::Result;
use super::attributes::{skip_arguments, unsupported};
use super::cursor::Cursor;

/// These promise something, advise the optimiser, or ask for what LLVM's passes have done already.
const HINTS: &str = "allockind allocsize argmemonly builtin comdat convergent denormal_fpenv \
    disable_sanitizer_instrumentation flatten hot inaccessiblemem_or_argmemonly inaccessiblememonly \
    local_unnamed_addr memory minsize mustprogress nobuiltin nocallback nocreateundeforpoison \
    nodivergencesource nofree noipa nomerge nonlazybind nooutline noprofile norecurse nosanitize_* \
    nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize readnone readonly \
    sanitize_address sanitize_memory sanitize_thread skipprofile speculatable unnamed_addr uwtable \
    vscale_range willreturn writeonly";

/// The same for those in quotes, whatever their value.
const QUOTED_HINTS: &str = "alloc-family alloc-variant-zeroed approx-func-fp-math call-inline-cost \
    call-threshold-bonus correctly-rounded-divide-sqrt-fp-math denormal-fp-math* fmv-features \
    function-inline-* inline-remark less-precise-fpmad \
    min-legal-vector-width modular-format no-builtin* no-infs-fp-math no-inline-line-tables \
    no-jump-tables no-nans-fp-math no-signed-zeros-fp-math no-stack-arg-probe no-trapping-math \
    prefer-vector-width profile-sample-accurate reciprocal-estimates sample-profile-* strictfp target-cpu \
    tune-cpu uniform-work-group-size unsafe-fp-math use-sample-profile vector-function-abi-variant \
    warn-stack-size";

/// The features that forbid or demand something. The others only allow more instructions.
const BINDING_FEATURES: &str = "-sse -sse2 -x87 -cmov +soft-float +retpoline* +lvi-* +seses \
    +harden-sls-* +reserve-* +tagged-globals";

/// Whether a list of names has this one. A `*` stands for any ending.
pub fn is_listed(list: &str, name: &[u8]) -> bool {
    list.split(' ').any(|entry| match entry.strip_suffix('*') {
        Some(start) => name.starts_with(start.as_bytes()),
        None => name == entry.as_bytes(),
    })
}

/// What matters among the attributes of a function or a call.
#[derive(Clone, Copy, Default)]
pub struct Attributes<'a> {
    pub no_return: bool,
    pub cold: bool,
    pub returns_twice: bool,
    pub inlining: Inlining,
    pub code: FunctionAttributes,
    /// Whether a call is an error or only a warning, and the message.
    pub dont_call: Option<(bool, &'a [u8])>,
    /// Buffers of under 8 bytes need a guard too.
    guards_small_buffers: bool,
}

/// The attribute groups, by number.
pub type Groups<'a> = FxHashMap<u64, Attributes<'a>>;

impl<'a> Attributes<'a> {
    /// Reads one attribute or a group's number, and tells whether there was one.
    #[inline]
    pub fn read_one(&mut self, cursor: &mut Cursor<'a>, groups: &Groups<'a>) -> Result<bool> {
        match cursor.peek() {
            b'#' => {
                cursor.at += 1;
                if let Some(group) = groups.get(&cursor.number()?) {
                    self.add(group);
                }
            }
            b'"' => self.read_quoted(cursor)?,
            b'a'..=b'z' => self.read_word(cursor)?,
            _ => return Ok(false),
        }
        if self.guards_small_buffers && self.code.stack_protector == Some(StackProtector::Buffers) {
            self.code.stack_protector = Some(StackProtector::Strong);
        }
        Ok(true)
    }

    #[inline]
    fn add(&mut self, group: &Attributes<'a>) {
        self.no_return |= group.no_return;
        self.cold |= group.cold;
        self.returns_twice |= group.returns_twice;
        if group.inlining != Inlining::Auto {
            self.inlining = group.inlining;
        }
        self.code = self.code.or(group.code);
        self.code.no_cf_check |= group.code.no_cf_check;
        self.code.naked |= group.code.naked;
        self.dont_call = self.dont_call.or(group.dont_call);
    }

    fn read_word(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let (start, code) = (cursor.at, &mut self.code);
        match cursor.word() {
            b"noreturn" => self.no_return = true,
            b"cold" => self.cold = true,
            b"returns_twice" => self.returns_twice = true,
            b"alwaysinline" => self.inlining = Inlining::Always,
            b"inlinehint" if self.inlining == Inlining::Auto => self.inlining = Inlining::Hint,
            b"noinline" => self.inlining = Inlining::Never,
            // Under `strictfp`, every operation on floats is a constrained intrinsic.
            b"inlinehint" | b"strictfp" => {}
            b"align" => code.align = alignment(cursor)?,
            b"alignstack" => code.realign_stack = alignment(cursor)?,
            b"ssp" => code.stack_protector = Some(StackProtector::Buffers),
            b"sspstrong" => code.stack_protector = Some(StackProtector::Strong),
            b"sspreq" => code.stack_protector = Some(StackProtector::Always),
            b"noredzone" => code.no_red_zone = true,
            b"nocf_check" => code.no_cf_check = true,
            b"naked" => code.naked = true,
            word if is_listed(HINTS, word) => skip_arguments(cursor)?,
            word => return unsupported(cursor, start, word),
        }
        Ok(())
    }

    fn read_quoted(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let (start, name) = (cursor.at, cursor.string()?);
        let value = if cursor.eat(b'=') { cursor.string()? } else { b"" };
        let number = super::cursor::decimal(value);
        match (name, value) {
            (b"frame-pointer", _) => self.code.frame_pointer = value != b"none",
            (b"stackrealign", _) => self.code.realign_stack = self.code.realign_stack.max(16),
            // Any other value names a function that does the same.
            (b"probe-stack", _) => self.code.probes_stack = true,
            (b"stack-probe-size", _) if number >= Some(4096) => {}
            (b"stack-protector-buffer-size", _) => self.guards_small_buffers = number < Some(8),
            (b"disable-tail-calls", _) => self.code.no_tail_calls = value == b"true",
            (b"dontcall-error", _) => self.dont_call = Some((true, value)),
            (b"dontcall-warn", _) => self.dont_call = Some((false, value)),
            (b"target-features", _) => {
                let mut features = value.split(|&byte| byte == b',');
                if let Some(feature) = features.find(|it| is_listed(BINDING_FEATURES, it)) {
                    return unsupported(cursor, start, &[name, b"=", feature].concat());
                }
                // Every x86-64 has these, and clang names them for every function.
                let baseline = "+cmov +cx8 +fxsr +mmx +sse +sse2 +x87";
                let others =
                    value.split(|&byte| byte == b',').filter(|it| !is_listed(baseline, it));
                let others = others.collect::<Vec<_>>().join(&b',');
                if !others.is_empty() {
                    self.code.add_target(&String::from_utf8_lossy(&others));
                }
            }
            (b"use-soft-float", b"false")
            | (b"zero-call-used-regs", b"skip")
            | (b"patchable-function-entry" | b"patchable-function-prefix", b"0")
            | (b"function-instrument", b"xray-never") => {}
            _ if is_listed(QUOTED_HINTS, name) => {}
            _ => return unsupported(cursor, start, name),
        }
        Ok(())
    }
}

/// Reads ` N`, `=N` or `(N)`.
fn alignment(cursor: &mut Cursor) -> Result<u32> {
    let is_enclosed = !cursor.eat(b'=') && cursor.eat(b'(');
    let align = cursor.alignment()?;
    if is_enclosed {
        cursor.expect(b')')?;
    }
    Ok(align)
}
