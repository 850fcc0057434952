//! The `-f` and `-m` flags.

use tdcc_backend::output::Syntax;
use tdcc_ir::Visibility;

use super::Flags;
use super::words::matches_any;
use crate::error::{Result, fail};

/// With or without `no-`, these tune or diagnose, or ask for what tdcc does anyway. No
/// correct program can tell that they were ignored.
const HARMLESS_EITHER_WAY: &str = "aggressive-loop-optimizations align-* allow-store-data-races analyzer \
    associative-math asynchronous-unwind-tables branch-* caller-saves caret-diagnostics \
    canonical-system-headers check-new code-hoisting color-diagnostics conserve-stack crossjumping cse-* cx-* dce \
    debug-types-section defer-pop delete-null-pointer-checks devirtualize* diagnostics-* dollars-in-identifiers \
    dse dwarf2-cfi-asm early-inlining eliminate-* error-limit* excess-precision=* expensive-optimizations \
    extended-identifiers fast-math fat-lto-objects finite-* float-store forward-propagate fp-contract=* \
    function-cse gcse* gnu-unique graphite* guess-branch-probability ident if-conversion* \
    indirect-inlining inline* integrated-as ipa-* ira-* isolate-* ivopts jump-tables lifetime-dse* loop-* lto* \
    math-errno max-errors=* merge-* message-length=* modulo-sched* move-loop-* optimize-* partial-inlining \
    peel-loops peephole* permissive plt predictive-commoning prefetch-loop-arrays printf-return-value \
    random-seed* reciprocal-math record-gcc-switches rename-registers reorder-* rerun-* rtti sched* \
    semantic-interposition show-column shrink-wrap* signed-zeros slp-vectorize split-loops split-paths \
    split-wide-types ssa-* store-merging strength-reduce \
    strict-* tabstop=* thread-jumps tls-model=* toplevel-reorder tracer track-macro-expansion* trapping-math \
    tree-* unit-at-a-time unroll-* unsafe-* unswitch-loops unwind-tables use-linker-plugin var-tracking* \
    vect* verbose-asm visibility-inlines-hidden web working-directory wrapv* zero-initialized-in-bss";

/// These turn off what tdcc never does, or ask for its default.
const HARMLESS: &str = "-fno-sanitize* -fno-short-wchar -fno-trapv -fno-openmp* \
    -fno-profile-* -fno-instrument-functions -fno-split-stack \
    -fno-signaling-nans -fsigned-bitfields -fasm -fno-asm -fno-pie -fno-PIE -fpie -fPIE \
    -m64 -march=* -mtune=* -mcpu=* -mfpmath=sse -mcmodel=small -mabi=sysv -mlong-double-80 \
    -mmmx -msse* -mssse3 -mavx* -mbmi* -mfma -mpopcnt -mlzcnt -maes -mpclmul -mcx16 -mf16c -mfxsr -mmovbe \
    -mno-mmx -mno-3dnow -mno-sse3 -mno-ssse3 -mno-sse4* -mno-avx* -mno-bmi* -mno-fma* -mno-popcnt -mno-lzcnt \
    -mno-ms-bitfields -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -mtls-dialect=* -mshstk \
    -mprefer-vector-width=* -mvzeroupper -mno-vzeroupper -mieee-fp -maccumulate-outgoing-args";

impl Flags {
    /// Whether it was an `-f` or `-m` flag. One that would change what code means is an error.
    pub(super) fn read_feature(&mut self, text: &str) -> Result<bool> {
        match text {
            "-fPIC" | "-fpic" => self.pic = true,
            "-fno-PIC" | "-fno-pic" => self.pic = false,
            "-fcommon" | "-fno-common" => self.c.common = text == "-fcommon",
            "-funsigned-char" | "-fno-signed-char" => self.c.unsigned_char = true,
            "-fsigned-char" | "-fno-unsigned-char" => self.c.unsigned_char = false,
            "-fgnu89-inline" | "-fno-gnu89-inline" => self.c.gnu_inline = text == "-fgnu89-inline",
            "-fshort-enums" | "-fno-short-enums" => self.c.short_enums = text == "-fshort-enums",
            "-fms-extensions" | "-fno-ms-extensions" => {
                self.c.ms_extensions = text == "-fms-extensions"
            }
            "-frounding-math" | "-fsignaling-nans" => self.c.rounding_math = true,
            "-fno-rounding-math" => self.c.rounding_math = false,
            "-fno-pack-struct" => self.c.pack_struct = None,
            "-fpack-struct" => self.c.pack_struct = Some(1),
            _ if let Some(bytes @ ("1" | "2" | "4" | "8" | "16")) =
                text.strip_prefix("-fpack-struct=") =>
            {
                self.c.pack_struct = bytes.parse().ok()
            }
            _ if self.read_code_flag(text) => {}
            "-fvisibility=default" => self.c.visibility = Visibility::Default,
            "-fvisibility=hidden" | "-fvisibility=internal" => {
                self.c.visibility = Visibility::Hidden
            }
            "-fvisibility=protected" => self.c.visibility = Visibility::Protected,
            "-fbuiltin" => self.c.builtins = true,
            "-fhosted" | "-ffreestanding" => {
                self.c.builtins = text == "-fhosted";
                self.c.preprocessing.freestanding = !self.c.builtins;
            }
            _ if text.starts_with("-fno-builtin") => self.c.builtins = false,
            "-masm=att" => self.syntax = Syntax::Att,
            "-masm=intel" => self.syntax = Syntax::Intel,
            "-m32" | "-m16" | "-mx32" => {
                fail!("{text} is not supported: tdcc's only target is x86-64")
            }
            _ if matches_any(
                "-fdebug-prefix-map=* -ffile-prefix-map=* -fmacro-prefix-map=*",
                text,
            ) =>
            {
                let [kind, old, new] = text.splitn(3, '=').collect::<Vec<_>>()[..] else {
                    fail!("{text} needs the form OLD=NEW")
                };
                if kind != "-fdebug-prefix-map" {
                    self.c.preprocessing.prefix_maps.push((old.to_owned(), new.to_owned()));
                }
                if kind != "-fmacro-prefix-map" {
                    self.prefix_maps.push((old.to_owned(), new.to_owned()));
                }
            }
            _ if matches_any(HARMLESS, text) => {}
            _ => {
                let name =
                    text.strip_prefix("-f").map(|name| name.strip_prefix("no-").unwrap_or(name));
                if name.is_some_and(|name| matches_any(HARMLESS_EITHER_WAY, name)) {
                    return Ok(true);
                }
                if !matches_any("-f* -m*", text) {
                    return Ok(false);
                }
                fail!(
                    "{text} is not supported, and ignoring it could change what the program does"
                );
            }
        }
        Ok(true)
    }
}
