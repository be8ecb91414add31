//! The fuzzer finds no violation under the real rules, and finds one for each broken rule.

use strum::VariantArray;
use zabscope_node::{DecisionKind, Switch};
use zabscope_sim::fuzz::{Coverage, shrink, trial};
use zabscope_sim::{Run, Scenario};

/// The node's own tests or a scenario reach these. They take a peer that is misconfigured, faulty
/// or Apache's, an older election, more failed disks than the fuzzer allows, or many more seeds.
const REACHED_ELSEWHERE: [DecisionKind; 12] = [
    DecisionKind::PollAnswered,
    DecisionKind::PollUnanswered,
    DecisionKind::PollCounted,
    DecisionKind::AllVotersHeard,
    DecisionKind::ReportCounted,
    DecisionKind::VoteRepeated,
    DecisionKind::ChallengeFailed,
    DecisionKind::DuplicateId,
    DecisionKind::AllVotersPresent,
    DecisionKind::TruncImpossible,
    DecisionKind::DiffHasGap,
    DecisionKind::PasswordsDiffer,
];

#[test]
fn three_hundred_seeds_break_nothing_and_reach_every_decision() {
    let mut coverage = Coverage::default();
    for seed in 0..300 {
        assert_eq!(trial(seed, &[], &mut coverage).violation, None, "seed {seed}");
    }
    let mut missed =
        DecisionKind::VARIANTS.iter().filter(|kind| !coverage.decisions.contains_key(kind));
    assert_eq!(missed.find(|kind| !REACHED_ELSEWHERE.contains(kind)), None);
    assert_eq!(coverage.syncs.len(), 3);
}

/// Damage to an old file shows only at a later start, which must not be blamed on a crash.
#[test]
fn damage_that_is_found_late_is_no_violation() {
    assert_eq!(trial(31_669, &[], &mut Coverage::default()).violation, None);
}

#[test]
fn each_broken_rule_is_caught_and_its_shrunk_file_replays() {
    for &switch in Switch::VARIANTS.iter().filter(|switch| **switch != Switch::TruncAcrossEpochs) {
        let mut trials = (0..2000).map(|seed| trial(seed, &[switch], &mut Coverage::default()));
        let failed = trials
            .find(|trial| trial.violation.is_some())
            .unwrap_or_else(|| panic!("{switch} is not caught"));
        let (invariant, length) =
            (failed.violation.unwrap().invariant(), failed.scenario.script.len());
        let shrunk = Scenario::from_toml(&shrink(failed.scenario, invariant).to_toml()).unwrap();
        assert!(shrunk.script.len() < length, "{switch}");
        assert_eq!(Run::play(shrunk).unwrap().violations()[0].invariant(), invariant, "{switch}");
    }
}

#[test]
fn recording_changes_nothing() {
    for seed in 0..3 {
        let mut coverage = Coverage::default();
        let run = Run::play(trial(seed, &[], &mut coverage).scenario).unwrap();
        for (kind, count) in coverage.decisions {
            let recorded = run.records().iter().flat_map(|record| &record.decisions);
            assert_eq!(
                recorded.filter(|decision| DecisionKind::of(decision) == kind).count() as u64,
                count,
                "{kind}"
            );
        }
    }
}
