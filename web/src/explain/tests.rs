use std::collections::{BTreeSet, HashMap};
use std::mem::discriminant;

use strum::VariantArray;
use zabscope_node::{DecisionKind, Switch};
use zabscope_sim::{Run, fuzz};
use zabscope_trace::Invariant;
use zabscope_trace::timeline::Step;

use super::*;
use zabscope_i18n::Lang;

const PLAIN: Circumstances = Circumstances { is_observer: false, acks_early: false };

/// Decisions that the fuzzer's first seeds do not reach, in the JSON form that recordings use.
const RARE: &str = r#"[
    {"no_call_back": {"peer": 2, "calls": 3}},
    {"duplicate_id": {"id": 1}},
    {"data_lost": {"loss": "damaged"}},
    {"data_lost": {"loss": "emptied"}},
    {"data_lost": {"loss": "no-database"}},
    {"learner_lost_data": {"learner": 2}},
    {"all_voters_present": {"epoch": 2}},
    {"election_started": {"round": 1, "vote": {"leader": 1, "zxid": "0xffffffffffffffff", "peer_epoch": 0}}},
    {"vote_ignored": {"from": 2, "why": "we_lost_data"}},
    {"abdicated": {"why": {"better_voter": {"learner": 2}}}},
    {"challenge_failed": {"from": 2}},
    {"poll_unanswered": {"peer": 2, "wait_ms": 200}},
    {"members_dropped": {"list": {"version": "1:2", "members": {"voters": [1], "observers": []}}}},
    {"passwords_differ": {"peer": 2}},
    {"trunc_impossible": {"to": "1:1"}},
    {"diff_has_gap": {"got": "1:3", "last": "1:1"}},
    {"truncated": {"to": "1:1", "dropped": []}},
    {"truncated": {"to": "1:1", "dropped": [{"first": "1:2", "last": "1:3"}]}},
    {"session_expired": {"session": 7, "timeout_ms": 4000}},
    {"vote_ignored": {"from": 2, "why": {"names_non_voter": 9}}},
    {"vote_ignored": {"from": 2, "why": "no_history"}},
    {"vote_ignored": {"from": 2, "why": "observing"}},
    {"epoch_weighed": {"offered": 1, "accepted": 2, "outcome": "refused"}},
    {"learner_dropped": {"learner": 2, "why": "not_a_member"}},
    {"learner_dropped": {"learner": 2, "why": "fell_behind"}},
    {"learner_dropped": {"learner": 2, "why": "unexpected_packet"}},
    {"learner_dropped": {"learner": 2, "why": {"proposal_unacked": {"zxid": "1:1", "limit_ms": 1}}}},
    {"abdicated": {"why": {"rollover": {"last_zxid": "1:9"}}}},
    {"leader_abandoned": {"leader": 2, "why": "unexpected_packet"}},
    {"leader_abandoned": {"leader": 2, "why": {"gap": {"got": "1:3", "last": "1:1"}}}},
    {"leader_abandoned": {"leader": 2, "why": {"epoch_behind": {"offered": 1, "accepted": 2}}}}
]"#;

const OVER_UDP: &str = r#"version = 2
voters = 3
script = ["start 1 2 3", "until serving", "crash 3", "duplicate 1-2", "wait 20s", "start 3", "wait 9s"]"#;

