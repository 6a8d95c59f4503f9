// Small forms of well-known macros, in a crate that is no part of the measured project.

#[macro_export]
macro_rules! cfg_if {
    (if #[cfg($a:meta)] { $($first:item)* } else if #[cfg($b:meta)] { $($second:item)* } else { $($third:item)* }) => {
        $(#[cfg($a)] $first)*
        $(#[cfg(all(not($a), $b))] $second)*
        $(#[cfg(not(any($a, $b)))] $third)*
    };
}

#[macro_export]
macro_rules! lazy_static {
    ($(static ref $name:ident: $type:ty = $value:expr;)*) => {
        $(static $name: std::sync::LazyLock<$type> = std::sync::LazyLock::new(|| $value);)*
    };
}

#[macro_export]
macro_rules! select {
    ($a:pat = $first:expr, if $x:expr => $then:expr, $b:pat = $second:expr, if $y:expr => $other:block) => {
        match ($first, $second) {
            (Some($a), _) if $x => $then,
            (_, Some($b)) if $y => $other,
            _ => panic!(),
        }
    };
}

/// It has a well-known name, and yet takes no probe.
#[macro_export]
macro_rules! hashset {
    ($a:ident == $b:ident) => { std::collections::HashSet::from([$a, $b]) };
}

#[macro_export]
macro_rules! unknown {
    ($($tokens:tt)*) => { stringify!($($tokens)*) };
}
