//! A short cut for documents that two programs wrote with other spacing or order of fields.
//!
//! Most values are still spelled the same, so only the others need to be made canonical.

use std::ops::Range;

use super::parse;
use super::skim::{Fault, skip_value, walk_list, walk_object};
use crate::row::Builder;

/// Each level passes the text once more, so deeper values are made canonical.
const MOST_LEVELS: usize = 6;

/// Matching names takes time by their square, so larger objects are made canonical.
const MOST_MEMBERS: usize = 64;

/// The buffers for comparing one pair of documents after another.
#[derive(Default)]
pub(crate) struct Respelling {
    /// For each side, the parts of the values that are open.
    parts: [Vec<Part>; 2],
    builders: [Builder; 2],
}

/// A member of an object, or an item of an array, which has an empty name.
#[derive(Clone)]
struct Part {
    name: Range<usize>,
    value: Range<usize>,
}

impl Respelling {
    /// If so, the two values are equal. If not, only their canonical forms can tell.
    pub(crate) fn is_alike(&mut self, texts: [&[u8]; 2]) -> bool {
        self.parts.iter_mut().for_each(Vec::clear);
        self.has_alike_parts(texts, 0).unwrap_or(false)
    }

    fn is_alike_value(&mut self, texts: [&[u8]; 2], level: usize) -> bool {
        if level < MOST_LEVELS
            && let Some(is_alike) = self.has_alike_parts(texts, level)
        {
            return is_alike;
        }
        let mut sides = texts.into_iter().zip(&mut self.builders);
        let is_parsed = sides.all(|(text, builder)| {
            builder.clear();
            parse(text, builder).is_ok()
        });
        is_parsed && self.builders[0].bytes() == self.builders[1].bytes()
    }

    /// `None` unless they are two arrays, or two small objects.
    fn has_alike_parts(&mut self, texts: [&[u8]; 2], level: usize) -> Option<bool> {
        let opening =
            texts[0].first().filter(|&it| b"{[".contains(it) && texts[1].starts_with(&[*it]))?;
        let first = self.parts[0].len();
        let is_read = (0..2).all(|side| list_parts(texts[side], &mut self.parts[side]).is_ok());
        let [end, other_end] = self.parts.each_ref().map(Vec::len);
        let is_alike = (*opening == b'[' || end - first <= MOST_MEMBERS).then(|| {
            is_read
                && end == other_end
                && (first..end).all(|position| self.has_partner(texts, position, level))
        });
        self.parts.iter_mut().for_each(|parts| parts.truncate(first));
        is_alike
    }

    /// Moves the other side's part of the same name to `position`, and compares their values.
    #[inline]
    fn has_partner(&mut self, [ours, theirs]: [&[u8]; 2], position: usize, level: usize) -> bool {
        let Part { name, value } = self.parts[0][position].clone();
        let (name, others) = (&ours[name], &mut self.parts[1][position..]);
        let has_name = |other: &Part| {
            other.name.len() == name.len() && theirs[other.name.clone()].iter().eq(name)
        };
        let Some(found) = others.iter().position(has_name) else { return false };
        others.swap(0, found);
        let values = [&ours[value], &theirs[others[0].value.clone()]];
        values[0] == values[1] || self.is_alike_value(values, level + 1)
    }
}

fn list_parts(text: &[u8], parts: &mut Vec<Part>) -> Result<usize, Fault> {
    let mut add = |name: Range<usize>, at| {
        let end = skip_value(text, at, 0)?;
        parts.push(Part { name, value: at..end });
        Ok(end)
    };
    if text.starts_with(b"[") {
        return walk_list(text, 0, b']', |at| add(0..0, at));
    }
    walk_object(
        text,
        0,
        #[inline(always)]
        |name, at| {
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            add(start..start + name.len(), at)
        },
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Row;

    /// Two spellings of a value, or now and then of two values.
    fn pair() -> impl Strategy<Value = [String; 2]> {
        let scalars = [["1", "1.0"], ["1", "1"], ["10", "1e1"], [r#""a""#, r#""\u0061""#]];
        let unlike = [["1", "10"], ["[]", "{}"], ["null", r#""null""#], ["[1]", "[1,1]"]];
        let leaf = prop_oneof![20 => prop::sample::select(scalars.to_vec()), 1 => prop::sample::select(unlike.to_vec())];
        leaf.prop_map(|pair| pair.map(String::from)).prop_recursive(8, 30, 3, |inner| {
            (prop::collection::vec(inner, 0..4), any::<bool>(), any::<bool>()).prop_map(
                |(values, is_object, is_reversed)| {
                    [0, 1].map(|side| {
                        let name =
                            |at| if is_object { format!(r#""f{at}":"#) } else { String::new() };
                        let parts =
                            values.iter().enumerate().map(|(at, value)| name(at) + &value[side]);
                        let mut parts: Vec<_> = parts.collect();
                        if is_reversed && side == 1 {
                            parts.reverse();
                        }
                        let parts = parts.join([",", " , "][side]);
                        if is_object { format!("{{{parts}}}") } else { format!("[{parts}]") }
                    })
                },
            )
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(1000))]

        #[test]
        fn the_short_cut_agrees_with_the_canonical_forms(pair in pair()) {
            let texts = pair.map(|value| format!(r#"{{"a":{value}}}"#));
            let [ours, theirs] = texts.each_ref().map(|text| text.parse::<Row>().unwrap());
            let is_alike = Respelling::default().is_alike(texts.each_ref().map(String::as_bytes));
            prop_assert_eq!(is_alike, ours == theirs);
        }
    }
}
