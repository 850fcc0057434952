//! Debian's packages, built from their upstream sources with Debian's flags and no patch, and then
//! put through their own tests. Every file's tokens are compared with gcc's on the way.
//!
//! `packages/recipes/` has the commands for each, and `docs/packages.md` the settings.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use rayon::prelude::*;
use wait4::Wait4;

use crate::preprocessor::Comparison;
use crate::support::{Outcome, TDCC, corpus, files_in, repo};

/// Those that every run of the suite builds.
const SMALL: [&str; 4] = ["bzip2", "libgsm", "xxhash", "zlib"];

/// The user and the group that stand in for root, as which many test suites refuse to run.
const NOBODY: u32 = 65534;

/// Fills a package's folder, or brings its scripts and its compiler up to date.
const PREPARE: &str = r#"
    mkdir -p bin libexec calls home
    [ -d source ] || cp -a "$SOURCE" source
    cp --remove-destination "$COMPILER" libexec/
    cp "$SCRIPTS/recorder" "bin/${COMPILER##*/}"
    cp "$SCRIPTS/step" step
    cp "$SCRIPTS/recipes/$NAME.sh" recipe
    [ "$(id -u)" != 0 ] || chown -Rh "$NOBODY:$NOBODY" .
"#;

/// One package's folder. A step that has passed there is not run again.
struct Build<'a> {
    name: &'a str,
    folder: PathBuf,
    compiler: PathBuf,
    is_root: bool,
}

impl<'a> Build<'a> {
    fn new(name: &'a str, parent: &Path) -> Build<'a> {
        let compiler = PathBuf::from(env::var_os("TDCC_PACKAGES_CC").unwrap_or(TDCC.into()));
        let folder = parent.join(name);
        fs::create_dir_all(&folder).unwrap();
        let mut prepare = Command::new("sh");
        prepare.args(["-ec", PREPARE]).current_dir(&folder);
        prepare.env("NAME", name).env("SOURCE", corpus::package(name)).env("COMPILER", &compiler);
        prepare.env("SCRIPTS", repo("tests/peers/packages")).env("NOBODY", NOBODY.to_string());
        Outcome::of(&mut prepare).success();
        let compiler = folder.join("libexec").join(compiler.file_name().unwrap());
        Build { name, folder, compiler, is_root: fs::metadata("/proc/self").unwrap().uid() == 0 }
    }

    /// Runs a function of the recipe. If that fails, it gives the end of the log.
    fn run(&self, step: &str) -> Result<(), String> {
        let (log, stamp) = (self.folder.join(format!("{step}.log")), format!("{step}.passed"));
        if self.folder.join(&stamp).exists() {
            return Ok(());
        }
        let output = fs::File::create(&log).unwrap();
        // Tests of signals fail if one is ignored, as it is in a shell's background job.
        let mut command = Command::new("env");
        command.args(["--default-signal", "../step", "../recipe", step]);
        command.current_dir(self.folder.join("source")).env_clear();
        command.env("PATH", format!("{}/bin:/usr/bin:/bin:/usr/sbin:/sbin", self.folder.display()));
        command.env("HOME", self.folder.join("home")).env("CC", self.compiler.file_name().unwrap());
        command.env("JOBS", rayon::current_num_threads().to_string());
        // make runs compilers side by side already.
        command.env("RAYON_NUM_THREADS", "1");
        command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output);
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let end = command.spawn().and_then(|child| child.wait4()).unwrap();
        let seconds = (end.rusage.utime + end.rusage.stime).as_secs();
        eprintln!("{}: {step} took {seconds} s of CPU time, {}", self.name, end.status);
        if !end.status.success() {
            let tail = Outcome::of(Command::new("tail").args(["-c", "3000"]).arg(&log)).success();
            return Err(format!("{} ends with:\n{tail}", log.display()));
        }
        fs::write(self.folder.join(stamp), "").unwrap();
        Ok(())
    }

    /// Each distinct compilation: its folder, its flags for the preprocessor, and its source.
    fn compilations(&self) -> BTreeSet<Vec<String>> {
        let mut compilations = BTreeSet::new();
        for calls in files_in(self.folder.join("calls"), "call") {
            for call in fs::read_to_string(calls).unwrap().split_terminator("\0<end>\0") {
                let mut words = call.split('\0');
                let folder = words.next().unwrap();
                let (mut flags, mut sources) = (vec![folder], Vec::new());
                while let Some(word) = words.next() {
                    if ["-D", "-U", "-I", "-include", "-isystem", "-iquote"].contains(&word) {
                        flags.extend([word, words.next().unwrap()]);
                    } else if ["-D", "-U", "-I", "-std="].iter().any(|it| word.starts_with(it)) {
                        flags.push(word);
                    } else if word.ends_with(".c") || word.ends_with(".S") {
                        sources.push(word);
                    }
                }
                // A build removes the files and folders of its probes.
                let folder = Path::new(folder);
                sources.retain(|source| folder.exists() && folder.join(source).exists());
                compilations.extend(sources.iter().map(|source| {
                    flags.iter().chain([source]).map(|word| (*word).to_owned()).collect()
                }));
            }
        }
        compilations
    }

    fn compare_tokens(&self) -> Result<(), String> {
        let (comparison, compilations) = (Comparison::of(&self.compiler), self.compilations());
        assert!(!compilations.is_empty(), "{} did not use the compiler", self.name);
        let difference = |words: &Vec<String>| {
            let arguments: Vec<&str> = words[1..].iter().map(String::as_str).collect();
            comparison.compare(Path::new(&words[0]), &arguments).err()
        };
        let differences: Vec<String> = compilations.par_iter().filter_map(difference).collect();
        let (different, all) = (differences.len(), compilations.len());
        eprintln!("{}: tokens differ in {different} of {all} compilations", self.name);
        if differences.is_empty() { Ok(()) } else { Err(differences.join("\n")) }
    }
}

/// Builds and tests a package. Its folder stays if that fails, or if the user has named it.
fn try_package(name: &str) -> Result<(), String> {
    // Not below `target/`, which `NOBODY` may be unable to reach.
    let mut temporary = tempfile::TempDir::with_prefix("tdcc-package-").unwrap();
    Outcome::of(Command::new("chmod").arg("a+rx").arg(temporary.path())).success();
    let named = env::var_os("TDCC_PACKAGES_FOLDER").map(|it| std::path::absolute(it).unwrap());
    let build = Build::new(name, named.as_deref().unwrap_or(temporary.path()));
    let result =
        build.run("build").and_then(|()| build.run("check")).and_then(|()| build.compare_tokens());
    temporary.disable_cleanup(result.is_err() && named.is_none());
    eprintln!("{name} {}", if result.is_ok() { "passes" } else { "FAILS" });
    result
}

fn try_packages<'a>(names: impl Iterator<Item = &'a str>) {
    let failures: Vec<String> = names.filter_map(|name| try_package(name).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn small_packages_pass_their_tests() {
    try_packages(SMALL.into_iter());
}

/// `TDCC_PACKAGES="gzip lz4"` picks some.
#[test]
#[ignore = "takes long, and needs the packages' build tools"]
fn all_packages_pass_their_tests() {
    let recipes = files_in(repo("tests/peers/packages/recipes"), "sh");
    match env::var("TDCC_PACKAGES") {
        Ok(names) => try_packages(names.split_whitespace()),
        Err(_) => try_packages(recipes.iter().map(|it| it.file_stem().unwrap().to_str().unwrap())),
    }
}
