// The server's JSON API. Generated from the Rust types by:
// REGENERATE=1 cargo test --features schema --bin wideberth bindings

/** How an aircraft stays up, which decides how it takes off, turns, waits and lands. */
export type Airframe = "rotor" | "wing" | "vtol";

/** A planner among fixed zones. */
export type PlannerName = "exact" | "rrt" | "random-walk" | "q-learning" | "epsilon-greedy" | "sarsa" | "dqn" | "prioritised-sweeping" | "dqn-local" | "dqn-rays";

/** A steady wind. JSON gives it as its direction and its speed. */
export type Wind = [number, number];

/** The library's settings, and the planner that follows them. */
export interface FlightOptions {
  /** The kind of aircraft. Without it, what a mission says; a planned flight is then a rotor's. */
  airframe: Airframe | null;
  /** The identifiers, names, classes or restrictions of the zones that may be entered. */
  allow: string[];
  /** The watt hours in its battery. */
  battery: number | null;
  /** Those of the zones that are costly instead of forbidden. */
  caution: string[];
  /** How many metres of plain flight one costly metre is worth. */
  caution_cost: number;
  /** The width of a costly ring outside the margin of every zone. */
  caution_ring: number;
  /** Whether a return after a lost link must be clear from every point, and keep the reserve. */
  clear_returns: boolean;
  /** The watts in its fastest climb. Without them, a third more than the greater of the other two. */
  climb_power: number | null;
  /** Its fastest climb; 2.5 by default. */
  climb_rate: number | null;
  /** The watts that it draws in cruise. */
  cruise_power: number | null;
  /** When the flight leaves. Without it, every zone is active. */
  depart: string | null;
  /** Its fastest descent; 1.5 by default. */
  descent_rate: number | null;
  /** The DJI aircraft that a `.kmz` file is for, such as `m3e`. */
  drone: string | null;
  /** Its longest flight. */
  endurance: number | null;
  /** The most bytes that ArduPilot may need for it; 560 by default, unless there are over 64 points. */
  fence_bytes: number | null;
  /** The most points in a geofence; 0 for none. */
  fence_points: number;
  /** The geoid's height above the ellipsoid. Without it, EGM96's. */
  geoid: number | null;
  /** The steepest slope on which a wing lands; 5 by default. */
  glide_slope: number | null;
  /** The altitude of the ground, if it is level. */
  ground: number | null;
  /** The flight's height: above take-off, or above the ground where there is a band. */
  height: number;
  /** Where a mission takes off that holds no home, as DJI's and Litchi's do not. */
  home: [number, number] | null;
  /** The watts in a hover. Without them, a rotor's in cruise. */
  hover_power: number | null;
  /** Whether it lands at the goal before it flies back. */
  land_at_goal: boolean;
  /** The heading on which a wing lands. Without it, into the wind where there is room. */
  landing_heading: number | null;
  /** The heading on which a wing is launched. Without it, any. */
  launch_heading: number | null;
  /** The least distance from every zone that has no margin of its own. */
  margin: number;
  /** The margins of zones by identifier, name, class, restriction or file. The widest wins. */
  margin_for: Record<string, number>;
  /** The greatest height above the ground; 120 with terrain. */
  max_height: number | null;
  /** The least height above the ground; 30 with terrain. */
  min_height: number | null;
  /** The planner. */
  planner: PlannerName;
  /** How far air pressure may move a flight level. */
  pressure_allowance: number;
  /** The places other than home where it may land after a lost link. */
  rally: [number, number][];
  /** Whether the stops after the start are put in the quickest order. */
  reorder: boolean;
  /** The percentage of its battery and its endurance that must be left on landing; 20 with a battery. */
  reserve: number | null;
  /** Whether the way back passes the stops again. */
  retrace: boolean;
  /** Whether it flies back from the goal to the start. */
  return: boolean;
  /** The height above take-off at which it is set to return. Without it, the autopilots' defaults. */
  return_height: number | null;
  /** The seed of a planner that uses chance. */
  seed: number;
  /** How early or late it may leave. */
  slack: number;
  /** The airspeed that it can hold; 10 by default. */
  speed: number | null;
  /** Its tightest turn on wings. Alone, it makes the aircraft a wing. */
  turn_radius: number | null;
  /** The least distance over or under a zone. */
  vertical_margin: number;
  /** How much later than `depart` it may leave, if that makes the flight shorter. */
  wait: number;
  /** A steady wind. */
  wind: Wind | null;
}

/** What a file that stays open is used as. */
export type FileKind = "zones" | "drawing" | "example" | "terrain" | "mission" | "traffic";

export interface Range {
  end: number;
  start: number;
}

/** An open file, as the API lists it. */
export interface OpenFile {
  id: number;
  kind: FileKind;
  name: string;
  /** Of its bytes. Terrain that the command named has none. */
  sha256: string | null;
  warnings: string[];
  /** Its zones' places in the airspace. */
  zones: Range;
}

