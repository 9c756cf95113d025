//! The parsers of the values of flags.

use crate::Error;
use crate::error::excerpt;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::PathBuf;

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A report's path. Any other ending is likelier an input that the report would overwrite.
pub fn html_file(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_html = |ending: &OsStr| {
        ["html", "htm"]
            .iter()
            .any(|html| ending.eq_ignore_ascii_case(html))
    };
    match path.extension().is_none_or(is_html) {
        true => Ok(path),
        false => Err("a report's name ends in .html"),
    }
}

pub fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    let number = number.filter(|number| (0.0..f64::INFINITY).contains(number));
    number.ok_or("give a percentage of 0 or more")
}

/// Refuses a flag that is given twice for one name, since only one of the values could hold.
pub fn each_once(flag: &str, given: &[(String, String)]) -> crate::Result<()> {
    let mut seen = HashSet::new();
    match given.iter().find(|(name, _)| !seen.insert(name)) {
        Some((name, _)) => Err(Error::invalid(format!(
            "{flag} {}: it is given twice",
            excerpt(name)
        ))),
        None => Ok(()),
    }
}
