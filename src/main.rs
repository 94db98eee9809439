//! The `openapi2mcp` command.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run()
}
