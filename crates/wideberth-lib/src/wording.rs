//! How each interface names the settings in hints and notes.

use jiff::Timestamp;
use wideberth_core::{Coord, Space, one_line};

use crate::words::metres;

macro_rules! settings {
    ($($variant:ident $key:literal $plain:literal,)*) => {
        /// Something that the user can set, which a message may name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Setting {
            $(#[doc = concat!("`", $key, "`: ", $plain, ".")] $variant,)*
        }

        impl Setting {
            /// Its name in [`Settings`](crate::Settings) and in JSON.
            pub const fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => $key,)*
                }
            }

            /// Its name in a sentence.
            pub const fn plain(self) -> &'static str {
                match self {
                    $(Self::$variant => $plain,)*
                }
            }
        }
    };
}

settings! {
    Airframe "airframe" "the airframe",
    Allow "allow" "an allowed zone",
    Ballistic "ballistic" "the ballistic buffer",
    Battery "battery" "the battery",
    Camera "camera" "a camera",
    Caution "caution" "a caution zone",
    CautionCost "caution_cost" "the cost of caution",
    CautionRing "caution_ring" "the caution ring",
    ClimbPower "climb_power" "the power in a climb",
    ClimbRate "climb_rate" "the rate of climb",
    CruisePower "cruise_power" "the power in cruise",
    Delay "delay" "a delay",
    Depart "depart" "a departure",
    DescentRate "descent_rate" "the rate of descent",
    Direction "direction" "the direction",
    Drone "drone" "the DJI aircraft",
    DropBlocked "drop_blocked" "the option to drop them",
    DryBelowSea "dry_below_sea" "the option for dry land below sea level",
    Endurance "endurance" "the endurance",
    Geography "geography" "the flight geography",
    Geoid "geoid" "the geoid's height",
    GlideSlope "glide_slope" "the glide slope",
    GnssError "gnss_error" "the GNSS error",
    Ground "ground" "a ground level",
    Height "height" "the height",
    HeightError "height_error" "the error of height",
    Home "home" "a home",
    HoverPower "hover_power" "the power in a hover",
    LandAtGoal "land_at_goal" "a landing at the goal",
    LandingHeading "landing_heading" "the landing heading",
    LaunchHeading "launch_heading" "the launch heading",
    ManoeuvreAngle "manoeuvre_angle" "the angle of the manoeuvre",
    MapError "map_error" "the map's error",
    Margin "margin" "the margin",
    MarginFor "margin_for" "a margin for some zones",
    MaxHeight "max_height" "the greatest height",
    MinHeight "min_height" "the least height",
    MissingIsSea "missing_is_sea" "the option that missing tiles are sea",
    Overlap "overlap" "the overlap",
    PhotoSpacing "photo_spacing" "the distance between photos",
    Planner "planner" "the planner",
    PositionError "position_error" "the error of position keeping",
    PressureAllowance "pressure_allowance" "the pressure allowance",
    Rally "rally" "a rally point",
    ReactionTime "reaction_time" "the reaction time",
    Reserve "reserve" "the reserve",
    Resolution "resolution" "the resolution",
    Retrace "retrace" "retracing the stops",
    Return "return" "a return",
    ReturnHeight "return_height" "the return height",
    SeaFloor "sea_floor" "the option that it is the sea floor",
    Separation "separation" "a separation",
    SeparationTime "separation_time" "the separation in time",
    Sidelap "sidelap" "the sidelap",
    Size "size" "the aircraft's size",
    Slack "slack" "the slack",
    Spacing "spacing" "the spacing",
    Speed "speed" "the speed",
    Swath "swath" "the swath",
    Terrain "terrain" "terrain",
    TopSpeed "top_speed" "the top speed",
    TurnRadius "turn_radius" "the turn radius",
    VerticalMargin "vertical_margin" "the vertical margin",
    Via "via" "a stop on the way",
    Wait "wait" "a wait",
    Width "width" "the width",
    Wind "wind" "the wind",
}

