//! Email addresses and phone numbers.

use super::Scan;
use super::bytes::{Bytes, is_break, is_dotted, is_word};
use super::table::words::{DOMAINS, EXTENSIONS, NUMBER_LABELS, PHONE_LABELS};

pub fn emails(scan: &mut Scan) {
    let text = scan.text;
    for sign in memchr::memchr2_iter(b'@', b'%', text) {
        let Some(host) = text.past_any(sign, &["@", "%40"]) else { continue };
        let mut start = text.run_back(sign, 64, |byte| is_dotted(byte) || byte == b'+');
        if text.before(start) == b'\\' && matches!(text[start], b'n' | b'r' | b't') {
            start += 1;
        }
        let start = text.run(start, sign - start, |byte| !byte.is_ascii_alphanumeric());
        let end = text.run(host, 253, |byte| is_dotted(byte) && byte != b'_');
        let end = text.run_back(end, end - host, |byte| !byte.is_ascii_alphanumeric());
        if start < sign && is_domain(&text[host..end]) && !is_login(text, start, sign, end) {
            scan.remove(start..end, "email");
        }
    }
}

fn is_domain(host: &[u8]) -> bool {
    let Some(dot) = memchr::memrchr(b'.', host) else { return false };
    let top = &host[dot + 1..];
    let is_country = top.len() == 2 && top.iter().all(u8::is_ascii_alphabetic);
    let major = host.run(0, 8, |byte| byte.is_ascii_digit() || byte == b'v');
    let is_version = major > 0 && host.byte(major) == b'.' && host.byte(major + 1).is_ascii_digit();
    let is_file = top.is_among(EXTENSIONS) && top != b"pl" && top != b"cc";
    !is_version && ((is_country && !is_file) || top.is_among(DOMAINS))
}

/// Whether `user@host` is where to connect: a remote, a URL or the target of `ssh`.
fn is_login(text: &[u8], start: usize, sign: usize, end: usize) -> bool {
    let word = &text[text.run_back(start, 200, |byte| byte > b' ' && byte != b'"')..start];
    let authority = word.locate(0..word.len(), "://").map(|at| &word[at + 3..]);
    let line = &text[text.run_back(start, 80, |byte| !is_break(byte))..start];
    let is_ssh = ["ssh ", "sftp ", "mosh ", "ssh-copy-id "].iter().any(|it| line.mentions(it));
    let after = text.byte(end + 1);
    &text[start..sign] == b"git"
        || authority.is_some_and(|rest| {
            !rest.contains(&b'/') && (text.byte(end) != b':' || after.is_ascii_digit())
        })
        || authority.is_some_and(|rest| !rest.contains(&b'/') && rest.contains(&b':'))
        || (text.byte(end) == b':' && (b"/~".contains(&after) || line.mentions("scp ")))
        || (is_ssh && !line.mentions(" -C ") && !line.mentions("key "))
        || text.byte(end) == b'('
}

/// Digits in groups, such as `+44 (0)20 7946 0958`.
#[derive(Default)]
struct Number {
    /// The first digits, as ASCII.
    digits: [u8; 3],
    total: usize,
    groups: [u8; 7],
    count: usize,
    has_plus: bool,
    has_brackets: bool,
    has_spaces: bool,
    has_dots: bool,
    has_dashes: bool,
}

/// The character at `at` with full width folded to ASCII, and its length.
fn narrow(text: &[u8], at: usize) -> (u8, usize) {
    match text.get(at..) {
        Some([0xEF, 0xBC, low @ 0x81..=0x9F, ..]) => (low - 0x60, 3),
        Some([0xE2, 0x80, 0x90..=0x93, ..] | [0xE2, 0x88, 0x92, ..] | [0xE3, 0x83, 0xBC, ..]) => {
            (b'-', 3)
        }
        Some([0xC2, 0xA0, ..]) => (b' ', 2),
        _ => (text.byte(at), 1),
    }
}

pub fn phones(scan: &mut Scan) {
    let text = scan.text;
    let can_start = |byte: u8| byte.is_ascii_digit() || matches!(byte, b'+' | b'(' | 0xEF);
    let mut at = 0;
    while let Some(offset) = text[at..].iter().position(|&byte| can_start(byte)) {
        let start = at + offset;
        let before = text.before(start);
        let is_inside = !text.starts_word(start)
            || (matches!(before, b'.' | b'-' | b'_') && is_word(text.before(start - 1)));
        let found = if is_inside && text[start] != b'(' { None } else { phone_end(text, start) };
        at = match found {
            Some(end) => scan.remove(start..end, "phone"),
            None if text[start].is_ascii_digit() => text.run(start, usize::MAX, is_dotted),
            None => start + 1,
        };
    }
}

