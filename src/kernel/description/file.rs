//! Reading the TOML around a body, and the names that it brings into scope.

use super::kernel::{Array, Formula, Kernel, Parameter, Rule};
use super::layout::{ArrayEntry, Declared, Document, Entries, Header, Waits, Written};
use super::{body, names};
use crate::error::excerpt;
use crate::files::{line_at, parse_toml};
use crate::kernel::expr::{Expr, Scope, is_name};
use crate::{Arch, Error, Result};
use indexmap::IndexSet;
use std::fmt::Display;
use std::path::Path;
use toml::{Spanned, Value};

const FORMAT: i64 = 1;
/// The most parameters, constants or arrays.
const MAX_ENTRIES: usize = 256;

pub(super) fn parse(file: &Path, text: &str) -> Result<Kernel> {
    let mut reader = Reader {
        file,
        text,
        scope: names::device_scope(),
        variables: names::BUILT_IN,
        words: IndexSet::new(),
    };
    reader.check_header()?;
    let document: Document = parse_toml(file, text)?;
    let parameters = reader.each(&document.parameters, Reader::parameter)?;
    let constants = reader.each(&document.constants, |reader, name, written| {
        let formula = reader.formula(written)?;
        reader.declare(name).map(|()| formula)
    })?;
    let launch_kind = document.launch.as_ref().map(|kind| {
        let parsed = kind.get_ref().parse();
        parsed.map_err(|cause| reader.error(kind, cause))
    });
    let stem = || file.file_stem().unwrap_or_default().display().to_string();
    let mut kernel = Kernel {
        file: file.to_owned(),
        text: text.to_owned(),
        name: document.name.unwrap_or_else(stem),
        family: document.family,
        summary: document.summary,
        launch_kind: launch_kind.transpose()?,
        parameters,
        constants,
        grid: reader.axes(Some(&document.grid))?,
        workgroup: reader.axes(document.workgroup.as_ref())?,
        vgprs: reader.optional(document.vgprs.as_ref())?,
        agprs: reader.optional(document.agprs.as_ref())?,
        sgprs: reader.optional(document.sgprs.as_ref())?,
        lds: reader.optional(document.lds.as_ref())?,
        per_cu: reader.optional(document.per_cu.as_ref())?,
        arrays: reader.each(&document.arrays, Reader::array)?,
        automatic_waits: document.waits == Waits::Automatic,
        body: Vec::new(),
        variables: reader.variables,
        patterns: document.recognise,
    };
    let first_line = reader.first_line(&document.body);
    names::add_launch_names(&mut reader.scope);
    (kernel.body, kernel.variables) =
        body::parse(&kernel, document.body.get_ref(), first_line, reader.scope)?;
    Ok(kernel)
}

struct Reader<'a> {
    file: &'a Path,
    text: &'a str,
    scope: Scope,
    variables: usize,
    words: IndexSet<String>,
}

