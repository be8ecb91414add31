use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use zabscope_sim::fuzz;
use zabscope_trace::transcript;

use super::*;
use crate::simulation;

fn read(address: &str) -> Result<Option<Moment>, Problem> {
    let (_, query) = address.split_once('?').unwrap_or_default();
    link::read(|key| {
        let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find(|(found, _)| *found == key).map(|(_, value)| value.to_owned())
    })
}

fn bench(Moment { scenario, step, .. }: Moment) -> Bench {
    Bench::new(Run::play(scenario).unwrap(), step)
}

fn example(name: &str) -> Bench {
    bench(simulation::scenario(name).unwrap().into())
}

fn act(bench: &mut Bench, command: &str) {
    bench.act(vec![command.parse().unwrap()]).unwrap();
}

/// The step shown, and all that led to it.
fn shown(bench: &Bench) -> String {
    let timeline = bench.feed().0.borrow();
    let records =
        timeline.steps().take(bench.position() - timeline.start()).map(|step| &step.record);
    format!("step {}\n{}", bench.step(), transcript::transcript(records))
}

/// Links that users hold. If one of these changes, so does what their links show: keep the
/// old behaviour behind a scenario setting, or raise the format's version.
#[test]
fn links_of_format_1_show_what_they_always_did() {
    for (name, address) in
        include_str!("samples/links.txt").lines().filter_map(|line| line.split_once(' '))
    {
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("samples");
        settings.set_prepend_module_to_snapshot(false);
        settings
            .bind(|| insta::assert_snapshot!(name, shown(&bench(read(address).unwrap().unwrap()))));
    }
}

#[test]
fn a_fuzzers_scenario_fits_in_a_link() {
    let scenario = fuzz::trial(1, &[], &mut Default::default()).scenario;
    assert_eq!(read(&link(&scenario, StepNumber::default())), Ok(Some(scenario.into())));
}

#[test]
fn bad_links_are_refused_by_name() {
    let good = example("startup-3").link();
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; 2 * limits::FILE_BYTES], 1);
    let refusals = [
        (good[..good.len() - 5].to_owned(), Problem::BrokenLink),
        (good.replace("step=0", "step=-1"), Problem::BrokenLink),
        (good.replace("v=1&", ""), Problem::BrokenLink),
        (good.replace("v=1", "v=2"), Problem::NewerLink(2)),
        (format!("{good}&then=explode"), Problem::BrokenLink),
        (format!("{good}&then=until abdicated"), Problem::BrokenLink),
        (format!("{good}&then={}", "heal;".repeat(9)), Problem::BrokenLink),
        (
            link::write(&"A".repeat(link::MAX_LENGTH + 1), StepNumber::default()),
            Problem::LinkTooLong,
        ),
        (link::write(&URL_SAFE_NO_PAD.encode(bomb), StepNumber::default()), Problem::FileTooLarge),
    ];
    for (address, problem) in refusals {
        assert_eq!(read(&address), Err(problem));
    }
}

#[test]
fn acting_at_the_end_needs_no_branch_and_can_be_undone() {
    let mut bench = example("startup-3");
    let end = bench.feed().0.borrow().stops(0..=Position::MAX, false).next_back().unwrap();
    bench.seek(end);
    let before = shown(&bench);
    act(&mut bench, "crash 2");
    assert_eq!(bench.branches().0.len(), 1);
    assert!(shown(&bench).trim_end().ends_with("crash 2"), "{}", shown(&bench));
    bench.undo();
    assert_eq!((shown(&bench), bench.can_undo()), (before, false));
}

#[test]
fn only_the_newest_branches_and_undos_are_kept() {
    let mut bench =
        bench(Scenario { script: vec!["start 1".parse().unwrap()], ..Scenario::new(1) }.into());
    for _ in 0..70 {
        bench.seek(0);
        act(&mut bench, "start 1");
    }
    let numbers = Vec::from_iter(bench.branches().0.iter().map(|branch| branch.number));
    assert_eq!(numbers, Vec::from_iter([0].into_iter().chain(48..=70)));
    assert_eq!(std::iter::from_fn(|| bench.can_undo().then(|| bench.undo())).count(), 64);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_link_opens_the_same_moment_whatever_was_done_and_wherever(
        name in prop::sample::select(&["startup-3", "sync-trunc", "write"][..]),
        actions in prop::collection::vec((
            prop_oneof![Just(0), 0..40usize],
            prop::sample::select(&["crash 3", "start 3", "write 1", "cut 1>2", "pause 2", "heal", "deliver 2>1 election"][..]),
        ), 1..4),
    ) {
        let mut bench = example(name);
        for (step, command) in actions {
            let position = bench.feed().0.borrow().position_of(StepNumber { notable: step, routine: 0 });
            bench.seek(position);
            let past = shown(&bench);
            act(&mut bench, command);
            prop_assert!(shown(&bench).contains(past.split_once('\n').unwrap().1));
            let opened = self::bench(read(&bench.link()).unwrap().unwrap());
            prop_assert_eq!(shown(&opened), shown(&bench));
            prop_assert!(opened.feed().0.borrow().steps().eq(bench.feed().0.borrow().steps()));
        }
    }

    #[test]
    fn a_link_damaged_anywhere_never_shows_another_run(at: prop::sample::Index) {
        let scenario = simulation::scenario("sync-textbook").unwrap();
        let mut packed = link::pack(&scenario).into_bytes();
        let address = |packed: &[u8]| link::write(str::from_utf8(packed).unwrap(), StepNumber::default());
        prop_assert_eq!(read(&address(&packed)), Ok(Some(scenario.clone().into())));
        let damaged = at.get_mut(&mut packed);
        *damaged = if *damaged == b'A' { b'B' } else { b'A' };
        prop_assert!(read(&address(&packed)).map_or(true, |moment| moment == Some(scenario.into())));
    }
}
