/// A small ordered key that [`Cvm`](crate::Cvm) can count.
///
/// Integers, fingerprints, and arrays and pairs of those are items. So is any type of your own:
///
/// ```
/// #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
/// struct Node {
///     network: u16,
///     address: u16,
/// }
///
/// impl sketch_cvm::Item for Node {
///     const EMPTY: Self = Node { network: 0, address: 0 };
/// }
/// ```
pub trait Item: Copy + Ord {
    /// What unused slots hold. It can still be counted. With all its bytes zero, a `static`
    /// sketch lands in `.bss`.
    const EMPTY: Self;

    /// How many things this many distinct items stand for.
    #[doc(hidden)]
    #[inline]
    fn originals(items: u64) -> u64 {
        items
    }
}

macro_rules! integer_items {
    ($($item:ty),*) => {$(
        impl Item for $item {
            const EMPTY: Self = 0;
        }
    )*};
}

integer_items!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

impl Item for char {
    const EMPTY: Self = '\0';
}

impl<T: Item, const N: usize> Item for [T; N] {
    const EMPTY: Self = [T::EMPTY; N];
}

impl<A: Item, B: Item> Item for (A, B) {
    const EMPTY: Self = (A::EMPTY, B::EMPTY);
}
