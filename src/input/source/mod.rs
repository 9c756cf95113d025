//! HIP source, which is compiled once for each target and set of macros.

mod cache;
mod compiler;
mod libraries;
mod report;
mod text;
mod variants;

pub(super) use cache::store;
pub(super) use variants::Variants;

use crate::error::excerpt;
use crate::kernel::Compiled;
use crate::{Arch, Error, Result};
use compiler::Compiler;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use text::{Text, is_word_part};

/// The most lines of the compiler's messages that are shown.
const MAX_MESSAGE_LINES: usize = 40;

/// The variants that are held, however few cores there are: a program may have threads of its own.
const RECENT: usize = 8;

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

type Recent = ((Arch, Settings, bool), Arc<OnceLock<Result<Compiled>>>);

#[derive(Debug)]
pub(crate) struct SourceFile {
    path: PathBuf,
    text: Text,
    build: Build,
    /// The target that it was opened for.
    arch: Arch,
    /// One compiler may not know every target.
    compilers: Mutex<FxHashMap<Arch, Arc<Compiler>>>,
    /// The names that may be macros of the headers that are not the user's own.
    of_libraries: OnceLock<FxHashSet<String>>,
    /// The latest variants. A sweep has too many to hold, and comes back to each only at once.
    recent: Mutex<VecDeque<Recent>>,
}

fn defines(macros: &IndexMap<String, String>) -> impl Iterator<Item = String> {
    (macros.iter()).map(|(name, value)| format!("-D{name}={value}"))
}

impl SourceFile {
    pub fn chosen_compiler(&self) -> Option<PathBuf> {
        self.build.compiler.clone()
    }

    pub fn open(path: &Path, build: Build, arch: Arch) -> Result<Self> {
        let is_name =
            |name: &str| name.starts_with(|first: char| is_word_part(first) && !first.is_numeric());
        if let Some((name, _)) = build.defines.iter().find(|(name, _)| !is_name(name)) {
            return Err(Error::invalid(format!(
                "`{}` is no name for a macro",
                excerpt(name)
            )));
        }
        let file = Self {
            text: Text::read(path, &build.includes)?,
            path: path.to_owned(),
            build,
            arch,
            compilers: Mutex::default(),
            of_libraries: OnceLock::new(),
            recent: Mutex::default(),
        };
        file.compiler(arch).map(|_| file)
    }

    fn compiler(&self, arch: Arch) -> Result<Arc<Compiler>> {
        if arch.traits().is_nvidia {
            return Err(Error::in_file(
                &self.path,
                format!("cannot be compiled for {arch}"),
            ));
        }
        let mut known = self
            .compilers
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(compiler) = known.get(&arch) {
            return Ok(compiler.clone());
        }
        let found = match &self.build.compiler {
            Some(named) => Compiler::named(named)?,
            None => Compiler::first_to_accept(&self.path, arch, |one| {
                self.flags(one, arch, &IndexMap::new())
            })?,
        };
        Ok(known.entry(arch).or_insert(Arc::new(found)).clone())
    }

    fn flags(
        &self,
        compiler: &Compiler,
        arch: Arch,
        macros: &IndexMap<String, String>,
    ) -> Vec<OsString> {
        let mut flags = compiler.flags(arch, self.text.includes_hip);
        // Otherwise the source's own definition would win in every variant.
        flags.extend((!macros.is_empty()).then(|| "-Werror=macro-redefined".into()));
        flags.extend(defines(macros).map(OsString::from));
        for folder in &self.build.includes {
            flags.push([OsString::from("-I"), folder.into()].into_iter().collect());
        }
        flags.extend(self.build.flags.iter().map(OsString::from));
        flags
    }

    /// Whether a macro of this name can change the code.
    pub fn may_use(&self, name: &str) -> bool {
        // A compiler that cannot be run is reported when there is something to compile.
        let survey = || {
            let compiler = self.compiler(self.arch).ok()?;
            let flags = self.flags(
                &compiler,
                self.arch,
                &self.build.defines.iter().cloned().collect(),
            );
            Some(libraries::macros(
                &self.path,
                compiler.headers(&flags, &self.path).ok()?,
            ))
        };
        name.chars().all(is_word_part)
            && (self.text.may_use(name)
                || (self
                    .of_libraries
                    .get_or_init(|| survey().unwrap_or_default()))
                .contains(name))
    }

    /// With these macros beside, or in place of, those of the build. Debug information gives the types
    /// of the arguments and their fields, and takes longer.
    pub fn compile(&self, arch: Arch, macros: Settings, with_types: bool) -> Result<Compiled> {
        let key = (arch, macros, with_types);
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = {
            let mut recent = recent();
            let known = recent.iter().position(|(own, _)| *own == key);
            let entry = known.and_then(|at| recent.remove(at));
            recent.push_front(entry.unwrap_or_else(|| (key.clone(), Arc::default())));
            recent.truncate(RECENT.max(2 * rayon::current_num_threads()));
            recent[0].1.clone()
        };
        let compiled = slot.get_or_init(|| self.compile_anew(arch, &key.1, key.2));
        // The compiler may only have been interrupted. A true refusal is in the cache.
        if compiled.is_err() {
            recent().retain(|(own, _)| *own != key);
        }
        compiled.clone()
    }

    fn compile_anew(&self, arch: Arch, macros: &Settings, debugs: bool) -> Result<Compiled> {
        let macros: IndexMap<_, _> = self.build.defines.iter().chain(macros).cloned().collect();
        let (compiler, defines) = (self.compiler(arch)?, Vec::from_iter(defines(&macros)));
        let mut flags = self.flags(&compiler, arch, &macros);
        flags.extend(debugs.then(|| "-g".into()));
        let outcome = cache::compile(&compiler, &flags, &self.path)?;
        // Variants of two texts must not be set side by side.
        if let Some(file) = self.text.edited() {
            let cause = "has changed since it was opened, so its variants would not be of one source; start again";
            return Err(Error::in_file(file, cause));
        }
        match outcome {
            Ok(assembly) => Compiled::of_source(&self.path, &assembly),
            Err(messages) => {
                let with = (!defines.is_empty()).then(|| format!(" with {}", defines.join(" ")));
                let shown = Vec::from_iter(messages.lines().take(MAX_MESSAGE_LINES)).join("\n");
                let hint = self
                    .hint(&messages, macros.keys())
                    .map(|hint| format!("\n{hint}"));
                let [with, hint] = [with, hint].map(Option::unwrap_or_default);
                Err(Error::DoesNotCompile(format!(
                    "{} does not compile{with}:\n{shown}{hint}",
                    self.path.display()
                )))
            }
        }
    }

    /// The likely cure for a mistake that comes from compiling through wavecast.
    fn hint<'a>(
        &self,
        messages: &str,
        mut macros: impl Iterator<Item = &'a String>,
    ) -> Option<String> {
        if !self.text.includes_hip && messages.contains("'__global__'") {
            return Some("Include <hip/hip_runtime.h> in this file.".into());
        }
        if messages.contains("cannot find ROCm") || messages.contains("cannot find HIP") {
            return Some(
                "This clang finds no ROCm for the HIP headers; try --compiler hipcc.".into(),
            );
        }
        macros.find_map(|name| {
            if messages.contains(&format!("'{name}' macro redefined")) {
                return Some(format!("Put `#ifndef {name}` around its definition, so that it can be set."));
            }
            (messages.contains(&format!("expanded from macro '{name}'")))
                .then(|| format!("`{name}` is a macro here; if the code has a variable or type of that name, choose another."))
        })
    }
}
