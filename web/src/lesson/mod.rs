//! Lessons: scenarios, played by the core, with stops that ask or tell. See docs/lessons.md.

mod cue;
mod file;
mod guide;
mod list;
mod myths;
mod page;
mod progress;
mod staged;
#[cfg(test)]
mod tests;
mod walk;

pub use list::LessonList;
pub use myths::Myths;
pub use page::LessonPage;
