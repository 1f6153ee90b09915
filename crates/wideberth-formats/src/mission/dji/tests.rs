use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wideberth_core::*;

use crate::file;
use crate::mission::tests::{fuzz_cases, mutate};
use crate::mission::{CheckedFile, Document, GateError, MissionFormat};

const HOME: LatLon = LatLon::new(47.0, 15.0);

fn at(x: f64, y: f64) -> Coord {
    Gnomonic::tangent_at(HOME).unproject(Point::new(x, y))
}

fn rules() -> Rules {
    Rules { ground: Some(Ground::Level(400.0)), ..Rules::default() }
}

fn kmz(drone: &str) -> MissionFormat {
    MissionFormat::Wpml(drone.parse().ok())
}

fn gate(
    plan: &FlightPlan,
    source: Option<&Document>,
    format: MissionFormat,
) -> Result<CheckedFile, GateError> {
    let airspace = Airspace::new(Space::Geographic, Vec::new()).unwrap();
    CheckedFile::new(plan, source, format, &Checker::new(&airspace, &rules()))
}

fn flight(actions: impl IntoIterator<Item = Action>) -> FlightPlan {
    let take_off =
        Action::TakeOff { to: Fix::above_home(HOME.into(), 50.0).into(), transitions: false };
    FlightPlan {
        home: Some(Home { at: HOME.into(), amsl_m: Some(400.0) }),
        airframe: Some(Airframe::Rotor),
        steps: [take_off]
            .into_iter()
            .chain(actions)
            .chain([Action::Land(Target::default())])
            .map(Step::from)
            .collect(),
        ..FlightPlan::default()
    }
}

fn go_to(x: f64, y: f64) -> Action {
    Action::go_to(Fix::above_home(at(x, y), 50.0))
}

/// Legs of up to 3 km, with holds, speeds and photos.
fn random_flight(random: &mut Xoshiro256PlusPlus, legs: usize) -> FlightPlan {
    let leg = |_| {
        let fix = Fix::above_home(
            at(random.random_range(0.0..2_200.0), random.random_range(0.0..2_200.0)),
            f64::from(random.random_range(20..120)),
        );
        let hold_s = [0.0, 0.0, 70.0][random.random_range(0..3)];
        let then = [
            Action::Camera(Camera::Photo),
            Action::Camera(Camera::Every(12.5)),
            Action::Camera(Camera::Stop),
            Action::SetSpeed {
                kind: SpeedKind::Ground,
                mps: Some(f64::from(random.random_range(2..10))),
            },
        ];
        [
            Action::GoTo(Waypoint { to: fix.into(), hold_s, ..Waypoint::default() }),
            then[random.random_range(0..4)].clone(),
        ]
    };
    flight((0..legs).flat_map(leg))
}

/// Its length, its steady time, its holds, its single photos and the metres with the camera on.
fn figures(plan: &FlightPlan) -> [f64; 5] {
    let envelope = Envelope::of(plan, &rules()).unwrap();
    let (mut is_on, mut held_s, mut photos, mut triggered) = (false, 0.0, 0.0, Vec::new());
    for step in &plan.steps {
        triggered.push(is_on);
        match step.action {
            Action::GoTo(waypoint) => held_s += waypoint.hold_s,
            Action::Camera(Camera::Photo) => photos += 1.0,
            Action::Camera(camera) => is_on = camera != Camera::Stop,
            _ => {}
        }
    }
    let on_m =
        envelope.route().filter(|leg| triggered[leg.to_step - 1]).map(|leg| leg.length_m).sum();
    [envelope.length_m(), envelope.route_points().last().unwrap().time_s, held_s, photos, on_m]
}

#[test]
fn a_flight_comes_back_the_same_from_each_format_and_keeps_its_limits() {
    for seed in 0..20 {
        let plan = random_flight(
            &mut Xoshiro256PlusPlus::seed_from_u64(seed),
            if seed < 2 { 230 } else { 12 },
        );
        for (format, most) in
            [(kmz("m3e"), usize::MAX), (kmz("fly"), 200), (MissionFormat::Litchi, 99)]
        {
            let file = gate(&plan, None, format).unwrap();
            let compared = if format == kmz("fly") { 4 } else { 5 };
            for (own, back) in
                figures(&plan).into_iter().zip(figures(file.checked().plan())).take(compared)
            {
                assert!(
                    (own - back).abs() < 0.01,
                    "seed {seed}, {format:?}: {own} came back as {back}"
                );
            }
            assert_eq!(file.contents().len() > 1, seed < 2 && most < 230);
            for bytes in file.contents() {
                let part = Document::parse("part", bytes).unwrap();
                assert!(
                    part.plan().steps.iter().filter(|step| step.origin.is_some()).count() <= most
                );
                let legs = Envelope::of(part.plan(), &rules()).unwrap().legs;
                assert!(
                    format != MissionFormat::Litchi
                        || legs.iter().all(|leg| leg.length_m < 1_999.0)
                );
            }
        }
    }
}

