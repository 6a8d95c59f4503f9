//! Compares generic numbers while the compiler evaluates a constant, where no trait can be called.

use core::mem::size_of;

/// How the bits of a number are to be read.
#[derive(Clone, Copy)]
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
    /// Its `<` is a trait's, so no `const fn` compares it.
    Opaque,
}

const MIDDLE: u128 = 1 << 127;

/// An integer that is ordered as `value` is, and whose neighbours are those of an integer `value`.
/// NaN has none.
pub const fn rank<T: Copy>(value: T, encoding: Encoding) -> Option<u128> {
    let bits = bits_of(value);
    let sign = 1 << (8 * size_of::<T>() - 1);
    match encoding {
        Encoding::Unsigned => Some(bits),
        Encoding::Signed => Some(bits ^ sign),
        Encoding::Float => {
            let infinity = if size_of::<T>() == 4 { 0xff << 23 } else { 0x7ff << 52 };
            let magnitude = bits & !sign;
            if magnitude > infinity {
                None
            } else if bits & sign == 0 {
                Some(MIDDLE + magnitude)
            } else {
                Some(MIDDLE - magnitude)
            }
        }
        Encoding::Opaque => panic!("firmcov can't compare these values in a constant"),
    }
}

const fn bits_of<T: Copy>(value: T) -> u128 {
    union Bits<T: Copy> {
        value: T,
        of_8: u8,
        of_16: u16,
        of_32: u32,
        of_64: u64,
        of_128: u128,
    }

    let bits = Bits { value };
    // SAFETY: a number has no padding, and is read as an integer of its own size.
    unsafe {
        match size_of::<T>() {
            1 => bits.of_8 as u128,
            2 => bits.of_16 as u128,
            4 => bits.of_32 as u128,
            8 => bits.of_64 as u128,
            _ => bits.of_128,
        }
    }
}
