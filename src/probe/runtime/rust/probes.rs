//! What probed sources call beside [`crate::hit`].

/// A type whose `==` agrees with its `<` and `>`, and runs none of the user's code.
pub trait Number: Copy + PartialOrd {}

pub trait Integer: Number {}

macro_rules! implement {
    ($name:ident: $($type:ty)*) => { $(impl $name for $type {})* };
}

implement!(Number: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char bool core::time::Duration);
implement!(Integer: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
impl<T: Number> Number for &T {}
impl<T> Number for *const T {}
impl<T> Number for *mut T {}

/// Compiles only for a number: that is how the compiler vouches for a rule's precondition.
#[inline(always)]
pub fn number<T: Number>(value: T) -> T {
    value
}

#[inline(always)]
pub fn integer<T: Integer>(value: T) -> T {
    value
}

/// 0 if the bound fails, 1 at it, 2 past it.
#[inline(always)]
pub fn at_least<T: Number>(value: T, bound: T) -> u32 {
    (value >= bound) as u32 + (value > bound) as u32
}

#[inline(always)]
pub fn at_most<T: Number>(value: T, bound: T) -> u32 {
    (value <= bound) as u32 + (value < bound) as u32
}

static CONTEXTS: [u32; 256] = {
    let (mut all, mut index) = ([0; 256], 0);
    while index < all.len() {
        all[index] = index as u32;
        index += 1;
    }
    all
};

/// Which of `count` copies would run, within the copy `outer`. `copies` has a letter for each state of the guard.
/// A closure that reads the result borrows nothing of its function.
pub fn context(outer: u32, count: u32, copies: &str, state: u32) -> &'static u32 {
    let copy = copies.as_bytes().get(state as usize).map_or(0, |letter| u32::from(letter - b'A'));
    &CONTEXTS[usize::from((outer * count + copy) as u8)]
}
