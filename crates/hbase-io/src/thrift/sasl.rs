//! Thrift's SASL transport, with Kerberos (RFC 4752).

use std::io::{self, Cursor, ErrorKind, Read, Write};

use hadoop_io::kerberos::{Mechanism, Session, check_ticket};

use super::channel::{Channel, Framed, lasting, read_length, write_frame};
use super::socket::Socket;
use super::{Protection, ThriftOptions};

const START: u8 = 1;
const OK: u8 = 2;
pub(super) const BAD: u8 = 3;
pub(super) const ERROR: u8 = 4;
const COMPLETE: u8 = 5;

/// Active Directory's tokens, the largest, stay under 64 KiB.
const MAX_TOKEN_SIZE: usize = 1 << 20;
/// What Java can send.
const MAX_FRAME_SIZE: usize = i32::MAX as usize;

/// Each frame is signed, and perhaps encrypted, as a whole.
struct Sealed {
    socket: Socket,
    session: Session,
    is_private: bool,
    frame: Cursor<Vec<u8>>,
}

/// Both ends prove who they are, and settle on the best protection offered, if that is enough.
pub(super) fn negotiate(
    mut socket: Socket,
    options: &ThriftOptions,
    least: Protection,
) -> io::Result<Box<dyn Channel>> {
    let started = Session::start(Mechanism::Kerberos, &options.principal(), &options.host);
    let (mut session, token) = started.map_err(lasting)?;
    write_frame(&mut socket, &[START], b"GSSAPI")?;
    let proof = exchange(&mut socket, OK, &token, OK)?;
    let token = session.step(&proof).map_err(lasting)?;
    if !session.is_established() {
        return Err(lasting("it did not prove who it is"));
    }
    let offer = session.unseal(&exchange(&mut socket, OK, &token, OK)?, false).map_err(lasting)?;
    let protection = choose(&offer, least)?;
    let size = if protection == Protection::Authentication { 0 } else { 0xff };
    let choice = session.seal(&[bit(protection), size, size, size], false).map_err(lasting)?;
    exchange(&mut socket, COMPLETE, &choice, COMPLETE)?;
    if protection == Protection::Authentication {
        return Ok(Box::new(Framed::new(socket)));
    }
    let is_private = protection == Protection::Privacy;
    Ok(Box::new(Sealed { socket, session, is_private, frame: Cursor::default() }))
}

fn exchange(
    socket: &mut (impl Read + Write),
    status: u8,
    token: &[u8],
    expected: u8,
) -> io::Result<Vec<u8>> {
    write_frame(socket, &[status], token)?;
    let mut answer = [0];
    socket.read_exact(&mut answer)?;
    match answer[0] {
        BAD | ERROR => {
            let words = read_frame(socket, MAX_TOKEN_SIZE)?;
            check_ticket().map_err(lasting)?;
            let words = String::from_utf8_lossy(&words);
            let advice = "is its principal another, or is a clock wrong?";
            Err(lasting(format!("it refused the Kerberos ticket ({words}); {advice}")))
        }
        status if status == expected => read_frame(socket, MAX_TOKEN_SIZE),
        _ => Err(io::Error::other("its answer is not SASL")),
    }
}

fn choose(offer: &[u8], least: Protection) -> io::Result<Protection> {
    let all = [Protection::Privacy, Protection::Integrity, Protection::Authentication];
    match all.into_iter().find(|&it| offer.len() == 4 && offer[0] & bit(it) != 0) {
        Some(best) if best >= least => Ok(best),
        Some(best) => Err(lasting(format!("it offers only {best}, and {least} is required"))),
        None => Err(lasting("it offers no known protection")),
    }
}

fn bit(protection: Protection) -> u8 {
    match protection {
        Protection::Authentication => 1,
        Protection::Integrity => 2,
        Protection::Privacy => 4,
    }
}

/// Memory is taken as the bytes come, and not for the length that is announced.
fn read_frame(stream: &mut impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let length = read_length(stream)?;
    if length > limit {
        return Err(lasting(format!("it announced a SASL frame of {length} bytes")));
    }
    let mut frame = Vec::with_capacity(length.min(MAX_TOKEN_SIZE));
    if stream.take(length as u64).read_to_end(&mut frame)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(frame)
}

impl Channel for Sealed {
    fn send(&mut self, call: Vec<u8>) -> io::Result<()> {
        let sealed = self.session.seal(&call, self.is_private).map_err(lasting)?;
        write_frame(&mut self.socket, &[], &sealed)
    }
}

impl Read for Sealed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.frame.position() == self.frame.get_ref().len() as u64 {
            let sealed = read_frame(&mut self.socket, MAX_FRAME_SIZE)?;
            self.frame = Cursor::new(self.session.unseal(&sealed, self.is_private)?);
        }
        self.frame.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A gateway that ignores what it is sent.
    struct Playback<'a>(&'a [u8]);

    impl Read for Playback<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer)
        }
    }

    impl Write for Playback<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    proptest! {
        #[test]
        fn a_changed_or_cut_answer_gives_its_own_token_or_an_error(
            changes in prop::collection::vec((0..10_usize, prop_oneof![0..7_u8, any::<u8>()]), 0..3),
            length in 0..14_usize,
        ) {
            let mut answer = b"\x02\0\0\0\x05token".to_vec();
            changes.into_iter().for_each(|(position, byte)| answer[position] = byte);
            answer.truncate(length);
            let expected = match answer[..] {
                [OK, 0, 0, 0, size, ref rest @ ..] => rest.get(..size.into()),
                _ => None,
            };
            let token = exchange(&mut Playback(&answer), OK, b"ours", OK).ok();
            prop_assert_eq!(token.as_deref(), expected);
        }
    }

    #[test]
    fn the_best_offer_is_taken_and_never_one_that_is_too_weak() {
        use Protection::{Authentication, Integrity, Privacy};
        assert_eq!(choose(&[7, 1, 0, 0], Authentication).unwrap(), Privacy);
        for least in [Authentication, Integrity, Privacy] {
            for offer in 0..=u8::MAX {
                let chosen = choose(&[offer, 1, 0, 0], least).ok();
                assert_eq!(chosen.is_some(), offer & 7 >= bit(least));
                assert!(chosen.is_none_or(|it| it >= least && offer & bit(it) != 0));
            }
            assert!(choose(&[], least).is_err());
        }
    }

    #[test]
    fn an_announced_length_is_neither_trusted_nor_allocated() {
        let read = |bytes: &[u8], limit| read_frame(&mut &*bytes, limit);
        assert_eq!(read(b"\0\0\0\x02abc", 2).unwrap(), b"ab");
        assert!(read(b"\0\0\0\x03abc", 2).unwrap_err().to_string().contains("of 3 bytes"));
        let cut = read(b"\x7f\xff\xff\xffabc", MAX_FRAME_SIZE).unwrap_err();
        assert_eq!(cut.kind(), ErrorKind::UnexpectedEof);
    }
}
