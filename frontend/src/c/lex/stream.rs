//! Carries tokens from the [`Lexer`] to the parser in batches, so that the two can run side by side.
//!
//! The lexer asks the parser nothing. All that the parser needs to know travels with the tokens: new
//! spellings with the batch that first uses them, and each pragma and message with the token that
//! follows it. So the parser sees the same, however far the lexer has run ahead.

use std::{
    collections::VecDeque,
    sync::{
        Mutex,
        mpsc::{TrySendError, sync_channel},
    },
};

use super::{Lexer, Name, Names, Pos, Tok, Token};
use crate::c::{
    Options,
    error::{Fault, Faults, Result},
    pragma::Pragmas,
};

/// The first batches are small, so that the parser starts soon. Later ones wake it less often.
const FIRST_BATCH: usize = 512;
const LARGEST_BATCH: usize = 8192;
/// How far the lexer may run ahead.
const WAITING_BATCHES: usize = 12;

/// What the lexer meets between tokens.
pub enum Note {
    Warning(Box<Fault>),
    Error(Box<Fault>),
    /// An error that ends the input.
    LastError(Box<Fault>),
    Pragma(String, Pos),
}

/// Tokens, with what has been added to the lexer's tables since the batch before.
struct Batch<'a> {
    tokens: Vec<Token>,
    /// Each with the index of the token after it.
    notes: VecDeque<(usize, Note)>,
    names: Vec<&'a str>,
    literals: Vec<&'a [u8]>,
    files: Vec<String>,
    dependency_count: usize,
}

/// How much of each table has gone into batches.
#[derive(Default)]
struct Sent {
    tokens: usize,
    names: usize,
    literals: usize,
    files: usize,
}

impl<'a> Lexer<'a> {
    /// Has `parse` read the whole input. If this thread is in a rayon pool, another may do that.
    pub fn feed<T: Send>(&mut self, parse: impl FnOnce(Tokens) -> T + Send) -> T {
        let (options, mut sent) = (self.options, Sent::default());
        if rayon::current_thread_index().is_none() || rayon::current_num_threads() == 1 {
            return parse(Tokens::new(options, &mut || self.batch(&mut sent)));
        }
        let (sender, receiver) = sync_channel::<Batch<'a>>(WAITING_BATCHES);
        let task = Mutex::new(Some((parse, receiver)));
        let claim = || task.lock().expect("nothing panics under this lock").take();
        let mut stolen = None;
        let own = rayon::in_place_scope(|scope| {
            let sender = sender;
            scope.spawn(|_| {
                stolen = claim().map(|(parse, receiver)| {
                    let mut supply = || receiver.recv().expect("the last batch holds the end");
                    parse(Tokens::new(options, &mut supply))
                })
            });
            loop {
                let batch = self.batch(&mut sent);
                let is_last = ends_input(&batch.tokens);
                let is_wanted = match sender.try_send(batch) {
                    // Waiting is safe only for a parser that has started.
                    Err(TrySendError::Full(batch)) => match claim() {
                        Some((parse, receiver)) => {
                            let mut waiting = receiver.try_iter().chain([batch]);
                            let mut supply =
                                || waiting.next().unwrap_or_else(|| self.batch(&mut sent));
                            return Some(parse(Tokens::new(options, &mut supply)));
                        }
                        None => sender.send(batch).is_ok(),
                    },
                    result => result.is_ok(),
                };
                if is_last || !is_wanted {
                    return None;
                }
            }
        });
        own.or(stolen).expect("one thread claims the task")
    }

