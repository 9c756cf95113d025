//! End-to-end tests of the command line, a module for each command.

mod predict;
mod support;
