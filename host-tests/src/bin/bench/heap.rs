//! The peers' true memory, from an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// Not an atomic, whose cost would count against the peers that allocate as they go.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        HELD.set(HELD.get() + size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        unsafe { System.dealloc(block, layout) }
    }
}

/// The most RAM that what `make` returns holds after any `step`.
pub fn peak_bytes<S, X: Copy>(
    make: impl FnOnce() -> S,
    inputs: &[X],
    mut step: impl FnMut(&mut S, X),
) -> usize {
    let before = HELD.get();
    let mut subject = make();
    let held = inputs.iter().map(|&input| {
        step(&mut subject, input);
        (HELD.get() - before) as usize
    });
    size_of::<S>() + held.max().unwrap_or(0)
}

/// The largest size in `sizes` whose `bytes` are within `budget`, taking bytes to grow with size.
pub fn largest_within(
    budget: usize,
    sizes: std::ops::Range<usize>,
    bytes: impl Fn(usize) -> usize,
) -> Option<usize> {
    let sizes: Vec<usize> = sizes.collect();
    sizes[..sizes.partition_point(|&size| bytes(size) <= budget)].last().copied()
}
