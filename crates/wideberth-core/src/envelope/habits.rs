//! What autopilots do with their default settings: ArduPilot 4.7 as flown in its simulator, and
//! PX4 by its documentation.

/// From the start of a mission until a rotor lifts off, in seconds.
pub const LIFT_OFF_S: f64 = 4.0;
/// How fast a rotor speeds up and slows down, in m/s².
pub const ROTOR_ACCELERATION_MPS2: f64 = 2.5;
/// What easing that acceleration in and out adds to a start and a stop together, in seconds.
pub const ROTOR_EASING_S: f64 = 4.0;
/// A rotor lands this last height slowly, in metres.
pub const SLOW_LANDING_M: f64 = 10.0;
/// How slowly, in metres a second.
pub const SLOW_LANDING_MPS: f64 = 0.5;
/// The radius on which a rotor circles when none is given, in metres.
pub const ROTOR_CIRCLE_M: f64 = 10.0;
/// The least that one such circle takes, at 20° a second.
pub const ROTOR_CIRCLE_S: f64 = 18.0;
/// The height above home that ArduCopter climbs to before it returns, in metres.
pub const ARDUCOPTER_RETURN_M: f64 = 15.0;
/// The same for PX4.
pub const PX4_RETURN_M: f64 = 60.0;
/// The same for DJI's present aircraft, and for its older ones.
pub const DJI_RETURN_M: [f64; 2] = [100.0, 30.0];
/// How long a rotor hovers over home before it lands, in seconds.
pub const RETURN_PAUSE_S: f64 = 5.0;

/// The height above home at which ArduPlane returns, in metres.
pub const WING_RETURN_M: f64 = 100.0;
/// ArduPlane takes a rally point this near even when home is nearer, in metres.
pub const WING_RALLY_M: f64 = 5_000.0;
/// The radius of a wing's loiter that gives none: PX4's, which is the larger.
pub const WING_LOITER_M: f64 = 80.0;
/// A wing circles wider than it is told, by up to this many seconds of flight.
pub const WING_LOITER_EXCESS_S: f64 = 1.4;
/// A wing flies on for this long before a turn takes hold, in seconds.
pub const TURN_LAG_S: f64 = 2.0;
/// How far ahead a wing aims on its line, in seconds of flight: the L1 distance of Park, Deyst and
/// How's guidance law at ArduPlane's settings.
pub const LOOK_AHEAD_S: f64 = 4.06;
/// The farthest before a waypoint that a wing turns unless it is told to, in metres.
pub const WING_ACCEPTANCE_M: f64 = 90.0;
/// ArduPlane makes a change of height smaller than this at once, and not along the leg, in metres.
pub const LEVEL_STEP_M: f64 = 15.0;
/// So it does with any climb that begins lower than this above home, in metres.
pub const LOW_CLIMB_M: f64 = 20.0;
/// A wing's take-off run or its flare, in seconds at cruise speed.
pub const RUNWAY_S: f64 = 2.0;
/// A wing climbs out at full throttle, which is up to this many times its cruise speed.
pub const CLIMB_OUT_SPEED: f64 = 1.25;
/// It climbs on past its take-off height for this many seconds.
pub const CLIMB_OVERSHOOT_S: f64 = 1.5;
/// A climb-out drifts off the launch heading by up to this share of its length.
pub const CLIMB_OUT_DRIFT: f64 = 0.15;
/// Lower than this above its site, in metres, a wing is over the runway that its pilot chose.
pub const RUNWAY_HEIGHT_M: f64 = 5.0;
/// An airspeed sensor reads low in thin air, by about this share for each metre of altitude.
pub const TRUE_AIRSPEED_PER_M: f64 = 5e-5;

/// A VTOL's speed while it hovers, in metres a second.
pub const VTOL_HOVER_MPS: f64 = 5.0;
/// How fast a VTOL gains and loses its wing's speed, in m/s².
pub const TRANSITION_MPS2: f64 = 2.0;

/// ArduPilot steers along rhumb lines. One that bows less than this from its geodesic, in metres,
/// is left to the margin like any other error of tracking.
pub const NEGLIGIBLE_BOW_M: f64 = 1.0;
/// The longest leg that a planned flight has, in metres.
pub const LONGEST_LEG_M: f64 = 5_000.0;

/// A take-off position this near to home is home, in metres.
pub const SAME_PLACE_M: f64 = 0.5;
/// A home this far from the ground's altitude contradicts it, in metres.
pub const HOME_TOLERANCE_M: f64 = 30.0;
/// How long a flight without an end is taken to last when no endurance is given, in seconds.
pub const OPEN_ENDED_S: f64 = 86_400.0;