/** What the volumes are calculated from. Units are metres, seconds and degrees. */
export interface BriefSettings {
  /** Whether a rotor's ground risk buffer is that of a ballistic fall, and not the 1:1 rule's. */
  ballistic: boolean;
  /** How far the flight geography reaches to each side of the envelope. Without it, 1.5 times the size. */
  geography: number | null;
  /** The error of its satellite position. */
  gnss_error: number;
  /** The error of its height. */
  height_error: number;
  /** The pitch at which a rotor stops, 45 by default, or the bank at which a wing turns, 30 by default. */
  manoeuvre_angle: number | null;
  /** The error of the map. */
  map_error: number;
  /** How well it keeps a position. */
  position_error: number;
  /** How long the pilot takes to react. */
  reaction_time: number;
  /** The aircraft's largest dimension. */
  size: number;
  /** Its top speed over the ground. Without it, the fastest that the mission is flown, downwind. */
  top_speed: number | null;
}

/** What a repair may do beyond adding waypoints. */
export interface RepairOptions {
  /** Add the nearest zones to the mission's fence. */
  add_fence: boolean;
  /** Drop the waypoints that lie in a zone or its margin, or breach the mission's fence. */
  drop_blocked: boolean;
}

/** A stop, with the columns that a file of stops may have. */
export interface MapStop {
  /** Metres above the ground, if not the flight's height. */
  height?: number;
  /** Seconds that it stays. */
  hold?: number;
  land?: boolean;
  /** Degrees north. */
  lat: number;
  /** Degrees east. */
  lon: number;
  name?: string;
  photo?: boolean;
}

/** A position on the WGS84 ellipsoid, in degrees. */
export interface LatLon {
  /** Degrees north. */
  lat: number;
  /** Degrees east. */
  lon: number;
}

/** A camera that looks straight down.  ``` let camera = wideberth::survey::Sensor::parse("sensor_mm = [36, 24]\nfocal_mm = 50\npixels = [6000, 4000]")?; assert_eq!((camera.footprint_m(100.0), camera.resolution_cm(100.0)), ([72.0, 48.0], 1.2)); # Ok::<(), wideberth::Error>(()) ``` */
export interface Sensor {
  focal_mm: number;
  pixels: [number, number];
  /** Across the lines and along them. */
  sensor_mm: [number, number];
  version: number;
}

/** How an area is covered. It needs a `spacing` or a `camera`. Units are metres and degrees. */
export interface SurveySettings {
  /** The camera. */
  camera: Sensor | null;
  /** Whether a second set of lines crosses the first. */
  crosshatch: boolean;
  /** The direction of the lines, clockwise from north. Without it, the quickest. */
  direction: number | null;
  /** Whether every leg keeps within the area. */
  inside: boolean;
  /** The percentage that a photo shares with the next. */
  overlap: number;
  /** The distance between photos. Without it, the camera's at `overlap`, or else the spacing. */
  photo_spacing: number | null;
  /** The centimetres of ground in a pixel, which set the height. */
  resolution: number | null;
  /** The percentage that it shares with the next line's. */
  sidelap: number;
  /** The distance between lines. Without it, the camera's at `sidelap`. */
  spacing: number | null;
  /** The width that one line covers, by which lines stop short of the edge. Without it, the spacing. */
  swath: number | null;
}

/** What is to be surveyed, and how. */
export interface SurveyTask {
  /** The name of a shipped camera, in place of the pattern's. */
  camera: string | null;
  /** Whether the shapes are centre lines. */
  corridor: boolean;
  /** Where it takes off and lands. Without it, on a line. */
  from: LatLon | null;
  pattern: SurveySettings;
  shapes: LatLon[][][];
  /** A corridor's width, in metres. */
  width: number | null;
}

/** What is to be worked out. Each has a tab. */
export type Task = "route" | "survey" | "mission" | "traffic";

/** A method's name. Every list of them derives from this one. */
export type MovingMethod = "straight" | "potential-field" | "rrt-replan" | "space-time" | "cnn" | "temporal-cnn" | "cnn-lstm";

/** How a flight among traffic is simulated. */
export interface TrafficTask {
  altitude: number | null;
  /** Seconds on the traffic's clock. Without it, at the first report. */
  depart: number | null;
  /** How many made-up aircraft take the place of the open traffic. */
  generate: number | null;
  planner: MovingMethod | null;
  separation: number;
}

/** All that the user has chosen, beside the files. */
export interface Job {
  brief: BriefSettings;
  repair: RepairOptions;
  /** Whether the mission is to be repaired, and not only checked. */
  repairs: boolean;
  settings: FlightOptions;
  /** The start, any stops and the goal. One that is not placed yet is null. */
  stops: (MapStop | null)[];
  survey: SurveyTask;
  task: Task;
  traffic: TrafficTask;
}

