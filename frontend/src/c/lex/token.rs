//! Tokens, and how keywords and punctuators are spelt.

use tdcc_ir::Line;

use super::{Name, Names};
use crate::c::Standard;

/// Where a token starts, in a file or in a macro's expansion. Only `Places` can read one.
pub type Pos = u32;

/// One token.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Tok,
    pub flags: u8,
    /// The spelling of an identifier or a keyword. With [`Token::LITERAL`], it is an index.
    pub name: Name,
    pub start: Pos,
    pub line: Line,
}

impl Token {
    /// White space stands before it.
    pub const SPACED: u8 = 1;
    pub const STARTS_LINE: u8 = 2;
    /// What a macro's result takes over from the macro's name.
    pub const SPACING: u8 = Token::SPACED | Token::STARTS_LINE;
    /// It names a macro, but stood within that macro's own expansion.
    pub const PAINTED: u8 = 4;
    /// Its spelling is among the lexer's literals.
    pub const LITERAL: u8 = 8;

    /// The end of the input, at no place.
    pub const END: Token = Token {
        kind: Tok::End,
        flags: 0,
        name: Name::EMPTY,
        start: 0,
        line: Line { file: 0, number: 0 },
    };

    /// Its text.
    #[inline]
    pub fn spelling<'a>(self, names: &Names<'a>, literals: &[&'a [u8]]) -> &'a [u8] {
        match self.kind {
            _ if self.has(Token::LITERAL) => literals[self.name.as_u32() as usize],
            kind if kind.is_word() => names.bytes(self.name),
            kind => kind.text().as_bytes(),
        }
    }

    #[inline]
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// This token as the piece with this index of an expansion whose first piece is at `place`.
    #[inline]
    pub fn at(self, place: Token, index: usize) -> Token {
        Token { start: place.start + index as Pos, line: place.line, ..self }
    }
}

macro_rules! tokens {
    (
        punctuators { $($punctuator:ident $text:literal)* }
        keywords { $($keyword:ident $($spelling:literal)|+)* }
    ) => {
        /// What kind a token is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Tok {
            End,
            /// Text that is no token. The parser reports it when it gets there.
            Invalid,
            /// Within the preprocessor: the result of the macro of this name ends here.
            MacroEnd,
            /// Within the preprocessor: the rest of an `#embed`.
            MoreBytes,
            Number,
            Character,
            String,
            $($punctuator,)*
            Identifier,
            $($keyword,)*
        }

        const KEYWORDS: &[(&str, Tok)] = &[$($(($spelling, Tok::$keyword),)+)*];

        impl Tok {
            /// The usual spelling of a punctuator or a keyword.
            pub fn text(self) -> &'static str {
                match self {
                    $(Tok::$punctuator => $text,)*
                    $(Tok::$keyword => [$($spelling),+][0],)*
                    _ => "",
                }
            }
        }
    };
}

tokens! {
    punctuators {
        LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
        Comma "," Semicolon ";" Colon ":" Question "?" Dot "." Arrow "->" Ellipsis "..."
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Amp "&" Pipe "|" Caret "^"
        Shl "<<" Shr ">>" Tilde "~" Bang "!" Increment "++" Decrement "--" AndAnd "&&" OrOr "||"
        Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" Equal "==" NotEqual "!="
        Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/="
        PercentAssign "%=" AmpAssign "&=" PipeAssign "|=" CaretAssign "^="
        ShlAssign "<<=" ShrAssign ">>=" Hash "#" HashHash "##"
    }
    keywords {
        Break "break" Case "case" Continue "continue" Default "default" Do "do" Else "else"
        For "for" Goto "goto" If "if" Return "return" Switch "switch" While "while"
        Asm "asm" | "__asm" | "__asm__"
        Label "__label__"
        Extension "__extension__"
        Sizeof "sizeof"
        Alignof "_Alignof" | "__alignof" | "__alignof__" | "alignof"
        Generic "_Generic"
        StaticAssert "_Static_assert" | "static_assert"
        Real "__real__" | "__real"
        Imag "__imag__" | "__imag"
        True "true" False "false" Nullptr "nullptr"

        // From here on, each starts a declaration.
        Typedef "typedef" Extern "extern" Static "static" Auto "auto" Register "register"
        ThreadLocal "_Thread_local" | "__thread" | "thread_local"
        Constexpr "constexpr"
        Inline "inline" | "__inline" | "__inline__"
        Noreturn "_Noreturn"
        Alignas "_Alignas" | "alignas"
        Attribute "__attribute__" | "__attribute"
        Const "const" | "__const" | "__const__"
        Volatile "volatile" | "__volatile" | "__volatile__"
        Restrict "restrict" | "__restrict" | "__restrict__"
        Atomic "_Atomic"
        Struct "struct" Union "union" Enum "enum"
        Typeof "typeof" | "__typeof" | "__typeof__"
        TypeofUnqual "typeof_unqual" | "__typeof_unqual" | "__typeof_unqual__"
        AutoType "__auto_type"
        BitInt "_BitInt"
        Void "void" Bool "_Bool" | "bool" Char "char" Short "short" Int "int" Long "long"
        Int128 "__int128" Float "float" Double "double"
        Signed "signed" | "__signed" | "__signed__"
        Unsigned "unsigned"
        Complex "_Complex" | "__complex" | "__complex__"
    }
}

impl Tok {
    /// How tightly a binary operator binds, or 0 for any other token.
    #[inline]
    pub fn precedence(self) -> u8 {
        match self {
            Tok::OrOr => 1,
            Tok::AndAnd => 2,
            Tok::Pipe => 3,
            Tok::Caret => 4,
            Tok::Amp => 5,
            Tok::Equal | Tok::NotEqual => 6,
            Tok::Less | Tok::Greater | Tok::LessEqual | Tok::GreaterEqual => 7,
            Tok::Shl | Tok::Shr => 8,
            Tok::Plus | Tok::Minus => 9,
            Tok::Star | Tok::Slash | Tok::Percent => 10,
            _ => 0,
        }
    }

    /// Whether this is an identifier or a keyword.
    pub fn is_word(self) -> bool {
        self >= Tok::Identifier
    }

    /// Whether this is a keyword among a declaration's specifiers.
    pub fn is_specifier(self) -> bool {
        self >= Tok::Typedef
    }
}

/// The keywords of a version of C.
pub fn keywords(standard: Standard) -> impl Iterator<Item = (&'static str, Tok)> {
    KEYWORDS.iter().copied().filter(move |&(spelling, _)| match spelling {
        "asm" => standard.gnu,
        "typeof" => standard.gnu || standard.year >= 2023,
        "inline" => standard.gnu || standard.year >= 1999,
        "restrict" => standard.year >= 1999,
        "alignas" | "alignof" | "bool" | "constexpr" | "false" | "nullptr" | "static_assert"
        | "thread_local" | "true" | "typeof_unqual" => standard.year >= 2023,
        _ => true,
    })
}
