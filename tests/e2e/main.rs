//! End-to-end tests of the command line, a module for each command.

mod counters;
mod inspect;
mod predict;
mod support;
