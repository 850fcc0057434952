//! Shapes whose IR once grew with the square of their size. Sizes are compared, never times.

use crate::support::Sandbox;

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// Many variables around a switch with as many cases.
fn machine(count: usize) -> String {
    let variables = each(count, |i| format!("unsigned v{i} = {i};"));
    let cases =
        each(count, |i| format!("case {}: v{i} += v{}; break;", i + 1, (i * 7 + 1) % count));
    let sum = each(count, |i| format!("+ v{i}"));
    format!(
        "unsigned f(int *p) {{ {variables} while (*p) switch (*p++) {{ {cases} }} return {sum}; }}"
    )
}

/// Many variables that live across as many branches.
fn locals(count: usize) -> String {
    let steps = each(count, |i| format!("unsigned v{i} = g({i}); if (p[{i} & 3] > 2) g(v{i});"));
    format!("unsigned f(int *p) {{ {steps} return {}; }}", each(count, |i| format!("+ v{i}")))
}

/// A chain of functions that must be inlined.
fn chain(count: usize) -> String {
    let link = "static inline __attribute__((always_inline)) unsigned";
    let links = each(count, |i| {
        format!("{link} f{}(unsigned a) {{ return f{i}(a ^ {i}) * 3 + a; }}", i + 1)
    });
    format!(
        "{link} f0(unsigned a) {{ return a; }} {links} unsigned f(int *p) {{ return f{count}(*p); }}"
    )
}

#[test]
fn functions_past_the_budgets_stay_in_proportion_and_right() {
    for shape in [machine, locals, chain] {
        let sandbox = Sandbox::new();
        let [small, large] = [60, 600].map(|count| {
            let start = "int printf(const char *, ...); unsigned total;
                __attribute__((noinline)) unsigned g(unsigned x) { return total = total * 5 + x; }";
            let main = "int main(void) { int p[] = {3, 1, 59, 8, 3, 0}; printf(\"%u\\n\", f(p)); }";
            sandbox.write("a.c", format!("{start} {} {main}", shape(count)));
            sandbox.tdcc(&["-O2", "--emit=ir", "a.c"]).success()
        });
        assert!(large.len() < 25 * small.len(), "{} bytes against {}", large.len(), small.len());
        assert!(!large.contains("always_inline"));
        sandbox.write("a.tir", large);
        assert_eq!(
            sandbox.tdcc_and_run(&["a.tir"]).success(),
            sandbox.cc_and_run(&["a.c"]).success()
        );
    }
}
