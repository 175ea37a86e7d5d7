//! A search's pattern, compiled so that no match crosses the end of a line.
//!
//! A file can then be scanned many lines at a time, with a look at the clock in between.

mod stepper;

use std::{ops::Range, sync::OnceLock};

use memchr::{memchr, memmem::Finder, memrchr};
use regex_automata::{Input, meta::Regex};
use regex_syntax::{
    ParserBuilder,
    hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition},
};

use self::stepper::Stepper;
use crate::{Refusal, deadline::Deadline};

const MAX_QUERY_BYTES: usize = 1024;
const MAX_COMPILED_BYTES: usize = 4 << 20;

/// The most [weight] times bytes in one call to the library, which cannot be stopped. At worst,
/// that takes about half a second.
const MAX_WORK: usize = 1 << 25;

pub(super) enum Pattern {
    /// Its time does not grow with its length.
    Exact(Box<Finder<'static>>),
    Automaton(Automaton),
}

pub(super) struct Automaton {
    regex: Regex,
    /// How many bytes `regex` is given at once.
    stride: usize,
    hir: Hir,
    /// For lines that are longer than that.
    stepper: OnceLock<Option<Box<Stepper>>>,
}

impl Pattern {
    pub fn new(query: &str, is_regex: bool, ignore_case: bool) -> Result<Self, Refusal> {
        let hir = parse(query, is_regex, ignore_case)?;
        if let HirKind::Literal(text) = hir.kind() {
            return Ok(Self::Exact(Box::new(Finder::new(&text.0).into_owned())));
        }
        let regex = Regex::builder()
            .configure(Regex::config().utf8_empty(false).nfa_size_limit(Some(MAX_COMPILED_BYTES)))
            .build_from_hir(&hir)
            .map_err(|_| too_large())?;
        let stride = MAX_WORK / weight(&hir).max(1);
        Ok(Self::Automaton(Automaton { regex, stride, hir, stepper: OnceLock::new() }))
    }

    /// Whether a quick look shows that `bytes`, which need not be clean text, hold no match.
    pub fn rules_out(&self, bytes: &[u8]) -> bool {
        match self {
            Self::Exact(finder) => finder.find(bytes).is_none(),
            Self::Automaton(it) => bytes.len() <= it.stride && !it.regex.is_match(bytes),
        }
    }

    /// A match in the first line that has one. `from` is where a line starts.
    pub fn find(
        &self,
        text: &str,
        from: usize,
        deadline: Deadline,
    ) -> Result<Option<Range<usize>>, Refusal> {
        match self {
            Self::Exact(finder) => {
                let start = finder.find(&text.as_bytes()[from..]).map(|start| from + start);
                Ok(start.map(|start| start..start + finder.needle().len()))
            }
            Self::Automaton(automaton) => automaton.find(text.as_bytes(), from, deadline),
        }
    }
}

impl Automaton {
    fn find(
        &self,
        text: &[u8],
        mut from: usize,
        deadline: Deadline,
    ) -> Result<Option<Range<usize>>, Refusal> {
        while from < text.len() {
            deadline.check()?;
            let rest = &text[from..];
            let whole_lines =
                rest.get(..self.stride).map_or(Some(rest.len()), |it| memrchr(b'\n', it));
            let length = whole_lines.or_else(|| memchr(b'\n', rest)).unwrap_or(rest.len());
            let found = if whole_lines.is_some() {
                self.regex.find(Input::new(text).range(from..from + length)).map(|it| it.range())
            } else {
                let stepper = self.stepper.get_or_init(|| Stepper::new(&self.hir).map(Box::new));
                let found =
                    stepper.as_ref().ok_or_else(too_large)?.find(&rest[..length], deadline)?;
                found.map(|it| from + it.start..from + it.end)
            };
            if found.is_some() {
                return Ok(found);
            }
            from += length + 1;
        }
        Ok(None)
    }
}

/// About how many steps one byte of text can cost.
fn weight(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(text) => text.0.len(),
        // A large class is many states when the library runs backwards to find a match's start.
        HirKind::Class(Class::Unicode(class)) => 1 + class.ranges().len() / 16,
        HirKind::Look(_) => 4,
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            weight(sub).saturating_add(1).saturating_mul(max.unwrap_or(*min).max(1) as usize)
        }
        other => other.subs().iter().map(weight).fold(1, usize::saturating_add),
    }
}

fn too_large() -> Refusal {
    Refusal::invalid_query("the pattern is too large; simplify it")
}

fn parse(query: &str, is_regex: bool, ignore_case: bool) -> Result<Hir, Refusal> {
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
    within_a_line(parsed)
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
