//! The allocation order decides the registers, each class field has its effect, and `tdcc orders`
//! reports it.

mod support;

use std::collections::BTreeSet;

use object::{Object, ObjectSymbol};
use serde_json::Value;
use support::orders::{GENERAL, random_order};
use support::{LEVELS, Sandbox, files_in, repo};

/// A function with `count` values live at once, which neither the ABI nor an instruction ties to a
/// register. `middle` stands where all are live.
fn live_values(count: usize, ty: &str, middle: &str) -> String {
    let loads: String =
        (0..count).map(|n| format!("v{n}: {ty} = volatile_load @data+{}\n", 8 * n)).collect();
    let stores: String =
        (0..count).map(|n| format!("volatile_store v{n}, @data+{}\n", 8 * n)).collect();
    format!(
        "tir 1\nfunction @other\ndata @data = [zeros 256]\nfunction @f() {{\n{loads}{middle}\n{stores}return\n}}\n"
    )
}

fn assembly(function: &str, td: &str, flags: &[&str]) -> String {
    let sandbox = Sandbox::with(&[("f.tir", function), ("my.td", td)]);
    let isa: &[&str] = if td.is_empty() { &[] } else { &["--isa", "my.td"] };
    sandbox.tdcc(&[flags, isa, &["-S", "-o-", "f.tir"]].concat()).success()
}

/// The registers that hold `@data`'s values.
fn registers(function: &str, td: &str, flags: &[&str]) -> BTreeSet<String> {
    let text = assembly(function, td, flags);
    let moves = text.lines().filter(|line| line.contains("(%rip)"));
    let words =
        moves.flat_map(|line| line.split([' ', ','])).filter_map(|word| word.strip_prefix('%'));
    words.map(String::from).collect()
}

fn set(list: &str) -> BTreeSet<String> {
    list.split(',').map(String::from).collect()
}

/// Records that put 64-bit integers in a class of this name, with these members and fields.
fn home_class(members: &str, fields: &str) -> String {
    format!(
        "def Mine : RegisterClass<\"X86\", [i64], 64, {members}> {{ {fields} }}
         def : UseClass<Mine, MOV64rr, MOV64rm, MOV64mr>;"
    )
}

#[track_caller]
fn refusal(td: &str, flags: &[&str]) -> String {
    let sandbox = Sandbox::with(&[("f.tir", &live_values(2, "i64", "")), ("my.td", td)]);
    sandbox.tdcc(&[flags, &["--isa", "my.td", "-c", "f.tir"]].concat()).failure()
}

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    let json = sandbox.tdcc(&[&["orders", "--json"], arguments].concat()).success();
    serde_json::from_str::<Value>(&json).unwrap()["orders"].as_array().unwrap().clone()
}

