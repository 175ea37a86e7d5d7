//! Tokens that are known by their own shape, which is mostly a prefix from their provider.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use self::Body::{Alphanumeric, Base64, Capitals, Hex, Jwt, Mixed, Prefixed, Telegram};
use super::{
    bytes::{
        after, before, is_base64, is_base64_url, is_in_token, is_line_end, rsplit_while,
        split_while,
    },
    content::UNSCREENED,
    randomness::looks_random,
    runs::long_runs,
    style::Style,
    values::{is_generated, is_masked, is_placeholder},
};

/// What follows a prefix, and its least length. Providers lengthen their tokens without notice.
#[derive(Clone, Copy)]
enum Body {
    Alphanumeric(usize),
    Hex(usize),
    Base64(usize),
    /// With `-` or `_`, after a prefix that no identifier has.
    Prefixed(usize),
    /// With `-`, `_` or `.`, as identifiers are, so it must also look generated.
    Mixed(usize),
    /// Exactly so many capitals and digits. The shape is so telling that only a mask excuses it.
    Capitals(usize),
    Jwt,
    Telegram,
}

const AGENTBEAN: &str = "AgentBean secret";

const FORMATS: &[(&str, &[&str], Body)] = &[
    (AGENTBEAN, &["abs_"], Hex(64)),
    ("AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], Capitals(16)),
    ("AWS Bedrock key", &["ABSKQmVk", "bedrock-api-key-"], Base64(60)),
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric(24)),
    ("GitHub token", &["github_pat_"], Mixed(30)),
    (
        "GitLab token",
        &["glpat-", "gloas-", "gldt-", "glrt-", "glcbt-", "glptt-", "glft-", "glagent-", "glsoat-"],
        Mixed(20),
    ),
    (
        "Slack token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxc-", "xoxr-", "xoxs-", "xoxe-", "xapp-", "xwfp-"],
        Mixed(20),
    ),
    ("Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], Alphanumeric(16)),
    ("Google API key", &["AIza"], Mixed(30)),
    ("Google OAuth secret", &["GOCSPX-", "ya29.", "1//0"], Mixed(24)),
    ("Anthropic key", &["sk-ant-"], Mixed(20)),
    ("Anthropic key", &["sk-ant-api03-"], Prefixed(20)),
    ("OpenAI-style key", &["sk-"], Mixed(24)),
    ("npm token", &["npm_"], Alphanumeric(36)),
    ("PyPI token", &["pypi-AgE"], Mixed(40)),
    ("RubyGems key", &["rubygems_"], Hex(48)),
    ("Hugging Face token", &["hf_", "api_org_"], Alphanumeric(34)),
    ("Groq key", &["gsk_"], Alphanumeric(40)),
    ("xAI key", &["xai-"], Alphanumeric(40)),
    ("Perplexity key", &["pplx-"], Alphanumeric(40)),
    ("Replicate token", &["r8_"], Alphanumeric(37)),
    ("SendGrid key", &["SG."], Mixed(60)),
    ("Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], Hex(32)),
    ("Square token", &["sq0atp-", "sq0csp-"], Mixed(22)),
    ("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex(64)),
    ("Docker token", &["dckr_pat_", "dckr_oat_"], Mixed(24)),
    ("Vault token", &["hvs.", "hvb.", "hvr."], Mixed(24)),
    ("Databricks token", &["dapi"], Hex(32)),
    ("Atlassian token", &["ATATT3", "ATCTT3"], Mixed(60)),
    ("Grafana token", &["glsa_", "glc_eyJ"], Mixed(32)),
    ("Sentry token", &["sntrys_", "sntryu_"], Mixed(40)),
    ("Supabase key", &["sbp_", "sb_secret_"], Mixed(30)),
    ("Linear key", &["lin_api_"], Alphanumeric(32)),
    ("Notion token", &["ntn_"], Alphanumeric(40)),
    ("Postman key", &["PMAK-"], Mixed(40)),
    ("Tailscale key", &["tskey-"], Mixed(30)),
    ("1Password token", &["ops_eyJ"], Base64(60)),
    ("Telegram token", &[":AA"], Telegram),
    ("JSON Web Token", &["eyJ"], Jwt),
    ("private key", &["AGE-SECRET-KEY-1"], Alphanumeric(50)),
    // The first line of a PKCS #8, RSA, EC or OpenSSH key in base64, as Kubernetes stores it.
    (
        "private key",
        &[
            "LS0tLS1CRUdJTiBQUklW",
            "LS0tLS1CRUdJTiBSU0EgUFJJ",
            "LS0tLS1CRUdJTiBFQyBQUklW",
            "LS0tLS1CRUdJTiBPUEVO",
        ],
        Base64(60),
    ),
];

/// Every token has a long run at its start, or after a prefix with other characters of up to this length.
const LEAD: usize = 8;
const BODY_BYTES: usize = 128;
const JWT_BYTES: usize = 16 * 1024;

struct Finder {
    prefixes: AhoCorasick,
    formats: Vec<(&'static str, Body)>,
}

static FINDER: LazyLock<Option<Finder>> = LazyLock::new(|| {
    let each = FORMATS.iter().flat_map(|&(kind, prefixes, body)| {
        prefixes.iter().map(move |prefix| (prefix, (kind, body)))
    });
    let (prefixes, formats): (Vec<&str>, _) = each.unzip();
    let prefixes = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(prefixes);
    Some(Finder { prefixes: prefixes.ok()?, formats })
});

/// The offset and kind of the first token.
pub(super) fn find(text: &[u8], style: Style) -> Option<(usize, &'static str)> {
    let Some(finder) = &*FINDER else { return Some(UNSCREENED) };
    long_runs(text).find_map(|run| {
        let input = Input::new(text).span(run.start.saturating_sub(LEAD)..run.end);
        let marked = finder.prefixes.find_iter(input).find_map(|prefix| {
            let (kind, body) = finder.formats[prefix.pattern().as_usize()];
            let is_token = (starts_word(text, prefix.start())
                || kind == AGENTBEAN
                || matches!(body, Telegram))
                && body.follows(text, prefix.start(), prefix.end());
            is_token.then_some((prefix.start(), kind))
        });
        marked.or_else(|| {
            (style > Style::Test && is_passed_token(text, run.start))
                .then_some((run.start, "token"))
        })
    })
}

/// A token with no name or known prefix, as a whole string that is passed to a call. Hex does not
/// count, nor does base64's punctuation: those are far more often a hash or data.
fn is_passed_token(text: &[u8], start: usize) -> bool {
    let (lead, quote) = match before(text, start, 48) {
        // Backticks are left out, since prose puts ids in them.
        [lead @ .., quote @ (b'"' | b'\'')] => (lead.trim_ascii_end(), quote),
        _ => return false,
    };
    let call = rsplit_while(lead, |byte| !is_line_end(byte) && !b"([{)".contains(&byte)).0;
    if !matches!(lead, [.., b'(' | b',']) || !call.ends_with(b"(") {
        return false;
    }
    let (token, rest) =
        split_while(after(text, start, BODY_BYTES), |byte| is_base64_url(byte) || byte == b'.');
    let count = |test: fn(&u8) -> bool| token.iter().filter(|byte| test(byte)).count();
    let is_mixed =
        count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) * 5 >= token.len();
    let is_alphabet =
        token.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count() * 4 >= token.len();
    rest.first() == Some(quote)
        && is_mixed
        && !is_alphabet
        && count(u8::is_ascii_digit) > 0
        && is_generated(token, 24)
}

/// A token may follow an escape such as `\n` or `%20`, but is not the middle of a word.
fn starts_word(text: &[u8], start: usize) -> bool {
    match before(text, start, 3) {
        [.., b'\\', _] | [b'%', _, _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

impl Body {
    fn follows(self, text: &[u8], start: usize, end: usize) -> bool {
        let run = |test: fn(u8) -> bool| split_while(after(text, end, BODY_BYTES), test).0;
        let is_real = |body: &[u8], least| body.len() >= least && !is_placeholder(body);
        match self {
            Alphanumeric(least) => {
                is_real(run(|byte| byte.is_ascii_alphanumeric()), least)
                    && !is_inside_data(text, start)
            }
            Hex(least) => is_real(run(|byte| byte.is_ascii_hexdigit()), least),
            Base64(least) => is_real(run(is_base64), least),
            Prefixed(least) => is_real(run(is_base64_url), least),
            Mixed(least) => {
                let body = run(|byte| is_base64_url(byte) || byte == b'.');
                let is_generated = || {
                    looks_random(body)
                        || body.split(|byte| !byte.is_ascii_alphanumeric()).any(|part| {
                            part.len() >= 10
                                && part.iter().filter(|byte| byte.is_ascii_digit()).count() >= 4
                        })
                };
                body.len() >= least
                    && !is_inside_data(text, start)
                    && is_generated()
                    && !is_placeholder(body)
            }
            Capitals(length) => {
                let body = run(|byte| byte.is_ascii_alphanumeric());
                body.len() == length
                    && !body.iter().any(u8::is_ascii_lowercase)
                    && !is_masked(body)
                    && !is_inside_data(text, start)
            }
            Telegram => {
                let bot = before(text, start, 8);
                bot.len() == 8
                    && bot.iter().all(u8::is_ascii_digit)
                    && is_real(run(is_base64_url), 32)
            }
            Jwt => is_jwt(text, start),
        }
    }
}

/// A long stretch of base64 holds any short prefix by chance. A URL's path has other characters.
fn is_inside_data(text: &[u8], start: usize) -> bool {
    let lead = before(text, start, 24);
    lead.len() == 24
        && lead.iter().all(|&byte| is_in_token(byte) && !matches!(byte, b'=' | b'.'))
        && looks_random(lead)
}

/// A header, claims and a signature. An encrypted token has five parts, the second of them optional.
fn is_jwt(text: &[u8], start: usize) -> bool {
    // Otherwise one long run could be read again from each of its dashes.
    if matches!(before(text, start, 1), b"-" | b"_") {
        return false;
    }
    let mut rest = after(text, start, JWT_BYTES);
    let mut parts = [&rest[..0]; 3];
    for part in &mut parts {
        (*part, rest) = split_while(rest, is_base64_url);
        rest = rest.strip_prefix(b".").unwrap_or_default();
    }
    let [header, _, signature] = parts;
    header.len() >= 15 && signature.len() >= 16 && !is_placeholder(after(signature, 0, BODY_BYTES))
}
