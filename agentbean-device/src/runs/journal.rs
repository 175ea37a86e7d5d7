//! A run's steps on their way to the hub: cut into frames to relay, and stretches of whole frames to save.

use std::{
    collections::{HashMap, VecDeque},
    mem,
};

use agentbean_contracts::{
    limits::{PROGRESS_BYTES, RUN_BYTES},
    *,
};

use crate::outbox::Report;

/// What a step costs besides its text, so that a flood of empty ones is bounded too.
const STEP_OVERHEAD: usize = 256;

/// Frames that wait to be relayed. Watchers read any that are dropped from the saved steps.
const RELAY_BACKLOG: usize = 4;

/// Stretches that may wait to be saved before the agent is made to wait: about 4 MiB.
const SAVE_BACKLOG: usize = 32;

/// A tool call's updates in one status. Each repeats the whole call, and a long command makes thousands.
#[derive(Default)]
struct Repeats {
    status: StepStatus,
    count: u32,
    /// The latest, unless it was saved.
    unsaved: Option<ToolCall>,
}

pub(crate) struct Journal {
    dispatch_id: DispatchId,
    pub(crate) session_id: Option<String>,
    /// The steps since the last frame, and their size.
    open: (Trace, usize),
    frames_cut: u64,
    bytes_saved: usize,
    tools: HashMap<String, Repeats>,
    to_relay: VecDeque<Progress>,
    /// Stretches that the hub has not acknowledged, each with its size.
    to_save: VecDeque<(Progress, usize)>,
    /// Whether the first of those has been sent, and so can no longer grow.
    first_is_sent: bool,
    has_saved: bool,
}

impl Journal {
    pub(super) fn new(dispatch_id: DispatchId) -> Self {
        Self {
            dispatch_id,
            session_id: None,
            open: Default::default(),
            frames_cut: 0,
            bytes_saved: 0,
            tools: HashMap::new(),
            to_relay: VecDeque::new(),
            to_save: VecDeque::new(),
            first_is_sent: false,
            has_saved: false,
        }
    }

    pub(crate) fn push(&mut self, step: Step) -> Result<(), Failure> {
        match step {
            Step::Text { text } => {
                pieces(&text).for_each(|text| self.push_piece(Step::Text { text }))
            }
            Step::Thought { text } => {
                pieces(&text).for_each(|text| self.push_piece(Step::Thought { text }))
            }
            other => self.push_piece(other),
        }
        if self.bytes_saved > RUN_BYTES {
            let detail = Some(format!("one run may produce {} MiB", RUN_BYTES >> 20));
            return Err(Failure { kind: FailureKind::OutputTooLarge, detail });
        }
        Ok(())
    }

    fn push_piece(&mut self, step: Step) {
        let size = step.size() + STEP_OVERHEAD;
        if self.open.1 + size > PROGRESS_BYTES {
            self.cut();
        }
        self.open.0.push(step);
        self.open.1 += size;
    }

    /// Ends the open frame.
    fn cut(&mut self) {
        let steps = mem::take(&mut self.open).0.into_steps();
        if steps.is_empty() {
            return;
        }
        let frame = Progress {
            dispatch_id: self.dispatch_id,
            from: self.frames_cut,
            to: self.frames_cut + 1,
            steps,
        };
        self.frames_cut += 1;
        let steps = frame.steps.iter().filter(|step| self.is_worth_saving(step)).cloned().collect();
        self.queue_to_save(Progress { steps, ..frame });
        if self.to_relay.len() == RELAY_BACKLOG {
            self.to_relay.pop_front();
        }
        self.to_relay.push_back(frame);
    }

    /// Of a tool call's updates in one status, the 1st, 2nd, 4th, 8th and so on are saved.
    fn is_worth_saving(&mut self, step: &Step) -> bool {
        let Step::Tool(call) = step else { return true };
        let repeats = self.tools.entry(call.id.clone()).or_default();
        let count = if repeats.status == call.status { repeats.count.saturating_add(1) } else { 1 };
        *repeats = Repeats {
            status: call.status,
            count,
            unsaved: (!count.is_power_of_two()).then(|| call.clone()),
        };
        repeats.unsaved.is_none()
    }

    fn queue_to_save(&mut self, frame: Progress) {
        let bytes: usize = frame.steps.iter().map(Step::size).sum();
        self.bytes_saved += bytes;
        let size = bytes + frame.steps.len() * STEP_OVERHEAD;
        let can_grow = self.to_save.len() > usize::from(self.first_is_sent);
        match self.to_save.back_mut().filter(|(_, held)| can_grow && held + size <= PROGRESS_BYTES)
        {
            Some((stretch, held)) => {
                stretch.steps.extend(frame.steps);
                (stretch.to, *held) = (frame.to, *held + size);
            }
            None => self.to_save.push_back((frame, size)),
        }
    }

    pub(crate) fn next_to_relay(&mut self) -> Option<Progress> {
        if self.to_relay.is_empty() {
            self.cut();
        }
        self.to_relay.pop_front()
    }

    /// The next stretch, to be followed by [`mark_saved`](Self::mark_saved). The first goes out even
    /// with no steps, so that the hub knows the session if this process dies.
    pub(super) fn next_to_save(&mut self) -> Option<SaveRun> {
        self.cut();
        let first = self.to_save.front().map(|(stretch, _)| stretch.clone());
        self.first_is_sent = first.is_some();
        (self.first_is_sent || !self.has_saved).then(|| self.save_of(first))
    }

    pub(super) fn mark_saved(&mut self) {
        self.has_saved = true;
        if mem::take(&mut self.first_is_sent) {
            self.to_save.pop_front();
        }
    }

    /// Whether a full stretch is waiting.
    pub(super) fn has_backlog(&self) -> bool {
        self.to_save.len() > 1
    }

    pub(super) fn is_full(&self) -> bool {
        self.to_save.len() >= SAVE_BACKLOG
    }

    pub(super) fn into_report(mut self, outcome: RunOutcome) -> Report {
        self.cut();
        for call in mem::take(&mut self.tools).into_values().filter_map(|repeats| repeats.unsaved) {
            self.push_piece(Step::Tool(call));
        }
        self.cut();
        let last = self.to_save.pop_back().map(|(stretch, _)| stretch);
        let earlier = mem::take(&mut self.to_save)
            .into_iter()
            .map(|(stretch, _)| self.save_of(Some(stretch)));
        Report {
            earlier: earlier.collect(),
            finish: FinishRun { last: self.save_of(last), outcome },
        }
    }

    fn save_of(&self, stretch: Option<Progress>) -> SaveRun {
        let (dispatch_id, end) = (self.dispatch_id, self.frames_cut);
        let mut progress =
            stretch.unwrap_or(Progress { dispatch_id, from: end, to: end, steps: Vec::new() });
        progress.steps = Trace::from_iter(progress.steps).into_steps();
        SaveRun { progress, session_id: self.session_id.clone() }
    }
}

/// Text in pieces that each fit a frame.
fn pieces(mut text: &str) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(text.floor_char_boundary(PROGRESS_BYTES - STEP_OVERHEAD));
        text = rest;
        (!piece.is_empty()).then(|| piece.to_owned())
    })
}
