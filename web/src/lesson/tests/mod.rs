//! Every lesson and myth, against what the core does.

mod claim;

use std::collections::BTreeSet;

use zabscope_trace::timeline::StepNumber;

pub use claim::Claim;
use claim::hold;

use super::file::{LESSONS, Lesson};
use super::myths::{Exhibit, GROUPS};
use super::staged::Staged;
use super::walk::{Reply, Walk};
use crate::i18n::{self, Lang};

fn parts() -> impl Iterator<Item = (&'static Lesson, Staged)> {
    LESSONS.iter().flat_map(|it| it.parts.iter().map(move |part| (it, Staged::new(part))))
}

#[test]
fn the_marked_answer_is_what_happens_and_no_other_is() {
    let mut mistaken = Vec::new();
    for (lesson, staged) in parts() {
        for (index, &(at, stop)) in staged.stops.iter().enumerate() {
            let name = format!("{} {}", lesson.id, stop.name);
            let right = stop.answers.iter().filter(|answer| answer.right).count();
            assert_eq!(right, usize::from(stop.is_question()), "{name}");
            let more = lesson.more.as_deref().and_then(Lesson::named).filter(|_| stop.what_if);
            let other = more.map(|more| Staged::new(&more.parts[0]));
            for answer in &stop.answers {
                let (run, from, to) = match &other {
                    Some(other) => (other, other.start, other.end),
                    None => (&staged, at, staged.stops[index + 1].0),
                };
                if hold(&answer.claims, &run.feed.0.borrow(), from, to) != answer.right {
                    mistaken.push(format!("{name} {}: {:?}", answer.name, answer.claims));
                }
            }
        }
    }
    assert_eq!(mistaken, [""; 0]);
}

#[test]
fn notes_say_what_their_steps_show() {
    let mut mistaken = Vec::new();
    for (lesson, staged) in parts() {
        for &(at, stop) in &staged.stops {
            if !hold(&stop.shows, &staged.feed.0.borrow(), staged.start, at) {
                mistaken.push(format!("{} {}: {:?}", lesson.id, stop.name, stop.shows));
            }
        }
    }
    assert_eq!(mistaken, [""; 0]);
}

#[test]
fn each_myth_links_to_a_step_that_settles_it() {
    let mut mistaken = Vec::new();
    for myth in GROUPS.iter().flat_map(|group| &group.myths) {
        assert_eq!(myth.shown.is_none(), myth.shows.is_empty(), "{}", myth.name);
        let Some(place) = &myth.shown else { continue };
        let mut walk = Walk::new(Lesson::named(&place.lesson).unwrap());
        let exhibit = Exhibit::find(&myth.name, &walk).expect(&myth.name);
        walk.arrive(exhibit.part, exhibit.step);
        if !hold(&myth.shows, &walk.staged().feed.0.borrow(), walk.staged().start, walk.position) {
            mistaken.push(format!("{}: {:?}", myth.name, myth.shows));
        }
    }
    assert_eq!(mistaken, [""; 0]);
}

/// Every message that a lesson can show, the longest way through.
fn messages(lesson: &Lesson) -> Vec<String> {
    let mut suffixes = vec![String::new(), ".answer".to_owned()];
    suffixes.extend((!lesson.extra).then(|| ".summary".to_owned()));
    for (number, part) in (1..).zip(&lesson.parts) {
        suffixes.extend([format!("_{number}"), format!("_{number}.text")]);
        for stop in &part.stops {
            suffixes.push(format!("_{}", stop.name));
            for answer in &stop.answers {
                let id = format!("_{}.{}", stop.name, answer.name);
                suffixes.extend((!answer.right).then(|| format!("{id}-why")));
                suffixes.push(id);
            }
        }
    }
    suffixes.iter().map(|suffix| lesson.message(suffix)).collect()
}