/** What a file gave that belongs to the tab that opened it. */
export interface Opened {
  job: Job | null;
  shapes: LatLon[][][] | null;
  stops: MapStop[] | null;
  warnings: string[];
}

/** The open files, and what the page starts from. */
export interface FilesReply {
  /** What they would be without the command's options. */
  defaults: FlightOptions;
  files: OpenFile[];
  max_file_bytes: number;
  opened?: Opened;
  /** Differs after every change to the files. */
  revision: string;
  sea: Record<string, boolean>;
  settings: FlightOptions;
  /** A new job with the starting settings. */
  start: Job;
  /** Where terrain is fetched from, once that is asked for. */
  terrain_url: string;
  /** The base map's URL template. */
  tiles: string;
}

/** What the zones mean to a flight. */
export interface LooksReply {
  /** A letter for each volume. */
  looks: string;
  /** The margin of each volume, or one for all. */
  margins_m: number[];
  /** The names of the zones that `allow` and `caution` select as `FILE#ID`. */
  names: Record<string, string>;
  /** What reading the files gave, and whether they hold at the departure. */
  warnings: string[];
}

/** A line for a POSIX shell. */
export type CommandLine = string;

/** A range of departures. */
export interface DepartureWindow {
  /** The first. */
  earliest: string;
  /** The last. */
  latest: string;
}

/** A position, as JSON gives it. */
export interface Place {
  /** Degrees north. */
  lat: number;
  /** Degrees east. */
  lon: number;
}

/** A wait at a waypoint. */
export interface Hold {
  /** Where. */
  at: Place;
  /** Metres from the start. */
  distance_m: number;
  /** For how long. */
  seconds: number;
}

/** Positions as one flat list, latitude first and to a centimetre, which is quick to parse. */
export type Line = number[];

/** The flight and the ground at one point of a route. */
export interface Sample {
  /** Metres from the start. */
  distance_m: number;
  /** The flight's. */
  flight_m: number;
  /** The ground's height above the sea, in metres. */
  ground_m: number;
}

/** Shares of a full charge, from 0 to 1, at the slowest that the flight can be flown. */
export interface Reserve {
  /** The least that is left after any return; below 0 if it cannot get back. */
  after_worst_return: number | null;
  /** What is left on landing. */
  on_landing: number;
  /** What must be left. */
  required: number;
}

/** A stretch of a flight from which the straight return is in conflict. */
export interface Return {
  /** Where it begins. */
  at: Place;
  /** Where it begins, in metres along the flight. */
  from_m: number;
  /** Where the return from there leads. */
  target: Place;
  /** Where it ends. */
  to_m: number;
  /** The identifier of the zone that the return meets. Without one, it meets the ground. */
  zone: string | null;
}

/** A record that gave no zone. */
export interface Skipped {
  /** The file that holds it. */
  file: string;
  /** Why it is no zone. */
  reason: string;
  /** Its place in that file, and its name if it has one. */
  record: string;
}

/** A stop as it is flown. */
export interface Visit {
  /** Its name; may be empty. */
  name: string;
  /** Its place among the stops as they were given; 0 is the start. */
  stop: number;
  /** When the flight gets there, in seconds from the first waypoint. */
  time_s: number;
}

/** What the zone data and the permits say about entering a zone. */
export interface Terms {
  /** The publisher's message and conditions; may be empty. */
  conditions: string;
  /** Whom to ask, and how; may be empty. */
  contact: string;
  /** The permits that open it, each with its limits. */
  permit: string | null;
  /** Its identifier. */
  zone: string;
}

/** Something that a result does not vouch for. */
export type Unchecked = "zones" | "ground" | "airframe" | "endurance" | "landing" | "lost_link" | "home" | "finish";

/** A corner of a flight. */
export interface RouteWaypoint {
  /** Metres above the ground. */
  agl_m?: number;
  /** Metres above mean sea level. */
  amsl_m?: number;
  /** Metres above the take-off point. */
  height_m?: number;
  /** Degrees north. */
  lat: number;
  /** Degrees east. */
  lon: number;
  /** A rotor's speed over the ground on the way here, where that is not the cruise speed. */
  speed_mps?: number;
  /** Seconds from the first waypoint, at steady speeds. */
  time_s: number;
}

/** A zone under or over a flight. */
export interface Crossed {
  /** Its name. */
  name: string;
  /** The least by which the flight is over its ceiling, in metres, where it passes over. */
  over_m?: number;
  /** `caution`, `allowed`, `permit`, `no restriction`, `over or under` or `not active`. */
  reason: string;
  /** The least by which it is under its floor, where it passes under. */
  under_m?: number;
  /** Its identifier. */
  zone: string;
}

/** A zone near a flight. */
export interface Passed {
  /** How near, in metres. */
  distance_m: number;
  /** Its name. */
  name: string;
  /** Its identifier. */
  zone: string;
}

