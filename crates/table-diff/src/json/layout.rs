//! A short cut through documents that are written like an earlier one.
//!
//! Most tables repeat the same names in the same order. All that stands between two values is then
//! checked by one comparison, where [`skim`](super::skim) takes a step for each token.

use std::ops::Range;

use super::skim::{Fault, byte, skip_value, walk_object};

/// Deeper objects are left to `skim`, so that a failed short cut wastes little.
const MOST_LEVELS: usize = 4;

/// An object as it was written, without its values.
pub(crate) struct Layout {
    members: Vec<Member>,
    end: Literal,
}

struct Member {
    /// From the end of the value before to the start of this one.
    lead: Literal,
    object: Option<Layout>,
}

struct Literal {
    bytes: Box<[u8]>,
    /// The bytes and their mask, if they fit.
    short: Option<(u128, u128)>,
}

impl Layout {
    /// The layout of the object at `at`, which stands inside `depth` others.
    pub(crate) fn of(text: &[u8], at: usize, depth: usize) -> Result<Self, Fault> {
        let (mut members, mut passed) = (Vec::new(), at);
        let end = walk_object(text, at, |_, at| {
            let is_followed = byte(text, at) == b'{' && depth + 1 < MOST_LEVELS;
            let object = is_followed.then(|| Self::of(text, at, depth + 1)).transpose()?;
            members.push(Member { lead: Literal::new(&text[passed..at]), object });
            passed = skip_value(text, at, depth + 1)?;
            Ok::<_, Fault>(passed)
        })?;
        Ok(Self { members, end: Literal::new(&text[passed..end]) })
    }

    /// Passes the object at `at` if it is sound and has this layout. `visit` gets the position of
    /// each member and where its value is.
    #[inline(always)]
    pub(crate) fn follow(
        &self,
        text: &[u8],
        mut at: usize,
        depth: usize,
        mut visit: impl FnMut(usize, Range<usize>),
    ) -> Option<usize> {
        for (position, member) in self.members.iter().enumerate() {
            let start = member.lead.pass(text, at)?;
            at = match member.object.as_ref().and_then(|it| it.pass(text, start, depth + 1)) {
                Some(end) => end,
                None => skip_value(text, start, depth + 1).ok()?,
            };
            visit(position, start..at);
        }
        self.end.pass(text, at)
    }

    fn pass(&self, text: &[u8], at: usize, depth: usize) -> Option<usize> {
        self.follow(text, at, depth, |_, _| {})
    }
}

impl Literal {
    fn new(bytes: &[u8]) -> Self {
        let word = |bytes: &mut dyn Iterator<Item = u8>| {
            u128::from_le_bytes(std::array::from_fn(|_| bytes.next().unwrap_or(0)))
        };
        let short = (bytes.len() <= size_of::<u128>())
            .then(|| (word(&mut bytes.iter().copied()), word(&mut bytes.iter().map(|_| 0xff))));
        Self { bytes: bytes.into(), short }
    }

    #[inline(always)]
    fn pass(&self, text: &[u8], at: usize) -> Option<usize> {
        let rest = text.get(at..)?;
        let is_there = match (self.short, rest.first_chunk()) {
            (Some((word, mask)), Some(first)) => u128::from_le_bytes(*first) & mask == word,
            _ => rest.starts_with(&self.bytes),
        };
        is_there.then_some(at + self.bytes.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DOCUMENT: &[u8] =
        br#"{"_id": "a\n", "a rather long name":{"b":-1.5,"c":{}} ,"d":[1,{"e":null}],"f":0}  "#;

    #[test]
    fn other_values_have_the_same_layout() {
        let other = br#"{"_id": 7, "a rather long name":null ,"d":{"x":1},"f":"0"}"#;
        let (layout, mut values) = (Layout::of(DOCUMENT, 0, 0).unwrap(), Vec::new());
        let end = layout.follow(other, 0, 0, |_, value| values.push(&other[value]));
        assert_eq!(end, Some(other.len()));
        assert_eq!(values, [&b"7"[..], b"null", br#"{"x":1}"#, br#""0""#]);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]

        #[test]
        fn the_short_cut_passes_only_what_the_grammar_does(
            at in 0..DOCUMENT.len(),
            removed in 0..3_usize,
            added in r#"[\[\]{}",:\\ 01e.\-\x00]{0,2}"#,
        ) {
            let mut text = DOCUMENT.to_vec();
            text.splice(at..DOCUMENT.len().min(at + removed), added.bytes());
            if let Some(end) = Layout::of(DOCUMENT, 0, 0).unwrap().pass(&text, 0, 0) {
                prop_assert_eq!(skip_value(&text, 0, 0).ok(), Some(end));
            }
        }
    }
}
