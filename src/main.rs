//! The `openclaw-hooks` executable: it wires the three plugins to each host and to the terminal.

mod bundle;
mod cli;
mod command_hooks;
mod host;
mod install;
mod settings;

fn main() -> std::process::ExitCode {
    cli::run()
}
