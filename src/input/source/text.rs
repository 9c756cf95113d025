//! The words of a source and of the user's own headers, which tell the macros that it may use.

use crate::Result;
use crate::files::read_text;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};

pub(super) const MAX_SOURCE_BYTES: u64 = 64 << 20;

#[derive(Debug, Default)]
pub(super) struct Text {
    words: FxHashSet<String>,
    /// Whether it includes a header of the user's that was not found.
    is_partial: bool,
    pub includes_hip: bool,
    /// Whether it has `extern "C"` functions, whose names tell no types.
    pub has_plain_names: bool,
    /// Each file, with a digest of its text.
    files: Vec<(PathBuf, [u8; 32])>,
}

pub(super) fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_word_part(letter))
}

impl Text {
    pub fn read(source: &Path, folders: &[PathBuf]) -> Result<Self> {
        let (mut all, mut seen) = (Self::default(), FxHashSet::default());
        let mut open = vec![(source.to_owned(), read_text(source, MAX_SOURCE_BYTES)?)];
        while let Some((file, text)) = open.pop() {
            all.files.push((
                std::path::absolute(&file).unwrap_or_default(),
                Sha256::digest(&text).into(),
            ));
            all.has_plain_names |= text.contains("extern \"C\"");
            all.words.extend(words(&text).map(str::to_owned));
            for include in text.lines().filter_map(included) {
                let name = header_name(include);
                if name.starts_with("hip/") {
                    all.includes_hip = true;
                    continue;
                }
                let is_own = !include.starts_with('<');
                let beside = file.parent().filter(|_| is_own).into_iter();
                let places = beside.chain(folders.iter().map(PathBuf::as_path));
                let found = places
                    .map(|folder| folder.join(name))
                    .find(|path| path.is_file());
                match found.and_then(|path| path.canonicalize().ok()) {
                    Some(header) if !seen.insert(header.clone()) => {}
                    Some(header) => match read_text(&header, MAX_SOURCE_BYTES) {
                        Ok(text) => open.push((header, text)),
                        Err(_) => all.is_partial = true,
                    },
                    None => all.is_partial |= is_own,
                }
            }
        }
        Ok(all)
    }

    pub fn may_use(&self, name: &str) -> bool {
        self.is_partial || self.words.contains(name)
    }

    /// One of the files that no longer has the text that it had.
    pub fn edited(&self) -> Option<&Path> {
        let is_edited = |(file, then): &&(PathBuf, [u8; 32])| {
            read_text(file, MAX_SOURCE_BYTES).map_or(true, |text| Sha256::digest(text) != *then)
        };
        self.files
            .iter()
            .find(is_edited)
            .map(|(file, _)| file.as_path())
    }
}

/// What follows `#include`.
pub(super) fn included(line: &str) -> Option<&str> {
    Some(directive(line)?.strip_prefix("include")?.trim())
}

/// What follows the `#` of a line for the preprocessor.
pub(super) fn directive(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix('#')?.trim())
}

/// The file that follows `#include`, which is empty if a macro names it.
pub(super) fn header_name(include: &str) -> &str {
    include.split(['"', '<', '>']).nth(1).unwrap_or_default()
}
