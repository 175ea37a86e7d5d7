//! Git's patterns, respelled for the `ignore` crate, which reads braces and brackets otherwise.

use std::{collections::BTreeSet, str::Chars};

/// Gives nothing for a line that can match nothing.
pub(super) fn translate(line: &str) -> Option<String> {
    let line = line.strip_suffix('\r').unwrap_or(line);
    if line.is_empty() || line.starts_with('#') {
        return None;
    }
    let (sign, body) = line.split_at(usize::from(line.starts_with('!')));
    let (mut glob, mut rest) = (String::new(), body.chars());
    let mut stars = 0;
    while let Some(next) = rest.next() {
        stars = if next == '*' { stars + 1 } else { 0 };
        match next {
            '*' if stars > 2 => {}
            // Git takes a last slash off first, which leaves this escaping nothing.
            '\\' if rest.as_str().trim_end_matches(' ') == "/" => return None,
            '\\' => glob.extend(['\\', rest.next()?]),
            '{' | '}' => glob.extend(['\\', next]),
            '[' => glob += &class(&mut rest)?,
            _ => glob.push(next),
        }
    }
    // The slash that a negated class has gained must not anchor the pattern.
    let is_anchored = |glob: &str| glob.trim_end_matches(' ').trim_end_matches('/').contains('/');
    let any_depth = if is_anchored(&glob) && !is_anchored(body) { "**/" } else { "" };
    Some([sign, any_depth, &glob].concat())
}

/// Reads what follows a `[`, and lists its members in an order that needs no escapes.
fn class(rest: &mut Chars<'_>) -> Option<String> {
    let is_negated = rest.as_str().starts_with(['!', '^']) && rest.next().is_some();
    let mut members = BTreeSet::new();
    let mut range_start = None;
    loop {
        let (next, ahead) = (rest.next()?, rest.as_str());
        let named = ahead
            .split_once(']')
            .and_then(|(name, after)| Some((name.strip_prefix(':')?.strip_suffix(':')?, after)));
        match (next, range_start.take(), named) {
            (']', ..) if !members.is_empty() => break,
            ('-', Some(start), _) if !ahead.starts_with(']') => {
                let end = rest.next().and_then(|it| unescaped(it, rest))?;
                // Git compares bytes, so a range holds no other whole character.
                members.extend((start..=end).take_while(char::is_ascii));
            }
            ('[', _, Some((name, after))) => {
                members.extend(('\0'..='\x7f').filter(named_class(name)?));
                *rest = after.chars();
            }
            _ => members.extend([*range_start.insert(unescaped(next, rest)?)]),
        }
    }
    // No class matches a slash.
    members.remove(&'/');
    members.extend(is_negated.then_some('/'));
    let first = members.take(&']').unwrap_or('\0');
    let last = members.take(&'-');
    let start = if is_negated { "[!" } else { "[" };
    Some(start.chars().chain([first]).chain(members).chain(last).chain([']']).collect())
}

fn unescaped(next: char, rest: &mut Chars<'_>) -> Option<char> {
    if next == '\\' { rest.next() } else { Some(next) }
}

fn named_class(name: &str) -> Option<fn(&char) -> bool> {
    Some(match name {
        "alnum" => char::is_ascii_alphanumeric,
        "alpha" => char::is_ascii_alphabetic,
        "blank" => |it| matches!(it, ' ' | '\t'),
        "cntrl" => char::is_ascii_control,
        "digit" => char::is_ascii_digit,
        "graph" => char::is_ascii_graphic,
        "lower" => char::is_ascii_lowercase,
        "print" => |it| matches!(it, ' '..='~'),
        "punct" => char::is_ascii_punctuation,
        "space" => char::is_ascii_whitespace,
        "upper" => char::is_ascii_uppercase,
        "xdigit" => char::is_ascii_hexdigit,
        _ => return None,
    })
}
