//! What a flight has to keep to. Planners and the checker read the same rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::terrain::{HeightRange, Piece, Terrain, TerrainError};
use crate::{Airspace, Coord, Height, Leave, PartId, Restriction, Space, Vehicle, Wind, Zone};

/// What is known of the ground's height.
#[derive(Clone, Debug)]
pub enum Ground {
    /// Level, at this many metres above mean sea level.
    Level(f64),
    /// From a model.
    Terrain(Arc<dyn Terrain>),
}

impl Ground {
    /// The ground's height at `at`, in metres above mean sea level.
    pub fn height(&self, at: Coord) -> Result<f64, TerrainError> {
        match self {
            Self::Level(amsl_m) => Ok(*amsl_m),
            Self::Terrain(terrain) => terrain.height(at.lat_lon()),
        }
    }

    /// Bounds on the ground under a leg, in pieces of equal length.
    pub fn profile(
        &self,
        space: Space,
        from: Coord,
        to: Coord,
    ) -> Result<Vec<Piece>, TerrainError> {
        match self {
            Self::Level(amsl_m) => {
                let (end_m, ground) = (space.distance(from, to), HeightRange::at(*amsl_m));
                Ok(vec![Piece { start_m: 0.0, end_m, ground }])
            }
            Self::Terrain(terrain) => terrain.profile(from.lat_lon(), to.lat_lon(), 0.0),
        }
    }
}

/// Where flight is allowed but costly.
#[derive(Clone, Debug, PartialEq)]
pub struct Caution {
    /// The identifiers, names or classes of the zones that are costly instead of forbidden.
    pub zones: Vec<String>,
    /// The width of a costly ring outside the margin of every forbidden zone, in metres.
    pub ring_m: f64,
    /// How many metres of plain flight one costly metre is worth.
    pub cost: f64,
}

/// The margins, permissions, ground, time, vehicle and wind of a flight.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The least distance from a zone over the ground, in metres, unless it has its own.
    pub margin_m: f64,
    /// The margins of the zones with these identifiers, names, classes or files.
    pub margins_for: BTreeMap<String, f64>,
    /// The identifiers, names or classes of the zones that the user may enter.
    pub allow: Vec<String>,
    /// Where flight is costly.
    pub caution: Caution,
    /// Without it heights cannot be compared, and every zone blocks whatever its limits.
    pub ground: Option<Ground>,
    /// The least and greatest height above the ground in cruise, in metres.
    pub band_m: Option<(f64, f64)>,
    /// The least distance over or under a zone, in metres.
    pub vertical_margin_m: f64,
    /// How far air pressure may move a flight level up or down, in metres.
    pub pressure_allowance_m: f64,
    /// The geoid's height above the ellipsoid, in metres. Without it, EGM96's is taken.
    pub geoid_m: Option<f64>,
    /// Without it, every zone counts as active.
    pub depart: Option<Timestamp>,
    /// How early or late the flight may leave, in seconds. A tenth of the time flown is added.
    pub slack_s: f64,
    /// The aircraft.
    pub vehicle: Vehicle,
    /// The wind.
    pub wind: Wind,
    /// The heading on which a wing is launched, in degrees clockwise from north. Without it, any.
    pub launch_heading_deg: Option<f64>,
    /// The height above home that the aircraft is set to return at, in metres. Without it, the
    /// autopilots' defaults.
    pub return_height_m: Option<f64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            margin_m: 30.0,
            margins_for: BTreeMap::new(),
            allow: Vec::new(),
            caution: Caution { zones: Vec::new(), ring_m: 0.0, cost: 3.0 },
            ground: None,
            band_m: None,
            vertical_margin_m: 10.0,
            pressure_allowance_m: Self::DEFAULT_PRESSURE_ALLOWANCE_M,
            geoid_m: None,
            depart: None,
            slack_s: 300.0,
            vehicle: Vehicle::default(),
            wind: Wind::default(),
            launch_heading_deg: None,
            return_height_m: None,
        }
    }
}

/// What a zone means for one flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It must be kept clear of, within its heights and times.
    Forbidden,
    /// It may be crossed at a cost.
    Costly,
    /// It does not matter.
    Open,
}

/// A floor or ceiling with every margin and allowance added.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// Metres above the ground below.
    AboveGround(f64),
    /// Metres above mean sea level.
    AboveSea(f64),
}

impl Limit {
    /// The limit above mean sea level, over ground at `ground_m`.
    pub fn amsl_m(self, ground_m: f64) -> f64 {
        match self {
            Self::AboveGround(metres) => ground_m + metres,
            Self::AboveSea(metres) => metres,
        }
    }
}

