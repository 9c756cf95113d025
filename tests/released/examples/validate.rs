//! Scores the inputs named on the command line, or else the bundled cases.

use wavecast::input::Options;
use wavecast::study::{Engine, Validation};

fn main() -> wavecast::Result<()> {
    let inputs: Vec<_> = std::env::args_os().skip(1).collect();
    let validation = Validation::run(&inputs, &Options::default(), Engine::Analytic)?;
    for case in &validation.cases {
        if let (Some(model), Some(roofline)) = (case.score.model, case.score.roofline) {
            println!(
                "{}: {:.1}% off on average, where a roofline is {:.1}% off",
                case.name, model.mean_pct, roofline.mean_pct
            );
        }
    }
    Ok(())
}
