//! From what was asked to what the scout will look up. Nothing here touches the disk, so a request
//! for access gives away nothing of what exists.

use agentbean_permissions::{Level, ProjectPath, Refusal, Search, check_request};

use super::{
    answers,
    lookup::Lookup,
    markdown::span,
    wording::{
        GREETINGS, after_phrase, distinctive_words, first_quote, opening_quote, unpunctuated,
        without_thanks,
    },
};

const HELP: &str = "|help|--help|-h|/help|帮助|怎么用";
const MORE: &str = "more|next|next page|continue|show more|更多|下一页|继续";
const STATUS: &str = "status|git status|show status|状态|git 状态|查看状态";
const CHANGES: &str =
    "changes|diff|git diff|show changes|what changed|what has changed|变更|改动|修改|查看变更";

const FIND: &str =
    "search for|look for|grep for|find|search|grep|rg|搜索一下|搜一下|找一下|搜索|查找|寻找|搜|找";
const SHOW: &str = "show me|show|read|cat|open|view|看一下|显示|查看|打开|读取|看看";
const LIST: &str = "list|ls|files|列出|文件列表";
/// What may stand between a verb and its path, as in "list all the files in src".
const FILLERS: &str = "all|the|files|file|folder|in|of|-l|-a|-la|-al|所有|全部";

/// The longest text that the engine searches for.
const QUERY_BYTES: usize = 1024;

#[derive(Debug, PartialEq)]
pub(super) enum Intent {
    /// This is the answer, and it needs no access.
    Reply(String),
    /// The next page of the last answer.
    More,
    Look(Plan),
}

/// Lookups to try in order, until one finds something. One approval covers them all.
#[derive(Debug, PartialEq)]
pub(super) struct Plan(pub(super) Vec<Lookup>);

impl Plan {
    /// All that it may read, for the person who approves.
    pub(super) fn title(&self) -> String {
        // Of two searches for words the later is the wider, and to show a folder is to list it.
        let is_for_words =
            |lookup: &Lookup| matches!(lookup, Lookup::Search(search, _) if search.regex);
        let mut lookups = self.0.iter().peekable();
        let (mut title, mut earlier) = (String::new(), None::<&Lookup>);
        while let Some(lookup) = lookups.next() {
            let lookup = lookups.next_if(|_| is_for_words(lookup)).unwrap_or(lookup);
            title += &match (earlier.replace(lookup), lookup) {
                (None, _) => lookup.title(),
                (Some(Lookup::Read(read)), Lookup::List(list)) if read.path == list.path => {
                    continue;
                }
                (Some(Lookup::Search(first, _)), Lookup::Search(next, sought))
                    if first.path == next.path =>
                {
                    format!(", or else for {sought}")
                }
                _ => {
                    let mut next = lookup.title();
                    next.get_mut(..1).map(str::make_ascii_lowercase);
                    format!(", or else {next}")
                }
            };
        }
        title
    }
}

pub(super) fn understand(request: &str) -> Intent {
    let whole = unpunctuated(without_thanks(request)).to_lowercase();
    let is = |phrases: &str, separator| phrases.split(separator).any(|phrase| phrase == whole);
    let lookups = if is(HELP, '|') || is(GREETINGS, ' ') {
        Ok(Vec::new())
    } else if is(MORE, '|') {
        return Intent::More;
    } else if is(STATUS, '|') {
        Ok(vec![Lookup::status()])
    } else if is(CHANGES, '|') {
        Ok(vec![Lookup::changes()])
    } else if let Some(text) = after_phrase(request, FIND) {
        find(text)
    } else if let Some(text) = after_phrase(without_thanks(request), SHOW) {
        by_path(text, show)
    } else if let Some(text) =
        after_phrase(without_thanks(request), LIST).or((whole == "文件").then_some(""))
    {
        by_path(text, |path| Ok(vec![Lookup::list(path_in(path)?)]))
    } else {
        without_a_verb(request)
    };
    match lookups {
        Ok(lookups) if lookups.is_empty() => Intent::Reply(answers::HELP.to_owned()),
        Ok(lookups) => Intent::Look(Plan(lookups)),
        Err(explanation) => Intent::Reply(explanation),
    }
}

/// Lookups, or why there can be none.
type Planned = Result<Vec<Lookup>, String>;