/** A planned flight. */
export interface PlanReply {
  /** The kind of aircraft that it was planned for. */
  airframe: Airframe;
  /** The least and the greatest height above the ground. */
  band_m: [number, number] | null;
  /** The metres flown in costly areas, if there are any. */
  caution_m?: number;
  /** The least distance from a zone that blocks, in metres. There is none in a conflict, or if no such zone is within 500 km. */
  clearance_m: number | null;
  /** The margin of the zone that is so near. */
  clearance_margin_m: number | null;
  /** The metres that it climbs after its first waypoint. */
  climb_m: number;
  command: CommandLine;
  /** When it leaves, if a departure was given. No file holds this. */
  depart: string | null;
  /** The departures for which a clear flight holds, up to a week each way, if one was given. */
  departure_window: DepartureWindow | null;
  /** The length of the straight lines between the stops. */
  direct_m: number;
  /** Seconds from the first waypoint to the last, at steady speeds and with its holds. */
  duration_s: number;
  /** The seconds to expect from take-off to landing. */
  flight_time_s: number;
  /** The least and the greatest height above the ground in cruise, in metres, if the ground is known. */
  heights_m: [number, number] | null;
  /** Where it hovers or circles until a zone ends, or stays at a stop. */
  holds: Hold[];
  /** The heading on which a wing lands, in degrees clockwise from north. */
  landing_heading_deg?: number;
  /** No flight through these stops takes less: the same for the quickest way round only what blocks at every height and time. */
  least_duration_s: number;
  /** The length over the ground, in metres. */
  length_m: number;
  line: Line;
  /** The default margin that was asked for. */
  margin_m: number;
  /** The names of the zones that it speaks of, by identifier. */
  names: Record<string, string>;
  /** What was assumed. */
  notes: string[];
  /** The planner's name. */
  planner: string;
  /** The flight over its ground, if that is known. */
  profile: Sample[] | null;
  /** The charge that is left, if the endurance or the battery is known. */
  reserve: Reserve | null;
  /** The least height above take-off at which every return keeps the least height above the ground. */
  return_height_m: number | null;
  /** The stretches from which a return is in conflict. */
  return_lines: Line[];
  /** The stretches from which a straight return after a lost link is in conflict. */
  returns: Return[];
  /** The records of zone files that gave no zone, and so do not block. */
  skipped: Skipped[];
  /** The stops in the order flown, if they have names or were reordered. */
  stops?: Visit[];
  /** The conditions, contacts and permits of those that it may enter. */
  terms: Terms[];
  /** What was not verified. */
  unchecked: Unchecked[];
  /** How many seconds later that is than the one given. */
  wait_s: number;
  /** What looks like a mistake. */
  warnings: string[];
  /** Start to goal. They are at flight height, but for a wing's last, where it touches down. One at which it holds comes twice: as it arrives, and as it leaves. */
  waypoints: RouteWaypoint[];
  /** The zones that a clear flight crosses on the map, each with the reason that it may. */
  zones_crossed: Crossed[];
  /** The blocking zones that it passes close to, nearest first. */
  zones_passed: Passed[];
}

/** The figures of a planned flight. */
export interface Summary {
  /** The kind of aircraft that it was planned for. */
  airframe: Airframe;
  /** The metres flown in costly areas, if there are any. */
  caution_m?: number;
  /** The least distance from a zone that blocks, in metres. There is none in a conflict, or if no such zone is within 500 km. */
  clearance_m: number | null;
  /** The margin of the zone that is so near. */
  clearance_margin_m: number | null;
  /** The metres that it climbs after its first waypoint. */
  climb_m: number;
  /** When it leaves, if a departure was given. No file holds this. */
  depart: string | null;
  /** The departures for which a clear flight holds, up to a week each way, if one was given. */
  departure_window: DepartureWindow | null;
  /** The length of the straight lines between the stops. */
  direct_m: number;
  /** Seconds from the first waypoint to the last, at steady speeds and with its holds. */
  duration_s: number;
  /** The seconds to expect from take-off to landing. */
  flight_time_s: number;
  /** The least and the greatest height above the ground in cruise, in metres, if the ground is known. */
  heights_m: [number, number] | null;
  /** Where it hovers or circles until a zone ends, or stays at a stop. */
  holds: Hold[];
  /** The heading on which a wing lands, in degrees clockwise from north. */
  landing_heading_deg?: number;
  /** No flight through these stops takes less: the same for the quickest way round only what blocks at every height and time. */
  least_duration_s: number;
  /** The length over the ground, in metres. */
  length_m: number;
  /** The default margin that was asked for. */
  margin_m: number;
  /** What was assumed. */
  notes: string[];
  /** The planner's name. */
  planner: string;
  /** The charge that is left, if the endurance or the battery is known. */
  reserve: Reserve | null;
  /** The least height above take-off at which every return keeps the least height above the ground. */
  return_height_m: number | null;
  /** The stretches from which a straight return after a lost link is in conflict. */
  returns: Return[];
  /** The records of zone files that gave no zone, and so do not block. */
  skipped: Skipped[];
  /** The stops in the order flown, if they have names or were reordered. */
  stops?: Visit[];
  /** The conditions, contacts and permits of those that it may enter. */
  terms: Terms[];
  /** What was not verified. */
  unchecked: Unchecked[];
  /** How many seconds later that is than the one given. */
  wait_s: number;
  /** What looks like a mistake. */
  warnings: string[];
  /** Start to goal. They are at flight height, but for a wing's last, where it touches down. One at which it holds comes twice: as it arrives, and as it leaves. */
  waypoints: RouteWaypoint[];
  /** The zones that a clear flight crosses on the map, each with the reason that it may. */
  zones_crossed: Crossed[];
  /** The blocking zones that it passes close to, nearest first. */
  zones_passed: Passed[];
}

