//! The tokens and the grammar of expressions. Kernel bodies are parsed with the same tokens.

use super::Operator;
use crate::error::{excerpt, suggest};

/// How deep brackets, signs and choices may nest.
const MAX_DEPTH: usize = 32;
/// The most numbers, names and bracketed parts in one expression.
const MAX_TERMS: usize = 256;

/// Binary operators with their precedence, which is that of C.
const OPERATORS: [(&str, u8, Operator); 15] = [
    ("|", 3, Operator::Or),
    ("&", 4, Operator::And),
    ("==", 5, Operator::Equal),
    ("!=", 5, Operator::Unequal),
    ("<", 6, Operator::Less),
    ("<=", 6, Operator::AtMost),
    (">", 6, Operator::Greater),
    (">=", 6, Operator::AtLeast),
    ("<<", 7, Operator::ShiftLeft),
    (">>", 7, Operator::ShiftRight),
    ("+", 8, Operator::Add),
    ("-", 8, Operator::Subtract),
    ("*", 9, Operator::Multiply),
    ("/", 9, Operator::Divide),
    ("%", 9, Operator::Remainder),
];
const OR_ELSE: u8 = 1;
const AND_THEN: u8 = 2;
const POWER: u8 = 10;

const FUNCTIONS: [(&str, Operator); 5] = [
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("ceil_div", Operator::CeilDivide),
    ("xor", Operator::Xor),
    ("divisor", Operator::Divisor),
];

const PAIRS: [&str; 8] = ["==", "!=", "<=", ">=", "<<", ">>", "&&", "||"];

pub(super) type Parsed<T> = Result<T, String>;

/// Whether text can name a value in an expression.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether text is C's name for an infinity or for no number, as a `double` or a `float`.
pub(super) fn is_non_finite(name: &str) -> bool {
    ["INFINITY", "NAN"].contains(&name.strip_suffix('f').unwrap_or(name))
}

pub(super) fn is_literal(token: &str) -> bool {
    let digits = token.strip_prefix('.').unwrap_or(token);
    digits.starts_with(|first: char| first.is_ascii_digit()) || is_non_finite(token)
}

/// What the parts of an expression come to: a tree, or a value.
pub(crate) trait Meaning {
    type Term;

    fn integer(&self, value: i64) -> Self::Term;

    fn number(&self, token: &str) -> Parsed<Self::Term>;

    fn name(&self, name: &str) -> Parsed<Self::Term>;

    fn binary(&self, operator: Operator, left: Self::Term, right: Self::Term) -> Self::Term;

    fn negative(&self, term: Self::Term) -> Self::Term {
        self.binary(Operator::Subtract, self.integer(0), term)
    }

    /// `condition ? then : otherwise`, which `&&` and `||` also become.
    fn choice(&self, parts: [Self::Term; 3]) -> Self::Term;

    /// A function that is no [`Operator`]. `draws` counts the calls of `random`, this one included.
    fn call(&self, name: &str, arguments: Vec<Self::Term>, draws: i64) -> Parsed<Self::Term>;

    /// Whether `^` is `pow`. Among integers, a reader could as well take it for C's exclusive or.
    fn has_power(&self) -> bool {
        false
    }
}

pub(super) fn unknown_name<'a>(
    name: &str,
    known: impl ExactSizeIterator<Item = &'a String>,
) -> String {
    let name = excerpt(name);
    match known.len() {
        0 => format!("expected a number, found `{name}`"),
        _ => format!(
            "unknown name `{name}`; {}",
            suggest(&name, known.map(String::as_str))
        ),
    }
}

pub(super) fn unknown_function(
    name: &str,
    further: impl IntoIterator<Item = &'static str>,
) -> String {
    let known = FUNCTIONS.iter().map(|(known, _)| *known).chain(further);
    format!(
        "unknown function `{}`; {}",
        excerpt(name),
        suggest(name, known)
    )
}

pub(super) fn arity<T, const N: usize>(function: &str, arguments: Vec<T>) -> Parsed<[T; N]> {
    let noun = if N == 1 { "argument" } else { "arguments" };
    (arguments.try_into()).map_err(|_| format!("`{function}` takes {N} {noun}"))
}

