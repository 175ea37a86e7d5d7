//! The guidance for a host's model: a skill for Codex, and a section of instructions for the others.

use std::ops::Range;

use super::{Edited, Host, append, cut_lines};
use crate::gateway::GUIDANCE;

const SKILL_HEAD: &str = "---
name: agentbean
description: Message other agents and people, and read shared projects, with the agentbridge_* tools. Use when asked to talk to, wait for or read from another agent.
---
";

/// They name the host, because two hosts' files are often links to one.
fn marks(host: Host) -> [String; 2] {
    ["begin", "end"].map(|edge| format!("<!-- agentbean pair {host}: {edge} -->"))
}

fn find(text: &str, host: Host) -> Edited<Option<Range<usize>>> {
    let [begin, end] = marks(host);
    let places = |mark: &str| {
        let starts_line = |start: &usize| *start == 0 || text[..*start].ends_with('\n');
        text.match_indices(mark).map(|(start, _)| start).filter(starts_line).collect::<Vec<_>>()
    };
    match (&*places(&begin), &*places(&end)) {
        ([], []) => Ok(None),
        ([first], [last]) if first < last => Ok(Some(*first..last + end.len())),
        _ => Err(format!("its lines `{begin}` and `{end}` are not one pair; delete that section")),
    }
}

pub(super) fn add(text: &str, host: Host) -> Edited<String> {
    let [begin, end] = marks(host);
    let section = format!("{begin}\n## AgentBean\n\n{}\n{end}", super::plain(GUIDANCE).trim_end());
    match find(text, host)? {
        Some(old) => Ok([&text[..old.start], &section, &text[old.end..]].concat()),
        None if host != Host::Codex => Ok(append(text, &(section + "\n"))),
        None if text.is_empty() => Ok(append(SKILL_HEAD, &(section + "\n"))),
        None => Err("it is a skill that `agentbean pair` did not write; rename its folder".into()),
    }
}

pub(super) fn remove(text: &str, host: Host) -> Edited<String> {
    let Some(section) = find(text, host)? else { return Ok(text.to_owned()) };
    let after = text[section.end..].trim_start_matches([' ', '\t']);
    let rest = match after.chars().next() {
        None | Some('\n') => cut_lines(text, section),
        // The user has written on the end mark's line.
        Some(_) => [&text[..section.start], after].concat(),
    };
    Ok(if rest == SKILL_HEAD { String::new() } else { rest })
}