#[test]
fn the_catalogues_hold_the_prose_that_the_files_name_and_no_more() {
    let mut named = Vec::from_iter(LESSONS.iter().flat_map(messages));
    for myth in GROUPS.iter().flat_map(|group| &group.myths) {
        named.extend(["", ".truth"].map(|suffix| format!("myth-{}{suffix}", myth.name)));
    }
    assert!(GROUPS.iter().all(|group| i18n::has_message(&format!("myths-{}", group.name))));
    named.sort();
    for lang in Lang::ALL {
        let mut written = Vec::from_iter(i18n::tests::ids(lang));
        written.retain(|id| id.starts_with("lesson-") || id.starts_with("myth-"));
        assert_eq!(written, named);
    }
}

/// The estimate of docs/lessons.md.
#[test]
fn each_lesson_takes_under_three_minutes() {
    let mut seconds = Vec::new();
    for lesson in &*LESSONS {
        let mut read = messages(lesson);
        read.retain(|id| !id.ends_with("-why") && !id.ends_with(".summary"));
        let words: usize = read.iter().map(|id| t!(id).split_whitespace().count()).sum();
        let stops: usize = lesson.parts.iter().map(|part| part.stops.len()).sum();
        seconds.push((lesson.id, words * 60 / 200 + 5 * stops));
    }
    assert!(seconds.iter().all(|(_, seconds)| *seconds < 180), "{seconds:?}");
}

#[test]
fn an_interview_answer_is_two_sentences() {
    for (lang, stop) in [(Lang::En, ". "), (Lang::Zh, "。")] {
        lang.select();
        for lesson in &*LESSONS {
            let answer = t!(&lesson.message(".answer")) + " ";
            assert_eq!(answer.matches(stop).count(), 2, "{answer}");
        }
    }
}

#[test]
fn continuing_meets_every_stop_and_then_the_ending() {
    for lesson in &*LESSONS {
        let (mut walk, mut met) = (Walk::new(lesson), Vec::new());
        while !walk.is_finished() {
            met.extend(walk.last_stop().filter(|(_, here)| *here).map(|(stop, _)| &stop.name));
            if walk.is_asking() {
                let asked_at = walk.position;
                walk.go_on();
                walk.seek(usize::MAX);
                assert_eq!(walk.position, asked_at, "{}: passed an open question", lesson.id);
                walk.answer(Reply::Chose(0));
            }
            walk.go_on();
        }
        let stops = lesson.parts.iter().flat_map(|part| &part.stops);
        assert_eq!(met, Vec::from_iter(stops.map(|stop| &stop.name)), "{}", lesson.id);
    }
}

#[test]
fn a_link_skips_earlier_questions_and_keeps_later_ones() {
    let mut walk = Walk::new(Lesson::named("rounds").unwrap());
    walk.arrive(0, "2".parse().unwrap());
    assert!(walk.is_asking());
    walk.answer(Reply::Skipped);
    assert_eq!(walk.link(), "#/lesson/rounds?step=3");

    walk.arrive(1, StepNumber::default());
    assert_eq!(
        (walk.link(), walk.horizon().is_some()),
        ("#/lesson/rounds?part=2&step=0".into(), true)
    );
    walk.go_to_previous_part();
    assert!(walk.is_at_end_of_part() && walk.horizon().is_none());

    walk.arrive(usize::MAX, "99999".parse().unwrap());
    assert!(walk.is_finished());
}

#[test]
fn the_sandbox_opens_at_the_same_step() {
    for (lesson, staged) in parts() {
        let run = zabscope_sim::Run::play(staged.scenario.clone()).unwrap();
        let opened =
            crate::simulation::timeline(&run).position_of(staged.number_in_scenario(staged.end));
        assert_eq!(opened, staged.end, "{}", lesson.id);
    }
}

#[test]
fn every_extra_is_reached_from_a_lesson() {
    let extras = LESSONS.iter().filter(|lesson| lesson.extra).map(|lesson| lesson.id);
    let reached = Lesson::course().filter_map(|lesson| lesson.more.as_deref());
    assert_eq!(BTreeSet::from_iter(extras), BTreeSet::from_iter(reached));
}
