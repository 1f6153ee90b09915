//! Zones: what is restricted, where, between which heights and when.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Coord, Schedule};

/// One published record: a restriction on one or more volumes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    /// The publisher's identifier, or one made from the record's place in its file.
    pub id: String,
    /// The publisher's name for it; may be empty.
    pub name: String,
    /// The publisher's classes and reasons (`CTR`, `D`, `AIR_TRAFFIC`), by which users select it.
    pub classes: Vec<String>,
    /// The publisher's message or conditions; may be empty.
    pub message: String,
    /// What a drone may do here.
    pub restriction: Restriction,
    /// Where the restriction holds.
    pub volumes: Vec<Volume>,
    /// When the restriction holds.
    pub schedule: Schedule,
    /// The file that it was read from, as the user named it. From here on, the fields are stored
    /// apart, since pickles of format 1 end here.
    #[serde(skip)]
    pub file: Option<Arc<str>>,
    /// The publisher's conditions, where they differ from its message; may be empty.
    #[serde(skip)]
    pub conditions: String,
    /// Whom to ask for leave, and how; may be empty.
    #[serde(skip)]
    pub contact: String,
    /// What a permit makes of it.
    #[serde(skip)]
    pub leave: Leave,
}

/// What a permit makes of a zone. It stands beside other zones for all that the permit leaves out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Leave {
    /// There is no permit.
    #[default]
    None,
    /// The zone as it was published, which the permits in these words open.
    Granted(Arc<str>),
    /// A part of such a zone that they do not open.
    Withheld,
}

impl Zone {
    /// A zone of `restriction` over `outline`, from the ground up, at all times.
    pub fn new(id: impl Into<String>, restriction: Restriction, outline: Outline) -> Self {
        Self {
            id: id.into(),
            restriction,
            volumes: vec![Volume::unlimited(outline)],
            ..Self::default()
        }
    }

    /// Whether `selector` is this zone's identifier, name, restriction or a class, in any case.
    /// `FILE#ID` selects only the zone of that file, which is named as it was when it was read.
    pub fn answers_to(&self, selector: &str) -> bool {
        let selector = selector.trim();
        let is = |text: &String| !text.is_empty() && text.trim().eq_ignore_ascii_case(selector);
        is(&self.id)
            || is(&self.name)
            || self.classes.iter().any(is)
            || Restriction::from_code(selector) == Some(self.restriction)
            || self
                .file
                .as_deref()
                .and_then(|file| selector.strip_prefix(file.trim())?.strip_prefix('#'))
                == Some(self.id.trim())
    }

    /// Whether `selector` is one that it [answers to](Self::answers_to), or names its file.
    pub fn answers_to_or_is_from(&self, selector: &str) -> bool {
        self.answers_to(selector) || self.is_from(selector)
    }

    /// The permits that open it, in words, if any do.
    pub fn permit(&self) -> Option<&str> {
        if let Leave::Granted(words) = &self.leave { Some(words) } else { None }
    }

    /// Whether it was read from the file `name`. Leading folders may be left out of either name.
    pub fn is_from(&self, name: &str) -> bool {
        self.file.as_deref().is_some_and(|file| {
            let [file, named] =
                [file, name.trim()].map(|it| Path::new(it.trim_start_matches("./")));
            named.file_name().is_some() && (file.ends_with(named) || named.ends_with(file))
        })
    }
}

/// What a drone may do in a zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Restriction {
    /// No flight.
    Prohibited,
    /// Flight needs an authorisation.
    AuthorisationRequired,
    /// Flight has conditions, usually given as prose.
    Conditional,
    /// The file does not say, so the zone blocks.
    #[default]
    Unclassified,
    /// For information only.
    NoRestriction,
    /// The flight must stay inside. Several inclusion zones intersect.
    Inclusion,
}

impl Restriction {
    const ALL: [Self; 6] = [
        Self::Prohibited,
        Self::AuthorisationRequired,
        Self::Conditional,
        Self::Unclassified,
        Self::NoRestriction,
        Self::Inclusion,
    ];

    /// The code in files and JSON output: ED-269's where it has one.
    pub const fn code(self) -> &'static str {
        match self {
            Self::Prohibited => "PROHIBITED",
            Self::AuthorisationRequired => "REQ_AUTHORISATION",
            Self::Conditional => "CONDITIONAL",
            Self::Unclassified => "UNCLASSIFIED",
            Self::NoRestriction => "NO_RESTRICTION",
            Self::Inclusion => "INCLUSION",
        }
    }

    /// The restriction with this code, in any case, ED-318's spelling included.
    pub fn from_code(code: &str) -> Option<Self> {
        let code = code.trim().replace([' ', '-'], "_").replace(['Z', 'z'], "S");
        Self::ALL.into_iter().find(|restriction| restriction.code().eq_ignore_ascii_case(&code))
    }

    /// Whether such a zone constrains a flight unless the user lifts it.
    pub const fn blocks(self) -> bool {
        !matches!(self, Self::NoRestriction)
    }
}

impl fmt::Display for Restriction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Prohibited => "prohibited",
            Self::AuthorisationRequired => "authorisation required",
            Self::Conditional => "conditional",
            Self::Unclassified => "unclassified",
            Self::NoRestriction => "no restriction",
            Self::Inclusion => "inclusion area",
        })
    }
}

/// An outline between a floor and a ceiling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Volume {
    /// The shape on the ground.
    pub outline: Outline,
    /// The lower limit.
    pub floor: Height,
    /// The upper limit.
    pub ceiling: Height,
}

impl Volume {
    /// `outline` from the ground up without limit.
    pub const fn unlimited(outline: Outline) -> Self {
        Self { outline, floor: Height::GROUND, ceiling: Height::Unlimited }
    }
}

/// A shape on the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outline {
    /// Rings in either winding, whose first point need not be repeated.
    Polygon {
        /// The outer ring. If it crosses itself, it covers all that it encloses.
        shell: Vec<Coord>,
        /// The rings cut out of it.
        holes: Vec<Vec<Coord>>,
    },
    /// All positions within a distance of a centre.
    Circle {
        /// The centre.
        centre: Coord,
        /// The distance, in metres.
        radius_m: f64,
    },
}

/// A vertical limit with its reference.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Height {
    /// Metres above the ground below.
    AboveGround(f64),
    /// Metres above mean sea level.
    AboveSea(f64),
    /// Metres above the WGS84 ellipsoid.
    AboveEllipsoid(f64),
    /// Hundreds of feet of pressure altitude.
    FlightLevel(f64),
    /// No upper limit.
    Unlimited,
}

impl Height {
    /// The ground itself.
    pub const GROUND: Self = Self::AboveGround(0.0);

    /// Metres in a foot.
    pub const FOOT_M: f64 = 0.3048;
}

impl fmt::Display for Height {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = |metres: f64| (metres * 10.0).round() / 10.0;
        match *self {
            Self::GROUND => f.write_str("ground"),
            Self::AboveGround(metres) => write!(f, "{} m AGL", tenths(metres)),
            Self::AboveSea(metres) => write!(f, "{} m AMSL", tenths(metres)),
            Self::AboveEllipsoid(metres) => write!(f, "{} m WGS84", tenths(metres)),
            Self::FlightLevel(level) => write!(f, "FL {level}"),
            Self::Unlimited => f.write_str("unlimited"),
        }
    }
}
