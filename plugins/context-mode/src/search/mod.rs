//! Full-text search, ranked by BM25.

mod words;

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use rusqlite::{Connection, Result, Row, params};
use serde::Serialize;

use self::words::Term;
pub use self::words::indexed;
use crate::quote::quote;

/// BM25 reads every occurrence of a word to weigh it. One in more events than this weighs little,
/// so it still has to match but is left out of the score, and a search costs the same at any size.
const COMMON: u32 = 3000;
/// Of more matches than this, the newest are ranked.
const CANDIDATES: u32 = 3000;
const SNIPPET_BYTES: usize = 240;

#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    #[serde(skip)]
    pub(crate) id: i64,
    pub time: DateTime<Utc>,
    pub host: String,
    /// The host's key for the session, redacted.
    pub session: String,
    pub project: String,
    /// `prompt`, `answer`, `command`, `write`, `edit`, `delete`, `read`, `tasks` or `tool`.
    pub kind: String,
    pub tool: String,
    pub failed: bool,
    /// The prompt, command, path or parameters, or the part of them that matched.
    pub subject: String,
    /// The part of the output or the added text that matched, or else its start.
    pub snippet: String,
}

/// The events that have every word of `query`; failing that, every word as a prefix; then any.
pub fn search(db: &Connection, scope: Option<&str>, query: &str, limit: usize) -> Result<Vec<Hit>> {
    let exact = words::terms(query);
    let prefixes = words::as_prefixes(&exact);
    let mut hits = find(db, scope, &exact, " AND ", limit)?;
    if hits.is_empty() && prefixes != exact {
        hits = find(db, scope, &prefixes, " AND ", limit)?;
    }
    if hits.is_empty() {
        hits = related(db, scope, query, limit)?;
    }
    Ok(hits)
}

/// The events that have most to do with `text`.
pub fn related(db: &Connection, scope: Option<&str>, text: &str, limit: usize) -> Result<Vec<Hit>> {
    find(db, scope, &words::loose_terms(text), " OR ", limit)
}

fn find(
    db: &Connection,
    scope: Option<&str>,
    terms: &[Term],
    joint: &str,
    limit: usize,
) -> Result<Vec<Hit>> {
    let mut read = db.prepare_cached(
        "SELECT events.id, time, host, name, project, kind, tool, failed, subject, detail
         FROM events JOIN sessions ON sessions.id = session
         WHERE events.id = ?1 AND (?2 IS NULL OR scope = ?2)",
    )?;
    let needles: Vec<Vec<String>> = terms.iter().map(|term| term.needles().collect()).collect();
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    // A command that ran many times with the same result is shown once.
    for id in ranked(db, scope, terms, joint)?.into_iter().take(limit.saturating_mul(10).max(100)) {
        let Some(hit) = read.query_map(params![id, scope], |row| hit(row, &needles))?.next() else {
            continue;
        };
        let hit = hit?;
        if hits.len() == limit {
            break;
        } else if seen.insert((hit.session.clone(), hit.subject.clone(), hit.snippet.clone())) {
            hits.push(hit);
        }
    }
    Ok(hits)
}

/// The ids of the matching events, the best first.
fn ranked(db: &Connection, scope: Option<&str>, terms: &[Term], joint: &str) -> Result<Vec<i64>> {
    let in_text =
        |terms: &[String], joint: &str| format!("{{subject detail}} : ({})", terms.join(joint));
    let all: Vec<_> = terms.iter().map(Term::expression).collect();
    let mut is_common =
        db.prepare_cached("SELECT 1 FROM words WHERE words MATCH ? LIMIT 1 OFFSET ?")?;
    let mut rare = Vec::new();
    for term in &all {
        if !is_common.exists(params![term, COMMON])? {
            rare.push(term.clone());
        }
    }
    let mut newest = db.prepare_cached(
        "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?",
    )?;
    let mut matching = |terms: &[String]| -> Result<Vec<i64>> {
        let wanted = match scope {
            _ if terms.is_empty() => return Ok(Vec::new()),
            Some(scope) => format!("scope : \"{scope}\" AND {}", in_text(terms, joint)),
            None => in_text(terms, joint),
        };
        newest.query_map(params![wanted, CANDIDATES], |row| row.get(0))?.collect()
    };
    let telling = if joint == " OR " { matching(&rare)? } else { Vec::new() };
    let ids = if telling.is_empty() { matching(&all)? } else { telling };
    if rare.is_empty() || ids.len() < 2 {
        return Ok(ids);
    }
    let by_score: Vec<i64> = db
        .prepare_cached(
            "SELECT rowid FROM words WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
             ORDER BY bm25(words, 0, 3, 1), rowid DESC",
        )?
        .query_map(params![in_text(&rare, " OR "), format!("{ids:?}")], |row| row.get(0))?
        .collect::<Result<_>>()?;
    Ok(if by_score.is_empty() { ids } else { by_score })
}

fn hit(row: &Row, needles: &[Vec<String>]) -> Result<Hit> {
    let snippet =
        |column| Ok::<_, rusqlite::Error>(snippet(row.get_ref(column)?.as_str()?, needles));
    Ok(Hit {
        id: row.get(0)?,
        time: DateTime::from_timestamp_micros(row.get(1)?).unwrap_or_default(),
        host: row.get(2)?,
        session: row.get(3)?,
        project: row.get(4)?,
        kind: row.get(5)?,
        tool: row.get(6)?,
        failed: row.get(7)?,
        subject: snippet(8)?,
        snippet: snippet(9)?,
    })
}

/// The stretch of `text` in which the most terms are found.
fn snippet(text: &str, needles: &[Vec<String>]) -> String {
    let text = text.trim();
    if text.len() <= SNIPPET_BYTES {
        return text.to_owned();
    }
    let lowered = text.to_ascii_lowercase();
    let found: Vec<&str> = needles
        .iter()
        .filter_map(|forms| forms.iter().find(|it| lowered.contains(*it)))
        .map(String::as_str)
        .collect();
    let around = |at: usize| {
        let lead = text.floor_char_boundary(at.saturating_sub(SNIPPET_BYTES / 3));
        let start = text[lead..at].rfind('\n').map_or(lead, |offset| lead + offset + 1);
        start..text.floor_char_boundary(start + SNIPPET_BYTES)
    };
    let places = found
        .iter()
        .flat_map(|needle| lowered.match_indices(needle).take(8))
        .map(|(at, _)| around(at));
    let best = places.min_by_key(|place| {
        found.iter().filter(|it| !lowered[place.clone()].contains(**it)).count()
    });
    let place = best.unwrap_or_else(|| around(0));
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        dots(place.start > 0),
        text[place.clone()].trim(),
        dots(place.end < text.len())
    )
}

impl Hit {
    /// What happened and what matched, on one line that is safe for a model and for a terminal.
    pub fn line(&self) -> String {
        let subject =
            self.subject.strip_prefix(&format!("{}/", self.project)).unwrap_or(&self.subject);
        let label = if self.kind == "tool" { &self.tool } else { &self.kind };
        let failed = if self.failed { " (failed)" } else { "" };
        let arrow = if self.snippet.is_empty() { "" } else { " → " };
        quote(&format!("{label}{failed}: {subject}{arrow}{}", self.snippet), 4 * SNIPPET_BYTES)
    }
}
