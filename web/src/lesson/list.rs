//! `#/lessons`: the course, and how much of it is done.

use yew::prelude::*;

use super::file::Lesson;
use super::progress;
use crate::settings::use_settings;
use crate::widgets::{Icon, icon, reading_page};

#[function_component]
pub fn LessonList() -> Html {
    use_settings();
    let finished = progress::done();
    let entry = |lesson: &Lesson| {
        let done = finished.contains(lesson.id);
        html! {
            <li>
                <a href={lesson.link()} data-done={done.then_some("")}>
                    <span class="number">{lesson.number()}</span>
                    <span class="grow"><b>{lesson.title()}</b><small>{rich!(&lesson.message(".summary"))}</small></span>
                    if done { <span class="done">{icon(Icon::Check)}{t!("course-done")}</span> }
                </a>
            </li>
        }
    };
    let done = Lesson::course().filter(|lesson| finished.contains(lesson.id)).count();
    let content = html! {<>
        <p>{t!("course-intro")}</p>
        if done > 0 { <p class="small">{t!("course-progress", done, total = Lesson::course().count())}</p> }
        <ol class="course">{for Lesson::course().map(entry)}</ol>
    </>};
    reading_page("lessons", content)
}
