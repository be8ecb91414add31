//! Writes a random script: clients and faults for a while, then healing and convergence.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use zabscope_node::{DecisionKind, Port, ServerId, State};
use zabscope_trace::{Damage, Fault, Route};

use crate::world::World;
use crate::{ClientOp, Command, Condition, Scenario, Settings};

/// How many steps the world runs with faults before it is healed.
const STEPS_OF_CHAOS: u64 = 3_600;
/// With those that join.
const MOST_SERVERS: usize = 9;
const CLIENTS: u32 = 3;
/// The two nodes that only `set-both` writes.
const PAIR: [&str; 2] = ["/left", "/right"];

#[derive(Clone, Copy)]
enum Move {
    Client,
    Crash,
    PowerLoss,
    Blackout,
    Pause,
    Partition,
    Cut,
    Delay,
    Reset,
    SlowDisk,
    /// A flipped bit, a zeroed sector or a wiped disk.
    BadDisk,
    Orphan,
    /// A crash right after a chosen decision in discovery or sync.
    Ambush,
    /// A new server, or a change of members, roles or weights.
    Reconfig,
    Restart,
    Heal,
}

pub struct Generator {
    rng: ChaCha8Rng,
    servers: Vec<ServerId>,
    /// The first this many of `servers` are voters.
    voters: usize,
    tick_ms: u32,
    /// The moves to draw from, each repeated in proportion to its probability.
    moves: Vec<Move>,
    values: u32,
    /// The servers whose disks have failed, until they serve again. They stay a minority.
    unsound: BTreeSet<ServerId>,
    ambushing: bool,
    healed: bool,
}

impl Generator {
    pub fn new(seed: u32) -> (Self, Scenario) {
        let mut generator = Self {
            rng: ChaCha8Rng::seed_from_u64(!u64::from(seed)),
            servers: Vec::new(),
            voters: 0,
            tick_ms: 0,
            moves: vec![Move::Restart; 5],
            values: 0,
            unsound: BTreeSet::new(),
            ambushing: false,
            healed: false,
        };
        let mut scenario = generator.scenario(seed);
        generator.servers = scenario.members().all().collect();
        generator.voters = scenario.voters as usize;
        generator.tick_ms = scenario.settings.tick_ms;
        use Move::*;
        for fault in [
            Crash, PowerLoss, Blackout, Pause, Partition, Cut, Delay, Reset, SlowDisk, Orphan,
            Ambush, Ambush,
        ] {
            let weight = generator.pick(&[0, 0, 1, 1, 3]);
            generator.moves.extend(std::iter::repeat_n(fault, weight));
        }
        // Bad disks are kept to a minority of the voters, which with weights, or after a change of
        // members, may be a quorum.
        if let weight @ 1.. = generator.pick(&[0, 0, 2, 6])
            && scenario.weights.is_empty()
            && !scenario.settings.reconfig_enabled
        {
            // Converge first: peers notice that a server has lost its data only if they have seen
            // it with data.
            scenario.script.push(Command::Converge);
            generator.moves.extend(std::iter::repeat_n(BadDisk, weight));
        }
        if scenario.settings.reconfig_enabled {
            let weight = generator.pick(&[3, 8, 20]);
            generator.moves.extend(std::iter::repeat_n(Reconfig, weight));
        }
        let clients = generator.pick(&[10, 25, 60]);
        generator.moves.extend(std::iter::repeat_n(Client, clients).chain([Heal; 3]));
        (generator, scenario)
    }

    fn scenario(&mut self, seed: u32) -> Scenario {
        let settings = Settings {
            tick_ms: self.pick(&[200, 500, 2000]),
            init_limit: self.pick(&[5, 10]),
            sync_limit: self.pick(&[2, 5]),
            commit_log_count: self.pick(&[1, 5, 20, 500]),
            snap_count: self.pick(&[6, 30, 100_000]),
            snapshot_size_factor: self.pick(&[-1.0, 0.0, 0.33]),
            early_finalize: self.rng.random(),
            counter_limit: self.pick(&[40, u32::MAX, u32::MAX, u32::MAX]),
            latency_us: self.pick(&[100, 1000, 5000]),
            jitter_us: self.pick(&[100, 2000, 20_000]),
            fsync_us: self.pick(&[200, 2000, 15_000]),
            reconfig_enabled: seed % 3 == 1,
            static_members: seed % 2 == 1,
            ..Settings::default()
        };
        let voters = self.pick(&[3, 3, 3, 4, 4, 5, 5, 6, 7]);
        let mut scenario = Scenario::new(voters);
        scenario.name = format!("fuzz-{seed}");
        scenario.observers = self.pick(&[0, 0, 1, 2]);
        scenario.seed = seed;
        scenario.settings = settings;
        if self.rng.random_ratio(1, 4) {
            scenario.weights = (0..voters).map(|_| self.pick(&[0, 1, 1, 1, 2, 3])).collect();
            let heavy = self.rng.random_range(0..scenario.weights.len());
            scenario.weights[heavy] += 1;
            let mut groups = vec![Vec::new(); self.pick(&[1, 2, 3, 3])];
            for voter in scenario.members().voters {
                let group = self.rng.random_range(0..groups.len());
                groups[group].push(voter);
            }
            scenario.groups = groups.into_iter().filter(|group| !group.is_empty()).collect();
        }
        scenario.script.push(Command::Start(scenario.members().all().collect()));
        for path in PAIR {
            let op = ClientOp::Create {
                path: path.to_owned(),
                value: "0".to_owned(),
                ephemeral: false,
                sequential: false,
            };
            scenario.script.push(Command::Client { name: "k0".to_owned(), op });
        }
        scenario
    }

