//! Adds and removes the demo's servers, with a real `reconfig`.

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use zabscope_node::codec::client::{Op, ReconfigOp};
use zabscope_node::model::op::Code;

use crate::client::Client;

const PATIENCE: Duration = Duration::from_secs(2);
const SESSION_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a new server may take to catch up, if the new list has no quorum without it.
const CATCHING_UP: Duration = Duration::from_secs(3);

/// A name and a password that only this run of the demo knows.
pub fn super_user() -> anyhow::Result<String> {
    let number = || getrandom::u64().ok().context("no random numbers");
    Ok(format!("super:{:x}{:x}", number()?, number()?))
}

pub fn reconfig(
    addresses: &[SocketAddr],
    super_user: &str,
    change: ReconfigOp,
) -> anyhow::Result<()> {
    let connect = |address: &SocketAddr| Client::connect(*address, SESSION_TIMEOUT, PATIENCE).ok();
    let mut client = addresses.iter().find_map(connect).context("no server is serving")?;
    client.call(&Op::Auth { scheme: "digest", credential: super_user.as_bytes() })?;
    let began = Instant::now();
    let result = loop {
        let answer = client
            .call(&Op::Reconfig(change))
            .context("no answer came, so the change may yet commit")?;
        match answer.result.map(drop) {
            Err(Code::NEW_CONFIG_NO_QUORUM)
                if !change.joining.is_empty() && began.elapsed() < CATCHING_UP =>
            {
                thread::sleep(CATCHING_UP / 6);
            }
            result => break result,
        }
    };
    // If the leader has handed over, the connection is gone and the session expires by itself.
    drop(client.call(&Op::CloseSession));
    match result {
        Err(code @ Code::NEW_CONFIG_NO_QUORUM) => {
            bail!("{code}: too few voters of the new list are up")
        }
        Err(code @ Code::BAD_ARGUMENTS) => bail!("{code}: the last voter cannot be removed"),
        result => Ok(result?),
    }
}
