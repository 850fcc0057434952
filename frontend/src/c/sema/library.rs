//! What is known about the C library without its headers: the types that `__builtin_` forms and
//! undeclared calls need, and the calls that are cheaper as operations.

use tdcc_ir::{Cond, Op};

use super::{Call, Sema};
use crate::c::{
    error::Result,
    float::Real,
    globals::{Global, GlobalId, Linkage, State},
    lex::Pos,
    tree::{Builtin, ExprId, Form},
    types::{CONST, Prototype, Ty, VOLATILE},
};

/// Each type is a letter, the result's first: `v`oid, `b`ool, `i`nt, `l`ong, `L`ong long, si`z`e_t, `s`tring,
/// `p`ointer, pointer to `c`onstant, `h`alf, `f`loat, `d`ouble, long `D`ouble, `q`uad, and `.` for more.
const FUNCTIONS: &[(&str, &str)] = &[
    ("v", "abort"),
    ("vi", "exit _exit _Exit"),
    ("vp", "free"),
    ("ip", "_setjmp"),
    ("vpi", "_longjmp"),
    ("pz", "malloc alloca"),
    ("pzz", "calloc aligned_alloc"),
    ("ppz", "realloc"),
    ("ii", "abs putchar toupper tolower isalpha isdigit isspace isalnum isupper islower isxdigit"),
    ("ll", "labs imaxabs"),
    ("LL", "llabs"),
    ("ppcz", "memcpy memmove mempcpy"),
    ("ppczz", "__memcpy_chk __memmove_chk __mempcpy_chk"),
    ("ppiz", "memset"),
    ("ppizz", "__memset_chk"),
    ("pciz", "memchr"),
    ("iccz", "memcmp bcmp strncmp strncasecmp"),
    ("vpz", "bzero"),
    ("vcpz", "bcopy"),
    ("zc", "strlen"),
    ("zcz", "strnlen"),
    ("zcc", "strspn strcspn"),
    ("icc", "strcmp strcasecmp"),
    ("sc", "strdup"),
    ("scz", "strndup"),
    ("sci", "strchr strrchr index rindex"),
    ("scc", "strstr strpbrk"),
    ("spc", "strcpy strcat stpcpy"),
    ("spcz", "strncpy strncat stpncpy __strcpy_chk __strcat_chk __stpcpy_chk"),
    ("spczz", "__strncpy_chk __strncat_chk __stpncpy_chk"),
    ("ic", "puts"),
    ("ic.", "printf"),
    ("ipc.", "fprintf sprintf"),
    ("ipzc.", "snprintf"),
    ("ipizc.", "__sprintf_chk"),
    ("ipzizc.", "__snprintf_chk"),
    ("icp", "vprintf fputs vscanf"),
    ("ipcp", "vfprintf vsprintf"),
    ("ipzcp", "vsnprintf"),
    ("ipizcp", "__vsprintf_chk"),
    ("ipzizcp", "__vsnprintf_chk"),
    ("iip", "fputc putc"),
    ("zczzp", "fwrite"),
    ("iic.", "__printf_chk"),
    ("ipic.", "__fprintf_chk"),
    ("iicp", "__vprintf_chk"),
    ("ipicp", "__vfprintf_chk"),
    ("ic.", "scanf"),
    ("icc.", "sscanf"),
    ("ii", "isprint ispunct iscntrl isgraph isblank isascii toascii"),
    ("ipzz", "posix_memalign"),
    ("i", "__cpu_indicator_init"),
    ("vzcpi", "__atomic_load"),
    ("vzcci", "__atomic_store"),
    ("vzccpi", "__atomic_exchange"),
    ("bzcpcii", "__atomic_compare_exchange"),
    ("fh", "__extendhfsf2"),
    ("hf", "__truncsfhf2"),
    ("hd", "__truncdfhf2"),
    ("hD", "__truncxfhf2"),
    ("hq", "__trunctfhf2"),
    ("ffi", "__powisf2"),
    ("ddi", "__powidf2"),
    ("DDi", "__powixf2"),
];

