//! Following one request to an agent, from the queue to its end.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use agentbean_contracts::*;
use tokio::time::{Instant, sleep_until};

use crate::{Client, Error, Events, Update};

/// How soon missed steps are looked for. Runs are saved twice a second.
const REFETCH: Duration = Duration::from_millis(250);

/// How long the hub may be away, as for a restart, before following gives up.
const PATIENCE: Duration = Duration::from_secs(15);

/// Something that happened to a request.
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "each is taken as it comes")]
pub enum AnswerEvent {
    /// It is queued, for this reason.
    Waiting(WaitReason),
    /// More of the answer. These add up to all of it, whatever the connection does.
    Text(String),
    /// A tool call began, or changed its status.
    Tool(ToolCall),
    /// An approval was opened or settled.
    Approval(Approval),
    /// It has ended.
    Ended(Dispatch),
}

/// A request in progress.
#[derive(Debug)]
pub struct Answer {
    client: Client,
    events: Events,
    dispatch_id: DispatchId,
    /// The dispatch whose turn answers it.
    lead_id: DispatchId,
    text: AnswerText,
    /// Where the run's next stretch starts, and the bytes of the answer before it.
    position: u64,
    read_bytes: usize,
    fetch_at: Option<Instant>,
    away_since: Option<Instant>,
    told_bytes: usize,
    told_tools: HashMap<String, StepStatus>,
    untold: VecDeque<AnswerEvent>,
}

impl Client {
    /// Sends `text` to an agent, as a message that mentions it, and follows the request.
    pub async fn ask(
        &self,
        agent: &Agent,
        channel: ChannelId,
        text: &str,
    ) -> Result<Answer, Error> {
        if text.trim().is_empty() {
            return Err(ApiError::new(
                ErrorCode::InvalidInput,
                "the request is empty; write something",
            )
            .into());
        }
        let (_, mut events) = self.connect(agent.team_id, None);
        events.connected().await?;
        // With one space, the text's first word could complete a longer name. No name holds two.
        // A code fence or a list opens only at the start of a line.
        let gap = if text.contains('\n') { "\n" } else { "  " };
        let sent =
            self.call(SendMessage::new(channel, format!("@{}{gap}{text}", agent.name))).await?;

        let mut dispatched = sent
            .message
            .mentions
            .iter()
            .filter(|mention| mention.outcome == MentionOutcome::Dispatched);
        let position = dispatched.position(|mention| mention.agent_id == Some(agent.id));
        let dispatch_id = *position.and_then(|position| sent.dispatch_ids.get(position)).ok_or_else(|| {
            let message = format!("the message was saved but not given to {}; it must be yours, and in the channel", agent.name);
            ApiError::new(ErrorCode::Forbidden, message)
        })?;
        Ok(Answer {
            client: self.clone(),
            events,
            dispatch_id,
            lead_id: dispatch_id,
            text: AnswerText::default(),
            position: 0,
            read_bytes: 0,
            fetch_at: None,
            away_since: None,
            told_bytes: 0,
            told_tools: HashMap::new(),
            untold: VecDeque::new(),
        })
    }
}

impl Answer {
    /// The request's dispatch.
    pub fn dispatch_id(&self) -> DispatchId {
        self.dispatch_id
    }

    /// What happens next. Nothing follows [`AnswerEvent::Ended`]. Safe to cancel.
    ///
    /// It fails if the hub is away for 15 seconds. The request itself then stays with the hub.
    pub async fn next(&mut self) -> Result<AnswerEvent, Error> {
        loop {
            if let Some(event) = self.untold.pop_front() {
                return Ok(event);
            }
            match self.fetch_at {
                Some(time) if time <= Instant::now() => self.fetch().await?,
                fetch_at => tokio::select! {
                    update = self.events.next() => self.apply(update?),
                    () = sleep_until(fetch_at.unwrap_or_else(Instant::now)), if fetch_at.is_some() => {}
                },
            }
        }
    }

    fn apply(&mut self, update: Update) {
        match update {
            Update::Event { event: Event::DispatchUpdated { dispatch }, .. }
                if dispatch.id == self.dispatch_id =>
            {
                self.untold.extend(dispatch.waiting.map(AnswerEvent::Waiting));
                self.lead_id = dispatch.joined_to.unwrap_or(dispatch.id);
                if dispatch.status.has_ended() {
                    self.fetch_at = Some(Instant::now());
                }
            }
            Update::Event { event: Event::ApprovalUpdated { approval }, .. }
                if approval.dispatch_id == Some(self.lead_id) =>
            {
                self.untold.push_back(AnswerEvent::Approval(approval));
            }
            Update::Event { .. } | Update::Read(_) => {}
            Update::Progress(progress)
                if progress.dispatch_id != self.lead_id || progress.to <= self.position => {}
            Update::Progress(progress) if progress.from == self.position => self.extend(progress),
            Update::Progress(_) | Update::Connected { .. } | Update::Disconnected(_) => {
                self.fetch_at.get_or_insert_with(|| Instant::now() + REFETCH);
            }
        }
    }

    /// Asks the hub for what the stream may have missed, and for the last steps once it has ended.
    async fn fetch(&mut self) -> Result<(), Error> {
        let fetched = async {
            let dispatch =
                self.client.call(GetDispatch { dispatch_id: self.dispatch_id }).await?.dispatch;
            self.lead_id = dispatch.joined_to.unwrap_or(dispatch.id);
            self.fetch_steps().await.map(|()| dispatch)
        };
        match fetched.await {
            Ok(dispatch) => {
                (self.fetch_at, self.away_since) = (None, None);
                self.untold
                    .extend(dispatch.status.has_ended().then_some(AnswerEvent::Ended(dispatch)));
            }
            Err(error)
                if error.is_transient()
                    && self.away_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE =>
            {
                self.fetch_at = Some(Instant::now() + REFETCH);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    async fn fetch_steps(&mut self) -> Result<(), Error> {
        loop {
            let saved = self
                .client
                .call(GetTrace { dispatch_id: self.lead_id, from: self.position })
                .await?;
            if saved.progress.from < self.position {
                // A saved stretch cannot be cut where the live steps left off.
                (self.text, self.position, self.read_bytes) = (AnswerText::default(), 0, 0);
                continue;
            }
            self.extend(saved.progress);
            if !saved.more {
                return Ok(());
            }
        }
    }

    fn extend(&mut self, progress: Progress) {
        self.position = progress.to;
        for step in progress.steps {
            let added = self.text.added_by(&step).concat();
            // After starting over, the first bytes have been told before.
            let news =
                added.get(self.told_bytes - self.read_bytes..).filter(|news| !news.is_empty());
            self.untold.extend(news.map(|news| AnswerEvent::Text(news.to_owned())));
            self.read_bytes += added.len();
            self.told_bytes = self.told_bytes.max(self.read_bytes);
            if let Step::Tool(call) = step
                && self.told_tools.insert(call.id.clone(), call.status) != Some(call.status)
            {
                self.untold.push_back(AnswerEvent::Tool(call));
            }
        }
    }
}
