//! Stratified group k-fold assignment for cross-validation.

use std::cmp::Reverse;

use super::random::Seed;
use super::sorting::sort_by_f64_key;
use super::statistics::argmax;

/// Returns the fold index of each row. Rows with equal `group_ids` get the same fold, and each class of `labels` is
/// distributed over the folds as evenly as the groups allow.
pub fn assign_stratified_folds(labels: &[u16], group_ids: &[u32], fold_count: usize, seed: Seed) -> Vec<usize> {
    let class_count = labels.iter().max().map_or(0, |&max_label| usize::from(max_label) + 1);
    let mut sorted_rows: Vec<usize> = (0..labels.len()).collect();
    sort_by_f64_key(&mut sorted_rows, |&row| group_ids[row].into());
    let mut groups: Vec<&[usize]> = sorted_rows.chunk_by(|&a, &b| group_ids[a] == group_ids[b]).collect();
    seed.to_rng().shuffle(&mut groups);
    // The assignment is greedy, so the largest groups go first and the smallest correct the imbalance.
    sort_by_f64_key(&mut groups, |group| -(group.len() as f64));

    let mut class_counts = vec![vec![0_u64; class_count]; fold_count];
    let mut fold_sizes = vec![0; fold_count];
    let mut fold_of_row = vec![0; labels.len()];
    for group in groups {
        // Select the fold with the fewest rows of the group's classes; on a tie, the smallest fold.
        let fold = argmax(class_counts.iter().zip(&fold_sizes).map(|(counts, &fold_size)| {
            let same_class_count: u64 = group.iter().map(|&row| counts[usize::from(labels[row])]).sum();
            Reverse((same_class_count, fold_size))
        }));
        fold_sizes[fold] += group.len();
        for &row in group {
            class_counts[fold][usize::from(labels[row])] += 1;
            fold_of_row[row] = fold;
        }
    }
    fold_of_row
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_preserve_class_proportions() {
        let labels = [vec![0; 90], vec![1; 10]].concat();
        let group_ids: Vec<u32> = (0..100).collect();
        let fold_of_row = assign_stratified_folds(&labels, &group_ids, 5, Seed::new(1));
        let (majority_folds, minority_folds) = fold_of_row.split_at(90);
        for fold in 0..5 {
            let count_rows = |folds: &[usize]| folds.iter().filter(|&&row_fold| row_fold == fold).count();
            assert_eq!(count_rows(majority_folds), 18, "fold {fold}");
            assert_eq!(count_rows(minority_folds), 2, "fold {fold}");
        }
    }

    #[test]
    fn each_group_stays_in_one_fold() {
        let labels: Vec<u16> = (0..120).map(|row| row % 2).collect();
        let group_ids: Vec<u32> = (0..120).map(|row| row % 7).collect();
        let fold_of_row = assign_stratified_folds(&labels, &group_ids, 3, Seed::new(1));
        for row in 7..120 {
            assert_eq!(fold_of_row[row], fold_of_row[row - 7], "row {row}");
        }
        for fold in 0..3 {
            assert!(fold_of_row.contains(&fold), "fold {fold} is empty");
        }
    }
}
