//! Batches of unit directions, and the valid range of the heights along them.

use std::ops::RangeInclusive;

use glam::DVec3;

/// Unit directions in the planet's frame, one array for each axis.
#[derive(Clone, Debug, Default)]
pub struct Directions {
    /// All of one length.
    pub axes: [Vec<f64>; 3],
}

impl Directions {
    pub fn with_capacity(count: usize) -> Self {
        Self { axes: [(); 3].map(|_| Vec::with_capacity(count)) }
    }

    #[inline]
    pub fn push(&mut self, direction: DVec3) {
        for (axis, value) in self.axes.iter_mut().zip(direction.to_array()) {
            axis.push(value);
        }
    }

    pub fn view(&self) -> Points<'_> {
        Points([&self.axes[0], &self.axes[1], &self.axes[2]])
    }
}

impl FromIterator<DVec3> for Directions {
    fn from_iter<I: IntoIterator<Item = DVec3>>(source: I) -> Self {
        let source = source.into_iter();
        let mut directions = Self::with_capacity(source.size_hint().0);
        source.for_each(|direction| directions.push(direction));
        directions
    }
}

/// Borrowed [`Directions`]. The three slices have one length.
#[derive(Clone, Copy)]
pub struct Points<'a>(pub [&'a [f64]; 3]);

impl<'a> Points<'a> {
    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> DVec3 {
        DVec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = DVec3> + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }
}

/// The heights that any ground may have: it never reaches the centre.
pub fn possible_heights(radius: f64) -> RangeInclusive<f64> {
    -0.99 * radius..=9.0 * radius
}
