//! `agentbean doctor`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use agentbean_client::Home;
use agentbean_contracts::{DeviceId, WhoAmI};
use agentbean_mcp::{
    doctor::{self, Finding, Verdict},
    hosts,
};
use anyhow::Result;

use crate::terminal::inert;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Prove the safety rules on a throwaway gateway and project; needs no running hub
    #[arg(long)]
    verify: bool,
}

pub(crate) async fn run(home: &Home, options: Options) -> Result<ExitCode> {
    let bridge = hosts::bridge_beside_this_program()?;
    let mut faults = 0;
    let report = |Finding { verdict, subject, detail, .. }| {
        faults += usize::from(verdict == Verdict::Bad);
        let mark = match verdict {
            Verdict::Good => "ok",
            Verdict::Note => "note",
            Verdict::Bad => "FAIL",
        };
        let colon = if detail.is_empty() { "" } else { ": " };
        // A closed pipe must not keep the throwaway gateway from being cleaned up.
        let _ = writeln!(io::stdout(), "{}", inert(&format!("{mark:<5} {subject}{colon}{detail}")));
    };
    if options.verify {
        let stop = agentbean_bins::stop_requested()?;
        doctor::verify(&std::env::current_exe()?, &bridge, stop, report).await;
    } else {
        doctor::check(home, &bridge, this_device(home).await).await.into_iter().for_each(report);
    }
    match faults {
        0 => writeln!(io::stdout(), "All is well.")?,
        1 => writeln!(io::stdout(), "1 check failed.")?,
        _ => writeln!(io::stdout(), "{faults} checks failed.")?,
    }
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Why the hub cannot be asked is one of the findings.
async fn this_device(home: &Home) -> Option<DeviceId> {
    let admin = home.client().ok()?;
    let team_id = admin.call(WhoAmI {}).await.ok()?.team_id;
    Some(agentbean_device::local_device(home, &admin, team_id).await.ok()??.id)
}
