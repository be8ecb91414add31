//! A scenario being played, with its records so far. A run can be forked at any record.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use zabscope_node::{Node, ServerId, State, Time};
use zabscope_trace::timeline::{Scene, Timeline};
use zabscope_trace::{Anchor, Breach, Class, Fingerprint, Record, transcript};

use crate::player::{Cursor, PATIENCE, Player};
use crate::{Command, Inside, Scenario, ScenarioError};

/// The initial number of steps between checkpoints, which are copies of the world. When there are
/// too many, every other checkpoint is dropped and the interval doubles.
const FIRST_INTERVAL: u64 = 256;
const MOST_CHECKPOINTS: usize = 128;
/// Ends [`Run::settle`] for an ensemble that flaps for ever. Steps that serve clients do not count.
const MOST_STEPS_TO_SETTLE: u64 = 3_000;
/// Longer than the longest pause between two resends of a vote.
const QUIET_WHILE_LOOKING: Duration = Duration::from_secs(61);

#[derive(Clone)]
pub struct Run {
    scenario: Scenario,
    /// The fingerprint that the scenario was saved with.
    saved_as: Option<Fingerprint>,
    player: Player,
    records: Vec<Rc<Record>>,
    /// For each record, where the script stood after the step that made it.
    cursors: Vec<Cursor>,
    /// Copies of the player, each with the number of records made before it.
    checkpoints: Vec<Rc<(usize, Player)>>,
    interval: u64,
    is_settled: bool,
    last_moment: RefCell<Option<Rc<Moment>>>,
}

/// A past state of a run's world.
#[derive(Clone)]
pub struct Moment {
    /// The records that its last event made.
    made: Range<usize>,
    player: Player,
}

impl Moment {
    pub fn inside(&self) -> Inside<'_> {
        Inside(&self.player.world)
    }
}

impl Run {
    /// A run that has not yet taken a step.
    pub fn new(mut scenario: Scenario) -> Result<Self, ScenarioError> {
        scenario.validate()?;
        let player = Player::new(&scenario, true);
        let checkpoints = vec![Rc::new((0, player.clone()))];
        Ok(Self {
            saved_as: scenario.fingerprint.take(),
            scenario,
            player,
            records: Vec::new(),
            cursors: Vec::new(),
            checkpoints,
            interval: FIRST_INTERVAL,
            is_settled: false,
            last_moment: RefCell::default(),
        })
    }

