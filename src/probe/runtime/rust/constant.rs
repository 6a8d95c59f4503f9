//! Lets a `const fn` carry probes.
//!
//! The compiler may evaluate such a function itself, where nothing can be recorded. Under
//! `cfg(const_probes)` each probe has a second body for that. Only this crate uses the unstable
//! intrinsic that chooses between the two. If the compiler refuses it, probes are plain functions.

/// Declares a function that probed sources may call, also in a `const fn`. The block after `const`
/// takes the body's place while the compiler evaluates a constant.
///
/// ```text
/// probe! {
///     #[inline(always)]
///     pub fn size<T: ?Sized>(value: &T) -> usize { size_of_val(value) } const { 0 }
/// }
/// ```
macro_rules! probe {
    (
        $(#[$attribute:meta])*
        pub fn $name:ident $(<$($generic:ident $(: $(?$sized:ident)? $($bound:path)?)?),*>)?
            ($($parameter:ident: $type:ty),* $(,)?) $(-> $result:ty)?
        $run_time:block
        const $compile_time:block
    ) => {
        #[cfg(const_probes)]
        $(#[$attribute])*
        pub const fn $name $(<$($generic $(: $(?$sized)? $($bound)?)?),*>)?
            ($($parameter: $type),*) $(-> $result)?
        {
            #[inline(always)]
            fn at_run_time $(<$($generic $(: $(?$sized)? $($bound)?)?),*>)?
                ($($parameter: $type),*) $(-> $result)?
            $run_time

            const fn at_compile_time $(<$($generic $(: $(?$sized)? $($bound)?)?),*>)?
                ($($parameter: $type),*) $(-> $result)?
            $compile_time

            // SAFETY: older compilers ask that the program can't tell the two bodies apart. They
            // differ only in what they record.
            unsafe {
                core::intrinsics::const_eval_select(
                    ($($parameter,)*),
                    at_compile_time $(::<$($generic),*>)?,
                    at_run_time $(::<$($generic),*>)?,
                )
            }
        }

        #[cfg(not(const_probes))]
        $(#[$attribute])*
        pub fn $name $(<$($generic $(: $(?$sized)? $($bound)?)?),*>)?
            ($($parameter: $type),*) $(-> $result)?
        $run_time
    };
}
