//! A program that runs every integer operation at one width, and what Rust says it must print.

use std::fmt::Write;

/// An integer type of up to 128 bits. Its values are held zero-extended.
#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn ones(self) -> u128 {
        u128::MAX >> (128 - self.0)
    }

    fn signed(self, value: u128) -> i128 {
        (value << (128 - self.0)) as i128 >> (128 - self.0)
    }

    fn count(self, value: u128) -> Option<u32> {
        (value < self.0.into()).then_some(value as u32)
    }

    /// An exact signed result, if the type holds it.
    fn fit(self, exact: Option<i128>) -> Option<u128> {
        exact.filter(|&exact| self.signed(exact as u128) == exact).map(|exact| exact as u128)
    }

    fn clamp(self, value: i128) -> u128 {
        let greatest = (self.ones() >> 1) as i128;
        value.clamp(!greatest, greatest) as u128
    }
}

/// What an operation gives, or `None` where LLVM leaves that open.
type Oracle = fn(Width, u128, u128) -> Option<u128>;

/// In the IR, `T` is the type, and the result is the last value.
#[rustfmt::skip]
const OPERATIONS: &[(&str, Oracle)] = &[
    ("add T %a, %b", |_, a, b| Some(a.wrapping_add(b))),
    ("sub T %a, %b", |_, a, b| Some(a.wrapping_sub(b))),
    ("mul T %a, %b", |_, a, b| Some(a.wrapping_mul(b))),
    ("xor T %a, %b", |_, a, b| Some(a ^ b)),
    ("udiv T %a, %b", |_, a, b| a.checked_div(b)),
    ("urem T %a, %b", |_, a, b| a.checked_rem(b)),
    ("sdiv T %a, %b", |w, a, b| w.fit(w.signed(a).checked_div(w.signed(b)))),
    ("srem T %a, %b", |w, a, b| w.fit(w.signed(a).checked_div(w.signed(b))).map(|_| (w.signed(a) % w.signed(b)) as u128)),
    ("shl T %a, %b", |w, a, b| Some(a << w.count(b)?)),
    ("lshr T %a, %b", |w, a, b| Some(a >> w.count(b)?)),
    ("ashr T %a, %b", |w, a, b| Some((w.signed(a) >> w.count(b)?) as u128)),
    ("icmp slt T %a, %b; select i1 %0, T 1, T 0", |w, a, b| Some((w.signed(a) < w.signed(b)).into())),
    ("icmp uge T %a, %b; select i1 %0, T 1, T 0", |_, a, b| Some((a >= b).into())),
    ("alloca T; store T %a, ptr %0; load T, ptr %0", |_, a, _| Some(a)),
    ("sext T %a to i200; ashr i200 %0, 199; trunc i200 %1 to T", |w, a, _| Some((w.signed(a) >> 127) as u128)),
    ("zext T %a to i300; zext T %b to i300; mul i300 %0, %1; lshr i300 %2, 128; trunc i300 %3 to T", |_, a, b| Some(a.carrying_mul(b, 0).1)),
    ("zext T %a to i190; zext T %b to i190; sub i190 %0, %1; lshr i190 %2, 189; trunc i190 %3 to T", |_, a, b| Some((a < b).into())),
    ("sext T %a to i260; sext T %b to i260; icmp sgt i260 %0, %1; select i1 %2, T 1, T 0", |w, a, b| Some((w.signed(a) > w.signed(b)).into())),
    ("zext T %a to i260; zext T %b to i260; shl i260 %0, %1; lshr i260 %2, %1; trunc i260 %3 to T", |_, a, b| (b < 130).then_some(a)),
    ("call T @llvm.smax.T(T %a, T %b)", |w, a, b| Some(w.signed(a).max(w.signed(b)) as u128)),
    ("call T @llvm.umin.T(T %a, T %b)", |_, a, b| Some(a.min(b))),
    ("call T @llvm.abs.T(T %a, i1 false)", |w, a, _| Some(w.signed(a).unsigned_abs())),
    ("call T @llvm.ctpop.T(T %a)", |_, a, _| Some(a.count_ones().into())),
    ("call T @llvm.ctlz.T(T %a, i1 false)", |w, a, _| Some((a.leading_zeros() - (128 - w.0)).into())),
    ("call T @llvm.cttz.T(T %a, i1 false)", |w, a, _| Some(a.trailing_zeros().min(w.0).into())),
    ("call T @llvm.bitreverse.T(T %a)", |w, a, _| Some(a.reverse_bits() >> (128 - w.0))),
    ("call T @llvm.bswap.T(T %a)", |w, a, _| (w.0 % 16 == 0).then(|| a.swap_bytes() >> (128 - w.0))),
    ("call T @llvm.fshl.T(T %a, T -1, T %b)", |w, a, b| Some(!(!a << (b % u128::from(w.0))))),
    ("call T @llvm.fshr.T(T %a, T %a, T %b)", |w, a, b| { let n = (b % u128::from(w.0)) as u32; Some(a >> n | a.unbounded_shl(w.0 - n)) }),
    ("call T @llvm.uadd.sat.T(T %a, T %b)", |w, a, b| Some(a.saturating_add(b).min(w.ones()))),
    ("call T @llvm.usub.sat.T(T %a, T %b)", |_, a, b| Some(a.saturating_sub(b))),
    ("call T @llvm.sadd.sat.T(T %a, T %b)", |w, a, b| Some(w.clamp(w.signed(a).saturating_add(w.signed(b))))),
    ("call T @llvm.ssub.sat.T(T %a, T %b)", |w, a, b| Some(w.clamp(w.signed(a).saturating_sub(w.signed(b))))),
    ("call T @llvm.scmp.T.T(T %a, T %b)", |w, a, b| Some(w.signed(a).cmp(&w.signed(b)) as u128)),
    ("OVERFLOWS uadd", |w, a, b| Some(a.checked_add(b).is_none_or(|sum| sum > w.ones()).into())),
    ("OVERFLOWS usub", |_, a, b| Some((a < b).into())),
    ("OVERFLOWS umul", |w, a, b| Some(a.checked_mul(b).is_none_or(|product| product > w.ones()).into())),
    ("OVERFLOWS sadd", |w, a, b| Some(w.fit(w.signed(a).checked_add(w.signed(b))).is_none().into())),
    ("OVERFLOWS ssub", |w, a, b| Some(w.fit(w.signed(a).checked_sub(w.signed(b))).is_none().into())),
    ("OVERFLOWS smul", |w, a, b| Some(w.fit(w.signed(a).checked_mul(w.signed(b))).is_none().into())),
];

