//! Forward-mode derivatives, so that one formula gives a height and its slope.

use std::ops::{Add, Mul};

use super::Lanes;

/// A value and its gradient. `D` is 3, or 0 where only the value is wanted.
#[derive(Clone, Copy)]
pub struct Dual<L, const D: usize> {
    pub value: L,
    pub gradient: [L; D],
}

impl<L: Lanes, const D: usize> Dual<L, D> {
    #[inline(always)]
    pub fn flat(value: L) -> Self {
        Self { value, gradient: [value.constant(0.0); D] }
    }

    /// A function of `self` that has this value and this derivative here.
    #[inline(always)]
    fn chain(mut self, value: L, derivative: L) -> Self {
        self.value = value;
        for axis in 0..D {
            self.gradient[axis] = self.gradient[axis] * derivative;
        }
        self
    }

    #[inline(always)]
    pub fn scale(self, factor: L) -> Self {
        self.chain(self.value * factor, factor)
    }

    #[inline(always)]
    pub fn shift(self, term: L) -> Self {
        Self { value: self.value + term, ..self }
    }

    #[inline(always)]
    pub fn scale_add(self, factor: L, mut sum: Self) -> Self {
        sum.value = self.value.mul_add(factor, sum.value);
        for axis in 0..D {
            sum.gradient[axis] = self.gradient[axis].mul_add(factor, sum.gradient[axis]);
        }
        sum
    }

    #[inline(always)]
    pub fn square(self) -> Self {
        self.chain(self.value * self.value, self.value + self.value)
    }

    /// The absolute value with its kink rounded over about `width`.
    #[inline(always)]
    pub fn soft_abs(self, width: f64) -> Self {
        let value = self.value.mul_add(self.value, self.value.constant(width * width)).sqrt();
        self.chain(value, self.value / value)
    }

    /// A smooth step from 0 to 1, centred on zero and about `width` to either side.
    #[inline(always)]
    pub fn soft_step(self, width: f64) -> Self {
        let x = self.value;
        let inverse = x.constant(1.0) / x.mul_add(x, x.constant(width * width)).sqrt();
        self.chain(x * inverse * 0.5 + 0.5, inverse * inverse * inverse * (0.5 * width * width))
    }

    /// A bump of height 1 at zero that has fallen to a half at `width`.
    #[inline(always)]
    pub fn bell(self, width: f64) -> Self {
        let x = self.value * (1.0 / width);
        let value = x.constant(1.0) / x.mul_add(x, x.constant(1.0));
        self.chain(value, value * value * x * (-2.0 / width))
    }

    /// Given `self` sampled at a point moved by `displacement`, takes the gradient at the unmoved point.
    #[inline(always)]
    pub fn displaced(self, displacement: [Self; 3]) -> Self {
        let mut result = self;
        for axis in 0..D {
            for moved in 0..D {
                result.gradient[axis] =
                    self.gradient[moved].mul_add(displacement[moved].gradient[axis], result.gradient[axis]);
            }
        }
        result
    }
}

impl<L: Lanes, const D: usize> Add for Dual<L, D> {
    type Output = Self;
    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        self.value = self.value + other.value;
        for axis in 0..D {
            self.gradient[axis] = self.gradient[axis] + other.gradient[axis];
        }
        self
    }
}

impl<L: Lanes, const D: usize> Mul for Dual<L, D> {
    type Output = Self;
    #[inline(always)]
    fn mul(mut self, other: Self) -> Self {
        for axis in 0..D {
            self.gradient[axis] = self.gradient[axis].mul_add(other.value, self.value * other.gradient[axis]);
        }
        self.value = self.value * other.value;
        self
    }
}

impl<L: Lanes, const D: usize> Add<f64> for Dual<L, D> {
    type Output = Self;
    #[inline(always)]
    fn add(self, term: f64) -> Self {
        self.shift(self.value.constant(term))
    }
}

impl<L: Lanes, const D: usize> Mul<f64> for Dual<L, D> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self.scale(self.value.constant(factor))
    }
}
