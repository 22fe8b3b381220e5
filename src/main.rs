//! The `xmlmin` command.

fn main() -> std::process::ExitCode {
    xmlmin::run_command_line()
}
