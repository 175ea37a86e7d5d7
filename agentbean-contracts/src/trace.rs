//! Folding a run's steps into what a reader sees.

use std::collections::HashMap;

use crate::{Step, ToolCall};

/// The steps that a later step replaces.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Slot {
    Tool(String),
    Plan,
    Usage,
}

/// A run's steps, with chunks of text joined and replaced steps updated in place.
///
/// Folding some stretches first and then folding the results gives the same answer as folding all
/// steps at once, so any party may fold what it passes on.
///
/// ```
/// use agentbean_contracts::{Step, ToolCall, Trace};
///
/// let text = |text: &str| Step::Text { text: text.into() };
/// let steps = [text("Look"), text("ing."), Step::Tool(ToolCall::default()), text("Found it.")];
/// assert_eq!(Trace::from_iter(steps).answer(), "Looking.\n\nFound it.");
/// ```
#[derive(Debug, Clone, Default)]
pub struct Trace {
    steps: Vec<Step>,
    slots: HashMap<Slot, usize>,
}

impl Trace {
    /// Folds in one more step.
    pub fn push(&mut self, step: Step) {
        let slot = match (&step, self.steps.last_mut()) {
            (Step::Text { text }, _) | (Step::Thought { text }, _) if text.is_empty() => return,
            (Step::Text { text }, Some(Step::Text { text: earlier }))
            | (Step::Thought { text }, Some(Step::Thought { text: earlier })) => {
                return earlier.push_str(text);
            }
            (Step::Text { .. } | Step::Thought { .. }, _) => return self.steps.push(step),
            (Step::Tool(call), _) => Slot::Tool(call.id.clone()),
            (Step::Plan { .. }, _) => Slot::Plan,
            (Step::Usage(_), _) => Slot::Usage,
        };
        let position = *self.slots.entry(slot).or_insert(self.steps.len());
        match self.steps.get_mut(position) {
            Some(replaced) => *replaced = step,
            None => self.steps.push(step),
        }
    }

    /// The folded steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The folded steps, by value.
    pub fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    /// Each tool call, in its latest state.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.steps.iter().filter_map(|step| match step {
            Step::Tool(call) => Some(call),
            _ => None,
        })
    }

    /// The answer in pieces: its text, and a paragraph break where a tool call came between.
    ///
    /// More steps only ever add to the end of what the pieces spell.
    pub fn answer_pieces(&self) -> impl Iterator<Item = &str> {
        let (mut started, mut parted) = (false, false);
        let pieces = self.steps.iter().filter_map(move |step| match step {
            Step::Text { text } => {
                let gap = if started && parted { "\n\n" } else { "" };
                (started, parted) = (true, false);
                Some([gap, text.as_str()])
            }
            other => {
                parted |= matches!(other, Step::Tool(_));
                None
            }
        });
        pieces.flatten()
    }

    /// The whole answer.
    pub fn answer(&self) -> String {
        self.answer_pieces().collect()
    }
}

impl Extend<Step> for Trace {
    fn extend<I: IntoIterator<Item = Step>>(&mut self, steps: I) {
        steps.into_iter().for_each(|step| self.push(step));
    }
}

impl FromIterator<Step> for Trace {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut trace = Self::default();
        trace.extend(steps);
        trace
    }
}
