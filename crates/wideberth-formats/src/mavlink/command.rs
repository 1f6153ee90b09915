//! The numbers of MAVLink mission commands.

/// Fly to a position.
pub const WAYPOINT: u16 = 16;
/// Wait at a position until told otherwise.
pub const LOITER_UNLIMITED: u16 = 17;
/// Circle a position a number of times.
pub const LOITER_TURNS: u16 = 18;
/// Wait at a position for a time.
pub const LOITER_TIME: u16 = 19;
/// Return to launch.
pub const RETURN: u16 = 20;
/// Land.
pub const LAND: u16 = 21;
/// Take off.
pub const TAKE_OFF: u16 = 22;
/// Circle a position until an altitude is reached.
pub const LOITER_TO_ALTITUDE: u16 = 31;
/// Fly to a position on a curve of the autopilot's choosing.
pub const SPLINE_WAYPOINT: u16 = 82;
/// Take off vertically, then fly on wings.
pub const VTOL_TAKE_OFF: u16 = 84;
/// Leave winged flight and land vertically.
pub const VTOL_LAND: u16 = 85;
/// Wait for a time, or until a time of day.
pub const DELAY: u16 = 93;
/// Put off the next command for a time.
pub const CONDITION_DELAY: u16 = 112;
/// Go on at another item.
pub const JUMP: u16 = 177;
/// Set the speed.
pub const CHANGE_SPEED: u16 = 178;
/// Move home.
pub const SET_HOME: u16 = 179;
/// Marks where a return may join the mission.
pub const RETURN_PATH_START: u16 = 188;
/// Marks the start of a landing sequence, which a return may join.
pub const LAND_START: u16 = 189;
/// Take a picture every so many metres.
pub const TRIGGER_DISTANCE: u16 = 206;
/// Marks a target for [`JUMP_TO_TAG`].
pub const TAG: u16 = 600;
/// Go on at a [`TAG`].
pub const JUMP_TO_TAG: u16 = 601;
/// Take a number of pictures.
pub const TAKE_PICTURES: u16 = 2000;
/// Stop taking pictures.
pub const STOP_PICTURES: u16 = 2001;
/// Stop recording.
pub const STOP_VIDEO: u16 = 2501;
/// Change between hovering and winged flight.
pub const TRANSITION: u16 = 3000;
/// Where to go after a fence is breached.
pub const FENCE_RETURN: u16 = 5000;
/// A corner of a polygon to stay inside.
pub const INCLUSION_VERTEX: u16 = 5001;
/// A corner of a polygon to stay outside.
pub const EXCLUSION_VERTEX: u16 = 5002;
/// A circle to stay inside.
pub const INCLUSION_CIRCLE: u16 = 5003;
/// A circle to stay outside.
pub const EXCLUSION_CIRCLE: u16 = 5004;
/// A rally point.
pub const RALLY_POINT: u16 = 5100;

/// Whether `command` is known to leave the vehicle's path alone, whatever position it carries.
pub const fn keeps_path(command: u16) -> bool {
    matches!(
        command,
        // Markers, delays, gates, heading, speed, the fence switch and winged or hovering flight.
        RETURN_PATH_START | LAND_START | TAG | DELAY | CONDITION_DELAY | 114 | 115 | 4501
        | CHANGE_SPEED | 207 | TRANSITION
        // Relays, servos, lights, an engine, and how a paused mission resumes.
        | 181..=184 | 187 | 405 | 406 | 223 | 215
        // A gripper, a sprayer and a winch.
        | 211 | 216 | 42600
        // Regions of interest, mounts and gimbals.
        | 80 | 195..=198 | 201 | 204 | 205 | 220 | 1000 | 1001
        // Cameras and logging.
        | 200 | 202 | 203 | TRIGGER_DISTANCE | 214 | 260 | 527..=534 | 2000..=2003 | 2500..=2503
        | 2510 | 2511 | 2800
    )
}
