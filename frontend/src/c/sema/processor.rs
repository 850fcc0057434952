//! `__builtin_cpu_supports` and its like, which read what libgcc found out at start-up.

use tdcc_ir::{Cond, Op};

use super::{Call, Sema};
use crate::c::{
    error::{Fault, Result, fail},
    globals::{Global, Linkage},
    lex::Pos,
    tree::{Base, ExprId, Form},
    types::Ty,
};

/// By their bits: 32 in the last word of `__cpu_model`, and the rest in `__cpu_features2`.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop \
    fma avx512f bmi bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf \
    avx512vbmi avx512ifma avx5124vnniw avx5124fmaps avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq \
    avx512vnni avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx abm cldemote \
    clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp \
    lzcnt movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd \
    rdseed rtm serialize sgx sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt \
    xsaves amx-tile amx-int8 amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 \
    x86-64-v2 x86-64-v3 x86-64-v4";

/// What the first three words of `__cpu_model` stand for, from the value 1 on.
const MODELS: [&str; 3] = [
    "intel amd",
    "atom|bonnell core2 corei7 amdfam10h amdfam15h silvermont|slm knl btver1 btver2 amdfam17h knm \
    goldmont goldmont-plus tremont amdfam19h",
    "nehalem westmere sandybridge barcelona shanghai istanbul bdver1 bdver2 bdver3 bdver4 znver1 \
    ivybridge haswell broadwell skylake skylake-avx512 cannonlake icelake-client icelake-server \
    znver2 cascadelake tigerlake cooperlake sapphirerapids alderlake znver3 rocketlake",
];

fn position(list: &str, name: &str) -> Option<i64> {
    (0..)
        .zip(list.split(' '))
        .find(|(_, names)| names.split('|').any(|it| it == name))
        .map(|it| it.0)
}

impl Sema<'_> {
    pub(super) fn processor(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let at = call.at;
        match stem {
            "cpu_init" => {
                return self
                    .call_library("__cpu_indicator_init", Call { args: call.args.clone(), ..*call })
                    .map(Some);
            }
            "cpu_supports" | "cpu_is" => {}
            _ => return Ok(None),
        }
        let Some(wanted) = self.as_string(call.exactly::<1>(name)?[0]) else {
            return fail(at, format!("`{name}` needs a string literal"));
        };
        let wanted = String::from_utf8_lossy(wanted).into_owned();
        let unknown = || Fault::new(at, format!("`{name}` does not know `{wanted}`"));
        let (found, expected) = if stem == "cpu_is" {
            let model =
                (0..).zip(MODELS).find_map(|(word, list)| Some((word, position(list, &wanted)?)));
            let (word, index) = model.ok_or_else(unknown)?;
            (self.word_of("__cpu_model", word, at), self.int(index + 1, Ty::UINT, at))
        } else {
            let bit = position(FEATURES, &wanted)
                .ok_or_else(|| unknown().suggest(&wanted, FEATURES.split(' ')))?;
            let word = match bit / 32 {
                0 => self.word_of("__cpu_model", 3, at),
                word => self.word_of("__cpu_features2", word - 1, at),
            };
            let mask = self.int(1i64 << (bit % 32), Ty::UINT, at);
            (self.arithmetic(Op::And, word, mask, Ty::UINT, at), mask)
        };
        Ok(Some(self.arithmetic(Op::Compare(Cond::Eq), found, expected, Ty::INT, at)))
    }

    fn word_of(&mut self, variable: &str, index: i64, at: Pos) -> ExprId {
        let declare = || self.globals.add(Global::new(variable, Ty::UINT, Linkage::External, at));
        let id = *self.library.entry(variable.to_owned()).or_insert_with(declare);
        let word = self.add(Form::Object(Base::Global(id), 4 * index), Ty::UINT, at);
        self.add(Form::Load(word), Ty::UINT, at)
    }
}