fn find(text: &str) -> Planned {
    // `grep -rn TEXT`, from habit.
    let text = after_phrase(text, "-r|-n|-i|-rn|-ri|-rin|-rni")
        .filter(|rest| !rest.is_empty())
        .unwrap_or(text);
    if let Some((quoted, rest)) = opening_quote(text)
        .filter(|(_, rest)| unpunctuated(rest).is_empty() || place_in(rest).is_some())
    {
        return Ok(vec![literal(quoted, false, place_in(rest))?]);
    }
    if text.is_empty() {
        return Ok(Vec::new());
    }
    match narrowed(text).map(|(sought, place)| (place, text_or_words(sought, Some(place)))) {
        Some((place, lookups)) if place.contains('*') => lookups,
        // In `for x in items`, it is part of the text.
        Some((_, lookups)) => {
            Ok([guesses(lookups), vec![literal(text, is_lower(text), None)?]].concat())
        }
        None if text.starts_with("*.") && is_file_name(text) => by_pattern(text),
        None if is_file_name(text) => {
            Ok(vec![literal(text, is_lower(text), None)?, Lookup::named(ProjectPath::root(), text)])
        }
        None => text_or_words(text, None),
    }
}

fn text_or_words(text: &str, place: Option<&str>) -> Planned {
    let (whole, mut words) = (literal(text, is_lower(text), place).ok(), sentence(text, place)?);
    words.retain(|lookup| whole.as_ref().is_none_or(|whole| whole.title() != lookup.title()));
    Ok(whole.into_iter().chain(words).collect())
}

/// Letter case matters only to someone who types a capital.
fn is_lower(text: &str) -> bool {
    !text.contains(char::is_uppercase)
}

/// The two parts of `TEXT in DIR`. A quoted `DIR` may itself hold an `in`.
fn narrowed(text: &str) -> Option<(&str, &str)> {
    text.rmatch_indices(" in ").take(2).find_map(|(at, _)| {
        let (sought, rest) = text.split_at(at);
        Some((sought, place_in(rest.trim_start())?))
    })
}

/// The `DIR` of a closing `in DIR`.
fn place_in(text: &str) -> Option<&str> {
    let place = after_phrase(without_thanks(text), "in|under")?.trim_end_matches(['?', '!']);
    let quoted = opening_quote(place).map(|(quoted, _)| quoted);
    quoted.or((!place.is_empty() && !place.contains(char::is_whitespace)).then_some(place))
}

/// What follows `show` or `list` is a path, unless it has no mark of one and nothing has it.
fn by_path(mut text: &str, lookups_of: fn(&str) -> Planned) -> Planned {
    while let Some(rest) = after_phrase(text, FILLERS) {
        text = rest;
    }
    let path = text.trim_end_matches(['?', '!', '？', '！', '。']);
    if let Some((name, folder)) = narrowed(path).filter(|(name, _)| is_pattern(name)) {
        return by_pattern(&format!("{}/{name}", folder.trim_end_matches('/')));
    }
    match opening_quote(path) {
        Some((quoted, _)) if quoted.contains('*') => by_pattern(quoted),
        Some((quoted, _)) => lookups_of(quoted),
        None if path.is_empty() || path == "文件" => lookups_of(""),
        None if is_pattern(path) => by_pattern(path),
        None if is_like_a_path(path) => Ok(or_elsewhere(lookups_of(path)?, path)),
        None => Ok([guesses(lookups_of(path)), sentence(text, None)?].concat()),
    }
}

fn is_pattern(text: &str) -> bool {
    text.contains('*') && !text.contains(char::is_whitespace)
}

/// The files that a pattern such as `src/*.rs` names, at any depth below its folder.
fn by_pattern(pattern: &str) -> Planned {
    let pattern = pattern.replace(std::path::MAIN_SEPARATOR, "/");
    let plain = pattern.split('*').next().unwrap_or_default();
    let (folder, name) = pattern.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
    let (folder, name) = (path_in(folder)?, name.trim_start_matches("**/"));
    let name = if name.contains('/') && !folder.is_root() {
        format!("{folder}/{name}")
    } else {
        name.to_owned()
    };
    Ok(vec![Lookup::named(folder, &name)])
}

fn without_a_verb(request: &str) -> Planned {
    if first_quote(request).is_some() {
        return sentence(request, None);
    }
    let (words, count) = (distinctive_words(request), request.split_whitespace().count());
    let path = match &*words {
        _ if is_like_a_path(request) => Some(request.trim_end_matches(['?', '？'])),
        [word] if count == 1 || is_like_a_path(word) => Some(word.as_str()),
        // Any other single word may be a name, however common or short.
        [] if count == 1 && request.chars().all(|c| c.is_ascii_alphanumeric()) => Some(request),
        _ => None,
    };
    let mut lookups = Vec::new();
    // A name may hold a space or two.
    if (2..=3).contains(&count)
        && request.rsplit(' ').next().is_some_and(|last| last.contains('.'))
        && unpunctuated(request) == request
    {
        lookups = guesses(show(request));
    }
    lookups.extend(match path {
        // A secret's name gets its explanation. A plain word that some rule protects is searched for.
        Some(path) if is_like_a_path(path) => or_elsewhere(show(path)?, path),
        Some(word) => guesses(show(word)),
        None => sentence(request, None)?,
    });
    lookups.extend(path.map(|path| literal(path, is_lower(path), None)).transpose()?);
    Ok(lookups)
}

