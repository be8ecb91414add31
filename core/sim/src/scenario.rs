//! The scenario file: an ensemble, what its disks hold, and a script.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use zabscope_node::{Algorithm, Config, Members, ServerId, Switch, Zxid};
use zabscope_trace::{Anchor, Fingerprint, printable};

use crate::{Command, Initial, Senseless, initial};

/// Scenarios can come from untrusted links, so every size in a scenario is bounded.
pub mod limits {
    pub const FILE_BYTES: usize = 256 * 1024;
    pub const VOTERS: u32 = 9;
    pub const OBSERVERS: u32 = 4;
    /// With those that join.
    pub const SERVERS: u32 = VOTERS + OBSERVERS;
    pub const WEIGHT: u32 = 99;
    pub const COMMANDS: usize = 5_000;
    pub const CLIENTS: usize = 32;
    /// The longest name, path or value.
    pub const WORD_BYTES: usize = 100;
    /// The most writes in one `write` command.
    pub const WRITES: u32 = 1_000;
    /// The most entries in one server's starting log.
    pub const LOG_ENTRIES: u64 = 2_000;
    /// The most steps in a whole run.
    pub const STEPS: u64 = 300_000;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    #[serde(default = "first_version")]
    pub version: u32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The number of voters. Their ids count from 1.
    pub voters: u32,
    /// The number of observers. Their ids follow the voters'.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observers: u32,
    /// The voters in each `group.N`. With weights alone, all voters are one group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Vec<ServerId>>,
    /// Each voter's `weight.N`, in the order of their ids. By default each has 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<u32>,
    /// Decides jitter, and what a crash leaves of unfinished writes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub switches: Vec<Switch>,
    /// The fingerprint of the run when the page saved this scenario.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// The step at which the page opens it, and that step's event, in case the run has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Anchor>,
    /// Whether the run goes on after its script until it is quiet, as it does in the sandbox.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settle: bool,
    /// These clients connect by themselves, as soon as a server lets them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clients: Vec<String>,
    #[serde(default)]
    pub script: Vec<Command>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    #[serde(default, rename = "server", skip_serializing_if = "Vec::is_empty")]
    pub servers: Vec<Initial>,
}

