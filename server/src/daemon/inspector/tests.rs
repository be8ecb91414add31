//! An idle connection must not keep its permit. Each test pauses tokio's clock, which then jumps to
//! the next timer.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, pause};
use zabscope_node::{Members, ServerId, Time};
use zabscope_trace::{Cause, Quote, Record};

use super::*;

/// The response to `GET /large` is larger than a socket's buffers.
async fn start() -> (SocketAddr, Feed) {
    let listener = listen("127.0.0.1", Some(0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    let members = Members::default();
    let feed = Feed::new(members, Source::Bridge);
    let large = Router::new().route("/large", get(async || vec![0_u8; 64 << 20]));
    tokio::spawn(serve(listener, feed.clone(), large, Vec::new(), Descriptors::AMPLE));
    (address, feed)
}

#[tokio::test]
async fn a_request_that_never_ends_is_closed() {
    let mut stream = TcpStream::connect(start().await.0).await.unwrap();
    stream.write_all(b"GET / HTTP/1.1\r\n").await.unwrap();
    pause();
    let began = Instant::now();
    stream.read_to_end(&mut Vec::new()).await.unwrap();
    assert!(began.elapsed() >= Duration::from_secs(9));
}

#[tokio::test]
async fn an_answer_that_is_not_read_is_cut_short() {
    let mut stream = TcpStream::connect(start().await.0).await.unwrap();
    stream.write_all(b"GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n").await.unwrap();
    assert_eq!(stream.read_u8().await.unwrap(), b'H');
    pause();
    sleep(Duration::from_secs(71)).await;
    assert!(stream.read_to_end(&mut Vec::new()).await.unwrap() < 64 << 20);
}

#[tokio::test]
async fn a_viewer_that_takes_nothing_is_dropped() {
    let (address, feed) = start().await;
    let _viewer = bridge::Inspector::connect(&address.to_string(), None).await.unwrap();
    let quote = Quote { file: "".into(), line: 0, text: "x".repeat(1 << 20).into() };
    let bare = Record::bare(Some(ServerId(1)), Time(0), Cause::Disk);
    (0..16).for_each(|_| {
        feed.publish(Record { quote: Some(Box::new(quote.clone())), ..bare.clone() })
    });
    pause();
    sleep(STUCK - Duration::from_secs(1)).await;
    assert!(feed.is_watched());
    sleep(Duration::from_secs(2)).await;
    assert!(!feed.is_watched());
}
