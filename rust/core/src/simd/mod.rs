//! The vocabulary that noise is written in, once for every instruction set and for GLSL.
//!
//! Everything here is `#[inline(always)]`, and uses index loops where a closure would read better:
//! code that is not inlined into the dispatched function is compiled without its instruction set.

mod dual;
mod level;
mod recorder;
mod vector;

use std::ops::{Add, BitXor, Div, Mul, Shl, Sub};

pub use dual::Dual;
pub use level::level;
pub use recorder::{Real, Tape, record};
pub use vector::{Double, Single, Vector, WIDEST};

/// Some number of reals that all go through the same operations.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// A wrapping 32-bit integer for each lane.
    type Word: Copy
        + Add<Output = Self::Word>
        + BitXor<Output = Self::Word>
        + Add<u32, Output = Self::Word>
        + Mul<u32, Output = Self::Word>
        + Shl<u32, Output = Self::Word>;

    /// `value` in every lane. `self` only says what kind of lanes.
    fn constant(self, value: f64) -> Self;
    fn word(self, value: u32) -> Self::Word;
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn floor(self) -> Self;
    fn sqrt(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// `self` must be a whole number that fits an `i32`.
    fn to_word(self) -> Self::Word;
    /// Reads the word as signed.
    fn from_word(word: Self::Word) -> Self;

    #[inline(always)]
    fn lerp(self, to: Self, share: Self) -> Self {
        (to - self).mul_add(share, self)
    }

    #[inline(always)]
    fn saturate(self) -> Self {
        self.max(self.constant(0.0)).min(self.constant(1.0))
    }

    /// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lower.
    #[inline(always)]
    fn ramp(self, from: f64, to: f64) -> Self {
        let t = self.mul_add(self.constant(1.0 / (to - from)), self.constant(from / (from - to))).saturate();
        t * t * t.mul_add(self.constant(-2.0), self.constant(3.0))
    }
}

#[inline(always)]
pub fn dot<L: Lanes>(a: [L; 3], b: [L; 3]) -> L {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
pub fn cross<L: Lanes>(a: [L; 3], b: [L; 3]) -> [L; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Declares a struct of named numbers that is kept as `f64` and spread into lanes for use.
macro_rules! knobs {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub(crate) struct $name<T = f64> {
            $($(#[$field_doc])* pub $field: T,)*
        }

        impl $name {
            #[inline(always)]
            pub(crate) fn spread<L: $crate::simd::Lanes>(&self, like: L) -> $name<L> {
                $name { $($field: like.constant(self.$field),)* }
            }

            /// Visits the numbers in the order in which they are declared.
            #[allow(dead_code, reason = "only knobs that reach the GPU are mapped")]
            pub(crate) fn map<T>(&self, mut visit: impl FnMut(f64) -> T) -> $name<T> {
                $name { $($field: visit(self.$field),)* }
            }
        }
    };
}
pub(crate) use knobs;
