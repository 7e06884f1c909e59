//! Secrets known by the name they are given, in config, code, commands, markup and sentences.

use super::bytes::{BREAKS, Bytes, UNLIMITED, is_blank, is_break, is_dotted, is_quote, is_word};
use super::name::{self, Named};
use super::table::words::PUBLIC_IDS;
use super::table::{NAMES, Sense};
use super::value::{self, Footing, JUDGED, Value};
use super::{Scan, block, nearby};

/// What joins a name to the value after it.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Link {
    /// `NAME=value` or `--name value`.
    Shell,
    /// `name: value` or `name = value`.
    Config,
    /// `<name>value</name>`.
    Element,
    /// `name 'value'` in SQL, `name value` in `.netrc` or `redis.conf`.
    Directive,
    /// `the name is value`, or a cell of a table.
    Sentence,
    /// `setName("value")`, `"name", "value"` or `name == "value"`: only a string counts.
    Argument,
}

const ASSIGNS: &[&str] = &[":=", "=>", "?=", "+=", "<-", "=", ":", "：", "＝", "%3D", "\\u003d"];
const VERBS: &[&str] = &[
    "is now ",
    "is set to ",
    "is: ",
    "is ",
    "was ",
    "to ",
    "set to ",
    "changed to ",
    "of ",
    "as ",
    "- ",
    "-> ",
    "| ",
    "是：",
    "是:",
    "是",
    "为：",
    "为",
    "為",
    "改为",
    "改成了",
    "改成",
    "设置为",
    "设为",
    "は、",
    "は",
    "を",
    "는",
];
/// What follows a name where the name and the value are two fields of one record.
const VALUE_FIELDS: &[&str] = &["value", "ParameterValue", "default", "content", "string>"];

/// Reads the value of the secret's name that has its word at `at`.
pub fn read(scan: &mut Scan, at: usize, row: usize) -> Option<usize> {
    let text = scan.text;
    let name = name::around(text, at, &NAMES[row])?;
    let sense = name.sense(text)?;
    let end = past_closers(text, name.range.end);
    let mut links = [value_field(text, end), link(text, &name, end)].into_iter().flatten();
    let Some(end) = links.find_map(|(link, start)| take(scan, &name, sense, link, start)) else {
        if sense >= Sense::Token {
            nearby::before(scan, name.range.start, sense, name.kind());
        }
        return name
            .points_ahead(text, sense)
            .then(|| nearby::read(scan, name.range.end, sense, name.kind()))?;
    };
    // A plain word may be the user or the start of a phrase, and an arrow leads to the new value.
    let last =
        &text[text.run_back(end, 12, |byte| byte.is_ascii_lowercase()).saturating_sub(1)..end];
    let is_word = last.len() > 3 && b"= ".contains(&last[0]) && text.byte(end) == b' ';
    let next = text.run(end, 3, |byte| is_quote(byte) || byte == b' ');
    if sense >= Sense::Token && (is_word || text.past_any(next, &["-> ", "→", "to "]).is_some()) {
        nearby::read(scan, end, sense, name.kind());
    }
    Some(end)
}

/// Skips the quote, bracket or emphasis that closes a name.
fn past_closers(text: &[u8], at: usize) -> usize {
    let at = at + value::quote_at(text, at).map_or(0, <[u8]>::len);
    text.past_any(at, &["[]", "]", "**", "】", "」", "）"]).unwrap_or(at)
}

