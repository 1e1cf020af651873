// The last minute of the workers, the queues and the limits.

const POINTS = 60;

let series = new Map();

/** Each point is a place from 0 to 1, and a value. */
function lineChart(title, caption, points, top, bad) {
  const line = points.map(([at, value]) => `${100 * at},${97 - 94 * value / top}`).join(" ");
  return element("section", { class: "card", "data-key": title },
      element("h3", {}, title), element("p", { class: "soft" }, caption),
      element("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true,
                       class: bad ? "bad" : "good" }, element("polyline", { points: line })));
}

function showCharts(runtime) {
  const earlier = series;
  series = new Map();
  const chart = (title, value, capacity, caption) => {
    const values = [...earlier.get(title) ?? [], value].slice(-POINTS);
    series.set(title, values);
    return lineChart(title, caption, values.map((each, at) => [(POINTS - values.length + at) / (POINTS - 1), each]),
        Math.max(capacity ?? 1, ...values, 1), value >= capacity);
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
  chart("Live tasks", tasks.live, undefined, usage(tasks.live, tasks.maxLive)),
  ...[["Blocking pool", blocking], ["Compute pool", compute]].map(([title, pool]) =>
      chart(title, pool.active + pool.queued, pool.maxThreads,
          `${usage(pool.active, pool.maxThreads)} · ${pool.queued} queued · ${pool.refused} refused`)),
  ...Object.entries(channels).map(([name, channel]) =>
      chart(`Channel ${name}`, channel.depth, channel.capacity, `${channel.depth} of ${channel.capacity} · `
          + `waiting: ${channel.waitingSenders} to send, ${channel.waitingReceivers} to receive`)),
];

const limitCharts = ({ limits, admission }, chart) => [
  ...Object.entries(limits).map(([name, limit]) =>
      chart(`Limit ${name}`, limit.inUse + limit.waiting, limit.permits,
          `${usage(limit.inUse, limit.permits)} · ${limit.waiting} waiting · ${limit.refused} refused`)),
  ...Object.entries(admission).map(([name, gate]) =>
      chart(`In-flight ${name}`, gate.inFlight, gate.maxInFlight,
          `${usage(gate.inFlight, gate.maxInFlight)} · ${gate.refused} refused`)),
];
