//! Finding `@name` in Markdown.
//!
//! A mention counts anywhere but in code, a quoted line, a URL or an e-mail address. Matching
//! ignores letter case and Unicode form, accepts a full-width `＠`, ends at punctuation or a CJK
//! boundary, and prefers the longest name. Time is linear in the text.
//!
//! ```
//! use agentbean_domain::mentions::Directory;
//!
//! let names = Directory::from_iter([("小明", 1), ("Code", 2), ("Code Review", 3)]);
//! let found = names.find("@小明你好, ask @code review. Not x@code.com");
//! assert_eq!(found.iter().map(|m| m.target.copied()).collect::<Vec<_>>(), [Some(1), Some(3)]);
//! ```

mod prose;
mod words;

use std::{collections::BTreeMap, ops::Bound};

use agentbean_contracts::limits::NAME_CHARS;

use crate::names::fold;

/// The characters that start a mention.
const SIGNS: [char; 2] = ['@', '＠'];

/// Whether the text could hold a mention. If not, there is no need to load any names.
pub fn may_mention(text: &str) -> bool {
    text.contains('@') || text.contains('＠')
}

/// One mention in a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Found<'text, 'names, T> {
    /// The byte offset of its `@`.
    pub start: usize,
    /// The mention as typed, with its `@`.
    pub text: &'text str,
    /// What it names, or `None` for an unknown name.
    pub target: Option<&'names T>,
}

/// The names that can be mentioned, each standing for a value of yours.
#[derive(Debug, Clone)]
pub struct Directory<T>(BTreeMap<String, T>);

impl<N: AsRef<str>, T> FromIterator<(N, T)> for Directory<T> {
    fn from_iter<I: IntoIterator<Item = (N, T)>>(names: I) -> Self {
        Self(
            names.into_iter().map(|(name, value)| (fold(name.as_ref()).collect(), value)).collect(),
        )
    }
}

impl<T> Directory<T> {
    /// Every mention in `text`, in order.
    pub fn find<'text>(&self, text: &'text str) -> Vec<Found<'text, '_, T>> {
        if !may_mention(text) {
            return Vec::new();
        }
        prose::mention_signs(text).into_iter().filter_map(|start| self.read(text, start)).collect()
    }

    /// The values, in the order of their folded names.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values()
    }

    fn read<'text>(&self, text: &'text str, start: usize) -> Option<Found<'text, '_, T>> {
        let mention = text.get(start..)?;
        let rest = mention.strip_prefix(SIGNS)?;
        let (length, target) = match self.longest_name(rest) {
            Some((length, target)) => (length, Some(target)),
            None => (unknown_name(rest)?, None),
        };
        Some(Found { start, text: mention.get(..mention.len() - rest.len() + length)?, target })
    }

    /// Folds one word at a time, and stops as soon as no name begins with what it has read.
    fn longest_name(&self, text: &str) -> Option<(usize, &T)> {
        let (mut folded, mut read, mut longest) = (String::new(), 0, None);
        for end in words::boundaries(text) {
            folded.extend(fold(text.get(read..end)?));
            read = end;
            let mut from_here =
                self.0.range::<str, _>((Bound::Included(&*folded), Bound::Unbounded));
            match from_here.next() {
                Some((name, target)) if *name == folded => longest = Some((end, target)),
                Some((name, _)) if name.starts_with(&folded) => {}
                _ => break,
            }
        }
        longest
    }
}

/// The length of the word that was meant as a name. A package such as `@types/node` is none.
fn unknown_name(text: &str) -> Option<usize> {
    let word = text.char_indices().take(NAME_CHARS).take_while(|&(_, c)| words::is_in_word(c));
    let length = word.last().map(|(offset, c)| offset + c.len_utf8())?;
    let name = text.get(..length)?.trim_end_matches(words::JOINERS);
    (!name.is_empty() && !text.get(length..)?.starts_with('/')).then_some(name.len())
}