/// How the name that ends at `end` is joined to a value, and where that starts.
fn link(text: &[u8], name: &Named, end: usize) -> Option<(Link, usize)> {
    let at = text.past_blanks(end);
    let opener = text.before(name.range.start);
    let is_quoted = end > name.range.end && is_quote(opener);
    let joined = |link, past| Some((link, text.past_blanks(past)));
    if let Some(past) = text.past_any(at, &["===", "!==", "==", "!=", "||", "??", "or "]) {
        return joined(Link::Argument, past);
    }
    if text.has(at, ":: ") {
        return joined(Link::Sentence, at + 2);
    }
    // Between two colons it is one field among many, as in an ARN.
    if text.has(at, "::")
        || text.has(at, "://")
        || (opener == b':' && text.byte(name.range.end) == b':' && !is_blank(text.byte(at + 1)))
    {
        return None;
    }
    if text.has_before(name.range.start, "${") {
        return text.past_any(at, &[":-", ":=", ":"]).map(|past| (Link::Shell, past));
    }
    if let Some(past) = text.past_any(at, ASSIGNS) {
        let openers = ["\"\"\"", "'''", "<<EOF", "<<-EOF", "<<'EOF'", "<<EOT", "<<-EOT"];
        if let Some(line) =
            text.past_any(text.past_blanks(past), &openers).and_then(|at| text.past_any(at, BREAKS))
        {
            return joined(Link::Sentence, line);
        }
        if at == end && text[at] != b':' && text[at].is_ascii() && !is_blank(text.byte(past)) {
            return Some((Link::Shell, past));
        }
        // `NAME= command` sets nothing, and `/etc/passwd: text` is a message about a file.
        if (at == end && text.has(at, "= ") && !name.is_alone())
            || (opener == b'/' && text.has(at, ": "))
        {
            return joined(Link::Sentence, past);
        }
        if is_break(text.byte(text.past_blanks(past))) {
            return next_line(text, text.past_blanks(past));
        }
        let past = text.past_any(past, &["** "]).unwrap_or(past);
        let typed = (text[at] == b':').then(|| past_type(text, past)).flatten();
        return joined(Link::Config, typed.unwrap_or(past));
    }
    match text.byte(at) {
        b'>' if opener == b'<' || opener == b':' || is_quoted => {
            joined(Link::Element, text.past_any(at + 1, &["<![CDATA["]).unwrap_or(at + 1))
        }
        b',' if is_quoted || (opener == b'#' && end > name.range.end) => {
            joined(Link::Argument, at + 1)
        }
        b')' if is_quoted => joined(Link::Argument, text.past_any(at, &[") or ", ") ||", ") ??"])?),
        b'(' if at == end => joined(Link::Argument, at + 1),
        b'\n' | b'\r' if name.is_flag(text) => next_line(text, at),
        // A field of a multipart form.
        b'\n' | b'\r' if is_quoted && text.has_before(name.range.start - 1, "; name=") => {
            joined(Link::Sentence, text.run(at, 4, is_break))
        }
        b'\n' | b'\r' => None,
        _ if is_quoted && text.has_before(name.range.start - 1, "=") => {
            let attributes = at..text.run(at, 200, |byte| !b"<>\n".contains(&byte));
            joined(Link::Argument, text.locate(attributes, " value=")? + " value=".len())
        }
        _ if at > end && is_tag(text, name) => {
            let attributes = text.run(at, 300, |byte| !b"<>\n".contains(&byte));
            joined(Link::Element, text.past_any(attributes, &[">"])?)
        }
        _ if at > end && name.is_flag(text) && !is_quoted => {
            (text[at] != b'-').then_some((Link::Shell, at))
        }
        _ => spaced(text, name, end, at),
    }
}

fn is_tag(text: &[u8], name: &Named) -> bool {
    text.before(text.run_back(name.range.start, 16, |byte| is_word(byte) || byte == b':')) == b'<'
}

/// A value that has the line after the break at `at` to itself, indented or as an item.
fn next_line(text: &[u8], at: usize) -> Option<(Link, usize)> {
    let line = text.past_any(at, BREAKS)?;
    let start = text.past_blanks(line);
    let start = text.past_any(start, &["- "]).unwrap_or(start);
    let end = text.run(start, JUDGED, |byte| byte > b' ');
    let is_alone = is_break(text.byte(end)) && !b":({[".contains(&text.before(end));
    (start > line && is_alone).then_some((Link::Sentence, start))
}

/// The link where only space or words stand between the name and the value.
fn spaced(text: &[u8], name: &Named, end: usize, at: usize) -> Option<(Link, usize)> {
    let names_owner = text.past_any(at, &["for ", "is generated for "]).is_some();
    if let Some(past) = text.past_any(at, VERBS).filter(|_| !names_owner) {
        return Some((Link::Sentence, text.past_blanks(past)));
    }
    if at == end {
        // Chinese and Japanese need no space.
        return (!text.before(end).is_ascii()).then_some((Link::Sentence, at));
    }
    if names_owner {
        let near = at..text.run(at, 80, |byte| !is_break(byte));
        let past = [" is ", ": ", " = "]
            .iter()
            .find_map(|it| Some(text.locate(near.clone(), it)? + it.len()));
        return Some((Link::Sentence, past?));
    }
    if let Some(past) = text.past_any(at, &["string = ", "0 ", "5 ", "7 "]) {
        return Some((Link::Sentence, past));
    }
    let start = name.range.start;
    // A setting's name may have more in front, as in npm's `//host/:_authToken`.
    let indent = text.run_back(
        text.run_back(start, 120, |byte| byte > b' ' && !is_quote(byte)),
        80,
        is_blank,
    );
    let previous = text.run_back(indent, 40, |byte| byte > b' ');
    let is_last = || is_break(text.byte(text.past_blanks(value::bare_end(text, at, JUDGED, b""))));
    let is_directive = (is_break(text.before(indent))
        && text.before(start) <= b' '
        && !text[start].is_ascii_uppercase()
        && is_last())
        || text.has_before(previous, " login ")
        || (text[previous..indent].is_among("set config --global")
            && text[previous.saturating_sub(16)..indent].mentions("config"))
        || (is_break(text.before(previous))
            && text[previous..indent].is_among("ENV ARG setenv setx"))
        || (is_quote(text[at])
            && !text.has(at, "`")
            && !text[name.range.clone()].is_among("secret"));
    Some((if is_directive { Link::Directive } else { Link::Sentence }, at))
}

