// What is wrong: the findings, the stalls, and what is not covered.

/** The findings whose subject is a task's path, or a root's name. */
const ABOUT_TREES = ["STALLED_WORKER", "IGNORED_CANCELLATION", "ABANDONED_TASKS", "TASK_GROWTH", "TIMEOUTS",
                     "NESTED_CONNECTION_WAIT", "NESTED_ASYNC_WAIT", "SHIELD_IN_TRANSACTION", "CUT_AFTER_EFFECT"];

let stalls = new Map();

const keyOfStall = stall => `${stall.worker} ${stall.startedAt}`;
const culpritOf = stall => stall.task ?? `Virtual thread ${stall.thread}`;

/** Findings come with each cause before its consequences. Those are shown inside it, with their remedies folded. */
function findingCards(findings, extras) {
  const card = (finding, depth) => element("article", { class: depth ? "consequence" : "card finding",
                                                        "data-key": nameOfFinding(finding) },
      element("h3", {}, `${depth ? "As a result, " : ""}${words(finding.type)}: `,
          element("span", {}, finding.subject), ...extras(finding)),
      element("p", {}, finding.evidence),
      depth ? folded("remedy", "Remedy", finding.remedy) : element("p", { class: "soft" }, finding.remedy),
      ...findings.slice(findings.indexOf(finding) + 1)
          .filter(each => each.causedBy && nameOfFinding(each.causedBy) === nameOfFinding(finding))
          .map(each => card(each, depth + 1)));
  return findings.filter(finding => !finding.causedBy).map(finding => card(finding, 0));
}

function showFindings(runtime) {
  show("findings", ...findingCards(runtime.findings, ({ type, subject }) => {
    const stall = type === "STALLED_WORKER" && runtime.stalls.find(each => culpritOf(each) === subject);
    return [ABOUT_TREES.includes(type) && button("trees", "filter", subject, `Trees of ${subject}`),
            stall && button("stack", "stall", keyOfStall(stall), `Stack of ${subject}`)];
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
