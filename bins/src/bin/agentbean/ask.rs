//! `agentbean ask`. The answer goes to standard output, and all else to standard error.

use std::{
    collections::VecDeque,
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use agentbean_bins::stop_requested;
use agentbean_client::{Answer, AnswerEvent, Client};
use agentbean_contracts::*;
use anyhow::{Result, bail, ensure};

use crate::{
    agent,
    terminal::{self, inert},
};

/// The exit code of a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The agent
    name: String,
    /// The request, or - to read it from standard input
    #[arg(required = true)]
    text: Vec<String>,
    /// The channel to ask in
    #[arg(long, default_value = "all")]
    channel: String,
}

pub(crate) async fn run(client: &Client, options: Options) -> Result<ExitCode> {
    let text = crate::argument_or_input(options.text.join(" "))?;
    let team_id = client.call(WhoAmI {}).await?.team_id;
    let agent = agent::find(client, team_id, &options.name).await?;
    ensure!(
        agent.device_id.is_some(),
        "@{} is a paired agent: it runs in a terminal of its own, and answers when it next reads its \
         messages; write to it in the web UI (`agentbean open`)",
        agent.name
    );
    let channels = client.all(|paging| ListChannels { team_id, paging }).await?;
    let channel = agent::pick("channel", &options.channel, channels, |channel| &channel.name)?;

    let stop = stop_requested()?;
    let mut answer = client.ask(&agent, channel.id, &text).await?;
    let mut screen = Screen { mid_line: false, open: VecDeque::new() };
    let followed = tokio::select! {
        followed = follow(client, &mut answer, &mut screen) => Some(followed),
        () = stop => None,
    };
    let line_ended = screen.end_line();
    // Whether by Ctrl-C or a closed pipe, nobody is watching any more.
    if followed
        .as_ref()
        .is_none_or(|followed| followed.as_ref().is_err_and(anyhow::Error::is::<io::Error>))
    {
        client
            .call(CancelDispatch { dispatch_id: Some(answer.dispatch_id()), channel_id: None })
            .await?;
        screen.note("Cancelled.")?;
    }
    let Some(dispatch) = followed.transpose()? else { return Ok(ExitCode::from(INTERRUPTED)) };
    line_ended?;
    match (dispatch.status, dispatch.failure) {
        (DispatchStatus::Succeeded, _) => Ok(ExitCode::SUCCESS),
        (status, Some(failure)) => bail!("{status}: {}", inert(&failure.to_string())),
        (status, None) => bail!("the request was {status}"),
    }
}

async fn follow(client: &Client, answer: &mut Answer, screen: &mut Screen) -> Result<Dispatch> {
    let mut typed = terminal::typed_lines();
    loop {
        tokio::select! {
            event = answer.next() => match event? {
                AnswerEvent::Ended(dispatch) => return Ok(dispatch),
                event => screen.show(event)?,
            },
            Some(line) = typed.recv() => {
                if let Some(reply) = screen.choice(&line)?
                    && let Err(error) = client.call(reply).await
                {
                    screen.note(&error.to_string())?;
                }
            }
        }
    }
}

struct Screen {
    mid_line: bool,
    /// The approvals that wait. The first is the one on screen.
    open: VecDeque<Approval>,
}

impl Screen {
    fn show(&mut self, event: AnswerEvent) -> io::Result<()> {
        match event {
            AnswerEvent::Text(text) => {
                let mut stdout = io::stdout();
                self.mid_line = !text.ends_with('\n');
                stdout
                    .write_all(if stdout.is_terminal() { inert(&text) } else { text }.as_bytes())?;
                stdout.flush()
            }
            AnswerEvent::Waiting(reason) => {
                self.note(&format!("Queued: {}.", terminal::explain(reason)))
            }
            AnswerEvent::Tool(call)
                if matches!(call.status, StepStatus::Completed | StepStatus::Failed) =>
            {
                self.note(&format!("[{}] {}", call.status, call.title))
            }
            AnswerEvent::Approval(approval) => {
                let shown = self.open.front().map(|approval| approval.id);
                self.open.retain(|open| open.id != approval.id);
                match approval.status {
                    ApprovalStatus::Open => self.open.push_back(approval),
                    settled => self.note(&format!("[{settled}] {}", approval.tool_call.title))?,
                }
                match self.open.front().filter(|first| Some(first.id) != shown) {
                    Some(first) => self.note(&terminal::question(first)),
                    None => Ok(()),
                }
            }
            AnswerEvent::Tool(_) | AnswerEvent::Ended(_) => Ok(()),
        }
    }

    /// What a typed line chooses. A line typed before any question answers none.
    fn choice(&mut self, line: &str) -> io::Result<Option<ReplyApproval>> {
        let Some(approval) = self.open.front() else { return Ok(None) };
        match terminal::chosen(approval, line) {
            Some(option) => Ok(Some(ReplyApproval {
                approval_id: approval.id,
                option_id: option.option_id.clone(),
            })),
            None => self.note("Type y, n or an option's number.").map(|()| None),
        }
    }

    fn note(&mut self, text: &str) -> io::Result<()> {
        // The line break goes where the note goes, so that a redirected answer stays as it was written.
        let gap = if self.mid_line && io::stdout().is_terminal() { "\n" } else { "" };
        self.mid_line &= gap.is_empty();
        writeln!(io::stderr(), "{gap}{}", inert(text))
    }

    fn end_line(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.mid_line) { writeln!(io::stdout()) } else { Ok(()) }
    }
}