/// Skips the type in `name: &str = "value"`.
fn past_type(text: &[u8], at: usize) -> Option<usize> {
    let end = text.run(at, 40, |byte| is_dotted(byte) || b" &'[]<>|?".contains(&byte));
    let is_type =
        text.has_before(end, " ") && text.has(end, "= ") && value::is_words(&text[at..end]);
    is_type.then_some(end + 1)
}

/// Finds the value in `name: DB_PASSWORD, value: …`, in YAML, JSON, XML, HCL or flags.
fn value_field(text: &[u8], end: usize) -> Option<(Link, usize)> {
    let end = text.past_any(end, &["</key>", "</name>"]).unwrap_or(end);
    let field =
        text.run(end, 80, |byte| byte.is_ascii_whitespace() || b",\"'\\-<{".contains(&byte));
    let past = past_closers(text, text.past_any(field, VALUE_FIELDS).filter(|_| field > end)?);
    let at = text.past_blanks(past);
    match text.byte(at) {
        _ if text.before(past) == b'>' => Some((Link::Element, at)),
        b'>' => Some((Link::Element, at + 1)),
        b':' | b'=' => Some((Link::Config, text.past_blanks(at + 1))),
        _ => (at > past && text.has_before(field, "--")).then_some((Link::Shell, at)),
    }
}

/// Removes the value at `start` if it is a secret.
fn take(scan: &mut Scan, name: &Named, sense: Sense, link: Link, start: usize) -> Option<usize> {
    let text = scan.text;
    if link == Link::Config
        && sense >= Sense::Token
        && let Some(end) = block::scalar(scan, name.range.start, start, name.kind())
    {
        return Some(end);
    }
    let in_list = link == Link::Config && text.byte(start) == b'[';
    let listed = in_list.then(|| value::quoted(text, start + 1)).flatten();
    let (found, footing) = match listed.or_else(|| value::quoted(text, start)) {
        Some(found) if is_between_strings(text, name, &found) => return None,
        // In a shell, backticks run a command.
        Some(_) if link == Link::Shell && text[start] == b'`' => return None,
        Some(found) if in_list || matches!(link, Link::Argument | Link::Sentence) => {
            let is_flag = name.is_flag(text) && text.byte(found.range.start) != b'-';
            (found, if is_flag { Footing::Literal } else { Footing::Loose })
        }
        Some(found) => (found, Footing::Literal),
        None => bare(text, name, link, start)?,
    };
    let candidate = &text[found.range.clone()];
    let is_id = || candidate.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_path = || candidate.iter().any(|byte| b":.(".contains(byte)) || has_long_word(candidate);
    let doubtful = sense == Sense::Hint || (sense == Sense::Token && footing == Footing::Loose);
    // A header's cookies are read one by one.
    let is_header =
        name.is_alone() && name.kind() == "cookie" || text.has_before(name.range.end, "set-cookie");
    // `kubectl get secret db-creds-v2` and `--secret db-pass-v2` say which secret, not what it is.
    let is_reference = text[name.range.clone()].is_among("secret secrets --secret")
        && (name.is_flag(text) || text.past_blanks(name.range.end) == start)
        && !found.quoted
        && (candidate.has(0, "id=")
            || value::is_words(candidate) && candidate.iter().any(|byte| b"-/".contains(byte)));
    if !value::is_secret(candidate, sense, footing)
        || is_reference
        || (is_header && !candidate.ends_with(b"=") && candidate.contains(&b'='))
        || (sense == Sense::Hint
            && name.is_vague(text)
            && (is_id() || is_path() || link == Link::Sentence))
        || (doubtful && candidate.past_any(0, PUBLIC_IDS).is_some())
    {
        return None;
    }
    let mut end = found.range.end;
    if !found.quoted && candidate.len() >= JUDGED - 8 {
        end = value::bare_end(text, end, UNLIMITED, b"");
    }
    if in_list {
        end = rest_of_list(scan, end, name.kind());
        scan.remove(found.range, name.kind());
        return Some(end);
    }
    Some(scan.remove(found.range.start..end, name.kind()))
}

