//! Recognizes the two header rows in which Orange's tab-separated files declare types and roles.

use crate::table::record_index::RecordIndex;
use crate::table::role::Role;

/// The number of records from the column names to the roles.
pub(super) const HEADER_RECORD_COUNT: usize = 3;

/// Returns the declared role of each field, or `None` if `records` lacks Orange's header.
pub(super) fn read_roles(records: &RecordIndex) -> Option<Vec<Option<Role>>> {
    if records.record_count() <= HEADER_RECORD_COUNT {
        return None;
    }
    let roles = (0..records.field_count(0)).map(|field_index| {
        let type_role = match records.field(1, field_index).trim() {
            "continuous" | "c" | "time" | "t" => Role::Number,
            "string" | "text" | "s" => Role::Ignored,
            "discrete" | "d" => Role::Category,
            // A discrete column can list its values.
            levels if levels.contains(' ') => Role::Category,
            _ => return None,
        };
        match records.field(2, field_index).split_whitespace().next() {
            None => Some(Some(type_role)),
            Some("class" | "c") => Some(Some(Role::Label)),
            Some("meta" | "m" | "ignore" | "i" | "weight" | "w") => Some(Some(Role::Ignored)),
            Some(_) => None,
        }
    });
    roles.collect()
}
