//! The flags of `llc`, which take one dash or two, and `=` or a space before the value.

use tdcc_backend::output::Syntax;

use super::words::Words;
use super::{Flags, Stage, check_target};
use crate::error::{Result, fail};
use crate::files::STANDARD_STREAM;
use crate::input::Language;

const WITH_VALUES: [&str; 8] = [
    "filetype",
    "mtriple",
    "relocation-model",
    "x86-asm-syntax",
    "frame-pointer",
    "code-model",
    "mcpu",
    "mattr",
];

impl Flags {
    /// Whether it was one of llc's flags.
    pub(super) fn read_llc_flag(&mut self, text: &str, words: &mut Words) -> Result<bool> {
        let flag = text.trim_start_matches('-');
        let (name, attached) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        if !WITH_VALUES.contains(&name) {
            let is_on = !matches!(attached, Some("0" | "false"));
            match name {
                "function-sections" => self.code.function_sections = is_on,
                "data-sections" => self.code.data_sections = is_on,
                _ => return Ok(matches!(name, "asm-verbose" | "verify-machineinstrs")),
            }
            return Ok(true);
        }
        let value = match attached {
            Some(value) => value.to_owned(),
            None => words.value(text)?.to_string_lossy().into_owned(),
        };
        self.like_llc |= name == "filetype";
        match (name, &*value) {
            ("filetype", "asm") => self.stop_at(Stage::Assembly),
            ("filetype", "obj") => self.stop_at(Stage::Object),
            ("filetype", "null") => {
                self.stop_at(Stage::Object);
                self.output = Some("/dev/null".into());
            }
            ("mtriple", triple) => check_target(triple)?,
            ("relocation-model", "pic") => self.pic = true,
            ("relocation-model", "static" | "dynamic-no-pic") => self.pic = false,
            ("x86-asm-syntax", "att") => self.syntax = Syntax::Att,
            ("x86-asm-syntax", "intel") => self.syntax = Syntax::Intel,
            ("frame-pointer", "all" | "non-leaf") => self.code.attributes.frame_pointer = true,
            ("frame-pointer", "none") => self.code.attributes.frame_pointer = false,
            ("code-model", "small") => {}
            ("mcpu", processor) => self.target.push(format!("arch={processor}")),
            ("mattr", options) => {
                let signed =
                    |it: &str| if it.starts_with('-') { it.to_owned() } else { format!("+{it}") };
                self.target.extend(options.split(',').map(signed))
            }
            _ => fail!("-{name}={value} is not supported"),
        }
        Ok(true)
    }

    /// `llc a.ll -o a.s` needs no flag to stop at assembly, and its output goes beside its input.
    pub(super) fn infer_llc_output(&mut self) {
        let [super::Item::Source(source)] = &self.items[..] else { return };
        if source.language != Language::Llvm {
            return;
        }
        match (&self.output, self.stage) {
            (Some(output), Stage::Link) => match output.extension().and_then(|it| it.to_str()) {
                Some("s") => self.stage = Stage::Assembly,
                Some("o") => self.stage = Stage::Object,
                _ if output == STANDARD_STREAM => self.stage = Stage::Assembly,
                _ => {}
            },
            (None, Stage::Assembly | Stage::Object) if self.like_llc => {
                let extension = if self.stage == Stage::Assembly { "s" } else { "o" };
                let piped = source.path == *STANDARD_STREAM;
                self.output = Some(source.path.with_extension(if piped { "" } else { extension }));
            }
            _ => {}
        }
    }
}
