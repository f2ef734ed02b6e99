//! The service, its clients and the way to the NameNode all share an executor of one thread. A job
//! that blocked it would wait for itself, so these tests cannot pass by being quick.
#![cfg(test)]

use std::net::{Ipv4Addr, SocketAddr};

use fsimage::Locator;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

const CANCELLED: &str = "failed cancelled before the end";

async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

async fn start_service() -> SocketAddr {
    let (listener, address) = listen().await;
    let locator = Locator::new().with_directories(Default::default());
    tokio::spawn(audit_service::serve(listener, locator));
    address
}

async fn send(service: SocketAddr, request: &str) -> TcpStream {
    let mut client = TcpStream::connect(service).await.unwrap();
    client.write_all(format!("{request}\n").as_bytes()).await.unwrap();
    client
}

/// How many reports of progress come, and the last line.
async fn receive(client: TcpStream) -> (usize, String) {
    let (mut lines, mut reports) = (BufReader::new(client).lines(), 0);
    loop {
        match lines.next_line().await.unwrap().unwrap() {
            line if line.starts_with("progress ") => reports += 1,
            line => return (reports, line),
        }
    }
}

/// A request for each tool, on the inputs of `cargo xtask interop faults`.
fn requests(name_node: SocketAddr) -> [String; 4] {
    let inputs = format!("hdfs://{name_node}/in");
    [
        format!("fsimage {inputs}/plain.img"),
        format!("mob-ref {inputs}/hbase"),
        format!("table-diff {inputs}/src {inputs}/dst"),
        format!("seqstats {inputs}/raw"),
    ]
}

#[tokio::test]
async fn others_are_served_while_each_tool_waits_for_hdfs_until_it_is_cancelled() {
    let service = start_service().await;
    let logs = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/seqstats/gzip");
    for tool in 0..4 {
        let (silent_name_node, address) = listen().await;
        let mut client = send(service, &requests(address)[tool]).await;
        let (mut connection, _) = silent_name_node.accept().await.unwrap();
        assert_eq!(connection.read_u32().await.unwrap().to_be_bytes(), *b"hrpc");

        let (reports, answer) = receive(send(service, &format!("seqstats {logs}")).await).await;
        assert!(reports > 0 && answer.starts_with("done "), "{reports} reports, then {answer}");

        client.write_all(b"cancel\n").await.unwrap();
        assert_eq!(receive(client).await.1, CANCELLED);
    }
}

#[tokio::test]
#[ignore = "needs live HDFS: `cargo xtask interop faults` runs it"]
async fn relays_hdfs_for_its_own_jobs() {
    let name_node = std::env::var("HOWDAH_NAME_NODE").expect("HOWDAH_NAME_NODE is HOST:PORT");
    let (service, (relay, address)) = (start_service().await, listen().await);
    let (hold, mut held) = mpsc::unbounded_channel();
    tokio::spawn(carry(relay, name_node.clone(), None));

    let mut clients = Vec::new();
    for request in requests(address) {
        clients.push(send(service, &request).await);
    }
    for (client, expected) in clients.into_iter().zip(ANSWERS) {
        let (reports, answer) = receive(client).await;
        assert_eq!(answer, expected);
        assert!(reports > 0, "no progress before {answer}");
    }

    for tool in 0..4 {
        let (relay, address) = listen().await;
        tokio::spawn(carry(relay, name_node.clone(), Some(hold.clone())));
        let mut client = send(service, &requests(address)[tool]).await;
        let _unanswered = held.recv().await.unwrap();
        client.write_all(b"cancel\n").await.unwrap();
        assert_eq!(receive(client).await.1, CANCELLED);
    }
}

const ANSWERS: [&str; 4] = [
    "done 26 files hold 29423188 bytes",
    "done 1 files have problems",
    "done 1500 rows are equal and 1500 differ",
    "done 6 records are missing, and 0 counts are unclear",
];

/// Joins clients to the NameNode. With `hold`, the second is handed over unanswered: a job makes it
/// as it opens its first file.
async fn carry(
    relay: TcpListener,
    name_node: String,
    hold: Option<mpsc::UnboundedSender<TcpStream>>,
) {
    let mut count = 0;
    while let Ok((mut client, _)) = relay.accept().await {
        count += 1;
        if let Some(hold) = hold.as_ref().filter(|_| count == 2) {
            hold.send(client).unwrap();
            continue;
        }
        let mut server = TcpStream::connect(&name_node).await.unwrap();
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut server).await });
    }
}