    /// Plays the whole script.
    pub fn play(scenario: Scenario) -> Result<Self, ScenarioError> {
        let mut run = Self::new(scenario)?;
        while run.advance() {}
        if run.scenario.settle {
            run.settle();
        }
        Ok(run)
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The scenario for a link or a file, with the fingerprint of the run so far.
    pub fn to_save(&self) -> Scenario {
        let fingerprint = Some(Fingerprint::of(self.records.iter().map(Rc::as_ref)));
        Scenario { fingerprint, settle: self.is_settled, ..self.scenario.clone() }
    }

    /// Whether this run differs from the saved run, because the scenario was edited or this version
    /// of zabscope runs it differently. The page saves settled runs, so call [`Self::settle`]
    /// first.
    pub fn differs_from_saved(&self) -> bool {
        self.saved_as.is_some_and(|saved| !saved.matches(self.records.iter().map(Rc::as_ref)))
    }

    /// The timeline's positions count this run's records. Its steps are numbered from the script's
    /// `begin`.
    pub fn timeline(&self) -> Timeline {
        self.timeline_of(self.beginning()..self.records.len())
    }

    /// A timeline of the records in `shown`. Earlier records only set up its state, and later
    /// records are left out.
    pub fn timeline_of(&self, shown: Range<usize>) -> Timeline {
        let records = |range: Range<usize>| self.records[range].iter().map(|it| Record::clone(it));
        let mut timeline = Timeline::new(self.scenario.members());
        timeline.extend(records(0..shown.start));
        timeline.begin_here();
        timeline.extend(records(shown));
        timeline
    }

    /// The scene at the end of the run.
    pub fn ending(&self) -> Scene {
        let mut scene = self.timeline_of(self.records.len()..self.records.len()).latest().clone();
        self.moment(self.records.len()).inside().show_disks(&mut scene);
        scene
    }

    pub fn records(&self) -> &[Rc<Record>] {
        &self.records
    }

    /// How many records come before the script's `begin`, and so are only setup.
    pub fn beginning(&self) -> usize {
        let begin = self.scenario.script.iter().rposition(|command| *command == Command::Begin);
        begin.map_or(0, |begin| self.records_before(begin))
    }

    /// How many records the first `commands` of the script have made.
    pub fn records_before(&self, commands: usize) -> usize {
        self.cursors.partition_point(|cursor| cursor.command < commands)
    }

    /// Whether the script does anything after the first `shown` records, besides letting time pass.
    pub fn is_scripted_after(&self, shown: usize) -> bool {
        let next = shown.checked_sub(1).map_or(0, |last| self.cursors[last].command + 1);
        self.scenario.script.iter().skip(next).any(|command| !command.takes_time())
    }

    /// The first violation of each invariant. They are among the records too.
    pub fn violations(&self) -> &[Breach] {
        &self.player.world.violations
    }

    /// The `until` commands that gave up waiting.
    pub fn unmet(&self) -> impl Iterator<Item = &Command> {
        self.player.unmet.iter().filter_map(|&command| self.scenario.script.get(command))
    }

    /// Whether the run has stopped at [`limits::STEPS`](crate::limits::STEPS).
    pub fn is_exhausted(&self) -> bool {
        self.player.is_exhausted()
    }

    pub fn transcript(&self) -> String {
        transcript::transcript(self.records[self.beginning()..].iter().map(Rc::as_ref))
    }

    /// Takes one step of the script, which makes any number of records. False at its end.
    pub fn advance(&mut self) -> bool {
        let advanced = self.player.advance(&self.scenario.script);
        self.collect();
        advanced
    }

    /// Adds these commands to the script, and plays them. The run must not have been settled.
    pub fn extend(
        &mut self,
        commands: impl IntoIterator<Item = Command>,
    ) -> Result<(), ScenarioError> {
        self.scenario.script.extend(commands);
        self.scenario.validate()?;
        while self.advance() {}
        Ok(())
    }

    /// Plays the rest of the script, and goes on until only pings and resends are left.
    pub fn settle(&mut self) {
        if std::mem::replace(&mut self.is_settled, true) {
            return;
        }
        while self.advance() {}
        let config = self.scenario.config(Default::default());
        let timeouts =
            config.init_timeout().max(config.sync_timeout()).max(config.tick * 20) + config.tick;
        let (mut last_news, mut steps) = (self.player.world.now, 0);
        while steps < MOST_STEPS_TO_SETTLE {
            let looking =
                self.player.world.running().any(|process| process.node.state() == State::Looking);
            let quiet = if looking { timeouts.max(QUIET_WHILE_LOOKING) } else { timeouts };
            let known = self.records.len();
            if !self.step_freely(last_news + quiet) {
                break;
            }
            let class = self.records[known..].iter().map(|record| record.class()).max();
            if class > Some(Class::Routine) {
                last_news = self.player.world.now;
            }
            steps += u64::from(class != Some(Class::Transaction));
        }
    }

    /// The leader under which every running server now serves, if there is one.
    pub(crate) fn common_leader(&self) -> Option<ServerId> {
        let leader_of =
            |node: &Node| node.is_serving().then(|| node.status().vote)?.map(|it| it.leader);
        let mut leaders = self.player.world.running().map(|process| leader_of(&process.node));
        let leader = leaders.next()??;
        let is_running = self.player.world.machines[&leader].running().is_some();
        (is_running && leaders.all(|other| other == Some(leader))).then_some(leader)
    }

    pub(crate) fn step_freely(&mut self, limit: Time) -> bool {
        let stepped = self.player.step(limit);
        self.collect();
        stepped
    }

    fn collect(&mut self) {
        let records = self.player.world.records.as_mut().map(std::mem::take).unwrap_or_default();
        self.records.extend(records.into_iter().map(Rc::new));
        self.cursors.resize(self.records.len(), self.player.cursor);

        let last = self.checkpoints.last().map_or(0, |checkpoint| checkpoint.1.world.steps);
        if self.player.world.steps >= last + self.interval {
            if self.checkpoints.len() == MOST_CHECKPOINTS {
                self.checkpoints = self.checkpoints.iter().step_by(2).cloned().collect();
                self.interval *= 2;
            }
            self.checkpoints.push(Rc::new((self.records.len(), self.player.clone())));
        }
    }

    /// A new run that shares the first `shown` records, and then plays `commands` in place
    /// of the rest of the script. Its scenario alone reproduces it.
    pub fn fork(
        &self,
        shown: usize,
        commands: impl IntoIterator<Item = Command>,
    ) -> Result<Self, ScenarioError> {
        let (mut fork, commands) = (self.rewound(shown), Vec::from_iter(commands));
        // The setting changes nothing before the first such command, but a server reads it only once.
        if !self.scenario.settings.reconfig_enabled && commands.iter().any(Command::changes_members)
        {
            fork.scenario.settings.reconfig_enabled = true;
            fork = Self::new(fork.scenario)?;
        }
        fork.extend(commands)?;
        Ok(fork)
    }

    /// The world as it was after the first `shown` records.
    pub fn moment(&self, shown: usize) -> Rc<Moment> {
        let shown = shown.min(self.records.len());
        let checkpoint = &self.checkpoints[self.checkpoints_before(shown) - 1];
        let mut moment = match self.last_moment.take() {
            Some(last) if (last.made.start + 1..=last.made.end).contains(&shown) => {
                return self.last_moment.borrow_mut().insert(last).clone();
            }
            // Stepping forward goes on from the step before.
            Some(last) if (checkpoint.0..shown).contains(&last.made.end) => {
                Rc::unwrap_or_clone(last)
            }
            _ => {
                let (made, player) = self.resume(checkpoint, &self.scenario.script);
                Moment { made: made..made, player }
            }
        };
        let Moment { made, player } = &mut moment;
        while made.end < shown
            && (player.advance(&self.scenario.script) || player.step(Time(u64::MAX)))
        {
            let new = player.world.records.iter_mut().flat_map(|records| records.drain(..)).count();
            *made = made.end..made.end + new;
        }
        self.last_moment.borrow_mut().insert(Rc::new(moment)).clone()
    }

    /// How many checkpoints come before record `shown`. The first always counts.
    fn checkpoints_before(&self, shown: usize) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.0 < shown).max(1)
    }

    /// The records that this command made, among the first `shown`.
    fn made_by(&self, command: usize, shown: usize) -> Range<usize> {
        let first = self.records_before(command);
        first..shown.max(first)
    }

    /// A checkpoint's player, ready to go on with `script`.
    fn resume(&self, checkpoint: &(usize, Player), script: &[Command]) -> (usize, Player) {
        let (made, mut player) = checkpoint.clone();
        // The checkpoint may have been made under a command that this one has replaced.
        if let Some(Command::UntilEvent(anchor)) = script.get(player.cursor.command) {
            let records = &self.records[self.made_by(player.cursor.command, made)];
            player.seen = anchor.count_in(records.iter().map(Rc::as_ref));
        }
        (made, player)
    }

    /// This run, rewound to its last checkpoint before record `shown`, with the script cut to end
    /// at that record.
    fn rewound(&self, shown: usize) -> Self {
        let shown = shown.min(self.records.len());
        let Cursor { command, taken } =
            shown.checked_sub(1).map_or(Cursor::default(), |last| self.cursors[last]);
        let mut script = self.scenario.script[..command].to_vec();
        if taken > 0 {
            // The last command shown may be cut short, so it is replaced by one that ends there.
            let made = self.made_by(command, shown);
            let began = made.start.checked_sub(1).map_or(Time(0), |before| self.records[before].at);
            let is_soon_enough = self.records[shown - 1].at - began < PATIENCE;
            let anchor = Anchor::of_last(self.records[made].iter().map(Rc::as_ref));
            script.push(match (self.scenario.script.get(command), anchor) {
                (Some(instant), _) if !instant.takes_time() => instant.clone(),
                (_, Some(anchor)) if is_soon_enough => Command::UntilEvent(anchor),
                _ => Command::Steps(taken),
            });
        }
        let kept = self.checkpoints_before(shown);
        let (made, player) = self.resume(&self.checkpoints[kept - 1], &script);
        Self {
            scenario: Scenario { script, ..self.scenario.clone() },
            saved_as: None,
            player,
            records: self.records[..made].to_vec(),
            cursors: self.cursors[..made].to_vec(),
            checkpoints: self.checkpoints[..kept].to_vec(),
            interval: self.interval,
            is_settled: false,
            last_moment: RefCell::default(),
        }
    }
}