const PRELUDE: &str = r#"
@format = private constant [11 x i8] c"%lx%016lx\0A\00"
declare i32 @printf(ptr, ...)
define void @run(ptr %operation, ptr %cases, i64 %count) noinline {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [2 x T], ptr %cases, i64 %index
  %both = load [2 x T], ptr %at
  %a = extractvalue [2 x T] %both, 0
  %b = extractvalue [2 x T] %both, 1
  %result = call T %operation(T %a, T %b)
  %wide = zext T %result to i192
  %upper = lshr i192 %wide, 64
  %high = trunc i192 %upper to i64
  %low = trunc i192 %wide to i64
  call i32 (ptr, ...) @printf(ptr @format, i64 %high, i64 %low)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
"#;

/// The IR, and a description and the value of each line that it prints.
pub fn program(bits: u32) -> (String, Vec<(String, u128)>) {
    let (width, mut random) = (Width(bits), fastrand::Rng::with_seed(bits.into()));
    let ones = width.ones();
    let mut values = vec![0, 1, 2, 64, u128::from(bits) - 1, ones, ones >> 1, !(ones >> 1)];
    values.extend([0, bits / 2, bits / 2 + 1].map(|shift| (random.u128(..) & ones) >> shift));
    let pairs: Vec<_> =
        values.iter().flat_map(|a| values.iter().map(move |b| (a & ones, b & ones))).collect();

    let (mut text, mut main, mut expected) = (PRELUDE.to_owned(), String::new(), Vec::new());
    for (index, (operation, oracle)) in OPERATIONS.iter().enumerate() {
        let mut cases = Vec::new();
        for &(a, b) in &pairs {
            if let Some(result) = oracle(width, a, b) {
                cases.push(format!("[2 x T] [T {a}, T {b}]"));
                expected.push((format!("i{bits} {a:#x} {b:#x}: {operation}"), result & ones));
            }
        }
        if let count @ 1.. = cases.len() {
            writeln!(text, "@cases{index} = constant [{count} x [2 x T]] [{}]", cases.join(", "))
                .unwrap();
            writeln!(main, "  call void @run(ptr @f{index}, ptr @cases{index}, i64 {count})")
                .unwrap();
            text += &function(index, operation);
        }
    }
    writeln!(text, "define i32 @main() {{\n{main}  ret i32 0\n}}").unwrap();
    (text.replace('T', &format!("i{bits}")), expected)
}

fn function(index: usize, operation: &str) -> String {
    let operation = match operation.strip_prefix("OVERFLOWS ") {
        Some(name) => format!(
            "call {{ T, i1 }} @llvm.{name}.with.overflow.T(T %a, T %b); \
             extractvalue {{ T, i1 }} %0, 1; select i1 %1, T 1, T 0"
        ),
        None => operation.to_owned(),
    };
    let steps: Vec<_> = operation.split("; ").collect();
    let last = steps.iter().filter(|step| !step.starts_with("store")).count() - 1;
    let declaration = steps[0].strip_prefix("call ").map(|call| {
        format!(
            "declare {}\n",
            call.replace(" %a", "").replace(" %b", "").replace(" false", "").replace(" -1", "")
        )
    });
    let (declaration, body) = (declaration.unwrap_or_default(), steps.join("\n  "));
    format!(
        "{declaration}define T @f{index}(T %a, T %b) {{\nentry:\n  {body}\n  ret T %{last}\n}}\n"
    )
}
