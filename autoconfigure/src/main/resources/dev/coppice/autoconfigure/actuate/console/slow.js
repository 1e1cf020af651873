// Slow and timed-out trees, grouped by where their time went.

/** Without a wait that took over half of it, the time went to the code, or to something that is not covered. */
const mainWaitOf = tree => 2 * tree.waits[0]?.timeMillis > tree.durationMillis ? tree.waits[0].waitingFor : "the rest";

const slowTable = trees => table(["Name", "Ended", "Took", "Time went to", "Trace", "At the deadline"],
    trees.map(tree => [tree.endedAt, tree.name, clock(tree.endedAt),
        joined(time(tree.durationMillis), tree.timedOut && "timed out"),
        tree.waits.map(wait => `${time(wait.timeMillis)} ${wait.waitingFor}`).join(", ") || undefined, tree.traceId,
        tree.unfinished.join("; ") || undefined]));

function showSlow(trees) {
  const sortOf = tree => joined(tree.name, tree.timedOut && "timed out", `mostly in ${mainWaitOf(tree)}`);
  const groups = [...Map.groupBy(trees, sortOf)].sort(([one], [other]) => one.localeCompare(other));
  show("slow", groups.length === 0 && none(), ...groups.map(([sort, same]) => folded(sort,
      `${same.length} × ${sort} · up to ${time(Math.max(...same.map(tree => tree.durationMillis)))}`,
      slowTable(same))));
}
