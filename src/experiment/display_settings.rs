//! Display options that a link can set. None of them affects a result.

use serde::{Deserialize, Serialize};

/// The page's display options, for use in a classroom.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(default)]
pub struct DisplaySettings {
    /// A heading, as plain text.
    pub title: Option<String>,
    /// Plain text under the heading.
    pub note: Option<String>,
    /// The controls to hide.
    pub hide: Vec<Control>,
    /// The only section to show.
    pub section: Option<Section>,
    /// The lesson whose steps are shown.
    pub lesson: Option<Lesson>,
    /// The learner whose lab replaces the sections.
    pub lab: Option<Lab>,
    /// The questions of an exercise, one on each line.
    pub questions: Option<String>,
    /// The name of the student who hands the link in.
    pub student: Option<String>,
    /// The student's answers, one on each line.
    pub answer: Option<String>,
    /// The name of the file that the link stands for.
    #[serde(rename = "name")]
    pub file_name: Option<String>,
    /// Whether text and markers are enlarged.
    pub projector: bool,
}

/// A control, or a group of related controls, that a link can hide.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    Open,
    Samples,
    Link,
    Export,
    Columns,
    Preset,
    Seed,
    Threshold,
    Prototypes,
    Flip,
    MapSize,
    Shapes,
    Settings,
    Rows,
}

/// A section of the page.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    Data,
    Filter,
    Map,
    Rules,
}

/// A screen on which one learner is stepped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Lab {
    Filter,
    Map,
    Rules,
}

/// A lesson's identifier. Its text is in the front end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Lesson {
    PerfectScore,
    WrongLabels,
    Prototypes,
    ReadingAMap,
    MixedShapes,
    LvqUpdate,
    TwistedMap,
    FuzzyMembership,
}
