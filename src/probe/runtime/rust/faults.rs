//! The switches of planted faults, and the budget of steps.
//!
//! A fault has three slots: it is reached, it would change a value, and it met a type that it
//! doesn't apply to. Each switch is given the first, and acts as the user's code did unless its
//! fault is on. The file of hits begins with three words that hold no slot: the setting, the
//! budget, and the steps so far.

use core::any::type_name;
use core::mem::MaybeUninit;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed};

use crate::cases::{key_of, referent, NO_NUMBER};
use crate::numbers::NumberType;
use crate::{hit, is_marked, MAP};

const SETTING: usize = 0;
const BUDGET: usize = 1;
const STEPS: usize = 2;
/// No fault is on, and each notes whether it would change a value. Any other setting is the first
/// slot of the fault that is on, if there is such a slot.
const RECORDING: u32 = 0;

/// Where no file is mapped, no fault is on and none is recorded.
static UNMAPPED: [AtomicU32; 3] =
    [AtomicU32::new(u32::MAX), AtomicU32::new(u32::MAX), AtomicU32::new(0)];

#[inline(always)]
fn words() -> &'static [AtomicU32; 3] {
    if MAP.slots.load(Acquire) < 12 {
        return &UNMAPPED;
    }
    // SAFETY: the mapping begins at a page, is long enough, and is never unmapped.
    unsafe { &*MAP.cells.load(Relaxed).cast() }
}

probe! {
    /// The probe of a statement.
    #[inline(never)]
    pub fn step(slot: u32) {
        hit(slot);
        count_step();
    } const {}
}

#[inline(always)]
fn count_step() {
    let words = words();
    if words[SETTING].load(Relaxed) == RECORDING {
        return;
    }
    // Threads may lose some of each other's steps, which only delays the end.
    let steps = words[STEPS].load(Relaxed).saturating_add(1);
    words[STEPS].store(steps, Relaxed);
    if steps > words[BUDGET].load(Relaxed) {
        panic!("firmcov: the test ran past its budget of steps");
    }
}

/// Once a fault is known to change a value, a recording has nothing more to learn of it.
#[inline(always)]
fn is_watched(slot: u32) -> bool {
    match words()[SETTING].load(Relaxed) {
        RECORDING => !is_marked(slot + 1),
        setting => setting == slot,
    }
}

probe! {
    /// Whether the fault is on, and `changes` a value here.
    #[inline(never)]
    pub fn strikes(changes: bool, slot: u32) -> bool {
        if !is_watched(slot) {
            return false;
        }
        hit(slot);
        if changes {
            hit(slot + 1);
        }
        changes && words()[SETTING].load(Relaxed) == slot
    } const { false }
}

probe! {
    /// It counts as a step, since a loop may have no statement.
    #[inline(never)]
    pub fn negate(value: bool, slot: u32) -> bool {
        count_step();
        value != strikes(true, slot)
    } const { value }
}

probe! {
    /// For a value that may be no boolean.
    pub fn negate_if_boolean<T>(value: T, slot: u32) -> T {
        let mut value = value;
        negate_in_place(type_name::<T>(), &mut value as *mut T as *mut u8, slot);
        value
    } const { value }
}

#[inline(never)]
fn negate_in_place(name: &str, value: *mut u8, slot: u32) {
    static BOOLEANS: [bool; 2] = [false, true];
    // SAFETY: the name tells the type.
    unsafe {
        match name {
            "bool" => *value.cast() = negate(*value.cast(), slot),
            "&bool" => *value.cast() = &BOOLEANS[negate(**value.cast::<&bool>(), slot) as usize],
            _ => hit(slot + 2),
        }
    }
}

probe! {
    /// Keeps the left side of a comparison in `key`.
    pub fn left_side<T>(value: T, key: &mut u128, slot: u32) -> T {
        *key = key_if_watched(type_name::<T>(), &value as *const T as *const u8, slot);
        value
    } const { value }
}

probe! {
    /// Leaves 1 in `key` if the fault turns the comparison round, and else 0.
    pub fn right_side<T>(value: T, key: &mut u128, slot: u32) -> T {
        *key = turns(*key, type_name::<T>(), &value as *const T as *const u8, slot) as u128;
        value
    } const { value }
}

probe! {
    /// [`left_side`] and [`right_side`] in one, where the other side is a literal.
    pub fn only_side<T>(value: T, literal: i128, key: &mut u128, slot: u32) -> T {
        let place = &value as *const T as *const u8;
        *key = turns(literal as u128, type_name::<T>(), place, slot) as u128;
        value
    } const { value }
}

