//! Listening and dialling. Names are resolved at each attempt, since DNS records can appear late or
//! change.

use std::hash::Hasher;
use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use futures_util::future::select_ok;
use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};
use tokio::net::{TcpListener, TcpSocket, TcpStream, lookup_host};
use tokio::time::sleep;

use crate::config::Address;
use crate::logging::complain;

/// After a failover, every client of the old leader connects at once.
const BACKLOG: i32 = 4096;
const REBIND_AFTER: Duration = Duration::from_secs(1);
/// Election links are silent between elections. Without keepalive probes, firewalls drop them.
const KEEPALIVE: Duration = Duration::from_secs(15);
/// The head start of each of a name's addresses over the next (RFC 8305).
const STAGGER: Duration = Duration::from_millis(250);

/// `0.0.0.0` takes IPv6 as well where the host has it, as in Java.
pub async fn listen(address: &Address) -> io::Result<TcpListener> {
    if address.is_wildcard() {
        match bind((Ipv6Addr::UNSPECIFIED, address.port).into()) {
            Err(error) if error.kind() != io::ErrorKind::AddrInUse => {}
            result => return result,
        }
    }
    let mut failure = io::Error::from(io::ErrorKind::AddrNotAvailable);
    for candidate in resolve(address).await? {
        match bind(candidate) {
            Err(error) if error.kind() != io::ErrorKind::AddrInUse => failure = error,
            result => return result,
        }
    }
    Err(failure)
}

/// For an address that may not be ours yet: a pod's name is published after it starts.
pub async fn listen_when_possible(address: &Address, what: &str) -> TcpListener {
    loop {
        match listen(address).await {
            Ok(listener) => return listener,
            Err(error) => {
                complain(format!("cannot open {what} at {address}, and will retry: {error}"))
            }
        }
        sleep(REBIND_AFTER).await;
    }
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    crate::platform::allow_rebinding(&socket)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    TcpListener::from_std(socket.into())
}

/// Accepts the next connection, retrying after errors such as running out of descriptors.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, from)) if tune(&stream).is_ok() => return (stream, canonical(from)),
            Ok(_already_reset) => {}
            Err(error) => {
                complain(format!("cannot accept a connection: {error}"));
                sleep(Duration::from_millis(50)).await;
            }
        }
    }
}

/// Dials from our `own` listed address if possible, since peers accept our id only from there.
pub async fn dial(address: &Address, own: &Address) -> io::Result<TcpStream> {
    let sources = resolve(own).await.unwrap_or_default();
    dial_any(resolve(address).await?, &sources).await
}

async fn connect(to: SocketAddr, sources: &[SocketAddr]) -> io::Result<TcpStream> {
    let socket = if to.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Behind NAT none of our listed addresses can be bound, so the kernel chooses the source.
    let mut usable = sources.iter().map(SocketAddr::ip).filter(|ip| !ip.is_loopback());
    usable.any(|ip| socket.bind((ip, 0).into()).is_ok());
    socket.connect(to).await
}

pub async fn dial_any(
    mut candidates: Vec<SocketAddr>,
    sources: &[SocketAddr],
) -> io::Result<TcpStream> {
    // Dialling a wildcard address would connect to this host.
    candidates.retain(|candidate| !candidate.ip().is_unspecified());
    if candidates.is_empty() {
        let why = "a wildcard names no peer; give its real address, with quorumListenOnAllIPs=true";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
    }
    let attempts = (0..).zip(candidates).map(|(place, candidate)| {
        Box::pin(async move {
            if place > 0 {
                sleep(STAGGER * place).await;
            }
            connect(candidate, sources).await
        })
    });
    let (stream, _slower) = select_ok(attempts).await?;
    tune(&stream)?;
    Ok(stream)
}

/// IPv4 comes first, as in Java, so that both kinds of server bind and dial the same address.
pub async fn resolve(address: &Address) -> io::Result<Vec<SocketAddr>> {
    let mut found: Vec<_> = lookup_host((address.host.as_str(), address.port)).await?.collect();
    found.sort_by_key(SocketAddr::is_ipv6);
    Ok(found)
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let keepalive = TcpKeepalive::new().with_time(KEEPALIVE).with_interval(KEEPALIVE / 3);
    SockRef::from(stream).set_tcp_keepalive(&keepalive)
}

/// A socket bound to both families shows an IPv4 peer as IPv6.
fn canonical(address: SocketAddr) -> SocketAddr {
    SocketAddr::new(address.ip().to_canonical(), address.port())
}

/// The number by which both ends know a connection in their records: a hash (FNV-1a) of its
/// two addresses, small enough for JavaScript.
pub fn connection_name(stream: &TcpStream) -> io::Result<u64> {
    let mut ends = [canonical(stream.local_addr()?), canonical(stream.peer_addr()?)];
    ends.sort();
    let mut hasher = fnv::FnvHasher::default();
    for end in ends {
        match end.ip() {
            IpAddr::V4(ip) => hasher.write(&ip.octets()),
            IpAddr::V6(ip) => hasher.write(&ip.octets()),
        }
        hasher.write(&end.port().to_be_bytes());
    }
    Ok(hasher.finish() & ((1 << 53) - 1))
}
