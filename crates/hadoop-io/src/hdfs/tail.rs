//! The last bytes written to a file, which a broken write may have to send again.

use std::collections::VecDeque;

use bytes::Bytes;

/// So many bytes are kept, and less than one piece more.
const KEPT: u64 = 8 << 20;

#[derive(Default)]
pub(super) struct Tail {
    pieces: VecDeque<Bytes>,
    start: u64,
    end: u64,
}

impl Tail {
    /// The length of the whole file.
    pub(super) fn end(&self) -> u64 {
        self.end
    }

    pub(super) fn push(&mut self, piece: Bytes) {
        self.end += piece.len() as u64;
        self.pieces.push_back(piece);
        while let Some(oldest) =
            self.pieces.pop_front_if(|oldest| self.end - self.start - oldest.len() as u64 >= KEPT)
        {
            self.start += oldest.len() as u64;
        }
    }

    /// What follows this offset in the file, if all of that is kept.
    pub(super) fn after(&self, offset: u64) -> Option<Vec<Bytes>> {
        let mut to_skip = offset.checked_sub(self.start).filter(|_| offset <= self.end)? as usize;
        let rest = self.pieces.iter().map(|piece| {
            let skipped = to_skip.min(piece.len());
            to_skip -= skipped;
            piece.slice(skipped..)
        });
        Some(rest.filter(|piece| !piece.is_empty()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_what_follows_any_recent_offset_and_forgets_the_rest() {
        const LONGEST: usize = 1 << 20;
        let mut random = fastrand::Rng::with_seed(1);
        let (mut file, mut tail) = (vec![0; 2 * KEPT as usize], Tail::default());
        random.fill(&mut file);
        let (file, mut end) = (Bytes::from(file), 0);
        while end + LONGEST <= file.len() {
            let start = end;
            end += random.usize(..=LONGEST);
            tail.push(file.slice(start..end));
            let oldest = end.saturating_sub(KEPT as usize);
            for offset in [oldest, random.usize(oldest..=end), end] {
                assert!(tail.after(offset as u64).unwrap().concat() == file[offset..end]);
            }
            assert_eq!(tail.after(end as u64 + 1), None);
            if let Some(forgotten) = oldest.checked_sub(LONGEST) {
                assert_eq!(tail.after(forgotten as u64), None);
            }
        }
    }
}
