//! The `openclaw-hooks` executable: it wires the three plugins to each host and to the terminal.

mod cli;
mod host;
mod install;

fn main() -> std::process::ExitCode {
    cli::run()
}
