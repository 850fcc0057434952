//! The library as a build script or a compiler uses it.

use tdgen::{Loader, Record, Records, Value};

const BASE: &str = r#"include "operators.td"
class Register<bits<4> number> { bits<4> Number = number; string Alias = ?; }
foreach n = [10, 2, 1] in def R#n : Register<n>;
class Instruction<dag pattern> {
  dag Pattern = pattern;
  int Cost = 1;
}
multiclass Pair { def rr : Instruction<(add R1)>; }
"#;

fn load(user: &str) -> tdgen::Result<Records> {
    let base = Loader::new()
        .includable("operators.td", "def add; def sub; def sequence;")
        .text("base.td", BASE);
    base.text("user.td", user.to_owned()).load()
}

fn names<'a>(records: impl IntoIterator<Item = Record<'a>>) -> Vec<&'a str> {
    records.into_iter().map(Record::name).collect()
}

#[test]
fn records_come_in_the_order_of_definition() -> tdgen::Result<()> {
    let records = load("def R0 : Register<0>;")?;
    assert_eq!(names(records.derived_from("Register")), ["R10", "R2", "R1", "R0"]);
    assert_eq!(records.derived_from("Missing").count(), 0);
    assert_eq!(records.get("R10").unwrap().int("Number")?, 10);
    Ok(())
}

#[test]
fn dags_can_be_taken_apart() -> tdgen::Result<()> {
    let records = load("def i : Instruction<(add:$sum R1:$a, $b, -5)>;")?;
    let dag = records.get("i").unwrap().dag("Pattern")?;
    assert_eq!((dag.operator().as_def(), dag.name()), (records.get("add"), Some("sum")));
    let arguments: Vec<_> = dag.args().map(|argument| (argument.value, argument.name)).collect();
    let r1 = Value::Def(records.get("R1").unwrap());
    assert_eq!(arguments, [(r1, Some("a")), (Value::Unset, Some("b")), (Value::Int(-5), None)]);
    Ok(())
}

#[test]
fn errors_point_into_the_outermost_file() -> tdgen::Result<()> {
    let records = load(
        "def a : Instruction<(add)> {\n  let Cost = 2;\n}\ndefm b : Pair;\ndef R0 : Register<0>;",
    )?;
    let place = |error: tdgen::Error| error.location().unwrap().to_string();
    let (a, b) = (records.get("a").unwrap(), records.get("brr").unwrap());
    assert_eq!(place(a.error("wrong")), "user.td:1:5");
    assert_eq!(place(a.field_error("Cost", "wrong")), "user.td:2:7");
    assert_eq!(place(a.field_error("Pattern", "wrong")), "user.td:1:9");
    assert_eq!(place(b.field_error("Cost", "wrong")), "user.td:4:10");
    assert_eq!(b.field("Cost").unwrap().location().to_string(), "base.td:6:7");
    let unset = records.get("R0").unwrap().string("Alias").unwrap_err();
    assert_eq!(unset.message(), "field `Alias` of `R0` is not set; it must be a string");
    Ok(())
}

#[test]
fn sets_expand_or_say_why_not() -> tdgen::Result<()> {
    let records = load(
        r#"class RegisterClass<dag members> { dag MemberList = members; }
        def Low : RegisterClass<(sequence "R%u", 2, 1)>;
        def All : RegisterClass<(sub (add R10, Low), R2)>;
        def Endless : RegisterClass<(add Endless)>;
        def Gap : RegisterClass<(sequence "R%u", 1, 3)>;"#,
    )?;
    let members = |name| records.get(name).unwrap().set("MemberList");
    assert_eq!(names(members("All")?), ["R10", "R1"]);
    assert_eq!(members("Endless").unwrap_err().message(), "the set `Endless` contains itself");
    assert!(members("Gap").unwrap_err().message().contains("no record named `R3`"));
    Ok(())
}

#[test]
fn dumps_are_kept_even_after_an_error() {
    assert_eq!(load("dump \"cost \" # 3;").unwrap().dumps()[0].message(), "cost 3");
    let Err(error) = load("dump \"cost \" # 3; oops") else { panic!("it was accepted") };
    assert!(error.to_string().starts_with("note: cost 3"), "{error}");
}

#[test]
fn a_substring_holds_whole_characters() {
    let text = |range| load(&format!("def a {{ string s = !substr(\"aéb\", {range}); }}"));
    assert_eq!(text("1, 2").unwrap().get("a").unwrap().string("s").unwrap(), "é");
    for range in ["2", "0, 2"] {
        assert!(text(range).is_err_and(|error| error.message().contains("cut a character")));
    }
}
