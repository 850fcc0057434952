//! `tdgen` beside `llvm-tblgen`, on LLVM's own tree and on the first suite's samples.

use crate::support::{Outcome, Sandbox, corpus, files_in, repo, td};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const TDGEN: &str = env!("CARGO_BIN_EXE_tdgen");

/// A root file in LLVM's tree, and the version of that tree.
struct Input {
    version: u32,
    file: PathBuf,
}

impl Input {
    fn target(version: u32, name: &str) -> Input {
        let stem = if name == "PowerPC" { "PPC" } else { name };
        Input {
            version,
            file: corpus::llvm_td(version).join(format!("llvm/lib/Target/{name}/{stem}.td")),
        }
    }

    fn all(version: u32) -> Vec<Input> {
        let llvm = corpus::llvm_td(version).join("llvm");
        let targets = fs::read_dir(llvm.join("lib/Target"))
            .unwrap()
            .map(|folder| folder.unwrap().file_name());
        let targets = targets.map(|name| Input::target(version, name.to_str().unwrap()));
        let inputs: Vec<_> = targets
            .chain([Input { version, file: llvm.join("include/llvm/IR/Intrinsics.td") }])
            .collect();
        assert!(inputs.len() > 20);
        inputs
    }

    fn peer(&self) -> String {
        format!("llvm-tblgen-{}", self.version)
    }

    fn run(&self, program: &str, flags: &[&str]) -> String {
        let mut command = Command::new(program);
        for project in ["llvm/include", "mlir/include"] {
            command.arg("-I").arg(corpus::llvm_td(self.version).join(project));
        }
        Outcome::of(command.arg("-I").arg(self.file.parent().unwrap()).arg(&self.file).args(flags))
            .success()
    }

    fn assert_same(&self, flags: &[&str]) {
        let (ours, theirs) = (self.run(TDGEN, flags), self.run(&self.peer(), flags));
        if ours != theirs {
            let same = ours.bytes().zip(theirs.bytes()).take_while(|(a, b)| a == b).count();
            let from = ours.floor_char_boundary(same.saturating_sub(200));
            panic!(
                "{} {flags:?}\nours:   {:.400}\ntheirs: {:.400}",
                self.file.display(),
                &ours[from..],
                &theirs[from..]
            );
        }
    }
}

#[test]
fn records_are_byte_identical() {
    for version in [19, 22] {
        Input::all(version).par_iter().for_each(|input| input.assert_same(&["--print-records"]));
    }
}

#[test]
fn other_projects_are_byte_identical() {
    let files = [
        "clang/include/clang/Basic/arm_mve.td",
        "clang/include/clang/Basic/arm_sve.td",
        "lld/ELF/Options.td",
        "mlir/include/mlir/Dialect/LLVMIR/LLVMOps.td",
    ];
    for file in files {
        Input { version: 19, file: corpus::llvm_td(19).join(file) }.assert_same(&[]);
    }
}

#[test]
fn json_and_enums_are_byte_identical() {
    ["Lanai", "ARM", "RISCV"]
        .par_iter()
        .for_each(|name| Input::target(19, name).assert_same(&["--dump-json"]));
    Input::target(22, "Mips").assert_same(&["--dump-json"]);
    Input::target(19, "X86").assert_same(&["--print-enums", "--class=Instruction"]);
}

#[test]
fn samples_give_the_same_output() {
    for file in files_in(repo("tests/td"), "td").into_iter().chain([repo("backend/x86/X86.td")]) {
        let input = Input { version: if file.ends_with("modern.td") { 22 } else { 19 }, file };
        input.assert_same(&["--print-records"]);
        input.assert_same(&["--dump-json"]);
    }
    Input { version: 19, file: repo("tests/td/registers.td") }.assert_same(&["--print-sets"]);
}

