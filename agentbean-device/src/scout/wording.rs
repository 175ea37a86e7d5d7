//! Taking apart what people type, in English and simple Chinese.

use std::cmp::Reverse;

use agentbean_domain::mentions::Directory;

/// The words of a sentence that are searched for, at most.
const WORDS: usize = 3;

const QUOTES: [(&str, &str); 7] =
    [("```", "```"), ("`", "`"), ("\"", "\""), ("“", "”"), ("「", "」"), ("‘", "’"), ("'", "'")];

const COURTESIES: &str =
    "hi|hello|hey|please|pls|can you|could you|would you|你好|您好|请问|请帮我|帮我|麻烦";

const CLOSINGS: &str = "please|pls|thanks|thank you|thx|谢谢";

/// Words that ask for nothing, even alone.
pub(super) const GREETINGS: &str =
    "hi hello hey hiya howdy yo there greetings thanks thx ok okay 你好 您好 嗨 哈喽 在吗 谢谢";

const COMMON_WORDS: &str = "a about all an and any anything anywhere are as at be been by called can code \
    codebase could declared define defined definition did do does doing done evening afternoon explain file \
    files find for from get gets give good has have help here how i i'm if implemented in into is it it's its \
    know list located look me mean means mentioned morning my need of on or our please project repo \
    repository search see should show so some tell thank that the their them there these this those to up \
    us use used uses want was we were what what's when where where's which who who's why will with work \
    works would you your";

/// Chinese has no spaces, so these also part the words between them. Longer ones come first.
const COMMON_CHINESE: &str = "在哪里 在哪儿 为什么 做什么 有没有 告诉我 在哪 哪里 哪儿 哪个 哪些 怎么 怎样 如何 什么 这个 那个 \
    一下 定义 实现 使用 用到 代码 文件 项目 可以 你好 您好 谢谢 你能 你会 是谁 的 是 了 吗 呢 和";

/// The request in a message: without the mentions that address it, or the courtesies that open it.
pub(super) fn request_in(message: &str, own_name: Option<&str>) -> String {
    let names: Directory<()> = own_name.map(|name| (name, ())).into_iter().collect();
    let (mut request, mut read, mut is_addressed) = (String::new(), 0, false);
    let mut has_begun = false;
    for mention in names.find(message) {
        let Some(before) = message.get(read..mention.start) else { continue };
        has_begun |= before.contains(char::is_alphanumeric);
        // Later on, a mention may be the very text to find.
        if !has_begun || (mention.target.is_some() && !is_addressed) {
            request.push_str(before);
            read = mention.start + mention.text.len();
            is_addressed |= mention.target.is_some();
        } else if is_addressed {
            break;
        }
    }
    request.push_str(message.get(read..).unwrap_or_default());
    let mut rest = request.as_str();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",:，：".contains(c));
        match after_phrase(rest, COURTESIES) {
            Some(after) => rest = after.trim_start_matches(['!', '！']),
            None => return rest.trim_end().to_owned(),
        }
    }
}

/// What follows the first of these `|`-separated phrases that the text opens with.
pub(super) fn after_phrase<'t>(text: &'t str, phrases: &str) -> Option<&'t str> {
    phrases.split('|').find_map(|phrase| {
        let (head, rest) = text.split_at_checked(phrase.len())?;
        let ends_word = !phrase.is_ascii()
            || rest.chars().next().is_none_or(|c| c.is_whitespace() || ",!，！".contains(c))
            || rest.starts_with(": ");
        (head.eq_ignore_ascii_case(phrase) && ends_word)
            .then(|| rest.strip_prefix([':', '：']).unwrap_or(rest).trim_start())
    })
}

/// The text in the quotes that this opens with, and what follows them.
pub(super) fn opening_quote(text: &str) -> Option<(&str, &str)> {
    let quoted = QUOTES.iter().find_map(|(open, close)| text.strip_prefix(open)?.split_once(close));
    let (inner, rest) = quoted?;
    Some((inner.trim_matches(['\n', '\r']), rest.trim())).filter(|(inner, _)| !inner.is_empty())
}

/// The first quotation in a sentence, and what follows it. An apostrophe in a word opens none.
pub(super) fn first_quote(text: &str) -> Option<(&str, &str)> {
    let starts = QUOTES.iter().filter_map(|(open, _)| {
        let mut places = text.match_indices(open).map(|(at, _)| text.split_at(at));
        places
            .find(|(before, _)| !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '('))
    });
    starts.min_by_key(|(before, _)| before.len()).and_then(|(_, rest)| opening_quote(rest))
}

/// The text without the marks that end a sentence.
pub(super) fn unpunctuated(text: &str) -> &str {
    text.trim_end_matches(['?', '!', '.', '？', '！', '。']).trim_end()
}

/// The text without a courtesy that closes it, as in "show README.md, please".
pub(super) fn without_thanks(text: &str) -> &str {
    let whole = unpunctuated(text);
    let before = CLOSINGS.split('|').find_map(|closing| {
        let (before, last) = whole.split_at_checked(whole.len().checked_sub(closing.len())?)?;
        let request = before.trim_end_matches([' ', ',', '，']);
        (last.eq_ignore_ascii_case(closing) && request != before).then_some(request)
    });
    before.unwrap_or(text)
}

/// The words that set a sentence apart, in its order: names from code first, and then the longest.
pub(super) fn distinctive_words(sentence: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut was_chinese = false;
    for c in sentence.chars() {
        let is_chinese = ('\u{3400}'..='\u{9fff}').contains(&c);
        if std::mem::replace(&mut was_chinese, is_chinese) != is_chinese {
            spaced.push(' ');
        }
        spaced.push(if c == '’' { '\'' } else { c });
    }
    let spaced =
        COMMON_CHINESE.split_whitespace().fold(spaced, |text, common| text.replace(common, " "));
    let is_common = |word: &str| {
        COMMON_WORDS
            .split_whitespace()
            .chain(GREETINGS.split(' '))
            .any(|common| common.eq_ignore_ascii_case(word))
    };
    let mut words: Vec<_> = spaced
        .split(|c: char| !c.is_alphanumeric() && !"_./-:'".contains(c))
        .map(|word| {
            word.trim_start_matches(['-', ':', '\'']).trim_end_matches(['.', '-', ':', '\''])
        })
        .filter(|word| {
            word.chars().nth(1).is_some()
                && word.contains(char::is_alphanumeric)
                && !is_common(word)
        })
        .map(|word| word.strip_suffix("'s").unwrap_or(word))
        .enumerate()
        .collect();
    let is_plain =
        |word: &str| word.chars().skip(1).all(|c| c.is_alphabetic() && !c.is_uppercase());
    words.sort_by_cached_key(|&(_, word)| {
        (is_plain(word), Reverse(word.len()), word.to_lowercase())
    });
    words.dedup_by_key(|(_, word)| word.to_lowercase());
    words.truncate(WORDS);
    words.sort();
    words.into_iter().map(|(_, word)| word.to_owned()).collect()
}
