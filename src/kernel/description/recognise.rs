//! Choosing a shipped description for a recorded dispatch that has a name but no counters.

use super::Description;
use crate::Arch;
use crate::kernel::expr::evaluate;
use indexmap::IndexMap;
use serde::Deserialize;

type Params = Vec<(String, String)>;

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

impl Description {
    /// The shipped description, with its parameters, that has this kernel name and gives this
    /// launch. Sizes are in work-items.
    pub(crate) fn recognise(
        kernel_name: &str,
        grid: u64,
        workgroup: u32,
    ) -> Option<(Self, Params)> {
        let sizes = [
            ("grid", i64::try_from(grid).ok()?),
            ("workgroup", workgroup.into()),
        ];
        Self::all_shipped().iter().find_map(|description| {
            description.0.patterns.iter().find_map(|pattern| {
                let mut params = pattern.find(kernel_name)?;
                params.extend(pattern.set.iter().map(|(name, text)| {
                    let value = evaluate(text, &sizes).map(|value| value.to_string());
                    (name.clone(), value.unwrap_or_else(|_| text.clone()))
                }));
                let program = description.bind(&params, Arch::default()).ok()?;
                let launch = program.launch();
                let same_launch = launch.workgroup_size() == workgroup
                    && launch.workgroup_count() == grid.div_ceil(workgroup.into());
                same_launch.then(|| (description.clone(), params))
            })
        })
    }
}

impl Pattern {
    /// What the placeholders take, if the pattern matches whole words of the name.
    fn find(&self, kernel_name: &str) -> Option<Params> {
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
        (!before.ends_with(is_word_part) && !rest.starts_with(is_word_part)).then_some(params)
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
