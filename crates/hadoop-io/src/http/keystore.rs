//! Java's key stores of type JKS, whose certificates can be read without the password.

pub(super) const MAGIC: &[u8] = b"\xfe\xed\xfe\xed";

const KEY_ENTRY: u32 = 1;
const TRUSTED_ENTRY: u32 = 2;

/// The certificates that Java trusts in such a store, in DER, or `None` if it is damaged.
pub(super) fn certificates(store: &[u8]) -> Option<Vec<&[u8]>> {
    let mut input = Input(store.strip_prefix(MAGIC)?);
    input.number(4).filter(|&version| version == 2)?;
    let mut found = Vec::new();
    for _ in 0..input.number(4)? {
        let (kind, _alias, _date) = (input.number(4)?, input.sized(2)?, input.0.split_off(..8)?);
        let chain_length = match kind {
            KEY_ENTRY => input.sized(4).and_then(|_key| input.number(4))?,
            TRUSTED_ENTRY => 1,
            _ => return None,
        };
        for position in 0..chain_length {
            let (_format, certificate) = (input.sized(2)?, input.sized(4)?);
            found.extend((position == 0).then_some(certificate));
        }
    }
    Some(found)
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn number(&mut self, width: usize) -> Option<u32> {
        Some(self.0.split_off(..width)?.iter().fold(0, |sum, &byte| sum << 8 | u32::from(byte)))
    }

    fn sized(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?;
        self.0.split_off(..length as usize)
    }
}
