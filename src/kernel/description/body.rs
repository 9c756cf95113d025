//! The grammar of a kernel's body.

use super::kernel::Kernel;
use super::statement::{self, Action, Index, Loop, Reference, Statement};
use crate::Result;
use crate::error::{excerpt, suggest};
use crate::kernel::expr::{Expr, Parser, Scope, is_name};
use crate::work::AccessKind;

/// How deep blocks may nest.
const MAX_DEPTH: usize = 32;

type Parsed<T> = std::result::Result<T, String>;

/// The statements, and how many variables the kernel has with theirs.
pub(super) fn parse(
    kernel: &Kernel,
    text: &str,
    first_line: u64,
    scope: Scope,
) -> Result<(Vec<Statement>, usize)> {
    let mut reader = Reader {
        kernel,
        tokens: Parser::new(text),
        first_line,
        scope,
        hidden: Vec::new(),
        variables: kernel.variables,
        references: 0,
        depth: 0,
        loads: false,
        waits: false,
    };
    let body = reader.statements("");
    let body = body.map_err(|cause| kernel.error(reader.line(), cause))?;
    if !kernel.automatic_waits && reader.loads && !reader.waits {
        let cause = "`waits` is \"written\", but the body never waits for its loads";
        return Err(kernel.error(first_line, cause));
    }
    Ok((body, reader.variables))
}

struct Reader<'a> {
    kernel: &'a Kernel,
    tokens: Parser<'a>,
    first_line: u64,
    scope: Scope,
    /// The names that the open blocks declare, each with the meaning that it hides.
    hidden: Vec<(&'a str, Option<Expr>)>,
    variables: usize,
    references: u64,
    depth: usize,
    loads: bool,
    waits: bool,
}

impl<'a> Reader<'a> {
    fn line(&self) -> u64 {
        self.first_line + self.tokens.line()
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.tokens.expression(&self.scope)
    }

    fn at_end_of_statement(&self) -> bool {
        matches!(self.tokens.peek(), "" | "\n" | ";" | "}")
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if is_name(self.tokens.peek()) {
            Ok(self.tokens.take())
        } else {
            Err(self.tokens.expected("a name"))
        }
    }

    fn declare(&mut self, name: &'a str) -> usize {
        let earlier = self.scope.define(name, Expr::Variable(self.variables));
        self.hidden.push((name, earlier));
        self.variables += 1;
        self.variables - 1
    }

    /// Ends the names declared since there were `count`.
    fn forget(&mut self, count: usize) {
        for (name, earlier) in self.hidden.drain(count..).rev() {
            self.scope.restore(name, earlier);
        }
    }

