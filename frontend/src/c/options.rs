//! The flags that change what a C program means, and what the preprocessor must be told.

use tdcc_ir::Visibility;

/// A version of C, as `-std=` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standard {
    /// 1989, 1999, 2011, 2017 or 2023.
    pub year: u16,
    /// `asm` and `typeof` are keywords.
    pub gnu: bool,
}

impl Standard {
    /// The standard that `-std=NAME` asks for.
    pub fn from_name(name: &str) -> Option<Standard> {
        let gnu = name.starts_with("gnu");
        let version = ["gnu", "c", "iso9899:"].iter().find_map(|start| name.strip_prefix(start))?;
        let year = match version {
            "89" | "90" | "1990" | "199409" => 1989,
            "99" | "9x" | "1999" | "199x" => 1999,
            "11" | "1x" | "2011" => 2011,
            "17" | "18" | "2017" | "2018" => 2017,
            "2x" | "23" => 2023,
            _ => return None,
        };
        Some(Standard { year, gnu })
    }
}

/// How to read a translation unit.
#[derive(Clone, Debug)]
pub struct Options {
    /// `-std=`.
    pub standard: Standard,
    /// `-O1` or more: the bodies of `inline` functions are kept for the inliner.
    pub optimize: bool,
    /// `-fcommon`: tentative definitions merge across units.
    pub common: bool,
    /// `-funsigned-char`.
    pub unsigned_char: bool,
    /// Unless `-fno-builtin`: a function named as one of the C library is that function.
    pub builtins: bool,
    /// `-fgnu89-inline`, which C89 implies.
    pub gnu_inline: bool,
    /// `-fvisibility=`: that of definitions which state none.
    pub visibility: Visibility,
    /// `-fexceptions`: `cleanup` functions also run when the stack is unwound.
    pub exceptions: bool,
    /// `-g`: variables and types are described.
    pub debug: bool,
    /// `-frounding-math` or `-fsignaling-nans`, which act as `#pragma STDC FENV_ACCESS ON` does.
    pub rounding_math: bool,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// `-fpack-struct=`: the greatest alignment of a member.
    pub pack_struct: Option<u32>,
    /// `-fms-extensions`: a structure with a tag or a `typedef` may be an anonymous member.
    pub ms_extensions: bool,
    /// `-w` and every `-W…`, in order.
    pub warning_flags: Vec<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            standard: Standard { year: 2017, gnu: true },
            optimize: false,
            common: false,
            unsigned_char: false,
            builtins: true,
            gnu_inline: false,
            visibility: Visibility::Default,
            exceptions: false,
            debug: false,
            rounding_math: false,
            short_enums: false,
            pack_struct: None,
            ms_extensions: false,
            warning_flags: Vec::new(),
        }
    }
}

/// Predefined macros that promise vector types, other floating types or forms of `asm`.
const WITHDRAWN_MACROS: &str = "__MMX__ __MMX_WITH_SSE__ __SSE__ __SSE2__ __FXSR__ __SEG_FS __SEG_GS \
    __SIZEOF_FLOAT128__ __FLT16_MANT_DIG__ __FLT16_MAX__ __FLT128_MANT_DIG__ __FLT128_MAX__ \
    __DEC32_MANT_DIG__ __DEC64_MANT_DIG__ __DEC128_MANT_DIG__ __GCC_ASM_FLAG_OUTPUTS__ \
    __GCC_HAVE_DWARF2_CFI_ASM __GCC_IEC_559_COMPLEX __HAVE_SPECULATION_SAFE_VALUE \
    __PRAGMA_REDEFINE_EXTNAME __ATOMIC_HLE_ACQUIRE __ATOMIC_HLE_RELEASE _FORTIFY_SOURCE";

impl Options {
    /// The arguments for `cc -E`, to stand before the user's own. The caller adds the user's `-std=`.
    pub fn preprocessor_arguments(&self) -> Vec<String> {
        let mut arguments: Vec<String> =
            WITHDRAWN_MACROS.split_whitespace().map(|name| format!("-U{name}")).collect();
        // These two only serve gcc's own messages, and take a quarter of the time.
        let defined = [
            "-ftrack-macro-expansion=0",
            "-fno-canonical-system-headers",
            "-D__tdcc__=1",
            "-D__STDC_NO_COMPLEX__=1",
            "-D__GCC_IEC_559_COMPLEX=0",
        ];
        let wanted = [
            (self.optimize, "-O2"),
            (self.unsigned_char, "-funsigned-char"),
            (self.gnu_inline, "-fgnu89-inline"),
        ];
        let flags = wanted.into_iter().filter_map(|(wanted, flag)| wanted.then_some(flag));
        arguments.extend(defined.into_iter().chain(flags).map(String::from));
        arguments
    }
}
