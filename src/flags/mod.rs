//! The flags of `cc`, read in order. Each is honoured, known to be harmless, or refused.

mod code;
mod features;
mod hints;
mod llc;
mod macros;
mod preprocessor;
mod target;
mod words;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use preprocessor::Dependencies;
use target_lexicon::{Architecture, Environment, OperatingSystem, Triple};
use tdcc_backend::output::Syntax;
use tdcc_frontend::c;
use tdcc_ir::StackProtector;
pub use words::expand_response_files;
use words::{Words, matches_any};

use crate::cli::{Emit, OwnOptions};
use crate::error::{Context, Result, fail};
use crate::files::STANDARD_STREAM;
use crate::input::{Language, Source};

/// The one system that tdcc compiles for.
pub const TARGET: &str = "x86_64-linux-gnu";

// In these lists a `*` stands for any ending. A flag in a `_VALUED` list takes a value, which is
// attached to it or is the next argument.
const LINKER_VALUED: &str = "-l -L -T -z -u";
const LINKER: &str = "-Wl,* -static --static -static-pie -static-libgcc -shared-libgcc -rdynamic -pie -no-pie -s -r \
    -nostdlib -nostartfiles -nodefaultlibs -nolibc -fuse-ld=* -symbolic";
/// After `-Wl,`, these may have their value in the next word, which is then no input.
const LINKER_NAMING: &str = "-rpath --rpath -rpath-link --rpath-link -R -soname --soname -h";
const QUERIES: &str = "-print-* --print-*";
const HARMLESS: &str = "-w -W* -pedantic -pedantic-errors --pedantic -pipe -Qunused-arguments -Qy -Qn \
    -gno-* -gz* -gsplit-dwarf -grecord-* -gstrict-dwarf -gcolumn-info \
    -gpubnames -ggnu-pubnames -ginline-points -gstatement-frontiers -gvariable-location-views -no-canonical-prefixes";

/// Where to stop. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    Preprocess,
    /// Read the input and write nothing.
    Check,
    Emit(Emit),
    Assembly,
    Object,
    #[default]
    Link,
}

impl Stage {
    fn rank(self) -> u8 {
        match self {
            Stage::Preprocess => 0,
            Stage::Check => 1,
            Stage::Emit(_) => 2,
            Stage::Assembly => 3,
            Stage::Object => 4,
            Stage::Link => 5,
        }
    }
}

/// What `-O` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    CompileTime,
    Speed,
    Size,
}

/// An argument whose place in the link matters.
#[derive(Clone, Debug)]
pub enum Item {
    Source(Source),
    /// An object, a library or a linker script.
    File(PathBuf),
    Flag(OsString),
}

/// Everything that the command line asks of a compilation.
#[derive(Clone, Default)]
pub struct Flags {
    pub own: OwnOptions,
    pub stage: Stage,
    pub output: Option<PathBuf>,
    pub items: Vec<Item>,
    pub c: c::Options,
    goal: Option<Goal>,
    pub debug: bool,
    pub pic: bool,
    /// What follows `-m` in the flags that choose a processor or its features.
    target: Vec<String>,
    /// Those of the code generator's settings that have flags of their own.
    pub code: tdcc_backend::Options,
    pub syntax: Syntax,
    /// From `-fdebug-prefix-map=OLD=NEW`.
    pub prefix_maps: Vec<(String, String)>,
    pub verbose: bool,
    /// What `-dumpmachine` or `-dumpversion` prints.
    pub answer: Option<&'static str>,
    /// Questions about the toolchain, which `cc` answers.
    pub queries: Vec<OsString>,
    /// For every run of `cc`.
    pub toolchain: Vec<OsString>,
    pub printing: c::Printing,
    /// `-H`.
    pub shows_headers: bool,
    /// From `-Wp,` and `-Xpreprocessor`.
    forwarded: Vec<OsString>,
    /// `-iprefix`.
    include_prefix: OsString,
    pub assembler: Vec<OsString>,
    pub dependencies: Dependencies,
    /// From `-x`, for the files after it.
    language: Option<Language>,
    /// `-filetype` was given, so llc's defaults hold.
    like_llc: bool,
    shared: bool,
    /// `--param ssp-buffer-size` is below the 8 bytes that `-fstack-protector` starts at.
    guards_small_buffers: bool,
}

impl Flags {
    pub fn goal(&self) -> Goal {
        self.goal.unwrap_or(if self.like_llc { Goal::Speed } else { Goal::CompileTime })
    }

