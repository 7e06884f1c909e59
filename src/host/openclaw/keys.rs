//! The text that the `process` tool types into a running program.

use serde_json::Value;

use crate::host::json::{Fields, Object};

/// `None` for an action that types nothing, such as `poll`.
pub fn typed(params: &Object) -> Option<String> {
    let text = |key| params.text(key).unwrap_or_default().to_owned();
    let items = |key| params.list(key).iter().filter_map(Value::as_str).map(str::trim);
    let typed = match params.text("action")? {
        "write" => text("data"),
        "paste" => text("text"),
        "submit" => "\n".to_owned(),
        // The host sends the three in this order.
        "send-keys" => {
            let bytes: Vec<u8> = items("hex").filter_map(hex_byte).collect();
            let keys: String = items("keys").map(key).collect();
            text("literal") + &String::from_utf8_lossy(&bytes) + &keys
        }
        _ => return None,
    };
    Some(typed.replace("\r\n", "\n").replace('\r', "\n"))
}

fn hex_byte(digits: &str) -> Option<u8> {
    u8::from_str_radix(digits.to_lowercase().trim_start_matches("0x"), 16).ok()
}

/// One token as tmux spells it: `Enter`, `C-c`, `^[`, or text that stands for itself.
fn key(token: &str) -> String {
    if let Some(control) = token.strip_prefix('^').and_then(control) {
        return control;
    }
    let (mut base, mut modifiers) = (token, String::new());
    while let [letter, b'-', _, ..] = base.as_bytes()
        && b"cmsCMS".contains(letter)
    {
        modifiers.push(char::from(letter.to_ascii_lowercase()));
        base = &base[2..];
    }
    let key = match named(&base.to_lowercase()) {
        Some(sequence) => sequence.to_owned(),
        None if base.chars().count() > 1 => return base.to_owned(),
        None if modifiers.contains('c') => control(base).unwrap_or_else(|| base.to_owned()),
        None if modifiers.contains('s') => base.to_ascii_uppercase(),
        None => base.to_owned(),
    };
    if modifiers.contains('m') { format!("\x1b{key}") } else { key }
}

fn control(key: &str) -> Option<String> {
    match key.to_ascii_uppercase().as_bytes() {
        b"?" => Some("\x7f".into()),
        [code @ b'@'..=b'_'] => Some(char::from(code & 31).into()),
        _ => None,
    }
}

fn named(name: &str) -> Option<&'static str> {
    Some(match name {
        "enter" | "return" | "kpenter" => "\n",
        "escape" | "esc" => "\x1b",
        "tab" => "\t",
        "space" => " ",
        "bspace" | "backspace" => "\x7f",
        // These move the cursor or call a function, and add nothing to the line.
        "up" | "down" | "left" | "right" | "home" | "end" | "pageup" | "pgup" | "ppage"
        | "pagedown" | "pgdn" | "npage" | "insert" | "ic" | "delete" | "del" | "dc" | "btab" => "",
        _ if matches!(name.strip_prefix('f')?.parse(), Ok(1..=12_u8)) => "",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_every_way_to_type() {
        let keys = |keys| json!({ "action": "send-keys", "keys": keys });
        let mixed = json!({ "action": "send-keys", "keys": ["c"], "hex": ["62"], "literal": "a" });
        let cases = [
            (keys(json!(["Escape", ":", "q", "!", "Enter"])), Some("\x1b:q!\n")),
            (keys(json!(["C-[", ":q!", "^M"])), Some("\x1b:q!\n")),
            (keys(json!(["S-z", "M-x", "C-c", "Up", "F2", "fg"])), Some("Z\x1bx\x03fg")),
            (mixed, Some("abc")),
            (json!({ "action": "write", "data": "ls\r\n" }), Some("ls\n")),
            (json!({ "action": "paste", "text": "ls" }), Some("ls")),
            (json!({ "action": "submit" }), Some("\n")),
            (json!({ "action": "poll" }), None),
        ];
        for (params, expected) in cases {
            assert_eq!(typed(params.as_object().unwrap()).as_deref(), expected, "{params}");
        }
    }
}
