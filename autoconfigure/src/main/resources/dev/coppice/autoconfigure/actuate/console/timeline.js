// The incidents on a timeline, the one that is chosen, and its file.

const FORMAT = "coppice-incident/1";

/** The incident that is shown, and the name of its file if it came from one. */
let chosen = null;

/** Shows where something with a start and perhaps an end lies between two times. */
function bar({ startedAt, endedAt }, from, to) {
  const percent = instant => 100 * between(from, instant) / Math.max(1, between(from, to));
  const style = `margin-left: min(${percent(startedAt)}%, 100% - 4px); `
      + `width: ${percent(endedAt ?? to) - percent(startedAt)}%`;
  return element("div", { class: "track", "aria-hidden": true }, element("div", { style }));
}

const lengthOf = ({ startedAt, endedAt }) => endedAt ? time(between(startedAt, endedAt)) : "still going on";

function showTimeline({ incidents }) {
  const now = Date.now();
  const from = Math.min(now - 10 * MINUTE, ...incidents.map(each => +new Date(each.startedAt)));
  show("timeline", incidents.length === 0 ? none() : element("p", { class: "soft" }, `From ${clock(from)} until now`),
      element("div", { class: "scrolls" }, ...incidents.map(incident => element("div", { "data-key": incident.id },
          bar(incident, from, now),
          element("p", {}, joined(clock(incident.startedAt), lengthOf(incident),
                  incident.causes.slice(0, 3).map(nameOfFinding).join(", ")),
              button("show", "incident", incident.id, `Show the incident of ${clock(incident.startedAt)}`))))));
}

function choose(incident, file) {
  const view = incidentView(incident, file); // It throws for a damaged file, which then replaces nothing.
  chosen = { incident, file };
  showNow("incident", view);
  byId("history").open = true;
  byId("incident").focus();
}

const readIncident = id => read(`/incidents?${new URLSearchParams({ id })}`);

/** One that goes on is read again. Once its instance has gone, what was last read stays. */
async function refreshIncident(runtime) {
  const before = chosen;
  const goesOn = before && !before.file && !before.incident.endedAt;
  if (goesOn && runtime.incidents.some(each => each.id === before.incident.id)) {
    const incident = await readIncident(before.incident.id).catch(() => before.incident);
    if (chosen === before) {
      chosen = { incident };
      show("incident", incidentView(incident));
    }
  }
}

actions.incident = id => readIncident(id).then(choose)
    .catch(failure => tell("bad", `The incident could not be read (${failure.message}).`));

actions.download = () => {
  const { incident } = chosen;
  const href = URL.createObjectURL(new Blob([JSON.stringify(incident, null, 1)], { type: "application/json" }));
  element("a", { href, download: `incident-${incident.startedAt.slice(0, 19).replaceAll(":", "")}Z.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), MINUTE);
};

actions.close = () => {
  chosen = null;
  showNow("incident");
};

byId("file").onchange = async event => {
  const [file] = event.target.files;
  try {
    const incident = JSON.parse(await file.text());
    if (incident?.format !== FORMAT) {
      throw new Error(`its format is ${incident?.format ?? "not named"}, and this console reads ${FORMAT}`);
    }
    choose(incident, file.name);
  } catch (failure) {
    tell("bad", `${file.name} could not be opened as an incident (${failure.message}).`);
  }
  event.target.value = "";
};
