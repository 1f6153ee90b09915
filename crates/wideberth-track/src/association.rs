//! Global nearest neighbour (GNN) tracking: many objects from unlabelled detections, with the birth
//! and death of tracks.

mod assignment;

use crate::filter::check_finite;
use crate::{Filter, FilterError, FilterSettings};

/// When tracks are trusted and when they are dropped.
#[derive(Clone, Copy, Debug)]
pub struct Lifetime {
    /// How many detections confirm a track.
    pub hits_to_confirm: u32,
    /// How long a confirmed track lives without a detection. An unconfirmed one gets a third.
    pub coast_s: f64,
}

/// One object among many.
#[derive(Clone, Debug)]
pub struct Track<const N: usize> {
    /// A number that no other track has had.
    pub id: u64,
    /// The object's filter.
    pub filter: Filter<N>,
    /// How many detections it has had.
    pub hits: u32,
    /// Whether it has had enough not to be clutter. Keep clear of unconfirmed tracks too.
    pub confirmed: bool,
}

/// Follows every object that a sensor detects.
///
/// ```
/// use wideberth_track::{FilterMethod, FilterSettings, Lifetime, Tracks};
///
/// let settings = FilterSettings::new(FilterMethod::Kalman, 0.1, 0.2)?.with_speed(2.0)?;
/// let mut tracks = Tracks::new(settings, Lifetime { hits_to_confirm: 2, coast_s: 6.0 });
/// assert_eq!(tracks.update(0.0, &[[0.0, 0.0], [50.0, 0.0]])?, [0, 1]);
/// assert_eq!(tracks.update(1.0, &[[49.0, 0.0], [1.0, 0.0]])?, [1, 0]);
/// # Ok::<(), wideberth_track::FilterError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tracks<const N: usize> {
    settings: FilterSettings,
    lifetime: Lifetime,
    tracks: Vec<Track<N>>,
    births: u64,
    last_scan: f64,
}

impl<const N: usize> Tracks<N> {
    /// No tracks yet. Give `settings` a realistic speed: it bounds a new track's search.
    pub fn new(settings: FilterSettings, lifetime: Lifetime) -> Self {
        Self { settings, lifetime, tracks: Vec::new(), births: 0, last_scan: f64::NEG_INFINITY }
    }

    /// The living tracks, oldest first.
    pub fn tracks(&self) -> &[Track<N>] {
        &self.tracks
    }

    /// Takes all the detections of one scan, and returns the track that each now belongs to.
    pub fn update(&mut self, time: f64, detections: &[[f64; N]]) -> Result<Vec<u64>, FilterError> {
        check_finite(time, detections.as_flattened())?;
        if time <= self.last_scan {
            return Err(FilterError::OutOfOrder { time, last: self.last_scan });
        }
        self.last_scan = time;
        let Lifetime { hits_to_confirm, coast_s } = self.lifetime;
        self.tracks.retain(|track| {
            time - track.filter.time() <= if track.confirmed { coast_s } else { coast_s / 3.0 }
        });
        let owners = assignment::cheapest(detections.len(), &self.pairings(time, detections));
        let mut ids = Vec::with_capacity(detections.len());
        for (&detection, owner) in detections.iter().zip(owners) {
            let index = if let Some(index) = owner {
                self.tracks[index].filter.update(time, detection)?;
                index
            } else {
                // The gate has been applied by the time a filter sees its detection.
                let filter = Filter::new(self.settings.without_gate(), time, detection)?;
                self.tracks.push(Track { id: self.births, filter, hits: 0, confirmed: false });
                self.births += 1;
                self.tracks.len() - 1
            };
            let track = &mut self.tracks[index];
            track.hits = track.hits.saturating_add(1);
            track.confirmed = track.hits >= hits_to_confirm;
            ids.push(track.id);
        }
        Ok(ids)
    }

