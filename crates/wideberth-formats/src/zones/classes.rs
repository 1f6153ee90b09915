//! What the classes and types of aeronautical airspace mean to a drone.

use wideberth_core::{Restriction, Zone};

/// A zone of these `classes`, with no volume yet.
pub(super) fn identity(id: &str, name: &str, classes: &[&str]) -> Zone {
    let mut classes: Vec<String> = classes.iter().map(|it| it.to_ascii_uppercase()).collect();
    classes.retain(|class| !matches!(&**class, "" | "UNC" | "UNCLASSIFIED" | "NONE"));
    classes.dedup();
    let restriction = restriction(&classes);
    classes.retain(|class| Restriction::from_code(class).is_none());
    Zone { id: id.into(), name: name.into(), classes, restriction, ..Zone::default() }
}

/// Everything blocks but the regions that only say whom to call.
fn restriction(classes: &[String]) -> Restriction {
    let any_of = |known: &str| classes.iter().any(|class| known.split(' ').any(|it| it == class));
    if any_of("P PROHIBITED") {
        Restriction::Prohibited
    } else if any_of("R RESTRICTED A B C D CTR CTA TMA ATZ MATZ HTZ TRA TSA TFR") {
        Restriction::AuthorisationRequired
    } else if any_of("FIR UIR FIS ACCSEC") {
        Restriction::NoRestriction
    } else if any_of("Q DANGER E F G W GP GSEC TMZ RMZ MTA ALERT WARNING") {
        Restriction::Conditional
    } else {
        Restriction::Unclassified
    }
}
