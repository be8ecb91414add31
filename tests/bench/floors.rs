//! Describes the machine, and measures the limits that no server on it can beat.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use crate::report::{Samples, number};
use crate::rig::HEAP;
use crate::work::DATA;

pub fn describe() -> String {
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split(": ").nth(1));
    let java = Command::new("java").arg("--version").output().map(|output| output.stdout);
    let java = String::from_utf8_lossy(&java.unwrap_or_default()).into_owned();
    format!(
        "{} cores of {}, shared by the servers and the client. An append with fdatasync takes {} ms \
         and a loopback round trip {} ms (medians). The JVM is {}, with `{HEAP}`.",
        thread::available_parallelism().unwrap(),
        model.unwrap_or("an unknown processor"),
        number(fsync_ms()),
        number(round_trip_ms()),
        java.lines().next().unwrap_or("missing"),
    )
}

fn median_ms(mut once: impl FnMut()) -> f64 {
    let timed = |_| {
        let began = Instant::now();
        once();
        began.elapsed().as_secs_f64() * 1e3
    };
    Samples((0..1000).map(timed).collect()).median()
}

fn fsync_ms() -> f64 {
    let mut log = tempfile::tempfile().unwrap();
    log.set_len(64 << 20).unwrap();
    median_ms(|| log.write_all(&DATA).and_then(|()| log.sync_data()).unwrap())
}

fn round_trip_ms() -> f64 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut far, _) = listener.accept().unwrap();
    let mut message = DATA;
    thread::spawn(move || {
        while far.read_exact(&mut message).and_then(|()| far.write_all(&message)).is_ok() {}
    });
    median_ms(|| near.write_all(&message).and_then(|()| near.read_exact(&mut message)).unwrap())
}
