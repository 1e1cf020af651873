// Where the time of each sort of root has recently gone.

const MOST_PROFILES = 25;
const OUTCOMES = { succeeded: "succeeded", timedOut: "timed out", refused: "refused", failed: "failed",
                   cancelled: "cancelled" };

const endedIn = figures => Object.keys(OUTCOMES).reduce((sum, outcome) => sum + figures[outcome], 0);

function outcomesOf(figures) {
  const line = (text, good) => element("p", { class: good ? "" : "bad" }, text);
  return [
    ...Object.entries(OUTCOMES).filter(([outcome]) => figures[outcome])
        .map(([outcome, text]) => line(`${figures[outcome]} ${text}`, outcome === "succeeded")),
    ...figures.failedCalls.map(({ host, roots, lastFailure }) => line(`${roots} got ${lastFailure} from ${host}`))];
}

function splitOf(figures) {
  const parts = figures.waits.map(wait =>
      [wait.subject && wait.subject !== wait.kind ? `${wait.kind} '${wait.subject}'` : wait.kind, wait.timeMillis]);
  return [...parts, ["the rest", figures.restMillis]].map(([name, millis]) => element("p", {},
      element("meter", { value: millis / figures.timeMillis || 0, "aria-hidden": true }),
      `${time(millis / endedIn(figures))} ${name}`));
}

const profileTable = routes => table(["Root", "A second", "Outcomes", "Median", "p99", "Mean time"],
    routes.map(({ kind, name, figures }) => [`${kind} ${name}`, `${name} (${kind})`, +figures.rate.toPrecision(3),
        outcomesOf(figures), time(figures.p50Millis), time(figures.p99Millis), splitOf(figures)]));

function showProfiles(runtime) {
  const active = runtime.profiles.filter(profile => endedIn(profile.recent));
  show("profiles", profileTable(active.slice(0, MOST_PROFILES).map(each => ({ ...each, figures: each.recent }))),
      active.length > MOST_PROFILES && `These are the ${MOST_PROFILES} of ${active.length} that took most time.`);
}
