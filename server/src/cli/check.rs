//! `zabscope check`: explains a configuration without starting anything.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use zabscope_node::service::Passwords;

use zabscope_trace::observed::QuorumRule;

use crate::config::Takes;
use crate::config::{Address, Admin, ServerConfig};
use crate::terminal::{Stdout, remark};
use crate::tls::Keys;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Apache's zoo.cfg
    config: PathBuf,
    /// Print servers, voters, myid, client_port and tick_ms as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = ServerConfig::load(&args.config)?;
    for warning in &config.warnings {
        remark(format_args!("warning: {warning}"));
    }
    if let Err(why) = config.can_save_lists() {
        remark(format_args!("warning: {why:#}"));
    }
    let keys = Keys::load(&config.tls)?;
    for flaw in keys.flaws(config.own.as_ref().map(|own| &*own.host)) {
        remark(format_args!("warning: {flaw}"));
    }
    let report =
        if args.json { config.summary().to_string() } else { explain(&config, &keys).join("\n") };
    writeln!(Stdout, "{report}")?;
    Ok(ExitCode::SUCCESS)
}

fn explain(config: &ServerConfig, keys: &Keys) -> Vec<String> {
    let mut lines = match config.node.is_standalone() {
        true => vec!["A standalone server: no election, and no copy of its data.".to_owned()],
        false => explain_ensemble(config),
    };
    let Admin { enabled, host, port, .. } = &config.admin;
    let http = Address { host: host.clone(), port: port.unwrap_or(Admin::DEFAULT_PORT) };
    let http = match (enabled, port) {
        (false, _) => "off".to_owned(),
        (true, Some(_)) => http.to_string(),
        (true, None) => format!("{http}, or another port if that is taken"),
    };
    let purge = config.purge_interval.map_or("off: old files stay".into(), |interval| {
        let (hours, kept) = (interval.as_secs() / 3600, config.storage.snap_retain_count);
        format!("every {hours} h, keeping {kept} snapshots")
    });
    let passwords = match config.service.passwords {
        Passwords::Auto => "Apache's while the ensemble has a Java member, and otherwise secret",
        Passwords::Secret => "secret; Java members cannot check them",
        Passwords::Apache => "Apache's, which are derived from the session id",
    };
    let tls = &config.tls;
    let secure = tls.secure_client.as_ref().map(|address| format!("{address} {}", Takes::Tls));
    let secured = [
        ("Peer TLS", &keys.peers, tls.peer_ports.to_string()),
        ("Client TLS", &keys.clients, secure.unwrap_or(tls.client_port.to_string())),
        ("HTTPS", &keys.http, tls.http_port.to_string()),
    ];
    let secured = secured.into_iter().filter_map(|(name, keys, takes)| {
        Some((name, format!("{takes}, showing {}", keys.as_ref()?.describe())))
    });
    let rows = [
        ("Tick", format!("{} ms", config.node.tick.as_millis())),
        (
            "Clients",
            config
                .client
                .as_ref()
                .or(tls.secure_client.as_ref())
                .map_or("none".into(), Address::to_string),
        ),
        ("HTTP", http),
        ("Snapshots", config.data_dir.join("version-2").display().to_string()),
        ("Logs", config.log_dir.join("version-2").display().to_string()),
        ("Autopurge", purge),
        ("Passwords", passwords.into()),
    ];
    lines
        .extend(rows.into_iter().chain(secured).map(|(name, value)| format!("{name:<10} {value}")));
    lines
}

fn explain_ensemble(config: &ServerConfig) -> Vec<String> {
    let node = &config.node;
    let (voters, majority) = (node.members().voters.len() as u32, node.members().quorums().need());
    let role = match node.is_observer() {
        true => "an observer",
        false if node.is_voter() => "a voter",
        false => "not in the member list",
    };
    let quorum = match QuorumRule::of(node.members()) {
        groups @ QuorumRule::Groups(_) => {
            format!("more than half of the weight in more than half of these groups: {groups}")
        }
        _ => format!("{majority}, so {} may fail", voters - majority),
    };
    let mut lines =
        vec![format!("Server {}, {role}. Voters: {voters}. A quorum needs {quorum}.", node.id)];
    lines.extend(config.servers.iter().map(|(id, member)| {
        format!(
            "  server {id}: {}, quorum port {}, election port {}{}",
            member.host,
            member.quorum_port,
            member.election_port,
            if member.observer { ", observer" } else { "" },
        )
    }));
    lines.extend(node.membership.next.iter().map(|next| {
        format!("A change to the member list {:x} is under way, so a quorum of that list is needed too.", next.version)
    }));
    lines.push(format!(
        "A learner has {} ms to join its leader. After that, {} ms of silence ends the link.",
        node.init_timeout().as_millis(),
        node.sync_timeout().as_millis(),
    ));
    lines
}
