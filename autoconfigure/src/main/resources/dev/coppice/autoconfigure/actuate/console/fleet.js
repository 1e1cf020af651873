// Each replica's part of the limits that they share.

function showFleet({ fleet }) {
  byId("fleet").hidden = !fleet;
  show("shares", ...Object.entries(fleet?.limits ?? {}).map(([name, limit]) => element("div", { "data-key": name },
      element("h3", {}, name),
      element("p", { class: "soft" }, joined(`${limit.total} permits in all`,
          limit.learning && "Redis is learning the shares", !fleet.connected && "Redis does not answer",
          limit.listedAt && `as of ${clock(limit.listedAt)}`)),
      table(["Replica", "Share", "In use", "Demand", "Configured total"], limit.replicas.map(replica => [replica.name,
          replica.name === fleet.replica ? `${replica.name} (this one)` : replica.name,
          replica.share, replica.inUse, replica.demand, replica.fleetPermits])))));
}