    /// Extends a script that has been played to its end. Returns false once the script is complete.
    pub fn extend(&mut self, script: &mut Vec<Command>, world: &World) -> bool {
        if self.healed {
            return false;
        }
        if world.steps >= STEPS_OF_CHAOS || script.len() + 100 > crate::limits::COMMANDS {
            self.healed = true;
            let start = Command::Start(self.servers.clone());
            // A write through each server shows that all serve one live leader.
            let writes = self.servers.iter().map(|&server| Command::Write { server, count: 1 });
            script.extend([Command::Fault(Fault::Heal), start, Command::Converge]);
            script.extend(writes.chain([Command::Converge]));
            return true;
        }
        self.unsound
            .retain(|id| !world.machines[id].running().is_some_and(|p| p.node.is_serving()));
        let moves = self.moves.clone();
        let next = if self.ambushing { Move::Ambush } else { self.pick(&moves) };
        let commands = self.commands(next, world);
        script.extend(commands);
        if !self.ambushing {
            let pause = self.pause(world);
            script.push(pause);
        }
        true
    }

    fn pause(&mut self, world: &World) -> Command {
        // Without a leader, little happens in a few steps, so timed waits are chosen more often.
        let long = if leader(world).is_some() { 12 } else { 3 };
        match self.rng.random_ratio(1, long) {
            true => {
                Command::Wait { ms: self.pick(&[50, 250, 500, self.tick_ms * 3, self.tick_ms * 8]) }
            }
            false => Command::Steps(self.pick(&[1, 3, 8, 20, 50])),
        }
    }

    fn commands(&mut self, next: Move, world: &World) -> Vec<Command> {
        let anyone = self.server();
        let victim = leader(world).filter(|_| self.rng.random()).unwrap_or(anyone);
        let fault = match next {
            Move::Client => return self.client_commands(),
            Move::Restart => {
                let down = self.servers.iter().filter(|id| world.machines[id].running().is_none());
                let down: Vec<_> = down.copied().collect();
                let lucky = down.into_iter().filter(|_| self.rng.random_ratio(2, 3));
                let revive = |id| {
                    if world.machines[&id].paused {
                        Command::Fault(Fault::Resume(id))
                    } else {
                        Command::Start(vec![id])
                    }
                };
                return lucky.map(revive).collect();
            }
            Move::Blackout => {
                let steps = self.pick(&[10, 20, 40]);
                let losses = self.servers.iter().map(|&id| Command::Fault(Fault::PowerLoss(id)));
                let survivors = self.servers.iter().copied().filter(|id| *id != victim).collect();
                // The power fails while writes are in flight.
                let writes = [Command::Write { server: victim, count: 3 }, Command::Steps(steps)];
                return writes
                    .into_iter()
                    .chain(losses)
                    .chain([Command::Start(survivors)])
                    .collect();
            }
            Move::Ambush if self.ambushing => return self.strike(world),
            Move::Ambush => {
                return leader(world).map(|id| self.lie_in_wait(id)).unwrap_or_default();
            }
            Move::Orphan => return leader(world).map(|id| self.orphan(id)).unwrap_or_default(),
            Move::BadDisk => return self.bad_disk(anyone, world),
            Move::Reconfig => return self.reconfig(anyone, world),
            Move::Crash => Fault::Crash(victim),
            Move::PowerLoss => Fault::PowerLoss(victim),
            Move::Pause => Fault::Pause(victim),
            Move::Partition => {
                let others = self
                    .servers
                    .clone()
                    .into_iter()
                    .filter(|id| *id != victim && self.rng.random_ratio(1, 3));
                Fault::Partition(vec![others.chain([victim]).collect()])
            }
            Move::Cut => Fault::Cut(self.route(victim)),
            Move::Delay => Fault::Delay {
                route: self.route(victim),
                ms: self.pick(&[20, 150, 300, self.tick_ms * 2]),
            },
            Move::Reset => Fault::Reset(self.route(victim)),
            Move::SlowDisk => {
                Fault::SlowDisk { server: victim, ms: self.pick(&[30, 300, self.tick_ms * 3]) }
            }
            Move::Heal => Fault::Heal,
        };
        vec![Command::Fault(fault)]
    }

