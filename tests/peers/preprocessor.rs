//! The preprocessor's tokens beside gcc's, on real sources.

use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use crate::support::tokens::compare_tokens;
use crate::support::{Outcome, Sandbox, TDCC, corpus, files_in};

/// Gives tdcc gcc's headers and predefined macros, so that only the preprocessing can differ.
pub struct Comparison {
    sandbox: Sandbox,
    headers: String,
    tdcc: PathBuf,
}

impl Comparison {
    pub fn of(tdcc: impl Into<PathBuf>) -> Comparison {
        let sandbox = Sandbox::new();
        // Each compiler answers these for itself.
        let questions = ["builtin", "attribute", "c_attribute", "cpp_attribute"]
            .map(|it| format!("#undef __has_{it}\n#define __has_{it}(name) 1\n"));
        let macros = sandbox
            .shell("gcc -O2 -dM -E -xc /dev/null | grep -v -e __STDC_VERSION__ -e __STDC__")
            .success();
        sandbox.write(
            "macros.h",
            format!("#pragma GCC system_header\n{macros}{}", questions.concat()),
        );
        // gcc 12 lacks these, which a package uses if it has found them.
        sandbox.shell("mkdir later; cp $REPO/frontend/include/stdbit.h $REPO/frontend/include/stdckdint.h later").success();
        let headers = sandbox.shell("gcc -print-file-name=include").success().trim().to_owned();
        Comparison { sandbox, headers, tdcc: tdcc.into() }
    }

    /// Preprocesses with both in `folder`. `arguments` has the source and its flags.
    pub fn compare(&self, folder: &Path, arguments: &[&str]) -> Result<(), String> {
        let text = |compiler: &Path| {
            let mut command = Command::new(compiler);
            command.current_dir(folder).env("SOURCE_DATE_EPOCH", "0");
            command.arg("-idirafter").arg(self.sandbox.path("later"));
            command.args(["-E", "-P", "-w", "-undef", "-isystem", &self.headers, "-include"]);
            let outcome = Outcome::of(command.arg(self.sandbox.path("macros.h")).args(arguments));
            if outcome.status == 0 { Ok(outcome.stdout) } else { Err(outcome.stderr) }
        };
        let compare = || compare_tokens(&text(&self.tdcc)?, &text(Path::new("gcc"))?);
        compare().map_err(|cause| format!("{}: {}\n{cause}", folder.display(), arguments.join(" ")))
    }

    fn check(&self, folder: &Path, arguments: &[&str]) {
        self.compare(folder, arguments).unwrap_or_else(|difference| panic!("{difference}"));
    }
}

#[test]
fn real_sources_give_the_tokens_of_gcc() {
    let comparison = Comparison::of(TDCC);
    for project in corpus::projects() {
        project.sources.par_iter().for_each(|source| {
            let flags = project.flags.iter().map(String::as_str);
            comparison.check(Path::new("/"), &flags.chain(source.to_str()).collect::<Vec<_>>());
        });
    }
}

#[test]
fn the_c_librarys_headers_give_the_tokens_of_gcc() {
    let comparison = Comparison::of(TDCC);
    let listed = comparison.sandbox.shell("dpkg -L libc6-dev").success();
    let is_public =
        |path: &&Path| listed.lines().any(|it| path == &it) && !path.ends_with("regexp.h");
    let headers = files_in("/usr/include", "h");
    let lines = headers
        .iter()
        .map(|it| &**it)
        .filter(is_public)
        .map(|it| format!("#include <{}>\n", it.file_name().unwrap().display()));
    let source =
        comparison.sandbox.write("all.c", lines.collect::<String>() + "#include <x86intrin.h>\n");
    comparison
        .check(Path::new("/"), &["-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=3", source.to_str().unwrap()]);
}
