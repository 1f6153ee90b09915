use jiff::SignedDuration;
use jiff::tz::Offset;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::SunEvent::{Dawn, Dusk, Sunrise, Sunset};
use super::*;

const LONDON: LatLon = LatLon::new(51.5074, -0.1278);
const TROMSO: LatLon = LatLon::new(69.65, 18.96);

fn at(text: &str) -> Timestamp {
    parse_time(text).unwrap()
}

fn clock(text: &str) -> TimeOfDay {
    TimeOfDay::Clock(text.parse().unwrap())
}

fn weekly(days: Days, from: TimeOfDay, to: TimeOfDay) -> Schedule {
    Schedule {
        periods: vec![Period {
            windows: vec![WeeklyWindow { days, from, to }],
            ..Period::default()
        }],
    }
}

fn by_sun(from: SunEvent, to: SunEvent) -> Schedule {
    weekly(Days::ALL, TimeOfDay::Sun(from), TimeOfDay::Sun(to))
}

fn active(schedule: &Schedule, from: &str, to: &str, place: LatLon) -> Vec<String> {
    let show = |time: Timestamp| time.strftime("%d %H:%M").to_string();
    let intervals = schedule.active_within(at(from), at(to), place);
    intervals.iter().map(|it| format!("{} {}", show(it.start), show(it.end))).collect()
}

#[test]
fn a_window_across_midnight_belongs_to_the_day_that_opens_it() {
    let friday =
        weekly([Weekday::Friday].into_iter().collect(), clock("22:00+02:00"), clock("6:00+02"));
    let week = active(&friday, "2027-01-04T00:00Z", "2027-01-11T00:00Z", LONDON);
    assert_eq!(week, ["08 20:00 09 04:00"]);
    assert!(friday.is_active(at("2027-01-09T04:00Z"), LONDON));
    assert!(!friday.is_active(at("2027-01-09T04:00:01Z"), LONDON));
    assert_eq!(friday.to_string(), "Fri 22:00+02:00 to 06:00+02:00");
}

#[test]
fn whole_days_leave_no_gap_at_midnight() {
    for end in ["23:59Z", "23:59:59.00Z", "24:00Z", "00:00Z"] {
        let days =
            weekly(Weekday::Monday.cycle_forward().take(5).collect(), clock("00:00Z"), clock(end));
        assert!(days.is_active(at("2027-01-05T23:59:30Z"), LONDON), "{end}");
        assert_eq!(active(&days, "2027-01-03T00:00Z", "2027-01-10T00:00Z", LONDON).len(), 1);
        assert!(days.to_string().starts_with("Mon-Fri 00:00Z to "));
    }
}

#[test]
fn windows_agree_with_a_calendar() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let base = at("2027-03-01T00:00Z");
    let hours = |count: i64| base + SignedDuration::from_hours(count);
    for _ in 0..200 {
        let (open, close, offset) =
            (rng.random_range(0..24), rng.random_range(0..24), rng.random_range(-12..=14));
        let days = Days(rng.random_range(1..128));
        let moment = |hour: i8| clock(&format!("{hour}:00{offset:+03}:00"));
        let mut schedule = weekly(days, moment(open), moment(close));
        let (start, end) = (hours(rng.random_range(-50..100)), hours(rng.random_range(100..300)));
        (schedule.periods[0].start, schedule.periods[0].end) = (Some(start), Some(end));
        let intervals = schedule.active_within(base, hours(240), LONDON);
        assert!(intervals.windows(2).all(|pair| pair[0].end < pair[1].start));
        for time in (0..240).map(|hour| hours(hour) + SignedDuration::from_mins(30)) {
            let local = Offset::constant(offset).to_datetime(time);
            let (hour, today) = (local.hour(), local.weekday());
            let expected = (start..end).contains(&time)
                && (days.contains(today) && hour >= open && (hour < close || close <= open)
                    || days.contains(today.previous()) && close <= open && hour < close);
            assert_eq!(intervals.iter().any(|it| (it.start..it.end).contains(&time)), expected);
            assert_eq!(schedule.is_active(time, LONDON), expected);
        }
    }
}

