//! What a kernel's mangled name tells: its plain name and the types of its parameters.

use crate::error::excerpt;
use crate::names::demangled;

/// The most kernels named in one message.
const NAMES_SHOWN: usize = 8;

#[derive(Debug, Clone)]
pub struct Signature {
    pub mangled: String,
    /// With its parameters, as a profiler prints it.
    pub demangled: String,
}

fn nesting(letter: char) -> i32 {
    i32::from("(<[{".contains(letter)) - i32::from(")>]}".contains(letter))
}

/// Splits at the commas that no parentheses enclose.
pub fn split(list: &str) -> impl Iterator<Item = &str> {
    split_outside(list, |letter| {
        i32::from(letter == '(') - i32::from(letter == ')')
    })
}

fn split_outside(list: &str, nesting: fn(char) -> i32) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |letter| {
        depth += nesting(letter);
        depth == 0 && letter == ','
    })
    .map(str::trim)
}

/// A demangled name before its parameters, and those.
fn parts(name: &str) -> (&str, Option<&str>) {
    let mut depth = 0;
    let opening = name.strip_suffix(')').and_then(|name| {
        name.rfind(|letter| {
            depth += nesting(letter);
            depth == 1
        })
    });
    match opening {
        Some(at) => (&name[..at], name.get(at + 1..name.len() - 1)),
        None => (name, None),
    }
}

/// A name without what profilers and demanglers differ in: spaces, the return type, and the
/// suffixes of literals.
fn comparable(name: &str) -> String {
    let name = name
        .trim()
        .trim_start_matches("void ")
        .replace("(unsigned int)", "")
        .replace("(unsigned long)", "");
    let mut in_number = false;
    let mut previous = ' ';
    let kept = name.chars().filter(|&letter| {
        let in_word = previous.is_alphanumeric() || previous == '_';
        let is_suffix = in_number && "ul".contains(letter);
        in_number = is_suffix || letter.is_ascii_digit() && (in_number || !in_word);
        previous = letter;
        !is_suffix && letter != ' '
    });
    kept.collect()
}

impl Signature {
    pub fn new(mangled: &str) -> Self {
        Self {
            mangled: mangled.to_owned(),
            demangled: demangled(mangled).into_owned(),
        }
    }

    /// Without the return type and parameters.
    pub fn name(&self) -> &str {
        parts(&self.demangled).0.trim_start_matches("void ")
    }

    pub fn parameters(&self) -> Vec<&str> {
        parts(&self.demangled)
            .1
            .map_or(Vec::new(), |list| split_outside(list, nesting).collect())
    }

    /// How well a whole name fits, 0 being best: in full, without parameters, without template
    /// arguments, or without namespaces too. Profilers print all of these.
    pub fn fit(&self, wanted: &str) -> Option<usize> {
        let wanted = wanted
            .trim()
            .trim_end_matches(" [clone .kd]")
            .trim_end_matches(".kd");
        let plain = self.name().split('<').next().unwrap_or_default();
        let forms = [
            &self.mangled,
            &self.demangled,
            self.name(),
            plain,
            plain.rsplit("::").next().unwrap_or_default(),
        ];
        let wanted = comparable(wanted);
        forms.iter().position(|form| comparable(form) == wanted)
    }

    pub fn holds(&self, part: &str) -> bool {
        self.mangled.contains(part) || comparable(&self.demangled).contains(&comparable(part))
    }
}

/// The places of the signatures that a whole name fits best.
pub fn best_fits(signatures: &[&Signature], wanted: &str) -> Vec<usize> {
    let fits: Vec<Option<usize>> = signatures
        .iter()
        .map(|signature| signature.fit(wanted))
        .collect();
    let best = fits.iter().flatten().min().copied();
    (0..fits.len())
        .filter(|&index| best.is_some() && fits[index] == best)
        .collect()
}

/// The place of the one kernel that has this name or part of a name, or why there is none.
pub fn select(signatures: &[&Signature], wanted: Option<&str>) -> Result<usize, String> {
    let all = || 0..signatures.len();
    let mut found = wanted.map_or_else(|| all().collect(), |wanted| best_fits(signatures, wanted));
    if let (Some(part), true) = (wanted, found.is_empty()) {
        found = all()
            .filter(|&index| signatures[index].holds(part))
            .collect();
    }
    let list = |places: &[usize]| {
        let names = places
            .iter()
            .take(NAMES_SHOWN)
            .map(|&index| format!("\n  {}", signatures[index].demangled));
        let rest = places
            .len()
            .checked_sub(NAMES_SHOWN + 1)
            .map(|rest| format!("\n  and {} more", rest + 1));
        names.chain(rest).collect::<String>()
    };
    match (&found[..], wanted.map(excerpt)) {
        (&[only], _) => Ok(only),
        (_, None) => Err(format!(
            "holds {} kernels; choose one with --kernel:{}",
            found.len(),
            list(&found)
        )),
        ([], Some(name)) => Err(format!(
            "no kernel matches `{name}`; it holds:{}",
            list(&Vec::from_iter(all()))
        )),
        (_, Some(name)) => Err(format!(
            "the kernel name `{name}` is ambiguous; it matches:{}",
            list(&found)
        )),
    }
}
