//! End-to-end tests of the command line, a module for each command.

mod accuracy;
mod agreement;
mod bad_input;
mod calibrate;
mod cases;
mod catalog;
mod compiled;
mod compiled_accuracy;
mod counters;
mod docs;
mod hostile_names;
mod inspect;
mod intervals;
mod laws;
mod library;
mod occupancy;
mod predict;
mod random;
mod released;
mod sim;
mod snapshots;
mod support;
mod sweep;
mod uneven;
mod validate;
mod what_if;