    /// Without `-O`, IR that clang left unoptimised stays so, as it does under llc.
    pub fn runs_optimizer(&self, input_is_optimized: bool) -> bool {
        self.goal() != Goal::CompileTime && (self.goal.is_some() || input_is_optimized)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Source(source) = item { Some(source) } else { None })
    }

    /// Every file that the command line names to be read.
    pub fn input_paths(&self) -> impl Iterator<Item = &Path> {
        let items = self.items.iter().filter_map(|item| match item {
            Item::Source(Source { path, .. }) | Item::File(path) => Some(path),
            Item::Flag(_) => None,
        });
        items.chain(&self.own.isa).chain(&self.c.preprocessing.first_files).map(PathBuf::as_path)
    }

    /// Takes its flags and inputs, and gives back the long options. `takes` tells whether such an
    /// option has the next argument as its value. A command that `has_operands` gets back the
    /// words that would be inputs, and negative numbers.
    pub fn read(
        &mut self,
        arguments: Vec<OsString>,
        has_operands: bool,
        takes: impl Fn(&str, &OsStr) -> bool,
    ) -> Result<Vec<OsString>> {
        let mut rest = Vec::new();
        let mut words = Words::new(arguments);
        while words.advance() {
            let text = words.text();
            let is_flag = |rest: &str| !rest.starts_with(|first: char| first.is_ascii_digit());
            if has_operands && !text.strip_prefix('-').is_some_and(is_flag) {
                rest.push(words.whole());
            } else if text == STANDARD_STREAM || !text.starts_with('-') {
                self.add_input(words.whole().into())?;
            } else if text == "--" {
                rest.push(words.whole());
                rest.extend(words.remaining());
            } else if self.read_flag(&text, &mut words)? {
                continue;
            } else if let Some(name) = text.strip_prefix("--") {
                let mut option = words.whole();
                if let Some(value) = words.next_if(|next| takes(name, next)) {
                    option.extend(["=".into(), value]);
                }
                rest.push(option);
            } else {
                match &*text {
                    "-h" | "-help" => rest.push("--help".into()),
                    "-V" | "-version" => rest.push("--version".into()),
                    "-time-passes" | "-ftime-report" => rest.push("--time-passes".into()),
                    _ => fail!("unknown or unsupported flag {text}; see tdcc --help"),
                }
            }
        }
        Ok(rest)
    }

    fn add_input(&mut self, path: PathBuf) -> Result {
        if let Some(Item::Flag(flag)) = self.items.last()
            && let Some((_, option)) = flag.to_string_lossy().rsplit_once(',')
            && matches_any(LINKER_NAMING, option)
        {
            // clang would look for a bare word as a file.
            self.items.extend(["-Xlinker".into(), path.into()].map(Item::Flag));
            return Ok(());
        }
        let name = path.to_string_lossy();
        if let Some(dash) =
            name.chars().next().filter(|first| "–—−－".contains(*first) && !path.exists())
        {
            fail!(
                "{name} starts with `{dash}` (U+{:04X}); a flag starts with `-` or `--`",
                u32::from(dash)
            );
        }
        if matches_any("run orders isa dis", &name) && !path.exists() {
            fail!("the command comes first: tdcc {name} [FLAGS] FILE…");
        }
        let language = match self.language {
            Some(language) => Some(language),
            None => Language::of_file(&path)?,
        };
        self.items.push(match language {
            Some(language) => Item::Source(Source { path, language }),
            None => Item::File(path),
        });
        Ok(())
    }

    fn stop_at(&mut self, stage: Stage) {
        self.stage = std::cmp::min_by_key(self.stage, stage, |stage| stage.rank());
    }

    /// Whether it knew the flag.
    fn read_flag(&mut self, text: &str, words: &mut Words) -> Result<bool> {
        if text == "-w" || text.starts_with("-W") {
            self.c.warning_flags.push(text.to_owned());
        }
        match text {
            "-E" => self.stop_at(Stage::Preprocess),
            "-fsyntax-only" => self.stop_at(Stage::Check),
            "-S" => self.stop_at(Stage::Assembly),
            "-c" => self.stop_at(Stage::Object),
            "-v" | "--verbose" => self.verbose = true,
            "-dumpmachine" => self.answer = Some(TARGET),
            // Scripts compare these with `__GNUC__`.
            "-dumpversion" => _ = self.answer.get_or_insert("12"),
            "-dumpfullversion" => self.answer = Some("12.2.0"),
            "-ftime-report" => return Ok(false),
            "-ansi" => self.set_standard("c89")?,
            "-pthread" => self.toolchain.push(words.whole()),
            "-g0" | "-ggdb0" => self.debug = false,
            "-shared" | "--shared" => {
                self.shared = true;
                self.items.push(Item::Flag("-shared".into()));
            }
            "-Xlinker" | "-e" => {
                self.items.extend([words.whole(), words.value(text)?].map(Item::Flag))
            }
            "-Xassembler" => self.assembler.extend([words.whole(), words.value(text)?]),
            "-Wfatal-errors" => self.c.max_errors = 1,
            _ if matches_any("--param --param=*", text) => {
                let setting = words.value(if text == "--param" { text } else { "--param=" })?;
                let size = setting.to_str().and_then(|it| it.strip_prefix("ssp-buffer-size="));
                size.inspect(|size| {
                    self.guards_small_buffers = size.parse().is_ok_and(|it: u8| it < 8)
                });
            }
            "-B" => self.toolchain.extend([words.whole(), words.value(text)?]),
            _ if matches_any("--sysroot --sysroot=*", text) => {
                let root = words.value(if text == "--sysroot" { text } else { "--sysroot=" })?;
                self.toolchain.push(OsString::from_iter(["--sysroot=".as_ref(), &*root]));
                self.c.preprocessing.sysroot = Some(root.into());
            }
            "-target" => check_target(&words.value(text)?.to_string_lossy())?,
            _ if self.read_llc_flag(text, words)? => {}
            _ if self.read_preprocessor_flag(text, words)? => {}
            _ if matches_any(LINKER, text) => self.items.push(Item::Flag(words.whole())),
            _ if matches_any(QUERIES, text) => self.queries.push(words.whole()),
            _ if text.starts_with("-B") => self.toolchain.push(words.whole()),
            _ if text.starts_with("-Wa,") => self.assembler.push(words.whole()),
            _ if matches_any(HARMLESS, text) => {}
            _ if matches_any("-g -g1 -g2 -g3 -ggdb* -gdwarf* -gline-tables-only", text) => {
                self.debug = true
            }
            _ => return self.read_flag_with_value(text, words),
        }
        Ok(true)
    }

    fn read_flag_with_value(&mut self, text: &str, words: &mut Words) -> Result<bool> {
        let starting = |list: &'static str| list.split(' ').find(|flag| text.starts_with(flag));
        if let Some(flag) = starting(LINKER_VALUED) {
            self.items.push(Item::Flag(OsString::from_iter([flag.into(), words.value(flag)?])));
        } else if let Some(level) = text.strip_prefix("-O") {
            self.goal = Some(match level.trim_start_matches('=') {
                "0" => Goal::CompileTime,
                "s" | "z" => Goal::Size,
                "" | "g" | "fast" => Goal::Speed,
                number if number.parse::<u8>().is_ok() => Goal::Speed,
                _ => fail!("{text} is not a level; use -O0, -O1, -O2, -O3 or -Os"),
            });
        } else if let Some(name) = text.strip_prefix("-std=").or(text.strip_prefix("--std=")) {
            self.set_standard(name)?;
        } else if text.starts_with("-o") {
            // llc writes `-o=FILE`.
            let flag = if text.starts_with("-o=") { "-o=" } else { "-o" };
            self.output = Some(words.value(flag)?.into());
        } else if text.starts_with("-x") {
            self.language = Language::from_name(&words.value("-x")?.to_string_lossy())?;
        } else {
            return self.read_feature(text);
        }
        Ok(true)
    }

    fn set_standard(&mut self, name: &str) -> Result {
        let Some(standard) = c::Standard::from_name(name) else {
            fail!("-std={name} is not a version of C that tdcc knows; use one such as c99 or gnu11")
        };
        self.c.standard = standard;
        Ok(())
    }

    /// Settles what depends on several flags.
    pub fn finish(&mut self, own: OwnOptions) -> Result {
        own.target.as_deref().map(check_target).transpose()?;
        if let Some(emit) = own.emit {
            self.stop_at(Stage::Emit(emit));
        }
        self.own = own;
        for item in &mut self.items {
            if let Item::File(path) = item
                && *path == *STANDARD_STREAM
            {
                let language = if self.like_llc { Language::Llvm } else { Language::C };
                *item = Item::Source(Source { path: path.clone(), language });
            }
        }
        self.infer_llc_output();
        self.c.debug = self.debug;
        self.c.optimize = self.goal() != Goal::CompileTime;
        self.pic |= self.shared;
        let protector = &mut self.code.attributes.stack_protector;
        if self.guards_small_buffers && *protector == Some(StackProtector::Buffers) {
            *protector = Some(StackProtector::Strong);
        }
        self.finish_preprocessor_flags()
    }
}

fn check_target(name: &str) -> Result {
    let triple: Triple =
        name.parse().context(format_args!("`{name}` is not a target triple such as {TARGET}"))?;
    let supported = triple.architecture == Architecture::X86_64
        && (triple.operating_system == OperatingSystem::Linux
            || name == "x86_64"
            || name.ends_with("-unknown"))
        && matches!(
            triple.environment,
            Environment::Gnu | Environment::Musl | Environment::Unknown
        );
    if !supported {
        fail!("cannot compile for {name}: tdcc's only target is {TARGET}");
    }
    Ok(())
}
