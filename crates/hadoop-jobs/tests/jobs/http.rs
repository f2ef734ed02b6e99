//! Servers that misbehave, and addresses that are refused before anything is sent.

use std::time::{Duration, Instant};

use hadoop_jobs::{
    CancelToken, ClientOptions, Context, Filter, Kind, Listing, Oozie, Result, Yarn,
};

use crate::assert_fails;
use crate::server::{Server, ok, reply};

fn list(server: &Server, options: &ClientOptions, context: &Context) -> Result<Listing> {
    Oozie::new(&server.url, options)?.list(Kind::Workflow, &Filter::new(), context)
}

#[test]
fn a_bad_reply_is_never_an_empty_list() {
    let cases = [
        (ok("<html>Log in</html>"), "the reply is not JSON"),
        (ok("{}"), "the reply does not hold"),
        (ok(r#"{"total":1,"workflows":[{}],"apps":{"app":[{}]}}"#), "the reply does not hold"),
        (ok(&"[".repeat(100_000)), "recursion limit"),
        (ok("{} and more").replace(" and more", ""), "cannot read"),
        (reply("500 Oops", "<html>"), "HTTP 500: it gave no reason"),
        (reply("401 Who", ""), "HTTP 401: permission denied: this user is not allowed"),
        (reply("400 No\r\noozie-error-message: E0420: bad", ""), "HTTP 400: E0420: bad"),
        (
            reply("403 No", r#"{"RemoteException":{"message":"not yours"}}"#),
            "HTTP 403: permission denied: not yours",
        ),
        (reply("307 Go\r\nLocation: /again", ""), "redirects more than 10 times"),
        (String::new(), "cannot reach"),
    ];
    let (options, context) = (ClientOptions::new(), Context::new());
    for (answer, expected) in cases {
        let server = Server::always(answer);
        assert_fails(list(&server, &options, &context), expected);
        let yarn = Yarn::new([&server.url], &options).unwrap();
        assert_fails(yarn.list(&Filter::new(), &context), expected);
    }
}

#[test]
fn a_silent_server_holds_up_neither_the_time_limit_nor_a_cancellation() {
    let silent = |cancel: CancelToken| {
        Server::start(move |_| {
            cancel.cancel();
            std::thread::sleep(Duration::from_secs(30));
            String::new()
        })
    };
    let impatient = ClientOptions::new().with_timeout(Duration::from_millis(200));
    let listed = list(&silent(CancelToken::new()), &impatient, &Context::new());
    assert_fails(listed, "it sent nothing for 0.2 s");

    let cancel = CancelToken::new();
    let context = Context::new().with_cancel_token(cancel.clone());
    assert_fails(list(&silent(cancel), &ClientOptions::new(), &context), "cancelled");
}

#[test]
fn addresses_that_cannot_be_served_are_refused_by_name() {
    let server = Server::always(ok("{}"));
    let new = |url: &str| Oozie::new(url, &ClientOptions::new());
    assert_fails(new(&server.url.replace("http", "ftp")), "ftp:// is not supported");
    assert_fails(new(&format!("{}x", server.url)), "expected an address");
    assert_fails(new(""), "expected an address");
    let with_password = new(&server.url.replace("//", "//etl:hidden@")).unwrap_err().to_string();
    assert!(with_password.contains("password") && !with_password.contains("hidden"));

    let target = server.url.replace("http", "ftp");
    let redirecting = Server::always(reply(&format!("307 Go\r\nLocation: {target}"), ""));
    let listed = list(&redirecting, &ClientOptions::new(), &Context::new());
    assert_fails(listed, "ftp:// is not supported");
    assert!(server.requests().is_empty());
}

#[test]
fn a_broken_connection_gets_two_more_tries_unless_the_request_changes_something() {
    let (options, context) = (ClientOptions::new(), Context::new());
    let mut replies =
        [String::new(), reply("503 Busy", ""), ok(r#"{"total":0,"workflows":[]}"#)].into_iter();
    let recovering = Server::start(move |_| replies.next().unwrap());
    assert_eq!(list(&recovering, &options, &context).unwrap().total, 0);

    let (broken, start) = (Server::always(String::new()), Instant::now());
    let yarn = Yarn::new([&broken.url], &options).unwrap();
    assert_fails(yarn.list(&Filter::new(), &context), "cannot reach");
    assert!(start.elapsed() >= Duration::from_millis(1250));
    assert_eq!(broken.requests().len(), 3);
    assert_fails(yarn.kill(&"application_1_0001".parse().unwrap(), &context), "cannot reach");
    assert_eq!(broken.requests().len(), 4);
}

#[test]
fn a_redirect_to_a_host_that_was_not_named_gets_no_token() {
    let other = Server::always(reply("401 Who\r\nWWW-Authenticate: Negotiate", ""));
    let target = other.url.replace("127.0.0.1", "localhost");
    let named = Server::always(reply(&format!("307 Go\r\nLocation: {target}"), ""));
    let listed = list(&named, &ClientOptions::new(), &Context::new());
    assert_fails(listed, &format!("it redirects to {target}, which asks for Kerberos"));
    assert_eq!(other.requests().len(), 1);
}
