// The gates, and the last minute of the workers, the queues and the limits.

const POINTS = 60;

let series = new Map();

// The capacity of a host, a route or the heap while it bounds nothing.
const NO_BOUND = 1_000_000;

function showGates(runtime) {
  show("gates", table(
      ["Gate", "State", "In use", "Capacity", "Waiting", "Baseline", "Queue delay", "Shed a second", "Refused"],
      runtime.gates.map(gate => [`${gate.kind} ${gate.name}`, `${gate.name} (${words(gate.kind)})`,
          gate.overloaded ? "overloaded" : "normal", gate.inUse,
          gate.capacity >= NO_BOUND ? "no bound" : gate.capacity, gate.waiting,
          time(gate.baselineMillis), time(gate.queueDelayMillis), gate.shedRate, gate.refused])));
}

function showCharts(runtime) {
  const earlier = series;
  series = new Map();
  const chart = (title, value, capacity, caption) => {
    const values = [...earlier.get(title) ?? [], value].slice(-POINTS);
    series.set(title, values);
    const top = Math.max(capacity ?? 1, ...values, 1);
    const points = values.map((each, at) => `${POINTS - values.length + at},${97 - 94 * each / top}`).join(" ");
    return element("section", { class: "card", "data-key": title },
        element("h3", {}, title), element("p", { class: "soft" }, caption),
        element("svg", { viewBox: `0 0 ${POINTS - 1} 100`, preserveAspectRatio: "none", "aria-hidden": true,
                         class: value >= capacity ? "bad" : "good" }, element("polyline", { points })));
  };
  const fill = (id, charts) => show(id, ...charts.length ? charts : [none()]);
  fill("workers", workerCharts(runtime, chart));
  fill("queues", queueCharts(runtime, chart));
  fill("limits", limitCharts(runtime, chart));
}

const workerCharts = (runtime, chart) => runtime.scheduler.workers.map(worker => {
  const busy = Math.round(100 * (worker.busyRatio ?? 0));
  return chart(worker.name, busy, 100, joined(words(worker.state), "busyRatio" in worker && `${busy}% busy`,
      `${worker.localDepth} queued`, worker.currentTask));
});

const queueCharts = ({ scheduler, tasks, blocking, compute, channels }, chart) => [
  chart("Inject queue", scheduler.injectDepth, undefined,
      `${scheduler.injectDepth} queued · delay ${time(scheduler.schedulingDelayMillis)}`),
  chart("Live tasks", tasks.live, undefined, `${tasks.live} of ${tasks.maxLive}`),
  ...[["Blocking pool", blocking], ["Compute pool", compute]].map(([title, pool]) =>
      chart(title, pool.active + pool.queued, pool.maxThreads,
          `${pool.active} of ${pool.maxThreads} · ${pool.queued} queued · ${pool.refused} refused`)),
  ...Object.entries(channels).map(([name, channel]) =>
      chart(`Channel ${name}`, channel.depth, channel.capacity, `${channel.depth} of ${channel.capacity} · `
          + `waiting: ${channel.waitingSenders} to send, ${channel.waitingReceivers} to receive`)),
];

const limitCharts = ({ limits, admission }, chart) => [
  ...Object.entries(limits).map(([name, limit]) =>
      chart(`Limit ${name}`, limit.inUse + limit.waiting, limit.permits,
          `${limit.inUse} of ${limit.permits} · ${limit.waiting} waiting · ${limit.refused} refused`)),
  ...Object.entries(admission).map(([name, gate]) =>
      chart(`In-flight ${name}`, gate.inFlight, gate.maxInFlight,
          `${gate.inFlight} of ${gate.maxInFlight} · ${gate.refused} refused`)),
];
