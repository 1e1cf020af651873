// Where the time of each sort of root has recently gone.

const MOST_PROFILES = 25;
const OUTCOMES = { succeeded: "succeeded", timedOut: "timed out", refused: "refused", failed: "failed",
                   cancelled: "cancelled" };

const endedIn = figures => Object.keys(OUTCOMES).reduce((sum, outcome) => sum + figures[outcome], 0);

function outcomesOf(figures) {
  return Object.entries(OUTCOMES).filter(([outcome]) => figures[outcome]).map(([outcome, text]) =>
      element("p", { class: outcome === "succeeded" ? "" : "bad" }, `${figures[outcome]} ${text}`));
}

function splitOf(figures) {
  const parts = figures.waits.map(wait =>
      [wait.subject ? `${wait.kind} '${wait.subject}'` : wait.kind, wait.timeMillis]);
  return [...parts, ["the rest", figures.restMillis]].map(([name, millis]) => element("p", {},
      element("meter", { value: millis / figures.timeMillis || 0, "aria-hidden": true }),
      `${time(millis / endedIn(figures))} ${name}`));
}

function showProfiles(runtime) {
  const active = runtime.profiles.filter(profile => endedIn(profile.recent));
  const rows = active.slice(0, MOST_PROFILES).map(({ kind, name, recent }) => [`${kind} ${name}`,
      `${name} (${kind})`, +recent.rate.toPrecision(3), outcomesOf(recent), time(recent.p50Millis),
      time(recent.p99Millis), splitOf(recent)]);
  show("profiles", table(["Root", "A second", "Outcomes", "Median", "p99", "Mean time"], rows),
      active.length > rows.length ? `These are the ${rows.length} of ${active.length} that took most time.` : "");
}
