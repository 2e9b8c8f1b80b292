import { expect, it } from "vitest";
import { INCIDENTS, minutesToPage, PAGING, quantile, quietMonth } from "./scenarios.js";

// The full-length simulation behind the figures in docs/detection.md. Its seeds are not those of the suite.

const FIRST_SEED = 50_000;
const HOURS = 3_600_000;

it.each([0.3, 0.05])(
  "with %s of failures corrected",
  (corrected) => {
    for (const [title, incident] of Object.entries(INCIDENTS)) {
      if (incident.noLabels && corrected !== 0.3) continue;
      // A run that pages within hours is cheap.
      const runs = corrected === 0.3 ? (incident.within === 60 ? 240 : 48) : 24;
      const minutes = minutesToPage(incident, { corrected, runs, firstSeed: FIRST_SEED });
      const inTime = minutes.filter((each) => each <= incident.within).length;
      const paged = minutes.filter(Number.isFinite).length;
      console.log(
        `${corrected} corrected, ${title}: median ${quantile(minutes, 0.5)} min, nine in ten ${quantile(minutes, 0.9)} min;`,
        `${inTime} of ${runs} within ${incident.within} min, ${paged} within two days`,
      );
      expect(paged).toBeGreaterThan(0);
    }
    const months = corrected === 0.3 ? 12 : 6;
    const fired = Array.from({ length: months }, (_, month) => quietMonth(FIRST_SEED + month, corrected)).flat();
    const pages = fired.filter(({ check }) => PAGING.includes(check));
    console.log(
      `${corrected} corrected, ${months} quiet months: ${pages.length} pages, ${fired.length - pages.length} warnings`,
      fired,
    );
  },
  2 * HOURS,
);
