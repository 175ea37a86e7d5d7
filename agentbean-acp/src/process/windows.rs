//! A Job Object, which Windows empties when our handle to it closes.

use std::{io, process::ExitStatus};

use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};
use tokio::process::Command;

use super::Pipes;

pub(crate) struct Tree {
    job: Box<dyn ChildWrapper>,
}

impl Tree {
    pub(super) fn spawn(command: Command) -> io::Result<Self> {
        Ok(Self { job: CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()? })
    }

    pub(super) fn take_pipes(&mut self) -> Pipes {
        (self.job.stdin().take(), self.job.stdout().take(), self.job.stderr().take())
    }

    /// Waits until the agent has exited by itself.
    pub async fn exited(&mut self) {
        let _ = self.job.inner_mut().wait().await;
    }

    /// Ends every process, and returns the agent's status.
    pub async fn end(&mut self) -> io::Result<ExitStatus> {
        self.job.start_kill()?;
        self.job.wait().await
    }
}
