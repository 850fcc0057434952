//! Large input is read, and absurd input is refused with a place, on an ordinary stack.

use tdgen::{Loader, Records};

fn load(source: impl Into<String>) -> tdgen::Result<Records> {
    Loader::new().text("in.td", source.into()).load()
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + middle + &close.repeat(depth)
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect()
}

#[test]
fn absurd_input_is_refused() {
    let cases = [
        ("include \"in.td\"".to_owned(), "includes itself"),
        ("class A<int n> { int x = A<!add(n, 1)>.x; } def a : A<0>;".into(), "steps deep"),
        ("class A<int n> { A next = A<n>; } def a : A<0>;".into(), "steps deep"),
        ("class A<int n> { list<A> x = !foreach(i, [n], !head(!foreach(j, [i], A<j>))); } def a : A<0>;".into(), "steps deep"),
        ("foreach i = 0...9999999999 in def a#i;".into(), "too long"),
        ("foreach i = 0...99999 in foreach j = 0...99999 in def a#i#_#j;".into(), "nested loops"),
        ("defvar v = !range(9223372036854775807);".into(), "too long"),
        ("defvar v = !listsplat(0, 99999999999);".into(), "too long"),
        ("defvar v = [1][0...99999999999];".into(), "too long"),
        ("def a { bits<99999999999> b; }".into(), "bits"),
        ("defvar v = !foldl(\"x\", !range(99), s, i, s # s);".into(), "string is longer"),
        ("def op; defvar v = !foldl((op), !range(99), d, i, (op d, d));".into(), "parts"),
        ("def op; defvar v = !foldl((op), !range(9999), d, i, (op d));".into(), "nested"),
        (format!("defvar v = {};", nest("[", "1", "]", 100_000)), "nested"),
        (format!("defvar v = {};", nest("!add(1, ", "1", ")", 100_000)), "nested"),
        (format!("class A<int n>; defvar v = {};", nest("A<", "1", ">", 100_000)), "nested"),
        (format!("deftype T = {};", nest("list<", "int", ">", 100_000)), "nested"),
        (nest("if 1 then {", "", "}", 100_000), "nested"),
    ];
    for (source, cause) in cases {
        let Err(error) = load(&source) else { panic!("accepted: {source:.80}") };
        assert!(error.message().contains(cause), "{source:.80}: {error}");
        assert!(
            error.location().is_some() && error.to_string().len() < 4000,
            "{source:.80}: {error}"
        );
    }
}

#[test]
fn large_input_is_read() -> tdgen::Result<()> {
    let chain =
        numbered(3000, |n| format!("if !eq(wanted, {n}) then def a {{ int x = {n}; }} else "));
    let fields = numbered(3000, |n| format!("int f{n} = !add(f{}, 1);", n - 1));
    let sources = [
        format!("defvar wanted = 3000; {chain} def none;"),
        format!("def a {{ int f0 = 0; {fields} int x = f3000; }}"),
        "class Count<int n> { int x = 0; let x = !if(n, !add(1, Count<!sub(n, 1)>.x), 0); } def a : Count<3000>;".into(),
        "class Sum<int n> { int x = !foldl(n, !range(3000), sum, i, !add(sum, 1)); } def a : Sum<0>;".into(),
        "def a { int x = !div(!size(!foldl([]<int>, !range(90000), l, i, !if(!and(i, 1), l # [i], [i] # l))), 30); }".into(),
        "def a { int x = !div(!size(!foldl(\"\", !range(90000), s, i, s # \"ab\")), 60); }".into(),
        format!("def a {{ int x = !size({}); }}", nest("\"x\" # ", "\"\"", "", 3000)),
        format!("def op; def a {{ int x = 3000; dag d = {}; }}", nest("(op ", "1", ")", 1000)),
    ];
    for source in sources {
        let records = load(source)?;
        assert_eq!(records.get("a").unwrap().int("x")?, 3000);
        records.print(&mut std::io::sink()).unwrap();
    }
    Ok(())
}
