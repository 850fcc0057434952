//! Real programs that nobody changed, and how to build and exercise them.
//!
//! They come from Debian's source packages, and are kept in `$TDCC_CORPUS`, or else in
//! `~/.cache/tdcc-corpus`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use super::{LEVELS, Outcome, Sandbox, files_in, repo};

fn cache() -> PathBuf {
    let default = || std::env::home_dir().expect("HOME is set").join(".cache/tdcc-corpus");
    std::env::var_os("TDCC_CORPUS").map_or_else(default, PathBuf::from)
}

/// The unpacked source of a Debian package, such as `lua5.4`. Copy it before building in it.
pub fn package(name: &str) -> PathBuf {
    unpack(name, name, &[], |tree| {
        if name == "sqlite3" {
            let script = "./configure && make sqlite3.c shell.c";
            Outcome::of(Command::new("sh").args(["-c", script]).current_dir(tree)).success();
        }
    })
}

/// The `.td` files of this version of LLVM, in the layout of its repository.
pub fn llvm_td(version: u32) -> PathBuf {
    let only = ["--wildcards", "--exclude=*/test/*", "--exclude=*/unittests/*", "*.td"];
    unpack(&format!("td{version}"), &format!("llvm-toolchain-{version}"), &only, |_| {})
}

fn unpack(folder: &str, package: &str, only: &[&str], prepare: impl FnOnce(&Path)) -> PathBuf {
    let (cache, folder) = (cache(), cache().join(folder));
    if folder.is_dir() {
        return folder;
    }
    fs::create_dir_all(&cache).unwrap();
    let lock = fs::File::create(cache.join(".lock")).unwrap();
    lock.lock().unwrap();
    if !folder.is_dir() {
        let work = tempfile::tempdir_in(&cache).unwrap();
        let archive = download(package, work.path());
        let tree = work.path().join("tree");
        fs::create_dir(&tree).unwrap();
        let mut tar = Command::new("tar");
        Outcome::of(
            tar.arg("-xf").arg(archive).arg("--strip-components=1").args(only).current_dir(&tree),
        )
        .success();
        prepare(&tree);
        fs::rename(tree, &folder).unwrap();
    }
    folder
}

/// Fetches the upstream archive with a private apt state, which needs no root and changes nothing.
fn download(package: &str, work: &Path) -> PathBuf {
    fs::create_dir_all(work.join("lists/partial")).unwrap();
    fs::create_dir(work.join("sources")).unwrap();
    let mut lists = vec![PathBuf::from("/etc/apt/sources.list")];
    lists.extend(
        ["list", "sources"].iter().flat_map(|kind| files_in("/etc/apt/sources.list.d", kind)),
    );
    for list in lists.iter().filter(|list| list.exists()) {
        let for_sources = |line: &str| match line.strip_prefix("deb ") {
            Some(rest) => format!("deb-src {rest}\n"),
            None if line.starts_with("Types:") => "Types: deb-src\n".to_owned(),
            None => format!("{line}\n"),
        };
        let text: String = fs::read_to_string(list).unwrap().lines().map(for_sources).collect();
        fs::write(work.join("sources").join(list.file_name().unwrap()), text).unwrap();
    }
    let settings = [
        "Dir::Etc::sourcelist=/dev/null".to_owned(),
        format!("Dir::Etc::sourceparts={}/sources", work.display()),
        format!("Dir::State::lists={}/lists", work.display()),
        "Dir::Cache::pkgcache=".to_owned(),
        "Dir::Cache::srcpkgcache=".to_owned(),
    ];
    let apt = |arguments: &[&str]| {
        let mut command = Command::new("apt-get");
        Outcome::of(
            command
                .args(settings.iter().flat_map(|it| ["-o", it]))
                .args(arguments)
                .current_dir(work),
        )
    };
    // A repository without sources fails this step alone, and the next one tells if that matters.
    apt(&["update"]);
    apt(&["source", "--download-only", package]).success();
    let mut archives = ["gz", "xz", "bz2"].iter().flat_map(|kind| files_in(work, kind));
    archives
        .find(|path| path.to_string_lossy().contains(".orig.tar."))
        .expect("it has an upstream archive")
}

/// How much work a program is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Enough to reach its code.
    Check,
    /// Enough to time.
    Measure,
}

/// A real program with the runs that exercise it.
pub struct Project {
    pub name: &'static str,
    /// Its C files.
    pub sources: Vec<PathBuf>,
    /// What they are compiled with.
    pub flags: Vec<String>,
    /// The arguments of each run.
    pub(super) workloads: fn(Effort) -> Vec<Vec<String>>,
}

/// What every project links with.
pub const LIBRARIES: [&str; 3] = ["-lm", "-ldl", "-lpthread"];

/// A project is fetched only when it is wanted.
type Fetch = fn() -> Project;

pub const PROJECTS: [(&str, Fetch); 3] = [("lua", lua), ("zlib", zlib), ("sqlite", sqlite)];

