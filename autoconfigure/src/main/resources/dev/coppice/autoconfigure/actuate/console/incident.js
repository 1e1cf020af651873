// One incident, as the endpoint gives it and a file keeps it.

function incidentView(incident, file) {
  const { startedAt, findings, routes, gates, slow } = incident;
  const end = incident.endedAt ?? gates[0]?.samples.at(-1)?.at ?? startedAt;
  const episodes = new Map(findings.map(episode => [episode.finding, episode]));
  const when = episode => [bar(episode, startedAt, end), element("p", { class: "soft when" },
      joined(`from ${clock(episode.startedAt)}`, lengthOf(episode), `shown as of ${clock(episode.worstAt)}`))];
  return element("article", { class: "card", "data-key": `${incident.id} ${file}` },
      element("h3", {}, joined(`Incident of ${clock(startedAt)}`, lengthOf(incident), file && `from ${file}`),
          button("download", "download", incident.id), button("close", "close", incident.id)),
      ...findingCards([...episodes.keys()], finding => when(episodes.get(finding))),
      folded("routes", "How the routes fared", profileTable(routes)),
      ...gates.map(gate => folded(nameOfGate(gate), `Gate ${nameOfGate(gate)}`, ...gateHistory(gate))),
      folded("slow", "Typical slow trees", slowTable(slow)));
}

function gateHistory({ samples, usualHoldMillis, holders, waiters }) {
  if (samples.length === 0) {
    return [none()];
  }
  const [from, to] = [samples[0].at, samples.at(-1).at];
  const chart = (title, figure, format = String) => {
    const points = samples.map((sample, index) => [between(from, sample.at) / Math.max(1, between(from, to)),
        figure(sample, index ? between(samples[index - 1].at, sample.at) / 1000 : 1)]);
    const most = Math.max(...points.map(([, value]) => value));
    return lineChart(title, `up to ${format(most)}`, points, most || 1, false);
  };
  return [
    element("p", { class: "soft" }, joined(`From ${clock(from)} to ${clock(to)}`,
        usualHoldMillis && `a permit is usually held for ${time(usualHoldMillis)}`)),
    element("div", { class: "charts" },
        chart("In use", sample => sample.inUse), chart("Waiting", sample => sample.waiting),
        chart("Refused a second", (sample, seconds) => sample.refused / seconds, Math.round),
        chart("Mean hold", sample => sample.holds && sample.totalHoldMillis / sample.holds, time)),
    table(["At its worst", "Root", "Count", "Waiting for"], [
        ...holders.map(({ name, count, waitingFor }) => ["held", "held a permit", name, count, waitingFor]),
        ...waiters.map(({ name, count }) => ["waited", "waited for one", name, count, undefined])])];
}
