//! The bound on an answer, and the cursor to the next one.

use std::hash::{DefaultHasher, Hash, Hasher};

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};

use crate::{MAX_ANSWER_BYTES, ProjectPath, Refusal};

const MIN_ANSWER_BYTES: usize = 64;

/// How many bytes an answer may take.
#[derive(Clone, Copy)]
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new(max_bytes: usize) -> Self {
        Self(max_bytes.clamp(MIN_ANSWER_BYTES, MAX_ANSWER_BYTES))
    }

    pub fn bytes(self) -> usize {
        self.0
    }

    /// An item too big for any page gets one to itself.
    pub fn cost(self, item: &impl Item) -> usize {
        item.json_bytes().min(self.0)
    }

    /// Takes the items that fit, with a cursor if any is left over.
    pub fn page<T: Item>(
        self,
        items: impl IntoIterator<Item = T>,
        cursors: &Cursors,
    ) -> (Vec<T>, Option<String>) {
        let (mut page, mut spent) = (Vec::<T>::new(), 0);
        for item in items {
            spent += self.cost(&item);
            if spent > self.0 {
                let next = page.last().map(|last| cursors.after(last));
                return (page, next);
            }
            page.push(item);
        }
        (page, None)
    }
}

/// One element of a paged list, which is ordered by path and then by line.
pub(crate) trait Item: Send {
    fn path(&self) -> &ProjectPath;

    fn line(&self) -> u32 {
        0
    }

    /// At least its size as JSON.
    fn json_bytes(&self) -> usize;
}

/// Bytes whose escaped size fits a `u8`, so that adding them up compiles to vectors.
const CHUNK: usize = 32;

/// The size of `text` inside a JSON string.
pub(crate) fn json_bytes(text: &str) -> usize {
    let (chunks, rest) = text.as_bytes().as_chunks::<CHUNK>();
    let sum =
        |bytes: &[u8]| bytes.iter().map(|&byte| escaped_bytes(byte)).fold(0, u8::wrapping_add);
    chunks.iter().map(|chunk| usize::from(sum(chunk))).sum::<usize>() + usize::from(sum(rest))
}

pub(crate) fn escaped_bytes(byte: u8) -> u8 {
    let is_short_control = (byte == b'\n') | (byte == b'\t');
    let is_pair = is_short_control | (byte == b'"') | (byte == b'\\');
    1 + u8::from(is_pair) + 5 * u8::from((byte < b' ') & !is_short_control)
}

/// The last item of the page before. The default lies before every item.
#[derive(Default)]
pub(crate) struct After {
    pub path: String,
    pub line: u32,
}

/// Writes and reads the cursors of one query.
///
/// A cursor is a position and a checksum, which catches mistakes. It need not resist forgery: a
/// position is only ever compared with what the query found, and never opened.
pub(crate) struct Cursors(DefaultHasher);

impl Cursors {
    pub fn of(query: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        query.hash(&mut hasher);
        Self(hasher)
    }

    pub fn write(&self, number: u32, text: &str) -> String {
        let position = [&number.to_be_bytes(), text.as_bytes()].concat();
        URL_SAFE_NO_PAD.encode([&self.checksum(&position), &position[..]].concat())
    }

    pub fn read(&self, cursor: &str) -> Result<(u32, String), Refusal> {
        let parse = || {
            let bytes = URL_SAFE_NO_PAD.decode(cursor).ok()?;
            let (checksum, position) = bytes.split_first_chunk()?;
            let (number, text) = position.split_first_chunk()?;
            let text =
                str::from_utf8(text).ok().filter(|_| *checksum == self.checksum(position))?;
            Some((u32::from_be_bytes(*number), text.to_owned()))
        };
        parse().ok_or(Refusal::InvalidCursor)
    }

    pub fn resume(&self, cursor: &Option<String>) -> Result<After, Refusal> {
        let Some(cursor) = given(cursor) else { return Ok(After::default()) };
        self.read(cursor).map(|(line, path)| After { path, line })
    }

    fn after(&self, item: &impl Item) -> String {
        self.write(item.line(), item.path().as_str())
    }

    fn checksum(&self, position: &[u8]) -> [u8; 4] {
        let mut hasher = self.0.clone();
        hasher.write(position);
        (hasher.finish() as u32).to_be_bytes()
    }
}

/// Models often send an empty string for an argument that they mean to leave out.
pub(crate) fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}
