//! The probes of cases. Each hands on the value that it is given.
//!
//! Those that take any type go by its name. That needs no trait, so they compile wherever the
//! user's own code does, and none of the user's code runs.

use core::any::type_name;
use core::ops::ControlFlow;
use core::task::Poll;
use core::time::Duration;

use crate::{hit, is_marked, is_marked_inline};

probe! {
    /// Records `slot` for false, and the next for true.
    #[inline(never)]
    pub fn operand(value: bool, slot: u32) -> bool {
        hit(slot + value as u32);
        value
    } const { value }
}

probe! {
    /// The same, where `value` is the operand's negation.
    #[inline(never)]
    pub fn negation(value: bool, slot: u32) -> bool {
        hit(slot + !value as u32);
        value
    } const { value }
}

probe! {
    /// As [`operand`]. A third slot says that the value is no boolean.
    pub fn truth<T>(value: T, slot: u32) -> T {
        note_truth(type_name::<T>(), &value as *const T as *const u8, slot);
        value
    } const { value }
}

probe! {
    /// Keeps a number in `key`, for [`right`]. The slot after `slot` says that it is no number.
    pub fn left<T>(value: T, key: &mut u128, slot: u32) -> T {
        *key = note_left(type_name::<T>(), &value as *const T as *const u8, slot);
        value
    } const { value }
}

probe! {
    /// Records `slot` if the value equals the one that [`left`] kept.
    pub fn right<T>(value: T, key: u128, slot: u32) -> T {
        note_right(type_name::<T>(), &value as *const T as *const u8, key, slot);
        value
    } const { value }
}

probe! {
    /// [`left`] and [`right`] in one, where the other side is a literal.
    pub fn beside<T>(value: T, literal: i128, slot: u32) -> T {
        note_right(type_name::<T>(), &value as *const T as *const u8, literal as u128, slot);
        value
    } const { value }
}

probe! {
    /// [`left`] for loops. This and the next two call nothing once the bound has been met.
    #[inline(always)]
    pub fn left_often<T>(value: T, key: &mut u128, slot: u32) -> T {
        if is_marked_inline(slot) {
            *key = NO_NUMBER;
            value
        } else {
            left(value, key, slot)
        }
    } const { value }
}

probe! {
    #[inline(always)]
    pub fn right_often<T>(value: T, key: u128, slot: u32) -> T {
        if is_marked_inline(slot) { value } else { right(value, key, slot) }
    } const { value }
}

probe! {
    #[inline(always)]
    pub fn beside_often<T>(value: T, literal: i128, slot: u32) -> T {
        if is_marked_inline(slot) { value } else { beside(value, literal, slot) }
    } const { value }
}

/// What `?` can be applied to.
pub trait Attempt {
    fn returns_early(&self) -> bool;
}

macro_rules! attempts {
    ($(<$($generic:ident),*> $type:ty => $early:pat,)*) => { $(
        impl<$($generic),*> Attempt for $type {
            #[inline(always)]
            fn returns_early(&self) -> bool {
                matches!(self, $early)
            }
        }
    )* };
}

attempts! {
    <T> Option<T> => None,
    <T, E> Result<T, E> => Err(_),
    <B, C> ControlFlow<B, C> => ControlFlow::Break(_),
    <T, E> Poll<Result<T, E>> => Poll::Ready(Err(_)),
    <T, E> Poll<Option<Result<T, E>>> => Poll::Ready(Some(Err(_))),
}

/// Records `slot` if a `?` after the value returns early, and else the next.
pub fn exit<T: Attempt>(value: T, slot: u32) -> T {
    negation(value.returns_early(), slot);
    value
}

#[inline(never)]
fn note_truth(name: &str, value: *const u8, slot: u32) {
    match referent(name, value) {
        // SAFETY: it is a `bool`.
        ("bool", value) => hit(slot + unsafe { value.read() } as u32),
        _ => hit(slot + 2),
    }
}

#[inline(never)]
fn note_left(name: &str, value: *const u8, slot: u32) -> u128 {
    // Once a loop has been at the bound, there is nothing more to learn.
    if is_marked(slot) {
        return NO_NUMBER;
    }
    key_of(name, value).unwrap_or_else(|| {
        hit(slot + 1);
        NO_NUMBER
    })
}

#[inline(never)]
fn note_right(name: &str, value: *const u8, left: u128, slot: u32) {
    if is_marked(slot) {
        return;
    }
    match key_of(name, value) {
        Some(right) if right == left && right != NO_NUMBER => hit(slot),
        Some(_) => {}
        None => hit(slot + 1),
    }
}

/// The key of what equals nothing, such as NaN. It is also that of one unremarkable `u128`.
pub(crate) const NO_NUMBER: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835;

/// Equal for equal numbers of one type; `None` for what is no number.
#[inline(always)]
pub(crate) fn key_of(name: &str, value: *const u8) -> Option<u128> {
    let (name, value) = referent(name, value);
    // SAFETY: the name tells the type. No type of a user's is named without its crate.
    unsafe {
        Some(match name {
            "usize" => value.cast::<usize>().read() as u128,
            "u8" => value.read().into(),
            "u16" => value.cast::<u16>().read().into(),
            "u32" | "char" => value.cast::<u32>().read().into(),
            "u64" => value.cast::<u64>().read().into(),
            "isize" => value.cast::<isize>().read() as u128,
            "i8" | "core::cmp::Ordering" => value.cast::<i8>().read() as u128,
            "i16" => value.cast::<i16>().read() as u128,
            "i32" => value.cast::<i32>().read() as u128,
            "i64" => value.cast::<i64>().read() as u128,
            "u128" | "i128" => value.cast::<u128>().read(),
            "f32" => key_of_float(value.cast::<f32>().read().into()),
            "f64" => key_of_float(value.cast::<f64>().read()),
            "core::time::Duration" => value.cast::<Duration>().read().as_nanos(),
            _ if name.starts_with('*') => value.cast::<usize>().read() as u128,
            _ => return None,
        })
    }
}

fn key_of_float(value: f64) -> u128 {
    if value.is_nan() {
        return NO_NUMBER;
    }
    // Adding zero turns -0 into 0.
    (value + 0.0).to_bits().into()
}

/// Follows references. What a wide one gives is never read, since its type is no number.
#[inline(always)]
pub(crate) fn referent(mut name: &str, mut value: *const u8) -> (&str, *const u8) {
    while let Some(inner) = name.strip_prefix('&') {
        name = inner.strip_prefix("mut ").unwrap_or(inner);
        // SAFETY: the value is a reference, which is at least as large as a pointer.
        value = unsafe { value.cast::<*const u8>().read() };
    }
    (name, value)
}
