//! What probed sources call beside [`crate::hit`].

/// A type whose `==` agrees with its `<` and `>`, and runs none of the user's code.
pub trait Number: Copy + PartialOrd {}

pub trait Integer: Number {
    /// Whether `next` is greater by one.
    fn precedes(self, next: Self) -> bool;
}

macro_rules! numbers {
    ($($type:ty)*) => { $(impl Number for $type {})* };
}

macro_rules! integers {
    ($($type:ty)*) => { $(
        impl Number for $type {}

        impl Integer for $type {
            #[inline(always)]
            fn precedes(self, next: Self) -> bool {
                self < next && self + 1 == next
            }
        }
    )* };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
numbers!(f32 f64 char bool core::time::Duration);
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

/// 0 if `left` is below `right`, 1 at it, 2 above it, and 3 if the two are unordered.
#[inline(always)]
pub fn order<T: Number>(left: T, right: T) -> u32 {
    if left < right {
        0
    } else if left > right {
        2
    } else if left == right {
        1
    } else {
        3
    }
}

/// `left - right`, held within -2 and 2, plus 2.
#[inline(always)]
pub fn difference<T: Integer>(left: T, right: T) -> u32 {
    if left < right {
        left.precedes(right) as u32
    } else if left > right {
        4 - right.precedes(left) as u32
    } else {
        2
    }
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