fn first_version() -> u32 {
    1
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The defaults are part of the format: changing one would change what old files show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub tick_ms: u32,
    pub init_limit: u32,
    pub sync_limit: u32,
    pub commit_log_count: u32,
    pub snap_count: u32,
    pub snapshot_size_factor: f64,
    pub early_finalize: bool,
    /// The zxid counter at which a leader abdicates.
    pub counter_limit: u32,
    /// The one-way latency of every message.
    pub latency_us: u32,
    /// Up to this much is added to each message and each fsync.
    pub jitter_us: u32,
    pub fsync_us: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub election_alg: Algorithm,
    #[serde(skip_serializing_if = "is_default")]
    pub reconfig_enabled: bool,
    /// Whether the first member list is in `zoo.cfg`, and so has no version yet. By default it is in
    /// `zoo.cfg.dynamic.1`, which spares the first leader the giving of one.
    #[serde(skip_serializing_if = "is_default")]
    pub static_members: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tick_ms: 2000,
            init_limit: 10,
            sync_limit: 5,
            commit_log_count: 500,
            snap_count: 100_000,
            snapshot_size_factor: 0.33,
            early_finalize: false,
            counter_limit: u32::MAX,
            latency_us: 1000,
            jitter_us: 0,
            fsync_us: 500,
            election_alg: Algorithm::Fast,
            reconfig_enabled: false,
            static_members: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScenarioError {
    #[error("{0}")]
    Syntax(String),
    #[error("this scenario has format version {0}, and this zabscope reads up to {max}", max = Scenario::VERSION)]
    NewerVersion(u32),
    #[error("{what} must be from {min} to {max}, not {value}")]
    OutOfRange { what: &'static str, value: u64, min: u64, max: u64 },
    #[error("there is no server {0}")]
    NoSuchServer(ServerId),
    #[error("server {id} cannot join: the next free id is {next}")]
    JoinsOutOfTurn { id: ServerId, next: ServerId },
    #[error(
        "election_alg 0, 1 and 2 run only with plain voters: no observers, groups, weights or changes of members"
    )]
    OlderElection,
    #[error("a client's name must be one word of at most 100 bytes, and given once")]
    ClientName,
    #[error("groups must name each voter exactly once, and no other server")]
    Groups,
    #[error(
        "weights must have one number from 0 to {} for each voter, and not only zeros",
        limits::WEIGHT
    )]
    Weights,
    #[error(transparent)]
    Senseless(#[from] Senseless),
    #[error(transparent)]
    Impossible(#[from] initial::Impossible),
}

impl Scenario {
    pub const VERSION: u32 = 2;

    /// Empty disks, default settings, and nothing started.
    pub fn new(voters: u32) -> Self {
        Self {
            version: Self::VERSION,
            name: String::new(),
            voters,
            observers: 0,
            groups: Vec::new(),
            weights: Vec::new(),
            seed: 0,
            switches: Vec::new(),
            fingerprint: None,
            step: None,
            at: None,
            settle: false,
            clients: Vec::new(),
            script: Vec::new(),
            settings: Settings::default(),
            servers: Vec::new(),
        }
    }

    pub fn from_toml(text: &str) -> Result<Self, ScenarioError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        within("the file's size in bytes", text.len() as u64, 0, limits::FILE_BYTES as u64)?;
        let syntax = |error: toml::de::Error| {
            // The error quotes the offending line, which may hold control characters.
            ScenarioError::Syntax(
                error.to_string().lines().map(printable).collect::<Vec<_>>().join("\n"),
            )
        };
        // Check the version first, or a newer file would be refused for its first unknown key.
        match toml::from_str(text).map_err(syntax)? {
            Versioned { version: Some(version) } if version > Self::VERSION => {
                Err(ScenarioError::NewerVersion(version))
            }
            _ => {
                let scenario: Self = toml::from_str(text).map_err(syntax)?;
                scenario.validate()?;
                Ok(scenario)
            }
        }
    }

    pub fn to_toml(&self) -> String {
        toml::to_string_pretty(self).expect("a scenario holds only what TOML can")
    }

    pub fn members(&self) -> Members {
        let ids =
            |from: u32, count: u32| (from..from + count).map(|id| ServerId(id.into())).collect();
        let voters: BTreeSet<_> = ids(1, self.voters);
        let weigh = |id: &ServerId| {
            (*id, voters.iter().zip(&self.weights).find(|it| it.0 == id).map_or(1, |it| *it.1))
        };
        let groups = match &self.groups[..] {
            [] if !self.weights.is_empty() => vec![voters.iter().map(weigh).collect()],
            groups => groups.iter().map(|group| group.iter().map(weigh).collect()).collect(),
        };
        Members { voters, observers: ids(1 + self.voters, self.observers), groups }
    }

    /// Whether `switch` is on. Scenario version 1 predates the guards against lost data, so those
    /// guards are disabled for it and its runs stay the same.
    pub(crate) fn is_on(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
            || (self.version < 2 && matches!(switch, Switch::NoManifest | Switch::CountEmptied))
    }

    /// Every server, those that join during the script included.
    pub fn servers(&self) -> impl Iterator<Item = ServerId> + use<> {
        let joins =
            self.script.iter().filter(|command| matches!(command, Command::Join(_))).count();
        (1..=i64::from(self.voters + self.observers) + joins as i64).map(ServerId)
    }

    pub(crate) fn first_version(&self) -> Zxid {
        Zxid((!self.settings.static_members).into())
    }

    /// A command may name only servers that are there when it runs.
    fn check_names(&self) -> Result<(), ScenarioError> {
        let mut last = i64::from(self.voters + self.observers);
        let unknown = |named: Vec<ServerId>, last| match named
            .iter()
            .find(|id| !(1..=last).contains(&id.0))
        {
            Some(id) => Err(ScenarioError::NoSuchServer(*id)),
            None => Ok(()),
        };
        unknown(self.servers.iter().map(|server| server.id).collect(), last)?;
        for command in &self.script {
            if let Command::Join(id) = *command {
                last += 1;
                if id.0 != last {
                    return Err(ScenarioError::JoinsOutOfTurn { id, next: ServerId(last) });
                }
            }
            unknown(command.servers(), last)?;
        }
        within("the number of servers", last.unsigned_abs(), 1, limits::SERVERS.into())
    }

    pub(crate) fn config(&self, id: ServerId) -> Config {
        let Settings { tick_ms, init_limit, sync_limit, snap_count, early_finalize, .. } =
            self.settings;
        let tick = Duration::from_millis(tick_ms.into());
        Config {
            tick,
            init_limit,
            sync_limit,
            snap_count: snap_count.into(),
            diff_from_log: self.settings.snapshot_size_factor >= 0.0,
            early_finalize,
            election_alg: self.settings.election_alg,
            reconfig_enabled: self.settings.reconfig_enabled,
            ..Config::sample(id, self.members())
        }
    }

    pub fn validate(&self) -> Result<(), ScenarioError> {
        if self.version > Self::VERSION {
            return Err(ScenarioError::NewerVersion(self.version));
        }
        let settings = &self.settings;
        let clients: BTreeSet<_> = self
            .script
            .iter()
            .filter_map(Command::client)
            .chain(self.clients.iter().map(|it| &**it))
            .collect();
        let ranges = [
            ("voters", self.voters, 1_u32, limits::VOTERS),
            ("observers", self.observers, 0, limits::OBSERVERS),
            ("the length of the name", self.name.len() as u32, 0, limits::WORD_BYTES as u32),
            ("the number of commands", self.script.len() as u32, 0, limits::COMMANDS as u32),
            ("the number of clients", clients.len() as u32, 0, limits::CLIENTS as u32),
            ("tick_ms", settings.tick_ms, 10, 60_000),
            ("init_limit", settings.init_limit, 1, 1_000),
            ("sync_limit", settings.sync_limit, 1, 1_000),
            ("snap_count", settings.snap_count, 2, u32::MAX),
            ("counter_limit", settings.counter_limit, 2, u32::MAX),
            ("latency_us", settings.latency_us, 1, 60_000_000),
        ];
        for (what, value, min, max) in ranges {
            within(what, value.into(), min.into(), max.into())?;
        }
        let members = self.members();
        let mut grouped = self.groups.concat();
        grouped.sort();
        if !self.groups.is_empty() && !grouped.iter().eq(&members.voters) {
            return Err(ScenarioError::Groups);
        }
        let heaviest = self.weights.iter().max().filter(|it| (1..=limits::WEIGHT).contains(it));
        if !self.weights.is_empty()
            && (self.weights.len() != members.voters.len() || heaviest.is_none())
        {
            return Err(ScenarioError::Weights);
        }
        self.check_names()?;
        let is_plain = self.observers == 0
            && members.groups.is_empty()
            && !self.script.iter().any(Command::changes_members);
        if settings.election_alg != Algorithm::Fast && !is_plain {
            return Err(ScenarioError::OlderElection);
        }
        within(
            "the number of steps that the script asks for",
            self.least_steps(),
            0,
            limits::STEPS,
        )?;
        for server in &self.servers {
            within("the length of a log", server.entries(), 0, limits::LOG_ENTRIES)?;
        }
        for (index, name) in self.clients.iter().enumerate().take(limits::CLIENTS + 1) {
            let is_word = (1..=limits::WORD_BYTES).contains(&name.len())
                && !name.contains(|c: char| c.is_whitespace() || c.is_control());
            if !is_word || self.clients[..index].contains(name) {
                return Err(ScenarioError::ClientName);
            }
        }
        initial::check(&self.servers, &members)?;
        // Version 1 accepted these mistakes, and its files must go on opening.
        if self.version > 1 {
            self.script.iter().try_for_each(Command::check)?;
            initial::check_current_epochs(&self.servers, &members)?;
        }
        Ok(())
    }

    /// Estimates the fewest steps the script takes, so that an overlong script is refused before it
    /// runs. A leader pings twice a tick.
    fn least_steps(&self) -> u64 {
        let steps = self.script.iter().map(|command| match *command {
            Command::Steps(steps) => steps.into(),
            Command::Wait { ms } => {
                u64::from(ms) * 2 / u64::from(self.settings.tick_ms) * u64::from(self.voters)
            }
            Command::Write { count, .. } => count.into(),
            _ => 1,
        });
        steps.sum()
    }
}

fn within(what: &'static str, value: u64, min: u64, max: u64) -> Result<(), ScenarioError> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(ScenarioError::OutOfRange { what, value, min, max })
    }
}
