//! Loading memory into the processor's cache before it is used.
//!
//! On a large tree, a request mostly waits for memory. The processor can wait for ten loads at once,
//! but only if they are a few instructions apart and none needs the result of another.

use std::hint::black_box;

const LINE_BYTES: usize = 64;

/// Reads one item from each of the first `lines` cache lines.
pub(super) fn touch<T: Clone>(items: &[T], lines: usize) {
    let spread = items.iter().step_by(LINE_BYTES / size_of::<T>()).take(lines);
    spread.for_each(|item| _ = black_box(item.clone()));
}
