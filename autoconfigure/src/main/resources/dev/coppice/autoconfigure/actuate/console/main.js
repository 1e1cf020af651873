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
    showLostContact(failure);
    show("connection", `Connection lost (${failure.message}). `
        + (lastAnswer ? `These figures are from ${clock(lastAnswer)}. ` : "") + "Trying again.");
  }
}

function showRuntime(runtime) {
  showNow("summary", joined(words(runtime.state), `since ${clock(runtime.startedAt)}`,
      `${runtime.scheduler.type} scheduler`, `saturation ${runtime.saturation.toFixed(2)}`,
      `${runtime.scheduler.spares} spare workers`));
  [noteInstance, showHeadline, showFindings, showTimeline, showProfiles, showGates, showFleet, showTuning, showCharts,
   showStalls, showCoverage, showLinks].forEach(part => part(runtime));
}

/** Returns the form, if it is in view and being used. Findings come and go above it. */
function formInUse() {
  const form = byId("change");
  const { top, bottom } = form.getBoundingClientRect();
  return bottom > 0 && top < innerHeight && (scrollY > 0 || form.matches(":focus-within, :hover")) ? form : null;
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
  hasSignedIn = true;
  if (!paused) {
    tasks = { dump, filter };
    tuning = settings;
    keepInPlace(formInUse(), () => {
      showRuntime(runtime);
      showFilteredTasks();
      showConnection(null);
    });
    if (!lastAnswer) {
      reveal(location.hash.slice(1));
    }
    lastAnswer = Date.now();
    await refreshIncident(runtime);
  }
}

async function poll() {
  if (!paused && !document.hidden) {
    await refresh().catch(failure => keepInPlace(formInUse(), () => showConnection(failure)));
  }
  setTimeout(poll, PERIOD_MILLIS);
}

byId("filter").oninput = showFilteredTasks;
actions.filter = subject => {
  byId("filter").value = subject;
  reveal("tasks");
  showFilteredTasks();
};
byId("pause").onclick = event => {
  paused = !paused;
  event.target.ariaPressed = paused;
  event.target.textContent = paused ? "Paused" : "Pause";
  showFrozen(paused);
};
document.addEventListener("selectionchange", () => showFrozen(paused));
poll();
