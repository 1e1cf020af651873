// Asks for the figures each second, and runs the page's own controls.

const PERIOD_MILLIS = 1000;

let paused = false;
let lastAnswer = null;

/** The dump that is shown, and the filter that the endpoint applied to it. */
let tasks = null;

function showConnection(failure) {
  document.body.classList.toggle("lost", Boolean(failure));
  byId("connection").hidden = !failure;
  if (failure) {
    show("summary", "contact lost");
    show("headline", element("p", { class: "card bad" }, "The service does not answer."));
    show("connection", `Connection lost (${failure.message}). `
        + (lastAnswer ? `These figures are from ${clock(lastAnswer)}. ` : "") + "Trying again.");
  }
}

function showRuntime(runtime) {
  show("summary", joined(words(runtime.state), `${runtime.scheduler.type} scheduler`,
      `saturation ${runtime.saturation.toFixed(2)}`, `${runtime.scheduler.spares} spare workers`));
  [showHeadline, showFindings, showProfiles, showGates, showFleet, showTuning, showCharts, showStalls, showCoverage]
      .forEach(part => part(runtime));
}

function showFilteredTasks() {
  const filter = byId("filter").value;
  if (tasks) {
    showTasks(filter === tasks.filter ? tasks.dump : filtered(tasks.dump, filter));
  }
}

async function refresh() {
  const filter = byId("filter").value;
  const [runtime, dump] = await Promise.all([read(""), readTasks(filter)]);
  const settings = await readTuning(runtime);
  if (!paused) {
    lastAnswer = Date.now();
    tasks = { dump, filter };
    tuning = settings;
    showRuntime(runtime);
    showFilteredTasks();
    showConnection(null);
  }
}

async function poll() {
  if (!paused && !document.hidden && !byId("stack").open) {
    await refresh().catch(showConnection);
  }
  setTimeout(poll, PERIOD_MILLIS);
}

byId("filter").oninput = showFilteredTasks;
actions.filter = subject => {
  byId("filter").value = subject;
  byId("filter").scrollIntoView();
  showFilteredTasks();
};
byId("pause").onclick = event => {
  paused = !paused;
  event.target.ariaPressed = paused;
  event.target.textContent = paused ? "Paused" : "Pause";
};
byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
poll();
