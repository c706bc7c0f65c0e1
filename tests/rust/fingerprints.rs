//! Pins the results of links that together reach every learner. A change to a fingerprint is a change to users' results.

use crate::command::{parse_json, run_command};

/// Each link's fragment with its fingerprint.
const EXPECTED_FINGERPRINTS: [(&str, &str); 12] = [
    ("sample=two-regions", "9ae9a40a381e"),
    ("sample=iris&preset=paper", "4474612bbb79"),
    ("sample=wisconsin&rules.balance=true", "4d483e6340f1"),
    ("sample=half-ball", "aa206d980a3e"),
    (
        "sample=moons&rules.shapes=bicentral&rules.rotate=true&seed=7",
        "f474b48e9521",
    ),
    ("sample=votes&rules.shapes=all&flip=0.1", "a970d8885be8"),
    ("sample=wine&no-label=true", "b587f425faf4"),
    (
        "sample=wine&rules.shapes=conical,norm-difference&rules.norm=1.5&map.training=online",
        "52b4e1fb78b6",
    ),
    (
        "sample=iris&rows.keep=71&rows.remove=1,2&rows.relabel=84:virginica",
        "a5accd0af582",
    ),
    ("sample=balance", "2710afa759b1"),
    ("sample=mushroom", "75f63ebbb950"),
    ("sample=satellite", "81b4107eb9f6"),
];

#[test]
fn links_give_the_pinned_fingerprints() {
    for (fragment, expected) in EXPECTED_FINGERPRINTS {
        let link = format!("#{fragment}");
        let report = parse_json(&run_command(&["run", &link]));
        assert_eq!(report["fingerprint"], expected, "{link}");
    }
}
