//! The command `next`, which takes events in the order that a search has found.

use zabscope_node::{Input, Port, ServerId, Time};

use super::World;
use crate::Next;
use crate::client::Client;
use crate::machine::{Machine, Process};
use crate::network::{End, Host, Pipe};

impl World {
    /// Does nothing if the event is not possible.
    pub(super) fn force(&mut self, event: &Next) -> Option<()> {
        let has = |id: &ServerId, work: fn(&Process) -> bool| {
            self.machines[id].running().filter(|it| work(it))
        };
        let client =
            |name: &String| self.clients.iter().position(|(client, _)| client.name == *name);
        match event {
            Next::Links => {}
            &Next::Arrival { from, to, port, skip } => {
                let path = (Host::Server(from), Host::Server(to), port);
                let ends = self.waiting(false, |pipe| (pipe.from, pipe.to, pipe.port) == path);
                self.deliver(*ends.get(usize::from(skip))?, true);
            }
            Next::Request(name) => {
                let client = Host::Client(client(name)? as u32);
                self.deliver(*self.waiting(false, |pipe| pipe.from == client).first()?, true);
            }
            Next::Retry(name) => self.as_client(client(name)? as u32, Client::retry),
            Next::Disk(id) => {
                has(id, |process| !process.queue.is_empty())?;
                self.finish_disk_write(*id);
            }
            Next::Job(id) => {
                has(id, |process| !process.jobs.is_empty())?;
                self.finish_job(*id);
            }
            Next::Timer(id) => {
                let early = self.machines[id].deadline()? - self.now;
                self.now = self.now + early;
                let others = self.machines.iter_mut().filter(|(other, _)| *other != id);
                others.for_each(|(_, machine)| machine.lag += early);
                self.input(*id, Input::Timeout);
            }
            Next::Wait => {
                let soonest: Time = self.machines.values().filter_map(Machine::deadline).min()?;
                self.now = self.now.max(soonest);
            }
        }
        Some(())
    }

    /// Takes one step in opening or closing a connection. Returns false if none is left.
    pub fn tend_link(&mut self) -> bool {
        let Some(&at) = self.waiting(true, |_| true).first() else { return false };
        self.begin_step();
        self.deliver(at, true);
        true
    }

    /// The ends at which something can arrive, in the order in which a search lists them.
    fn waiting(&self, is_plumbing: bool, test: impl Fn(&Pipe) -> bool) -> Vec<End> {
        let place = |at: &End| -> (Host, Host, Port, End) {
            let dialled = self.network.pipe(*at);
            let (here, there) = (dialled.to, dialled.from);
            let (dialler, acceptor) = if at.dialled { (here, there) } else { (there, here) };
            (dialler, acceptor, dialled.port, *at)
        };
        let wanted = self.arrivals().filter(|(at, _, segment)| {
            let pipe = self.network.pipe(*at);
            let to_client = matches!(pipe.to, Host::Client(_));
            let is_doomed = !pipe.open || (segment.is_datagram() && self.drops(pipe));
            test(pipe) && (is_doomed || to_client || segment.is_plumbing(pipe.port)) == is_plumbing
        });
        let mut ends = Vec::from_iter(wanted.map(|(at, ..)| at));
        ends.sort_by_key(place);
        ends
    }
}
