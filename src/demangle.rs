//! Mangled kernel names, as C++ writes them.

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
