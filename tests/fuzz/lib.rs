//! Every parser behind one entry point: an input's first byte picks the parser.
//!
//! Whatever parses is handed on to the code that would get it, and nothing may panic.

mod files;
mod ports;
mod text;

struct Parser {
    feed: fn(&[u8]),
    /// Good inputs, to start from.
    samples: fn() -> Vec<Vec<u8>>,
}

const PARSERS: [Parser; 12] = [
    Parser { feed: ports::election, samples: ports::election_samples },
    Parser { feed: ports::to_leader, samples: ports::to_leader_samples },
    Parser { feed: ports::to_follower, samples: ports::to_follower_samples },
    Parser { feed: ports::client, samples: ports::client_samples },
    Parser { feed: files::log, samples: files::log_samples },
    Parser { feed: files::snapshot, samples: files::snapshot_samples },
    Parser { feed: text::recording, samples: text::recording_samples },
    Parser { feed: text::scenario, samples: text::scenario_samples },
    Parser { feed: text::apache_log, samples: text::apache_log_samples },
    Parser { feed: text::lesson, samples: text::lesson_samples },
    Parser { feed: ports::datagram, samples: ports::datagram_samples },
    Parser { feed: files::snappy, samples: files::snappy_samples },
];

pub fn feed(input: &[u8]) {
    if let Some((&parser, bytes)) = input.split_first() {
        (PARSERS[usize::from(parser) % PARSERS.len()].feed)(bytes);
    }
}

pub fn samples() -> Vec<Vec<u8>> {
    let of_parser = |(n, parser): (u8, &Parser)| {
        (parser.samples)().into_iter().map(move |sample| [vec![n], sample].concat())
    };
    (0..).zip(&PARSERS).flat_map(of_parser).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    #[test]
    fn damaged_samples_cause_no_panic() {
        let config = Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            cases: 100,
            ..Config::default()
        };
        let byte = prop_oneof![any::<u8>(), Just(0), Just(0xff), Just(0x7f), Just(b'9')];
        let damage = prop::collection::vec((any::<Index>(), byte), 0..4);
        for sample in super::samples() {
            let outcome = TestRunner::new(config.clone()).run(&damage, |damage| {
                let mut input = sample.clone();
                damage.iter().for_each(|(at, byte)| *at.get_mut(&mut input[1..]) = *byte);
                super::feed(&input);
                Ok(())
            });
            assert!(outcome.is_ok(), "parser {}: {outcome:?}", sample[0]);
        }
    }
}
