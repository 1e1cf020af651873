// The gates, with whom each has refused and why.

// The capacity of a host, a route or the heap while it bounds nothing.
const NO_BOUND = 1_000_000;

const REASONS = { FULL: "it was full", TIMEOUT: "waited too long", DOOR: "shed at admission",
                  QUEUE: "shed from the queue", DEADLINE: "deadline too near" };

const nameOfGate = gate => `${gate.name} (${words(gate.kind)})`;

const refusalsOf = gate => gate.refusals.length === 0 ? 0 : gate.refusals.map(({ priority, reason, count }) =>
    element("p", {}, `${count} ${words(priority)}: ${REASONS[reason] ?? words(reason)}`));

function showGates(runtime) {
  show("gates", table(
      ["Gate", "State", "In use", "Capacity", "Waiting", "Saturation", "Baseline", "Queue delay", "Shed a second",
       "Refused"],
      runtime.gates.map(gate => [nameOfGate(gate), nameOfGate(gate), gate.overloaded ? "overloaded" : "normal",
          gate.inUse, gate.capacity >= NO_BOUND ? "no bound" : gate.capacity, gate.waiting, gate.saturation.toFixed(2),
          time(gate.baselineMillis), time(gate.queueDelayMillis), gate.shedRate, refusalsOf(gate)])));
}
