// The overrides, and the form for the changes that /actuator/runtimetuning offers where its access is granted.

/** The endpoint's address, and its last answer unless this reader may not have one. */
let tuning = {};

const mayChange = () => Boolean(tuning.answer?.writable);

/** A poll that fails changes nothing, unless this reader has lost access. */
async function readTuning(runtime) {
  const url = runtime.tuning && new URL(runtime.tuning.path, `${ENDPOINT}/`).href;
  return { url, answer: url && await request(url).then(answerOf)
      .catch(failure => failure.status === 403 ? undefined : tuning.answer) };
}

const settingsIn = answer => (answer?.targets ?? [])
    .flatMap(({ path, appliesTo, settings }) => settings.map(setting => ({ ...setting, path, appliesTo })));
const settingNamed = (property, answer = tuning.answer) => settingsIn(answer).find(each => each.property === property);
const labelOf = property => joined(property, settingNamed(property)?.appliesTo);
const endOf = ({ expiresAt }) => expiresAt
    ? `${clock(expiresAt)}, in ${time(Math.max(0, between(Date.now(), expiresAt)))}` : "at a restart";

function showTuning(runtime) {
  const overrides = runtime.tuning?.overrides ?? [];
  byId("tuning").hidden = !runtime.tuning;
  byId("change").hidden = !mayChange();
  const rows = overrides.map(override => [override.property,
      [labelOf(override.property),
       mayChange() && button("revert", "revert", override.property, `Revert ${override.property}`)],
      String(override.value), override.original?.toString(), `${override.by}, ${clock(override.at)}`, endOf(override)]);
  const yaml = tuning.answer?.yaml ? [element("p", { class: "soft" }, "To keep them, add this to application.yml:"),
                                      element("pre", { class: "card" }, tuning.answer.yaml)] : [];
  show("overrides", ...rows.length ? [table(["Override", "Value", "Was", "By", "Ends"], rows), ...yaml]
      : [element("p", { class: "soft" }, "Nothing is overridden.")]);
  showChoices();
}

/** If the chosen setting goes, none is chosen: what was typed must never reach another. */
function showChoices() {
  const before = byId("setting").value;
  show("setting", element("option", { value: "", "data-key": "" }, "Choose…"), ...settingsIn(tuning.answer)
      .map(({ property }) => element("option", { value: property, "data-key": property }, labelOf(property))));
  if (byId("setting").value !== before) {
    byId("setting").value = settingNamed(before) ? before : "";
  }
  showChosenSetting();
}

function showChosenSetting() {
  const setting = mayChange() && settingNamed(byId("setting").value);
  showNow("current", setting && joined(setting.appliesTo && `For ${setting.appliesTo}`,
      `It is ${setting.value ?? "not set"}`, "min" in setting && `from ${setting.min} to ${setting.max}`));
}

const lastPartOf = property => property.split(".").at(-1);
const lacksAUnit = text => /^[\d._]+$/.test(text);

/** Repeats the value as the service has understood it. */
function describeChange(property, answer) {
  const override = answer.overrides.find(each => each.property === property);
  return `${labelOf(property)} is now ${override?.value ?? settingNamed(property, answer).value ?? "not set"}.`
      + (override?.expiresAt ? ` That ends on ${endOf(override)}.` : "");
}

byId("setting").onchange = () => {
  byId("value").value = "";
  showChosenSetting();
};

byId("change").onsubmit = event => {
  event.preventDefault();
  const { property, path, type } = settingNamed(byId("setting").value);
  const [value, expiry] = ["value", "expiry"].map(id => byId(id).value.trim());
  const needsAUnit = type === "duration" && Number(value) !== 0;
  const bare = needsAUnit && lacksAUnit(value) ? "value" : lacksAUnit(expiry) && "expiry";
  if (bare) {
    const amount = byId(bare).value.trim();
    tell("bad", `Nothing was changed. Give ${amount} a unit, such as ${amount} s or ${amount} min.`);
    byId(bare).focus();
  } else {
    change("POST", path, { [lastPartOf(property)]: value, ...expiry && { "expires-in": expiry } },
        answer => describeChange(property, answer));
  }
};

actions.revert = property => {
  const original = tuning.answer.overrides.find(each => each.property === property)?.original;
  change("DELETE", `${settingNamed(property).path}/${lastPartOf(property)}`, undefined,
      () => `${labelOf(property)} has been reverted${original === undefined ? "" : ` to ${original}`}.`);
};
