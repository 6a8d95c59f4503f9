//! Arithmetic on a number whose type is known only by its name.
//!
//! A value is held in a `u128`: an integer with its sign extended, or the bits of an `f64`.

use core::mem::size_of;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
pub(crate) struct NumberType {
    class: Class,
    bits: u32,
}

/// A type on which a compound assignment evaluates its right side first.
pub trait Primitive {}

macro_rules! primitives {
    ($($type:ty)*) => { $(impl Primitive for $type {})* };
}

primitives!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool);

/// Compiles only for such types.
#[inline(always)]
pub const fn are_primitive<L: Primitive, R: Primitive>(_: &L, _: &R) {}

impl NumberType {
    /// No type of a user's is named without its crate.
    pub fn named(name: &str) -> Option<Self> {
        let (class, width) = match name.as_bytes() {
            [b'u', width @ ..] => (Class::Unsigned, width),
            [b'i', width @ ..] => (Class::Signed, width),
            [b'f', width @ ..] => (Class::Float, width),
            _ => return None,
        };
        let bits = match width {
            b"32" => 32,
            b"64" => 64,
            _ if class == Class::Float => return None,
            b"8" => 8,
            b"16" => 16,
            b"128" => 128,
            b"size" => 8 * size_of::<usize>() as u32,
            _ => return None,
        };
        Some(Self { class, bits })
    }

    pub unsafe fn read(self, place: *const u8) -> u128 {
        self.truncated(match self.bits {
            8 => place.read().into(),
            16 => place.cast::<u16>().read().into(),
            32 if self.class == Class::Float => f64::from(place.cast::<f32>().read()).to_bits().into(),
            32 => place.cast::<u32>().read().into(),
            64 => place.cast::<u64>().read().into(),
            _ => place.cast::<u128>().read(),
        })
    }

    pub unsafe fn write(self, value: u128, place: *mut u8) {
        match self.bits {
            8 => place.write(value as u8),
            16 => place.cast::<u16>().write(value as u16),
            32 if self.class == Class::Float => {
                place.cast::<f32>().write(f64::from_bits(value as u64) as f32)
            }
            32 => place.cast::<u32>().write(value as u32),
            64 => place.cast::<u64>().write(value as u64),
            _ => place.cast::<u128>().write(value),
        }
    }

    /// What is left of an integer in this type.
    fn truncated(self, value: u128) -> u128 {
        let spare = 128 - self.bits;
        match self.class {
            Class::Unsigned => value << spare >> spare,
            Class::Signed => ((value << spare) as i128 >> spare) as u128,
            Class::Float => value,
        }
    }

    pub fn negated(self, value: u128) -> u128 {
        match self.class {
            Class::Float => value ^ (1 << 63),
            _ => self.truncated(value.wrapping_neg()),
        }
    }

    /// `None` where a debug build would panic, and for the remainder of floats, which needs a
    /// library.
    pub fn apply(self, left: u128, operator: u8, right: u128) -> Option<u128> {
        let is_signed = self.class == Class::Signed;
        let exact = match operator {
            _ if self.class == Class::Float => return self.apply_to_floats(left, operator, right),
            b'&' => left & right,
            b'|' => left | right,
            b'^' => left ^ right,
            b'<' | b'>' if right >= self.bits.into() => return None,
            b'<' => self.truncated(left << right),
            b'>' if is_signed => (left as i128 >> right) as u128,
            b'>' => left >> right,
            _ if is_signed => apply_to_signed(left as i128, operator, right as i128)? as u128,
            b'+' => left.checked_add(right)?,
            b'-' => left.checked_sub(right)?,
            b'*' => left.checked_mul(right)?,
            b'/' => left.checked_div(right)?,
            _ => left.checked_rem(right)?,
        };
        (exact == self.truncated(exact)).then(|| exact)
    }

    /// An `f64` has more than twice the digits of an `f32`, so rounding twice does no harm.
    fn apply_to_floats(self, left: u128, operator: u8, right: u128) -> Option<u128> {
        let (left, right) = (f64::from_bits(left as u64), f64::from_bits(right as u64));
        let result = match operator {
            b'+' => left + right,
            b'-' => left - right,
            b'*' => left * right,
            b'/' => left / right,
            _ => return None,
        };
        let rounded = if self.bits == 32 { result as f32 as f64 } else { result };
        Some(rounded.to_bits().into())
    }
}

fn apply_to_signed(left: i128, operator: u8, right: i128) -> Option<i128> {
    match operator {
        b'+' => left.checked_add(right),
        b'-' => left.checked_sub(right),
        b'*' => left.checked_mul(right),
        b'/' => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}
