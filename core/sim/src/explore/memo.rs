//! Numbers the actors, segments and checkers that a search meets, and remembers what they do.
//!
//! Many threads read the [`Memo`] at once. What it lacks is a [`Miss`], which the [`Lab`] makes
//! good by running the real code.

use std::rc::Rc;

use foldhash::fast::FixedState;
use zabscope_node::{Decision, Time};
use zabscope_trace::Breach;

use super::actor::{Actor, Effect, Stimulus, fingerprint};
use super::facts::Facts;
use crate::Scenario;
use crate::check::{Answered, Checker};
use crate::network::Segment;

pub type Map<K, V> = std::collections::HashMap<K, V, FixedState>;

/// An actor in one of its states.
pub type Local = u32;
/// A segment.
pub type Mail = u32;

pub const SYN: Mail = 0;
pub const BACKLOG: Mail = 1;
pub const SYN_ACK: Mail = 2;
pub const FIN: Mail = 3;

/// An actor takes at most about this many bytes more than its text.
const ACTOR_BYTES: usize = 8 * 1024;
const REACTION_BYTES: usize = 640;

/// The time is on the actor's own clock.
pub type Prompt = (Local, Time, Stimulus<Mail>);

pub enum Miss {
    Reaction(Prompt),
    /// A checker, and the reaction that it must see.
    Check(u32, u32),
}

pub type Known<T> = Result<T, Miss>;

pub struct Reaction {
    pub number: u32,
    pub next: Local,
    pub effects: Vec<Effect<Mail>>,
    pub decisions: Vec<Decision>,
    answered: Vec<Answered>,
    breaches: Vec<Breach>,
    pub needs_check: bool,
}

#[derive(Default)]
pub struct Memo {
    facts: Vec<Facts>,
    segments: Vec<Segment>,
    reactions: Vec<Reaction>,
    prompts: Map<Prompt, u32>,
    /// The checker that follows, and what it has found.
    checks: Map<(u32, u32), (u32, Vec<Breach>)>,
}

impl Memo {
    pub fn facts(&self, local: Local) -> &Facts {
        &self.facts[local as usize]
    }

    pub fn segment(&self, mail: Mail) -> &Segment {
        &self.segments[mail as usize]
    }

    pub fn reaction(&self, prompt: Prompt) -> Known<&Reaction> {
        let number = self.prompts.get(&prompt).ok_or(Miss::Reaction(prompt))?;
        Ok(&self.reactions[*number as usize])
    }

    pub fn check(&self, checker: u32, reaction: &Reaction) -> Known<&(u32, Vec<Breach>)> {
        self.checks.get(&(checker, reaction.number)).ok_or(Miss::Check(checker, reaction.number))
    }
}

pub struct Lab {
    pub memo: Memo,
    scenario: Rc<Scenario>,
    actors: Vec<Actor>,
    checkers: Vec<Checker>,
    /// The number of each actor, segment and checker, by the fingerprint of its text.
    numbers: Map<u64, u32>,
    /// An estimate of the memory that all of this takes.
    pub bytes: usize,
}

impl Lab {
    pub fn new(scenario: Rc<Scenario>) -> Self {
        let (memo, actors, checkers, numbers) = Default::default();
        let mut lab = Self { memo, scenario, actors, checkers, numbers, bytes: 0 };
        for segment in [Segment::Syn, Segment::Backlog, Segment::SynAck, Segment::Fin] {
            lab.add_segment(segment);
        }
        lab
    }

    /// The number for this text, which is `next` if the text is new.
    fn number(&mut self, text: &str, next: usize) -> (u32, bool) {
        let number = *self.numbers.entry(fingerprint(text)).or_insert(next as u32);
        let is_new = number as usize == next;
        self.bytes += if is_new { text.len() } else { 0 };
        (number, is_new)
    }

    pub fn add_actor(&mut self, actor: Actor) -> Local {
        let (number, is_new) = self.number(&actor.text(), self.actors.len());
        if is_new {
            self.bytes += ACTOR_BYTES;
            self.memo.facts.push(actor.facts(&self.scenario));
            self.actors.push(actor);
        }
        number
    }

    pub fn add_segment(&mut self, segment: Segment) -> Mail {
        let (number, is_new) = self.number(&format!("{segment:?}"), self.memo.segments.len());
        self.memo.segments.extend(is_new.then_some(segment));
        number
    }

    pub fn add_checker(&mut self, checker: Checker) -> u32 {
        let (number, is_new) = self.number(&format!("{checker:?}"), self.checkers.len());
        self.checkers.extend(is_new.then_some(checker));
        number
    }

    /// Calls `work` until the memo has all that it needs.
    pub fn with<T>(&mut self, mut work: impl FnMut(&Memo) -> Known<T>) -> T {
        loop {
            match work(&self.memo) {
                Ok(done) => return done,
                Err(Miss::Reaction(prompt)) => self.learn_reaction(prompt),
                Err(Miss::Check(checker, reaction)) => self.learn_check(checker, reaction),
            }
        }
    }

    fn learn_reaction(&mut self, prompt: Prompt) {
        let (local, now, stimulus) = prompt;
        let stimulus = match stimulus {
            Stimulus::Arrival(link, mail) => {
                Stimulus::Arrival(link, self.memo.segment(mail).clone())
            }
            Stimulus::Datagram(from, mail) => {
                Stimulus::Datagram(from, self.memo.segment(mail).clone())
            }
            Stimulus::Start => Stimulus::Start,
            Stimulus::Crash => Stimulus::Crash,
            Stimulus::Timer => Stimulus::Timer,
            Stimulus::Disk => Stimulus::Disk,
            Stimulus::Job => Stimulus::Job,
        };
        let mut actor = self.actors[local as usize].clone();
        let deeds = actor.react(stimulus, now, &self.scenario);
        let effects = deeds.effects.into_iter().map(|effect| match effect {
            Effect::Send(link, segment) => Effect::Send(link, self.add_segment(segment)),
            Effect::Post(to, segment) => Effect::Post(to, self.add_segment(segment)),
            Effect::Dial(peer, port) => Effect::Dial(peer, port),
            Effect::Close(link) => Effect::Close(link),
            Effect::Die => Effect::Die,
        });
        let reaction = Reaction {
            effects: effects.collect(),
            number: self.memo.reactions.len() as u32,
            next: self.add_actor(actor),
            needs_check: deeds.decisions.iter().any(Checker::heeds)
                || !deeds.answered.is_empty()
                || !deeds.breaches.is_empty(),
            decisions: deeds.decisions,
            answered: deeds.answered,
            breaches: deeds.breaches,
        };
        self.bytes += REACTION_BYTES;
        self.memo.prompts.insert(prompt, reaction.number);
        self.memo.reactions.push(reaction);
    }

    fn learn_check(&mut self, before: u32, number: u32) {
        let reaction = &self.memo.reactions[number as usize];
        let (mut checker, mut found) =
            (self.checkers[before as usize].clone(), reaction.breaches.clone());
        if let Some(node) = self.actors[reaction.next as usize].node() {
            found.extend(checker.after_input(node, &reaction.decisions));
        }
        for write in &reaction.answered {
            found.extend(checker.answered(write.clone(), None).err());
        }
        let after = self.add_checker(checker);
        self.bytes += 2 * size_of::<((u32, u32), (u32, Vec<Breach>))>();
        self.memo.checks.insert((before, number), (after, found));
    }
}