/// Those that also exist with the suffixes `f` and `l`, which choose the type `r`eal,
/// and that of comple`x` numbers.
const MATH_FUNCTIONS: &[(&str, &str)] = &[
    ("rr", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1"),
    ("rr", "log log2 log10 log1p logb sqrt cbrt fabs floor ceil trunc round rint nearbyint"),
    ("rr", "erf erfc lgamma tgamma"),
    ("rrr", "pow fmod atan2 hypot fmin fmax fdim remainder copysign nextafter"),
    ("rrrr", "fma"),
    ("rri", "ldexp scalbn"),
    ("rrp", "frexp modf"),
    ("ir", "ilogb"),
    ("lr", "lround lrint"),
    ("Lr", "llround llrint"),
    ("rr", "roundeven significand j0 j1 y0 y1 gamma"),
    ("rir", "jn yn"),
    ("rrD", "nexttoward"),
    ("rrl", "scalbln"),
    ("rrrp", "remquo"),
    ("vrpp", "sincos"),
    ("rx", "cabs carg"),
    ("xx", "csqrt cexp clog cproj csin ccos ctan casin cacos catan"),
    ("xx", "csinh ccosh ctanh casinh cacosh catanh"),
    ("xxx", "cpow"),
];

/// Splits the name of a mathematical function into what `find` makes of its stem, and its type.
pub(super) fn with_float_suffix<T>(
    name: &str,
    find: impl Fn(&str) -> Option<T>,
) -> Option<(T, Ty)> {
    const SUFFIXES: [(&str, Ty); 9] = [
        ("", Ty::DOUBLE),
        ("f", Ty::FLOAT),
        ("l", Ty::LONG_DOUBLE),
        ("f32", Ty::FLOAT32),
        ("f64", Ty::FLOAT64),
        ("f32x", Ty::FLOAT32X),
        ("f64x", Ty::FLOAT64X),
        ("f128", Ty::FLOAT128),
        ("q", Ty::FLOAT128),
    ];
    SUFFIXES.into_iter().find_map(|(suffix, ty)| Some((find(name.strip_suffix(suffix)?)?, ty)))
}

/// The IR operation that does what a function does, but for its result.
pub(super) fn memory_operation(name: &str) -> Option<Op> {
    match name {
        "memcpy" => Some(Op::MemCopy),
        "memmove" => Some(Op::MemMove),
        "memset" => Some(Op::MemSet),
        _ => None,
    }
}

fn letters(table: &[(&'static str, &str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(_, names)| names.split(' ').any(|it| it == name)).map(|entry| entry.0)
}

impl Sema<'_> {
    /// The type of a function of the library.
    pub fn library_type(&mut self, name: &str) -> Option<Ty> {
        let plain = match name {
            "__mulsc3" | "__divsc3" => Some(("xrrrr", Ty::FLOAT)),
            "__muldc3" | "__divdc3" => Some(("xrrrr", Ty::DOUBLE)),
            "__mulxc3" | "__divxc3" => Some(("xrrrr", Ty::LONG_DOUBLE)),
            "__multc3" | "__divtc3" => Some(("xrrrr", Ty::FLOAT128)),
            _ => letters(FUNCTIONS, name).map(|letters| (letters, Ty::DOUBLE)),
        };
        let (letters, real) =
            plain.or(with_float_suffix(name, |it| letters(MATH_FUNCTIONS, it)))?;
        let mut types = letters.trim_end_matches('.').chars().map(|letter| match letter {
            'v' => Ty::VOID,
            'b' => Ty::BOOL,
            'i' => Ty::INT,
            'l' => Ty::LONG,
            'L' => Ty::LLONG,
            'z' => Ty::ULONG,
            'h' => Ty::FLOAT16,
            'q' => Ty::FLOAT128,
            'f' => Ty::FLOAT,
            'd' => Ty::DOUBLE,
            'D' => Ty::LONG_DOUBLE,
            'r' => real,
            'x' => self.types.complex(real),
            's' => self.types.pointer(Ty::CHAR),
            'c' => self.types.pointer(Ty::VOID.with(CONST | VOLATILE)),
            _ => Ty::VOID_POINTER,
        });
        let (result, params) = (types.next()?, types.collect());
        let variadic = letters.ends_with('.');
        Some(self.types.function(Prototype { variadic, ..Prototype::new(result, params) }))
    }

    /// The function that `__builtin_` and this name stands for.
    pub fn library_function(&mut self, name: &str, at: Pos) -> Option<GlobalId> {
        if let Some(&id) = self.library.get(name) {
            return Some(id);
        }
        let mut global = Global::new(name, self.library_type(name)?, Linkage::External, at);
        global.properties.no_return =
            matches!(name, "abort" | "exit" | "_exit" | "_Exit" | "_longjmp");
        global.properties.returns_twice = name == "_setjmp";
        global.properties.alloc_size = match name {
            "malloc" => Some((0, None)),
            "calloc" => Some((0, Some(1))),
            "realloc" | "aligned_alloc" => Some((1, None)),
            _ => None,
        };
        let id = self.globals.add(global);
        self.library.insert(name.to_owned(), id);
        Some(id)
    }

    /// A call of one of the functions that are listed here.
    pub(super) fn call_library(&mut self, name: &str, call: Call) -> Result<ExprId> {
        let function = self.library_function(name, call.at).expect("it is listed");
        let callee = self.global(function, call.at);
        self.call(callee, call)
    }

    /// An operation that does what a checked call of a function of the library would.
    pub(super) fn known_call(
        &mut self,
        id: GlobalId,
        callee: ExprId,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let global = &self.globals[id];
        if global.linkage != Linkage::External || !matches!(global.state, State::Declared) {
            return Ok(None);
        }
        let name = global.link_name();
        if !self.options.builtins && self.library.get(name) != Some(&id) {
            return Ok(None);
        }
        let op = match name {
            _ if let Some(op) = memory_operation(name) => op,
            "alloca" => Op::Alloca,
            "abs" | "labs" | "llabs" => Op::Abs,
            "fabs" | "fabsf" | "fabsl" | "fabsf128" | "fabsq" => Op::FAbs,
            "sqrt" | "sqrtf" => Op::FSqrt,
            "strlen" if let [text] = call.args[..] => {
                let length = self.as_string(text).map(|text| text.len() as u64);
                return Ok(length.map(|length| self.int(length, Ty::ULONG, call.at)));
            }
            _ => return Ok(None),
        };
        let Some(result) = self.is_declared_as_usual(id, callee, call) else { return Ok(None) };
        Ok(Some(match (op, &call.args[..]) {
            (Op::Alloca, args) => {
                self.body.allocas += 1;
                self.builtin(Builtin::Op(op), args, result, call.at)
            }
            (Op::FSqrt, &[value]) => self.square_root(callee, value, call),
            (_, &[value]) => self.unary(op, value, call.at),
            // Inlining may yet make the length a constant.
            (_, &[to, from, length]) => {
                let (compute, to) = self.save(to);
                let from = if op == Op::MemSet { self.convert(from, Ty::UCHAR) } else { from };
                let fill = self.builtin(Builtin::Op(op), &[to, from, length], Ty::VOID, call.at);
                let to = self.convert(to, result);
                let effects = self.then(compute, fill);
                self.then(effects, to)
            }
            _ => return Ok(None),
        }))
    }

    /// The type of a call's result, if it and the arguments are held as the library's would be.
    fn is_declared_as_usual(&mut self, id: GlobalId, callee: ExprId, call: &Call) -> Option<Ty> {
        let name = self.globals[id].link_name().to_owned();
        let usual = self.library_function(&name, call.at)?;
        let usual = self.types.prototype(self.globals[usual].ty)?;
        let result = self.types.prototype(self.types.pointee(self.ty(callee))?)?.result;
        let is_alike =
            |a: Ty, b: Ty| a == b || self.types.pointee(a).and(self.types.pointee(b)).is_some();
        let mut pairs = call.args.iter().zip(&usual.params);
        let is_usual = call.args.len() == usual.params.len()
            && pairs.all(|(&arg, &param)| is_alike(self.ty(arg), param))
            && is_alike(result, usual.result);
        is_usual.then_some(result)
    }

    /// Only for a negative number does the library do more than the instruction: it sets `errno`.
    fn square_root(&mut self, callee: ExprId, value: ExprId, call: &Call) -> ExprId {
        let (ty, at) = (self.ty(value), call.at);
        let (compute, value) = self.save(value);
        let zero = self.add(Form::Float(Real::from_bits(0, ty.precision())), ty, at);
        let is_negative = self.arithmetic(Op::Compare(Cond::FLt), value, zero, Ty::INT, at);
        let fast = self.unary(Op::FSqrt, value, at);
        if self.truth(is_negative) == Some(false) {
            return fast;
        }
        let is_negative = self.add(Form::Expect(is_negative, false), Ty::INT, at);
        let slow = self.plain_call(callee, &[value], ty, call);
        let root = self.add(Form::Conditional(is_negative, slow, fast), ty, at);
        self.then(compute, root)
    }
}