fn list(order: &Value) -> Vec<&str> {
    order["registers"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect()
}

fn example(name: &str) -> String {
    repo("examples").join(name).to_str().unwrap().to_owned()
}

#[test]
fn k_live_values_take_the_first_k_registers() {
    let orders = report(&Sandbox::new(), &["--random=2", &example("primes.tir")]);
    for order in orders.iter().filter(|order| order["kind"] != "fewer") {
        let list = list(order);
        let name = if order["kind"] == "named" {
            order["name"].as_str().unwrap().to_owned()
        } else {
            list.join(",")
        };
        for (level, k) in
            LEVELS.into_iter().flat_map(|level| [1, 2, 5, 9, 12, 15].map(|k| (level, k)))
        {
            let used = registers(&live_values(k, "i64", ""), "", &[level, "--alloc-order", &name]);
            assert_eq!(used, set(&list[..k].join(",")), "{name} {level} {k}");
        }
    }
}

#[test]
fn a_loop_in_c_takes_the_first_registers() {
    let source = "long data[5], rounds;
        void f(void) {
            long a = data[0], b = data[1], c = data[2], d = data[3], n = rounds;
            do a ^= b, b ^= c, c ^= d, d -= a; while (--n);
            data[0] = a, data[1] = b, data[2] = c, data[3] = d;
        }";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    let order = ["r9", "rbx", "r13", "rsi", "r10", "rax", "r14", "rcx"];
    for (level, counts) in [("-O0", 1..=5), ("-O2", 5..=5)] {
        let text =
            sandbox.tdcc(&[level, "--alloc-order", &order.join(","), "-S", "-o-", "f.c"]).success();
        let used: Vec<_> = GENERAL
            .into_iter()
            .filter(|&name| name != "rbp" && text.contains(&format!("%{name}")))
            .collect();
        assert!(counts.contains(&used.len()), "{text}");
        assert_eq!(set(&used.join(",")), set(&order[..used.len()].join(",")), "{text}");
    }
}

#[test]
fn a_list_may_name_any_width_and_either_bank() {
    for level in LEVELS {
        let flags = [level, "--alloc-order=%R9D, bl,si,xmm9,xmm3,xmm12"];
        assert_eq!(registers(&live_values(2, "i32", ""), "", &flags), set("r9d,ebx"));
        assert_eq!(registers(&live_values(2, "f64", ""), "", &flags), set("xmm9,xmm3"));
    }
}

#[test]
fn a_short_list_limits_the_registers() {
    for level in LEVELS {
        for middle in ["", "call @other()"] {
            let used = registers(
                &live_values(20, "i64", middle),
                "",
                &[level, "--alloc-order=r8,r14,rcx"],
            );
            assert!(used.is_subset(&set("r8,r14,rcx")), "{level} {used:?}");
        }
    }
}

#[test]
fn alt_orders_are_chosen_by_name_index_or_rule() {
    let fields = "let AltOrders = [(rotl Mine, 2), (rotr Mine, 2), (decimate Mine, 2)];
        let AltOrderNames = [\"small\", \"leaf\"];
        let AltOrderSelect = [OrderIf<ForSize, 1>, OrderIf<InLeaf, 2>];";
    let td = home_class("(add (sequence \"R%u\", 8, 11), RSI, RDI)", fields);
    let leaf = live_values(2, "i64", "");
    let caller = leaf.replace("return", "call @other()\nvolatile_store i8 0, @data\nreturn");
    for (function, flags, expected) in [
        (&caller, "-O2", "r8,r9"),
        (&caller, "-Os", "r10,r11"),
        (&leaf, "-Os", "r10,r11"),
        (&leaf, "-O2", "rsi,rdi"),
        (&leaf, "-O0", "rsi,rdi"),
        (&leaf, "--alloc-order=small", "r10,r11"),
        (&leaf, "--alloc-order=0", "r8,r9"),
        (&leaf, "--alloc-order=3", "r8,r10"),
    ] {
        assert_eq!(registers(function, &td, &[flags]), set(expected), "{flags}");
    }
}

#[test]
fn an_isa_file_adds_orders_with_set_operators() {
    let td = "def odd : AllocationOrder<(add (decimate (sequence \"R%u\", 9, 15), 2), (trunc (sub GR64, RAX), 2))>;";
    assert_eq!(
        registers(&live_values(3, "i64", ""), td, &["--alloc-order=odd"]),
        set("r9,r11,r13")
    );
    let sandbox = Sandbox::with(&[("my.td", td)]);
    let orders = report(&sandbox, &["--isa=my.td", &example("primes.tir")]);
    assert_eq!(list(orders.iter().find(|order| order["name"] == "odd").unwrap()).len(), 6);
}

#[test]
fn no_value_lives_in_a_class_that_is_not_allocatable_or_not_copied() {
    assert!(
        refusal(&home_class("(add GR64)", "let isAllocatable = 0;"), &[]).contains("isAllocatable")
    );
    assert!(refusal(&home_class("(add GR64)", "let CopyCost = -1;"), &[]).contains("CopyCost"));
    assert!(
        refusal("", &["--alloc-order=rax,rcx,rdx,eflags"])
            .contains("eflags is in no allocatable class")
    );
}

/// The distinct offsets from the stack pointer in a function that spills.
fn spill_offsets(td: &str) -> Vec<i64> {
    let text = assembly(&live_values(20, "i64", "call @other()"), td, &["-O2"]);
    let offset = |word: &str| word.strip_suffix("(%rsp)").map(|number| number.parse().unwrap_or(0));
    BTreeSet::from_iter(text.split([' ', ',', '\n']).filter_map(offset)).into_iter().collect()
}

#[test]
fn size_alignment_and_hardware_mode_shape_spill_slots() {
    let modes = "def Wide : HwMode;\n";
    let by_mode = "let RegInfos = RegInfoByHwMode<[DefaultMode, Wide], [RegInfo<64, 64, 64>, RegInfo<64, 256, 64>]>;";
    for (td, stride) in [
        (home_class("(add GR64)", ""), 8),
        (home_class("(add GR64)", "let Size = 128;"), 16),
        (home_class("(add GR64)", "let Alignment = 128;"), 16),
        (modes.to_owned() + &home_class("(add GR64)", by_mode), 8),
        (modes.to_owned() + &home_class("(add GR64)", by_mode) + "def : UseHwMode<Wide>;", 32),
    ] {
        let offsets = spill_offsets(&td);
        assert!(
            offsets.len() >= 14 && offsets.windows(2).all(|pair| pair[1] - pair[0] == stride),
            "{td}: {offsets:?}"
        );
        assert!(!td.contains("Alignment") || offsets[0] % 16 == 0, "{offsets:?}");
    }
}

#[test]
fn a_wrong_operand_gets_the_diagnostic_string() {
    let td = "def : Pat<(add GR32:$a, FR32:$b), (ADD32rr GR32:$a, FR32:$b)>;";
    let wrong_register = "def : InstAlias<\"twice $a\", (ADD32rr GR32:$a, XMM0)>;";
    let wrong_class = "def : Pat<(i32 (bswap (i32 (bitconvert FR32:$a)))), (BSWAP32r FR32:$a)>;";
    assert!(refusal(td, &[]).contains("my.td:1"));
    for td in [wrong_register, wrong_class] {
        let message = refusal(td, &[]);
        assert!(
            message.contains("operand must be a 32-bit integer in a general register"),
            "{message}"
        );
    }
}

#[test]
fn bad_orders_are_refused_with_their_cause() {
    for (order, cause) in [
        ("rax,rcx", "too small"),
        ("rax,rcx,rbp", "besides rbp"),
        ("rax,rcx,rdx,xmm1", "too small"),
        (",", "too small"),
        ("rax,rcx,eax,rdx", "repeats rax"),
        ("rax,rcx,rdx,esp", "stack pointer"),
        ("rax,rcx,r16", "no register `r16`"),
        ("backwards", "reversed"),
        ("99", "indices go from 0"),
        ("rax，rcx，rdx", "U+FF0C"),
    ] {
        let message = refusal("", &["--alloc-order", order]);
        assert!(message.contains(cause), "{order}: {message}");
    }
    assert!(
        refusal("def tiny : AllocationOrder<(trunc GR64, 2)>;", &["--alloc-order=tiny"])
            .contains("too small")
    );
    assert!(refusal(&home_class("(add RAX, RCX)", ""), &[]).contains("too small"));
    assert!(refusal(&home_class("(add GR64, RSP)", ""), &[]).contains("stack pointer"));
    assert!(
        refusal(&home_class("(add GR64, EAX)", ""), &[]).contains("`EAX` cannot hold the type i64")
    );
}

#[test]
fn random_orders_give_right_programs() {
    let sandbox = Sandbox::new();
    let mut random = fastrand::Rng::with_seed(1);
    for path in [files_in(repo("examples"), "c"), files_in(repo("examples"), "tir")].concat() {
        let path = path.to_str().unwrap();
        let expected = sandbox.tdcc(&["run", path]).success();
        for level in LEVELS.repeat(4) {
            let order = random_order(&mut random);
            assert_eq!(
                sandbox.tdcc(&["run", level, &order, path]).success(),
                expected,
                "{path} {level} {order}"
            );
        }
    }
}

/// Only a move writes its destination without reading it.
fn reads_stack(text: &str) -> bool {
    text.contains("(%rsp),") || text.contains("(%rsp)") && !text.starts_with("mov")
}

#[test]
fn the_report_counts_what_the_compiler_emits() {
    let (sandbox, source) = (Sandbox::new(), example("pressure.c"));
    let orders = report(&sandbox, &["-O2", &source]);
    assert_eq!(orders.len(), 20);
    for name in ["default", "reversed", "callee-saved-first", "rex-first", "random-3", "first-4"] {
        let order = orders.iter().find(|order| order["name"] == name).unwrap();
        let flag = format!("--alloc-order={}", list(order).join(","));
        sandbox.tdcc(&["-O2", "-c", &flag, &source]).success();
        let object = sandbox.read("pressure.o");
        let object = object::File::parse(&*object).unwrap();
        let stir = &order["functions"][0];
        assert_eq!(stir["name"], "stir");
        assert_eq!(stir["bytes"], object.symbol_by_name("stir").unwrap().size());

        let listing =
            sandbox.run("objdump", &["--disassemble=stir", "--wide", "pressure.o"]).success();
        let instructions: Vec<Vec<&str>> =
            listing.lines().map(|line| line.split('\t').collect()).collect();
        let count = |test: fn(&str, &str) -> bool| {
            instructions.iter().filter(|it| it.len() == 3 && test(it[1], it[2])).count()
        };
        assert_eq!(stir["rex_prefixes"], count(|bytes, _| bytes.starts_with('4')), "{name}");
        assert_eq!(stir["saved_registers"], count(|_, text| text.starts_with("push")), "{name}");
        assert_eq!(stir["reloads"], count(|_, text| reads_stack(text)), "{name}");
        assert!(stir["spills"].as_u64() > Some(0));
        let sum: u64 = order["functions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["moves"].as_u64().unwrap())
            .sum();
        assert_eq!(order["total"]["moves"], sum);
    }
    assert_eq!(orders, report(&sandbox, &["-O2", "--threads=1", &source]));
}

#[test]
fn run_checks_the_outputs_and_calls_no_noise_real() {
    let varying = "int printf(const char *, ...), getpid(void);
        int main(int argc, char **argv) { printf(\"%s\\npid %d\\n\", argv[1], getpid()); }";
    let sandbox = Sandbox::with(&[("pid.c", varying)]);
    let flags = ["--run", "--random=0", "--rounds=3", "pid.c"];
    let message = sandbox.tdcc(&[&["orders"], &flags[..], &["--", "x"]].concat()).failure();
    assert!(message.contains("disagree") && message.contains("`pid "), "{message}");
    for order in
        &report(&sandbox, &[&flags[..], &["--ignore-lines", "pid", "--", "x"]].concat())[1..]
    {
        assert_eq!(order["run"]["verdict"], "within-noise");
        assert_eq!(order["run"]["samples"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn search_prints_a_td_file_whose_order_is_as_good_as_it_says() {
    let (sandbox, source) = (Sandbox::new(), example("primes.tir"));
    let td = sandbox.tdcc(&["orders", "-O2", "--search", "rex", "--steps=20", &source]).success();
    sandbox.write("best.td", &td);
    let orders = report(&sandbox, &["-O2", "--isa=best.td", &source]);
    let rex = |order: &Value| order["total"]["rex_prefixes"].as_u64().unwrap();
    let best = rex(orders.iter().find(|order| order["name"] == "best").unwrap());
    assert!(td.contains(&format!("REX: {best} under this order")), "{td}");
    assert!(orders.iter().filter(|order| order["kind"] != "fewer").all(|order| rex(order) >= best));
}

#[test]
fn the_page_is_self_contained_and_keeps_names_as_text() {
    let function = live_values(3, "i64", "").replace("@f(", "@\"<script>\"(");
    let sandbox = Sandbox::with(&[("<img>.tir", &function)]);
    let flags =
        ["orders", "--html", "page.html", "--side", "r9,r8,rcx", "--by-function", "<img>.tir"];
    assert!(sandbox.tdcc(&flags).success().contains("<script> (<img>.tir)"));
    let page = sandbox.read_text("page.html");
    assert!(
        page.contains("<svg") && page.contains("&lt;script&gt;") && page.contains("<b>%r9</b>"),
        "{page}"
    );
    assert!(["<script", "<img", "src=", "href=\"http"].iter().all(|text| !page.contains(text)));
}

#[test]
fn a_class_names_an_order_and_a_name_means_one_order() {
    let function = live_values(3, "i64", "");
    let class = r#"def High : RegisterClass<"X86", [i64], 64, (sequence "R%u", 8, 11)>;"#;
    assert_eq!(
        registers(&function, class, &["--alloc-order=High"]),
        registers(&function, "", &["--alloc-order=r8,r9,r10,r11"])
    );
    for name in ["default", "reversed"] {
        let message = refusal(&format!("def {name} : AllocationOrder<(add GR64)>;"), &[]);
        assert!(message.contains("already an order named"), "{message}");
    }
}
