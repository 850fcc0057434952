//! The flags that change what a C program means.

use tdcc_ir::Visibility;

use super::Preprocessing;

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
    /// `-fkeep-inline-functions`: a `static inline` function gets code even if nothing calls it.
    pub keeps_inline: bool,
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
    /// `-fasm` or `-fno-asm`: whether `asm` and `typeof` are keywords, whatever the standard.
    pub gnu_keywords: Option<bool>,
    /// `-fmax-errors=`, where 0 is no limit.
    pub max_errors: usize,
    /// `-I`, `-D` and their like.
    pub preprocessing: Preprocessing,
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
            keeps_inline: false,
            visibility: Visibility::Default,
            exceptions: false,
            debug: false,
            rounding_math: false,
            short_enums: false,
            pack_struct: None,
            ms_extensions: false,
            gnu_keywords: None,
            max_errors: 20,
            preprocessing: Preprocessing::default(),
            warning_flags: Vec::new(),
        }
    }
}