/// Whether a part of `value` is a word, as in the cache key `linux-cargo-3f2a…`.
fn has_long_word(value: &[u8]) -> bool {
    let mut parts = value.split(|byte| !byte.is_ascii_alphanumeric());
    parts.any(|part| {
        part.len() > 3 && part.iter().all(u8::is_ascii_lowercase) && value::is_words(part)
    })
}

fn rest_of_list(scan: &mut Scan, mut end: usize, kind: &'static str) -> usize {
    let text = scan.text;
    while text.byte(end + 1) == b',' {
        let Some(next) = value::quoted(text, text.past_blanks(end + 2)) else { break };
        end = scan.remove(next.range, kind);
    }
    end
}

/// Whether the quote after the name closes a string, as in `"password: " + input + "!"`.
fn is_between_strings(text: &[u8], name: &Named, found: &Value) -> bool {
    let quote = text.before(found.range.start);
    let first = text.byte(found.range.start);
    let line = text.run_back(name.range.start, JUDGED, |byte| !is_break(byte));
    let quotes = text[line..found.range.start].iter().filter(|&&byte| byte == quote).count();
    quotes % 2 == 0 && (b" ),;.+]}".contains(&first) || first == b'\\')
}

/// The unquoted value at `start`, unless it is code.
fn bare(text: &[u8], name: &Named, link: Link, start: usize) -> Option<(Value, Footing)> {
    let opener = text.before(name.range.start);
    let stops: &[u8] = match opener {
        b'?' | b'&' => b"&#",
        b';' => b";",
        b'{' => b"}",
        _ => b"",
    };
    let end = match link {
        Link::Argument => return None,
        Link::Element => text.run(start, JUDGED, |byte| !b"<]\r\n".contains(&byte)),
        _ if text.byte(start) == b'{' && opener == b';' => {
            text.locate(start..start + JUDGED, "}")? + 1
        }
        _ => value::bare_end(text, start, JUDGED, stops),
    };
    let whole = text.get(start..end)?;
    if link != Link::Element && value::is_expression(whole) {
        return None;
    }
    let mut range = value::trimmed(text, start..end);
    let after = text.byte(range.end);
    let rest = text.past_blanks(end);
    let ends_line = is_break(text.byte(rest))
        || b"#\\\"'".contains(&text.byte(rest))
        || text.byte(rest) >= 0xE0;
    let is_lowercase = text[name.range.clone()].iter().any(u8::is_ascii_lowercase);
    let footing = match link {
        Link::Element if after != b'<' && after != b']' => return None,
        Link::Element => Footing::Literal,
        // A keyword argument in code.
        Link::Shell
            if is_lowercase && b",)".contains(&after) && !is_word(text.byte(range.end + 1)) =>
        {
            Footing::Loose
        }
        Link::Shell if name.is_flag(text) && is_blank(text.before(start)) => Footing::Bare,
        Link::Shell => Footing::Literal,
        Link::Config | Link::Directive if ends_line && range.end == end => Footing::Bare,
        Link::Directive => Footing::Bare,
        // `password: password2,` passes a variable.
        Link::Config
            if after == b','
                && text[range.start..range.end.saturating_sub(1).max(range.start)]
                    .eq_ignore_ascii_case(&text[name.range.clone()]) =>
        {
            return None;
        }
        Link::Config => match phrase_end(text, name, start) {
            Some(end) => {
                range.end = end;
                Footing::Literal
            }
            None if text[range.clone()].iter().all(u8::is_ascii_digit) => Footing::Bare,
            None => Footing::Loose,
        },
        _ => {
            let is_number = range.len() >= 6 && text[range.clone()].iter().all(u8::is_ascii_digit);
            let is_presented =
                text.before(start) != b' ' || (ends_line && name.kind() == "password");
            if is_number && is_presented { Footing::Bare } else { Footing::Loose }
        }
    };
    Some((Value { range, quoted: false }, footing))
}

/// The end of an unquoted passphrase of several lowercase words.
fn phrase_end(text: &[u8], name: &Named, start: usize) -> Option<usize> {
    let end = text.run(start, 400, |byte| byte.is_ascii_lowercase() || byte == b' ');
    let words = text[start..end].split(|&byte| byte == b' ').count();
    let name = &text[name.range.clone()];
    let least = if name.mentions("phrase") || name.mentions("mnemonic") { 3 } else { 4 };
    (words >= least && is_break(text.byte(end))).then_some(end)
}