/// The records, if `program` accepts the file.
fn records(program: &str, file: &Path, flags: &[&str]) -> Option<String> {
    let output =
        Command::new("timeout").args(["20", program]).arg(file).args(flags).output().unwrap();
    assert_ne!(output.status.code(), Some(127), "{program} is not installed");
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

#[test]
fn llvm_rejects_what_we_reject() {
    let sandbox = Sandbox::new();
    for program in fs::read_to_string(repo("tests/td/rejected.txt")).unwrap().lines() {
        assert_eq!(
            records("llvm-tblgen-22", &sandbox.write("in.td", program), &[]),
            None,
            "{program}"
        );
    }
}

/// Set `TDCC_FUZZ_ROUNDS` for a longer search.
#[test]
fn damaged_samples_have_the_same_fate() {
    let rounds = std::env::var("TDCC_FUZZ_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let samples = ["values", "records", "statements"]
        .map(|name| fs::read_to_string(repo(format!("tests/td/{name}.td"))).unwrap());
    let samples = samples.each_ref().map(|sample| td::pieces(sample));
    let sandbox = Sandbox::new();
    let differs = |seed: &u64| {
        let file = sandbox.write(format!("{seed}.td"), td::mutate(&samples, *seed));
        let version = if seed.is_multiple_of(2) { "19" } else { "22" };
        records(TDGEN, &file, &["--llvm-version", version])
            != records(&format!("llvm-tblgen-{version}"), &file, &[])
    };
    assert_eq!(
        (0..rounds).into_par_iter().filter(differs).collect::<Vec<_>>(),
        [0; 0],
        "these seeds differ"
    );
}

/// The output of `-gen-register-info`.
struct RegisterInfo(String);

impl RegisterInfo {
    /// The text from `start` to the next `end`.
    fn section<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
        Some(text.split_once(start)?.1.split_once(end)?.0)
    }

    fn table(&self, declaration: &str) -> Option<&str> {
        Self::section(&self.0, &format!("{declaration}[] = {{"), "};")
    }

    /// The items of a C++ list, without their namespaces.
    fn items(list: &str) -> Vec<&str> {
        list.split(',')
            .map(|item| item.rsplit("::").next().unwrap().trim())
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// The columns of each row of `MCRegisterClasses`.
    fn classes(&self) -> Vec<Vec<&str>> {
        self.table("MCRegisterClasses")
            .unwrap()
            .lines()
            .filter_map(|row| Self::section(row, "{", "}"))
            .map(Self::items)
            .collect()
    }

    /// What `--explain-class --json` must say of `name`, leaving out the classes that LLVM makes up.
    fn facts(&self, name: &str, written: &[&str]) -> Value {
        let classes = self.classes();
        let id = |row: &Vec<&str>| row[5].strip_suffix("RegClassID").unwrap().to_owned();
        let row = classes.iter().find(|row| id(row) == name).unwrap();
        let orders = Self::section(&self.0, &format!("> {name}GetRawAllocationOrder("), "return")
            .unwrap_or_default();
        let alternative =
            |n| Self::section(orders, &format!("AltOrder{n}[] = {{"), "}").map(Self::items);
        let word = |word: &str| u32::from_str_radix(&word[2..], 16).unwrap();
        let mask: Vec<_> = self
            .table(&format!(" {name}SubClassMask"))
            .unwrap()
            .trim()
            .lines()
            .next()
            .map(Self::items)
            .unwrap()
            .into_iter()
            .map(word)
            .collect();
        let subclasses = classes
            .iter()
            .enumerate()
            .filter(|(n, _)| mask[n / 32] >> (n % 32) & 1 == 1)
            .map(|(_, row)| id(row));
        let superclasses =
            Self::items(self.table(&format!(" {name}Superclasses")).unwrap_or_default());
        let superclasses =
            superclasses.iter().map(|class| class.trim_end_matches("RegClass").to_owned());
        let is_written = |class: &String| class != name && written.contains(&class.as_str());
        let is_ours = |row: &&str| row.ends_with(&format!("// {name}"));
        let infos = self
            .table(" RegClassInfos")
            .unwrap()
            .lines()
            .filter(is_ours)
            .map(|row| Self::items(Self::section(row, "{", "}").unwrap()));
        let infos: Vec<_> = infos.collect();
        let number = |text: &str| text.parse::<i64>().unwrap();
        let types = infos[0][3].trim_start_matches("/*VTLists+*/");
        let lists = self
            .table(" VTLists")
            .unwrap()
            .lines()
            .filter_map(|row| row.split_once("*/"))
            .flat_map(|(_, row)| Self::items(row));
        json!({
            "order": Self::items(self.table(&format!("const MCPhysReg {name}")).unwrap_or_default()),
            "alt_orders": (1..).map_while(alternative).collect::<Vec<_>>(),
            "copy_cost": number(row[7]),
            "allocatable": row[8] == "true",
            "sizes": infos.iter().map(|info| info[..3].iter().map(|it| number(it)).collect()).collect::<BTreeSet<Vec<_>>>(),
            "default_sizes": infos[0][..3].iter().map(|it| number(it)).collect::<Vec<_>>(),
            "value_types": lists.skip(number(types) as usize).take_while(|&ty| ty != "Other").map(str::to_lowercase).collect::<Vec<_>>(),
            "subclasses": subclasses.filter(is_written).collect::<BTreeSet<_>>(),
            "superclasses": superclasses.filter(is_written).collect::<BTreeSet<_>>(),
        })
    }
}

/// The same facts from our explanation.
fn our_facts(explanation: &Value) -> Value {
    let strings =
        |key: &str| explanation[key].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let sizes = |info: &Value| {
        ["size", "spill_size", "spill_alignment"].map(|key| info[key].as_i64().unwrap())
    };
    let in_default_mode = |ty| match &explanation["value_types_by_mode"][ty] {
        Value::Null => Some(ty),
        modes => modes["DefaultMode"].as_str(),
    };
    json!({
        "order": explanation["order"],
        "alt_orders": explanation["alt_orders"],
        "copy_cost": explanation["copy_cost"],
        "allocatable": explanation["allocatable"],
        "sizes": explanation["reg_infos"].as_array().unwrap().iter().map(sizes).collect::<BTreeSet<_>>(),
        "default_sizes": [explanation["size"], explanation["spill_size"], explanation["alignment"]],
        "value_types": strings("value_types").filter_map(in_default_mode).map(str::to_lowercase).collect::<Vec<_>>(),
        "subclasses": strings("subclasses").collect::<BTreeSet<_>>(),
        "superclasses": strings("superclasses").collect::<BTreeSet<_>>(),
    })
}

#[test]
fn register_classes_agree_with_the_generated_tables() {
    for target in ["RISCV", "LoongArch", "ARM", "X86"] {
        let input = Input::target(19, target);
        let tables = RegisterInfo(input.run(&input.peer(), &["-gen-register-info"]));
        let names = input.run(TDGEN, &["--print-enums", "--class=RegisterClass"]);
        let names = RegisterInfo::items(&names);
        assert!(names.len() > 5);
        names.par_iter().for_each(|name| {
            let explanation =
                serde_json::from_str(&input.run(TDGEN, &["--explain-class", name, "--json"]))
                    .unwrap();
            assert_eq!(our_facts(&explanation), tables.facts(name, &names), "{target} {name}");
        });
    }
}
