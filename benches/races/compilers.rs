//! Lua, zlib and SQLite: from C beside gcc, clang and tcc, from LLVM IR beside llc, and from
//! bitcode beside text.
//!
//! Compile time is that of one command for each file, one after another, as under plain `make`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSection, SectionKind};

use crate::measure::{Cost, Job, interleaved, words};
use crate::support::corpus::{Effort, PROJECTS, Project};
use crate::support::{LEVELS, TDCC};
use crate::table::{Table, Unit};
use crate::{Plan, folder};

const CLANG: &str = "clang-19";

pub fn c(plan: &Plan) {
    for level in LEVELS {
        let mut compilers = vec![vec![TDCC, level], vec!["gcc", level], vec![CLANG, level]];
        compilers.extend((level == "-O0").then(|| vec!["tcc"]));
        race(
            plan,
            &format!("c/{}", &level[1..]),
            &compilers,
            |project, compiler, source, object| project.compile_words(compiler, source, object),
        );
    }
}

pub fn llc(plan: &Plan) {
    for level in LEVELS {
        let compilers = [
            vec![TDCC, level],
            vec![TDCC, level, "--threads=1"],
            vec!["llc-19", level],
            vec!["llc-22", level],
        ];
        race(
            plan,
            &format!("llc/{}", &level[1..]),
            &compilers,
            |project, compiler, source, object| {
                let ir = llvm_ir(project, source, level, "ll");
                let flags = compiler.iter().chain(&["-filetype=obj", "-relocation-model=pic"]);
                [words(flags), words([&ir, Path::new("-o"), object])].concat()
            },
        );
    }
}

/// tdcc on the same modules as bitcode and as text.
pub fn bitcode(plan: &Plan) {
    for level in LEVELS {
        race(
            plan,
            &format!("bitcode/{}", &level[1..]),
            &["bc", "ll"].map(|extension| vec![TDCC, level, extension]),
            |project, compiler, source, object| {
                let (extension, compiler) = compiler.split_last().unwrap();
                let ir = llvm_ir(project, source, level, extension);
                [words(compiler), words([Path::new("-c"), &ir, Path::new("-o"), object])].concat()
            },
        );
    }
}

/// What clang makes of a source: text for the extension `ll`, and bitcode for `bc`.
fn llvm_ir(project: &Project, source: &Path, level: &str, extension: &str) -> PathBuf {
    let folder = folder(&format!("ir/{level}/{}", project.name));
    let ir = Project::product(source, &folder, extension);
    if !ir.exists() {
        let mut clang = vec![CLANG, level, "-emit-llvm"];
        clang.extend((extension == "ll").then_some("-S"));
        project.compile(&clang, &folder, extension);
    }
    ir
}

fn label(compiler: &[&str]) -> String {
    compiler.join(" ").replace(TDCC, "tdcc").replace("--threads=1", "1 thread")
}

pub fn code_bytes(objects: &[PathBuf]) -> f64 {
    let size = |path: &PathBuf| {
        let bytes = fs::read(path).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        file.sections().filter(|it| it.kind() == SectionKind::Text).map(|it| it.size()).sum::<u64>()
    };
    objects.iter().map(size).sum::<u64>() as f64
}

/// One compiler's build of one project.
struct Build {
    folder: PathBuf,
    objects: Vec<PathBuf>,
    job: Job,
    /// From an earlier run.
    known_cost: Option<Cost>,
}

/// `command` gives the words that make an object of one of a project's sources.
fn race(
    plan: &Plan,
    name: &str,
    compilers: &[Vec<&str>],
    command: impl Fn(&Project, &[&str], &Path, &Path) -> Vec<OsString>,
) {
    let labels: Vec<String> = compilers.iter().map(|compiler| label(compiler)).collect();
    let table = |measure, unit| Table::new(format!("{name}: {measure}"), unit, &labels);
    let mut wall = table("compile time", Unit::Seconds);
    let mut cpu = table("compile CPU time", Unit::Seconds);
    let mut memory = table("peak memory", Unit::Bytes);
    let mut run = table("run time", Unit::Seconds);
    let mut size = table("code size", Unit::Bytes);

    for (_, project) in
        PROJECTS.iter().filter(|(project, _)| plan.wants(&format!("{name}/{project}")))
    {
        let project = project();
        let prepare = |compiler: &Vec<&str>| {
            let folder = folder(&format!("{name}/{}/{}", project.name, label(compiler)));
            let objects: Vec<_> =
                project.sources.iter().map(|it| Project::product(it, &folder, "o")).collect();
            let saved = fs::read(folder.join("cost.json"))
                .ok()
                .filter(|_| plan.reuse && compiler[0] != TDCC);
            let known_cost = saved.map(|json| serde_json::from_slice(&json).unwrap());
            let needed = project.sources.iter().zip(&objects).filter(|_| known_cost.is_none());
            let job = needed
                .map(|(source, object)| command(&project, compiler, source, object))
                .collect();
            Build { folder, objects, job, known_cost }
        };
        let builds: Vec<Build> = compilers.iter().map(prepare).collect();
        let mut costs =
            interleaved(&builds.iter().map(|build| build.job.clone()).collect::<Vec<_>>());
        for (build, cost) in builds.iter().zip(&mut costs) {
            *cost = build.known_cost.unwrap_or(*cost);
            fs::write(build.folder.join("cost.json"), serde_json::to_vec(cost).unwrap()).unwrap();
        }
        wall.add(project.name, costs.iter().map(|cost| cost.seconds));
        cpu.add(project.name, costs.iter().map(|cost| cost.cpu_seconds));
        memory.add(project.name, costs.iter().map(|cost| cost.peak_bytes));
        size.add(project.name, builds.iter().map(|build| code_bytes(&build.objects)));

        let link = |(build, compiler): (&Build, &Vec<&str>)| {
            project.link(
                if compiler[0] == "tcc" { "tcc" } else { "cc" },
                &build.objects,
                &build.folder,
            )
        };
        let programs: Vec<PathBuf> = builds.iter().zip(compilers).map(link).collect();
        run.add(project.name, run_times(&project, &programs));
    }
    [wall, cpu, memory, run, size].iter().for_each(Table::print);
}

/// Checks that the builds agree, and times their workloads.
pub fn run_times(project: &Project, programs: &[PathBuf]) -> Vec<f64> {
    let expected = project.exercise(&programs[0], Effort::Check);
    for program in &programs[1..] {
        assert_eq!(
            project.exercise(program, Effort::Check),
            expected,
            "{program:?} differs from tdcc's"
        );
    }
    let job = |program: &PathBuf| {
        let runs = project.workloads(Effort::Measure).into_iter();
        runs.map(|arguments| [words([program]), words(arguments)].concat()).collect()
    };
    interleaved(&programs.iter().map(job).collect::<Vec<Job>>())
        .iter()
        .map(|cost| cost.seconds)
        .collect()
}
