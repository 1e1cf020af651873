// The one line that is always in view, and always up to date.

const LATELY = HOUR;

function showHeadline({ state, findings, incidents }) {
  const causes = findings.filter(finding => !finding.causedBy).map(nameOfFinding);
  const troubles = [...state === "RUNNING" ? [] : [`the service is shutting down (${words(state)})`], ...causes];
  const last = incidents[0];
  const ago = last && Math.max(1000, between(last.endedAt ?? Date.now(), Date.now()));
  showNow("headline", troubles.length ? element("p", { class: "bad" }, `Needs attention: ${troubles.join(", ")}.`)
      : ago < LATELY ? element("p", { class: "lately" }, element("a", { href: "#history", "data-action": "incident",
          "data-subject": last.id }, `An incident ended ${time(ago)} ago`), ". Nothing is wrong now.")
      : element("p", { class: "good" }, "Nothing is wrong."));
}

function showLostContact(failure) {
  const signedOut = failure.status === 401;
  showNow("summary", signedOut ? "signed out" : "contact lost");
  showNow("headline", element("p", { class: "bad" },
      ...signedOut ? ["Your session has ended. ", element("a", { href: location.pathname }, "Sign in again")]
          : ["The service does not answer."]));
}

function showFrozen(paused) {
  showNow("frozen", paused ? "Paused: nothing here is being updated."
      : !getSelection().isCollapsed && "Sections with selected text are not being updated.");
}
