//! Shortens a failing scenario for as long as it fails in the same way.

use zabscope_trace::Invariant;

use crate::player::Player;
use crate::{Command, Scenario};

/// Removes ever smaller chunks of the script, keeping each removal that still breaks `invariant`.
pub fn shrink(mut scenario: Scenario, invariant: Invariant) -> Scenario {
    // Keep the final `heal` and what follows it: without them any script fails to converge.
    let is_ending = |command: &Command| *command == Command::Fault(zabscope_trace::Fault::Heal);
    let kept = match invariant {
        Invariant::Converges => {
            scenario.script.iter().rev().position(is_ending).map_or(0, |n| n + 1)
        }
        _ => 0,
    };
    let mut stretch = scenario.script.len() / 2;
    while stretch > 0 {
        let mut start = 0;
        while start + stretch + kept <= scenario.script.len() {
            let mut shorter = scenario.clone();
            shorter.script.drain(start..start + stretch);
            if shorter.validate().is_ok() && breaks(&shorter, invariant) {
                scenario = shorter;
            } else {
                start += stretch;
            }
        }
        stretch /= 2;
    }
    scenario
}

fn breaks(scenario: &Scenario, invariant: Invariant) -> bool {
    let mut player = Player::new(scenario, false);
    while player.world.violations.is_empty() && player.advance(&scenario.script) {}
    player.world.violations.first().is_some_and(|violation| violation.invariant() == invariant)
}