/// The outcome of a comparison, given the `key` that its sides have left.
#[inline(never)]
pub const fn bound(outcome: bool, key: u128) -> bool {
    outcome != (key == 1)
}

#[inline(never)]
fn key_if_watched(name: &str, value: *const u8, slot: u32) -> u128 {
    if !is_watched(slot) {
        return NO_NUMBER;
    }
    key_of(name, value).unwrap_or(NO_NUMBER)
}

#[inline(never)]
fn turns(left: u128, name: &str, value: *const u8, slot: u32) -> bool {
    if !is_watched(slot) {
        return false;
    }
    match key_of(name, value) {
        Some(right) => strikes(right == left && right != NO_NUMBER, slot),
        None => {
            hit(slot + 2);
            false
        }
    }
}

/// A side of an operation: the name of its type, and where it lies.
#[derive(Clone, Copy)]
struct Side(&'static str, *const u8);

impl Side {
    #[inline(always)]
    fn of<T>(value: &T) -> Self {
        Self(type_name::<T>(), value as *const T as *const u8)
    }

    /// `None` for what is no number.
    fn read(self) -> Option<(NumberType, u128)> {
        let (name, value) = referent(self.0, self.1);
        let number = NumberType::named(name)?;
        // SAFETY: the name tells the type.
        Some((number, unsafe { number.read(value) }))
    }
}

probe! {
    /// Whether the user's own operator is to be applied. Operators go by their first character.
    pub fn keeps<L, R>(left: &L, right: &R, operator: u8, other: u8, slot: u32) -> bool {
        !replaces(Side::of(left), Side::of(right), operator, other, slot)
    } const { true }
}

probe! {
    /// The faulty result, where [`keeps`] has said no.
    pub fn faulty<L, R, T>(left: &L, right: &R, other: u8) -> T {
        let mut result = MaybeUninit::<T>::uninit();
        write_result(Side::of(left), Side::of(right), other, result.as_mut_ptr().cast());
        // SAFETY: both sides are numbers, so the result has the type of the left one.
        unsafe { result.assume_init() }
    } const { loop {} }
}

probe! {
    /// As [`keeps`], for a compound assignment. If it says no, it has assigned the faulty result.
    pub fn keeps_place<L, R>(left: &mut L, right: &R, operator: u8, other: u8, slot: u32) -> bool {
        let place = left as *mut L as *mut u8;
        assigns(Side(type_name::<L>(), place), Side::of(right), operator, other, slot)
    } const { true }
}

#[inline(never)]
fn assigns(left: Side, right: Side, operator: u8, other: u8, slot: u32) -> bool {
    let is_replaced = replaces(left, right, operator, other, slot);
    if is_replaced {
        write_result(left, right, other, left.1 as *mut u8);
    }
    !is_replaced
}

#[inline(never)]
fn replaces(left: Side, right: Side, operator: u8, other: u8, slot: u32) -> bool {
    if !is_watched(slot) {
        return false;
    }
    let (Some((number, left)), Some((_, right))) = (left.read(), right.read()) else {
        hit(slot + 2);
        return false;
    };
    let result = number.apply(left, operator, right);
    strikes(result.is_none() || result != number.apply(left, other, right), slot)
}

#[inline(never)]
fn write_result(left: Side, right: Side, operator: u8, place: *mut u8) {
    let (Some((number, left)), Some((_, right))) = (left.read(), right.read()) else {
        unreachable!()
    };
    match number.apply(left, operator, right) {
        // SAFETY: the place is of that type.
        Some(result) => unsafe { number.write(result, place) },
        None => panic!("firmcov: the faulty operation overflows, or divides by zero"),
    }
}

probe! {
    /// Takes the value of `-x`.
    pub fn sign<T>(value: T, slot: u32) -> T {
        let mut value = value;
        turn_sign(type_name::<T>(), &mut value as *mut T as *mut u8, slot);
        value
    } const { value }
}

#[inline(never)]
fn turn_sign(name: &'static str, place: *mut u8, slot: u32) {
    if !is_watched(slot) {
        return;
    }
    let Some(number) = NumberType::named(name) else {
        return hit(slot + 2);
    };
    // SAFETY: the name tells the type.
    unsafe {
        let value = number.read(place);
        let turned = number.negated(value);
        if strikes(turned != value, slot) {
            number.write(turned, place);
        }
    }
}

/// Coerces a value to `T`, as `return` would.
#[inline(always)]
pub const fn returned<T>(value: T) -> T {
    value
}
