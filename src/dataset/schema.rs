//! Assigns a role to each column, from the settings or by inference.

use super::column_profile::ColumnProfile;
use super::label_guess::{has_label_name, rank_label_columns};
use super::label_guess_v1;
use crate::error::{Error, Result, check_range};
use crate::limits;
use crate::math::find_true_indices;
pub(super) use crate::table::Role;
use crate::table::{DataSettings, Table};

/// Maximum number of comma-separated list items that are rejoined into one column name.
const MAX_NAME_PARTS: usize = 8;
/// The number of classes into which a label of amounts is cut by default.
const DEFAULT_BIN_COUNT: usize = 3;
/// The number of other label candidates that are offered.
const MAX_RUNNERS_UP: usize = 3;

/// The role of every column of a table.
#[derive(Clone, Debug)]
pub struct Schema {
    /// One role per column.
    pub roles: Vec<Role>,
    /// For each column, why it is ignored; `None` if it is used or the user chose to ignore it.
    pub ignore_reasons: Vec<Option<&'static str>>,
    /// If the label, or the lack of one, is a guess: the next most likely label columns.
    pub label_alternatives: Option<Vec<usize>>,
    /// The number of classes into which a numeric label is cut.
    pub label_bin_count: Option<usize>,
}

impl Schema {
    /// Applies the roles in `settings` and infers those of the other columns of `table`.
    ///
    /// # Errors
    /// If `settings` names an unknown column, the table has one column, or the likely label has formulas without values.
    pub fn infer(table: &Table, settings: &DataSettings) -> Result<Self> {
        let profiles: Vec<ColumnProfile> = (0..table.column_count())
            .map(|column| ColumnProfile::new(table, column))
            .collect();
        let mut schema = Self {
            roles: profiles.iter().map(|profile| profile.role).collect(),
            ignore_reasons: profiles.iter().map(|profile| profile.ignore_reason).collect(),
            label_alternatives: None,
            label_bin_count: None,
        };
        let role_overrides = [
            (settings.numbers.as_slice(), Role::Number),
            (settings.categories.as_slice(), Role::Category),
            (settings.ignore.as_slice(), Role::Ignored),
            (settings.group.as_slice(), Role::Group),
            (settings.label.as_slice(), Role::Label),
        ];
        let mut is_overridden = vec![false; table.column_count()];
        for (names, role) in role_overrides {
            for column in resolve_column_names(table, names)? {
                schema.set_role(column, role);
                is_overridden[column] = true;
            }
        }
        if settings.label.is_none() && !settings.no_label {
            let candidates = find_true_indices(is_overridden.iter().map(|is_overridden| !is_overridden));
            if settings.version_1
                && let Some(column) = label_guess_v1::guess_label(table, &profiles, &candidates)
            {
                schema.set_role(column, Role::Label);
            } else {
                schema.select_label(table, &profiles, &candidates)?;
            }
        }
        if let Some(label) = schema.find_column(Role::Label) {
            let is_categorical = settings.version_1
                || table.declared_role(label) == Some(Role::Category)
                || resolve_column_names(table, &settings.categories)?.contains(&label);
            let needs_bins = !is_categorical && profiles[label].is_continuous() && !profiles[label].has_class_numbers();
            let bin_count = check_range("bins", settings.bins, 2, limits::MAX_CLASSES)?;
            schema.label_bin_count = bin_count.or(needs_bins.then_some(DEFAULT_BIN_COUNT));
        }
        Ok(schema)
    }

    /// Makes the declared label, or else the most likely of `candidates`, the label column.
    fn select_label(&mut self, table: &Table, profiles: &[ColumnProfile], candidates: &[usize]) -> Result<()> {
        if profiles.len() == 1 {
            return Err(Error::OneColumn);
        }
        let last_column = profiles.len() - 1;
        let is_declared = |column: usize| {
            table.declared_role(column) == Some(Role::Label)
                || (table.is_arff && column == last_column && table.declared_role(column).is_some())
        };
        if let Some(&column) = candidates.iter().find(|&&column| is_declared(column)) {
            self.set_role(column, Role::Label);
            return Ok(());
        }
        let is_uncached_label = |&&column: &&usize| {
            table.has_uncached_formulas
                && profiles[column].is_empty()
                && (column == last_column || has_label_name(&profiles[column]))
        };
        if let Some(&column) = candidates.iter().find(is_uncached_label) {
            return Err(Error::UncachedFormulas(table.column_names()[column].clone()));
        }
        let mut ranking = rank_label_columns(table, profiles, candidates);
        if let Some(column) = ranking.best {
            self.set_role(column, Role::Label);
        }
        ranking.runners_up.truncate(MAX_RUNNERS_UP);
        self.label_alternatives = Some(ranking.runners_up);
        Ok(())
    }

    /// Returns the first column that has `role`.
    pub fn find_column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&candidate| candidate == role)
    }

    fn set_role(&mut self, column: usize, role: Role) {
        self.roles[column] = role;
        self.ignore_reasons[column] = None;
    }
}

/// Returns the indices of the columns in `names`. The command line splits lists at commas, so consecutive items are
/// rejoined if they form a column name that contains commas.
fn resolve_column_names(table: &Table, mut names: &[String]) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    while let Some(first_name) = names.first() {
        let (column, part_count) = match table.find_column(first_name) {
            Ok(column) => (column, 1),
            Err(error) => (2..=names.len().min(MAX_NAME_PARTS))
                .find_map(|part_count| Some((table.find_column(&names[..part_count].join(",")).ok()?, part_count)))
                .ok_or(error)?,
        };
        columns.push(column);
        names = &names[part_count..];
    }
    Ok(columns)
}
