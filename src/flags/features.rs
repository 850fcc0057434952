//! The `-f` and `-m` flags.

use tdcc_backend::output::Syntax;
use tdcc_ir::Visibility;

use super::Flags;
use super::hints::is_hint;
use super::words::matches_any;
use crate::error::{Context, Result, fail};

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
            "-fkeep-inline-functions" => self.c.keeps_inline = true,
            "-fno-keep-inline-functions" => self.c.keeps_inline = false,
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
            "-fdollars-in-identifiers" => self.c.preprocessing.dollars = Some(true),
            "-fno-dollars-in-identifiers" => self.c.preprocessing.dollars = Some(false),
            "-fasm" | "-fno-asm" => self.c.gnu_keywords = Some(text == "-fasm"),
            _ if let Some(("-fmax-errors" | "-ferror-limit", count)) = text.split_once('=') => {
                self.c.max_errors = count.parse().context(text)?
            }
            _ if is_hint(text) => {}
            _ if let Some(option) = text.strip_prefix("-m") => self.target.push(option.to_owned()),
            _ if text.starts_with("-f") => {
                fail!("{text} is not supported, and ignoring it could change what the program does")
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
