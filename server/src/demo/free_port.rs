//! Loopback ports that stay ours while the server that uses them is down.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;

use socket2::{Domain, Socket, Type};

/// Below the ports that the kernel hands to outgoing connections.
const PORTS: Range<u16> = 12_000..32_000;

#[derive(Debug)]
pub struct FreePort {
    pub address: SocketAddr,
    /// Holding the UDP port of the same number keeps other demos off the TCP one.
    _claim: UdpSocket,
}

impl FreePort {
    pub fn find() -> io::Result<Self> {
        let start = getrandom::u32().unwrap_or(0) as usize % PORTS.len();
        let mut ports = PORTS.cycle().skip(start).take(PORTS.len());
        let found = ports.find_map(|port| Self::claim((Ipv4Addr::LOCALHOST, port).into()).ok());
        found.ok_or_else(|| io::Error::other("no loopback port is free"))
    }

    /// Fails if that very port is taken.
    pub fn claim(address: SocketAddr) -> io::Result<Self> {
        let claim = UdpSocket::bind(address)?;
        let probe = Socket::new(Domain::IPV4, Type::STREAM, None)?;
        crate::platform::allow_rebinding(&probe)?;
        probe.bind(&address.into())?;
        Ok(Self { address, _claim: claim })
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }
}