#[test]
fn the_sun_keeps_its_known_times() {
    let sydney = LatLon::new(-33.87, 151.21);
    for (place, event, day, expected) in [
        (LONDON, Dawn, "2024-06-21", "2024-06-21T03:55+01:00"),
        (LONDON, Sunrise, "2024-06-21", "2024-06-21T04:43+01:00"),
        (LONDON, Sunset, "2024-06-21", "2024-06-21T21:21+01:00"),
        (LONDON, Dusk, "2024-12-21", "2024-12-21T16:34Z"),
        (sydney, Sunrise, "2024-12-21", "2024-12-21T05:41+11:00"),
        (sydney, Sunset, "2024-12-21", "2024-12-21T20:05+11:00"),
    ] {
        let day = at(&format!("{day}T00:00Z")).as_second() / DAY_S;
        let (earliest, latest) = event.bounds_on(day, place);
        assert!(((earliest + latest) / 2 - at(expected).as_second()).abs() < 90, "{expected}");
        assert!((240..720).contains(&(latest - earliest)), "{expected}");
    }
}

#[test]
fn polar_day_and_night_are_whole_or_empty() {
    let june = |schedule| active(&schedule, "2027-06-19T00:00Z", "2027-06-23T00:00Z", TROMSO);
    let december = |schedule| active(&schedule, "2027-12-19T00:00Z", "2027-12-23T00:00Z", TROMSO);
    assert_eq!(june(by_sun(Sunrise, Sunset)), ["19 00:00 23 00:00"]);
    assert_eq!(june(by_sun(Sunset, Sunrise)), [""; 0]);
    assert_eq!(december(by_sun(Sunrise, Sunset)), [""; 0]);
    assert_eq!(december(by_sun(Sunset, Sunrise)), ["19 00:00 23 00:00"]);
    assert_eq!(december(by_sun(Dawn, Dusk)).len(), 4);
}

#[test]
fn day_and_night_together_cover_all_time_everywhere() {
    let mut both = by_sun(Sunrise, Sunset);
    both.periods.extend(by_sun(Sunset, Sunrise).periods);
    for (lat, lon) in [(0.0, 180.0), (66.5, -179.0), (-78.0, 166.0), (89.0, 300.0), (90.0, 0.0)] {
        let year = active(&both, "2027-01-01T00:00Z", "2027-12-31T00:00Z", LatLon::new(lat, lon));
        assert_eq!(year, ["01 00:00 31 00:00"], "{lat},{lon}");
    }
}

#[test]
fn an_endless_query_ends_and_counts_the_far_future_as_active() {
    let intervals = by_sun(Dawn, Dusk).active_within(Timestamp::MIN, Timestamp::MAX, LONDON);
    assert_eq!(intervals.last().unwrap().end, Timestamp::MAX);
}

#[test]
fn times_are_read_as_typed() {
    for text in [
        "2027-05-01T07:00:00.000Z",
        " 2027-05-01 7:00 utc",
        "2027/05/01 09:00 +0200",
        "2027-05-01t09:00 UTC+2",
        "2027-04-30T24:00-07:00",
        "20270501T070000Z",
        "2027-05-01 1:30:00,5 GMT−5:30",
        "2027-05-01T09:00[+02:00]",
    ] {
        assert_eq!(at(text).to_string(), "2027-05-01T07:00:00Z", "{text}");
    }
    let error = |text| parse_time(text).unwrap_err().to_string();
    assert!(error("2027-05-01 09:00").contains("ambiguous\nhint: write 2027-05-01T09:00Z"));
    assert!(error("2027-05-01").contains("ambiguous"));
    assert!(error("2027-05-01T09:00[Nowhere/Land]").contains("give the offset"));
    assert!(error("2027-05-01T09:5Z\nok").contains("09:5Z ok` is not"));
    for text in [
        "",
        "01/02/2027 09:00Z",
        "2027-02-30T09:00Z",
        "09:00Z",
        "2027-05-01T09:00+130",
        "é+",
        "2027-05-01T+é",
    ] {
        assert!(error(text).contains("is not a date and time"), "{text}");
    }
}
