//! What each pass makes of a small input. A file's first line names the passes to run, or `all`.

use tdcc_backend::optimize::{Settings, block_order, optimize, run_pass};
use tdcc_ir::{Effects, Intrinsic, IntrinsicParam, Module, Type, parse, print};

fn after_passes(text: &str, settings: &Settings) -> String {
    let intrinsic = |name, param: Option<Type>, result: Option<Type>, effects| Intrinsic {
        name,
        builtin: "",
        assembly: None,
        params: param.map(|ty| IntrinsicParam::new(ty, false)).into_iter().collect(),
        results: result.into_iter().collect(),
        effects,
    };
    let empty = Module::new([
        intrinsic("read_memory", Some(Type::I64), Some(Type::I32), Effects::READS),
        intrinsic("read_state", None, Some(Type::I32), Effects::READS_STATE),
        intrinsic("write_state", Some(Type::I32), None, Effects::WRITES_STATE),
    ]);
    let mut module = parse(text, empty).unwrap();
    match text.lines().next().and_then(|line| line.strip_prefix("; passes: ")) {
        None | Some("all") => optimize(&mut module, settings),
        Some(names) => names.split(' ').for_each(|name| run_pass(&mut module, settings, name)),
    }
    print(&module)
}

#[test]
fn snapshots() {
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tir/passes")).unwrap()
    {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::assert_snapshot!(name, after_passes(&text, &Settings::default()), name);
    }
}

#[test]
fn a_library_calls_the_functions_that_a_program_can_replace() {
    let text = "tir 1
        function @one() -> i32 {
            return 1
        }
        function @f() -> i32 {
            v = call @one() -> i32
            return v
        }";
    let library = Settings { pic: true, ..Settings::default() };
    assert!(!after_passes(text, &Settings::default()).contains("call"));
    assert!(after_passes(text, &library).contains("call"));
    assert!(!after_passes(&text.replacen("i32 {", "i32 hidden {", 1), &library).contains("call"));
}

#[test]
fn layout_keeps_a_loop_together_and_puts_cold_blocks_last() {
    let text = "tir 1
        function @abort no_return
        function @f(c: i32) {
            branch c, b1, b2
        b1:
            call @abort()
            jump b2
        b2:
            branch c, b3, b4
        b3:
            return
        b4:
            branch c, b5 cold, b6
        b5:
            jump b6
        b6:
            jump b2
        }";
    let module = parse(text, Module::default()).unwrap();
    let (order, _) = block_order(&module, &module.functions[0]);
    assert_eq!(order.iter().map(|block| block.as_u32()).collect::<Vec<_>>(), [0, 2, 4, 6, 3, 1, 5]);
}
