//! Other people's text as Markdown that stays text: it ends no code block, and mentions nobody.

/// Text within a line. A character that could end the line, and with it the span, is spelled out.
pub(super) fn span(text: &str) -> String {
    let (text, ticks) = (one_line(text), backticks(text, 1));
    let gap = if text.is_empty() || text.contains('`') || text.starts_with(' ') { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

/// A block of lines. `language` is used only if it is a plain word.
pub(super) fn block(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    let language = if language.chars().all(|c| c.is_ascii_alphanumeric()) { language } else { "" };
    format!("{fence}{language}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}

pub(super) fn one_line(text: &str) -> String {
    let spelled =
        |c: char| if c.is_control() { c.escape_debug().collect() } else { String::from(c) };
    text.chars().map(spelled).collect()
}

/// More backticks than any run in the text has.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
