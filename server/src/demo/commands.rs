//! `POST /command` and `POST /data`, which only the demo has, and only its own page may use.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, anyhow};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use bytes::Bytes;
use tokio::sync::{mpsc, oneshot, watch};
use zabscope_node::ServerId;
use zabscope_node::codec::client::{ConnectResponse, Op, ReconfigOp, create_flags};
use zabscope_trace::{DemoCommand, DemoData, Fault, Glimpse};

use super::console::Console;
use super::ensemble::Ensemble;
use super::layout::MOST_SERVERS;
use super::load::{self, SteadyLoad};
use super::members;
use crate::client::Client;
use crate::daemon::inspector::is_own_origin;

const MAX_BODY: usize = 4096;
/// The timeout for each server that a write is tried on.
const PATIENCE: Duration = Duration::from_secs(2);
/// All writes share a session, so that each shows as one transaction and not as three.
const SESSION_TIMEOUT: Duration = Duration::from_secs(3600);

/// A request to the task that owns the ensemble.
pub enum Order {
    Start(ServerId),
    Inflict(Fault),
    /// Set this server up and start it, outside the member list.
    Join(ServerId),
}

pub type Orders = mpsc::Sender<(Order, oneshot::Sender<anyhow::Result<()>>)>;

struct Commands {
    orders: Orders,
    /// Every server that the demo can have: its client address, and its line as a voter.
    sites: BTreeMap<ServerId, (SocketAddr, String)>,
    /// Those that have been set up.
    present: watch::Receiver<BTreeSet<ServerId>>,
    super_user: String,
    session: Mutex<Option<ConnectResponse>>,
    glimpses: Glimpses,
    console: Console,
    load: SteadyLoad,
}

type Glimpses = Vec<(ServerId, watch::Receiver<Option<Glimpse>>)>;
type Refusal = (StatusCode, String);

pub fn router(orders: Orders, ensemble: &Ensemble) -> Router {
    let sites = ensemble.all_sites().map(|it| (it.id, (it.client.address, it.line("participant"))));
    let sites = BTreeMap::from_iter(sites);
    let addresses = Vec::from_iter(sites.values().map(|(address, _)| *address));
    let (console, load) = (Console::start(addresses.clone()), SteadyLoad::new(addresses));
    let commands = Commands {
        orders,
        sites,
        present: ensemble.present.subscribe(),
        super_user: ensemble.super_user.clone(),
        session: Mutex::default(),
        glimpses: ensemble.glimpses(),
        console,
        load,
    };
    let routes = Router::new().route("/command", post(command)).route("/data", post(data));
    routes.layer(DefaultBodyLimit::max(MAX_BODY)).with_state(Arc::new(commands))
}

/// A browser names the page's origin only in a `POST`, which is why reading takes one too.
fn admit(headers: &HeaderMap) -> Result<(), Refusal> {
    let refusal = || (StatusCode::FORBIDDEN, "Only the demo's own page may ask this.".into());
    is_own_origin(headers).then_some(()).ok_or_else(refusal)
}

async fn data(
    State(commands): State<Arc<Commands>>,
    headers: HeaderMap,
) -> Result<Json<DemoData>, Refusal> {
    admit(&headers)?;
    let ((console, console_session), loading) =
        (commands.console.state(), commands.load.sessions());
    let servers = commands.glimpses.iter().filter_map(|(id, glimpse)| {
        let mut glimpse = glimpse.borrow().clone()?;
        glimpse.clients.retain(|client| !loading.contains(&client.session));
        // It changes too fast for the servers' reports to agree, or to match their zxids on screen.
        glimpse.znodes.retain(|znode| znode.path != load::PATH);
        Some((*id, glimpse))
    });
    let addresses = commands.clients().into_iter().map(|(_, address)| address.to_string());
    Ok(Json(DemoData {
        connect_string: Vec::from_iter(addresses).join(","),
        is_loaded: commands.load.is_on(),
        console,
        console_session,
        servers: servers.collect(),
    }))
}

async fn command(
    State(commands): State<Arc<Commands>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode, Refusal> {
    admit(&headers)?;
    let Json(command) = Json::from_bytes(&body).map_err(|bad| (bad.status(), bad.body_text()))?;
    commands.run(command).await.map_err(|error| (StatusCode::CONFLICT, format!("{error:#}")))?;
    Ok(StatusCode::NO_CONTENT)
}

impl Commands {
    async fn run(self: Arc<Self>, command: DemoCommand) -> anyhow::Result<()> {
        let order = match command {
            DemoCommand::Write(through) => {
                return tokio::task::spawn_blocking(move || self.write(through)).await?;
            }
            DemoCommand::Load(is_on) => {
                self.load.switch(is_on);
                return Ok(());
            }
            DemoCommand::Console(line) => return self.console.enter(line),
            DemoCommand::Start(id) => Order::Start(id),
            DemoCommand::Fault(fault) => Order::Inflict(fault),
            DemoCommand::Add(id) => return self.add(id).await,
            DemoCommand::Remove(id) => return self.reconfig(String::new(), id.to_string()).await,
        };
        self.order(order).await
    }

    fn clients(&self) -> Vec<(ServerId, SocketAddr)> {
        self.present.borrow().iter().map(|id| (*id, self.sites[id].0)).collect()
    }

    async fn add(self: Arc<Self>, id: Option<ServerId>) -> anyhow::Result<()> {
        let is_new = |id: &ServerId| !self.present.borrow().contains(id);
        let id = id.or(self.sites.keys().copied().find(is_new));
        let (id, (_, line)) = id
            .and_then(|id| self.sites.get_key_value(&id))
            .with_context(|| format!("the demo has room for servers 1 to {MOST_SERVERS}"))?;
        let line = line.clone();
        if is_new(id) {
            self.order(Order::Join(*id)).await?;
        }
        self.reconfig(line, String::new()).await
    }

    async fn reconfig(self: Arc<Self>, joining: String, leaving: String) -> anyhow::Result<()> {
        let addresses = Vec::from_iter(self.clients().into_iter().map(|(_, address)| address));
        tokio::task::spawn_blocking(move || {
            let change = ReconfigOp { joining: &joining, leaving: &leaving, ..ReconfigOp::NOTHING };
            members::reconfig(&addresses, &self.super_user, change)
        })
        .await?
    }

    async fn order(&self, order: Order) -> anyhow::Result<()> {
        let (reply, outcome) = oneshot::channel();
        self.orders.send((order, reply)).await.ok().context("the demo is stopping")?;
        outcome.await?
    }

    fn write(&self, through: Option<ServerId>) -> anyhow::Result<()> {
        let mut session = self.session.lock().expect("nothing panics while holding it");
        let mut servers =
            self.clients().into_iter().filter(|(id, _)| through.is_none_or(|only| only == *id));
        let connected = servers.find_map(|(_, address)| {
            let resumed = session.map(|session| Client::resume(address, session, PATIENCE));
            match resumed {
                None | Some(Ok(None)) => Client::connect(address, SESSION_TIMEOUT, PATIENCE).ok(),
                Some(resumed) => resumed.ok().flatten(),
            }
        });
        let mut client = connected.ok_or_else(|| match through {
            Some(id) => anyhow!("server {id} is not serving"),
            None => anyhow!("no server is serving"),
        })?;
        *session = Some(client.session);
        let write = Op::create("/demo-", b"written from the demo", create_flags::SEQUENTIAL);
        let reply = client.call(&write).context("no answer came, so the write may yet commit")?;
        Ok(reply.result.map(drop)?)
    }
}
