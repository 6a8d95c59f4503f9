// The code in macro calls. A comment on a line says how it is to be reported.
use foreign::{cfg_if, hashset, lazy_static, select, unknown};

macro_rules! cfg_unix { ($($item:item)*) => { $( #[cfg(unix)] $item )* } }
macro_rules! cfg_windows { ($($item:item)*) => { $( #[cfg(windows)] $item )* } }
macro_rules! by_system {
    ({ $($unix:tt)* } { $($windows:tt)* }) => { cfg_unix! { $($unix)* } cfg_windows! { $($windows)* } };
}
macro_rules! in_turn { ($($statement:stmt);*) => { $($statement)* } }
macro_rules! decide { ($value:expr; $($arms:tt)*) => { match $value { $($arms)* } } }
macro_rules! guarded { ($($code:tt)*) => { $($code)* } }
macro_rules! dropped { ($value:expr) => {}; }
macro_rules! constant { ($name:ident = $value:expr) => { pub const $name: bool = $value; } }
macro_rules! is_true { ($value:expr) => { constant!(IS_TRUE = $value); } }
macro_rules! predicate { ($name:ident($n:ident) = $value:expr) => { pub fn $name($n: u8) -> bool { $value } } }
macro_rules! traced { ($value:expr) => { (stringify!($value), $value) } }
macro_rules! traced_too { ($value:expr) => { traced!($value) } }
macro_rules! exclusive {
    (if $a:ident || $b:ident $then:block else $other:block) => { if $a != $b $then else $other };
    ($value:expr) => { $value };
}
macro_rules! is_call {
    ($function:path[$($value:expr),*]) => { 2 };
    (:: $($rest:tt)*) => { 1 };
    ($value:expr) => { { let _ = $value; 0 } };
}
macro_rules! count { ($($token:tt)*) => { 0 $(+ { let _ = stringify!($token); 1 })* } }

cfg_unix! {
    pub fn on_unix(n: u32) -> u32 {
        if n > 5 {
            return 0; // missed
        }
        n // hit
    }
}

cfg_windows! {
    pub fn on_windows() -> u32 { // uncounted
        1 // uncounted
    }
}

by_system! {
    {
        pub fn separator() -> char {
            '/' // missed
        }
    }
    {
        pub fn separator() -> char {
            '\\' // uncounted
        }
    }
}

cfg_if! {
    if #[cfg(windows)] {
        pub fn system() -> u8 {
            1 // uncounted
        }
    } else if #[cfg(unix)] {
        pub fn system() -> u8 {
            2 // hit
        }
    } else {
        pub fn system() -> u8 {
            3 // uncounted
        }
    }
}

lazy_static! {
    static ref USED: u8 =
        system() + 1; // hit
    static ref UNUSED: u8 =
        system() + 2; // missed
}

thread_local! {
    static FIXED: u8 = const { 1 + 1 }; // uncounted
    pub static COUNT: u8 =
        system(); // hit
}

constant!(IS_WIDE = size_of::<usize>() > 2); // cases 0/0
is_true!(size_of::<u8>() < 2); // cases 0/0
predicate!(is_big(n) = n > 9); // cases 1/3

pub fn statics() -> u8 {
    *USED + COUNT.with(|count| *count) + FIXED.with(|fixed| *fixed)
}

pub fn passed_through(n: u32, list: &mut Vec<u32>) {
    guarded! {
        #[cfg(test)]
        list.push(0); // uncounted
        let next = n + 1; // hit
        if next > 10 {
            list.clear(); // missed
        }
    }
    in_turn!(let is_odd: bool = n == 1 || n == 3; list.push(next * u32::from(is_odd))); // cases 1/4
    decide! { n;
        0 | 2 => list.clear(), // missed
        odd if odd < 5 => {} // cases 2/4
        _ => list.clear(), // missed
    }
    dropped!(n > 1 && n < 9); // cases 0/0
}

pub fn chosen(first: Option<u8>, second: Option<u8>) -> u8 {
    select! {
        n = first, if second.is_none() => n, // hit
        n = second, if true => {
            n + 1 // missed
        }
    }
}

pub fn asserted(a: u8, b: &str) {
    assert!(a>1&&b!="\n", ); // cases 4/5
    assert!(a < 9, "{}", b.len() > 1); // cases 1/6
    debug_assert!(matches!(a, 2 | 3) || [a].iter().all(|&a_name_that_fills_the_line_| a == 123)); // cases 6/9
    assert!(a > 1 && "a text that is so long that the compiler breaks the line after it" != b); // listed
}

pub fn rejected(a: u8, b: u8) -> bool {
    let set = hashset!(a == b); // listed
    set.is_empty() // hit
}

pub fn shown(a: bool, b: bool) -> String {
    let tokens = stringify!(if a && b { c(); }); // cases 0/0
    let own = traced!(a && b); // listed
    let handed_on = traced_too!(a || b); // listed
    let matched = exclusive!(if a || b { 1 } else { 0 }); // hit
    let rule = is_call!(a == b); // listed
    let counted = count!(a && b); // cases 0/0
    let foreign = unknown!(a != b); // listed
    format!("{tokens} {own:?} {handed_on:?} {matched} {rule} {counted} {foreign}")
}