pub fn projects() -> [Project; 3] {
    PROJECTS.map(|(_, fetch)| fetch())
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

pub fn lua() -> Project {
    let mut sources = files_in(package("lua5.4").join("src"), "c");
    sources.retain(|path| !path.ends_with("luac.c"));
    Project {
        name: "lua",
        sources,
        flags: words("-DLUA_USE_LINUX"),
        workloads: |effort| {
            let scale = if effort == Effort::Check { "1" } else { "10" };
            let scripts = files_in(repo("benches/workloads"), "lua");
            scripts.iter().map(|script| vec![script.display().to_string(), scale.into()]).collect()
        },
    }
}

pub fn zlib() -> Project {
    let root = package("zlib");
    Project {
        name: "zlib",
        sources: files_in(&root, "c")
            .into_iter()
            .chain([repo("benches/workloads/zlib.c")])
            .collect(),
        flags: vec!["-DHAVE_UNISTD_H".into(), format!("-I{}", root.display())],
        workloads: |effort| vec![words(if effort == Effort::Check { "200" } else { "3000" })],
    }
}

pub fn sqlite() -> Project {
    let root = package("sqlite3");
    Project {
        name: "sqlite",
        sources: vec![root.join("sqlite3.c"), root.join("test/speedtest1.c")],
        flags: vec![format!("-I{}", root.display())],
        workloads: |effort| {
            let size = if effort == Effort::Check { 3 } else { 25 };
            let run = |set| words(&format!("--verify --memdb --size {size} --testset {set}"));
            ["main", "cte", "fp"].map(run).into()
        },
    }
}

/// A command given as words, such as `["gcc", "-O2"]`.
pub fn command(words: &[impl AsRef<std::ffi::OsStr>]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

impl Project {
    /// The file in `folder` that one of the sources becomes.
    pub fn product(source: &Path, folder: &Path, extension: &str) -> PathBuf {
        folder.join(source.file_name().unwrap()).with_extension(extension)
    }

    /// The words that have `compiler` turn one of the sources into `output`.
    pub fn compile_words(&self, compiler: &[&str], source: &Path, output: &Path) -> Vec<OsString> {
        let flags = compiler.iter().copied().chain(self.flags.iter().map(String::as_str));
        let files =
            ["-w".as_ref(), "-c".as_ref(), source.as_os_str(), "-o".as_ref(), output.as_os_str()];
        flags.map(OsString::from).chain(files.map(OsString::from)).collect()
    }

    /// Compiles every source into `folder`, and gives the outputs.
    pub fn compile(&self, compiler: &[&str], folder: &Path, extension: &str) -> Vec<PathBuf> {
        let compile = |source: &PathBuf| {
            let output = Project::product(source, folder, extension);
            Outcome::of(&mut command(&self.compile_words(compiler, source, &output))).success();
            output
        };
        self.sources.par_iter().map(compile).collect()
    }

    /// Links objects into a program in `folder`.
    pub fn link(&self, linker: &str, objects: &[PathBuf], folder: &Path) -> PathBuf {
        let program = folder.join(self.name);
        Outcome::of(Command::new(linker).args(objects).args(LIBRARIES).arg("-o").arg(&program))
            .success();
        program
    }

    /// Builds the program in `folder`. `compiler` is a command with its flags.
    pub fn build(&self, compiler: &[&str], folder: &Path) -> PathBuf {
        self.link(compiler[0], &self.compile(compiler, folder, "o"), folder)
    }

    /// Asserts that at each level the program behaves as gcc's build does. `build` makes it in a
    /// folder, given the level.
    pub fn assert_behaves_as_with_gcc(&self, build: impl Fn(&str, &Path) -> PathBuf) {
        let output = |build: &dyn Fn(&Path) -> PathBuf| {
            let folder = Sandbox::new();
            self.exercise(&build(&folder.path("")), Effort::Check)
        };
        let expected = output(&|folder| self.build(&["gcc"], folder));
        assert!(expected.lines().count() > 10);
        for level in LEVELS {
            assert_eq!(output(&|folder| build(level, folder)), expected, "{} {level}", self.name);
        }
    }

    /// The arguments of each run.
    pub fn workloads(&self, effort: Effort) -> Vec<Vec<String>> {
        (self.workloads)(effort)
    }

    /// Runs every workload, and gives what must be the same from any compiler.
    pub fn exercise(&self, program: &Path, effort: Effort) -> String {
        let run = |arguments: &Vec<String>| {
            let mut command = Command::new("timeout");
            command.arg("300").arg(program).args(arguments).current_dir(program.parent().unwrap());
            Outcome::of(&mut command).success()
        };
        let output: String = self.workloads(effort).iter().map(run).collect();
        // speedtest1 ends such lines with the time that they took.
        let untimed = output.lines().map(|line| line.split("....").next().unwrap());
        let is_time =
            |word: &&str| word.strip_suffix('s').is_some_and(|it| it.parse::<f64>().is_ok());
        untimed
            .map(|line| {
                line.split(' ')
                    .filter(|word| !is_time(word))
                    .collect::<Vec<_>>()
                    .join(" ")
                    .trim_end()
                    .to_owned()
                    + "\n"
            })
            .collect()
    }
}
