//! Servers that misbehave. `cargo xtask interop` fetches from real NameNodes.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use crate::{answer, fixture, names_in, run_in};

const NAME: &str = "fsimage_0000000000000000042";

fn reply(name: &str, md5: &str, missing: usize) -> Vec<u8> {
    let image = fs::read(fixture("tour/plain.img")).unwrap();
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nX-MD5-Digest: {md5}\r\nX-Image-Edits-Name: {name}\r\n\r\n",
        image.len()
    );
    [head.as_bytes(), &image[..image.len() - missing]].concat()
}

fn md5() -> String {
    answer("tour/plain.img.md5")[..32].to_owned()
}

/// Answers every request on a loopback port, and then hangs up or falls silent.
fn serve(reply: impl Into<Vec<u8>>, hangs_up: bool) -> String {
    let (listener, reply) = (TcpListener::bind("127.0.0.1:0").unwrap(), reply.into());
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().find(|line| line.as_ref().is_ok_and(String::is_empty));
            if stream.write_all(&reply).is_ok() && !hangs_up {
                let _ = stream.read_to_end(&mut Vec::new());
            }
        }
    });
    address
}

#[test]
fn takes_the_first_whole_image_and_keeps_it_private() {
    let folder = tempfile::tempdir().unwrap();
    let [starting, cut, good] =
        ["HTTP/1.1 403 Forbidden\r\n\r\n".into(), reply(NAME, &md5(), 9), reply(NAME, &md5(), 0)]
            .map(|reply| serve(reply, true));
    let printed = run_in(
        folder.path(),
        &format!("fetch {starting},{cut} http://{good}/ -o . --format json"),
        0,
    );
    assert_eq!(printed.stderr.matches("passed over").count(), 2);
    assert_eq!(names_in(folder.path()), [NAME.into(), format!("{NAME}.md5")]);
    assert_eq!(fs::metadata(folder.path().join(NAME)).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(run_in(folder.path(), "verify . --format json", 0).rows()[0]["md5"], "ok");

    let again = format!("fetch {good} -o . --format json");
    assert_eq!(run_in(folder.path(), &again, 0).rows()[0]["downloaded"], false);
    fs::write(folder.path().join(NAME), "of another cluster").unwrap();
    assert!(run_in(folder.path(), &again, 2).stderr.contains("already exists"));
}

#[test]
fn a_bad_reply_leaves_nothing_behind() {
    for (address, cause) in [
        (serve(reply(NAME, &"0".repeat(32), 0), true), "has the MD5"),
        (serve(reply(NAME, &md5(), 1), true), "broke off"),
        (serve(reply(NAME, &md5(), 1), false), "sent nothing for 1 s"),
        (serve(reply("../fsimage_1", &md5(), 0), true), "names no fsimage"),
        (serve("HTTP/1.1 401 Unauthorized\r\n\r\n", true), "Kerberos"),
        (format!("ftp://{}", serve("", true)), "ftp:// is not supported"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let stderr = run_in(folder.path(), &format!("fetch {address} -o . --timeout 1"), 2).stderr;
        assert!(stderr.contains(cause) && stderr.contains(&address), "{stderr}");
        assert!(names_in(folder.path()).is_empty());
    }
}
