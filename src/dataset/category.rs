//! Categorical columns. Spellings with the same normalized form are merged into one level.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::letter_case::is_case_significant;
use crate::error::Result;
use crate::math::{argmax, find_true_indices};
use crate::table::{ColumnReader, RecordBatch, Table, is_missing, is_missing_number, normalize_category};

/// The code of a missing value.
pub const MISSING: u16 = u16::MAX;
/// The level of the unticked cells of a tick box.
const BLANK_LEVEL: &str = "blank";

/// The levels of a column and the level of each row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CategoricalColumn {
    /// The distinct values in natural order, each in its most frequent spelling.
    pub levels: Vec<String>,
    /// For each row, an index into `levels` or [`MISSING`].
    pub codes: Vec<u16>,
}

/// A spelling that was merged into a level with a different spelling.
pub(super) struct MergedSpelling<'a> {
    pub spelling: &'a str,
    pub level: &'a str,
}

/// An interned string and its normalized form.
struct NormalizedEntry<'a> {
    key: Cow<'a, str>,
    id: usize,
    entry: InternedString<'a>,
}

impl CategoricalColumn {
    /// Derives the levels from the strings in `interner`, and also returns the spellings that were merged. With
    /// `match_case`, spellings that differ in letter case remain separate, as they do if [`is_case_significant`].
    ///
    /// # Errors
    /// The error of `check_level_count`, which must reject any count that exceeds [`MISSING`].
    pub(super) fn from_interner<'a>(
        interner: &StringInterner<'a>,
        match_case: bool,
        check_level_count: impl FnOnce(usize) -> Result<()>,
    ) -> Result<(Self, Vec<MergedSpelling<'a>>)> {
        // Among numbers, a word such as "NA" is a missing value and not a level.
        let texts = interner.entries.iter().map(|entry| entry.text);
        let has_numbers = texts.clone().any(|text| !is_missing_number(text));
        let is_numeric = has_numbers
            && texts
                .clone()
                .all(|text| is_missing_number(text) || text.parse::<f64>().is_ok());
        let is_level = |text: &str| {
            if is_numeric {
                !is_missing_number(text)
            } else {
                !is_missing(text)
            }
        };
        let entries = interner
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| is_level(entry.text));
        // Free text is rejected below; its spellings need no analysis.
        let match_case = match_case
            || (interner.entries.len() < usize::from(MISSING)
                && is_case_significant(entries.clone().map(|(_, entry)| (entry.text, entry.count))));
        let mut normalized_entries: Vec<NormalizedEntry> = entries
            .map(|(id, &entry)| NormalizedEntry {
                key: normalize_category(entry.text, match_case),
                id,
                entry,
            })
            .collect();
        // Among equally frequent spellings, the descending order prefers lowercase.
        normalized_entries.sort_by(|left, right| {
            compare_naturally(&left.key, &right.key).then(right.entry.text.cmp(left.entry.text))
        });
        let equivalence_classes = normalized_entries.chunk_by(|left, right| left.key == right.key);
        check_level_count(equivalence_classes.clone().count())?;

        let mut levels = Vec::new();
        let mut merged_spellings = Vec::new();
        let mut code_of_id = vec![MISSING; interner.entries.len()];
        for members in equivalence_classes {
            let mode_index = argmax(members.iter().map(|member| member.entry.count));
            let level = members[mode_index].entry.text;
            for member in members {
                code_of_id[member.id] = levels.len() as u16;
                if member.entry.text != level {
                    merged_spellings.push(MergedSpelling {
                        spelling: member.entry.text,
                        level,
                    });
                }
            }
            levels.push(level.to_owned());
        }
        Ok((
            Self {
                levels,
                codes: remap_ids(&interner.ids, &code_of_id),
            },
            merged_spellings,
        ))
    }

    /// If there is one level, as in a tick box, makes the blank cells of `interner` a second level that precedes it.
    pub(super) fn add_blank_level(&mut self, interner: &StringInterner) {
        let Some(&blank_id) = interner.id_of_cell.get("").filter(|_| self.levels.len() == 1) else {
            return;
        };
        self.levels.insert(0, BLANK_LEVEL.to_owned());
        for (code, &id) in self.codes.iter_mut().zip(&interner.ids) {
            *code = if id == blank_id { 0 } else { code.saturating_add(1) };
        }
    }

    /// Encodes the strings in `interner` with the given `levels`, preferring a case-sensitive match. Also returns the
    /// rows with an unseen value, whose code is [`MISSING`].
    pub fn with_known_levels(levels: &[String], interner: StringInterner) -> (Self, Vec<usize>) {
        let case_sensitive_codes = index_levels(levels, true);
        let case_insensitive_codes = index_levels(levels, false);
        let is_tick_box = matches!(levels, [first, _] if first == BLANK_LEVEL);
        let code_of_id: Vec<Option<u16>> = interner
            .entries
            .iter()
            .map(|entry| {
                let text = if entry.text.is_empty() && is_tick_box {
                    BLANK_LEVEL
                } else {
                    entry.text
                };
                let code = case_sensitive_codes
                    .get(&*normalize_category(text, true))
                    .or_else(|| case_insensitive_codes.get(&*normalize_category(entry.text, false)));
                code.copied().or(is_missing(entry.text).then_some(MISSING))
            })
            .collect();
        let row_codes = interner.ids.iter().map(|&id| code_of_id[id as usize]);
        let unseen_rows = find_true_indices(row_codes.clone().map(|code| code.is_none()));
        let codes = row_codes.map(|code| code.unwrap_or(MISSING)).collect();
        (
            Self {
                levels: levels.to_vec(),
                codes,
            },
            unseen_rows,
        )
    }

    /// Counts the rows of each level.
    pub fn count_levels(&self) -> Vec<usize> {
        count_codes(&self.codes, self.levels.len())
    }
}

