//! The replies of a Thrift gateway, which a server on loopback plays back.
//!
//! An input has a part for each connection: the schema, the regions and the rows.

#![no_main]

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener};
use std::sync::{LazyLock, Mutex};

use hbase_io::{
    KeyRange, Protocol, Row, Scan, Scanner, ThriftApi, ThriftOptions, ThriftScanner, Transport,
};
use howdah_core::CancelToken;
use howdah_fuzz::{Outcome, SEPARATOR, choose, chosen, context, parts};
use thrift::protocol::*;

use Value::*;

const GATEWAYS: [(Protocol, bool); 3] =
    [(Protocol::Binary, false), (Protocol::Binary, true), (Protocol::Compact, true)];

/// What the next connection is sent. One more, which would be a retry, cancels the job.
static REPLIES: Mutex<Option<Vec<u8>>> = Mutex::new(None);
static CANCEL: LazyLock<CancelToken> = LazyLock::new(CancelToken::new);

static ADDRESS: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let Some(replies) = REPLIES.lock().unwrap().take() else {
                CANCEL.cancel();
                continue;
            };
            let sent = client.write_all(&replies).and_then(|()| client.shutdown(Shutdown::Write));
            sent.and_then(|()| io::copy(&mut client, &mut io::sink())).ok();
        }
    });
    address
});

fn read(input: &[u8]) -> Outcome {
    let (&(protocol, is_framed), input) = choose(&GATEWAYS, input)?;
    let transport = if is_framed { Transport::Framed } else { Transport::Buffered };
    let options = ThriftOptions::new(&ADDRESS).with_protocol(protocol).with_transport(transport);
    let (context, scan) = (context().with_cancel_token(CANCEL.clone()), Scan::new());
    CANCEL.reset();
    let mut parts = parts(input);
    let mut play_next = || *REPLIES.lock().unwrap() = parts.next().map(<[u8]>::to_vec);

    play_next();
    let scanner = ThriftScanner::connect(&"t".parse()?, options, &context)?;
    play_next();
    scanner.plan(&scan, &context)?;
    play_next();
    let (mut rows, mut row) = (scanner.rows(&scan, &KeyRange::default(), &context)?, Row::new());
    while rows.read_row(&mut row)? {
        row.cells().for_each(drop);
    }
    Ok(())
}

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let mut seeds = Vec::new();
    for (position, &gateway) in GATEWAYS.iter().enumerate() {
        for api in [ThriftApi::One, ThriftApi::Two] {
            let parts = connections(api).map(|replies| encode(&replies, gateway).unwrap());
            seeds.push(chosen(position, &parts.join(&SEPARATOR[..])));
        }
    }
    Ok(seeds)
}

enum Value {
    Int(i32),
    Long(i64),
    Text(&'static str),
    Struct(Vec<(i16, Value)>),
    /// Of structs.
    List(Vec<Value>),
    /// With one entry.
    Map(&'static str, Box<Value>),
}

/// The methods that each connection calls, with their results.
fn connections(api: ThriftApi) -> [Vec<(&'static str, Value)>; 3] {
    let one = |fields| List(vec![Struct(fields)]);
    if api == ThriftApi::One {
        let family = Map("f:", Box::new(Struct(vec![(1, Text("f:")), (2, Int(3)), (9, Int(60))])));
        let cell = |time| Struct(vec![(1, Text("value")), (2, Long(time))]);
        let row = one(vec![(1, Text("row")), (3, one(vec![(1, Text("f:q")), (2, cell(2))]))]);
        return [
            vec![("getThriftServerType", Int(1)), ("getColumnDescriptors", family)],
            vec![("getTableRegions", one(vec![(1, Text("m")), (2, Text("")), (3, Long(1))]))],
            vec![
                ("scannerOpenWithScan", Int(7)),
                ("scannerGetList", row),
                ("getVer", List(vec![cell(2), cell(1)])),
                ("getVer", List(vec![cell(2)])),
                ("scannerGetList", List(vec![])),
            ],
        ];
    }
    let is_mob = Map("IS_MOB", Box::new(Text("true")));
    let family = one(vec![(1, Text("f")), (2, is_mob), (10, Int(3)), (13, Int(60))]);
    let cell = one(vec![(1, Text("f")), (2, Text("q")), (3, Text("value")), (4, Long(1))]);
    [
        vec![("getThriftServerType", Int(2)), ("getTableDescriptor", Struct(vec![(2, family)]))],
        vec![("getAllRegionLocations", one(vec![(2, Struct(vec![(3, Text("m"))]))]))],
        vec![
            ("getScannerResults", one(vec![(1, Text("row")), (2, cell)])),
            ("getScannerResults", List(vec![])),
        ],
    ]
}

fn encode(replies: &[(&str, Value)], (protocol, is_framed): (Protocol, bool)) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    for (sequence, (method, result)) in (1..).zip(replies) {
        let mut message = Vec::new();
        let mut output: Box<dyn TOutputProtocol> = match protocol {
            Protocol::Binary => Box::new(TBinaryOutputProtocol::new(&mut message, true)),
            Protocol::Compact => Box::new(TCompactOutputProtocol::new(&mut message)),
        };
        let head = TMessageIdentifier::new(*method, TMessageType::Reply, sequence);
        output.write_message_begin(&head)?;
        write_struct([(0, result)], &mut *output)?;
        drop(output);
        bytes.extend((message.len() as u32).to_be_bytes().into_iter().filter(|_| is_framed));
        bytes.extend(message);
    }
    Ok(bytes)
}

fn write_struct<'a>(
    fields: impl IntoIterator<Item = (i16, &'a Value)>,
    output: &mut dyn TOutputProtocol,
) -> thrift::Result<()> {
    output.write_struct_begin(&TStructIdentifier::new(""))?;
    for (id, value) in fields {
        output.write_field_begin(&TFieldIdentifier::new("", value.kind(), id))?;
        value.write(output)?;
    }
    output.write_field_stop().and_then(|()| output.write_struct_end())
}

impl Value {
    fn kind(&self) -> TType {
        match self {
            Int(_) => TType::I32,
            Long(_) => TType::I64,
            Text(_) => TType::String,
            Struct(_) => TType::Struct,
            List(_) => TType::List,
            Map(..) => TType::Map,
        }
    }

    fn write(&self, output: &mut dyn TOutputProtocol) -> thrift::Result<()> {
        match self {
            Int(number) => output.write_i32(*number),
            Long(number) => output.write_i64(*number),
            Text(text) => output.write_string(text),
            Struct(fields) => write_struct(fields.iter().map(|(id, value)| (*id, value)), output),
            List(items) => {
                output
                    .write_list_begin(&TListIdentifier::new(TType::Struct, items.len() as i32))?;
                items.iter().try_for_each(|item| item.write(output))
            }
            Map(key, value) => {
                output.write_map_begin(&TMapIdentifier::new(TType::String, value.kind(), 1))?;
                output.write_string(key).and_then(|()| value.write(output))
            }
        }
    }
}

howdah_fuzz::target!(seeds, read);
