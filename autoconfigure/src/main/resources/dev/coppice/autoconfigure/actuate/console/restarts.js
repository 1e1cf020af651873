// Notices that the instance has changed, and says which overrides went with it.

let lastInstance = recall("sessionStorage", ENDPOINT);

function noteInstance({ startedAt, tuning }) {
  const overrides = tuning?.overrides ?? [];
  if (lastInstance && lastInstance.startedAt !== startedAt) {
    const dropped = lastInstance.overrides.filter(({ property, expiresAt }) =>
        !overrides.some(kept => kept.property === property) && !(new Date(expiresAt) < Date.now()));
    if (byId("restart").hidden || dropped.length) {
      byId("restart").hidden = false;
      showNow("restart", `The service was restarted on ${clock(startedAt)}, or another instance now answers. `,
          dropped.length > 0 && "It does not have these overrides: "
              + `${dropped.map(({ property, value }) => `${property} = ${value}`).join(", ")}.`,
          button("dismiss", "dismiss", "restart"));
    }
  }
  lastInstance = { startedAt, overrides };
  remember("sessionStorage", ENDPOINT, lastInstance);
}

actions.dismiss = id => {
  byId(id).hidden = true;
  byId("pause").focus({ preventScroll: true });
};