/// Counts the occurrences in `codes` of each code below `level_count`, skipping [`MISSING`].
///
/// # Panics
/// If any other code is `level_count` or greater.
#[inline(never)]
pub fn count_codes(codes: &[u16], level_count: usize) -> Vec<usize> {
    let mut counts = vec![0; level_count];
    for &code in codes {
        if code != MISSING {
            counts[usize::from(code)] += 1;
        }
    }
    counts
}

/// Assigns consecutive IDs to the distinct trimmed cells of a column, in order of first occurrence.
pub struct StringInterner<'a> {
    /// The ID of each row's cell.
    pub ids: Vec<u32>,
    /// Indexed by ID.
    entries: Vec<InternedString<'a>>,
    /// Has both trimmed and untrimmed cells as keys, so that a repeated cell is not trimmed again.
    id_of_cell: foldhash::HashMap<&'a str, u32>,
}

#[derive(Clone, Copy)]
struct InternedString<'a> {
    text: &'a str,
    count: usize,
}

impl<'a> StringInterner<'a> {
    pub(super) fn with_capacity(row_count: usize) -> Self {
        Self {
            ids: Vec::with_capacity(row_count),
            entries: Vec::new(),
            id_of_cell: Default::default(),
        }
    }

    pub(super) fn from_cells(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut interner = Self::with_capacity(0);
        for cell in cells {
            interner.push_cell(cell);
        }
        interner
    }

    #[inline(always)]
    fn push_cell(&mut self, cell: &'a str) {
        let id = self
            .id_of_cell
            .get(cell)
            .copied()
            .unwrap_or_else(|| self.insert_cell(cell));
        self.entries[id as usize].count += 1;
        self.ids.push(id);
    }

    /// Interns every cell of `column`.
    pub(super) fn read(table: &'a Table, column: usize) -> Self {
        let mut interner = Self::with_capacity(table.row_count());
        table.scan_columns(&mut [(column, &mut interner)]);
        interner
    }

    /// Adds `cell` to `id_of_cell` and returns its ID, which is new unless the trimmed cell has one.
    #[inline(never)]
    fn insert_cell(&mut self, cell: &'a str) -> u32 {
        let text = cell.trim();
        let id = *self.id_of_cell.entry(text).or_insert_with(|| {
            self.entries.push(InternedString { text, count: 0 });
            self.entries.len() as u32 - 1
        });
        self.id_of_cell.insert(cell, id);
        id
    }
}

impl<'a> ColumnReader<'a> for StringInterner<'a> {
    #[inline(never)]
    fn read_batch(&mut self, batch: &RecordBatch<'a>, field_index: usize) {
        for cell in batch.column(field_index) {
            self.push_cell(cell);
        }
    }
}

/// Maps the normalized form of each of `levels` to its code.
fn index_levels(levels: &[String], match_case: bool) -> foldhash::HashMap<Cow<'_, str>, u16> {
    levels
        .iter()
        .map(|level| normalize_category(level, match_case))
        .zip(0..)
        .collect()
}

#[inline(never)]
fn remap_ids(ids: &[u32], code_of_id: &[u16]) -> Vec<u16> {
    ids.iter().map(|&id| code_of_id[id as usize]).collect()
}

/// Orders finite numbers by value, followed by all other keys in lexicographic order.
fn compare_naturally(left: &str, right: &str) -> Ordering {
    let parse_key = |key: &str| {
        key.parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
            .unwrap_or(f64::INFINITY)
    };
    parse_key(left).total_cmp(&parse_key(right)).then(left.cmp(right))
}