/** Ground that no line covers. */
export interface Uncovered {
  /** How much. */
  area_m2: number;
  /** The identifier of the zone that keeps the lines from it. Without one, the edge of the area does. */
  zone: string | null;
}

/** A planned survey. */
export interface SurveyReply {
  /** The kind of aircraft that it was planned for. */
  airframe: Airframe;
  /** The site's area. */
  area_m2: number;
  /** The least and the greatest height above the ground. */
  band_m: [number, number] | null;
  /** The metres flown in costly areas, if there are any. */
  caution_m?: number;
  /** The least distance from a zone that blocks, in metres. There is none in a conflict, or if no such zone is within 500 km. */
  clearance_m: number | null;
  /** The margin of the zone that is so near. */
  clearance_margin_m: number | null;
  /** The metres that it climbs after its first waypoint. */
  climb_m: number;
  command: CommandLine;
  /** The share of the site that lies within half a swath of a line, from 0 to 1. */
  coverage: number;
  /** When it leaves, if a departure was given. No file holds this. */
  depart: string | null;
  /** The departures for which a clear flight holds, up to a week each way, if one was given. */
  departure_window: DepartureWindow | null;
  /** The length of the straight lines between the stops. */
  direct_m: number;
  /** Seconds from the first waypoint to the last, at steady speeds and with its holds. */
  duration_s: number;
  /** The seconds to expect from take-off to landing. */
  flight_time_s: number;
  /** Each flight, if the endurance makes several. */
  flights?: Summary[];
  /** The height above the ground. */
  height_m: number;
  /** The least and the greatest height above the ground in cruise, in metres, if the ground is known. */
  heights_m: [number, number] | null;
  /** Where it hovers or circles until a zone ends, or stays at a stop. */
  holds: Hold[];
  /** The heading on which a wing lands, in degrees clockwise from north. */
  landing_heading_deg?: number;
  /** No flight through these stops takes less: the same for the quickest way round only what blocks at every height and time. */
  least_duration_s: number;
  /** The length over the ground, in metres. */
  length_m: number;
  line: Line;
  /** How many lines are flown. */
  lines: number;
  /** The default margin that was asked for. */
  margin_m: number;
  /** The names of the zones that it speaks of, by identifier. */
  names: Record<string, string>;
  /** What was assumed. */
  notes: string[];
  /** The distance between them. */
  photo_spacing_m: number;
  /** How many photos are taken. */
  photos: number;
  /** The planner's name. */
  planner: string;
  /** The flight over its ground, if that is known. */
  profile: Sample[] | null;
  /** The charge that is left, if the endurance or the battery is known. */
  reserve: Reserve | null;
  /** The ground in a pixel, if the camera is known. */
  resolution_cm: number | null;
  /** The least height above take-off at which every return keeps the least height above the ground. */
  return_height_m: number | null;
  /** The stretches from which a return is in conflict. */
  return_lines: Line[];
  /** The stretches from which a straight return after a lost link is in conflict. */
  returns: Return[];
  /** The outlines of the site, a corridor's included. */
  rings: Line[];
  /** The records of zone files that gave no zone, and so do not block. */
  skipped: Skipped[];
  /** The distance between them. */
  spacing_m: number;
  /** The stops in the order flown, if they have names or were reordered. */
  stops?: Visit[];
  /** The conditions, contacts and permits of those that it may enter. */
  terms: Terms[];
  /** What was not verified. */
  unchecked: Unchecked[];
  /** The rest of it, by cause, the largest first. */
  uncovered: Uncovered[];
  /** How many seconds later that is than the one given. */
  wait_s: number;
  /** What looks like a mistake. */
  warnings: string[];
  /** Start to goal. They are at flight height, but for a wing's last, where it touches down. One at which it holds comes twice: as it arrives, and as it leaves. */
  waypoints: RouteWaypoint[];
  /** The zones that a clear flight crosses on the map, each with the reason that it may. */
  zones_crossed: Crossed[];
  /** The blocking zones that it passes close to, nearest first. */
  zones_passed: Passed[];
}