    /// Half of the time, a crash follows while the change is under way.
    fn reconfig(&mut self, anyone: ServerId, world: &World) -> Vec<Command> {
        if self.servers.len() < MOST_SERVERS && self.rng.random_ratio(1, 4) {
            let id = ServerId(self.servers.len() as i64 + 1);
            self.servers.push(id);
            return vec![Command::Join(id)];
        }
        let target = leader(world).filter(|_| self.rng.random_ratio(1, 3)).unwrap_or(anyone);
        let (other, server) = (self.server(), self.server());
        let mut voters = self.servers.clone();
        voters.retain(|id| *id == other || (*id != target && self.rng.random_ratio(2, 3)));
        let weights = voters.iter().map(|_| self.pick(&[0, 1, 1, 2, 3]).to_string());
        let weights = Vec::from_iter(weights).join(",");
        let voters = Vec::from_iter(voters.iter().map(ServerId::to_string)).join(",");
        let change = match self.rng.random_range(0..8u32) {
            0 | 1 => format!("add {target}"),
            2 => format!("remove {target}"),
            3 => format!("observer {target}"),
            4 => format!("add {other} remove {target}"),
            5 => format!("only {voters} observer {target}"),
            6 => format!("only {voters}"),
            _ => format!("only {voters} weights {weights}"),
        };
        let asks = format!("reconfig {server} {change}").parse().expect("it is well formed");
        let mut commands = vec![asks];
        if self.rng.random() {
            let victim = leader(world).filter(|_| self.rng.random()).unwrap_or(other);
            let steps = Command::Steps(self.rng.random_range(4..60));
            let faults = [
                Fault::Crash(victim),
                Fault::PowerLoss(victim),
                Fault::Partition(vec![vec![victim, server]]),
            ];
            let fault = faults[self.pick(&[0, 1, if victim == server { 0 } else { 2 }])].clone();
            commands.extend([steps, Command::Fault(fault)]);
        }
        commands
    }

    /// Damages or wipes `victim`'s disk. Half of the time, first commits a write on a bare quorum
    /// that includes `victim`, and crashes the rest of that quorum.
    fn bad_disk(&mut self, victim: ServerId, world: &World) -> Vec<Command> {
        let voters = self.voters;
        let fault = match self.pick(&[None, Some(Damage::FlipBit), Some(Damage::ZeroSector)]) {
            Some(damage) => Fault::Damage(victim, damage),
            None => Fault::Wipe(victim),
        };
        // Keep bad disks a minority, and skip a machine that has lost power: its manifest may lag
        // behind the log, and then a zeroed tail looks like a torn write.
        if self.unsound.len() >= (voters - 1) / 2
            || world.machines[&victim].unpowered
            || !self.unsound.insert(victim)
        {
            return Vec::new();
        }
        let Some(leader) = leader(world).filter(|id| *id != victim && self.rng.random()) else {
            return vec![Command::Fault(fault)];
        };
        let others = self.servers[..voters].iter().filter(|id| ![leader, victim].contains(id));
        let others = Vec::from_iter(others.copied());
        let (stale, rest) = others.split_at((voters - 1) / 2);
        let crash = |id: &ServerId| Command::Fault(Fault::Crash(*id));
        let mut commands = Vec::from_iter(stale.iter().map(crash));
        commands.extend([Command::Write { server: leader, count: 1 }, Command::Wait { ms: 150 }]);
        commands.extend(rest.iter().chain([&leader]).map(crash));
        let restart = Command::Start(stale.iter().copied().chain([victim]).collect());
        commands.extend([Command::Fault(fault), restart, Command::Wait { ms: 1000 }]);
        commands
    }

    /// Gives the leader writes that few other servers receive, then crashes it.
    fn orphan(&mut self, leader: ServerId) -> Vec<Command> {
        let others = self.servers.clone().into_iter().filter(|id| *id != leader);
        let deaf: Vec<_> = others.filter(|_| self.rng.random_ratio(5, 6)).collect();
        let cut = |&to| Command::Fault(Fault::Cut(Route::between(leader, to)));
        let mut commands = vec![Command::Read(leader), Command::Wait { ms: 100 }];
        commands.extend(deaf.iter().map(cut));
        commands.extend([
            Command::Write { server: leader, count: self.pick(&[1, 3]) },
            Command::Wait { ms: 50 },
            Command::Fault(Fault::Crash(leader)),
            Command::Fault(Fault::Heal),
        ]);
        commands
    }

