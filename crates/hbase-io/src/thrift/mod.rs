//! Scanning a live table through a Thrift gateway.

mod batch;
mod channel;
mod edit;
mod failure;
mod http;
mod input;
mod mismatch;
mod one;
mod options;
mod sasl;
mod site;
mod socket;
mod two;
mod value;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use hbase_thrift::hbase::{THbaseSyncClient, TThriftServerType};
use howdah_core::{Context, lock};
use thrift::ApplicationErrorKind;

use crate::resume::{Resuming, Stretch, retrying};
use crate::{Error, KeyRange, Origin, Result, Row, Rows, Scan, Scanner, TableName, TableSchema};
use batch::{BatchedRows, Fetch, Request};
use channel::Client;
pub use edit::ThriftEditor;
pub use options::{Protection, Protocol, ThriftApi, ThriftOptions, Transport};

/// A gateway with another transport may just go on waiting, so the first call is not given long.
const FIRST_TIMEOUT: Duration = Duration::from_secs(10);

/// Reads a live table through a Thrift1 or Thrift2 gateway, with a connection for each range.
///
/// After a lost connection or an expired scanner it goes on behind the last whole row.
///
/// ```no_run
/// use hbase_io::{Context, Scanner, ThriftOptions, ThriftScanner, Transport};
///
/// let options = ThriftOptions::new("gateway:9090").with_transport(Transport::Framed);
/// let scanner = ThriftScanner::connect(&"media:photos".parse()?, options, &Context::new())?;
/// println!("{} families", scanner.schema().families.len());
/// # Ok::<(), hbase_io::Error>(())
/// ```
#[derive(Debug)]
pub struct ThriftScanner {
    options: ThriftOptions,
    address: String,
    api: ThriftApi,
    schema: TableSchema,
    /// The families that have been found to answer a scan for MOB references with references.
    mob_families: Mutex<Vec<String>>,
}

impl ThriftScanner {
    /// Fetches the schema of `table`. If the gateway has another transport, the error names it.
    pub fn connect(table: &TableName, options: ThriftOptions, context: &Context) -> Result<Self> {
        options.check()?;
        let describe = |client: &mut Client| {
            let api = options.api.map_or_else(|| ask_api(client, table), Ok)?;
            let schema = match api {
                ThriftApi::One => one::fetch_schema(client, table)?,
                ThriftApi::Two => two::fetch_schema(client, table)?,
            };
            Ok((api, schema))
        };
        let brief = options.clone().with_timeout(options.timeout.min(FIRST_TIMEOUT));
        let start = Instant::now();
        let first = channel::connect(&brief, context).map_err(Into::into);
        let (api, schema) = match first.and_then(|mut client| describe(&mut client)) {
            Ok(described) => described,
            Err(refusal @ thrift::Error::User(_)) => return Err(options.explain(refusal, context)),
            Err(error) => {
                let error = brief.explain(error, context);
                let may_pass = matches!(error, Error::Gateway { may_pass: true, .. });
                let has_time = start.elapsed() < options.timeout;
                // What SASL fails on for good is a ticket or the protection.
                if (may_pass || !options.is_sasl())
                    && let Some(mismatch) = mismatch::find(&options, context)
                {
                    return Err(options.failure(mismatch, false));
                }
                if !(may_pass && has_time) {
                    return Err(error);
                }
                with_client(&options, context, describe)?
            }
        };
        let address = options.address();
        Ok(Self { options, address, api, schema, mob_families: Mutex::default() })
    }

