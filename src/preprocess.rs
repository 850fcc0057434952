//! Runs the C front end on a source, and passes on what it has to say: messages, and rules for make.

use std::borrow::Cow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tdcc_backend::timing::time;
use tdcc_frontend::c::{self, Dependency, Outcome};
use tdcc_ir::Module;

use crate::error::{self, Error, Result, tell};
use crate::extensions::Extensions;
use crate::files::{self, STANDARD_STREAM};
use crate::flags::{Flags, Stage};
use crate::input::{Language, Source};

/// A rule's lines are broken before they pass this column.
const RULE_WIDTH: usize = 76;

/// A source that has been read, with the settings that it is compiled under.
pub struct Job<'a> {
    pub flags: &'a Flags,
    pub source: &'a Source,
    pub text: &'a [u8],
    pub extensions: &'a Extensions,
    /// Those of the target's features.
    pub macros: Vec<&'static str>,
}

impl Job<'_> {
    fn options(&self) -> Cow<'_, c::Options> {
        let mut options = Cow::Borrowed(&self.flags.c);
        for &name in &self.macros {
            options.to_mut().preprocessing.implied_macros.push(c::MacroFlag::Define(name.into()));
        }
        options
    }

    fn front_end_source(&self) -> c::Source<'_> {
        let language = match self.source.language {
            Language::PreprocessedC => c::Language::Preprocessed,
            Language::AssemblyWithMacros => c::Language::Assembly,
            _ => c::Language::C,
        };
        let is_piped = self.source.path == *STANDARD_STREAM;
        let path = if is_piped { Path::new("<stdin>") } else { &self.source.path };
        c::Source { text: self.text, path, language }
    }

    /// Adds the C to a module that holds the target's builtins.
    pub fn compile(&self, module: Module) -> Result<Module> {
        let outcome =
            time("read C", || c::compile(self.front_end_source(), &self.options(), module));
        let (module, headers) = self.report(outcome)?;
        if self.source.language == Language::C {
            self.write_rule(&headers)?;
        }
        Ok(module)
    }

    /// What `-E` or `-M` prints, or what the assembler is given.
    pub fn preprocess(&self, module: &Module) -> Result<Vec<u8>> {
        let (flags, source) = (self.flags, self.front_end_source());
        let printing =
            if flags.stage == Stage::Preprocess { flags.printing } else { Default::default() };
        let outcome =
            time("preprocess", || c::preprocess(source, &self.options(), printing, module));
        let (mut text, headers) = self.report(outcome)?;
        self.write_rule(&headers)?;
        if flags.dependencies.instead_of_text {
            let has_own_file = dependency_file(flags, self.source).is_some();
            return Ok(if has_own_file { Vec::new() } else { self.rule(&headers) });
        }
        if !printing.without_markers && printing.macros != Some(c::MacroListing::Final) {
            text.splice(..0, self.extensions.head(source.path));
        }
        Ok(text)
    }

    fn report<T>(&self, outcome: Outcome<T>) -> Result<(T, Vec<Dependency>)> {
        for header in outcome.dependencies.iter().filter(|_| self.flags.shows_headers) {
            tell(format_args!("{} {}", ".".repeat(header.depth), header.path.display()));
        }
        error::show_all(outcome.messages);
        Ok((outcome.result.ok_or(Error::Reported)?, outcome.dependencies))
    }

    /// Writes the file of `-MD` or `-MF`, once it is known that no output would replace a header.
    pub fn write_rule(&self, headers: &[Dependency]) -> Result {
        let file = dependency_file(self.flags, self.source);
        let own_headers = headers.iter().filter(|it| !it.is_system).map(|it| &*it.path);
        let outputs = self.flags.output.iter().chain(&file).map(PathBuf::as_path);
        files::protect_inputs(own_headers.chain(self.extensions.paths()), outputs)?;
        file.map_or(Ok(()), |file| files::write(&file, &self.rule(headers)))
    }

    fn rule(&self, headers: &[Dependency]) -> Vec<u8> {
        let (flags, settings) = (self.flags, &self.flags.dependencies);
        let mut words = settings.targets.clone();
        if words.is_empty() {
            let output = flags.output.clone().filter(|_| flags.stage != Stage::Preprocess);
            words.push(for_make(&output.unwrap_or_else(|| self.source.renamed("o"))));
        }
        words.last_mut().expect("there is a target").push(b':');
        words.extend((self.source.path != *STANDARD_STREAM).then(|| for_make(&self.source.path)));
        let first_header = words.len();
        let listed = headers.iter().filter(|it| settings.lists_system_headers || !it.is_system);
        let mut seen = std::collections::HashSet::new();
        let paths = listed.map(|it| &*it.path).chain(self.extensions.paths()).map(for_make);
        words.extend(paths.filter(|path| seen.insert(path.clone())));

        let (mut text, mut column) = (Vec::new(), 0);
        for word in &words {
            if column > 0 {
                let is_full = column + word.len() >= RULE_WIDTH;
                text.extend(if is_full { &b" \\\n "[..] } else { b" " });
                column = if is_full { 1 } else { column + 1 };
            }
            text.extend(word);
            column += word.len();
        }
        text.push(b'\n');
        for header in words[first_header..].iter().filter(|_| settings.has_phony_targets) {
            text.extend([header, &b":\n"[..]].concat());
        }
        text
    }
}

/// The file that `-MD` or `-MF` asks for, for this source.
pub fn dependency_file(flags: &Flags, source: &Source) -> Option<PathBuf> {
    let settings = &flags.dependencies;
    let beside_output = || match &flags.output {
        Some(output) => output.with_extension("d"),
        None => source.renamed("d"),
    };
    let named =
        settings.file.clone().filter(|_| settings.as_side_effect || settings.instead_of_text);
    named.or_else(|| settings.as_side_effect.then(beside_output))
}

/// A path as one word of a makefile.
pub fn for_make(path: &Path) -> Vec<u8> {
    let mut word = Vec::new();
    for &byte in path.strip_prefix(".").unwrap_or(path).as_os_str().as_bytes() {
        match byte {
            b' ' | b'\t' | b'#' | b':' | b';' | b'\n' => {
                let backslashes = word.iter().rev().take_while(|&&it| it == b'\\').count();
                word.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'$' => word.push(b'$'),
            _ => {}
        }
        word.push(byte);
    }
    word
}
