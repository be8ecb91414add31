//! Single questions to a port.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use super::{PATIENCE, wait_for};

/// The answer to a four-letter word; `None` from a server that is down.
pub fn word(address: SocketAddr, word: &str) -> Option<String> {
    word_within(PATIENCE, address, word)
}

/// For polling a server that may be frozen.
pub fn quick_srvr(address: SocketAddr) -> Option<String> {
    word_within(Duration::from_secs(2), address, "srvr")
}

fn word_within(patience: Duration, address: SocketAddr, word: &str) -> Option<String> {
    let mut stream = TcpStream::connect(address).ok()?;
    stream.set_read_timeout(Some(patience)).ok()?;
    stream.write_all(word.as_bytes()).ok()?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).ok().map(|_| answer)
}

/// Waits for the port to open.
#[track_caller]
pub fn dial(address: SocketAddr) -> TcpStream {
    let stream = wait_for(&format!("{address} to listen"), || TcpStream::connect(address).ok());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// Reads until the other end closes.
#[track_caller]
pub fn await_close(mut stream: &TcpStream) {
    if let Err(error) = std::io::copy(&mut stream, &mut std::io::sink()) {
        assert_eq!(error.kind(), ErrorKind::ConnectionReset, "it stayed open");
    }
}

/// `request` reads like `GET /`. Returns the status and the body.
#[track_caller]
pub fn http(address: SocketAddr, request: &str, headers: &[&str], body: &str) -> (u16, String) {
    let mut text = format!("{request} HTTP/1.0\r\nContent-Length: {}\r\n", body.len());
    if !headers.iter().any(|header| header.starts_with("Host:")) {
        text += &format!("Host: {address}\r\n");
    }
    text.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
    let mut stream = dial(address);
    stream.write_all(format!("{text}\r\n{body}").as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
}