/** When a zone is active. */
export interface Periods {
  /** Whether it is active at the departure, if there is one. */
  is_active: boolean | null;
  /** All of them, beginning with those of the departure, or else of the present. */
  periods: string[];
}

/** The way of one aircraft in the open traffic. */
export interface Track {
  id: string;
  line: Line;
}

/** The kinds of `Conflict`. */
export type ConflictKind = "zone" | "fence" | "too_low" | "too_high" | "too_steep" | "too_long" | "return";

/** One thing wrong with one leg. */
export interface Conflict {
  /** Where it happens. */
  at: Place;
  /** The item that the leg begins at; 0 is home. */
  from_item: number;
  /** What is wrong. */
  kind: ConflictKind;
  /** The leg's number, from 1. */
  leg: number;
  /** The leg and the fault, in words. */
  message: string;
  /** The item that makes the vehicle fly it. */
  to_item: number;
  /** The identifier of the zone or fence, if one is at fault. */
  zone: string | null;
}

/** An outline and its holes. */
export interface MapVolume {
  heights: string;
  rings: Line[];
}

/** A zone, with its limits and times in words. */
export interface MapZone {
  active: string;
  classes: string[];
  conditions: string;
  contact: string;
  id: string;
  message: string;
  name: string;
  restriction: string;
  /** Its names and messages in other languages. */
  translations: string;
  volumes: MapVolume[];
}

/** A step whose path cannot be known. */
export interface Unfollowed {
  /** The step's number; 0 stands for the whole plan. */
  item: number;
  /** Why. */
  reason: string;
}

/** The check of the open mission. */
export interface CheckReply {
  /** Whether there is no conflict. Items that cannot be followed count as conflicts. */
  clear: boolean;
  /** The least distance from a zone that blocks, in metres. There is none in a conflict, or if no such zone is within 500 km. */
  clearance_m: number | null;
  /** The margin of the zone that is so near. */
  clearance_margin_m: number | null;
  command: CommandLine;
  /** What is wrong, by leg. */
  conflicts: Conflict[];
  /** The departures for which a clear flight holds, up to a week each way, if one was given. */
  departure_window: DepartureWindow | null;
  /** The seconds to expect from take-off to landing, unless the flight has no end. */
  duration_s: number | null;
  /** The mission's own. */
  fences: MapZone[];
  /** How many legs were checked, those that take-off, return and jump items imply included. */
  legs: number;
  /** One for each leg, in the order that conflicts number them. */
  lines: Line[];
  /** The names of the zones that it speaks of, by identifier. */
  names: Record<string, string>;
  /** What was assumed. */
  notes: string[];
  rally: Place[];
  /** The charge that is left, if the endurance or the battery is known. */
  reserve: Reserve | null;
  /** The least height above take-off at which every return keeps the least height above the ground. */
  return_height_m: number | null;
  /** The stretches from which a return is in conflict. */
  return_lines: Line[];
  /** The stretches from which a straight return after a lost link is in conflict. */
  returns: Return[];
  /** The records of zone files that gave no zone, and so do not block. */
  skipped: Skipped[];
  /** The conditions, contacts and permits of those that it may enter. */
  terms: Terms[];
  /** What was not verified. */
  unchecked: Unchecked[];
  /** The items whose path cannot be known. */
  unfollowed: Unfollowed[];
  /** What looks like a mistake. */
  warnings: string[];
  /** The zones that a clear flight crosses on the map, each with the reason that it may. */
  zones_crossed: Crossed[];
}

/** An outline that the fence covers. */
export interface Fenced {
  /** The outline's distance from the flight, in metres. */
  distance_m: number;
  /** The points spent on it. */
  points: number;
  /** The zone's identifier. */
  zone: string;
}

/** Why a zone has no fence. */
export type Omission = "crossed" | "too_close" | "no_points";

/** A near zone that the fence does not cover. */
export interface LeftOut {
  /** Why. */
  reason: Omission;
  /** The zone's identifier. */
  zone: string;
}

/** One thing that a repair did. */
export interface Change {
  /** How much longer it is, in metres. */
  added_m?: number;
  change: "rerouted" | "moved" | "dropped" | "unfolded" | "fenced";
  /** What they cover, nearest first. */
  fenced?: Fenced[];
  /** The item that it begins at; 0 is home. */
  from_item?: number;
  item?: number;
  /** The near zones that have no fence. */
  left_out?: LeftOut[];
  /** The most that it lies below them. */
  lowered_m?: number;
  /** How far, in metres. */
  moved_m?: number;
  /** Its kind. */
  pattern?: string;
  /** Their corners, with one more for each circle. */
  points?: number;
  /** The most that it now lies above the leg's own heights, in metres. */
  raised_m?: number;
  /** The item that it leads to; the same, for the return after the last item. */
  to_item?: number;
  /** How many waypoints were added. */
  waypoints?: number;
  zone?: string;
  /** The zones and fences that it was in conflict with. */
  zones?: string[];
}

