//! The values that a binding gives to the parameters and constants.

use super::kernel::{Formula, Kernel, Parameter};
use super::names;
use crate::error::{excerpt, suggest};
use crate::kernel::expr::{Expr, Names};
use crate::{Arch, Error, Result};

/// The range of a number whose description states none.
const DEFAULT_RANGE: [i64; 2] = [1, 1 << 48];

impl Kernel {
    /// The values of all variables that precede the launch: device, parameters and constants.
    pub(super) fn resolve(&self, given: &[(String, String)], arch: Arch) -> Result<Vec<Expr>> {
        let declared = || self.parameters.iter().map(|known| known.name.as_str());
        if let Some((name, _)) = given
            .iter()
            .find(|(name, _)| !declared().any(|n| n == name))
        {
            let (name, hint) = (excerpt(name), suggest(name, declared()));
            let cause = format!("`{}` has no parameter `{name}`; {hint}", self.name);
            return Err(Error::invalid(cause));
        }
        let any = i64::MIN..=i64::MAX;
        let mut known = names::device_values(arch, self.variables);
        let mut earlier = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let name = parameter.name.as_str();
            let value = match given.iter().rfind(|(given, _)| given == name) {
                Some((_, text)) => self.read(parameter, text.trim(), &earlier)?,
                None => {
                    let what = format_args!("the default of `{name}`");
                    self.evaluate(what, &parameter.rule.default, &known, any.clone())?
                }
            };
            self.check(parameter, value, &known)?;
            known[names::BUILT_IN + index] = Expr::Number(value);
            if parameter.words.is_empty() {
                earlier.push((name, value));
            }
        }
        for (index, constant) in self.constants.iter().enumerate() {
            let value = self.evaluate("the constant", constant, &known, any.clone())?;
            known[names::BUILT_IN + self.parameters.len() + index] = Expr::Number(value);
        }
        Ok(known)
    }

    /// The number that a user's text stands for.
    fn read(&self, parameter: &Parameter, text: &str, earlier: &[(&str, i64)]) -> Result<i64> {
        let Parameter { words, rule, .. } = parameter;
        if words.is_empty() {
            let worked_out = |_| Names::of_integers(earlier.iter().copied()).whole(text);
            let value = text.parse().or_else(worked_out);
            return value.map_err(|cause| self.refusal(parameter, &format!("cannot be {cause}")));
        }
        let place = words.iter().position(|word| word == text);
        place.map(|place| rule.one_of[place]).ok_or_else(|| {
            let hint = suggest(text, words.iter().map(String::as_str));
            self.refusal(parameter, &format!("cannot be `{}`; {hint}", excerpt(text)))
        })
    }

    fn check(&self, parameter: &Parameter, value: i64, known: &[Expr]) -> Result<()> {
        let rule = &parameter.rule;
        let limit = |formula: &Option<Formula>, default| match formula {
            Some(formula) => self.evaluate("the limit", formula, known, i64::MIN..=i64::MAX),
            None => Ok(default),
        };
        let allowed = if rule.one_of.is_empty() {
            let min = limit(&rule.min, DEFAULT_RANGE[0])?;
            let max = limit(&rule.max, DEFAULT_RANGE[1])?;
            if (min..=max).contains(&value) {
                return Ok(());
            }
            format!("from {min} to {max}")
        } else if rule.one_of.contains(&value) {
            return Ok(());
        } else {
            let values: Vec<_> = rule.one_of.iter().map(i64::to_string).collect();
            format!("one of {}", values.join(", "))
        };
        Err(self.refusal(parameter, &format!("is {value}, but must be {allowed}")))
    }

    fn refusal(&self, parameter: &Parameter, cause: &str) -> Error {
        let (name, kernel) = (&parameter.name, &self.name);
        Error::invalid(format!("parameter `{name}` of `{kernel}` {cause}"))
    }
}