fn is_like_a_path(text: &str) -> bool {
    !text.contains(char::is_whitespace)
        && (text == "." || unpunctuated(text).contains(['/', '.', '\\']))
}

fn is_file_name(text: &str) -> bool {
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| !extension.is_empty());
    has_extension && text.chars().all(|c| c.is_alphanumeric() || "._-*".contains(c))
}

/// People often give a file's name without its folder, or in another letter case.
fn or_elsewhere(mut lookups: Vec<Lookup>, path: &str) -> Vec<Lookup> {
    let name = path.split_once(':').map_or(path, |(name, _lines)| name);
    lookups.extend(is_file_name(name).then(|| Lookup::named(ProjectPath::root(), name)));
    lookups
}

fn guesses(planned: Planned) -> Vec<Lookup> {
    planned.into_iter().flatten().filter(is_askable).collect()
}

fn is_askable(lookup: &Lookup) -> bool {
    check_request(Level::AskBeforeRead, &lookup.scope()).is_ok()
}

/// `PATH`, `PATH:FROM` or `PATH:FROM-TO`.
fn show(text: &str) -> Planned {
    let ranged = text.rsplit_once(':').and_then(|(path, range)| {
        let (from, to) = range.split_once('-').unwrap_or((range, ""));
        let to = if to.is_empty() { None } else { Some(to.parse::<u32>().ok()?) };
        Some((path, from.parse::<u32>().ok()?, to))
    });
    match ranged {
        Some((_, from, to)) if from == 0 || to.is_some_and(|to| to < from) => {
            Err("Lines count from 1, and a range goes upward, as in `show README.md:10-40`."
                .to_owned())
        }
        Some((path, from, to)) => {
            Ok(vec![Lookup::read(path_in(path)?, Some(from), to.map(|to| to - from + 1))])
        }
        None => Ok(match path_in(text)? {
            root if root.is_root() => vec![Lookup::list(root)],
            path => vec![Lookup::read(path.clone(), None, None), Lookup::list(path)],
        }),
    }
}

fn path_in(text: &str) -> Result<ProjectPath, String> {
    let path = ProjectPath::parse(&text.replace(std::path::MAIN_SEPARATOR, "/"));
    path.map_err(|refusal: Refusal| format!("I read only inside my folder, and {refusal}."))
}

/// A search for the text as it is.
fn literal(text: &str, ignore_case: bool, place: Option<&str>) -> Result<Lookup, String> {
    if text.len() > QUERY_BYTES || text.contains(['\n', '\r']) {
        return Err(format!("I search for one line at a time, of {QUERY_BYTES} bytes at most."));
    }
    search(Search { ignore_case, ..Search::new(ProjectPath::root(), text) }, span(text), place)
}

/// A search in a folder, or in the files that a glob names.
fn search(search: Search, sought: String, place: Option<&str>) -> Result<Lookup, String> {
    Ok(match place {
        Some(glob) if glob.contains('*') => Lookup::search(
            Search { glob: Some(glob.to_owned()), ..search },
            format!("{sought} in {}", span(glob)),
        ),
        place => {
            Lookup::search(Search { path: path_in(place.unwrap_or_default())?, ..search }, sought)
        }
    })
}

/// Its quotation if it has one. Otherwise its words: first all on one line, and then any of them.
fn sentence(text: &str, place: Option<&str>) -> Planned {
    if let Some((quoted, _)) = first_quote(text) {
        return Ok(vec![literal(quoted, false, place)?]);
    }
    let words = distinctive_words(text);
    if words.len() < 2 {
        return words.iter().map(|word| literal(word, true, place)).collect();
    }
    let patterns: Vec<_> = words.iter().map(|word| word.replace('.', r"\.")).collect();
    let shown: Vec<_> = words.iter().map(|word| span(word)).collect();
    let searches = [
        (orders(&patterns).join("|"), format!("{} on one line", shown.join(" and "))),
        (patterns.join("|"), shown.join(" or ")),
    ];
    let searches = searches.into_iter().filter(|(pattern, _)| pattern.len() <= QUERY_BYTES);
    let lookup = |(pattern, sought)| {
        let words = Search::new(ProjectPath::root(), pattern);
        search(Search { regex: true, ignore_case: true, ..words }, sought, place)
    };
    searches.map(lookup).collect()
}

/// A pattern for each order that the words could stand in on a line.
fn orders(words: &[String]) -> Vec<String> {
    if words.len() < 2 {
        return words.to_vec();
    }
    let starting_with = |first: &String| {
        let others: Vec<_> = words.iter().filter(|word| *word != first).cloned().collect();
        orders(&others).iter().map(|rest| format!("{first}.*{rest}")).collect::<Vec<_>>()
    };
    words.iter().flat_map(starting_with).collect()
}
