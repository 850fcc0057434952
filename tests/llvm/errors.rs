//! Bad and outsized IR.

use tdcc_backend::Machine;
use tdcc_ir::Module;
use tdcc_ir::SourceError;

use crate::support::Sandbox;

fn read(text: &[u8]) -> Result<Module, SourceError> {
    tdcc_frontend::llvm::read(text, "a.ll", Machine::builtin().empty_module())
}

/// `text` has a `»` where the error must start.
#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let Err(error) = read(text.replace('»', "").as_bytes()) else { panic!("accepted: {text}") };
    let message = format!("{} {}", error.message, error.notes.join(" "));
    assert!(message.contains(cause), "{text}: {message}");
    assert_eq!(Some(error.span.start), text.find('»'), "{text}: {message}");
}

#[test]
fn a_bad_body_is_refused_at_its_place() {
    #[rustfmt::skip]
    let cases = [
        ("%y = add i32 %x, »%nothing", "`%nothing` is not defined"),
        ("%y = add i64 »%x, 1", "has the type `i32`, not `i64`"),
        ("%y = add i64 »%z, 1\n%z = add i32 1, 1", "has the type `i32`, not `i64`"),
        ("%y = add i32 »%y, 1", "does not dominate"),
        ("br i1 %c, label %a, label %b\na: %y = add i32 %x, 1\nbr label %b\nb: %z = add i32 »%y, 1", "does not dominate"),
        ("br i1 %c, label %a, label %b\na: %y = add i32 %x, 1\nbr label %b\nb: %z = phi i32 [ %y, %a ], [ »%y, %entry ]", "does not dominate"),
        ("br i1 %c, label %a, label %b\na: br label %b\nb: »%z = phi i32 [ 1, %a ]", "1 values for 2 incoming edges"),
        ("br label %a\na: %z = phi i32 [ 1, »%a ]", "does not lead to"),
        ("br i1 %c, label %a, label %a\na: %z = phi i32 [ 1, %entry ], [ 2, »%entry ]", "already has a value"),
        ("»%x = add i32 1, 1", "defined twice"),
        ("br »label %entry", "entry block"),
        ("br label »%x", "a value, not a label"),
        ("switch i32 %x, label %a [ i32 1, label %a »i32 1, label %a ]\na:", "already has this case"),
        ("ret »i32 0", "expected the type `void`"),
        ("»%y = fadd i32 %x, %x", "needs floats"),
        ("»%y = zext i32 %x to i8", "cannot take `i32` to `i8`"),
        ("»%y = frobnicate i32 %x", "not an instruction"),
        ("%y = getelementptr { i32 }, ptr null, i32 0, »i32 1", "not the number of a field"),
        ("%y = load i32, »i32* null", "clang 15 or newer"),
        ("%y = load »fp128, ptr null", "`fp128`"),
        ("%y = add i32 %x»， 1", "full-width comma"),
        ("»call void @f(<5 x i32> zeroinitializer)", "passing to or from a function"),
        ("»call void asm \"nop $0\", \"r\"()", "do not match its arguments"),
        ("»call void asm \"nop $1\", \"r\"(i32 %x)", "no operand or label `1`"),
        ("»call void asm \"\", \"y\"(i32 %x)", "the constraint `y` is not supported"),
        ("call void @f(i32 %x, i1 %c) »[ \"kcfi\"(i32 1) ]", "operand bundles"),
        ("»invoke void @f(i32 %x, i1 %c) to label %a unwind label %b", "needs a `personality`"),
        ("»%y = udiv i256 1, 1", "not supported for `i256`"),
        ("»%y = call i32 @llvm.unknown(i32 %x)", "`llvm.unknown` is not supported"),
        ("»%y = call i32 @__builtin_x86_unknown(i32 %x)", "--isa"),
        ("»%y = call i32 @llvm.x86.max.qb(i32 %x)", "takes (i32, i32)"),
        ("ret void, !dbg »!4", "`!4` is not defined"),
    ];
    for (body, cause) in cases {
        let declarations = ["llvm.unknown", "llvm.x86.max.qb", "__builtin_x86_unknown"];
        let declarations = declarations.map(|name| format!("declare i32 @{name}(i32)\n")).concat();
        let header = "define void @f(i32 %x, i1 %c) {\nentry:";
        assert_refused(&format!("{declarations}{header}\n{body}\nret void\n}}"), cause);
    }
}

#[test]
fn a_bad_entity_is_refused_at_its_place() {
    #[rustfmt::skip]
    let cases = [
        ("»int main() {}", "expected a definition"),
        ("target triple = »\"aarch64-linux-gnu\"", "--target=x86_64-linux-gnu"),
        ("%list = type { »%list*, i32 }", "typed pointers"),
        ("declare void @f(»void (i32)*)", "typed pointers"),
        ("%a = type { %b }\n%b = type { »%a }", "contains itself"),
        ("@a = global i32 1\n»@a = global i32 1", "declared twice"),
        ("@a = global ptr »@b", "not declared"),
        ("@a = global [2 x i8] »c\"abc\"", "`[3 x i8]`"),
        ("@a = global [2 x i8] »[i8 1]", "exactly 2 members"),
        ("@a = global i32 »ptrtoint (ptr @a to i32)", "linker cannot compute"),
        ("@a = global »[4611686018427387904 x i64] zeroinitializer", "larger than memory"),
        ("@a = global { [4000000000 x i8], i8 } { [4000000000 x i8] undef, i8 »1 }", "first 1 GiB"),
        ("@a = alias i32, ptr »@a", "must lead to a definition"),
        ("define void @f() »{\n  ret void\n", "never closed"),
        ("define void @f() {\n  %x = add i32 1, 1\n»}", "terminator"),
        ("define »x86_regcallcc void @f() { ret void }", "calling convention"),
        ("define »coldcc void @f() { ret void }", "calling convention"),
        ("define void @f() »safestack { ret void }", "`safestack` is not supported"),
        ("define void @f() »not_invented_yet { ret void }", "`not_invented_yet`"),
        ("attributes #0 = { nounwind »\"split-stack\" }", "`split-stack`"),
        ("attributes #0 = { »\"zero-call-used-regs\"=\"all\" }", "`zero-call-used-regs`"),
        ("attributes #0 = { »\"target-features\"=\"+avx,-sse\" }", "`target-features=-sse`"),
        ("@a = global i8 0 #0\nattributes #0 = { »\"bss-section\"=\"b\" }", "`bss-section`"),
        ("@a = global i8 0, code_model »\"large\"", "small code model"),
        ("!llvm.module.flags = !{!0}\n!0 = !{i32 1, »!\"Code Model\", i32 4}", "`Code Model`"),
        ("!llvm.dependent-libraries = !{»!0}\n!0 = !{!\"m\"}", "name the library"),
    ];
    cases.into_iter().for_each(|(text, cause)| assert_refused(text, cause));
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, inner: &str, close: &str, depth| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    for (depth, is_accepted) in [(250, true), (100_000, false)] {
        let chain = (0..depth).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1));
        let texts = [
            format!("@a = global {} zeroinitializer", nested("[1 x ", "i8", "]", depth)),
            format!(
                "@a = global ptr {}",
                nested("getelementptr (i8, ptr ", "@a", ", i64 1)", depth)
            ),
            format!("{}%t{depth} = type {{}}", chain.collect::<String>()),
        ];
        for text in texts {
            let outcome = Sandbox::with(&[("a.ll", &text)]).tdcc(&["-c", "a.ll"]);
            if is_accepted {
                outcome.success();
            } else {
                assert!(outcome.failure().contains("more than 256 deep"));
            }
        }
    }
}
