//! What probed sources call beside [`crate::hit`].

use crate::ranks::{rank, Encoding};

/// A type whose `==` agrees with its `<` and `>`, and runs none of the user's code.
pub trait Number: Copy + PartialOrd {
    const ENCODING: Encoding = Encoding::Opaque;
}

pub trait Integer: Number {
    /// Whether `next` is greater by one.
    fn precedes(self, next: Self) -> bool;
}

macro_rules! numbers {
    ($encoding:ident: $($type:ty)*) => { $(
        impl Number for $type {
            const ENCODING: Encoding = Encoding::$encoding;
        }
    )* };
}

macro_rules! integers {
    ($encoding:ident: $($type:ty)*) => { $(
        numbers!($encoding: $type);

        impl Integer for $type {
            #[inline(always)]
            fn precedes(self, next: Self) -> bool {
                self < next && self + 1 == next
            }
        }
    )* };
}

integers!(Unsigned: u8 u16 u32 u64 u128 usize);
integers!(Signed: i8 i16 i32 i64 i128 isize);
numbers!(Unsigned: char bool);
numbers!(Float: f32 f64);
impl Number for core::time::Duration {}
impl<T: Number> Number for &T {}
impl<T> Number for *const T {}
impl<T> Number for *mut T {}

/// Compiles only for a number: that is how the compiler vouches for a rule's precondition.
#[inline(always)]
pub const fn number<T: Number>(value: T) -> T {
    value
}

#[inline(always)]
pub const fn integer<T: Integer>(value: T) -> T {
    value
}

probe! {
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
    } const {
        match difference_of_ranks(left, right) {
            Some(0 | 1) => 0,
            Some(2) => 1,
            Some(_) => 2,
            None => 3,
        }
    }
}

probe! {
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
    } const {
        match difference_of_ranks(left, right) {
            Some(difference) => difference,
            None => unreachable!(),
        }
    }
}

/// [`difference`] for a constant; `None` if the two are unordered.
const fn difference_of_ranks<T: Number>(left: T, right: T) -> Option<u32> {
    match (rank(left, T::ENCODING), rank(right, T::ENCODING)) {
        (Some(left), Some(right)) if left < right => Some((left + 1 == right) as u32),
        (Some(left), Some(right)) if left > right => Some(4 - (right + 1 == left) as u32),
        (Some(_), Some(_)) => Some(2),
        _ => None,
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

probe! {
    /// Which of `count` copies would run, within the copy `outer`. `copies` has a letter for each
    /// state of the guard. A closure that reads the result borrows nothing of its function.
    pub fn context(outer: u32, count: u32, copies: &str, state: u32) -> &'static u32 {
        let letter = copies.as_bytes().get(state as usize);
        let copy = letter.map_or(0, |letter| u32::from(letter - b'A'));
        &CONTEXTS[usize::from((outer * count + copy) as u8)]
    } const {
        &0
    }
}