#[test]
fn each_take_off_is_a_file_and_loops_are_unrolled() {
    let again =
        Action::TakeOff { to: Fix::above_home(at(500.0, 0.0), 30.0).into(), transitions: false };
    let hops =
        flight([go_to(500.0, 0.0), Action::Land(Target::default()), again, go_to(500.0, 300.0)]);
    let file = gate(&hops, None, kmz("m30")).unwrap();
    assert_eq!(file.contents().len(), 2);
    assert!(file.warnings().iter().any(|it| it.starts_with("take off at 47,15, then ")));
    let looping =
        |repeats| flight([go_to(100.0, 0.0), go_to(200.0, 0.0), Action::Jump { to: 1, repeats }]);
    let length_m = gate(&looping(Some(2)), None, MissionFormat::Litchi)
        .unwrap()
        .checked()
        .envelope()
        .length_m();
    assert!((length_m - 600.0).abs() < 0.01);
    assert!(gate(&looping(None), None, kmz("m30")).unwrap_err().to_string().contains("loop"));
}

#[test]
fn what_a_format_cannot_hold_is_named() {
    let fast = Action::SetSpeed { kind: SpeedKind::Ground, mps: Some(18.0) };
    let mut plan = flight([fast, go_to(100.0, 0.0), Action::Passive]);
    plan.rally.push(Fix::above_home(at(0.0, 50.0), 40.0));
    let lost = gate(&plan, None, kmz("m3e")).unwrap().warnings()[0].clone();
    assert!(
        ["fence", "rally", "over 15 m/s", "other devices"].iter().all(|words| lost.contains(words)),
        "{lost}"
    );
    let circle =
        Action::Loiter { at: Target::default(), radius_m: Some(30.0), until: Until::Turns(1.0) };
    for (plan, format, cause) in [
        (FlightPlan { airframe: Some(Airframe::Wing), ..plan.clone() }, kmz("m3e"), "a wing"),
        (plan, MissionFormat::Wpml(None), "name its DJI aircraft"),
        (flight([go_to(9.0, 0.0), circle]), MissionFormat::Litchi, "item 3, a circle"),
        (
            flight([Action::go_to(Fix::above_home(at(9.0, 0.0), 600.0))]),
            MissionFormat::Litchi,
            "600 m",
        ),
    ] {
        let error = gate(&plan, None, format).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// A corner at 300 m east, as `waylines.wpml` and as Litchi's table.
fn texts() -> [String; 2] {
    let plan = flight([go_to(300.0, 0.0), Action::Camera(Camera::Every(9.0)), go_to(300.0, 300.0)]);
    let [archive, table] = [kmz("m3e"), MissionFormat::Litchi]
        .map(|it| gate(&plan, None, it).unwrap().contents().concat());
    let members =
        file::unzip(&archive, &mut file::MAX_BYTES.clone(), |name| name.ends_with(".wpml"))
            .unwrap();
    [members[0].1.clone(), table].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn meets(text: &str, x: f64, y: f64) -> bool {
    let mast = Zone::new(
        "mast",
        Restriction::Prohibited,
        Outline::Circle { centre: at(x, y), radius_m: 0.1 },
    );
    let airspace = Airspace::new(Space::Geographic, vec![mast]).unwrap();
    let document = Document::parse("test", text.as_bytes()).unwrap();
    Checker::new(&airspace, &Rules { margin_m: 0.0, ..rules() })
        .pass(document.plan().clone())
        .is_err()
}

#[test]
fn curved_turns_are_covered() {
    let [straight, table] = texts();
    let stops = "toPointAndStopWithDiscontinuityCurvature";
    let cut =
        straight.replace(stops, "coordinateTurn").replace("DampingDist>0<", "DampingDist>80<");
    let mut rows: Vec<Vec<&str>> = table.lines().map(|row| row.split(',').collect()).collect();
    rows[2][4] = "80";
    let litchi = rows.iter().map(|row| row.join(",") + "\n").collect::<String>();
    // Any curve between the two points where the turn begins and ends lies within their triangle.
    for (x, y) in [(260.0, 40.0), (280.0, 20.0), (230.0, 5.0), (295.0, 70.0)] {
        assert!(
            meets(&cut, x, y)
                && meets(&litchi, x, y)
                && !meets(&straight, x, y)
                && !meets(&table, x, y)
        );
    }
    assert!(!meets(&cut, 235.0, 65.0));
    // A Catmull-Rom spline through the three points swings out by up to 22 m.
    let spline = straight
        .replace(stops, "toPointAndPassWithContinuityCurvature")
        .replace("StraightLine>1<", "StraightLine>0<");
    assert!(
        meets(&spline, 222.0, -22.0)
            && meets(&spline, 322.0, 78.0)
            && !meets(&spline, 200.0, 100.0)
    );
    assert!(
        meets(&straight.replace("autoLand", "goHome"), 150.0, 150.0)
            && !meets(&straight, 150.0, 150.0)
    );
}

#[test]
fn every_kind_of_height_is_read() {
    let first_m = |text: &str| {
        let envelope =
            Envelope::of(Document::parse("test", text.as_bytes()).unwrap().plan(), &rules())
                .unwrap();
        envelope.route_points().last().unwrap().amsl_m.unwrap()
    };
    let [wpml, table] = texts();
    let ellipsoid =
        wpml.replace("relativeToStartPoint", "WGS84").replace("Height>50<", "Height>500<");
    // EGM96 lies 47.6 m above the ellipsoid there.
    assert!((first_m(&ellipsoid) - 452.4).abs() < 1.0, "{}", first_m(&ellipsoid));
    assert_eq!(first_m(&wpml.replace("relativeToStartPoint", "realTimeFollowSurface")), 450.0);
    assert!((first_m(&table.replace("(m)", "(ft)")) - 415.24).abs() < 1e-9);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let [wpml, table] = texts();
    for (bytes, cause) in [
        (wpml.replace("autoLand", "dance").into(), "`dance` is not known"),
        (wpml.replace("index>1<", "index>0<").into(), "two waypoints have the index 0"),
        (wpml.replace("executeHeight>", "height>").into(), "no executeHeight"),
        (wpml[..wpml.len() / 2].into(), "line "),
        (file::zip([("wpmz/template.kml", &wpml)]), "waylines.wpml"),
        (table.replace(",50,", ",high,").into(), "`high`"),
        (table.lines().next().unwrap().into(), "from 1 to"),
    ] {
        let error = Document::parse("test", &bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn damaged_files_give_an_error_or_a_flight() {
    let (mut random, mut read) = (Xoshiro256PlusPlus::seed_from_u64(5), 0);
    for (seed, format) in texts().iter().zip([kmz("m3e"), MissionFormat::Litchi]) {
        for _ in 0..fuzz_cases() / 3 {
            let Ok(document) = Document::parse("test", &mutate(seed.as_bytes(), &mut random))
            else {
                continue;
            };
            let envelope = Envelope::of(document.plan(), &rules()).unwrap();
            assert!(!format!("{:?}", envelope.sweeps).contains("NaN"));
            read += usize::from(
                [format, MissionFormat::Plan]
                    .map(|it| gate(document.plan(), Some(&document), it).is_ok())[0],
            );
        }
    }
    assert!(read > 50, "{read}");
}

#[test]
#[ignore = "needs WIDEBERTH_DATA"]
fn real_files_keep_their_flight_and_their_actions_when_written_again() {
    let folder = std::path::PathBuf::from(std::env::var("WIDEBERTH_DATA").unwrap()).join("dji");
    for name in [
        "pilot2_mapping3d.kmz",
        "pilot2_waypoints.kmz",
        "fly_curved/waylines.wpml",
        "fly_generated/waylines.wpml",
        "litchi.csv",
        "litchi_spaced.csv",
    ] {
        let document = Document::read(&folder.join(name)).unwrap();
        let format =
            if name.ends_with("csv") { MissionFormat::Litchi } else { MissionFormat::Wpml(None) };
        let airspace = Airspace::new(Space::Geographic, Vec::new()).unwrap();
        let checker =
            Checker::new(&airspace, &Rules { ground: Some(Ground::Level(0.0)), ..rules() });
        let file = CheckedFile::new(document.plan(), Some(&document), format, &checker).unwrap();
        let again = Document::parse(name, &file.contents()[0]).unwrap();
        let [before, after] = [&document, &again].map(|it| it.waylines.as_ref().unwrap());
        assert_eq!(
            (before.lines.len(), &before.extras, before.finish),
            (after.lines.len(), &after.extras, after.finish),
            "{name}"
        );
        for (a, b) in before.lines.concat().iter().zip(after.lines.concat()) {
            let fix = Fix { vertical: a.fix.vertical, ..b.fix };
            assert!((a.fix.vertical.metres() - b.fix.vertical.metres()).abs() < 1e-6, "{name}");
            assert_eq!(*a, super::Point { fix, ..b }, "{name}");
        }
    }
}
