//! The macros that a library's headers may take: those that the compiler finds by itself, through the
//! environment or through the user's flags.
//!
//! A library's variables are no macros, however they are called. So a name counts only if a condition
//! of the preprocessor tests it, or if it is written in capitals.

use super::compiler::Headers;
use super::text::{MAX_SOURCE_BYTES, directive, header_name, included, words};
use crate::files::read_text;
use rustc_hash::FxHashSet;
use std::path::Path;

/// Every `#include` is followed, since another variant may take another side of an `#if`.
pub(super) fn macros(source: &Path, Headers { read, folders }: Headers) -> FxHashSet<String> {
    let (mut open, mut seen, mut names) = (read, FxHashSet::default(), FxHashSet::default());
    open.push(source.to_owned());
    while let Some(file) = open.pop() {
        let is_new = file.canonicalize().is_ok_and(|file| seen.insert(file));
        let Some(Ok(text)) = is_new.then(|| read_text(&file, MAX_SOURCE_BYTES)) else {
            continue;
        };
        for line in text.replace("\\\n", " ").lines() {
            let is_condition =
                directive(line).is_some_and(|own| own.starts_with("if") || own.starts_with("elif"));
            names.extend(
                words(line)
                    .filter(|word| is_condition || is_in_capitals(word))
                    .map(str::to_owned),
            );
            if let Some(name) = included(line).map(header_name) {
                let places = file
                    .parent()
                    .into_iter()
                    .chain(folders.iter().map(AsRef::as_ref));
                open.extend(
                    places
                        .map(|folder| folder.join(name))
                        .find(|header| header.is_file()),
                );
            }
        }
    }
    names
}

/// A single capital is more often a template's parameter.
fn is_in_capitals(word: &str) -> bool {
    word.len() > 1
        && word.starts_with(|first: char| first.is_ascii_uppercase())
        && !word.contains(|letter: char| letter.is_ascii_lowercase())
}
