//! The map's terms for the settings: its fields and buttons.

use wideberth::{Hint, Setting, Wording};

/// Names settings as the page shows them.
pub struct Fields;

impl Wording for Fields {
    fn name(&self, setting: Setting) -> String {
        setting.plain().into()
    }

    fn own_hint(&self, hint: &Hint) -> Option<String> {
        Some(match hint {
            Hint::MoveOrAllow(Some((at, _)), _) => format!("the nearest clear point is {at}; with authorisation, allow the zone"),
            Hint::MoveOrAllow(None, _) => "with authorisation, allow the zone".into(),
            Hint::AllowOr(others) => format!("with authorisation, allow a zone; changing {} may also open a way", self.any_of(others)),
            Hint::GiveGround => "start the map with `--terrain auto`, drop terrain files on the page, or fill in the ground's level".into(),
            Hint::AddTerrain(tile) => format!("drop {} on the page", tile.as_deref().unwrap_or("a GeoTIFF of the area")),
            Hint::IfSea => "if it is sea, start the map with `--missing-is-sea`".into(),
            Hint::DryOrSea => "start the map with `--dry-below-sea` for dry land, or `--sea-floor` to fly over the water".into(),
            Hint::MoveItem { can_drop: true } => "move it, or tick the box that drops such waypoints".into(),
            _ => return None,
        })
    }
}
