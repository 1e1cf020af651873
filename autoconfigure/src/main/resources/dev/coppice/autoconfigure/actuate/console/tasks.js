// The live trees, their totals, and stacks.

const MOST_NODES = 200;

const readTasks = name => read(`/tasks?${new URLSearchParams({ name, limit: MOST_NODES })}`);

/** Filters a dump as the endpoint would have, for a view that is paused. */
function filtered(dump, filter) {
  const wanted = filter.trim().toLowerCase();
  if (!wanted) {
    return dump;
  }
  const matches = text => text.toLowerCase().includes(wanted);
  const search = (node, path, id) => matches(wanted.includes(" > ") ? path : node.name) ? [{ ...node, path, id }]
      : node.children.flatMap(child => search(child, `${path} > ${child.name}`, child.id ?? id));
  const flatten = node => [node, ...node.children.flatMap(flatten)];
  const trees = dump.trees.flatMap(tree => search(tree, tree.path, tree.id));
  const nodes = trees.flatMap(flatten);
  const groups = [...Map.groupBy(nodes, node => `${node.name} ${node.waitingFor}`).values()]
      .map(same => ({ ...same[0], count: same.length })).sort((one, other) => other.count - one.count);
  const slow = dump.slow.filter(tree => matches(tree.name) || wanted.startsWith(`${tree.name.toLowerCase()} > `));
  return { trees, groups, slow, shown: nodes.length, total: nodes.length, partial: dump.truncated };
}

function treeOf(node) {
  const key = `${node.id} ${node.thread} ${node.name}`;
  const line = [
    element("b", { class: node.cancelled ? "bad" : "" }, node.path ?? node.name), " ",
    element("span", { class: "soft" }, joined(node.kind, time(node.ageMillis),
        "timeLeftMillis" in node && `${time(node.timeLeftMillis)} left`,
        node.waitingFor && `waits for ${node.waitingFor}`,
        node.cancelled && `cancelled (${words(node.cancelled)})`)),
    node.thread && button("stack", "stack", node.thread, `Stack of ${node.name}`),
    mayChange() && node.id && button("cancel", "cancel", node.id, `Cancel the tree of ${node.name}`),
  ];
  return node.children.length === 0 ? element("div", { class: "leaf", "data-key": key }, ...line)
      : element("details", { open: "", "data-key": key },
          element("summary", {}, ...line), element("div", {}, ...node.children.map(treeOf)));
}

function showTasks(dump) {
  show("count", dump.truncated ? `Showing ${dump.shown} of ${dump.total}. Filter to see others.`
      : `${dump.total} scopes and tasks${dump.partial ? ", of those that were shown at the pause" : ""}`);
  show("trees", ...dump.trees.map(treeOf));
  show("groups", table(["Name", "Waits for", "Count"], dump.groups.map(group =>
      [`${group.name} ${group.waitingFor}`, group.name, group.waitingFor, group.count])));
  showSlow(dump.slow);
}

function showStack(lines) {
  byId("stack").querySelector("pre").textContent = lines.join("\n  at ");
  byId("stack").showModal();
}

actions.stack = thread => read(`/tasks?thread=${thread}`).then(
    answer => [answer.path, ...answer.stack],
    failure => [`No stack (${failure.message}). The task may have ended.`]).then(showStack);
