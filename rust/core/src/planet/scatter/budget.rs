//! Divides memory among layers.

/// Shares out all of `bytes`. Those that want little get what they want, and the rest get equal parts.
pub fn share_out(mut bytes: usize, wants: &[usize]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..wants.len()).collect();
    order.sort_by_key(|&index| wants[index]);
    let mut shares = vec![0; wants.len()];
    for (served, index) in order.into_iter().enumerate() {
        shares[index] = wants[index].min(bytes / (wants.len() - served));
        bytes -= shares[index];
    }
    shares.iter().map(|share| share + bytes / wants.len()).collect()
}
