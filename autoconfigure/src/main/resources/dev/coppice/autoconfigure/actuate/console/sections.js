// The sections that fold, and the links to them.

const sections = [...document.querySelectorAll("main > details")];

if (matchMedia("(max-width: 52rem)").matches) {
  sections.forEach(section => section.open = "phone" in section.dataset);
}

function showLinks() {
  show("links", ...sections.filter(section => !section.hidden).map(section => element("a",
      { href: `#${section.id}`, "data-key": section.id }, section.firstElementChild.textContent)));
}

function reveal(id) {
  const section = sections.find(each => each.id === id);
  if (section) {
    section.open = true;
    section.scrollIntoView();
    section.firstElementChild.focus({ preventScroll: true });
  }
}

byId("links").onclick = event => reveal(event.target.hash?.slice(1));
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
