//! Tokens, names and the grammar of expressions. Kernel bodies are parsed with the same tokens.

use super::{Expr, Operator};
use crate::error::suggest;
use indexmap::IndexMap;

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

const FUNCTIONS: [(&str, Operator); 5] = [
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("ceil_div", Operator::CeilDivide),
    ("xor", Operator::Xor),
    ("divisor", Operator::Divisor),
];

/// The name under which a scope holds what `random` draws by. No text can spell it.
pub(crate) const RANDOM_SEED: &str = "random()";

const PAIRS: [&str; 8] = ["==", "!=", "<=", ">=", "<<", ">>", "&&", "||"];

type Parsed<T> = Result<T, String>;

/// Whether text can name a value in an expression.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The names that an expression may use.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scope(IndexMap<String, Expr>);

impl Scope {
    /// Gives a name a meaning, and returns the one that it had.
    pub fn define(&mut self, name: &str, meaning: Expr) -> Option<Expr> {
        self.0.insert(name.to_owned(), meaning)
    }

    /// Undoes [`Self::define`], given what that returned.
    pub fn restore(&mut self, name: &str, earlier: Option<Expr>) {
        match earlier {
            Some(meaning) => self.define(name, meaning),
            None => self.0.shift_remove(name),
        };
    }

    fn find(&self, name: &str) -> Parsed<Expr> {
        self.0.get(name).cloned().ok_or_else(|| {
            let name = excerpt(name);
            if self.0.is_empty() {
                return format!("expected a whole number, found `{name}`");
            }
            let hint = suggest(&name, self.0.keys().map(String::as_str));
            format!("unknown name `{name}`; {hint}")
        })
    }
}

impl Expr {
    /// Parses text that holds one expression and nothing else.
    pub fn parse(text: &str, scope: &Scope) -> Parsed<Self> {
        let text = text.replace('\n', " ");
        let mut parser = Parser::new(&text);
        let expr = parser.expression(scope)?;
        match parser.peek() {
            "" => Ok(expr),
            _ => Err(parser.expected("an operator")),
        }
    }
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

    /// The names in the rest of the text that are not those of functions.
    pub fn names(mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        while !self.peek().is_empty() {
            let word = self.take();
            names.extend((word.split('.').all(is_name) && self.peek() != "(").then_some(word));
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

    pub fn expression(&mut self, scope: &Scope) -> Parsed<Expr> {
        self.terms = 0;
        self.choice(scope)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "the expression is nested past the limit of {MAX_DEPTH} levels deep"
            ));
        }
        self.depth += 1;
        let expr = parse(self);
        self.depth -= 1;
        expr
    }

    fn inner(&mut self, scope: &Scope, closer: &str) -> Parsed<Expr> {
        let expr = self.nested(|parser| parser.choice(scope))?;
        self.require(closer)?;
        Ok(expr)
    }

    fn choice(&mut self, scope: &Scope) -> Parsed<Expr> {
        let condition = self.operations(scope, OR_ELSE)?;
        if !self.accept("?") {
            return Ok(condition);
        }
        let then = self.inner(scope, ":")?;
        let otherwise = self.nested(|parser| parser.choice(scope))?;
        Ok(Expr::Choice(Box::new([condition, then, otherwise])))
    }

    /// A run of operators of at least this precedence.
    fn operations(&mut self, scope: &Scope, least: u8) -> Parsed<Expr> {
        let truth = |expr| Expr::binary(Operator::Unequal, expr, Expr::Number(0));
        let mut left = self.term(scope)?;
        loop {
            let found = OPERATORS.iter().find(|(text, ..)| *text == self.token);
            left = if let Some(&(_, rank, operator)) = found.filter(|found| found.1 >= least) {
                self.take();
                Expr::binary(operator, left, self.operations(scope, rank + 1)?)
            } else if least <= AND_THEN && self.accept("&&") {
                let right = truth(self.operations(scope, AND_THEN + 1)?);
                Expr::Choice(Box::new([left, right, Expr::Number(0)]))
            } else if least <= OR_ELSE && self.accept("||") {
                let right = truth(self.operations(scope, OR_ELSE + 1)?);
                Expr::Choice(Box::new([left, Expr::Number(1), right]))
            } else {
                return Ok(left);
            };
        }
    }

    fn term(&mut self, scope: &Scope) -> Parsed<Expr> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!(
                "the expression is past the limit of {MAX_TERMS} terms"
            ));
        }
        while self.accept("\n") {}
        for (sign, operator) in [
            ("-", Operator::Subtract),
            ("+", Operator::Add),
            ("!", Operator::Equal),
        ] {
            if self.accept(sign) {
                let operand = self.nested(|parser| parser.term(scope))?;
                return Ok(Expr::binary(operator, Expr::Number(0), operand));
            }
        }
        if self.accept("(") {
            return self.inner(scope, ")");
        }
        if self.token.starts_with(|c: char| c.is_ascii_digit()) {
            return number(self.take()).map(Expr::Number);
        }
        if !self.token.starts_with(is_word_part) {
            return Err(self.expected("a number or a name"));
        }
        let name = self.take();
        if !self.accept("(") {
            return scope.find(name);
        }
        if name == "random" {
            return self.random(scope);
        }
        let Some(&(_, operator)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            let hint = suggest(name, FUNCTIONS.map(|(known, _)| known));
            return Err(format!("unknown function `{}`; {hint}", excerpt(name)));
        };
        let left = self.inner(scope, ",")?;
        Ok(Expr::binary(operator, left, self.inner(scope, ")")?))
    }

    /// What follows `random(`.
    fn random(&mut self, scope: &Scope) -> Parsed<Expr> {
        let seed = (scope.find(RANDOM_SEED)).map_err(|_| "`random` is only for a kernel's body")?;
        self.draws += 1;
        let seed = seed.reseeded(Expr::Number(self.draws << 48));
        let place = Expr::binary(
            Operator::Draw,
            seed,
            self.nested(|parser| parser.choice(scope))?,
        );
        match self.accept(",") {
            true => Ok(Expr::binary(
                Operator::Multiply,
                place,
                self.inner(scope, ")")?,
            )),
            false => self.require(")").map(|()| place),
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

/// A whole number as people and spreadsheets write it: `4096`, `0x1000`, `4_096`, `4.096e3`.
fn number(token: &str) -> Parsed<i64> {
    let digits = token.replace('_', "");
    let exact = match digits.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    exact.or_else(|_| match digits.parse::<f64>() {
        Ok(value) if value >= i64::MAX as f64 => {
            Err(format!("`{}` overflows 64 bits", excerpt(token)))
        }
        Ok(value) if value.fract() == 0.0 => Ok(value as i64),
        _ => Err(format!("`{}` is not a whole number", excerpt(token))),
    })
}

/// As much of a user's text as a message can quote.
pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 40;
    let rest = text.chars().nth(SHOWN).map_or("", |_| "...");
    text.chars().take(SHOWN).chain(rest.chars()).collect()
}
