//! Thrift over HTTP, where each call is a `POST`.

use std::io::{self, ErrorKind, Read};

use hadoop_io::http::{Client, Request, Response, Scheme, Url, is_broken_connection};
use howdah_core::{Context, Error};

use super::channel::{Channel, lasting};
use super::{ThriftOptions, Transport};

const MEDIA_TYPE: &str = "application/x-thrift";

pub(super) struct Posts {
    client: Client,
    url: Url,
    context: Context,
    reply: Option<Response>,
}

impl Posts {
    pub(super) fn new(options: &ThriftOptions, context: &Context) -> io::Result<Self> {
        let scheme =
            if options.transport == Transport::Https { Scheme::Https } else { Scheme::Http };
        let url = Url::parse_with(scheme, &options.address()).map_err(sort)?;
        let client = options.web.clone().with_timeout(options.timeout);
        let client = client.with_principal(options.principal());
        let client = client.with_kerberos_required(options.protection.is_some());
        Ok(Self { client, url, context: context.clone(), reply: None })
    }
}

impl Channel for Posts {
    fn send(&mut self, call: Vec<u8>) -> io::Result<()> {
        // Only a reply that is read to its end gives its connection back for the next call.
        if self.reply.is_some() && self.read(&mut [0])? > 0 {
            return Err(lasting("it sent more than a reply"));
        }
        let request = Request::post(self.url.clone(), MEDIA_TYPE, call).accept(MEDIA_TYPE);
        let reply = self.client.send(&request, &self.context).map_err(sort)?;
        let is_thrift = reply.header("Content-Type").is_none_or(|it| it.contains("thrift"));
        match reply.status() {
            200 if is_thrift => self.reply = Some(reply),
            200 => return Err(lasting("it answered with a web page; is this its info port?")),
            status @ (401 | 403) => {
                return Err(lasting(format!("permission denied (HTTP {status})")));
            }
            status @ 500.. => return Err(io::Error::other(format!("it answered HTTP {status}"))),
            status => return Err(lasting(format!("it answered HTTP {status}"))),
        }
        Ok(())
    }
}

impl Read for Posts {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reply.as_mut().map_or(Ok(0), |reply| reply.read(buffer));
        read.map_err(|cause| sort(Error::io("read", &self.url, cause)))
    }
}

/// Tells the network's failures from those of a ticket or a certificate.
fn sort(error: Error) -> io::Error {
    let is_broken = is_broken_connection(&error);
    match error {
        Error::Io { cause, .. } if is_broken || cause.kind() == ErrorKind::TimedOut => cause,
        Error::Io { cause, .. } => lasting(cause),
        other => lasting(other),
    }
}