/// A cursor over tokens. A line break is a token; `#` and `//` start comments.
#[derive(Clone)]
pub(crate) struct Parser<'a> {
    token: &'a str,
    rest: &'a str,
    line: u64,
    depth: usize,
    terms: usize,
    /// The calls of `random` so far.
    draws: i64,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parser = Self {
            token: "",
            rest: text,
            line: 0,
            depth: 0,
            terms: 0,
            draws: 0,
        };
        parser.take();
        parser
    }

    /// Parses text that holds one expression and nothing else.
    pub(super) fn whole_text<M: Meaning>(text: &str, meaning: &M) -> Parsed<M::Term> {
        let text = text.replace('\n', " ");
        let mut parser = Parser::new(&text);
        let term = parser.expression(meaning)?;
        match parser.peek() {
            "" => Ok(term),
            _ => Err(parser.expected("an operator")),
        }
    }

    /// The line of the next token, counted from 0.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        self.token
    }

    pub fn take(&mut self) -> &'a str {
        self.line += u64::from(self.token == "\n");
        let mut text = self
            .rest
            .trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
        if text.starts_with('#') || text.starts_with("//") {
            text = text.trim_start_matches(|c| c != '\n');
        }
        let (token, rest) = text.split_at(token_length(text));
        self.rest = rest;
        std::mem::replace(&mut self.token, token)
    }

    pub(super) fn tokens(mut self) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || Some(self.take()).filter(|token| !token.is_empty()))
    }

    /// The names in the rest of the text that are not those of functions.
    pub fn names(mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        while !self.peek().is_empty() {
            let word = self.take();
            let is_one = word.split('.').all(is_name) && !is_literal(word) && self.peek() != "(";
            names.extend(is_one.then_some(word));
        }
        names
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, token: &str) -> bool {
        let found = self.token == token;
        if found {
            self.take();
        }
        found
    }

    /// Takes this token if nothing but line breaks comes before it.
    pub fn accept_on_any_line(&mut self, token: &str) -> bool {
        let mut ahead = self.clone();
        while ahead.accept("\n") {}
        let found = ahead.accept(token);
        if found {
            *self = ahead;
        }
        found
    }

    pub fn require(&mut self, token: &str) -> Parsed<()> {
        if self.accept(token) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    /// The message for a next token that is not what the grammar needs.
    pub fn expected(&self, what: &str) -> String {
        match self.token {
            "" => format!("expected {what}, found the end"),
            "\n" => format!("expected {what}, found the end of the line"),
            "^" => "`^` is ambiguous: write `1 << 20` for a power of two, or `xor(a, b)`".into(),
            token => format!("expected {what}, found `{}`", excerpt(token)),
        }
    }

    pub fn expression<M: Meaning>(&mut self, meaning: &M) -> Parsed<M::Term> {
        self.terms = 0;
        self.choice(meaning)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "the expression is nested past the limit of {MAX_DEPTH} levels deep"
            ));
        }
        self.depth += 1;
        let term = parse(self);
        self.depth -= 1;
        term
    }

    fn inner<M: Meaning>(&mut self, meaning: &M) -> Parsed<M::Term> {
        self.nested(|parser| parser.choice(meaning))
    }

    fn choice<M: Meaning>(&mut self, meaning: &M) -> Parsed<M::Term> {
        let condition = self.operations(meaning, OR_ELSE)?;
        if !self.accept("?") {
            return Ok(condition);
        }
        let then = self.inner(meaning)?;
        self.require(":")?;
        Ok(meaning.choice([condition, then, self.inner(meaning)?]))
    }

    /// A run of operators of at least this precedence.
    fn operations<M: Meaning>(&mut self, meaning: &M, least: u8) -> Parsed<M::Term> {
        let truth = |term| meaning.binary(Operator::Unequal, term, meaning.integer(0));
        let mut left = self.term(meaning)?;
        loop {
            let found = OPERATORS.iter().find(|(text, ..)| *text == self.token);
            left = if let Some(&(_, rank, operator)) = found.filter(|found| found.1 >= least) {
                self.take();
                meaning.binary(operator, left, self.operations(meaning, rank + 1)?)
            } else if least <= POWER && meaning.has_power() && self.accept("^") {
                meaning.call("pow", vec![left, self.term(meaning)?], self.draws)?
            } else if least <= AND_THEN && self.accept("&&") {
                let right = truth(self.operations(meaning, AND_THEN + 1)?);
                meaning.choice([left, right, meaning.integer(0)])
            } else if least <= OR_ELSE && self.accept("||") {
                let right = truth(self.operations(meaning, OR_ELSE + 1)?);
                meaning.choice([left, meaning.integer(1), right])
            } else {
                return Ok(left);
            };
        }
    }

    fn term<M: Meaning>(&mut self, meaning: &M) -> Parsed<M::Term> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!(
                "the expression is past the limit of {MAX_TERMS} terms"
            ));
        }
        while self.accept("\n") {}
        if let sign @ ("-" | "+" | "!") = self.token {
            self.take();
            let operand = self.nested(|parser| parser.term(meaning))?;
            return Ok(match sign {
                "-" => meaning.negative(operand),
                "!" => meaning.binary(Operator::Equal, meaning.integer(0), operand),
                _ => operand,
            });
        }
        if self.accept("(") {
            let term = self.inner(meaning)?;
            return self.require(")").map(|()| term);
        }
        if is_literal(self.token) {
            return meaning.number(self.take());
        }
        if !self.token.starts_with(is_word_part) {
            return Err(self.expected("a number or a name"));
        }
        let name = self.take();
        match self.accept("(") {
            true => self.call(meaning, name),
            false => meaning.name(name),
        }
    }

    /// What follows a function's name and its opening parenthesis.
    fn call<M: Meaning>(&mut self, meaning: &M, name: &str) -> Parsed<M::Term> {
        self.draws += i64::from(name == "random");
        let (draws, mut arguments) = (self.draws, vec![self.inner(meaning)?]);
        while self.accept(",") {
            arguments.push(self.inner(meaning)?);
        }
        self.require(")")?;
        match FUNCTIONS.iter().find(|(known, _)| *known == name) {
            Some(&(_, operator)) => {
                let [left, right] = arity(name, arguments)?;
                Ok(meaning.binary(operator, left, right))
            }
            None => meaning.call(name, arguments, draws),
        }
    }
}

/// Dots belong to words for the sake of `threadIdx.x`, `l2.channels` and `2048.0`.
fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.'
}

fn token_length(text: &str) -> usize {
    let word_length = |text: &str| text.len() - text.trim_start_matches(is_word_part).len();
    let (word, rest) = text.split_at(word_length(text));
    if word.is_empty() {
        let pair = PAIRS.iter().any(|pair| text.starts_with(pair));
        let single = text.chars().next().map_or(0, char::len_utf8);
        return if pair { 2 } else { single };
    }
    let mantissa = word.strip_suffix(['e', 'E']);
    let is_decimal = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '.');
    if mantissa.is_some_and(|text| !text.is_empty() && is_decimal(text))
        && let Some(exponent) = rest.strip_prefix(['+', '-'])
    {
        return word.len() + 1 + word_length(exponent);
    }
    word.len()
}