impl Reader<'_> {
    fn line<T>(&self, item: &Spanned<T>) -> u64 {
        line_at(self.text, item.span().start)
    }

    /// Where a string's contents start: TOML drops a line break after the opening quotes.
    fn first_line(&self, string: &Spanned<String>) -> u64 {
        let contents = self.text[string.span()].trim_start_matches(['"', '\'']);
        self.line(string) + u64::from(contents.starts_with(['\r', '\n']))
    }

    fn error<T>(&self, item: &Spanned<T>, cause: impl Display) -> Error {
        Error::at_line(self.file, self.line(item), cause)
    }

    fn check_header(&self) -> Result<()> {
        let header: Header = parse_toml(self.file, self.text)?;
        if let Some(key) = header.misplaced() {
            let cause = format!(
                "`{key}` must come before the first [table] to take effect; if it is a parameter \
                 or a constant too, write `{key} = \"{key}\"` there"
            );
            return Err(self.error(key, cause));
        }
        match header.format {
            Some(format) if *format.get_ref() == FORMAT => Ok(()),
            Some(format) => {
                let found = format.get_ref();
                let cause = format!("this version of wavecast reads format {FORMAT}, not {found}");
                Err(self.error(&format, cause))
            }
            None => {
                let cause = format!("not a kernel description, which starts `format = {FORMAT}`");
                Err(Error::in_file(self.file, cause))
            }
        }
    }

    fn each<T, U>(
        &mut self,
        entries: &Entries<T>,
        read: impl Fn(&mut Self, &Spanned<String>, &T) -> Result<U>,
    ) -> Result<Vec<U>> {
        if let Some((name, _)) = entries.get_index(MAX_ENTRIES) {
            let cause = format!("the table is past the limit of {MAX_ENTRIES} entries");
            return Err(self.error(name, cause));
        }
        let entries = entries.iter();
        entries
            .map(|(name, entry)| read(self, name, entry))
            .collect()
    }

    fn check_name(&self, name: &Spanned<String>) -> Result<()> {
        if is_name(name.get_ref()) {
            return Ok(());
        }
        let found = excerpt(name.get_ref());
        let cause = format!("`{found}` is no name: use letters, digits and `_`, a letter first");
        Err(self.error(name, cause))
    }

    fn define(&mut self, name: &Spanned<String>, meaning: Expr) -> Result<()> {
        self.check_name(name)?;
        match self.scope.define(name.get_ref(), meaning.clone()) {
            Some(earlier) if earlier != meaning => {
                Err(self.error(name, format!("the name `{name}` is already taken")))
            }
            _ => Ok(()),
        }
    }

    /// Gives the next variable a name.
    fn declare(&mut self, name: &Spanned<String>) -> Result<()> {
        self.variables += 1;
        self.define(name, Expr::Variable(self.variables - 1))
    }

    /// The number that stands for a word, which no architecture and no other word has.
    fn word(&mut self, word: &Spanned<String>) -> Result<i64> {
        let (place, _) = self.words.insert_full(word.get_ref().clone());
        let number = (Arch::ALL.len() + place) as i64;
        self.define(word, Expr::Number(number)).map(|()| number)
    }

    fn formula(&self, written: &Written) -> Result<Formula> {
        self.part(written, written.get_ref())
    }

    /// A formula in a place where people tend to write a word of their own.
    fn formula_or_hint(&self, written: &Written, hint: &str) -> Result<Formula> {
        let word = written.get_ref().as_str().filter(|text| is_name(text));
        self.formula(written)
            .map_err(|fault| match word.map(excerpt) {
                Some(word) => self.error(written, format!("unknown name `{word}`; {hint}")),
                None => fault,
            })
    }

    fn part(&self, whole: &Written, part: &Value) -> Result<Formula> {
        let Some(text) = as_text(part) else {
            let found = part.type_str();
            let cause = format!("expected a number or an expression in quotes, found a {found}");
            return Err(self.error(whole, cause));
        };
        Ok(Formula {
            expr: Expr::parse(&text, &self.scope).map_err(|cause| self.error(whole, cause))?,
            line: self.line(whole),
        })
    }

    fn optional(&self, written: Option<&Written>) -> Result<Option<Formula>> {
        written.map(|written| self.formula(written)).transpose()
    }

    /// One size, or a list of up to three.
    fn axes(&self, written: Option<&Written>) -> Result<Vec<Formula>> {
        let Some(written) = written else {
            return Ok(Vec::new());
        };
        match written.get_ref() {
            Value::Array(sizes) if (1..=3).contains(&sizes.len()) => {
                sizes.iter().map(|size| self.part(written, size)).collect()
            }
            Value::Array(_) => Err(self.error(written, "expected one to three sizes: x, y, z")),
            _ => Ok(vec![self.formula(written)?]),
        }
    }

    fn parameter(&mut self, name: &Spanned<String>, declared: &Declared) -> Result<Parameter> {
        let entry = declared.in_full(name);
        let ranged = entry.min.is_some() || entry.max.is_some();
        let rules = [ranged, !entry.one_of.is_empty(), !entry.words.is_empty()];
        if rules.into_iter().filter(|&given| given).count() > 1 {
            return Err(self.error(name, "give `min` and `max`, or `one_of`, or `words`"));
        }
        let default = as_text(entry.default.get_ref()).unwrap_or_default();
        let words: Vec<_> = entry.words.iter().map(ToString::to_string).collect();
        if !words.is_empty() && !words.contains(&default) {
            return Err(self.error(&entry.default, "the default must be one of the `words`"));
        }
        let mut one_of = entry.one_of.clone();
        for word in &entry.words {
            one_of.push(self.word(word)?);
        }
        let hint = "a parameter that is a word needs `words = [...]`";
        let formula = self.formula_or_hint(&entry.default, hint)?;
        // Sizes start at 1, but a default below that is no size.
        let lowest = matches!(formula.expr, Expr::Number(..1)).then(|| formula.clone());
        let rule = Rule {
            default: formula,
            min: self.optional(entry.min.as_ref())?.or(lowest),
            max: self.optional(entry.max.as_ref())?,
            one_of,
        };
        self.declare(name)?;
        Ok(Parameter {
            name: name.to_string(),
            default,
            meaning: entry.meaning.clone(),
            words,
            rule,
        })
    }

    fn array(&mut self, name: &Spanned<String>, entry: &ArrayEntry) -> Result<Array> {
        self.check_name(name)?;
        if entry.lds && entry.length.is_none() {
            return Err(self.error(name, "an array in the LDS needs a `length`"));
        }
        Ok(Array {
            name: name.to_string(),
            element: self.formula_or_hint(&entry.element, "`element` is a size in bytes")?,
            length: self.optional(entry.length.as_ref())?,
            in_lds: entry.lds,
        })
    }
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        _ => None,
    }
}
