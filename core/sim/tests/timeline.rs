//! The view model, over simulated runs.

use std::collections::BTreeSet;

use zabscope_node::{Phase, ServerId, State, SyncMode};
use zabscope_sim::{Run, Scenario, fuzz};
use zabscope_trace::timeline::{Cell, Fate, Presence, Scene, StepNumber, Timeline, Verdict};
use zabscope_trace::{Cause, Envelope, Record, merge};

fn fuzzed(seed: u32) -> Scenario {
    fuzz::trial(seed, &[], &mut Default::default()).scenario
}

fn records(scenario: Scenario) -> Vec<Record> {
    Run::play(scenario).unwrap().records().iter().map(|record| Record::clone(record)).collect()
}

fn timeline(scenario: Scenario) -> Timeline {
    let mut timeline = Timeline::new(scenario.members());
    timeline.extend(records(scenario));
    timeline
}

fn script(voters: u32, commands: &str) -> Timeline {
    let script = commands.split(';').map(|command| command.trim().parse().unwrap()).collect();
    timeline(Scenario { script, ..Scenario::new(voters) })
}

fn scenes(timeline: &Timeline) -> impl Iterator<Item = Scene> {
    timeline.stops(0..=timeline.end(), false).map(|position| timeline.scene(position))
}

#[test]
fn a_seek_a_bounded_timeline_and_a_truncated_one_all_agree_with_the_plain_fold() {
    for seed in 0..2 {
        let scenario = fuzzed(seed);
        let (whole, records) = (timeline(scenario.clone()), records(scenario.clone()));
        let mut bounded = Timeline::bounded(scenario.members(), 600);
        for (record, position) in records.iter().zip(1..) {
            bounded.push(record.clone());
            assert!(bounded.steps().len() <= 600);
            assert_eq!(bounded.number(position), whole.number(position));
            assert_eq!(whole.position_of(whole.number(position)), position);
            if position % 85 == 1 {
                assert_eq!(&whole.scene(position), bounded.latest());
            }
        }
        assert!(bounded.start() > 0);
        assert_eq!(bounded.scene(0), whole.scene(bounded.start()));

        for cut in [0, 256, records.len() / 2] {
            let mut again = whole.clone();
            again.truncate(cut);
            again.extend(records[cut..].iter().cloned());
            assert!(again.steps().eq(whole.steps()));
            assert!(again.phases(0..=again.end()).eq(whole.phases(0..=whole.end())));
        }
    }
}

#[test]
fn every_receipt_is_paired_exactly_even_after_merging_clocks_minutes_apart() {
    let scenario = fuzzed(1);
    let mut timeline = Timeline::new(scenario.members());
    let mut streams = records(scenario);
    streams.retain(|record| record.status.is_some());
    streams.sort_by_key(|record| record.server);
    for record in &mut streams {
        let skew = record.server.unwrap().0 % 3 * 240_000;
        record.wall_ms = Some(record.at.0 as i64 / 1000 + skew);
    }
    timeline.extend(merge(streams.clone()));
    assert_eq!(timeline.end(), streams.len());
    // What a client's request makes a server send is not always recorded.
    let key = |it: &Envelope| (it.from, it.connection, it.ordinal);
    let sent = BTreeSet::from_iter(streams.iter().flat_map(|record| &record.sent).map(key));
    let was_sent = |cause: &Cause| matches!(cause, Cause::Received(it) if sent.contains(&key(it)));
    let receipts = Vec::from_iter(timeline.steps().filter(|step| was_sent(&step.record.cause)));
    assert!(receipts.len() > 100);
    for step in receipts {
        assert!(step.origin.is_some_and(|origin| !origin.inferred), "{step:?}");
    }
}

#[test]
fn the_verdict_and_the_phase_tell_a_failover() {
    let timeline =
        script(3, "start 1 2 3; until serving; crash 3; until established; until serving");
    let mut story = Vec::from_iter(scenes(&timeline).map(|scene| match scene.verdict() {
        Verdict::NoLeader { .. } | Verdict::NoLeaderInChange { .. } => "none".to_owned(),
        Verdict::Elected { leader, .. } => format!("{leader} in {}", scene.phase),
        Verdict::Serving { leader, .. } => format!("{leader} serves"),
        Verdict::LeaderGone { leader, presence: Presence::Down } => format!("{leader} down"),
        other => format!("{other:?}"),
    }));
    story.dedup();
    assert_eq!(
        story.join(", "),
        "none, 3 in discovery, 3 in sync, 3 serves, 3 down, none, 2 in discovery, 2 in sync, 2 serves"
    );
    assert_eq!(timeline.latest().phase, Phase::Broadcast);
    assert_eq!(timeline.latest().cards[&ServerId(3)].state(), None);
}

