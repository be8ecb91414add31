//! `election_alg` 0, 1 and 2.

use zabscope_node::Algorithm::{self, Challenging, Polling, Pushing};
use zabscope_sim::{Scenario, ScenarioError, race};

use crate::{leaders, script, survive};

pub const OLDER: [Algorithm; 3] = [Polling, Pushing, Challenging];

pub fn under(algorithm: Algorithm, voters: u32, commands: &str) -> Scenario {
    let mut scenario = script(voters, commands);
    scenario.settings.election_alg = algorithm;
    scenario
}

#[test]
fn each_elects_the_longest_history_and_then_the_highest_id() {
    let commands = "start 1 2 3; converge; crash 2; write 1; converge; crash 3; start 2; converge; \
        start 3; converge";
    for algorithm in OLDER {
        assert_eq!(leaders(&survive(under(algorithm, 3, commands))), [3, 1], "{algorithm:?}");
    }
}

#[test]
fn lost_repeated_and_reordered_datagrams_cost_time_but_no_data() {
    let commands = "lossy 1-2 30%; lossy 3-5 50%; duplicate 2-4; duplicate 1-5; start 1 2 3 4 5; \
        wait 20s; write 1; write 4; wait 1s; crash 5; wait 20s; write 2; heal; \
        start 5; wait 60s; converge";
    for (algorithm, seed) in OLDER.into_iter().flat_map(|it| (0..20).map(move |seed| (it, seed))) {
        let run = survive(Scenario { seed, ..under(algorithm, 5, commands) });
        assert!(!leaders(&run).is_empty(), "{algorithm:?}, {seed}");
    }
}

#[test]
fn polling_is_slowest_and_the_challenge_doubles_the_datagrams() {
    let heats = race(&script(3, "start 1 2 3")).unwrap();
    let [polling, pushing, challenging, fast] = &heats[..] else { panic!() };
    assert!(heats.iter().all(|heat| heat.served.is_some_and(|(_, leader)| leader.0 == 3)));
    assert!(polling.length > 4 * fast.length);
    assert!(fast.messages < pushing.messages && pushing.messages * 3 < challenging.messages * 2);
}

#[test]
fn they_are_refused_for_what_they_do_not_know() {
    let weighed = Scenario { weights: vec![1, 1, 2], ..under(Polling, 3, "start 1") };
    for scenario in [weighed, under(Pushing, 3, "start 1; join 4")] {
        assert_eq!(scenario.validate(), Err(ScenarioError::OlderElection));
    }
}