    /// As [`rows`](Scanner::rows), but with MOB values in place of their references.
    pub fn rows_with_values<'a>(
        &'a self,
        scan: &'a Scan,
        range: &KeyRange,
        context: &'a Context,
    ) -> Box<dyn Rows + 'a> {
        Box::new(Resuming::new(range, context, move |rest: &KeyRange| {
            let mut request = Request::new(&self.schema, scan)?;
            request.attributes.clear();
            self.open(request, rest, context)
        }))
    }

    fn open<'a>(
        &'a self,
        request: Request,
        range: &KeyRange,
        context: &'a Context,
    ) -> Result<Stretch<'a>> {
        let client = connect(&self.options, context)?;
        let source: Box<dyn Fetch> = match self.api {
            ThriftApi::One => Box::new(one::OpenScanner::new(client, request)),
            ThriftApi::Two => Box::new(two::Scans { client, request }),
        };
        let rows = Box::new(BatchedRows::new(source, range, &self.options, context));
        Ok(Stretch { rows, end: range.end.clone() })
    }

    /// Any other family would answer a scan for MOB references with its values.
    fn require_mob(&self, family: &str, range: &KeyRange, context: &Context) -> Result<()> {
        if self.api == ThriftApi::Two {
            return self.schema.require_mob(family);
        }
        let known = || lock(&self.mob_families);
        if known().iter().any(|name| name == family) {
            return Ok(());
        }
        let (scan, mut row) =
            (Scan::new().with_family(family).with_only_mob_references(), Row::new());
        self.open(Request::new(&self.schema, &scan)?, range, context)?.rows.read_row(&mut row)?;
        let Some(cell) = row.cells().next() else { return Ok(()) };
        let table = self.schema.name.to_string();
        if with_client(&self.options, context, |client| {
            one::is_plain_value(client, table.as_bytes(), &cell)
        })? {
            return Err(Error::NotMob { table, family: family.to_owned() });
        }
        known().push(family.to_owned());
        Ok(())
    }
}

impl Scanner for ThriftScanner {
    fn schema(&self) -> &TableSchema {
        &self.schema
    }

    fn origin(&self) -> Origin<'_> {
        Origin::Gateway(&self.address)
    }

    /// The regions' start keys only divide the work, so stale or odd ones do no harm.
    fn plan(&self, _scan: &Scan, context: &Context) -> Result<Vec<KeyRange>> {
        let fetch = match self.api {
            ThriftApi::One => one::fetch_start_keys,
            ThriftApi::Two => two::fetch_start_keys,
        };
        let attempt =
            || with_client(&self.options, context, |client| fetch(client, &self.schema.name));
        let mut keys = retrying(context, attempt)?;
        keys.sort_unstable();
        Ok(KeyRange::default().cut_at(keys.iter().map(Vec::as_slice)))
    }

    fn rows<'a>(
        &'a self,
        scan: &'a Scan,
        range: &KeyRange,
        context: &'a Context,
    ) -> Result<Box<dyn Rows + 'a>> {
        let families = scan.families(&self.schema)?;
        Ok(Box::new(Resuming::new(range, context, move |rest: &KeyRange| {
            if scan.only_mob_references() {
                families
                    .iter()
                    .try_for_each(|family| self.require_mob(&family.name, rest, context))?;
            }
            self.open(Request::new(&self.schema, scan)?, rest, context)
        })))
    }
}

fn connect(options: &ThriftOptions, context: &Context) -> Result<Client> {
    channel::connect(options, context).map_err(|error| options.explain(error.into(), context))
}

fn with_client<T>(
    options: &ThriftOptions,
    context: &Context,
    calls: impl FnOnce(&mut Client) -> thrift::Result<T>,
) -> Result<T> {
    calls(&mut connect(options, context)?).map_err(|error| options.explain(error, context))
}

/// Both services answer `getThriftServerType` alike. Older ones show their kind by what they lack.
fn ask_api(client: &mut Client, table: &TableName) -> thrift::Result<ThriftApi> {
    let is_unknown = |error: &thrift::Error| matches!(error, thrift::Error::Application(error) if error.kind == ApplicationErrorKind::UnknownMethod);
    match client.get_thrift_server_type() {
        Ok(TThriftServerType::ONE) => Ok(ThriftApi::One),
        Ok(TThriftServerType::TWO) => Ok(ThriftApi::Two),
        Ok(_) => Err(input::garbage("an unknown kind of server")),
        Err(error) if is_unknown(&error) => match one::fetch_start_keys(client, table) {
            Err(error) if is_unknown(&error) => Ok(ThriftApi::Two),
            other => other.map(|_| ThriftApi::One),
        },
        Err(error) => Err(error),
    }
}
