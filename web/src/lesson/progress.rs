//! Which lessons this browser has seen to their end.

use std::collections::BTreeSet;

use super::file::Lesson;
use crate::settings::{recall, remember};

const STORAGE_KEY: &str = "zabscope.lessons";

/// Their ids.
pub fn done() -> BTreeSet<String> {
    recall(STORAGE_KEY).unwrap_or_default()
}

pub fn finish(lesson: &Lesson) {
    let mut done = done();
    if done.insert(lesson.id.to_owned()) {
        remember(STORAGE_KEY, &done);
    }
}
