//! How other tasks and threads reach the driver.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use zabscope_node::{DiskSeq, Input, LinkId, ServerId};

use crate::daemon::net::{NewClient, NewPeer};
use crate::tls::Stream;

/// The capacity of the driver's event queue. Senders wait while the queue is full.
pub const MAX_EVENTS: usize = 256;

/// `D` is the driver's type, which the closure in `Ask` receives.
pub(super) enum Event<D> {
    /// An input for the node from a disk thread.
    Input(Input),
    /// `took` is the time of the fsync.
    Durable {
        seq: DiskSeq,
        took: Duration,
    },
    Dialled(LinkId, io::Result<Stream>),
    /// What a member's name resolves to.
    Resolved(ServerId, Vec<IpAddr>),
    Peer(NewPeer),
    Client(NewClient),
    /// Viewers are due a record of the present status and load.
    Report,
    Ask(Box<dyn FnOnce(&mut D) + Send>),
    Stop(anyhow::Result<()>),
}

/// Sends events to the driver. Once the driver has stopped they are dropped, as the process is
/// exiting.
pub struct Handle<D>(mpsc::Sender<Event<D>>);

impl<D> Clone for Handle<D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<D> Handle<D> {
    pub(super) fn new() -> (Self, mpsc::Receiver<Event<D>>) {
        let (sender, receiver) = mpsc::channel(MAX_EVENTS);
        (Self(sender), receiver)
    }

    /// Runs `question` between two turns of the driver, so it must be quick.
    pub async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut D) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.send(Event::Ask(Box::new(|driver| drop(reply.send(question(driver)))))).await;
        answer.await.ok()
    }

    pub(super) async fn send(&self, event: Event<D>) {
        let _ = self.0.send(event).await;
    }

    pub(super) fn send_from_thread(&self, event: Event<D>) {
        let _ = self.0.blocking_send(event);
    }

    /// Stops the server, because the disk's state is unknown after a failed write or fsync.
    pub(super) fn fail(&self, error: anyhow::Error) {
        let error = error.context("storage failed, so the server stops");
        self.send_from_thread(Event::Stop(Err(error)));
    }
}
