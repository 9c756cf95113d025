//! Kernel names: mangled, as C++ writes them, and as people read them.

use cpp_demangle::{DemangleOptions, Symbol};
use std::borrow::Cow;
use std::fmt;

/// A short symbol can stand for gigabytes of nested templates.
const MAX_DEMANGLED_BYTES: usize = 1 << 16;

/// Each profiler marks the kernel descriptor's symbol in its own way.
pub(crate) fn without_descriptor_suffix(name: &str) -> &str {
    let mut suffixes = ["[clone .kd]", "(.kd)", "(kd)", ".kd"].into_iter();
    let bare = suffixes.find_map(|suffix| name.strip_suffix(suffix));
    bare.unwrap_or(name).trim_end()
}

/// The name as C++ writes it, without the suffix of a kernel descriptor.
pub(crate) fn demangled(name: &str) -> Cow<'_, str> {
    let name = without_descriptor_suffix(name);
    let expand = || {
        let symbol = Symbol::new(name.starts_with("_Z").then_some(name)?).ok()?;
        let mut text = Bounded(String::new());
        let outcome = symbol.structured_demangle(&mut text, &DemangleOptions::new());
        outcome.ok().map(|()| text.0)
    };
    expand().map_or(name.into(), Cow::Owned)
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        (self.0.len() <= MAX_DEMANGLED_BYTES)
            .then_some(())
            .ok_or(fmt::Error)
    }
}

/// The most letters in a readable name.
const LONGEST: usize = 56;
/// The letters that a shortened name keeps of its end.
const ENDING: usize = 12;

/// Whether the name holds a text, as recorded or demangled.
pub(crate) fn holds(name: &str, part: &str) -> bool {
    name.contains(part) || demangled(name).contains(part)
}

/// The name without its result and arguments, and short enough for a table.
pub(crate) fn readable(name: &str) -> String {
    let name = demangled(name).replace("(anonymous namespace)::", "");
    let name = without_arguments(name.trim_start_matches("void "));
    let is_short = |name: &str| name.chars().nth(LONGEST).is_none();
    if is_short(name) {
        return name.to_owned();
    }
    // Of a template, the function's own name says more than its namespaces.
    let path = &name[..name.find('<').unwrap_or(name.len())];
    let name = &name[path.rfind("::").map_or(0, |at| at + 2)..];
    if is_short(name) {
        return name.to_owned();
    }
    let letters: Vec<char> = name.chars().collect();
    if let Some((template, _)) = name.split_once('<').filter(|_| letters.len() > 2 * LONGEST) {
        return template.chars().take(LONGEST - 3).collect::<String>() + "<…>";
    }
    // Instances of one template often differ only in their last arguments.
    let (start, end) = (
        &letters[..LONGEST - 1 - ENDING],
        &letters[letters.len() - ENDING..],
    );
    start.iter().chain(&['…']).chain(end).collect()
}

/// What the variants of a kernel share: its function's name, up to the first digit. Templates and
/// generators put their tuning after that, as in `gemm<64>` and `gemm_64x32`.
pub(crate) fn stem(name: &str) -> String {
    let name = demangled(name).replace("(anonymous namespace)::", "");
    let path = name.split(['<', '(']).next().unwrap_or_default();
    let function = path.rsplit([':', ' ']).next().unwrap_or_default();
    let stem = function
        .split(|letter: char| letter.is_ascii_digit())
        .next();
    match stem.unwrap_or_default().trim_end_matches('_') {
        "" => name.clone(),
        stem => stem.to_owned(),
    }
}

fn without_arguments(name: &str) -> &str {
    if !name.ends_with(')') {
        return name;
    }
    let mut depth = 0;
    let opening = name.rfind(|letter| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0
    });
    opening.filter(|&at| at > 0).map_or(name, |at| &name[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_what_tells_nothing() {
        let cases = [
            ("vecCopy(double*, double*, int) [clone .kd]", "vecCopy"),
            ("vecCopy(double*, double*, int) (.kd)", "vecCopy"),
            ("_Z6vecAddIfEvPT_S1_.kd", "vecAdd<float>"),
            ("void f<(Kind)2>(void (*)(int))", "f<(Kind)2>"),
            ("__amd_rocclr_fillBuffer.kd", "__amd_rocclr_fillBuffer"),
            ("_Zbroken", "_Zbroken"),
        ];
        for (recorded, shown) in cases {
            assert_eq!(readable(recorded), shown);
        }
    }

    #[test]
    fn a_long_name_keeps_its_function() {
        let name = |length| readable(&format!("void ck::gemm<{}, 7>(int)", "é".repeat(length)));
        assert!(name(60).starts_with("gemm<éé") && name(60).ends_with("é, 7>"));
        assert_eq!(name(60).chars().count(), LONGEST);
        assert_eq!(name(200), "gemm<…>");
    }
}
