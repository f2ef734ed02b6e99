//! What the NameNode says of a file and hdfs-native keeps to itself: whether it is still being
//! written, how it is erasure-coded and where it lies. So these requests have their own connection.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use hadoop_native::config::Configuration;
use hadoop_native::rpc::{RpcConnection, RpcConnectionSettings};
use hadoop_native::security::KerberosServerPrincipal;
use hdfs_native::HdfsError;
use tokio::runtime::Handle;
use tokio::sync::Mutex;

use super::error::is_passing;
use super::service::NO_DIRECTORY;
use crate::wire::{Cursor, FieldValue, Fields, WireError, write_delimited, write_varint};

type Result<T, E = HdfsError> = std::result::Result<T, E>;

/// The built-in policies that are not Reed-Solomon as Hadoop has it today, by id.
const OTHER_POLICIES: [(u64, &str); 2] = [(3, "RS-LEGACY-6-3-1024k"), (4, "XOR-2-1-1024k")];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FileFacts {
    /// Without the last block, if that is still being written.
    pub(super) length: u64,
    pub(super) is_open: bool,
    pub(super) is_erasure_coded: bool,
    /// The name of its erasure-coding policy, if the client can neither encode nor decode that.
    pub(super) unsupported_policy: Option<String>,
    /// Its id and generation, which tell the file from any that takes its place.
    last_block: Vec<u8>,
}

/// A DataNode that has a block of a file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Holder {
    pub(super) ip_address: String,
    pub(super) host_name: String,
    pub(super) port: u64,
    /// Whether the block came with a token.
    pub(super) has_token: bool,
}

pub(super) struct Inquirer {
    name_nodes: Vec<NameNode>,
    /// The one that answered last.
    active: AtomicUsize,
    /// What delegation tokens call an HA name service.
    token_service: Option<String>,
    settings: Configuration,
    runtime: Handle,
}

struct NameNode {
    address: String,
    connection: Mutex<Option<Arc<RpcConnection<()>>>>,
}

impl Inquirer {
    pub(super) fn new(
        name_service: Option<&str>,
        addresses: Vec<String>,
        settings: HashMap<String, String>,
        runtime: Handle,
    ) -> Result<Self> {
        let name_node = |address| NameNode { address, connection: Mutex::default() };
        Ok(Self {
            name_nodes: addresses.into_iter().map(name_node).collect(),
            active: AtomicUsize::new(0),
            token_service: name_service.map(|name| format!("ha-hdfs:{name}")),
            settings: Configuration::new(Some(NO_DIRECTORY.into()), Some(settings))?,
            runtime,
        })
    }

    /// The facts of a file, and the holders of its first `length` bytes.
    pub(super) async fn ask(&self, path: &str, length: u64) -> Result<(FileFacts, Vec<Holder>)> {
        // The path, and the range from 0.
        let mut fields = vec![0x0a];
        write_delimited(&mut fields, path.as_bytes());
        fields.extend([0x10, 0, 0x18]);
        write_varint(&mut fields, length);
        let parse = |reply: &[u8]| {
            let Some(blocks) = field(reply, &[1])? else { return Ok(None) };
            let blocks = blocks.bytes()?;
            let holders = if length > 0 { Holder::parse_all(blocks)? } else { Vec::new() };
            Ok(Some((FileFacts::parse(blocks)?, holders)))
        };
        match self.call("getBlockLocations", &fields, parse).await {
            Err(HdfsError::RPCError(class, _)) if class == "java.io.FileNotFoundException" => None,
            answer => answer?,
        }
        .ok_or_else(|| HdfsError::FileNotFound(path.into()))
    }

    /// Whether the NameNode has `dfs.encrypt.data.transfer`.
    pub(super) async fn encrypts_blocks(&self) -> Result<bool> {
        let parse = |reply: &[u8]| Ok(integer(reply, &[1, 6])? != 0);
        self.call("getServerDefaults", &[], parse).await
    }

    /// Asks each NameNode at most once.
    async fn call<T>(
        &self,
        method: &'static str,
        fields: &[u8],
        parse: impl Fn(&[u8]) -> Result<T, WireError>,
    ) -> Result<T> {
        let mut request = Vec::new();
        write_delimited(&mut request, fields);
        let (first, count) = (self.active.load(Ordering::Relaxed), self.name_nodes.len());
        let mut answer = Err(HdfsError::InvalidArgument("there is no NameNode".into()));
        for position in (first..count).chain(0..first) {
            answer = self.call_one(&self.name_nodes[position], method, &request).await;
            if !answer.as_ref().is_err_and(is_passing) {
                self.active.store(position, Ordering::Relaxed);
                break;
            }
        }
        let parsed = Cursor::new(&answer?).delimited().and_then(parse);
        parsed.map_err(|why| HdfsError::OperationFailed(format!("the NameNode's reply: {why}")))
    }