    /// Forces an election, and runs until some server makes a chosen decision in discovery or sync.
    fn lie_in_wait(&mut self, leader: ServerId) -> Vec<Command> {
        use DecisionKind::*;
        let mut commands = match self.rng.random() {
            true => self.orphan(leader),
            false => vec![Command::Fault(Fault::Crash(leader)), Command::Fault(Fault::Heal)],
        };
        // At most one server stays down, so that the awaited decision is sure to come.
        let anyone = self.server();
        let absent = self.pick(&[leader, anyone]);
        let moment = self.pick(&[
            EpochChosen,
            EpochWeighed,
            EpochAgreed,
            SyncBegun,
            SyncBegun,
            NewLeaderAcked,
            Established,
            Established,
        ]);
        commands.push(Command::Start(
            self.servers.iter().copied().filter(|id| *id != absent).collect(),
        ));
        commands.push(Command::Until(Condition::Decided(moment, None)));
        self.ambushing = true;
        commands
    }

    /// Kills the server that has just decided, or the prospective leader, or both. Then starts
    /// every server but that leader.
    fn strike(&mut self, world: &World) -> Vec<Command> {
        self.ambushing = false;
        let decider = world.decided.first().map(|(id, _)| *id);
        let mut leaders = world.running().filter(|process| process.node.state() == State::Leading);
        let leader = leaders.next().map(|process| process.node.config().id);
        let victims = self.pick(&[[decider, None], [leader, None], [decider, leader]]);
        let mut commands = vec![Command::Steps(self.pick(&[0, 0, 0, 1, 3]))];
        for id in victims.into_iter().flatten() {
            commands.push(Command::Fault(if self.rng.random() {
                Fault::PowerLoss(id)
            } else {
                Fault::Crash(id)
            }));
        }
        commands.push(Command::Start(
            self.servers.iter().copied().filter(|id| Some(*id) != leader).collect(),
        ));
        commands
    }

    fn client_commands(&mut self) -> Vec<Command> {
        let name = format!("k{}", self.rng.random_range(0..CLIENTS));
        let burst = self.pick(&[1, 1, 2, 5]);
        (0..burst).map(|_| Command::Client { name: name.clone(), op: self.client_op() }).collect()
    }

    fn client_op(&mut self) -> ClientOp {
        self.values += 1;
        let (path, value) =
            (self.pick(&["/a", "/b", "/c", "/a/x"]).to_owned(), self.values.to_string());
        let watch = self.rng.random();
        match self.rng.random_range(0..40u32) {
            0..6 => ClientOp::Create {
                path,
                value,
                ephemeral: self.rng.random_ratio(1, 3),
                sequential: false,
            },
            6..11 => ClientOp::Create {
                path: "/n".to_owned(),
                value,
                ephemeral: watch,
                sequential: true,
            },
            11..20 => ClientOp::Set { path, value },
            20..23 => {
                // Sometimes the second `set` fails, and then the first must not be applied either.
                let second = self.pick(&[PAIR[1], PAIR[1], "/missing"]).to_owned();
                ClientOp::SetBoth { first: PAIR[0].to_owned(), second, value }
            }
            23..25 => ClientOp::Delete { path },
            25..32 => ClientOp::Get { path, watch },
            32 => ClientOp::Exists { path, watch },
            33 => ClientOp::List { path: "/".to_owned(), watch },
            34 => ClientOp::Sync,
            35 => ClientOp::Close,
            36 => ClientOp::Vanish,
            _ => {
                let mut servers = self.servers.clone();
                servers.rotate_left(self.rng.random_range(0..self.servers.len() as u32) as usize);
                ClientOp::Connect(servers)
            }
        }
    }

    fn route(&mut self, victim: ServerId) -> Route {
        let others: Vec<_> = self.servers.iter().copied().filter(|id| *id != victim).collect();
        let other = self.pick(&others);
        let (from, to) = self.pick(&[(victim, other), (other, victim)]);
        Route {
            from,
            to,
            one_way: self.rng.random(),
            port: self.pick(&[None, None, Some(Port::Election), Some(Port::Quorum)]),
        }
    }

    fn server(&mut self) -> ServerId {
        let servers = self.servers.clone();
        self.pick(&servers)
    }

    /// Draws a `u32`, not a `usize`, whose width differs in the browser and would change the run.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len() as u32) as usize]
    }
}

fn leader(world: &World) -> Option<ServerId> {
    let leaders = world.running().map(|process| &process.node);
    leaders
        .filter(|node| node.state() == State::Leading && node.is_serving())
        .map(|node| node.config().id)
        .last()
}
