// The overrides, and the changes that /actuator/runtimetuning offers where its access is granted.

const OUTCOME_MILLIS = 10000;

/** The endpoint's address, and its last answer unless this reader may not have one. */
let tuning = {};
let outcomeTimer;

const mayChange = () => Boolean(tuning.answer?.writable);

async function readTuning(runtime) {
  const url = runtime.tuning && new URL(runtime.tuning.path, `${ENDPOINT}/`).href;
  return { url, answer: url && await request(url).then(answerOf).catch(() => undefined) };
}

const allSettings = () => (tuning.answer?.targets ?? [])
    .flatMap(target => target.settings.map(setting => ({ ...setting, path: target.path })));
const settingNamed = property => allSettings().find(setting => setting.property === property);

function showTuning(runtime) {
  const overrides = runtime.tuning?.overrides ?? [];
  byId("tuning").hidden = !runtime.tuning;
  byId("change").hidden = !mayChange();
  const rows = overrides.map(({ property, value, original, by, at, expiresAt }) => [property,
      [property, mayChange() && button("revert", "revert", property, `Revert ${property}`)],
      String(value), original?.toString(), `${by}, ${clock(at)}`, expiresAt ? clock(expiresAt) : "at a restart"]);
  const yaml = tuning.answer?.yaml ? [element("p", { class: "soft" }, "To keep them, add this to application.yml:"),
                                      element("pre", { class: "card" }, tuning.answer.yaml)] : [];
  show("overrides", ...rows.length ? [table(["Override", "Value", "Was", "By", "Ends"], rows), ...yaml]
      : [element("p", { class: "soft" }, "Nothing is overridden.")]);
  show("setting", ...allSettings().map(({ property }) => element("option", { "data-key": property }, property)));
  showChosenSetting();
}

function showChosenSetting() {
  const chosen = mayChange() && settingNamed(byId("setting").value);
  show("current", chosen
      ? joined(`It is ${chosen.value ?? "not set"}`, "min" in chosen && `from ${chosen.min} to ${chosen.max}`) : "");
}

async function change(method, path, values, success) {
  const outcome = byId("outcome");
  const failure = await write(tuning.url, method, path, values).then(() => null, thrown => thrown);
  outcome.textContent = failure ? `That failed (${failure.message}).` : success;
  outcome.className = failure ? "card bad" : "card good";
  outcome.hidden = false;
  clearTimeout(outcomeTimer);
  outcomeTimer = setTimeout(() => outcome.hidden = true, OUTCOME_MILLIS);
}

const lastPartOf = property => property.split(".").at(-1);

byId("setting").onchange = showChosenSetting;
byId("change").onsubmit = event => {
  event.preventDefault();
  const { property, path } = settingNamed(byId("setting").value);
  const expiry = byId("expiry").value.trim();
  change("POST", path, { [lastPartOf(property)]: byId("value").value, ...expiry && { "expires-in": expiry } },
      `${property} has been changed.`);
};

actions.revert = property => change("DELETE", `${settingNamed(property).path}/${lastPartOf(property)}`, undefined,
    `${property} has been reverted.`);
actions.cancel = id => confirm("Cancel this tree, with all its tasks?")
    && change("DELETE", `trees/${id}`, undefined, "The tree has been cancelled.");
