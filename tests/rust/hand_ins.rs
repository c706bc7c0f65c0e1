//! `siftmap check`, and the links that it finds in a text.

use std::fs;

use siftmap::view::extract_links;

use crate::command::{parse_json, run_command};
use crate::common::read_column;

fn create_hand_in(fragment: &str) -> String {
    let report = parse_json(&run_command(&["run", fragment]));
    format!("https://example.org/{}", report["link"].as_str().unwrap())
}

#[test]
fn each_link_gets_a_row_even_after_a_bad_one() {
    let first = create_hand_in("#sample=iris&map.width=5&student=first&answer=a%2C%20b");
    let copy = create_hand_in("#sample=iris&map.width=5&student=%3D1%2B1");
    let forged = first.replace("map.width=5", "map.width=6");
    let truncated = &first[..first.len() - 8];
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [&first, truncated, "not a link", &copy, &forged].join("\n")).unwrap();

    let csv = run_command(&["check", file.path().to_str().unwrap(), "--exercise", "#sample=iris"]);
    assert_eq!(read_column(&csv, "student"), ["first", "", "", "'=1+1", "first"]);
    assert_eq!(read_column(&csv, "answer")[0], "a, b");
    assert_eq!(read_column(&csv, "matches"), ["true", "", "", "true", "false"]);
    assert_eq!(read_column(&csv, "same_as"), ["4", "", "", "1", ""]);
    assert_eq!(read_column(&csv, "changes")[4], "map.width=6");
    let errors = read_column(&csv, "error");
    assert!(errors[1].contains("cut short"), "{}", errors[1]);
    assert_ne!(errors[2], "");
    assert_eq!(parse_json(&run_command(&["run", &forged]))["matches"], false);
}

#[test]
fn links_are_found_in_running_text() {
    let text = "Hello,\nmine is (https://example.org/#sample=iris).\nAnd <https://example.org/#n=9&answer=a.>, or\nhttps://example.org/#n=9&answer=b..\nBye";
    let expected = [
        "https://example.org/#sample=iris",
        "https://example.org/#n=9&answer=a.",
        "https://example.org/#n=9&answer=b.",
    ];
    assert_eq!(extract_links(text), expected);
}
