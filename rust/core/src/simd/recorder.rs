//! Lanes that compute nothing, and print what is done to them as GLSL statements.

use std::cell::RefCell;
use std::fmt::{Display, Formatter, Write};
use std::ops::{Add, BitXor, Div, Mul, Shl, Sub};

use super::{Dual, Lanes};

#[derive(Default)]
pub struct Tape {
    statements: RefCell<(String, usize)>,
}

/// The block of GLSL that does what `body` does.
pub fn record(body: impl FnOnce(&Tape)) -> String {
    let tape = Tape::default();
    body(&tape);
    format!("{{\n{}}}", tape.statements.into_inner().0)
}

/// A variable of the block: a `float` if `REAL`, else a `uint`.
#[derive(Clone, Copy)]
pub struct Variable<'a, const REAL: bool> {
    tape: &'a Tape,
    index: usize,
}

pub type Real<'a> = Variable<'a, true>;
type Word<'a> = Variable<'a, false>;

impl<const REAL: bool> Display for Variable<'_, REAL> {
    fn fmt(&self, formatter: &mut Formatter) -> std::fmt::Result {
        write!(formatter, "v{}", self.index)
    }
}

impl Tape {
    /// A new variable with the value that `expression` has at this point.
    pub fn read<const REAL: bool>(&self, expression: impl Display) -> Variable<'_, REAL> {
        let (text, count) = &mut *self.statements.borrow_mut();
        *count += 1;
        writeln!(text, "{} v{count} = {expression};", if REAL { "float" } else { "uint" }).expect("a string grows");
        Variable { tape: self, index: *count }
    }

    pub fn read_vector<const REAL: bool, const N: usize>(&self, name: &str) -> [Variable<'_, REAL>; N] {
        std::array::from_fn(|index| self.read(format_args!("{name}[{index}]")))
    }

    /// From a `vec4` with the value in `w`.
    pub fn read_dual(&self, name: &str) -> Dual<Real<'_>, 3> {
        let [x, y, z, value] = self.read_vector(name);
        Dual { value, gradient: [x, y, z] }
    }

    pub fn write_vector<const N: usize>(&self, name: &str, values: [Real; N]) {
        let values = values.map(|value| value.to_string()).join(", ");
        writeln!(self.statements.borrow_mut().0, "{name} = vec{N}({values});").expect("a string grows");
    }

    pub fn write_dual(&self, name: &str, Dual { value, gradient: [x, y, z] }: Dual<Real, 3>) {
        self.write_vector(name, [x, y, z, value]);
    }
}

macro_rules! operators {
    ($kind:ident, $other:ty, $format:literal: $($trait:ident $method:ident $sign:literal),*) => {$(
        impl<'a> $trait<$other> for $kind<'a> {
            type Output = Self;
            fn $method(self, other: $other) -> Self {
                self.tape.read(format_args!($format, self, $sign, other))
            }
        }
    )*};
}
operators!(Real, Real<'a>, "{} {} {}": Add add "+", Sub sub "-", Mul mul "*", Div div "/");
operators!(Real, f64, "{} {} {:e}": Add add "+", Mul mul "*");
operators!(Word, Word<'a>, "{} {} {}": Add add "+", BitXor bitxor "^");
operators!(Word, u32, "{} {} {}u": Add add "+", Mul mul "*", Shl shl "<<");

impl<'a> Lanes for Real<'a> {
    type Word = Word<'a>;

    fn constant(self, value: f64) -> Self {
        self.tape.read(format_args!("{value:e}"))
    }
    fn word(self, value: u32) -> Word<'a> {
        self.tape.read(format_args!("{value}u"))
    }
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self.tape.read(format_args!("fma({self}, {factor}, {term})"))
    }
    fn floor(self) -> Self {
        self.tape.read(format_args!("floor({self})"))
    }
    fn sqrt(self) -> Self {
        self.tape.read(format_args!("sqrt({self})"))
    }
    fn min(self, other: Self) -> Self {
        self.tape.read(format_args!("min({self}, {other})"))
    }
    fn max(self, other: Self) -> Self {
        self.tape.read(format_args!("max({self}, {other})"))
    }
    fn to_word(self) -> Word<'a> {
        self.tape.read(format_args!("uint(int({self}))"))
    }
    fn from_word(word: Word<'a>) -> Self {
        word.tape.read(format_args!("float(int({word}))"))
    }
}
