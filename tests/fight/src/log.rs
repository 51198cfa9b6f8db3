//! What was answered in a fight.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Write};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    /// FNV-1a over the answers as printed. Numbers that differ in any bit print differently.
    pub hash: u64,
    /// How many answers there were of each kind.
    pub counts: BTreeMap<&'static str, u32>,
}

impl Log {
    pub(crate) fn new() -> Self {
        Self { hash: 0xcbf2_9ce4_8422_2325, counts: BTreeMap::new() }
    }

    pub fn note(&mut self, kind: &'static str, answer: impl Debug) {
        *self.counts.entry(kind).or_default() += 1;
        write!(self, "{kind}{answer:?}").expect("hashing does not fail");
    }

    pub fn note_each(&mut self, kind: &'static str, answers: impl IntoIterator<Item: Debug>) {
        answers.into_iter().for_each(|answer| self.note(kind, answer));
    }
}

impl Write for Log {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.hash = text.bytes().fold(self.hash, mix);
        Ok(())
    }
}
