//! Detects the byte order of 16-bit samples that have no header.
//!
//! In the wrong order the low byte acts as the high byte, so adjacent samples differ much more.

/// The rows that are examined, so that detection does not slow down loading.
const MAX_ROW_COUNT: usize = 48;
/// Fewer pairs of adjacent samples than this are not evidence of anything.
const MIN_PAIR_COUNT: u64 = 48;
/// A file with fewer distinct values may be terraces or a mask, which can be smoother in the wrong order.
const MIN_DISTINCT_COUNT: usize = 32;
/// The mean change of the low byte where the high byte changes. It is 85 for steep terrain, and up to 255.
const MIN_CARRY_STEP: u64 = 48;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    /// The format's standard order, unless the samples are clearly in the other.
    #[default]
    Auto,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detection {
    Standard,
    Swapped,
    /// Both orders give plausible terrain.
    Ambiguous,
}

/// `samples` were decoded as big-endian, and are heights in meters.
pub(super) fn detect_hgt_order(samples: &[i16], side: usize) -> Detection {
    let is_void = |sample: i16| sample == i16::MIN || sample.swap_bytes() == i16::MIN;
    let pairs = iter_pairs(samples, side).filter(|pair| !pair.iter().copied().any(is_void));
    let steps = pairs.map(|[a, b]| [a.abs_diff(b), a.swap_bytes().abs_diff(b.swap_bytes())]);
    if is_smoother_swapped(steps) { Detection::Swapped } else { Detection::Standard }
}

/// `samples` were decoded as little-endian, and have no unit.
pub(super) fn detect_r16_order(samples: &[u16], side: usize) -> Detection {
    let steps = iter_pairs(samples, side).map(|[a, b]| [a.abs_diff(b), a.swap_bytes().abs_diff(b.swap_bytes())]);
    let is_smoother = is_smoother_swapped(steps);
    // Values under 256 are also what 8-bit heights give when they are multiplied by 256 and saved as big-endian.
    if !is_smoother && samples.iter().any(|&sample| sample > 0xff) {
        return Detection::Standard;
    }
    let mut is_used = vec![false; 1 << 16];
    // 8-bit heights times 256 are smoother when swapped too, but their low byte never carries into their high byte.
    let (mut carry_count, mut carry_step_sum) = (0, 0);
    for pair in iter_pairs(samples, side) {
        is_used[usize::from(pair[0])] = true;
        let [[high_a, low_a], [high_b, low_b]] = pair.map(u16::to_le_bytes);
        if high_a != high_b {
            carry_count += 1;
            carry_step_sum += u64::from(low_a.abs_diff(low_b));
        }
    }
    if is_used.iter().filter(|&&is_used| is_used).count() < MIN_DISTINCT_COUNT {
        Detection::Standard
    } else if !is_smoother {
        Detection::Ambiguous
    } else if carry_step_sum > MIN_CARRY_STEP * carry_count {
        Detection::Swapped
    } else {
        Detection::Standard
    }
}

/// Horizontally and vertically adjacent samples, in evenly spaced rows.
fn iter_pairs<T: Copy>(samples: &[T], side: usize) -> impl Iterator<Item = [T; 2]> {
    (0..side - 1).step_by(side.div_ceil(MAX_ROW_COUNT)).flat_map(move |y| {
        let (row, next_row) = (&samples[y * side..][..side], &samples[(y + 1) * side..][..side]);
        row.iter().zip(&row[1..]).chain(row.iter().zip(next_row)).map(|(&a, &b)| [a, b])
    })
}

/// Each item is the difference within a pair, in the standard order and in the swapped order.
fn is_smoother_swapped(steps: impl Iterator<Item = [u16; 2]>) -> bool {
    let (pair_count, standard_sum, swapped_sum) =
        steps.fold((0, 0, 0), |(count, standard_sum, swapped_sum): (u64, u64, u64), [standard, swapped]| {
            (count + 1, standard_sum + u64::from(standard), swapped_sum + u64::from(swapped))
        });
    // For noise the ratio is 1, with a standard deviation of about 1 / sqrt(pair_count).
    let min_ratio = (1.0 + 16.0 / (pair_count as f64).sqrt()).max(1.5);
    pair_count >= MIN_PAIR_COUNT && standard_sum as f64 > min_ratio * swapped_sum as f64
}
