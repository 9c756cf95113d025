//! What clang says of itself under `-v`, from behind whatever wraps it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file, by its size and the time of its last change, as ccache tells compilers apart.
type Stamp = (String, u64, Option<SystemTime>);

#[derive(Debug, PartialEq)]
pub(super) struct Report {
    /// The arguments of the compiler proper. They include those of wrappers, of the environment and of
    /// files of flags.
    pub arguments: Vec<String>,
    /// Its version, and the files among those: itself, the device libraries, plugins and forced headers.
    pub tools: (String, Vec<Stamp>),
}

impl Report {
    pub fn of(stderr: &[u8], source: &Path) -> Option<Self> {
        let text = String::from_utf8_lossy(stderr);
        let arguments = shlex::split(text.lines().find(|line| line.contains("\" -cc1 "))?)?;
        let version = text.lines().find(|line| line.contains("clang version"))?;
        let stamp = |argument: &String| {
            let file = Path::new(argument.rsplit('=').next()?);
            let about = file.metadata().ok().filter(|about| about.is_file())?;
            (file.file_name() != source.file_name())
                .then(|| (argument.clone(), about.len(), about.modified().ok()))
        };
        Some(Self {
            tools: (
                version.to_owned(),
                arguments.iter().filter_map(stamp).collect(),
            ),
            arguments,
        })
    }

    /// The folders in which it looks for headers, in order.
    pub fn search_path(stderr: &[u8]) -> Vec<PathBuf> {
        let text = String::from_utf8_lossy(stderr);
        let listed = text
            .lines()
            .skip_while(|line| !line.ends_with("search starts here:"));
        let listed = listed.take_while(|line| !line.starts_with("End of search list"));
        listed
            .filter_map(|line| line.strip_prefix(' '))
            .map(PathBuf::from)
            .collect()
    }
}
