//! The map's terms for the settings: its fields and buttons.

use wideberth::{Hint, Setting, Wording};

/// Names settings as the page shows them.
pub struct Fields;

impl Wording for Fields {
    fn name(&self, setting: Setting) -> String {
        match setting {
            Setting::Airframe => "an airframe",
            Setting::LaunchHeading => "a launch heading",
            Setting::TurnRadius => "a turn radius",
            Setting::MinHeight => "“Lowest”",
            Setting::MaxHeight => "“Highest”",
            Setting::ClimbRate => "“Climb”",
            Setting::DescentRate => "“Descent”",
            Setting::CruisePower => "“Cruise power”",
            Setting::HoverPower => "“Hover power”",
            Setting::Slack => "“Early or late”",
            Setting::PhotoSpacing => "“Photo spacing”",
            Setting::Wait => "“May wait”",
            Setting::Return => "“Fly back”",
            _ => setting.plain(),
        }
        .into()
    }

    fn given(&self, setting: Setting, value: &str) -> String {
        match setting {
            Setting::Allow => format!("the allowed name {value}"),
            Setting::Caution => format!("the caution name {value}"),
            Setting::MarginFor => format!("the margin for {value}"),
            Setting::Planner => format!("the {value} planner"),
            _ => format!("{value} as {}", self.name(setting)),
        }
    }

    fn own_hint(&self, hint: &Hint) -> Option<String> {
        Some(match hint {
            Hint::MoveOrAllow(Some((at, _)), _) => {
                format!("the nearest clear point is {at}; with authorisation, allow the zone")
            }
            Hint::MoveOrAllow(None, _) => "with authorisation, allow the zone".into(),
            Hint::AllowAll(zones) => {
                format!("with authorisation, allow {}", zones.join(", "))
            }
            Hint::LeaveAt(time, _) => format!("a flight that leaves at {time:.0} has a route"),
            Hint::Try(settings) => format!("setting or changing {} may help", definite(settings)),
            Hint::GiveGround => {
                "set the ground's level, drop terrain files on the page, or press “Fetch terrain”"
                    .into()
            }
            Hint::AddTerrain(Some(tile)) => {
                format!("drop {tile} or a GeoTIFF of the area on the page")
            }
            Hint::AddTerrain(None) => "drop a GeoTIFF of the area on the page".into(),
            Hint::IfSea => "if it is sea, tick “No tile means sea”".into(),
            Hint::DryOrSea => {
                "tick “Below sea level is dry land” or “Below sea level is water”".into()
            }
            Hint::NameDrone => "choose the “DJI aircraft”".into(),
            Hint::GentlerGround => "add a stop that leads over gentler ground, \
                                    or widen the band from “Lowest” to “Highest”"
                .into(),
            Hint::MoveItem { can_drop: true } => {
                "move it, or tick “Drop waypoints that lie in a zone”".into()
            }
            _ => return None,
        })
    }
}

/// One of `settings`, as things that the page already has.
fn definite(settings: &[Setting]) -> String {
    let name = |&setting: &Setting| match setting {
        Setting::Depart => "the departure",
        Setting::Via => "the stops",
        _ => setting.plain(),
    };
    match &settings.iter().map(name).collect::<Vec<_>>()[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        names => names.concat(),
    }
}
