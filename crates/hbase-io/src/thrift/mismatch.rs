//! Finding out which transport a gateway has, after the configured one has failed.

use std::io::{Read, Write};
use std::time::Duration;

use howdah_core::Context;

use super::socket::Socket;
use super::{Protocol, ThriftOptions, Transport, sasl};

/// A call that holds nothing of the user's, and that most kinds of server answer in their own way.
const CALL: &[u8] = b"\x80\x01\0\x01\0\0\0\x13getThriftServerType\0\0\0\x01\0";
/// A gateway with SASL meets all else with silence, but does refuse an unknown mechanism.
const SASL_START: &[u8] = b"\x01\0\0\0\x04NONE";

const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// What the gateway speaks, if that is clear and is not what `options` say.
pub(super) fn find(options: &ThriftOptions, context: &Context) -> Option<&'static str> {
    let ask = |probe| {
        let (timeout, mut answer) = (options.timeout.min(LONGEST_WAIT), [0; 2]);
        let mut socket = Socket::connect(&options.address(), timeout, context).ok()?;
        socket.write_all(probe).and_then(|()| socket.read_exact(&mut answer)).ok().map(|()| answer)
    };
    let is_sasl = options.is_sasl();
    let answer = ask(CALL).or_else(|| (!is_sasl).then(|| ask(SASL_START))?)?;
    let is_plain = !is_sasl
        && (options.transport, options.protocol) == (Transport::Buffered, Protocol::Binary);
    match answer {
        [sasl::BAD | sasl::ERROR, 0] if !is_sasl => Some(
            "it expects Kerberos by SASL: the buffered transport, with its hbase.thrift.security.qop",
        ),
        [b'H', b'T'] if options.transport != Transport::Http => {
            Some("it expects the http transport (hbase.regionserver.thrift.http, without TLS)")
        }
        [0x15, 3] if options.transport != Transport::Https => {
            Some("it expects the https transport (hbase.thrift.ssl.enabled)")
        }
        [0x80, 1] if !is_plain => {
            Some("it expects the buffered transport and the binary protocol, without Kerberos")
        }
        _ => None,
    }
}