    fn statements(&mut self, closer: &str) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        loop {
            while self.tokens.accept("\n") || self.tokens.accept(";") {}
            if self.tokens.accept(closer) {
                return Ok(statements);
            }
            if self.tokens.peek().is_empty() {
                return Err(self.tokens.expected("`}`"));
            }
            statements.push(self.statement()?);
            if !self.at_end_of_statement() {
                return Err(self.tokens.expected("the end of the statement"));
            }
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(format!(
                "blocks are nested past the limit of {MAX_DEPTH} levels deep"
            ));
        }
        let declared = self.hidden.len();
        self.depth += 1;
        let parsed = parse(self)?;
        self.depth -= 1;
        self.forget(declared);
        Ok(parsed)
    }

    fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.tokens.require("{")?;
        self.statements("}")
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let line = self.line();
        if !is_name(self.tokens.peek()) {
            return Err(self.tokens.expected("a statement"));
        }
        let action = match self.tokens.take() {
            "let" => {
                let name = self.name()?;
                self.tokens.require("=")?;
                let value = self.expression()?;
                let variable = self.declare(name);
                Action::Let { variable, value }
            }
            "if" => self.conditional()?,
            "repeat" => self.nested(|reader| reader.repetition(false))?,
            "unroll" => self.nested(|reader| reader.repetition(true))?,
            "load" => Action::Access(self.reference(AccessKind::Load)?),
            "store" => Action::Access(self.reference(AccessKind::Store)?),
            "atomic" => Action::Access(self.reference(AccessKind::Atomic)?),
            "scalar_load" if self.at_element() => self.scalar_load()?,
            "matrix" => self.matrix()?,
            "wait" => self.wait()?,
            "barrier" => Action::Barrier,
            word if matches!(self.tokens.peek(), "[" | "=") => {
                return Err(format!(
                    "`{}` starts an assignment; write `load a[i]`, `store a[i]` or `let name = ...`",
                    excerpt(word)
                ));
            }
            word => Action::Execute {
                class: statement::class(word)?,
                count: self.count()?,
            },
        };
        Ok(Statement { line, action })
    }

    fn count(&mut self) -> Parsed<Expr> {
        if self.at_end_of_statement() {
            Ok(Expr::Number(1))
        } else {
            self.expression()
        }
    }

    fn conditional(&mut self) -> Parsed<Action> {
        let condition = self.expression()?;
        let then = self.nested(Self::block)?;
        let otherwise = if !self.tokens.accept_on_any_line("else") {
            Vec::new()
        } else if self.tokens.peek() == "if" {
            vec![self.nested(Self::statement)?]
        } else {
            self.nested(Self::block)?
        };
        Ok(Action::If {
            condition,
            then,
            otherwise,
        })
    }

    fn repetition(&mut self, unrolled: bool) -> Parsed<Action> {
        let count = self.expression()?;
        let named = self.tokens.accept("as");
        let name = if named { self.name()? } else { "_" };
        Ok(Action::Loop(Loop {
            unrolled,
            count,
            counter: self.declare(name),
            body: self.block()?,
        }))
    }

    /// `(a, b, ...)`.
    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.tokens.require("(")?;
        let mut arguments = vec![self.expression()?];
        while self.tokens.accept(",") {
            arguments.push(self.expression()?);
        }
        self.tokens.require(")")?;
        Ok(arguments)
    }

    /// The `a` of `keyword(a)`, if that comes next.
    fn clause(&mut self, keyword: &str) -> Parsed<Option<Expr>> {
        if !self.tokens.accept(keyword) {
            return Ok(None);
        }
        self.tokens.require("(")?;
        let value = self.expression()?;
        self.tokens.require(")").map(|()| Some(value))
    }

    /// Whether the element of an array comes next.
    fn at_element(&self) -> bool {
        let mut ahead = self.tokens.clone();
        is_name(ahead.take()) && ahead.peek() == "["
    }

    fn index(&mut self) -> Parsed<Index> {
        if self.at_element() {
            return Err(
                "arrays hold no values: load the index, and then use `random(PLACES)`, or \
                        an expression and `dependent`"
                    .into(),
            );
        }
        let (start, cyclic) = (self.tokens.clone(), self.tokens.accept("chase"));
        if !cyclic && !self.tokens.accept("random") {
            return self.expression().map(Index::Computed);
        }
        let (places, step) = match self.arguments()?.as_slice() {
            [places] => (places.clone(), Expr::Number(1)),
            [places, step] => (places.clone(), step.clone()),
            _ => return Err("expected a count of places, and at most a step after it".into()),
        };
        if !cyclic && self.tokens.peek() != "]" {
            self.tokens = start;
            return self.expression().map(Index::Computed);
        }
        Ok(Index::Scattered {
            places,
            step,
            cyclic,
        })
    }

    fn scalar_load(&mut self) -> Parsed<Action> {
        let reference = self.reference(AccessKind::Load)?;
        if self.kernel.arrays[reference.array].in_lds {
            return Err("a scalar load cannot read the LDS; write `load`".into());
        }
        Ok(Action::Access(Reference {
            scalar: true,
            ..reference
        }))
    }

    fn reference(&mut self, kind: AccessKind) -> Parsed<Reference> {
        let name = self.name()?;
        let arrays = || self.kernel.arrays.iter().map(|array| array.name.as_str());
        let array = arrays().position(|known| known == name).ok_or_else(|| {
            let (name, hint) = (excerpt(name), suggest(name, arrays()));
            format!("no array `{name}` is declared under `[arrays]`; {hint}")
        })?;
        self.tokens.require("[")?;
        let index = self.index()?;
        self.tokens.require("]")?;
        self.references += 1;
        let mut reference = Reference {
            number: self.references,
            kind,
            array,
            dependent: matches!(index, Index::Scattered { cyclic: true, .. }),
            index,
            bytes: None,
            non_temporal: false,
            scalar: false,
            retried: false,
        };
        while !self.at_end_of_statement() {
            if let Some(bytes) = self.clause("bytes")? {
                reference.bytes = Some(bytes);
            } else if self.tokens.accept("nontemporal") {
                reference.non_temporal = true;
            } else if self.tokens.accept("dependent") {
                reference.dependent = true;
            } else if kind == AccessKind::Atomic && self.tokens.accept("retried") {
                reference.retried = true;
            } else {
                return Err(self.tokens.expected(match kind {
                    AccessKind::Atomic => "`bytes(N)`, `nontemporal`, `dependent` or `retried`",
                    _ => "`bytes(N)`, `nontemporal` or `dependent`",
                }));
            }
        }
        self.loads |= kind == AccessKind::Load;
        self.waits |= reference.dependent || reference.retried;
        Ok(reference)
    }

    fn matrix(&mut self) -> Parsed<Action> {
        let input = statement::matrix_input(self.name()?)?;
        let shape = self.arguments()?;
        if !(3..=4).contains(&shape.len()) {
            return Err("a matrix shape is (M, N, K) or (M, N, K, blocks)".into());
        }
        Ok(Action::Matrix {
            input,
            shape,
            count: self.count()?,
        })
    }

    fn wait(&mut self) -> Parsed<Action> {
        let all = self.at_end_of_statement().then_some(Expr::Number(0));
        let (mut vector, mut scalar_and_lds) = (all.clone(), all);
        while !self.at_end_of_statement() {
            if let Some(most) = self.clause("vmcnt")? {
                vector = Some(most);
            } else if let Some(most) = self.clause("lgkmcnt")? {
                scalar_and_lds = Some(most);
            } else {
                return Err(self.tokens.expected("`vmcnt(N)` or `lgkmcnt(N)`"));
            }
        }
        self.waits = true;
        Ok(Action::Wait {
            vector,
            scalar_and_lds,
        })
    }
}