    fn batch(&mut self, sent: &mut Sent) -> Batch<'a> {
        let size = (sent.tokens / 16).clamp(FIRST_BATCH, LARGEST_BATCH);
        let (mut tokens, mut notes) = (Vec::with_capacity(size), VecDeque::new());
        loop {
            let token = self.next_to_compile();
            if !self.notes.is_empty() {
                notes.extend(self.notes.drain(..).map(|note| (tokens.len(), note)));
            }
            tokens.push(token);
            if token.kind == Tok::End || tokens.len() == size {
                break;
            }
        }
        sent.tokens += size;
        Batch {
            tokens,
            notes,
            names: unsent(self.names.texts(), &mut sent.names),
            literals: unsent(&self.literals, &mut sent.literals),
            files: unsent(&self.files.paths, &mut sent.files),
            dependency_count: self.includes.dependencies.len(),
        }
    }
}

fn unsent<T: Clone>(all: &[T], sent: &mut usize) -> Vec<T> {
    all[std::mem::replace(sent, all.len())..].to_vec()
}

fn ends_input(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(|last| last.kind == Tok::End)
}

/// The parser's place among a unit's tokens, with what the directives before it said.
pub struct Tokens<'a> {
    pub options: &'a Options,
    pub names: Names<'a>,
    /// The paths that lines refer to.
    pub files: Vec<String>,
    pub pragmas: Pragmas,
    /// Those of the lexer and of the parser.
    pub faults: Faults,
    /// How many of the lexer's dependencies the batches so far have come from.
    pub dependency_count: usize,
    literals: Vec<&'a [u8]>,
    supply: &'a mut dyn FnMut() -> Batch<'a>,
    batch: Vec<Token>,
    notes: VecDeque<(usize, Note)>,
    /// The index of the next token, and that of the next note or of the batch's end.
    next: usize,
    stop: usize,
}

impl<'a> Tokens<'a> {
    fn new(options: &'a Options, supply: &'a mut dyn FnMut() -> Batch<'a>) -> Tokens<'a> {
        Tokens {
            options,
            names: Names::default(),
            files: Vec::new(),
            pragmas: Pragmas::default(),
            faults: Faults::new(options.max_errors),
            dependency_count: 0,
            literals: Vec::with_capacity(Name::ROOM),
            supply,
            batch: Vec::new(),
            notes: VecDeque::new(),
            next: 0,
            stop: 0,
        }
    }

    /// Reads one token. After the last, it gives [`Tok::End`] for ever.
    #[inline]
    pub fn next(&mut self) -> Token {
        if self.next == self.stop {
            self.catch_up();
        }
        self.next += 1;
        self.batch[self.next - 1]
    }

    #[cold]
    fn catch_up(&mut self) {
        if self.next == self.batch.len() && ends_input(&self.batch) {
            self.next -= 1;
        } else if self.next == self.batch.len() {
            let batch = (self.supply)();
            self.names.append(&batch.names);
            self.literals.extend(batch.literals);
            self.files.extend(batch.files);
            self.dependency_count = batch.dependency_count;
            (self.batch, self.notes, self.next) = (batch.tokens, batch.notes, 0);
        }
        while let Some((_, note)) = self.notes.pop_front_if(|note| note.0 == self.next) {
            match note {
                Note::Warning(_) if self.faults.is_halted => {}
                Note::Warning(fault) => self.faults.warnings.push(*fault),
                Note::Error(fault) => self.faults.add_error(fault),
                Note::LastError(fault) => self.faults.add_last_error(*fault),
                Note::Pragma(text, at) => self.pragmas.apply(&text, at),
            }
        }
        self.stop = self.notes.front().map_or(self.batch.len(), |note| note.0);
        self.end_if_halted();
    }

    /// Notes an error, after which reading goes on.
    #[cold]
    pub fn report(&mut self, result: Result<()>) {
        result.unwrap_or_else(|fault| self.faults.add_error(fault));
        self.end_if_halted();
    }

    fn end_if_halted(&mut self) {
        if self.faults.is_halted {
            (self.batch, self.next, self.stop) = (vec![Token::END], 0, 1);
            self.notes.clear();
        }
    }

    /// The text of a token.
    #[inline]
    pub fn spelling(&self, token: Token) -> &'a [u8] {
        token.spelling(&self.names, &self.literals)
    }
}
