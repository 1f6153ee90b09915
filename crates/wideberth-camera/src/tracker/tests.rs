//! Made-up clips whose true boxes are known.

use super::*;
use crate::Rgb;

const SIZE: [usize; 2] = [240, 160];
const SETTINGS: TrackerSettings = TrackerSettings { max_misses: 15, ..TrackerSettings::DEFAULT };
const IMPATIENT: TrackerSettings = TrackerSettings { max_misses: 3, ..SETTINGS };

/// Blotches that depend only on the position and `seed`.
fn blotch(at: Point, seed: u32) -> u8 {
    let cell = (at.x + 1e4) as u32 * 7919 + (at.y + 1e4) as u32 * 104_729 + seed;
    let mixed = cell.wrapping_mul(0x9E37_79B1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 24) as u8
}

fn paint(colour: impl Fn(Point) -> Rgb) -> Picture {
    let at = |index: usize| Point::new((index % SIZE[0]) as f64, (index / SIZE[0]) as f64);
    let pixels = (0..SIZE[0] * SIZE[1]).map(|index| colour(at(index) + Point::new(0.5, 0.5)));
    Picture::from_rgb(SIZE[0], &pixels.collect::<Vec<_>>())
}

/// A reddish thing whose pattern depends on `seed`, if it covers `at`.
fn thing(rect: Rect, seed: u32, at: Point) -> Option<Rgb> {
    let red = 120 + blotch(rect.shares(at - rect.centre) * 5.0, seed) / 2;
    rect.contains(at).then_some([red, 90, 70])
}

fn scenery(at: Point) -> Rgb {
    [0, 1, 2].map(|part| 70 + 15 * part + blotch(at / 11.0, 2) / 3)
}

/// A patterned object, if it is shown, before scenery that has moved by `camera`.
fn frame(object: Option<Rect>, camera: Point) -> Picture {
    paint(|at| object.and_then(|it| thing(it, 1, at)).unwrap_or(scenery(at - camera)))
}

/// Each later frame's state and overlap, where `clip` gives the box and the picture.
fn follow(frames: u32, clip: impl Fn(f64) -> (Rect, Picture)) -> Vec<(TrackState, f64)> {
    let (first, picture) = clip(0.0);
    let mut tracker = Tracker::new(&picture, first, SETTINGS).unwrap();
    let step = |number: u32| {
        let (truth, picture) = clip(f64::from(number));
        let Sighting { rect, state, confidence } = tracker.step(&picture);
        assert!((0.0..=1.0).contains(&confidence));
        assert_eq!(state == TrackState::Tracking, confidence >= SETTINGS.min_confidence);
        (state, rect.overlap(truth))
    };
    (1..frames).map(step).collect()
}

/// The same where `scene` gives the box, whether it shows, and the camera.
fn track(frames: u32, scene: impl Fn(f64) -> (Rect, bool, Point)) -> Vec<(TrackState, f64)> {
    follow(frames, |time| {
        let (truth, shows, camera) = scene(time);
        (truth, frame(shows.then_some(truth), camera))
    })
}

fn none_wrong(run: &[(TrackState, f64)]) -> bool {
    run.iter().all(|&(state, overlap)| state != TrackState::Tracking || overlap > 0.0)
}

fn all_held(run: &[(TrackState, f64)]) -> bool {
    run.iter().all(|&(state, overlap)| state == TrackState::Tracking && overlap > 0.7)
}

#[test]
fn follows_scale_both_ways_under_a_shaking_camera() {
    for (side, rate) in [(20.0, 0.015), (60.0, -0.015)] {
        let run = track(70, |time| {
            let camera = Point::new(9.0 * (1.3 * time).sin(), 6.0 * (1.9 * time).sin());
            let size = Point::new(1.2, 0.9) * side * (rate * time).exp();
            (Rect { centre: Point::new(70.0 + time, 80.0) + camera, size }, true, camera)
        });
        assert!(all_held(&run), "{run:?}");
    }
}

#[test]
fn coasts_along_the_prediction_and_finds_the_object_again() {
    let run = track(50, |time| {
        (
            Rect::new(10.0 + 4.0 * time, 60.0, 24.0, 20.0),
            !(21.0..31.0).contains(&time),
            Point::default(),
        )
    });
    assert!(
        run[20..30].iter().all(|&(state, overlap)| state == TrackState::Coasting && overlap > 0.5),
        "{run:?}"
    );
    assert!(all_held(&run[..20]) && all_held(&run[30..]), "{run:?}");
}

#[test]
fn is_lost_when_the_misses_run_out_and_keeps_searching() {
    let run = track(90, |time| {
        let (x, y) = if time < 30.0 { (20.0, 20.0) } else { (190.0, 115.0) };
        (Rect::new(x, y, 24.0, 20.0), !(11.0..61.0).contains(&time), Point::default())
    });
    assert!(run[10..25].iter().all(|it| it.0 == TrackState::Coasting), "{run:?}");
    assert!(
        run[25..60].iter().all(|it| it.0 == TrackState::Lost) && all_held(&run[75..]),
        "{run:?}"
    );
}

