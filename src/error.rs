//! The library's one error type.

use std::fmt::Display;
use std::path::Path;

/// The result of anything in wavecast that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why wavecast could not answer. The message names the place and the cause.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or holds something wrong.
    #[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    #[non_exhaustive]
    File {
        /// The file as the user named it.
        file: String,
        /// The line, counted from 1, where the fault is on one line.
        line: Option<u64>,
        /// What is wrong.
        cause: String,
    },
    /// A name, value or combination of them makes no sense, or is past a stated limit.
    #[error("{0}")]
    Invalid(String),
    /// Not even one workgroup fits on a compute unit.
    #[error("the kernel cannot launch: {0}")]
    CannotLaunch(String),
    /// The compiler refuses the source. The message ends with the compiler's own.
    #[error("{0}")]
    DoesNotCompile(String),
}

impl Error {
    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub(crate) fn in_file(file: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::File {
            file: file.as_ref().display().to_string(),
            line: None,
            cause: cause.to_string(),
        }
    }

    pub(crate) fn at_line(file: impl AsRef<Path>, line: u64, cause: impl Display) -> Self {
        Self::File {
            file: file.as_ref().display().to_string(),
            line: Some(line),
            cause: cause.to_string(),
        }
    }
}

/// The start of a text, safe to print in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let start: String = text.chars().take(LENGTH).collect();
    start.replace(char::is_control, "\u{fffd}") + text.chars().nth(LENGTH).map_or("", |_| "…")
}

/// The end of a message about an unknown name: the likeliest meant, or else all of them.
pub(crate) fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown.to_lowercase(), &name.to_lowercase());
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        None => "there are none".to_owned(),
        Some(name) if known.len() > 12 && likeness(name) > 0.85 => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}