/// The end of the longest phone number that starts at `start`.
fn phone_end(text: &[u8], start: usize) -> Option<usize> {
    let mut number = Number::default();
    let (mut at, mut found) = (start, None);
    let eat = |at: &mut usize, wanted: u8| {
        let (byte, width) = narrow(text, *at);
        *at += if byte == wanted { width } else { 0 };
        byte == wanted
    };
    number.has_plus = eat(&mut at, b'+');
    while number.count < number.groups.len() {
        let opens = eat(&mut at, b'(');
        let before = number.total;
        while let (digit @ b'0'..=b'9', width) = narrow(text, at) {
            if let Some(slot) = number.digits.get_mut(number.total) {
                *slot = digit;
            }
            number.total += 1;
            at += width;
            if number.total > 15 {
                return found;
            }
        }
        if number.total == before || (opens && !eat(&mut at, b')')) {
            break;
        }
        number.groups[number.count] = (number.total - before) as u8;
        number.count += 1;
        number.has_brackets |= opens;
        if number.total >= 7 && !opens && ends_number(text, at) && number.is_phone(text, start, at)
        {
            found = Some(at);
            // More digits after a space are another number, once this one is long enough.
            if number.total >= 11 && number.groups[number.count - 1] >= 4 {
                break;
            }
        }
        match narrow(text, at) {
            (b' ', width) => (number.has_spaces, at) = (true, at + width),
            (b'-', width) => (number.has_dashes, at) = (true, at + width),
            (b'.', width) => (number.has_dots, at) = (true, at + width),
            (b'(', _) => {}
            _ if opens => {}
            _ => break,
        }
    }
    found
}

fn ends_number(text: &[u8], at: usize) -> bool {
    let (next, width) = narrow(text, at);
    let goes_on = b".-:".contains(&next) && narrow(text, at + width).0.is_ascii_alphanumeric();
    !next.is_ascii_alphanumeric() && next != b'_' && !goes_on
}

impl Number {
    fn is_phone(&self, text: &[u8], start: usize, end: usize) -> bool {
        let groups = &self.groups[..self.count];
        let is_date = matches!(groups, [4, 2, 2, ..]);
        if is_date || (self.has_dots && (self.count < 3 || self.has_spaces && !self.has_plus)) {
            return false;
        }
        if self.has_plus {
            let least = if self.count == 1 { 11 } else { 9 };
            let is_row =
                self.count > 2 && groups.iter().all(|&length| length <= 2) && self.total < 11;
            return self.digits[0] != b'0'
                && self.total >= least
                && !is_row
                && !(self.has_dots && groups[self.count - 1] == 3);
        }
        let label = text.run_back(start, 8, |byte| b" \t:=\"'\\.#".contains(&byte));
        let label = ["：", "是", "は"]
            .iter()
            .find(|it| text.has_before(label, it))
            .map_or(label, |it| label - it.len());
        let follows = |labels: &[&str]| labels.iter().any(|it| text.has_before(label, it));
        let is_chinese_mobile = self.digits[0] == b'1' && self.digits[1] >= b'3';
        let is_japanese_mobile = matches!(&self.digits, b"070" | b"080" | b"090");
        let is_trunk = self.digits[0] == b'0' && self.digits[1] != b'0';
        let punctuated = self.has_brackets || !self.has_spaces;
        let by_shape = match groups {
            [11] => {
                (is_chinese_mobile || is_japanese_mobile)
                    && !b"/#".contains(&text.before(start))
                    && !follows(NUMBER_LABELS)
                    && text.past_any(end, &[" bytes", " ns", " ms", "/"]).is_none()
            }
            [3, 4, 4] => is_chinese_mobile || is_trunk,
            [3, 3, 4] => punctuated && (self.digits[0] >= b'2' || is_trunk),
            [1, 3, 3, 4] => punctuated && self.digits[0] == b'1',
            [2, 11] => self.digits == *b"861",
            [3 | 4, 7 | 8] => is_trunk && (self.has_dashes || self.has_brackets),
            [2, 4, 4] | [4, 2 | 3, 4] | [4, 3, 3] => is_trunk && punctuated && !self.has_dots,
            [5, 6] => is_trunk,
            [2, 2, 2, 2, 2] => matches!(self.digits, [b'0', b'6' | b'7', _]) && self.has_dots,
            _ => false,
        };
        by_shape
            || PHONE_LABELS.iter().any(|it| {
                text.has_before(label, it) && (it.len() > 4 || text.starts_word(label - it.len()))
            })
    }
}
