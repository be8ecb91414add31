//! The HTTP port: the app, and the read-only WebSocket stream of records at `/inspect`.

mod access;
mod backlog;
pub mod bridge;
mod feed;
mod http;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use zabscope_trace::Event;

use access::Access;
pub use access::is_own_origin;
use feed::Viewer;
pub use feed::{Feed, Source};
pub use http::{HttpPort, listen};

use crate::daemon::Descriptors;
use crate::logging::complain;

/// A viewer that reads nothing for this long is dropped.
const STUCK: Duration = Duration::from_secs(30);
/// Records gather for this long between messages: about one frame of the viewer's screen.
const PACE: Duration = Duration::from_millis(15);
/// A viewer that hears nothing for a few times this takes us for lost.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The largest message that a viewer may send. Viewers send only pings and a close.
const MAX_INCOMING: usize = 1024;

/// Serves the app, `feed` and `more` routes for ever, under the rules for Host and Origin.
pub async fn serve(
    port: impl Into<HttpPort>,
    feed: Feed,
    more: Router,
    allowed_origins: Vec<String>,
    most: Descriptors,
) {
    let limits = Arc::new(Semaphore::new(most.viewers));
    let inspect = move |upgrade: WebSocketUpgrade| async move {
        let Ok(permit) = limits.try_acquire_owned() else {
            complain(format!("refuses a viewer of the inspector: the limit is {}", most.viewers));
            return (StatusCode::SERVICE_UNAVAILABLE, "Too many viewers.\n").into_response();
        };
        let upgrade = upgrade.read_buffer_size(MAX_INCOMING).max_frame_size(MAX_INCOMING);
        upgrade.max_message_size(MAX_INCOMING).on_upgrade(move |socket| async move {
            stream(feed.subscribe(), socket).await;
            drop(permit);
        })
    };
    serve_app(port, more.route("/inspect", get(inspect)), allowed_origins, most).await;
}

/// Like [`serve`], but without `/inspect`.
pub async fn serve_app(
    port: impl Into<HttpPort>,
    more: Router,
    allowed_origins: Vec<String>,
    most: Descriptors,
) {
    serve_routes(port.into(), crate::app::router().merge(more), allowed_origins, most.http).await;
}

/// Like [`serve_app`], but without the app.
pub async fn serve_routes(
    port: HttpPort,
    routes: Router,
    allowed_origins: Vec<String>,
    most: usize,
) {
    let bound_to_loopback = port.listener.local_addr().is_ok_and(|bound| bound.ip().is_loopback());
    let access = Access { bound_to_loopback, allowed_origins };
    let guard = axum::middleware::from_fn_with_state(access, access::guard);
    http::serve(port, routes.layer(guard), most).await;
}

/// Returns when either end has gone.
async fn stream(mut viewer: Viewer, mut socket: WebSocket) -> Option<()> {
    loop {
        tokio::select! {
            event = timeout(HEARTBEAT, viewer.next()) => {
                let event = event.unwrap_or(Some(Event::Records(Vec::new())))?;
                let json = serde_json::to_string(&event).expect("events are plain data");
                timeout(STUCK, socket.send(Message::text(json))).await.ok()?.ok()?;
            }
            message = socket.recv() => drop(message?.ok()?),
        }
        if viewer.is_behind() {
            tokio::task::yield_now().await;
        } else {
            sleep(PACE).await;
        }
    }
}
