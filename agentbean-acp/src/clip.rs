//! Cuts what an agent sends down to size.

use agentbean_contracts::{PlanEntry, ToolCall, limits::PROGRESS_BYTES};

/// Bytes in all the strings of a tool call or a plan. The margin is for whatever carries them.
const STEP_BYTES: usize = PROGRESS_BYTES - 4096;

/// Paths or diffs in a tool call, and entries in a plan.
const ITEMS: usize = 200;

/// At most the first `bytes` bytes, ending between characters.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Fits a tool call into a step. Returns whether its paths are all still whole.
pub(crate) fn tool_call(call: &mut ToolCall) -> bool {
    let path_bytes = |call: &ToolCall| call.paths.iter().map(String::len).sum::<usize>();
    let path_bytes_before = path_bytes(call);
    call.clipped |= call.paths.len().max(call.diffs.len()) > ITEMS;
    call.paths.truncate(ITEMS);
    call.diffs.truncate(ITEMS);

    let mut texts = vec![&mut call.title];
    texts.extend([&mut call.command, &mut call.input, &mut call.output].into_iter().flatten());
    texts.extend(&mut call.paths);
    for diff in &mut call.diffs {
        texts.extend([&mut diff.path, &mut diff.new_text].into_iter().chain(&mut diff.old_text));
    }
    call.clipped |= share(texts, STEP_BYTES.saturating_sub(call.id.len()));
    path_bytes(call) == path_bytes_before
}

/// Fits a plan into a step.
pub(crate) fn plan(entries: &mut Vec<PlanEntry>) {
    entries.truncate(ITEMS);
    share(entries.iter_mut().map(|entry| &mut entry.text).collect(), STEP_BYTES);
}

/// Cuts the longest texts until all fit the budget together. Returns whether any was cut.
fn share(mut texts: Vec<&mut String>, mut budget: usize) -> bool {
    texts.sort_by_key(|text| text.len());
    let count = texts.len();
    let mut cut = false;
    for (index, text) in texts.into_iter().enumerate() {
        let allowance = budget / (count - index);
        if text.len() > allowance {
            *text = head(text, allowance).to_owned();
            cut = true;
        }
        budget -= text.len();
    }
    cut
}
