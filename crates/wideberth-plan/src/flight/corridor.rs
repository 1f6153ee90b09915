//! The altitudes that are open along a way, and the lines that fit through them.

/// The least and the most that the altitude may rise from one station to the next, in metres.
pub(super) type Rise = [f64; 2];

/// The least and greatest altitude at each station.
#[derive(Clone)]
pub(super) struct Corridor {
    pub lows: Vec<f64>,
    pub highs: Vec<f64>,
}

impl Corridor {
    pub fn pin(&mut self, station: usize, amsl_m: f64) {
        (self.lows[station], self.highs[station]) = (amsl_m, amsl_m);
    }

    /// Raises the lows and lowers the highs until both keep to `rises`.
    pub fn ease(&mut self, rises: &[Rise]) {
        let Self { lows, highs } = self;
        for (at, [least_m, most_m]) in rises.iter().enumerate() {
            lows[at + 1] = lows[at + 1].max(lows[at] + least_m);
            highs[at + 1] = highs[at + 1].min(highs[at] + most_m);
        }
        for (at, [least_m, most_m]) in rises.iter().enumerate().rev() {
            lows[at] = lows[at].max(lows[at + 1] - most_m);
            highs[at] = highs[at].min(highs[at + 1] - least_m);
        }
    }

    /// The shortest line through it, if its ends are pinned, at the rising `places`.
    pub fn taut_string(&self, places: &[f64]) -> Vec<f64> {
        let Self { lows, highs } = self;
        let mut string = vec![lows[0]];
        while let Some(from) = Some(string.len() - 1).filter(|from| from + 1 < places.len()) {
            let slope =
                |to: usize, amsl_m: f64| (amsl_m - string[from]) / (places[to] - places[from]);
            // The steepest line to a low and the least steep to a high, each with its station.
            let (mut least, mut most) = ((f64::MIN, from + 1), (f64::MAX, from + 1));
            let mut bend = None;
            for to in from + 1..places.len() {
                let (low, high) = (slope(to, lows[to]), slope(to, highs[to]));
                bend = (low > most.0).then_some(most).or((high < least.0).then_some(least));
                if bend.is_some() {
                    break;
                }
                least = if low >= least.0 { (low, to) } else { least };
                most = if high <= most.0 { (high, to) } else { most };
            }
            let ((slope, to), start_m) = (bend.unwrap_or(least), string[from]);
            string.extend((from + 1..=to).map(|at| start_m + slope * (places[at] - places[from])));
        }
        string
    }
}

#[test]
fn a_string_bends_only_on_its_corridor() {
    let corridor = Corridor {
        lows: vec![0.0, 0.0, 6.0, 0.0, 0.0, 0.0, 3.0],
        highs: vec![0.0, 9.0, 9.0, 9.0, 1.0, 9.0, 3.0],
    };
    let places = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    assert_eq!(corridor.taut_string(&places), [0.0, 3.0, 6.0, 3.5, 1.0, 2.0, 3.0]);
}
