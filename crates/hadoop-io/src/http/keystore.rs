//! Java's key stores of type JKS, whose certificates can be read without the password.

use crate::wire::Cursor;

pub(super) const MAGIC: &[u8] = b"\xfe\xed\xfe\xed";

const VERSION: u32 = 2;
const KEY_ENTRY: u32 = 1;
const TRUSTED_ENTRY: u32 = 2;

/// The certificates that Java trusts in such a store, in DER, or `None` if it is damaged.
pub(super) fn certificates(store: &[u8]) -> Option<Vec<&[u8]>> {
    let input = &mut Cursor::new(store.strip_prefix(MAGIC)?);
    input.u32().ok().filter(|&version| version == VERSION)?;
    let mut found = Vec::new();
    for _ in 0..input.u32().ok()? {
        let (kind, _alias, _date) = (input.u32().ok()?, input.after_u16().ok()?, input.i64().ok()?);
        let chain_length = match kind {
            KEY_ENTRY => input.after_u32().and_then(|_key| input.u32()).ok()?,
            TRUSTED_ENTRY => 1,
            _ => return None,
        };
        for position in 0..chain_length {
            let (_format, certificate) = (input.after_u16().ok()?, input.after_u32().ok()?);
            found.extend((position == 0).then_some(certificate));
        }
    }
    Some(found)
}
