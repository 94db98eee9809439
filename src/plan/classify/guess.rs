//! What an operation seems to do, and on what grounds.

use std::fmt;

use crate::vocabulary::verbs::Harm;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Guess {
    pub conclusion: Conclusion,
    pub for_reading: Option<Ground>,
    pub for_changing: Option<Ground>,
    /// Why it is dangerous, if it is a write.
    pub danger: Option<(Harm, Ground)>,
    /// It surely has a verb of change, whatever else speaks for a read.
    pub(super) has_verb_of_change: bool,
    pub(super) adds_only: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Conclusion {
    Reads,
    Changes,
    /// There are no signs, or signs of both.
    #[default]
    Uncertain,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ground {
    Method,
    Status(&'static str),
    Word(Source, String),
    /// A property of the body.
    Property(String),
}

/// Where words stand, from the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Name,
    Summary,
    Path,
    Description,
}

impl Guess {
    /// As in "`search` in its name says that it reads".
    pub fn explain(&self) -> String {
        match (self.conclusion, &self.for_reading, &self.for_changing) {
            (_, None, None) => "nothing says whether it reads or changes data".to_owned(),
            (_, Some(reading), Some(changing)) => {
                format!("{reading} speaks for a read, but {changing} for a change")
            }
            (Conclusion::Uncertain, Some(only), _) | (Conclusion::Uncertain, _, Some(only)) => {
                format!("{only} leaves open whether it reads or changes data")
            }
            (_, Some(reading), _) => format!("{reading} says that it reads"),
            (_, _, Some(changing)) => format!("{changing} says that it changes data"),
        }
    }

    pub fn explain_danger(&self) -> Option<String> {
        let (harm, ground) = self.danger.as_ref()?;
        let harm = match harm {
            Harm::Destroys => "destroys data",
            Harm::Pays => "moves money",
            Harm::Sends => "sends a message",
            Harm::Stops => "stops what is running",
            Harm::Runs => "runs code",
            Harm::Grants => "changes credentials or rights",
        };
        Some(format!("{ground} says that it {harm}"))
    }
}

impl fmt::Display for Ground {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (source, word) = match self {
            Self::Method => return formatter.write_str("its method"),
            Self::Status(status) => return write!(formatter, "its {status} reply"),
            Self::Property(name) => return write!(formatter, "`{name}` in its body"),
            Self::Word(source, word) => (source, word),
        };
        let source = match source {
            Source::Name => "name",
            Source::Summary => "summary",
            Source::Path => "path",
            Source::Description => "description",
        };
        write!(formatter, "`{word}` in its {source}")
    }
}
