// Builds what is shown, and brings the page up to date without disturbing its reader.
// Everything from the server enters the page as a text node or an attribute's value, never as markup.

const byId = id => document.getElementById(id);

/** A `data-key` makes it the same element from one refresh to the next. Children that are false are left out. */
function element(tag, attributes, ...children) {
  const made = ["svg", "polyline"].includes(tag)
      ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children.filter(child => child !== false && child !== undefined));
  return made;
}

/** What buttons do, by name. Each is given its button's subject. */
const actions = {};

function button(text, action, subject, label = text) {
  return element("button", { class: "small", "data-key": `${action} ${subject}`, "data-action": action,
                             "data-subject": subject, "aria-label": label }, text);
}

document.addEventListener("click", event => {
  const pressed = event.target.closest("[data-action]");
  if (pressed) {
    event.preventDefault();
    actions[pressed.dataset.action](pressed.dataset.subject);
  }
});

const none = () => element("p", { class: "soft" }, "None.");

/** Each row is its key and then its cells. */
function table(headings, rows) {
  const cell = (content, column) =>
      element("td", { "data-heading": headings[column] }, element("div", {}, ...[content ?? "–"].flat()));
  return rows.length === 0 ? none() : element("table", {},
      element("tr", {}, ...headings.map(heading => element("th", {}, heading))),
      ...rows.map(([key, ...cells]) => element("tr", { "data-key": key }, ...cells.map(cell))));
}

/** Something that unfolds. Its `key` keeps it open from one refresh to the next. */
const folded = (key, summary, ...children) =>
    element("details", { "data-key": key }, element("summary", {}, summary), element("div", {}, ...children));

/** Nothing may move under a finger or a key that is down. */
let pressing = false;
for (const [type, down] of Object.entries({ pointerdown: true, keydown: true, pointerup: false, pointercancel: false,
                                            keyup: false, blur: false, contextmenu: false })) {
  addEventListener(type, event => pressing = down && !event.target.matches?.("input, select"));
}

/** Makes a part of the page show `children`, unless its reader is pressing something or has selected some of it. */
function show(id, ...children) {
  const selection = getSelection();
  if (!pressing && (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(byId(id)))) {
    showNow(id, ...children);
  }
}

/** If the button that has the focus goes, its section's heading gets it. */
function showNow(id, ...children) {
  const part = byId(id);
  const focused = part.contains(document.activeElement) && document.activeElement;
  updateChildren(part, children.filter(Boolean).map(child => typeof child === "string" ? new Text(child) : child));
  if (focused && focused !== document.activeElement) {
    (focused.isConnected ? focused : part.closest("main > details")?.firstElementChild)?.focus({ preventScroll: true });
  }
}

/** Runs `change`, and scrolls so that `anchor` stays where it is on the screen. */
function keepInPlace(anchor, change) {
  const before = anchor?.getBoundingClientRect().top;
  change();
  if (anchor?.checkVisibility()) {
    scrollBy(0, anchor.getBoundingClientRect().top - before);
  }
}

const keyOf = node => `${node.nodeName} ${node.dataset?.key}`;

/** Keeps the nodes that are still wanted, and with them the focus and whether a tree is folded. */
function updateChildren(parent, wanted) {
  const unused = Map.groupBy(parent.childNodes, keyOf);
  const nodes = wanted.map(next => {
    const kept = unused.get(keyOf(next))?.shift();
    return kept ? update(kept, next) : next;
  });
  unused.forEach(rest => rest.forEach(node => node.remove()));
  nodes.forEach((node, index) => node === parent.childNodes[index]
      || parent.insertBefore(node, parent.childNodes[index] ?? null));
}

function update(node, next) {
  if (node instanceof Text) {
    node.data = next.data;
    return node;
  }
  [...next.attributes].filter(({ name, value }) => name !== "open" && node.getAttribute(name) !== value)
      .forEach(({ name, value }) => node.setAttribute(name, value));
  updateChildren(node, [...next.childNodes]);
  return node;
}
