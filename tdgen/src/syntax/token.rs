//! Tokens.

use crate::store::{Op, Symbol};

macro_rules! tokens {
    (keywords { $($keyword:ident = $word:literal,)* } punctuation { $($mark:ident = $byte:literal,)* }) => {
        #[derive(Clone, Copy, PartialEq, Debug)]
        #[repr(u32)]
        pub enum Token {
            Name(Symbol),
            /// `$name`
            Label(Symbol),
            Str(Symbol),
            /// `[{ … }]`
            CodeBlock(Symbol),
            Number(i64),
            /// `0b…`, and how many digits it has.
            Binary(i64, u32),
            Bang(Op),
            Ellipsis,
            End,
            $($keyword,)*
            $($mark,)*
        }

        /// These are interned first, so a keyword's symbol is its index.
        pub const KEYWORDS: &[(&str, Token)] = &[$(($word, Token::$keyword)),*];

        impl Token {
            pub const fn punctuation(byte: u8) -> Option<Token> {
                match byte {
                    $($byte => Some(Token::$mark),)*
                    _ => None,
                }
            }

            /// How a keyword or a punctuation mark is written.
            pub fn spelling(self) -> Option<String> {
                match self {
                    $(Token::$keyword => Some($word.to_owned()),)*
                    $(Token::$mark => Some(char::from($byte).to_string()),)*
                    Token::Ellipsis => Some("...".to_owned()),
                    _ => None,
                }
            }
        }
    };
}

tokens! {
    keywords {
        Assert = "assert",
        Bit = "bit",
        Bits = "bits",
        Class = "class",
        Code = "code",
        Dag = "dag",
        Def = "def",
        Defm = "defm",
        Defset = "defset",
        Deftype = "deftype",
        Defvar = "defvar",
        Dump = "dump",
        Else = "else",
        False = "false",
        Field = "field",
        Foreach = "foreach",
        If = "if",
        In = "in",
        Include = "include",
        Int = "int",
        Let = "let",
        List = "list",
        Multiclass = "multiclass",
        String = "string",
        Then = "then",
        True = "true",
    }
    punctuation {
        Minus = b'-',
        Plus = b'+',
        OpenSquare = b'[',
        CloseSquare = b']',
        OpenBrace = b'{',
        CloseBrace = b'}',
        OpenParen = b'(',
        CloseParen = b')',
        Less = b'<',
        Greater = b'>',
        Colon = b':',
        Semicolon = b';',
        Comma = b',',
        Dot = b'.',
        Equals = b'=',
        Question = b'?',
        Paste = b'#',
    }
}
