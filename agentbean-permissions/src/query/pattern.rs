//! A search's pattern, compiled so that no match crosses the end of a line.
//!
//! A whole file can then be scanned at once, in time that grows only with its size.

use regex_automata::meta::Regex;
use regex_syntax::{
    ParserBuilder,
    hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition},
};

use crate::Refusal;

const MAX_QUERY_BYTES: usize = 1024;
/// The worst time for a byte of text grows with this.
const MAX_COMPILED_BYTES: usize = 4 << 20;

pub(super) fn compile(query: &str, is_regex: bool, ignore_case: bool) -> Result<Regex, Refusal> {
    if query.is_empty() || query.len() > MAX_QUERY_BYTES {
        return Err(Refusal::invalid_query("give text to search for, of 1024 bytes at most"));
    }
    let source = if is_regex { query.to_owned() } else { regex_syntax::escape(query) };
    let mut parser = ParserBuilder::new().case_insensitive(ignore_case).nest_limit(64).build();
    let parsed = parser.parse(&source).map_err(|error| {
        Refusal::invalid_query(format!(
            "mend the pattern, or search for it as literal text: {error}"
        ))
    })?;
    Regex::builder()
        .configure(Regex::config().utf8_empty(false).nfa_size_limit(Some(MAX_COMPILED_BYTES)))
        .build_from_hir(&within_a_line(parsed)?)
        .map_err(|_| Refusal::invalid_query("the pattern is too large; simplify it"))
}

fn within_a_line(hir: Hir) -> Result<Hir, Refusal> {
    let each = |parts: Vec<Hir>| parts.into_iter().map(within_a_line).collect::<Result<_, _>>();
    Ok(match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(text) if text.0.contains(&b'\n') || text.0.contains(&b'\r') => {
            return Err(Refusal::invalid_query(
                "a match lies in one line; leave out the line break",
            ));
        }
        HirKind::Literal(text) => Hir::literal(text.0),
        HirKind::Class(class) => {
            let mut class = match class {
                Class::Unicode(class) => class,
                // The parser admits no byte class beyond ASCII.
                Class::Bytes(class) => class.to_unicode_class().unwrap_or_else(ClassUnicode::empty),
            };
            class
                .difference(&ClassUnicode::new(['\n', '\r'].map(|c| ClassUnicodeRange::new(c, c))));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End) => Hir::look(Look::EndLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repeated) => {
            Hir::repetition(Repetition { sub: Box::new(within_a_line(*repeated.sub)?), ..repeated })
        }
        HirKind::Capture(group) => within_a_line(*group.sub)?,
        HirKind::Concat(parts) => Hir::concat(each(parts)?),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)?),
    })
}
