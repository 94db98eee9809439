//! This file is yours: openapi2mcp wrote it once and will not change it.

use std::process::ExitCode;

use helpdesk_mcp_tools as tools;

fn main() -> ExitCode {
    // Hooks and tools of your own go between these two calls. README.md shows how.
    tools::server().run()
}
