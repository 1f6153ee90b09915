//! Made-up clips whose true boxes are known.

use super::*;

const SIZE: [usize; 2] = [240, 160];

/// Blotches that depend only on the position and `seed`.
fn blotch(at: Point, seed: u32) -> u8 {
    let cell = (at.x + 1e4) as u32 * 7919 + (at.y + 1e4) as u32 * 104_729 + seed;
    let mixed = cell.wrapping_mul(0x9E37_79B1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 24) as u8
}

/// A patterned object, if it is shown, before scenery that has moved by `camera`.
fn frame(object: Option<Rect>, camera: Point) -> Picture {
    let pixel = |index: usize| {
        let at = Point::new((index % SIZE[0]) as f64 + 0.5, (index / SIZE[0]) as f64 + 0.5);
        match object.filter(|object| object.nearest(at) == at) {
            Some(object) => [120 + blotch(object.shares(at - object.centre) * 5.0, 1) / 2, 90, 70],
            None => [0, 1, 2].map(|part| 70 + 15 * part + blotch((at - camera) / 11.0, 2) / 3),
        }
    };
    Picture::from_rgb(SIZE[0], &(0..SIZE[0] * SIZE[1]).map(pixel).collect::<Vec<_>>())
}

/// Each later frame's state and overlap, where `scene` gives the box, whether it shows, and the
/// camera.
fn track(frames: u32, scene: impl Fn(f64) -> (Rect, bool, Point)) -> Vec<(TrackState, f64)> {
    let (first, _, camera) = scene(0.0);
    let mut tracker = Tracker::new(&frame(Some(first), camera), first, 15).unwrap();
    let step = |number: u32| {
        let (truth, shows, camera) = scene(f64::from(number));
        let sighting = tracker.step(&frame(shows.then_some(truth), camera));
        (sighting.state, sighting.rect.overlap(truth))
    };
    (1..frames).map(step).collect()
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
fn boxes_are_cut_to_the_frame_or_refused() {
    let picture = frame(None, Point::default());
    let start = |x, y, w, h| Tracker::new(&picture, Rect::new(x, y, w, h), 5).map(|it| it.rect());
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
                    Tracker::new(&picture(0), Rect::new(0.0, 0.0, side, side), 3).unwrap();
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