/** What a repair has cost a survey. */
export interface CoverageLost {
  /** Those metres times the distance between its lines, if it has parallel ones. Photos along the detours make up for some of it. */
  area_m2: number | null;
  /** The metres of its lines that are no longer flown. */
  line_m: number;
  /** Their share of all its lines, from 0 to 1. */
  share: number;
}

/** The repair of the open mission. */
export interface RepairReply {
  /** What changed. Items have the numbers that they had in the file. */
  changes: Change[];
  /** Always true, as there is no report otherwise. */
  clear: boolean;
  /** The least distance from a zone that blocks, in metres. There is none in a conflict, or if no such zone is within 500 km. */
  clearance_m: number | null;
  /** The margin of the zone that is so near. */
  clearance_margin_m: number | null;
  command: CommandLine;
  /** Always empty. */
  conflicts: Conflict[];
  /** What a survey has lost, if anything. */
  coverage_lost: CoverageLost | null;
  /** The departures for which a clear flight holds, up to a week each way, if one was given. */
  departure_window: DepartureWindow | null;
  /** Seconds from the first waypoint to the last, at steady speeds and without waits. */
  duration_s: number;
  /** The mission's own. */
  fences: MapZone[];
  /** The seconds to expect from take-off to landing, unless the flight has no end. */
  flight_time_s: number | null;
  /** The MAVLink formats that hold some of it. */
  formats: string[];
  /** The changes, for people. */
  in_words: string[];
  /** How many legs were checked. */
  legs: number;
  /** The length over the ground with no jump taken, in metres. */
  length_m: number;
  /** One for each leg, in the order that conflicts number them. */
  lines: Line[];
  /** The names of the zones that it speaks of, by identifier. */
  names: Record<string, string>;
  /** What was assumed. */
  notes: string[];
  /** The same before the repair. */
  original_length_m: number;
  rally: Place[];
  /** The charge that is left, if the endurance or the battery is known. */
  reserve: Reserve | null;
  /** The least height above take-off at which every return keeps the least height above the ground. */
  return_height_m: number | null;
  /** The stretches from which a return is in conflict. */
  return_lines: Line[];
  /** The stretches from which a straight return after a lost link is in conflict. */
  returns: Return[];
  /** The records of zone files that gave no zone, and so do not block. */
  skipped: Skipped[];
  /** The conditions, contacts and permits of those that it may enter. */
  terms: Terms[];
  /** What was not verified. */
  unchecked: Unchecked[];
  /** Always empty. */
  unfollowed: Unfollowed[];
  /** What looks like a mistake. */
  warnings: string[];
  /** The corners of that path. Each has the one kind of height that its item gives. */
  waypoints: RouteWaypoint[];
  /** The zones that a clear flight crosses on the map, each with the reason that it may. */
  zones_crossed: Crossed[];
}

/** The nearest that one object came while level with the drone. */
export interface Encounter {
  /** The horizontal distance. */
  distance_m: number;
  /** The object. */
  id: string;
  /** How long before then it had last reported. */
  report_age_s: number;
  /** When, on the traffic's clock. */
  time_s: number;
}

/** Where something was. It moves straight and steadily from one sample to the next. */
export interface PathSample {
  /** The altitude, where it is known. */
  alt_m?: number;
  /** Degrees north. */
  lat: number;
  /** Degrees east. */
  lon: number;
  /** Seconds on the traffic's clock. */
  time_s: number;
}

/** Why the drone did not arrive. In JSON it is its message. */
export type Unfinished = string;

/** Where an object was believed to be, and where it was expected to go. */
export interface Prediction {
  /** Its place then. */
  from: Place;
  /** Its place a little later. */
  to: Place;
}

/** A plan and the traffic that it was made for. */
export interface Replan {
  /** The corners of the plan. */
  plan: Place[];
  /** The traffic as it was predicted. */
  predictions: Prediction[];
  /** When it was made, on the traffic's clock. */
  time_s: number;
}

/** What the numbers of a `Coord` mean. */
export type Space = "geographic" | "planar";

/** One object's true path during the flight. */
export interface TrafficPath {
  /** The object. */
  id: string;
  /** Its path. */
  path: PathSample[];
}

/** What may surprise the user about a flight. In JSON it is its message. */
export type SimulationWarning = string;

