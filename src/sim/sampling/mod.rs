//! Chooses what the machine runs of a launch, and estimates the whole from that.
//!
//! The method is SMARTS (Wunderlich, Wenisch, Falsafi and Hoe, 2003): windows are simulated in detail,
//! the caches are warmed functionally before each, and the windows' variance gives the error. A
//! [`survey`] sizes the launch, and the [`plan`] takes a window from each stratum of the grid and from
//! each long loop. An exact run is the plan that leaves nothing out.

mod dilation;
mod estimate;
mod plan;
mod run;
mod survey;
mod warming;

pub(super) use estimate::Estimate;

use super::setup::Setup;
use crate::Result;
use plan::Plan;
use survey::Survey;

pub(super) fn estimate(setup: &Setup<'_>) -> Result<Estimate> {
    let survey = Survey::of(setup)?;
    let plan = Plan::new(setup, &survey)?;
    let run = run::run(setup, &survey, &plan)?;
    Ok(Estimate::of(setup, &survey, &plan, run))
}