#[test]
fn faults_stay_until_they_are_ended() {
    let active = |commands: &str| {
        let timeline = script(3, &format!("start 1 2 3; {commands}"));
        Vec::from_iter(timeline.latest().faults.iter().map(ToString::to_string)).join("; ")
    };
    assert_eq!(active("cut 1>2 quorum; delay 2-3 5ms; mend 2-1"), "delay 2-3 5ms");
    assert_eq!(active("pause 1; pause 2; crash 1"), "pause 2");
    assert_eq!(
        active("partition 1 2; slow-disk 3 5ms; partition 2 3"),
        "slow-disk 3 5ms; partition 2 3"
    );
    assert_eq!(active("partition 1 2; pause 3; heal"), "");
}

#[test]
fn a_proposal_that_dies_with_its_leader_is_lost_and_later_cut() {
    let timeline = timeline(
        Scenario::from_toml(include_str!("../../../static/scenarios/sync-trunc.toml")).unwrap(),
    );
    let proposal = timeline
        .steps()
        .rfind(|step| step.record.sent.iter().any(|it| it.message.name() == "PROPOSAL"));
    assert!(matches!(proposal.unwrap().fates[..], [Fate::Lost(_), Fate::Lost(_)]));
    let old_leader = ServerId(3);
    let truncating = |scene: &Scene| {
        scene.cards[&old_leader].sync.as_ref().is_some_and(|it| it.mode == SyncMode::Trunc)
    };
    let last_cell =
        |scene: Scene| *scene.log_grid(8, None, &[]).rows[&old_leader].cells.last().unwrap();
    let mut cells = Vec::from_iter(scenes(&timeline).filter(truncating).map(last_cell));
    cells.dedup();
    assert_eq!(cells, [Cell::Doomed, Cell::Dropped]);
}

#[test]
fn a_narrow_grid_shows_what_trunc_cuts_and_nothing_as_come_before_it_has() {
    let textbook = include_str!("../../../static/scenarios/sync-textbook.toml");
    let (timeline, learner) = (timeline(Scenario::from_toml(textbook).unwrap()), ServerId(5));
    let chosen = scenes(&timeline).find(|scene| scene.cards[&learner].sync.is_some()).unwrap();
    for focus in chosen.cards.keys() {
        let grid = chosen.log_grid(5, Some(*focus), &[]);
        let cells = grid.rows[&learner].cells.iter().zip(&grid.columns);
        let doomed = cells.filter(|(cell, _)| **cell == Cell::Doomed);
        let doomed = Vec::from_iter(doomed.map(|(_, it)| format!("{}×{}", it.first, it.count)));
        assert_eq!(doomed, ["1:9×1"]);
        for width in 1..=5 {
            let rows = chosen.log_grid(width, Some(*focus), &[]).rows;
            assert!(rows.values().all(|row| !row.cells.contains(&Cell::Came)), "{width}");
        }
    }
}

#[test]
fn long_logs_fold_around_the_divergence() {
    let timeline = script(
        3,
        "start 1 2 3; until serving; write 3 99; until idle; crash 1; write 3 50; until idle; start 1; until sync-chosen",
    );
    let grid = timeline.latest().log_grid(5, Some(ServerId(1)), &[]);
    let columns =
        Vec::from_iter(grid.columns.iter().map(|it| format!("{}×{}", it.first, it.count)));
    assert_eq!(columns, ["1:1×99", "1:100×1", "1:101×1", "1:102×48", "1:150×1"]);
    assert_eq!(
        grid.rows[&ServerId(1)].cells,
        [Cell::Held, Cell::Held, Cell::Coming, Cell::Coming, Cell::Coming]
    );
}

#[test]
fn a_steps_causes_leave_out_what_could_not_have_reached_it() {
    let timeline = script(3, "partition 1,2 3; start 1 2 3; until elected");
    let elected = timeline.stops(0..=timeline.end(), false).next_back().unwrap();
    assert_ne!(
        timeline.latest().cards[&timeline.step(elected).unwrap().record.server.unwrap()].state(),
        Some(State::Looking)
    );
    assert_eq!(
        BTreeSet::from_iter(timeline.causes(elected, 0).into_keys()),
        [ServerId(1), ServerId(2)].into()
    );
    assert_eq!("9.3".parse(), Ok(StepNumber { notable: 9, routine: 3 }));
}
