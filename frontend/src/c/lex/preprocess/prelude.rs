//! What is read before the main file: the predefined macros, and the flags as directives.

use std::{os::unix::ffi::OsStrExt, path::Path};

use super::{MacroFlag, include::Frame};
use crate::c::{Language, lex::Lexer};

/// The macros that no flag changes.
const PREDEFINED: &str = include_str!("predefined.h");

fn append_flag(flag: &MacroFlag, text: &mut Vec<u8>) {
    let (MacroFlag::Define(operand) | MacroFlag::Undefine(operand)) = flag;
    // As in gcc, a definition ends with its first line.
    let operand = operand.as_bytes().split(|byte| matches!(byte, b'\n' | b'\r')).next();
    let mut parts = operand.unwrap_or_default().splitn(2, |&byte| byte == b'=');
    let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
    text.extend(match flag {
        MacroFlag::Define(_) => [b"#define ", name, b" ", value].concat(),
        MacroFlag::Undefine(_) => [b"#undef ", name].concat(),
    });
    // A backslash at the end must not join the next flag to this one.
    text.extend(if text.trim_ascii_end().ends_with(b"\\") { &b"/**/\n"[..] } else { b"\n" });
}

impl Lexer<'_> {
    pub fn enter_prelude(&mut self) {
        let settings = &self.options.preprocessing;
        self.define_builtins();

        let mut flags = Vec::new();
        settings.macros.iter().for_each(|flag| append_flag(flag, &mut flags));
        let mut include = |directive: &str, path: &Path| {
            flags.extend(
                [b"#", directive.as_bytes(), b" \"", path.as_os_str().as_bytes(), b"\"\n"].concat(),
            )
        };
        settings.macro_files.iter().for_each(|path| include("__imacros", path));
        settings.first_files.iter().for_each(|path| include("include", path));

        let mut implied = self.standard_macros().into_bytes();
        if !settings.only_standard_macros {
            implied.extend(PREDEFINED.as_bytes());
            implied.extend(self.dialect_macros().as_bytes());
            settings.implied_macros.iter().for_each(|flag| append_flag(flag, &mut implied));
        }
        if !settings.freestanding && !settings.no_standard_folders {
            implied
                .extend(b"#if __has_include(<stdc-predef.h>)\n#include <stdc-predef.h>\n#endif\n");
        }

        // The one that is entered last is read first.
        for (path, text, is_system) in
            [("<command-line>", flags, false), ("<built-in>", implied, true)]
        {
            let frame = Frame { path: path.as_bytes(), is_system, ..Frame::default() };
            let entered = self.enter(frame, self.arena.alloc_slice_copy(&text), None);
            self.report(entered);
        }
    }

    /// Those that the C standard asks for.
    fn standard_macros(&self) -> String {
        let hosted = u8::from(!self.options.preprocessing.freestanding);
        let mut text = format!("#define __STDC__ 1\n#define __STDC_HOSTED__ {hosted}\n");
        let version = match self.options.standard.year {
            _ if self.language == Language::Assembly => return text + "#define __ASSEMBLER__ 1\n",
            ..1999 => return text,
            1999 => 199901,
            2011 => 201112,
            2017 => 201710,
            _ => 202311,
        };
        text += &format!("#define __STDC_VERSION__ {version}L\n");
        text + "#define __STDC_UTF_16__ 1\n#define __STDC_UTF_32__ 1\n#define __STDC_EMBED_NOT_FOUND__ 0\n\
            #define __STDC_EMBED_FOUND__ 1\n#define __STDC_EMBED_EMPTY__ 2\n"
    }

    /// Those that tell how the front end reads C.
    fn dialect_macros(&self) -> String {
        let (options, standard) = (self.options, self.options.standard);
        let has_gnu_inline = options.gnu_inline || standard.year < 1999;
        let macros = [
            ("linux", standard.gnu),
            ("unix", standard.gnu),
            ("__STRICT_ANSI__", !standard.gnu),
            ("__GNUC_GNU_INLINE__", has_gnu_inline),
            ("__GNUC_STDC_INLINE__", !has_gnu_inline),
            ("__OPTIMIZE__", options.optimize),
            ("__NO_INLINE__", !options.optimize),
            ("__CHAR_UNSIGNED__", options.unsigned_char),
        ];
        let defined = macros.iter().filter(|it| it.1).map(|it| format!("#define {} 1\n", it.0));
        let version = format!("#define __VERSION__ \"tdcc {}\"\n", env!("CARGO_PKG_VERSION"));
        defined.chain([version]).collect()
    }
}
