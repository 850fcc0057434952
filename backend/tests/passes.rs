//! What the optimiser makes of one small input for each pass.

use tdcc_backend::optimize::{Settings, block_order, optimize};
use tdcc_ir::{Module, parse, print};

fn after_passes(text: &str, settings: &Settings) -> String {
    let mut module = parse(text, Module::default()).unwrap();
    optimize(&mut module, settings);
    print(&module)
}

macro_rules! snapshots {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let text = include_str!(concat!("tir/passes/", stringify!($name), ".tir"));
            insta::assert_snapshot!(after_passes(text, &Settings::default()));
        }
    )*};
}

snapshots! {
    promote split_slots simplify memory dead_code thread_jumps if_convert inline loops sink division
    setjmp merge_ranges tail_calls bytes carried_load optimized long_double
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
