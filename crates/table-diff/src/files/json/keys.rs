//! Passing documents one after another, and taking their keys.

use std::ops::Range;

use super::guess::Guess;
use crate::json::{self, Fault, Layout};
use crate::row::Builder;
use crate::table::Stored;
use crate::{Key, Result};

#[derive(Default)]
pub(super) struct KeyFinder {
    fields: Vec<KeyField>,
    is_repeated: bool,
    scratch: Builder,
    guess: Guess,
}

struct KeyField {
    /// The top-level name to look for.
    name: Vec<u8>,
    /// Where the document has its value.
    value: Range<usize>,
    /// Which member of the layout it is.
    position: Option<usize>,
}

impl KeyFinder {
    pub(super) fn look_for(&mut self, key: &Key) {
        if self.fields.is_empty() {
            self.fields.extend(key.fields().iter().map(|path| KeyField {
                // A name is matched as written, which one with a backslash never is.
                name: path.names()[0].replace('\\', "\\\\").into_bytes(),
                value: 0..0,
                position: None,
            }));
        }
    }

    /// Passes the document at `start`, noting where its key is.
    #[inline]
    pub(super) fn skim(&mut self, text: &[u8], start: usize) -> Result<usize, Fault> {
        self.fields.iter_mut().for_each(|field| field.value = 0..0);
        let fields = &mut self.fields[..];
        let last = fields.iter().filter_map(|field| field.position).max().unwrap_or(0);
        let followed = self.guess.layout.as_ref().and_then(|layout| {
            layout.follow(text, start, 0, |position, value| {
                if position <= last {
                    let here = fields.iter_mut().filter(|field| field.position == Some(position));
                    here.for_each(|field| field.value = value.clone());
                }
            })
        });
        let Some(end) = followed else { return self.skim_unlike(text, start) };
        self.guess.note_hit();
        Ok(end)
    }

    #[inline(never)]
    fn skim_unlike(&mut self, text: &[u8], start: usize) -> Result<usize, Fault> {
        let should_learn = self.guess.note_miss();
        for field in &mut self.fields {
            field.value = 0..0;
            field.position = field.position.filter(|_| !should_learn);
        }
        let mut position = 0;
        let end = json::walk_object(
            text,
            start,
            #[inline(always)]
            |name, at| {
                let end = json::skip_value(text, at, 1)?;
                for field in &mut self.fields {
                    if name.len() == field.name.len() && name.iter().eq(&field.name) {
                        self.is_repeated |= std::mem::replace(&mut field.value, at..end).end > 0;
                        field.position = if should_learn { Some(position) } else { field.position };
                    }
                }
                position += 1;
                Ok::<_, Fault>(end)
            },
        )?;
        if should_learn {
            self.guess.learn(Layout::of(text, start, 0)?);
        }
        Ok(end)
    }

    /// Adds the key of the document that was just passed to `keys`.
    #[inline]
    pub(super) fn extract(
        &mut self,
        key: &Key,
        text: &[u8],
        document: Stored<'_>,
        keys: &mut Builder,
    ) -> Result<()> {
        if self.is_repeated || self.fields.iter().any(|field| field.value.end == 0) {
            return key.extract(document.canonical(&mut self.scratch)?, keys);
        }
        for (path, field) in key.fields().iter().zip(&self.fields) {
            match (path.names(), &text[field.value.clone()]) {
                ([_], [b'"', string @ .., _]) => keys.string(&json::unescape(string)),
                (_, value) => {
                    self.scratch.clear();
                    json::parse(value, &mut self.scratch)?;
                    Key::require(path, path.find_in_first(self.scratch.encoded()), keys)?;
                }
            }
        }
        Ok(())
    }
}
