//! Guards a folder with only `agentbean-permissions`: an agent is refused, asks, and reads once.
//!
//!     cargo run --example guard_project -- DIR FILE

use std::{error::Error, process::ExitCode};

use agentbean_permissions::{
    Activity, AuditEvent, Engine, Level, Project, ProjectPath, ReadFile, Rules, Scope, Term,
};

const AGENT: &str = "claude";

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().unwrap_or_else(|| ".".into());
    let file = arguments.next().unwrap_or_else(|| "README.md".into());
    match guard(&folder, &file) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn guard(folder: &str, file: &str) -> Result<(), Box<dyn Error>> {
    let project = Project::open(folder, Rules::default().protect_name("*.dump")?)?;
    let engine = Engine::new(project).with_audit(|event: AuditEvent| {
        log(&event);
        Ok(())
    });
    let path = ProjectPath::parse(file)?;
    let read = || engine.run(AGENT, ReadFile::new(path.clone()));

    engine.set_level(AGENT, Level::AskBeforeRead)?;
    if let Err(refusal) = read() {
        eprintln!("the agent is told: {refusal}");
    }

    let request = engine.request(AGENT, Scope::File(path.clone()), "to answer your question")?;
    // Your program would show `engine.requests()` to a person here.
    engine.approve(request.id, Term::Once)?;
    print!("{}", read()?.text);

    if let Err(refusal) = read() {
        eprintln!("the grant is spent: {}", refusal.code());
    }
    Ok(())
}

fn log(AuditEvent { agent, activity, .. }: &AuditEvent) {
    match activity {
        Activity::Requested(request) => eprintln!("audit: {agent} asks for {:?}", request.scope),
        Activity::Approved { grant, .. } => eprintln!("audit: {agent} gets {:?}", grant.scope),
        Activity::Queried { action, path, outcome } => {
            let outcome = outcome.as_ref().map_or_else(|refusal| refusal.code(), |_| "allowed");
            eprintln!("audit: {agent} {action:?} {:?}: {outcome}", path.as_str());
        }
        other => eprintln!("audit: {agent} {other:?}"),
    }
}