    /// Each detection within a track's gate, at twice its negative log likelihood. The spread
    /// counts, or a vague track would update the detections of the sharp ones around it.
    fn pairings(&self, time: f64, detections: &[[f64; N]]) -> Vec<assignment::Pairing> {
        let FilterSettings { noise, gate, .. } = self.settings;
        let mut by_x: Vec<usize> = (0..detections.len()).collect();
        by_x.sort_by(|&a, &b| detections[a][0].total_cmp(&detections[b][0]));
        let mut pairings = Vec::new();
        for (column, track) in self.tracks.iter().enumerate() {
            let expected = track.filter.predict(time);
            let spread = expected.sigma.map(|sigma| sigma.hypot(noise).max(1e-12));
            let log_determinant = 2.0 * spread.iter().product::<f64>().ln();
            let offset = |row: usize, axis: usize| {
                (detections[row][axis] - expected.position[axis]) / spread[axis]
            };
            let first = by_x.partition_point(|&row| offset(row, 0) < -gate);
            for &row in by_x[first..].iter().take_while(|&&row| offset(row, 0) <= gate) {
                let nis: f64 = (0..N).map(|axis| offset(row, axis).powi(2)).sum();
                if nis <= gate * gate {
                    pairings.push(assignment::Pairing { row, column, cost: nis + log_determinant });
                }
            }
        }
        // A birth costs a little more than the worst pairing, so it is the last resort.
        let birth = pairings.iter().map(|pairing| pairing.cost).fold(f64::MIN, f64::max) + 1.0;
        pairings.iter_mut().for_each(|pairing| pairing.cost -= birth);
        pairings
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::FilterMethod;

    fn no_tracks() -> Tracks<2> {
        let settings =
            FilterSettings::new(FilterMethod::Kalman, 0.1, 0.2).unwrap().with_speed(2.0).unwrap();
        Tracks::new(settings, Lifetime { hits_to_confirm: 3, coast_s: 3.0 })
    }

    #[test]
    fn crossing_objects_keep_their_tracks_through_misses_and_clutter() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
        let (mut tracks, mut ids) = (no_tracks(), [None; 20]);
        for scan in 0..150 {
            let time = f64::from(scan) * 0.2;
            // Ten fly east and ten north, through one another's lanes.
            let place = |object: usize| {
                let lane = 5.0 * (object / 2) as f64;
                if object.is_multiple_of(2) {
                    [2.0 * time - 9.0, lane]
                } else {
                    [lane, 2.0 * time - 7.0]
                }
            };
            let mut seen: Vec<_> =
                (0..20).filter(|_| scan < 3 || random.random_bool(0.85)).collect();
            seen.shuffle(&mut random);
            let mut blur = |at: f64| at + random.random_range(-0.15..0.15);
            let mut detections: Vec<_> = seen.iter().map(|&it| place(it).map(&mut blur)).collect();
            detections.push([0; 2].map(|_| random.random_range(-500.0..500.0)));
            for (object, id) in seen.into_iter().zip(tracks.update(time, &detections).unwrap()) {
                assert_eq!(*ids[object].get_or_insert(id), id, "object {object} at {time}");
            }
        }
        assert_eq!(tracks.tracks().iter().filter(|track| track.confirmed).count(), 20);
    }

    #[test]
    fn tracks_are_born_confirmed_and_dropped() {
        let mut tracks = no_tracks();
        for scan in 0..3 {
            assert_eq!(tracks.update(f64::from(scan), &[[f64::from(scan), 0.0]]).unwrap(), [0]);
            assert_eq!(tracks.tracks()[0].confirmed, scan == 2);
        }
        assert_eq!(tracks.update(4.9, &[[90.0, 0.0]]).unwrap(), [1]);
        tracks.update(5.1, &[]).unwrap();
        assert_eq!(tracks.tracks().iter().map(|track| track.id).collect::<Vec<_>>(), [1]);
        tracks.update(6.0, &[]).unwrap();
        assert!(tracks.tracks().is_empty() && tracks.update(6.0, &[]).is_err());
    }
}
