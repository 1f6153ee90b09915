// What each tab gives the page.

import type L from "leaflet";
import type { Child } from "./dom";
import type { Question } from "./inquiry";
import type { Pin } from "./pins";

/** Each download's `format` in the API, and its name in the list. */
export type Formats = Record<string, string>;

/** A tab whose result is a `T`. */
export interface TaskView<T> {
  /** What the job asks of the server, or else what the user must give first. */
  question(): Question | string;
  /** What the user can press to give it. */
  offers?(): Child[];
  pins(): Pin[];
  /** The places that "Fit" brings into view, beside the pins. */
  corners(reply?: T): L.LatLng[];
  describe(reply: T): Child[];
  draw(reply: T, layer: L.LayerGroup): void;
  formats(): Formats;
}

/** The files that an aircraft flies, and the briefing of one. All need the ground. */
export const MISSIONS: Formats = {
  plan: "QGroundControl .plan",
  "mission-planner": "Mission Planner, with fence",
  kmz: "DJI .kmz",
  csv: "Litchi .csv",
  briefing: "Briefing .html",
};

export const DRAWINGS: Formats = {
  geojson: "Line .geojson",
  kml: "Line .kml",
  gpx: "Line .gpx",
  svg: "Picture .svg",
};