/// In a test, a missing message or a missing argument panics.
#[test]
fn every_step_of_faulty_runs_and_every_kind_of_decision_is_explained_in_both_languages() {
    let (mut steps, mut seen) = (Vec::new(), HashMap::new());
    let faulty = (0..12).map(|seed| fuzz::trial(seed, &[], &mut Default::default()).scenario);
    let older = (0..3).map(|alg| format!("settings.election_alg = {alg}\n{OVER_UDP}"));
    for scenario in
        faulty.chain(older.map(|text| zabscope_sim::Scenario::from_toml(&text).unwrap()))
    {
        let run = Run::play(scenario).unwrap();
        // Most steps are alike, so keep only a few of each kind.
        let is_novel = |step: &&Step| {
            let kinds = Vec::from_iter(step.record.decisions.iter().map(discriminant));
            let count = seen
                .entry((discriminant(&step.record.cause), kinds, step.record.sent.len()))
                .or_insert(0);
            *count += 1;
            *count <= 20
        };
        steps.extend(run.timeline().steps().filter(is_novel).cloned());
    }
    let rare: Vec<Decision> = serde_json::from_str(RARE).unwrap();
    let mut kinds = BTreeSet::from_iter(rare.iter().map(DecisionKind::of));
    for lang in Lang::ALL {
        crate::i18n::select(lang);
        rare.iter().for_each(|decision| _ = decision::say(ServerId(1), decision, PLAIN));
        for step in &steps {
            let record = &step.record;
            kinds.extend(record.decisions.iter().map(DecisionKind::of));
            for odd in [false, true] {
                let of_server = Circumstances { is_observer: odd, acks_early: odd };
                assert!(!headline(record, of_server).is_empty() && !summary(record).is_empty());
                assert!(!paragraphs(record, of_server).is_empty());
                assert_eq!(milestone_label(step, odd).is_some(), step.milestone.is_some());
            }
            for envelope in &record.sent {
                assert_ne!(Some(message_name(envelope, false)), message_detail(&envelope.message));
                assert!(!token_name(envelope, false).is_empty());
            }
        }
        Invariant::VARIANTS.iter().for_each(|invariant| _ = t!(&format!("invariant-{invariant}")));
        Switch::VARIANTS.iter().for_each(|switch| _ = t!(&format!("switch-{switch}")));
    }
    let unexplained = DecisionKind::VARIANTS.iter().filter(|kind| !kinds.contains(kind));
    assert_eq!(Vec::from_iter(unexplained), Vec::<&DecisionKind>::new());
}

#[test]
fn a_step_is_headed_by_its_weightiest_decision() {
    let run = Run::play(crate::content::library().scenario("zxid-beats-id").unwrap()).unwrap();
    let shown =
        run.records()[run.beginning()..].iter().filter(|record| record.class() > Class::Routine);
    let headlines = Vec::from_iter(shown.map(|record| headline(record, PLAIN)));
    for expected in
        ["S2 crashes", "S1 loses its leader S2", "S3 switches its vote to S1", "S1 becomes LEADING"]
    {
        assert!(headlines.iter().any(|found| found == expected), "{expected:?} in {headlines:#?}");
    }
}

#[test]
fn an_observer_is_never_said_to_vote_or_to_win() {
    let mut scenario = crate::content::library().scenario("observers").unwrap();
    scenario.script.retain(|command| *command != zabscope_sim::Command::Begin);
    let (run, of_server) =
        (Run::play(scenario).unwrap(), Circumstances { is_observer: true, ..PLAIN });
    let records = run.records().iter().filter(|record| record.server == Some(ServerId(4)));
    let words = format!(
        "{:?}",
        Vec::from_iter(records.map(|it| (headline(it, of_server), paragraphs(it, of_server))))
    );
    assert!(words.contains("notes a vote"));
    assert!(!words.contains("its vote") && !words.contains("win an election"), "{words}");
}

#[test]
fn a_refused_change_of_members_is_explained() {
    for (is_enabled, reason) in [(true, "Too few of the new list"), (false, "only if")] {
        let text = format!(
            "voters = 3\nsettings.reconfig_enabled = {is_enabled}\n\
             script = ['start 2 3', 'converge', 'reconfig 2 remove 2', 'converge']"
        );
        let run = Run::play(zabscope_sim::Scenario::from_toml(&text).unwrap()).unwrap();
        let words = Vec::from_iter(run.records().iter().map(|it| paragraphs(it, PLAIN)));
        assert_eq!(format!("{words:?}").matches(reason).count(), 1, "{words:?}");
    }
}
