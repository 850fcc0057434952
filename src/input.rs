//! The files on the command line, and what each one holds.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Context, Result, fail};
use crate::files::STANDARD_STREAM;

/// What a source file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    PreprocessedC,
    Tir,
    /// LLVM IR, as text or as bitcode.
    Llvm,
    Assembly,
    AssemblyWithMacros,
}

/// Each language with its name after `-x`, and its file extensions.
const LANGUAGES: [(Language, &str, &[&str]); 6] = [
    (Language::C, "c", &["c", "h"]),
    (Language::PreprocessedC, "cpp-output", &["i"]),
    (Language::Tir, "tir", &["tir"]),
    (Language::Llvm, "ir", &["ll", "bc"]),
    (Language::Assembly, "assembler", &["s"]),
    (Language::AssemblyWithMacros, "assembler-with-cpp", &["S", "sx"]),
];

/// Extensions that `cc` would compile itself if they reached it with the files to link.
const OTHER_LANGUAGES: &str = "cc cp cxx cpp CPP c++ C ii hh H hp hxx hpp HPP h++ tcc m mi mm M mii \
    f for ftn F FOR fpp FPP FTN f90 f95 f03 f08 F90 F95 F03 F08 go d di dd ads adb cu rs";

impl Language {
    /// The language that `-x NAME` asks for. `none` leaves it to the extension again.
    pub fn from_name(name: &str) -> Result<Option<Language>> {
        match LANGUAGES.iter().find(|(_, known, _)| *known == name) {
            Some(&(language, ..)) => Ok(Some(language)),
            None if name == "none" => Ok(None),
            None => fail!(
                "-x {name} is not a language that tdcc reads; use {}",
                LANGUAGES.map(|it| it.1).join(", ")
            ),
        }
    }

    /// The language of a file with this name, or nothing for a file that the linker reads.
    pub fn of_file(path: &Path) -> Result<Option<Language>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        if extension == "td" {
            fail!("{0} describes instructions; pass it as --isa {0}", path.display());
        }
        if OTHER_LANGUAGES.split_whitespace().any(|other| other == extension) {
            fail!(
                "{} is not C, LLVM IR, tdcc's IR or assembly, so tdcc cannot compile it",
                path.display()
            );
        }
        Ok(LANGUAGES.iter().find(|it| it.2.contains(&&*extension)).map(|it| it.0))
    }

    pub fn is_assembly(self) -> bool {
        matches!(self, Language::Assembly | Language::AssemblyWithMacros)
    }

    pub fn has_macros(self) -> bool {
        matches!(self, Language::C | Language::AssemblyWithMacros)
    }
}

/// A file to compile or assemble.
#[derive(Clone, Debug)]
pub struct Source {
    /// `-` is standard input.
    pub path: PathBuf,
    pub language: Language,
}

impl Source {
    /// Its name in messages.
    pub fn name(&self) -> String {
        if self.path == *STANDARD_STREAM {
            "<stdin>".into()
        } else {
            self.path.display().to_string()
        }
    }

    /// The file in the current folder that has its stem and this extension.
    pub fn renamed(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let result = match self.path == *STANDARD_STREAM {
            true => std::io::stdin().read_to_end(&mut bytes).map(|_| bytes),
            false => std::fs::read(&self.path),
        };
        result.context(format_args!("cannot read {}", self.name()))
    }
}
