// The Survey tab: an area or a corridor, and its lines as the corners move.

import L from "leaflet";
import { CAMERAS, type SurveyReply } from "./api";
import { addOptions, onClick } from "./dom";
import { describeFlight, drawFlight } from "./flight";
import { BLUE, INK } from "./looks";
import { map, mark, points, thin, toLatLng } from "./map";
import { type Pin, rallyPins } from "./pins";
import { clearance, figures, flightTime, headline, note } from "./report";
import { beginSketch } from "./sketch";
import { set, settings, state, update, view } from "./state";
import { DRAWINGS, MISSIONS, type TaskView } from "./task";
import { area, count, listed, metres, whole } from "./words";

/** Past this many corners, pins would hide the outline. */
const MOST_PINS = 200;

function cornerPins(): Pin[] {
  const { shapes, corridor } = state.job.survey;
  const corners = shapes.flat().flatMap((ring) => [...ring.keys()].map((at) => ({ ring, at })));
  return (corners.length > MOST_PINS ? [] : corners).map(({ ring, at }, index) => ({
    name: `Corner ${index + 1}`,
    at: ring[at],
    className: "pin corner",
    move: (to) => update(() => (ring[at] = to)),
    remove: () => update(() => ring.length > (corridor ? 2 : 3) && ring.splice(at, 1)),
  }));
}

function takeOffPins(): Pin[] {
  const at = state.job.survey.from;
  const [move, remove] = [set.bind(null, "survey.from"), () => set("survey.from", null)];
  return at ? [{ name: "Take-off point", at, className: "pin", letter: "H", move, remove }] : [];
}

export const survey: TaskView<SurveyReply> = {
  question: () =>
    state.job.survey.shapes.length
      ? { path: "survey", body: { survey: state.job.survey, settings: settings() } }
      : "draw an area or a corridor on the map, or open one from a file",
  pins: () => [...cornerPins(), ...takeOffPins(), ...rallyPins()],
  corners: (reply) => [...state.job.survey.shapes.flat(2).map(toLatLng), ...points(reply?.line ?? [])],
  formats: () => ({ ...MISSIONS, ...DRAWINGS }),

  describe(reply) {
    const { coverage, flights, resolution_cm: resolution, names } = reply;
    const cause = (zone: string | null) => (zone === null ? "the edge" : (names[zone] ?? zone));
    const left = reply.uncovered.map((it) => `${area(it.area_m2)} by ${cause(it.zone)}`);
    const sharpness = resolution === null ? "" : `, at ${resolution.toFixed(1)} cm a pixel`;
    const covered = `${(Math.floor(1000 * coverage) / 10).toFixed(1)}% of ${area(reply.area_m2)}`;
    return [
      headline(true, `Clear survey, covering ${covered}`),
      figures({
        Length: metres(reply.length_m),
        "Flight time": flightTime(reply.flight_time_s),
        Photos: whole(reply.photos),
        Clearance: clearance(reply),
      }),
      note(
        `${count(reply.lines, "line")}, ${metres(reply.spacing_m)} apart and ` +
          `${metres(reply.height_m)} high${sharpness}`,
      ),
      left.length > 0 && note(`left out: ${listed(left)}`),
      flights && note(`it takes ${count(flights.length, "flight")}, each with a file of its own`),
      ...describeFlight(reply),
    ];
  },

  draw(reply, layer) {
    const { corridor, from } = state.job.survey;
    const style = { color: BLUE, weight: 1, fillOpacity: 0.08, interactive: false };
    if (corridor) layer.addLayer(L.polygon(reply.rings.map(points), style));
    drawFlight(reply, layer);
    if (!from) layer.addLayer(mark(reply.waypoints[0], "tag", "Takes off"));
  },
};

export function startSurvey(): void {
  addOptions("camera", CAMERAS);
  for (const kind of ["area", "corridor"] as const) onClick(`survey-${kind}`, () => beginSketch(kind));
  onClick("clear-site", () => set("survey.shapes", []));
  const layer = L.layerGroup().addTo(map);
  const shown = () => (state.job.task === "survey" ? state.job.survey.shapes : []);
  const draw = () => {
    const style = { color: INK, weight: 1.5, fillOpacity: 0.05, interactive: false, pane: "site" };
    layer.clearLayers();
    for (const rings of shown().map((shape) => shape.map((ring) => ring.map(toLatLng)))) {
      layer.addLayer(state.job.survey.corridor ? thin(rings, style) : L.polygon(rings, style));
    }
  };
  view(draw, () => [JSON.stringify(shown())]);
}
