//! Takes tokens from the [`Stream`], which runs on a thread of its own, to the parser.
//!
//! No token depends on a value, so the stream needs nothing of the parser. It has its own symbols,
//! and each batch brings the words and the files that are new.

use super::stream::Stream;
use super::token::Token;
use crate::error::Result;
use crate::loader::{Found, Loader};
use crate::source::{Pos, SourceFile};
use crate::store::{Store, Symbol, Words};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

/// The first batches are small, so that the parser starts soon. Later ones wake the stream less often.
const FIRST_BATCH: usize = 256;
const LARGEST_BATCH: usize = 4096;
const WAITING_BATCHES: usize = 4;

struct Batch {
    tokens: Vec<(Token, Pos)>,
    words: Words,
    files: Vec<Arc<SourceFile>>,
}

/// The tokens of some root files, each with its [`Token::End`].
pub struct Feed {
    batches: Receiver<Result<Batch>>,
    tokens: std::vec::IntoIter<(Token, Pos)>,
    /// The store's symbol for each of the stream's.
    symbols: Vec<Symbol>,
}

impl Feed {
    /// Has `parse` read `roots`. Also gives the files on disk that were included.
    pub fn run<T>(
        loader: &Loader,
        roots: &[Found],
        parse: impl FnOnce(Feed) -> T,
    ) -> std::io::Result<(T, Vec<PathBuf>)> {
        let (sender, batches) = sync_channel(WAITING_BATCHES);
        std::thread::scope(|scope| {
            let stream = std::thread::Builder::new().spawn_scoped(scope, move || {
                let mut stream = Stream::new(loader);
                if let Err(error) = send_all(&mut stream, roots, &sender) {
                    let _ = sender.send(Err(error));
                }
                stream.included
            })?;
            let result = parse(Feed { batches, tokens: Default::default(), symbols: Vec::new() });
            Ok((result, stream.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
        })
    }

    /// The next token of this batch.
    #[inline]
    pub fn next(&mut self) -> Option<(Token, Pos)> {
        self.tokens.next()
    }

    /// Waits for the next batch, and gives its first token.
    #[cold]
    pub fn refill(&mut self, store: &mut Store) -> Result<(Token, Pos)> {
        let Batch { mut tokens, words, files } =
            self.batches.recv().expect("nothing is read past an error or the last end")?;
        self.symbols.extend(words.iter().map(|word| store.symbols.intern(word)));
        files.into_iter().for_each(|file| store.sources.push(file));
        for (token, _) in &mut tokens {
            if let Token::Name(it) | Token::Label(it) | Token::Str(it) | Token::CodeBlock(it) =
                token
            {
                *it = self.symbols[it.0 as usize];
            }
        }
        self.tokens = tokens.into_iter();
        self.next().map_or_else(|| self.refill(store), Ok)
    }
}

/// An error comes after the tokens before it, since the parser may find an earlier one among them.
fn send_all(
    stream: &mut Stream,
    roots: &[Found],
    sender: &SyncSender<Result<Batch>>,
) -> Result<()> {
    let (mut size, mut sent_words, mut sent_files) = (FIRST_BATCH, 0, 0);
    for root in roots {
        stream.open(root.clone())?;
        while stream.is_open() {
            let mut tokens = Vec::with_capacity(size);
            let outcome = stream.fill(&mut tokens, size);
            let words = stream.symbols.words_from(sent_words);
            let files = stream.sources.files[sent_files..].to_vec();
            (sent_words, sent_files) = (stream.symbols.count(), stream.sources.files.len());
            size = LARGEST_BATCH.min(2 * size);
            if sender.send(Ok(Batch { tokens, words, files })).is_err() {
                return Ok(());
            }
            outcome?;
        }
    }
    Ok(())
}
