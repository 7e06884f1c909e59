//! One pass over the text that wakes a reader wherever one of the table's words may start.

use super::table::{NAMES, PLACES, PROGRAMS, SHAPES};
use super::{Scan, assignment, command, place, shape};

/// A reader looks at one position, and returns the position before which it need not look again.
type Reader = fn(&mut Scan, usize) -> Option<usize>;

const READERS: [Reader; 4] = [assignment::read, command::read, place::read, shape::read];
const SLOT_BITS: u32 = 14;

/// For each hash of three bytes, a bit for every reader that has a word starting with them.
/// A collision only wakes a reader for nothing.
static WAKES: [u8; 1 << SLOT_BITS] = {
    let mut wakes = [0; 1 << SLOT_BITS];
    macro_rules! index {
        ($reader:literal, $rows:ident) => {
            let mut row = 0;
            while row < $rows.len() {
                wakes[slot(key($rows[row].word.as_bytes()))] |= 1 << $reader;
                row += 1;
            }
        };
    }
    index!(0, NAMES);
    index!(1, PROGRAMS);
    index!(2, PLACES);
    index!(3, SHAPES);
    wakes
};

/// The first three bytes, with ASCII case folded.
const fn key(bytes: &[u8]) -> u32 {
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]) | 0x0020_2020
}

const fn slot(key: u32) -> usize {
    (key.wrapping_mul(0x9E37_79B1) >> (32 - SLOT_BITS)) as usize
}

/// Finds the credentials in `text`.
pub fn scan(text: &[u8]) -> Scan<'_> {
    let mut scan = Scan { text, spans: Vec::new() };
    let mut resume = [0; READERS.len()];
    for (at, three) in text.windows(3).enumerate() {
        let wakes = WAKES[slot(key(three))];
        if wakes == 0 {
            continue;
        }
        for (index, read) in READERS.iter().enumerate() {
            if wakes & (1 << index) != 0 && at >= resume[index] {
                resume[index] = read(&mut scan, at).unwrap_or(at);
            }
        }
    }
    shape::discord(&mut scan);
    scan
}
