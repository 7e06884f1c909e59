//! The sentences of a prompt that go on applying after it, such as "never touch vendor/".

use hookify_engine::text::shorten;

const MOST: usize = 40;
const LONGEST: usize = 400;

/// An order starts with one of these, or has one after a word of [`LEAD_INS`].
const OPENERS: &[&str] = &[
    "never",
    "always",
    "don't",
    "dont",
    "do not",
    "avoid",
    "only",
    "keep",
    "prefer",
    "remember",
    "stop",
    "make sure",
    "be sure",
    "be careful",
    "ensure",
    "stick to",
    "stay",
    "no more",
    "refrain",
    "ask before",
    "ask me",
    "must",
    "should not",
    "shouldn't",
    "may not",
    "under no",
    "whenever",
    "every time",
    "rule",
    "important",
    "constraint",
    "note",
    "nunca",
    "siempre",
    "jamais",
    "toujours",
    "niemals",
    "immer",
    "nie",
];
const LEAD_INS: &[&str] =
    &["please", "and", "but", "also", "so", "just", "you", "we", "should", "ever", "then", "oh"];
/// After `don't`, these make a remark and not an order.
const REMARKS: &[&str] =
    &["know", "think", "understand", "see", "worry", "mind", "care", "have", "get", "going"];
/// These mark an instruction wherever they stand.
const ANYWHERE: &[&str] = &[
    "from now on",
    "going forward",
    "at all times",
    "in future",
    "in the future",
    "for the rest of",
    " must ",
    " mustn't ",
    "should never",
    "should always",
    "not allowed",
    "off limits",
    "off-limits",
    "forbidden",
    " instead of ",
    "no matter what",
    "without asking",
    "i prefer",
    "i want you to never",
    "i don't want",
    "i do not want",
    "is read-only",
    "are read-only",
    "before every",
    "after every",
    "before each",
    "after each",
    "before committing",
    "before you commit",
    "不要",
    "不准",
    "不许",
    "不得",
    "不能改",
    "不可以",
    "别动",
    "别改",
    "别用",
    "别碰",
    "别删",
    "别再",
    "禁止",
    "严禁",
    "切勿",
    "请勿",
    "請勿",
    "必须",
    "必須",
    "务必",
    "務必",
    "始终",
    "永远",
    "一律",
    "一定要",
    "记住",
    "記住",
    "只用",
    "只能",
    "以后都",
    "从现在",
    "每次都",
    "ないで",
    "ないこと",
    "てはいけ",
    "てはだめ",
    "必ず",
    "常に",
    "絶対",
    "今後は",
    "厳禁",
    "하지 마",
    "절대",
    "반드시",
    "항상",
];

/// The standing instructions in a prompt. Pasted code, quotations and questions hold none.
pub fn find(prompt: &str) -> Vec<String> {
    let mut in_code = false;
    let is_typed = |line: &&str| {
        let is_fence = line.trim_start().starts_with("```");
        in_code ^= is_fence;
        !(in_code
            || is_fence
            || line.starts_with(['>', '\t'])
            || line.trim_start().starts_with("//"))
    };
    let sentences = prompt.lines().filter(is_typed).flat_map(sentences);
    let orders = sentences
        .map(|it| it.trim_start_matches(['-', '*', '•', '#', ' ']).trim())
        .filter(|it| is_order(it));
    orders.take(MOST).map(|order| shorten(order, LONGEST).into_owned()).collect()
}

fn sentences(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let ends = |&(at, c): &(usize, char)| match c {
            '。' | '！' | '？' => true,
            '.' | '!' | '?' => {
                line[at + 1..].starts_with(' ')
                    && !["e.g", "i.e", "etc", "vs"].iter().any(|it| line[..at].ends_with(it))
            }
            _ => false,
        };
        let end = line.char_indices().find(ends).map_or(line.len(), |(at, c)| at + c.len_utf8());
        let sentence;
        (sentence, line) = line.split_at(end);
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn is_order(sentence: &str) -> bool {
    if sentence.ends_with(['?', '？']) || sentence.len() < 8 {
        return false;
    }
    let sentence = sentence.to_lowercase().replace('’', "'");
    let is_pasted = ["error", "warning:", "panic"].iter().any(|word| sentence.starts_with(word))
        || sentence.contains("error:");
    let is_choice = sentence.starts_with("use ")
        && [", not ", " only", " for all ", " for every"].iter().any(|it| sentence.contains(it));
    let is_ban = sentence.starts_with("no ")
        && !sentence.starts_with("no problem")
        && !sentence.starts_with("no idea")
        && !sentence.starts_with("no such");
    let leaves_alone = sentence.contains("leave ")
        && (sentence.contains(" alone") || sentence.contains(" untouched"));
    !is_pasted
        && (is_choice
            || is_ban
            || leaves_alone
            || ANYWHERE.iter().any(|marker| sentence.contains(marker))
            || sentence
                .split([',', ';', ':', '(', ']', '—'])
                .flat_map(|it| it.split(" - "))
                .any(has_opener))
}

fn has_opener(clause: &str) -> bool {
    let words: Vec<_> = clause
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|it| !it.is_empty())
        .collect();
    let starts = (0..words.len()).filter(|&at| at == 0 || LEAD_INS.contains(&words[at - 1]));
    starts.into_iter().any(|start| {
        OPENERS.iter().any(|opener| {
            let length = opener.split(' ').count();
            let is_there = opener.split(' ').eq(words[start..].iter().take(length).copied());
            // "We keep getting errors" and "keep going" report or urge, and set no rule.
            let is_report =
                *opener == "keep" && words.get(start + 1).is_some_and(|it| it.ends_with("ing"));
            is_there
                && !is_report
                && !words.get(start + length).is_some_and(|next| REMARKS.contains(next))
        })
    })
}
