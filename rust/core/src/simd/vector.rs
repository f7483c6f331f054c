//! Lanes that are SIMD registers.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::{Simd, prelude::*};

use super::Lanes;

/// The most lanes of any vector. Buffers are padded by this, so that loops need no tail.
pub const WIDEST: usize = 16;

pub trait Vector: Lanes {
    type Simd: Simd;
    const LEN: usize;
    /// The 32-bit words that a lane takes.
    const WORDS: usize;

    fn zero(simd: Self::Simd) -> Self;
    fn simd(self) -> Self::Simd;
    /// Reads the first `LEN` values. Lanes past the end of `values` are zero.
    fn load(simd: Self::Simd, values: &[f64]) -> Self;
    /// Reads `WORDS` for each lane, of which the first counts.
    fn load_words(simd: Self::Simd, words: &[u32]) -> Self::Word;
    /// Overwrites the first `LEN` values.
    fn store(self, values: &mut [f64]);
}

#[derive(Clone, Copy)]
pub struct Single<S: Simd>(pub S::f32s);

#[derive(Clone, Copy)]
pub struct Double<S: Simd>(pub S::f64s);

macro_rules! operators {
    ($lanes:ident: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for $lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Simd> $trait<f64> for $lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}
operators!(Single: Add add, Sub sub, Mul mul, Div div);
operators!(Double: Add add, Sub sub, Mul mul, Div div);

macro_rules! float_methods {
    ($floats:ident) => {
        type Word = S::u32s;

        #[inline(always)]
        fn constant(self, value: f64) -> Self {
            Self(S::$floats::splat(self.simd(), value as _))
        }
        #[inline(always)]
        fn word(self, value: u32) -> S::u32s {
            S::u32s::splat(self.simd(), value)
        }
        #[inline(always)]
        fn mul_add(self, factor: Self, term: Self) -> Self {
            Self(self.0.mul_add(factor.0, term.0))
        }
        #[inline(always)]
        fn floor(self) -> Self {
            Self(self.0.floor())
        }
        #[inline(always)]
        fn sqrt(self) -> Self {
            Self(self.0.sqrt())
        }
        #[inline(always)]
        fn min(self, other: Self) -> Self {
            Self(self.0.min(other.0))
        }
        #[inline(always)]
        fn max(self, other: Self) -> Self {
            Self(self.0.max(other.0))
        }
    };
}

impl<S: Simd> Lanes for Single<S> {
    float_methods!(f32s);

    #[inline(always)]
    fn to_word(self) -> S::u32s {
        self.0.to_int::<S::i32s>().bitcast()
    }
    #[inline(always)]
    fn from_word(word: S::u32s) -> Self {
        Self(word.bitcast::<S::i32s>().to_float())
    }
}

/// From here to twice this, a double's low 32 bits count whole numbers.
const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// A lane's word is its low half; the high half is junk. That keeps hashing to 32-bit multiplies,
/// and conversions to operations that every instruction set has.
impl<S: Simd> Lanes for Double<S> {
    float_methods!(f64s);

    #[inline(always)]
    fn to_word(self) -> S::u32s {
        (self.0 + 1.5 * TWO_TO_52).bitcast()
    }
    #[inline(always)]
    fn from_word(word: S::u32s) -> Self {
        let bias = TWO_TO_52 + (1u64 << 31) as f64;
        let biased = (word.bitcast::<S::u64s>() & u64::from(u32::MAX)) ^ bias.to_bits();
        Self(biased.bitcast::<S::f64s>() - bias)
    }
}

impl<S: Simd> Vector for Single<S> {
    type Simd = S;
    const LEN: usize = S::f32s::LEN;
    const WORDS: usize = 1;

    #[inline(always)]
    fn load_words(simd: S, words: &[u32]) -> S::u32s {
        S::u32s::from_slice(simd, &words[..S::u32s::LEN])
    }

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self(S::f32s::splat(simd, 0.0))
    }
    #[inline(always)]
    fn simd(self) -> S {
        self.0.token()
    }
    #[inline(always)]
    fn load(simd: S, values: &[f64]) -> Self {
        let [low, high] = halves(simd, values);
        Self(low.narrow(high))
    }
    #[inline(always)]
    fn store(self, values: &mut [f64]) {
        let (low, high) = self.0.widen();
        Double::<S>(low).store(values);
        Double::<S>(high).store(&mut values[Self::LEN / 2..]);
    }
}

impl<S: Simd> Vector for Double<S> {
    type Simd = S;
    const LEN: usize = S::f64s::LEN;
    const WORDS: usize = 2;

    #[inline(always)]
    fn load_words(simd: S, words: &[u32]) -> S::u32s {
        S::u32s::from_slice(simd, &words[..S::u32s::LEN])
    }

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self(S::f64s::splat(simd, 0.0))
    }
    #[inline(always)]
    fn simd(self) -> S {
        self.0.token()
    }
    #[inline(always)]
    fn load(simd: S, values: &[f64]) -> Self {
        match values.get(..Self::LEN) {
            Some(values) => Self(S::f64s::from_slice(simd, values)),
            None => Self(S::f64s::from_slice(simd, &padded(values)[..Self::LEN])),
        }
    }
    #[inline(always)]
    fn store(self, values: &mut [f64]) {
        self.0.store_slice(&mut values[..Self::LEN]);
    }
}

#[inline(never)]
fn padded(values: &[f64]) -> [f64; WIDEST] {
    std::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0))
}

#[inline(always)]
fn halves<S: Simd>(simd: S, values: &[f64]) -> [S::f64s; 2] {
    [Double::load(simd, values).0, Double::load(simd, values.get(S::f64s::LEN..).unwrap_or(&[])).0]
}

impl<S: Simd> Single<S> {
    /// Subtracts in doubles, where nearly equal numbers keep their difference.
    #[inline(always)]
    pub fn difference(simd: S, to: &[f64], from: &[f64]) -> Self {
        let (to, from) = (halves(simd, to), halves(simd, from));
        Self((to[0] - from[0]).narrow(to[1] - from[1]))
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(S::f32s::splat(simd, value))
    }

    #[inline(always)]
    pub fn read(simd: S, values: &[f32]) -> Self {
        Self(S::f32s::from_slice(simd, &values[..Self::LEN]))
    }

    #[inline(always)]
    pub fn write(self, values: &mut [f32]) {
        self.0.store_slice(&mut values[..Self::LEN]);
    }

    /// Writes four channels, each from 0 to 1, as RGBA8 texels.
    #[inline(always)]
    pub fn write_texels(channels: [Self; 4], texels: &mut [u32]) {
        let mut packed = channels[0].word(0);
        for channel in 0..4 {
            let level = channels[channel].saturate().mul_add(channels[0].constant(255.0), channels[0].constant(0.5));
            packed |= level.to_word() << (8 * channel as u32);
        }
        packed.store_slice(&mut texels[..Self::LEN]);
    }
}
