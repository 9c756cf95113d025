//! HIP source, which is compiled once for each target and set of macros.

mod cache;
mod compiler;
mod variants;

pub(super) use variants::Variants;

use crate::files::read_text;
use crate::kernel::Compiled;
use crate::kernel::expr::excerpt;
use crate::{Arch, Error, Result};
use cache::Cache;
use compiler::Compiler;
use indexmap::IndexMap;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// The most lines of the compiler's messages that are shown.
const MAX_MESSAGE_LINES: usize = 40;

pub(super) type Settings = Vec<(String, String)>;

/// How the user wants source compiled.
#[derive(Debug, Clone, Default)]
pub(crate) struct Build {
    pub compiler: Option<PathBuf>,
    pub defines: Settings,
    pub includes: Vec<PathBuf>,
    pub flags: Vec<String>,
}

impl Build {
    /// The command line's name for something that has been stated.
    pub fn first_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--compiler", self.compiler.is_some()),
            ("-D", !self.defines.is_empty()),
            ("-I", !self.includes.is_empty()),
            ("--compiler-flag", !self.flags.is_empty()),
        ];
        (flags.into_iter()).find_map(|(flag, is_stated)| is_stated.then_some(flag))
    }
}

type Recent = ((Arch, Settings), Arc<OnceLock<Result<Compiled>>>);

#[derive(Debug)]
pub(crate) struct SourceFile {
    path: PathBuf,
    text: String,
    build: Build,
    compiler: Compiler,
    cache: Cache,
    /// The latest variants. A sweep has too many to hold, and comes back to each only at once.
    recent: Mutex<VecDeque<Recent>>,
}

fn is_word_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

impl SourceFile {
    pub fn open(path: &Path, build: Build) -> Result<Self> {
        let is_name =
            |name: &str| name.starts_with(|first: char| is_word_part(first) && !first.is_numeric());
        if let Some((name, _)) = build.defines.iter().find(|(name, _)| !is_name(name)) {
            return Err(Error::invalid(format!(
                "`{}` is no name for a macro",
                excerpt(name)
            )));
        }
        Ok(Self {
            text: read_text(path, MAX_SOURCE_BYTES)?,
            compiler: Compiler::find(build.compiler.as_deref(), path)?,
            path: path.to_owned(),
            build,
            cache: Cache::default(),
            recent: Mutex::default(),
        })
    }

    /// Whether a macro of this name can change the code: the source has the name, or may have it in
    /// a header of its own.
    pub fn may_use(&self, name: &str) -> bool {
        let has_headers = self
            .includes()
            .any(|header| header.starts_with('"') && !is_hip(header))
            || self.includes().any(|header| !is_hip(header)) && !self.build.includes.is_empty();
        let mut words = self.text.split(|letter| !is_word_part(letter));
        name.chars().all(is_word_part) && (has_headers || words.any(|word| word == name))
    }

    /// What follows each `#include`.
    fn includes(&self) -> impl Iterator<Item = &str> {
        let directives = self
            .text
            .lines()
            .filter_map(|line| line.trim().strip_prefix('#'));
        directives.filter_map(|line| Some(line.trim().strip_prefix("include")?.trim()))
    }

    /// With these macros beside, or in place of, those of the build.
    pub fn compile(&self, arch: Arch, macros: Settings) -> Result<Compiled> {
        let key = (arch, macros);
        let slot = {
            let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
            let known = recent.iter().position(|(own, _)| *own == key);
            let entry = known.and_then(|at| recent.remove(at));
            recent.push_front(entry.unwrap_or_else(|| (key.clone(), Arc::default())));
            recent.truncate(2 * rayon::current_num_threads());
            recent[0].1.clone()
        };
        slot.get_or_init(|| self.compile_anew(arch, &key.1)).clone()
    }

    fn compile_anew(&self, arch: Arch, macros: &Settings) -> Result<Compiled> {
        if arch.traits().is_nvidia {
            return Err(Error::in_file(
                &self.path,
                format!("cannot be compiled for {arch}"),
            ));
        }
        let macros: IndexMap<_, _> = self.build.defines.iter().chain(macros).cloned().collect();
        let defines = macros
            .iter()
            .map(|(name, value)| format!("-D{name}={value}"));
        let defines: Vec<String> = defines.collect();
        let mut flags = self.compiler.flags(arch, self.includes().any(is_hip));
        flags.extend(defines.iter().map(OsString::from));
        for folder in &self.build.includes {
            flags.push([OsString::from("-I"), folder.into()].into_iter().collect());
        }
        flags.extend(self.build.flags.iter().map(OsString::from));
        let (name, outcome) = (
            self.path.display(),
            self.cache.compile(&self.compiler, &flags, &self.path)?,
        );
        match outcome.text {
            Ok(assembly) => Compiled::parse(format!("{name} (assembly)"), &assembly),
            Err(messages) => {
                let with = (!defines.is_empty()).then(|| format!(" with {}", defines.join(" ")));
                let shown = Vec::from_iter(messages.lines().take(MAX_MESSAGE_LINES)).join("\n");
                let lacks_hip = !self.includes().any(is_hip) && shown.contains("'__global__'");
                let hint = if lacks_hip {
                    "\nInclude <hip/hip_runtime.h> in this file."
                } else {
                    ""
                };
                let with = with.unwrap_or_default();
                Err(Error::DoesNotCompile(format!(
                    "{name} does not compile{with}:\n{shown}{hint}"
                )))
            }
        }
    }
}

fn is_hip(header: &str) -> bool {
    header.get(1..).is_some_and(|name| name.starts_with("hip/"))
}
