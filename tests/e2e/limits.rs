//! Reads `validation/limits.toml`, and holds figures to it from both sides.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

pub fn section<T: DeserializeOwned>(name: &str) -> T {
    let text = std::fs::read_to_string("validation/limits.toml").unwrap();
    let mut file: toml::Table = toml::from_str(&text).unwrap();
    file.remove(name).expect(name).try_into().unwrap()
}

/// Why a figure is not just within its limit, if it is not. A slack limit would let a loss pass.
pub fn miss(what: &str, figure: f64, most: f64) -> Option<String> {
    let is_slack = most > 1.1 * figure + 0.3;
    (figure > most || is_slack).then(|| format!("{what}: {figure:.2}% against a limit of {most}%"))
}

/// Holds errors in percent to the limits that a section has under their names.
#[track_caller]
pub fn check<S: AsRef<str>>(name: &str, errors: impl IntoIterator<Item = (S, f64)>) {
    let limits: BTreeMap<String, f64> = section(name);
    let misses = errors.into_iter().filter_map(|(what, error)| {
        let what = what.as_ref();
        println!("{name}: {what}: {error:.2}%");
        miss(what, error, *limits.get(what).unwrap_or(&0.0))
    });
    assert_eq!(Vec::from_iter(misses), [""; 0], "in [{name}]");
}

/// How far apart two answers for one launch may be.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agreement {
    engines_pct: f64,
    extrapolation_pct: f64,
    exception: Vec<Exception>,
}

/// Launches that have limits of their own, for one cause.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exception {
    set: String,
    cause: String,
    #[serde(default)]
    engines_pct: BTreeMap<String, f64>,
    #[serde(default)]
    extrapolation_pct: BTreeMap<String, f64>,
}

impl Agreement {
    /// With the exceptions of one set of launches.
    pub fn of(set: &str) -> Self {
        let mut limits: Self = section("agreement");
        limits.exception.retain(|exception| exception.set == set);
        limits
    }

    /// What is wrong with the analytic time of a launch, given the simulator's.
    pub fn miss(&self, launch: &str, analytic: f64, simulated: f64) -> Option<String> {
        let ratio = analytic / simulated;
        self.judge(launch, ratio, self.engines_pct, |own| &own.engines_pct)
    }

    /// The same, and what is wrong with the simulator's time, given that of a whole run.
    pub fn misses(&self, launch: &str, [analytic, quick, whole]: [f64; 3]) -> Vec<String> {
        let usual = self.extrapolation_pct;
        let extrapolation = self.judge(launch, quick / whole, usual, |own| &own.extrapolation_pct);
        let extrapolation = extrapolation.map(|miss| format!("the extrapolation of {miss}"));
        Vec::from_iter(
            extrapolation
                .into_iter()
                .chain(self.miss(launch, analytic, quick)),
        )
    }

    fn judge(
        &self,
        launch: &str,
        ratio: f64,
        usual: f64,
        limits: fn(&Exception) -> &BTreeMap<String, f64>,
    ) -> Option<String> {
        let apart = 100.0 * (ratio - 1.0).abs();
        let mut exceptions = self.exception.iter();
        match exceptions.find_map(|own| Some((&own.cause, *limits(own).get(launch)?))) {
            Some(_) if apart <= usual => Some(format!("{launch} needs no exception")),
            Some((cause, most)) => miss(&format!("{launch} ({cause})"), apart, most),
            None => (apart > usual).then(|| format!("{launch}: {apart:.1}% apart")),
        }
    }

    /// Fails on an exception for a launch that was not run.
    #[track_caller]
    pub fn check_names(&self, launches: &[String]) {
        for own in &self.exception {
            for name in own.engines_pct.keys().chain(own.extrapolation_pct.keys()) {
                assert!(launches.contains(name), "`{name}` was not run");
            }
        }
    }
}
