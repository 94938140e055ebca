//! The `palo` command.

fn main() -> std::process::ExitCode {
    palo_cli::run(std::env::args_os().collect(), None).into()
}
