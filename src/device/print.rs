//! A device as a file, ready to copy and edit.

use super::{Device, Key, Parameter, Role, Value, empirical};
use std::fmt::Write;

/// The layout that this release writes, and the newest that it reads.
pub(super) const FORMAT: i64 = 1;
/// The source of a value that no file gave.
pub(super) const ABSENT: &str = "absent";

impl Device {
    /// The device in full as a file, ready to copy and edit.
    pub fn to_toml(&self) -> String {
        let (name, summary, arch) = (quoted(&self.name), quoted(&self.summary), self.arch);
        let mut text =
            format!("format = {FORMAT}\nname = {name}\nsummary = {summary}\narch = \"{arch}\"\n");
        let mut parameters: Vec<_> = self.parameters().collect();
        let is_retired = |name| Key::find(name).is_ok_and(|(_, key)| key.role == Role::Retired);
        parameters.retain(|known| !is_retired(known.key) || known.source != ABSENT);
        parameters.sort_by_key(|parameter| parameter.empirical.is_some());
        let mut open_table = "";
        for parameter in parameters {
            let (table, key) = place(&parameter);
            if std::mem::replace(&mut open_table, table) != table {
                _ = write!(text, "\n[{table}]\n");
            }
            _ = writeln!(text, "# {}", parameter.meaning);
            if let Some(correction) = parameter.empirical {
                _ = writeln!(text, "#   Stands in for: {}", correction.stands_in_for);
                _ = writeln!(text, "#   Needed by: {}", correction.needed_by);
            }
            _ = writeln!(text, "{key} = {}", annotated_value(&parameter));
        }
        format!(
            "{}\n",
            format!("{text}\n{}", self.record.to_toml(None)).trim_end()
        )
    }
}

/// The table that a parameter belongs in, which is empty for the top, and its key there.
pub(super) fn place(parameter: &Parameter<'_>) -> (&'static str, &'static str) {
    match parameter.empirical {
        Some(_) => (empirical::TABLE, parameter.key),
        None => parameter.key.split_once('.').unwrap_or(("", parameter.key)),
    }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// A parameter as `{ value, unit, source }`.
pub(super) fn annotated_value(parameter: &Parameter<'_>) -> String {
    let value = match &parameter.value {
        Value::Number(number) => format!("{number}, unit = \"{}\"", parameter.unit),
        Value::Word(word) => quoted(word),
    };
    format!(
        "{{ value = {value}, source = {} }}",
        quoted(parameter.source)
    )
}
