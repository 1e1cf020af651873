// Sends a change, and says what came of it.

const OUTCOME_MILLIS = 15000;
let outcomeTimer;

/** Only good news goes by itself. */
function tell(mood, text) {
  Object.assign(byId("outcome"), { className: `card ${mood}`, hidden: false });
  showNow("outcome", text, button("dismiss", "dismiss", "outcome"));
  clearTimeout(outcomeTimer);
  if (mood === "good") {
    outcomeTimer = setTimeout(() => byId("outcome").hidden = true, OUTCOME_MILLIS);
  }
}

/** `describe` words the endpoint's answer. */
function change(method, path, values, describe) {
  tell("soft", "Waiting for the answer…");
  return write(tuning.url, method, path, values).then(answer => tell("good", describe(answer)), failure =>
      failure instanceof NoAnswer
          ? tell("lately", `No answer came (${failure.message}), so it may or may not have been done. `
              + "Check this page before you try again.")
          : tell("bad", `Nothing was changed (${failure.message}).`));
}

/** The page may show only a part of the tree, so it asks for the whole. */
actions.cancel = async id => {
  try {
    const { total, trees: [tree] } = await read(`/tasks?${new URLSearchParams({ name: id, limit: 1 })}`);
    if (!tree) {
      tell("good", "That tree has already ended.");
    } else if (confirm(`Cancel "${tree.path}", which has run for ${time(tree.ageMillis)}? `
        + `That ends it and ${counted(total - 1, "task")} or ${total === 2 ? "scope" : "scopes"} beneath it.`)) {
      change("DELETE", `trees/${id}`, undefined, answer => `${answer.cancelled} has been cancelled.`);
    }
  } catch (failure) {
    tell("bad", `Nothing was cancelled (${failure.message}).`);
  }
};
