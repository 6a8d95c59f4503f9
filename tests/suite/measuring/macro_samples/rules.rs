// The bodies of macros. A comment on a line says how it is to be reported.
use std::cell::RefCell;

macro_rules! clamp {
    ($value:expr, $most:expr) => {
        if $value > $most { // cases 2/3
            $most // hit
        } else if $value == 0 {
            1 // missed
        } else {
            $value // hit
        }
    };
    (never used) => {{
        let unused = 1; // uncounted
        unused // uncounted
    }};
}

macro_rules! only_in_constants {
    ($n:expr) => {
        if $n > 1 { 1 } else { 2 } // uncounted
    };
}

#[macro_export]
macro_rules! sign {
    ($n:expr) => {
        match $n {
            0 => 0, // missed
            1..=9 | 20 => 1, // hit
            _ if $n < 0 && ($n > -5 || $n == -9) => -1, // hit
            _ => 2, // missed
        }
    };
}

#[macro_export]
macro_rules! for_other_crates {
    ($list:expr) => {
        $list.push(1); // missed
    };
}

/// ```
/// assert_eq!(sample::in_examples!(2), 4);
/// ```
#[macro_export]
macro_rules! in_examples {
    ($n:expr) => {
        $n * 2 // hit
    };
}

macro_rules! halves {
    ($($(#[$meta:meta])* $vis:vis $name:ident[$($generic:tt)*]: $type:ty),* $(,)?) => { $(
        $(#[$meta])*
        $vis fn $name<$($generic)*>(n: $type) -> Option<$type> {
            if n % 2 == 1 {
                return None; // missed
            }
            n.checked_div(2) // hit
        }
    )* };
}

macro_rules! operator {
    ($name:ident, $operator:tt, $($receiver:tt)*) => {
        impl Number {
            pub fn $name($($receiver)*, a: u8, b: u8) -> u8 {
                let result = a $operator b; // hit
                result
            }
        }
    };
}

macro_rules! all { ($first:expr $(, $other:expr)*) => { if $first $(&& $other)* { 1 } else { 0 } }; }
macro_rules! any { ($($value:expr),*) => { if $($value > 3)||* { 1 } else { 0 } }; }
macro_rules! both { ($first:expr, $($rest:tt)*) => { $first && $($rest)* }; }
macro_rules! each {
    ($list:ident: $($value:expr),*) => {
        $( $list.push($value); )* // hit
    };
}
macro_rules! or_else { ($pattern:pat = $value:expr => $then:block) => { if let $pattern = $value $then }; }
macro_rules! field { ($pair:ident) => { $pair.0 }; }
macro_rules! small { () => { None | Some(Size::Small | Size::Tiny) }; }
macro_rules! list { ($type:ty) => { Vec<$type> }; }
macro_rules! first { ($value:expr) => { match $value { [first, ..] => *first, _ => 0 } }; }
macro_rules! rejected {
    () => { lower_case(1) }; // listed
    ($n:expr) => { $n + 2 }; // hit
}

pub struct Number;
#[allow(non_camel_case_types)]
pub struct lower_case(u8);
pub enum Size { Tiny, Small, Large }
pub struct Noisy<'l>(&'l RefCell<Vec<u8>>, [u8; 1]);
impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.borrow_mut().push(0);
    }
}

pub const CLAMPED: u8 = clamp!(7, 5) + only_in_constants!(3);
halves! { #[inline] pub half_of_byte[]: u8, pub half_of_word[]: u32 }
operator!(add, +, &self);

pub const fn clamped(a: u8, b: u64) -> (u8, u64) {
    (clamp!(a, 5), clamp!(b, 5))
}

pub fn repetitions(a: bool, b: bool) -> Vec<u8> {
    let mut list: list!(u8) = Vec::new();
    each!(list: all!(a, a, b), any!(1, 7), u8::from(both!(b, b || a)));
    or_else!(Some(&n) = list.first() => {
        list.push(n); // hit
    });
    list
}

pub fn places(size: Option<Size>) -> (u8, bool, bool) {
    let mut pair = (1u8, 2);
    field!(pair).clone_from(&rejected!(3));
    let is_one = matches!(lower_case(pair.1), rejected!());
    (pair.0, matches!(size, small!()), is_one) // hit
}

pub fn order_of_drops() -> Vec<u8> {
    let log = RefCell::new(Vec::new());
    let note = |n: u8| log.borrow_mut().push(n);
    note(first!(&Noisy(&log, [7]).1[..]));
    log.take()
}

macro_rules! mask { // listed
    ($one:expr, $other:expr) => { $one | $other };
}

pub fn promoted() -> &'static [u8] {
    &[mask!(1, 2), 4] // hit
}