/// What the user can do about an [`Error`](crate::Error).
#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    /// Move a blocked stop to this position, so many metres away, or get leave to enter this zone.
    MoveOrAllow(Option<(String, f64)>, String),
    /// Get leave to enter all of these zones.
    AllowAll(Vec<String>),
    /// Leave at this time, so many seconds later, when there is a route.
    LeaveAt(Timestamp, f64),
    /// Give the ground, so that zone heights count.
    HeightsNeedGround,
    /// Give a departure, so that zone times count.
    TimesNeedDeparture,
    /// Give the ground, for a mission.
    GiveGround,
    /// Give terrain that covers a place; this tile would.
    AddTerrain(Option<String>),
    /// Say that missing terrain is sea, if it is.
    IfSea,
    /// Say whether terrain below sea level is dry or under water.
    DryOrSea,
    /// The first position may mean the second.
    Swapped(Coord, Coord),
    /// The exact planner may succeed.
    UseExact,
    /// Go over gentler ground, or widen the band.
    GentlerGround,
    /// Widen the band.
    WidenBand,
    /// Launch on this heading, in degrees, on which the climb-out is clear.
    LaunchOn(f64),
    /// Set the aircraft to return at this height, in metres.
    ReturnAt(f64),
    /// Name the DJI aircraft.
    NameDrone,
    /// Move a blocked item, or if it is a waypoint have it dropped.
    MoveItem {
        /// Whether it can be dropped.
        can_drop: bool,
    },
    /// One of these settings may help.
    Try(&'static [Setting]),
    /// One of these extensions names a format that fits.
    UseExtension(Vec<&'static str>),
}

/// An interface's own terms for the settings, such as options or the labels of fields.
pub trait Wording: Send + Sync {
    /// The name of `setting` in a sentence.
    fn name(&self, setting: Setting) -> String;

    /// How the user gives `setting` this `value`.
    fn given(&self, setting: Setting, value: &str) -> String {
        format!("{value} as {}", self.name(setting))
    }

    /// The names of `settings`, of which one is meant.
    fn any_of(&self, settings: &[Setting]) -> String {
        settings.iter().map(|&setting| self.name(setting)).collect::<Vec<_>>().join(" or ")
    }

    /// `hint` in words, where this interface has its own.
    fn own_hint(&self, _hint: &Hint) -> Option<String> {
        None
    }
}

/// Plain words, for programs that have no terms of their own.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

impl Wording for Plain {
    fn name(&self, setting: Setting) -> String {
        setting.plain().into()
    }
}

impl Hint {
    /// This hint in the terms of `wording`.
    pub fn words(&self, wording: &dyn Wording) -> String {
        if let Some(words) = wording.own_hint(self) {
            return words;
        }
        let name = |setting| wording.name(setting);
        let grounds = || wording.any_of(&[Setting::Ground, Setting::Terrain]);
        match self {
            Self::MoveOrAllow(nearest, zone) => {
                let clear = nearest.as_ref().map(|(at, distance_m)| {
                    format!("the nearest clear point is {at} ({} away); ", metres(*distance_m))
                });
                let allow = wording.given(Setting::Allow, &one_line(zone));
                format!("{}with authorisation, pass {allow}", clear.unwrap_or_default())
            }
            Self::AllowAll(zones) => {
                let each: Vec<_> = zones
                    .iter()
                    .map(|zone| wording.given(Setting::Allow, &one_line(zone)))
                    .collect();
                format!("with authorisation, pass {}", each.join(" "))
            }
            Self::LeaveAt(time, later_s) => {
                let wait = wording.given(Setting::Wait, &later_s.to_string());
                format!("a flight that leaves at {time:.0} has a route; {wait} finds it")
            }
            Self::HeightsNeedGround => format!("zone heights count only with {}", grounds()),
            Self::TimesNeedDeparture => {
                format!("zone times count only with {}", name(Setting::Depart))
            }
            Self::GiveGround => format!(
                "pass {} to fetch it, {} with your own files, or {} if the ground is level",
                wording.given(Setting::Terrain, "auto"),
                name(Setting::Terrain),
                name(Setting::Ground),
            ),
            Self::AddTerrain(tile) => {
                let tile = tile.as_ref().map(|tile| format!("{tile} or "));
                format!(
                    "add {}a GeoTIFF of the area with {}",
                    tile.unwrap_or_default(),
                    name(Setting::Terrain)
                )
            }
            Self::IfSea => format!("if it is sea, pass {}", name(Setting::MissingIsSea)),
            Self::DryOrSea => {
                let (dry, wet) = (name(Setting::DryBelowSea), name(Setting::SeaFloor));
                format!("if it is dry land, pass {dry}; to fly over the water, pass {wet}")
            }
            Self::Swapped(typed, meant) => {
                let [typed, meant] = [typed, meant].map(|&at| Space::Geographic.describe(at));
                format!(
                    "latitude and longitude may be swapped: latitude comes first, so {typed} may mean {meant}"
                )
            }
            Self::UseExact => format!(
                "{} finds a route if there is one",
                wording.given(Setting::Planner, "exact")
            ),
            Self::GentlerGround => {
                let (least, most) = (name(Setting::MinHeight), name(Setting::MaxHeight));
                format!(
                    "go over gentler ground with {}, or widen {least} and {most}",
                    name(Setting::Via)
                )
            }
            Self::WidenBand => {
                format!("widen {} and {}", name(Setting::MinHeight), name(Setting::MaxHeight))
            }
            Self::LaunchOn(heading_deg) => {
                let given = wording.given(Setting::LaunchHeading, &heading_deg.to_string());
                format!(
                    "a climb-out on {heading_deg}° is clear; if you can launch that way, give {given}"
                )
            }
            Self::ReturnAt(height_m) => {
                format!(
                    "set the aircraft to return at {height_m} m, and give {}",
                    wording.given(Setting::ReturnHeight, &height_m.to_string())
                )
            }
            Self::NameDrone => {
                format!("give {} as one of {}", name(Setting::Drone), crate::Drone::listed())
            }
            Self::MoveItem { can_drop: false } => "move it".into(),
            Self::MoveItem { .. } => {
                format!("move it, or drop such waypoints with {}", name(Setting::DropBlocked))
            }
            Self::Try(settings) => format!("it may help to change {}", wording.any_of(settings)),
            Self::UseExtension(extensions) => format!("use .{}", extensions.join(", .")),
        }
    }
}