impl Rules {
    /// Covers air pressures from 977 to 1,049 hPa.
    pub const DEFAULT_PRESSURE_ALLOWANCE_M: f64 = 300.0;

    /// What `zone` means under these rules.
    pub fn standing(&self, zone: &Zone) -> Standing {
        let selected = |selectors: &[String]| selectors.iter().any(|word| zone.answers_to(word));
        if selected(&self.allow) || matches!(zone.leave, Leave::Granted(_)) {
            Standing::Open
        } else if zone.restriction != Restriction::Inclusion && selected(&self.caution.zones) {
            Standing::Costly
        } else if zone.restriction.blocks() {
            Standing::Forbidden
        } else {
            Standing::Open
        }
    }

    /// The least distance from `zone` over the ground, in metres: the widest of the margins that
    /// select it, or else the default.
    pub fn margin_of(&self, zone: &Zone) -> f64 {
        let own = self.margins_for.iter().filter(|(word, _)| zone.answers_to_or_is_from(word));
        own.map(|(_, &margin_m)| margin_m).reduce(f64::max).unwrap_or(self.margin_m)
    }

    /// The heights below and above which a flight is clear of a keep-out `part`.
    pub fn outer_limits(&self, airspace: &Airspace, part: PartId) -> (Limit, Limit) {
        let (volume, geoid_m) = (airspace.volume(part), || airspace.geoid_m(part));
        use Limit::{AboveGround, AboveSea};
        match (
            self.limit(volume.floor, -1.0, -1.0, geoid_m),
            self.limit(volume.ceiling, 1.0, 1.0, geoid_m),
        ) {
            // A floor above its ceiling cannot be read, so it means ground to unlimited.
            (AboveGround(floor), AboveGround(ceiling)) | (AboveSea(floor), AboveSea(ceiling))
                if floor + self.vertical_margin_m > ceiling - self.vertical_margin_m + 1e-6 =>
            {
                (AboveGround(f64::NEG_INFINITY), AboveGround(f64::INFINITY))
            }
            limits => limits,
        }
    }

    /// The heights between which a flight is inside an inclusion `part`.
    pub fn inner_limits(&self, airspace: &Airspace, part: PartId) -> (Limit, Limit) {
        let (volume, geoid_m) = (airspace.volume(part), || airspace.geoid_m(part));
        (
            self.limit(volume.floor, -1.0, 1.0, geoid_m),
            self.limit(volume.ceiling, 1.0, -1.0, geoid_m),
        )
    }

    /// `end` is -1 for a floor and 1 for a ceiling; `shift` is the way that doubt moves it.
    fn limit(
        &self,
        height: Height,
        end: f64,
        shift: f64,
        geoid_m: impl Fn() -> (f64, f64),
    ) -> Limit {
        let margin_m = shift * self.vertical_margin_m;
        match height {
            Height::AboveGround(metres)
            | Height::AboveSea(metres)
            | Height::FlightLevel(metres)
                if end < 0.0 && metres <= 0.0 =>
            {
                Limit::AboveGround(f64::NEG_INFINITY)
            }
            Height::AboveGround(metres) => Limit::AboveGround(metres + margin_m),
            Height::AboveSea(metres) => Limit::AboveSea(metres + margin_m),
            Height::AboveEllipsoid(metres) => {
                let (least, most) = self.geoid_m.map_or_else(geoid_m, |given_m| (given_m, given_m));
                Limit::AboveSea(metres - if shift > 0.0 { least } else { most } + margin_m)
            }
            Height::FlightLevel(level) => Limit::AboveSea(
                level * 100.0 * Height::FOOT_M + shift * self.pressure_allowance_m + margin_m,
            ),
            Height::Unlimited => Limit::AboveGround(end * f64::INFINITY),
        }
    }

    /// The earliest and latest that a flight planned to be somewhere from `early_s` to `late_s`
    /// can be there, in seconds after departure.
    pub fn with_slack(&self, (early_s, late_s): (f64, f64)) -> (f64, f64) {
        (early_s * 0.9 - self.slack_s, late_s * 1.1 + self.slack_s)
    }

    /// The seconds that the leg from `from` to `to` takes at the vehicle's airspeed, in the wind.
    pub fn cruise_s(&self, space: Space, from: Coord, to: Coord) -> f64 {
        space.distance(from, to)
            / self.wind.ground_speed_mps(self.vehicle.speed_mps, space, from, to)
    }

    /// A wing's widest turn over the ground, which is the one flown downwind, in metres.
    pub fn turn_radius_m(&self) -> f64 {
        self.vehicle.turn_radius_at(self.vehicle.speed_mps + self.wind.speed_mps)
    }
}
