//! Folding a run's steps into what a reader sees.

use std::collections::{HashMap, HashSet};

use crate::Step;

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
    pub fn into_steps(self) -> Vec<Step> {
        self.steps
    }

    /// The whole answer.
    pub fn answer(&self) -> String {
        let mut text = AnswerText::default();
        self.steps.iter().flat_map(|step| text.added_by(step)).collect()
    }
}

/// Reads an answer out of a run's steps, folded or not, without keeping them.
#[derive(Debug, Clone, Default)]
pub struct AnswerText {
    tools: HashSet<String>,
    has_text: bool,
    break_is_due: bool,
}

impl AnswerText {
    /// What the next step adds: a paragraph break if a tool call came between, and then its text.
    pub fn added_by<'s>(&mut self, step: &'s Step) -> [&'s str; 2] {
        match step {
            Step::Text { text } if !text.is_empty() => {
                self.has_text = true;
                return [if std::mem::take(&mut self.break_is_due) { "\n\n" } else { "" }, text];
            }
            Step::Tool(call) => {
                self.break_is_due |= self.tools.insert(call.id.clone()) && self.has_text
            }
            _ => {}
        }
        ["", ""]
    }

    /// The tool calls so far.
    pub fn tool_calls(&self) -> usize {
        self.tools.len()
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
