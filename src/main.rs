//! The `wavecast` command.

fn main() -> std::process::ExitCode {
    wavecast::cli::run(std::env::args_os()).into()
}
