//! The preprocessor's flags, the `-M` family among them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use tdcc_frontend::c::{MacroFlag, MacroListing};

use super::words::Words;
use super::{Flags, Stage};
use crate::error::{Context, Result, fail};
use crate::preprocess::for_make;

/// Each takes a value, which is attached to it or is the next argument.
const VALUED: &str = "-I -D -U -include -imacros -isystem -iquote -idirafter -isysroot -iprefix \
    -iwithprefixbefore -iwithprefix --embed-dir= --embed-dir -MF -MT -MQ";

/// The `-M` family.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// `-M` or `-MM`: the rule is the output.
    pub instead_of_text: bool,
    /// `-MD` or `-MMD`: it is written besides the output.
    pub as_side_effect: bool,
    pub lists_system_headers: bool,
    /// `-MP`.
    pub has_phony_targets: bool,
    /// `-MF`.
    pub file: Option<PathBuf>,
    /// From `-MT` and `-MQ`, as make reads them.
    pub targets: Vec<Vec<u8>>,
}

impl Flags {
    /// Whether it was one of the preprocessor's flags.
    pub(super) fn read_preprocessor_flag(&mut self, text: &str, words: &mut Words) -> Result<bool> {
        let settings = &mut self.c.preprocessing;
        match text {
            "-nostdinc" => settings.no_standard_folders = true,
            "-undef" => settings.only_standard_macros = true,
            "-trigraphs" => settings.trigraphs = true,
            "-H" => self.shows_headers = true,
            "-P" => self.printing.without_markers = true,
            "-C" | "-CC" => self.printing.comments = true,
            "-dM" => self.printing.macros = Some(MacroListing::Final),
            "-dD" => self.printing.macros = Some(MacroListing::Definitions),
            "-dN" => self.printing.macros = Some(MacroListing::Names),
            "-M" | "-MM" | "-MD" | "-MMD" => {
                self.dependencies.lists_system_headers = !text.starts_with("-MM");
                if text.ends_with('D') {
                    self.dependencies.as_side_effect = true;
                } else {
                    self.dependencies.instead_of_text = true;
                    self.c.warning_flags.push("-w".into());
                    self.stop_at(Stage::Preprocess);
                }
            }
            "-MP" => self.dependencies.has_phony_targets = true,
            "-MG" => settings.lists_missing_headers = true,
            "-I-" => fail!("-I- is not supported; use -iquote"),
            "-Xpreprocessor" => self.forwarded.push(words.value(text)?),
            _ if text.starts_with("-Wp,") => {
                let whole = words.whole();
                let parts = whole.as_bytes().split(|&byte| byte == b',').skip(1);
                self.forwarded.extend(parts.map(|part| OsStr::from_bytes(part).to_owned()));
            }
            _ => match (text.split_once('='), VALUED.split(' ').find(|it| text.starts_with(it))) {
                (Some(("-fmax-include-depth", depth)), _) => {
                    settings.max_include_depth = Some(depth.parse().context(text)?)
                }
                (Some(("-finput-charset" | "-fexec-charset", name)), _) => {
                    if !matches!(&*name.to_ascii_lowercase(), "utf-8" | "utf8") {
                        fail!("{text} is not supported: tdcc reads and writes UTF-8");
                    }
                }
                (_, Some(flag)) => self.take_preprocessor_value(flag, words.value(flag)?),
                _ => return Ok(false),
            },
        }
        Ok(true)
    }

    fn take_preprocessor_value(&mut self, flag: &str, value: OsString) {
        let settings = &mut self.c.preprocessing;
        let prefixed = || OsString::from_iter([&*self.include_prefix, &value]).into();
        match flag {
            "-D" => settings.macros.push(MacroFlag::Define(value)),
            "-U" => settings.macros.push(MacroFlag::Undefine(value)),
            "-I" => settings.folders.push(value.into()),
            "-include" => settings.first_files.push(value.into()),
            "-imacros" => settings.macro_files.push(value.into()),
            "-isystem" => settings.system_folders.push(value.into()),
            "-iquote" => settings.quote_folders.push(value.into()),
            "-idirafter" => settings.last_folders.push(value.into()),
            "-isysroot" => settings.sysroot = Some(value.into()),
            "-iprefix" => self.include_prefix = value,
            "-iwithprefixbefore" => settings.folders.push(prefixed()),
            "-iwithprefix" => settings.last_folders.push(prefixed()),
            "-MF" => self.dependencies.file = Some(value.into()),
            "-MT" => self.dependencies.targets.push(value.into_vec()),
            "-MQ" => self.dependencies.targets.push(for_make(value.as_ref())),
            _ => settings.embed_folders.push(value.into()),
        }
    }

    /// Reads what `-Wp,` has passed on, which comes after the other flags, and the environment.
    pub(super) fn finish_preprocessor_flags(&mut self) -> Result {
        let mut words = Words::new(std::mem::take(&mut self.forwarded));
        while words.advance() {
            let text = words.text();
            if !self.read_flag(&text, &mut words)? {
                fail!("unknown or unsupported flag {text} for the preprocessor");
            }
            // There, these two name their file.
            if let "-MD" | "-MMD" = &*text {
                self.dependencies.file = Some(words.value(&text)?.into());
            }
        }
        if self.c.preprocessing.lists_missing_headers && !self.dependencies.instead_of_text {
            fail!("-MG needs -M or -MM");
        }
        self.c.preprocessing.implied_macros = self.macros();

        let settings = &mut self.c.preprocessing;
        let folders = |variable| {
            let list = std::env::var_os(variable).filter(|list| !list.is_empty());
            let folders = list.iter().flat_map(std::env::split_paths);
            folders.map(|it| if it == PathBuf::new() { ".".into() } else { it }).collect::<Vec<_>>()
        };
        settings.folders.extend(folders("CPATH"));
        settings.system_folders.extend(folders("C_INCLUDE_PATH"));
        if let Some(seconds) = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|it| !it.is_empty()) {
            settings.time =
                Some(seconds.parse().context("SOURCE_DATE_EPOCH is no count of seconds")?);
        }
        Ok(())
    }
}
