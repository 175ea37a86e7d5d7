//! Made-up credentials, built from a seed so that the repository holds none.

/// A seeded generator (SplitMix64).
pub struct MadeUp(pub u64);

const WORDS: [&str; 24] = [
    "maple", "falcon", "orange", "summer", "river", "copper", "dragon", "violet", "thunder",
    "pickle", "monkey", "harbor", "winter", "galaxy", "tiger", "coffee", "purple", "rocket",
    "shadow", "banana", "castle", "silver", "wizard", "meadow",
];

impl MadeUp {
    /// A number below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    /// Fills each slot of `template`. `<a20>` is 20 letters and digits; likewise `b` (base64),
    /// `u` (base64 for URLs), `c` (capitals and digits), `l` (small letters and digits), `h` (hex),
    /// `d` (digits) and `p` (with punctuation). `<w2>` is two words, and `<W2>` capitalizes them.
    pub fn fill(&mut self, template: &str) -> String {
        let mut parts = template.split('<');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let filled =
                part.split_once('>').and_then(|(slot, rest)| Some(self.slot(slot)? + rest));
            text += &filled.unwrap_or_else(|| format!("<{part}"));
        }
        text
    }

    fn slot(&mut self, slot: &str) -> Option<String> {
        let (class, count) = slot.split_at_checked(1)?;
        let count: usize = count.parse().ok()?;
        let with = |extra: &str| {
            ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(extra.chars()).collect()
        };
        let choices: Vec<char> = match class {
            "a" => with(""),
            "b" => with("+/"),
            "u" => with("-_"),
            "p" => with("!@#%^&*"),
            "c" => ('A'..='Z').chain('2'..='7').collect(),
            "l" => ('a'..='z').chain('0'..='9').collect(),
            "h" => ('a'..='f').chain('0'..='9').collect(),
            "d" => ('0'..='9').collect(),
            "w" | "W" => return Some((0..count).map(|_| self.word(class == "W")).collect()),
            _ => return None,
        };
        Some((0..count).map(|_| choices[self.below(choices.len())]).collect())
    }

    fn word(&mut self, capital: bool) -> String {
        let mut word = WORDS[self.below(WORDS.len())].to_owned();
        if capital {
            word[..1].make_ascii_uppercase();
        }
        word
    }
}
