//! Drives a coding agent in the current folder, with only `agentbean-acp` and `tokio`.
//!
//! ```text
//! cargo run --example drive_agent -- "Add a README" claude
//! cargo run --example drive_agent -- "Add a README" -- my-agent --acp
//! ```

use std::{
    io::{self, Write},
    process::ExitCode,
};

use agentbean_acp::{
    AgentSetup, Catalogue, Launch, PermissionMode, PermissionRequest, Session, Step, StepStatus,
    StopReason, TurnEvent,
};

#[tokio::main]
async fn main() -> ExitCode {
    match drive(std::env::args().skip(1).collect()).await {
        Ok(StopReason::EndTurn) => return ExitCode::SUCCESS,
        Ok(reason) => eprintln!("stopped: {reason:?}"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

async fn drive(arguments: Vec<String>) -> Result<StopReason, Box<dyn std::error::Error>> {
    let (prompt, launch) = match arguments.as_slice() {
        [prompt, dashes, command @ ..] if dashes == "--" => {
            (prompt, Launch::Command { command: command.to_vec() })
        }
        [prompt, id] => (prompt, Launch::Runtime { id: id.clone() }),
        _ => return Err("usage: drive_agent PROMPT (RUNTIME | -- COMMAND...)".into()),
    };
    let folder = std::env::current_dir()?.display().to_string();
    let setup = AgentSetup { launch, folder, mode: PermissionMode::Default, model: None };
    let mut session = Session::builder(&Catalogue::builtin(), &setup).start().await?;

    let mut turn = session.prompt([prompt]);
    let reason = loop {
        match turn.next().await? {
            TurnEvent::Step(Step::Text { text }) => {
                print!("{text}");
                io::stdout().flush()?;
            }
            TurnEvent::Step(Step::Tool(call)) if call.status == StepStatus::Completed => {
                eprintln!("[{}]", call.title.escape_debug());
            }
            TurnEvent::Step(_) => {}
            TurnEvent::Permission(request) => tokio::task::spawn_blocking(|| ask(request)).await?,
            TurnEvent::Ended(reason) => break reason,
        }
    };
    println!();
    drop(turn);
    session.close().await;
    Ok(reason)
}

fn ask(request: PermissionRequest) {
    let call = request.tool_call();
    eprint!("\nAllow {:?}? [y/N] ", call.command.as_ref().unwrap_or(&call.title));
    match io::stdin().lines().next() {
        Some(Ok(line)) if line.trim().eq_ignore_ascii_case("y") => request.allow(),
        _ => request.reject(),
    }
}
