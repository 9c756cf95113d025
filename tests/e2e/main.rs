//! End-to-end tests of the command line, a module for each command.

mod calibrate;
mod compiled;
mod counters;
mod inspect;
mod predict;
mod support;
mod sweep;
mod what_if;
