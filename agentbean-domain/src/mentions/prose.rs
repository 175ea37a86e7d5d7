//! Which `@` signs stand in ordinary prose.

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use super::{
    SIGNS,
    words::{is_spaced_letter, is_unspaced},
};

/// Bytes of indentation, bullets and `>` that a line may start with.
const LEAD_BYTES: usize = 64;

/// The offsets of the signs that can start a mention, in order.
pub(super) fn mention_signs(text: &str) -> Vec<usize> {
    let mut prose = prose_ranges(&with_bounded_nesting(text)).into_iter().peekable();
    let mut signs = signs_outside_addresses(text);
    signs.retain(|sign| {
        while prose.next_if(|range| range.end <= *sign).is_some() {}
        prose.peek().is_some_and(|range| range.contains(sign))
    });
    signs
}

/// The parser visits every open list and quote on every line, which is quadratic if they nest without
/// bound. A letter in place of one byte ends a line's nesting, and moves no offset.
fn with_bounded_nesting(text: &str) -> Cow<'_, str> {
    let (mut bounded, mut start) = (Cow::Borrowed(text), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        let lead = line.as_bytes().get(..=LEAD_BYTES);
        if lead.is_some_and(|lead| lead.iter().all(|byte| b" \t>-+*.)0123456789".contains(byte))) {
            bounded.to_mut().replace_range(start + LEAD_BYTES..=start + LEAD_BYTES, "x");
        }
        start += line.len();
    }
    bounded
}

/// The stretches of the source that are neither code, quoted, nor a link's destination.
fn prose_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let (mut quote_depth, mut verbatim) = (0_usize, false);
    // Markdown lets a quote run on into a line with no `>`. In a chat, that line is the reply.
    let (mut line_is_reply, mut line_start) = (false, None);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if let Some(start) = line_start.take() {
            line_is_reply = text.get(start..range.start).is_some_and(|lead| !lead.contains('>'));
        }
        match event {
            Event::Start(Tag::BlockQuote(_)) => quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => quote_depth = quote_depth.saturating_sub(1),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_))
            | Event::Start(Tag::Item) => line_is_reply = false,
            Event::SoftBreak | Event::HardBreak => line_start = Some(range.end),
            Event::Start(
                Tag::CodeBlock(_)
                | Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. },
            ) => verbatim = true,
            Event::End(TagEnd::CodeBlock | TagEnd::Link) => verbatim = false,
            // HTML is shown as the text that it is.
            Event::Text(_) | Event::Html(_) | Event::InlineHtml(_)
                if !verbatim && (quote_depth == 0 || line_is_reply) =>
            {
                ranges.push(range);
            }
            _ => {}
        }
    }
    ranges
}

/// The signs that are not escaped, inside a word, or part of a bare URL or e-mail address.
fn signs_outside_addresses(text: &str) -> Vec<usize> {
    let mut signs = Vec::new();
    let (mut previous, mut has_host, mut in_url) = (' ', false, false);
    for (offset, c) in text.char_indices() {
        let after = text.get(offset + c.len_utf8()..).unwrap_or_default();
        if SIGNS.contains(&c) {
            let in_address = (in_url && !is_unspaced(previous))
                || is_spaced_letter(previous)
                || (could_end_mailbox(previous) && starts_with_domain(after));
            if !in_address && previous != '\\' {
                signs.push(offset);
            }
        } else if c.is_whitespace() || "<>\")".contains(c) || !(c.is_ascii() || c.is_alphanumeric())
        {
            (has_host, in_url) = (false, false);
        } else {
            has_host |= previous == '.' && c.is_ascii_alphabetic();
            in_url |= (c == ':' && after.starts_with("//")) || (c == '/' && has_host);
        }
        previous = c;
    }
    signs
}

fn could_end_mailbox(c: char) -> bool {
    c.is_alphanumeric() || "._+-".contains(c)
}

fn starts_with_domain(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let top_level = rest.strip_prefix('.').filter(|_| rest.len() < text.len());
    top_level.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}
