//! The kernel names by which a description is recognised in a trace without counters.

use crate::kernel::expr::Names;
use indexmap::IndexMap;
use serde::Deserialize;

pub(super) type Params = Vec<(String, String)>;

/// The dispatches that a description stands for.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pattern {
    /// Part of the kernel's name, in which `{parameter}` takes a word or a number.
    name: String,
    /// More parameters: words, or expressions of the recorded `grid` and `workgroup`.
    #[serde(default)]
    set: IndexMap<String, String>,
}

impl Pattern {
    /// The parameters, if the pattern matches whole words of the name.
    pub fn find(&self, kernel_name: &str, grid: u64, workgroup: u32) -> Option<Params> {
        let mut parts = self.name.split(['{', '}']);
        let opening = parts.next()?;
        let (before, mut rest) = kernel_name.split_once(opening)?;
        let mut params = Vec::new();
        while let (Some(parameter), Some(literal)) = (parts.next(), parts.next()) {
            // A number ends before its suffix, as in `8u`.
            let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
            let continues = |c: char| c.is_ascii_digit() || (!is_number && is_word_part(c));
            let after = rest.trim_start_matches(continues);
            let value = &rest[..rest.len() - after.len()];
            params.push((parameter.to_owned(), value.to_owned()));
            rest = after.strip_prefix(literal)?;
        }
        let sizes = Names::of_integers([
            ("grid", i64::try_from(grid).ok()?),
            ("workgroup", workgroup.into()),
        ]);
        params.extend(self.set.iter().map(|(name, text)| {
            let value = sizes.whole(text).map(|value| value.to_string());
            (name.clone(), value.unwrap_or_else(|_| text.clone()))
        }));
        (!before.ends_with(is_word_part) && !rest.starts_with(is_word_part)).then_some(params)
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