/** A simulated flight. */
export interface SimulateReply {
  /** Whether the drone reached the goal. */
  arrived: boolean;
  /** The closest approach of any object, if one was ever level with the drone. */
  closest: Encounter | null;
  command: CommandLine;
  /** Each object that came within the separation, in order of time. */
  conflicts: Encounter[];
  /** Seconds from departure to the end of the path. */
  duration_s: number;
  /** All that made moves: the method, then `+guide` and `+safety` if those made some for it. */
  flown_by: string;
  /** In how many the guide path moved for a policy: to land, or to stay out of a zone. */
  guided: number;
  /** The length flown. */
  length_m: number;
  /** The method that flew. */
  method: MovingMethod;
  /** The names of the zones that it speaks of, by identifier. */
  names: Record<string, string>;
  /** The spans of time in which no plan was safe, so that the drone kept the most room it could. */
  no_safe_plan_s: [number, number][];
  /** In how many of them the safety layer replaced a policy's move. */
  overrides: number;
  /** The drone's path. */
  path: PathSample[];
  /** Why it did not. */
  reason?: Unfinished;
  /** The plans before and after the replan that changed the route most, if one changed it. */
  replan: [Replan, Replan] | null;
  /** The horizontal distance that was to be kept. */
  separation_m: number;
  /** What the positions mean. */
  space: Space;
  /** How many plans were made. */
  steps: number;
  /** The objects that were near during the flight. */
  traffic: TrafficPath[];
  /** What the user should know about the input. */
  warnings: SimulationWarning[];
}

/** A change to the job that may give a flight. */
export interface Remedy {
  /** The key in the job, such as `settings.depart`. */
  field: string;
  label: string;
  /** What it is to be set to, or for a list what is to be added. Without any, the user decides. */
  values: string[];
}

/** The kind of a failure, as JSON and batches name it. */
export type Status = "start_blocked" | "stop_blocked" | "goal_blocked" | "unreachable" | "gave_up" | "beyond_vehicle" | "bad_input";

/** The input is sound, and there is no clear flight. */
export interface NoRouteReply {
  /** Where it happens. */
  at: Place | null;
  command: CommandLine;
  /** The places of the zones at fault in the list of zones. */
  culprits: number[];
  /** The cause, and then any lines that begin with `hint:`. */
  error: string;
  /** The names of the zones that it speaks of, by identifier. */
  names: Record<string, string>;
  /** For a blocked stop, the nearest position that is clear. */
  nearest_clear: Place | null;
  /** The identifiers of all the zones that must be allowed for a route to exist, if that is the cause. */
  needs: string[];
  remedies: Remedy[];
  /** The kind. */
  status: Status;
  /** The conditions and contacts of the zones that it needs. */
  terms: Terms[];
  /** What looks like a mistake in the settings. */
  warnings: string[];
  /** The identifiers of the zones at fault. */
  zones: string[];
}

/** An `Error` in words, as the JSON of every interface gives it. */
export interface Failure {
  /** Where it happens. */
  at: Place | null;
  /** The cause, and then any lines that begin with `hint:`. */
  error: string;
  /** For a blocked stop, the nearest position that is clear. */
  nearest_clear: Place | null;
  /** The identifiers of all the zones that must be allowed for a route to exist, if that is the cause. */
  needs: string[];
  /** The kind. */
  status: Status;
  /** The conditions and contacts of the zones that it needs. */
  terms: Terms[];
  /** What looks like a mistake in the settings. */
  warnings: string[];
  /** The identifiers of the zones at fault. */
  zones: string[];
}

/** What the results of planning, checking and repair all say about a flight. */
export interface Remarks {
  /** The least distance from a zone that blocks, in metres. There is none in a conflict, or if no such zone is within 500 km. */
  clearance_m: number | null;
  /** The margin of the zone that is so near. */
  clearance_margin_m: number | null;
  /** The departures for which a clear flight holds, up to a week each way, if one was given. */
  departure_window: DepartureWindow | null;
  /** What was assumed. */
  notes: string[];
  /** The charge that is left, if the endurance or the battery is known. */
  reserve: Reserve | null;
  /** The least height above take-off at which every return keeps the least height above the ground. */
  return_height_m: number | null;
  /** The stretches from which a straight return after a lost link is in conflict. */
  returns: Return[];
  /** The records of zone files that gave no zone, and so do not block. */
  skipped: Skipped[];
  /** The conditions, contacts and permits of those that it may enter. */
  terms: Terms[];
  /** What was not verified. */
  unchecked: Unchecked[];
  /** What looks like a mistake. */
  warnings: string[];
  /** The zones that a clear flight crosses on the map, each with the reason that it may. */
  zones_crossed: Crossed[];
}

export const PLANNERS: PlannerName[] = ["exact","rrt","random-walk","q-learning","epsilon-greedy","sarsa","dqn","prioritised-sweeping","dqn-local","dqn-rays"];
export const MOVING_METHODS: MovingMethod[] = ["straight","potential-field","rrt-replan","space-time","cnn","temporal-cnn","cnn-lstm"];
export const CAMERAS: string[] = ["air-2s","m3e","mini-4-pro","phantom-4-rtk","sony-a6000-20mm","sony-rx1r-2","zenmuse-p1-35mm"];
export const DRONES: string[] = ["m3e","m3t","m3m","m3d","m3td","m30","m30t","m300","m350","fly"];
