//! `#/myths`: claims that are often made, each with the step of a lesson that settles it.

use std::sync::LazyLock;

use serde::Deserialize;
use yew::prelude::*;
use zabscope_trace::timeline::StepNumber;

use super::cue::Cue;
use super::walk::Walk;
use crate::glossary::link_terms;
use crate::settings::use_settings;
use crate::widgets::reading_page;

pub static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        group: Vec<Group>,
    }
    let file = toml::from_str::<File>(include_str!("../../../static/myths.toml"));
    file.unwrap_or_else(|error| panic!("myths.toml: {error}")).group
});

#[derive(Deserialize)]
pub struct Group {
    pub name: String,
    /// These only sound like myths.
    #[serde(default)]
    are_true: bool,
    #[serde(rename = "myth")]
    pub myths: Vec<Myth>,
}

#[derive(Deserialize)]
#[cfg_attr(test, serde(deny_unknown_fields))]
pub struct Myth {
    pub name: String,
    pub shown: Option<Place>,
    /// What holds at that step.
    #[cfg(test)]
    #[serde(default)]
    pub shows: Vec<super::tests::Claim>,
}

#[derive(Deserialize)]
pub struct Place {
    pub lesson: String,
    /// From 1.
    part: usize,
    at: Cue,
}

/// A myth that a lesson was opened to show.
#[derive(Clone, Copy)]
pub struct Exhibit {
    pub myth: &'static Myth,
    pub group: &'static Group,
    /// From 0.
    pub part: usize,
    pub step: StepNumber,
}

impl Exhibit {
    pub fn find(name: &str, walk: &Walk) -> Option<Self> {
        let mut all = GROUPS.iter().flat_map(|group| group.myths.iter().map(move |it| (group, it)));
        let (group, myth) = all.find(|(_, myth)| myth.name == name)?;
        let place = myth.shown.as_ref().filter(|place| place.lesson == walk.lesson.id)?;
        let staged = walk.parts.get(place.part - 1)?;
        let position = place.at.find(&staged.feed.0.borrow(), staged.start)?;
        let step = staged.number(position);
        Some(Self { myth, group, part: place.part - 1, step })
    }
}

impl Group {
    /// What each of its claims is.
    pub fn label(&self) -> String {
        if self.are_true { t!("guide-fact") } else { t!("guide-myth") }
    }
}

impl Myth {
    pub fn claim(&self) -> Html {
        rich!(&format!("myth-{}", self.name))
    }

    pub fn truth(&self) -> Html {
        rich!(&format!("myth-{}.truth", self.name))
    }
}

#[function_component]
pub fn Myths() -> Html {
    use_settings();
    let entry = |myth: &Myth, group: &Group| {
        let link = |place: &Place| format!("#/lesson/{}?myth={}", place.lesson, myth.name);
        html! {
            <li>
                <h3><span class="tag">{group.label()}</span>{" "}<q>{myth.claim()}</q></h3>
                <p>{link_terms(myth.truth())}</p>
                if let Some(href) = myth.shown.as_ref().map(link) {
                    <a class="button" {href}>{t!("myths-see")}</a>
                }
            </li>
        }
    };
    let group = |group: &Group| {
        html! {<>
            <h2>{t!(&format!("myths-{}", group.name))}</h2>
            <ul class={classes!("myths", group.are_true.then_some("true"))}>{for group.myths.iter().map(|it| entry(it, group))}</ul>
        </>}
    };
    reading_page("myths", html!(<><p>{t!("myths-intro")}</p>{for GROUPS.iter().map(group)}</>))
}
