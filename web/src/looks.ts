// How things are drawn: Okabe and Ito's colours, each with a fill of its own as well.

export const BLUE = "#0072b2";
export const GREEN = "#009e73";
export const RED = "#d55e00";
export const YELLOW = "#f0e442";
export const INK = "#1f2933";
export const GREY = "#7b8794";
export const MARGIN = "#f9e2cd";
export const BLOCKED = "#f0b78e";

export interface Look {
  meaning: string;
  ink: string;
  width: number;
  /** Paints one 8 px square of a pattern. */
  pattern?: (pen: OffscreenCanvasRenderingContext2D | CanvasRenderingContext2D) => void;
}

/** By the letters of `api/looks`, in the order that they are painted. */
export const LOOKS: Record<string, Look> = {
  b: { meaning: "Keep out", ink: RED, width: 1 },
  o: { meaning: "No restriction, or allowed", ink: GREY, width: 1 },
  c: {
    meaning: "Caution",
    ink: "#b87f00",
    width: 1,
    pattern: (pen) => pen.fillRect(3, 3, 2, 2),
  },
  p: {
    meaning: "Keep out at some heights or times",
    ink: "#b85c92",
    width: 1,
    pattern: (pen) => {
      for (let step = 0; step < 8; step++) pen.fillRect(step, 7 - step, 1, 1);
    },
  },
  i: { meaning: "Stay inside", ink: GREEN, width: 3 },
};
