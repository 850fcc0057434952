//! The flags that tdcc accepts and does nothing for. No correct program can tell. In these lists a
//! `*` stands for any ending.

use super::words::matches_any;

/// After `-f` or `-fno-`: they steer an optimiser, or allow it what tdcc's never does.
const TUNING: &str = "aggressive-loop-optimizations align-* allow-store-data-races associative-math \
    branch-count-reg branch-probabilities caller-saves code-hoisting conserve-stack crossjumping \
    cse-* cx-* dce defer-pop delete-null-pointer-checks devirtualize* dse early-inlining \
    excess-precision=* expensive-optimizations fast-math fat-lto-objects finite-* float-store \
    forward-propagate fp-contract=* function-cse gcse* graphite* guess-branch-probability \
    if-conversion* indirect-inlining inline* ipa-* ira-* isolate-* ivopts jump-tables lifetime-dse* \
    loop-* lto* math-errno merge-* modulo-sched* move-loop-* optimize-strlen partial-inlining \
    peel-loops peephole* plt predictive-commoning prefetch-loop-arrays printf-return-value \
    reciprocal-math rename-registers reorder-* rerun-* sched* semantic-interposition shrink-wrap* \
    signed-zeros slp-vectorize split-loops split-paths split-wide-types ssa-* store-merging \
    strength-reduce strict-aliasing strict-enums strict-overflow thread-jumps tls-model=* tracer \
    trapping-math tree-* unit-at-a-time unroll-* unsafe-* unswitch-loops use-linker-plugin vect* web \
    wrapv* allocation-dce argument-* auto-inc-dec bit-tests branch-target-* btr-bb-exclusive \
    combine-stack-adjustments compare-elim cprop-registers delayed-branch delete-dead-exceptions \
    force-addr force-mem fp-int-builtin-inexact hoist-adjacent-loads limit-function-alignment \
    live-range-shrinkage lra-remat optimize-register-move ree regmove reschedule-* section-anchors see \
    sel-sched-* selective-scheduling* split-ivs-in-unroller split-wide-types-early stdarg-opt \
    variable-expansion-in-unroller version-loops-for-strides vpt whole-program zee";

/// After `-f` or `-fno-`: they are about messages, about tables for tools, or for other languages.
const REPORTING: &str = "analyzer* asynchronous-unwind-tables canonical-system-headers \
    caret-diagnostics check-new color-diagnostics debug-types-section diagnostics-* dwarf2-cfi-asm \
    eliminate-* gnu-unique ident integrated-as message-length=* permissive random-seed* \
    record-gcc-switches rtti show-column tabstop=* track-macro-expansion* unwind-tables \
    var-tracking* verbose-asm visibility-inlines-hidden working-directory \
    checking emit-struct-debug-* large-source-files nothrow-opt release report-bug threadsafe-statics";

/// They ask for what tdcc always does. Their opposites are errors.
const DEFAULTS: &str = "-fno-sanitize* -fno-short-wchar -fno-trapv -fno-openmp* -fno-profile-* \
    -fno-instrument-functions -fno-split-stack -fno-signaling-nans -fsigned-bitfields \
    -fextended-identifiers -ftoplevel-reorder -fzero-initialized-in-bss -fno-strict-flex-arrays \
    -fstrict-flex-arrays=0 -fno-strict-volatile-bitfields -ftrivial-auto-var-init=uninitialized \
    -m64 -mfpmath=sse -mcmodel=small -mabi=sysv -mlong-double-80 -mno-ms-bitfields -mieee-fp \
    -freg-struct-return -fno-pcc-struct-return -fno-non-call-exceptions -fno-trampolines \
    -fno-single-precision-constant -fno-unsigned-bitfields -m80387 \
    -mhard-float -m128bit-long-double -malign-double -mglibc -mfp-ret-in-387";

/// Position-independent code suits every program, and baseline code every processor.
const MACHINE: &str = "-fno-pie -fno-PIE -fpie -fPIE -mtune=* -mcpu=* \
    -msse -msse2 -msse2avx \
    -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mtls-dialect=* -mshstk \
    -mprefer-vector-width=* -mvzeroupper -mno-vzeroupper -maccumulate-outgoing-args \
    -minline-all-stringops -minline-stringops-dynamically -malign-stringops -mno-align-stringops \
    -mpush-args -mno-push-args -mfancy-math-387 -mno-fancy-math-387 -mno-ieee-fp -mrecip* \
    -mprefer-avx128 -m8bit-idiv -mstv -mno-stv -mcld -mfused-madd -mno-fused-madd";

/// Whether an `-f` or `-m` flag is one of them.
pub fn is_hint(flag: &str) -> bool {
    let name = flag.strip_prefix("-fno-").or(flag.strip_prefix("-f"));
    name.is_some_and(|name| matches_any(TUNING, name) || matches_any(REPORTING, name))
        || matches_any(DEFAULTS, flag)
        || matches_any(MACHINE, flag)
}
