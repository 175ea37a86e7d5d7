//! The MCP server that a host starts.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use agentbean_client::Home;
use agentbean_mcp::bridge::{self, PairedBackend};
use anyhow::{Context, Result};
use clap::Parser;

/// Serves AgentBean's MCP tools on standard input and output.
///
/// `agentbean pair HOST` makes an identity, and has that host start this program.
#[derive(Parser)]
#[command(name = "agentbean-bridge", version)]
struct Options {
    /// The paired agent to act as, which is saved in AGENTBEAN_HOME
    #[arg(long, value_name = "NAME")]
    identity: Option<String>,
}

fn main() -> ExitCode {
    match serve(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn serve(options: Options) -> Result<()> {
    let identity = options
        .identity
        .context("pass --identity NAME, with a name that `agentbean pair HOST` has paired")?;
    let backend = PairedBackend::new(Home::from_env()?, identity);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(bridge::serve(backend));
    // A read of standard input cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    Ok(served?)
}
