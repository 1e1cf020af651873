// What is wrong: the headline, the findings, the stalls, and what is not covered.

/** The findings whose subject is a task's path, or a root's name. */
const ABOUT_TREES = ["STALLED_WORKER", "IGNORED_CANCELLATION", "ABANDONED_TASKS", "TASK_GROWTH", "TIMEOUTS",
                     "NESTED_CONNECTION_WAIT", "NESTED_ASYNC_WAIT", "SHIELD_IN_TRANSACTION", "CUT_AFTER_EFFECT"];

let stalls = new Map();

const keyOfStall = stall => `${stall.worker} ${stall.startedAt}`;
const culpritOf = stall => stall.task ?? `Virtual thread ${stall.thread}`;

function showHeadline({ state, findings }) {
  const troubles = [...state === "RUNNING" ? [] : [`the service is shutting down (${words(state)})`],
                    ...new Set(findings.map(finding => words(finding.type)))];
  show("headline", troubles.length
      ? element("p", { class: "card bad" }, `Needs attention: ${troubles.join(", ")}.`)
      : element("p", { class: "card good" }, "Nothing is wrong."));
}

function showFindings(runtime) {
  show("findings", ...runtime.findings.map(({ type, subject, evidence, remedy }) => {
    const stall = type === "STALLED_WORKER" && runtime.stalls.find(each => culpritOf(each) === subject);
    return element("article", { class: "card finding", "data-key": `${type} ${subject}` },
        element("h3", {}, `${words(type)}: `, element("span", {}, subject),
            ABOUT_TREES.includes(type) && button("trees", "filter", subject, `Trees of ${subject}`),
            stall && button("stack", "stall", keyOfStall(stall), `Stack of ${subject}`)),
        element("p", {}, evidence),
        element("p", { class: "soft" }, remedy));
  }));
}

function showStalls(runtime) {
  stalls = new Map(runtime.stalls.map(stall => [keyOfStall(stall), stall]));
  show("stalls", table(["Task", "Began", "Held", "Worker"], [...stalls].map(([key, stall]) => [key,
      [culpritOf(stall), button("stack", "stall", key, `Stack of ${culpritOf(stall)}`)], clock(stall.startedAt),
      joined(time(stall.durationMillis), stall.ongoing && "ongoing"), stall.worker])));
}

actions.stall = key => {
  const stall = stalls.get(key);
  showStack(stall?.stack.length ? [culpritOf(stall), ...stall.stack] : ["No stack: the thread was in no tree."]);
};

function showCoverage(runtime) {
  show("coverage", table(["Way in or out", "Covered"], runtime.coverage.map(({ subject, covered, reason }) =>
      [subject, subject, covered ? "yes" : element("span", { class: "bad" }, `No, because ${reason}.`)])));
}