    async fn call_one(
        &self,
        name_node: &NameNode,
        method: &'static str,
        request: &[u8],
    ) -> Result<Bytes> {
        let connection = self.connection(name_node).await?;
        let reply = connection.call(method, request).await;
        let reply = reply.map_err(|error| error.into_error().into());
        if let Err(HdfsError::IOError(_)) = reply {
            name_node.connection.lock().await.take_if(|kept| Arc::ptr_eq(kept, &connection));
        }
        reply
    }

    async fn connection(&self, name_node: &NameNode) -> Result<Arc<RpcConnection<()>>> {
        let NameNode { address, connection } = name_node;
        let mut kept = connection.lock().await;
        if let Some(connection) = kept.as_ref().filter(|connection| connection.is_alive()) {
            return Ok(Arc::clone(connection));
        }
        let aliases = [self.settings.token_service(address), address.clone()];
        let principal = match self.settings.get("dfs.namenode.kerberos.principal") {
            Some(principal) => KerberosServerPrincipal::Configured(principal.into()),
            None => {
                let pattern = self.settings.get("dfs.namenode.kerberos.principal.pattern");
                KerberosServerPrincipal::Pattern(pattern.unwrap_or("*").into())
            }
        };
        let options = RpcConnectionSettings {
            protocol: "org.apache.hadoop.hdfs.protocol.ClientProtocol",
            token_kind: "HDFS_DELEGATION_TOKEN",
            token_service: self.token_service.as_ref().unwrap_or(&aliases[0]),
            token_service_aliases: &aliases,
            server_principal: Some(principal),
            effective_user: None,
            auth: None,
            token: None,
        };
        let new = RpcConnection::connect(address, options, None, &self.settings, &self.runtime);
        Ok(Arc::clone(kept.insert(Arc::new(new.await?))))
    }
}

impl FileFacts {
    /// Reads a `LocatedBlocksProto`.
    fn parse(blocks: &[u8]) -> Result<Self, WireError> {
        let (integer, bytes) = (|path| integer(blocks, path), |path| bytes(blocks, path));
        // Only a policy that an operator added comes with its name and codec.
        let (policy_id, policy_name) = (integer(&[7, 4])?, bytes(&[7, 1])?);
        let unsupported_policy = match bytes(&[7, 2, 1])? {
            b"rs" => None,
            b"" => {
                OTHER_POLICIES.iter().find(|(id, _)| *id == policy_id).map(|known| known.1.into())
            }
            _ => Some(String::from_utf8_lossy(policy_name).into_owned()),
        };
        Ok(Self {
            length: integer(&[1])?,
            is_open: integer(&[3])? != 0,
            is_erasure_coded: field(blocks, &[7])?.is_some(),
            last_block: bytes(&[4, 1])?.to_vec(),
            unsupported_policy,
        })
    }
}

impl Holder {
    /// Reads a `LocatedBlocksProto`, and gives each holder once.
    fn parse_all(blocks: &[u8]) -> Result<Vec<Self>, WireError> {
        let mut holders = HashSet::new();
        for block in repeated(blocks, 2)? {
            let has_token = !bytes(block, &[5, 1])?.is_empty();
            for node in repeated(block, 3)? {
                let text = |path| bytes(node, path).map(|it| String::from_utf8_lossy(it).into());
                let (ip_address, host_name) = (text(&[1, 1])?, text(&[1, 2])?);
                let port = integer(node, &[1, 4])?;
                holders.insert(Self { ip_address, host_name, port, has_token });
            }
        }
        Ok(holders.into_iter().collect())
    }
}

fn integer(message: &[u8], path: &[u32]) -> Result<u64, WireError> {
    field(message, path)?.map_or(Ok(0), FieldValue::integer)
}

fn bytes<'a>(message: &'a [u8], path: &[u32]) -> Result<&'a [u8], WireError> {
    field(message, path)?.map_or(Ok(&[]), FieldValue::bytes)
}

fn repeated(message: &[u8], wanted: u32) -> Result<Vec<&[u8]>, WireError> {
    let (mut fields, mut all) = (Fields::new(message), Vec::new());
    while let Some((number, value)) = fields.next_field()? {
        if number == wanted {
            all.push(value.bytes()?);
        }
    }
    Ok(all)
}

/// The field that a path of numbers leads to, through nested messages.
pub(super) fn field<'a>(
    message: &'a [u8],
    path: &[u32],
) -> Result<Option<FieldValue<'a>>, WireError> {
    let mut fields = Fields::new(message);
    while let Some((number, value)) = fields.next_field()? {
        match path {
            [last] if *last == number => return Ok(Some(value)),
            [first, rest @ ..] if *first == number => return field(value.bytes()?, rest),
            _ => {}
        }
    }
    Ok(None)
}
