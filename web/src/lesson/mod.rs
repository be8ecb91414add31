//! The pages of the course. `zabscope-course` plays the lessons, and docs/teaching.md describes them.

mod elections;
mod guide;
mod list;
mod majorities;
mod myths;
mod outside;
mod page;
mod place;
mod playlist;
pub mod progress;
#[cfg(test)]
mod tests;
pub mod words;

pub use list::LessonList;
pub use myths::Myths;
pub use page::LessonPage;
pub use playlist::Playlist;