#[test]
fn does_not_stay_on_a_pole_of_the_objects_colours() {
    let pole = Rect::new(100.0, 0.0, 30.0, 160.0);
    for speed in [1.0, 1.5, 3.0] {
        let run = follow((150.0 / speed) as u32, |time| {
            let walker = Rect::new(30.0 + speed * time, 60.0, 20.0, 36.0);
            let pole =
                |at: Point| pole.contains(at).then(|| [120 + blotch(at / 6.0, 9) / 2, 90, 70]);
            (walker, paint(|at| pole(at).or(thing(walker, 1, at)).unwrap_or(scenery(at))))
        });
        assert!(run.iter().any(|it| it.0 == TrackState::Coasting), "{speed}: {run:?}");
        assert!(none_wrong(&run) && all_held(&run[run.len() - 8..]), "{speed}: {run:?}");
    }
}

#[test]
fn does_not_take_a_twin_for_the_hidden_object() {
    let run = follow(50, |time| {
        let [object, twin] = [50.0, 85.0].map(|y| Rect::new(20.0 + 2.0 * time, y, 24.0, 20.0));
        let shown = |at| thing(object, 1, at).filter(|_| !(21.0..31.0).contains(&time));
        (object, paint(|at| shown(at).or(thing(twin, 1, at)).unwrap_or(scenery(at))))
    });
    assert!(none_wrong(&run) && all_held(&run[..20]) && all_held(&run[35..]), "{run:?}");
}

#[test]
fn finds_nothing_after_a_cut_or_in_blank_frames_until_the_scene_returns() {
    let elsewhere: [fn(Point) -> Rgb; 3] = [
        |_| [0; 3],
        |at| [blotch(at / 30.0, 5), 90, 70],
        |at| [120 + blotch(at / 4.5, 6) / 2, 90, 70],
    ];
    for other in elsewhere {
        let run = follow(70, |time| {
            let object = Rect::new(40.0 + time, 60.0, 24.0, 20.0);
            let is_cut = (21.0..51.0).contains(&time);
            (object, if is_cut { paint(other) } else { frame(Some(object), Point::default()) })
        });
        assert!(run[20..50].iter().all(|it| it.0 != TrackState::Tracking), "{run:?}");
        assert!(all_held(&run[..20]) && all_held(&run[53..]), "{run:?}");
    }
}

#[test]
fn a_change_of_light_is_no_cut() {
    let run = follow(40, |time| {
        let object = Rect::new(40.0 + 2.0 * time, 60.0, 24.0, 20.0);
        let lit = |part: u8| if time < 20.0 { part } else { part / 2 };
        (object, paint(|at| thing(object, 1, at).unwrap_or(scenery(at)).map(lit)))
    });
    assert!(all_held(&run[..19]) && all_held(&run[22..]), "{run:?}");
}

#[test]
fn a_clear_sky_that_brightens_is_no_cut() {
    let run = follow(60, |time| {
        let object = Rect::new(40.0 + 2.0 * time, 60.0, 10.0, 8.0);
        let sky = [100, 130, 170].map(|part| part + time as u8);
        let shown = |at| thing(object, 1, at).filter(|_| !(21.0..41.0).contains(&time));
        (object, paint(|at| shown(at).unwrap_or(sky)))
    });
    assert!(all_held(&run[..20]) && all_held(&run[44..]), "{run:?}");
}

#[test]
fn boxes_are_cut_to_the_frame_or_refused() {
    let picture = frame(None, Point::default());
    let start =
        |x, y, w, h| Tracker::new(&picture, Rect::new(x, y, w, h), SETTINGS).map(|it| it.rect());
    assert_eq!(start(-10.0, 150.0, 30.0, 30.0), Ok(Rect::new(0.0, 150.0, 20.0, 10.0)));
    assert_eq!(start(240.0, 0.0, 30.0, 30.0), Err(BoxError::Outside(240, 160)));
    for width in [0.0, -5.0, f64::NAN, f64::INFINITY] {
        assert_eq!(start(5.0, 5.0, width, 30.0), Err(BoxError::TooSmall));
    }
}

#[test]
fn odd_frames_and_boxes_give_finite_boxes() {
    for (width, height) in [(2, 2), (3, 201), (301, 5), (64, 64)] {
        for grain in [0, 1] {
            let picture = |seed: u32| {
                let pixel = |at: usize| [grain * blotch(Point::new(at as f64, 0.0), seed); 3];
                Picture::from_rgb(width, &(0..width * height).map(pixel).collect::<Vec<_>>())
            };
            for side in [2.0, 1e6] {
                let mut tracker =
                    Tracker::new(&picture(0), Rect::new(0.0, 0.0, side, side), IMPATIENT).unwrap();
                for seed in 1..12 {
                    let Sighting { rect, confidence, .. } = tracker.step(&picture(seed));
                    assert!(
                        (rect.centre.length() + rect.area() + confidence).is_finite()
                            && rect.area() > 0.0
                    );
                }
            }
        }
    }
}
