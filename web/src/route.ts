// The Route tab: the route as the pins move, and another planner's beside it.

import L from "leaflet";
import { PLANNERS, type PlanReply } from "./api";
import { addOptions, byId, fill, make } from "./dom";
import { explain } from "./failure";
import { describeFlight, drawFlight } from "./flight";
import { Inquiry } from "./inquiry";
import { GREY, INK } from "./looks";
import { map, points, thin, toLatLng } from "./map";
import { rallyPins } from "./pins";
import { clearance, figures, flightTime, headline, note } from "./report";
import { failed } from "./requests";
import { settings, state, update, view } from "./state";
import { inSentence, nameOfStop, stopPins, unplaced } from "./stops";
import { DRAWINGS, MISSIONS, type TaskView } from "./task";
import { count, listed, metres } from "./words";

function longer(length: number, than: number): string {
  const percent = than > 0 ? (100 * (length - than)) / than : 0;
  return `${percent < -0.05 ? "−" : "+"}${Math.abs(percent).toFixed(1)}%`;
}

/** What the user must do before there can be a flight between stops, if anything. */
export function missingStop(): string | undefined {
  const index = unplaced();
  if (index !== undefined) return `click the map, or type a position, to set ${inSentence(index)}`;
}

export const route: TaskView<PlanReply> = {
  question: () =>
    missingStop() ?? { path: "plan", body: { stops: state.job.stops, settings: settings() } },
  pins: () => [...stopPins(), ...rallyPins()],
  corners: (plan) => points(plan?.line ?? []),
  formats: () => ({ ...MISSIONS, ...DRAWINGS }),

  describe(plan) {
    const order = plan.stops?.map(({ name, stop }) => name || nameOfStop(stop));
    return [
      headline(true, `Clear route, ${count(plan.waypoints.length, "waypoint")}`),
      figures({
        Length: metres(plan.length_m),
        "Flight time": flightTime(plan.flight_time_s),
        Detour: longer(plan.length_m, plan.direct_m),
        Clearance: clearance(plan),
      }),
      order && note(`in this order: ${listed(order, 30)}`),
      ...describeFlight(plan),
    ];
  },

  draw(plan, layer) {
    const { stops } = state.job;
    const flown = plan.stops?.map(({ stop }) => stops[stop]) ?? stops;
    const direct = flown.filter(Boolean).map((stop) => toLatLng(stop!));
    layer.addLayer(thin([direct], { color: GREY, dashArray: "2 6" }));
    drawFlight(plan, layer);
  },
};

/** Shows the rival's route beside the one that `result` has. It waits until a pin is let go. */
export function startRival(result: Inquiry<object>): void {
  const own = () => (result.wanted?.path === "plan" ? (result.reply as PlanReply) : undefined);
  const rival = new Inquiry<PlanReply>(() => {
    if (!state.rival || !own() || result.isPending || state.isDragging) return;
    const body = { stops: state.job.stops, settings: { ...settings(), planner: state.rival } };
    return { path: "plan", body };
  });
  const layer = L.layerGroup().addTo(map);
  const show = () => {
    const [holder, reply] = [fill(byId("rival-result")), rival.answer?.reply];
    layer.clearLayers();
    if (rival.isPending) return fill(holder, note(`planning with ${state.rival}…`));
    if (!reply) return;
    if (failed(reply)) return fill(holder, explain(reply));
    // Thin and without an edge, so that the route shows where the two agree.
    layer.addLayer(thin([points(reply.line)], { color: INK, weight: 2, dashArray: "7 7" }));
    const { length_m: length, planner } = own()!;
    const words = `${metres(reply.length_m)}, ${longer(reply.length_m, length)} on the ${planner} route`;
    fill(holder, make("p", "rival", words));
  };
  rival.start();
  view(show, () => [rival.answer, rival.wanted]);
  for (const id of ["planner", "rival"]) addOptions(id, PLANNERS);
  const list = byId("rival");
  list.addEventListener("change", () => update(() => (state.rival = list.value)));
}
